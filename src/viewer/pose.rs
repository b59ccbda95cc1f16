//! One moment of a run, as the pose that is logged and the shot that is drawn.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::light::Light;
use crate::camera::{Aim, Locomotion, Stance};
use crate::geo::{Frame, LonLat, enu_from_render, wrap_deg};
use crate::render::{Lens, MapCounts, Quality, Shot, View};
use crate::scene::Size;
use crate::sky::{Sky, Sun, rfc3339};
use crate::world::query::Space;

/// Longitudes and latitudes are logged to a micrometre, which hides the last bits of the projection.
const STEPS_PER_DEG: f64 = 1e11;

/// Where the camera is and what the sky is like, as in a pose log. Angles are against true north at the eye.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pose {
    /// From 0.
    pub frame: u64,
    /// Since the start of the script.
    pub time_s: f64,
    /// Of the eye, in degrees east.
    pub lon: f64,
    /// Of the eye, in degrees north.
    pub lat: f64,
    /// Of the eye, above sea level.
    pub altitude_m: f64,
    /// The altitude of the terrain under the eye.
    pub ground_m: f64,
    /// The eye above that terrain.
    pub eye_height_m: f64,
    /// The air under the eye, down to a roof or the ground; never negative.
    pub distance_to_surface_m: f64,
    /// The direction of view, clockwise from north.
    pub bearing_deg: f64,
    /// Negative is down.
    pub pitch_deg: f64,
    /// Positive puts the right side down.
    pub roll_deg: f64,
    /// The vertical field of view, unless the view is parallel.
    pub fov_deg: Option<f64>,
    /// The height of a parallel view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ortho_height_m: Option<f64>,
    /// The same heading as `bearing_deg`, anticlockwise from east, from -180 to 180.
    pub yaw_deg: f64,
    /// How the camera is moving.
    pub locomotion: Locomotion,
    /// Whether collision moved the camera in this frame.
    pub collided: bool,
    /// The target, while in orbit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orbit: Option<Orbit>,
    /// On the scene's clocks, from the start of its date.
    pub hour: f64,
    /// In RFC 3339.
    pub utc: String,
    /// From 0, clear, to 1, overcast.
    pub cloudiness: f64,
    /// How far one sees through the haze.
    pub visibility_km: f64,
    /// Apparent, with refraction.
    pub sun_elevation_deg: f64,
    /// Clockwise from north.
    pub sun_azimuth_deg: f64,
    /// The camera as computer vision describes it.
    pub camera: Pinhole,
    /// What was drawn, where a picture was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<MapCounts>,
}

/// A point on or above the Earth.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Position {
    /// Degrees east.
    pub lon: f64,
    /// Degrees north.
    pub lat: f64,
    /// Above sea level.
    pub altitude_m: f64,
}

/// What an orbit circles.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Orbit {
    /// The point in the middle of the picture.
    #[serde(flatten)]
    pub target: Position,
    /// From there to the eye.
    pub distance_m: f64,
}

/// A pinhole camera whose image has its top left corner at 0, 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pinhole {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The focal length in pixels; in a parallel view, pixels to a metre.
    pub fx: f64,
    /// The same as `fx`.
    pub fy: f64,
    /// The middle of the picture.
    pub cx: f64,
    /// The middle of the picture.
    pub cy: f64,
    /// Rows of the matrix from OpenCV's camera axes (right, down, forward) to east, north and up at `origin`.
    pub to_world: [[f64; 4]; 4],
    /// Where `to_world` counts from. It depends on the data alone.
    pub origin: Position,
}

impl Position {
    pub(super) fn of(point: DVec3, frame: &Frame) -> Self {
        let LonLat { lon, lat } = frame.to_lonlat(point.truncate());
        let [lon, lat] = [lon, lat].map(|angle_deg| (angle_deg * STEPS_PER_DEG).round() / STEPS_PER_DEG + 0.0);
        Self { lon, lat, altitude_m: point.z }
    }
}

impl Pose {
    /// One line of a pose log, without its line ending.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a pose is plain numbers and text")
    }

    /// Whether a file that starts with these bytes is a pose or a pose log.
    #[doc(hidden)]
    pub fn is_start_of_file(head: &[u8]) -> bool {
        let head = String::from_utf8_lossy(head);
        ["\"frame\":", "\"distance_to_surface_m\":", "\"sun_azimuth_deg\":"].iter().all(|key| head.contains(key))
    }
}

/// All that one frame's pose and picture are made from. It is cheap, so frames that are skipped cost little.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub frame: u64,
    pub(super) time_s: f64,
    pub(super) stance: Stance,
    pub(super) locomotion: Locomotion,
    pub(super) collided: bool,
    pub(super) light: Light,
}

/// What stays the same through a run.
#[derive(Clone)]
pub struct Stage {
    pub(super) space: std::sync::Arc<Space>,
    pub(super) size: Size,
    pub(super) quality: Quality,
}

impl Stage {
    pub fn shot(&self, moment: &Moment) -> Shot {
        let (frame, light) = (self.space.world().frame(), moment.light);
        let sun = Sun::at(light.utc_ms, frame.origin());
        let sky = Sky {
            sun: frame.axes(DVec2::ZERO).direction(sun.azimuth_deg, sun.lighting_elevation_deg()),
            cloudiness: light.cloudiness,
            visibility_km: light.visibility_km,
            time_s: moment.time_s,
        };
        Shot { view: self.as_logged(moment).2, sky, quality: self.quality }
    }

    pub fn pose(&self, moment: &Moment) -> Pose {
        let (world, light) = (self.space.world(), moment.light);
        let (eye, stance, view) = self.as_logged(moment);
        let (ground_m, sun) =
            (world.ground_m(stance.eye.truncate()), Sun::at(light.utc_ms, LonLat::new(eye.lon, eye.lat)));
        let orbit = match (moment.locomotion, stance.aim) {
            (Locomotion::Orbit, Aim::Orbit(pivot)) => {
                Some(Orbit { target: Position::of(pivot.target, world.frame()), distance_m: pivot.distance_m })
            }
            _ => None,
        };
        Pose {
            frame: moment.frame,
            time_s: moment.time_s,
            lon: eye.lon,
            lat: eye.lat,
            altitude_m: eye.altitude_m,
            ground_m,
            eye_height_m: eye.altitude_m - ground_m,
            distance_to_surface_m: (eye.altitude_m - self.space.floor_m(stance.eye)).max(0.0),
            bearing_deg: stance.bearing_deg,
            pitch_deg: stance.pitch_deg,
            roll_deg: stance.roll_deg,
            fov_deg: stance.ortho_height_m.is_none().then_some(stance.fov_deg),
            ortho_height_m: stance.ortho_height_m,
            yaw_deg: 0.0 - wrap_deg(stance.bearing_deg - 90.0),
            locomotion: moment.locomotion,
            collided: moment.collided,
            orbit,
            hour: light.hour,
            utc: rfc3339(light.utc_ms),
            cloudiness: light.cloudiness,
            visibility_km: light.visibility_km,
            sun_elevation_deg: sun.apparent_elevation_deg(),
            sun_azimuth_deg: sun.azimuth_deg,
            camera: pinhole(&view, world.frame().origin()),
            map: None,
        }
    }

    /// The view is made from the very numbers that are logged, so that a log replays to the same pixels.
    fn as_logged(&self, moment: &Moment) -> (Position, Stance, View) {
        let frame = self.space.world().frame();
        let position = Position::of(moment.stance.eye, frame);
        let eye = frame.to_world(LonLat::new(position.lon, position.lat)).extend(position.altitude_m);
        let stance = Stance { eye, ..moment.stance.normalised() };
        let [right, up, forward] = stance.axes(frame);
        let lens = match stance.ortho_height_m {
            Some(height_m) => Lens::Parallel { height_m },
            None => Lens::Perspective { fov_deg: stance.fov_deg },
        };
        let Size { width, height } = self.size;
        (position, stance, View { eye: frame.to_render(eye), right, up, forward, lens, width, height })
    }
}

fn pinhole(view: &View, origin: LonLat) -> Pinhole {
    let columns = [view.right, -view.up, view.forward, view.eye].map(enu_from_render);
    let row = |axis: usize| columns.map(|column| column[axis] + 0.0);
    Pinhole {
        width: view.width,
        height: view.height,
        fx: view.focal_px(),
        fy: view.focal_px(),
        cx: f64::from(view.width) / 2.0,
        cy: f64::from(view.height) / 2.0,
        to_world: [row(0), row(1), row(2), [0.0, 0.0, 0.0, 1.0]],
        origin: Position { lon: origin.lon, lat: origin.lat, altitude_m: 0.0 },
    }
}
