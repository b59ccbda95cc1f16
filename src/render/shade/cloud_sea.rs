//! The low cloud that an eye high above the mountains sees at the rim of the DEMs, where they would end like an island.

use super::light::{Air, veil};
use super::{Point, Shader};
use crate::lanes::{F, Lanes, V3, noise, noise_with_slope, when};

/// The rim comes in over these distances from the eye.
const NEAREST_M: [f32; 2] = [20_000.0, 45_000.0];

/// The width of the banks that make its top uneven, and the depth over which it hides a slope.
const BANK_M: f32 = 14_000.0;
const FRINGE_M: f32 = 350.0;

/// Each size of billow: its width, its weight and its heading.
const BILLOWS: [(f32, f32, [f32; 2]); 4] = [
    (12_000.0, 0.43, [0.6, 0.8]),
    (5000.0, 0.47, [0.96, -0.28]),
    (2050.0, 0.42, [0.8, 0.6]),
    (820.0, 0.35, [0.38, -0.925]),
];

/// The metres in a unit of their height, and the levels at which a view is held against them.
const RELIEF_M: f32 = 540.0;
const STEPS: usize = 7;

/// The share of the air down to the land that lies above the cloud, in clear weather and in overcast.
const AIR_ABOVE: [f32; 2] = [0.3, 0.5];

impl<L: Lanes> Shader<'_, L> {
    /// From 0 inland to 1 at the edge and past it.
    #[inline(always)]
    pub(super) fn on_rim(self, point: &Point<L>) -> F<L> {
        let env = self.env;
        let (off, half) = ((point.position - env.dem_middle()) * env.per_rim_m(), env.dem_half());
        (1.0 - (half.x - off.x.abs()).min(half.z - off.z.abs())).saturate().squared()
            * point.distance_m.ramp(NEAREST_M[0], NEAREST_M[1])
            * point.view.dot(point.up).ramp(-0.6, -0.3)
    }

    /// The air with the cloud in it. Land that is higher stands clear. `depth` is the plain air's optical depth.
    #[inline(always)]
    pub(super) fn past_cloud_sea(self, point: &Point<L>, rim: F<L>, depth: F<L>, air: Air<L>) -> Air<L> {
        let (l, env, altitude_m) = (self.l, self.env, self.altitude_m(point));
        let fall = -point.view.dot(self.lens.zenith());
        let per_fall = 1.0 / fall.max(0.05);
        // Where the view meets the top, whatever lies below.
        let place = self.place(point) - point.view * ((env.rim_cloud_top_m() - altitude_m) * per_fall);
        let at = place * (1.0 / BANK_M);
        let banks = noise(at.x, at.z) * 0.21 + noise(at.x * 2.3 + at.z, at.z * 2.3 - at.x) * 0.14 + rim.sqrt();
        // No billow is higher than 1.1, and they are too dear to find for land that stands clear.
        let is_low = rim.gt(0.16) & altitude_m.lt((banks + 1.1 * 0.28) * env.rim_cloud_top_m());
        let billows = when!(is_low, l.v3([0.0; 3]), billows(place, point, per_fall));
        let top_m = (banks + billows.y * 0.28) * env.rim_cloud_top_m();
        let cover = (top_m - altitude_m).ramp(0.0, FRINGE_M).smooth() * rim.ramp(0.16, 0.6) * env.rim_cloud();

        let normal = (point.up - V3::new(billows.x, l.f(0.0), billows.z) * 0.24).normalize();
        // Light goes some way round a billow.
        let direct = air.sunlight * (normal.dot(env.sun()) * 0.6 + 0.1 + billows.y * 0.22).max(0.0)
            + env.moonlight() * (normal.dot(env.moon()) * 0.35 + 0.25).max(0.0);
        // Under a high sun its tops are the whitest thing in view.
        let direct = direct * (env.sun().dot(point.up).ramp(0.15, 0.7) * (billows.y + 0.8) + 1.0).max(0.3);
        let sky = env.sky_above() * (billows.y * 0.5 + 1.0)
            + env.sky_sunward() * (normal.dot(env.sunward()) * 2.0 + 0.5).max(0.0);
        // Moonlight is raised to keep the land legible, which cloud does not need.
        let cloud = (direct + sky) * ((0.6 - env.lights() * 0.41) * (1.0 - env.cloudiness() * 0.22));
        // In the moon's blue it would look like water.
        let cloud = cloud.mix(V3::splat(cloud.y), env.lights() * 0.28);
        // With no sun on it, it takes the hue of the haze on the land beside it.
        let sunless = env.cloudiness().max(env.sun().dot(point.up).ramp(0.04, -0.02));
        let cloud = cloud.mix(air.distant * (cloud.y / air.distant.y.max(1e-6)), sunless * (1.0 - env.stars()) * 0.55);
        let above = env.cloudiness() * (AIR_ABOVE[1] - AIR_ABOVE[0]) + AIR_ABOVE[0];
        let seen = air.distant.mix(cloud, veil(depth * above) * (fall + env.horizon_sin()).ramp(0.0, 0.03));

        let clearness = air.clearness * (1.0 - cover);
        let light = (air.distant - air.distant * air.clearness).mix(seen, cover);
        let veiled = l.v3([1.000_001; 3]) - clearness;
        Air { clearness, distant: V3::new(light.x / veiled.x, light.y / veiled.y, light.z / veiled.z), ..air }
    }
}

/// The height at which the view meets them, in y, between their slopes to the east and south there. It runs `per_fall`
/// metres for each that it falls. Near billows hide the hollows behind them, which is what parts cloud from dunes.
#[inline(always)]
fn billows<L: Lanes>(top: V3<L>, point: &Point<L>, per_fall: F<L>) -> V3<L> {
    let (l, run_m) = (per_fall.0, per_fall.min(12.0) * RELIEF_M);
    let (pixel_m, step) = (point.pixel_m * per_fall, 1.1 / (STEPS - 1) as f32);
    let (mut met, mut open) = (l.f(0.0), l.f(1.0));
    for level in (0..STEPS).map(|index| 0.55 - index as f32 * step) {
        // The finest billows would beat against the steps.
        let height = when!(open.gt(0.0), met, heaps(top - point.view * (run_m * level), pixel_m, BILLOWS.len() - 1).y);
        let share = (height - level).ramp(-0.1, 0.25) * open;
        (met, open) = (((height - level).min(step) * 0.5 + level) * share + met, open - share);
    }
    let met = met - open * 0.6;
    let here = heaps(top - point.view * (run_m * met), pixel_m, BILLOWS.len());
    V3::new(here.x, (here.y + met) * 0.5, here.z)
}

/// The height of so many `sizes` of billow, between their slopes, less those that a pixel of this length cannot show.
#[inline(always)]
fn heaps<L: Lanes>(place: V3<L>, pixel_m: F<L>, sizes: usize) -> V3<L> {
    let mut sum = pixel_m.0.v3([0.0; 3]);
    for &(size_m, weight, [cos, sin]) in &BILLOWS[..sizes] {
        let visible = (pixel_m * (0.43 / size_m)).ramp(0.7, 0.3) * weight;
        sum = when!(visible.gt(0.0), sum, {
            let (x, y) = (place.x * cos + place.z * sin, place.z * cos - place.x * sin);
            // The larger billows bend the lattice, whose lines would show as rays.
            let (height, along, across) = noise_with_slope(x * (1.0 / size_m) + sum.y, y * (1.0 / size_m) - sum.y);
            // Folded, the noise has round tops with folds between them.
            let signed = V3::new(along * cos - across * sin, height, along * sin + across * cos);
            (signed * (height.ramp(-0.3, 0.3) * 2.8 - 1.4) - pixel_m.0.v3([0.0, 0.5, 0.0])) * visible + sum
        });
    }
    sum
}
