//! Elevation: DEM readers, the tile cache, `elevation_at` and the adaptive mesher.
#![allow(unused_variables)]

use std::path::PathBuf;

use crate::error::Result;
use crate::geo::{Bbox, LonLat};

/// Made-up ground within `base_m` ± `amplitude_m`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Procedural {
    pub base_m: f64,
    pub amplitude_m: f64,
    pub wavelength_m: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TerrainSpec {
    /// Files and folders.
    pub dem: Vec<PathBuf>,
    /// For files that state none.
    pub crs: Option<String>,
    pub exaggeration: f64,
    pub procedural: Option<Procedural>,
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

pub struct Terrain {}

impl Terrain {
    /// Checks every file's name and header; samples load on demand.
    pub fn open(spec: &TerrainSpec, cache_bytes: usize) -> Result<Self> {
        todo!()
    }

    /// The extent of the DEMs.
    pub fn bbox(&self) -> Option<Bbox> {
        todo!()
    }

    /// Bilinear in the finest DEM that covers the place.
    pub fn elevation_at(&self, place: LonLat) -> f64 {
        todo!()
    }

    /// Many nearby places at once, free of detail finer than `spacing_m` (0 for all of it).
    /// Each result depends on its own place and `spacing_m` alone. Never uses rayon.
    pub fn sample(&self, places: &[LonLat], spacing_m: f64) -> Vec<Sample> {
        todo!()
    }

    /// The sample spacing of the finest ground in the box, or `None` where all of it is flat at 0 m.
    pub fn spacing_m(&self, within: &Bbox) -> Option<f64> {
        todo!()
    }

    pub fn provenance(&self, place: LonLat) -> Provenance {
        todo!()
    }

    /// The first failure to load a tile, whose samples read as 0 m. Call it before trusting any result.
    pub fn check(&self) -> Result<()> {
        todo!()
    }
}
