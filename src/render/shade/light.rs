//! Sun, sky and bounced light on a material, and the air between it and the eye.

use super::{Material, Point, Shader};
use crate::lanes::{F, Lanes, U, V3, mergeable, when};
use crate::render::layout::{AIR, HAZE};
use crate::sky::daylight::{AIR_ENTRIES, AIR_STEP_M, HAZE_ENTRIES};

mergeable! {
    /// A point's rows in the tables of air and of haze.
    pub(super) struct AirRows {
        air: U<L>,
        haze: U<L>,
    }
}

mergeable! {
    /// What the air does to a point's light.
    pub(super) struct Air {
        sunlight: V3<L>,
        /// The share of the point's own light that arrives, and the colour that takes the place of the rest.
        clearness: V3<L>,
        distant: V3<L>,
    }
}

mergeable! {
    /// What reaches the eye from a point, and what full sun adds to it.
    pub(super) struct Light {
        in_shade: V3<L>,
        from_sun: V3<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn air_rows(self, point: &Point<L>) -> AirRows<L> {
        let env = self.env;
        let step = (self.altitude_m(point) * (1.0 / AIR_STEP_M)).max(0.0).min((AIR_ENTRIES - 1) as f32);
        let half_sine = (0.5 - point.view.dot(env.sun()) * 0.5).max(0.0).min(0.9999).sqrt();
        AirRows {
            air: (step.truncate() << 2) + AIR as u32,
            haze: ((half_sine * HAZE_ENTRIES as f32).truncate() << 2) + HAZE as u32,
        }
    }

    #[inline(always)]
    pub(super) fn air(self, point: &Point<L>, rows: AirRows<L>) -> Air<L> {
        let (env, air) = (self.env, rows.air.load4(self.banks.frame));
        let path_m = point.distance_m * (1.0 / 65_535.0);
        let depth =
            env.rayleigh_per_m() * (air[3].field(0, 16) * path_m) + env.mie_per_m() * (air[3].field(16, 16) * path_m);
        let rim = when!(env.rim_haze().gt(0.0), self.l.f(0.0), self.on_rim(point));
        let mist = depth.y * rim * env.rim_haze();
        let clearness = V3::new(veil(depth.x + mist), veil(depth.y + mist), veil(depth.z + mist));
        // Under a low sun, near air lies in the shade of the land.
        let haze = rows.haze.load4(self.banks.frame);
        let near = env.glare() * haze[3].reinterpret() + env.shaded_haze();
        let distant = V3::from_row(haze).mix(near, clearness.y.squared() * 0.85);
        let air = Air { sunlight: V3::from_row(air), clearness, distant };
        when!((rim * env.rim_cloud()).gt(0.0), air, self.past_cloud_sea(point, rim, depth.y, air))
    }

    /// `past_hills` is the share of the sun that no mountain hides.
    #[inline(always)]
    pub(super) fn lit(self, point: &Point<L>, material: &Material<L>, air: &Air<L>, past_hills: F<L>) -> Light<L> {
        let facing = material.normal.dot(self.env.sun()).max(0.0);
        let glint = material.glint * (facing * 20.0).min(1.0);
        let ambient = self.ambient(point, material, past_hills);
        let diffuse = when!(self.env.lights().gt(0.0), material.albedo * ambient, {
            // By moonlight the eye sees few colours.
            let far = point.pixel_m.ramp(6.0, 14.0);
            // Far off, summits need to stand out. Blue parts rock from all that grows, and not woods from their clearings.
            let grey = (material.albedo.y * 0.6 + 0.075).mix(material.albedo.z.min(0.2).squared() * 9.0 + 0.085, far);
            let albedo = material.albedo.mix(V3::splat(grey), self.env.lights().squared() * (far * 0.03 + 0.66));
            // Walls would take so much of a low moon that they outshone their windows.
            let exposed = (material.normal.dot(point.up) * 0.7 + 0.3).max(0.0) * material.openness;
            // With no shadows, a hard terminator would look like a stain. Far slopes need more contrast on the lit side.
            let turned = material.normal.dot(self.env.moon()) * 0.5 + 0.5;
            let moonlit = turned.squared() * turned * self.l.f(1.0).mix(turned * 1.3, far) + far * 0.04;
            albedo * (self.env.moonlight() * (moonlit * exposed) + ambient)
        });
        let in_shade = diffuse + material.glow;
        Light {
            in_shade: (in_shade - air.distant) * air.clearness + air.distant,
            from_sun: (material.albedo * (facing * material.sunlit) + V3::splat(glint)) * air.sunlight * air.clearness,
        }
    }

    #[inline(always)]
    fn ambient(self, point: &Point<L>, material: &Material<L>, past_hills: F<L>) -> V3<L> {
        let env = self.env;
        let rise = material.normal.dot(point.up);
        // Steeper than the cosine law, so that slopes and pitched roofs keep their shape with no sun.
        let level = rise.max(0.0).squared() * rise;
        let sky = env.sky_beside() * (rise.min(0.0).max(-0.65) - level + 1.0) + env.sky_above() * level;
        // The sky's bright side lies low, so it shows the lie of gentle slopes.
        let sunward = material.normal.dot(env.sunward());
        // The far side is only dimmed. With a warm light taken from it, it would turn purple.
        let lost = sunward.min(0.0) * (rise * 1.1 + 1.2).max(0.0) * env.sky_sunward().y;
        // Under cloud, a warm side and a cool one would mottle near rock.
        let bright_side = when!(env.cloudiness().gt(0.0), env.sky_sunward(), {
            env.sky_sunward().mix(
                V3::splat(env.sky_sunward().y),
                rise.max(0.0) * env.cloudiness() * point.pixel_m.ramp(14.0, 5.0) * 0.9,
            )
        });
        let sky = bright_side * (sunward.max(0.0) * (rise * 2.8 + 0.7).max(0.0))
            + sky * ((sky.y + lost).max(env.sky_beside().y * 0.35) / sky.y.max(1e-6));
        // What hides the sky is itself lit, so shade is never black.
        // An eye that is down in the street adapts to it, but for its deepest corners.
        let adapted = point.distance_m.ramp(300.0, 40.0) * (material.openness * 3.2 + 0.38).min(1.15);
        let hidden = (1.0 - material.openness) * (adapted * material.fill + 0.18);
        let below = (0.5 - rise * 0.5) * (material.openness * 0.6 + 0.4);
        let bounced = env.bounce() * below + env.mirrored_town() * hidden;
        // In a mountain's shadow, nothing near is sunlit.
        let bounced = when!(past_hills.lt(1.0), bounced, bounced * env.unsunned().mix(self.l.v3([1.0; 3]), past_hills));
        sky * material.openness + bounced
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
pub(super) fn veil<L: Lanes>(depth: F<L>) -> F<L> {
    1.0 / (depth * (depth * (depth * 0.5 + 0.46) + 0.36) + 1.0)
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
