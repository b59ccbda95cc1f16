//! The ground at one's feet.

use super::Point;
use super::face::band;
use super::texture::standing_noise;
use crate::lanes::{F, Lanes, V3, noise, noise_with_slope, when};

/// A pixel this long on the ground shows none of it.
pub(super) const GRAIN_M: f32 = 0.06;

/// The finest grit, and the width of a crack.
const GRIT_M: f32 = 0.004;
const CRACK_M: f32 = 0.014;

/// Grit, stains and cracks in paving, and blades in grass. `grain_m` is a pixel's size on the ground.
#[inline(always)]
pub(super) fn grainy<L: Lanes>(albedo: V3<L>, point: &Point<L>, place: V3<L>, grain_m: F<L>) -> V3<L> {
    let (l, greenness) = (grain_m.0, (albedo.y / (albedo.z + 0.01)).ramp(1.1, 2.2));
    let gritty = point.pixel_m.ramp(0.025, 0.004);
    let grit = when!(gritty.gt(0.0), l.f(0.0), {
        let size_m = (point.pixel_m * 1.4).max(GRIT_M);
        standing_noise(V3::new(place.x, l.f(0.0), place.z), point.view, (-point.view.y).saturate(), size_m).y * gritty
    });
    let coarse = noise(place.x * 16.0 + place.z * 4.0, place.z * 16.0 - place.x * 4.0) * grain_m.ramp(GRAIN_M, 0.02);
    let (stains, east, south) = noise_with_slope(place.x + place.z * 0.5, place.z - place.x * 0.5);
    let near = grain_m.ramp(GRAIN_M, 0.03);
    // Tyres wear markings through in patches.
    let worn = (stains * near * 0.5 + coarse * 0.3 + grit * 0.6).ramp(0.32, 0.72)
        * albedo.z.ramp(0.42, 0.55)
        * albedo.z.ramp(0.74, 0.68);
    // Cracks run along a contour of the stains, in patches of the asphalt.
    let asphalt = albedo.y.ramp(0.15, 0.13) * (1.0 - greenness) * near;
    let cracked = when!(asphalt.gt(0.0), l.f(0.0), {
        let (field, along, across) = noise_with_slope(place.x * 0.25, place.z * 0.25);
        let off_m = (field + stains * 0.16 + coarse * 0.012)
            / ((along * 0.25 + east * 0.16).abs() + (across * 0.25 + south * 0.16).abs() + 0.03);
        let patches = noise(place.z * 0.125 + 0.5, place.x * 0.125 + 0.5).ramp(-0.2, 0.5);
        band(off_m, l.f(CRACK_M), 1.0 / grain_m) * patches * asphalt
    });
    let mottle = (grit * 1.7 + coarse * 0.4 + stains * near * 0.7) * (greenness * 0.17 + 0.13);
    albedo * (mottle + 1.0 - worn * 0.6 - cracked * 0.6)
}
