//! The structure of bare rock: its blocks, gullies and beds.

use super::face::stripes;
use crate::lanes::{F, Lanes, U, V3, hash, noise, when};

/// The thickness of a bed.
const BED_M: f32 = 11.0;

/// How far a block stands out of its neighbours, as a share of its width.
const RISE: f32 = 0.38;

/// Blocks of the sizes that the pixel shows: the change in tone, in y, between a face's lean to east and south.
#[inline(always)]
pub(super) fn crags<L: Lanes>(place: V3<L>, view: V3<L>, pixel_m: F<L>, bump: F<L>) -> V3<L> {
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
            let onward = [(view.x * cos + view.z * sin) * RISE, (view.z * cos - view.x * sin) * RISE];
            blocks(x, y, onward, pixel) * visible + sum
        });
    }
    V3::new(sum.x, (sum.y * 0.74).max(-0.78), sum.z)
}

/// The cells about jittered points (Worley 1996), each with three values of its own from -0.5 to 0.5. The middle one is
/// lowered in the clefts between cells, and on the side of a higher cell that the view meets a step `onward`.
#[inline(always)]
fn blocks<L: Lanes>(x: F<L>, y: F<L>, onward: [F<L>; 2], pixel: F<L>) -> V3<L> {
    let (l, column, row) = (x.0, x.floor(), y.floor());
    let (mut lucks, [mut here, mut beyond]) = ([l.u(0); 4], [[l.f(0.0); 4]; 2]);
    for (cell, [east, north]) in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].into_iter().enumerate() {
        let luck = hash(hash((column + east).truncate() + ((row + north).truncate() << 14)));
        let across = luck.field(28, 4) * 0.045 + (column - x) + (east - 0.34);
        let up = luck.field(24, 4) * 0.045 + (row - y) + (north - 0.34);
        (lucks[cell], here[cell]) = (luck, across.squared() + up.squared());
        beyond[cell] = (across - onward[0]).squared() + (up - onward[1]).squared();
    }
    let per_edge = 1.0 / (pixel * 2.8).max(0.09);
    let ((own, cleft), (next, _)) = (nearest(lucks, here, per_edge), nearest(lucks, beyond, per_edge));
    let side = ((next.y - own.y) * 3.15).saturate();
    V3::new(own.x, own.y * 0.4 - cleft * (own.x * 1.6).max(0.0) - side + 0.12, own.z)
}

/// The values of the cell whose point is nearest, blended across its edges, and how near an edge is, up to 1.
#[inline(always)]
fn nearest<L: Lanes>(lucks: [U<L>; 4], distances_sq: [F<L>; 4], per_edge: F<L>) -> (V3<L>, F<L>) {
    let (l, [a, b, c, d]) = (per_edge.0, distances_sq);
    let (least, mut sum, mut weights) = (a.min(b).min(c.min(d)), l.v3([0.0; 3]), l.f(0.0));
    for (luck, distance_sq) in lucks.into_iter().zip(distances_sq) {
        let weight = (1.0 - (distance_sq - least) * per_edge).max(0.0);
        sum = V3::new(luck.field(18, 6), luck.field(12, 6), luck.field(6, 6)) * weight + sum;
        weights = weights + weight;
    }
    (sum * (1.0 / (weights * 63.0)) - l.v3([0.5; 3]), (weights - 1.0).min(1.0))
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
