//! Detail on the ground that is finer than any painted layer: grit, stones and the crowns of far woods.

use super::Material;
use crate::lanes::{F, Lanes, V3, noise, noise_with_slope};

/// About a crown's width, and the smallest stone.
const CROWN_M: f32 = 8.0;
const STONE_M: f32 = 0.25;

/// The width of a bump in pixels. Any less would shimmer.
const BUMP_PX: f32 = 1.7;

/// A pixel this wide shows only the painted layers.
pub(super) const SMOOTH_FROM_M: f32 = 24.0;

/// Grit in paving and blades in grass.
#[inline(always)]
pub(super) fn grain<L: Lanes>(place: V3<L>, pixel_m: F<L>, albedo: V3<L>) -> F<L> {
    let greenness = (albedo.y / (albedo.z + 0.01)).ramp(1.1, 2.2);
    let fine = noise(place.x * 64.0, place.z * 64.0) * pixel_m.ramp(0.016, 0.006);
    let coarse = noise(place.x * 16.0 + place.z * 4.0, place.z * 16.0 - place.x * 4.0) * pixel_m.ramp(0.06, 0.02);
    (fine + coarse * 0.6) * (greenness * 0.22 + 0.08) + 1.0
}

/// Bumps as small as the pixel can show. `texture` is 1 in a wood, where they are crowns with dark gaps, and -1 on
/// crags, where they are stones with scrub between them.
#[inline(always)]
pub(super) fn bumpy<L: Lanes>(ground: Material<L>, place: V3<L>, pixel_m: F<L>, texture: F<L>) -> Material<L> {
    let (l, wooded) = (texture.0, texture.gt(0.0));
    let size_m = (pixel_m * BUMP_PX).max(wooded.select(CROWN_M, STONE_M));
    let mut per_m = size_m.per_power_of_two();
    let coarser = size_m * per_m - 1.0;
    let mut bumps = l.v3([0.0; 3]);
    for weight in [1.0 - coarser, coarser] {
        let (height, slope_x, slope_z) =
            noise_with_slope((place.x * 0.8 + place.z * 0.6) * per_m, (place.z * 0.8 - place.x * 0.6) * per_m);
        // Square roots keep the contrast even between two sizes.
        bumps = V3::new(slope_x, height, slope_z) * weight.sqrt() + bumps;
        per_m = per_m * 0.5;
    }
    let visible = pixel_m.ramp(SMOOTH_FROM_M, 5.0);
    // Nearer than this, the trees themselves are drawn.
    let canopy = texture.max(0.0) * visible * pixel_m.ramp(0.3, 1.5);
    let stony = (-texture).max(0.0) * visible;
    let tilt = V3::new(bumps.x * 0.8 - bumps.z * 0.6, l.f(0.0), bumps.z * 0.8 + bumps.x * 0.6);
    let albedo = ground.albedo * (bumps.y * (canopy * 0.62 + stony * 0.2) + stony * 0.1 + 1.0);
    Material {
        albedo: albedo.mix(l.v3([0.05, 0.075, 0.03]), bumps.y.ramp(0.0, -0.8) * stony * 0.65),
        normal: (ground.normal - tilt * (canopy * 0.12 + stony * 0.16)).normalize(),
        // Crowns stand clear of the slope, as the trees that are drawn do.
        openness: ground.openness.mix(1.0, canopy * 0.5),
        ..ground
    }
}
