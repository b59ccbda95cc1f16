//! Street lamps too far off for their posts to be drawn, as points in the light that is painted on the ground.

use super::ground::OnPage;
use super::rooms::points;
use super::{Point, Shader};
use crate::lanes::{F, Lanes, V3, when};

/// Between these sizes of pixel on the ground, a lit road turns into points of light.
const LAMPS_AS_POINTS_M: [f32; 2] = [3.2, 5.0];

impl<L: Lanes> Shader<'_, L> {
    /// A factor on lamplight. From afar, the lamps themselves are most of what is seen.
    #[inline(always)]
    pub(super) fn lamps_seen(self, point: &Point<L>, per_level: F<L>, light: F<L>) -> F<L> {
        let even = point.pixel_m.ramp(1.2, 7.0) * 2.0 + point.pixel_m.ramp(0.4, 0.9) * light.ramp(0.8, 2.4) * 1.6 + 1.0;
        let spread_m = point.pixel_m * (per_level.min(6.0) * 0.3 + 0.8);
        let pointed = spread_m.ramp(LAMPS_AS_POINTS_M[0], LAMPS_AS_POINTS_M[1]);
        when!(spread_m.gt(LAMPS_AS_POINTS_M[0]), even, even.mix(self.lamp_points(point, per_level, light), pointed))
    }

    /// A factor that trims the bright spot that stands for a far lamp to its peak, or perspective would make it a bar.
    #[inline(always)]
    pub(super) fn rounding(self, point: &Point<L>, page: &OnPage<L>, per_facing: F<L>, painted: V3<L>) -> F<L> {
        let here = painted.x.max(painted.y);
        let share = here.ramp(0.35, 0.6) * point.pixel_m.ramp(0.4, 0.9);
        when!(share.gt(0.0), self.l.f(1.0), {
            let mut brightest = self.l.f(0.0);
            let (right, along) =
                (self.lens.right() * point.pixel_m, point.view * (point.pixel_m * per_facing.min(5.0)));
            for step in [right * -1.4, right * 1.4, along * -1.1, along * 1.1] {
                let beside = self.layer(&self.moved(page, step), 2).first;
                brightest = brightest.max(beside.x.max(beside.y));
            }
            // It is trimmed no lower than its pool, or it would have a dark ring.
            let pool = (0.4 / here.max(0.4)).squared();
            self.l.f(1.0).mix(((here - brightest).ramp(-0.13, 0.08).squared() * 2.2).max(pool), share)
        })
    }

    /// A factor on far lamplight that gathers most of it into points.
    #[inline(always)]
    fn lamp_points(self, point: &Point<L>, per_level: F<L>, light: F<L>) -> F<L> {
        let (place, view) = (self.place(point), V3::new(point.view.x, self.l.f(0.0), point.view.z + 1e-4).normalize());
        let pixel_m = [point.pixel_m * per_level.min(5.0) * 0.6, point.pixel_m * 0.9];
        points([place.x, place.z], pixel_m, [view.x, view.z], self.l.u(0), light.ramp(0.03, 0.25) * 0.45) * 12.0 + 0.95
    }
}
