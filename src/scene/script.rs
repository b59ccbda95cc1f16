//! Scripts in each of their forms: TOML steps, a GPX track, a list of views, and single steps as JSON.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::has_extension;
use super::keys::{PlaceTable, SkyKeys, SkyTable, ViewTable};
use super::source::{At, Sources, explain, read_text};
use super::steps::{FOLLOW_S, ScriptFile, StepTable, read_follow};
use super::value::{self, *};
use crate::camera::{Action, Ease, Move, ViewKeys};
use crate::error::{Error, Location, Result};

const DEFAULT_FPS: f64 = 30.0;
const TOUR_S: f64 = 20.0;
/// Frames' names have seven digits.
const MAX_FRAMES: u64 = 9_999_999;
const MAX_LIST_BYTES: u64 = 1 << 30;

/// What the camera and the sky do from frame to frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Script {
    /// Frames a second.
    #[doc(hidden)]
    pub fps: f64,
    #[doc(hidden)]
    pub scene: Option<PathBuf>,
    #[doc(hidden)]
    pub content: Content,
    file: Option<PathBuf>,
}

/// Never empty.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Steps(Vec<Step>),
    /// One frame each, and each a change to the scene, not to the one before.
    Views(Vec<Still>),
}

/// One step of a script: an action of the camera, and what the sky becomes meanwhile.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    #[doc(hidden)]
    pub camera: Move,
    #[doc(hidden)]
    pub sky: Option<SkyKeys>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Still {
    pub view: ViewKeys,
    pub sky: SkyKeys,
    pub time_s: f64,
}

/// A line of `facett drive`.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub step: Step,
    pub capture: Option<PathBuf>,
    pub pick: Option<[f64; 2]>,
}

impl Script {
    /// Reads a `.toml` script, a `.gpx` track to follow, or a `.jsonl` list of views or poses.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let script = if has_extension(path, &["gpx"]) {
            Self::of_action(Action::Follow(read_follow(path)?), FOLLOW_S, &path.display().to_string())
        } else if has_extension(path, &["jsonl", "ndjson", "json"]) {
            Self { fps: DEFAULT_FPS, scene: None, content: Content::Views(read_views(path)?), file: None }
        } else {
            Self::resolve(&Sources::of_file(path)?)?
        };
        Ok(Self { file: Some(path.into()), ..script })
    }

    /// Reads a script from its text. Paths in it are relative to the current folder.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::resolve(&Sources::new(Location::whole("script", text.into()), Path::new("")))
    }

    /// The autopilot's flight over what a scene holds.
    pub fn tour() -> Self {
        Self::of_action(Action::Tour, TOUR_S, "tour")
    }

    /// How many frames it has: one at its start, and one for each 1 / fps seconds.
    pub fn frame_count(&self) -> u64 {
        match &self.content {
            Content::Steps(steps) => (seconds(steps) * self.fps).round() as u64 + 1,
            Content::Views(views) => views.len() as u64,
        }
    }

    /// Its own file and its tracks.
    #[doc(hidden)]
    pub fn inputs(&self) -> Vec<PathBuf> {
        let steps = if let Content::Steps(steps) = &self.content { &steps[..] } else { &[] };
        self.file.iter().chain(steps.iter().filter_map(Step::input)).cloned().collect()
    }

    fn of_action(action: Action, seconds: f64, name: &str) -> Self {
        let camera = Move { action, seconds, ease: Ease::Smooth, typed: Location::line(name, 1) };
        Self { fps: DEFAULT_FPS, scene: None, content: Content::Steps(vec![Step { camera, sky: None }]), file: None }
    }

    fn resolve(sources: &Sources) -> Result<Self> {
        let tree = sources.parse()?;
        let at = sources.root(&tree);
        let listed = tree.get_ref().get("step").map(|steps| steps.get_ref().as_array().map(|steps| steps.len()));
        if matches!(listed, None | Some(None | Some(0))) {
            return Err(at.key("step").error("a script needs at least one [[step]], in double brackets"));
        }
        let file: ScriptFile = sources.decode(&tree)?;
        let steps =
            file.step.into_iter().enumerate().map(|(index, step)| step.resolve(at.key("step").item(index), None));
        let (steps, fps) = (steps.collect::<Result<Vec<_>>>()?, plain(file.fps).unwrap_or(DEFAULT_FPS));
        if seconds(&steps) > MAX_SECONDS || (seconds(&steps) * fps).round() >= MAX_FRAMES as f64 {
            let message = format!("this script is past the limits of {MAX_FRAMES} frames and {MAX_SECONDS} seconds");
            return Err(at.key("fps").error(message));
        }
        let scene = file.scene.map(|name| at.key("scene").existing(&name.0)).transpose()?;
        Ok(Self { fps, scene, content: Content::Steps(steps), file: None })
    }
}

impl Step {
    /// Reads a step such as `{"seconds": 1, "walk": {"speed_mps": 1.4}}`.
    pub fn from_json(text: &str) -> Result<Self> {
        let sources = Sources::new(Location::line("step", 1), Path::new(""));
        decode::<StepTable>(object(text, sources.start())?, sources.start())?.resolve(sources.start(), Some(0.0))
    }

    /// The track that it follows.
    #[doc(hidden)]
    pub fn input(&self) -> Option<&PathBuf> {
        if let Action::Follow(follow) = &self.camera.action { Some(&follow.file) } else { None }
    }
}

impl Request {
    pub fn from_json(text: &str, line: Location) -> Result<Self> {
        let sources = Sources::new(line, Path::new(""));
        let at = sources.start();
        let mut keys = object(text, at)?;
        let capture: Option<Text> = decode(keys.remove("capture").unwrap_or_default(), at)?;
        let pick: Option<[Number; 2]> = decode(keys.remove("pick").unwrap_or_default(), at)?;
        let step = decode::<StepTable>(keys, at)?.resolve(at, Some(0.0))?;
        Ok(Self { step, capture: capture.map(|name| name.0.into()), pick: pick.map(|pixel| pixel.map(f64::from)) })
    }
}

fn seconds(steps: &[Step]) -> f64 {
    steps.iter().map(|step| step.camera.seconds).sum()
}

/// What of a logged pose makes its picture. The rest follows from these, and is ignored.
#[derive(Deserialize)]
struct PoseLine {
    lon: Number,
    lat: Number,
    altitude_m: Altitude,
    bearing_deg: Angle,
    pitch_deg: Pitch,
    roll_deg: Option<Angle>,
    fov_deg: Option<Fov>,
    ortho_height_m: Option<Distance>,
    hour: Option<Number>,
    utc: Option<Utc>,
    cloudiness: Option<Weather>,
    visibility_km: Option<Visibility>,
}

fn read_views(path: &Path) -> Result<Vec<Still>> {
    let text = read_text(path, MAX_LIST_BYTES)?;
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    if !(1..=MAX_FRAMES).contains(&(lines.clone().count() as u64)) {
        return Err(Error::in_file(path, format_args!("expected from 1 to {MAX_FRAMES} views, one on each line")));
    }
    let location = Location::line(path.display(), 1);
    lines.map(|(index, line)| still(line, Sources::new(location.on_line(index + 1), Path::new("")).start())).collect()
}

fn still(line: &str, at: At) -> Result<Still> {
    let mut keys = object(line, at)?;
    let time_s = decode::<Option<Seconds>>(keys.remove("time_s").unwrap_or_default(), at)?.map_or(0.0, f64::from);
    let sky = decode::<Option<SkyTable>>(keys.remove("sky").unwrap_or_default(), at)?.unwrap_or_default().resolve(at);
    if !keys.contains_key("lon") {
        return Ok(Still { view: decode::<ViewTable>(keys, at)?.view(at)?, sky, time_s });
    }
    let pose: PoseLine = decode(keys, at)?;
    let view = ViewTable {
        position: Some(PlaceTable { lon: pose.lon, lat: pose.lat, altitude_m: Some(pose.altitude_m), height_m: None }),
        bearing_deg: Some(pose.bearing_deg),
        pitch_deg: Some(pose.pitch_deg),
        roll_deg: pose.roll_deg,
        fov_deg: pose.fov_deg,
        ortho_height_m: pose.ortho_height_m,
        ..ViewTable::default()
    };
    // A `sky` added to a logged pose wins, so that a flight can be lit afresh.
    let utc_ms = value::plain(pose.utc).filter(|_| sky.date.is_none() && sky.hour.is_none() && sky.zone.is_none());
    let sky = SkyKeys {
        utc_ms,
        hour: sky.hour.or(plain(pose.hour).filter(|hour: &f64| hour.abs() < 1e5)),
        cloudiness: sky.cloudiness.or(plain(pose.cloudiness)),
        visibility_km: sky.visibility_km.or(plain(pose.visibility_km)),
        ..sky
    };
    Ok(Still { view: view.view(at)?, sky, time_s })
}

fn object(text: &str, at: At) -> Result<Map<String, Value>> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
        let cause = cause.to_string().replace(" at line 1 ", " at ");
        at.error(format_args!("expected one JSON object on each line: {cause}"))
    })
}

/// A line has no finer location, so the error names the key.
fn decode<T: DeserializeOwned>(value: impl Into<Value>, at: At) -> Result<T> {
    serde_path_to_error::deserialize(value.into()).map_err(|cause| match cause.inner().to_string() {
        message if message.starts_with("unknown") || cause.path().iter().next().is_none() => {
            explain(&at.location(), &message)
        }
        message => at.error(format_args!("`{}`: {}", cause.path(), explain(&at.location(), &message).message())),
    })
}
