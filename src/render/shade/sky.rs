//! What lies along a direction: the dome, the sun's disc, stars and clouds.

use super::Shader;
use crate::lanes::{F, Lanes, M, V3, hash, unit_from_hash, when};
use crate::render::layout::DOME;
use crate::sky::daylight::{DOME_COLUMNS, DOME_ROWS};

const SUN_RADIUS_RAD: f32 = 0.00465;
/// Cells of the star chart for each unit of its stereographic plane. Each holds one star, most of them too faint.
const STAR_CELLS: f32 = 70.0;

impl<L: Lanes> Shader<'_, L> {
    /// Where it is not seen `direct`, it has no sun or stars, and its clouds are blurred.
    #[inline(always)]
    pub(super) fn sky(self, direction: V3<L>, direct: M<L>) -> V3<L> {
        let env = self.env;
        let rise = direction.dot(self.lens.zenith());
        let dome = self.dome(direction, rise);
        let clear = when!(direct, dome, {
            let off_sun = (direction - env.sun()).length();
            let with_sun = when!(off_sun.lt(0.3), dome, dome + env.sun_at_eye() * self.sun_disc(off_sun, rise));
            when!(
                env.stars().gt(0.0),
                with_sun,
                with_sun + self.stars(direction) * (env.stars() * (rise - env.horizon_sin()).ramp(0.01, 0.16))
            )
        });
        when!(env.cloudiness().gt(0.0), clear, self.clouds(direction, rise, dome, clear, direct))
    }

    #[inline(always)]
    fn dome(self, direction: V3<L>, rise: F<L>) -> V3<L> {
        let (env, frame) = (self.env, self.banks.frame);
        let cos_azimuth = direction.dot(env.sunward()) / (1.0 - rise.squared()).max(1e-8).sqrt();
        let x = (0.5 - cos_azimuth * 0.5).max(0.0).min(0.9999).sqrt() * (DOME_COLUMNS - 1) as f32;
        let y = ((rise - env.horizon_sin()) / (1.0 - env.horizon_sin())).max(0.0).min(0.9999).sqrt()
            * (DOME_ROWS - 1) as f32;
        let (column, row) = (x.floor(), y.floor());
        let index = ((row * DOME_COLUMNS as f32 + column).truncate() << 2) + DOME as u32;
        let above = index + 4 * DOME_COLUMNS as u32;
        let lower =
            V3::from_row(index.load4_shared(frame)).mix(V3::from_row((index + 4).load4_shared(frame)), x - column);
        let upper =
            V3::from_row(above.load4_shared(frame)).mix(V3::from_row((above + 4).load4_shared(frame)), x - column);
        lower.mix(upper, y - row)
    }

    /// The sky near the horizon, roughly, from the cosine of its azimuth from the sun.
    #[inline(always)]
    pub(super) fn low_sky(self, sunward: F<L>) -> V3<L> {
        self.env.low_away().mix(self.env.low_sunward(), (sunward * 0.5 + 0.5).squared().squared())
    }

    /// The angle that a pixel spans. A parallel view sees one point of the sky, so any small angle serves it.
    #[inline(always)]
    pub(super) fn pixel_rad(self) -> F<L> {
        self.lens.per_focal_px() * self.lens.perspective() + 1e-6
    }

    /// The disc, far dimmer than in life but still past white, and the glare around it.
    #[inline(always)]
    fn sun_disc(self, off_sun: F<L>, rise: F<L>) -> F<L> {
        let disc = ((SUN_RADIUS_RAD - off_sun) / self.pixel_rad() + 0.5).saturate();
        let glare = 1.0 / ((off_sun * 110.0).squared() + 1.0) * 2.2 + off_sun.ramp(0.3, 0.0).squared().squared() * 0.12;
        // Far land has no glare, so it gives out by the horizon, or there would be a step.
        let (horizon, sun_rise) = (self.env.horizon_sin(), self.env.sun().dot(self.lens.zenith()));
        let lifted = ((rise - horizon) / (sun_rise - horizon).max(0.004).min(0.06)).saturate();
        disc * 60.0 + glare * off_sun.ramp(0.3, 0.1) * lifted * (2.0 - lifted)
    }

    #[inline(always)]
    fn stars(self, direction: V3<L>) -> V3<L> {
        let scale = STAR_CELLS / (direction.y + 1.0).max(0.5);
        let (x, y) = (direction.x * scale, direction.z * scale);
        let star = hash(hash(x.floor().truncate()) + y.floor().truncate());
        let (off_x, off_y) =
            (x.fract() - star.field(8, 6) * 0.008 - 0.25, y.fract() - star.field(14, 6) * 0.008 - 0.25);
        let radius = (self.pixel_rad() * scale * 1.3).min(0.25);
        let spot = (1.0 - (off_x.squared() + off_y.squared()) / radius.squared()).max(0.0).squared();
        // Each magnitude has about three times the stars of the one before.
        let brightness = (0.004 / (unit_from_hash(hash(star)) + 0.004) - 0.008).max(0.0) * 1.3;
        self.l.v3([1.0, 0.9, 0.78]).mix(self.l.v3([0.78, 0.88, 1.0]), star.field(26, 4) * (1.0 / 15.0))
            * (spot * brightness)
    }
}
