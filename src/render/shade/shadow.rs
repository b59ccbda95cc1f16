//! How much of the sun a point sees, from the shadow pages.

use super::{Material, Point, Shader};
use crate::lanes::{F, Lanes, U, mergeable, when};
use crate::render::layout::{
    Casters, SHADOW_CORE, SHADOW_LEVEL_COUNT, SHADOW_LEVEL_OF_A_METRE, SHADOW_LEVELS, SHADOW_PAGE,
};

const EXPONENT_OF_ONE: i32 = 127;

mergeable! {
    /// Where a point's 3 × 3 texels are, and the receiver's own plane to hold them against, which needs next to no bias.
    pub(super) struct Taps {
        /// The page's place in its table, or 0 if nothing can cast a shadow here.
        entry: U<L>,
        /// The first texel's word in the page, and then in the bank.
        index: U<L>,
        /// From the first texel's centre, less a half.
        x: F<L>,
        y: F<L>,
        limit_m: F<L>,
        step_x_m: F<L>,
        step_y_m: F<L>,
        sharpness: F<L>,
    }
}

impl<L: Lanes> Taps<L> {
    #[inline(always)]
    pub fn none(l: L) -> Self {
        let zero = l.f(0.0);
        Self {
            entry: l.u(0),
            index: l.u(0),
            x: zero,
            y: zero,
            limit_m: zero,
            step_x_m: zero,
            step_y_m: zero,
            sharpness: zero,
        }
    }
}

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn taps(self, casters: Casters, cast: F<L>, point: &Point<L>, material: &Material<L>) -> Taps<L> {
        // A mountain also takes the sun from all that would bounce it onto the far side.
        let sunny = if casters == Casters::Built { material.normal.dot(self.env.sun()) * cast } else { cast }.gt(0.0);
        when!(sunny, Taps::none(self.l), self.find_taps(casters, point, material))
    }

    #[inline(always)]
    fn find_taps(self, casters: Casters, point: &Point<L>, material: &Material<L>) -> Taps<L> {
        let (env, frame) = (self.env, self.banks.frame);
        let (blur_px, least_m) = casters.blur();
        // A low sun draws the steps of a ridge's texels out into a comb, which sharpening would show.
        let crispness = if casters == Casters::Built { 1.0 / material.shadow_blur } else { self.l.f(0.0) };
        let pixel_m = if casters == Casters::Built { point.pixel_m * material.shadow_blur } else { point.pixel_m };
        let blur_m = (pixel_m * blur_px).max(env.shadow_blur_m().max(least_m));
        let (plane, lift, reach_m) = match casters {
            Casters::Built => {
                (material.normal, material.normal * (blur_m * material.shadow_lift), material.shadow_reach_m)
            }
            // These casters are a coarser ground than the one drawn, so all taps are lifted clear of it. Holding them
            // against its plane would let a low sun through in stripes.
            Casters::Terrain => (env.sun(), point.up * (blur_m * 1.1), self.l.f(0.0)),
        };
        let position = point.position + lift;

        let (texel_m, per_texel_m) = (blur_m.power_of_two(), blur_m.per_power_of_two());
        let first_row = (SHADOW_LEVELS / 4 + casters as usize * SHADOW_LEVEL_COUNT) as i32 + SHADOW_LEVEL_OF_A_METRE
            - EXPONENT_OF_ONE;
        let [eye_x, eye_y, table, columns] =
            (((blur_m.bits() >> 23) + first_row.cast_unsigned()) << 2).load4_shared(frame);

        let (right, down) = match casters {
            Casters::Built => (env.built_right(), env.built_down()),
            Casters::Terrain => (env.terrain_right(), env.terrain_down()),
        };
        let x = position.dot(right) * per_texel_m + eye_x.reinterpret();
        let y = position.dot(down) * per_texel_m + eye_y.reinterpret();
        let core = SHADOW_CORE as f32;
        let (column, row) = ((x * (1.0 / core)).floor(), (y * (1.0 / core)).floor());

        // The page's margin of two texels, less the one tap before.
        let (x, y) = (x + 1.0 - column * core, y + 1.0 - row * core);
        let (left, top) = (x.floor(), y.floor());
        let (x, y) = (x - left, y - top);

        let per_facing = texel_m / plane.dot(env.sun()).max(0.03);
        let (step_x_m, step_y_m) = (-plane.dot(right) * per_facing, -plane.dot(down) * per_facing);
        let depth_m = position.dot(env.sun()) + texel_m * 0.4 + reach_m;

        Taps {
            entry: table + ((row * columns.reinterpret() + column).truncate() << 1),
            index: (top * SHADOW_PAGE as f32 + left).truncate(),
            x,
            y,
            limit_m: depth_m - step_x_m * (x + 0.5) - step_y_m * (y + 0.5),
            step_x_m,
            step_y_m,
            // Coarse texels are sharpened more, so that no line shows where the level changes.
            sharpness: (1.3 - blur_m * per_texel_m * 0.65) * crispness + 1.0,
        }
    }

    #[inline(always)]
    pub(super) fn in_page(self, taps: Taps<L>) -> Taps<L> {
        let [page, eye_depth_m, ..] = taps.entry.load4_shared(self.banks.frame);
        let index = (page.equals(0) | taps.entry.equals(0)).select_word(0, page + taps.index);
        // Batches run down the picture and so down the page, so it is mostly the last row of taps that no pixel has read yet.
        (index + (2 * SHADOW_PAGE as u32 + 1)).prefetch(self.banks.shadows);
        Taps { index, limit_m: taps.limit_m + eye_depth_m.reinterpret(), ..taps }
    }

    /// A quadratic B-spline over the taps.
    #[inline(always)]
    pub(super) fn filter(self, taps: &Taps<L>) -> F<L> {
        when!(!taps.index.equals(0), self.l.f(1.0), {
            let (across, mut index, mut limit_m) = (b_spline(taps.x), taps.index, taps.limit_m);
            let mut hidden = self.l.f(-0.5);
            for weight in b_spline(taps.y) {
                let [a, b, c, _] = index.load4(self.banks.shadows);
                let next_m = limit_m + taps.step_x_m;
                let line = a.reinterpret().gt(limit_m).keep(across[0])
                    + b.reinterpret().gt(next_m).keep(across[1])
                    + c.reinterpret().gt(next_m + taps.step_x_m).keep(across[2]);
                hidden = line * weight + hidden;
                (index, limit_m) = (index + SHADOW_PAGE as u32, limit_m + taps.step_y_m);
            }
            (0.5 - hidden * taps.sharpness).saturate()
        })
    }
}

#[inline(always)]
fn b_spline<L: Lanes>(at: F<L>) -> [F<L>; 3] {
    let last = at.squared() * 0.5;
    let first = last - at + 0.5;
    [first, 1.0 - first - last, last]
}
