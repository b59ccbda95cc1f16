//! The glow of the air about the street lamps that `plan::halos` lists.

use super::{Point, Shader};
use crate::lanes::{Lanes, V3, when};
use crate::render::layout::{HALO_RADIUS_M, HALOS};

/// The glow is half as bright this far from a lamp.
const CORE_M: f32 = 0.3;

impl<L: Lanes> Shader<'_, L> {
    /// It lies in the air, so whatever stands before a lamp hides it.
    #[inline(always)]
    pub(super) fn halos(self, point: &Point<L>) -> V3<L> {
        let (env, frame, mut glow) = (self.env, self.banks.frame, self.l.v3([0.0; 3]));
        for index in 0..HALOS as u32 {
            glow = when!(env.halo_count().gt(index as f32), glow, {
                let record = env.halos().truncate() + index * 8;
                let lamp = V3::from_row(record.load4_shared(frame));
                let along_m = lamp.dot(point.view);
                let miss = lamp - point.view * along_m.max(0.0);
                let miss_m2 = miss.dot(miss);
                let window = 1.0 - miss_m2 * (1.0 / (HALO_RADIUS_M * HALO_RADIUS_M));
                when!(window.gt(0.0), glow, {
                    let seen = (point.distance_m - along_m).ramp(-1.5, 0.5) * (env.cloudiness() * 0.5 + 1.0);
                    let core = 1.0 / (miss_m2 * (1.0 / (CORE_M * CORE_M)) + 1.0);
                    V3::from_row((record + 4).load4_shared(frame))
                        * (core * window.squared() * seen * env.lights() * 0.6)
                        + glow
                })
            });
        }
        glow
    }
}
