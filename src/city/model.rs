//! The plain model that every reader resolves to. Coordinates are world-frame metres.

use glam::{DVec2, DVec3};

use crate::error::Warning;

/// sRGB.
pub type Color = [u8; 3];

/// Rings are open: the outer one anticlockwise, holes clockwise.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Polygon {
    pub outer: Vec<DVec2>,
    pub holes: Vec<Vec<DVec2>>,
}

/// Everything is in source order, which is what ids come from.
#[derive(Debug, Clone, Default)]
pub struct City {
    pub buildings: Vec<Building>,
    pub areas: Vec<Area>,
    pub lines: Vec<Line>,
    pub trees: Vec<MappedTree>,
    /// Joined end to end where they meet, with the sea on the right. A closed one repeats its first point.
    pub coastlines: Vec<Vec<DVec2>>,
    pub warnings: Vec<Warning>,
    /// Such as "© OpenStreetMap contributors".
    pub credits: Vec<String>,
}

/// One house: solids that share a base.
#[derive(Debug, Clone)]
pub struct Building {
    pub source: String,
    pub name: Option<String>,
    pub outline: Polygon,
    pub solids: Vec<Solid>,
}

/// A closed shape on one plan. Heights count from the building's base, and `height_m` includes the roof.
#[derive(Debug, Clone)]
pub struct Solid {
    pub source: String,
    pub plan: Polygon,
    pub min_height_m: f64,
    pub height_m: f64,
    pub height_guessed: bool,
    pub roof: Roof,
    pub wall: Finish,
}

impl Building {
    /// Varies its facades. It comes from the source, so that hiding one building changes no other.
    pub(crate) fn seed(&self) -> u32 {
        self.source.bytes().fold(0, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()))
    }

    /// Tall halls and monuments are.
    pub(crate) fn is_floodlit(&self) -> bool {
        let is_grand = |solid: &Solid| matches!(solid.wall.pattern, Pattern::Hall | Pattern::Monument);
        self.solids.iter().any(|solid| is_grand(solid) && solid.height_m > 16.0)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Roof {
    pub shape: RoofShape,
    pub height_m: f64,
    /// The way that the slope faces.
    pub direction_deg: Option<f64>,
    pub across: bool,
    pub finish: Finish,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RoofShape {
    Gabled,
    Flat,
    Hipped,
    Pyramidal,
    Skillion,
    HalfHipped,
    Saltbox,
    Round,
    Gambrel,
    Mansard,
    Dome,
    Onion,
    Cone,
}

impl RoofShape {
    /// As OpenStreetMap spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gabled => "gabled",
            Self::Flat => "flat",
            Self::Hipped => "hipped",
            Self::Pyramidal => "pyramidal",
            Self::Skillion => "skillion",
            Self::HalfHipped => "half-hipped",
            Self::Saltbox => "saltbox",
            Self::Round => "round",
            Self::Gambrel => "gambrel",
            Self::Mansard => "mansard",
            Self::Dome => "dome",
            Self::Onion => "onion",
            Self::Cone => "cone",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Finish {
    pub color: Color,
    pub pattern: Pattern,
    pub courses: Courses,
}

/// The units that a wall is built of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Courses {
    /// Render, metal, glass, and any roof.
    None,
    Bricks,
    /// Of stone or concrete.
    Blocks,
    Boards,
}

/// What is drawn on a face.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// No openings: sheds, garages and canopies.
    Plain,
    /// The same, and floodlit if it is tall: monuments, towers, spires and gilded roofs.
    Monument,
    /// The same where no lamp reaches: quays, piers, barns, and bridges in the country.
    Unlit,
    /// Glass with no storeys behind it, which glows at night: domes, station roofs, the tops of lighthouses.
    Lantern,
    /// A few small windows.
    House,
    /// Rows of windows over a ground floor of shops.
    Flats,
    /// Close rows of large windows.
    Office,
    /// A curtain wall.
    Glass,
    /// One high band of windows: works, warehouses, stations, churches.
    Hall,
    /// Pitched roofs of tile or slate.
    Tiles,
    /// Seamed sheet roofs.
    Metal,
    /// Flat roofs.
    Gravel,
    /// A town's bridges, which are lit at night.
    Deck,
    /// Paving that is floodlit about the face's origin.
    Apron,
}

impl Pattern {
    /// Those with a ground floor of shops.
    pub const WITH_SHOPS: [Self; 3] = [Self::Flats, Self::Office, Self::Glass];
}

/// Closed and wound outwards. Faces share no vertices.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    /// World frame: z is altitude.
    pub positions: Vec<DVec3>,
    /// Each face's triangles in turn, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    pub faces: Vec<Face>,
}

/// One flat polygon of a mesh.
#[derive(Debug, Clone)]
pub struct Face {
    pub triangles: std::ops::Range<u32>,
    pub kind: FaceKind,
    /// Unit and outward.
    pub normal: DVec3,
    /// Where its pattern starts: for a wall, the left end seen from outside, at the building's base altitude.
    pub origin: DVec3,
    /// For a wall, its length and the height of its eaves above `origin`; zero otherwise.
    pub size_m: DVec2,
    pub finish: Finish,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaceKind {
    Wall,
    Roof,
    Floor,
}

/// Where a solid stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Seat {
    /// The altitude that its heights count from.
    pub ground_m: f64,
    /// The altitude of its underside.
    pub floor_m: f64,
}

#[derive(Debug, Clone)]
pub struct Area {
    pub kind: AreaKind,
    pub polygon: Polygon,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AreaKind {
    Residential,
    Commercial,
    Industrial,
    Farmland,
    Orchard,
    Meadow,
    Scrub,
    Wetland,
    Park,
    Cemetery,
    Grass,
    Forest,
    Sand,
    Rock,
    Glacier,
    RailYard,
    Pitch,
    Parking,
    Square,
    /// Still, so level.
    Lake,
    River,
    Pool,
    /// Piers and breakwaters: dry, over water.
    Pier,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub source: String,
    pub kind: LineKind,
    pub points: Vec<DVec2>,
    /// Tagged, or from its class and lanes.
    pub width_m: f64,
    /// 0 where it has no lane markings.
    pub lanes: u8,
    pub oneway: bool,
    /// Tunnels and culverts are left out altogether.
    pub bridge: bool,
    pub layer: i8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineKind {
    Stream,
    River,
    Pier,
    TreeRow,
    /// Unpaved.
    Track,
    Path,
    /// Paved footways, cycleways, steps and pedestrian streets.
    Footway,
    Service,
    Street,
    MainRoad,
    Motorway,
    Runway,
    /// A marked pedestrian crossing.
    Crossing,
    Rail,
    Tram,
}

#[derive(Debug, Clone, Copy)]
pub struct MappedTree {
    pub position: DVec2,
    pub height_m: Option<f64>,
    pub conifer: bool,
}
