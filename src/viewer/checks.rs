//! Whether a scene's places fit its data.

use crate::camera::REACH_M;
use crate::error::{Location, Result, Warning};
use crate::geo::{Frame, LonLat};
use crate::scene::Scene;
use crate::world::{World, WorldSpec};

/// A camera this far from a city has very likely been given the wrong place.
const FAR_FROM_TOWN_M: f64 = 200_000.0;

/// What can be drawn, but is unlikely to be meant.
pub fn doubts(scene: &Scene, world: &World) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Some(place) = scene.view.places().next().filter(|_| !world.city().buildings.is_empty()) {
        let distance_m = world.frame().to_world(place.lonlat).length();
        if distance_m > FAR_FROM_TOWN_M {
            let message = far_message(world.frame(), place.lonlat, distance_m);
            warnings.push(Warning { kind: "far from the data", source: place.typed.to_string(), message });
        }
    }
    let WorldSpec { terrain, city, overlays, .. } = &scene.world;
    let has_data =
        city.demo || terrain.procedural.is_some() || terrain.dem.len() + city.footprints.len() + overlays.len() > 0;
    if !has_data && scene.view.places().next().is_none() {
        let source = scene.file.as_ref().map_or("scene".into(), |file| file.display().to_string());
        let message = "it names no data and no place, so there is only flat ground to see".into();
        warnings.push(Warning { kind: "empty scene", source, message });
    }
    warnings
}

pub fn check_reach(frame: &Frame, place: LonLat, typed: &Location) -> Result<()> {
    let distance_m = great_circle_m(frame.origin(), place);
    if distance_m <= REACH_M { Ok(()) } else { Err(typed.error(far_message(frame, place, distance_m))) }
}

fn far_message(frame: &Frame, place: LonLat, distance_m: f64) -> String {
    let LonLat { lon, lat } = frame.origin();
    let is_swapped = great_circle_m(frame.origin(), LonLat::new(place.lat, place.lon)) < distance_m / 4.0;
    let guess = if is_swapped { ": lon and lat seem to be swapped" } else { "" };
    format!("this is {:.0} km from the data, which lies about lon {lon:.2}, lat {lat:.2}{guess}", distance_m / 1000.0)
}

fn great_circle_m(from: LonLat, to: LonLat) -> f64 {
    let [(sin_from, cos_from), (sin_to, cos_to)] = [from, to].map(|place| libm::sincos(place.lat.to_radians()));
    let cosine = sin_from * sin_to + cos_from * cos_to * libm::cos((to.lon - from.lon).to_radians());
    crate::geo::EARTH_RADIUS_M * libm::acos(cosine.clamp(-1.0, 1.0))
}
