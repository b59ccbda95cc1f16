//! The world's ground, chunks and trees, packed into the words that both back ends draw from.

mod chunk;
mod clusters;
mod facade;
mod ground;
mod layers;
mod species;
mod trees;

pub use chunk::{chunk_patch, record};
pub use clusters::Cluster;
pub use facade::carried_up;
use glam::Vec3;
pub use ground::{morph_targets_m, skirt_depth_m};
pub use layers::{LayerKey, LayerKind, layer, lowest_floor_m};
pub use species::{CROWN_HALF_HEIGHT, CROWN_MIDDLE, GIRTHS, Species};
pub use trees::{Grove, lean_m, tree_box};

use crate::world::{Block, PageKey, World};

/// How far a chunk's meshes may stray at each level of detail. Powers of two change over where shadow pages
/// do, so that the view and its shadows mostly share one mesh.
pub const TOLERANCES_M: [f64; 5] = [0.0, 0.25, 1.0, 4.0, 8.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ModelKey {
    /// Meshed to suit layers of this many cells.
    Ground {
        page: PageKey,
        cells: u16,
    },
    Chunk {
        index: u32,
        detail: u8,
    },
    Trees(PageKey),
    Species(Species),
    Rocks(PageKey),
    Block(Block),
    Posts(PageKey),
    /// A pole of more than its true `girth` casts the shadow where it would otherwise slip between the texels.
    Post {
        girth: u8,
    },
}

impl ModelKey {
    /// The meshes that trees, rocks and posts instance.
    pub fn instanced() -> impl Iterator<Item = Self> {
        let blocks = (0..Block::COUNT).map(|number| Self::Block(Block(number)));
        Species::all().map(Self::Species).chain(blocks).chain(GIRTHS.map(|girth| Self::Post { girth }))
    }
}

/// What the plan needs to know of a model. Its words are its records, then its clusters.
#[derive(Debug, Clone, Default)]
pub struct Model {
    /// Whole metres, which f32 holds exactly.
    pub anchor: Vec3,
    pub clusters: Vec<Cluster>,
    pub buildings: u32,
    pub groves: Vec<Grove>,
}

pub fn model(world: &World, key: ModelKey) -> (Model, Vec<u32>) {
    match key {
        ModelKey::Ground { page, cells } => ground::pack(world, page, cells),
        ModelKey::Chunk { index, detail } => chunk::pack(world, index as usize, TOLERANCES_M[usize::from(detail)]),
        ModelKey::Trees(page) => trees::pack(world, page),
        ModelKey::Species(species) => species.pack(),
        ModelKey::Rocks(page) => trees::pack_rocks(world, page),
        ModelKey::Block(block) => species::block(block),
        ModelKey::Posts(page) => trees::pack_posts(world, page),
        ModelKey::Post { girth } => species::post(girth),
    }
}

pub fn color_word([red, green, blue]: crate::city::Color, top: u8) -> u32 {
    u32::from_le_bytes([red, green, blue, top])
}

/// In [0, 1), the same for the same key.
pub fn random(key: u32) -> f32 {
    use crate::lanes::{Lanes, Scalar, hash, unit_from_hash};
    unit_from_hash(hash(hash(Scalar.u(key)))).1
}
