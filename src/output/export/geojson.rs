//! The solids that are drawn, as GeoJSON that reads back.

use std::io::Write;
use std::path::Path;

use glam::DVec2;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::city::{Building, Color, Seat, Solid};
use crate::error::Result;
use crate::geo::{Bbox, Frame};
use crate::output::file;
use crate::world::World;

/// Writes the buildings whose middles lie in the box, a solid to a line, and returns the number of solids.
pub fn write_geojson(path: &Path, world: &World, within: Option<&Bbox>) -> Result<usize> {
    let (frame, city) = (world.frame(), world.city());
    let wanted =
        |building: &Building| within.is_none_or(|bbox| bbox.contains(frame.to_lonlat(building.outline.centroid())));
    let lines: Vec<String> = (city.buildings.par_iter().enumerate().filter(|(_, building)| wanted(building)))
        .flat_map_iter(|(index, building)| {
            let seated = building.solids.iter().zip(world.seats(index));
            seated.map(|(solid, seat)| feature(frame, building, solid, seat).to_string())
        })
        .collect();
    world.terrain().check()?;
    file::write_with(path, |out| {
        writeln!(out, r#"{{"type":"FeatureCollection","copyright":{},"features":["#, json!(city.credits.join("; ")))?;
        for (index, line) in lines.iter().enumerate() {
            writeln!(out, "{line}{}", if index + 1 < lines.len() { "," } else { "" })?;
        }
        writeln!(out, "]}}")
    })?;
    Ok(lines.len())
}

fn feature(frame: &Frame, building: &Building, solid: &Solid, seat: Seat) -> Value {
    let position = |&corner: &DVec2| {
        let place = frame.to_lonlat(corner);
        [place.lon, place.lat].map(|degrees| (degrees * 1e9).round() / 1e9)
    };
    let rings: Vec<Vec<_>> =
        solid.plan.rings().map(|ring| ring.iter().chain(ring.first()).map(position).collect()).collect();
    let rounded = |metres: f64| (metres * 1e4).round() / 1e4;
    let hex = |[red, green, blue]: Color| format!("#{red:02x}{green:02x}{blue:02x}");
    json!({
        "type": "Feature",
        "properties": {
            "source": solid.source,
            "building": building.source,
            "name": building.name,
            "ground_m": rounded(seat.ground_m),
            "floor_m": rounded(seat.floor_m),
            "min_height_m": rounded(solid.min_height_m),
            "height_m": rounded(solid.height_m),
            "height_guessed": solid.height_guessed,
            "roof_shape": solid.roof.shape.name(),
            "roof_height_m": rounded(solid.roof.height_m),
            "roof_direction_deg": solid.roof.direction_deg,
            "roof_orientation": if solid.roof.across { "across" } else { "along" },
            "color": hex(solid.wall.color),
            "roof_color": hex(solid.roof.finish.color),
        },
        "geometry": { "type": "Polygon", "coordinates": rings },
    })
}
