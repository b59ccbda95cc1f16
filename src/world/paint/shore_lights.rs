//! Lamps along the quays of towns, and the lit windows behind them, for water to mirror.

use glam::DVec2;

use crate::world::ShoreLight;
use crate::world::ground::{Ground, Quay, Surface};
use crate::world::raster::{floor, hash, ramp, unit};

const SPACING_M: f64 = 22.0;
const LAMP_HEIGHT_M: f64 = 8.0;

/// Water is looked for this far from the shore.
const SOUNDINGS_M: [f64; 7] = [10.0, 20.0, 35.0, 60.0, 110.0, 220.0, 600.0];

/// A lamp on a quay's edge.
pub struct QuayLamp {
    pub foot: DVec2,
    pub strength: f32,
    /// Its place among the lamplight's colours.
    pub color: usize,
    luck: u32,
}

impl QuayLamp {
    /// Each piece of quay has one at most, by chance if it is short, and none far from buildings.
    pub fn on(ground: &Ground, quay: &Quay) -> Option<Self> {
        let [from, to] = quay.ends;
        let foot = from.midpoint(to);
        let luck = hash(floor(foot.x), floor(foot.y), 15);
        if f64::from(unit(luck, 0)) * SPACING_M > from.distance(to) {
            return None;
        }
        let least_built = if quay.is_cliff { 0.08 } else { 0.01 };
        let strength = ramp(0.0, 0.05, ground.land.survey_at(foot).built - least_built) * (0.5 + 0.5 * unit(luck, 1));
        (strength > 0.0).then_some(Self { foot, strength, color: usize::from(unit(luck, 2) < 0.4), luck })
    }
}

pub fn along(ground: &Ground, quays: &[Quay]) -> Vec<ShoreLight> {
    let lamps: Vec<_> = quays.iter().filter_map(|quay| Some((QuayLamp::on(ground, quay)?, quay.ends))).collect();
    let levels_m = ground.at_points(&Vec::from_iter(lamps.iter().map(|lamp| lamp.0.foot)), Surface::Ground);
    let mut lights = Vec::new();
    for ((lamp, [from, to]), level_m) in lamps.into_iter().zip(levels_m) {
        let waterward = (from - to).perp().normalize_or_zero();
        let is_wet = |&out_m: &f64| ground.waters.contains(&ground.land, lamp.foot + waterward * out_m);
        let open_water_m = SOUNDINGS_M.into_iter().find(|out_m| !is_wet(out_m)).unwrap_or(f64::INFINITY);
        let mut light = [0.0; 2];
        light[lamp.color] = lamp.strength;
        let street =
            ShoreLight { foot: lamp.foot.extend(level_m), waterward, open_water_m, height_m: LAMP_HEIGHT_M, light };
        let (window, behind_m) =
            (unit(lamp.luck, 3), ground.land.survey_at(lamp.foot - waterward * 40.0).mean_height_m);
        let windows = ShoreLight {
            foot: street.foot + ((to - from) * f64::from(0.2 + 0.3 * window)).extend(0.0),
            height_m: f64::from(behind_m * 6.0 * window) + LAMP_HEIGHT_M,
            light: [0.0, ramp(0.5, 5.0, behind_m) * window * 0.5],
            ..street
        };
        lights.extend([street, windows]);
    }
    lights
}
