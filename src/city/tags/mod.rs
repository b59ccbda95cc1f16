//! From an object's tags to what it stands for.

mod building;
mod ground;
mod units;

use std::borrow::Cow;

pub use building::{BuildingTags, Exported, Kind, Material, Role};
pub use ground::LineTags;

use super::AreaKind;

#[derive(Debug, Clone)]
pub enum Meaning {
    Building(Box<BuildingTags>),
    Area(AreaKind),
    Line(LineTags),
    Coastline,
    Tree { height_m: Option<f64>, conifer: bool },
}

impl Meaning {
    pub fn has_area(&self) -> bool {
        matches!(self, Self::Building(_) | Self::Area(_))
    }
}

/// What an object's geometry allows it to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Point,
    Line,
    /// A closed way: an area, or a line that loops.
    Loop,
    Area,
}

macro_rules! keys {
    ($($key:ident = $first:literal $(| $other:literal)*,)*) => {
        /// The keys that matter here.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Key {
            /// The one that the user named as the height.
            ChosenHeight,
            $($key),*
        }

        impl Key {
            pub fn parse(text: &str, height_property: Option<&str>) -> Option<Self> {
                match text {
                    _ if height_property.is_some_and(|name| name.to_lowercase() == text.to_lowercase()) => {
                        Some(Self::ChosenHeight)
                    }
                    $($first $(| $other)* => Some(Self::$key),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self { Self::ChosenHeight => "height", $(Self::$key => $first),* }
            }
        }
    };
}

keys! {
    Aeroway = "aeroway",
    Amenity = "amenity",
    Area = "area",
    Boundary = "boundary" | "barrier" | "power" | "tourism",
    Bridge = "bridge",
    Building = "building",
    Colour = "building:colour" | "building:color" | "building:facade:colour" | "colour",
    Crossing = "crossing",
    Footway = "footway",
    Height = "height",
    OtherHeight = "building:height" | "est_height",
    Highway = "highway",
    Historic = "historic",
    Indoor = "indoor",
    Junction = "junction",
    Landuse = "landuse",
    Lanes = "lanes",
    Layer = "layer",
    LeafType = "leaf_type" | "wood",
    Leisure = "leisure",
    Levels = "building:levels",
    Location = "location",
    ManMade = "man_made",
    Material = "building:material" | "building:facade:material" | "material",
    MinHeight = "min_height" | "building:min_height",
    MinLevel = "building:min_level",
    Name = "name",
    Natural = "natural",
    Oneway = "oneway",
    Parking = "parking",
    Part = "building:part",
    Place = "place",
    Railway = "railway",
    RoofAngle = "roof:angle",
    RoofColour = "roof:colour" | "roof:color" | "building:roof:colour",
    RoofDirection = "roof:direction" | "roof:slope:direction",
    RoofHeight = "roof:height",
    RoofLevels = "roof:levels",
    RoofMaterial = "roof:material",
    RoofOrientation = "roof:orientation",
    RoofShape = "roof:shape" | "building:roof:shape",
    Service = "service",
    Surface = "surface",
    Tunnel = "tunnel",
    Type = "type",
    Use = "building:use",
    Water = "water",
    Waterway = "waterway",
    Width = "width",
}

/// One object's tags. So few matter that a list beats a map.
#[derive(Debug, Default)]
pub struct Tags<'a>(Vec<(Key, Cow<'a, str>)>);

impl<'a> Tags<'a> {
    /// From `key=value` pairs with a comma and a space between them.
    pub fn parse(text: &'a str) -> Self {
        let pairs = text.split(", ").filter_map(|pair| pair.split_once('='));
        Self(pairs.filter_map(|(key, value)| Some((Key::parse(key, None)?, value.into()))).collect())
    }

    /// The first value of a key is the one that counts. An empty value is none.
    pub fn push(&mut self, key: Key, value: impl Into<Cow<'a, str>>) {
        let value = value.into();
        if !value.trim().is_empty() {
            self.0.push((key, value));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn get(&self, key: Key) -> Option<&str> {
        self.0.iter().find(|(own, _)| *own == key).map(|(_, value)| value.trim())
    }

    /// The value, or "" for none.
    fn text(&self, key: Key) -> &str {
        self.get(key).unwrap_or_default()
    }

    /// Whether the key is there and does not say no.
    fn affirms(&self, key: Key) -> bool {
        self.get(key).is_some_and(|value| !["no", "false", "0", "none"].iter().any(|no| value.eq_ignore_ascii_case(no)))
    }

    pub fn is_multipolygon(&self) -> bool {
        self.text(Key::Type) == "multipolygon"
    }

    /// Whether they make a polygon in a table of footprints something else, or say themselves what it is.
    pub fn is_other_than_building(&self) -> bool {
        use Key::*;
        let any = |keys: &[Key]| keys.iter().any(|&key| self.get(key).is_some());
        any(&[Building, Part, Natural, Waterway, Highway])
            || (any(&[Landuse, Leisure, Amenity, Place, Railway, Aeroway, ManMade, Boundary])
                && !any(&[ChosenHeight, Height, OtherHeight, Levels]))
    }

    /// `None` for what is not drawn.
    pub fn meaning(&self, form: Form) -> Option<Meaning> {
        if self.0.is_empty() || matches!(self.text(Key::Location), "underground" | "underwater") {
            return None;
        }
        if form == Form::Point {
            return ground::tree(self);
        }
        if form != Form::Area && self.text(Key::Natural) == "coastline" {
            return Some(Meaning::Coastline);
        }
        // An open way that says it is a building is a broken one, which is worth a warning later.
        if let Some(building) = BuildingTags::read(self) {
            return Some(Meaning::Building(Box::new(building)));
        }
        let line = || ground::line(self).map(Meaning::Line);
        let area = || ground::area(self).map(Meaning::Area);
        match form {
            _ if ground::is_hidden(self) => None,
            Form::Loop if self.affirms(Key::Area) || self.text(Key::ManMade) == "pier" => area(),
            Form::Loop => line().or_else(area),
            Form::Area => area(),
            _ => line(),
        }
    }
}
