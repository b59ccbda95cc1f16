//! One cluster into one tile: its vertices, the culling of its triangles and their set-up run a vector at a time.

use super::clip::{self, GUARD_PX, MOST_CORNERS};
use super::occlusion::Occlusion;
use super::setup::Shapes;
use super::{SUBPIXELS, TILE_WIDTH, Target, fill};
use crate::lanes::{Bank, F, Host, M, MAX_LANES, U, V3, when};
use crate::render::layout::{CLUSTER_SIZE, Item, Projection, ProjectionLanes, class};
use crate::render::shade::vertex;

pub struct Scratch {
    /// A [`clip::Corner`] for each vertex, and then those of a clipped triangle.
    snapped: [u32; 4 * (CLUSTER_SIZE + MOST_CORNERS)],
    /// For each vertex: its clip coordinates.
    clip: [u32; 4 * CLUSTER_SIZE],
    /// The shapes to fill: the numbers of their four corners at a byte each, and their surfaces.
    outlines: [u32; CLUSTER_SIZE],
    surfaces: [u32; CLUSTER_SIZE],
    shapes: Shapes,
    spans: fill::Spans,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            snapped: [0; _],
            clip: [0; _],
            outlines: [0; _],
            surfaces: [0; _],
            shapes: Shapes::default(),
            spans: [[0; _]; 2],
        }
    }
}

/// A bit for each of a cluster's triangles.
#[derive(Default)]
struct Survivors {
    /// To be filled as they are.
    whole: u128,
    /// Those of them that take the next triangle with them. Most faces are quadrilaterals, and filling one covers the
    /// same samples as its two triangles would, in half the time.
    paired: u128,
    clipped: u128,
}

#[inline(always)]
pub fn draw<L: Host, const SAMPLES: usize, const SURFACES: bool>(
    (projection, lens): (&Projection, ProjectionLanes<L>),
    target: &mut Target,
    occlusion: &mut Occlusion,
    shapes: &[u32],
    item: &Item,
    scratch: &mut Scratch,
) {
    let (l, words) = (lens.0, &shapes[item.offset as usize..]);
    let corner_px = [target.rect.left as f32 - projection.centre_x_px, target.rect.top as f32 - projection.centre_y_px];
    transform(l, lens, words, item, corner_px, scratch);

    let triangles = &words[4 * item.vertices as usize..];
    let size_px = [l.f(target.rect.width() as f32), l.f(target.rect.height() as f32)];
    let Survivors { mut whole, paired, mut clipped } = cull::<L, SAMPLES>(item, triangles, &scratch.snapped, size_px);
    let surface = |word: u32| item.surface + (word >> 22) + ((word >> 21 & 1) << class::SHIFT);
    let mut count = 0;
    while whole != 0 {
        let index = whole.trailing_zeros() as usize;
        whole &= whole - 1;
        let (word, last) = (triangles[index], triangles[index + (paired >> index & 1) as usize]);
        scratch.outlines[count] = word & 127 | word << 1 & 127 << 8 | word << 2 & 127 << 16 | last << 10 & 127 << 24;
        scratch.surfaces[count] = surface(word);
        count += 1;
    }
    loop {
        for first in (0..count).step_by(L::LEN) {
            let (outline, snapped) = (l.read(&scratch.outlines[first..]), &scratch.snapped);
            let corners = [
                V3::from_row(corner(outline & 255, snapped)),
                V3::from_row(corner((outline >> 8) & 255, snapped)),
                V3::from_row(corner((outline >> 16) & 255, snapped)),
                V3::from_row(corner(outline >> 24, snapped)),
            ];
            let mut live =
                scratch.shapes.set_up::<L, SAMPLES>(corners, size_px) & ((1 << (count - first).min(L::LEN)) - 1);
            while live != 0 {
                let lane = live.trailing_zeros() as usize % MAX_LANES;
                live &= live - 1;
                let (shape, surface) = ((&scratch.shapes, lane), scratch.surfaces[first + lane]);
                fill::fill::<_, SAMPLES, SURFACES>(l.simd(), target, occlusion, shape, surface, &mut scratch.spans);
            }
        }
        if clipped == 0 {
            return;
        }
        let word = triangles[clipped.trailing_zeros() as usize];
        clipped &= clipped - 1;
        count = scratch.take_clipped(word, surface(word), corner_px, projection.nearest_depth);
    }
}

impl Scratch {
    /// Makes what is left of a triangle the shapes to fill, and returns how many they are.
    fn take_clipped(&mut self, triangle: u32, surface: u32, corner_px: [f32; 2], nearest_depth: f32) -> usize {
        let (vertices, polygon) = self.snapped.as_chunks_mut().0.split_at_mut(CLUSTER_SIZE);
        let numbers = [0, 7, 14].map(|shift| (triangle >> shift & 127) as usize);
        let (clip, snapped) =
            (numbers.map(|number| self.clip.as_chunks().0[number]), numbers.map(|number| vertices[number]));
        let count = clip::clip(clip, snapped, corner_px, nearest_depth, polygon).saturating_sub(2);
        for (index, second) in (0..count).zip(CLUSTER_SIZE as u8 + 1..) {
            self.outlines[index] = u32::from_le_bytes([CLUSTER_SIZE as u8, second, second + 1, second + 1]);
            self.surfaces[index] = surface;
        }
        count
    }
}

#[inline(always)]
fn corner<L: Host>(number: U<L>, snapped: &[u32]) -> [U<L>; 4] {
    (number << 2).load4(Bank { name: "snapped", words: snapped })
}

#[inline(always)]
fn cull<L: Host, const SAMPLES: usize>(
    item: &Item,
    triangles: &[u32],
    snapped: &[u32],
    size_px: [F<L>; 2],
) -> Survivors {
    let (l, mut found) = (size_px[0].0, Survivors::default());
    let flat_faces = matches!(item.surface >> class::SHIFT, class::WALL | class::ROOF);
    for first in (0..item.triangles as usize).step_by(L::LEN) {
        let word = l.read(&triangles[first..]);
        let rows =
            [corner(word & 127, snapped), corner((word >> 7) & 127, snapped), corner((word >> 14) & 127, snapped)];
        let inside = (rows[0][3] | rows[1][3] | rows[2][3]).equals(0);
        let [a, b, c] = [V3::from_row(rows[0]), V3::from_row(rows[1]), V3::from_row(rows[2])];
        // Rounding keeps the order of two products, so no sliver that faces the eye turns the wrong way here.
        let wanted = !turns(a, c, b)
            & spans_samples::<L, SAMPLES>(a.x, b.x, c.x, size_px[0])
            & spans_samples::<L, SAMPLES>(a.y, b.y, c.y, size_px[1]);
        found.whole |= u128::from(l.bitmask(wanted & inside)) << first;
        let may_touch = ((rows[0][3] & rows[1][3] & rows[2][3]) >> 1).equals(0);
        found.clipped |= u128::from(l.bitmask(!inside & may_touch)) << first;
        if flat_faces {
            let next = l.read(&triangles[first + 1..]);
            let fans_on = ((word ^ next) & (u32::MAX << 21 | 127) | ((word >> 7) ^ next) & (127 << 7)).equals(0);
            let last = corner((next >> 14) & 127, snapped);
            let d = V3::from_row(last);
            let convex = turns(a, b, c) & turns(b, c, d) & turns(c, d, a) & turns(d, a, b);
            found.paired |= u128::from(l.bitmask(fans_on & convex & inside & last[3].equals(0))) << first;
        }
    }
    let all = u128::MAX >> (128 - item.triangles);
    let paired = found.paired & !(found.paired << 1) & all >> 1;
    let whole = (found.whole | found.whole >> 1 & paired) & !(paired << 1) & all;
    Survivors { whole, paired, clipped: found.clipped & all }
}

#[inline(always)]
fn transform<L: Host>(
    l: L,
    lens: ProjectionLanes<L>,
    words: &[u32],
    item: &Item,
    corner_px: [f32; 2],
    scratch: &mut Scratch,
) {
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
        let beyond = when!(!inside, l.u(0), sides_passed(lens, clip, corner_px));
        let snapped = [x.bits(), y.bits(), (clip.depth * per_w).bits(), beyond];
        l.write4(snapped, &mut scratch.snapped[4 * first..]);
        l.write4([clip.x.bits(), clip.y.bits(), clip.depth.bits(), clip.w.bits()], &mut scratch.clip[4 * first..]);
    }
}

/// For a vertex that needs clipping: 1, and a bit for the near plane and for each side of the tile that it is beyond.
#[inline(always)]
fn sides_passed<L: Host>(lens: ProjectionLanes<L>, clip: vertex::Clip<L>, corner_px: [f32; 2]) -> U<L> {
    let mut bits = clip.depth.gt(clip.w * lens.nearest_depth()).select_word(3, 1);
    for (axis, at) in [clip.x, clip.y].into_iter().enumerate() {
        // No tile is taller than it is wide.
        let (first_px, end_px) = (corner_px[axis] - 1.0, corner_px[axis] + (TILE_WIDTH + 1) as f32);
        bits = bits
            | at.lt(clip.w * first_px).select_word(4 << axis, 0)
            | at.gt(clip.w * end_px).select_word(16 << axis, 0);
    }
    bits
}

/// Whether the corners surely run anticlockwise on the screen.
#[inline(always)]
fn turns<L: Host>(a: V3<L>, b: V3<L>, c: V3<L>) -> M<L> {
    ((b.x - a.x) * (c.y - a.y)).lt((b.y - a.y) * (c.x - a.x))
}

/// Along either axis, samples lie in the middles of equal steps.
#[inline(always)]
fn spans_samples<L: Host, const SAMPLES: usize>(a: F<L>, b: F<L>, c: F<L>, size_px: F<L>) -> M<L> {
    let per_step = SAMPLES as f32 / SUBPIXELS;
    let (low, high) =
        (a.min(b).min(c).max(0.0) * per_step - 0.5, a.max(b).max(c).min(size_px * SUBPIXELS) * per_step - 0.5);
    !high.floor().lt(low)
}
