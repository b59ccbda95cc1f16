//! A page's trees, rocks and lamp posts as records, which instance the species' meshes.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use super::{Model, color_word, random};
use crate::render::layout::{RECORD_WORDS, ROCK_MARK};
use crate::world::{PageKey, Post, Rock, Tree, World};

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

/// Each record: the foot and the height; the radius turned about the vertical; the colour, kind and lamplight; a seed.
pub fn pack(world: &World, key: PageKey) -> (Model, Vec<u32>) {
    let patch = world.frame().patch(key.centre(), key.side_m() / 2.0);
    let record = |tree: &Tree| {
        let [x, y, z] = patch.to_render(tree.foot).as_vec3().to_array().map(f32::to_bits);
        let seed = x ^ z.rotate_left(16);
        let turn = Vec2::new(random(seed) - 0.5, random(!seed) - 0.5).normalize_or(Vec2::X);
        let [across, along] = (turn * tree.crown_radius_m).to_array().map(f32::to_bits);
        let finish = color_word(tree.color, u8::from(tree.conifer) | ((tree.lamplight * 127.0) as u8) << 1);
        (tree.foot, [x, y, z, tree.height_m.to_bits(), across, along, finish, seed & !ROCK_MARK])
    };
    in_groves(world.trees(key).iter().map(record).collect())
}

/// As a tree's, with the arm for a radius and the light for a colour.
pub fn pack_posts(world: &World, key: PageKey) -> (Model, Vec<u32>) {
    let patch = world.frame().patch(key.centre(), key.side_m() / 2.0);
    let record = |post: &Post| {
        let foot = patch.to_render(post.foot);
        let arm_m = (patch.to_render(post.foot + post.arm_m.extend(0.0)) - foot).as_vec3();
        let [x, y, z, height] = foot.extend(post.height_m).as_vec4().to_array().map(f32::to_bits);
        let light = color_word(post.light.map(|light| (light.sqrt() * 255.0) as u8), 0);
        (post.foot, [x, y, z, height, arm_m.x.to_bits(), arm_m.z.to_bits(), light, 0])
    };
    in_groves(world.posts(key).iter().map(record).collect())
}

/// As a tree's, with the block for a colour, and how the ground meets it for a seed.
pub fn pack_rocks(world: &World, key: PageKey) -> (Model, Vec<u32>) {
    let patch = world.frame().patch(key.centre(), key.side_m() / 2.0);
    let record = |rock: &Rock| {
        let foot = patch.to_render(rock.foot);
        let radius_m = (patch.to_render(rock.foot + rock.downhill_m.as_dvec2().extend(0.0)) - foot).as_vec3();
        let [x, y, z] = foot.as_vec3().to_array().map(f32::to_bits);
        let [ground, fall] = rock.buried.map(|share| u32::from((share * 255.0) as u8));
        let (block, setting) = (rock.block.0.into(), ROCK_MARK | fall << 8 | ground);
        (rock.foot, [x, y, z, rock.height_m.to_bits(), radius_m.x.to_bits(), radius_m.z.to_bits(), block, setting])
    };
    in_groves(world.rocks(key).iter().map(record).collect())
}

/// Records come with their feet in the world frame.
fn in_groves(mut placed: Vec<(DVec3, [u32; RECORD_WORDS])>) -> (Model, Vec<u32>) {
    let square = |(foot, _): &(DVec3, _)| (foot.truncate() / GROVE_SIDE_M).floor().as_ivec2().to_array();
    placed.sort_by_cached_key(square);
    let (mut records, mut groves) = (Vec::with_capacity(placed.len()), Vec::new());
    for grove in placed.chunk_by(|a, b| square(a) == square(b)) {
        let (first, mut min, mut max) = (records.len() as u32, Vec3::MAX, Vec3::MIN);
        for (_, record) in grove {
            let [x, y, z, height_m, across_m, along_m, ..] = record.map(f32::from_bits);
            let (centre, half_m) = tree_box(Vec3::new(x, y, z), height_m, Vec2::new(across_m, along_m).length());
            (min, max) = (min.min(centre - half_m), max.max(centre + half_m));
            records.push(*record);
        }
        groves.push(Grove {
            centre: (min + max) / 2.0,
            half_m: (max - min) / 2.0,
            records: first..records.len() as u32,
        });
    }
    (Model { groves, ..Model::default() }, records.into_flattened())
}
