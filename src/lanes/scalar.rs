//! One lane of plain `f32`: the definition that the other instances are tested against.

use fearless_simd::Fallback;

use super::{Bank, Host, Lanes, M, U};

#[derive(Debug, Clone, Copy)]
pub struct Scalar;

/// Writes trait methods that are one expression each.
macro_rules! primitives {
    ($($name:ident($this:ident $(, $arg:ident: $type:ty)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($this $(, $arg: $type)*) -> $output {
            $body
        }
    )*};
}
pub(super) use primitives;

impl Lanes for Scalar {
    type F = f32;
    type U = u32;
    type M = bool;

    primitives! {
        float(self, value: f32) -> f32 = value;
        uint(self, value: u32) -> u32 = value;
        add(self, a: f32, b: f32) -> f32 = a + b;
        sub(self, a: f32, b: f32) -> f32 = a - b;
        mul(self, a: f32, b: f32) -> f32 = a * b;
        div(self, a: f32, b: f32) -> f32 = a / b;
        min(self, a: f32, b: f32) -> f32 = if a < b { a } else { b };
        max(self, a: f32, b: f32) -> f32 = if a > b { a } else { b };
        abs(self, a: f32) -> f32 = a.abs();
        sqrt(self, a: f32) -> f32 = a.sqrt();
        floor(self, a: f32) -> f32 = a.floor();
        less(self, a: f32, b: f32) -> bool = a < b;
        add_uint(self, a: u32, b: u32) -> u32 = a.wrapping_add(b);
        sub_uint(self, a: u32, b: u32) -> u32 = a.wrapping_sub(b);
        mul_uint(self, a: u32, b: u32) -> u32 = a.wrapping_mul(b);
        and_uint(self, a: u32, b: u32) -> u32 = a & b;
        or_uint(self, a: u32, b: u32) -> u32 = a | b;
        xor_uint(self, a: u32, b: u32) -> u32 = a ^ b;
        shl(self, a: u32, bits: u32) -> u32 = a << bits;
        shr(self, a: u32, bits: u32) -> u32 = a >> bits;
        equal(self, a: u32, b: u32) -> bool = a == b;
        truncate(self, a: f32) -> u32 = (a as i32).cast_unsigned();
        to_float(self, a: u32) -> f32 = a.cast_signed() as f32;
        to_bits(self, a: f32) -> u32 = a.to_bits();
        with_bits(self, a: u32) -> f32 = f32::from_bits(a);
        and(self, a: bool, b: bool) -> bool = a & b;
        or(self, a: bool, b: bool) -> bool = a | b;
        not(self, a: bool) -> bool = !a;
        select(self, mask: bool, yes: f32, no: f32) -> f32 = if mask { yes } else { no };
        select_uint(self, mask: bool, yes: u32, no: u32) -> u32 = if mask { yes } else { no };
        uniform(self, bank: Bank, index: usize) -> u32 = bank.words[index];
        enter(self, mask: bool) -> bool = mask;
    }

    #[inline(always)]
    fn load4(self, bank: Bank, index: u32) -> [u32; 4] {
        let row = &bank.words[(index as usize).min(bank.words.len() - 4)..];
        [row[0], row[1], row[2], row[3]]
    }
}

impl Host for Scalar {
    const LEN: usize = 1;
    type Simd = Fallback;

    primitives! {
        simd(self) -> Fallback = Fallback::new();
        lane_numbers(self) -> U<Self> = U(self, 0);
        read(self, words: &[u32]) -> U<Self> = U(self, words[0]);
        read4(self, words: &[u32]) -> [U<Self>; 4] = U::four(self, [words[0], words[1], words[2], words[3]]);
        write(self, value: U<Self>, words: &mut [u32]) -> () = words[0] = value.1;
        write4(self, values: [U<Self>; 4], words: &mut [u32]) -> () = words[..4].copy_from_slice(&values.map(|value| value.1));
        compress(self, _mask: M<Self>, value: U<Self>) -> U<Self> = value;
        bitmask(self, mask: M<Self>) -> u32 = mask.1.into();
    }
}
