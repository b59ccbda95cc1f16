//! The shapes of rocks: convex blocks, cut by planes whose normals the shader can work out again.

use std::sync::LazyLock;

use glam::{DVec3, Vec3};

use crate::lanes::{Lanes, Scalar, U, V3, hash};
use crate::world::raster::{self, unit};

/// One unit tall along y, and about one in radius, with its face towards x.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(pub u8);

/// Two bits each for x and z, from -1 to 1, and one for y. These are the four sides, the top, and bevels between them.
const FACETS: [u32; 14] = [4, 6, 1, 9, 21, 0, 8, 2, 10, 22, 17, 25, 18, 26];

/// The outward direction of one of a block's facets, where its height counts as two units.
#[inline(always)]
pub fn facet_normal<L: Lanes>(block: U<L>, facet: U<L>) -> V3<L> {
    let luck = hash(hash((block << 5) + facet + 1));
    let askew = V3::new(luck.field(8, 8), luck.field(16, 8), luck.field(24, 8)) * (1.0 / 255.0) - block.0.v3([0.5; 3]);
    V3::new(facet.field(0, 2) - 1.0, facet.field(4, 1) * 1.1 + 0.3, facet.field(2, 2) - 1.0) + askew * 0.6
}

/// A point is inside where its product with each normal is less than the offset. The last is the floor.
type Planes = [(DVec3, f64); FACETS.len() + 1];

static PLANES: LazyLock<Vec<Planes>> = LazyLock::new(|| (0..Block::COUNT).map(|number| Block(number).hewn()).collect());

impl Block {
    pub const COUNT: u8 = 16;

    /// No corner is further from the axis.
    pub const REACH: f64 = 1.4;

    pub fn numbered(number: u32) -> Self {
        Self(number as u8 % Self::COUNT)
    }

    /// Each facet's name and corners, anticlockwise from outside. The floor is left out.
    pub fn facets(self) -> impl Iterator<Item = (u32, Vec<Vec3>)> {
        facets(PLANES[usize::from(self.0)])
    }

    /// The share of the way at which a segment enters it.
    pub fn crossing(self, from: DVec3, to: DVec3) -> Option<f64> {
        let (mut enters, mut leaves) = (f64::MIN, 1.0_f64);
        for (normal, offset) in PLANES[usize::from(self.0)] {
            let approach = normal.dot(to - from);
            let share = (offset - normal.dot(from)) / approach;
            (enters, leaves) = if approach < 0.0 { (enters.max(share), leaves) } else { (enters, leaves.min(share)) };
        }
        (0.0..=leaves).contains(&enters).then_some(enters)
    }

    /// Its sides are cut back until it is within reach.
    fn hewn(self) -> Planes {
        let plane = |facet: u32, girth: f64| {
            let normal = facet_normal(Scalar.u(self.0.into()), Scalar.u(facet));
            let normal = Vec3::new(normal.x.1, normal.y.1, normal.z.1).as_dvec3();
            // Bevels take a share off the corner that the sides would make.
            let reach = normal.length() * 0.65 + normal.abs().element_sum() * 0.35;
            let depth = 0.72 + 0.2 * f64::from(unit(raster::hash(self.0.into(), facet.into(), 24), 0));
            (normal * DVec3::new(1.0, 2.0, 1.0), reach * depth * if facet < 16 { girth } else { 0.95 } + normal.y)
        };
        let mut girth = 1.0;
        loop {
            let planes = std::array::from_fn(|index| {
                FACETS.get(index).map_or((DVec3::NEG_Y, 0.0), |&facet| plane(facet, girth))
            });
            if facets(planes)
                .flat_map(|facet| facet.1)
                .all(|corner| f64::from(corner.with_y(0.0).length()) < Self::REACH)
            {
                return planes;
            }
            girth -= 0.02;
        }
    }
}

fn facets(planes: Planes) -> impl Iterator<Item = (u32, Vec<Vec3>)> {
    let facet = move |(index, name): (usize, u32)| {
        let (normal, offset) = planes[index];
        let (centre, across) = (normal * offset / normal.length_squared(), normal.any_orthogonal_vector().normalize());
        let [across, up] = [across, normal.normalize().cross(across)].map(|axis| axis * 8.0);
        let others = planes.into_iter().enumerate().filter(|other| other.0 != index).map(|other| other.1);
        let corners = others.fold(vec![centre - across, centre - up, centre + across, centre + up], cut);
        // Neighbours must share their corners exactly.
        (name, Vec::from_iter(corners.into_iter().map(|corner| ((corner * 4096.0).round() / 4096.0).as_vec3())))
    };
    FACETS.into_iter().enumerate().map(facet).filter(|facet| facet.1.len() > 2)
}

/// The part of a convex polygon behind a plane.
fn cut(corners: Vec<DVec3>, (normal, offset): (DVec3, f64)) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [before, after] = [from, to].map(|corner| normal.dot(corner) - offset);
        kept.extend((before <= 0.0).then_some(from));
        kept.extend(((before <= 0.0) != (after <= 0.0)).then(|| from.lerp(to, before / (before - after))));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_within_reach_and_open_only_below() {
        for block in (0..Block::COUNT).map(Block) {
            let sides = |(_, corners): (u32, Vec<Vec3>)| {
                Vec::from_iter(corners.iter().copied().zip(corners.iter().copied().cycle().skip(1)))
            };
            let edges = Vec::from_iter(block.facets().flat_map(sides));
            for &(from, to) in &edges {
                assert!(f64::from(from.with_y(0.0).length()) < Block::REACH && from.y < 1.15, "{block:?}: {from}");
                assert!(edges.contains(&(to, from)) || from.y.max(to.y) == 0.0, "{block:?}: {from} to {to}");
            }
        }
    }
}
