//! What tags say of a building or a part: Simple 3D Buildings, and Overture's spellings of it.

use super::ground::layer;
use super::{Key, Tags, units};
use crate::city::{Color, RoofShape};

/// The tallest building is 828 m, with 163 storeys.
const MAX_HEIGHT_M: f64 = 1200.0;
const MAX_LEVELS: f64 = 250.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Role {
    #[default]
    Outline,
    Part,
    /// An outline that is drawn whatever other parts it has.
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Kind {
    #[default]
    Unknown,
    House,
    Flats,
    Office,
    Civic,
    Shop,
    Works,
    Barn,
    Shed,
    Church,
    Canopy,
    Greenhouse,
    /// Towers, chimneys, tanks and monuments.
    Structure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Material {
    Render,
    Brick,
    Stone,
    Concrete,
    Wood,
    Glass,
    Metal,
    Copper,
    Gold,
    Tile,
    Slate,
    Felt,
    Plants,
}

/// What a solid that `facett export` wrote adds, so that it reads back as it was.
#[derive(Debug, Clone, PartialEq)]
pub struct Exported {
    pub building: String,
    pub ground_m: f64,
    pub height_guessed: bool,
}

#[derive(Debug, Clone, Default)]
pub struct BuildingTags {
    pub role: Role,
    pub kind: Kind,
    /// A chimney, tank or silo, which nobody floodlights.
    pub is_plant: bool,
    /// The `layer` of a station that stands over raised tracks.
    pub track_layers: u8,
    pub name: Option<String>,
    pub height_m: Option<f64>,
    /// Whether it has the property that the user named as the height.
    pub has_chosen_height: bool,
    pub levels: Option<f64>,
    pub min_height_m: Option<f64>,
    pub roof_shape: Option<RoofShape>,
    pub roof_height_m: Option<f64>,
    pub roof_angle_deg: Option<f64>,
    pub roof_direction_deg: Option<f64>,
    pub roof_across: bool,
    pub wall_color: Option<Color>,
    pub roof_color: Option<Color>,
    pub wall_material: Option<Material>,
    pub roof_material: Option<Material>,
    pub exported: Option<Box<Exported>>,
    /// Tags that could not be used, as `key=value`.
    pub faults: Vec<String>,
}

impl BuildingTags {
    pub const STOREY_M: f64 = 3.0;

    pub(super) fn read(tags: &Tags) -> Option<Self> {
        let role = match (tags.affirms(Key::Building), tags.affirms(Key::Part)) {
            (true, true) => Role::Both,
            (true, false) => Role::Outline,
            (false, true) => Role::Part,
            (false, false) if is_structure(tags) && tags.get(Key::Building).is_none() => Role::Outline,
            (false, false) => return None,
        };
        if matches!(tags.text(Key::Building), "demolished" | "destroyed" | "razed" | "proposed" | "underground") {
            return None;
        }
        // Unless it is raised, like a passage between two houses, this is the outline of a road's or a path's bridge.
        if tags.text(Key::Building) == "bridge" && tags.get(Key::MinHeight).or(tags.get(Key::MinLevel)).is_none() {
            return None;
        }
        let mut reader = Reader { tags, faults: Vec::new() };
        let length_m = |text: &str| units::length_m(text).filter(|value| (0.0..=MAX_HEIGHT_M).contains(value));
        let height_m = |text: &str| length_m(text).filter(|&value| value > 0.0);
        // A range such as 2-3 is a list too.
        let count = |text: &str| {
            units::number(text)
                .or_else(|| units::number(&text.replace('-', ";")))
                .filter(|value| (0.0..=MAX_LEVELS).contains(value))
        };
        let storeys_m = |text: &str| count(text).map(|count| count * Self::STOREY_M);
        let above_ground_m = |text: &str| if units::number(text)? < 0.0 { Some(0.0) } else { storeys_m(text) };
        let angle_deg = |text: &str| units::number(text.trim_end_matches('°')).filter(|a| (0.0..89.0).contains(a));
        Some(Self {
            role,
            kind: kind(tags),
            is_plant: [Key::ManMade, Key::Building, Key::Part]
                .into_iter()
                .any(|key| matches!(tags.text(key), "chimney" | "storage_tank" | "silo")),
            track_layers: if tags.text(Key::Building) == "train_station" { layer(tags).clamp(0, 3) as u8 } else { 0 },
            name: tags.get(Key::Name).map(str::to_owned),
            height_m: [Key::ChosenHeight, Key::Height, Key::OtherHeight]
                .into_iter()
                .find_map(|key| reader.read(key, height_m)),
            has_chosen_height: tags.get(Key::ChosenHeight).is_some(),
            levels: reader.read(Key::Levels, count),
            min_height_m: reader.read(Key::MinHeight, length_m).or_else(|| reader.read(Key::MinLevel, above_ground_m)),
            roof_shape: reader.read(Key::RoofShape, roof_shape),
            roof_height_m: reader.read(Key::RoofHeight, length_m).or_else(|| reader.read(Key::RoofLevels, storeys_m)),
            roof_angle_deg: reader.read(Key::RoofAngle, angle_deg),
            roof_direction_deg: reader.read(Key::RoofDirection, units::bearing_deg),
            roof_across: tags.text(Key::RoofOrientation).eq_ignore_ascii_case("across"),
            wall_color: reader.read(Key::Colour, units::color),
            roof_color: reader.read(Key::RoofColour, units::color),
            wall_material: tags.get(Key::Material).and_then(material),
            roof_material: tags.get(Key::RoofMaterial).and_then(material),
            exported: None,
            faults: reader.faults,
        })
    }

    /// The height that its tags give, less any roof that they leave out.
    pub fn stated_height_m(&self) -> Option<f64> {
        self.height_m.or(self.levels.map(|levels| levels * Self::STOREY_M))
    }
}

struct Reader<'a> {
    tags: &'a Tags<'a>,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn read<T>(&mut self, key: Key, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.tags.get(key)?;
        let value = parse(text);
        if value.is_none() {
            self.faults.push(format!("{}={text:.60}", key.name()));
        }
        value
    }
}

fn is_structure(tags: &Tags) -> bool {
    matches!(
        tags.text(Key::ManMade),
        "tower" | "chimney" | "storage_tank" | "silo" | "water_tower" | "lighthouse" | "obelisk" | "gasometer"
    )
}

fn kind(tags: &Tags) -> Kind {
    let stated = tags.get(Key::Part).filter(|&part| part != "yes").unwrap_or(tags.text(Key::Building));
    // A tower with a use is a tower block.
    let stated = tags.get(Key::Use).filter(|_| stated == "tower").unwrap_or(stated);
    match stated.to_ascii_lowercase().as_str() {
        "house" | "detached" | "semidetached_house" | "semi" | "terrace" | "bungalow" | "farm" | "villa" | "chalet"
        | "cabin" => Kind::House,
        "apartments" | "dormitory" | "hotel" => Kind::Flats,
        "office" | "commercial" | "skyscraper" => Kind::Office,
        "school" | "university" | "college" | "hospital" | "public" | "civic" | "government" | "museum" => Kind::Civic,
        "retail" | "supermarket" | "kindergarten" => Kind::Shop,
        "industrial" | "warehouse" | "factory" | "manufacture" | "hangar" | "train_station" | "transportation"
        | "sports_hall" | "sports_centre" | "stadium" | "grandstand" | "parking" => Kind::Works,
        "barn" | "farm_auxiliary" | "stable" | "cowshed" | "agricultural" | "boathouse" => Kind::Barn,
        "shed" | "garage" | "garages" | "hut" | "kiosk" | "service" | "toilets" | "container" | "ruins" | "bunker"
        | "allotment_house" | "transformer_tower" | "wall" | "steps" | "houseboat" | "ship" => Kind::Shed,
        "church" | "cathedral" | "chapel" | "mosque" | "synagogue" | "temple" | "religious" => Kind::Church,
        "roof" | "canopy" | "carport" => Kind::Canopy,
        "greenhouse" | "glasshouse" | "conservatory" => Kind::Greenhouse,
        "tower" | "chimney" | "silo" | "storage_tank" | "water_tower" | "monument" | "column" | "pillar"
        | "antenna" | "spire" | "mast" | "triumphal_arch" => Kind::Structure,
        _ if is_structure(tags) || matches!(tags.text(Key::Historic), "monument" | "memorial" | "city_gate") => {
            Kind::Structure
        }
        _ => match tags.text(Key::Amenity) {
            "place_of_worship" => Kind::Church,
            "school" | "university" | "hospital" | "townhall" | "theatre" | "library" => Kind::Civic,
            "parking" => Kind::Works,
            _ => Kind::Unknown,
        },
    }
}

fn roof_shape(text: &str) -> Option<RoofShape> {
    Some(match units::squashed(text).as_str() {
        "gabled" | "gable" | "pitched" | "crosspitched" | "crossgabled" | "gabledrow" | "gabledheightmoved"
        | "saddle" | "sawtooth" | "multi" => RoofShape::Gabled,
        "flat" | "terrace" | "butterfly" => RoofShape::Flat,
        "hipped" | "hip" | "sidehipped" | "complex" | "many" | "mixed" => RoofShape::Hipped,
        "pyramidal" | "pyramid" | "tented" | "spire" => RoofShape::Pyramidal,
        "skillion" | "leanto" | "shed" | "monopitch" | "sloped" => RoofShape::Skillion,
        "halfhipped" | "sidehalfhipped" | "hippedandgabled" | "jerkinhead" => RoofShape::HalfHipped,
        "saltbox" => RoofShape::Saltbox,
        "round" | "barrel" | "arched" | "roundgabled" | "halfround" => RoofShape::Round,
        "gambrel" | "doublesaltbox" => RoofShape::Gambrel,
        "mansard" | "quadruplesaltbox" | "triplesaltbox" => RoofShape::Mansard,
        "dome" | "halfdome" | "spherical" | "cupola" => RoofShape::Dome,
        "onion" => RoofShape::Onion,
        "cone" | "conical" => RoofShape::Cone,
        _ => return None,
    })
}

fn material(text: &str) -> Option<Material> {
    Some(match units::squashed(text).as_str() {
        "plaster" | "render" | "stucco" => Material::Render,
        "brick" | "bricks" | "masonry" => Material::Brick,
        "stone" | "sandstone" | "limestone" | "granite" | "marble" => Material::Stone,
        "concrete" | "cementblock" | "reinforcedconcrete" | "gravel" | "eternit" => Material::Concrete,
        "wood" | "timberframing" | "thatch" => Material::Wood,
        "glass" | "mirror" | "acrylicglass" => Material::Glass,
        "metal" | "metalsheet" | "metalplates" | "steel" | "aluminium" | "zinc" | "tin" => Material::Metal,
        "copper" => Material::Copper,
        "gold" => Material::Gold,
        "rooftiles" | "tile" | "tiles" | "clay" => Material::Tile,
        "slate" => Material::Slate,
        "tarpaper" | "asphalt" | "bitumen" | "asphaltshingle" => Material::Felt,
        "grass" | "plants" => Material::Plants,
        _ => return None,
    })
}
