//! The buildings in a near curtain wall, from the columns that `plan::mirrors` lists.

use super::close_up::{Opening, joinery};
use super::face::{Face, band};
use super::glass::Outlook;
use super::wall::{OnWall, in_grid, on_wall};
use super::{Point, Shader, color};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, U, V3, mergeable, noise_with_slope, when};
use crate::render::layout::{BRIGHTEST_IMAGE, MIRROR_SPANS, MIRRORS_FADE_M, MIRRORS_PIXEL_M, quarter_turns};

/// How far the bulge of the panes turns the view, in radians.
const WOBBLE_RAD: f32 = 0.0022;

/// Of the images of walls and of lit windows. Any stronger, and a curtain wall would look like an empty frame.
const STRENGTH: f32 = 0.7;
const LAMPS_STRENGTH: f32 = 0.18;

mergeable! {
    /// What a column shows at a slope: its colour times the share that is not sky, that share, and its wall's record.
    struct Image {
        roots: V3<L>,
        solid: F<L>,
        record: U<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    /// `warp` is how far the pane is out of true, and `far` is what shows where no building does.
    #[inline(always)]
    pub(super) fn mirrored(
        self,
        point: &Point<L>,
        face: &Face<L>,
        at: &OnWall<L>,
        warp: F<L>,
        far: Outlook<L>,
    ) -> Outlook<L> {
        let (env, up) = (self.env, self.lens.zenith());
        let nearness = point.distance_m.ramp(MIRRORS_FADE_M[1], MIRRORS_FADE_M[0])
            * point.pixel_m.ramp(MIRRORS_PIXEL_M[1], MIRRORS_PIXEL_M[0]);
        when!((nearness * env.mirror_columns()).gt(0.0), far, {
            let along = up.cross(face.normal).normalize();
            let (_, across, rise) = noise_with_slope(at.x_m * 0.6 + warp * 40.0, at.y_m * 0.4);
            let wobble = at.pixel_x_m.ramp(0.25, 0.06) * at.y_m.ramp(2.0, 6.0).max(0.25) * WOBBLE_RAD;
            let view = point.view + along * (across * wobble) + up * (rise * wobble);

            let (x, y) = (view.dot(env.sunward()), view.dot(up.cross(env.sunward())));
            let level = (x * x + y * y).max(1e-6);
            let (slope, per_pixel) = (view.dot(up) / level.sqrt(), level * self.lens.focal_px());
            let column = quarter_turns(x, y) * env.mirror_columns() * 0.25;
            let left = self.image(column.floor(), slope, per_pixel);
            let right = self.image(column.floor() + 1.0, slope, per_pixel);
            let solid = left.solid.mix(right.solid, column.fract());
            let roots = left.roots.mix(right.roots, column.fract()) * (1.0 / solid.max(1e-3));
            let plain = roots * roots * (BRIGHTEST_IMAGE * STRENGTH);

            let record = column.fract().lt(0.5).select_word(left.record, right.record);
            let town = when!(!record.equals(0), plain, {
                let outward = along.cross(up);
                let position = view * (point.position.dot(outward) / view.dot(outward).min(-1e-3));
                self.mirrored_wall(
                    Point { position, view: Point { view, ..*point }.reflected(outward), ..*point },
                    record,
                    plain,
                )
            });
            Outlook { sky: far.sky * (1.0 - solid * nearness), town: far.town.mix(town, solid * nearness) }
        })
    }

    #[inline(always)]
    fn image(self, column: F<L>, slope: F<L>, per_pixel: F<L>) -> Image<L> {
        let (l, frame, start) = (self.l, self.banks.frame, self.env.mirrors().truncate());
        let column = column.truncate() & (self.env.mirror_columns().truncate() - 1);
        let [offset, ..] = (column + start).load4_shared(frame);
        when!(!offset.equals(0), Image { roots: l.v3([0.0; 3]), solid: l.f(0.0), record: l.u(0) }, {
            // The tops that lie below, with a share for each that is within the pixel.
            let mut span = l.f(0.0);
            for row in 0..MIRROR_SPANS as u32 / 4 {
                for top in (offset + start + row * 4).load4_shared(frame) {
                    span = ((slope - top.reinterpret()) * per_pixel + 0.5).saturate() + span;
                }
            }
            let [lower, below, upper, above] =
                (offset + start + (span.truncate() << 1) + MIRROR_SPANS as u32).load4(frame);
            Image {
                roots: color::channels(lower).mix(color::channels(upper), span.fract()),
                solid: lower.field(24, 8).mix(upper.field(24, 8), span.fract()) * (1.0 / 255.0),
                record: span.fract().lt(0.5).select_word(below, above),
            }
        })
    }

    /// The wall that a `ray` from the mirror meets, with its windows. `plain` is its light with none.
    #[inline(always)]
    fn mirrored_wall(self, ray: Point<L>, record: U<L>, plain: V3<L>) -> V3<L> {
        let (l, env) = (self.l, self.env);
        let mut face = self.face_in(self.banks.frame, record + env.mirrors().truncate(), ray.position);
        let path_m = face.offset.dot(face.normal).abs() * ray.per_facing(face.normal);
        face.offset = ray.view * path_m + face.offset;
        let pixel_m = self.lens.pixel_m(ray.distance_m + path_m);
        let at = on_wall(&Point { pixel_m, ..ray }, &face);
        let grid = in_grid(&face, &at);
        let glazed = (!(face.counts >> 24).equals(0)).keep(at.below_eaves())
            * band(at.x_m - at.length_m * 0.5, at.length_m, at.per_pixel_x_m);
        let panes = grid.panes() * glazed;
        let glass = env.high_sky() * face.is(Pattern::Glass).select(0.25, 0.1);
        let far = Opening { glass: panes, frame: l.f(0.0), relief: l.f(1.0) };
        let nearness = (!face.is(Pattern::Glass)).keep(pixel_m.ramp(0.16, 0.08) * glazed);
        let opening = when!(nearness.gt(0.0), far, joinery(&at, &grid, far, nearness));
        let frame = V3::splat(plain.y * 0.5 / face.albedo().y.max(0.1));
        let daylit = (plain * opening.relief).mix(frame, opening.frame).mix(plain * 0.25 + glass, opening.glass);
        when!(env.lights().gt(0.0), daylit, {
            face.albedo() * self.lamplight_on(&face, &at) * (1.0 - panes)
                + self.lamps(&face, &at, &grid, face.wall_seed(), l.f(LAMPS_STRENGTH)) * glazed
                + daylit
        })
    }
}
