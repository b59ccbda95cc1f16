//! Ripples. Those too fine for the pixel become roughness, so that the sun's glitter spreads with distance.

use super::light::fresnel_schlick;
use super::{Material, Point, Shader};
use crate::lanes::{F, Lanes, V3, mergeable, noise, noise_with_slope, when};
use crate::render::layout::{REFLECTION_CELL_PX, REFLECTION_STEPS, REFLECTION_SWAY_PX};

/// Of water square on, by Fresnel's equations at an index of 1.33.
const REFLECTANCE: f32 = 0.02;

mergeable! {
    /// What the water mirrors of its shores, and the share of the sky that this hides.
    struct Image {
        light: V3<L>,
        cover: F<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    /// Covers a share of the ground, whose albedo is already the water's own colour there.
    #[inline(always)]
    pub(super) fn water(self, point: &Point<L>, ground: Material<L>, share: F<L>, lamplight: V3<L>) -> Material<L> {
        let pixel_m = point.pixel_m * point.per_facing(point.up).sqrt();
        let (place, wrapped) = (self.place(point), point.position + self.env.eye_wrapped());
        let mut tilt = self.l.v3([0.0; 3]);
        // Each train of waves: its frequency, steepness and heading. Powers of two keep the noise's period.
        for (per_m, steepness, [cos, sin]) in [
            (4.0, 0.035, [1.0, 0.5]),
            (1.0, 0.04, [1.0, -0.25]),
            (0.25, 0.026, [1.0, 0.25]),
            (0.0625, 0.011, [1.0, -0.5]),
            (0.007_812_5, 0.005, [1.0, 0.5]),
        ] {
            let strength = (pixel_m * per_m).ramp(0.6, 0.2) * (pixel_m * per_m).ramp(0.0005, 0.002) * steepness;
            tilt = when!(self.detailed() & strength.gt(0.0), tilt, {
                let place = if per_m >= 1.0 { wrapped } else { place };
                // Deep-water waves travel at the square root of their length.
                let travel = self.env.time_s() * (1.2 * f32::sqrt(per_m));
                let along = (place.x * cos + place.z * sin) * per_m + travel;
                let (_, slope, cross_slope) = noise_with_slope(along, (place.z * cos - place.x * sin) * (per_m * 0.5));
                let (slope, cross_slope) = (slope * strength, cross_slope * strength * 0.6);
                V3::new(tilt.x + slope * cos - cross_slope * sin, tilt.y, tilt.z + slope * sin + cross_slope * cos)
            });
        }
        // Gusts roughen some stretches and leave others slick.
        let gusts = when!(self.detailed() & pixel_m.lt(120.0), self.l.f(1.0), {
            let broad = noise((place.z * 0.5 + place.x) * (1.0 / 512.0), (place.z - place.x * 0.5) * (1.0 / 128.0));
            broad * pixel_m.ramp(120.0, 30.0) * 0.42 + 1.0
        });
        // In the lee of a shore it is calm, and mirrors the shore.
        let shelter = ground.openness.ramp(0.99, 0.8);
        let (tilt, unresolved) = (tilt * gusts, (pixel_m / (pixel_m + 0.6)).sqrt() * gusts * (1.0 - shelter * 0.5));
        // Of unseen waves, the faces turned to the eye fill most of the view, so far water mirrors higher sky.
        let level_view = point.view - point.up * point.view.dot(point.up);
        let lean = unresolved * 0.085 + 0.015;
        let normal = point.up + tilt - level_view * lean;
        let normal = ground.normal.mix(normal, share).normalize();
        let towards_eye = (-point.view.dot(normal)).max(0.02);
        let mirror = (fresnel_schlick(towards_eye) * (1.0 - REFLECTANCE) + REFLECTANCE) * share;
        // Each wave's far side leans towards the shore, and its near side to the sky.
        let shoreward = (tilt.dot(level_view) * 22.0 + 1.0).max(0.0);
        let shore = (shelter * shoreward).min(1.0) * 0.85;
        let image =
            when!(self.env.reflections().gt(0.0), Image { light: self.l.v3([0.0; 3]), cover: self.l.f(0.0) }, {
                self.mirror_image(point, tilt)
            });
        let (shore, sky) = (shore * (1.0 - image.cover), (1.0 - shore) * (1.0 - image.cover));
        // Only the steepest faces catch the lamps' halo, and pools count for little more, or rivers look paved.
        let lamps = lamplight
            * ((shoreward - 1.25).max(0.12) * share * (mirror * 1.2 + 0.16) / (lamplight.x * 9.0 + 1.0))
            + image.light
                * ((shoreward.squared().min(3.0) * 0.3 + 0.55) * (mirror + share * (self.env.lights() * 0.05 + 0.02)));
        let low_sun = self.env.sun().dot(point.up).ramp(0.42, 0.14) * (1.0 - self.env.lights()) * share;
        let sheen = when!(low_sun.gt(0.0), self.l.v3([0.0; 3]), {
            self.sheen(level_view, shoreward, mirror) * (gusts * sky * low_sun)
        });
        let depths = 1.0 - low_sun * 0.25;
        Material {
            // Its blue is partly the sky's.
            albedo: ground.albedo.mix(V3::splat(ground.albedo.y), self.env.cloudiness().squared() * share * 0.5)
                * ((1.0 - mirror) * depths),
            normal,
            // The water's own green tells it from paving, above all where it mirrors a grey sky.
            glow: ground.glow * (1.0 - share)
                + self.env.sky_above()
                    * (self.l.v3([0.022, 0.038, 0.04]) * (share * depths * (1.0 - self.env.cloudiness() * 0.5))
                        + self.l.v3([0.04, 0.145, 0.19]) * (mirror.min(0.25) * self.env.cloudiness()))
                    * (1.0 - shelter * 0.55)
                + self.env.mirrored_town() * (mirror * shore * 0.3)
                + lamps
                + sheen,
            glint: self.highlight(
                point,
                (normal + level_view * lean).normalize(),
                towards_eye,
                unresolved * 0.11 + 0.05,
            ) * mirror,
            // A grey sky at full strength would make water look like paving.
            mirror: mirror * sky * (1.0 - self.env.cloudiness() * 0.45) * (1.0 - low_sun * 0.2),
            ..ground
        }
    }

    /// The low sky on the backs of the waves, which is all that carries a low sun's colour to the water.
    #[inline(always)]
    fn sheen(self, level_view: V3<L>, shoreward: F<L>, mirror: F<L>) -> V3<L> {
        let (env, sunward) = (self.env, level_view.dot(self.env.sunward()));
        let low = self.low_sky(sunward) * 0.7 + env.sun_at_eye() * (sunward.ramp(0.58, 1.0).squared() * 4.5 + 0.12);
        // A steep view gets none, or gold and blue would make a river as grey as its quays.
        let grazing = (mirror * 0.5 - 0.018).max(0.0);
        let light = low * (grazing * (1.0 - env.cloudiness() * 0.6));
        // Water must stay darker than the sky that it mirrors.
        light * ((shoreward.squared().min(4.0) * 0.17 + 0.43) * 1.45 / (light.x * 3.0 + 1.0))
    }

    /// From the picture that `plan::streaks` draws, swayed by the ripples.
    #[inline(always)]
    fn mirror_image(self, point: &Point<L>, tilt: V3<L>) -> Image<L> {
        let (lens, env, last) = (self.lens, self.env, self.env.reflections_last());
        let per_m = lens.focal_px() / point.position.dot(lens.forward()).max(0.01);
        let sway = (tilt.x + tilt.z) * (lens.focal_px() * 0.045);
        let sway_px = sway.max(-REFLECTION_SWAY_PX).min(REFLECTION_SWAY_PX);
        let x =
            (point.position.dot(lens.right()) * per_m + lens.centre_x_px() + sway_px) * (1.0 / REFLECTION_CELL_PX.x);
        let y = (point.position.dot(lens.down()) * per_m + lens.centre_y_px()) * (1.0 / REFLECTION_CELL_PX.y);
        let column = (x.floor() - env.reflections_first().x).max(0.0).min(last.x);
        let row = (y.floor() - env.reflections_first().y).max(0.0).min(last.y);
        let index = ((row * (last.x + 2.0) + column).truncate() << 1) + env.reflections().truncate();
        let (upper, lower) =
            (index.load4(self.banks.frame), (index + ((last.x + 2.0).truncate() << 1)).load4(self.banks.frame));
        let mut sums = [self.l.f(0.0); 4];
        for (channel, sum) in sums.iter_mut().enumerate() {
            let (word, shift) = (channel / 2, channel as u32 % 2 * 16);
            let above = upper[word].field(shift, 16).mix(upper[word + 2].field(shift, 16), x.fract());
            *sum = above.mix(lower[word].field(shift, 16).mix(lower[word + 2].field(shift, 16), x.fract()), y.fract());
        }
        let scale = 1.0 / sums[3].max(REFLECTION_STEPS);
        Image { light: V3::new(sums[0], sums[1], sums[2]) * scale, cover: sums[3] * scale }
    }
}
