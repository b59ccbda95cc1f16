//! The light of one moment, weather and exposure included, as the small tables that shading reads.
//!
//! Every value is exposed already, and irradiances are over π, so that albedo times them is what the eye sees.

use std::f32::consts::PI;

use glam::Vec3;
use libm::{expf, powf};
use rayon::prelude::*;

use super::atmosphere::{self, Atmosphere, horizon_cosine, sine};

/// Columns are sin(azimuth from the sun / 2); rows are the square root of the height above the horizon.
pub const DOME_COLUMNS: usize = 48;
pub const DOME_ROWS: usize = 40;
/// By sin(angle from the sun / 2).
pub const HAZE_ENTRIES: usize = 1024;
/// By altitude, in steps of [`AIR_STEP_M`] from sea level.
pub const AIR_ENTRIES: usize = 1280;
pub const AIR_STEP_M: f32 = 12.0;

/// The moon is made up: it is never seen, and always stands this high.
pub const MOON_SIN_ELEVATION: f32 = 0.27;

/// Makes sunlight from 50° up white.
const WHITE_BALANCE: Vec3 = Vec3::new(1.0, 1.02, 1.12);
const NIGHT_ZENITH: Vec3 = Vec3::new(0.002, 0.0048, 0.018);
const NIGHT_HORIZON: Vec3 = Vec3::new(0.014, 0.026, 0.06);
const NIGHT_CLOUD: Vec3 = Vec3::new(0.028, 0.038, 0.066);
const MOONLIGHT: Vec3 = Vec3::new(0.05, 0.075, 0.145);
/// A city's lamps on the clear horizon.
const SKY_GLOW: Vec3 = Vec3::new(0.022, 0.013, 0.006);
/// Photographs show the sky lighter against the land than a meter does, and more cyan than three wavelengths make it.
const SKY_GAIN: Vec3 = Vec3::new(1.2, 1.32, 1.36);
/// The same about a low sun, where the tone map would pale gold to cream.
const GOLDEN_GAIN: Vec3 = Vec3::new(1.45, 1.05, 0.8);
/// On shade while exposure allows for a low sun, or a street or town that the sun misses would look underexposed.
const GOLDEN_SHADE: Vec3 = Vec3::new(1.42, 1.26, 1.12);
/// On a deck of cloud over a low sun. It is cool, so that its warm rim is not a tint on the whole picture.
const LOW_DECK: Vec3 = Vec3::new(0.64, 0.72, 0.8);
/// What a low sun adds to the grey at the horizon, as a share of it.
const DECK_RIM: Vec3 = Vec3::new(0.48, 0.13, -0.16);
/// Of sunlight, in the near air against the light. It leans to red, since gold over green woods makes olive.
const GLARE: Vec3 = Vec3::new(1.9, 0.85, 0.36);
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// What streets, fields and walls send back of the light that falls on them.
const SURROUNDINGS_ALBEDO: Vec3 = Vec3::new(0.24, 0.21, 0.16);

/// All that daylight depends on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Conditions {
    pub sun_sin_elevation: f32,
    pub cloudiness: f32,
    pub eye_altitude_m: f32,
    /// Where exposure is metered.
    pub ground_altitude_m: f32,
    /// From 0 in the wild to 1 in a city, whose lamps light the sky.
    pub town: f32,
}

pub struct Daylight {
    /// The sky's radiance, without clouds' shapes or the sun's disc.
    pub dome: Vec<Vec3>,
    /// The colour that distance tends to, and how much of the glare the near air has.
    pub haze: Vec<(Vec3, f32)>,
    /// The colour of near air, which lies in the shade of the land.
    pub shaded_haze: Vec3,
    /// What a low sun adds to that, straight against the light.
    pub glare: Vec3,
    /// Direct sunlight, and the mean density of Rayleigh and Mie scatterers between there and the eye.
    pub air: Vec<(Vec3, [f32; 2])>,
    pub rayleigh_per_m: Vec3,
    pub mie_per_m: Vec3,
    pub horizon_sin: f32,
    /// Sky light on level ground, on the mean wall, and what a wall gains by facing the sun.
    pub sky_above: Vec3,
    pub sky_beside: Vec3,
    pub sky_sunward: Vec3,
    /// Light from the surroundings on a face that sees nothing else.
    pub bounce: Vec3,
    /// A factor on that where a mountain shades them all.
    pub unsunned: Vec3,
    /// On a face square to the moon.
    pub moon: Vec3,
    pub sun_at_eye: Vec3,
    pub sun_on_clouds: Vec3,
    /// From 0 by day to 1 at night: city lights, then stars.
    pub lights: f32,
    pub stars: f32,
}

/// Turns the clear sky's physical light into this moment's picture values.
struct Grading {
    scale: Vec3,
    /// How far the sky has turned grey, and that grey's mean radiance.
    greyness: f32,
    grey: Vec3,
    /// What the hidden sun adds to its side of the grey.
    veiled_sun: Vec3,
    /// 1 through the golden hour.
    low_sun: f32,
    lights: f32,
    sky_glow: Vec3,
    /// The share of sunlight that comes straight through the weather.
    direct: f32,
}

impl Grading {
    fn new(clear_sky: Vec3, sun: Vec3, conditions: &Conditions) -> Self {
        let Conditions { sun_sin_elevation, cloudiness, .. } = *conditions;
        let on_ground = (clear_sky + sun * sun_sin_elevation.max(0.0)).dot(LUMINANCE);
        // Walls catch a low sun that the ground misses. A setting sun is left out, or its loss would brighten the rest.
        let sunlit = sun.dot(LUMINANCE) * (sun_sin_elevation.max(0.0) + 0.17 * sine(sun_sin_elevation));
        let metered = (clear_sky.dot(LUMINANCE) * 1.6 + sunlit * smoothstep(0.035, 0.12, sun_sin_elevation)).max(1e-9);
        // The eye adapts less than fully, and less still in twilight, so that evening looks like evening.
        const DUSK: f32 = 0.025;
        let exposure = 1.72 * powf(metered.max(DUSK), -0.78) * powf((metered / DUSK).min(1.0), -0.54);
        let scale = exposure * smoothstep(-0.21, -0.11, sun_sin_elevation);
        let tint =
            Vec3::new(0.6, 0.98, 1.85).lerp(Vec3::new(0.97, 1.01, 1.04), smoothstep(-0.08, 0.13, sun_sin_elevation));
        let low_sun = smoothstep(-0.04, 0.03, sun_sin_elevation) * smoothstep(0.35, 0.1, sun_sin_elevation);
        // Under cloud the eye opens up again, by what it had allowed for a low sun on the walls.
        let lifted = metered * 0.95 * smoothstep(-0.1, 0.02, sun_sin_elevation);
        let grey = scale
            * (on_ground * 0.85).max(clear_sky.dot(LUMINANCE) * 1.9).max(lifted * (0.74 + low_sun * 0.1))
            * (1.0 + 0.05 * smoothstep(-0.06, 0.04, sun_sin_elevation) + 0.25 * low_sun);
        let greyness = cloudiness * cloudiness * cloudiness;
        // Lamps come on a little earlier under cloud. On walls as bright as day, lit windows would look like dust.
        let lights = smoothstep(0.015 + 0.04 * greyness, -0.10, sun_sin_elevation);
        Self {
            scale: WHITE_BALANCE * scale,
            greyness,
            grey: tint * grey,
            veiled_sun: Vec3::splat(0.23).lerp(Vec3::new(0.45, 0.28, 0.19), low_sun) * grey,
            low_sun,
            lights,
            // Cloud sends the lamps' light back down.
            sky_glow: SKY_GLOW * (conditions.town * lights * (1.0 + 0.8 * greyness)),
            direct: 1.0 - cloudiness * cloudiness * cloudiness * (2.0 - cloudiness),
        }
    }

    fn sky(&self, clear: Vec3, [sin_elevation, horizon_sin]: [f32; 2], cos_azimuth: f32) -> Vec3 {
        let rise = sin_elevation.max(0.0);
        let aureole = self.low_sun * (0.5 + 0.5 * cos_azimuth) * (0.6 + 0.4 * cos_azimuth) / (1.0 + rise * rise * 18.0);
        let exposed = clear * self.scale * SKY_GAIN.lerp(GOLDEN_GAIN, aureole);
        // As a graduated filter would, so that the sky around the sun keeps its colour.
        let held_back = exposed * 1.15 / (1.0 + exposed.max_element() * (0.55 + 0.12 * aureole));
        // The haze under a deck is cool. In the deck's own colour it would look like smog.
        let lifted = smoothstep(-0.05, 0.1, sin_elevation - horizon_sin);
        // An overcast sky is brightest overhead (Moon and Spencer 1942), here by less than their factor of three.
        let deck = self.grey * (0.66 + 0.42 * rise) * Vec3::ONE.lerp(LOW_DECK, self.low_sun)
            + greyed(self.veiled_sun, 0.9 * (1.0 - lifted)) * ((1.0 + cos_azimuth) * (1.0 - rise) * 0.6);
        // A low sun gets in under the edge of the deck, and colours its base.
        let rim = self.grey
            * DECK_RIM
            * (self.low_sun * (1.5 + 0.75 * cos_azimuth) * (0.05 + 0.9 * lifted) / (1.0 + rise * 20.0));
        let overcast = deck + rim;
        let night = NIGHT_ZENITH.lerp(NIGHT_HORIZON, 1.0 / (1.0 + rise * 11.0)).lerp(NIGHT_CLOUD, self.greyness);
        held_back.lerp(overcast, self.greyness) + night + self.sky_glow / (1.0 + rise * (9.0 - 7.0 * self.greyness))
    }
}

impl Daylight {
    pub fn new(atmosphere: &Atmosphere, conditions: &Conditions) -> Self {
        // Past this the sky's own light has been faded out, and the tables hold nothing.
        let sun = conditions.sun_sin_elevation.max(-0.21);
        let ground_km = conditions.ground_altitude_m.max(0.0) / 1000.0;
        let eye_km = conditions.eye_altitude_m.max(1.0) / 1000.0;
        let [above, beside, sunward] = sky_irradiance(atmosphere, ground_km, sun);
        let grading = Grading::new(above, atmosphere.sunlight(ground_km, sun) / PI, conditions);
        let sunlight = |altitude_km: f32| atmosphere.sunlight(altitude_km, sun) * grading.scale / PI;

        let horizon_sin = horizon_cosine(eye_km);
        let dome_row = |row: usize| {
            let rise = row as f32 / (DOME_ROWS - 1) as f32;
            let sin_elevation = horizon_sin + (rise * rise).max(2e-4) * (1.0 - horizon_sin);
            let (ray, grading) = (atmosphere.ray(eye_km, sin_elevation), &grading);
            (0..DOME_COLUMNS).map(move |column| {
                let half_sine = column as f32 / (DOME_COLUMNS - 1) as f32;
                let cos_azimuth = 1.0 - 2.0 * half_sine * half_sine;
                grading.sky(atmosphere.radiance(&ray, cos_azimuth, sun), [sin_elevation, horizon_sin], cos_azimuth)
            })
        };
        let dome: Vec<Vec3> = (0..DOME_ROWS).into_par_iter().flat_map_iter(dome_row).collect();

        let sky_scale = grading.scale * SKY_GAIN / SKY_GAIN.x;
        // A photographer sets the white point part way towards the shade, or grey roofs there would look like water.
        let paled = |light: Vec3| {
            greyed(light * sky_scale, 0.34 + 0.14 * grading.low_sun - 0.15 * grading.lights)
                * (1.08 + 0.72 * grading.low_sun)
                * Vec3::ONE.lerp(GOLDEN_SHADE, grading.low_sun * smoothstep(0.04, 0.12, sun))
        };
        // Away from lamps, the eye adapts further.
        let wildness = smoothstep(0.07, -0.1, sun) * (1.0 - 0.62 * conditions.town);
        let moonlight = greyed(MOONLIGHT, 0.15 * grading.greyness)
            * (1.0 + 1.75 * wildness)
            * (1.0 - 0.22 * grading.greyness * conditions.town);
        // Mountains have thinner air and fewer lamps, and need more light to show their shape.
        let moonlight = moonlight * (1.0 + (ground_km / 1.4).min(1.1) * (1.0 - 0.45 * conditions.town));
        // Much of it comes from one side, and shows the lie of the land. That begins while twilight still hides its rise.
        let from_moon = moonlight * (smoothstep(-0.02, -0.13, sun) * (0.72 - 0.3 * grading.greyness));
        let night = moonlight - from_moon + grading.sky_glow * 0.35;
        let sky_above = paled(above).lerp(grading.grey + grading.veiled_sun * 0.2, grading.greyness) + night;
        let on_ground = sky_above + sunlight(ground_km) * (grading.direct * sun.max(0.0));
        let on_walls = sunlight(ground_km) * (grading.direct * sine(sun) * 0.05);
        let air_entry = |index: usize| {
            let altitude_km = index as f32 * AIR_STEP_M / 1000.0;
            let heights_km = [atmosphere::RAYLEIGH_HEIGHT_KM, atmosphere::MIE_HEIGHT_KM];
            (
                sunlight(altitude_km) * grading.direct,
                heights_km.map(|scale_km| mean_density(eye_km / scale_km, altitude_km / scale_km)),
            )
        };
        Self {
            haze: haze_by_angle(&dome[..DOME_COLUMNS], horizon_sin, sun),
            shaded_haze: dome[DOME_ROWS / 4 * DOME_COLUMNS + DOME_COLUMNS * 3 / 4]
                * (1.0 - 0.4 * grading.lights.max(grading.greyness)),
            glare: sunlight(eye_km) * GLARE * (grading.direct * smoothstep(0.6, 0.35, sun)),
            dome,
            air: (0..AIR_ENTRIES).map(air_entry).collect(),
            // Aerial photographs are always corrected for some of the air's blue, and under cloud it has none.
            rayleigh_per_m: greyed(atmosphere::RAYLEIGH_PER_KM, 0.36 + 0.57 * grading.greyness.max(grading.lights))
                * ((0.65 + 0.07 * grading.greyness) / 1000.0),
            mie_per_m: greyed(atmosphere.mie_per_km, grading.greyness) / 1000.0,
            horizon_sin,
            sky_above,
            // Under a deck, walls that face away from a low sun stay cool. Its warmth on all sides would make mud.
            sky_beside: (paled(beside) * (1.0 - 0.42 * grading.low_sun)).lerp(
                (grading.grey * 0.18 + grading.veiled_sun * 0.62).lerp(grading.grey * 0.44, 0.7 * grading.low_sun),
                grading.greyness,
            ) + night * 0.5,
            // In twilight the afterglow is all that models the land, so it is made the most of.
            sky_sunward: (sunward * sky_scale)
                .lerp(grading.veiled_sun * (0.85 + 0.08 * grading.low_sun), grading.greyness)
                * Vec3::ONE.lerp(Vec3::new(3.2, 2.3, 1.6), smoothstep(0.0, -0.09, sun) * (1.0 - 0.8 * conditions.town))
                + (moonlight - from_moon * 1.2) * 0.3,
            moon: from_moon / powf(0.5 + MOON_SIN_ELEVATION / 2.0, 3.0),
            bounce: (on_ground + on_walls) * SURROUNDINGS_ALBEDO,
            unsunned: sky_above / (on_ground + on_walls),
            sun_at_eye: sunlight(eye_km) * grading.direct,
            sun_on_clouds: sunlight(ground_km + 3.0) * (1.0 - 0.93 * grading.greyness),
            lights: grading.lights,
            stars: (1.0 - smoothstep(-0.24, -0.11, conditions.sun_sin_elevation)) * (1.0 - grading.greyness),
        }
    }
}

fn greyed(color: Vec3, share: f32) -> Vec3 {
    color.lerp(Vec3::splat(color.dot(LUMINANCE)), share)
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The mean of e^-h between two heights.
fn mean_density(a: f32, b: f32) -> f32 {
    if (a - b).abs() < 0.01 { expf(-(a + b) / 2.0) } else { (expf(-a) - expf(-b)) / (b - a) }
}

/// The clear sky's irradiance over π on level ground, on the mean wall, and its gain on a wall that faces the sun.
fn sky_irradiance(atmosphere: &Atmosphere, altitude_km: f32, sun: f32) -> [Vec3; 3] {
    const STEPS: usize = 8;
    let mut sums = [Vec3::ZERO; 3];
    for rise in (0..STEPS).map(|ring| (ring as f32 + 0.5) / STEPS as f32) {
        let ray = atmosphere.ray(altitude_km, rise);
        for cos_azimuth in (0..STEPS).map(|step| libm::cosf((step as f32 + 0.5) / STEPS as f32 * PI)) {
            let light = atmosphere.radiance(&ray, cos_azimuth, sun) * (2.0 / (STEPS * STEPS) as f32);
            for (sum, facing) in sums.iter_mut().zip([rise, sine(rise) / PI, sine(rise) * cos_azimuth / 2.0]) {
                *sum += light * facing;
            }
        }
    }
    sums
}

/// Haze takes the colour of the horizon at the same angle from the sun, so that far ground melts into the sky.
fn haze_by_angle(horizon: &[Vec3], horizon_sin: f32, sun: f32) -> Vec<(Vec3, f32)> {
    let entry = |index: usize| {
        let half_sine = (index as f32 + 0.5) / HAZE_ENTRIES as f32;
        let cos_angle = 1.0 - 2.0 * half_sine * half_sine;
        let cos_azimuth = (cos_angle - horizon_sin * sun) / (sine(horizon_sin) * sine(sun)).max(1e-6);
        let column = (0.5 - 0.5 * cos_azimuth).clamp(0.0, 0.99999).sqrt() * (DOME_COLUMNS - 1) as f32;
        // Against the light, hills are lost in its glare.
        let glare = smoothstep(0.3, 0.0, half_sine) / (1.0 + half_sine * half_sine * 170.0);
        (horizon[column as usize].lerp(horizon[column as usize + 1], column.fract()), glare)
    };
    (0..HAZE_ENTRIES).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn daylight(atmosphere: &Atmosphere, elevation_deg: f32, cloudiness: f32) -> Daylight {
        let sun_sin_elevation = libm::sinf(elevation_deg.to_radians());
        Daylight::new(
            atmosphere,
            &Conditions { sun_sin_elevation, cloudiness, eye_altitude_m: 100.0, ground_altitude_m: 0.0, town: 0.0 },
        )
    }

    #[test]
    fn direct_light_on_level_ground_rises_with_the_sun_and_is_gone_by_night() {
        let air = Atmosphere::new(60.0);
        let on_ground = |deg: f32| daylight(&air, deg, 0.0).air[0].0.dot(LUMINANCE) * libm::sinf(deg.to_radians());
        let lights = [0.5, 2.0, 5.0, 10.0, 20.0, 40.0, 60.0, 85.0].map(on_ground);
        assert!(lights.is_sorted_by(|a, b| a < b), "{lights:?}");
        for deg in [-6.0, -10.0, -45.0, -90.0] {
            assert!(daylight(&air, deg, 0.0).air.iter().all(|entry| entry.0 == Vec3::ZERO), "{deg}°");
        }
    }

    #[test]
    fn cloud_dims_the_sun_greys_the_sky_and_raises_the_ambient_share() {
        let air = Atmosphere::new(60.0);
        for elevation_deg in [8.0, 30.0, 70.0] {
            let trends = (0..=10).map(|tenths| {
                let light = daylight(&air, elevation_deg, tenths as f32 / 10.0);
                let (sun, sky, zenith) = (light.air[0].0.y, light.sky_above.y, light.dome[light.dome.len() - 1]);
                Vec3::new(-sun, zenith.x / zenith.z, sky / (sky + sun))
            });
            assert!(trends.is_sorted_by(|a, b| a.cmplt(*b).all()), "{elevation_deg}°");
        }
    }

    #[test]
    fn the_night_sky_keeps_a_few_percent_of_the_days_light() {
        let air = Atmosphere::new(60.0);
        let mean = |deg| daylight(&air, deg, 0.0).dome.iter().map(|light| light.dot(LUMINANCE)).sum::<f32>();
        assert!((0.01..0.04).contains(&(mean(-40.0) / mean(40.0))), "{}", mean(-40.0) / mean(40.0));
    }
}
