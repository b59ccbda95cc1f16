//! One piece of arithmetic, run as `f32`, as SIMD, or traced into WGSL.
//!
//! Every host instance gives the same bits: each operation is exactly rounded, and none sums across lanes.
//! Everything generic over [`Lanes`] must be `#[inline(always)]` and free of closures,
//! or it is compiled without the instruction set and runs several times slower.

mod dispatch;
mod noise;
mod scalar;
mod simd;
mod value;
mod vector;
mod wgsl;

pub use dispatch::{InstructionSet, Kernel, rounded, vectorized};
pub use noise::{hash, noise, noise_with_slope, unit_from_hash};
pub use scalar::Scalar;
pub use value::{F, M, Merge, U};
pub(crate) use value::{mergeable, when};
pub use vector::V3;
pub use wgsl::Tracer;

/// Words that lanes read by index: a slice on the host, and the storage buffer of this name in WGSL.
#[derive(Debug, Clone, Copy)]
pub struct Bank<'a> {
    pub name: &'static str,
    pub words: &'a [u32],
}

/// The primitives. Shading uses them through [`F`], [`U`] and [`M`].
pub trait Lanes: Copy {
    type F: Copy;
    type U: Copy;
    type M: Copy;

    fn float(self, value: f32) -> Self::F;
    fn uint(self, value: u32) -> Self::U;

    fn add(self, a: Self::F, b: Self::F) -> Self::F;
    fn sub(self, a: Self::F, b: Self::F) -> Self::F;
    fn mul(self, a: Self::F, b: Self::F) -> Self::F;
    fn div(self, a: Self::F, b: Self::F) -> Self::F;
    /// `if a < b { a } else { b }`, also for NaN and signed zeros.
    fn min(self, a: Self::F, b: Self::F) -> Self::F;
    /// `if a > b { a } else { b }`.
    fn max(self, a: Self::F, b: Self::F) -> Self::F;
    fn abs(self, a: Self::F) -> Self::F;
    fn sqrt(self, a: Self::F) -> Self::F;
    fn floor(self, a: Self::F) -> Self::F;
    fn less(self, a: Self::F, b: Self::F) -> Self::M;

    /// Integer arithmetic wraps.
    fn add_uint(self, a: Self::U, b: Self::U) -> Self::U;
    fn sub_uint(self, a: Self::U, b: Self::U) -> Self::U;
    fn mul_uint(self, a: Self::U, b: Self::U) -> Self::U;
    fn and_uint(self, a: Self::U, b: Self::U) -> Self::U;
    fn or_uint(self, a: Self::U, b: Self::U) -> Self::U;
    fn xor_uint(self, a: Self::U, b: Self::U) -> Self::U;
    fn shl(self, a: Self::U, bits: u32) -> Self::U;
    fn shr(self, a: Self::U, bits: u32) -> Self::U;
    fn equal(self, a: Self::U, b: Self::U) -> Self::M;

    /// Towards zero, as two's complement. Instances differ outside the range of `i32`.
    fn truncate(self, a: Self::F) -> Self::U;
    /// Reads the word as two's complement.
    fn to_float(self, a: Self::U) -> Self::F;
    fn to_bits(self, a: Self::F) -> Self::U;
    fn with_bits(self, a: Self::U) -> Self::F;

    fn and(self, a: Self::M, b: Self::M) -> Self::M;
    fn or(self, a: Self::M, b: Self::M) -> Self::M;
    fn not(self, a: Self::M) -> Self::M;
    fn select(self, mask: Self::M, yes: Self::F, no: Self::F) -> Self::F;
    fn select_uint(self, mask: Self::M, yes: Self::U, no: Self::U) -> Self::U;

    /// The value where the mask holds, and 0 elsewhere.
    #[inline(always)]
    fn keep(self, mask: Self::M, value: Self::F) -> Self::F {
        self.select(mask, value, self.float(0.0))
    }

    /// The same word in every lane. On the host, the bank is that of some [`Uniforms`].
    fn uniform(self, bank: Bank, index: usize) -> Self::U;

    /// Four words in a row from each lane's index. Dead lanes run too, so an index past the end is clamped.
    fn load4(self, bank: Bank, index: Self::U) -> [Self::U; 4];

    /// [`Lanes::load4`], quicker where lanes mostly ask for the same words.
    #[inline(always)]
    fn load4_shared(self, bank: Bank, index: Self::U) -> [Self::U; 4] {
        self.load4(bank, index)
    }

    /// A hint that these words will soon be loaded.
    #[inline(always)]
    fn prefetch(self, _bank: Bank, _index: Self::U) {}

    // The rest serve `when!`, which is a skip and a select on the host, and an `if` over variables in WGSL.

    fn enter(self, mask: Self::M) -> bool;

    #[inline(always)]
    fn leave(self) {}

    #[inline(always)]
    fn hold(self, value: Self::F) -> Self::F {
        value
    }

    #[inline(always)]
    fn assign(self, mask: Self::M, held: Self::F, value: Self::F) -> Self::F {
        self.select(mask, value, held)
    }

    #[inline(always)]
    fn hold_uint(self, value: Self::U) -> Self::U {
        value
    }

    #[inline(always)]
    fn assign_uint(self, mask: Self::M, held: Self::U, value: Self::U) -> Self::U {
        self.select_uint(mask, value, held)
    }

    #[inline(always)]
    fn f(self, value: f32) -> F<Self> {
        F(self, self.float(value))
    }

    #[inline(always)]
    fn u(self, value: u32) -> U<Self> {
        U(self, self.uint(value))
    }

    #[inline(always)]
    fn v3(self, [x, y, z]: [f32; 3]) -> V3<Self> {
        V3::new(self.f(x), self.f(y), self.f(z))
    }
}

/// Lanes that run on this processor, and so can move to and from memory.
pub trait Host: Lanes {
    const LEN: usize;
    type Simd: fearless_simd::Simd;

    /// For code that needs a fixed width.
    fn simd(self) -> Self::Simd;
    /// 0, 1, 2 and so on.
    fn lane_numbers(self) -> U<Self>;
    fn read(self, words: &[u32]) -> U<Self>;
    /// Lane i takes words 4i to 4i + 3.
    fn read4(self, words: &[u32]) -> [U<Self>; 4];
    fn write(self, value: U<Self>, words: &mut [u32]);
    /// The inverse of [`Host::read4`].
    fn write4(self, values: [U<Self>; 4], words: &mut [u32]);
    /// Moves the chosen lanes to the front, in order.
    fn compress(self, mask: M<Self>, value: U<Self>) -> U<Self>;
    /// Bit i is lane i.
    fn bitmask(self, mask: M<Self>) -> u32;
}

/// Words that are repeated for every lane, so that arithmetic can take them straight from memory.
#[repr(align(64))]
pub struct Uniforms<const WORDS: usize>([[u32; MAX_LANES]; WORDS]);

impl<const WORDS: usize> Uniforms<WORDS> {
    /// From the first words of a slice.
    #[inline(always)]
    pub fn new<L: Host>(l: L, words: &[u32]) -> Self {
        let mut repeated = [[0; MAX_LANES]; WORDS];
        for (index, word) in words[..WORDS].iter().enumerate() {
            l.write(l.u(*word), &mut repeated.as_flattened_mut()[index * L::LEN..]);
        }
        Self(repeated)
    }

    #[inline(always)]
    pub fn bank(&self) -> Bank<'_> {
        Bank { name: "uniforms", words: self.0.as_flattened() }
    }
}

/// The widest [`Host::LEN`].
pub const MAX_LANES: usize = 16;

#[cfg(test)]
mod tests;
