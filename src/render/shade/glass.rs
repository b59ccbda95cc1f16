//! What windows mirror: the sky and a haze of roofs, and in a near curtain wall the buildings before it.

use super::face::{Face, stripes};
use super::rooms::room_luck;
use super::wall::OnWall;
use super::{Point, Shader};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, V3, hash, mergeable, noise, unit_from_hash, when};

/// The width and height of a run of panes in a curtain wall.
const RUN_M: [f32; 2] = [6.0, 15.0];

/// The width of a mirrored house, and of its bays and storeys.
const HOUSE_M: f32 = 17.0;
const WINDOW_PITCH_M: f32 = 3.4;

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
    pub(super) fn outlook(
        self,
        point: &Point<L>,
        face: &Face<L>,
        at: &OnWall<L>,
        warp: F<L>,
        skyline_sin: F<L>,
    ) -> Outlook<L> {
        let vague = Outlook {
            sky: (at.view_y + warp - skyline_sin).ramp(-0.6, 0.05).squared(),
            town: self.env.mirrored_town() * (skyline_sin * 0.5 + 0.75),
        };
        let nearness = (!face.is(Pattern::Glass)).keep(at.pixel_x_m.ramp(0.25, 0.1));
        let vague = when!(nearness.gt(0.0), vague, {
            let (sky, tone) = opposite(face, at, warp);
            Outlook { sky: vague.sky.mix(sky, nearness), town: vague.town * self.l.f(1.0).mix(tone, nearness) }
        });
        when!(face.is(Pattern::Glass), vague, {
            // From above, a tower mirrors more sky the higher it rises, and a haze of roofs, lighter and darker.
            let drift_m = at.per_facing.min(4.0) * 60.0;
            let (x_m, y_m) = (at.view_x * drift_m + at.x_m, at.view_y * drift_m + at.y_m);
            let haze =
                noise(x_m * 0.03 + face.seed.field(0, 8), y_m * 0.014 - x_m * 0.012) * at.pixel_x_m.ramp(14.0, 5.0);
            // Close up, it would be a blurred skyline behind the true one.
            let haze = haze * point.pixel_m.ramp(0.1, 0.3);
            // No two runs of panes lean quite alike.
            let (column, row) = (at.x_m * (1.0 / RUN_M[0]), at.y_m * (1.0 / RUN_M[1]));
            let distinct = at.pixel_x_m.ramp(4.0, 1.5) * at.pixel_x_m.ramp(0.2, 0.6);
            let lean = (unit_from_hash(hash(room_luck(face.seed, column.floor(), row.floor()))) - 0.5) * distinct;
            let rise = at.view_y * 0.6 + warp + at.y_m / (at.y_m.abs() + 200.0) * 0.9 + haze * 0.26 + lean * 0.09;
            let far = Outlook { sky: rise.ramp(-0.42, 0.62).squared() * 1.15, town: vague.town * (haze * 0.15 + 0.45) };
            self.mirrored(point, face, at, warp, far)
        })
    }

    #[inline(always)]
    pub(super) fn in_glass(self, rise: F<L>, sunward: F<L>, outlook: Outlook<L>) -> V3<L> {
        let sky = self.low_sky(sunward).mix(self.env.high_sky(), rise.ramp(-0.25, 0.6).max(0.3));
        // Coatings are never neutral, or a tower would vanish against the sky.
        outlook.town.mix(sky.mix(V3::splat(sky.y), self.l.f(0.35)), outlook.sky)
    }
}

/// A row of houses where the wall's blocker stands, as a near window mirrors it: the share that is sky above them, and
/// a factor on their light.
#[inline(always)]
fn opposite<L: Lanes>(face: &Face<L>, at: &OnWall<L>, warp: F<L>) -> (F<L>, F<L>) {
    let (l, path_m) = (warp.0, face.blocker_distance_m().max(8.0) * at.per_facing.min(8.0));
    let (x_m, y_m) = (at.view_x * path_m + at.x_m, (at.view_y + warp * 0.3) * path_m + at.y_m);
    // Glass blurs a little, which also keeps the image from shimmering.
    let pixel_m = at.pixel_x_m * 4.0 + 0.12;
    let (house, per_pixel_m) = (x_m * (1.0 / HOUSE_M), 1.0 / pixel_m);
    let luck = hash(hash(face.seed + house.floor().truncate()));
    let height_m = face.blocker_height_m() * (luck.field(24, 8) * (0.8 / 255.0) + 0.6);
    let roofs = ((y_m - height_m) * per_pixel_m + 0.5).saturate();
    let sky = roofs.max(face.blocker_height_m().ramp(4.0, 1.0)) * y_m.ramp(-1.0, 1.0);
    let pixel = pixel_m * (1.0 / WINDOW_PITCH_M);
    let windows = stripes(x_m * (1.0 / WINDOW_PITCH_M), l.f(0.5), pixel, 1.0 / pixel)
        * stripes(y_m * (1.0 / WINDOW_PITCH_M), l.f(0.55), pixel, 1.0 / pixel)
        * y_m.ramp(-1.0, 1.0);
    (sky, (luck.field(16, 8) * (1.2 / 255.0) + 0.8) * (1.0 - windows * 0.7))
}
