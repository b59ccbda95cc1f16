//! Sun, sky and bounced light on a material, and the air between it and the eye.

use super::{Material, Point, Shader};
use crate::geo::EARTH_RADIUS_M;
use crate::lanes::{F, Lanes, V3, when};
use crate::render::layout::{AIR, HAZE};
use crate::sky::daylight::{AIR_ENTRIES, AIR_STEP_M, HAZE_ENTRIES};

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn lit(self, point: &Point<L>, material: &Material<L>, sun_seen: F<L>) -> V3<L> {
        let (env, frame) = (self.env, self.banks.frame);
        let rise_m =
            point.position.dot(self.lens.zenith()) + point.distance_m.squared() * (0.5 / EARTH_RADIUS_M as f32);
        let step = ((env.eye_altitude_m() + rise_m) * (1.0 / AIR_STEP_M)).max(0.0).min((AIR_ENTRIES - 1) as f32);
        let air = ((step.truncate() << 2) + AIR as u32).load4(frame);
        let half_sine = (0.5 - point.view.dot(env.sun()) * 0.5).max(0.0).min(0.9999).sqrt();
        let distant = V3::from_row((((half_sine * HAZE_ENTRIES as f32).truncate() << 2) + HAZE as u32).load4(frame));

        let facing = material.normal.dot(env.sun()).max(0.0);
        let (sunlight, glint) = (V3::from_row(air) * sun_seen, material.glint * (facing * 20.0).min(1.0));
        let surface =
            material.albedo * (sunlight * facing + self.ambient(point, material)) + sunlight * glint + material.glow;

        let path_m = point.distance_m * (1.0 / 65_535.0);
        let depth =
            env.rayleigh_per_m() * (air[3].field(0, 16) * path_m) + env.mie_per_m() * (air[3].field(16, 16) * path_m);
        distant + (surface - distant) * V3::new(veil(depth.x), veil(depth.y), veil(depth.z))
    }

    #[inline(always)]
    fn ambient(self, point: &Point<L>, material: &Material<L>) -> V3<L> {
        let env = self.env;
        let rise = material.normal.dot(point.up);
        let beside = env.sky_beside() + env.sky_sunward() * material.normal.dot(env.sunward());
        let sky = beside * (1.0 - rise.abs()) + env.sky_above() * rise.max(0.0);
        // What hides the sky is itself lit, so shade is never black. Walls face more of it than streets do.
        let surroundings = (0.5 - rise * 0.5) * (material.openness * 0.55 + 0.45)
            + (1.0 - material.openness) * (0.58 - rise.abs() * 0.42);
        sky * material.openness + env.bounce() * surroundings
    }

    /// The sun's highlight on a mirror, as a share of sunlight before Fresnel's factor.
    #[inline(always)]
    pub(super) fn highlight(self, point: &Point<L>, normal: V3<L>, towards_eye: F<L>, roughness: F<L>) -> F<L> {
        let halfway = self.env.sun() - point.view;
        let tilt = 1.0 - halfway.dot(normal).squared() / halfway.dot(halfway).max(1e-8);
        let spread = roughness.squared();
        when!(tilt.lt(spread * 16.0), self.l.f(0.0), {
            let glint = distribution(tilt, spread) * 0.25 / towards_eye.max(0.3);
            // The whole glint of a pane is far past white; holding it back keeps the window's shape.
            glint / (glint * 0.06 + 1.0)
        })
    }
}

/// What is left of a surface behind this optical depth of air. It starts at under half the slope of e^-x and meets it
/// by x = 2: near air lies largely in the shade of what it veils, and a clear foreground is what the eye reports.
#[inline(always)]
fn veil<L: Lanes>(depth: F<L>) -> F<L> {
    1.0 / (depth * (depth * (depth * 0.5 + 0.4) + 0.42) + 1.0)
}

/// What Schlick 1994 adds of the way from the reflectance square on to 1.
#[inline(always)]
pub(super) fn fresnel_schlick<L: Lanes>(cosine: F<L>) -> F<L> {
    let away = (1.0 - cosine).max(0.0);
    away.squared().squared() * away
}

/// Beckmann's bell of facets' slopes (which Cox and Munk 1954 found on the sea), as a polynomial with a finite skirt.
/// It is times π, which sunlight here already lacks. `tilt` and `spread` are squared sines.
#[inline(always)]
fn distribution<L: Lanes>(tilt: F<L>, spread: F<L>) -> F<L> {
    (1.0 - tilt / (spread * 16.0)).squared().squared().squared().squared() / spread
}
