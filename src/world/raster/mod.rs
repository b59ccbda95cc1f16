//! Lattices over the map and the means to fill them. Every node's value depends on its place in the world alone,
//! never on the window that it is asked for in, which is why pages have no seams.

mod field;
mod grid;
mod mask;
mod mosaic;
mod noise;
mod region;
mod stroke;

use std::sync::LazyLock;

pub use field::{Field, Mix, smooth};
pub use grid::{Bounds, Grid, floor};
pub use mask::{Mask, OPAQUE};
pub use mosaic::Mosaic;
pub use noise::{Octaves, hash, unit};
pub use region::{Contour, Region, along_segment};
pub use stroke::Cap;

use crate::lanes::{Host, InstructionSet, Kernel};

/// Runs `work`, which must be `#[inline(always)]`, compiled for the processor's widest vectors.
/// Only whole-number and exactly rounded operations are vectorised, so the bits do not change.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> Kernel for Work<F> {
        type Output = T;

        #[inline(always)]
        fn run<L: Host>(self, _: L) -> T {
            self.0()
        }
    }
    // The renderer reports a bad `FACETT_SIMD`.
    static WIDEST: LazyLock<InstructionSet> =
        LazyLock::new(|| InstructionSet::from_env().unwrap_or(InstructionSet::Scalar));
    WIDEST.run(Work(work))
}

/// The nearest whole number, by adding one so large that no fraction fits beside it. Unlike `as`, it vectorises.
#[inline(always)]
pub fn rounded(value: f32) -> i32 {
    const SHIFTER: f32 = 12_582_912.0;
    (value + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i32
}

/// From 0 at `from` to 1 at `to`, either of which may be the greater.
#[inline(always)]
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = (value - from) * (1.0 / (to - from));
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

/// [`ramp`] with level ends.
#[inline(always)]
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ramp(from, to, value);
    t * t * (3.0 - 2.0 * t)
}
