//! Solid rocks, which are instanced as trees are.

use super::rock::crags;
use super::texture::{ROCK, SCRUB};
use super::tree::instance_index;
use super::{Material, Point, Shader};
use crate::lanes::{F, Lanes, M, U, V3, hash, noise, noise_with_slope};
use crate::render::layout::{ROCK_MARK, class};
use crate::world::facet_normal;

/// How much smaller a facet's cracked blocks are than the ground's.
const FINER: f32 = 3.0;

/// The width of the finest grit.
const GRIT_PX: f32 = 2.0;

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn is_boulder(self, record: U<L>) -> M<L> {
        let [.., setting] = (instance_index(record) + 4).load4(self.banks.shapes);
        (setting & ROCK_MARK).equals(ROCK_MARK)
    }

    #[inline(always)]
    pub(super) fn boulder(self, point: &Point<L>, record: U<L>) -> Material<L> {
        let (l, facet, index) = (self.l, record & class::BARK, instance_index(record));
        let foot = index.load4(self.banks.shapes);
        let [across, along, block, setting] = (index + 4).load4(self.banks.shapes);
        let (across, along, per_height_m) = (across.reinterpret(), along.reinterpret(), 1.0 / foot[3].reinterpret());
        let downhill = V3::new(across, l.f(0.0), along) * (1.0 / (across.squared() + along.squared()));
        let own = facet_normal(block, facet);
        let flat =
            (downhill * own.x + downhill.cross(point.up) * own.z + point.up * (own.y * per_height_m * 2.0)).normalize();
        let offset = point.position - self.lens.relative(V3::from_row(foot));
        let ground = (setting.field(0, 8) - setting.field(8, 8) * offset.dot(downhill)) * (1.0 / 255.0);
        let rise = offset.dot(point.up) * per_height_m;
        let above_ground = rise - ground;

        // Each facet breaks up in its own plane.
        let (luck, level) = (hash(hash(foot[0]) + facet), V3::new(flat.z, l.f(0.0), 1e-3 - flat.x).normalize());
        let (rising, pixel_m) = (flat.cross(level), point.pixel_m * (point.per_facing(flat).min(3.0) * 0.4 + 0.6));
        let place =
            V3::new(offset.dot(level) + luck.field(8, 8), l.f(0.0), offset.dot(rising) * 0.65 + luck.field(16, 8));
        let (view, grit) = (V3::new(point.view.dot(level), l.f(0.0), point.view.dot(rising)), grit(place, pixel_m));
        let crag = crags(place * FINER, view, pixel_m * (FINER * 0.8), grit.y);
        let patch = noise(place.x * 0.17, place.z * 0.17) * pixel_m.ramp(4.0, 2.0);

        // From afar, rocks that were each shaded on their own would look like a heap, and not like one cliff.
        let single = point.pixel_m.ramp(2.0, 0.9);
        let own_tone = hash(foot[2]).field(24, 8) * (0.3 / 255.0) + above_ground.ramp(0.0, 0.35) * 0.45 - 0.55;
        // By moonlight it would outshine a town.
        let tone = own_tone * single + luck.field(24, 8) * (0.15 / 255.0) + 0.9 - self.env.lights() * 0.2;
        let tone = tone + grit.y * 0.3 + patch * 0.2 + crag.y * 0.7;
        // Scrub takes hold on low ledges and in cracks.
        let grown = (flat.y + grit.y * 0.25 + (patch - crag.y) * 0.3 - above_ground * 0.5).ramp(0.8, 0.95) * 0.45;
        let albedo = (l.v3(ROCK) * tone.max(0.15)).mix(l.v3(SCRUB) * (grit.y * 0.3 + 1.1), grown);
        // Weather rounds the edges.
        let round =
            (V3::new(offset.x, l.f(0.0), offset.z) * downhill.length() + point.up * (rise * 1.6 - 0.5)).normalize();
        let lean = crag * 0.6 + grit * 0.2;
        // The moon casts no shadows, as on the ground about it.
        let normal = (flat.mix(round, single * 0.6)
            + point.up * (0.3 - single * 0.3)
            + level * lean.x
            + rising * lean.z
            + point.up * (self.env.lights().squared() * 1.3))
            .normalize();
        Material {
            shadow_lift: l.f(0.5),
            shadow_reach_m: point.pixel_m,
            ..Material::matte(albedo, normal, above_ground.ramp(0.0, 0.3) * 0.35 + 0.55)
        }
    }
}

/// Noise as fine as the pixel shows, in y, between its slopes along x and z.
#[inline(always)]
fn grit<L: Lanes>(place: V3<L>, pixel_m: F<L>) -> V3<L> {
    let per_m = (pixel_m * GRIT_PX).per_power_of_two();
    let (coarser, mut sum) = (per_m * pixel_m * GRIT_PX - 1.0, per_m.0.v3([0.0; 3]));
    for (scale, weight) in [(1.0, 1.0 - coarser), (0.5, per_m.0.f(1.0)), (0.25, coarser)] {
        let (height, right, up) = noise_with_slope(place.x * per_m * scale, place.z * per_m * scale);
        sum = V3::new(right, height, up) * weight + sum;
    }
    sum
}
