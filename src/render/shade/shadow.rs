//! How much of the sun a point sees, from the shadow pages.

use super::{Material, Point, Shader};
use crate::lanes::{F, Lanes, V3, when};
use crate::render::layout::{
    Casters, SHADOW_CORE, SHADOW_LEVEL_COUNT, SHADOW_LEVEL_OF_A_METRE, SHADOW_LEVELS, SHADOW_PAGE,
};

const EXPONENT_BITS: u32 = 0x7f80_0000;
const EXPONENT_OF_ONE: i32 = 127;

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn sun_seen(self, point: &Point<L>, material: &Material<L>, facing: F<L>) -> F<L> {
        let (lit, sunny) = (self.l.f(1.0), facing.gt(0.0));
        let past_terrain = when!(sunny & self.env.terrain_shadows().gt(0.0), lit, {
            let blur_m = self.blur_m(Casters::Terrain, point);
            // The casters are a coarser ground than the one drawn, and may lie a little above it.
            self.filtered(Casters::Terrain, point.position + point.up * (blur_m * 0.25), point.up, blur_m)
        });
        when!(sunny & self.env.built_shadows().gt(0.0) & past_terrain.gt(0.0), past_terrain, {
            let blur_m = self.blur_m(Casters::Built, point);
            let lift = material.normal * (blur_m * material.shadow_lift) + self.env.sun() * material.shadow_reach_m;
            past_terrain * self.filtered(Casters::Built, point.position + lift, material.normal, blur_m)
        })
    }

    #[inline(always)]
    fn blur_m(self, casters: Casters, point: &Point<L>) -> F<L> {
        let (blur_px, least_m) = casters.blur();
        (point.pixel_m * blur_px).max(self.env.shadow_blur_m().max(least_m))
    }

    /// A tent over 4 × 4 texels, whose radius follows `blur_m` so that no line shows where the level changes.
    /// Each texel is held against the receiver's own plane, which needs next to no bias.
    #[inline(always)]
    fn filtered(self, casters: Casters, position: V3<L>, plane: V3<L>, blur_m: F<L>) -> F<L> {
        let (env, frame) = (self.env, self.banks.frame);
        let exponent = blur_m.bits() & EXPONENT_BITS;
        let (texel_m, per_texel_m) = (exponent.reinterpret(), ((exponent ^ EXPONENT_BITS) + 0xff80_0000).reinterpret());
        let first_row = (SHADOW_LEVELS / 4 + casters as usize * SHADOW_LEVEL_COUNT) as i32 + SHADOW_LEVEL_OF_A_METRE
            - EXPONENT_OF_ONE;
        let [eye_x, eye_y, table, columns] = (((exponent >> 23) + first_row.cast_unsigned()) << 2).load4_shared(frame);

        let x = position.dot(env.sun_right()) * (per_texel_m * casters.handedness()) + eye_x.reinterpret();
        let y = position.dot(env.sun_down()) * per_texel_m + eye_y.reinterpret();
        let core = SHADOW_CORE as f32;
        let (column, row) = ((x * (1.0 / core)).floor(), (y * (1.0 / core)).floor());
        let [page, eye_depth_m, ..] =
            (table + ((row * columns.reinterpret() + column).truncate() << 1)).load4_shared(frame);
        when!(!page.equals(0), self.l.f(1.0), {
            // The page's margin of two texels, less the half to a texel's centre and the one tap before.
            let (x, y) = (x - column * core + 0.5, y - row * core + 0.5);
            let (left, top) = (x.floor(), y.floor());
            let mut index = page + (top * SHADOW_PAGE as f32 + left).truncate();
            let (x, y) = (x - left + 1.0, y - top + 1.0);

            let per_facing = texel_m / plane.dot(env.sun()).max(0.03);
            let step_x_m = plane.dot(env.sun_right()) * (per_facing * -casters.handedness());
            let step_y_m = -plane.dot(env.sun_down()) * per_facing;
            let depth_m = position.dot(env.sun()) + eye_depth_m.reinterpret() + texel_m * 0.4;
            let mut limit_m = depth_m - step_x_m * x - step_y_m * y;

            let radius = blur_m * per_texel_m * 0.7 + 0.6;
            let (across, down) = (tent(x, radius), tent(y, radius));
            let steps_m = [step_x_m, step_x_m * 2.0, step_x_m * 3.0];
            let mut hidden = self.l.f(0.0);
            for weight in down {
                let [a, b, c, d] = index.load4(self.banks.shadows);
                let line = (a.reinterpret().gt(limit_m).select(across[0], 0.0)
                    + b.reinterpret().gt(limit_m + steps_m[0]).select(across[1], 0.0))
                    + (c.reinterpret().gt(limit_m + steps_m[1]).select(across[2], 0.0)
                        + d.reinterpret().gt(limit_m + steps_m[2]).select(across[3], 0.0));
                hidden = hidden + line * weight;
                (index, limit_m) = (index + SHADOW_PAGE as u32, limit_m + step_y_m);
            }
            (1.0 - hidden / (total(across) * total(down))).saturate().smooth()
        })
    }
}

/// The weights of taps 0 to 3 about a place between 1 and 2.
#[inline(always)]
fn tent<L: Lanes>(at: F<L>, radius: F<L>) -> [F<L>; 4] {
    let (before, after) = (radius - at, radius + at);
    [before.max(0.0), before + 1.0, after - 2.0, (after - 3.0).max(0.0)]
}

#[inline(always)]
fn total<L: Lanes>([a, b, c, d]: [F<L>; 4]) -> F<L> {
    (a + b) + (c + d)
}
