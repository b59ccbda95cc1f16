//! Trees, shaded as soft volumes of leaves whatever facets carry them.

use super::{Material, Point, Shader, color};
use crate::lanes::{Lanes, U, V3, hash, noise_with_slope, when};
use crate::render::layout::{RECORD_WORDS, TREES_FADE_M, class};
use crate::render::pack::{CROWN_HALF_HEIGHT, CROWN_MIDDLE};

/// The first word of an instance's record, in the shapes bank.
#[inline(always)]
pub(super) fn instance_index<L: Lanes>(record: U<L>) -> U<L> {
    record >> class::PART_BITS << RECORD_WORDS.ilog2()
}

impl<L: Lanes> Shader<'_, L> {
    /// A tree, a rock or a lamp post.
    #[inline(always)]
    pub(super) fn instance(self, point: &Point<L>, record: U<L>) -> Material<L> {
        let (is_post, is_boulder) = (Self::is_post(record), self.is_boulder(record));
        let mut material = Material::matte(point.up, point.up, self.l.f(0.0));
        material = when!(!(is_post | is_boulder), material, self.tree(point, record));
        material = when!(is_boulder, material, self.boulder(point, record));
        when!(is_post, material, self.post(point, record))
    }

    #[inline(always)]
    fn tree(self, point: &Point<L>, record: U<L>) -> Material<L> {
        let (part, index) = (record & class::BARK, instance_index(record));
        let foot = index.load4(self.banks.shapes);
        let [across, along, finish, seed] = (index + 4).load4(self.banks.shapes);
        let radius_m = (across.reinterpret().squared() + along.reinterpret().squared()).sqrt();
        let offset = point.position - self.lens.relative(V3::from_row(foot));
        let rise_m = offset.dot(point.up);
        let (outward, rise) = ((offset - point.up * rise_m) * (1.0 / radius_m), rise_m / foot[3].reinterpret());

        let conifer = (finish >> 24 & 1).equals(1);
        let in_crown = (rise - CROWN_MIDDLE) * (1.0 / CROWN_HALF_HEIGHT);
        let girth = outward.length();
        // From 0 in the heart of the crown to 1 at its surface.
        let exposed =
            conifer.select(girth / (1.15 - rise * 1.1).max(0.05), (girth * girth + in_crown * in_crown).sqrt());
        let mut facing = (outward + point.up * conifer.select(girth * 0.6 + 0.05, in_crown + 0.35)).normalize();

        let luck = hash(hash(seed) + part);
        let speckle = part.equals(0).select(0.0, point.pixel_m.ramp(0.6, 0.1));
        facing = facing
            + (V3::new(luck.field(8, 6), luck.field(14, 6), luck.field(20, 6)) * (1.0 / 63.0) - self.l.v3([0.5; 3]))
                * speckle;
        let leafy = point.pixel_m.ramp(1.0, 0.35);
        let clumps = when!(leafy.gt(0.0), self.l.v3([0.0; 3]), {
            let (x, y) = (offset.x + rise_m * 0.7, offset.z - rise_m * 0.7);
            let (coarse, slope_x, slope_y) = noise_with_slope(x * 0.9 + seed.field(0, 8), y * 0.9);
            let (fine, ..) = noise_with_slope(x * 5.0, y * 5.0);
            V3::new(slope_x * 0.22, coarse * 0.25 + fine * point.pixel_m.ramp(0.2, 0.06) * 0.4, slope_y * 0.22) * leafy
        });
        let brightness = (clumps.y + (luck.field(26, 6) * (1.0 / 63.0) - 0.5) * speckle * 0.6 + 1.0)
            * (exposed.ramp(0.4, 1.0) * 0.5 + 0.6);
        let leaves = color::linear(color::channels(finish)) * brightness;

        let bark = part.equals(class::BARK).select(1.0, 0.0);
        let albedo = leaves.mix(self.l.v3([0.075, 0.058, 0.042]) * (clumps.y + 1.0), bark);
        // As a tree shrinks into the painted canopy, it takes the canopy's light, or it would end as a dark speck.
        let fading = point.pixel_m.ramp(TREES_FADE_M[0] - 0.7, TREES_FADE_M[1]);
        let normal = ((facing + clumps).mix(outward, bark) + point.up * (fading * 2.5)).normalize();
        let mut material = Material::matte(albedo, normal, (rise.ramp(0.1, 0.9) * 0.55 + 0.45).mix(1.0, fading));
        // The moon casts no shadows, so from behind it would ring every crown of a wood like a bubble.
        material.normal = when!(self.env.lights().gt(0.0), normal, {
            (normal + point.up * (self.env.lights().squared() * (1.0 - bark) * 1.3)).normalize()
        });
        material.openness = material.openness * (1.0 - self.env.lights().squared() * (1.0 - fading) * 0.25);
        // Light gets some way into a crown.
        material.shadow_reach_m = radius_m * (1.0 - bark) * 0.3 + point.pixel_m * 2.0 + fading * 12.0;
        material.shadow_lift = self.l.f(0.5);
        // Leaves pass light through to their shaded sides.
        material.glow = leaves * self.l.v3([1.1, 1.15, 0.5]) * self.env.bounce() * ((1.0 - bark) * 0.5);
        material.glow = when!(self.env.lights().gt(0.0), material.glow, {
            let lamps = finish.field(25, 7) * (self.env.lights() * (1.0 / 127.0)) * (0.9 - normal.dot(point.up) * 0.75);
            albedo * self.l.v3([0.85, 0.55, 0.26]) * (lamps * rise_m.ramp(18.0, 4.0)) + material.glow
        });
        material
    }
}
