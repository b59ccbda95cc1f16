//! The structure of bare rock: its blocks, gullies and beds.

use super::face::stripes;
use crate::lanes::{F, Lanes, V3, hash, noise, when};

/// The thickness of a bed.
const BED_M: f32 = 11.0;

/// Blocks of the sizes that the pixel shows: the change in tone, in y, between a face's lean to east and south.
#[inline(always)]
pub(super) fn crags<L: Lanes>(place: V3<L>, pixel_m: F<L>, bump: F<L>) -> V3<L> {
    let mut sum = bump.0.v3([0.0; 3]);
    for (per_m, [cos, sin]) in
        [(1.0 / 64.0, [0.6, -0.8]), (1.0 / 21.0, [0.8, 0.6]), (1.0 / 7.0, [0.96, -0.28]), (1.0 / 2.3, [0.28, 0.96])]
    {
        let pixel = pixel_m * per_m;
        let visible = pixel.ramp(0.3, 0.15) * pixel.ramp(0.008, 0.03);
        sum = when!(visible.gt(0.0), sum, {
            // Bumps chip the blocks' edges.
            let chipped = bump * pixel * 1.2 + place.y * (per_m * 0.3);
            let x = (place.x * cos + place.z * sin) * per_m + chipped;
            let y = (place.z * cos - place.x * sin) * per_m - chipped;
            blocks(x, y, pixel) * visible + sum
        });
    }
    V3::new(sum.x * 0.7, (sum.y * 0.74).max(-0.75), sum.z * 0.7)
}

/// The cells about jittered points (Worley 1996), each with three values of its own from -0.5 to 0.5. The middle one is
/// lowered in the clefts between cells.
#[inline(always)]
fn blocks<L: Lanes>(x: F<L>, y: F<L>, pixel: F<L>) -> V3<L> {
    let (l, column, row) = (x.0, x.floor(), y.floor());
    let mut cells = [(l.f(0.0), l.u(0)); 4];
    for (cell, [east, north]) in cells.iter_mut().zip([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]) {
        let luck = hash(hash((column + east).truncate() + ((row + north).truncate() << 14)));
        let across = luck.field(28, 4) * 0.045 + (column - x) + (east - 0.34);
        let up = luck.field(24, 4) * 0.045 + (row - y) + (north - 0.34);
        *cell = (across.squared() + up.squared(), luck);
    }
    let nearest = cells[0].0.min(cells[1].0).min(cells[2].0.min(cells[3].0));
    let (per_edge, mut sum, mut weights) = (1.0 / (pixel * 2.8).max(0.09), l.v3([0.0; 3]), l.f(0.0));
    for (distance_sq, luck) in cells {
        let weight = (1.0 - (distance_sq - nearest) * per_edge).max(0.0);
        sum = V3::new(luck.field(18, 6), luck.field(12, 6), luck.field(6, 6)) * weight + sum;
        weights = weights + weight;
    }
    let own = sum * (1.0 / (weights * 63.0)) - l.v3([0.5; 3]);
    V3::new(own.x, own.y * 0.6 - (weights - 1.0).min(1.0) * (own.x * 1.6 + 0.35).max(0.0), own.z)
}

/// Noise that runs down a face: pale buttresses, between dark gullies where its scrub gathers.
#[inline(always)]
pub(super) fn gullies<L: Lanes>(place: V3<L>) -> F<L> {
    noise((place.y * 0.1 + place.x) * (1.0 / 34.0), (place.y * 0.1 + place.z) * (1.0 / 34.0))
}

/// The change in tone of bedded rock: a pale face, and a dark line under each overhang. Beds bend, and give out.
#[inline(always)]
pub(super) fn ledges<L: Lanes>(place: V3<L>, pixel_m: F<L>, bump: F<L>) -> F<L> {
    let bend = noise((place.x + place.y * 0.7) * (1.0 / 43.0), (place.z - place.y * 0.7) * (1.0 / 43.0));
    let bed = (place.y + place.x * 0.12 + bend * 9.0 + bump * pixel_m * 0.9) * (1.0 / BED_M);
    let present = noise((place.x + place.z) * (1.0 / 31.0), bed.floor() * 7.0).ramp(-0.25, 0.3);
    let pixel = pixel_m * (1.0 / BED_M);
    let overhang = stripes(bed, present * 0.24, pixel, 1.0 / pixel);
    (present * 0.2 - overhang * 0.85) * present
}
