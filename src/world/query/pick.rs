//! What a ray of the picture meets first.

use glam::DVec3;

use super::triangle::Volume;
use super::{Against, Space, pages};
use crate::world::{Tree, World};

/// Rays end here: past the horizon from the greatest height that a camera can reach.
const REACH_M: f64 = 4e6;
const TREE_LEVEL: u8 = 7;
/// No tree is taller or wider than this.
const TREE_REACH_M: f64 = 64.0;
/// How much nearer each rank counts as, so that of two faces in one plane the one that shows is picked.
const RANK_M: f64 = 1e-4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// In the world frame.
    pub point: DVec3,
    /// As in the id pass; `None` for the ground and whatever is painted on it.
    pub id: Option<u32>,
}

impl Space {
    /// The first thing on a ray of the render frame, in which rays are straight.
    pub fn cast(&self, origin: DVec3, direction: DVec3, with_trees: bool) -> Option<Hit> {
        let direction = direction.normalize();
        let line = |distance_m: f64| self.world.frame().from_render(origin + direction * distance_m);
        let margin_m = if with_trees { TREE_REACH_M } else { 0.0 };
        let mut trees = TreesNearby::default();
        let mut visit = |from: DVec3, to: DVec3| {
            let mut first: Option<(f64, Hit)> = None;
            let mut offer = |share: f64, id: Option<u32>, rank: u8| {
                let order_m = share * from.distance(to) - f64::from(rank) * RANK_M;
                if first.is_none_or(|(best_m, _)| order_m < best_m) {
                    first = Some((order_m, Hit { point: from.lerp(to, share), id }));
                }
            };
            self.each_triangle(Volume::around(from, to, 1e-6), Against::Everything, |triangle| {
                if let Some(share) = triangle.crossing(from, to).filter(|_| triangle.normal().dot(to - from) < 0.0) {
                    offer(share, triangle.id, triangle.rank);
                }
            });
            if with_trees {
                let crossings = trees.around(&self.world, from, to).filter_map(|tree| crown_crossing(tree, from, to));
                crossings.for_each(|share| offer(share, Some(World::TREE_ID), 0));
            }
            first.map(|(_, hit)| hit)
        };
        // Doubling keeps a near hit from asking for far pages.
        let mut start = (0.0, line(0.0));
        while start.0 < REACH_M {
            let distance_m = 2.0 * start.0 + 64.0;
            let end = (distance_m, line(distance_m));
            if let Some(hit) = self.first_along(&line, [start, end], margin_m, &mut visit) {
                return Some(hit);
            }
            start = end;
        }
        None
    }
}

/// The trees of the pages that a ray is passing, so that each page is planted once.
#[derive(Default)]
struct TreesNearby(Vec<(crate::world::PageKey, Vec<Tree>)>);

impl TreesNearby {
    fn around(&mut self, world: &World, from: DVec3, to: DVec3) -> impl Iterator<Item = &Tree> {
        let bounds = Volume::around(from, to, TREE_REACH_M / 4.0);
        self.0.retain(|(held, _)| pages(bounds, TREE_LEVEL).any(|key| key == *held));
        for key in pages(bounds, TREE_LEVEL) {
            if world.has_trees(key) && self.0.iter().all(|(held, _)| *held != key) {
                self.0.push((key, world.trees(key)));
            }
        }
        self.0.iter().flat_map(|(_, trees)| trees)
    }
}

/// The share of the way at which a segment enters a tree's crown, taken as an ellipsoid.
fn crown_crossing(tree: &Tree, from: DVec3, to: DVec3) -> Option<f64> {
    let (height_m, radius_m) = (f64::from(tree.height_m), f64::from(tree.crown_radius_m));
    let radii_m = DVec3::new(radius_m, radius_m, 0.38 * height_m);
    let start = (from - tree.foot - DVec3::Z * (height_m - radii_m.z)) / radii_m;
    let along = (to - from) / radii_m;
    let nearest = -start.dot(along) / along.length_squared();
    let share = nearest - ((1.0 - (start + along * nearest).length_squared()) / along.length_squared()).sqrt();
    (0.0..=1.0).contains(&share).then_some(share)
}
