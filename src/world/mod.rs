//! Terrain and city joined: the ground's pages, seating, water, chunks, and ray and sweep queries.
#![allow(unused_variables)]

mod model;

use std::sync::Arc;

use glam::DVec2;
pub use model::*;

use crate::city::{City, CitySpec};
use crate::error::{Result, Warning};
use crate::geo::{Frame, LonLat};
use crate::terrain::{Terrain, TerrainSpec};

#[derive(Debug, Clone, PartialEq)]
pub struct WorldSpec {
    pub terrain: TerrainSpec,
    pub bare_earth: bool,
    pub city: CitySpec,
    pub overlays: Vec<OverlaySpec>,
    /// Where the camera starts. It centres the frame only if there is no data, or one DEM spans continents.
    pub focus: Option<LonLat>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OverlaySpec {
    pub file: std::path::PathBuf,
    /// sRGB and opacity.
    pub color: [u8; 4],
    pub width_m: f64,
    /// The error to give if it lies far from the scene, which knows where it was typed.
    pub if_far: crate::error::Error,
}

pub struct World {}

impl World {
    /// The id of trees in the id pass.
    pub const TREE_ID: u32 = 4;

    pub fn load(spec: &WorldSpec, cache_bytes: usize) -> Result<Self> {
        todo!()
    }

    /// A world from parts that are already in memory.
    pub fn new(frame: Frame, terrain: Terrain, city: City, bare_earth: bool, cache_bytes: usize) -> Self {
        todo!()
    }

    pub fn frame(&self) -> &Frame {
        todo!()
    }

    pub fn terrain(&self) -> &Terrain {
        todo!()
    }

    pub fn city(&self) -> &City {
        todo!()
    }

    pub fn warnings(&self) -> Vec<Warning> {
        todo!()
    }

    /// The altitude of the ground, or of the water on it: on the triangles of the `GROUND_LEVEL` page.
    pub fn ground_m(&self, at: DVec2) -> f64 {
        todo!()
    }

    /// Ground, road or water.
    pub fn class_at(&self, at: DVec2) -> Class {
        todo!()
    }

    /// Cached. Levels run from 0 to 20.
    pub fn ground_page(&self, key: PageKey) -> Arc<GroundPage> {
        todo!()
    }

    // Layers are painted afresh, anti-aliased for their own cell size, and never with rayon.

    pub fn cover(&self, key: PageKey, cells: usize) -> Layer<CoverTexel> {
        todo!()
    }

    pub fn shape(&self, key: PageKey, cells: usize) -> Layer<ShapeTexel> {
        todo!()
    }

    /// Street lighting on the ground: sRGB, with 255 under a main road's lamp. `None` where it is all dark.
    pub fn lamplight(&self, key: PageKey, cells: usize) -> Option<Layer<[u8; 4]>> {
        todo!()
    }

    /// Users' overlays: sRGB times opacity, then opacity. No line is under two cells wide.
    pub fn overlay(&self, key: PageKey, cells: usize) -> Option<Layer<[u8; 4]>> {
        todo!()
    }

    /// The id-pass id of the ground, road or water at each texel.
    pub fn ground_ids(&self, key: PageKey, cells: usize) -> Layer<u32> {
        todo!()
    }

    pub fn chunks(&self) -> &[ChunkBounds] {
        todo!()
    }

    /// Meshed afresh, never with rayon. Detail smaller than `tolerance_m` may be left out; 0 keeps all of it.
    pub fn chunk(&self, index: usize, tolerance_m: f64) -> Chunk {
        todo!()
    }

    /// Whether any tree may stand on the page. Quick at every level.
    pub fn has_trees(&self, key: PageKey) -> bool {
        todo!()
    }

    /// The trees whose feet are on a page of level 7 (128 m) or above, placed afresh and never with rayon.
    pub fn trees(&self, key: PageKey) -> Vec<Tree> {
        todo!()
    }

    /// What each id stands for, from id 1 on, with the source of those that have one.
    pub fn ids(&self) -> Vec<(Class, Option<&str>)> {
        todo!()
    }
}
