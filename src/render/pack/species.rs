//! The meshes that trees, rocks and lamp posts instance: one unit tall along y and one in radius, from a few facets to
//! single leaves.

use std::f32::consts::TAU;

use glam::{Vec3, Vec4};

use super::clusters::Builder;
use super::{Model, random};
use crate::render::layout::class::{BARK, LAMP, POLE};
use crate::world::{Block, Post};

/// A broadleaved crown, in shares of the tree's height.
pub const CROWN_MIDDLE: f32 = 0.62;
pub const CROWN_HALF_HEIGHT: f32 = 0.38;
const CROWN: Vec3 = Vec3::new(1.0, CROWN_HALF_HEIGHT, 1.0);
const CONE_FOOT: f32 = 0.12;

/// The crown's width in pixels from which each finer mesh is used.
const DETAIL_FROM_PX: [f32; 4] = [6.0, 16.0, 45.0, 150.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Species {
    conifer: bool,
    detail: u8,
}

impl Species {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=DETAIL_FROM_PX.len() as u8).flat_map(|detail| [false, true].map(|conifer| Self { conifer, detail }))
    }

    /// Its place in [`Species::all`].
    pub fn index(conifer: bool, crown_px: f32) -> usize {
        DETAIL_FROM_PX.iter().filter(|&&from_px| crown_px >= from_px).count() * 2 + usize::from(conifer)
    }

    pub fn pack(self) -> (Model, Vec<u32>) {
        let mut shaper = Shaper { builder: Builder::after(Vec::new()), draws: 0 };
        if self.detail >= 1 {
            let sides = [3, 4, 6, 8][usize::from(self.detail) - 1];
            shaper.limb(Vec3::Y * -0.08, Vec3::Y * 0.55, [0.075, 0.04], sides);
        }
        match (self.conifer, self.detail) {
            (false, 0) => shaper.lathe(Vec3::Y * 0.45, CROWN, &[(1.25, -0.45), (1.15, 0.5)], 3, 0),
            (false, 1) => shaper.lump(Vec3::Y * CROWN_MIDDLE, 1.08, 6, 0),
            (false, 2) => shaper.broadleaf(7, 0.52, 0, 0.0),
            (false, 3) => shaper.broadleaf(16, 0.36, 22, 0.13),
            (false, _) => shaper.broadleaf(30, 0.25, 110, 0.055),
            (true, 0) => shaper.tier(CONE_FOOT, 1.0, 1.05, 4, 0),
            (true, 1) => shaper.conifer(2, 5, 0),
            (true, 2) => shaper.conifer(5, 7, 0),
            (true, 3) => shaper.conifer(9, 8, 22),
            (true, _) => shaper.conifer(14, 9, 110),
        }
        shaper.builder.finish(Vec3::ZERO)
    }
}

/// Of a lamp post, against its true one.
pub const GIRTHS: [u8; 3] = [1, 2, 4];

/// A lamp post, with its arm along x.
pub fn post(girth: u8) -> (Model, Vec<u32>) {
    let mut shaper = Shaper { builder: Builder::after(Vec::new()), draws: 0 };
    let radius = Post::POLE_RADIUS * f32::from(girth);
    let foot = radius.max(Post::POLE_RADIUS * 1.5);
    // Rings of the pole, as height and radius.
    let rings = [(-0.08, foot), (0.1, foot), (0.12, radius), (0.97, radius * 0.8), (0.975, 0.0)]
        .map(|(height, radius)| ring(Vec3::Y * height, radius, 6));
    rings.array_windows().for_each(|[below, above]| shaper.band(below, above, POLE));
    // Sections of the arm and then the housing, as reach, height and half width. The lamp is the housing's lower half.
    let section = |(reach, height, half): (f32, f32, f32)| {
        [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)]
            .map(|(up, across)| Vec4::new(reach, height + up * half * 0.2, across * half, 0.0))
    };
    let arm = if girth > 1 { 0.1 } else { 0.02 };
    let sections = [
        (0.0, 0.93, arm * 1.1),
        (0.3, 0.975, arm),
        (0.7, 0.99, arm),
        (0.8, 0.99, 0.1),
        (1.15, 0.99, 0.1),
        (1.22, 0.99, 0.0),
    ];
    for (index, [from, to]) in sections.map(section).array_windows().enumerate() {
        for (side, next) in (0..4).map(|side| (side, (side + 1) % 4)) {
            let part = if index >= 2 && side >= 2 { LAMP } else { POLE };
            shaper.builder.quad([from[side], from[next], to[next], to[side]], part);
        }
    }
    shaper.builder.finish(Vec3::ZERO)
}

pub fn block(block: Block) -> (Model, Vec<u32>) {
    let mut builder = Builder::after(Vec::new());
    for (facet, corners) in block.facets() {
        for pair in corners[1..].array_windows::<2>() {
            builder.triangle([corners[0], pair[0], pair[1]].map(|corner| corner.extend(0.0)), facet, false);
        }
    }
    builder.finish(Vec3::ZERO)
}

struct Shaper {
    builder: Builder,
    draws: u32,
}

impl Shaper {
    /// In [-1, 1).
    fn jitter(&mut self) -> f32 {
        self.draws += 1;
        random(self.draws) * 2.0 - 1.0
    }

    fn direction(&mut self) -> Vec3 {
        let rise = self.jitter();
        around(self.jitter() / 2.0) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise
    }

    /// One of the tints between the plain crown and bark.
    fn tint(&mut self) -> u32 {
        1 + ((self.jitter() + 1.0) * 14.0) as u32
    }

    /// A closed, uneven shape through rings of (radius, height), from a pole at -1 to one at 1.
    fn lathe(&mut self, centre: Vec3, scale: Vec3, rings: &[(f32, f32)], sides: usize, part: u32) {
        let place = |offset: Vec3| (centre + offset * scale).extend(0.0);
        let start = self.jitter();
        let mut below = vec![place(-Vec3::Y); sides];
        for (ring, &(radius, height)) in rings.iter().enumerate() {
            let corner = |side: usize| {
                let turn = start + (side as f32 + ring as f32 * 0.5) / sides as f32;
                place(around(turn) * radius * (1.0 + 0.14 * self.jitter()) + Vec3::Y * (height + 0.1 * self.jitter()))
            };
            let above: Vec<Vec4> = (0..sides).map(corner).collect();
            self.band(&below, &above, part);
            below = above;
        }
        self.band(&below, &vec![place(Vec3::Y); sides], part);
    }

    fn band(&mut self, below: &[Vec4], above: &[Vec4], part: u32) {
        for (side, next) in (0..below.len()).map(|side| (side, (side + 1) % below.len())) {
            for [a, b, c] in [[below[side], below[next], above[side]], [below[next], above[next], above[side]]] {
                if a != b && b != c {
                    self.builder.triangle([a, b, c], part, false);
                }
            }
        }
    }

    fn lump(&mut self, centre: Vec3, radius: f32, sides: usize, part: u32) {
        self.lathe(centre, CROWN * radius * Vec3::new(1.0, 0.92, 1.0), &[(0.93, -0.42), (0.84, 0.52)], sides, part);
    }

    fn limb(&mut self, from: Vec3, to: Vec3, radii: [f32; 2], sides: usize) {
        self.band(&ring(from, radii[0], sides), &ring(to, radii[1], sides), BARK);
    }

    /// Seen from both sides.
    fn leaf(&mut self, corners: [Vec3; 3]) {
        let ([a, b, c], part) = (corners.map(|corner| corner.extend(0.0)), self.tint());
        self.builder.triangle([a, b, c], part, false);
        self.builder.triangle([a, c, b], part, false);
    }

    fn broadleaf(&mut self, boughs: usize, bough_radius: f32, leaves: usize, leaf_size: f32) {
        let middle = Vec3::Y * CROWN_MIDDLE;
        self.lump(middle, if leaves == 0 { 0.8 } else { 0.6 }, 6, 0);
        for bough in 0..boughs {
            // A Fibonacci spiral spreads them evenly, from low on the sides to the top.
            let rise = (bough as f32 + 0.7) / boughs as f32 * 1.7 - 0.72;
            let outward = around(bough as f32 * 0.382) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise;
            let centre = middle + outward * CROWN * (1.0 - bough_radius * (0.95 + 0.3 * self.jitter()));
            if leaves == 0 {
                let part = self.tint();
                self.lump(centre, bough_radius, 5, part);
                continue;
            }
            self.lump(centre, bough_radius * 0.78, 5, 0);
            if bough < 5 {
                self.limb(Vec3::Y * 0.2, centre, [0.04, 0.015], 4);
            }
            for _ in 0..leaves {
                let stalk = centre + self.direction() * CROWN * bough_radius * (1.0 + 0.22 * self.jitter());
                let corners = [(); 3].map(|()| stalk + self.direction() * CROWN * leaf_size * 1.2);
                self.leaf(corners);
            }
        }
    }

    fn tier(&mut self, foot: f32, top: f32, radius: f32, sides: usize, part: u32) {
        let scale = Vec3::new(radius, (top - foot) / 2.0, radius);
        self.lathe(Vec3::Y * ((foot + top) / 2.0), scale, &[(1.0, -0.88)], sides, part);
    }

    fn conifer(&mut self, tiers: usize, sides: usize, sprays: usize) {
        let step = (1.0 - CONE_FOOT) / (tiers as f32 + 0.6);
        for tier in 0..tiers {
            let foot = CONE_FOOT + tier as f32 * step;
            let radius = (1.0 - foot) / (1.0 - CONE_FOOT);
            let part = if sprays == 0 { self.tint() } else { 0 };
            self.tier(foot, (foot + step * 2.2).min(1.0), radius * if sprays == 0 { 1.0 } else { 0.7 }, sides, part);
            for _ in 0..(sprays as f32 * (radius + 0.2)) as usize {
                let outward = around(self.jitter());
                let tip =
                    outward * radius * (0.9 + 0.15 * self.jitter()) + Vec3::Y * (foot + step * 0.5 * self.jitter());
                let root = tip - outward * radius * 0.45 + Vec3::Y * step * 0.6;
                let across =
                    outward.cross(Vec3::Y) * (0.7 / (sprays as f32).sqrt()) + Vec3::Y * step * 0.1 * self.jitter();
                self.leaf([tip, root + across, root - across]);
            }
        }
    }
}

fn ring(centre: Vec3, radius: f32, sides: usize) -> Vec<Vec4> {
    (0..sides).map(|side| (centre + around(side as f32 / sides as f32) * radius).extend(0.0)).collect()
}

/// A level unit vector, turning anticlockwise from above.
fn around(turns: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(turns * TAU);
    Vec3::new(cos, 0.0, -sin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mesh_fits_a_trees_box() {
        let (middle, half_m) = crate::render::pack::tree_box(Vec3::ZERO, 1000.0, 1000.0);
        for (index, (model, _)) in Species::all().map(Species::pack).chain(GIRTHS.map(post)).enumerate() {
            for cluster in model.clusters {
                let reach = (cluster.centre * 1000.0 - middle).abs() + cluster.half_m * 1000.0;
                assert!(reach.cmple(half_m).all(), "{index}: {reach}");
            }
        }
    }
}
