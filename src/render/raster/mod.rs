//! The visibility rasteriser: clusters drawn front to back into one tile, which stays in the processor's cache.
//!
//! A tile transforms the clusters that touch it for itself, so threads share nothing, and a cluster that is
//! already hidden costs no more than a look at the depths under its rectangle.

mod clip;
mod cluster;
mod fill;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::layout::{Item, Projection, Rect};
use crate::lanes::{Host, Kernel};

pub const TILE_WIDTH: usize = 128;
/// Coverage works on this many samples at a time with every instruction set, so that all give the same depths.
const RUN: usize = 8;
/// Steps of the fixed-point grid in a pixel, as on GPUs.
const SUBPIXELS: f32 = 256.0;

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
        for key in self.order {
            let placed = &self.items[*key as u32 as usize];
            if self.target.may_show::<_, SAMPLES>(l.simd(), placed) {
                cluster::draw::<L, SAMPLES, SURFACES>(
                    l,
                    &mut self.target,
                    self.projection,
                    self.shapes,
                    &placed.item,
                    &mut scratch,
                );
            }
        }
    }
}

impl Target<'_> {
    /// Whether any sample under the item's rectangle is farther than its nearest point.
    #[inline(always)]
    fn may_show<S: Simd, const SAMPLES: usize>(&self, simd: S, placed: &Placed) -> bool {
        let (tile, rect) = (self.rect, placed.rect);
        let first = (rect.left.max(tile.left) - tile.left) as usize * SAMPLES / RUN;
        let end = ((rect.right.min(tile.right) - tile.left) as usize * SAMPLES).div_ceil(RUN);
        let nearest = f32x8::splat(simd, placed.nearest_depth);
        let runs = self.depths.as_chunks::<RUN>().0;
        for row in rect.top.max(tile.top) - tile.top..rect.bottom.min(tile.bottom) - tile.top {
            let mut farthest = nearest;
            for run in &runs[row as usize * (row_words(SAMPLES) / RUN)..][first..end] {
                farthest = farthest.min(u32x8::load_array_ref(simd, run).bitcast::<f32x8<S>>());
            }
            if farthest.simd_lt(nearest).any_true() {
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests;
