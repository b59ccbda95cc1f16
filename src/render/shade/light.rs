//! Sun, sky and bounced light on a material, and the air between it and the eye.

use super::{Material, Point, Shader};
use crate::geo::EARTH_RADIUS_M;
use crate::lanes::{F, Lanes, V3, when};
use crate::render::layout::{AIR, HAZE};
use crate::sky::daylight::{AIR_ENTRIES, AIR_STEP_M, HAZE_ENTRIES};

impl<L: Lanes> Shader<'_, L> {
    /// `sky` is what lies along `reflected`.
    #[inline(always)]
    pub(super) fn lit(self, point: &Point<L>, material: &Material<L>, reflected: V3<L>, sky: V3<L>) -> V3<L> {
        let (env, frame) = (self.env, self.banks.frame);
        let rise_m =
            point.position.dot(self.lens.zenith()) + point.position.dot(point.position) * (0.5 / EARTH_RADIUS_M as f32);
        let step = ((env.eye_altitude_m() + rise_m) * (1.0 / AIR_STEP_M)).max(0.0).min((AIR_ENTRIES - 2) as f32);
        let (entry, past) = ((step.truncate() << 3) + AIR as u32, step.fract());

        let facing = material.normal.dot(env.sun()).max(0.0);
        let sunlight = when!(facing.gt(0.0), self.l.v3([0.0; 3]), {
            let seen = self.sun_seen(point, material, facing) * self.past_clouds(point);
            V3::from_row(entry.load4_shared(frame)).mix(V3::from_row((entry + 8).load4_shared(frame)), past) * seen
        });
        let diffuse = material.albedo * (sunlight * facing + self.ambient(point, material)) + material.glow;
        let surface =
            when!(material.mirror.gt(0.0), diffuse, self.mirrored(point, material, reflected, sky, sunlight, diffuse));

        let [air, haze, air_step, haze_step] = (entry + 4).load4_shared(frame);
        let depth = env.rayleigh_per_m() * ((air.reinterpret() + air_step.reinterpret() * past) * point.distance_m)
            + env.mie_per_m() * ((haze.reinterpret() + haze_step.reinterpret() * past) * point.distance_m);
        let half_sine = (0.5 - point.view.dot(env.sun()) * 0.5).max(0.0).min(0.9999).sqrt();
        let distant = V3::from_row((((half_sine * HAZE_ENTRIES as f32).truncate() << 2) + HAZE as u32).load4(frame));
        distant + (surface - distant) * V3::new(depth.x.decay(), depth.y.decay(), depth.z.decay())
    }

    #[inline(always)]
    fn ambient(self, point: &Point<L>, material: &Material<L>) -> V3<L> {
        let env = self.env;
        let rise = material.normal.dot(point.up);
        let beside = env.sky_beside() + env.sky_sunward() * material.normal.dot(env.sunward());
        let sky = beside * (1.0 - rise.abs()) + env.sky_above() * rise.max(0.0);
        // What hides the sky is itself lit, so shade is never black.
        let surroundings = (0.5 - rise * 0.5) * (material.openness * 0.55 + 0.45) + (1.0 - material.openness) * 0.3;
        sky * material.openness + env.bounce() * surroundings
    }

    #[inline(always)]
    fn mirrored(
        self,
        point: &Point<L>,
        material: &Material<L>,
        reflected: V3<L>,
        sky: V3<L>,
        sunlight: V3<L>,
        diffuse: V3<L>,
    ) -> V3<L> {
        let env = self.env;
        let towards_eye = (-point.view.dot(material.normal)).max(0.02);
        let fresnel = fresnel_schlick(material.reflectance, towards_eye) * material.mirror;
        let clear = (reflected.dot(point.up) - material.skyline_sin).ramp(-0.45, 0.05);
        let seen = (env.bounce() * 0.5 + env.sky_beside() * 0.3).mix(sky, clear.squared());
        let halfway = (env.sun() - point.view).normalize();
        let glint = distribution_ggx(halfway.dot(material.normal), material.roughness) * 0.25 / towards_eye.max(0.2);
        // The whole glint of a pane is far past white; holding it back keeps the window's shape.
        let glint = sunlight * (glint / (glint * 0.04 + 1.0));
        diffuse + (seen + glint - diffuse * 0.6) * fresnel
    }
}

/// Schlick 1994.
#[inline(always)]
fn fresnel_schlick<L: Lanes>(reflectance: V3<L>, cosine: F<L>) -> V3<L> {
    let away = (1.0 - cosine).max(0.0);
    reflectance.mix(cosine.0.v3([1.0; 3]), away.squared().squared() * away)
}

/// Walter et al. 2007, times π, which sunlight here already lacks.
#[inline(always)]
fn distribution_ggx<L: Lanes>(cosine: F<L>, roughness: F<L>) -> F<L> {
    let squared = roughness.squared();
    squared / ((1.0 - cosine.squared()).max(0.0) * (1.0 - squared) + squared).squared().max(1e-8)
}
