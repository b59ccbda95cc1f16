//! Lamp posts, which are instanced as trees are.

use super::tree::instance_index;
use super::{Material, Point, Shader, color};
use crate::lanes::{Lanes, M, U, V3};
use crate::render::layout::class;

const STEEL: [f32; 3] = [0.075, 0.082, 0.085];

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn is_post(record: U<L>) -> M<L> {
        (record & class::BARK).equals(class::POLE) | (record & class::BARK).equals(class::LAMP)
    }

    #[inline(always)]
    pub(super) fn post(self, point: &Point<L>, record: U<L>) -> Material<L> {
        let (l, index) = (self.l, instance_index(record));
        let (foot, [_, _, light, _]) = (index.load4(self.banks.shapes), (index + 4).load4(self.banks.shapes));
        let offset = point.position - self.lens.relative(V3::from_row(foot));
        let rise_m = offset.dot(point.up);
        let outward = offset - point.up * rise_m;
        // The pole is round, and the arm is lit as its top is.
        let normal = outward.normalize().mix(point.up, outward.length().ramp(0.15, 0.3)).normalize();
        let is_lamp = (record & class::BARK).equals(class::LAMP).keep(1.0);
        let albedo = l.v3(STEEL).mix(l.v3([0.5; 3]), is_lamp);
        // The lamp lights the top of its own pole and the pavement its foot, and from afar its glare hides the housing.
        let rise = rise_m / foot[3].reinterpret();
        let glare = rise.gt(0.975).keep(point.pixel_m.ramp(0.08, 0.25) * 5.0);
        let shining = (rise - 0.45).squared() * 0.16 + (is_lamp * 7.0).max(glare) + 0.02;
        Material {
            glow: color::linear(color::channels(light)) * (shining * self.env.lights()),
            shadow_reach_m: l.f(0.4),
            ..Material::matte(albedo, normal, l.f(0.6))
        }
    }
}
