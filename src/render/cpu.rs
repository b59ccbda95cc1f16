//! The CPU back end: each tile is rasterised, resolved and shaded by one thread while it is in the cache.

use std::cell::RefCell;

use rayon::prelude::*;

use super::canvas::{Canvas, TRUTH_WORDS};
use super::layout::{Banks, DOME, Rect, class};
use super::plan::{Output, Plan};
use super::raster::{Draw, TILE_WIDTH, Target, row_words, sort_key};
use super::shade::resolve::{self, Fragment, SPOT_Y_SHIFT, Samples};
use super::shade::{Shader, Work};
use crate::lanes::{F, Host, InstructionSet, Kernel, M, MAX_LANES, U, Uniforms};

pub const TILE_HEIGHT: usize = 64;
const TILE_PIXELS: usize = TILE_WIDTH * TILE_HEIGHT;
/// Rows whose fragments are queued before they are shaded.
const BATCH_ROWS: usize = 16;
/// Vectors that go through each stage of shading together, few enough to stay in the first cache.
const BATCH_VECTORS: usize = 8;
const QUEUE_LEN: usize = 2 * BATCH_ROWS * TILE_WIDTH + MAX_LANES;

/// Fragments of one class, so that every lane of a vector takes the same way through the shader.
struct Queue {
    surfaces: [u32; QUEUE_LEN],
    depths: [u32; QUEUE_LEN],
    spots: [u32; QUEUE_LEN],
    len: usize,
}

/// The buffers of one tile.
pub struct Workspace {
    depths: Vec<u32>,
    surfaces: Vec<u32>,
    pixels: Vec<u32>,
    queues: Box<[Queue; class::COUNT]>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace::new());
}

/// The region starts at a tile's corner.
pub fn draw(simd: InstructionSet, plan: &Plan, banks: Banks, canvas: &dyn Canvas) {
    let mut tiles = tiles(plan);
    // The busiest go first, so that no thread is left with one while the rest wait.
    tiles.sort_by_key(|tile| std::cmp::Reverse(tile.1.len()));
    tiles.into_iter().par_bridge().for_each(|(rect, mut order)| {
        WORKSPACE.with_borrow_mut(|space| {
            space.rasterise(simd, plan, banks, rect, &mut order);
            space.shade(simd, plan, banks, rect, &order);
            canvas.put(rect, &space.pixels, TILE_WIDTH);
        });
    });
}

/// Each tile, with the sort keys of the items that touch it.
pub fn tiles(plan: &Plan) -> Vec<(Rect, Vec<u64>)> {
    let (columns, rows) = (plan.region.width().div_ceil(TILE_WIDTH), plan.region.height().div_ceil(TILE_HEIGHT));
    let empty = |rect| (rect, Vec::with_capacity(2 * plan.items.len() / (columns * rows)));
    let mut tiles: Vec<_> = plan.region.split(TILE_WIDTH as u32, TILE_HEIGHT as u32).map(empty).collect();
    let column = |x: u32| (x - plan.region.left) as usize / TILE_WIDTH;
    let row = |y: u32| (y - plan.region.top) as usize / TILE_HEIGHT;
    for (index, placed) in plan.items.iter().enumerate() {
        let (rect, key) = (placed.rect, sort_key(placed, index));
        for row in row(rect.top)..=row(rect.bottom - 1) {
            let touched = &mut tiles[row * columns..][column(rect.left)..=column(rect.right - 1)];
            touched.iter_mut().for_each(|tile| tile.1.push(key));
        }
    }
    tiles
}

/// The part of a buffer that starts on a cache line, so that no run of samples straddles two.
fn aligned(words: &mut [u32], len: usize) -> &mut [u32] {
    let skip = words.as_ptr().align_offset(64).min(MAX_LANES);
    &mut words[skip..skip + len]
}

impl Workspace {
    pub fn new() -> Self {
        let queue = |_| Queue { surfaces: [0; _], depths: [0; _], spots: [0; _], len: 0 };
        Self {
            depths: vec![0; row_words(4) * TILE_HEIGHT + MAX_LANES],
            surfaces: vec![0; row_words(4) * TILE_HEIGHT + MAX_LANES],
            pixels: vec![0; TRUTH_WORDS * TILE_PIXELS],
            queues: Box::new(std::array::from_fn(queue)),
        }
    }

    pub fn rasterise(&mut self, simd: InstructionSet, plan: &Plan, banks: Banks, rect: Rect, order: &mut [u64]) {
        order.sort_unstable();
        let len = row_words(plan.output.samples()) * rect.height();
        let (depths, surfaces) = (aligned(&mut self.depths, len), aligned(&mut self.surfaces, len));
        depths.fill(0);
        surfaces.fill(class::SKY);
        let target = Target { rect, depths, surfaces };
        let (projection, shapes, items) = (&plan.projection, banks.shapes.words, &plan.items[..]);
        if plan.output.samples() == 4 {
            simd.run(Draw::<4, true> { target, projection, shapes, items, order });
        } else {
            simd.run(Draw::<1, true> { target, projection, shapes, items, order });
        }
    }

    pub fn shade(&mut self, simd: InstructionSet, plan: &Plan, banks: Banks, rect: Rect, order: &[u64]) {
        let (multisampled, row_len) = (plan.output.samples() == 4, row_words(plan.output.samples()));
        let [depths, surfaces] =
            [&mut self.depths, &mut self.surfaces].map(|words| &*aligned(words, row_len * rect.height()));
        if plan.output == Output::Truth {
            return simd.run(Truth { banks, rect, depths, surfaces, pixels: &mut self.pixels });
        }
        self.pixels[..TILE_PIXELS].fill(0);
        let shaded = [0, 1].map(|casters| order.iter().any(|key| plan.items[*key as u32 as usize].shaded[casters]));
        let batches = depths.chunks(row_len * BATCH_ROWS).zip(surfaces.chunks(row_len * BATCH_ROWS));
        for (batch, (depths, surfaces)) in batches.enumerate() {
            simd.run(Resolve {
                multisampled,
                first_row: batch * BATCH_ROWS,
                width: rect.width(),
                depths,
                surfaces,
                queues: &mut self.queues,
            });
            simd.run(Shade { banks, rect, shaded, queues: &mut self.queues, pixels: &mut self.pixels });
        }
    }
}

/// The spots of the corners of the pixels from `x` on in a row of the tile.
#[inline(always)]
fn corners<L: Host>(l: L, x: usize, row: usize) -> U<L> {
    ((l.lane_numbers() + x as u32) << 3) + ((row as u32) << (3 + SPOT_Y_SHIFT))
}

#[inline(always)]
fn corner_px<L: Host>(l: L, tile: Rect) -> [F<L>; 2] {
    [l.f(tile.left as f32), l.f(tile.top as f32)]
}

/// Turns rows of samples into queues of fragments.
struct Resolve<'a> {
    multisampled: bool,
    first_row: usize,
    width: usize,
    depths: &'a [u32],
    surfaces: &'a [u32],
    queues: &'a mut [Queue; class::COUNT],
}

impl Kernel for Resolve<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Host>(self, l: L) {
        let samples = if self.multisampled { 4 } else { 1 };
        let every = l.u(0).equals(0);
        // Vectors that follow one another down a column mostly take the same branches and read the same texels.
        for x in (0..self.width).step_by(L::LEN) {
            for row in 0..self.depths.len() / row_words(samples) {
                let (index, corners) = (row * row_words(samples) + x * samples, corners(l, x, self.first_row + row));
                let (depths, surfaces) = (&self.depths[index..], &self.surfaces[index..]);
                if !self.multisampled {
                    enqueue(
                        self.queues,
                        resolve::whole(l.read(surfaces), l.read(depths).reinterpret()),
                        corners,
                        every,
                    );
                    continue;
                }
                let [a, b, c, d] = l.read4(depths);
                let samples = Samples::new(
                    l.read4(surfaces),
                    [a.reinterpret(), b.reinterpret(), c.reinterpret(), d.reinterpret()],
                );
                if l.bitmask(samples.on_edge()) == 0 {
                    enqueue(self.queues, samples.inside(), corners, every);
                } else {
                    let [first, second] = samples.split();
                    enqueue(self.queues, first, corners, every);
                    enqueue(self.queues, second, corners, samples.on_edge());
                }
            }
        }
    }
}

#[inline(always)]
fn enqueue<L: Host>(queues: &mut [Queue; class::COUNT], fragment: Fragment<L>, corners: U<L>, live: M<L>) {
    let (l, classes, spots) = (corners.0, fragment.surface >> class::SHIFT, fragment.spot + corners);
    let mut class_of = [0; MAX_LANES];
    l.write(classes, &mut class_of);
    let mut waiting = l.bitmask(live);
    while waiting != 0 {
        let class = class_of[waiting.trailing_zeros() as usize % MAX_LANES];
        let (chosen, queue) = (classes.equals(class) & live, &mut queues[class as usize]);
        l.write(l.compress(chosen, fragment.surface), &mut queue.surfaces[queue.len..]);
        l.write(l.compress(chosen, fragment.depth.bits()), &mut queue.depths[queue.len..]);
        l.write(l.compress(chosen, spots), &mut queue.spots[queue.len..]);
        queue.len += l.bitmask(chosen).count_ones() as usize;
        waiting &= !l.bitmask(chosen);
    }
}

/// Empties the queues into the tile's pixels.
struct Shade<'a> {
    banks: Banks<'a>,
    shaded: [bool; 2],
    rect: Rect,
    queues: &'a mut [Queue; class::COUNT],
    pixels: &'a mut [u32],
}

impl Kernel for Shade<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Host>(self, l: L) {
        let uniforms = Uniforms::<DOME>::new(l, self.banks.frame.words);
        let shader = Shader::new(l, self.banks, uniforms.bank());
        let (mut colors, mut places) = ([0; BATCH_VECTORS * MAX_LANES], [0; BATCH_VECTORS * MAX_LANES]);
        let pixels = &mut self.pixels[..TILE_PIXELS];
        let mut batch = [Work::new(resolve::whole(l.u(0), l.f(0.0))); BATCH_VECTORS];
        for (queue, class) in self.queues.iter_mut().zip(0..) {
            let len = std::mem::take(&mut queue.len);
            // Lanes past the end hold older fragments or zeros, whose colours are thrown away.
            for start in (0..len).step_by(BATCH_VECTORS * L::LEN) {
                let batch = &mut batch[..(len - start).div_ceil(L::LEN).min(BATCH_VECTORS)];
                for (vector, work) in batch.iter_mut().enumerate() {
                    let first = start + vector * L::LEN;
                    work.fragment = Fragment {
                        surface: l.read(&queue.surfaces[first..]),
                        depth: l.read(&queue.depths[first..]).reinterpret(),
                        spot: l.read(&queue.spots[first..]),
                    };
                }
                shader.color::<true>(batch, class, self.shaded, corner_px(l, self.rect));
                for (vector, work) in batch.iter().enumerate() {
                    let spot = work.fragment.spot;
                    let row = (spot >> (3 + SPOT_Y_SHIFT)) << TILE_WIDTH.ilog2();
                    l.write(row | ((spot >> 3) & (TILE_WIDTH as u32 - 1)), &mut places[vector * L::LEN..]);
                    l.write(work.color, &mut colors[vector * L::LEN..]);
                }
                for (place, color) in places.iter().zip(&colors[..(len - start).min(BATCH_VECTORS * L::LEN)]) {
                    pixels[*place as usize % TILE_PIXELS] += color;
                }
            }
        }
    }
}

struct Truth<'a> {
    banks: Banks<'a>,
    rect: Rect,
    depths: &'a [u32],
    surfaces: &'a [u32],
    pixels: &'a mut [u32],
}

impl Kernel for Truth<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Host>(self, l: L) {
        let uniforms = Uniforms::<DOME>::new(l, self.banks.frame.words);
        let shader = Shader::new(l, self.banks, uniforms.bank());
        for index in (0..self.depths.len()).step_by(L::LEN) {
            let mut fragment =
                resolve::whole(l.read(&self.surfaces[index..]), l.read(&self.depths[index..]).reinterpret());
            fragment.spot = fragment.spot + corners(l, index % TILE_WIDTH, index / TILE_WIDTH);
            let [depth, id, normal] = shader.truth(fragment, corner_px(l, self.rect));
            l.write4([depth, id, normal, l.u(0)], &mut self.pixels[TRUTH_WORDS * index..]);
        }
    }
}
