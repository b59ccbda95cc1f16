//! What windows mirror: the sky, and a made-up row of buildings about as tall as whatever really stands opposite.

use super::Shader;
use super::face::{Face, band, stripes};
use super::rooms::room_luck;
use super::wall::OnWall;
use crate::city::Pattern;
use crate::lanes::{F, Lanes, V3, hash, mergeable, noise, noise_with_slope, unit_from_hash, when};

/// Of the mirrored buildings.
const WIDTH_M: f32 = 18.0;
const BAY_M: [f32; 2] = [3.0, 3.6];

/// The width and height of a run of panes in a curtain wall.
const RUN_M: [f32; 2] = [6.0, 15.0];

/// How far the bulge of a pane moves what it mirrors, for each metre to it.
const WOBBLE: f32 = 0.004;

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
            let haze =
                noise(x_m * 0.03 + face.seed.field(0, 8), y_m * 0.014 - x_m * 0.012) * at.pixel_x_m.ramp(14.0, 5.0);
            // No two runs of panes lean quite alike.
            let (column, row) = (at.x_m * (1.0 / RUN_M[0]), at.y_m * (1.0 / RUN_M[1]));
            let distinct = at.pixel_x_m.ramp(4.0, 1.5) * at.pixel_x_m.ramp(0.2, 0.6);
            let lean = (unit_from_hash(hash(room_luck(face.seed, column.floor(), row.floor()))) - 0.5) * distinct;
            let rise = at.view_y * 0.6 + warp + at.y_m / (at.y_m.abs() + 200.0) * 0.9 + haze * 0.26 + lean * 0.09;
            let far = Outlook { sky: rise.ramp(-0.42, 0.62).squared() * 1.15, town: vague.town * (haze * 0.15 + 0.45) };
            when!(at.pixel_x_m.lt(1.2), far, self.mirrored_street(face, at, warp, far))
        })
    }

    #[inline(always)]
    fn mirrored_street(self, face: &Face<L>, at: &OnWall<L>, warp: F<L>, far: Outlook<L>) -> Outlook<L> {
        let (l, path_m) = (self.l, at.per_facing.min(4.0) * face.blocker_distance_m().max(12.0).min(24.0));
        // The mirrored row is wavy, but crisp. A blurred one would look like stains.
        let sharpness = at.pixel_x_m / (at.pixel_x_m * 1.3 + path_m * 0.002);
        let wobble = at.pixel_x_m.ramp(0.25, 0.06) * WOBBLE;
        let lean = when!(wobble.gt(0.0), l.v3([0.0; 3]), {
            let (_, across, up) = noise_with_slope(at.x_m * 0.6, at.y_m * 0.4);
            V3::new(across * wobble, up * wobble, l.f(0.0))
        });
        let x_m = warp * 3.0 + at.x_m + (lean.x + at.view_x) * path_m + face.seed.field(0, 8) * 10.0;
        let y_m = (warp * 0.1 + lean.y * 0.5 + at.view_y) * path_m + at.y_m;
        let (per_x, per_y) = (at.per_pixel_x_m * sharpness, at.per_pixel_y_m * sharpness);
        let luck = hash(hash((x_m * (1.0 / WIDTH_M)).floor().truncate()));

        let (blocker_m, row) = (face.blocker_height_m(), ((x_m * (1.0 / WIDTH_M)).fract() - 0.5) * WIDTH_M);
        let front = band(row, l.f(WIDTH_M * 0.88), per_x);
        let (between, own) = (0.5, luck.field(26, 6) * 0.014 + 0.2);
        let solid = ((blocker_m * between - y_m) * per_y + 0.5)
            .saturate()
            .mix(((blocker_m * own - y_m) * per_y + 0.5).saturate(), front);
        // From afar, hard outlines would read as stains.
        let solid = solid * at.pixel_x_m.ramp(1.2, 0.4) * (y_m.ramp(70.0, 30.0) * 0.25 + 0.75);

        // Its windows are never lit, since they would be seen not to match the real ones.
        let (per_x, per_y) = (per_x * BAY_M[0], per_y * BAY_M[1]);
        let windows = stripes(x_m * (1.0 / BAY_M[0]), l.f(0.5), 1.0 / per_x, per_x)
            * stripes(y_m * (1.0 / BAY_M[1]), l.f(0.55), 1.0 / per_y, per_y);
        let tone = (luck.field(20, 6) * 0.012 + 0.45).mix(0.75, 1.0 - front) * (y_m.ramp(-2.0, 30.0) * 0.35 + 0.35);
        let daylit = self.env.mirrored_town() * l.v3([0.85, 1.0, 1.15]);
        let lit = when!(self.env.lights().gt(0.0), daylit, {
            self.street_light(y_m * 0.5) * (self.env.lights() * 0.6) + daylit
        });
        let town = lit * (tone * (1.0 - windows * front * 0.7));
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
