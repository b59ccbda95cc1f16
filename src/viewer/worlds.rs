//! Lets scenes that name the same data share one loaded world, and its renderer.

use std::sync::Arc;

use super::{Options, Viewer};
use crate::error::Result;
use crate::render::Renderer;
use crate::scene::Scene;
use crate::world::{World, WorldSpec};

/// Holds one world at a time, so that a batch takes no more memory than its largest scene.
pub struct Worlds {
    options: Options,
    loaded: Option<(WorldSpec, Arc<World>)>,
    renderer: Option<Renderer>,
}

impl Worlds {
    pub fn new(options: Options) -> Self {
        Self { options, loaded: None, renderer: None }
    }

    /// The items, with those whose scenes name the same data brought together.
    pub fn grouped<T>(items: impl IntoIterator<Item = T>, scene: impl Fn(&T) -> &Scene) -> impl Iterator<Item = T> {
        let mut groups: Vec<Vec<T>> = Vec::new();
        for item in items {
            match groups.iter_mut().find(|group| is_same_data(&scene(&group[0]).world, &scene(&item).world)) {
                Some(group) => group.push(item),
                None => groups.push(vec![item]),
            }
        }
        groups.into_iter().flatten()
    }

    /// The viewer is the one that the scene would get if it were loaded alone.
    pub fn with_viewer<T>(&mut self, scene: &Scene, work: impl FnOnce(&mut Viewer) -> Result<T>) -> Result<T> {
        let world = match self.loaded.take().filter(|(spec, world)| serves(spec, world, &scene.world)) {
            Some(loaded) => loaded,
            None => {
                self.renderer = None;
                (scene.world.clone(), self.options.load_world(scene)?)
            }
        };
        let mut viewer = Viewer::with_world(self.loaded.insert(world).1.clone(), scene, self.options)?;
        viewer.renderer = self.renderer.take();
        let result = work(&mut viewer);
        self.renderer = viewer.renderer;
        result
    }
}

fn is_same_data(a: &WorldSpec, b: &WorldSpec) -> bool {
    *a == WorldSpec { focus: a.focus, ..b.clone() }
}

fn serves(loaded: &WorldSpec, world: &World, wanted: &WorldSpec) -> bool {
    // With little or no data the frame is centred on the camera, and then each camera needs its own.
    let is_centred_on_data =
        !world.city().buildings.is_empty() || loaded.focus.is_some_and(|focus| focus != world.frame().origin());
    // A tile that failed to load for one scene may be out of another's sight.
    is_same_data(loaded, wanted)
        && (is_centred_on_data || loaded.focus == wanted.focus)
        && world.terrain().check().is_ok()
}
