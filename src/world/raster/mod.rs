//! Lattices over the map and the means to fill them. Every node's value depends on its place in the world alone,
//! never on the window that it is asked for in, which is why pages have no seams.

mod field;
mod grid;
mod mask;
mod mosaic;
mod noise;
mod region;
mod stroke;

pub use field::{Field, Mix, smooth};
pub use grid::{Bounds, Grid, floor};
pub use mask::{Mask, OPAQUE};
pub use mosaic::Mosaic;
pub use noise::{Octaves, hash, unit};
pub use region::{Contour, Region, along_segment};
pub use stroke::Cap;

pub use crate::lanes::{rounded, vectorized};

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
