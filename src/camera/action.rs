//! What a camera can be asked to do, as plain values.

use glam::DVec3;

use super::curve::smoothstep;
use crate::error::Location;
use crate::geo::LonLat;
use crate::world::World;

/// The camera's height where none is given, and a walker's.
pub const EYE_HEIGHT_M: f64 = 1.7;

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub lonlat: LonLat,
    pub level: Option<Level>,
    /// Where it was typed.
    pub typed: Location,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Level {
    AboveSea(f64),
    AboveGround(f64),
}

impl Place {
    /// In the world frame, `default_height_m` above the ground unless it says otherwise.
    pub fn locate(&self, world: &World, default_height_m: f64) -> DVec3 {
        let at = world.frame().to_world(self.lonlat);
        at.extend(match self.level.unwrap_or(Level::AboveGround(default_height_m)) {
            Level::AboveSea(altitude_m) => altitude_m,
            Level::AboveGround(height_m) => world.ground_m(at) + height_m,
        })
    }
}

/// A view, or a change of view: what it leaves out carries over.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct ViewKeys {
    pub position: Option<Place>,
    pub look_at: Option<Place>,
    pub distance_m: Option<f64>,
    pub bearing_deg: Option<f64>,
    pub pitch_deg: Option<f64>,
    pub roll_deg: Option<f64>,
    pub fov_deg: Option<f64>,
    pub ortho_height_m: Option<f64>,
}

impl ViewKeys {
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.look_at.iter().chain(&self.position)
    }
}

/// One step of a script, without its sky.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub action: Action,
    pub seconds: f64,
    pub ease: Ease,
    pub typed: Location,
}

impl Move {
    /// Whether the camera is somewhere else the moment that this starts.
    pub fn jumps(&self) -> bool {
        match &self.action {
            Action::Follow(_) => true,
            Action::Path(waypoints) if waypoints[0].at_s == Some(0.0) => true,
            _ => self.seconds == 0.0,
        }
    }

    pub fn places(&self) -> Vec<&Place> {
        match &self.action {
            Action::Cut(keys) | Action::Orbit { to: keys, .. } => keys.places().collect(),
            Action::Path(waypoints) => waypoints.iter().flat_map(|waypoint| waypoint.view.places()).collect(),
            Action::Walk(walk) => walk.to.iter().collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ease {
    Smooth,
    Linear,
}

impl Ease {
    pub fn shape(self, share: f64) -> f64 {
        match self {
            Self::Smooth => smoothstep(share),
            Self::Linear => share.clamp(0.0, 1.0),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Hold,
    Cut(ViewKeys),
    /// Never empty. `fly_to` is a path of one view.
    Path(Vec<Waypoint>),
    Fly(Rates),
    Stick(Stick),
    Orbit {
        degrees: f64,
        to: ViewKeys,
    },
    Dolly {
        scroll: f64,
        ticks: u32,
    },
    Walk(Walk),
    Follow(Follow),
    Tour,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Waypoint {
    pub view: ViewKeys,
    /// From the start of the step.
    pub at_s: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Rates {
    pub forward_mps: f64,
    pub right_mps: f64,
    pub up_mps: f64,
    pub turn_dps: f64,
    pub pitch_dps: f64,
    pub roll_dps: f64,
}

/// The controls run from -1 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stick {
    pub speed_mps: f64,
    pub pitch: f64,
    pub roll: f64,
    pub rudder: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Walk {
    pub speed_mps: f64,
    pub turn_dps: f64,
    pub to: Option<Place>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Follow {
    pub file: std::path::PathBuf,
    /// At least two places that differ.
    pub track: Vec<LonLat>,
    pub height_m: Option<f64>,
    pub behind_m: Option<f64>,
}
