//! The autopilot: a spiral from where the camera is, in to the scene's landmark and out again to the whole of it.

use glam::DVec3;
use libm::{exp, log};

use super::curve::{Spline, blur, envelope, mix, running_lengths, shares};
use super::framing::Subject;
use super::path::Travelling;
use super::{Aim, Move, Rig, Stance};

/// It keeps to what is this near the first target, or as near as the camera is, if anything is.
const NEAR_M: f64 = 1200.0;
const TURN_DPS: f64 = 7.0;
/// One swoop in and out takes about this long.
const SWOOP_S: f64 = 30.0;
const VIEWS_PER_SWOOP: usize = 24;
/// The air that it keeps under it, as a share of its distance from what it looks at.
const CLEARANCE: f64 = 0.12;

pub fn plan(rig: &Rig, step: &Move) -> Travelling {
    let (mut pivot, frame) = (rig.pivot(rig.stance), rig.frame());
    let subject = Subject::near(rig.space(), pivot.target.truncate(), NEAR_M.max(pivot.distance_m));
    let start = Stance { aim: Aim::Orbit(pivot), ..rig.stance };
    pivot.distance_m = pivot.distance_m.max(1.0);

    // Targets, with the logarithm of the distance and the pitch to see each from.
    let wide_m = subject.distance_m(start.fov_deg, 16.0 / 9.0);
    let swoops = (step.seconds / SWOOP_S).round().clamp(1.0, 100.0) as usize;
    let mut stops = vec![(pivot.target, log(pivot.distance_m), start.pitch_deg)];
    for landmark in subject.landmarks.iter().cycle().take(swoops) {
        stops.push((landmark.point, log(landmark.distance_m.max(0.45 * wide_m)), -20.0));
        stops.push((subject.centre, log(0.9 * wide_m), -24.0));
    }
    // A short tour goes only part of the way, since all of it would be a rush.
    let extent = (2.0 * step.seconds / SWOOP_S).min(1.0);
    let target = Spline::even(stops.iter().map(|stop| mix(pivot.target, stop.0, extent)).collect());
    let lens = Spline::even(stops.iter().map(|stop| glam::dvec2(stop.1, stop.2)).collect());
    let view = |share: f64| {
        let [log_distance, pitch_deg] = mix(lens.at(0.0), lens.at(share), extent).to_array();
        let bearing_deg = start.bearing_deg + TURN_DPS * step.seconds.min(100.0 * SWOOP_S) * share;
        let roll_deg = start.roll_deg * (1.0 - share);
        Stance { bearing_deg, pitch_deg, roll_deg, ..start }.orbiting(target.at(share), exp(log_distance), frame)
    };
    let views: Vec<_> = shares(swoops * VIEWS_PER_SWOOP + 1).map(view).collect();

    let lack_m = |view: &Stance| {
        let air_m = CLEARANCE * rig.pivot(*view).distance_m;
        let around =
            [DVec3::ZERO, DVec3::X, DVec3::Y, -DVec3::X, -DVec3::Y].map(|way| (view.eye + way * air_m).truncate());
        around.map(|at| rig.space.surface_m(at) + air_m - view.eye.z).into_iter().fold(0.0, f64::max)
    };
    let lacks_m: Vec<_> = views.iter().map(lack_m).collect();
    let mut lifts_m = envelope(&lacks_m, 1);
    lifts_m[0] = 0.0;
    let lifts_m = blur(&lifts_m, 1);
    let lifted = |index: usize| {
        let view = views[index];
        let eye = view.eye + DVec3::Z * lifts_m[index].max(lacks_m[index]);
        let eye = if rig.space.is_free(eye) { eye } else { rig.space.nearest_free(eye) };
        Stance { eye, ..view }.facing(rig.pivot(view).target, frame)
    };
    let rest = (1..views.len()).filter(|_| step.seconds > 0.0).map(lifted);
    let views: Vec<_> = [start].into_iter().chain(rest).collect();
    // It slows as it closes in, so that the picture moves evenly.
    let seen = |from: Stance, to: Stance| {
        from.eye.distance(to.eye).max(1e-3) / (rig.pivot(from).distance_m + rig.pivot(to).distance_m)
    };
    let totals = running_lengths(&views, seen);
    let whole = totals[totals.len() - 1].max(f64::MIN_POSITIVE);
    Travelling::new(rig, views.into_iter().zip(totals.iter().map(|total| Some(total / whole))).collect(), false, step)
}
