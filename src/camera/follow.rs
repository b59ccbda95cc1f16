//! Following a track from behind and above. A track's own times and heights are too often broken to be used.

use glam::{DVec2, DVec3};
use libm::atan2;

use super::curve::{Spline, blur, envelope, resample, running_lengths, unwound};
use super::route::Route;
use super::run::{Motion, Tick};
use super::{Aim, Follow, Move, Rig, Stance};
use crate::world::query::SKIN_M;

const SAMPLES_PER_S: f64 = 30.0;
const SAMPLES: std::ops::RangeInclusive<f64> = 64.0..=65_536.0;
/// How much of the flight the track, the heading and the height are each smoothed over.
const TRACK_S: f64 = 0.3;
const HEADING_S: f64 = 1.2;
const HEIGHT_S: f64 = 0.6;
/// Unless it is told, the camera trails by this much of the flight, so that the ground passes at a watchable rate.
const BEHIND_S: f64 = 2.5;
const MIN_BEHIND_M: f64 = 200.0;
/// A camera that is right on the track looks at it this far ahead.
const MIN_SIGHT_M: f64 = 30.0;
const CLEARANCE_M: f64 = 3.0;
const ROUNDS: u32 = 8;

pub struct Following {
    route: Route,
    bearing_deg: Spline<f64>,
    pitch_deg: Spline<f64>,
}

impl Following {
    /// Cuts to the start of the track.
    pub fn new(rig: &mut Rig, asked: &Follow, step: &Move) -> Self {
        let count = (step.seconds * SAMPLES_PER_S).clamp(*SAMPLES.start(), *SAMPLES.end()) as usize;
        let reach = |seconds: f64| (seconds / step.seconds.max(1.0) * count as f64).ceil() as usize;
        let track: Vec<_> = asked.track.iter().map(|&place| rig.frame().to_world(place)).collect();
        let lengths_m = running_lengths(&track, DVec2::distance);
        let track: Vec<_> = resample(&track, &lengths_m, count).map(|(point, _)| point).collect();
        let speed_mps = lengths_m[lengths_m.len() - 1] / step.seconds.max(1.0);
        let default_behind_m = asked.height_m.map_or(MIN_BEHIND_M.max(BEHIND_S * speed_mps), |height_m| 2.0 * height_m);
        let behind_m = asked.behind_m.unwrap_or(default_behind_m);
        let height_m = asked.height_m.unwrap_or(behind_m.max(MIN_SIGHT_M) / 2.0);
        let sight_m = behind_m.max(height_m).max(MIN_SIGHT_M);

        let headings_deg = headings_deg(&track, reach(HEADING_S));
        let ahead = |index: usize| DVec2::from_angle((90.0 - headings_deg[index]).to_radians());
        // From further back, the camera can cut corners more and still have the track in view.
        let marks = blur(&track, reach((0.5 * behind_m / speed_mps).clamp(TRACK_S, HEADING_S)));
        let plan: Vec<_> = (0..count).map(|index| marks[index] - ahead(index) * behind_m).collect();
        let (marks_m, grounds_m) =
            (blur(&rig.world().grounds_m(&marks), reach(HEIGHT_S)), rig.world().grounds_m(&plan));
        // The camera keeps its height over the track, and at least half of it over the ground under itself.
        let least_m = |index: usize| (marks_m[index] + height_m).max(grounds_m[index] + height_m / 2.0);
        let (eyes, lifted) = rig.cruise(&plan, (0..count).map(least_m).collect(), reach(HEIGHT_S));

        // The track's point sits below the middle of the picture, which leaves room for what lies ahead.
        let tilt_deg = (rig.stance.fov_deg / 6.0).min(atan2(height_m, sight_m).to_degrees() / 3.0);
        let pitch_deg = |index: usize| atan2(marks_m[index] - eyes[index].z, sight_m).to_degrees() + tilt_deg;
        let bearing_deg = |index: usize| {
            let north = rig.frame().true_north(plan[index]);
            headings_deg[index] - atan2(north.x, north.y).to_degrees()
        };
        let pitch_deg = Spline::even((0..count).map(pitch_deg).collect());
        let bearing_deg = Spline::even((0..count).map(bearing_deg).collect());
        let following = Self { route: Route::of(eyes, lifted), bearing_deg, pitch_deg };
        rig.stance.eye = following.route.at(f64::from(step.seconds == 0.0));
        following.face(rig, 0.0);
        following
    }

    fn face(&self, rig: &mut Rig, share: f64) {
        let (bearing_deg, pitch_deg) = (self.bearing_deg.at(share), self.pitch_deg.at(share));
        rig.stance = Stance { bearing_deg, pitch_deg, roll_deg: 0.0, aim: Aim::Angles, ..rig.stance };
    }
}

impl Motion for Following {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        self.route.carry(rig, tick.eased);
        self.face(rig, tick.eased);
    }
}

/// Grid bearings of the track's general direction, which hairpins and noise do not swing.
fn headings_deg(track: &[DVec2], reach: usize) -> Vec<f64> {
    let trend = blur(track, reach);
    let heading_deg = |index: usize| {
        let way = trend[(index + 1).min(trend.len() - 1)] - trend[index.saturating_sub(1)];
        atan2(way.x, way.y).to_degrees()
    };
    blur(&unwound((0..trend.len()).map(heading_deg)), reach)
}

impl Rig {
    /// Smooth altitudes along a plan, no lower than `least_m` or anything in the way; and where they had to rise.
    fn cruise(&self, plan: &[DVec2], asked_m: Vec<f64>, reach: usize) -> (Vec<DVec3>, Vec<bool>) {
        // Lifting only what smoothing leaves too low keeps a steady climb at its own height.
        let trend_m = blur(&asked_m, reach);
        let mut lifts_m: Vec<_> = asked_m.iter().zip(&trend_m).map(|(asked_m, trend_m)| asked_m - trend_m).collect();
        let mut lifted = vec![false; plan.len()];
        let mut round = 0;
        loop {
            let smooth_m = envelope(&lifts_m, reach);
            let eyes: Vec<_> =
                (0..plan.len()).map(|index| plan[index].extend(trend_m[index] + smooth_m[index])).collect();
            let obstacles = if self.collide { self.space.obstacles(&eyes, 1.2 * SKIN_M) } else { Vec::new() };
            for (end, top_m) in obstacles.iter().flat_map(|&(first, top_m)| [(first, top_m), (first + 1, top_m)]) {
                lifts_m[end] = lifts_m[end].max(top_m + CLEARANCE_M - trend_m[end]);
                lifted[end] = true;
            }
            if obstacles.is_empty() || round == ROUNDS {
                return (eyes, lifted);
            }
            round += 1;
        }
    }
}
