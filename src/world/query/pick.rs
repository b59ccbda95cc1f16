//! What a ray of the picture meets first.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::triangle::Volume;
use super::{Against, Space, pages};
use crate::world::{Block, PageKey, Post, ROCK_LEVELS, Rock, Tree, World};

/// Rays end here: past the horizon from the greatest height that a camera can reach.
const REACH_M: f64 = 4e6;
const TREE_LEVEL: u8 = 7;
/// No tree or rock is taller or wider than this.
const TREE_REACH_M: f64 = 48.0;
/// Trees' drawn shapes are ragged and vary with distance, so a few spheroids stand in for them: the middle and the
/// half height of each as shares of the tree's height, and its radius as a share of the crown's.
const BROADLEAF: &[[f64; 3]] = &[[0.2, 0.4, 0.07], [0.62, 0.36, 0.93]];
const CONIFER: &[[f64; 3]] = &[[0.1, 0.3, 0.07], [0.24, 0.12, 0.85], [0.42, 0.2, 0.58], [0.66, 0.32, 0.3]];
/// How much nearer each rank counts as, so that of two faces in one plane the one that shows is picked.
const RANK_M: f64 = 1e-4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// In the world frame.
    pub point: DVec3,
    /// As in the id pass; `None` for the ground itself and whatever is painted on it.
    pub id: Option<u32>,
}

/// How far along a ray the things that stand on the ground count.
pub struct Sight<'a> {
    pub trees_m: f64,
    pub posts_m: f64,
    /// For a rock of a given radius.
    pub rocks_m: &'a dyn Fn(f64) -> f64,
}

impl Sight<'_> {
    pub const BARE: Self = Self { trees_m: 0.0, posts_m: 0.0, rocks_m: &|_| 0.0 };
}

impl Space {
    /// The first thing on a ray of the render frame, in which rays are straight.
    pub fn cast(&self, origin: DVec3, direction: DVec3, sight: &Sight) -> Option<Hit> {
        let Sight { trees_m: trees_within_m, posts_m: posts_within_m, rocks_m } = *sight;
        let direction = direction.normalize();
        let line = |distance_m: f64| self.world.frame().from_render(origin + direction * distance_m);
        let eye = line(0.0);
        let (mut nearby, mut outcrops) = (Nearby::default(), FxHashMap::default());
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
            if from.distance(eye) < trees_within_m {
                for (_, trees, posts) in nearby.around(&self.world, from, to) {
                    let in_trees = trees.iter().filter_map(|tree| tree_crossing(tree, from, to));
                    in_trees.for_each(|share| offer(share, Some(World::TREE_ID), 0));
                    let posts = posts.iter().filter(|post| post.foot.distance(eye) < posts_within_m);
                    let in_posts = posts.filter_map(|post| post_crossing(post, from, to));
                    in_posts.for_each(|share| offer(share, Some(World::ROAD_ID), 0));
                }
            }
            for level in ROCK_LEVELS.into_iter().filter(|&level| from.distance(eye) < rocks_m(Rock::largest_m(level))) {
                for key in pages(Volume::around(from, to, Rock::largest_m(level) * Block::REACH), level) {
                    let is_seen = |rock: &&Rock| rock.foot.distance(eye) < rocks_m(rock.downhill_m.length().into());
                    let rocks = outcrops.entry(key).or_insert_with(|| self.world.rocks(key)).iter().filter(is_seen);
                    rocks
                        .filter_map(|rock| rock.crossing(from, to))
                        .for_each(|share| offer(share, Some(World::GROUND_ID), 0));
                }
            }
            first.map(|(_, hit)| hit)
        };
        // Going out in stages keeps a near hit from asking for far pages.
        let mut start = (0.0, eye);
        while start.0 < REACH_M {
            let distance_m = 1.5 * start.0 + 64.0;
            let end = (distance_m, line(distance_m));
            let margin_m =
                if start.0 < trees_within_m.max(rocks_m(Rock::largest_m(ROCK_LEVELS[0]))) { TREE_REACH_M } else { 0.0 };
            if let Some(hit) = self.first_along(&line, [start, end], margin_m, &mut visit) {
                return Some(hit);
            }
            start = end;
        }
        None
    }
}

type Planted = (PageKey, Vec<Tree>, Vec<Post>);

/// The pages that a ray is passing, so that each is planted once.
#[derive(Default)]
struct Nearby(Vec<Planted>);

impl Nearby {
    fn around(&mut self, world: &World, from: DVec3, to: DVec3) -> &[Planted] {
        let bounds = Volume::around(from, to, TREE_REACH_M / 3.0);
        self.0.retain(|held| pages(bounds, TREE_LEVEL).any(|key| key == held.0));
        for key in pages(bounds, TREE_LEVEL) {
            if world.has_trees(key) && self.0.iter().all(|held| held.0 != key) {
                self.0.push((key, world.trees(key), world.posts(key)));
            }
        }
        &self.0
    }
}

/// The share of the way at which a segment enters a tree.
fn tree_crossing(tree: &Tree, from: DVec3, to: DVec3) -> Option<f64> {
    let scale_m = glam::Vec3::new(tree.crown_radius_m, tree.crown_radius_m, tree.height_m).as_dvec3();
    let crossing = |&[middle, half_height, radius]: &[f64; 3]| {
        spheroid_crossing(
            tree.foot + DVec3::Z * middle * scale_m.z,
            scale_m * DVec3::new(radius, radius, half_height),
            from,
            to,
        )
    };
    if tree.conifer { CONIFER } else { BROADLEAF }.iter().filter_map(crossing).reduce(f64::min)
}

/// The same for a post's pole and lamp.
fn post_crossing(post: &Post, from: DVec3, to: DVec3) -> Option<f64> {
    let radius_m = post.arm_m.length() * f64::from(Post::POLE_RADIUS);
    let pole = spheroid_crossing(post.foot, DVec3::new(radius_m * 1.2, radius_m * 1.2, post.height_m), from, to);
    let lamp =
        spheroid_crossing(post.foot + post.arm_m.extend(post.height_m), DVec3::new(3.0, 3.0, 1.5) * radius_m, from, to);
    pole.into_iter().chain(lamp).reduce(f64::min)
}

fn spheroid_crossing(centre: DVec3, radii_m: DVec3, from: DVec3, to: DVec3) -> Option<f64> {
    let (start, along) = ((from - centre) / radii_m, (to - from) / radii_m);
    let nearest = -start.dot(along) / along.length_squared();
    let share = nearest - ((1.0 - (start + along * nearest).length_squared()) / along.length_squared()).sqrt();
    (0.0..=1.0).contains(&share).then_some(share)
}
