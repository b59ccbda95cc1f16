//! A frame's light and weather, as uniforms and tables.

use glam::{DVec2, DVec3, Vec3};

use super::camera::Camera;
use super::shadow_grid::ShadowGrid;
use super::{rim, typical};
use crate::geo::render_from_enu;
use crate::render::layout::{Casters, DOME, Environment, RECORDS};
use crate::render::pack::lowest_floor_m;
use crate::sky::daylight::{Conditions, DOME_COLUMNS, DOME_ROWS, Daylight, MOON_SIN_ELEVATION};
use crate::sky::{Atmosphere, Sky};
use crate::world::World;

/// A westerly, in the render frame.
const WIND_MPS: DVec3 = DVec3::new(11.0, 0.0, -4.0);
/// A multiple of the period of every noise on the ground with bumps of a metre or less.
const NOISE_PERIOD_M: f64 = 8192.0;

/// Further ridges are too low, and too deep in haze, to hide a glare.
const RIDGES_M: f64 = 10_000.0;

/// This many light the night sky fully.
const BUILDINGS_OF_A_CITY: f32 = 12_000.0;

/// Keeps the last frame's tables, which the next can often use.
#[derive(Default)]
pub struct Lighting {
    atmosphere: Option<(f64, Atmosphere)>,
    daylight: Option<(Conditions, Daylight)>,
}

impl Lighting {
    pub fn daylight(&mut self, world: &World, camera: &Camera, sky: &Sky) -> &Daylight {
        if self.atmosphere.as_ref().is_some_and(|kept| kept.0 != sky.visibility_km) {
            *self = Self::default();
        }
        let atmosphere =
            &self.atmosphere.get_or_insert_with(|| (sky.visibility_km, Atmosphere::new(sky.visibility_km as f32))).1;
        // Steps too small to see let a moving camera keep its tables.
        let conditions = Conditions {
            sun_sin_elevation: ((camera.projection.zenith.as_dvec3().dot(sky.sun) * 16_384.0).round() / 16_384.0)
                as f32,
            cloudiness: sky.cloudiness as f32,
            eye_altitude_m: (camera.place.z.max(0.0) / 2.0).round() as f32 * 2.0,
            ground_altitude_m: world.ground_m(DVec2::ZERO) as f32,
            town: (world.city().buildings.len() as f32 / BUILDINGS_OF_A_CITY).min(1.0).sqrt(),
        };
        self.daylight.take_if(|kept| kept.0 != conditions);
        &self.daylight.get_or_insert_with(|| (conditions, Daylight::new(atmosphere, &conditions))).1
    }
}

/// The frame bank up to its records, with room left for the uniforms and the shadow levels.
pub fn tables(daylight: &Daylight, world: &World) -> Vec<u32> {
    let row = |color: &Vec3| color.extend(0.0).to_array().map(f32::to_bits);
    let mut words = Vec::with_capacity(2 * RECORDS);
    words.resize(DOME, 0);
    words.extend(daylight.dome.iter().flat_map(row));
    words.extend(daylight.haze.iter().flat_map(|(color, glare)| color.extend(*glare).to_array().map(f32::to_bits)));
    for (sunlight, densities) in &daylight.air {
        let [air, haze] = densities.map(|density| u32::from((density * 65_535.0 + 0.5) as u16));
        words.extend(sunlight.to_array().map(f32::to_bits).into_iter().chain([air | haze << 16]));
    }
    words.extend(typical::table(world.character()));
    words.resize(RECORDS, 0);
    words
}

/// The sun's glare, as far as the eye sees the sun clear of the mountains.
fn glare(daylight: &Daylight, world: &World, eye: DVec3, sun: DVec3) -> Vec3 {
    if daylight.glare == Vec3::ZERO {
        return Vec3::ZERO;
    }
    let clearance = |distance_m: f64| {
        let point = world.frame().from_render(eye + sun * distance_m);
        (point.z - world.rough_ground_m(point.truncate())) / distance_m
    };
    let distances_m = std::iter::successors(Some(400.0), |distance_m| Some(distance_m * 1.12));
    let least = distances_m.take_while(|&distance_m| distance_m < RIDGES_M).map(clearance).fold(1.0, f64::min);
    daylight.glare * (least * 25.0 + 0.75).clamp(0.0, 1.0) as f32
}

/// The light on a wall that is seen only as a mirror image, where no shadows are drawn. A low sun reaches only
/// the share of such walls that is `exposed`.
pub fn on_wall(light: &Environment, normal: Vec3, exposed: f32) -> Vec3 {
    let in_sun = (light.sun.y * 3.0 - 0.2).clamp(exposed, 0.9);
    light.sky_beside + light.bounce * 0.5 + light.sun_at_eye * (normal.dot(light.sun).max(0.0) * in_sun)
}

/// With shadows and reflections still off.
pub fn environment(daylight: &Daylight, world: &World, camera: &Camera, sky: &Sky, detailed: bool) -> Environment {
    let (grid, zenith) = (ShadowGrid::new(sky.sun), camera.projection.zenith.as_dvec3());
    let cloudiness = sky.cloudiness as f32;
    let dome = |row: f32, column: f32| {
        daylight.dome[(row * DOME_ROWS as f32) as usize * DOME_COLUMNS + (column * DOME_COLUMNS as f32) as usize]
    };
    let sunward = (sky.sun - zenith * sky.sun.dot(zenith)).normalize_or(DVec3::X).as_vec3();
    // A half moon stands towards the equator at dusk. Opposite the afterglow, the two would cancel and leave the land flat.
    let moonward = camera.projection.zenith.cross(sunward) * (world.frame().origin().lat.signum() as f32);
    let has_towers = typical::has_towers(world.character());
    // A low sun misses the streets, and lights them from the upper floors.
    let upper_floors = (0.5 - sky.sun.dot(zenith) as f32).max(0.0) * 0.13;
    let [[built_right, built_down, _], [terrain_right, terrain_down, _]] =
        [Casters::Built, Casters::Terrain].map(|casters| grid.axes(casters).map(DVec3::as_vec3));
    Environment {
        streets: render_from_enu(world.character().streets.extend(0.0)).as_vec3(),
        // A tower would be cut in two where districts meet.
        disorder: if has_towers { 0.0 } else { world.character().disorder },
        lowest_floor_m: lowest_floor_m(world),
        tallest_m: typical::tallest_m(world.character()),
        towers: f32::from(has_towers),
        moon: moonward * (1.0 - MOON_SIN_ELEVATION * MOON_SIN_ELEVATION).sqrt()
            + camera.projection.zenith * MOON_SIN_ELEVATION,
        moonlight: daylight.moon,
        sun: sky.sun.as_vec3(),
        built_right,
        built_down,
        terrain_right,
        terrain_down,
        sunward,
        eye_altitude_m: camera.place.z as f32,
        eye_wrapped: (camera.view.eye - (camera.view.eye / NOISE_PERIOD_M).round() * NOISE_PERIOD_M).as_vec3(),
        eye_in_clouds: (camera.view.eye - WIND_MPS * sky.time_s).as_vec3(),
        time_s: sky.time_s as f32,
        cloudiness: cloudiness * f32::from(detailed),
        horizon_sin: daylight.horizon_sin,
        rayleigh_per_m: daylight.rayleigh_per_m,
        mie_per_m: daylight.mie_per_m,
        sky_above: daylight.sky_above,
        sky_beside: daylight.sky_beside,
        sky_sunward: daylight.sky_sunward,
        bounce: daylight.bounce,
        unsunned: daylight.unsunned,
        low_sunward: dome(0.25, 0.25),
        low_away: dome(0.25, 0.9),
        high_sky: dome(0.8, 0.6),
        mirrored_town: daylight.bounce * 0.9 + daylight.sky_beside * 0.35 + daylight.sun_at_eye * upper_floors,
        sun_at_eye: daylight.sun_at_eye,
        sun_on_clouds: daylight.sun_on_clouds,
        lights: daylight.lights,
        stars: daylight.stars,
        shaded_haze: daylight.shaded_haze,
        glare: glare(daylight, world, camera.view.eye, sky.sun),
        shadow_blur_m: cloudiness * cloudiness * cloudiness * 1.5,
        detailed: f32::from(detailed),
        ..rim::haze(world, camera)
    }
}
