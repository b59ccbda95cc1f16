//! One step in progress: fixed ticks, and views between them.

use super::{Action, Aim, Ease, Locomotion, Move, Rig, Stance, flight, follow, orbit, path, tour, walk};

pub const TICKS_PER_S: f64 = 120.0;

/// Times within this many ticks of a tick are on it, so that rounding never decides which tick a frame shows.
const TICK_SLACK: f64 = 1e-6;

#[derive(Debug, Clone, Copy)]
pub(super) struct Tick {
    /// 0 in a step that takes no time.
    pub seconds: f64,
    /// How much of the step is over by the end of this tick.
    pub share: f64,
    /// That share, shaped by the step's ease.
    pub eased: f64,
}

/// What moves the rig during one step.
pub(super) trait Motion: Send {
    fn tick(&mut self, rig: &mut Rig, tick: Tick);
}

/// Ticks count from the start of the step, and are a little shorter if it is no whole number of them long.
pub struct Run {
    motion: Box<dyn Motion>,
    ease: Ease,
    seconds: f64,
    ticks: u64,
    done: u64,
    before: Stance,
}

impl Run {
    pub fn start(rig: &mut Rig, step: &Move) -> Self {
        let locomotion = match step.action {
            Action::Hold | Action::Cut(_) => rig.locomotion,
            Action::Path(_) | Action::Fly(_) | Action::Follow(_) | Action::Tour => Locomotion::Fly,
            Action::Stick(_) => Locomotion::Stick,
            Action::Orbit { .. } | Action::Dolly { .. } => Locomotion::Orbit,
            Action::Walk(_) => Locomotion::Walk,
        };
        if std::mem::replace(&mut rig.locomotion, locomotion) != locomotion {
            (rig.zoom, rig.legs) = Default::default();
        }
        // Free flight may be upside down in a loop, which it carries on from step to step.
        if !matches!(step.action, Action::Fly(_) | Action::Hold) {
            rig.stance = rig.stance.normalised();
        }
        if matches!(step.action, Action::Fly(_) | Action::Stick(_) | Action::Walk(_)) {
            rig.stance.aim = Aim::Angles;
        }
        let motion: Box<dyn Motion> = match &step.action {
            Action::Hold => Box::new(Hold),
            Action::Cut(keys) => {
                rig.cut(keys);
                Box::new(Hold)
            }
            Action::Path(waypoints) => Box::new(path::through(rig, waypoints, step)),
            Action::Fly(rates) => Box::new(flight::Flying::new(*rates)),
            Action::Stick(stick) => Box::new(flight::Piloting::new(*stick)),
            Action::Orbit { degrees, to } => Box::new(orbit::Circling::new(rig, *degrees, to)),
            Action::Dolly { scroll, ticks } => Box::new(orbit::Dollying::new(rig, *scroll, *ticks)),
            Action::Walk(asked) => Box::new(walk::Walking::new(rig, asked)),
            Action::Follow(asked) => Box::new(follow::Following::new(rig, asked, step)),
            Action::Tour => Box::new(tour::plan(rig, step)),
        };
        let ticks = (step.seconds * TICKS_PER_S - TICK_SLACK).ceil().max(1.0) as u64;
        Self { motion, ease: step.ease, seconds: step.seconds, ticks, done: 0, before: rig.stance }
    }

    /// How much of the step is over at a time since its start.
    pub fn share(&self, time_s: f64) -> f64 {
        if self.seconds > 0.0 { (time_s / self.seconds).clamp(0.0, 1.0) } else { 1.0 }
    }

    /// Runs the ticks up to a time since the start of the step, and gives the view then. Time never goes back.
    pub fn advance(&mut self, rig: &mut Rig, time_s: f64) -> Stance {
        let position = self.share(time_s) * self.ticks as f64;
        while (self.done as f64) < position - TICK_SLACK {
            self.done += 1;
            let share = self.done as f64 / self.ticks as f64;
            (self.before, rig.leapt) = (rig.stance, false);
            self.motion
                .tick(rig, Tick { seconds: self.seconds / self.ticks as f64, share, eased: self.ease.shape(share) });
        }
        let early = self.done as f64 - position;
        if early < TICK_SLACK || rig.leapt { rig.stance } else { self.before.towards(rig.stance, 1.0 - early) }
    }
}

/// Stays put, but lets an orbit's damping run out.
struct Hold;

impl Motion for Hold {
    fn tick(&mut self, rig: &mut Rig, tick: Tick) {
        if let (Aim::Orbit(pivot), true) = (rig.stance.aim, rig.zoom.is_moving()) {
            rig.dolly_tick(pivot, tick.seconds);
        }
    }
}
