//! A page's trees as records, which instance the species' meshes.

use super::{Model, color_word, random};
use crate::render::layout::RECORD_WORDS;
use crate::world::{PageKey, Tree, World};

/// Each record: the foot and the height; the radius turned about the vertical, the colour and kind, and a seed.
pub fn pack(world: &World, key: PageKey) -> (Model, Vec<u32>) {
    let trees = world.trees(key);
    let patch = world.frame().patch(key.centre(), key.side_m() / 2.0);
    let record = |tree: &Tree| -> [u32; RECORD_WORDS] {
        let [x, y, z] = patch.to_render(tree.foot).as_vec3().to_array().map(f32::to_bits);
        let seed = x ^ z.rotate_left(16);
        let turn = glam::Vec2::new(random(seed) - 0.5, random(!seed) - 0.5).normalize_or(glam::Vec2::X);
        let [across, along] = (turn * tree.crown_radius_m).to_array().map(f32::to_bits);
        [x, y, z, tree.height_m.to_bits(), across, along, color_word(tree.color, tree.conifer.into()), seed]
    };
    (Model { trees: trees.len() as u32, ..Model::default() }, trees.iter().flat_map(record).collect())
}
