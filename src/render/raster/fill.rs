//! Coverage and depth of one triangle or flat quadrilateral, in exact integers.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use super::occlusion::{Occlusion, Plane};
use super::setup::Shapes;
use super::{RUN, TILE_WIDTH, Target, row_words};
use crate::render::shade::resolve::{CENTRE_EIGHTHS, SAMPLE_EIGHTHS};

/// A shape with more runs than this along its lines finds each line's span before it fills it.
const SHORT_LINE: usize = 8;
/// A shape with fewer runs than this is filled sooner than it is found to be hidden.
const WORTH_TRIMMING: usize = 24;

/// Room for the first and the end run of every line. No tile is taller than it is wide.
pub type Spans = [[i32; TILE_WIDTH]; 2];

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

/// A way through a target, run by run.
#[derive(Clone, Copy)]
struct Stride {
    count: usize,
    index: usize,
    edges: [i32; 4],
    depth: f32,
}

/// Fills one of the shapes.
#[inline(always)]
pub fn fill<S: Simd, const SAMPLES: usize, const SURFACES: bool>(
    simd: S,
    target: &mut Target,
    occlusion: &mut Occlusion,
    (shapes, lane): (&Shapes, usize),
    surface: u32,
    spans: &mut Spans,
) {
    let float = |words: &[u32]| f32::from_bits(words[lane]);
    let int = |words: &[u32]| words[lane].cast_signed();
    let span = |axis: usize| [shapes.pixels[axis][0][lane] as usize, shapes.pixels[axis][1][lane] as usize];
    let (origin_x, origin_y, depth) = (float(&shapes.origin[0]), float(&shapes.origin[1]), float(&shapes.origin[2]));
    let (depth_per_x, depth_per_y) = (float(&shapes.depth_steps[0]), float(&shapes.depth_steps[1]));
    let mut pixels = [span(0), span(1)];
    if (pixels[0][1] + 1 - pixels[0][0]) * (pixels[1][1] + 1 - pixels[1][0]) >= WORTH_TRIMMING * RUN / SAMPLES {
        let plane = Plane {
            depth: depth - origin_x * depth_per_x - origin_y * depth_per_y,
            steps: [depth_per_x * 8.0, depth_per_y * 8.0],
            nearest_depth: float(&shapes.nearest_depth),
        };
        let Some(open) = occlusion.trim(simd, pixels, plane) else { return };
        pixels = open;
    }
    occlusion.note_drawn(pixels);

    let ([[left, right], [top, bottom]], run_px, row_runs) = (pixels, RUN / SAMPLES, row_words(SAMPLES) / RUN);
    let (x, y) = ((left / run_px * run_px * 8) as i32, (top * 8) as i32);
    let xs = i32x8::load_array(simd, const { run_eighths::<SAMPLES>(0) }) + x;
    let ys = i32x8::load_array(simd, const { run_eighths::<SAMPLES>(1) }) + y;
    let rise =
        (xs.to_float::<f32x8<S>>() - origin_x) * depth_per_x + (ys.to_float::<f32x8<S>>() - origin_y) * depth_per_y;
    let mut first = Run { edges: [xs; 4], depth: rise + depth };
    for index in 0..4 {
        let (per_x, per_y) = (int(&shapes.edge_steps[0][index]), int(&shapes.edge_steps[1][index]));
        first.edges[index] = xs * per_x + ys * per_y + int(&shapes.edges[index]);
    }
    let counts = [right / run_px + 1 - left / run_px, bottom + 1 - top];
    let stride = |axis: usize| {
        let (eighths, steps) = ([8 * run_px as i32, 8][axis], &shapes.edge_steps[axis]);
        Stride {
            count: counts[axis],
            index: [1, row_runs][axis],
            edges: [
                int(&steps[0]) * eighths,
                int(&steps[1]) * eighths,
                int(&steps[2]) * eighths,
                int(&steps[3]) * eighths,
            ],
            depth: float(&shapes.depth_steps[axis]) * eighths as f32,
        }
    };
    // Lines run the long way, since starting one costs more than a step along it.
    let long_axis = usize::from(counts[0] < counts[1]);
    let (lines, steps) = (stride(1 - long_axis), stride(long_axis));
    let start = top * row_runs + left / run_px;
    let mut buffers = Buffers::<S, SURFACES>::new(simd, target, surface);
    if steps.count <= SHORT_LINE {
        for line in 0..lines.count {
            buffers.fill_line(first, start + line * lines.index, &steps, steps.count);
            first.step(&lines, 1);
        }
        return;
    }
    let at_start = |index: usize| {
        let (per_x, per_y) = (int(&shapes.edge_steps[0][index]), int(&shapes.edge_steps[1][index]));
        int(&shapes.edges[index]).wrapping_add(per_x * x + per_y * y)
    };
    find_spans(simd, [at_start(0), at_start(1), at_start(2), at_start(3)], &lines, &steps, spans);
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
fn find_spans<S: Simd>(simd: S, edges: [i32; 4], lines: &Stride, steps: &Stride, spans: &mut Spans) {
    let numbers = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let (zero, all) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, steps.count as f32));
    for first in (0..lines.count).step_by(RUN) {
        let (mut low, mut high) = (zero, all);
        for (index, edge) in edges.into_iter().enumerate() {
            // Where the edge crosses one side of the line or the other, whichever lets more in.
            let (per_line, per_step) = (lines.edges[index] as f32, f32x8::splat(simd, steps.edges[index] as f32));
            let most = (numbers + first as f32) * per_line + (edge as f32 + lines.edges[index].max(0) as f32);
            let crossing = -most / per_step;
            low = per_step.simd_gt(0.0).select(low.max(crossing - 0.01), low);
            high = per_step.simd_lt(0.0).select(high.min(crossing + 1.01), high);
        }
        let low = low.min(all);
        low.to_int::<i32x8<S>>().store_slice(&mut spans[0][first..first + RUN]);
        high.max(low).to_int::<i32x8<S>>().store_slice(&mut spans[1][first..first + RUN]);
    }
}
