//! Dry land: the DEM on the world's lattices, lowered to street level under towns.

use std::sync::Arc;

use glam::DVec2;

use super::GROUND_SHIFT;
use super::sprawl::Sprawl;
use super::survey::{self, Survey};
use crate::cache::{Cache, Weigh};
use crate::geo::{Bbox, Frame, LonLat, Patch, wrap_deg};
use crate::terrain::{Sample, Terrain};
use crate::world::PageKey;
use crate::world::atlas::Atlas;
use crate::world::raster::{Bounds, Field, Grid, Mosaic};

pub struct Land {
    pub frame: Frame,
    pub terrain: Terrain,
    pub atlas: Atlas,
    pub(super) bare_earth: bool,
    patches: Cache<PageKey, Patch>,
    surveys: Mosaic<Survey>,
    pub sprawl: Sprawl,
    reliefs: Mosaic<Sample>,
}

impl Weigh for Patch {
    fn bytes(&self) -> usize {
        0
    }
}

impl Land {
    pub fn new(frame: Frame, terrain: Terrain, atlas: Atlas, bare_earth: bool, cache_bytes: usize) -> Self {
        let (surveys, reliefs) = (Mosaic::new(cache_bytes / 4), Mosaic::new(cache_bytes / 8 * 5));
        let (patches, sprawl) = (Cache::new(cache_bytes / 16), Sprawl::new(&atlas, cache_bytes / 16));
        Self { frame, terrain, atlas, bare_earth, patches, surveys, sprawl, reliefs }
    }

    /// The DEM as it is, with the detail that a lattice of `shift` can hold.
    pub fn dem(&self, shift: i32, points: &[DVec2]) -> Vec<Sample> {
        let spacing_m = if shift > GROUND_SHIFT { f64::from(1 << shift) } else { 0.0 };
        self.terrain.sample(&self.places(shift, points), spacing_m)
    }

    /// The land at points within a grid.
    pub fn sample(&self, grid: Grid, points: &[DVec2]) -> Vec<Sample> {
        let mut samples = self.dem(grid.shift, points);
        if let Some(surveys) = self.survey(grid) {
            samples.iter_mut().zip(points).for_each(|(sample, &point)| surveys.at(point).correct(sample));
        }
        samples
    }

    /// The land at every node, cached.
    pub fn relief(&self, grid: Grid) -> Field<Sample> {
        let build = |tile: Grid| Some(Field { grid: tile, values: self.sample(tile, &tile.positions()) });
        self.reliefs.window(grid, build).unwrap_or_else(|| Field::filled(grid, Sample::default()))
    }

    /// What turns the exaggerated world's altitudes into true ones.
    pub fn true_scale(&self) -> f32 {
        (1.0 / self.terrain.exaggeration().max(1e-3)) as f32
    }

    /// What the buildings say of the land, on a lattice that spans the grid. `None` far from any.
    pub fn survey(&self, grid: Grid) -> Option<Field<Survey>> {
        let occupied = |bounds: Bounds| self.atlas.buildings.any(bounds.padded(survey::REACH_M));
        self.surveys.spanning(grid, survey::SHIFT, &occupied, &|tile| survey::build(self, tile))
    }

    pub fn survey_at(&self, point: DVec2) -> Survey {
        self.survey(Grid::covering(Bounds::at(point), survey::SHIFT)).map(|field| field.at(point)).unwrap_or_default()
    }

    /// The sample spacing of the finest DEM in a box, or `None` where all is flat at 0 m.
    pub fn spacing_m(&self, bounds: Bounds) -> Option<f64> {
        // Smaller boxes share the answer of the square that they are in, and so agree with most of their neighbours.
        let Bounds { min, max } = Grid::covering(bounds, 8).bounds();
        let shift = (bounds.size().max_element() as u32 / 32).max(1).ilog2() as i32;
        let points = [bounds.centre(), min, max, DVec2::new(min.x, max.y), DVec2::new(max.x, min.y)];
        let places = self.places(shift, &points);
        let offsets = places.iter().map(|place| DVec2::new(wrap_deg(place.lon - places[0].lon), place.lat));
        let Bounds { min, max } = Bounds::of(&offsets.collect::<Vec<_>>());
        let [west, east] = [min.x, max.x].map(|offset| wrap_deg(places[0].lon + offset));
        self.terrain.spacing_m(&Bbox { west, south: min.y, east, north: max.y })
    }

    /// The lattice that holds about all the detail of the DEM in a box.
    pub fn detail_shift(&self, bounds: Bounds) -> Option<i32> {
        self.spacing_m(bounds).map(|spacing_m| ((spacing_m * 0.8) as u32).max(2).ilog2() as i32)
    }

    /// Each point goes through the patch of the square that it is in, so its place does not depend on the others.
    pub(super) fn places(&self, shift: i32, points: &[DVec2]) -> Vec<LonLat> {
        let level = (shift + 6).clamp(12, 19) as u8;
        let mut patches: Vec<(Bounds, Arc<Patch>)> = Vec::new();
        let mut places = Vec::with_capacity(points.len());
        let holds = |square: &Bounds, point: DVec2| point.cmpge(square.min).all() && point.cmplt(square.max).all();
        while let Some(&first) = points.get(places.len()) {
            let known = patches.iter().rposition(|(square, _)| holds(square, first)).unwrap_or_else(|| {
                let key = PageKey::containing(first, level);
                patches
                    .push((key.bounds(), self.patches.get(key, || self.frame.patch(key.centre(), key.side_m() / 2.0))));
                patches.len() - 1
            });
            let (square, patch) = &patches[known];
            places.push(patch.to_lonlat(first));
            let rest = &points[places.len()..];
            let run = rest.iter().take_while(|&&point| holds(square, point)).count();
            places.extend(rest[..run].iter().map(|&point| patch.to_lonlat(point)));
        }
        places
    }
}
