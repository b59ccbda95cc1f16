//! The farthest depth in each block of a tile, which hides whole clusters and trims large faces to what may show.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, u32x8};

use super::{RUN, TILE_WIDTH, row_words};

const COLUMNS: usize = 16;
const ROWS: usize = 8;
const BLOCK_WIDTH: usize = TILE_WIDTH / COLUMNS;
/// The first bit of each row.
const FIRST_COLUMN: u128 = u128::MAX / u16::MAX as u128;

/// The first and last pixels along x and along y, from the tile's corner.
pub type Pixels = [[usize; 2]; 2];

/// Depth at the tile's corner, its steps for a pixel, and a depth that it never passes.
#[derive(Clone, Copy)]
pub struct Plane {
    pub depth: f32,
    pub steps: [f32; 2],
    pub nearest_depth: f32,
}

pub struct Occlusion {
    /// Never nearer than the truth.
    farthest: [[f32; COLUMNS]; ROWS],
    /// A bit for each block that was drawn on since it was last measured.
    stale: u128,
    /// Of a block's height.
    shift: u32,
}

impl Occlusion {
    pub fn new(height: usize) -> Self {
        Self {
            farthest: [[f32::MIN; COLUMNS]; ROWS],
            stale: 0,
            shift: height.div_ceil(ROWS).next_power_of_two().ilog2(),
        }
    }

    #[inline(always)]
    pub fn note_drawn(&mut self, pixels: Pixels) {
        self.stale |= self.blocks(pixels);
    }

    /// Measures the stale blocks under these pixels.
    #[inline(always)]
    pub fn refresh<S: Simd, const SAMPLES: usize>(&mut self, simd: S, depths: &[u32], pixels: Pixels) {
        let mut blocks = self.stale & self.blocks(pixels);
        self.stale &= !blocks;
        while blocks != 0 {
            let block = blocks.trailing_zeros() as usize;
            blocks &= blocks - 1;
            let (column, row) = (block % COLUMNS, block / COLUMNS % ROWS);
            let mut farthest = f32x8::splat(simd, f32::MAX);
            for line in depths[(row << self.shift) * row_words(SAMPLES)..]
                .chunks_exact(row_words(SAMPLES))
                .take(1 << self.shift)
            {
                let mut in_line = f32x8::splat(simd, f32::MAX);
                for run in line[column * BLOCK_WIDTH * SAMPLES..][..BLOCK_WIDTH * SAMPLES].as_chunks::<RUN>().0 {
                    in_line = in_line.min(u32x8::load_array_ref(simd, run).bitcast::<f32x8<S>>());
                }
                farthest = farthest.min(in_line);
            }
            self.farthest[row][column] = farthest.reduce_min();
        }
    }

    /// The part of these pixels in which the plane may be nearer than what is drawn.
    #[inline(always)]
    pub fn trim<S: Simd>(&self, simd: S, [[left, right], [top, bottom]]: Pixels, plane: Plane) -> Option<Pixels> {
        let (across, down) = (plane.steps[0] * BLOCK_WIDTH as f32, plane.steps[1] * (1 << self.shift) as f32);
        let numbers =
            f32x16::load_array(simd, const { [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.] });
        // At the nearest corner of each block in the first row.
        let depths = numbers * across + (plane.depth + across.max(0.0) + down.max(0.0));
        let (wanted, mut columns, mut rows) = (columns(left, right), 0, 0_u32);
        for row in top >> self.shift..(bottom >> self.shift) + 1 {
            let depths = (depths + down * row as i32 as f32).min(plane.nearest_depth);
            let open = depths.simd_gt(f32x16::load_array(simd, self.farthest[row % ROWS])).to_bitmask() as u32 & wanted;
            (columns, rows) = (columns | open, rows | u32::from(open != 0) << row);
        }
        (rows != 0).then(|| {
            let span = |bits: u32, shift: u32, first: usize, last: usize| {
                [
                    first.max((bits.trailing_zeros() as usize) << shift),
                    last.min(((bits.ilog2() as usize + 1) << shift) - 1),
                ]
            };
            [span(columns, BLOCK_WIDTH.ilog2(), left, right), span(rows, self.shift, top, bottom)]
        })
    }

    #[inline(always)]
    fn blocks(&self, [[left, right], [top, bottom]]: Pixels) -> u128 {
        let rows = FIRST_COLUMN << (COLUMNS * (top >> self.shift))
            & FIRST_COLUMN >> (COLUMNS * (ROWS - 1 - (bottom >> self.shift)));
        rows * u128::from(columns(left, right))
    }
}

/// A bit for each column of blocks that these pixels touch.
#[inline(always)]
fn columns(left: usize, right: usize) -> u32 {
    (2 << (right / BLOCK_WIDTH)) - (1 << (left / BLOCK_WIDTH))
}
