//! Lanes as the processor's widest vectors.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u32x4};

use super::scalar::primitives;
use super::{Bank, Host, Lanes, M, MAX_LANES, U};

#[derive(Debug, Clone, Copy)]
pub struct Wide<S>(pub S);

/// x86's minimum and maximum are exactly a compare and a select; NEON's treat NaN and -0 otherwise.
const X86: bool = cfg!(any(target_arch = "x86", target_arch = "x86_64"));

impl<S: Simd> Lanes for Wide<S> {
    type F = S::f32s;
    type U = S::u32s;
    type M = S::mask32s;

    primitives! {
        float(self, value: f32) -> Self::F = S::f32s::splat(self.0, value);
        uint(self, value: u32) -> Self::U = S::u32s::splat(self.0, value);
        add(self, a: Self::F, b: Self::F) -> Self::F = a + b;
        sub(self, a: Self::F, b: Self::F) -> Self::F = a - b;
        mul(self, a: Self::F, b: Self::F) -> Self::F = a * b;
        div(self, a: Self::F, b: Self::F) -> Self::F = a / b;
        min(self, a: Self::F, b: Self::F) -> Self::F = if X86 { a.min(b) } else { a.simd_lt(b).select(a, b) };
        max(self, a: Self::F, b: Self::F) -> Self::F = if X86 { a.max(b) } else { a.simd_gt(b).select(a, b) };
        abs(self, a: Self::F) -> Self::F = a.abs();
        sqrt(self, a: Self::F) -> Self::F = a.sqrt();
        floor(self, a: Self::F) -> Self::F = a.floor();
        less(self, a: Self::F, b: Self::F) -> Self::M = a.simd_lt(b);
        add_uint(self, a: Self::U, b: Self::U) -> Self::U = a + b;
        sub_uint(self, a: Self::U, b: Self::U) -> Self::U = a - b;
        mul_uint(self, a: Self::U, b: Self::U) -> Self::U = a * b;
        and_uint(self, a: Self::U, b: Self::U) -> Self::U = a & b;
        or_uint(self, a: Self::U, b: Self::U) -> Self::U = a | b;
        xor_uint(self, a: Self::U, b: Self::U) -> Self::U = a ^ b;
        shl(self, a: Self::U, bits: u32) -> Self::U = a << bits;
        shr(self, a: Self::U, bits: u32) -> Self::U = a >> bits;
        equal(self, a: Self::U, b: Self::U) -> Self::M = a.simd_eq(b);
        truncate(self, a: Self::F) -> Self::U = a.to_int::<S::i32s>().cast_unsigned();
        to_float(self, a: Self::U) -> Self::F = a.cast_signed().to_float();
        to_bits(self, a: Self::F) -> Self::U = a.to_bits();
        with_bits(self, a: Self::U) -> Self::F = S::f32s::from_bits(a);
        and(self, a: Self::M, b: Self::M) -> Self::M = a & b;
        or(self, a: Self::M, b: Self::M) -> Self::M = a | b;
        not(self, a: Self::M) -> Self::M = !a;
        select(self, mask: Self::M, yes: Self::F, no: Self::F) -> Self::F = mask.select(yes, no);
        select_uint(self, mask: Self::M, yes: Self::U, no: Self::U) -> Self::U = mask.select(yes, no);
        keep(self, mask: Self::M, value: Self::F) -> Self::F = S::f32s::from_bits(value.to_bits() & mask.to_vector().cast_unsigned());
        uniform(self, bank: Bank, index: usize) -> Self::U = self.read(&bank.words[index * Self::LEN..]).1;
        enter(self, mask: Self::M) -> bool = mask.any_true();
    }

    /// A row load for each lane and a transposition cost about what one hardware gather does.
    #[inline(always)]
    fn load4(self, bank: Bank, index: Self::U) -> [Self::U; 4] {
        let last = bank.words.len().checked_sub(4).expect("a bank holds at least one row");
        let indices = Self::in_registers(index.min(self.uint(last.min(u32::MAX as usize) as u32)));
        let mut rows = [[0; 4]; MAX_LANES];
        for lane in 0..Self::LEN {
            // SAFETY: every index was just clamped to `last`, so the four words are inside the slice.
            #[allow(unsafe_code)]
            let row = unsafe { bank.words.as_ptr().add(indices[lane]).cast::<[u32; 4]>().read() };
            rows[lane] = row;
        }
        self.transpose(&rows)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn prefetch(self, bank: Bank, index: Self::U) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        for index in &Self::in_registers(index)[..Self::LEN] {
            // SAFETY: every x86-64 has the instruction, which faults at no address.
            #[allow(unsafe_code)]
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(bank.words.as_ptr().wrapping_add(*index).cast());
            }
        }
    }

    #[inline(always)]
    fn load4_shared(self, bank: Bank, index: Self::U) -> [Self::U; 4] {
        if !index.simd_eq(self.uint(index[0])).all_true() {
            return self.load4(bank, index);
        }
        let [a, b, c, d] = super::scalar::Scalar.load4(bank, index[0]);
        [self.uint(a), self.uint(b), self.uint(c), self.uint(d)]
    }
}

impl<S: Simd> Wide<S> {
    /// Lanes leave a vector sooner two at a time than singly or through memory.
    #[inline(always)]
    fn in_registers(words: S::u32s) -> [usize; MAX_LANES] {
        let (pairs, mut lanes): (S::u64s, _) = (words.bitcast(), [0; MAX_LANES]);
        for index in 0..Self::LEN / 2 {
            let mut pair = pairs[index];
            // SAFETY: no instruction is emitted. It only keeps the compiler from splitting the pair in the vector.
            #[allow(unsafe_code)]
            unsafe {
                std::arch::asm!("/* {0} */", inout(reg) pair, options(pure, nomem, nostack, preserves_flags));
            }
            (lanes[2 * index], lanes[2 * index + 1]) = (pair as u32 as usize, (pair >> 32) as usize);
        }
        lanes
    }

    /// From a row for each lane to a vector for each column. The compiler folds these constant selects and
    /// swizzles into the instruction set's own unpacks.
    #[inline(always)]
    fn transpose(self, rows: &[[u32; 4]]) -> [S::u32s; 4] {
        self.transpose_blocks([self.stack(rows, 0), self.stack(rows, 1), self.stack(rows, 2), self.stack(rows, 3)])
    }

    #[inline(always)]
    fn transpose_blocks(self, [a, b, c, d]: [S::u32s; 4]) -> [S::u32s; 4] {
        let (ab_low, ab_high) = (self.weave(a, b, [0, 4, 1, 5]), self.weave(a, b, [2, 6, 3, 7]));
        let (cd_low, cd_high) = (self.weave(c, d, [0, 4, 1, 5]), self.weave(c, d, [2, 6, 3, 7]));
        [
            self.weave(ab_low, cd_low, [0, 1, 4, 5]),
            self.weave(ab_low, cd_low, [2, 3, 6, 7]),
            self.weave(ab_high, cd_high, [0, 1, 4, 5]),
            self.weave(ab_high, cd_high, [2, 3, 6, 7]),
        ]
    }

    /// Every fourth row from `first`, one in each 128-bit block.
    #[inline(always)]
    fn stack(self, rows: &[[u32; 4]], first: usize) -> S::u32s {
        let mut stacked = S::u32s::block_splat(u32x4::load_array(self.0, rows[first]));
        for block in 1..Self::LEN / 4 {
            let row = S::u32s::block_splat(u32x4::load_array(self.0, rows[first + 4 * block]));
            stacked = (self.lane_numbers().1 >> 2).simd_eq(self.uint(block as u32)).select(row, stacked);
        }
        stacked
    }

    /// In each block, picks from `a`'s elements (0 to 3) and `b`'s (4 to 7).
    #[inline(always)]
    fn weave(self, a: S::u32s, b: S::u32s, picks: [u32; 4]) -> S::u32s {
        let picks = u32x4::load_array(self.0, picks);
        let bytes: u8x16<S> = ((picks & 3) * 0x0404_0404 + 0x0302_0100).bitcast();
        let bytes = S::u8s::block_splat(bytes);
        let from_a = (S::u32s::block_splat(picks) >> 2).simd_eq(self.uint(0));
        from_a.select(a.swizzle_dyn_within_blocks(bytes), b.swizzle_dyn_within_blocks(bytes))
    }
}

impl<S: Simd> Host for Wide<S> {
    const LEN: usize = S::u32s::LEN;
    type Simd = S;

    primitives! {
        simd(self) -> S = self.0;
        lane_numbers(self) -> U<Self> = self.read(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        read(self, words: &[u32]) -> U<Self> = U(self, S::u32s::from_slice(self.0, &words[..Self::LEN]));
        read4(self, words: &[u32]) -> [U<Self>; 4] = U::four(self, self.transpose(words[..4 * Self::LEN].as_chunks().0));
        write(self, value: U<Self>, words: &mut [u32]) -> () = value.1.store_slice(&mut words[..Self::LEN]);
        compress(self, mask: M<Self>, value: U<Self>) -> U<Self> = U(self, value.1.compress(mask.1));
        bitmask(self, mask: M<Self>) -> u32 = mask.1.to_bitmask() as u32;
    }

    #[inline(always)]
    fn write4(self, [a, b, c, d]: [U<Self>; 4], words: &mut [u32]) {
        let stacks = self.transpose_blocks([a.1, b.1, c.1, d.1]);
        let rows = words[..4 * Self::LEN].as_chunks_mut::<4>().0;
        for lane in 0..Self::LEN {
            rows[lane] = stacks[lane % 4].as_slice().as_chunks().0[lane / 4];
        }
    }
}
