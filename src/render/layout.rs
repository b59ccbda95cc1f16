//! The words that the plan writes and that shading reads, on either back end.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::lanes::{Bank, F, Lanes, V3};
use crate::sky::daylight::{AIR_ENTRIES, DOME_COLUMNS, DOME_ROWS, HAZE_ENTRIES};
use crate::world::Character;

/// All the memory that shading reads.
#[derive(Clone, Copy)]
pub struct Banks<'a> {
    /// Uniforms and tables, at the offsets below; then ground pages' records, shadow page tables, mirror images and halos.
    pub frame: Bank<'a>,
    /// Clusters, faces and trees.
    pub shapes: Bank<'a>,
    /// The ground's layers.
    pub maps: Bank<'a>,
    pub shadows: Bank<'a>,
}

impl<'a> Banks<'a> {
    pub fn new([frame, shapes, maps, shadows]: [&'a [u32]; 4]) -> Self {
        Self {
            frame: Bank { name: "frame", words: frame },
            shapes: Bank { name: "shapes", words: shapes },
            maps: Bank { name: "maps", words: maps },
            shadows: Bank { name: "shadows", words: shadows },
        }
    }
}

// Offsets in the frame bank. Table entries are rows of four words.
pub const ENVIRONMENT: usize = size_of::<Projection>() / 4;
pub const DOME: usize = (ENVIRONMENT + size_of::<Environment>() / 4).next_multiple_of(4);
pub const HAZE: usize = DOME + 4 * DOME_COLUMNS * DOME_ROWS;
/// Sunlight, then the densities of air and of haze at 16 bits each.
pub const AIR: usize = HAZE + 4 * HAZE_ENTRIES;
/// The buildings that made-up blocks are modelled on.
pub const TYPICAL: usize = AIR + 4 * AIR_ENTRIES;
/// The first of them, which are trees.
pub const TREE_SAMPLES: usize = Character::SAMPLES / 8;
pub const SHADOW_LEVELS: usize = TYPICAL + 2 * Character::SAMPLES;
pub const RECORDS: usize = SHADOW_LEVELS + 4 * 2 * SHADOW_LEVEL_COUNT;

/// A sample names its surface: one of these classes in the top bits, and where its record is in the rest.
pub mod class {
    pub const SHIFT: u32 = 29;
    pub const RECORD: u32 = (1 << SHIFT) - 1;
    pub const COUNT: usize = 5;

    pub const SKY: u32 = 0;
    /// A word offset in the frame bank.
    pub const GROUND: u32 = 1;
    /// A record of eight words in the shapes bank, as is a roof.
    pub const WALL: u32 = 2;
    pub const ROOF: u32 = 3;
    /// Such a record, above [`PART_BITS`] that say which part of the tree, rock or lamp post this is.
    /// Lower parts are leaves or facets.
    pub const TREE: u32 = 4;
    pub const PART_BITS: u32 = 5;
    pub const POLE: u32 = 29;
    pub const LAMP: u32 = 30;
    pub const BARK: u32 = 31;
}

/// Of a face's or a tree's record.
pub const RECORD_WORDS: usize = 8;
/// Of a wall's length and height.
pub const WALL_STEPS_PER_M: f32 = 32.0;
/// A blocker's height and distance are stored as this times their square roots.
pub const BLOCKER_STEPS: f32 = 10.0;

/// Of the altitude that made-up blocks stand at.
pub const TOWN_FLOOR_STEP_M: f32 = 2.0;

/// Trees shrink into the painted canopy between these pixel sizes, where a crown is about three pixels wide.
pub const TREES_FADE_M: [f32; 2] = [2.3, 3.0];

/// A rock sinks into its slope between these shares of a pixel to its radius.
pub const ROCKS_FADE: [f32; 2] = [0.19, 0.3];

/// Rocks cease to cast shadows as if pixels were this much larger, which spares a low sun's long columns.
pub const ROCK_SHADOWS_COARSER: f32 = 1.4;

/// In the last word of an instance's record.
pub const ROCK_MARK: u32 = 1 << 31;

/// Lamp posts thin away between these sizes of pixel, before they can turn into dotted lines.
pub const POSTS_FADE_M: [f32; 2] = [0.35, 0.6];

/// The most vertices, and the most triangles, in a cluster.
pub const CLUSTER_SIZE: usize = 128;

/// One cluster to draw. Its words are the x, y, z and fourth value of every vertex, each in a run of its own, then
/// the triangles: three 7-bit indices, a bit that turns a wall into a roof, and what to add to `surface`.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Item {
    /// In the render frame.
    pub anchor: Vec3,
    /// For ground, x is the reciprocal of the pixel size at which the page has become its parent, and y is
    /// [`HOLLOW_DEEPENING`] in shadow pages.
    /// For a tree, y is its height, and x and z are its radius turned about the vertical.
    pub shape: Vec3,
    pub offset: u32,
    pub vertices: u32,
    pub triangles: u32,
    pub surface: u32,
}

/// A coarse mesh fills hollows, and a ray that starts under it meets no slope that faces away from the sun. So where
/// a page lies below its parent, it casts from this many times as far below again.
pub const HOLLOW_DEEPENING: f32 = 2.0;

/// Texels along a shadow page, and those of them that are its own; the rest overlap its neighbours for the filter.
pub const SHADOW_PAGE: usize = 128;
pub const SHADOW_CORE: usize = 124;
/// Level n has texels of 2^(n - `SHADOW_LEVEL_OF_A_METRE`) metres.
pub const SHADOW_LEVEL_OF_A_METRE: i32 = 6;
pub const SHADOW_LEVEL_COUNT: usize = 32;

/// Shadows come in two sets of pages, since mountains want softer and coarser ones than houses do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Casters {
    Built,
    /// Only slopes that face away from the sun are drawn, so that lit ground cannot shade itself.
    Terrain,
}

impl Casters {
    /// The shadow's blur in pixels, and its least in metres. A texel is the power of two just below it.
    pub fn blur(self) -> (f32, f32) {
        match self {
            Self::Built => (2.0, 0.04),
            Self::Terrain => (3.2, 6.0),
        }
    }
}

/// The factor on the blur of built shadows on near ground seen edge on, where a pixel is long and sharp edges would be
/// jagged. Far ground goes without, since each further level of shadows needs its own meshes.
#[inline(always)]
pub fn grazing_blur<L: Lanes>(per_facing: F<L>, pixel_m: F<L>) -> F<L> {
    ((per_facing * 0.4 - 1.4).min(12.0) * pixel_m.ramp(0.25, 0.08)).max(1.0)
}

/// The picture of mirror images: a cell's size, its steps to a light of 1, and how far ripples move a read.
pub const REFLECTION_CELL_PX: Vec2 = Vec2::new(1.5, 3.0);
pub const REFLECTION_STEPS: f32 = 2048.0;
pub const REFLECTION_SWAY_PX: f32 = 16.0;

/// Curtain walls cease to mirror buildings between these distances, and between these sizes of pixel.
pub const MIRRORS_FADE_M: [f32; 2] = [170.0, 260.0];
pub const MIRRORS_PIXEL_M: [f32; 2] = [0.5, 0.9];
/// The most things that one column of them shows, and the most light that one may have.
pub const MIRROR_SPANS: usize = 12;
pub const BRIGHTEST_IMAGE: f32 = 2.0;

/// The most street lamps that have a halo, and how far it reaches.
pub const HALOS: usize = 24;
pub const HALO_RADIUS_M: f32 = 2.6;

/// Goes from 0 to 4 as a direction goes round from -y through +x, with no trigonometry.
#[inline(always)]
pub fn quarter_turns<L: Lanes>(x: F<L>, y: F<L>) -> F<L> {
    let share = y / (x.abs() + y.abs()).max(1e-6);
    x.gt(0.0).select(share + 1.0, 3.0 - share)
}

/// A value that lanes can read from a bank.
pub trait Uniform {
    type Lanes<L: Lanes>;
    fn read<L: Lanes>(lanes: L, bank: Bank, index: usize) -> Self::Lanes<L>;
}

impl Uniform for f32 {
    type Lanes<L: Lanes> = F<L>;

    #[inline(always)]
    fn read<L: Lanes>(lanes: L, bank: Bank, index: usize) -> F<L> {
        F(lanes, lanes.with_bits(lanes.uniform(bank, index)))
    }
}

impl Uniform for Vec3 {
    type Lanes<L: Lanes> = V3<L>;

    #[inline(always)]
    fn read<L: Lanes>(lanes: L, bank: Bank, index: usize) -> V3<L> {
        V3::new(f32::read(lanes, bank, index), f32::read(lanes, bank, index + 1), f32::read(lanes, bank, index + 2))
    }
}

/// Declares a block of uniforms, and a reader with a method for each field, so that one list is the layout.
macro_rules! uniforms {
    ($(#[$doc:meta])* $name:ident at $start:expr, read by $reader:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
        pub struct $name {
            $($(#[$note])* pub $field: $type,)*
        }

        #[derive(Clone, Copy)]
        pub struct $reader<'a, L>(pub L, pub Bank<'a>);

        impl<L: Lanes> $reader<'_, L> {$(
            #[inline(always)]
            pub fn $field(self) -> <$type as Uniform>::Lanes<L> {
                <$type>::read(self.0, self.1, $start + std::mem::offset_of!($name, $field) / 4)
            }
        )*}
    };
}

uniforms! {
    /// From the render frame to a picture or a shadow page.
    Projection at 0, read by ProjectionLanes {
        /// The eye in two parts, so that subtracting it from a far anchor loses nothing.
        eye_whole: Vec3,
        eye_rest: Vec3,
        /// Up, at the eye.
        zenith: Vec3,
        right: Vec3,
        down: Vec3,
        forward: Vec3,
        focal_px: f32,
        per_focal_px: f32,
        /// One of these is 1 and the other 0. The divisor w is z × `perspective` + `parallel`.
        perspective: f32,
        parallel: f32,
        /// Depth is (`depth_offset` + `depth_slope` × z) / w, and larger is nearer.
        depth_offset: f32,
        depth_slope: f32,
        /// Greater depths are clipped.
        nearest_depth: f32,
        /// The principal point, from the picture's corner.
        centre_x_px: f32,
        centre_y_px: f32,
        /// The share of its distance by which each step of rank brings a solid forward.
        rank_bias: f32,
    }
}

uniforms! {
    /// The light and weather of a frame. Colours are those of [`crate::sky::daylight::Daylight`].
    Environment at ENVIRONMENT, read by EnvironmentLanes {
        sun: Vec3,
        /// The axes of each set of shadow pages.
        built_right: Vec3,
        built_down: Vec3,
        terrain_right: Vec3,
        terrain_down: Vec3,
        /// Level, and towards the sun.
        sunward: Vec3,
        eye_altitude_m: f32,
        /// The eye modulo the period of noise, so that fine patterns hold still far from the origin.
        eye_wrapped: Vec3,
        /// The eye, less the way that the clouds have drifted.
        eye_in_clouds: Vec3,
        time_s: f32,
        cloudiness: f32,
        horizon_sin: f32,
        rayleigh_per_m: Vec3,
        mie_per_m: Vec3,
        /// The middle of the DEMs, from the eye. The rest are in the distance over which their rim sinks into haze.
        dem_middle: Vec3,
        dem_half: Vec3,
        per_rim_m: f32,
        /// The air that is added at the rim, as a multiple of what is there.
        rim_haze: f32,
        /// The opacity of the low cloud there, and the altitude of its top at the edge.
        rim_cloud: f32,
        rim_cloud_top_m: f32,
        sky_above: Vec3,
        sky_beside: Vec3,
        sky_sunward: Vec3,
        bounce: Vec3,
        unsunned: Vec3,
        /// The sky as windows mirror it: low towards the sun, low away from it, and high.
        low_sunward: Vec3,
        low_away: Vec3,
        high_sky: Vec3,
        /// What they mirror below it, which is also what lights a street.
        mirrored_town: Vec3,
        moon: Vec3,
        moonlight: Vec3,
        sun_at_eye: Vec3,
        sun_on_clouds: Vec3,
        lights: f32,
        stars: f32,
        /// The picture of mirror images: its first word, or 0; its first cell; and its last, from the first.
        reflections: f32,
        reflections_first: Vec3,
        reflections_last: Vec3,
        /// What curtain walls mirror: its first word, and its columns in a whole turn, or 0.
        mirrors: f32,
        mirror_columns: f32,
        /// The lamps with halos: their first word, and how many there are.
        halos: f32,
        halo_count: f32,
        /// Made-up blocks: the way that they run, how far they stray from it, their least altitude, their greatest height,
        /// and 1 if they are towers.
        streets: Vec3,
        disorder: f32,
        lowest_floor_m: f32,
        tallest_m: f32,
        towers: f32,
        /// The colour of haze that the sun does not reach, and what it adds against the light.
        shaded_haze: Vec3,
        glare: Vec3,
        /// The least blur of a shadow that the weather allows.
        shadow_blur_m: f32,
        /// Switches, 0 or 1.
        detailed: f32,
        built_shadows: f32,
        terrain_shadows: f32,
    }
}

/// Part of a picture, in pixels. The far edges are outside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rect {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Rect {
    pub fn sized(width: u32, height: u32) -> Self {
        Self { left: 0, top: 0, right: width, bottom: height }
    }

    pub fn width(self) -> usize {
        (self.right - self.left) as usize
    }

    pub fn height(self) -> usize {
        (self.bottom - self.top) as usize
    }

    /// Row by row, with smaller pieces along the far edges.
    pub fn split(self, width: u32, height: u32) -> impl Iterator<Item = Self> {
        (self.top..self.bottom).step_by(height as usize).flat_map(move |top| {
            let bottom = self.bottom.min(top + height);
            let piece = move |left| Self { left, top, right: self.right.min(left + width), bottom };
            (self.left..self.right).step_by(width as usize).map(piece)
        })
    }
}
