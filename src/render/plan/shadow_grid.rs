//! The fixed grid of shadow pages across the sun's rays, and which of its pages a view can sample.

use std::f64::consts::GOLDEN_RATIO;

use glam::{DVec2, DVec3};

use super::camera::Camera;
use crate::geo::EARTH_RADIUS_M;
use crate::lanes::{Lanes, Scalar};
use crate::render::bounds::{Bounds, Volume};
use crate::render::layout::{
    Casters, SHADOW_CORE, SHADOW_LEVEL_COUNT, SHADOW_LEVEL_OF_A_METRE, SHADOW_PAGE, grazing_blur,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShadowKey {
    pub casters: Casters,
    pub level: u8,
    pub y: i32,
    pub x: i32,
}

pub fn texel_m(level: u8) -> f64 {
    f64::from(1u32 << level) / f64::from(1 << SHADOW_LEVEL_OF_A_METRE)
}

pub fn page_m(level: u8) -> f64 {
    texel_m(level) * SHADOW_CORE as f64
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShadowGrid {
    pub sun: DVec3,
    /// Right and down, for each set of casters.
    axes: [[DVec3; 2]; 2],
}

impl ShadowGrid {
    pub fn new(sun: DVec3) -> Self {
        let right = DVec3::Y.cross(sun).normalize_or(DVec3::X);
        let down = right.cross(sun);
        // A ridge that ran along a row or a diagonal of texels would cast long steps. Most are near level, so the
        // terrain's rows climb by the golden ratio. They are also mirrored, to swap the sides that are culled.
        let [sin, cos] = DVec2::new(1.0, GOLDEN_RATIO).normalize().to_array();
        Self { sun, axes: [[right, down], [down * sin - right * cos, down * cos + right * sin]] }
    }

    /// Right, down and forward, as the sun sees these casters.
    pub fn axes(&self, casters: Casters) -> [DVec3; 3] {
        let [right, down] = self.axes[casters as usize];
        [right, down, -self.sun]
    }

    /// How far a box reaches from its centre, across the rays.
    pub fn reach_m(&self, casters: Casters, bounds: &Bounds) -> DVec2 {
        self.axes[casters as usize].map(|axis| bounds.reach_m(axis)).into()
    }

    pub fn across(&self, casters: Casters, point: DVec3) -> DVec2 {
        let [right, down, _] = self.axes(casters);
        DVec2::new(right.dot(point), down.dot(point))
    }

    /// A point on the ray through the page's middle.
    pub fn middle(&self, key: ShadowKey) -> DVec3 {
        let [right, down, _] = self.axes(key.casters);
        (right * (f64::from(key.x) + 0.5) + down * (f64::from(key.y) + 0.5)) * page_m(key.level)
    }

    /// All that can cast a shadow on the page.
    pub fn column(&self, key: ShadowKey) -> Volume {
        let (middle, half_m) = (self.middle(key), texel_m(key.level) * SHADOW_PAGE as f64 / 2.0);
        let [right, down, _] = self.axes(key.casters);
        Volume::new([right, -right, down, -down].map(|inward| (inward, middle - inward * half_m)))
    }
}

/// Finds the pages that shading may read for anything in a box.
pub struct Receivers<'a> {
    pub grid: ShadowGrid,
    pub camera: &'a Camera,
    pub volume: &'a Volume,
    pub least_blur_m: f64,
}

impl Receivers<'_> {
    /// If it may be `grazed`, its blur follows [`grazing_blur`].
    pub fn pages(&self, casters: Casters, bounds: Bounds, grazed: bool) -> Vec<ShadowKey> {
        let mut keys = Vec::new();
        self.mark(casters, bounds, grazed, &mut keys);
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn mark(&self, casters: Casters, bounds: Bounds, grazed: bool, keys: &mut Vec<ShadowKey>) {
        if !self.volume.touches(&bounds) {
            return;
        }
        let nearest_m = bounds.distance_m(self.camera.view.eye);
        let finest = self.level(casters, self.camera.pixel_m(nearest_m * 0.998));
        if bounds.half_m.max_element() * 2.0 > page_m(finest) {
            return bounds.halves().into_iter().for_each(|half| self.mark(casters, half, grazed, keys));
        }
        let farthest_m = bounds.centre.distance(self.camera.view.eye) + bounds.half_m.length();
        let centre = self.grid.across(casters, bounds.centre);
        let reach = self.grid.reach_m(casters, &bounds);
        let blur = if grazed { self.greatest_blur(&bounds, farthest_m) } else { 1.0 };
        for level in finest..=self.level(casters, self.camera.pixel_m(farthest_m * 1.002) * blur) {
            // Shading steps off its surface by at most 2.2 texels.
            let reach = reach + 2.25 * texel_m(level);
            let [first, last] = [centre - reach, centre + reach].map(|end| (end / page_m(level)).floor().as_ivec2());
            for y in first.y..=last.y {
                keys.extend((first.x..=last.x).map(|x| ShadowKey { casters, level, x, y }));
            }
        }
    }

    fn greatest_blur(&self, bounds: &Bounds, farthest_m: f64) -> f64 {
        let (view, lens) = (&self.camera.view, &self.camera.projection);
        let up = lens.zenith.as_dvec3();
        let facing = if lens.perspective > 0.0 {
            ((bounds.centre - view.eye).dot(up).abs() - bounds.reach_m(up)) / farthest_m
        } else {
            view.forward.dot(up).abs()
        };
        // The vertical there leans away from the eye's.
        let facing = (facing - farthest_m / EARTH_RADIUS_M).max(0.01) * 0.998;
        grazing_blur(Scalar.f(1.0 / facing as f32), Scalar.f(self.camera.finest_pixel_m(bounds) as f32 * 0.998))
            .1
            .into()
    }

    /// As `shade::shadow` chooses it.
    fn level(&self, casters: Casters, pixel_m: f64) -> u8 {
        let (blur_px, least_m) = casters.blur();
        let blur_m = (pixel_m * f64::from(blur_px)).max(self.least_blur_m).max(least_m.into());
        (libm::ilogb(blur_m) + SHADOW_LEVEL_OF_A_METRE).clamp(0, SHADOW_LEVEL_COUNT as i32 - 1) as u8
    }
}
