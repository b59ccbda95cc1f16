//! What tags say of areas, lines and trees.

use super::{Key, Meaning, Tags, units};
use crate::city::{AreaKind, LineKind};

const LANE_M: f64 = 3.25;

#[derive(Debug, Clone, Copy)]
pub struct LineTags {
    pub kind: LineKind,
    pub width_m: f64,
    pub lanes: u8,
    pub oneway: bool,
    pub bridge: bool,
    pub layer: i8,
}

/// Tunnels, culverts and what lies indoors. A passage through a house is still at street level.
pub fn is_hidden(tags: &Tags) -> bool {
    (tags.affirms(Key::Tunnel) && tags.text(Key::Tunnel) != "building_passage")
        || tags.affirms(Key::Indoor)
        || matches!(tags.text(Key::Location), "indoor" | "roof" | "rooftop")
        || matches!(tags.text(Key::Parking), "underground" | "rooftop")
        || (tags.text(Key::Railway) == "subway" && layer(tags) < 0)
}

pub fn tree(tags: &Tags) -> Option<Meaning> {
    (tags.text(Key::Natural) == "tree").then(|| Meaning::Tree {
        height_m: units::length_m(tags.text(Key::Height)).filter(|height_m| (1.0..120.0).contains(height_m)),
        conifer: matches!(tags.text(Key::LeafType), "needleleaved" | "coniferous"),
    })
}

pub fn area(tags: &Tags) -> Option<AreaKind> {
    use AreaKind::*;
    let water = match tags.text(Key::Water) {
        "river" | "canal" | "stream" | "ditch" | "drain" | "lock" | "rapids" => River,
        "pool" | "reflecting_pool" | "fountain" => Pool,
        _ => Lake,
    };
    let by_key = |key| {
        Some(match (key, tags.get(key)?) {
            (Key::ManMade, "pier" | "breakwater" | "groyne" | "quay") => Pier,
            (Key::Waterway, "riverbank") => River,
            (Key::Waterway, "dock") | (Key::Landuse, "reservoir" | "basin") => Lake,
            (Key::Natural, "water") => water,
            (Key::Natural, "wood") | (Key::Landuse, "forest") => Forest,
            (Key::Natural, "scrub" | "heath") => Scrub,
            (Key::Natural, "grassland" | "fell") | (Key::Landuse, "meadow" | "greenfield") => Meadow,
            (Key::Natural, "wetland" | "marsh" | "mud") => Wetland,
            (Key::Natural, "beach" | "sand" | "dune") | (Key::Leisure, "playground") => Sand,
            (Key::Natural, "bare_rock" | "scree" | "shingle" | "rock") | (Key::Landuse, "quarry") => Rock,
            (Key::Natural, "glacier") => Glacier,
            (Key::Leisure | Key::Amenity, "swimming_pool") | (Key::Amenity, "fountain") => Pool,
            (Key::Leisure, "park" | "garden" | "common") | (Key::Landuse, "recreation_ground" | "village_green") => {
                Park
            }
            (Key::Leisure, "pitch" | "track") => Pitch,
            (Key::Leisure, "golf_course" | "dog_park") | (Key::Landuse, "grass" | "flowerbed") => Grass,
            (Key::Highway, "pedestrian" | "footway" | "platform") | (Key::Railway, "platform") => Square,
            (Key::Place, "square") | (Key::Amenity, "marketplace") => Square,
            (Key::Amenity, "parking") | (Key::Highway, "service" | "residential" | "unclassified") => Parking,
            (Key::Aeroway, "apron" | "helipad" | "runway" | "taxiway") => Parking,
            (Key::Aeroway, "aerodrome") => Meadow,
            (Key::Amenity, "grave_yard") | (Key::Landuse, "cemetery") => Cemetery,
            (Key::Landuse, "residential" | "farmyard") => Residential,
            (Key::Landuse, "commercial" | "retail") => Commercial,
            (Key::Landuse, "industrial" | "construction" | "brownfield" | "port" | "garages" | "landfill") => {
                Industrial
            }
            (Key::Landuse, "farmland" | "farm" | "greenhouse_horticulture") => Farmland,
            (Key::Landuse, "orchard" | "vineyard" | "allotments" | "plant_nursery") => Orchard,
            (Key::Landuse, "railway") => RailYard,
            _ => return None,
        })
    };
    let by_precedence = [
        Key::ManMade,
        Key::Waterway,
        Key::Natural,
        Key::Highway,
        Key::Leisure,
        Key::Amenity,
        Key::Landuse,
        Key::Railway,
        Key::Aeroway,
        Key::Place,
    ];
    by_precedence.into_iter().find_map(by_key)
}

pub fn line(tags: &Tags) -> Option<LineTags> {
    let (kind, usual_width_m) = road(tags).or_else(|| other_line(tags))?;
    let highway = tags.text(Key::Highway);
    let oneway = tags.affirms(Key::Oneway)
        || (tags.get(Key::Oneway).is_none() && (highway == "motorway" || tags.text(Key::Junction) == "roundabout"));
    let carries_traffic = matches!(kind, LineKind::Street | LineKind::MainRoad | LineKind::Motorway);
    let tagged_lanes =
        units::number(tags.text(Key::Lanes)).filter(|lanes| carries_traffic && (1.0..=16.0).contains(lanes));
    let lanes = tagged_lanes.unwrap_or(match kind {
        LineKind::MainRoad | LineKind::Motorway if highway.ends_with("_link") => 1.0,
        LineKind::MainRoad | LineKind::Motorway => 2.0,
        _ => 0.0,
    });
    // Lanes leave out the verges and the parking beside them.
    let from_lanes_m = (lanes > 0.0).then_some((lanes * LANE_M + 1.5).max(if oneway { 0.0 } else { usual_width_m }));
    let widest_m = if kind == LineKind::River { 2000.0 } else { 100.0 };
    let tagged_m = units::length_m(tags.text(Key::Width)).filter(|width_m| (0.3..=widest_m).contains(width_m));
    Some(LineTags {
        kind,
        width_m: tagged_m.or(from_lanes_m).unwrap_or(usual_width_m),
        lanes: if lanes < 2.0 { 0 } else { lanes as u8 },
        oneway,
        bridge: tags.affirms(Key::Bridge),
        layer: layer(tags),
    })
}

fn road(tags: &Tags) -> Option<(LineKind, f64)> {
    use LineKind::*;
    let surface = tags.text(Key::Surface);
    let paved = matches!(surface, "paved" | "asphalt" | "concrete" | "paving_stones" | "sett" | "cobblestone");
    let unpaved =
        matches!(surface, "unpaved" | "ground" | "dirt" | "grass" | "gravel" | "fine_gravel" | "compacted" | "sand");
    let marked = !matches!(tags.text(Key::Crossing), "unmarked" | "no" | "informal");
    Some(match tags.get(Key::Highway)? {
        "motorway" | "trunk" => (Motorway, 9.0),
        "motorway_link" | "trunk_link" => (Motorway, 5.5),
        "primary" => (MainRoad, 9.0),
        "secondary" => (MainRoad, 8.0),
        "tertiary" => (MainRoad, 7.0),
        "primary_link" | "secondary_link" | "tertiary_link" => (MainRoad, 5.0),
        "residential" | "unclassified" | "road" | "busway" | "raceway" => (Street, 6.5),
        "living_street" => (Street, 5.0),
        "service" if matches!(tags.text(Key::Service), "driveway" | "alley") => (Service, 3.0),
        "service" => (Service, 4.0),
        "track" if paved => (Service, 3.0),
        "track" => (Track, 3.0),
        "pedestrian" => (Footway, 6.0),
        "footway" | "path" | "cycleway" if tags.text(Key::Footway) == "crossing" => {
            marked.then_some((Crossing, 3.0))?
        }
        "footway" | "cycleway" if unpaved => (Path, 2.0),
        "footway" | "cycleway" | "steps" => (Footway, 2.2),
        "path" if paved => (Footway, 2.0),
        "path" | "bridleway" => (Path, 1.4),
        _ => return None,
    })
}

fn other_line(tags: &Tags) -> Option<(LineKind, f64)> {
    use LineKind::*;
    [Key::Railway, Key::Waterway, Key::Aeroway, Key::ManMade, Key::Natural].into_iter().find_map(|key| {
        Some(match (key, tags.get(key)?) {
            (Key::Railway, "rail" | "light_rail" | "subway" | "narrow_gauge" | "funicular" | "preserved") => {
                (Rail, 4.0)
            }
            (Key::Railway, "tram") => (Tram, 2.6),
            (Key::Waterway, "river") => (River, 12.0),
            (Key::Waterway, "canal") => (River, 8.0),
            (Key::Waterway, "stream") => (Stream, 2.0),
            (Key::Waterway, "ditch" | "drain") => (Stream, 1.0),
            (Key::Aeroway, "runway") => (Runway, 45.0),
            (Key::Aeroway, "taxiway") => (Service, 18.0),
            (Key::ManMade, "pier") => (Pier, 3.0),
            (Key::ManMade, "breakwater" | "groyne") => (Pier, 6.0),
            (Key::Natural, "tree_row") => (TreeRow, 6.0),
            _ => return None,
        })
    })
}

pub(super) fn layer(tags: &Tags) -> i8 {
    units::number(tags.text(Key::Layer)).map_or(0, |layer| layer.clamp(-5.0, 5.0) as i8)
}
