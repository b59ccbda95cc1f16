//! One DEM file, whatever its format: where its samples lie, and how to read a window of them.

use std::ops::Range;
use std::path::PathBuf;

use glam::{DAffine2, DVec2, UVec2};

use super::{geotiff, hgt};
use crate::crs::Crs;
use crate::error::{Result, Warning};

/// Deeper than any trench and higher than any peak.
pub const POSSIBLE_HEIGHTS_M: Range<f32> = -12_000.0..9_500.0;
/// A nodata value so common that files use it without saying so.
const CUSTOMARY_NODATA: f32 = -9999.0;

pub struct Source {
    pub path: PathBuf,
    pub format: Format,
    pub crs: Crs,
    /// From a sample's column and row to coordinates in `crs`.
    pub to_crs: DAffine2,
    /// Whether a sample stands for the pixel about it, so that the file reaches half a sample further.
    pub has_pixels: bool,
    /// The full resolution, then the file's own overviews from fine to coarse.
    pub images: Vec<Image>,
    pub credit: Option<String>,
    pub warning: Option<Warning>,
}

pub enum Format {
    Hgt(hgt::Wrapping),
    GeoTiff(geotiff::Encoding),
}

/// A grid of samples in a file, cut into blocks that repeat their shared edges.
#[derive(Debug, Clone, Copy)]
pub struct Image {
    /// Its place among the file's directories.
    pub directory: usize,
    pub size: UVec2,
    pub block_cells: UVec2,
}

/// A rectangle of samples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub start: UVec2,
    pub size: UVec2,
}

impl Source {
    /// Metres, row by row, with NaN for voids.
    pub fn read(&self, image: &Image, window: Window) -> Result<Vec<f32>> {
        match &self.format {
            Format::Hgt(wrapping) => hgt::read(&self.path, *wrapping, image.size),
            Format::GeoTiff(encoding) => geotiff::read(&self.path, encoding, image.directory, window),
        }
    }

    /// The column and row of the last sample.
    pub fn last(&self) -> DVec2 {
        (self.images[0].size - 1).as_dvec2()
    }
}

impl Image {
    pub fn whole(&self) -> Window {
        Window { start: UVec2::ZERO, size: self.size }
    }

    /// The blocks that between them hold a window.
    pub fn blocks_in(&self, window: Window) -> impl Iterator<Item = UVec2> + use<> {
        let start = window.start.min(self.size - 2) / self.block_cells;
        let last = (window.end().saturating_sub(UVec2::splat(2)) / self.block_cells).max(start);
        Window { start, size: last - start + 1 }.samples()
    }

    pub fn window(&self, block: UVec2) -> Window {
        let start = block * self.block_cells;
        Window { start, size: (self.size - start).min(self.block_cells + 1) }
    }
}

impl Window {
    pub fn end(&self) -> UVec2 {
        self.start + self.size
    }

    /// In reading order.
    pub fn samples(self) -> impl Iterator<Item = UVec2> {
        let (start, end) = (self.start, self.end());
        (start.y..end.y).flat_map(move |y| (start.x..end.x).map(move |x| UVec2::new(x, y)))
    }

    /// Its size without the last row and column, where the next window in a grid of this size repeats them.
    pub fn own_size(&self, whole: UVec2) -> UVec2 {
        self.size - UVec2::from(self.end().cmplt(whole))
    }
}

/// The height, or NaN if no place on Earth has it.
pub fn possible(height_m: f32) -> f32 {
    if POSSIBLE_HEIGHTS_M.contains(&height_m) && height_m != CUSTOMARY_NODATA { height_m } else { f32::NAN }
}
