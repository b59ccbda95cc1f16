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
pub use waters::Waters;

use super::raster::{Bounds, Grid, Mix, floor};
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

    /// Altitudes at some of a grid's nodes.
    pub fn at_nodes(&self, grid: Grid, nodes: &[DVec2], surface: Surface) -> Vec<f32> {
        let relief = match self.land.spacing_m(grid.bounds()) {
            Some(_) => self.land.sample(grid, nodes),
            None => vec![Sample::default(); nodes.len()],
        };
        self.reshape(grid, nodes, &relief, surface)
    }

    /// The same, from the land's `relief` at those nodes.
    pub fn reshape(&self, grid: Grid, nodes: &[DVec2], relief: &[Sample], surface: Surface) -> Vec<f32> {
        let mut heights_m: Vec<f32> = relief.iter().map(|sample| sample.height_m).collect();
        grading::level_roads(&self.land, grid, nodes, &mut heights_m);
        banks::shape(self, grid, nodes, relief, &mut heights_m, surface);
        heights_m
    }

    /// Altitudes on the ground's triangles, with no page built. Quickest if neighbours follow one another.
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
            let triangles: Vec<_> = batch.iter().map(|&point| Triangle::under(point, GROUND_SHIFT)).collect();
            let nodes: Vec<_> = triangles.iter().flat_map(|triangle| triangle.corners).collect();
            let corners_m = self.at_nodes(Grid::covering(Bounds::of(batch), GROUND_SHIFT), &nodes, surface);
            heights_m.extend(triangles.iter().zip(corners_m.as_chunks().0).map(|(triangle, &at)| triangle.blend(at)));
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

/// Half of a lattice cell, split from south-west to north-east.
pub struct Triangle {
    pub corners: [DVec2; 3],
    shares: [f64; 2],
}

impl Triangle {
    pub fn under(point: DVec2, shift: i32) -> Self {
        let cell_m = f64::from(1 << shift);
        let cell = DVec2::from((point / cell_m).to_array().map(|at| floor(at) as f64));
        let within = point / cell_m - cell;
        let side = if within.x > within.y { DVec2::X } else { DVec2::Y };
        let corners = [cell, cell + side, cell + 1.0].map(|node| node * cell_m);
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
