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

/// From 0 at `from` to 1 at `to`, either of which may be the greater.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0)
}

/// [`ramp`] with level ends.
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ramp(from, to, value);
    t * t * (3.0 - 2.0 * t)
}
