//! Where finished pixels go. Threads write their own rectangles, and wait on each other only within a band of rows.

use std::sync::{Mutex, PoisonError};

use glam::DVec3;

use super::layout::Rect;
use super::shot::Passes;
use crate::geo::enu_from_render;

/// Takes the words that a back end has made for a rectangle, in rows `stride` pixels apart.
pub trait Canvas: Sync {
    fn put(&self, rect: Rect, words: &[u32], stride: usize);
}

/// Words for each pixel of the data passes.
pub const TRUTH_WORDS: usize = 4;

/// Takes the sums of `Shader::color`, and averages squares of `scale` pixels.
pub struct ColorCanvas<'a> {
    rows: Vec<Mutex<&'a mut [u8]>>,
    scale: usize,
}

impl<'a> ColorCanvas<'a> {
    pub fn new(rgb: &'a mut [u8], width: u32, scale: u32) -> Self {
        Self { rows: rgb.chunks_mut(3 * width as usize).map(Mutex::new).collect(), scale: scale as usize }
    }
}

impl Canvas for ColorCanvas<'_> {
    fn put(&self, rect: Rect, words: &[u32], stride: usize) {
        const ONES: u32 = 1 | 1 << 10 | 1 << 20;
        let rounded = |sum: u32| ((sum + 2 * ONES) >> 2) & (255 * ONES);
        let bytes = |word: u32| word & 0xff | word >> 2 & 0xff00 | word >> 4 & 0xff_0000;
        let width = rect.width() / self.scale;
        let mut line = vec![0; width];
        for (row, words) in self.rows[rect.top as usize / self.scale..]
            .iter()
            .zip(words.chunks(stride * self.scale))
            .take(rect.height() / self.scale)
        {
            if self.scale == 1 {
                line.iter_mut().zip(words).for_each(|(out, sum)| *out = bytes(rounded(*sum)));
            } else {
                for ((out, upper), lower) in
                    line.iter_mut().zip(words.as_chunks::<2>().0).zip(words[stride..].as_chunks::<2>().0)
                {
                    *out =
                        bytes(rounded(rounded(upper[0]) + rounded(upper[1]) + rounded(lower[0]) + rounded(lower[1])));
                }
            }
            let mut row = row.lock().unwrap_or_else(PoisonError::into_inner);
            pack_rgb(&line, &mut row[3 * rect.left as usize / self.scale..][..3 * width]);
        }
    }
}

/// Drops every fourth byte, four pixels at a time.
fn pack_rgb(pixels: &[u32], rgb: &mut [u8]) {
    let ((fours, rest), (twelves, rest_out)) = (pixels.as_chunks::<4>(), rgb.as_chunks_mut::<12>());
    for (&[a, b, c, d], out) in fours.iter().zip(twelves) {
        out[..8].copy_from_slice(&(u64::from(a) | u64::from(b) << 24 | u64::from(c) << 48).to_le_bytes());
        out[8..].copy_from_slice(&(c >> 16 | d << 8).to_le_bytes());
    }
    for (pixel, out) in rest.iter().zip(rest_out.chunks_mut(3)) {
        out.copy_from_slice(&pixel.to_le_bytes()[..3]);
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
