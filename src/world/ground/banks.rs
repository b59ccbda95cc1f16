//! Sets the ground to the water's level inside it and just beyond, and eases the banks up to the land.

use glam::DVec2;

use super::quays::{QUAY_DEPTH_M, QUAY_HEIGHT_M};
use super::waters::{Level, REACH_M, distances, edge_distances};
use super::{Ground, Surface, towards};
use crate::city::AreaKind;
use crate::terrain::Sample;
use crate::world::raster::{Bounds, Contour, Field, Grid, Mask, OPAQUE, Region, ease, ramp};

/// The level ground reaches a cell's diagonal past the shore, so that no triangle under water slopes.
const APRON_CELLS: f64 = 1.42;
const WIDEST_APRON_M: f64 = 12.0;

/// How far a natural bank rises at once.
const BANK_HEIGHT_M: f32 = 0.5;

/// A place is behind a quay if that is about as near as the water, which takes looking a little further.
const QUAY_REACH_M: f64 = REACH_M + 2.0;

const POOL_REACH_M: f64 = 8.0;

/// One stretch of water near the nodes.
struct Shore {
    /// 0 inside it.
    distances_m: Field<f32>,
    reach_m: f32,
    level: Level,
    bank_m: f32,
    /// How far to trust it, if not wholly.
    authority: Option<Field<f32>>,
}

/// The water near one grid.
pub struct Banks {
    shores: Vec<Shore>,
    authority: Option<Field<f32>>,
    /// The distance to the nearest quay.
    quays_m: Option<Field<f32>>,
    apron_m: f32,
}

impl Banks {
    pub fn near(ground: &Ground, grid: Grid) -> Self {
        let Ground { land, waters } = ground;
        let authority =
            waters.coast.authority(land, grid).filter(|field| field.values.iter().any(|&share| share > 0.0));
        let quays = waters.quay_index.touching(grid.bounds().padded(QUAY_REACH_M));
        let ends = quays.iter().map(|&quay| waters.quays[quay]).filter(|quay| !quay.is_cliff()).map(|quay| quay.ends);
        Self {
            shores: shores(ground, grid, authority.clone()).collect(),
            authority,
            quays_m: (!quays.is_empty()).then(|| edge_distances(grid, ends, QUAY_REACH_M)),
            apron_m: (APRON_CELLS * grid.cell_m()).min(WIDEST_APRON_M) as f32,
        }
    }

    /// Whether the ground may be moved about a point.
    pub fn reach(&self, point: DVec2) -> bool {
        self.shores.iter().any(|shore| {
            shore.distances_m.grid.bounds().touches(Bounds::at(point))
                && shore.distances_m.nearest(point) < shore.reach_m
        })
    }

    pub fn shape(&self, nodes: &[DVec2], relief: &[Sample], heights_m: &mut [f32], surface: Surface) {
        let at_sea = heights_m.iter_mut().zip(relief).zip(nodes).filter(|((_, sample), _)| sample.sea > 0.0);
        for ((height_m, sample), &node) in at_sea {
            let mapped = self.authority.as_ref().map_or(0.0, |authority| authority.at(node));
            *height_m = towards(*height_m, 0.0, ease(0.0, 0.4, sample.sea) * (1.0 - mapped));
        }
        if self.shores.is_empty() {
            return;
        }
        // The distance to the nearest water, for the nodes that some water has levelled.
        let mut levelled_m = vec![f32::MAX; nodes.len()];
        for shore in &self.shores {
            let window = shore.distances_m.grid.bounds();
            for ((&node, height_m), levelled_m) in nodes.iter().zip(&mut *heights_m).zip(&mut levelled_m) {
                let distance_m =
                    if window.touches(Bounds::at(node)) { shore.distances_m.nearest(node) } else { f32::MAX };
                if distance_m >= shore.reach_m || distance_m >= *levelled_m {
                    continue;
                }
                let walled =
                    self.quays_m.as_ref().map_or(0.0, |quays_m| ramp(2.0, 0.5, quays_m.nearest(node) - distance_m));
                // A coarse apron would show as a ditch behind the quay.
                let apron_m = towards(self.apron_m, self.apron_m.min(QUAY_DEPTH_M as f32 / 2.0), walled);
                let is_apron = distance_m <= apron_m;
                let Some(level_m) = shore.level.at(node).filter(|_| is_apron || *levelled_m == f32::MAX) else {
                    continue;
                };
                let shaped_m = match is_apron {
                    true if surface == Surface::QuayTop => level_m + QUAY_HEIGHT_M * walled,
                    true => level_m,
                    false => shore.bank(*height_m, level_m, distance_m - apron_m, walled),
                };
                // The painted shore lies at one half, and the water must be level by then.
                let trust = shore.authority.as_ref().map_or(1.0, |authority| ease(0.05, 0.45, authority.at(node)));
                *height_m = towards(*height_m, shaped_m, trust);
                if is_apron && trust > 0.5 {
                    *levelled_m = distance_m;
                }
            }
        }
    }
}

impl Shore {
    /// The ground `inland_m` past the apron.
    fn bank(&self, land_m: f32, level_m: f32, inland_m: f32, walled: f32) -> f32 {
        let foot_m = level_m + towards(self.bank_m * ease(0.0, 3.0, inland_m), QUAY_HEIGHT_M, walled);
        let start_m = walled * QUAY_DEPTH_M as f32 / 2.0;
        let widest_m = self.reach_m - QUAY_DEPTH_M as f32 / 2.0 - start_m;
        // Land below the water is held up as far as can be, so that it does not look like a dyke.
        let width_m = if land_m > level_m { (6.0 + 2.5 * (land_m - level_m)).min(widest_m) } else { widest_m };
        towards(land_m, foot_m, ease(start_m + width_m, start_m, inland_m))
    }
}

fn shores(ground: &Ground, grid: Grid, authority: Option<Field<f32>>) -> impl Iterator<Item = Shore> {
    let Ground { land, waters } = ground;
    let near = grid.bounds().padded(REACH_M);
    let is_wet = |_: &Field<f32>| waters.coast.crosses(near) || waters.coast.sea.contains(near.centre());
    let sea = authority.filter(is_wet).map(|authority| Shore {
        distances_m: distances_outside(grid, &waters.coast.sea, &waters.coast.lines, REACH_M),
        reach_m: REACH_M as f32,
        level: Level::Still(0.0),
        bank_m: BANK_HEIGHT_M,
        authority: authority.values.iter().any(|&share| share < 1.0).then_some(authority),
    });
    let inland = waters.index.touching(grid.bounds().padded(REACH_M)).into_iter().filter_map(move |index| {
        let body = &waters.bodies[index];
        let (reach_m, bank_m) =
            if body.kind == AreaKind::Pool { (POOL_REACH_M, 0.0) } else { (REACH_M, BANK_HEIGHT_M) };
        let (columns, rows) = grid.within(body.bounds.padded(reach_m));
        if body.bounds.size().max_element() < grid.cell_m() || columns.is_empty() || rows.is_empty() {
            return None;
        }
        let (x, y) = (grid.x + columns.start as i64, grid.y + rows.start as i64);
        let window = Grid { x, y, width: columns.len(), height: rows.len(), ..grid };
        let region = land.atlas.region(body.area);
        let distances_m = distances_outside(window, region, &region.rings, reach_m);
        let near = distances_m.values.iter().any(|&distance_m| distance_m < reach_m as f32);
        near.then(|| Shore {
            distances_m,
            reach_m: reach_m as f32,
            level: waters.level(land, index, window),
            bank_m,
            authority: None,
        })
    });
    sea.into_iter().chain(inland)
}

fn distances_outside(grid: Grid, water: &Region, shores: &[Contour], reach_m: f64) -> Field<f32> {
    let mut distances_m = distances(grid, shores, reach_m);
    let mut mask = Mask::new(grid);
    mask.region(water);
    mask.sweep(|nodes, coverage| {
        if coverage >= OPAQUE / 2 {
            distances_m.values[nodes].fill(0.0);
        }
    });
    distances_m
}
