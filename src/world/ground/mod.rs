//! The one height function: the DEM, bare earth under towns, roads levelled across, and water with its banks.

mod banks;
mod coast;
mod grading;
mod land;
mod quays;
mod sprawl;
mod survey;
mod waters;

use glam::DVec2;
pub use land::Land;
pub use quays::{QUAY_DEPTH_M, QUAY_HEIGHT_M, Quay};
pub use survey::Survey;
pub use waters::{REACH_M as BANK_REACH_M, Waters};

use self::banks::Banks;
use self::grading::Shelves;
use super::raster::{Bounds, Field, Grid, Mix, floor};
use super::{GROUND_LEVEL, PAGE_CELLS};
use crate::terrain::Sample;

/// The lattice whose triangles are the ground.
pub const GROUND_SHIFT: i32 = GROUND_LEVEL as i32 - PAGE_CELLS.ilog2() as i32;

/// Scattered points are taken in runs about this wide, which bounds the rasters made for them.
const BATCH_M: f64 = 400.0;

/// Behind a quay's wall the ground dips to the water, hidden by the quay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    Ground,
    QuayTop,
}

pub struct Ground {
    pub land: Land,
    pub waters: Waters,
}

impl Ground {
    pub fn new(land: Land, cache_bytes: usize) -> Self {
        Self { waters: Waters::new(&land, cache_bytes), land }
    }

    /// Altitudes at all of a grid's nodes.
    pub fn heights_m(&self, grid: Grid) -> Vec<f32> {
        let nodes = grid.positions();
        let relief = match self.land.spacing_m(grid.bounds()) {
            Some(_) => self.land.sample_nodes(grid, &nodes),
            None => vec![Sample::default(); nodes.len()],
        };
        Works::near(self, grid).apply(&nodes, &relief, Surface::Ground)
    }

    /// The same, from the land's `relief`.
    pub fn reshape(&self, relief: &Field<Sample>, surface: Surface) -> Field<f32> {
        let grid = relief.grid;
        Field { grid, values: Works::near(self, grid).apply(&grid.positions(), &relief.values, surface) }
    }

    /// Altitudes of the ground, with no page built. Quickest if neighbours follow one another.
    ///
    /// Where a coarse DEM is left as it is, they are read from it, and so may miss the triangles by a few centimetres.
    pub fn at_points(&self, points: &[DVec2], surface: Surface) -> Vec<f64> {
        let mut heights_m = Vec::with_capacity(points.len());
        while let Some(&first) = points.get(heights_m.len()) {
            let rest = &points[heights_m.len()..];
            let mut bounds = Bounds::at(first);
            let fits = |&&point: &&DVec2| {
                bounds = bounds.union(Bounds::at(point));
                bounds.size().max_element() <= BATCH_M
            };
            let batch = &rest[..rest.iter().take_while(fits).count().max(1)];
            let grid = Grid::covering(Bounds::of(batch), GROUND_SHIFT);
            let works = Works::near(self, grid);
            let is_fine = self.land.spacing_m(grid.bounds()).is_some_and(|spacing_m| spacing_m < survey::FINE_DEM_M);
            let triangles: Vec<_> = batch
                .iter()
                .map(|&point| (is_fine || works.reach(point)).then(|| Triangle::under(point, GROUND_SHIFT)))
                .collect();
            let mut nodes = Vec::with_capacity(batch.len());
            for (triangle, point) in triangles.iter().zip(batch) {
                nodes.extend_from_slice(
                    triangle.as_ref().map_or(std::slice::from_ref(point), |triangle| &triangle.corners),
                );
            }
            let (nodes_m, mut next) = (works.apply(&nodes, &self.land.sample(grid, &nodes), surface), 0);
            for triangle in triangles {
                let at = |corner: usize| nodes_m[next + corner];
                heights_m
                    .push(triangle.as_ref().map_or(at(0).into(), |triangle| triangle.blend([at(0), at(1), at(2)])));
                next += if triangle.is_some() { 3 } else { 1 };
            }
        }
        heights_m
    }

    /// Whether roads or banks show in a grid's slopes, given the land's `steepest` slope there.
    pub fn is_reshaped(&self, grid: Grid, steepest: f32) -> bool {
        let near = grid.bounds().padded(waters::REACH_M);
        let banks = || self.waters.index.any(near) || self.waters.coast.crosses(near);
        let roads =
            || steepest > grading::CROSSFALL[0] && self.land.atlas.lines.any(grid.bounds().padded(grading::REACH_M));
        (grid.shift <= grading::COARSEST_SHIFT && roads()) || (grid.shift <= grading::COARSEST_SHIFT + 1 && banks())
    }
}

/// What roads and water do to the land on one grid.
struct Works {
    shelves: Option<Shelves>,
    banks: Banks,
}

impl Works {
    fn near(ground: &Ground, grid: Grid) -> Self {
        Self { shelves: Shelves::near(&ground.land, grid), banks: Banks::near(ground, grid) }
    }

    fn reach(&self, point: DVec2) -> bool {
        self.shelves.as_ref().is_some_and(|shelves| shelves.reach(point)) || self.banks.reach(point)
    }

    fn apply(&self, nodes: &[DVec2], relief: &[Sample], surface: Surface) -> Vec<f32> {
        let mut heights_m: Vec<f32> = relief.iter().map(|sample| sample.height_m).collect();
        self.shelves.iter().for_each(|shelves| shelves.level(nodes, &mut heights_m));
        self.banks.shape(nodes, relief, &mut heights_m, surface);
        heights_m
    }
}

/// Half of a lattice cell, split from south-west to north-east.
pub struct Triangle {
    pub corners: [DVec2; 3],
    shares: [f64; 2],
}

impl Triangle {
    pub fn under(point: DVec2, shift: i32) -> Self {
        let cell_m = f64::from(1 << shift);
        let cell = DVec2::new(floor(point.x / cell_m) as f64, floor(point.y / cell_m) as f64);
        let within = point / cell_m - cell;
        let side = if within.x > within.y { DVec2::X } else { DVec2::Y };
        let corners = [cell * cell_m, (cell + side) * cell_m, (cell + 1.0) * cell_m];
        Self { corners, shares: [within.max_element(), within.min_element()] }
    }

    pub fn blend(&self, corners_m: [f32; 3]) -> f64 {
        let [first, side, last] = corners_m.map(f64::from);
        first + (side - first) * self.shares[0] + (last - side) * self.shares[1]
    }
}

/// `from` moved `share` of the way to `to`, and exactly `to` at the end, so that water is exactly level.
fn towards(from: f32, to: f32, share: f32) -> f32 {
    to.mix(from, 1.0 - share)
}
