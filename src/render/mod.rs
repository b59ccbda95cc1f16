//! Frames: one plan, shading written once, and two back ends.
#![allow(unused_variables)]

mod shot;

use std::sync::Arc;

pub use shot::*;

use crate::error::Result;
use crate::world::World;

pub struct Renderer {}

/// A picture that may still be on the GPU.
pub struct Pending(Picture);

impl Pending {
    pub fn map(&self) -> MapCounts {
        self.0.map
    }

    pub fn wait(self) -> Result<Picture> {
        Ok(self.0)
    }
}

impl Renderer {
    pub fn new(world: Arc<World>, backend: Backend, cache_bytes: usize) -> Result<Self> {
        todo!()
    }

    /// Starts a picture. Another thread may wait for it while this one starts the next.
    pub fn submit(&mut self, shot: &Shot) -> Result<Pending> {
        todo!()
    }

    pub fn render(&mut self, shot: &Shot) -> Result<Picture> {
        self.submit(shot)?.wait()
    }

    pub fn passes(&mut self, shot: &Shot) -> Result<Passes> {
        todo!()
    }
}
