//! The ground's quadtree with bounds in the render frame, and the one walk that every search of it uses.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::render::bounds::{Bounds, Volume};
use crate::render::pack::{morph_targets_m, skirt_depth_m};
use crate::world::{PAGE_CELLS, PageKey, World};

/// The coarsest page that is drawn; the world has one level more, for its parent.
pub const TOP_LEVEL: u8 = 19;
/// Trees are gathered by pages of this level.
pub const WOOD_LEVEL: u8 = 8;
/// About 16 MB. A frame needs a few thousand.
const MOST_NODES: usize = 50_000;
/// Above the land around it.
const TALLEST_PEAK_M: f64 = 5000.0;
/// Before its page is built, ground is taken to lie between these, exaggeration included.
const ALTITUDES_M: [f64; 2] = [-40_000.0, 90_000.0];

pub struct Node {
    pub key: PageKey,
    /// Holds the page however it morphs, its skirts, and in all likelihood its descendants.
    pub bounds: Bounds,
    /// A point over the page's centre, and the gradients of the page's own coordinates, which run from 0 to 1.
    pub middle: DVec3,
    pub gradients: [DVec3; 2],
    pub min_m: f64,
    pub max_m: f64,
    /// No triangle's gradient is greater.
    pub steepest: f64,
    pub has_trees: OnceLock<bool>,
    pub has_rocks: OnceLock<bool>,
}

/// What a walk does with a page.
pub enum Visit {
    Skip,
    Take,
    Descend,
}

pub struct Quadtree {
    pub world: Arc<World>,
    /// Unchanged through a frame, so that threads read it with no lock.
    known: FxHashMap<PageKey, Arc<Node>>,
    fresh: Mutex<FxHashMap<PageKey, Arc<Node>>>,
}

impl Quadtree {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, known: FxHashMap::default(), fresh: Mutex::default() }
    }

    /// Call between frames.
    pub fn settle(&mut self) {
        if self.known.len() > MOST_NODES {
            self.known.clear();
        }
        self.known.extend(self.fresh.get_mut().unwrap_or_else(PoisonError::into_inner).drain());
    }

    /// The pages within reach of a place whose ground may touch the volume. None is built to find out.
    pub fn roots(&self, centre: DVec2, reach_m: f64, volume: &Volume) -> Vec<PageKey> {
        let level = ((reach_m as u64 / 2).max(1).ilog2() as u8 + 1).clamp(WOOD_LEVEL + 4, TOP_LEVEL);
        // The projection holds out to a quarter of the way round the Earth.
        let limit = DVec2::splat(9e6);
        let [first, last] =
            [centre - reach_m, centre + reach_m].map(|end| PageKey::containing(end.clamp(-limit, limit), level));
        let keys = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| PageKey { level, x, y }));
        keys.filter(|key| volume.touches(&self.around(*key, ALTITUDES_M[0], ALTITUDES_M[1]))).collect()
    }

    /// The pages that `visit` takes, in an order that depends only on which they are. It sees only those whose bounds
    /// are `wanted`, and a page is not even built unless its quarter of its parent's are.
    pub fn walk(
        &self,
        keys: &[PageKey],
        wanted: &(impl Fn(&Bounds) -> bool + Sync),
        visit: &(impl Fn(&Node) -> Visit + Sync),
    ) -> Vec<Arc<Node>> {
        let mut taken = Vec::new();
        self.walk_into(keys, wanted, visit, &mut taken);
        taken
    }

    fn walk_into(
        &self,
        keys: &[PageKey],
        wanted: &(impl Fn(&Bounds) -> bool + Sync),
        visit: &(impl Fn(&Node) -> Visit + Sync),
        taken: &mut Vec<Arc<Node>>,
    ) {
        let below = |node: &Arc<Node>, taken: &mut Vec<Arc<Node>>| match wanted(&node.bounds).then(|| visit(node)) {
            None | Some(Visit::Skip) => {}
            Some(Visit::Descend) if node.key.level > 0 => {
                let may_be_wanted =
                    |child: &PageKey| wanted(&node.bounds.quarter([child.x & 1 == 1, child.y & 1 == 1]));
                self.walk_into(
                    &Vec::from_iter(node.key.children().into_iter().filter(may_be_wanted)),
                    wanted,
                    visit,
                    taken,
                );
            }
            Some(Visit::Take | Visit::Descend) => taken.push(node.clone()),
        };
        // Only building pages is worth other threads' while.
        if keys.iter().all(|key| self.known.contains_key(key)) {
            return keys.iter().for_each(|key| below(&self.known[key], taken));
        }
        taken.par_extend(keys.par_iter().flat_map_iter(|key| {
            let fresh = || self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
            let found = self.known.get(key).cloned().or_else(|| fresh().get(key).cloned());
            let node = found.unwrap_or_else(|| {
                let node = Arc::new(self.node(*key));
                fresh().insert(*key, node.clone());
                node
            });
            let mut taken = Vec::new();
            below(&node, &mut taken);
            taken
        }));
    }

    fn node(&self, key: PageKey) -> Node {
        let page = self.world.ground_page(key);
        let widen = |(min, max): (f32, f32), height_m: f32| (min.min(height_m), max.max(height_m));
        let (min_m, max_m) = morph_targets_m(&self.world, key).into_iter().fold((page.min_m, page.max_m), widen);
        let cell_m = key.side_m() / PAGE_CELLS as f64;
        // Finer pages find peaks and pits that this one smooths away. A large cell can hide a whole mountain.
        let hidden_m = (cell_m * (cell_m / 128.0).clamp(0.25, 1.0)).min(TALLEST_PEAK_M);
        let margin_m = f64::from(max_m - min_m) * 0.25 + hidden_m;
        let (min_m, max_m) = (f64::from(min_m) - margin_m, f64::from(max_m) + margin_m);
        let rows = page.heights_m.as_chunks::<{ PAGE_CELLS + 1 }>().0;
        let eastward = rows.iter().map(|row| largest_step(row, &row[1..])).fold(0.0, f32::max);
        let northward = largest_step(&page.heights_m, &page.heights_m[PAGE_CELLS + 1..]);
        let steepest = DVec2::new(eastward.into(), northward.into()).length() / cell_m;
        let lowest_m = min_m.min(min_m + margin_m - skirt_depth_m(key, &page));
        let at = |offset: DVec2| self.world.frame().to_render((key.centre() + offset).extend((min_m + max_m) / 2.0));
        let sides = [DVec2::X, DVec2::Y].map(|axis| at(axis * key.side_m() / 2.0) - at(axis * key.side_m() / -2.0));
        let (middle, gradients) = (at(DVec2::ZERO), sides.map(|side| side / side.length_squared()));
        Node {
            key,
            middle,
            gradients,
            bounds: self.around(key, lowest_m, max_m),
            min_m: page.min_m.into(),
            max_m,
            steepest,
            has_trees: OnceLock::new(),
            has_rocks: OnceLock::new(),
        }
    }

    fn around(&self, key: PageKey, min_m: f64, max_m: f64) -> Bounds {
        let corner = key.corner();
        Bounds::around(
            self.world.frame(),
            corner.extend(min_m),
            DVec3::new(corner.x + key.side_m(), corner.y + key.side_m(), max_m),
        )
    }
}

fn largest_step(from_m: &[f32], to_m: &[f32]) -> f32 {
    // The bits of floats that are not negative are in their order, and unlike floats they reduce in vectors.
    f32::from_bits(from_m.iter().zip(to_m).map(|(from_m, to_m)| (to_m - from_m).abs().to_bits()).fold(0, u32::max))
}
