//! Frames: one plan, shading written once, and two back ends.

mod bounds;
mod canvas;
mod cpu;
mod gpu;
mod layout;
mod pack;
mod plan;
mod raster;
mod shade;
mod shot;
mod stages;
mod store;

use std::sync::Arc;

use canvas::{Canvas, ColorCanvas, TruthCanvas};
use gpu::{Gpu, Readback};
use layout::Rect;
pub use layout::{POSTS_FADE_M, ROCKS_FADE, TREES_FADE_M};
use plan::{Output, Planner};
use rayon::prelude::*;
pub use shot::*;
pub use stages::{Effect, Stages};

use crate::error::Result;
use crate::lanes::InstructionSet;
use crate::world::World;

/// Larger pictures are rendered in regions of this many tiles each way, which bounds what must be resident at once.
const REGION_TILES: [u32; 2] = [16, 20];

pub struct Renderer {
    planner: Planner,
    simd: InstructionSet,
    gpu: Option<Gpu>,
    region_tiles: [u32; 2],
}

/// A picture that may still be on the GPU.
pub struct Pending {
    picture: Picture,
    scale: u32,
    simd: InstructionSet,
    last_region: Option<Readback>,
}

impl Pending {
    pub fn map(&self) -> MapCounts {
        self.picture.map
    }

    pub fn wait(mut self) -> Result<Picture> {
        if let Some(readback) = self.last_region {
            self.picture.rgb.resize(3 * self.picture.width as usize * self.picture.height as usize, 0);
            readback.wait(&ColorCanvas::new(&mut self.picture.rgb, self.picture.width, self.scale, self.simd))?;
        }
        Ok(self.picture)
    }
}

impl Renderer {
    /// Runs on the widest instruction set that `FACETT_SIMD` allows.
    pub fn new(world: Arc<World>, backend: Backend, cache_bytes: usize) -> Result<Self> {
        Self::with_instruction_set(world, backend, cache_bytes, InstructionSet::from_env()?)
    }

    pub fn with_instruction_set(
        world: Arc<World>,
        backend: Backend,
        cache_bytes: usize,
        simd: InstructionSet,
    ) -> Result<Self> {
        let gpu = (backend == Backend::Gpu).then(Gpu::new).transpose()?;
        // A surface's id can point this far into a bank; the device's limit leaves room for gaps between entries.
        let limit = gpu.as_ref().map_or(u64::MAX, |gpu| gpu.bank_bytes() / 3 * 2).min(320 << 20) as usize;
        let planner = Planner::new(world, simd, (cache_bytes / 5 * 2).min(limit));
        Ok(Self { planner, simd, gpu, region_tiles: REGION_TILES })
    }

    /// Renders in regions of this many tiles each way, which changes no pixel.
    #[must_use]
    pub fn with_region_tiles(self, region_tiles: [u32; 2]) -> Self {
        Self { region_tiles, ..self }
    }

    /// Starts a picture. Another thread may wait for it while this one starts the next.
    pub fn submit(&mut self, shot: &Shot) -> Result<Pending> {
        let View { width, height, .. } = shot.view;
        let scale = if shot.quality == Quality::High { 2 } else { 1 };
        let sampled = Shot { view: View { width: width * scale, height: height * scale, ..shot.view }, ..*shot };
        let output = Output::Color { multisampled: shot.quality != Quality::Draft };
        // A picture that the GPU makes in one go gets its memory on the thread that waits for it.
        let deferred = self.gpu.is_some() && self.regions(&sampled.view).count() == 1;
        let mut rgb = if deferred {
            Vec::new()
        } else {
            rayon::iter::repeat_n(0, 3 * width as usize * height as usize).with_min_len(1 << 18).collect()
        };
        let (map, last_region) = self.draw(&sampled, output, &ColorCanvas::new(&mut rgb, width, scale, self.simd))?;
        Ok(Pending { picture: Picture { width, height, rgb, map }, scale, simd: self.simd, last_region })
    }

    pub fn render(&mut self, shot: &Shot) -> Result<Picture> {
        self.submit(shot)?.wait()
    }

    pub fn passes(&mut self, shot: &Shot) -> Result<Passes> {
        let canvas = TruthCanvas::new(shot.view.width, shot.view.height);
        let (_, last_region) = self.draw(shot, Output::Truth, &canvas)?;
        last_region.map_or(Ok(()), |readback| readback.wait(&canvas))?;
        Ok(canvas.finish())
    }

    fn regions(&self, view: &View) -> impl Iterator<Item = Rect> + use<> {
        let [across, down] = self.region_tiles;
        Rect::sized(view.width, view.height).split(across * raster::TILE_WIDTH as u32, down * cpu::TILE_HEIGHT as u32)
    }

    fn draw(&mut self, shot: &Shot, output: Output, canvas: &dyn Canvas) -> Result<(MapCounts, Option<Readback>)> {
        let (mut map, mut in_flight) = (MapCounts::default(), None);
        // From inside the pool, each parallel step starts at once instead of waking a worker and sleeping on it.
        rayon::scope(|_| {
            for region in self.regions(&shot.view) {
                let plan = self.planner.plan(shot, output, region);
                map.vertices += plan.map.vertices;
                map.triangles += plan.map.triangles;
                map.buildings += plan.map.buildings;
                let Some(gpu) = &mut self.gpu else {
                    cpu::draw(self.simd, &plan, self.planner.banks(&plan), canvas);
                    continue;
                };
                in_flight
                    .replace(gpu.submit(&self.planner, &plan)?)
                    .map_or(Ok(()), |earlier: Readback| earlier.wait(canvas))?;
            }
            self.planner.world().terrain().check()
        })?;
        Ok((map, in_flight))
    }
}
