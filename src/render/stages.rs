//! One frame held apart, so that benchmarks can time each of its stages alone.

use std::mem::offset_of;

use super::Renderer;
use super::cpu::{Workspace, tiles};
use super::layout::{ENVIRONMENT, Environment, Rect};
use super::plan::{Output, Plan};
use super::shot::Shot;

#[derive(Debug, Clone, Copy)]
pub enum Effect {
    Shadows,
    /// Facades, roofs, ripples, grain and occlusion on walls.
    Materials,
    /// Of the shores, in water.
    Reflections,
    /// Of the buildings, in near curtain walls.
    Mirrors,
    /// The relief of the city past the edge of its data.
    Outskirts,
    /// At the rim of the DEMs.
    Mist,
    /// About the nearest street lamps.
    Halos,
}

pub struct Stages<'a> {
    renderer: &'a mut Renderer,
    shot: Shot,
    plan: Plan,
    tiles: Vec<(Rect, Vec<u64>, Workspace)>,
}

fn plan(renderer: &mut Renderer, shot: &Shot) -> Plan {
    renderer.planner.plan(shot, Output::Color { multisampled: true }, Rect::sized(shot.view.width, shot.view.height))
}

impl<'a> Stages<'a> {
    pub fn new(renderer: &'a mut Renderer, shot: Shot) -> Self {
        let plan = plan(renderer, &shot);
        let tiles = tiles(&plan).into_iter().map(|(rect, order)| (rect, order, Workspace::new())).collect();
        let mut stages = Self { renderer, shot, plan, tiles };
        stages.rasterise();
        stages
    }

    pub fn turn_off(&mut self, effect: Effect) {
        let switch = match effect {
            Effect::Shadows => return self.plan.items.iter_mut().for_each(|placed| placed.shaded = [false; 2]),
            Effect::Materials => offset_of!(Environment, detailed),
            Effect::Reflections => offset_of!(Environment, reflections),
            Effect::Mirrors => offset_of!(Environment, mirror_columns),
            Effect::Outskirts => offset_of!(Environment, tallest_m),
            Effect::Mist => offset_of!(Environment, rim_haze),
            Effect::Halos => offset_of!(Environment, halo_count),
        };
        self.plan.frame[ENVIRONMENT + switch / 4] = 0;
    }

    /// With every cache warm.
    pub fn plan(&mut self) {
        self.plan = plan(self.renderer, &self.shot);
    }

    pub fn rasterise(&mut self) {
        for (rect, order, space) in &mut self.tiles {
            space.rasterise(self.renderer.simd, &self.plan, self.renderer.planner.banks(&self.plan), *rect, order);
        }
    }

    /// Resolving included.
    pub fn shade(&mut self) {
        for (rect, order, space) in &mut self.tiles {
            space.shade(self.renderer.simd, &self.plan, self.renderer.planner.banks(&self.plan), *rect, order);
        }
    }
}
