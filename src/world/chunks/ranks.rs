//! Which of a building's parts shows where two share a plane. Parts of equal rank would flicker through each other.

use glam::DVec2;

use crate::city::Solid;
use crate::world::raster::Bounds;

const RANKS: usize = 8;
/// Faces closer than this are in one plane.
const FLUSH_M: f64 = 0.1;
/// Pairs of parts and of walls that one building may compare, which keeps the time linear.
const MOST_COMPARISONS: usize = 200_000;

/// They count up from `first`, passing over any that an earlier part in the same plane has.
pub fn ranks(solids: &[Solid], first: usize) -> Vec<u8> {
    let mut ranks: Vec<u8> = (first..first + solids.len()).map(|rank| (rank % RANKS) as u8).collect();
    if solids.len() <= RANKS {
        return ranks;
    }
    let bounds: Vec<_> = solids.iter().map(|solid| Bounds::of(&solid.plan.outer)).collect();
    let mut left = MOST_COMPARISONS;
    let mut afford = |comparisons: usize| {
        left = left.saturating_sub(comparisons);
        left > 0
    };
    for (number, solid) in solids.iter().enumerate() {
        let mut is_free = |rank: &u8| {
            let rivals = (0..number).filter(|other| ranks[*other] == *rank && bounds[*other].touches(bounds[number]));
            let walls = |solid: &Solid| solid.plan.outer.len();
            !afford(number / RANKS)
                || !rivals
                    .map(|other| &solids[other])
                    .any(|other| afford(walls(solid) * walls(other)) && share_a_plane(solid, other))
        };
        let own = ranks[number];
        ranks[number] = (own..own + RANKS as u8).map(|rank| rank % RANKS as u8).find(&mut is_free).unwrap_or(own);
    }
    ranks
}

fn share_a_plane(a: &Solid, b: &Solid) -> bool {
    let side_by_side = a.min_height_m < b.height_m && b.min_height_m < a.height_m;
    let flush = || outer_walls(a).any(|wall| outer_walls(b).any(|other| overlap(wall, other)));
    (a.height_m - b.height_m).abs() < FLUSH_M || (side_by_side && flush())
}

fn outer_walls(solid: &Solid) -> impl Iterator<Item = (DVec2, DVec2)> {
    solid.plan.sides().take(solid.plan.outer.len())
}

/// Whether two walls face the same way along a stretch of one line.
fn overlap((from, to): (DVec2, DVec2), (other_from, other_to): (DVec2, DVec2)) -> bool {
    let (along, length_m) = (to - from).normalize_and_length();
    let [start, end] =
        [other_from, other_to].map(|point| DVec2::new(along.dot(point - from), along.perp_dot(point - from)));
    start.y.abs().max(end.y.abs()) < FLUSH_M && start.x.max(0.0) + FLUSH_M < end.x.min(length_m)
}
