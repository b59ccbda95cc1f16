//! Coverage and depth of one triangle or flat quadrilateral, in exact integers with the top-left rule.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use super::{RUN, TILE_WIDTH, Target, row_words};
use crate::render::shade::resolve::{CENTRE_EIGHTHS, SAMPLE_EIGHTHS};

/// Subpixels in an eighth of a pixel, the grid that samples lie on, as a shift.
const EIGHTH: u32 = 5;
/// A shape with more runs than this along its lines finds each line's span before it fills it.
const SHORT_LINE: usize = 8;

/// Room for the first and the end run of every line. No tile is taller than it is wide.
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
    /// For a shape that runs anticlockwise on the screen; `value` is at `x`, `y`.
    #[inline(always)]
    fn new(from: Corner, to: Corner, x: i32, y: i32) -> Self {
        let (per_x, per_y) = (to.y - from.y, from.x - to.x);
        // An edge of no length is 0 everywhere, and so excludes nothing.
        let owns_its_line = (per_x > 0) | ((per_x == 0) & (per_y >= 0));
        let exact = i64::from(per_x) * i64::from(x - from.x) + i64::from(per_y) * i64::from(y - from.y);
        // The guard band keeps steps so small that a value beyond this cannot change sign within the tile.
        let value = ((exact - i64::from(!owns_its_line)) >> EIGHTH).clamp(-1 << 30, 1 << 30) as i32;
        Self { value, per_x, per_y }
    }
}

/// Twice the area, negative for a triangle that faces the eye.
#[inline(always)]
fn area(a: Corner, b: Corner, c: Corner) -> i64 {
    i64::from(b.x - a.x) * i64::from(c.y - a.y) - i64::from(b.y - a.y) * i64::from(c.x - a.x)
}

/// Whether the corners, in this order, make a convex shape that faces the eye.
#[inline(always)]
pub fn is_convex([a, b, c, d]: [Corner; 4]) -> bool {
    area(a, b, c) & area(a, c, d) & area(a, b, d) & area(b, c, d) < 0
}

/// A way through a target, run by run.
#[derive(Clone, Copy)]
struct Stride {
    count: usize,
    index: usize,
    edges: [i32; 4],
    depth: f32,
}

/// Fills a convex quadrilateral, or a triangle whose last corner is given twice. Most faces are quadrilaterals,
/// and filling them whole covers the same samples as their two triangles would, in half the time.
#[inline(always)]
pub fn fill<S: Simd, const SAMPLES: usize, const SURFACES: bool>(
    simd: S,
    target: &mut Target,
    [a, b, c, d]: [Corner; 4],
    surface: u32,
    spans: &mut Spans,
) {
    // No sample lies closer than this to its pixel's edge.
    let inset = if SAMPLES == 1 { 128 } else { 32 };
    let left = (a.x.min(b.x).min(c.x.min(d.x)) + inset - 1).max(0) >> 8;
    let right = ((a.x.max(b.x).max(c.x.max(d.x)) - inset) >> 8).min(target.rect.width() as i32 - 1);
    let top = (a.y.min(b.y).min(c.y.min(d.y)) + inset - 1).max(0) >> 8;
    let bottom = ((a.y.max(b.y).max(c.y.max(d.y)) - inset) >> 8).min(target.rect.height() as i32 - 1);
    // The larger half gives the better plane.
    let halves = [area(a, b, c), area(a, c, d)];
    let (area, (p, q)) =
        (halves[0].min(halves[1]), std::hint::select_unpredictable(halves[0] <= halves[1], (b, c), (c, d)));
    if (area >= 0) | (left > right) | (top > bottom) {
        return;
    }
    let (run_px, first_run) = ((RUN / SAMPLES) as i32, left as usize * SAMPLES / RUN);
    let (x, y) = ((first_run as i32 * run_px) << 8, top << 8);
    let edges = [Edge::new(a, b, x, y), Edge::new(b, c, x, y), Edge::new(c, d, x, y), Edge::new(d, a, x, y)];

    let (to_p, to_q) = (f64::from(p.depth) - f64::from(a.depth), f64::from(q.depth) - f64::from(a.depth));
    let per_area = 1.0 / area as f64;
    let depth_per_x = (to_p * f64::from(q.y - a.y) - to_q * f64::from(p.y - a.y)) * per_area;
    let depth_per_y = (to_q * f64::from(p.x - a.x) - to_p * f64::from(q.x - a.x)) * per_area;
    let depth = f64::from(a.depth) + depth_per_x * f64::from(x - a.x) + depth_per_y * f64::from(y - a.y);
    let (depth_per_x, depth_per_y) = (depth_per_x as f32 * 32.0, depth_per_y as f32 * 32.0);

    let xs = i32x8::load_array(simd, const { run_eighths::<SAMPLES>(0) });
    let ys = i32x8::load_array(simd, const { run_eighths::<SAMPLES>(1) });
    let mut first = Run {
        edges: [xs; 4],
        depth: xs.to_float::<f32x8<S>>() * depth_per_x + ys.to_float::<f32x8<S>>() * depth_per_y + depth as f32,
    };
    let row_runs = row_words(SAMPLES) / RUN;
    let runs = right as usize * SAMPLES / RUN + 1 - first_run;
    let mut across = Stride { count: runs, index: 1, edges: [0; 4], depth: depth_per_x * (8 * run_px) as f32 };
    let mut down =
        Stride { count: (bottom - top + 1) as usize, index: row_runs, edges: [0; 4], depth: depth_per_y * 8.0 };
    for (index, edge) in edges.iter().enumerate() {
        first.edges[index] = xs * edge.per_x + ys * edge.per_y + edge.value;
        (across.edges[index], down.edges[index]) = (edge.per_x * 8 * run_px, edge.per_y * 8);
    }
    // Lines run the long way, since starting one costs more than a step along it.
    let (lines, steps) = std::hint::select_unpredictable(across.count < down.count, (across, down), (down, across));
    let start = top as usize * row_runs + first_run;
    let mut buffers = Buffers::<S, SURFACES>::new(simd, target, surface);
    if steps.count <= SHORT_LINE {
        for line in 0..lines.count {
            buffers.fill_line(first, start + line * lines.index, &steps, steps.count);
            first.step(&lines, 1);
        }
        return;
    }
    find_spans(simd, &edges, &lines, &steps, spans);
    for line in 0..lines.count {
        let (skip, end) = (spans[0][line % TILE_WIDTH], spans[1][line % TILE_WIDTH]);
        let mut at = first;
        at.step(&steps, skip);
        buffers.fill_line(at, start + line * lines.index + skip as usize * steps.index, &steps, (end - skip) as usize);
        first.step(&lines, 1);
    }
}

/// The edge functions and the depth at one run of samples.
#[derive(Clone, Copy)]
struct Run<S: Simd> {
    edges: [i32x8<S>; 4],
    depth: f32x8<S>,
}

impl<S: Simd> Run<S> {
    #[inline(always)]
    fn step(&mut self, stride: &Stride, times: i32) {
        for index in 0..4 {
            self.edges[index] += stride.edges[index] * times;
        }
        self.depth += stride.depth * times as f32;
    }
}

struct Buffers<'a, S: Simd, const SURFACES: bool> {
    depths: &'a mut [[u32; RUN]],
    surfaces: &'a mut [[u32; RUN]],
    surface: u32x8<S>,
    simd: S,
}

impl<'a, S: Simd, const SURFACES: bool> Buffers<'a, S, SURFACES> {
    #[inline(always)]
    fn new(simd: S, target: &'a mut Target, surface: u32) -> Self {
        let depths = target.depths.as_chunks_mut().0;
        let surfaces = &mut target.surfaces.as_chunks_mut().0[..if SURFACES { depths.len() } else { 0 }];
        Self { depths, surfaces, surface: u32x8::splat(simd, surface), simd }
    }

    #[inline(always)]
    fn fill_line(&mut self, mut at: Run<S>, mut index: usize, stride: &Stride, count: usize) {
        for _ in 0..count {
            let covered = (at.edges[0] | at.edges[1] | at.edges[2] | at.edges[3]).simd_gt(-1);
            let new = covered.select(at.depth, f32x8::splat(self.simd, f32::MIN));
            let old: f32x8<S> = u32x8::load_array_ref(self.simd, &self.depths[index]).bitcast();
            // A select here would become a masked store, which AMD's processors are very slow at.
            new.max(old).bitcast::<u32x8<S>>().store_array(&mut self.depths[index]);
            if SURFACES {
                let surfaces = &mut self.surfaces[index];
                new.simd_gt(old).select(self.surface, u32x8::load_array_ref(self.simd, surfaces)).store_array(surfaces);
            }
            at.step(stride, 1);
            index += stride.index;
        }
    }
}

/// For each line, the first run that may hold a covered sample and the one after the last.
#[inline(always)]
fn find_spans<S: Simd>(simd: S, edges: &[Edge; 4], lines: &Stride, steps: &Stride, spans: &mut Spans) {
    let numbers = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let (zero, all) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, steps.count as f32));
    for first in (0..lines.count).step_by(RUN) {
        let (mut low, mut high) = (zero, all);
        for (index, edge) in edges.iter().enumerate() {
            // Where the edge crosses one side of the line or the other, whichever lets more in.
            let (per_line, per_step) = (lines.edges[index] as f32, f32x8::splat(simd, steps.edges[index] as f32));
            let most = (numbers + first as f32) * per_line + (edge.value as f32 + lines.edges[index].max(0) as f32);
            let crossing = -most / per_step;
            low = per_step.simd_gt(0.0).select(low.max(crossing - 0.01), low);
            high = per_step.simd_lt(0.0).select(high.min(crossing + 1.01), high);
        }
        let low = low.min(all);
        low.to_int::<i32x8<S>>().store_slice(&mut spans[0][first..first + RUN]);
        high.max(low).to_int::<i32x8<S>>().store_slice(&mut spans[1][first..first + RUN]);
    }
}
