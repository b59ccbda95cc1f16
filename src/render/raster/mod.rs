//! The visibility rasteriser: clusters drawn front to back into one tile, which stays in the processor's cache.
//!
//! A tile transforms the clusters that touch it for itself, so threads share nothing, and a cluster that is
//! already hidden costs no more than a look at the blocks under its rectangle.

mod clip;
mod cluster;
mod fill;
mod occlusion;
mod setup;

use occlusion::{Occlusion, Plane};

use super::layout::{ENVIRONMENT, Item, Projection, ProjectionLanes, Rect};
use crate::lanes::{Host, Kernel, Uniforms};

pub const TILE_WIDTH: usize = 128;
/// Coverage works on this many samples at a time with every instruction set, so that all give the same depths.
const RUN: usize = 8;
/// Steps of the fixed-point grid in a pixel, as on GPUs.
pub const SUBPIXELS: f32 = 256.0;

/// The length of a target's rows. Multisampled ones are padded, or a column's samples would all want one cache set.
pub const fn row_words(samples: usize) -> usize {
    TILE_WIDTH * samples + if samples > 1 { 2 * RUN } else { 0 }
}

/// An item, with the pixels that it may touch and a depth that none of it is nearer than.
#[derive(Debug, Clone, Copy)]
pub struct Placed {
    pub item: Item,
    pub rect: Rect,
    pub nearest_depth: f32,
    /// Whether each set of casters may shade it. A tile where none may be is spared looking.
    pub shaded: [bool; 2],
}

/// Sorts nearest first; ties keep the plan's order.
pub fn sort_key(placed: &Placed, index: usize) -> u64 {
    let bits = placed.nearest_depth.to_bits();
    let rising = if placed.nearest_depth.is_sign_negative() { !bits } else { bits | 1 << 31 };
    u64::from(!rising) << 32 | index as u64
}

/// Rows of [`TILE_WIDTH`] pixels, with each pixel's samples side by side.
pub struct Target<'a> {
    pub rect: Rect,
    /// The bits of floats.
    pub depths: &'a mut [u32],
    /// Empty for shadow pages.
    pub surfaces: &'a mut [u32],
}

/// Draws items into a cleared target of `SAMPLES` a pixel, recording their surfaces if `SURFACES` is set.
pub struct Draw<'a, const SAMPLES: usize, const SURFACES: bool> {
    pub target: Target<'a>,
    pub projection: &'a Projection,
    pub shapes: &'a [u32],
    pub items: &'a [Placed],
    /// Sort keys, in order.
    pub order: &'a [u64],
}

impl<const SAMPLES: usize, const SURFACES: bool> Kernel for Draw<'_, SAMPLES, SURFACES> {
    type Output = ();

    #[inline(always)]
    fn run<L: Host>(mut self, l: L) {
        let mut scratch = cluster::Scratch::default();
        let uniforms = Uniforms::<ENVIRONMENT>::new(l, bytemuck::cast_slice(std::slice::from_ref(self.projection)));
        let (lens, tile) = ((self.projection, ProjectionLanes(l, uniforms.bank())), self.target.rect);
        let mut occlusion = Occlusion::new(tile.height());
        for key in self.order {
            let Placed { item, rect, nearest_depth, .. } = &self.items[*key as u32 as usize];
            let span = |first: u32, end: u32, from: u32, to: u32| {
                [(first.max(from) - from) as usize, (end.min(to) - 1 - from) as usize]
            };
            let pixels = [
                span(rect.left, rect.right, tile.left, tile.right),
                span(rect.top, rect.bottom, tile.top, tile.bottom),
            ];
            let front = Plane { depth: *nearest_depth, steps: [0.0; 2], nearest_depth: *nearest_depth };
            occlusion.refresh::<_, SAMPLES>(l.simd(), self.target.depths, pixels);
            if occlusion.trim(l.simd(), pixels, front).is_some() {
                cluster::draw::<L, SAMPLES, SURFACES>(
                    lens,
                    &mut self.target,
                    &mut occlusion,
                    self.shapes,
                    item,
                    &mut scratch,
                );
            }
        }
    }
}

#[cfg(test)]
mod tests;
