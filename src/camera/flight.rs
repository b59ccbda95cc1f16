//! Free flight with six degrees of freedom, and an aircraft that turns by banking.

use glam::DVec3;

use super::run::{Motion, Tick};
use super::{Rates, Rig, Stick};
use crate::geo::wrap_deg;

pub const GRAVITY_MPS2: f64 = 9.81;

/// How hard a camera that glanced off something turns back to its course, besides its own speed each second.
/// At once would be a jerk, and would cut the corner that it had just slid past.
const RECOVERY_MPS2: f64 = 60.0;

const FULL_BANK_DEG: f64 = 60.0;
const FULL_CLIMB_DEG: f64 = 30.0;
const FULL_RUDDER_DPS: f64 = 10.0;
/// How long the aircraft takes to answer its controls.
const RESPONSE_S: f64 = 0.6;
/// A slower aircraft turns as one at this speed does, not ever faster.
const STALL_MPS: f64 = 15.0;

#[derive(Default)]
struct Airframe {
    /// Its true velocity, while that is not the one asked for.
    deflected_mps: Option<DVec3>,
    asked_mps: DVec3,
}

impl Airframe {
    fn fly(&mut self, rig: &mut Rig, rates: Rates, seconds: f64) {
        // Moving along the angles of the middle of the tick keeps a steady turn on its circle.
        let [right, ahead] = rig.level_axes(rig.stance.bearing_deg + rates.turn_dps * seconds / 2.0);
        let (rise, run) = libm::sincos((rig.stance.pitch_deg + rates.pitch_dps * seconds / 2.0).to_radians());
        let level_mps = ahead * (rates.forward_mps * run) + right * rates.right_mps;
        let asked_mps = level_mps.extend(rates.forward_mps * rise + rates.up_mps);
        let change_mps = (RECOVERY_MPS2 + asked_mps.length()) * seconds + asked_mps.distance(self.asked_mps);
        let velocity_mps =
            self.deflected_mps.map_or(asked_mps, |velocity| velocity.move_towards(asked_mps, change_mps));
        let deflected = rig.slide(velocity_mps * seconds).deflected.filter(|_| seconds > 0.0);
        self.deflected_mps =
            deflected.map(|motion| motion / seconds).or((velocity_mps != asked_mps).then_some(velocity_mps));
        self.asked_mps = asked_mps;
        rig.stance.bearing_deg += rates.turn_dps * seconds;
        rig.stance.pitch_deg += rates.pitch_dps * seconds;
        rig.stance.roll_deg += rates.roll_dps * seconds;
    }
}

pub struct Flying(Airframe, Rates);

impl Flying {
    pub fn new(rates: Rates) -> Self {
        Self(Airframe::default(), rates)
    }
}

impl Motion for Flying {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        self.0.fly(rig, self.1, tick.seconds);
    }
}

/// The stick sets the bank and the climb, so letting go levels the aircraft.
pub struct Piloting(Airframe, Stick);

impl Piloting {
    pub fn new(stick: Stick) -> Self {
        Self(Airframe::default(), stick)
    }
}

impl Motion for Piloting {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        let Self(airframe, stick) = self;
        let bank_rad = wrap_deg(rig.stance.roll_deg).clamp(-FULL_BANK_DEG, FULL_BANK_DEG).to_radians();
        // A coordinated turn: lift leans into it.
        let banked_dps = (GRAVITY_MPS2 * libm::tan(bank_rad) / stick.speed_mps.max(STALL_MPS)).to_degrees();
        let rates = Rates {
            forward_mps: stick.speed_mps,
            turn_dps: banked_dps + stick.rudder * FULL_RUDDER_DPS,
            pitch_dps: (stick.pitch * FULL_CLIMB_DEG - rig.stance.pitch_deg) / RESPONSE_S,
            roll_dps: wrap_deg(stick.roll * FULL_BANK_DEG - rig.stance.roll_deg) / RESPONSE_S,
            ..Rates::default()
        };
        airframe.fly(rig, rates, tick.seconds);
    }
}
