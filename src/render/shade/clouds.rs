//! A deck of clouds and its shadows. It always lies overhead, so that weather never hides the subject.

use super::{Point, Shader};
use crate::geo::EARTH_RADIUS_M;
use crate::lanes::{F, Lanes, M, V3, noise, when};

const DECK_M: f32 = 1700.0;
const THICKNESS_M: f32 = 330.0;
/// Bumps of the coarsest octave in a metre.
const PER_M: f32 = 1.0 / 1900.0;

impl<L: Lanes> Shader<'_, L> {
    /// Clouds over `behind`. `dome` is the bare sky there, which far clouds fade into.
    #[inline(always)]
    pub(super) fn clouds(self, direction: V3<L>, rise: F<L>, dome: V3<L>, behind: V3<L>, direct: M<L>) -> V3<L> {
        let env = self.env;
        let rise = (rise - env.horizon_sin()).max(0.0);
        // The deck follows the Earth's curve, so it meets the horizon at a finite distance.
        let slant = (rise.squared() + 2.0 * DECK_M / EARTH_RADIUS_M as f32).sqrt();
        let distance_m = 2.0 * DECK_M / (rise + slant);
        let base = env.eye_in_clouds() + direction * distance_m;
        let pixel = distance_m * direct.select(self.pixel_rad() * 0.6, 0.03) / slant * PER_M;

        let billows = when!(pixel.lt(0.07), self.l.f(0.0), self.billows(base, pixel, 3, 7));
        let here = self.billows(base, pixel, 0, 3) + billows - self.clearing();
        // Further along the ray is higher in the deck: cloud there is a sunlit flank, and cloud here is a dark base.
        let inward = direction * (THICKNESS_M / slant.max(0.22));
        let above = self.billows(base + inward, pixel, 0, 3) + billows * 1.2 - self.clearing() - 0.1;
        let sunward = self.billows(base + env.sunward() * 260.0, pixel, 0, 3) + billows * 0.5 - self.clearing();
        // The billows that a far pixel cannot show fray its edge instead.
        let per_edge = 1.0 / (pixel.min(0.06) * 3.0 + 0.24);
        let (base_cover, flank_cover) =
            ((here * per_edge).saturate().smooth(), (above * per_edge * 1.4).saturate().smooth());
        let cover = base_cover + flank_cover * (1.0 - base_cover);

        let depth = here.max(0.0) * 2.6 + sunward.max(0.0) * 2.2;
        let towards_sun = direction.dot(env.sun()) * 0.5 + 0.5;
        let silver_lining = towards_sun.squared().squared().squared().squared() * 0.7 + 0.7;
        let sunlit = env.sun_on_clouds() * ((depth * 1.5).decay() * silver_lining + 0.07);
        // Moonlight is raised to keep the land legible, which clouds do not need.
        let diffuse = (1.0 - env.lights() * 0.58) / (depth * 0.22 + 1.0);
        let broken = sunlit + (env.sky_above() * 0.85 + env.bounce() * 0.45) * diffuse;
        // A closed deck is the grey of the dome, mottled by its thickness.
        let closed = dome * (1.0 - (here + self.clearing()) * 0.42 + (here - sunward) * 0.3);
        let cloud = broken.mix(closed, env.cloudiness().ramp(0.55, 1.0).smooth());
        behind.mix(dome.mix(cloud, (distance_m * (1.0 / 26_000.0)).decay()), cover * direct.select(1.0, 0.7))
    }

    /// The share of sunlight that the deck lets down to a point.
    #[inline(always)]
    pub(super) fn past_clouds(self, point: &Point<L>) -> F<L> {
        let env = self.env;
        when!(env.cloudiness().gt(0.0), self.l.f(1.0), {
            let overhead = env.eye_in_clouds() + point.position + env.sun() * (DECK_M / env.sun().y.max(0.2));
            let here = self.billows(overhead, point.pixel_m * PER_M, 0, 3) - self.clearing();
            1.0 - here.ramp(0.0, 0.3).smooth() * 0.8
        })
    }

    /// The level of the billows above which there is cloud.
    #[inline(always)]
    fn clearing(self) -> F<L> {
        let clear = 1.0 - self.env.cloudiness() * 2.0;
        clear * (clear.squared().squared() * 0.75 + 0.5) + 0.05
    }

    /// Some octaves of the deck's density, less those that a pixel this wide cannot show.
    #[inline(always)]
    fn billows(self, place: V3<L>, pixel: F<L>, first: u32, end: u32) -> F<L> {
        let mut sum = self.l.f(0.0);
        let (mut frequency, mut weight, mut turn) = (1.0, 0.6, glam::Vec2::new(0.96, 0.28));
        for octave in 0..end {
            if octave >= first {
                let step = turn * (frequency * PER_M);
                let bumps = noise(
                    place.x * step.x + place.z * step.y,
                    place.z * step.x - place.x * step.y + octave as f32 * 17.3,
                );
                sum = sum + bumps * (pixel * frequency).ramp(0.7, 0.25) * weight;
            }
            (frequency, weight, turn) = (frequency * 2.17, weight * 0.56, turn.rotate(glam::Vec2::new(0.8, 0.6)));
        }
        sum
    }
}
