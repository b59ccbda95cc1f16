//! A loaded world, a camera and a clock: step, pose, pick, render. Every command that draws drives this.

mod checks;
mod light;
mod pick;
mod play;
mod pose;
mod worlds;

use std::collections::BTreeSet;
use std::sync::Arc;

use checks::{check_reach, doubts};
use light::{Day, Light};
pub use pick::Pick;
pub use play::Playback;
pub use pose::{Moment, Orbit, Pinhole, Pose, Position, Stage};
pub use worlds::Worlds;

use crate::camera::{Action, Rig, Run, Stance};
use crate::error::{Location, Result, Warning};
use crate::geo::LonLat;
use crate::render::{Backend, Passes, Picture, Renderer};
use crate::scene::{Scene, Script, Step};
use crate::sky::Zone;
use crate::world::World;
use crate::world::query::Space;

/// How a [`Viewer`] does its work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// What draws the pictures.
    pub backend: Backend,
    /// The memory that all caches share. It changes speed, never results.
    pub cache_bytes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { backend: Backend::Cpu, cache_bytes: 512 << 20 }
    }
}

impl Options {
    /// Loads a scene's data, with the world's share of the cache.
    #[doc(hidden)]
    pub fn load_world(&self, scene: &Scene) -> Result<Arc<World>> {
        if scene.sky.zone.is_none() {
            Zone::prepare();
        }
        World::load(&scene.world, self.cache_bytes / 8 * 3).map(Arc::new)
    }
}

/// A scene with its data loaded, and a camera and a clock that steps move.
pub struct Viewer {
    stage: Stage,
    options: Options,
    rig: Rig,
    day: Day,
    now: Moment,
    /// Made for the first picture, so that poses alone never start a GPU.
    renderer: Option<Renderer>,
    warnings: Vec<Warning>,
    /// The warnings about the ground that have been given.
    said: BTreeSet<String>,
    shows_credit: bool,
}

impl Viewer {
    /// Loads a scene's data, and puts the camera at its view.
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::with_options(scene, Options::default())
    }

    /// As [`Viewer::new`], with a chosen back end and cache.
    pub fn with_options(scene: &Scene, options: Options) -> Result<Self> {
        Self::with_world(options.load_world(scene)?, scene, options)
    }

    /// A viewer of data that is already loaded.
    #[doc(hidden)]
    pub fn with_world(world: Arc<World>, scene: &Scene, options: Options) -> Result<Self> {
        scene.view.places().try_for_each(|place| check_reach(world.frame(), place.lonlat, &place.typed))?;
        let places: Vec<_> = scene.view.places().map(|place| place.lonlat).chain([world.frame().origin()]).collect();
        let day = Day::new(&scene.sky, &places)?;
        let space = Arc::new(Space::new(world.clone(), options.cache_bytes / 8));
        let aspect = f64::from(scene.size.width) / f64::from(scene.size.height);
        let mut rig = Rig::new(space.clone(), &scene.view, scene.collide, aspect);
        let (stance, locomotion, collided) = (rig.stance(), rig.locomotion(), rig.take_collided());
        let now = Moment { frame: 0, time_s: 0.0, stance, locomotion, collided, light: day.light };
        let mut warnings = world.warnings();
        warnings.extend(rig.take_warnings());
        warnings.extend(doubts(scene, &world));
        let shows_credit = scene.attribution.unwrap_or(true);
        let stage = Stage { space, size: scene.size, quality: scene.quality };
        let mut viewer =
            Self { stage, options, rig, day, now, renderer: None, warnings, said: BTreeSet::new(), shows_credit };
        viewer.check_footing();
        world.terrain().check().map(|()| viewer)
    }

    /// Runs one step to its end. After an error, nothing has changed.
    pub fn step(&mut self, step: &Step) -> Result<Pose> {
        self.step_then(step, |viewer| Ok(viewer.pose()))
    }

    /// Runs a script, and calls `frame` at each of its frames. The whole script is checked before the first.
    pub fn play(&mut self, script: &Script, mut frame: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut playback = self.playback(script)?;
        while playback.next().is_some() {
            playback.viewer().world().terrain().check()?;
            frame(playback.viewer())?;
        }
        Ok(())
    }

    /// Where the camera is now, and what the sky is like.
    pub fn pose(&self) -> Pose {
        self.stage.pose(&self.now)
    }

    /// What the renderer is asked for now.
    #[doc(hidden)]
    pub fn shot(&self) -> crate::render::Shot {
        self.stage.shot(&self.now)
    }

    /// Draws what the camera sees now. The data's credit is not drawn on it: see [`Viewer::credit`].
    pub fn render(&mut self) -> Result<Picture> {
        let shot = self.shot();
        let picture = self.renderer()?.render(&shot)?;
        self.world().terrain().check().map(|()| picture)
    }

    /// Depth, ids and normals for what the camera sees now.
    pub fn passes(&mut self) -> Result<Passes> {
        let shot = self.shot();
        let passes = self.renderer()?.passes(&shot)?;
        self.world().terrain().check().map(|()| passes)
    }

    /// Whom a published picture must credit for the data; empty if nobody.
    pub fn credit(&self) -> String {
        self.world().credit()
    }

    /// What was skipped, repaired or guessed since this was last called.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }

    /// Runs a step and then `after`. If either fails, the camera and the clock are as they were.
    #[doc(hidden)]
    pub fn step_then<T>(&mut self, step: &Step, after: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let day = self.check_step(step, &self.day)?;
        let before = (self.rig.clone(), std::mem::replace(&mut self.day, day), self.now);
        let stance = Run::start(&mut self.rig, &step.camera).advance(&mut self.rig, step.camera.seconds);
        self.arrive(self.now.frame + 1, self.now.time_s + step.camera.seconds, stance, self.day.light);
        let result = self.world().terrain().check().and_then(|()| after(self));
        if result.is_err() {
            (self.rig, self.day, self.now) = before;
        }
        result
    }

    /// The moments of a script, for a pipeline to draw with a renderer of its own.
    #[doc(hidden)]
    pub fn playback<'a>(&'a mut self, script: &'a Script) -> Result<Playback<'a>> {
        Playback::new(self, script)
    }

    #[doc(hidden)]
    pub fn new_renderer(&self) -> Result<Renderer> {
        Renderer::new(self.world().clone(), self.options.backend, self.options.cache_bytes / 2)
    }

    #[doc(hidden)]
    pub fn shows_credit(&self) -> bool {
        self.shows_credit
    }

    #[doc(hidden)]
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    #[doc(hidden)]
    pub fn space(&self) -> &Space {
        &self.stage.space
    }

    #[doc(hidden)]
    pub fn world(&self) -> &Arc<World> {
        self.stage.space.world()
    }

    fn renderer(&mut self) -> Result<&mut Renderer> {
        let renderer = self.renderer.take().map_or_else(|| self.new_renderer(), Ok)?;
        Ok(self.renderer.insert(renderer))
    }

    /// The day that a step would end on, if nothing is wrong with it.
    fn check_step(&self, step: &Step, day: &Day) -> Result<Day> {
        step.camera.places().into_iter().try_for_each(|place| self.check_place(place.lonlat, &place.typed))?;
        if let Action::Follow(follow) = &step.camera.action {
            follow.track.iter().try_for_each(|&place| self.check_place(place, &step.camera.typed))?;
        }
        step.sky.as_ref().map_or_else(|| Ok(day.clone()), |keys| day.with(keys))
    }

    fn check_place(&self, place: LonLat, typed: &Location) -> Result<()> {
        check_reach(self.world().frame(), place, typed)
    }

    fn arrive(&mut self, frame: u64, time_s: f64, stance: Stance, light: Light) {
        // A first frame that has not moved is still where collision put it.
        let collided = self.rig.take_collided() || (frame == 0 && self.now.collided && stance == self.now.stance);
        self.now = Moment { frame, time_s, stance, locomotion: self.rig.locomotion(), collided, light };
        self.warnings.extend(self.rig.take_warnings());
        self.check_footing();
    }

    /// Warns, once for each tile, if the camera stands on ground that was never measured.
    fn check_footing(&mut self) {
        let (world, stance) = (self.stage.space.world(), self.now.stance);
        // A camera that looks at the data from beyond its edge has nothing to be warned of.
        let warning = world.camera_warning(stance.target().unwrap_or(stance.eye).truncate());
        self.warnings.extend(warning.filter(|warning| self.said.insert(warning.message.clone())));
    }
}
