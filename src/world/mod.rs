//! Terrain and city joined: the ground's pages, seating, water, chunks, and ray and sweep queries.

mod atlas;
mod chunks;
mod crags;
mod ground;
mod load;
mod model;
mod paint;
mod posts;
pub mod query;
mod raster;
mod report;
mod rocks;
mod shape;
mod skyline;
mod trees;
mod waterfront;

use std::sync::Arc;

use glam::DVec2;
pub use model::*;
pub use paint::LAMP_COLORS;
pub use raster::Bounds;
pub use rocks::{Block, ROCK_LEVELS, Rock, facet_normal};
pub use waterfront::{Front, LONGEST_FRONT_M, Mirrored, Shore};

use self::atlas::Atlas;
use self::chunks::Chunks;
use self::ground::{GROUND_SHIFT, Ground, Land, Surface, Triangle};
use self::paint::{Detail, Ink, Overlay, Painter};
use self::raster::{Field, Grid};
use self::skyline::Skyline;
use crate::cache::{Cache, Weigh};
use crate::city::{City, CitySpec};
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

pub struct World {
    ground: Ground,
    chunks: Chunks,
    painter: Painter,
    skyline: Skyline,
    overlays: Vec<Overlay>,
    pages: Cache<PageKey, GroundPage>,
    plantings: Cache<PageKey, Vec<Tree>>,
}

impl Weigh for GroundPage {
    fn bytes(&self) -> usize {
        size_of_val(self.heights_m.as_slice())
    }
}

impl<T> From<Field<T>> for Layer<T> {
    fn from(field: Field<T>) -> Self {
        Self { cells: field.grid.width - 1, texels: field.values }
    }
}

impl World {
    // Ids in the id pass. Buildings follow in source order, and then bridges.
    pub const GROUND_ID: u32 = 1;
    pub const ROAD_ID: u32 = 2;
    pub const WATER_ID: u32 = 3;
    pub const TREE_ID: u32 = 4;
    pub const FIRST_BUILDING_ID: u32 = 5;

    /// A world from parts that are already in memory.
    pub fn new(frame: Frame, terrain: Terrain, city: City, bare_earth: bool, cache_bytes: usize) -> Self {
        let sixteenth = cache_bytes / 16;
        let ground = Ground::new(Land::new(frame, terrain, Atlas::new(city), bare_earth, 6 * sixteenth), sixteenth);
        Self {
            chunks: Chunks::new(&ground),
            painter: Painter::new(&ground),
            skyline: Skyline::new(4 * sixteenth),
            overlays: Vec::new(),
            pages: Cache::new(3 * sixteenth),
            plantings: Cache::new(2 * sixteenth),
            ground,
        }
    }

    pub fn frame(&self) -> &Frame {
        &self.ground.land.frame
    }

    pub fn terrain(&self) -> &Terrain {
        &self.ground.land.terrain
    }

    pub fn city(&self) -> &City {
        &self.ground.land.atlas.city
    }

    /// The altitude of the ground, or of the water on it: on the triangles of the `GROUND_LEVEL` page.
    pub fn ground_m(&self, at: DVec2) -> f64 {
        let key = PageKey::containing(at, GROUND_LEVEL);
        on_triangles(key, &self.ground_page(key), at)
    }

    /// The land as cells of 128 m see it, with no page built.
    pub(crate) fn rough_ground_m(&self, at: DVec2) -> f64 {
        let relief = self.ground.land.relief(raster::Grid::covering(raster::Bounds::at(at), 7));
        relief.map(|sample| sample.height_m).at(at).into()
    }

    /// [`World::ground_m`] for many points, to a few centimetres and with no page built. Neighbours should be together.
    pub fn grounds_m(&self, points: &[DVec2]) -> Vec<f64> {
        self.ground.at_points(points, Surface::Ground)
    }

    /// Ground, road or water.
    pub fn class_at(&self, at: DVec2) -> Class {
        let inks = self.painter.inks(&self.ground, Grid::covering(Bounds::at(at), -4), Detail::Classes);
        classify(inks.nearest(at)).0
    }

    /// Cached. Levels run from 0 to 20.
    pub fn ground_page(&self, key: PageKey) -> Arc<GroundPage> {
        self.pages.get(key, || {
            let grid = Grid::of_page(key, PAGE_CELLS);
            let heights_m = if grid.shift >= GROUND_SHIFT {
                self.ground.heights_m(grid)
            } else {
                let key = PageKey::containing(key.centre(), GROUND_LEVEL);
                let page = self.ground_page(key);
                grid.positions().into_iter().map(|node| on_triangles(key, &page, node) as f32).collect()
            };
            let (min_m, max_m) =
                heights_m.iter().fold((f32::MAX, f32::MIN), |(min, max), &at| (min.min(at), max.max(at)));
            GroundPage { heights_m, min_m, max_m }
        })
    }

    // Layers are painted afresh, anti-aliased for their own cell size, and never with rayon.
    // The number of cells is rounded down to a power of two.

    pub fn cover(&self, key: PageKey, cells: usize) -> Layer<CoverTexel> {
        self.painter.cover(&self.ground, Grid::of_page(key, cells)).into()
    }

    /// Street lighting, if it is `lit`, and the city past the edge of its data. `None` where there is neither.
    pub fn town(&self, key: PageKey, cells: usize, lit: bool) -> Option<Layer<TownTexel>> {
        paint::town(&self.painter, &self.ground, Grid::of_page(key, cells), lit).map(Layer::from)
    }

    /// What the city past the edge of its data is modelled on.
    pub fn character(&self) -> &Character {
        &self.ground.land.sprawl.character
    }

    /// Users' overlays: sRGB times opacity, then opacity. No line is under two cells wide.
    pub fn overlay(&self, key: PageKey, cells: usize) -> Option<Layer<[u8; 4]>> {
        paint::paint_overlays(&self.overlays, Grid::of_page(key, cells)).map(Layer::from)
    }

    /// The id-pass id of the ground, road or water at each texel.
    pub fn ground_ids(&self, key: PageKey, cells: usize) -> Layer<u32> {
        self.painter.inks(&self.ground, Grid::of_page(key, cells), Detail::Classes).map(|ink| classify(ink).1).into()
    }

    /// What each id stands for, from id 1 on, with the source of those that have one.
    pub fn ids(&self) -> Vec<(Class, Option<&str>)> {
        let city = self.city();
        let classes = [Class::Ground, Class::Road, Class::Water, Class::Tree].map(|class| (class, None));
        let buildings = city.buildings.iter().map(|building| (Class::Building, Some(building.source.as_str())));
        let ways = self.chunks.bridges.iter().map(|bridge| &city.lines[bridge.line]);
        let bridges = ways.filter(|way| way.bridge).map(|way| (Class::Bridge, Some(way.source.as_str())));
        classes.into_iter().chain(buildings).chain(bridges).collect()
    }
}

fn classify(ink: Ink) -> (Class, u32) {
    match (ink.is_water(), ink.is_road()) {
        (true, _) => (Class::Water, World::WATER_ID),
        (false, true) => (Class::Road, World::ROAD_ID),
        (false, false) => (Class::Ground, World::GROUND_ID),
    }
}

/// The altitude of a point on a `GROUND_LEVEL` page, edges included.
fn on_triangles(key: PageKey, page: &GroundPage, at: DVec2) -> f64 {
    let (grid, triangle) = (Grid::of_page(key, PAGE_CELLS), Triangle::under(at, GROUND_SHIFT));
    triangle.blend(triangle.corners.map(|corner| {
        let [column, row] = grid.local(corner).to_array().map(|index| (index as usize).min(PAGE_CELLS));
        page.heights_m[row * grid.width + column]
    }))
}
