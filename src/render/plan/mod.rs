//! One plan for both back ends: what a region of a picture shows, at what detail, and in what light.
//!
//! Detail follows the whole picture's camera and caches hold only pure functions of their keys, so neither the
//! region nor what was rendered before changes a pixel.

mod camera;
mod ground;
mod items;
mod lighting;
mod quadtree;
mod shadow_grid;
mod shadows;

use std::ops::Range;
use std::sync::Arc;

use camera::Camera;
use ground::{GroundDetail, Maps};
pub use items::TREES_FADE_M;
use items::{Placer, Shapes, chunk_detail};
use lighting::Lighting;
use quadtree::Quadtree;
use rayon::prelude::*;
use shadow_grid::Receivers;
use shadows::{Scenery, Shadows};

use super::bounds::{Bounds, Volume};
use super::layout::{Banks, Casters, DOME, ENVIRONMENT, Environment, Projection, Rect};
use super::pack::{self, LayerKind, ModelKey, Species};
use super::raster::Placed;
use super::shot::{MapCounts, Quality, Shot};
use super::store::Store;
use crate::lanes::InstructionSet;
use crate::world::World;

/// What is worked out for each pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Color { multisampled: bool },
    Truth,
}

impl Output {
    pub fn samples(self) -> usize {
        if self == (Self::Color { multisampled: true }) { 4 } else { 1 }
    }
}

pub struct Plan {
    pub region: Rect,
    pub output: Output,
    pub projection: Projection,
    /// The frame bank.
    pub frame: Vec<u32>,
    pub items: Vec<Placed>,
    pub map: MapCounts,
}

pub struct Planner {
    quadtree: Quadtree,
    chunks: Vec<Bounds>,
    simd: InstructionSet,
    lighting: Lighting,
    shapes: Shapes,
    maps: Maps,
    shadows: Shadows,
}

/// A model in view.
struct Sighting {
    model: ModelKey,
    bounds: Bounds,
    /// For the ground, the offset of its record and its `Item::shape`.
    ground: (u32, f32),
    /// Whether each set of casters may shade it.
    shaded: [bool; 2],
}

impl Sighting {
    fn new(model: ModelKey, bounds: Bounds) -> Self {
        Self { model, bounds, ground: (0, 0.0), shaded: [false; 2] }
    }
}

impl Planner {
    /// No bank is let grow past `bank_bytes`, unless one region needs more.
    pub fn new(world: Arc<World>, simd: InstructionSet, bank_bytes: usize) -> Self {
        let chunks =
            world.chunks().par_iter().map(|chunk| Bounds::around(world.frame(), chunk.min, chunk.max)).collect();
        Self {
            quadtree: Quadtree::new(world),
            chunks,
            simd,
            lighting: Lighting::default(),
            shapes: Store::new(bank_bytes),
            maps: Store::new(bank_bytes),
            shadows: Shadows::new(bank_bytes / 2),
        }
    }

    pub fn world(&self) -> &World {
        &self.quadtree.world
    }

    /// The memory that the last plan refers to.
    pub fn banks<'a>(&'a self, plan: &'a Plan) -> Banks<'a> {
        Banks::new([&plan.frame, self.shapes.words(), self.maps.words(), self.shadows.store.words()])
    }

    /// The words of the shapes, maps and shadows that the last plan wrote.
    pub fn changed(&self) -> [&[Range<usize>]; 3] {
        [self.shapes.changed(), self.maps.changed(), self.shadows.store.changed()]
    }

    /// `shot` has the size that is rasterised, which for `high` is not the picture's.
    pub fn plan(&mut self, shot: &Shot, output: Output, region: Rect) -> Plan {
        self.shapes.next_round();
        self.maps.next_round();
        self.shadows.store.next_round();
        let world = self.quadtree.world.clone();
        let (detailed, in_color) = (shot.quality != Quality::Draft, output != Output::Truth);
        let camera = Camera::new(world.frame(), shot.view, in_color);
        let volume = camera.volume(region);

        let daylight = self.lighting.daylight(&world, &camera, &shot.sky);
        let mut frame = lighting::tables(daylight);
        let mut environment = lighting::environment(daylight, &camera, &shot.sky, detailed);
        let sunny = daylight.air.iter().any(|entry| entry.0.max_element() > 0.0);

        let slots = if in_color {
            let lamps = (environment.lights > 0.0).then_some(LayerKind::Lamplight);
            [Some(LayerKind::Cover), Some(LayerKind::Shape), lamps, Some(LayerKind::Overlay)]
        } else {
            [Some(LayerKind::Ids), Some(LayerKind::Shape), None, None]
        };
        let roots = self.quadtree.roots(camera.place.truncate(), camera.reach_m, &volume);
        let mut sightings = self.sight_ground(&roots, &camera, &volume, slots, &mut frame);
        for (bounds, index) in self.chunks.iter().zip(0..).filter(|(bounds, _)| volume.touches(bounds)) {
            let detail = if in_color { chunk_detail(camera.finest_pixel_m(bounds)) } else { 0 };
            sightings.push(Sighting::new(ModelKey::Chunk { index, detail }, *bounds));
        }
        if detailed {
            let near =
                |bounds: &Bounds| camera.finest_pixel_m(bounds) < TREES_FADE_M[1].into() && volume.touches(bounds);
            let woods = self.quadtree.woods(&roots, near).into_iter();
            sightings.extend(woods.map(|(page, bounds)| Sighting::new(ModelKey::Trees(page), bounds)));
        }
        let species = Species::all().filter(|_| detailed).map(ModelKey::Species);
        self.shapes.require(sightings.iter().map(|seen| seen.model).chain(species), |key| pack::model(&world, key));

        if detailed && in_color && sunny {
            self.shadows.face(shot.sky.sun);
            self.cast_shadows(&mut sightings, &camera, &volume, &mut environment, &mut frame);
        }
        frame[..ENVIRONMENT].copy_from_slice(bytemuck::cast_slice(&[camera.projection]));
        frame[ENVIRONMENT..DOME][..size_of::<Environment>() / 4].copy_from_slice(bytemuck::cast_slice(&[environment]));

        let (items, map) = self.place(&sightings, &camera.projection, region);
        Plan { region, output, projection: camera.projection, frame, items, map }
    }

    fn sight_ground(
        &mut self,
        roots: &[crate::world::PageKey],
        camera: &Camera,
        volume: &Volume,
        slots: ground::Slots,
        frame: &mut Vec<u32>,
    ) -> Vec<Sighting> {
        let detail = GroundDetail::new(camera);
        let pages = detail.pages(&self.quadtree, roots, camera, volume);
        let layers: Vec<_> = pages.iter().map(|node| detail.layers(node, camera, slots)).collect();
        self.maps.require(layers.iter().flatten().flatten().copied(), |key| pack::layer(&self.quadtree.world, key));
        let sighting = |(node, layers): (&Arc<quadtree::Node>, _)| {
            let ground = (frame.len() as u32, (1.0 / detail.last_pixel_m(node.key)) as f32);
            frame.extend(detail.record(node, camera, layers, &self.maps));
            Sighting { ground, ..Sighting::new(ModelKey::Ground { page: node.key, cells: detail.cells }, node.bounds) }
        };
        pages.iter().zip(&layers).map(sighting).collect()
    }

    fn cast_shadows(
        &mut self,
        sightings: &mut [Sighting],
        camera: &Camera,
        volume: &Volume,
        environment: &mut Environment,
        frame: &mut Vec<u32>,
    ) {
        let receivers =
            Receivers { grid: &self.shadows.grid, camera, volume, least_blur_m: environment.shadow_blur_m.into() };
        let pages =
            |seen: &Sighting| [Casters::Built, Casters::Terrain].map(|casters| receivers.pages(casters, seen.bounds));
        let wanted: Vec<_> = sightings.par_iter().map(pages).collect();
        let mut keys: Vec<_> = wanted.iter().flatten().flatten().copied().collect();
        keys.par_sort_unstable();
        keys.dedup();
        let scenery = Scenery { quadtree: &self.quadtree, chunks: &self.chunks, simd: self.simd };
        self.shadows.require(&keys, &scenery, &mut self.shapes);
        sightings.par_iter_mut().zip(wanted).for_each(|(seen, keys)| {
            seen.shaded = keys.map(|keys| keys.iter().any(|key| self.shadows.may_shade(key, &seen.bounds)));
        });
        [environment.built_shadows, environment.terrain_shadows] =
            self.shadows.write_tables(&keys, camera.view.eye, frame).map(f32::from);
    }

    fn place(&self, sightings: &[Sighting], projection: &Projection, region: Rect) -> (Vec<Placed>, MapCounts) {
        let placer = Placer::new(projection, region, &self.shapes, None);
        let place_some = |sightings: &[Sighting]| {
            let mut items = Vec::new();
            for seen in sightings {
                let first = items.len();
                placer.place(&seen.model, seen.ground, &mut items);
                items[first..].iter_mut().for_each(|placed| placed.shaded = seen.shaded);
            }
            items
        };
        let items = sightings.par_chunks(16).map(place_some).collect::<Vec<_>>().concat();
        let map = MapCounts {
            vertices: items.iter().map(|placed| u64::from(placed.item.vertices)).sum(),
            triangles: items.iter().map(|placed| u64::from(placed.item.triangles)).sum(),
            buildings: sightings.iter().map(|seen| u64::from(self.shapes.get(&seen.model).1.buildings)).sum(),
        };
        (items, map)
    }
}
