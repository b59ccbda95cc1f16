//! Heights for a batch of places: picks the layers that matter, and holds their grids so that samples take no lock.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use super::Procedural;
use super::blend;
use super::grid::{Grid, Ground};
use super::mosaic::{Layer, bbox_between};
use super::store::{GridKey, Store, WARPS_PER_DEGREE, Warp};
use crate::geo::{Bbox, LonLat, wrap_deg};

/// Places are taken in runs this long, each of which looks at only the layers near it.
const RUN: usize = 128;
const MOST_GRIDS_HELD: usize = 12;
/// A place this many samples outside a file is on its edge, but for rounding.
const ON_THE_EDGE: f64 = 1e-7;

pub struct Sampler<'a> {
    pub layers: &'a [Layer],
    pub procedural: Option<&'a Procedural>,
    pub spacing_m: f64,
    store: &'a Store,
    /// The newest last.
    grids: Vec<(GridKey, Arc<Grid>)>,
    last_read: usize,
    warp: Option<((usize, IVec2), Arc<Warp>)>,
}

/// Where a place lies against one layer.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub layer: usize,
    /// The column and row of the nearest point among its samples.
    pub position: DVec2,
    /// How many columns and rows away that is.
    pub outside: DVec2,
}

impl Hit {
    pub fn is_inside(&self) -> bool {
        self.outside.max_element() <= ON_THE_EDGE
    }
}

impl<'a> Sampler<'a> {
    pub fn new(store: &'a Store, procedural: Option<&'a Procedural>, spacing_m: f64) -> Self {
        Self { layers: &store.layers, procedural, spacing_m, store, grids: Vec::new(), last_read: 0, warp: None }
    }

    pub fn each(&mut self, places: &[LonLat], mut emit: impl FnMut(Ground)) {
        if self.layers.is_empty() {
            return places.iter().for_each(|&place| emit(self.made_up(place)));
        }
        let near_batch = self.near(places, 0..self.layers.len());
        for run in places.chunks(RUN) {
            let near_run =
                (places.len() > RUN && near_batch.len() > 1).then(|| self.near(run, near_batch.iter().copied()));
            let near = near_run.as_ref().unwrap_or(&near_batch);
            let mut rest = run;
            while let [place, after @ ..] = rest {
                let decided = self.decided(near, *place);
                emit(decided.unwrap_or_else(|| blend::ground(self, near, *place)));
                rest = match (decided, near.as_slice()) {
                    (Some(_), &[layer]) => &after[self.read_on(layer, after, &mut emit)..],
                    _ => after,
                };
            }
        }
    }

    /// Emits the first places for as long as they are on measured ground in the grid that was read last, which
    /// spares them the search for it. Returns how many that is.
    fn read_on(&self, index: usize, places: &[LonLat], emit: &mut impl FnMut(Ground)) -> usize {
        let layer = &self.layers[index];
        let Some((key, grid)) = self.grids.get(self.last_read) else { return 0 };
        if key.image > 0 || !layer.source.crs.is_lonlat() {
            return 0;
        }
        let block_cells = layer.source.images[0].block_cells;
        let first = (key.block * block_cells).as_dvec2();
        let (end, centre_lon) = ((first + block_cells.as_dvec2()).min(layer.source.last()), centre_lon(layer));
        let read = |&place: &LonLat| {
            let position = layer.from_crs.transform_point2(unwrapped(place, centre_lon));
            let inside = position.cmpge(first).all() && position.cmplt(end).all();
            inside.then(|| grid.at(position - first)).filter(|ground| self.stands(ground, true))
        };
        places.iter().map_while(read).map(emit).count()
    }

    /// Procedural ground, or else dry ground at 0 m.
    pub fn made_up(&self, place: LonLat) -> Ground {
        let height_m = self.procedural.map_or(0.0, |procedural| procedural.height_m(place, self.spacing_m));
        Ground { height_m, ..Ground::default() }
    }

    /// The least depth in a void of any layer that covers the place, or `None` if none does.
    pub fn void_depth(&mut self, place: LonLat) -> Option<f64> {
        let near = self.near(&[place], 0..self.layers.len());
        let depths = near.into_iter().filter_map(|layer| {
            let reach = if self.layers[layer].source.has_pixels { 0.5 } else { 0.0 };
            let hit = self.locate(layer, place).filter(|hit| hit.outside.max_element() <= reach + ON_THE_EDGE)?;
            Some(self.read(&hit, 0.0).void_depth)
        });
        depths.reduce(f64::min)
    }

    /// The layers that may affect the places.
    fn near(&self, places: &[LonLat], among: impl Iterator<Item = usize>) -> Vec<usize> {
        let bounds = bounds(places);
        among.filter(|&layer| self.layers[layer].eased_bbox.intersects(&bounds)).collect()
    }

    /// Whether nothing beneath shows through: the ground is measured, or fills a void with nothing under it.
    #[inline]
    fn stands(&self, ground: &Ground, is_only_layer: bool) -> bool {
        ground.void_depth == 0.0 || (is_only_layer && self.procedural.is_none())
    }

    /// The usual case: the place is on measured ground, and nothing finer is close.
    #[inline]
    fn decided(&mut self, near: &[usize], place: LonLat) -> Option<Ground> {
        let mut finest_close = usize::MAX;
        for &index in near {
            let layer = &self.layers[index];
            if !holds(&layer.blended_bbox, place) {
                continue;
            }
            finest_close = finest_close.min(layer.rank);
            if let Some(hit) = self.locate(index, place).filter(Hit::is_inside) {
                let ground = self.read(&hit, self.spacing_m);
                return (layer.rank == finest_close && self.stands(&ground, near.len() == 1)).then_some(ground);
            }
        }
        None
    }

    #[inline]
    pub fn locate(&mut self, index: usize, place: LonLat) -> Option<Hit> {
        let layer = &self.layers[index];
        let (source, last) = (&layer.source, layer.source.last());
        let point = if source.crs.is_lonlat() {
            unwrapped(place, centre_lon(layer))
        } else {
            self.project(layer.crs_owner, place)?
        };
        let exact = layer.from_crs.transform_point2(point);
        let position = exact.max(DVec2::ZERO).min(last);
        Some(Hit { layer: index, position, outside: (exact - position).abs() })
    }

    fn project(&mut self, layer: usize, place: LonLat) -> Option<DVec2> {
        let scaled = DVec2::new(place.lon, place.lat) * WARPS_PER_DEGREE;
        let corner = scaled.floor().min(DVec2::new(f64::INFINITY, 90.0 * WARPS_PER_DEGREE - 1.0));
        let key = (layer, corner.as_ivec2());
        self.warp.take_if(|(held, _)| *held != key);
        let (_, warp) = self.warp.get_or_insert_with(|| (key, self.store.warp(key.0, key.1)));
        Some(warp.0.as_ref()?.at((scaled - corner) * 2.0 - 1.0).truncate())
    }

    /// From the coarsest grid whose samples are no further apart than `spacing_m`.
    #[inline]
    pub fn read(&mut self, hit: &Hit, spacing_m: f64) -> Ground {
        let layer = &self.layers[hit.layer];
        let images = &layer.source.images;
        let (mut position, mut reduction) = (hit.position, spacing_m / layer.spacing_m);
        let shrinkage = |image: usize| images[0].size.as_dvec2() / images[image].size.as_dvec2();
        // An overview's size is rounded, so its factor can be a little over a power of two.
        let image = (1..images.len()).rfind(|&image| shrinkage(image).y <= reduction * 1.01).unwrap_or(0);
        let (size, block_cells) = (images[image].size, images[image].block_cells);
        if image > 0 {
            position = ((position + 0.5) / shrinkage(image) - 0.5).clamp(DVec2::ZERO, (size - 1).as_dvec2());
            reduction /= shrinkage(image).y;
        }
        let block = position.as_uvec2().min(size - 2) / block_cells;
        let level = (reduction as u32).clamp(1, block_cells.max_element()).ilog2();
        let grid = self.grid(GridKey { layer: hit.layer, image, block, level });
        let mut ground = grid.at(position - (block * block_cells).as_dvec2());
        if image > 0 {
            ground.void_depth *= shrinkage(image).y;
        }
        ground
    }

    #[inline]
    fn grid(&mut self, key: GridKey) -> &Grid {
        self.last_read = self.grids.iter().rposition(|(held, _)| *held == key).unwrap_or_else(|| self.hold(key));
        &self.grids[self.last_read].1
    }

    #[cold]
    fn hold(&mut self, key: GridKey) -> usize {
        if self.grids.len() == MOST_GRIDS_HELD {
            self.grids.remove(0);
        }
        self.grids.push((key, self.store.grid(key)));
        self.grids.len() - 1
    }
}

fn centre_lon(layer: &Layer) -> f64 {
    layer.source.to_crs.transform_point2(layer.source.last() * 0.5).x
}

/// The place with its longitude within 180° of another.
#[inline]
fn unwrapped(place: LonLat, centre_lon: f64) -> DVec2 {
    let away = place.lon - centre_lon;
    DVec2::new(place.lon + (wrap_deg(away) - away), place.lat)
}

/// `Bbox::contains` for longitudes within ±180°, with no division.
pub fn holds(bbox: &Bbox, place: LonLat) -> bool {
    let lon = wrap_deg(place.lon);
    let (after_west, before_east) = (lon >= bbox.west, lon <= bbox.east);
    let spans = if bbox.west > bbox.east { after_west || before_east } else { after_west && before_east };
    spans && place.lat >= bbox.south && place.lat <= bbox.north
}

fn bounds(places: &[LonLat]) -> Bbox {
    const ROUNDING_DEG: f64 = 1e-9;
    let first_lon = places.first().map_or(0.0, |place| place.lon);
    let points = places.iter().map(|place| DVec2::new(first_lon + wrap_deg(place.lon - first_lon), place.lat));
    let (low, high) = points.fold((DVec2::MAX, DVec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
    bbox_between(low - ROUNDING_DEG, high + ROUNDING_DEG)
}
