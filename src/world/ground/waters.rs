//! Lakes, rivers and the sea: where they lie, and at what level.

use std::sync::OnceLock;

use glam::DVec2;

use super::coast::Coast;
use super::quays::{self, QUAY_HEIGHT_M, Quay};
use super::{GROUND_SHIFT, Land};
use crate::city::AreaKind;
use crate::world::atlas::{Index, is_water};
use crate::world::raster::{Bounds, Contour, Field, Grid, Mask, Mosaic, along_segment, ramp, vectorized};

/// No water moves the ground further than this from its edge.
pub const REACH_M: f64 = 44.0;

/// 32 m cells.
const FLOW_SHIFT: i32 = 5;

/// A river's level is a mean of the DEM along it, over two boxes of this radius in cells.
const FLOW_BLUR: usize = 6;

/// Over this distance from the coast, a river comes down to the sea by up to this height.
const ESTUARY_M: f32 = 400.0;
const GREATEST_LAG_M: f32 = 10.0;

/// A lake, river or pool.
pub struct Body {
    pub area: usize,
    pub kind: AreaKind,
    pub bounds: Bounds,
    still_m: OnceLock<f32>,
}

pub enum Level {
    Still(f32),
    /// Weighted altitudes, and their weights.
    Flowing(Option<Field<[f32; 2]>>),
}

impl Level {
    /// `None` only for a river too narrow for its lattice.
    pub fn at(&self, point: DVec2) -> Option<f32> {
        match self {
            Self::Still(level_m) => Some(*level_m),
            Self::Flowing(field) => {
                let [weighted_m, weight] = field.as_ref()?.at(point);
                (weight > 0.0).then(|| weighted_m / weight)
            }
        }
    }
}

pub struct Waters {
    pub coast: Coast,
    pub bodies: Vec<Body>,
    pub index: Index,
    pub quays: Vec<Quay>,
    pub quay_index: Index,
    flows: Mosaic<[f32; 2]>,
}

impl Waters {
    pub fn new(land: &Land, cache_bytes: usize) -> Self {
        let wet = land.atlas.city.areas.iter().enumerate().filter(|(_, area)| is_water(area.kind));
        let bodies: Vec<_> = wet
            .map(|(area, wet)| Body {
                area,
                kind: wet.kind,
                bounds: Bounds::of(&wet.polygon.outer),
                still_m: OnceLock::new(),
            })
            .collect();
        let mut waters = Self {
            coast: Coast::new(land, cache_bytes / 4),
            index: Index::new(bodies.iter().map(|body| body.bounds).enumerate()),
            bodies,
            quays: Vec::new(),
            quay_index: Index::default(),
            flows: Mosaic::new(cache_bytes / 4 * 3),
        };
        waters.quays = quays::find(land, &waters);
        waters.quay_index = Index::new(waters.quays.iter().map(|quay| Bounds::of(&quay.ends)).enumerate());
        waters
    }

    /// The first lake, river or pool that a point is in.
    pub fn body_at(&self, land: &Land, point: DVec2) -> Option<usize> {
        let mut near = self.index.touching(Bounds::at(point)).into_iter();
        near.find(|&body| land.atlas.region(self.bodies[body].area).contains(point))
    }

    /// Whether the map puts a point in water.
    pub fn contains(&self, land: &Land, point: DVec2) -> bool {
        self.body_at(land, point).is_some() || (self.coast.is_near(Bounds::at(point)) && self.coast.sea.contains(point))
    }

    /// A body's level near a grid.
    pub fn level(&self, land: &Land, body: usize, grid: Grid) -> Level {
        let body = &self.bodies[body];
        match body.kind {
            AreaKind::River => self.flow(land, grid),
            _ => Level::Still(*body.still_m.get_or_init(|| self.still_level_m(land, body))),
        }
    }

    /// All rivers share one field, so they join without a step however the map has cut them up.
    fn flow(&self, land: &Land, grid: Grid) -> Level {
        let occupied = |bounds: Bounds| self.index.any(bounds.padded(2.0 * REACH_M));
        Level::Flowing(self.flows.spanning(grid, FLOW_SHIFT, &occupied, &|tile| self.build_flow(land, tile)))
    }

    fn build_flow(&self, land: &Land, tile: Grid) -> Field<[f32; 2]> {
        let grid = tile.padded(2 * FLOW_BLUR);
        let mut mask = Mask::new(grid);
        let near = self.index.touching(grid.bounds()).into_iter().map(|body| &self.bodies[body]);
        near.filter(|body| body.kind == AreaKind::River).for_each(|body| mask.region(land.atlas.region(body.area)));
        // Midstream counts most, since a coarse DEM mixes the banks into the rest.
        let weights = mask.coverage().map(|coverage| coverage * coverage);
        let wet: Vec<usize> = (0..grid.nodes()).filter(|&node| weights.values[node] > 0.0).collect();
        let points: Vec<_> = wet.iter().map(|node| grid.position(node % grid.width, node / grid.width)).collect();
        let mut weighted = Field::filled(grid, 0.0);
        let tidal = self.coast.authority(land, grid);
        for ((node, sample), point) in wet.into_iter().zip(land.sample(grid, &points)).zip(points) {
            let by_the_sea = sample.sea > 0.0 || tidal.as_ref().is_some_and(|tidal| tidal.at(point) > 0.0);
            let level_m = sample.height_m - QUAY_HEIGHT_M;
            weighted.values[node] = weights.values[node] * if by_the_sea { level_m.max(0.0) } else { level_m };
        }
        let blur = |field: Field<f32>| field.blurred(FLOW_BLUR).blurred(FLOW_BLUR);
        let to_the_sea_m = distances(tile, &self.coast.lines, ESTUARY_M.into());
        blur(weighted).zip(&blur(weights), |weighted_m, weight| [weighted_m, weight]).zip(
            &to_the_sea_m,
            |[weighted_m, weight], distance_m| {
                // The mean lags behind a river's fall, and would leave a step at its mouth.
                let lag_m = weighted_m.clamp(0.0, weight * GREATEST_LAG_M) * ramp(ESTUARY_M, 50.0, distance_m);
                [weighted_m - lag_m, weight]
            },
        )
    }

    fn still_level_m(&self, land: &Land, body: &Body) -> f32 {
        let shore = &land.atlas.city.areas[body.area].polygon.outer;
        let probes: Vec<DVec2> = shore.iter().copied().step_by(shore.len() / 48 + 1).collect();
        let sample = |&point: &DVec2| land.sample(Grid::covering(Bounds::at(point), GROUND_SHIFT), &[point])[0];
        let mut heights_m: Vec<f32> = probes.iter().map(|point| sample(point).height_m).collect();
        heights_m.sort_by(f32::total_cmp);
        if body.kind == AreaKind::Pool {
            return heights_m[heights_m.len() / 2];
        }
        // A basin that opens on the sea or a river shares its level.
        self.outlet_m(land, shore).unwrap_or(heights_m[heights_m.len() / 5] - 0.5)
    }

    fn outlet_m(&self, land: &Land, shore: &[DVec2]) -> Option<f32> {
        shore.array_windows().find_map(|&[from, to]| {
            let outside = from.midpoint(to) + (from - to).perp().normalize_or_zero() * 0.5;
            match self.body_at(land, outside) {
                Some(body) if self.bodies[body].kind == AreaKind::River => {
                    self.flow(land, Grid::covering(Bounds::at(outside), FLOW_SHIFT)).at(outside)
                }
                Some(_) => None,
                None => (self.contains(land, outside) && self.coast_rules(land, outside)).then_some(0.0),
            }
        })
    }

    fn coast_rules(&self, land: &Land, point: DVec2) -> bool {
        self.coast
            .authority(land, Grid::covering(Bounds::at(point), FLOW_SHIFT))
            .is_some_and(|field| field.at(point) > 0.5)
    }

    /// From 1 at the shore of a lake or the sea to 0 at `reach_m` from it. `None` where there is no such shore.
    pub fn shallows(&self, land: &Land, grid: Grid, reach_m: f64) -> Option<Field<f32>> {
        let near = grid.bounds().padded(reach_m);
        let bodies = self.index.touching(near).into_iter().map(|body| &self.bodies[body]);
        // Rivers are cut into pieces whose ends are no shores, and ponds are shallow all over.
        let lakes =
            bodies.filter(|body| body.kind == AreaKind::Lake && body.bounds.size().min_element() > 2.0 * reach_m);
        let shores = lakes.flat_map(|body| &land.atlas.region(body.area).rings).chain(&self.coast.lines);
        let mut edges = shores.flat_map(|shore| shore.edges_near(near)).peekable();
        edges.peek()?;
        Some(edge_distances(grid, edges, reach_m).map(|distance_m| ramp(reach_m as f32, 0.0, distance_m)))
    }
}

/// The distance to the nearest line, or `reach_m` if that is less.
pub fn distances<'a>(grid: Grid, lines: impl IntoIterator<Item = &'a Contour>, reach_m: f64) -> Field<f32> {
    let near = grid.bounds().padded(reach_m);
    edge_distances(grid, lines.into_iter().flat_map(|line| line.edges_near(near)), reach_m)
}

pub fn edge_distances(grid: Grid, edges: impl Iterator<Item = [DVec2; 2]>, reach_m: f64) -> Field<f32> {
    let mut squares_m2 = Field::filled(grid, reach_m * reach_m);
    let edges: Vec<_> = edges.collect();
    vectorized(
        #[inline(always)]
        || {
            for [from, to] in edges {
                squares_m2.splat(
                    Bounds::of(&[from, to]).padded(reach_m),
                    #[inline(always)]
                    |least_m2, node| {
                        let square_m2 = node.distance_squared(from + (to - from) * along_segment(node, from, to));
                        *least_m2 = if square_m2 < *least_m2 { square_m2 } else { *least_m2 };
                    },
                );
            }
        },
    );
    squares_m2.map(|square_m2| square_m2.sqrt() as f32)
}
