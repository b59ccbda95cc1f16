//! A script file's tables, and how they resolve to plain values. Comments on keys go into the schema.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Step;
use super::keys::{PlaceTable, SkyTable, ViewTable, view_table};
use super::source::At;
use super::value::*;
use crate::camera::{self, Action, Follow, Move, Rates, Stick, ViewKeys, Walk, Waypoint};
use crate::error::{Error, Result};

pub const FOLLOW_S: f64 = 30.0;
const WALK_MPS: f64 = 1.4;
const STICK_MPS: f64 = 50.0;

/// What the camera and the sky do, step by step. The camera starts at the scene's.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "facett script")]
pub struct ScriptFile {
    /// The scene, unless the command line names one.
    pub scene: Option<Text>,
    /// Frames a second; 30 by default.
    pub fps: Option<Fps>,
    pub step: Vec<StepTable>,
}

/// One action, or none to hold still.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a step: a table with `seconds` and an action")]
pub struct StepTable {
    /// How long it takes. Every step but a `cut` and a `follow` must say.
    seconds: Option<Seconds>,
    /// Shapes a step that has an end point; "smooth" by default.
    ease: Option<Ease>,
    /// What the sky has become by the end of the step.
    sky: Option<SkyTable>,
    /// Jumps to a view, and takes no time.
    cut: Option<ViewTable>,
    /// Flies to a view, over whatever is in the way.
    fly_to: Option<ViewTable>,
    /// Flies smoothly through views, at an even speed or at each one's `at_s`.
    path: Option<Vec<WaypointTable>>,
    fly: Option<FlyTable>,
    stick: Option<StickTable>,
    orbit: Option<OrbitTable>,
    dolly: Option<DollyTable>,
    walk: Option<WalkTable>,
    follow: Option<FollowTable>,
    /// An autopilot's flight over what the scene holds.
    tour: Option<Nothing>,
}

view_table! {
    WaypointTable {
        /// When to pass it, from the start of the step.
        at_s: Option<Seconds>,
    }
}

/// Free flight.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { forward_mps = 20 }")]
struct FlyTable {
    /// Along the view.
    forward_mps: Option<Velocity>,
    /// Level.
    right_mps: Option<Velocity>,
    /// Vertical.
    up_mps: Option<Velocity>,
    /// To the right.
    turn_dps: Option<TurnRate>,
    /// Nose up.
    pitch_dps: Option<TurnRate>,
    /// Right side down.
    roll_dps: Option<TurnRate>,
}

/// An aircraft, which turns by banking.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { speed_mps = 50, roll = 0.5 }")]
struct StickTable {
    /// 50 by default.
    speed_mps: Option<Speed>,
    /// 1 climbs at 30°.
    pitch: Option<Control>,
    /// 1 banks 60° to the right.
    roll: Option<Control>,
    /// 1 yaws to the right at 10° a second.
    rudder: Option<Control>,
}

/// Circles the target.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { degrees = 90 }")]
struct OrbitTable {
    /// Added to the bearing.
    degrees: Option<Angle>,
    /// The target by the end.
    look_at: Option<PlaceTable>,
    /// The distance by the end.
    distance_m: Option<Distance>,
    /// The pitch by the end.
    pitch_deg: Option<Pitch>,
}

/// Moves in or out as a mouse wheel would.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { scroll = 40, ticks = 10 }")]
struct DollyTable {
    /// Wheel units; positive is in.
    scroll: Scroll,
    /// How many times, evenly over the step; 1 by default.
    ticks: Option<Count>,
}

/// Walks on the ground, with the eye 1.7 m above it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { speed_mps = 1.4 }")]
struct WalkTable {
    /// 1.4 by default.
    speed_mps: Option<Velocity>,
    /// To the right.
    turn_dps: Option<TurnRate>,
    /// Instead of `turn_dps`: walks straight there, and stops.
    to: Option<PlaceTable>,
}

/// Flies along a track, behind and above it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { gpx = \"hike.gpx\" }")]
struct FollowTable {
    gpx: Text,
    /// Above the track; by default, half of `behind_m`.
    height_m: Option<Size3d>,
    /// By default, twice `height_m`, or else chosen to suit the speed.
    behind_m: Option<Behind>,
}

impl StepTable {
    /// `idle_s` is the length of a step with no action and no `seconds`, where that is allowed.
    pub fn resolve(self, at: At, idle_s: Option<f64>) -> Result<Step> {
        let seconds: Option<f64> = plain(self.seconds);
        let actions = [
            ("cut", self.cut.map(|view| view.view(at.key("cut")).map(Action::Cut))),
            (
                "fly_to",
                self.fly_to
                    .map(|view| Ok(Action::Path(vec![Waypoint { view: view.view(at.key("fly_to"))?, at_s: None }]))),
            ),
            ("path", self.path.map(|views| path(views, seconds, at.key("path")))),
            ("fly", self.fly.map(|table| Ok(table.resolve()))),
            ("stick", self.stick.map(|table| Ok(table.resolve()))),
            ("orbit", self.orbit.map(|table| table.resolve(at.key("orbit")))),
            (
                "dolly",
                self.dolly
                    .map(|table| Ok(Action::Dolly { scroll: table.scroll.0, ticks: plain(table.ticks).unwrap_or(1) })),
            ),
            ("walk", self.walk.map(|table| table.resolve(at.key("walk")))),
            ("follow", self.follow.map(|table| table.resolve(at.key("follow")))),
            ("tour", self.tour.map(|Nothing(())| Ok(Action::Tour))),
        ];
        let mut given = actions.into_iter().filter_map(|(name, action)| Some((name, action?)));
        let (name, action) = given.next().unwrap_or(("seconds", Ok(Action::Hold)));
        if let Some((second, _)) = given.next() {
            let error =
                at.key(second).error(format_args!("a step has one action, and this has `{name}` and `{second}`"));
            return Err(error.with_help("give each a step of its own"));
        }
        let action = action?;
        let seconds = match (&action, seconds) {
            (Action::Cut(_), Some(seconds)) if seconds > 0.0 => {
                return Err(at
                    .key("seconds")
                    .error("a `cut` takes no time")
                    .with_help("hold the view in a step of its own"));
            }
            (Action::Cut(_), _) => Some(0.0),
            (Action::Follow(_), None) => Some(FOLLOW_S),
            (Action::Hold, None) => idle_s,
            _ => seconds,
        };
        let seconds = seconds.ok_or_else(|| at.error("this step needs `seconds`"))?;
        let ease = plain(self.ease).unwrap_or(camera::Ease::Smooth);
        let sky = self.sky.map(|table| table.resolve(at.key("sky")));
        Ok(Step { camera: Move { action, seconds, ease, typed: at.key(name).location() }, sky })
    }
}

fn path(views: Vec<WaypointTable>, seconds: Option<f64>, at: At) -> Result<Action> {
    let (mut waypoints, count, mut latest_s) = (Vec::new(), views.len(), None);
    for (index, mut table) in views.into_iter().enumerate() {
        let at_s: Option<f64> = plain(table.at_s.take());
        let is_late =
            |at_s: f64| seconds.is_some_and(|seconds| at_s > seconds || (at_s == seconds && index + 1 < count));
        let is_early = |at_s: f64| Some(at_s) <= latest_s || (at_s == 0.0 && index > 0);
        if at_s.is_some_and(|at_s| is_early(at_s) || is_late(at_s)) {
            return Err(at
                .item(index)
                .key("at_s")
                .error("`at_s` must rise from view to view, within the step's `seconds`"));
        }
        latest_s = at_s.or(latest_s);
        waypoints.push(Waypoint { view: table.view(at.item(index))?, at_s });
    }
    if waypoints.is_empty() { Err(at.error("a path needs at least one view")) } else { Ok(Action::Path(waypoints)) }
}

impl FlyTable {
    fn resolve(self) -> Action {
        let [forward_mps, right_mps, up_mps] = [self.forward_mps, self.right_mps, self.up_mps].map(or_zero);
        let [turn_dps, pitch_dps, roll_dps] = [self.turn_dps, self.pitch_dps, self.roll_dps].map(or_zero);
        Action::Fly(Rates { forward_mps, right_mps, up_mps, turn_dps, pitch_dps, roll_dps })
    }
}

impl StickTable {
    fn resolve(self) -> Action {
        let [pitch, roll, rudder] = [self.pitch, self.roll, self.rudder].map(or_zero);
        Action::Stick(Stick { speed_mps: plain(self.speed_mps).unwrap_or(STICK_MPS), pitch, roll, rudder })
    }
}

impl OrbitTable {
    fn resolve(self, at: At) -> Result<Action> {
        let (distance_m, pitch_deg) = (plain(self.distance_m), plain(self.pitch_deg));
        let to = ViewKeys {
            look_at: PlaceTable::under(self.look_at, at, "look_at")?,
            distance_m,
            pitch_deg,
            ..Default::default()
        };
        Ok(Action::Orbit { degrees: or_zero(self.degrees), to })
    }
}

impl WalkTable {
    fn resolve(self, at: At) -> Result<Action> {
        if self.turn_dps.is_some() && self.to.is_some() {
            return Err(at.key("turn_dps").error("a walk has `turn_dps` or `to`, not both"));
        }
        let (speed_mps, turn_dps) = (plain(self.speed_mps).unwrap_or(WALK_MPS), or_zero(self.turn_dps));
        Ok(Action::Walk(Walk { speed_mps, turn_dps, to: PlaceTable::under(self.to, at, "to")? }))
    }
}

impl FollowTable {
    fn resolve(self, at: At) -> Result<Action> {
        let follow =
            read_follow(&at.key("gpx").existing(&self.gpx.0)?).map_err(|error| error.at(at.key("gpx").location()))?;
        Ok(Action::Follow(Follow { height_m: plain(self.height_m), behind_m: plain(self.behind_m), ..follow }))
    }
}

pub fn read_follow(gpx: &Path) -> Result<Follow> {
    let mut track = crate::city::read_track(gpx)?;
    track.dedup();
    if track.len() < 2 {
        return Err(Error::in_file(gpx, "there is nothing to follow: a track or route needs two different points"));
    }
    Ok(Follow { file: gpx.into(), track, height_m: None, behind_m: None })
}

fn or_zero(value: Option<impl Into<f64>>) -> f64 {
    plain(value).unwrap_or(0.0)
}
