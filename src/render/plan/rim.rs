//! The haze and low cloud that an eye high above the mountains sees at the rim of the DEMs.

use glam::{DVec2, DVec3, FloatExt};

use super::camera::Camera;
use crate::geo::LonLat;
use crate::render::layout::Environment;
use crate::world::World;

/// It comes in between these altitudes of the eye. From lower down, the last ridge hides what lies past it.
const EYE_M: [f64; 2] = [5_000.0, 9_000.0];

/// At the edge, as a multiple of the air that is there: with no cloud, and with it.
const EXTRA_AIR: [f32; 2] = [2.0, 1.6];

/// Cloud comes in between these altitudes of the origin's ground, since low land needs no hiding.
const HIGHLANDS_M: [f32; 2] = [300.0, 700.0];

/// Its top at the edge is this many times that altitude, up to a limit.
const CLOUD_RISE: f32 = 1.4;
const HIGHEST_CLOUD_M: f32 = 1900.0;

/// The rim is this share of the way to the middle, up to a width.
const RIM_SHARE: f64 = 0.6;
const WIDEST_RIM_M: f64 = 30_000.0;

/// The edges of a larger box are not straight.
const LARGEST_BOX_DEG: f64 = 8.0;

/// With nothing else set.
pub fn haze(world: &World, camera: &Camera) -> Environment {
    let strength =
        ((camera.place.z - EYE_M[0]) / (EYE_M[1] - EYE_M[0])).min(1.0) as f32 * camera.projection.perspective;
    let Some([middle, half]) = dem_box(world).filter(|_| strength > 0.0) else { return Environment::default() };
    let rim_m = (half.x.min(half.z) * RIM_SHARE).clamp(1.0, WIDEST_RIM_M);
    let ground_m = world.ground_m(DVec2::ZERO) as f32;
    let cloud = f32::inverse_lerp(HIGHLANDS_M[0], HIGHLANDS_M[1], ground_m).clamp(0.0, 1.0);
    Environment {
        dem_middle: (middle - camera.view.eye).as_vec3(),
        dem_half: (half / rim_m).as_vec3(),
        per_rim_m: (1.0 / rim_m) as f32,
        rim_haze: strength * EXTRA_AIR[0].lerp(EXTRA_AIR[1], cloud),
        rim_cloud: strength * cloud,
        rim_cloud_top_m: (ground_m * CLOUD_RISE).min(HIGHEST_CLOUD_M),
        ..Environment::default()
    }
}

/// The middle and half the size of the DEMs' box, in the render frame. `None` if the ground goes on past them.
fn dem_box(world: &World) -> Option<[DVec3; 2]> {
    let (frame, terrain) = (world.frame(), world.terrain());
    let bbox = terrain.bbox().filter(|_| terrain.procedural_spacing_m().is_none())?;
    let LonLat { lon, lat } = bbox.centre();
    (bbox.width_deg().max(bbox.north - bbox.south) < LARGEST_BOX_DEG).then(|| {
        let [west, east, south, north] = [(bbox.west, lat), (bbox.east, lat), (lon, bbox.south), (lon, bbox.north)]
            .map(|(lon, lat)| frame.to_render(frame.to_world(LonLat::new(lon, lat)).extend(0.0)));
        let (least, most) = (west.min(east).min(south.min(north)), west.max(east).max(south.max(north)));
        [least.midpoint(most), (most - least) / 2.0]
    })
}
