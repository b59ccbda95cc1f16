//! Walking: on the ground, or on a roof or deck, with walls to slide along.

use glam::{DVec2, DVec3};

use super::flight::GRAVITY_MPS2;
use super::run::{Motion, Tick};
use super::{EYE_HEIGHT_M, Rig, Walk};
use crate::error::Location;
use crate::geo::wrap_deg;
use crate::world::query::{Against, SKIN_M};

/// A walker steps onto anything up to this high. Anything higher meets a ball at the hips.
const STEP_M: f64 = 0.6;
const STEP_UP_MPS: f64 = 2.0;
/// A camera higher than this over a roof is flying, and comes down in the street.
const STANDING_M: f64 = 3.0;
/// The longest that it takes to come down, and to reach the street before that.
const LANDING_S: f64 = 1.0;
/// How long the head takes to turn towards where the walker is going.
const TURN_S: f64 = 0.35;
const ARRIVED_M: f64 = 1e-6;

/// What a walker remembers from one step to the next.
#[derive(Debug, Clone, Copy, Default)]
pub struct Legs {
    landing: Option<Landing>,
    fall_mps: f64,
    started: bool,
}

/// Coming down from flight.
#[derive(Debug, Clone, Copy)]
struct Landing {
    /// The way to the street, and the time spent on it.
    drift: DVec2,
    drifted_s: f64,
    gravity_mps2: f64,
}

pub struct Walking {
    speed_mps: f64,
    turn_dps: f64,
    to: Option<(DVec2, Location)>,
    was_blocked: bool,
}

impl Walking {
    pub fn new(rig: &mut Rig, asked: &Walk) -> Self {
        rig.stance.roll_deg = 0.0;
        if !rig.legs.started {
            rig.legs = Legs { landing: rig.plan_landing(), fall_mps: 0.0, started: true };
        }
        let to = asked.to.as_ref().map(|place| (rig.frame().to_world(place.lonlat), place.typed.clone()));
        Self { speed_mps: asked.speed_mps, turn_dps: asked.turn_dps, to, was_blocked: false }
    }

    /// Turns the head, and gives the level step of one tick.
    fn pace(&self, rig: &mut Rig, seconds: f64) -> DVec2 {
        let at = rig.stance.eye.truncate();
        let [right, ahead] = rig.level_axes(rig.stance.bearing_deg + self.turn_dps * seconds / 2.0);
        rig.stance.bearing_deg += self.turn_dps * seconds;
        let Some((to, _)) = self.to else { return rig.along_the_ground(ahead * self.speed_mps * seconds) };
        let way = to - at;
        if way.length() < ARRIVED_M {
            return DVec2::ZERO;
        }
        let off_deg = libm::atan2(way.dot(right), way.dot(ahead)).to_degrees();
        rig.stance.bearing_deg += wrap_deg(off_deg) * (seconds / TURN_S).min(1.0);
        let step = way.normalize() * ahead.length() * self.speed_mps.abs() * seconds;
        rig.along_the_ground(step).clamp_length_max(way.length())
    }
}

impl Motion for Walking {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        let step = self.pace(rig, tick.seconds);
        self.was_blocked |= rig.stride(step, tick.seconds);
        if let Some((to, typed)) = self.to.as_ref().filter(|_| tick.share == 1.0 && self.was_blocked) {
            let short_m = to.distance(rig.stance.eye.truncate());
            if short_m > 1.0 {
                rig.warn("walk blocked", typed, format_args!("a wall blocked the walk, {short_m:.0} m short of here"));
            }
        }
    }
}

impl Rig {
    /// The altitude of what a walker with an eye here would stand on, or fall to.
    fn footing_m(&self, eye: DVec3) -> f64 {
        let knee = eye + DVec3::Z * (STEP_M - EYE_HEIGHT_M);
        if self.collide { self.space.floor_m(knee) } else { self.world().ground_m(eye.truncate()) }
    }

    /// Shortens a level step so that its length along the slope is what its level length was.
    fn along_the_ground(&self, step: DVec2) -> DVec2 {
        let eye = self.stance.eye;
        let ground_m = self.world().ground_m(eye.truncate());
        if step == DVec2::ZERO || eye.z - EYE_HEIGHT_M - ground_m > 1e-3 {
            return step;
        }
        let rise_m = self.world().ground_m(eye.truncate() + step) - ground_m;
        step * step.length() / step.extend(rise_m).length()
    }

    /// Takes one tick's step, and says whether a wall was in the way.
    fn stride(&mut self, mut step: DVec2, seconds: f64) -> bool {
        let eye = self.stance.eye;
        let (feet_m, footing_m) = (eye.z - EYE_HEIGHT_M, self.footing_m(eye));
        if let Some(mut landing) = self.legs.landing.filter(|landing| landing.drift != DVec2::ZERO) {
            let share = |time_s: f64| super::curve::smoothstep(time_s / LANDING_S);
            let drift = landing.drift * (share(landing.drifted_s + seconds) - share(landing.drifted_s));
            landing.drifted_s += seconds;
            landing.drift *= f64::from(landing.drifted_s < LANDING_S);
            self.legs.landing = Some(landing);
            return self.slide(drift.extend(0.0)).deflected.is_some();
        }
        // On the way down, the pace must not carry it back over a roof.
        if self.legs.landing.is_some() && self.footing_m(eye + step.extend(0.0)) > footing_m + STEP_M {
            step = DVec2::ZERO;
        }
        let hips = eye.with_z(feet_m.max(footing_m) + STEP_M + SKIN_M);
        let slide = self.try_slide(hips, step.extend(0.0), Against::Solids);
        let next = slide.end.with_z(eye.z);
        let (next_footing_m, reach_m) = (self.footing_m(next), step.length());
        let is_ground = |at: DVec3, altitude_m: f64| (altitude_m - self.world().ground_m(at.truncate())).abs() < 1e-3;
        let next_feet_m = if is_ground(eye, feet_m) && is_ground(next, next_footing_m) {
            next_footing_m
        } else if next_footing_m >= feet_m - reach_m {
            next_footing_m.min(feet_m + reach_m + STEP_UP_MPS * seconds)
        } else {
            feet_m - self.fall_m(feet_m - next_footing_m, seconds)
        };
        if next_feet_m <= next_footing_m + 1e-9 {
            (self.legs.landing, self.legs.fall_mps) = (None, 0.0);
        }
        let head = self.slide(next.with_z(next_feet_m + EYE_HEIGHT_M) - eye);
        slide.deflected.or(head.deflected).is_some()
    }

    /// One tick of a fall that brakes as hard as it sped up, and so lands softly.
    fn fall_m(&mut self, height_m: f64, seconds: f64) -> f64 {
        let gravity_mps2 = self.legs.landing.map_or(GRAVITY_MPS2, |landing| landing.gravity_mps2);
        self.legs.fall_mps = (self.legs.fall_mps + gravity_mps2 * seconds).min((2.0 * gravity_mps2 * height_m).sqrt());
        height_m.min(self.legs.fall_mps * seconds)
    }

    fn plan_landing(&self) -> Option<Landing> {
        let eye = self.stance.eye;
        if eye.z - self.footing_m(eye) <= STANDING_M {
            return None;
        }
        let is_street = |at: DVec2| {
            let standing = at.extend(self.world().ground_m(at) + EYE_HEIGHT_M);
            !self.space.is_inside(standing) && self.space.is_clear(standing, standing.with_z(eye.z), 2.0 * SKIN_M)
        };
        let street = self.collide.then(|| self.space.nearest_in_sight(eye, SKIN_M, |at| is_street(at.truncate())));
        let drift = street.flatten().map_or(DVec2::ZERO, |street| (street - eye).truncate());
        let height_m = eye.z - self.world().ground_m(eye.truncate() + drift);
        let gravity_mps2 = GRAVITY_MPS2.max(4.0 * height_m / (LANDING_S * LANDING_S));
        Some(Landing { drift, drifted_s: 0.0, gravity_mps2 })
    }
}
