//! Elevation: DEM readers, the tile cache, `elevation_at` and the adaptive mesher.
//!
//! A file is a `source`, read in blocks. `store` repairs each block into a `grid` and caches it with its overviews.
//! `sampler` finds heights in the grids, and `blend` settles places where no single one decides.

mod blend;
mod geotiff;
mod grid;
mod hgt;
mod mesher;
mod mosaic;
mod procedural;
mod sampler;
mod sea;
mod source;
mod store;
mod voids;

use std::path::{Path, PathBuf};

pub use grid::Statistics;
pub use hgt::srtm_tile_name;
pub use mesher::{Coordinates, Detail, Surface, triangulate};
pub use mosaic::is_dem_file;
pub use procedural::Procedural;
use sampler::Sampler;
pub use sampler::holds;
use store::Store;

use crate::error::{Result, Warning};
use crate::geo::{Bbox, LonLat};

/// A void counts as large this many samples in from its rim.
const LARGE_VOID_SAMPLES: f64 = 6.0;

#[derive(Debug, Clone, PartialEq)]
pub struct TerrainSpec {
    /// Files and folders.
    pub dem: Vec<PathBuf>,
    /// For files that state none.
    pub crs: Option<String>,
    pub exaggeration: f64,
    pub procedural: Option<Procedural>,
}

impl Default for TerrainSpec {
    /// Dry, flat ground at 0 m.
    fn default() -> Self {
        Self { dem: Vec::new(), crs: None, exaggeration: 1.0, procedural: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Sample {
    /// Exaggerated.
    pub height_m: f32,
    /// From 0 to 1, with the shore at 0.5: how far the DEM alone says that this is sea.
    pub sea: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    Measured,
    /// Inside a large filled void.
    FilledVoid,
    Procedural,
    /// No DEM covers the place.
    Outside,
}

pub struct Terrain {
    store: Store,
    procedural: Option<Procedural>,
    exaggeration: f64,
}

impl Terrain {
    /// Checks every file's name and header; samples load on demand.
    pub fn open(spec: &TerrainSpec, cache_bytes: usize) -> Result<Self> {
        let store = Store::new(mosaic::open(spec)?, cache_bytes);
        Ok(Self { store, procedural: spec.procedural, exaggeration: spec.exaggeration })
    }

    /// The extent of the DEMs.
    pub fn bbox(&self) -> Option<Bbox> {
        mosaic::extent(self.store.layers.iter().map(|layer| layer.bbox))
    }

    /// What every height has been multiplied by.
    pub fn exaggeration(&self) -> f64 {
        self.exaggeration
    }

    /// The sample spacing that holds the procedural ground, if there is any.
    pub fn procedural_spacing_m(&self) -> Option<f64> {
        self.procedural.map(|procedural| procedural.spacing_m())
    }

    /// No ground is higher than this.
    pub fn ceiling_m(&self) -> f64 {
        let measured_m: f64 = self.bbox().map_or(0.0, |_| source::POSSIBLE_HEIGHTS_M.end.into());
        let made_up_m = self.procedural.map_or(0.0, |ground| ground.base_m + ground.amplitude_m.abs());
        measured_m.max(made_up_m) * self.exaggeration
    }

    /// Bilinear in the finest DEM that covers the place.
    pub fn elevation_at(&self, place: LonLat) -> f64 {
        let mut height_m = 0.0;
        self.sampler(0.0).each(&[place], |ground| height_m = ground.height_m);
        height_m * self.exaggeration
    }

    /// Many nearby places at once, free of detail finer than `spacing_m` (0 for all of it).
    /// Each result depends on its own place and `spacing_m` alone. Never uses rayon.
    pub fn sample(&self, places: &[LonLat], spacing_m: f64) -> Vec<Sample> {
        let mut samples = Vec::with_capacity(places.len());
        self.sampler(spacing_m).each(places, |ground| {
            samples.push(Sample { height_m: (ground.height_m * self.exaggeration) as f32, sea: ground.sea as f32 });
        });
        samples
    }

    /// The sample spacing of the finest ground in the box, or `None` where all of it is flat at 0 m.
    pub fn spacing_m(&self, within: &Bbox) -> Option<f64> {
        let nearby = self.store.layers.iter().filter(|layer| layer.eased_bbox.intersects(within));
        let dems = nearby.map(|layer| match layer.blended_bbox.intersects(within) {
            true => layer.spacing_m,
            false => layer.spacing_m.max(layer.blend_m * blend::BLUR_PER_DISTANCE),
        });
        dems.chain(self.procedural.map(|procedural| procedural.spacing_m())).reduce(f64::min)
    }

    pub fn provenance(&self, place: LonLat) -> Provenance {
        match self.sampler(0.0).void_depth(place) {
            Some(depth) if depth < LARGE_VOID_SAMPLES => Provenance::Measured,
            Some(_) => Provenance::FilledVoid,
            None if self.procedural.is_some() => Provenance::Procedural,
            None => Provenance::Outside,
        }
    }

    /// The first failure to load a tile, whose samples read as 0 m. Call it before trusting any result.
    pub fn check(&self) -> Result<()> {
        self.store.check()
    }

    /// The range of the measured heights, not exaggerated, and the count of voids. Reads every sample, with rayon.
    /// `None` where there is no DEM.
    pub fn statistics(&self) -> Result<Option<Statistics>> {
        self.store.statistics()
    }

    /// Every DEM file, finest first.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.store.layers.iter().map(|layer| layer.source.path.as_path())
    }

    /// Whom to credit for the DEMs, where their names or headers tell.
    pub fn credits(&self) -> Vec<&str> {
        let mut credits: Vec<_> = self.store.layers.iter().filter_map(|layer| layer.source.credit.as_deref()).collect();
        credits.sort_unstable();
        credits.dedup();
        credits
    }

    /// What had to be guessed about the files.
    pub fn warnings(&self) -> Vec<Warning> {
        self.store.layers.iter().filter_map(|layer| layer.source.warning.clone()).collect()
    }

    fn sampler(&self, spacing_m: f64) -> Sampler<'_> {
        Sampler::new(&self.store, self.procedural.as_ref(), spacing_m)
    }
}
