//! Flights through given views: when the camera passes each, and which way it faces between them.

use glam::DVec3;

use super::curve::{Spline, mix, running_lengths, shares, unwound};
use super::route::Route;
use super::run::{Motion, Tick};
use super::{Aim, Ease, Move, Rig, Stance, TOUCHING_M, Waypoint};
use crate::error::Location;
use crate::geo::wrap_deg;

/// A camera that passes more nearly over its target than this (level over whole distance) would whip round.
const MIN_LEVEL_SHARE: f64 = 0.25;

pub struct Travelling {
    route: Route,
    /// From the share of the step's time to the share of the route.
    progress: Spline<f64>,
    /// Whether views have times of their own, which an ease must not shift.
    timed: bool,
    bearing_deg: Spline<f64>,
    pitch_deg: Spline<f64>,
    roll_deg: Spline<f64>,
    fov_deg: Spline<f64>,
    ortho_height_m: Option<Spline<f64>>,
    /// Set if every view has a target, which the camera then keeps in the middle of the picture.
    target: Option<Spline<DVec3>>,
    end: Stance,
    typed: Location,
}

/// A flight from where the camera is through the waypoints.
pub fn through(rig: &mut Rig, waypoints: &[Waypoint], step: &Move) -> Travelling {
    let mut views = vec![(rig.stance, Some(0.0))];
    for waypoint in waypoints {
        let (stance, moved) = rig.resolve(views[views.len() - 1].0, &waypoint.view);
        if step.seconds == 0.0 || waypoint.at_s == Some(0.0) {
            (rig.stance, rig.collided, views) = (stance, moved, vec![(stance, Some(0.0))]);
        } else {
            views.push((stance, waypoint.at_s.map(|at_s| at_s / step.seconds)));
        }
    }
    let timed = views[1..].iter().any(|view| view.1.is_some());
    Travelling::new(rig, views, timed, step)
}

impl Travelling {
    /// The first view is the camera's own. Each may have a share of the step's time at which to pass it.
    pub fn new(rig: &Rig, mut views: Vec<(Stance, Option<f64>)>, timed: bool, step: &Move) -> Self {
        views.dedup_by(|next, before| next.1.is_none() && effort(before.0, next.0) == (0.0, 0.0));
        let (stances, asked): (Vec<_>, Vec<_>) = views.into_iter().unzip();
        let (route, stops) = Route::through(rig, &stances.iter().map(|stance| stance.eye).collect::<Vec<_>>());
        let times = timetable(&stances, &stops, asked);
        let rest = |spline: Spline<f64>| if timed && step.ease == Ease::Smooth { spline.resting() } else { spline };
        let curve = |values: Vec<f64>| rest(Spline::monotone(times.clone(), values));
        let channel = |value: fn(&Stance) -> f64| stances.iter().map(value);
        let end = stances[stances.len() - 1];
        let progress = curve(stops);
        let targets: Option<Vec<_>> = stances.iter().map(Stance::target).collect();
        let target = targets.map(|targets| Spline::round(times.clone(), targets)).filter(|target| {
            let mut sights = shares(512).map(|time| target.at(time) - route.at(progress.at(time)));
            sights.all(|sight| sight.truncate().length() > MIN_LEVEL_SHARE * sight.length())
        });
        Self {
            bearing_deg: curve(unwound(channel(|stance| stance.bearing_deg))),
            pitch_deg: curve(channel(|stance| stance.pitch_deg).collect()),
            roll_deg: curve(unwound(channel(|stance| stance.roll_deg))),
            fov_deg: curve(channel(|stance| stance.fov_deg).collect()),
            ortho_height_m: stances.iter().map(|stance| stance.ortho_height_m).collect::<Option<_>>().map(curve),
            target: target.map(|target| if timed && step.ease == Ease::Smooth { target.resting() } else { target }),
            route,
            progress,
            timed,
            end,
            typed: step.typed.clone(),
        }
    }
}

impl Motion for Travelling {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        let time = if self.timed { tick.share } else { tick.eased };
        self.route.carry(rig, self.progress.at(time));
        let mut stance = Stance {
            eye: rig.stance.eye,
            bearing_deg: self.bearing_deg.at(time),
            pitch_deg: self.pitch_deg.at(time),
            roll_deg: self.roll_deg.at(time),
            fov_deg: self.fov_deg.at(time),
            ortho_height_m: self.ortho_height_m.as_ref().map(|height| height.at(time)).or(rig.stance.ortho_height_m),
            aim: Aim::Angles,
        };
        if let Some(target) = &self.target {
            stance = stance.facing(target.at(time), rig.frame());
        }
        if tick.share == 1.0 {
            let short_m = stance.eye.distance(self.end.eye);
            stance =
                if short_m <= TOUCHING_M { self.end } else { Stance { eye: stance.eye, aim: Aim::Angles, ..self.end } };
            if short_m > 1.0 {
                rig.warn("path blocked", &self.typed, format_args!("no way was found for the last {short_m:.0} m"));
            }
        }
        rig.stance = stance;
    }
}

/// How far apart two views are, in metres and in degrees.
fn effort(from: Stance, to: Stance) -> (f64, f64) {
    let changes_deg = [
        to.bearing_deg - from.bearing_deg,
        to.pitch_deg - from.pitch_deg,
        to.roll_deg - from.roll_deg,
        to.fov_deg - from.fov_deg,
        if to.ortho_height_m == from.ortho_height_m { 0.0 } else { 45.0 },
    ];
    let (length_m, turn_deg) =
        (from.eye.distance(to.eye), changes_deg.iter().map(|&change| wrap_deg(change).abs()).sum());
    (if length_m > TOUCHING_M { length_m } else { 0.0 }, if turn_deg > 1e-6 { turn_deg } else { 0.0 })
}

/// The share of the step's time at which each view is passed: as asked, and at an even speed between.
fn timetable(stances: &[Stance], stops: &[f64], mut asked: Vec<Option<f64>>) -> Vec<f64> {
    let legs: Vec<_> = stances.iter().copied().zip(stops.iter().copied()).collect();
    // A turn on the spot has no length, so half a circle counts as an average leg.
    let totals = running_lengths(&legs, |(from, start), (to, end)| match effort(from, to) {
        (0.0, turn_deg) => turn_deg.max(1.0) / 180.0 / legs.len() as f64,
        _ => end - start,
    });
    if let [_, .., last] = &mut asked[..] {
        last.get_or_insert(1.0);
    }
    let known: Vec<_> = asked.iter().enumerate().filter_map(|(index, time)| Some((index, (*time)?))).collect();
    let mut times = vec![0.0];
    for span in known.windows(2) {
        let [(first, start), (last, end)] = [span[0], span[1]];
        let share = |index: usize| (totals[index] - totals[first]) / (totals[last] - totals[first]);
        times.extend((first + 1..=last).map(|index| mix(start, end, share(index))));
    }
    times
}
