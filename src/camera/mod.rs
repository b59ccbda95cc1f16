//! The camera: its rig, the ways it moves, and how it keeps out of things. It lives in the world frame.

mod action;
mod curve;
mod flight;
mod follow;
mod framing;
mod orbit;
mod path;
mod route;
mod run;
mod stance;
mod tour;
mod walk;

use std::fmt::Display;
use std::sync::Arc;

pub use action::*;
pub use curve::mix;
use glam::{DVec2, DVec3};
pub use run::{Run, TICKS_PER_S};
pub use stance::{Aim, Pivot, Stance};

use crate::error::{Location, Warning};
use crate::geo::Frame;
use crate::world::World;
use crate::world::query::{Against, Slide, Space};

/// How far the camera may be from the data, in any direction. The world frame is of no use much beyond this.
pub const REACH_M: f64 = 2.5e6;

/// A position nearer than this to a surface has no side of it to be on.
const TOUCHING_M: f64 = 1e-3;

/// How the camera is moving.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Locomotion {
    /// Freely, or along a path.
    Fly,
    /// As an aircraft.
    Stick,
    /// About a target.
    Orbit,
    /// On foot.
    Walk,
}

/// The camera, and all that it remembers from one step to the next.
#[derive(Clone)]
pub struct Rig {
    space: Arc<Space>,
    collide: bool,
    stance: Stance,
    locomotion: Locomotion,
    /// Since it was last asked.
    collided: bool,
    /// Whether the last tick moved the eye by a leap, along which no frame may lie.
    leapt: bool,
    zoom: orbit::Zoom,
    legs: walk::Legs,
    warnings: Vec<Warning>,
}

impl Rig {
    /// A camera at the view that `keys` give, framed on the data as far as they leave it open.
    pub fn new(space: Arc<Space>, keys: &ViewKeys, collide: bool, aspect: f64) -> Self {
        let stance = framing::opening(&space, keys, aspect);
        let locomotion = if matches!(stance.aim, Aim::Orbit(_)) { Locomotion::Orbit } else { Locomotion::Fly };
        let (zoom, legs, warnings) = Default::default();
        let mut rig = Self { space, collide, stance, locomotion, collided: false, leapt: false, zoom, legs, warnings };
        (rig.stance, rig.collided) = rig.settled(stance, keys);
        rig
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    pub fn stance(&self) -> Stance {
        self.stance
    }

    pub fn locomotion(&self) -> Locomotion {
        self.locomotion
    }

    /// Whether collision has moved the camera since this was last asked.
    pub fn take_collided(&mut self) -> bool {
        std::mem::take(&mut self.collided)
    }

    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }

    /// Jumps to a view.
    pub fn cut(&mut self, keys: &ViewKeys) {
        (self.stance, self.collided) = self.resolve(self.stance, keys);
        (self.zoom, self.legs) = Default::default();
        if self.locomotion == Locomotion::Orbit {
            self.stance.aim = Aim::Orbit(self.pivot(self.stance));
        }
    }

    fn world(&self) -> &World {
        self.space.world()
    }

    fn frame(&self) -> &Frame {
        self.world().frame()
    }

    /// The view that `keys` make of `from`, and whether collision moved it.
    fn resolve(&mut self, mut from: Stance, keys: &ViewKeys) -> (Stance, bool) {
        if keys.distance_m.is_some() && keys.look_at.is_none() {
            from.aim = Aim::Orbit(self.pivot(from));
        }
        self.settled(from.with(keys, self.world()), keys)
    }

    /// Takes an eye out of whatever it is in, with a warning. A position that is free stays exactly as it is.
    fn settled(&mut self, asked: Stance, keys: &ViewKeys) -> (Stance, bool) {
        let stance = match asked.aim {
            _ if !self.collide => asked,
            Aim::Orbit(pivot) => self.orbit_clear(asked, pivot.target, pivot.goal_m).0,
            _ if !self.space.is_inside(asked.eye) && self.space.room_m(asked.eye) >= TOUCHING_M => asked,
            Aim::At(target) => Stance { eye: self.space.nearest_free(asked.eye), ..asked }.facing(target, self.frame()),
            Aim::Angles => Stance { eye: self.space.nearest_free(asked.eye), ..asked },
        };
        let moved_m = stance.eye.distance(asked.eye);
        // An orbit works its eye out again, which moves a free one by a rounding error.
        let moved = moved_m > 1e-3;
        if let Some(place) = keys.places().last().filter(|_| moved) {
            let message =
                format_args!("this view is inside a building or the ground, so the camera moved {moved_m:.1} m");
            self.warn("camera moved", &place.typed, message);
        }
        (stance, moved)
    }

    /// Moves the eye by `motion`, along whatever is in the way.
    fn slide(&mut self, motion: DVec3) -> Slide {
        let slide = self.try_slide(self.stance.eye, motion, Against::Everything);
        self.stance.eye = slide.end;
        slide
    }

    fn try_slide(&mut self, from: DVec3, motion: DVec3, against: Against) -> Slide {
        let to = (from + motion).clamp(DVec3::splat(-2.0 * REACH_M), DVec3::splat(2.0 * REACH_M));
        if !self.collide {
            return Slide { end: to, deflected: None };
        }
        let slide = self.space.slide(from, to - from, against);
        self.collided |= slide.deflected.is_some();
        slide
    }

    /// The world-frame steps that a true metre to the right and ahead make, at a bearing.
    fn level_axes(&self, bearing_deg: f64) -> [DVec2; 2] {
        let north = self.frame().true_north(self.stance.eye.truncate());
        let (sin, cos) = libm::sincos(bearing_deg.to_radians());
        let ahead = north * cos - north.perp() * sin;
        [-ahead.perp(), ahead]
    }

    fn warn(&mut self, kind: &'static str, typed: &Location, message: impl Display) {
        self.warnings.push(Warning { kind, source: typed.to_string(), message: message.to_string() });
    }
}
