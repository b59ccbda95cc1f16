//! A page's trees as records, which instance the species' meshes.

use std::ops::Range;

use glam::Vec3;

use super::{Model, color_word, random};
use crate::render::layout::RECORD_WORDS;
use crate::world::{PageKey, Tree, World};

const GROVE_SIDE_M: f64 = 32.0;

/// Neighbouring trees, which are culled together.
#[derive(Debug, Clone)]
pub struct Grove {
    /// Of a box in the render frame.
    pub centre: Vec3,
    pub half_m: Vec3,
    pub records: Range<u32>,
}

/// How far from upright a tree of this size may reach, since trees lean with the Earth's curve.
pub fn lean_m(foot: Vec3, size_m: f32) -> f32 {
    size_m * (foot.x.abs() + foot.z.abs()) * 2e-7
}

/// The middle and the half sides of a box that every species' mesh fits, with room for rounding.
pub fn tree_box(foot: Vec3, height_m: f32, radius_m: f32) -> (Vec3, Vec3) {
    let half_m = Vec3::new(radius_m * 1.5, height_m * 0.65, radius_m * 1.5);
    (foot + Vec3::Y * (height_m * 0.5), half_m + (lean_m(foot, height_m + radius_m) + 0.3))
}

/// Each record: the foot and the height; the radius turned about the vertical, the colour and kind, and a seed.
pub fn pack(world: &World, key: PageKey) -> (Model, Vec<u32>) {
    let trees = world.trees(key);
    let square = |tree: &&Tree| (tree.foot.truncate() / GROVE_SIDE_M).floor().as_ivec2().to_array();
    let mut trees = Vec::from_iter(trees.iter());
    trees.sort_by_cached_key(square);
    let patch = world.frame().patch(key.centre(), key.side_m() / 2.0);
    let record = |tree: &Tree, foot: Vec3| -> [u32; RECORD_WORDS] {
        let [x, y, z] = foot.to_array().map(f32::to_bits);
        let seed = x ^ z.rotate_left(16);
        let turn = glam::Vec2::new(random(seed) - 0.5, random(!seed) - 0.5).normalize_or(glam::Vec2::X);
        let [across, along] = (turn * tree.crown_radius_m).to_array().map(f32::to_bits);
        [x, y, z, tree.height_m.to_bits(), across, along, color_word(tree.color, tree.conifer.into()), seed]
    };
    let (mut records, mut groves) = (Vec::with_capacity(trees.len()), Vec::new());
    for grove in trees.chunk_by(|a, b| square(a) == square(b)) {
        let (first, mut min, mut max) = (records.len() as u32, Vec3::MAX, Vec3::MIN);
        for tree in grove {
            let foot = patch.to_render(tree.foot).as_vec3();
            let (centre, half_m) = tree_box(foot, tree.height_m, tree.crown_radius_m);
            (min, max) = (min.min(centre - half_m), max.max(centre + half_m));
            records.push(record(tree, foot));
        }
        groves.push(Grove {
            centre: (min + max) / 2.0,
            half_m: (max - min) / 2.0,
            records: first..records.len() as u32,
        });
    }
    (Model { groves, ..Model::default() }, records.into_flattened())
}
