//! Detail on the ground that is finer than any painted layer: stones and the crowns of far woods.

use super::rock::{crags, gullies, ledges};
use super::{Material, Point};
use crate::lanes::{F, Lanes, M, V3, noise_with_slope, when};
use crate::render::layout::quarter_turns;

/// About a crown's width, and the smallest stone.
const CROWN_M: f32 = 5.5;
const STONE_M: f32 = 0.25;

/// The albedos of rock, as the palette paints it, and of what grows on it.
pub(super) const ROCK: [f32; 3] = [0.217, 0.209, 0.145];
pub(super) const SCRUB: [f32; 3] = [0.045, 0.062, 0.03];

/// The width of a bump in pixels. Any less would shimmer.
const BUMP_PX: f32 = 1.35;

/// The steps of heading in a quarter turn, and of pitch, between the directions that bumps are cast from.
const HEADINGS: f32 = 4.0;
const PITCHES: f32 = 3.0;

/// A pixel this wide shows no crowns, or no stones.
const NO_CROWNS_M: f32 = 18.0;
const NO_STONES_M: f32 = 26.0;

/// Whether [`bumpy`] would show anything.
#[inline(always)]
pub(super) fn has_bumps<L: Lanes>(pixel_m: F<L>, texture: F<L>) -> M<L> {
    (texture.gt(0.02) & pixel_m.lt(NO_CROWNS_M)) | (texture.lt(-0.02) & pixel_m.lt(NO_STONES_M))
}

/// Bumps as small as the pixel can show. `texture` is 1 in a wood, where they are crowns with dark gaps, and -1 on
/// crags, where they are stones with scrub between them. `grain_m` is a pixel's size on the ground. `daylit` is a
/// factor on their slopes, which moonlight would turn to grain.
#[inline(always)]
pub(super) fn bumpy<L: Lanes>(
    ground: Material<L>,
    point: &Point<L>,
    place: V3<L>,
    grain_m: F<L>,
    texture: F<L>,
    daylit: F<L>,
) -> Material<L> {
    let (l, view) = (texture.0, point.view);
    // Close by, the view turns too fast, so bumps lie flat.
    let upright = point.pixel_m.ramp(0.15, 0.5);
    let pixel_m = grain_m.mix(point.pixel_m, upright * 0.8);
    let size_m = (pixel_m * BUMP_PX).max(texture.gt(0.0).select((pixel_m * 3.5).min(CROWN_M), 0.0).max(STONE_M));
    let bumps = standing_noise(place, view, l.f(1.0).mix((-view.y).saturate(), upright), size_m);

    // Where the trees themselves are drawn, it is their undergrowth.
    let canopy = texture.max(0.0) * point.pixel_m.ramp(NO_CROWNS_M, 10.0);
    // Snow buries stones, and from far off they would be patches of noise on smooth hills.
    let stony = (-texture).max(0.0) * point.pixel_m.ramp(NO_STONES_M, 14.0) * ground.albedo.y.ramp(0.4, 0.27);
    let right = V3::new(-view.z, l.f(0.0), view.x);
    let tilt = right * bumps.x + right.cross(view) * bumps.z;
    // On a bare face, even a road's paint gives way to rock, or it would be drawn out into a smear.
    let grey = (ground.albedo.z / (ground.albedo.y + 0.01)).ramp(0.42, 0.62);
    let bare = stony * grey * ground.normal.y.ramp(0.88, 0.76);
    let broken = stony.ramp(0.12, 0.45) * grey * ground.normal.y.ramp(0.98, 0.89);
    let gully = when!(bare.gt(0.0), l.f(0.0), gullies(place) * bare);
    let crag = when!(broken.gt(0.0), l.v3([0.0; 3]), crags(place, view, pixel_m, bumps.y) * (broken * daylit));
    let albedo = when!(bare.gt(0.0), ground.albedo, {
        ground.albedo.mix(l.v3(ROCK), bare * 0.7) * (ledges(place, grain_m, bumps.y) * bare * 0.6 + gully * 0.3 + 1.0)
    });
    // Stones and bushes have edges, which plain noise lacks.
    let (stones, scrub) = (
        bumps.y.ramp(0.15, 0.5) * (1.0 - bare * 0.6),
        (bumps.y * (1.0 - bare * 0.45) + gully * 0.75).ramp(-0.22, -0.55),
    );
    let albedo = albedo * ((bumps.y - bumps.z * 0.26) * (canopy * 0.62) + (stones * 0.3 + 0.06) * stony + crag.y + 1.0);
    Material {
        albedo: albedo.mix(l.v3(SCRUB), scrub * stony * 0.6),
        normal: (ground.normal + V3::new(crag.x, l.f(0.0), crag.z) - tilt * ((canopy * 0.18 + stony * 0.16) * daylit))
            .normalize(),
        // Crowns stand clear of the slope, as the trees that are drawn do.
        openness: ground.openness.mix(1.0, canopy * 0.5),
        ..ground
    }
}

/// Noise, in y, between its slopes to the right and upwards. Crowns and boulders stand up, and look round from any
/// side, where noise that lay on the ground would be foreshortened into strokes. So it is cast along the view, which
/// falls by `fall` a metre. To hold still, it is blended from the nearest few fixed directions and sizes.
#[inline(always)]
pub(super) fn standing_noise<L: Lanes>(place: V3<L>, view: V3<L>, fall: F<L>, size_m: F<L>) -> V3<L> {
    let (l, per_m) = (fall.0, size_m.per_power_of_two());
    let (heading, pitch) = (quarter_turns(view.z, -view.x) * HEADINGS, fall * (PITCHES * 0.9999));
    let [a, b, c] = [heading.fract(), pitch.fract(), size_m * per_m - 1.0];
    // The corners of a tetrahedron step along the axes in order of how far along each the point lies.
    let (most, least) = (a.max(b).max(c), a.min(b).min(c));
    let middle = a.min(b).max(a.max(b).min(c));
    let mut sum = l.v3([0.0; 3]);
    for (from, to) in [(l.f(1.0), most), (most, middle), (middle, least), (least, l.f(0.0))] {
        let steps = (!b.lt(from)).keep(1.0) + pitch.floor();
        let turns = steps.lt(PITCHES).keep(((!a.lt(from)).keep(1.0) + heading.floor()) * (1.0 / HEADINGS));
        let (cos, fall) = ((turns - 2.0).abs() - 1.0, steps * (0.9 / PITCHES) + 0.1);
        let (sin, per_m) =
            (turns.lt(2.0).select(1.0 - cos.abs(), cos.abs() - 1.0), c.lt(from).select(per_m, per_m * 0.5));
        // On a hillside, they are taller than they are wide.
        let up_m = (place.x * cos + place.z * sin) * fall + place.y * (1.0 - fall.squared()) * 0.55;
        let (height, right, up) = noise_with_slope((place.z * cos - place.x * sin) * per_m, up_m * per_m);
        // Square roots keep the contrast even.
        sum = V3::new(right, height, up) * (from - to).sqrt() + sum;
    }
    sum
}
