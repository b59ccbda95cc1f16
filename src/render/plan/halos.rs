//! The nearest street lamps, about which `shade::halos` makes the air glow.

use glam::{DVec3, Vec3};

use super::camera::Camera;
use crate::render::bounds::{Bounds, Volume};
use crate::render::layout::{HALO_RADIUS_M, HALOS};
use crate::world::{self, PageKey, Post, World};

/// No lamp that is further off has a halo.
const REACH_M: f64 = 140.0;
/// Nor does one so near that the eye is in it.
const NEAREST_M: f64 = HALO_RADIUS_M as f64 * 1.5;

/// Posts are looked for 128 m at a time.
const LEVEL: u8 = 7;

/// For each that shows in the `volume`, a row with its place from the eye and a row with its light. A parallel view has
/// none.
pub fn halos(world: &World, camera: &Camera, volume: &Volume) -> Vec<[u32; 8]> {
    let place = camera.place.truncate();
    if camera.projection.perspective == 0.0 || camera.place.z - world.rough_ground_m(place) > 2.0 * REACH_M {
        return Vec::new();
    }
    let lamp = |post: Post| {
        let head = world.frame().to_render(post.foot + post.arm_m.extend(post.height_m * Post::LAMP_HEIGHT));
        (head - camera.view.eye, Vec3::from(post.light))
    };
    let pages = PageKey::touching(world::Bounds::at(place).padded(REACH_M), LEVEL);
    let mut lamps = Vec::from_iter(pages.flat_map(|page| world.posts(page)).map(lamp));
    lamps.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
    // They fade out by the first that has none, so that none pops as the eye moves.
    let last_m = lamps.get(HALOS).map_or(REACH_M, |lamp| lamp.0.length().min(REACH_M));
    let rows = |(offset, light): (DVec3, Vec3)| {
        let distance_m = offset.length();
        let strength = ((1.0 - distance_m / last_m) * 3.0).min(distance_m / NEAREST_M - 1.0).min(1.0) as f32;
        let bounds = Bounds { centre: camera.view.eye + offset, axes: DVec3::AXES, half_m: DVec3::splat(NEAREST_M) };
        let rows = [offset.as_vec3().extend(0.0), (light * strength).extend(0.0)];
        (strength > 0.0 && volume.touches(&bounds)).then(|| bytemuck::cast(rows))
    };
    lamps.into_iter().take(HALOS).filter_map(rows).collect()
}
