//! What windows mirror: the sky, and a made-up row of buildings about as tall as whatever really stands opposite.

use super::Shader;
use super::face::{Face, band, stripes};
use super::rooms::room_luck;
use super::wall::OnWall;
use crate::city::Pattern;
use crate::lanes::{F, Lanes, V3, hash, mergeable, noise, unit_from_hash, when};

/// Of the mirrored buildings.
const WIDTH_M: f32 = 27.0;
const BAY_M: f32 = 3.0;
const STOREY_M: f32 = 3.6;

/// Brick and stone, against the mean of a town.
const BRICK: [f32; 3] = [0.85, 0.5, 0.38];
const STONE: [f32; 3] = [1.3, 1.2, 1.1];

mergeable! {
    /// The share that is sky, and the light of the town that is the rest.
    pub(super) struct Outlook {
        sky: F<L>,
        town: V3<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    /// `warp` is how far the pane is out of true.
    #[inline(always)]
    pub(super) fn outlook(self, face: &Face<L>, at: &OnWall<L>, warp: F<L>, skyline_sin: F<L>) -> Outlook<L> {
        let vague = Outlook {
            sky: (at.view_y + warp - skyline_sin).ramp(-0.6, 0.05).squared(),
            town: self.env.mirrored_town() * (skyline_sin * 0.5 + 0.75),
        };
        when!(face.is(Pattern::Glass), vague, {
            // From above, a tower mirrors more sky the higher it rises, and a haze of roofs, lighter and darker.
            let drift_m = at.per_facing.min(4.0) * 60.0;
            let (x_m, y_m) = (at.view_x * drift_m + at.x_m, at.view_y * drift_m + at.y_m);
            let haze = noise(x_m * 0.04 + face.seed.field(0, 8), y_m * 0.012) * at.pixel_x_m.ramp(14.0, 5.0);
            let rise = at.view_y + warp + at.y_m / (at.y_m.abs() + 120.0) * 0.6 + haze * 0.12;
            let far = Outlook { sky: rise.ramp(-0.6, 0.2).squared(), town: vague.town * (haze * 0.15 + 0.6) };
            when!(at.pixel_x_m.lt(1.2), far, self.mirrored_street(face, at, warp, far))
        })
    }

    #[inline(always)]
    fn mirrored_street(self, face: &Face<L>, at: &OnWall<L>, warp: F<L>, far: Outlook<L>) -> Outlook<L> {
        let (l, path_m) = (self.l, at.per_facing.min(4.0) * face.blocker_distance_m().max(12.0).min(24.0));
        // The mirrored row is out of focus, so that it does not vie with the real one.
        let sharpness = at.pixel_x_m / (at.pixel_x_m * 1.3 + path_m * 0.012);
        let x_m = warp * 12.0 + at.x_m + at.view_x * path_m + face.seed.field(0, 8) * 10.0;
        let y_m = (warp * 0.25 + at.view_y) * path_m + at.y_m;
        let (per_x, per_y) = (at.per_pixel_x_m * sharpness, at.per_pixel_y_m * sharpness);
        let luck = hash(hash((x_m * (1.0 / WIDTH_M)).floor().truncate()));

        let (blocker_m, row) = (face.blocker_height_m(), ((x_m * (1.0 / WIDTH_M)).fract() - 0.5) * WIDTH_M);
        let front = band(row, l.f(WIDTH_M * 0.88), per_x);
        let (between, own) = (0.8, luck.field(26, 6) * 0.016 + 0.3);
        let solid = ((blocker_m * between - y_m) * per_y + 0.5)
            .saturate()
            .mix(((blocker_m * own - y_m) * per_y + 0.5).saturate(), front);
        // From afar, hard outlines would read as stains.
        let solid = solid * at.pixel_x_m.ramp(1.2, 0.4);

        let (bay, storey) = (x_m * (1.0 / BAY_M), y_m * (1.0 / STOREY_M));
        let shop = ((STOREY_M - y_m) * per_y + 0.5).saturate();
        let windows = stripes(bay, shop * 0.35 + 0.45, 1.0 / (per_x * BAY_M), per_x * BAY_M)
            * stripes(storey, shop * 0.2 + 0.55, 1.0 / (per_y * STOREY_M), per_y * STOREY_M);
        let masonry = l.v3(BRICK).mix(l.v3(STONE), luck.field(20, 6).ramp(12.0, 50.0).mix(0.5, 1.0 - front));
        let masonry = (masonry * (1.0 - windows * 0.45)).mix(l.v3([0.9; 3]), (0.5 - y_m * per_y).saturate());
        // A sun behind this wall shines on the upper floors opposite.
        let (sun, env) = (self.env.sun(), self.env);
        let in_sun = (-face.normal.dot(sun)).max(0.0) * (y_m / blocker_m.max(1.0) + sun.y * 1.3).ramp(0.6, 0.9);
        let daylit = (env.sun_at_eye() * (in_sun * 0.3) + env.mirrored_town()) * masonry;
        let town = when!(self.env.lights().gt(0.0), daylit, {
            let share = unit_from_hash(hash(room_luck(luck, bay.floor(), storey.floor())));
            let rooms = share.lt(shop * 0.5 + 0.16).keep(windows * y_m.gt(0.0).keep((per_x * BAY_M).ramp(1.5, 3.0)));
            let lamps = l.v3([0.9, 0.62, 0.32]) * rooms * 0.55 + masonry * self.street_light(y_m) * 0.3;
            lamps * self.env.lights() + daylit
        });
        Outlook { sky: far.sky * (1.0 - solid), town: far.town.mix(town, solid) }
    }

    #[inline(always)]
    pub(super) fn in_glass(self, rise: F<L>, sunward: F<L>, outlook: Outlook<L>) -> V3<L> {
        let env = self.env;
        let low = env.low_away().mix(env.low_sunward(), (sunward * 0.5 + 0.5).squared().squared());
        let sky = low.mix(env.high_sky(), rise.ramp(-0.25, 0.6).max(0.3));
        // Coatings are never neutral, or a tower would vanish against the sky.
        outlook.town.mix(sky.mix(V3::splat(sky.y), self.l.f(0.35)), outlook.sky)
    }
}
