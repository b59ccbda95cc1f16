//! The city past the edge of its data, in relief. Its boxes exist only in the ground's colour, so they hide nothing
//! that is mapped, and have no depth, id or shadow.

use super::lots::{Lots, Ray, Seen};
use super::rooms::sparkle;
use super::texture::standing_noise;
use super::wall::far_windows;
use super::{Material, Point, Shader, color};
use crate::lanes::{F, Lanes, V3, hash, when};
use crate::render::layout::TOWN_FLOOR_STEP_M;

/// Rows of houses, with room to see their walls.
const TERRACES: Lots = Lots {
    size_m: [37.0, 32.0],
    filled: [0.72, 1.0],
    slim: 0.45,
    pitch_m: 4.5,
    lowest: 0.45,
    rarity: 0.0,
    patchiness: 0.0,
    parks: 0.09,
    steps: 10,
};

/// Close blocks, a few of them tall.
const TOWERS: Lots = Lots {
    size_m: [38.0, 38.0],
    filled: [0.6, 0.98],
    slim: 0.85,
    pitch_m: 0.0,
    lowest: 0.27,
    rarity: 0.9,
    patchiness: 0.4,
    parks: 0.0,
    steps: 20,
};

/// Boxes melt into the painted blocks between these sizes of pixel.
const FADE_M: [f32; 2] = [13.0, 7.5];
const DISTRICT_M: f32 = 620.0;
const STOREY_M: f32 = 3.4;
const BAY_M: f32 = 3.6;

impl<L: Lanes> Shader<'_, L> {
    /// `floor` is the byte for the altitude that the boxes stand at, from 0 to 1.
    #[inline(always)]
    pub(super) fn outskirts(self, point: &Point<L>, ground: Material<L>, share: F<L>, floor: F<L>) -> Material<L> {
        let (env, fall) = (self.env, -point.view.dot(point.up));
        // From close by, or from among them, boxes would be seen to be paint.
        let far_m = (point.distance_m * self.lens.perspective()).max(point.pixel_m * 1000.0);
        // From straight above, the flat painted blocks are quieter and do as well.
        let strength = far_m.ramp(1300.0, 1800.0)
            * point.pixel_m.ramp(FADE_M[0], FADE_M[1])
            * fall.ramp(0.02, 0.06).min(fall.ramp(0.97, 0.85));
        when!((strength * env.tallest_m()).gt(0.0), ground, {
            let (fall, floor_m) = (fall.max(0.02), floor * (255.0 * TOWN_FLOOR_STEP_M) + env.lowest_floor_m());
            let foot = self.place(point) + point.view * ((self.altitude_m(point) - floor_m) / fall);
            let axes = self.district(foot, point.up);
            let ray = Ray::new(foot, point.view, axes, fall, point.pixel_m);

            let grown = far_m.ramp(1500.0, 2300.0).max(0.01);
            let (frame, nothing, is_low) = (self.banks.frame, Seen::nothing(self.l), !env.towers().gt(0.0));
            // A shallow view would run out of steps above the lower roofs.
            let reach_m = is_low.select(TERRACES.reach_m() * 1.1, TOWERS.reach_m() * 1.15);
            let (top_m, opacity) = (env.tallest_m().min(fall * reach_m) * grown, share.ramp(0.05, 0.35) * strength);
            let seen = when!(is_low, nothing, ray.trace(frame, TERRACES, top_m, opacity));
            let seen = when!(!is_low, seen, ray.trace(frame, TOWERS, top_m, opacity));
            let houses_m = top_m * is_low.select(1.0, TOWERS.lowest * 1.1);
            self.boxes(point, ground, &ray, axes, seen, [opacity, houses_m])
        })
    }

    /// The axes of the lots. In a city with no one grid, each district has its own.
    #[inline(always)]
    fn district(self, place: V3<L>, up: V3<L>) -> [V3<L>; 2] {
        let (streets, square) = (self.env.streets(), up.cross(self.env.streets()));
        let row = (place.dot(square) * (1.0 / DISTRICT_M)).floor();
        let luck =
            hash(hash(row.truncate()) + (place.dot(streets) * (1.0 / DISTRICT_M) + row * 0.37).floor().truncate());
        let along = (square * ((luck.field(24, 8) * (1.0 / 128.0) - 1.0) * self.env.disorder()) + streets).normalize();
        [along, up.cross(along)]
    }

    #[inline(always)]
    fn boxes(
        self,
        point: &Point<L>,
        ground: Material<L>,
        ray: &Ray<L>,
        axes: [V3<L>; 2],
        seen: Seen<L>,
        [opacity, houses_m]: [F<L>; 2],
    ) -> Material<L> {
        let (l, env, walled) = (self.l, self.env, seen.faces.x + seen.faces.y);
        let (travel_m, bare) = (seen.travel_m / walled.max(1e-3), 1.0 - walled - seen.faces.z);
        let (height_m, pixel) = (travel_m * point.view.dot(point.up), point.pixel_m * (1.0 / STOREY_M));
        let along_m = ray.foot_m[0] + ray.foot_m[1] + (ray.heading[0] + ray.heading[1]) * travel_m;
        let at = [along_m * (1.0 / BAY_M), height_m * (1.0 / STOREY_M)];
        let windows = far_windows(at, [pixel * 1.3, pixel], [0.77 / pixel, 1.0 / pixel]) * 0.5
            + env.towers() * (seen.luck.field(8, 2) * 0.08 + 0.04);
        let walls = linear_sum(seen.walls, walled) * ((1.0 - windows) * (env.towers() * 0.15 + 0.85));
        // With no detail to break them up, strong colours would look like toy bricks.
        let walls = walls.mix(V3::splat(walls.y), env.towers() * 0.12 + 0.22);

        // Each box stands in the shadow of its neighbours, up to a height that falls as the sun climbs.
        let (sun_rise, rise) = (env.sun().dot(point.up), height_m / houses_m);
        let in_sun = (rise + sun_rise * (2.2 - env.towers() * 1.36) - env.towers() + 0.16
            - seen.luck.field(6, 4) * 0.045)
            .ramp(0.55, 0.95);
        let street = opacity * bare;
        // A shallow view that misses every box would have met a wall further on, and never the street.
        let walls_beyond = street * point.view.dot(point.up).ramp(-0.3, -0.1) * 0.6;
        let glow = when!(env.lights().gt(0.0), ground.glow * bare, {
            let pixel = pixel.max(0.5);
            let rooms = sparkle(
                [at[0] * 0.7, at[1]],
                [pixel * 0.9, pixel],
                seen.luck,
                env.lights() * 0.22 / pixel.squared().max(1.0),
            ) * ((walled - seen.leafy).max(0.0) * 0.85);
            let lamps = walls * self.street_light(height_m) * env.lights();
            l.v3([0.95, 0.64, 0.34]) * rooms
                + lamps
                + l.v3([0.045, 0.027, 0.012]) * (street * env.lights())
                + ground.glow * (bare * 1.5 + seen.faces.z * 0.1)
        });
        let built = Material {
            albedo: linear_sum(seen.roofs, seen.faces.z) * (1.0 - env.towers() * 0.16)
                + walls
                + ground.albedo * (bare - street)
                + l.v3([0.12, 0.125, 0.11]) * street
                + l.v3([0.24, 0.17, 0.11]) * walls_beyond,
            normal: point.up * seen.faces.z + ground.normal * bare
                - axes[0] * (seen.faces.x * ray.way(0))
                - axes[1] * (seen.faces.y * ray.way(1)),
            openness: seen.faces.z
                + walled * (rise.min(1.7) * 0.42 + 0.18 - env.towers() * 0.16 + self.far_wall_lift(point) * 1.3)
                + ground.openness * (bare - (street - walls_beyond) * 0.55),
            sunlit: 1.0 - walled * (1.0 - in_sun) - street * sun_rise.ramp(0.9, 0.15),
            glow,
            ..ground
        };
        // Trees are crowns, with none of a box's faces.
        when!(seen.leafy.gt(0.0), built, {
            let size_m = (point.pixel_m * 1.5).max(5.5);
            let crowns = standing_noise(self.place(point), point.view, (-point.view.y).saturate(), size_m);
            Material {
                albedo: built.albedo * ((crowns.y - crowns.z * 0.26) * seen.leafy * 0.7 + 1.0),
                normal: built.normal.mix(point.up, seen.leafy * 0.7),
                openness: built.openness.mix(0.85, seen.leafy * 0.7),
                sunlit: built.sunlit.mix(0.85, seen.leafy * 0.7),
                ..built
            }
        })
    }
}

/// Of sRGB colours whose shares add up to `total`.
#[inline(always)]
fn linear_sum<L: Lanes>(sum: V3<L>, total: F<L>) -> V3<L> {
    color::linear(sum * (1.0 / total.max(1e-3))) * total
}
