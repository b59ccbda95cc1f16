//! The ground where no single DEM decides: between tiles, in voids, at the edge of a finer DEM and past all of them.
//!
//! Layers are laid from coarse to fine. Each is exact wherever it has measurements, and fades outside them:
//! quickly over other ground, and slowly over nothing.

use glam::DVec2;

use super::grid::Ground;
use super::mosaic::{EASE_M, Layer};
use super::sampler::{Hit, Sampler, holds};
use crate::geo::{LonLat, wrap_deg};

/// An edge's heights are carried outwards ever more blurred, or each of its bumps would become a long ridge.
pub const BLUR_PER_DISTANCE: f64 = 0.5;
/// The greatest depth in a void that a grid can hold.
const DEEPEST_VOID: f64 = 255.0;

/// The ground so far.
struct Stack {
    ground: Ground,
    /// From 0 to 1: how far it is real ground that a finer layer can give way to.
    support: f64,
}

impl Stack {
    /// Covers it by the share `alone` where it is nothing, and `over` where it is ground.
    fn lay(&mut self, ground: Ground, alone: f64, over: f64) {
        self.ground = self.ground.lerp(ground, alone + (over - alone) * self.support);
        self.support += (1.0 - self.support) * over;
    }
}

pub fn ground(sampler: &mut Sampler, near: &[usize], place: LonLat) -> Ground {
    let layers = sampler.layers;
    let within_reach = near.iter().filter(|&&layer| holds(&layers[layer].eased_bbox, place));
    let hits: Vec<Hit> = within_reach.filter_map(|&layer| sampler.locate(layer, place)).collect();
    let mut stack = Stack { ground: sampler.made_up(place), support: sampler.procedural.map_or(0.0, |_| 1.0) };
    if sampler.procedural.is_none() && !hits.iter().any(Hit::is_inside) {
        stack.ground.sea = sea_beyond(sampler, place);
    }
    for rank in hits.chunk_by(|a, b| layers[a.layer].rank == layers[b.layer].rank).rev() {
        if !rank.iter().any(Hit::is_inside) {
            lay_surroundings(sampler, rank, &mut stack);
            lay_seam(sampler, rank, &mut stack);
        }
        for hit in rank.iter().rev().filter(|hit| hit.is_inside()) {
            let ground = sampler.read(hit, sampler.spacing_m);
            stack.lay(ground, 1.0, opacity(&layers[hit.layer], &ground));
        }
    }
    stack.ground
}

/// Within one sample of equally fine files. Between neighbours that do not repeat their edge this is bilinear.
fn lay_seam(sampler: &mut Sampler, hits: &[Hit], stack: &mut Stack) {
    let mut mean = Mean::default();
    for hit in hits.iter().filter(|hit| hit.outside.max_element() < 1.0) {
        mean.add(sampler.read(hit, sampler.spacing_m), (1.0 - hit.outside).element_product());
    }
    let share = mean.weight.min(1.0);
    stack.lay(mean.ground, share, share * opacity(&sampler.layers[hits[0].layer], &mean.ground));
}

/// Carries the nearest edges outwards, by Shepard's weights with Franke and Little's cut-off.
fn lay_surroundings(sampler: &mut Sampler, hits: &[Hit], stack: &mut Stack) {
    let layer = &sampler.layers[hits[0].layer];
    let layers = sampler.layers;
    let nearest_m = hits.iter().map(|hit| distance_m(&layers[hit.layer], hit)).fold(f64::INFINITY, f64::min);
    let past_m = (nearest_m - layer.spacing_m).max(0.0);
    let (alone, over) = (fade(past_m / EASE_M), fade(past_m / layer.blend_m));
    if over == 0.0 && (alone == 0.0 || stack.support == 1.0) {
        return;
    }
    let mut mean = Mean::default();
    for hit in hits {
        let closeness = nearest_m / distance_m(&layers[hit.layer], hit) - 0.5;
        if closeness > 0.0 {
            mean.add(blurred(sampler, hit, past_m), closeness * closeness);
        }
    }
    stack.lay(mean.ground, alone, over * opacity(layer, &mean.ground));
}

/// A sea at the nearest edge of the data goes on for ever.
fn sea_beyond(sampler: &mut Sampler, place: LonLat) -> f64 {
    let nearest_in = |layer: &Layer| {
        let (bbox, centre_lon) = (&layer.bbox, layer.bbox.centre().lon);
        let (reach, away) = (bbox.width_deg() / 2.0, wrap_deg(place.lon - centre_lon));
        let step = DVec2::new(away.clamp(-reach, reach) - away, place.lat.clamp(bbox.south, bbox.north) - place.lat);
        (step.length_squared(), LonLat::new(wrap_deg(place.lon + step.x), place.lat + step.y))
    };
    let nearest = sampler.layers.iter().map(nearest_in).enumerate().min_by(|a, b| a.1.0.total_cmp(&b.1.0));
    let edge = nearest.and_then(|(layer, (_, edge))| sampler.locate(layer, edge));
    edge.map_or(0.0, |hit| sampler.read(&hit, sampler.spacing_m.max(EASE_M * BLUR_PER_DISTANCE)).sea)
}

/// Mixes two levels, so that the blur grows with no step.
fn blurred(sampler: &mut Sampler, hit: &Hit, past_m: f64) -> Ground {
    let spacing_m = sampler.layers[hit.layer].spacing_m;
    let reduction = (past_m * BLUR_PER_DISTANCE / spacing_m).max(1.0);
    let finer = f64::from(1_u32 << (reduction as u32).ilog2());
    let [fine, coarse] =
        [finer, 2.0 * finer].map(|factor| sampler.read(hit, sampler.spacing_m.max(factor * spacing_m)));
    fine.lerp(coarse, reduction / finer - 1.0)
}

fn distance_m(layer: &Layer, hit: &Hit) -> f64 {
    (hit.outside * layer.cell_m).length()
}

/// Deep in a void, a layer gives way to the ground beneath.
fn opacity(layer: &Layer, ground: &Ground) -> f64 {
    fade(ground.void_depth / (layer.blend_m / layer.spacing_m).min(DEEPEST_VOID))
}

/// Falls smoothly from 1 at 0 to 0 at 1.
fn fade(share: f64) -> f64 {
    let rest = (1.0 - share).max(0.0);
    rest * rest * (3.0 - 2.0 * rest)
}

#[derive(Default)]
struct Mean {
    ground: Ground,
    weight: f64,
}

impl Mean {
    fn add(&mut self, ground: Ground, weight: f64) {
        self.weight += weight;
        self.ground = self.ground.lerp(ground, weight / self.weight);
    }
}
