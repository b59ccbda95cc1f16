//! Where the camera is and which way it faces. Angles are against true north and the horizon at the eye.

use glam::DVec3;
use libm::{atan2, sincos};

use super::action::{EYE_HEIGHT_M, ViewKeys};
use super::curve::mix;
use crate::geo::{Frame, wrap_deg};
use crate::world::World;

const DEFAULT_FOV_DEG: f64 = 45.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stance {
    /// In the world frame.
    pub eye: DVec3,
    pub bearing_deg: f64,
    pub pitch_deg: f64,
    pub roll_deg: f64,
    pub fov_deg: f64,
    /// Set for a parallel view.
    pub ortho_height_m: Option<f64>,
    pub aim: Aim,
}

/// How the view was given, which decides what carries over into the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aim {
    Angles,
    At(DVec3),
    Orbit(Pivot),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pivot {
    pub target: DVec3,
    pub distance_m: f64,
    /// The distance asked for, which damping and collision may keep the eye from.
    pub goal_m: f64,
}

impl Default for Stance {
    fn default() -> Self {
        let (bearing_deg, pitch_deg, roll_deg) = (0.0, 0.0, 0.0);
        let (fov_deg, ortho_height_m) = (DEFAULT_FOV_DEG, None);
        Self { eye: DVec3::ZERO, bearing_deg, pitch_deg, roll_deg, fov_deg, ortho_height_m, aim: Aim::Angles }
    }
}

impl Stance {
    /// The view that `keys` ask for, before collision.
    pub fn with(self, keys: &ViewKeys, world: &World) -> Self {
        let frame = world.frame();
        let turned = Self {
            bearing_deg: keys.bearing_deg.unwrap_or(self.bearing_deg),
            pitch_deg: keys.pitch_deg.unwrap_or(self.pitch_deg),
            roll_deg: keys.roll_deg.unwrap_or(self.roll_deg),
            fov_deg: keys.fov_deg.unwrap_or(self.fov_deg),
            ortho_height_m: keys.ortho_height_m.or(self.ortho_height_m.filter(|_| keys.fov_deg.is_none())),
            ..self
        };
        let has_angles = keys.bearing_deg.or(keys.pitch_deg).is_some();
        let position = keys.position.as_ref().map(|place| place.locate(world, EYE_HEIGHT_M));
        let look_at = keys.look_at.as_ref().map(|place| place.locate(world, 0.0));
        match (position, look_at, self.aim) {
            (Some(eye), Some(target), _) => Self { eye, ..turned }.facing(target, frame),
            (Some(eye), None, Aim::At(target)) if !has_angles => Self { eye, ..turned }.facing(target, frame),
            (Some(eye), None, _) => Self { eye, aim: Aim::Angles, ..turned },
            (None, _, Aim::Orbit(pivot)) => {
                turned.orbiting(look_at.unwrap_or(pivot.target), keys.distance_m.unwrap_or(pivot.goal_m), frame)
            }
            (None, Some(target), _) if has_angles || keys.distance_m.is_some() => {
                turned.orbiting(target, keys.distance_m.unwrap_or_else(|| self.distance_to(target, frame)), frame)
            }
            (None, Some(target), _) => turned.facing(target, frame),
            (None, None, _) if has_angles => Self { aim: Aim::Angles, ..turned },
            (None, None, _) => turned,
        }
    }

    /// Turned towards a point. Straight up or down, the bearing stays.
    pub fn facing(self, target: DVec3, frame: &Frame) -> Self {
        let (axes, sight) = (frame.axes(self.eye.truncate()), frame.to_render(target) - frame.to_render(self.eye));
        let (east_m, north_m) = (sight.dot(axes.east), sight.dot(axes.north));
        let level_m = libm::hypot(east_m, north_m);
        let bearing_deg = if level_m > 1e-6 { atan2(east_m, north_m).to_degrees() } else { self.bearing_deg };
        Self { bearing_deg, pitch_deg: atan2(sight.dot(axes.up), level_m).to_degrees(), aim: Aim::At(target), ..self }
    }

    /// Moved so that, with its angles as they are, it sees the target from this far.
    pub fn orbiting(self, target: DVec3, distance_m: f64, frame: &Frame) -> Self {
        let centre = frame.to_render(target);
        // North and the horizon are those at the eye, which depends on them. Each round gains a factor R / distance.
        let mut eye = target;
        for _ in 0..40 {
            let back = frame.axes(eye.truncate()).direction(self.bearing_deg, self.pitch_deg) * distance_m;
            let before = std::mem::replace(&mut eye, frame.from_render(centre - back));
            if before.distance(eye) * distance_m < 0.5 {
                break;
            }
        }
        Self { eye, aim: Aim::Orbit(Pivot { target, distance_m, goal_m: distance_m }), ..self }
    }

    pub fn target(&self) -> Option<DVec3> {
        match self.aim {
            Aim::Angles => None,
            Aim::At(target) | Aim::Orbit(Pivot { target, .. }) => Some(target),
        }
    }

    pub fn distance_to(&self, target: DVec3, frame: &Frame) -> f64 {
        frame.to_render(target).distance(frame.to_render(self.eye))
    }

    /// Right, up and forward in the render frame: bearing, then pitch, then roll.
    pub fn axes(&self, frame: &Frame) -> [DVec3; 3] {
        let axes = frame.axes(self.eye.truncate());
        let forward = axes.direction(self.bearing_deg, self.pitch_deg);
        let right = axes.direction(self.bearing_deg + 90.0, 0.0);
        let up = right.cross(forward);
        let (sin, cos) = sincos(self.roll_deg.to_radians());
        [right * cos - up * sin, up * cos + right * sin, forward]
    }

    /// The same view with the bearing from 0 to 360, the pitch within ±90 and the roll within ±180.
    pub fn normalised(self) -> Self {
        let pitch_deg = wrap_deg(self.pitch_deg);
        let (pitch_deg, flip_deg) =
            if pitch_deg.abs() > 90.0 { (180.0_f64.copysign(pitch_deg) - pitch_deg, 180.0) } else { (pitch_deg, 0.0) };
        // The second remainder catches a tiny negative bearing, whose first is 360.
        let bearing_deg = (self.bearing_deg + flip_deg).rem_euclid(360.0) % 360.0;
        Self { bearing_deg, pitch_deg: pitch_deg + 0.0, roll_deg: wrap_deg(self.roll_deg + flip_deg), ..self }
    }

    /// A view between those of two ticks.
    pub fn towards(self, next: Self, share: f64) -> Self {
        let turn = |from_deg: f64, to_deg: f64| from_deg + wrap_deg(to_deg - from_deg) * share;
        let aim = match (self.aim, next.aim) {
            (Aim::Orbit(from), Aim::Orbit(to)) => Aim::Orbit(Pivot {
                target: mix(from.target, to.target, share),
                distance_m: mix(from.distance_m, to.distance_m, share),
                ..to
            }),
            _ => next.aim,
        };
        Self {
            eye: mix(self.eye, next.eye, share),
            bearing_deg: turn(self.bearing_deg, next.bearing_deg),
            pitch_deg: turn(self.pitch_deg, next.pitch_deg),
            roll_deg: turn(self.roll_deg, next.roll_deg),
            fov_deg: mix(self.fov_deg, next.fov_deg, share),
            ortho_height_m: next.ortho_height_m.map(|to_m| mix(self.ortho_height_m.unwrap_or(to_m), to_m, share)),
            aim,
        }
    }
}
