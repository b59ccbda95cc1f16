//! Made-up hills: a few octaves of simplex noise on the globe, so that they have no seam and one size everywhere.

use glam::{DVec3, Vec3};
use libm::sincos;

use crate::geo::{EARTH_RADIUS_M, LonLat};
use crate::lanes::vectorized;

const OCTAVES: u32 = 5;
/// Noise rises and falls once in about this many of its cells.
const CELLS_PER_WAVE: f64 = 1.3;
/// Each octave's height against the one before: a little under half gives worn hills.
const PERSISTENCE: f32 = 0.42;

/// Made-up ground within `base_m` ± `amplitude_m`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Procedural {
    pub base_m: f64,
    pub amplitude_m: f64,
    pub wavelength_m: f64,
}

impl Procedural {
    /// Four samples to the shortest wave.
    pub(super) fn spacing_m(&self) -> f64 {
        self.wavelength_m / f64::from(2 << OCTAVES)
    }

    /// Waves too short for `spacing_m` to hold are left out.
    pub fn height_m(&self, place: LonLat, spacing_m: f64) -> f64 {
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (sincos(place.lon.to_radians()), sincos(place.lat.to_radians()));
        let on_globe_m = DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat) * EARTH_RADIUS_M;
        let mut point = on_globe_m * (CELLS_PER_WAVE / self.wavelength_m);
        let mut waves_per_sample = (spacing_m / self.wavelength_m) as f32;
        let (mut sum, mut weight) = (0.0_f32, 1.0);
        for octave in 0..OCTAVES {
            let kept = (2.0 - 4.0 * waves_per_sample).min(1.0);
            if kept <= 0.0 {
                break;
            }
            // Valleys are smooth with sediment, and tops are rough.
            let roughness = 1.0 + 0.6 * sum;
            sum += vectorized(
                #[inline(always)]
                || simplex(point, octave),
            ) * weight
                * roughness
                * kept;
            (point, waves_per_sample, weight) = (point * 2.0, waves_per_sample * 2.0, weight * PERSISTENCE);
        }
        let sum = 1.3 * f64::from(sum);
        self.base_m + self.amplitude_m * sum / (1.0 + sum * sum).sqrt()
    }
}

/// Perlin's simplex noise, within about ±1.
#[inline(always)]
fn simplex(point: DVec3, seed: u32) -> f32 {
    const UNSKEW: f32 = 1.0 / 6.0;
    let skewed = point + point.element_sum() * (1.0 / 3.0);
    // `floor` is a call on processors without SSE4.
    let floor = |value: f64| value as i64 - i64::from(value < 0.0);
    let cell = [floor(skewed.x), floor(skewed.y), floor(skewed.z)];
    let within = (skewed - DVec3::new(cell[0] as f64, cell[1] as f64, cell[2] as f64)).as_vec3();
    let [xy, yz, zx] = [within.x >= within.y, within.y >= within.z, within.z > within.x];
    // Along each axis, which of the four corners lie on the cell's far side.
    let far = [(xy, zx), (yz, xy), (zx, yz)]
        .map(|(ahead, behind)| [0, u32::from(ahead & !behind), u32::from(ahead | !behind), 1]);
    let mut terms = [0.0; 4];
    for (corner, term) in terms.iter_mut().enumerate() {
        let step = |axis: usize| far[axis][corner] as i32 as f32;
        let skewed = within - Vec3::new(step(0), step(1), step(2));
        let offset = skewed - skewed.element_sum() * UNSKEW;
        let falloff = 0.5 - offset.length_squared();
        let falloff = if falloff > 0.0 { falloff } else { 0.0 };
        let node = |axis: usize| (cell[axis] as u32).wrapping_add(far[axis][corner]);
        *term = falloff * falloff * (falloff * falloff) * gradient([node(0), node(1), node(2)], seed).dot(offset);
    }
    95.0 * (terms[0] + terms[1] + terms[2] + terms[3])
}

/// A vector within the cube of ±1 that looks random.
#[inline(always)]
fn gradient([x, y, z]: [u32; 3], seed: u32) -> Vec3 {
    let mixed = x.wrapping_mul(0x8da6_b343) ^ y.wrapping_mul(0xd816_3841) ^ z.wrapping_mul(0xcb1a_b31f) ^ seed;
    let bits = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d).cast_signed();
    Vec3::new((bits << 16 >> 24) as f32, (bits << 8 >> 24) as f32, (bits >> 24) as f32) / 128.0
}
