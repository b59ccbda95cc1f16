//! The clear air: Rayleigh and Mie scattering and ozone, after Hillaire 2020, "A Scalable and Production Ready
//! Sky and Atmosphere Rendering Technique". Lengths are kilometres; the sun's irradiance in space is 1.

use std::f32::consts::PI;

use glam::Vec3;
use libm::expf;
use rayon::prelude::*;

pub const GROUND_KM: f32 = (crate::geo::EARTH_RADIUS_M / 1000.0) as f32;
const DEPTH_KM: f32 = 80.0;

pub const RAYLEIGH_PER_KM: Vec3 = Vec3::new(5.802e-3, 13.558e-3, 33.1e-3);
pub const RAYLEIGH_HEIGHT_KM: f32 = 8.0;
pub const MIE_HEIGHT_KM: f32 = 1.2;
/// Haze dims blue more than red (an Ångström exponent near 1.1).
const MIE_TINT: Vec3 = Vec3::new(0.79, 1.0, 1.28);
const MIE_ALBEDO: f32 = 0.96;
const MIE_ASYMMETRY: f32 = 0.7;
/// Hillaire's figure for 680 nm understates what ozone takes from the broad red of sRGB, which turns twilight purple.
const OZONE_PER_KM: Vec3 = Vec3::new(2.0e-3, 1.881e-3, 0.085e-3);
const GROUND_ALBEDO: f32 = 0.25;

/// A function of altitude and of the cosine of the sun's zenith angle, finest low down and near the horizon.
struct Table {
    altitudes: usize,
    angles: usize,
    values: Vec<Vec3>,
}

impl Table {
    fn new(altitudes: usize, angles: usize, value: impl Fn(f32, f32) -> Vec3 + Sync) -> Self {
        let entry = |index: usize| {
            let height = (index / angles) as f32 / (altitudes - 1) as f32;
            let turn = (index % angles) as f32 / (angles - 1) as f32 * 2.0 - 1.0;
            value(height * height * DEPTH_KM, turn * turn.abs())
        };
        Self { altitudes, angles, values: (0..altitudes * angles).into_par_iter().map(entry).collect() }
    }

    fn at(&self, altitude_km: f32, cosine: f32) -> Vec3 {
        let split = |unit: f32, count: usize| {
            let position = unit.clamp(0.0, 0.99999) * (count - 1) as f32;
            (position as usize, position - (position as usize) as f32)
        };
        let (row, up) = split((altitude_km.max(0.0) / DEPTH_KM).sqrt(), self.altitudes);
        let (column, along) = split(cosine.abs().sqrt().copysign(cosine) * 0.5 + 0.5, self.angles);
        let line = |row: usize| {
            self.values[row * self.angles + column].lerp(self.values[row * self.angles + column + 1], along)
        };
        line(row).lerp(line(row + 1), up)
    }
}

/// One stretch of a ray, with what it sends to the ray's start for each unit of light that falls on it.
pub struct Step {
    distance_km: f32,
    altitude_km: f32,
    rayleigh: Vec3,
    mie: Vec3,
}

/// A ray through the air, which is the same at every azimuth.
pub struct Ray {
    altitude_km: f32,
    cos_zenith: f32,
    steps: Vec<Step>,
    transmittance: Vec3,
}

pub struct Atmosphere {
    pub mie_per_km: Vec3,
    /// By the angle above the horizon, so that no cell mixes lit air with air in the Earth's shadow.
    transmittance: Table,
    multiple_scattering: Table,
}

impl Atmosphere {
    pub fn new(visibility_km: f32) -> Self {
        // Koschmieder: contrast falls to 2% at the visual range.
        let mie_per_km = MIE_TINT * (3.912 / visibility_km - RAYLEIGH_PER_KM.y).max(0.002);
        let transmittance = Table::new(20, 65, |altitude_km, above_horizon| {
            let cosine = (horizon_cosine(altitude_km) + above_horizon.max(1e-5)).min(1.0);
            trace(mie_per_km, altitude_km, cosine, 16).transmittance
        });
        let mut air = Self { mie_per_km, transmittance, multiple_scattering: Table::new(2, 2, |_, _| Vec3::ZERO) };
        air.multiple_scattering = Table::new(7, 33, |altitude_km, sun| air.scattered_again(altitude_km, sun));
        air
    }

    /// What is left of sunlight at a place. The disc takes its own width to set.
    pub fn sunlight(&self, altitude_km: f32, sun_cos_zenith: f32) -> Vec3 {
        const SUN_RADIUS: f32 = 0.00465;
        let above_horizon = sun_cos_zenith - horizon_cosine(altitude_km);
        let risen = (above_horizon / (2.0 * SUN_RADIUS) + 0.5).clamp(0.0, 1.0);
        self.transmittance.at(altitude_km, above_horizon.max(0.0)) * risen
    }

    pub fn ray(&self, altitude_km: f32, cos_zenith: f32) -> Ray {
        trace(self.mie_per_km, altitude_km, cos_zenith, 14)
    }

    /// The sky's radiance along a ray, whose azimuth is measured from the sun's.
    pub fn radiance(&self, ray: &Ray, cos_azimuth: f32, sun_cos_zenith: f32) -> Vec3 {
        let cos_angle = ray.cos_zenith * sun_cos_zenith + sine(ray.cos_zenith) * sine(sun_cos_zenith) * cos_azimuth;
        let phases = (rayleigh_phase(cos_angle), mie_phase(cos_angle));
        self.gather(ray, cos_angle, sun_cos_zenith, phases)
    }

    fn gather(&self, ray: &Ray, cos_angle: f32, sun_cos_zenith: f32, (rayleigh, mie): (f32, f32)) -> Vec3 {
        let start_km = (GROUND_KM + ray.altitude_km) * sun_cos_zenith;
        let light = |step: &Step| {
            let sun = (start_km + step.distance_km * cos_angle) / (GROUND_KM + step.altitude_km);
            self.sunlight(step.altitude_km, sun) * (step.rayleigh * rayleigh + step.mie * mie)
                + self.multiple_scattering.at(step.altitude_km, sun) * (step.rayleigh + step.mie)
        };
        ray.steps.iter().map(light).sum()
    }

    /// Hillaire's Ψ: all orders past the first, as a geometric series of isotropic bounces.
    fn scattered_again(&self, altitude_km: f32, sun_cos_zenith: f32) -> Vec3 {
        const RINGS: usize = 6;
        let (mut second_order, mut returned) = (Vec3::ZERO, Vec3::ZERO);
        for ring in 0..RINGS {
            // Rings crowd the horizon, where twilight's light comes from.
            let turn = (ring as f32 + 0.5) / RINGS as f32 * 2.0 - 1.0;
            let (cosine, share) = (turn * turn.abs(), turn.abs() * 2.0 / RINGS as f32);
            let ray = trace(self.mie_per_km, altitude_km, cosine, 8);
            for cos_azimuth in [-0.866, 0.0, 0.866] {
                let cos_angle = cosine * sun_cos_zenith + sine(cosine) * sine(sun_cos_zenith) * cos_azimuth;
                second_order += self.gather(&ray, cos_angle, sun_cos_zenith, (0.25 / PI, 0.25 / PI)) * (share / 3.0);
            }
            if cosine < horizon_cosine(altitude_km) {
                let ground = self.sunlight(0.0, sun_cos_zenith) * (sun_cos_zenith.max(0.0) * GROUND_ALBEDO / PI);
                second_order += ground * ray.transmittance * share;
            }
            returned += ray.steps.iter().map(|step| step.rayleigh + step.mie).sum::<Vec3>() * share;
        }
        second_order / (1.0 - returned)
    }
}

/// The cosine of the zenith angle of the sea's horizon.
pub fn horizon_cosine(altitude_km: f32) -> f32 {
    let altitude_km = altitude_km.max(0.0);
    -(altitude_km * (2.0 * GROUND_KM + altitude_km)).sqrt() / (GROUND_KM + altitude_km)
}

pub fn sine(cosine: f32) -> f32 {
    (1.0 - cosine * cosine).max(0.0).sqrt()
}

fn trace(mie_per_km: Vec3, altitude_km: f32, cos_zenith: f32, count: usize) -> Ray {
    // Differences of squared radii are kept factored, since f32 cannot hold metres of 6371 km.
    let lift_km2 = |altitude_km: f32| altitude_km * (2.0 * GROUND_KM + altitude_km);
    let along_km = (GROUND_KM + altitude_km) * cos_zenith;
    let to_ground_km2 = along_km * along_km - lift_km2(altitude_km);
    let length_km = if cos_zenith < 0.0 && to_ground_km2 > 0.0 {
        -along_km - to_ground_km2.sqrt()
    } else {
        -along_km + (to_ground_km2 + lift_km2(DEPTH_KM)).max(0.0).sqrt()
    };
    let mut transmittance = Vec3::ONE;
    let step = |index: usize| {
        let [near_km, far_km] =
            [index, index + 1].map(|edge| length_km.max(0.0) * (edge * edge) as f32 / (count * count) as f32);
        let distance_km = (near_km + far_km) / 2.0;
        let lift = lift_km2(altitude_km) + distance_km * (2.0 * along_km + distance_km);
        let altitude_km = (lift / (GROUND_KM + (GROUND_KM * GROUND_KM + lift).sqrt())).max(0.0);
        let rayleigh = RAYLEIGH_PER_KM * expf(-altitude_km / RAYLEIGH_HEIGHT_KM);
        let mie = mie_per_km * expf(-altitude_km / MIE_HEIGHT_KM);
        let extinction = rayleigh + mie + OZONE_PER_KM * (1.0 - (altitude_km - 25.0).abs() / 15.0).max(0.0);
        let through = (extinction * (near_km - far_km)).map(expf);
        let weight_km = transmittance * (1.0 - through) / extinction;
        transmittance *= through;
        Step { distance_km, altitude_km, rayleigh: rayleigh * weight_km, mie: mie * weight_km * MIE_ALBEDO }
    };
    let steps = (0..count).map(step).collect();
    Ray { altitude_km, cos_zenith, steps, transmittance }
}

fn rayleigh_phase(cosine: f32) -> f32 {
    3.0 / (16.0 * PI) * (1.0 + cosine * cosine)
}

/// Cornette and Shanks 1992, over an even floor that stands for the finest haze and lights the far side of the sky.
fn mie_phase(cosine: f32) -> f32 {
    let g2 = MIE_ASYMMETRY * MIE_ASYMMETRY;
    let base = 1.0 + g2 - 2.0 * MIE_ASYMMETRY * cosine;
    const EVEN_SHARE: f32 = 0.4;
    (1.0 - EVEN_SHARE) * 2.0 * rayleigh_phase(cosine) * (1.0 - g2) / ((2.0 + g2) * base * base.sqrt())
        + EVEN_SHARE / (4.0 * PI)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overhead_sunlight_follows_the_columns_of_air_haze_and_ozone() {
        let air = Atmosphere::new(60.0);
        for altitude_km in [0.0, 1.0, 4.0] {
            let depth = RAYLEIGH_PER_KM * 8.0 * expf(-altitude_km / 8.0)
                + air.mie_per_km * 1.2 * expf(-altitude_km / 1.2)
                + OZONE_PER_KM * 15.0;
            assert!(air.sunlight(altitude_km, 1.0).abs_diff_eq((-depth).map(expf), 0.01), "{altitude_km} km");
        }
    }

    #[test]
    fn the_sun_dims_and_reddens_as_it_sinks_and_less_so_high_up() {
        let air = Atmosphere::new(60.0);
        let lights =
            [90f32, 45.0, 20.0, 10.0, 5.0, 2.0, 0.5].map(|deg| air.sunlight(0.0, libm::sinf(deg.to_radians())));
        for pair in lights.windows(2) {
            assert!(pair[1].y < pair[0].y && pair[1].x / pair[1].z > pair[0].x / pair[0].z, "{pair:?}");
        }
        assert!(air.sunlight(3.0, 0.035).y > 2.0 * lights[5].y);
        assert_eq!(air.sunlight(0.0, -0.01), Vec3::ZERO);
    }

    #[test]
    fn phase_functions_keep_energy() {
        for phase in [rayleigh_phase, mie_phase] {
            let total: f32 = (0..4000).map(|i| phase((i as f32 + 0.5) / 2000.0 - 1.0) * 4.0 * PI / 4000.0).sum();
            assert!((total - 1.0).abs() < 0.01, "{total}");
        }
    }
}
