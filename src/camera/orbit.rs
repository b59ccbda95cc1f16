//! The orbit: circling a target, the damped dolly, and pulling in along the ray when the eye would be inside something.

use glam::DVec3;
use libm::{exp, log, log1p};

use super::curve::mix;
use super::run::{Motion, Tick};
use super::{Aim, Pivot, REACH_M, Rig, Stance, ViewKeys};
use crate::world::query::SKIN_M;
use crate::world::query::Sight;

const MIN_DISTANCE_M: f64 = 2.0;
const SOFT_M: f64 = 0.5;
/// What one unit of the wheel does to the logarithm of the distance.
const PER_SCROLL: f64 = -0.003;
/// The distance is critically damped at this rate, so it is within 0.01% of a jump after a second.
const DAMPING_PER_S: f64 = 12.0;
/// A view that meets nothing within `SIGHT_M` turns about a point this far ahead.
const OPEN_PIVOT_M: f64 = 200.0;
const SIGHT_M: f64 = 20_000.0;
/// Being pulled further than this in one tick is a leap, whatever lies between.
const LEAP_M: f64 = 100.0;

/// How the distance trails its goal.
#[derive(Debug, Clone, Copy, Default)]
pub struct Zoom {
    /// The logarithm of the distance over the goal, and its rate of change.
    lag: f64,
    lag_per_s: f64,
    /// Whether the eye is short of that because of collision.
    held: bool,
}

impl Zoom {
    pub fn is_moving(&self) -> bool {
        self.lag != 0.0 || self.held
    }

    /// A step that takes no time settles.
    fn damp(&mut self, seconds: f64) {
        let decay = if seconds > 0.0 && self.lag.abs() + self.lag_per_s.abs() > 1e-8 {
            exp(-DAMPING_PER_S * seconds)
        } else {
            0.0
        };
        let drift = (self.lag_per_s + DAMPING_PER_S * self.lag) * seconds;
        (self.lag, self.lag_per_s) = ((self.lag + drift) * decay, (self.lag_per_s - DAMPING_PER_S * drift) * decay);
    }
}

/// The goal distance after one tick of the wheel. The floor is soft, since a hard one stops with a jolt.
fn scrolled(distance_m: f64, scroll: f64) -> f64 {
    let excess = (distance_m * exp(PER_SCROLL * scroll) - MIN_DISTANCE_M) / SOFT_M;
    let softplus = excess.max(0.0) + log1p(exp(-excess.abs()));
    let floored_m = MIN_DISTANCE_M + SOFT_M * softplus;
    floored_m.min(if scroll >= 0.0 { distance_m } else { REACH_M })
}

/// The last value between `good` and `bad` that passes, to a tenth of a millimetre.
fn edge(mut good: f64, mut bad: f64, passes: impl Fn(f64) -> bool) -> f64 {
    while (good - bad).abs() > 1e-4 {
        let middle = good.midpoint(bad);
        *if passes(middle) { &mut good } else { &mut bad } = middle;
    }
    good
}

impl Rig {
    /// What a view turns about: its target, else what it is looking at.
    pub(super) fn pivot(&self, stance: Stance) -> Pivot {
        let frame = self.frame();
        let target = match stance.aim {
            Aim::Orbit(pivot) => return pivot,
            Aim::At(target) => target,
            Aim::Angles => {
                let (eye, [.., forward]) = (frame.to_render(stance.eye), stance.axes(frame));
                let seen =
                    self.space.cast(eye, forward, &Sight::BARE).filter(|hit| hit.point.distance(stance.eye) < SIGHT_M);
                seen.map_or_else(|| frame.from_render(eye + forward * OPEN_PIVOT_M), |hit| hit.point)
            }
        };
        let distance_m = stance.distance_to(target, frame).max(SKIN_M);
        Pivot { target, distance_m, goal_m: distance_m }
    }

    /// The orbit at this distance or, if the eye would not be free there, at the nearest shorter one where it is.
    /// Also whether it had to pull in.
    pub(super) fn orbit_clear(&self, angles: Stance, mut target: DVec3, distance_m: f64) -> (Stance, bool) {
        if self.collide {
            target.z = target.z.max(self.world().ground_m(target.truncate()));
        }
        let asked = angles.orbiting(target, distance_m, self.frame());
        if !self.collide || self.space.is_free(asked.eye) {
            return (asked, false);
        }
        let ray = self.ray(target, asked.eye);
        // Marching finds the nearest free stretch, where a bisection could land behind a ridge.
        // Asking for single points builds no pages along a ray that may run underground for kilometres.
        let depth_at = |eye: DVec3| self.world().grounds_m(&[eye.truncate()])[0] - eye.z;
        let (mut blocked_m, mut eye, mut depth_m) = (distance_m, asked.eye, depth_at(asked.eye));
        let eye = loop {
            // Valleys are wider than the gaps between houses.
            let stride_m = if depth_m > -SKIN_M {
                (blocked_m / 200.0).max(depth_m / 4.0)
            } else {
                self.space.exit_m(eye, (ray(blocked_m - 1.0) - eye).normalize()).unwrap_or(0.0)
            };
            let next_m = blocked_m - stride_m.max(SKIN_M).max(blocked_m / 2000.0);
            if next_m < SKIN_M {
                break self.space.nearest_free(asked.eye);
            }
            eye = ray(next_m);
            depth_m = depth_at(eye);
            if depth_m <= -SKIN_M && self.space.is_free(eye) {
                break ray(edge(next_m, blocked_m, |at_m| self.space.is_free(ray(at_m))));
            }
            blocked_m = next_m;
        };
        let mut pulled = Stance { eye, ..asked };
        pulled.aim =
            Aim::Orbit(Pivot { target, distance_m: pulled.distance_to(target, self.frame()), goal_m: distance_m });
        (pulled, true)
    }

    /// The point at a distance from the target, on the straight line through the eye.
    fn ray(&self, target: DVec3, eye: DVec3) -> impl Fn(f64) -> DVec3 {
        let frame = self.frame();
        let centre = frame.to_render(target);
        let outward = (frame.to_render(eye) - centre).normalize_or(DVec3::Y);
        move |distance_m| frame.from_render(centre + outward * distance_m)
    }

    /// Puts the eye on its orbit after a tick. Once what held it is past, it eases back out.
    fn orbit_tick(&mut self, pivot: Pivot, seconds: f64) {
        let (mut stance, pulled) = self.orbit_clear(self.stance, pivot.target, pivot.goal_m * exp(self.zoom.lag));
        let mut reached = self.pivot(stance);
        let mut held = pulled;
        if self.zoom.held && seconds > 0.0 && reached.distance_m > pivot.distance_m + 1e-3 {
            let eased_m = mix(reached.distance_m, pivot.distance_m, exp(-DAMPING_PER_S * seconds));
            let eye = self.ray(reached.target, stance.eye)(eased_m);
            if self.space.is_free(eye) {
                (stance.eye, reached.distance_m, held) = (eye, eased_m, true);
            }
        }
        self.collided |= held;
        let (from, to) = (self.stance.eye, stance.eye);
        self.leapt =
            (held || self.zoom.held) && (from.distance(to) > LEAP_M || !self.space.is_clear(from, to, SKIN_M / 2.0));
        self.zoom.held = held;
        self.stance = Stance { aim: Aim::Orbit(Pivot { goal_m: pivot.goal_m, ..reached }), ..stance };
    }

    /// As [`Rig::orbit_tick`] with the angles still, so that going in stops short of the first thing on the ray.
    pub(super) fn dolly_tick(&mut self, mut pivot: Pivot, seconds: f64) {
        self.zoom.damp(seconds);
        let asked_m = pivot.goal_m * exp(self.zoom.lag);
        if self.collide && asked_m < pivot.distance_m {
            let (eye, ray) = (self.stance.eye, self.ray(pivot.target, self.stance.eye));
            // A little more than the skin, so that the place where it stops is free.
            let radius_m = (SKIN_M * 1.01).min(self.space.room_m(eye) - 1e-9);
            let is_clear = |distance_m: f64| self.space.is_clear(eye, ray(distance_m), radius_m);
            if !is_clear(asked_m) {
                pivot.goal_m = edge(pivot.distance_m, asked_m, is_clear);
                drop(ray);
                (self.zoom, self.collided) = (Zoom::default(), true);
            }
        }
        self.orbit_tick(pivot, seconds);
    }
}

pub struct Circling {
    from: (Stance, Pivot),
    degrees: f64,
    pitch_deg: f64,
    target: DVec3,
    goal_m: f64,
}

impl Circling {
    pub fn new(rig: &mut Rig, degrees: f64, to: &ViewKeys) -> Self {
        let pivot = rig.pivot(rig.stance);
        rig.stance.aim = Aim::Orbit(pivot);
        rig.zoom.held |= pivot.distance_m < pivot.goal_m * exp(rig.zoom.lag) - 1e-3;
        Self {
            from: (rig.stance, pivot),
            degrees,
            pitch_deg: to.pitch_deg.unwrap_or(rig.stance.pitch_deg),
            target: to.look_at.as_ref().map_or(pivot.target, |place| place.locate(rig.world(), 0.0)),
            goal_m: to.distance_m.unwrap_or(pivot.goal_m),
        }
    }
}

impl Motion for Circling {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        let (stance, pivot) = self.from;
        rig.stance.bearing_deg = stance.bearing_deg + self.degrees * tick.eased;
        rig.stance.pitch_deg = mix(stance.pitch_deg, self.pitch_deg, tick.eased);
        // Equal ratios in equal times look like an even zoom.
        let goal_m = self.goal_m * exp(log(pivot.goal_m / self.goal_m) * (1.0 - tick.eased));
        let target = mix(pivot.target, self.target, tick.eased);
        rig.zoom.damp(tick.seconds);
        rig.orbit_tick(Pivot { target, goal_m, ..rig.pivot(rig.stance) }, tick.seconds);
    }
}

pub struct Dollying {
    scroll: f64,
    ticks: u32,
    done: u32,
}

impl Dollying {
    pub fn new(rig: &mut Rig, scroll: f64, ticks: u32) -> Self {
        let mut pivot = rig.pivot(rig.stance);
        // The wheel acts on the distance that is seen, not on one that collision has denied.
        if pivot.distance_m < pivot.goal_m * exp(rig.zoom.lag) - 1e-3 {
            (pivot.goal_m, rig.zoom) = (pivot.distance_m, Zoom::default());
        }
        rig.stance.aim = Aim::Orbit(pivot);
        Self { scroll, ticks, done: 0 }
    }
}

impl Motion for Dollying {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        let mut pivot = rig.pivot(rig.stance);
        while f64::from(self.done) < tick.share * f64::from(self.ticks) - 1e-9 {
            let goal_m = scrolled(pivot.goal_m, self.scroll);
            rig.zoom.lag += log(pivot.goal_m / goal_m);
            (pivot.goal_m, self.done) = (goal_m, self.done + 1);
        }
        rig.dolly_tick(pivot, tick.seconds);
    }
}
