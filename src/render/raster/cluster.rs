//! One cluster into one tile: its vertices and the culling of its triangles run a vector at a time.

use super::clip::{self, GUARD_PX};
use super::fill::Corner;
use super::{SUBPIXELS, Target, fill};
use crate::lanes::{Bank, F, Host, M, U, V3};
use crate::render::layout::{CLUSTER_SIZE, Item, Projection, ProjectionLanes, class};
use crate::render::shade::vertex;

pub struct Scratch {
    /// For each vertex: x and y in subpixels from the tile's corner, depth, and whether it needs clipping.
    snapped: [u32; 4 * CLUSTER_SIZE],
    /// For each vertex: its clip coordinates.
    clip: [u32; 4 * CLUSTER_SIZE],
    spans: fill::Spans,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { snapped: [0; 4 * CLUSTER_SIZE], clip: [0; 4 * CLUSTER_SIZE], spans: [[0; super::TILE_WIDTH]; 2] }
    }
}

#[inline(always)]
pub fn draw<L: Host, const SAMPLES: usize, const SURFACES: bool>(
    l: L,
    target: &mut Target,
    projection: &Projection,
    shapes: &[u32],
    item: &Item,
    scratch: &mut Scratch,
) {
    let words = &shapes[item.offset as usize..];
    let corner_px = [target.rect.left as f32 - projection.centre_x_px, target.rect.top as f32 - projection.centre_y_px];
    transform(l, projection, words, item, corner_px, scratch);

    let triangles = &words[4 * item.vertices as usize..];
    let size = [l.f(target.rect.width() as f32 * SUBPIXELS), l.f(target.rect.height() as f32 * SUBPIXELS)];
    let snapped = Bank { name: "snapped", words: &scratch.snapped };
    let (mut wanted, mut clipped) = (0u128, 0u128);
    for first in (0..item.triangles as usize).step_by(L::LEN) {
        let word = l.read(&triangles[first..]);
        let corners = [
            ((word & 127) << 2).load4(snapped),
            ((word >> 5) & 508).load4(snapped),
            ((word >> 12) & 508).load4(snapped),
        ];
        let outside = !(corners[0][3] | corners[1][3] | corners[2][3]).equals(0);
        wanted |= u128::from(l.bitmask(may_cover::<L, SAMPLES>(corners, size) | outside)) << first;
        clipped |= u128::from(l.bitmask(outside)) << first;
    }
    wanted &= u128::MAX >> (128 - item.triangles);

    let flat_faces = matches!(item.surface >> class::SHIFT, class::WALL | class::ROOF);
    let (rows, clip_rows) = (scratch.snapped.as_chunks::<4>().0, scratch.clip.as_chunks::<4>().0);
    let mut polygon = clip::Polygon::default();
    let mut surface = 0;
    while wanted != 0 || polygon.len > 2 {
        let corners = if polygon.len > 2 {
            polygon.take_triangle()
        } else {
            let index = wanted.trailing_zeros();
            wanted &= wanted - 1;
            let (word, next) = (triangles[index as usize], triangles[index as usize + 1]);
            surface = item.surface + (word >> 22) + ((word >> 21 & 1) << class::SHIFT);
            let [a, b, c, d] = [word & 127, word >> 7 & 127, word >> 14 & 127, next >> 14 & 127];
            let [a, b, c, d] = [a as usize, b as usize, c as usize, d as usize];
            let quad = [
                Corner::from_row(rows[a]),
                Corner::from_row(rows[b]),
                Corner::from_row(rows[c]),
                Corner::from_row(rows[d]),
            ];
            if clipped >> index & 1 == 1 {
                let snapped = [0, 1, 2].map(|corner| (rows[[a, b, c][corner]][3] == 0).then_some(quad[corner]));
                polygon.clip([clip_rows[a], clip_rows[b], clip_rows[c]], snapped, corner_px, projection.nearest_depth);
                continue;
            }
            // The next triangle may be the other half of the same face.
            let fans_on = (word >> 21 == next >> 21) & (next & 0x3fff == word & 127 | (word >> 7 & 127 << 7));
            let whole =
                flat_faces & fans_on & (index + 1 < item.triangles) & (rows[d][3] == 0) && fill::is_convex(quad);
            wanted &= !(u128::from(whole) << index << 1);
            [quad[0], quad[1], quad[2], std::hint::select_unpredictable(whole, quad[3], quad[2])]
        };
        fill::fill::<_, SAMPLES, SURFACES>(l.simd(), target, corners, surface, &mut scratch.spans);
    }
}

#[inline(always)]
fn transform<L: Host>(
    l: L,
    projection: &Projection,
    words: &[u32],
    item: &Item,
    corner_px: [f32; 2],
    scratch: &mut Scratch,
) {
    let lens =
        ProjectionLanes(l, Bank { name: "frame", words: bytemuck::cast_slice(std::slice::from_ref(projection)) });
    let (anchor, shape) = (lens.relative(l.v3(item.anchor.to_array())), l.v3(item.shape.to_array()));
    let count = item.vertices as usize;
    for first in (0..count).step_by(L::LEN) {
        let vertex = V3::new(
            l.read(&words[first..]).reinterpret(),
            l.read(&words[first + count..]).reinterpret(),
            l.read(&words[first + 2 * count..]).reinterpret(),
        );
        let extra = l.read(&words[first + 3 * count..]).reinterpret();
        let clip = vertex::place(lens, item.surface >> class::SHIFT, anchor, shape, vertex, extra);
        // Snapping comes before the tile's offset, so that every tile sees the same triangle.
        let per_w = 1.0 / clip.w;
        let x = (clip.x * per_w * SUBPIXELS + 0.5).floor() - corner_px[0] * SUBPIXELS;
        let y = (clip.y * per_w * SUBPIXELS + 0.5).floor() - corner_px[1] * SUBPIXELS;
        let inside = x.abs().max(y.abs()).lt(GUARD_PX * SUBPIXELS) & clip.depth.lt(clip.w * lens.nearest_depth());
        let snapped = [x.bits(), y.bits(), (clip.depth * per_w).bits(), inside.select_word(0, 1)];
        l.write4(snapped, &mut scratch.snapped[4 * first..]);
        l.write4([clip.x.bits(), clip.y.bits(), clip.depth.bits(), clip.w.bits()], &mut scratch.clip[4 * first..]);
    }
}

/// Never false for a triangle that faces the eye and covers a sample of the tile.
#[inline(always)]
fn may_cover<L: Host, const SAMPLES: usize>([a, b, c]: [[U<L>; 4]; 3], size: [F<L>; 2]) -> M<L> {
    let (a, b, c) = (V3::from_row(a), V3::from_row(b), V3::from_row(c));
    // Rounding keeps the order of two products, so this never culls a sliver that faces the eye.
    let facing = !((b.x - a.x) * (c.y - a.y)).gt((b.y - a.y) * (c.x - a.x));
    facing & spans_samples::<L, SAMPLES>(a.x, b.x, c.x, size[0]) & spans_samples::<L, SAMPLES>(a.y, b.y, c.y, size[1])
}

/// Along either axis, samples lie in the middles of equal steps.
#[inline(always)]
fn spans_samples<L: Host, const SAMPLES: usize>(a: F<L>, b: F<L>, c: F<L>, size: F<L>) -> M<L> {
    let per_step = SAMPLES as f32 / SUBPIXELS;
    let (low, high) = (a.min(b).min(c).max(0.0) * per_step - 0.5, a.max(b).max(c).min(size) * per_step - 0.5);
    !high.floor().lt(low)
}
