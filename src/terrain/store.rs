//! Loads blocks on demand and keeps them, with their overviews, within a memory budget.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use super::grid::{Grid, Statistics};
use super::mosaic::Layer;
use super::source::{Format, Image, Source, Window};
use crate::cache::{Cache, Weigh};
use crate::error::{Error, Result};
use crate::geo::{Biquadratic, LonLat};

/// Overviews from this level up have a cache of their own, so that full tiles passing through cannot evict the horizon.
const FIRST_FAR_LEVEL: u32 = 3;
/// The near cache's size against the far one's. A share is never less than a block: with no room for the four that meet
/// under a camera, and their overviews, every page of ground would read one of them again.
const NEAR_SHARES: usize = 6;
/// Over a sixteenth of a degree a biquadratic follows a projection to a fraction of a millimetre.
pub const WARPS_PER_DEGREE: f64 = 16.0;
const WARP_CACHE_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GridKey {
    pub layer: usize,
    pub image: usize,
    pub block: UVec2,
    pub level: u32,
}

/// A quick stand-in for a projection over one cell of longitude and latitude, or `None` outside its domain.
pub struct Warp(pub Option<Biquadratic>);

impl Weigh for Warp {
    fn bytes(&self) -> usize {
        0
    }
}

pub struct Store {
    pub layers: Vec<Layer>,
    near: Cache<GridKey, Grid>,
    far: Cache<GridKey, Grid>,
    warps: Cache<(usize, IVec2), Warp>,
    failure: OnceLock<Error>,
}

impl Store {
    pub fn new(layers: Vec<Layer>, cache_bytes: usize) -> Self {
        let block_bytes = layers.iter().map(|layer| block_bytes(&layer.source)).max().unwrap_or(0);
        let share_bytes = (cache_bytes / (NEAR_SHARES + 1)).max(block_bytes);
        let (near, far) = (Cache::new(NEAR_SHARES * share_bytes), Cache::new(share_bytes));
        Self { layers, near, far, warps: Cache::new(WARP_CACHE_BYTES), failure: OnceLock::new() }
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn grid(&self, key: GridKey) -> Arc<Grid> {
        let cache = if key.level < FIRST_FAR_LEVEL { &self.near } else { &self.far };
        cache.get(key, || match key.level.checked_sub(1) {
            Some(level) => self.grid(GridKey { level, ..key }).halved(),
            None => self.load(key).unwrap_or_else(|error| {
                self.failure.get_or_init(|| error);
                Grid::flat(self.layers[key.layer].source.images[key.image].size)
            }),
        })
    }

    pub fn warp(&self, layer: usize, cell: IVec2) -> Arc<Warp> {
        self.warps.get((layer, cell), || {
            let node = |x, y| {
                let degrees = (cell.as_dvec2() + DVec2::new(x, y)) / WARPS_PER_DEGREE;
                Some(self.layers[layer].source.crs.from_lonlat(LonLat::new(degrees.x, degrees.y))?.extend(0.0))
            };
            let row = |y| Some([node(0.0, y)?, node(0.5, y)?, node(1.0, y)?]);
            let fit = || Some(Biquadratic::through([row(0.0)?, row(0.5)?, row(1.0)?]));
            Warp(fit())
        })
    }

    pub fn statistics(&self) -> Result<Option<Statistics>> {
        let windows: Vec<_> = self.layers.iter().flat_map(|layer| own_windows(&layer.source)).collect();
        let read = |&(source, window): &(&Source, Window)| Ok(Statistics::of(&source.read(&source.images[0], window)?));
        let parts: Vec<Result<Statistics>> = windows.par_iter().map(read).collect();
        let all = parts.into_iter().try_fold(Statistics::EMPTY, |all, part| Ok(all.join(part?)))?;
        match self.layers.first() {
            Some(layer) if all.min_m > all.max_m => Err(all_void(&layer.source)),
            first => Ok(first.map(|_| all)),
        }
    }

    fn load(&self, key: GridKey) -> Result<Grid> {
        let layer = &self.layers[key.layer];
        let (source, image) = (&layer.source, &layer.source.images[key.image]);
        let window = image.window(key.block);
        let heights = source.read(image, window)?;
        // A survey's sheets may include an empty one, but an empty SRTM tile is a failed download.
        let is_hgt = matches!(source.format, Format::Hgt(_));
        if (is_hgt || self.layers.len() == 1) && window.size == image.size && heights.iter().all(|h| h.is_nan()) {
            return Err(all_void(source));
        }
        let spacing_m = layer.spacing_m * f64::from(source.images[0].size.y) / f64::from(image.size.y);
        let corners = void_corners(source, image, window, &heights)?;
        let settle = |heights: &mut [f32]| corners.iter().for_each(|&(index, height_m)| heights[index] = height_m);
        let grid = Grid::repair(heights, window.size, spacing_m, settle);
        Ok(if is_hgt { grid.packed() } else { grid })
    }
}

fn block_bytes(source: &Source) -> usize {
    let sample_bytes = if matches!(source.format, Format::Hgt(_)) { size_of::<i16>() } else { size_of::<f32>() };
    sample_bytes * source.images[0].window(UVec2::ZERO).size.element_product() as usize
}

fn all_void(source: &Source) -> Error {
    Error::in_file(&source.path, "every sample is a void, so it holds no heights")
        .with_help("use another DEM for this place, such as NASADEM or Copernicus, or leave this file out")
}

/// The blocks of a file without the edges that they repeat.
fn own_windows(source: &Source) -> impl Iterator<Item = (&Source, Window)> {
    let image = &source.images[0];
    let windows = image.blocks_in(image.whole()).map(|block| image.window(block));
    windows.map(move |window| (source, Window { size: window.own_size(image.size), ..window }))
}

/// Heights for a block's corners that are voids, from the samples about each, so that every block sharing one agrees.
fn void_corners(source: &Source, image: &Image, window: Window, heights: &[f32]) -> Result<Vec<(usize, f32)>> {
    let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| corner * (window.size - 1));
    let mut settled = Vec::new();
    for corner in corners.into_iter().filter(|_| window.size != image.size) {
        let index = (corner.y * window.size.x + corner.x) as usize;
        if heights[index].is_nan() {
            settled.push((index, height_near(source, image, window.start + corner)?));
        }
    }
    Ok(settled)
}

/// The mean of the measured samples about one, by inverse square distance, or 0 m if there are none.
fn height_near(source: &Source, image: &Image, centre: UVec2) -> Result<f32> {
    for reach in [32, 511].map(UVec2::splat) {
        let start = centre.saturating_sub(reach);
        let size = (centre + reach + 1).min(image.size) - start;
        let heights = source.read(image, Window { start, size })?;
        let weighted = heights.iter().zip(0..).filter(|(height, _)| !height.is_nan()).map(|(&height, index)| {
            let sample = start + UVec2::new(index % size.x, index / size.x);
            DVec2::new(height.into(), 1.0) / sample.as_dvec2().distance_squared(centre.as_dvec2())
        });
        let sum: DVec2 = weighted.sum();
        if sum.y > 0.0 {
            return Ok((sum.x / sum.y) as f32);
        }
    }
    Ok(0.0)
}
