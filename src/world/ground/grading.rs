//! Roads on slopes, levelled from side to side with a cutting above and a bank below.

use glam::DVec2;

use super::{GROUND_SHIFT, Land};
use crate::world::atlas::{is_road, subdivided};
use crate::world::raster::{Bounds, Field, Grid, Mix, ease};

/// The level shelf is this much wider than the road, so that the triangles under its edges are level too.
const SHOULDER_M: f64 = 1.8;
const SIDE_SLOPE_M: f64 = 7.0;

/// No road moves the ground further than this from its edge.
pub const REACH_M: f64 = SHOULDER_M + SIDE_SLOPE_M;

/// Coarser lattices cannot hold a shelf.
pub const COARSEST_SHIFT: i32 = GROUND_SHIFT + 1;

const PIECE_M: f64 = 18.0;

/// Only this much of a road is levelled.
const WIDEST_ROAD_M: f64 = 60.0;

/// Roads that lean less than the first are left as they are, which spares flat cities the work.
pub const CROSSFALL: [f32; 2] = [0.035, 0.07];

struct Piece {
    ends: [DVec2; 2],
    half_width_m: f64,
}

/// For each node: weighted altitudes of the roads near it, their weights, and how far the ground follows them.
pub struct Shelves(Field<[f64; 3]>);

impl Shelves {
    /// `None` where no road leans.
    pub fn near(land: &Land, grid: Grid) -> Option<Self> {
        let near = grid.bounds().padded(REACH_M);
        if grid.shift > COARSEST_SHIFT || !land.atlas.lines.any(near) {
            return None;
        }
        let [east, north] = land.slopes(Grid::covering(near.padded(WIDEST_ROAD_M), GROUND_SHIFT));
        east.values
            .iter()
            .zip(&north.values)
            .find(|&(east, north)| east * east + north * north > CROSSFALL[0] * CROSSFALL[0])?;
        let lean = |piece: Piece| {
            let [from, to] = piece.ends;
            let slope = DVec2::new(east.at(from).into(), north.at(from).into());
            let strength =
                ease(CROSSFALL[0], CROSSFALL[1], (to - from).normalize_or_zero().perp_dot(slope).abs() as f32);
            (strength > 0.0).then_some((piece, strength))
        };
        let pieces: Vec<_> = pieces_near(land, near).into_iter().filter_map(lean).collect();
        let ends: Vec<DVec2> = pieces.iter().flat_map(|(piece, _)| piece.ends).collect();
        ends.first()?;
        let samples = land.sample(Grid::covering(Bounds::of(&ends), GROUND_SHIFT), &ends);
        let mut sums = Field::filled(grid, [0.0; 3]);
        for ((piece, strength), [from, to]) in pieces.iter().zip(samples.as_chunks().0) {
            piece.add_to(&mut sums, [from.height_m, to.height_m], *strength);
        }
        Some(Self(sums))
    }

    /// Whether the ground may be moved about a point.
    pub fn reach(&self, point: DVec2) -> bool {
        self.0.nearest(point)[1] > 0.0
    }

    pub fn level(&self, nodes: &[DVec2], heights_m: &mut [f32]) {
        for (&node, height_m) in nodes.iter().zip(heights_m) {
            let [weighted_m, weight, share] = self.0.nearest(node);
            if weight > 0.0 {
                *height_m = height_m.mix((weighted_m / weight) as f32, share as f32);
            }
        }
    }
}

fn pieces_near(land: &Land, bounds: Bounds) -> Vec<Piece> {
    let lines = land.atlas.lines.touching(bounds).into_iter().map(|line| &land.atlas.city.lines[line]);
    let mut pieces = Vec::new();
    for line in lines.filter(|line| is_road(line.kind) && !line.bridge) {
        let half_width_m = line.width_m.min(WIDEST_ROAD_M) / 2.0;
        let near = |ends: &&[DVec2; 2]| Bounds::of(*ends).padded(half_width_m).touches(bounds);
        for &edge in line.points.array_windows().filter(near) {
            let points = subdivided(edge, PIECE_M);
            pieces.extend(points.array_windows().filter(near).map(|&ends| Piece { ends, half_width_m }));
        }
    }
    pieces
}

impl Piece {
    fn add_to(&self, sums: &mut Field<[f64; 3]>, [from_m, to_m]: [f32; 2], strength: f32) {
        let ([from, to], reach_m) = (self.ends, self.half_width_m + REACH_M);
        let per_m = (to - from) / from.distance_squared(to).max(1e-6);
        sums.splat(Bounds::of(&self.ends).padded(reach_m), |[weighted_m, weights, most], node| {
            let along = (node - from).dot(per_m);
            let distance_m2 = node.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)));
            if distance_m2 < reach_m * reach_m {
                let share = f64::from(strength * ease(0.0, SIDE_SLOPE_M as f32, (reach_m - distance_m2.sqrt()) as f32));
                // The nearest road wins between hairpins. A piece's grade runs on past its ends, or there would be steps.
                let weight = share * share / (4.0 + distance_m2);
                *weighted_m += weight * f64::from(from_m.mix(to_m, along as f32));
                (*weights, *most) = (*weights + weight, most.max(share));
            }
        });
    }
}
