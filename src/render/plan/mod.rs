//! One plan for both back ends: what a region of a picture shows, at what detail, and in what light.
//!
//! Detail follows the whole picture's camera and caches hold only pure functions of their keys, so neither the
//! region nor what was rendered before changes a pixel.

mod camera;
mod ground;
mod halos;
mod items;
mod lighting;
mod mirrors;
mod quadtree;
mod reflections;
mod rim;
mod shadow_grid;
mod shadows;
mod standing;
mod streaks;
mod typical;

use std::ops::Range;
use std::sync::Arc;

use camera::Camera;
use ground::{GroundDetail, Maps};
use items::{Placer, Shapes, chunk_detail};
use lighting::Lighting;
use mirrors::Mirrors;
use quadtree::{Node, Quadtree};
use rayon::prelude::*;
use reflections::Reflections;
use rustc_hash::FxHashSet;
use shadow_grid::{Receivers, ShadowKey};
use shadows::{Scenery, Shadows};
use standing::standing;

use super::bounds::{Bounds, Volume};
use super::layout::{Banks, Casters, ENVIRONMENT, Environment, Projection, RECORDS, Rect};
use super::pack::{self, ModelKey};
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
    /// Not found until a picture needs them.
    reflections: Option<Reflections>,
    mirrors: Mirrors,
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
            reflections: None,
            mirrors: Mirrors::new(),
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
        self.quadtree.settle();
        let (detailed, in_color) = (shot.quality != Quality::Draft, output != Output::Truth);
        let Self { quadtree, chunks, simd, lighting, reflections, mirrors, shapes, maps, shadows } = self;
        let (scenery, world) = (Scenery { quadtree, chunks, simd: *simd }, &*quadtree.world);
        let camera = Camera::new(world.frame(), shot.view, in_color);
        let volume = camera.volume(region);

        let detail = GroundDetail::new(&camera);
        let roots = quadtree.roots(camera.place.truncate(), camera.reach_m, &volume);
        let (daylight, pages) = rayon::join(
            || lighting.daylight(world, &camera, &shot.sky),
            || detail.pages(quadtree, &roots, &camera, &volume),
        );
        let mut frame = lighting::tables(daylight, world);
        let mut environment = lighting::environment(daylight, world, &camera, &shot.sky, detailed);
        let sunny = daylight.air.iter().any(|entry| entry.0.max_element() > 0.0);

        let slots = ground::slots(in_color, detailed, environment.lights > 0.0);
        frame.resize(RECORDS + ground::RECORD_WORDS * pages.len(), 0);

        // Painting the ground and its water waits for nothing else, and nothing else for it.
        let light = environment;
        let mirrored = || match detailed && in_color {
            true => (
                reflections.get_or_insert_with(|| Reflections::new(world)).streaks(world, &camera, &light),
                mirrors.images(world, chunks, &camera, &light),
            ),
            false => (Vec::new(), None),
        };
        let ((records, (streaks, images)), (items, map)) = rayon::join(
            || rayon::join(|| detail.records(world, &pages, &camera, slots, maps), mirrored),
            || {
                let mut sightings = sight_ground(&pages, &detail);
                sightings.extend(sight_chunks(chunks, &camera, &volume, in_color));
                if detailed {
                    let standing = standing(
                        quadtree,
                        &roots,
                        |bounds| volume.touches(bounds),
                        |bounds| camera.finest_pixel_m(bounds),
                        1.0,
                    );
                    sightings.extend(standing.into_iter().map(|(model, bounds)| Sighting::new(model, bounds)));
                }
                let species = ModelKey::instanced().filter(|_| detailed);
                shapes.require(sightings.iter().map(|seen| seen.model).chain(species), |key| pack::model(world, key));
                if detailed && in_color && sunny {
                    shadows.face(shot.sky.sun);
                    let receivers = Receivers {
                        grid: shadows.grid,
                        camera: &camera,
                        volume: &volume,
                        least_blur_m: environment.shadow_blur_m.into(),
                    };
                    let keys = cast_shadows(&mut sightings, &receivers, &scenery, shadows, shapes);
                    [environment.built_shadows, environment.terrain_shadows] =
                        shadows.write_tables(&keys, camera.view.eye, &mut frame).map(f32::from);
                }
                place(&sightings, shapes, &camera.projection, region)
            },
        );
        let start = frame.len();
        if let Some(cells) = streaks::draw(&streaks, region, &mut frame) {
            environment.reflections = start as f32;
            [environment.reflections_first, environment.reflections_last] = cells;
        }
        if let Some(images) = images {
            (environment.mirrors, environment.mirror_columns) = (frame.len() as f32, images.columns as f32);
            frame.extend(images.words);
        }
        if detailed && in_color && environment.lights > 0.0 {
            let halos = halos::halos(world, &camera, &volume);
            (environment.halos, environment.halo_count) = (frame.len() as f32, halos.len() as f32);
            frame.extend(halos.as_flattened());
        }
        frame[..ENVIRONMENT].copy_from_slice(bytemuck::cast_slice(&[camera.projection]));
        frame[ENVIRONMENT..][..size_of::<Environment>() / 4].copy_from_slice(bytemuck::cast_slice(&[environment]));
        frame[RECORDS..][..records.len()].copy_from_slice(&records);
        Plan { region, output, projection: camera.projection, frame, items, map }
    }
}

fn sight_ground(pages: &[Arc<Node>], detail: &GroundDetail) -> Vec<Sighting> {
    let sighting = |(node, record): (&Arc<Node>, usize)| Sighting {
        ground: (record as u32, (1.0 / detail.last_pixel_m(node.key)) as f32),
        ..Sighting::new(ModelKey::Ground { page: node.key, cells: detail.cells }, node.bounds)
    };
    pages.iter().zip((RECORDS..).step_by(ground::RECORD_WORDS)).map(sighting).collect()
}

/// Unless they may be `simplified`, every chunk has all its detail.
fn sight_chunks(
    chunks: &[Bounds],
    camera: &Camera,
    volume: &Volume,
    simplified: bool,
) -> impl Iterator<Item = Sighting> {
    chunks.iter().zip(0..).filter(|(bounds, _)| volume.touches(bounds)).map(move |(bounds, index)| {
        let detail = if simplified { chunk_detail(camera.finest_pixel_m(bounds)) } else { 0 };
        Sighting::new(ModelKey::Chunk { index, detail }, *bounds)
    })
}

/// Draws the shadow pages that the sightings need, notes which may shade each, and returns their keys in order.
fn cast_shadows(
    sightings: &mut [Sighting],
    receivers: &Receivers,
    scenery: &Scenery,
    shadows: &mut Shadows,
    shapes: &mut Shapes,
) -> Vec<ShadowKey> {
    let pages = |seen: &Sighting| {
        let is_ground = matches!(seen.model, ModelKey::Ground { .. });
        [(Casters::Built, is_ground), (Casters::Terrain, false)]
            .map(|(casters, grazed)| receivers.pages(casters, seen.bounds, grazed))
    };
    let wanted: Vec<_> = sightings.par_iter().with_min_len(16).map(pages).collect();
    let mut keys = Vec::from_iter(wanted.iter().flatten().flatten().copied().collect::<FxHashSet<_>>());
    keys.sort_unstable();
    shadows.require(&keys, scenery, shapes);
    for (seen, keys) in sightings.iter_mut().zip(&wanted) {
        seen.shaded = keys.each_ref().map(|keys| keys.iter().any(|key| shadows.may_shade(key, &seen.bounds)));
    }
    keys
}

fn place(sightings: &[Sighting], shapes: &Shapes, projection: &Projection, region: Rect) -> (Vec<Placed>, MapCounts) {
    let placer = Placer::new(projection, region, shapes, None);
    let place_some = |sightings: &[Sighting]| {
        let mut items = Vec::new();
        for seen in sightings {
            let first = items.len();
            placer.place(&seen.model, seen.ground, &mut items);
            items[first..].iter_mut().for_each(|placed| placed.shaded = seen.shaded);
        }
        items
    };
    let items = sightings.par_chunks(4).map(place_some).collect::<Vec<_>>().concat();
    let map = MapCounts {
        vertices: items.iter().map(|placed| u64::from(placed.item.vertices)).sum(),
        triangles: items.iter().map(|placed| u64::from(placed.item.triangles)).sum(),
        buildings: sightings.iter().map(|seen| u64::from(shapes.get(&seen.model).1.buildings)).sum(),
    };
    (items, map)
}
