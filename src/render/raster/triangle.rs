//! Coverage and depth of one triangle, in exact integers with the top-left rule.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use super::{RUN, TILE_WIDTH, Target};
use crate::render::shade::resolve::{CENTRE_EIGHTHS, SAMPLE_EIGHTHS};

/// Subpixels in an eighth of a pixel, the grid that samples lie on, as a shift.
const EIGHTH: u32 = 5;
/// Triangles more runs wide than this find each row's span before they fill it.
const NARROW_RUNS: usize = 4;

/// Room for the first and the end run of every row. No tile is taller than it is wide.
pub type Spans = [[i32; TILE_WIDTH]; 2];

/// In subpixels from the tile's corner.
#[derive(Debug, Clone, Copy, Default)]
pub struct Corner {
    pub x: i32,
    pub y: i32,
    pub depth: f32,
}

impl Corner {
    #[inline(always)]
    pub fn from_row([x, y, depth, _]: [u32; 4]) -> Self {
        // Adding 1.5 × 2²³ leaves a whole number in the low bits, with none of a cast's range checks.
        const SHIFT: f32 = 12_582_912.0;
        let whole = |bits: u32| (f32::from_bits(bits) + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()).cast_signed();
        Self { x: whole(x), y: whole(y), depth: f32::from_bits(depth) }
    }
}

/// Where the samples of a run lie along one axis, in eighths of a pixel from the run's corner.
const fn run_eighths<const SAMPLES: usize>(axis: usize) -> [i32; RUN] {
    let mut eighths = [0; RUN];
    let mut lane = 0;
    while lane < RUN {
        let within = if SAMPLES == 1 { CENTRE_EIGHTHS } else { SAMPLE_EIGHTHS[lane % 4] };
        eighths[lane] = (within[axis] as usize + if axis == 0 { lane / SAMPLES * 8 } else { 0 }) as i32;
        lane += 1;
    }
    eighths
}

/// A function that is not negative on the inner side of an edge, with its steps for an eighth of a pixel.
#[derive(Clone, Copy)]
struct Edge {
    value: i32,
    per_x: i32,
    per_y: i32,
}

impl Edge {
    /// For a triangle that runs anticlockwise on the screen; `value` is at `x`, `y`.
    #[inline(always)]
    fn new(from: Corner, to: Corner, x: i32, y: i32) -> Self {
        let (per_x, per_y) = (to.y - from.y, from.x - to.x);
        let owns_its_line = (per_x > 0) | ((per_x == 0) & (per_y > 0));
        let exact = i64::from(per_x) * i64::from(x - from.x) + i64::from(per_y) * i64::from(y - from.y);
        // The guard band keeps steps so small that a value beyond this cannot change sign within the tile.
        let value = ((exact - i64::from(!owns_its_line)) >> EIGHTH).clamp(-1 << 30, 1 << 30) as i32;
        Self { value, per_x, per_y }
    }
}

#[inline(always)]
pub fn fill<S: Simd, const SAMPLES: usize, const SURFACES: bool>(
    simd: S,
    target: &mut Target,
    [a, b, c]: [Corner; 3],
    surface: u32,
    spans: &mut Spans,
) {
    let (ab, ac) = ([b.x - a.x, b.y - a.y], [c.x - a.x, c.y - a.y]);
    let area = i64::from(ab[0]) * i64::from(ac[1]) - i64::from(ab[1]) * i64::from(ac[0]);
    // No sample lies closer than this to its pixel's edge.
    let inset = if SAMPLES == 1 { 128 } else { 32 };
    let left = (a.x.min(b.x).min(c.x) + inset - 1).max(0) >> 8;
    let right = ((a.x.max(b.x).max(c.x) - inset) >> 8).min(target.rect.width() as i32 - 1);
    let top = (a.y.min(b.y).min(c.y) + inset - 1).max(0) >> 8;
    let bottom = ((a.y.max(b.y).max(c.y) - inset) >> 8).min(target.rect.height() as i32 - 1);
    if (area >= 0) | (left > right) | (top > bottom) {
        return;
    }
    let run_px = (RUN / SAMPLES) as i32;
    let first_run = left as usize * SAMPLES / RUN;
    let runs = right as usize * SAMPLES / RUN + 1 - first_run;
    let (x, y) = ((first_run as i32 * run_px) << 8, top << 8);
    let edges = [Edge::new(a, b, x, y), Edge::new(b, c, x, y), Edge::new(c, a, x, y)];

    let (to_b, to_c, per_area) =
        (f64::from(b.depth) - f64::from(a.depth), f64::from(c.depth) - f64::from(a.depth), 1.0 / area as f64);
    let depth_per_x = (to_b * f64::from(ac[1]) - to_c * f64::from(ab[1])) * per_area;
    let depth_per_y = (to_c * f64::from(ab[0]) - to_b * f64::from(ac[0])) * per_area;
    let depth = f64::from(a.depth) + depth_per_x * f64::from(x - a.x) + depth_per_y * f64::from(y - a.y);
    let (depth_per_x, depth_per_y) = (depth_per_x as f32 * 32.0, depth_per_y as f32 * 32.0);

    let (xs, ys) = (
        i32x8::load_array(simd, const { run_eighths::<SAMPLES>(0) }),
        i32x8::load_array(simd, const { run_eighths::<SAMPLES>(1) }),
    );
    let mut row = Row {
        edges: [
            xs * edges[0].per_x + ys * edges[0].per_y + edges[0].value,
            xs * edges[1].per_x + ys * edges[1].per_y + edges[1].value,
            xs * edges[2].per_x + ys * edges[2].per_y + edges[2].value,
        ],
        depth: xs.to_float::<f32x8<S>>() * depth_per_x + ys.to_float::<f32x8<S>>() * depth_per_y + depth as f32,
    };
    let (first_depth, mut rows_down) = (row.depth, 0.0);
    let across = (
        [edges[0].per_x * 8 * run_px, edges[1].per_x * 8 * run_px, edges[2].per_x * 8 * run_px],
        depth_per_x * (8 * run_px) as f32,
    );
    let down = [edges[0].per_y * 8, edges[1].per_y * 8, edges[2].per_y * 8];

    if runs > NARROW_RUNS {
        find_spans(simd, &edges, run_px, runs, (bottom - top + 1) as usize, spans);
    }
    let (depths, surfaces) = (target.depths.as_chunks_mut::<RUN>().0, target.surfaces.as_chunks_mut::<RUN>().0);
    let surface = u32x8::splat(simd, surface);
    for (line, y) in (top as usize..=bottom as usize).enumerate() {
        let start = y * (TILE_WIDTH * SAMPLES / RUN) + first_run;
        let (mut at, mut span) = (row, start..start + runs);
        if runs > NARROW_RUNS {
            let (skip, end) = (spans[0][line % TILE_WIDTH], spans[1][line % TILE_WIDTH]);
            at.step([across.0[0] * skip, across.0[1] * skip, across.0[2] * skip], across.1 * skip as f32);
            span = start + skip as usize..start + end as usize;
        }
        if SURFACES {
            for (depths, surfaces) in depths[span.clone()].iter_mut().zip(&mut surfaces[span]) {
                at.test(simd, depths).select(surface, u32x8::load_array_ref(simd, surfaces)).store_array(surfaces);
                at.step(across.0, across.1);
            }
        } else {
            for depths in &mut depths[span] {
                at.test(simd, depths);
                at.step(across.0, across.1);
            }
        }
        rows_down += 8.0;
        row.step(down, 0.0);
        row.depth = first_depth + depth_per_y * rows_down;
    }
}

/// The edge functions and the depth at one run of samples.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    edges: [i32x8<S>; 3],
    depth: f32x8<S>,
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn step(&mut self, edges: [i32; 3], depth: f32) {
        self.edges = [self.edges[0] + edges[0], self.edges[1] + edges[1], self.edges[2] + edges[2]];
        self.depth += depth;
    }

    /// Stores the depths that are covered and nearer, and says which those are.
    #[inline(always)]
    fn test(&self, simd: S, depths: &mut [u32; RUN]) -> fearless_simd::mask32x8<S> {
        let old: f32x8<S> = u32x8::load_array_ref(simd, depths).bitcast();
        let covered = (self.edges[0] | self.edges[1] | self.edges[2]).simd_gt(-1);
        let new = covered.select(self.depth, f32x8::splat(simd, f32::MIN));
        // A select here would become a masked store, which AMD's processors take twenty times as long over.
        new.max(old).bitcast::<u32x8<S>>().store_array(depths);
        new.simd_gt(old)
    }
}

/// For each row, the first run that may hold a covered sample and the one after the last.
#[inline(always)]
fn find_spans<S: Simd>(simd: S, edges: &[Edge; 3], run_px: i32, runs: usize, rows: usize, spans: &mut Spans) {
    let lines = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let (zero, all) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, runs as f32));
    for first in (0..rows).step_by(RUN) {
        let (mut low, mut high) = (zero, all);
        for edge in edges {
            // Where the edge crosses the row's top or bottom, whichever lets more in, counted in runs.
            let most = (lines + first as f32) * (edge.per_y as f32 * 8.0)
                + (edge.value as f32 + edge.per_y.max(0) as f32 * 8.0);
            let crossing = most * (-1.0 / (edge.per_x as f32 * (8 * run_px) as f32));
            if edge.per_x > 0 {
                low = low.max(crossing - 0.01);
            } else if edge.per_x < 0 {
                high = high.min(crossing + 1.01);
            }
        }
        let low = low.min(all);
        low.to_int::<i32x8<S>>().store_slice(&mut spans[0][first..first + RUN]);
        high.max(low).to_int::<i32x8<S>>().store_slice(&mut spans[1][first..first + RUN]);
    }
}
