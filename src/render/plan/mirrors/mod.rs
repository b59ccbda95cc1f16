//! What near curtain walls mirror: the buildings that really stand before them.
//!
//! An upright mirror keeps an upright sheet of rays together. So the view is cut into such columns, each is followed
//! on the plan alone, and what it meets is listed by slope for `shade::mirrored`.

mod fan;
mod walls;

use std::collections::BTreeMap;

use fan::{Fan, Gaps, Sheet};
use glam::Vec3;
use rayon::prelude::*;
use walls::Wall;

use super::camera::Camera;
use super::lighting::on_wall;
use crate::cache::Cache;
use crate::render::bounds::Bounds;
use crate::render::layout::{
    BRIGHTEST_IMAGE, Environment, MIRROR_SPANS, MIRRORS_FADE_M, MIRRORS_PIXEL_M, RECORD_WORDS, Rect,
};
use crate::world::World;

/// Images fade out between these distances from the eye.
const IMAGES_FADE_M: [f32; 2] = [330.0, 450.0];

/// Keeps a mirror from showing the parts of its own building that share its plane.
const CLEARANCE_M: f32 = 0.3;

/// A slope that no view reaches.
const LIMITLESS: f32 = 1e9;

/// Of a road and its pavements, and the lamplight on both at night.
const STREET_ALBEDOS: [f32; 2] = [0.1, 0.3];
const STREET_LAMPS: Vec3 = Vec3::new(0.8, 0.56, 0.32);
const PAVEMENT_SHARE: f32 = 0.2;

const CACHE_BYTES: usize = 16 << 20;

/// The walls of each chunk.
pub struct Mirrors(Cache<usize, walls::Walls>);

/// A stretch of a column that shows one thing.
#[derive(Clone, Copy)]
struct Span {
    slopes: [f32; 2],
    /// The root of its light as a share of [`BRIGHTEST_IMAGE`], times the share that is not sky; then that share.
    color: [u8; 4],
    /// The wall whose windows show.
    wall: Option<usize>,
}

/// The words that `shade::mirrored` reads, with offsets from their start: an offset for each column, or 0; then the
/// records; then for each column the tops of its spans, and their pairs of colour and record.
pub struct Images {
    pub words: Vec<u32>,
    pub columns: usize,
}

impl Mirrors {
    pub fn new() -> Self {
        Self(Cache::new(CACHE_BYTES))
    }

    /// Those of the whole picture. A parallel view has none.
    pub fn images(&self, world: &World, chunks: &[Bounds], camera: &Camera, light: &Environment) -> Option<Images> {
        let volume = camera.volume(Rect::sized(camera.view.width, camera.view.height));
        let reach_m = f64::from(MIRRORS_FADE_M[1]).min(f64::from(MIRRORS_PIXEL_M[1]) * camera.view.focal_px());
        let is_seen = |bounds: &Bounds| bounds.distance_m(camera.view.eye) < reach_m && volume.touches(bounds);
        let walls_of = |chunk: usize| self.0.get(chunk, || walls::of_chunk(world, chunk));
        let glazed = (0..chunks.len())
            .filter(|&chunk| camera.projection.perspective > 0.0 && is_seen(&chunks[chunk]))
            .filter(|&chunk| world.has_curtain_walls(chunk));
        let glazed: Vec<_> = Vec::from_iter(glazed).into_par_iter().map(walls_of).collect();
        let fan = Fan::new(camera, light.sunward);
        let mirrors = glazed.iter().flat_map(|walls| &walls.0).filter(|wall| wall.is_mirror && is_seen(&wall.bounds()));
        let mirrors: Vec<Sheet> = mirrors.map(|wall| fan.sheet(wall)).filter(Sheet::faces_eye).collect();
        if mirrors.is_empty() {
            return None;
        }

        let is_near = |&chunk: &usize| chunks[chunk].distance_m(camera.view.eye) < IMAGES_FADE_M[1].into();
        let near: Vec<_> = Vec::from_iter((0..chunks.len()).filter(is_near)).into_par_iter().map(walls_of).collect();
        let walls: Vec<&Wall> = near.iter().flat_map(|walls| &walls.0).collect();
        let sheets = Vec::from_iter(walls.iter().map(|wall| fan.sheet(wall)));
        let street = Street { fan, walls, sheets, light, zenith: camera.projection.zenith };
        let shown = street.fan.nearest(&mirrors);
        let spans = mirrors.par_iter().zip(shown).flat_map_iter(|(mirror, shown)| street.in_mirror(mirror, shown));
        Some(street.images(spans.collect()))
    }
}

/// All that a frame's mirrors may show.
struct Street<'a> {
    fan: Fan,
    walls: Vec<&'a Wall>,
    sheets: Vec<Sheet>,
    light: &'a Environment,
    zenith: Vec3,
}

impl Street<'_> {
    /// The spans of the columns and slopes at which the mirror is `shown`.
    fn in_mirror(&self, mirror: &Sheet, shown: Vec<(usize, [f32; 2])>) -> Vec<(usize, Span)> {
        let mut spans = Vec::new();
        if shown.is_empty() {
            return spans;
        }
        let images = self.sheets.iter().enumerate().filter_map(|(wall, sheet)| Some((wall, mirror.image_of(sheet)?)));
        let images: Vec<_> = images.filter(|(_, image)| image.nearest_m() < IMAGES_FADE_M[1]).collect();
        let crossings = self.fan.crossings(mirror, images.iter().map(|image| &image.1));
        let [road, pavement] = STREET_ALBEDOS
            .map(|albedo| self.on_level(Vec3::splat(albedo), 0.7) + STREET_LAMPS * (albedo * self.light.lights));
        for (column, slopes) in shown {
            let (mut gaps, mirror_m) = (Gaps::new(slopes), mirror.distance_m(self.fan.direction(column)));
            for &(distance_m, image) in crossings.of(column).iter().filter(|hit| hit.0 > mirror_m + CLEARANCE_M) {
                let (index, image) = images[image];
                let (wall, [bottom, top]) = (self.walls[index], image.slopes(distance_m));
                let share = ((IMAGES_FADE_M[1] - distance_m) / (IMAGES_FADE_M[1] - IMAGES_FADE_M[0])).clamp(0.0, 1.0);
                gaps.fill([bottom, top], |slopes| {
                    // A ray that leaves a building by its far wall has come down on its roof.
                    let (light, wall) = match image.faces_eye() {
                        true => (
                            wall.albedo * (on_wall(self.light, wall.normal, 0.0) + self.light.mirrored_town * 0.8),
                            Some(index),
                        ),
                        false => (self.on_level(wall.roof_albedo, 0.6), None),
                    };
                    spans.push((column, Span { slopes, color: color(light, share), wall }));
                });
                if !wall.is_raised {
                    // The street has a pavement at each side, as wide as a share of the way across it.
                    let across = |share: f32| image.slopes(mirror_m + (distance_m - mirror_m) * share)[0];
                    let tops = [across(PAVEMENT_SHARE), across(1.0 - PAVEMENT_SHARE), bottom];
                    for (top, light) in tops.into_iter().zip([pavement, road, pavement]) {
                        gaps.fill([f32::MIN, top.min(bottom)], |slopes| {
                            spans.push((column, Span { slopes, color: color(light, share), wall: None }));
                        });
                    }
                }
            }
            gaps.fill(slopes, |slopes| spans.push((column, Span { slopes, color: [0; 4], wall: None })));
        }
        spans
    }

    fn on_level(&self, albedo: Vec3, openness: f32) -> Vec3 {
        let Environment { sky_above, sun_at_eye, sun, .. } = *self.light;
        albedo * (sky_above + sun_at_eye * sun.dot(self.zenith).max(0.0)) * openness
    }

    fn images(&self, mut spans: Vec<(usize, Span)>) -> Images {
        spans.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.slopes[0].total_cmp(&b.1.slopes[0])));
        let columns = self.fan.columns;
        let mut words = vec![0; columns];
        let mut records = BTreeMap::new();
        for wall in spans.iter().filter_map(|span| span.1.wall) {
            records.entry(wall).or_insert_with(|| {
                words.extend(self.walls[wall].record);
                (words.len() - RECORD_WORDS) as u32
            });
        }
        for column in spans.chunk_by(|a, b| a.0 == b.0) {
            let mut spans = Vec::from_iter(column.iter().map(|span| span.1));
            let breadth = |span: &Span| span.slopes[1] - span.slopes[0];
            while spans.len() > MIRROR_SPANS {
                let thinnest = (0..spans.len()).min_by(|&a, &b| breadth(&spans[a]).total_cmp(&breadth(&spans[b])));
                spans.remove(thinnest.unwrap_or(0));
            }
            words[column[0].0] = words.len() as u32;
            let tops = spans.array_windows().map(|[below, above]| below.slopes[1].midpoint(above.slopes[0]));
            words.extend(tops.chain(std::iter::repeat(LIMITLESS)).take(MIRROR_SPANS).map(f32::to_bits));
            let pair = |span: &Span| [u32::from_le_bytes(span.color), span.wall.map_or(0, |wall| records[&wall])];
            words.extend(spans.iter().flat_map(pair));
        }
        // The last pair is read with the one after it.
        words.extend([0; 4]);
        Images { words, columns }
    }
}

fn color(light: Vec3, share: f32) -> [u8; 4] {
    let roots = (light / BRIGHTEST_IMAGE).min(Vec3::ONE).map(f32::sqrt);
    (roots.extend(1.0) * (share * 255.0) + 0.5).to_array().map(|byte| byte as u8)
}
