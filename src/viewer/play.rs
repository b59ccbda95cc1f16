//! Playing a script: which step each frame falls in, and the moment that it shows.

use super::Viewer;
use super::light::Day;
use super::pose::Moment;
use crate::camera::{Rig, Run};
use crate::error::Result;
use crate::scene::{Content, Script, Step, Still};

/// Sums of steps' lengths and frames' times that differ by less than this are the same time.
const SAME_S: f64 = 1e-9;

/// The moments of a script's frames, in order. The viewer moves with them.
pub struct Playback<'a> {
    viewer: &'a mut Viewer,
    script: &'a Script,
    /// The day that each step ends on, or that each view has.
    days: Vec<Day>,
    frames: std::ops::Range<u64>,
    /// The camera and the time when the script began.
    opening: (Rig, f64),
    playing: Option<Playing>,
}

struct Playing {
    index: usize,
    start_s: f64,
    run: Run,
}

impl<'a> Playback<'a> {
    /// Checks the whole script, so that no frame fails later.
    pub(super) fn new(viewer: &'a mut Viewer, script: &'a Script) -> Result<Self> {
        let mut days: Vec<Day> = Vec::new();
        match &script.content {
            Content::Steps(steps) => {
                for step in steps {
                    days.push(viewer.check_step(step, days.last().unwrap_or(&viewer.day))?);
                }
            }
            Content::Views(views) => {
                for still in views {
                    still.view.places().try_for_each(|place| viewer.check_place(place.lonlat, &place.typed))?;
                    days.push(viewer.day.with(&still.sky)?);
                }
            }
        }
        let opening = (viewer.rig.clone(), viewer.now.time_s);
        Ok(Self { viewer, script, days, frames: 0..script.frame_count(), opening, playing: None })
    }

    /// The viewer, as it is at the frame last given.
    pub fn viewer(&mut self) -> &mut Viewer {
        self.viewer
    }

    fn show(&mut self, frame: u64, still: &Still) {
        let mut rig = self.opening.0.clone();
        rig.cut(&still.view);
        (self.viewer.rig, self.viewer.day) = (rig, self.days[frame as usize].clone());
        self.viewer.arrive(frame, still.time_s, self.viewer.rig.stance(), self.viewer.day.light);
    }

    fn advance(&mut self, frame: u64, steps: &[Step]) {
        let (viewer, time_s) = (&mut *self.viewer, frame as f64 / self.script.fps);
        let first = || Playing { index: 0, start_s: 0.0, run: Run::start(&mut viewer.rig, &steps[0].camera) };
        let playing = self.playing.get_or_insert_with(first);
        while let Some(next) = steps.get(playing.index + 1) {
            let seconds = steps[playing.index].camera.seconds;
            let past_s = time_s - (playing.start_s + seconds);
            // A frame between two steps ends the first, unless the second starts with a jump.
            if past_s < -SAME_S || (past_s <= SAME_S && !next.camera.jumps()) {
                break;
            }
            playing.run.advance(&mut viewer.rig, seconds);
            viewer.day = self.days[playing.index].clone();
            let run = Run::start(&mut viewer.rig, &next.camera);
            *playing = Playing { index: playing.index + 1, start_s: playing.start_s + seconds, run };
        }
        let (step, into_s) = (&steps[playing.index].camera, time_s - playing.start_s);
        let into_s = if into_s > step.seconds - SAME_S { step.seconds } else { into_s };
        let stance = playing.run.advance(&mut viewer.rig, into_s);
        let light = viewer.day.towards(&self.days[playing.index], step.ease.shape(playing.run.share(into_s)));
        if self.frames.is_empty() {
            viewer.day = self.days[playing.index].clone();
        }
        viewer.arrive(frame, self.opening.1 + time_s, stance, light);
    }
}

impl Iterator for Playback<'_> {
    type Item = Moment;

    fn next(&mut self) -> Option<Moment> {
        let frame = self.frames.next()?;
        match &self.script.content {
            Content::Steps(steps) => self.advance(frame, steps),
            Content::Views(views) => self.show(frame, &views[frame as usize]),
        }
        Some(self.viewer.now)
    }
}
