//! The pages of trees, rocks and lamp posts that a view or a shadow page needs.

use super::quadtree::{Node, Quadtree, Visit, WOOD_LEVEL};
use crate::render::bounds::Bounds;
use crate::render::layout::{POSTS_FADE_M, ROCKS_FADE, TREES_FADE_M};
use crate::render::pack::ModelKey;
use crate::world::{Block, PageKey, ROCK_LEVELS, Rock};

const TALLEST_TREE_M: f64 = 60.0;
const WIDEST_CROWN_M: f64 = 20.0;

/// Whether a pixel this wide shows any of them.
pub fn any_shown(pixel_m: f64, rocks_coarser: f32) -> bool {
    pixel_m < last_pixel_m(ROCK_LEVELS[0], rocks_coarser).max(TREES_FADE_M[1].into())
}

/// Of the rocks of a level.
fn last_pixel_m(level: u8, coarser: f32) -> f64 {
    Rock::largest_m(level) * f64::from(ROCKS_FADE[1]) / f64::from(coarser)
}

/// Those whose bounds are `wanted`, and whose finest pixel there shows them. For rocks it counts as so much coarser.
pub fn standing(
    quadtree: &Quadtree,
    roots: &[PageKey],
    wanted: impl Fn(&Bounds) -> bool + Sync,
    pixel_m: impl Fn(&Bounds) -> f64 + Sync,
    rocks_coarser: f32,
) -> Vec<(ModelKey, Bounds)> {
    let world = &quadtree.world;
    let pages = |roots: &[PageKey],
                 level,
                 [height_m, reach_m, last_pixel_m]: [f64; 3],
                 has_any: &(dyn Fn(&Node) -> bool + Sync)| {
        let is_shown = |bounds: Bounds| pixel_m(&bounds) < last_pixel_m && wanted(&bounds);
        let visit = |node: &Node| match has_any(node) {
            false => Visit::Skip,
            true if node.key.level == level => Visit::Take,
            true => Visit::Descend,
        };
        let nodes = quadtree.walk(roots, &|bounds| is_shown(bounds.grown(height_m, reach_m)), &visit);
        Vec::from_iter(nodes.iter().map(|node| (node.key, node.bounds.grown(height_m, reach_m))))
    };
    let mut found = Vec::new();
    let has_trees = |node: &Node| *node.has_trees.get_or_init(|| world.has_trees(node.key));
    let sizes_m = [TALLEST_TREE_M, WIDEST_CROWN_M, TREES_FADE_M[1].into()];
    for (page, bounds) in pages(roots, WOOD_LEVEL, sizes_m, &has_trees) {
        found.push((ModelKey::Trees(page), bounds));
        found.extend((pixel_m(&bounds) < POSTS_FADE_M[1].into()).then_some((ModelKey::Posts(page), bounds)));
    }
    // Small rocks lie only where large ones may.
    let (mut rocky, has_rocks) =
        (roots.to_vec(), |node: &Node| *node.has_rocks.get_or_init(|| world.has_rocks(node.key)));
    for level in ROCK_LEVELS {
        let reach_m = Rock::largest_m(level) * Block::REACH;
        let pages = pages(&rocky, level, [reach_m, reach_m, last_pixel_m(level, rocks_coarser)], &has_rocks);
        rocky = pages.iter().map(|page| page.0).collect();
        found.extend(pages.into_iter().map(|(page, bounds)| (ModelKey::Rocks(page), bounds)));
    }
    found
}
