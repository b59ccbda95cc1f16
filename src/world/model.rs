//! What the world hands to those who draw it. Coordinates are in the world frame.

use glam::{DVec2, DVec3};

use super::Bounds;
use crate::city::{Color, Mesh};

/// Cells along the side of a ground page.
pub const PAGE_CELLS: usize = 32;

/// The level whose triangles are the ground: 2 m cells. Finer pages lie on those triangles.
pub const GROUND_LEVEL: u8 = 6;

/// A square of the ground's quadtree, 2^`level` metres wide, with its south-west corner at (x, y) × that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PageKey {
    pub level: u8,
    pub x: i32,
    pub y: i32,
}

impl PageKey {
    pub fn containing(point: DVec2, level: u8) -> Self {
        let index = (point / f64::from(1u32 << level)).floor();
        Self { level, x: index.x as i32, y: index.y as i32 }
    }

    pub fn side_m(self) -> f64 {
        f64::from(1u32 << self.level)
    }

    pub fn corner(self) -> DVec2 {
        DVec2::new(self.x.into(), self.y.into()) * self.side_m()
    }

    pub fn centre(self) -> DVec2 {
        self.corner() + self.side_m() / 2.0
    }

    pub fn bounds(self) -> Bounds {
        Bounds { min: self.corner(), max: self.corner() + self.side_m() }
    }

    /// The pages of a level that a box touches, in rows from the south.
    pub fn touching(bounds: Bounds, level: u8) -> impl Iterator<Item = Self> {
        let (min, max) = (Self::containing(bounds.min, level), Self::containing(bounds.max, level));
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| Self { level, x, y }))
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x >> 1, y: self.y >> 1 }
    }

    pub fn children(self) -> [Self; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| Self {
            level: self.level - 1,
            x: self.x * 2 + x,
            y: self.y * 2 + y,
        })
    }
}

/// Altitudes after every correction; over water, those of its surface.
#[derive(Debug, Clone)]
pub struct GroundPage {
    /// (`PAGE_CELLS` + 1)², in rows from the south. Cells split from south-west to north-east.
    pub heights_m: Vec<f32>,
    pub min_m: f32,
    pub max_m: f32,
}

/// Values at the corners of `cells` × `cells` squares over a page, in rows from the south, to be read bilinearly.
/// Neighbours repeat their shared edge. Smooth or uniform layers may have fewer cells than were asked for.
#[derive(Debug, Clone)]
pub struct Layer<T> {
    pub cells: usize,
    pub texels: Vec<T>,
}

/// sRGB colour of the ground, then how much of the texel is water (whose own colour is then in the first three).
pub type CoverTexel = [u8; 4];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShapeTexel {
    /// The world x and y of the unit normal.
    pub normal: [f32; 2],
    /// The share of the sky's light that buildings, trees and hills let through.
    pub openness: f32,
    /// How much of the ground is under a wood's crowns.
    pub canopy: f32,
    /// How much of it is steep and broken.
    pub crags: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TownTexel {
    /// The strength of each of `LAMP_COLORS`, with 1 under a main road's lamp.
    pub lamplight: [f32; 2],
    /// The share that is made-up city, and the altitude that its blocks stand at.
    pub unmapped: f32,
    pub floor_m: f32,
}

/// What a city looks like on the whole.
#[derive(Debug, Clone)]
pub struct Character {
    /// The way that most streets run, or the one square to it.
    pub streets: DVec2,
    /// From 0 if they keep to one grid, to 1.
    pub disorder: f32,
    /// A sample of its buildings, with more of the large ones.
    pub typical: [Typical; Character::SAMPLES],
}

impl Character {
    pub const SAMPLES: usize = 64;
}

#[derive(Debug, Clone, Copy)]
pub struct Typical {
    pub height_m: f32,
    pub roof: Color,
    pub wall: Color,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Ground,
    Road,
    Water,
    Tree,
    Bridge,
    Building,
}

/// Bounds that hold everything in a chunk, known without meshing it.
#[derive(Debug, Clone, Copy)]
pub struct ChunkBounds {
    pub min: DVec3,
    pub max: DVec3,
}

/// Buildings, bridges and quays of one part of the map. Things close together are close in the mesh's order.
#[derive(Debug, Clone, Default)]
pub struct Chunk {
    pub mesh: Mesh,
    /// One for each of the mesh's faces.
    pub settings: Vec<FaceSetting>,
    /// The faces of each solid, which is closed by itself. Together they are all the faces, in order.
    pub solids: Vec<std::ops::Range<u32>>,
    pub buildings: u32,
}

/// What a face belongs to and what stands around it.
#[derive(Debug, Clone, Copy, Default)]
pub struct FaceSetting {
    /// As in the id pass.
    pub id: u32,
    /// Varies the pattern.
    pub seed: u32,
    /// From 0 to 7. Where solids overlap in one plane, the higher rank shows.
    pub rank: u8,
    /// What hides the sky from a wall: how far its top is above the face's origin, and how far off it stands.
    /// For a roof, the typical rise of its surroundings above the roof, and their distance.
    pub blocker_height_m: f32,
    pub blocker_distance_m: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Tree {
    pub foot: DVec3,
    pub height_m: f32,
    pub crown_radius_m: f32,
    pub conifer: bool,
    pub color: Color,
    /// From 0 to 1: how brightly street lamps light it.
    pub lamplight: f32,
}

/// A street lamp's.
#[derive(Debug, Clone, Copy)]
pub struct Post {
    pub foot: DVec3,
    /// From the pole to the lamp.
    pub arm_m: DVec2,
    pub height_m: f64,
    /// Linear, and 1 for a main road's.
    pub light: [f32; 3],
}

impl Post {
    /// As a share of its arm's length.
    pub const POLE_RADIUS: f32 = 0.046;
    /// As a share of its height.
    pub const LAMP_HEIGHT: f64 = 0.98;
}
