//! Where finished pixels go. Threads write their own rectangles, and wait on each other only within a band of rows.

use std::sync::{Mutex, PoisonError};

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u32x4};
use glam::DVec3;

use super::layout::Rect;
use super::shot::Passes;
use crate::geo::enu_from_render;
use crate::lanes::{Host, InstructionSet, Kernel};

/// Takes the words that a back end has made for a rectangle, in rows `stride` pixels apart.
pub trait Canvas: Sync {
    fn put(&self, rect: Rect, words: &[u32], stride: usize);
}

/// Words for each pixel of the data passes.
pub const TRUTH_WORDS: usize = 4;

/// Takes the sums of `Shader::color`, and averages squares of `scale` pixels.
pub struct ColorCanvas<'a> {
    bands: Vec<Mutex<&'a mut [u8]>>,
    width: usize,
    scale: usize,
    simd: InstructionSet,
}

/// A lock waits for every store before it, so each covers many rows. Rectangles start at the top of a band.
const BAND_ROWS: usize = 32;

impl<'a> ColorCanvas<'a> {
    pub fn new(rgb: &'a mut [u8], width: u32, scale: u32, simd: InstructionSet) -> Self {
        let (width, scale) = (width as usize, scale as usize);
        Self { bands: rgb.chunks_mut(3 * width * BAND_ROWS).map(Mutex::new).collect(), width, scale, simd }
    }
}

impl Canvas for ColorCanvas<'_> {
    fn put(&self, rect: Rect, words: &[u32], stride: usize) {
        let Self { width, scale, .. } = *self;
        let columns = rect.left as usize / scale..rect.right as usize / scale;
        let parts = words[..words.len().min(stride * rect.height())].chunks(stride * scale * BAND_ROWS);
        let mut line = vec![0; columns.len()];
        for (band, words) in self.bands[rect.top as usize / scale / BAND_ROWS..].iter().zip(parts) {
            let mut band = band.lock().unwrap_or_else(PoisonError::into_inner);
            // Loads miss the cache many at a time, and stores one by one.
            for row in band.chunks(3 * width) {
                std::hint::black_box(row[3 * columns.start..3 * columns.end].iter().step_by(64).max().copied());
            }
            for (row, words) in band.chunks_mut(3 * width).zip(words.chunks(stride * scale)) {
                let rgb = &mut row[3 * columns.start..3 * columns.end];
                if scale == 1 {
                    self.simd.run(PackRgb { sums: &words[..columns.len()], rgb });
                    continue;
                }
                let squares = words.as_chunks::<2>().0.iter().zip(words[stride..].as_chunks::<2>().0);
                for (sum, (upper, lower)) in line.iter_mut().zip(squares) {
                    *sum = rounded(upper[0]) + rounded(upper[1]) + rounded(lower[0]) + rounded(lower[1]);
                }
                self.simd.run(PackRgb { sums: &line, rgb });
            }
        }
    }
}

/// From sums of four to their means, still at ten bits a channel.
#[inline(always)]
fn rounded(sum: u32) -> u32 {
    const ONES: u32 = 1 | 1 << 10 | 1 << 20;
    ((sum + 2 * ONES) >> 2) & (255 * ONES)
}

/// Turns sums into three bytes a pixel.
struct PackRgb<'a> {
    sums: &'a [u32],
    rgb: &'a mut [u8],
}

impl Kernel for PackRgb<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Host>(self, l: L) {
        let bytes = |sum: u32| {
            let mean = rounded(sum);
            mean & 0xff | mean >> 2 & 0xff00 | mean >> 4 & 0xff_0000
        };
        let without_gaps = u8x16::load_array(l.simd(), [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0]);
        let ((runs, rest), (packed, rest_packed)) = (self.sums.as_chunks::<32>(), self.rgb.as_chunks_mut::<96>());
        for (run, packed) in runs.iter().zip(packed) {
            let mut pixels = [0; 32];
            for (pixel, sum) in pixels.iter_mut().zip(run) {
                *pixel = bytes(*sum);
            }
            for (four, packed) in pixels.as_chunks::<4>().0.iter().zip(packed.as_chunks_mut::<12>().0) {
                let four: u8x16<L::Simd> = u32x4::load_array(l.simd(), *four).bitcast();
                packed.copy_from_slice(&four.swizzle_dyn_within_blocks(without_gaps).as_slice()[..12]);
            }
        }
        for (sum, packed) in rest.iter().zip(rest_packed.chunks_mut(3)) {
            packed.copy_from_slice(&bytes(*sum).to_le_bytes()[..3]);
        }
    }
}

/// Takes the words of `Shader::truth`.
pub struct TruthCanvas {
    width: usize,
    passes: Mutex<Passes>,
}

impl TruthCanvas {
    pub fn new(width: u32, height: u32) -> Self {
        let pixels = width as usize * height as usize;
        let passes = Passes { depth_m: vec![0.0; pixels], id: vec![0; pixels], normal_rgb: vec![0; 3 * pixels] };
        Self { width: width as usize, passes: Mutex::new(passes) }
    }

    pub fn finish(self) -> Passes {
        self.passes.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Canvas for TruthCanvas {
    fn put(&self, rect: Rect, words: &[u32], stride: usize) {
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
        for (y, row) in (rect.top..rect.bottom).zip(words.as_chunks::<TRUTH_WORDS>().0.chunks(stride)) {
            for (x, &[depth, id, normal, _]) in (rect.left..rect.right).zip(row) {
                let index = y as usize * self.width + x as usize;
                (passes.depth_m[index], passes.id[index]) = (f32::from_bits(depth), id);
                let [x, y, z, _] = normal.to_le_bytes().map(|byte| f64::from(byte) - 128.0);
                let bytes =
                    enu_from_render(DVec3::new(x, y, z)).to_array().map(|part| (part * (127.5 / 127.0) + 128.0) as u8);
                passes.normal_rgb[3 * index..][..3].copy_from_slice(&if id == 0 { [0; 3] } else { bytes });
            }
        }
    }
}
