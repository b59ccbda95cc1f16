//! Shading, written once over lanes: from a fragment's surface and depth to its colour.

mod clouds;
mod color;
mod face;
mod ground;
mod light;
pub mod resolve;
mod roof;
mod shadow;
mod sky;
mod tree;
pub mod truth;
pub mod vertex;
mod wall;
mod water;

use resolve::{Fragment, SPOT_QUARTERS_SHIFT, SPOT_Y_SHIFT};

use super::layout::{Banks, EnvironmentLanes, ProjectionLanes, class};
use crate::lanes::{F, Lanes, M, U, V3, mergeable, when};

#[derive(Clone, Copy)]
pub struct Shader<'a, L> {
    l: L,
    banks: Banks<'a>,
    lens: ProjectionLanes<'a, L>,
    env: EnvironmentLanes<'a, L>,
}

/// What a fragment shows, rebuilt from its depth.
#[derive(Clone, Copy)]
struct Point<L: Lanes> {
    /// From the eye.
    position: V3<L>,
    /// Unit, from the eye towards the point.
    view: V3<L>,
    distance_m: F<L>,
    /// Along the view axis.
    depth_m: F<L>,
    pixel_m: F<L>,
    up: V3<L>,
}

mergeable! {
    struct Material {
        albedo: V3<L>,
        normal: V3<L>,
        /// The share of the sky's light that arrives.
        openness: F<L>,
        glow: V3<L>,
        /// The share of the pixel that is glass or water, and that part's reflectance square on.
        mirror: F<L>,
        reflectance: V3<L>,
        roughness: F<L>,
        /// The sine of the elevation below which a mirror shows its surroundings, not the sky.
        skyline_sin: F<L>,
        /// How far to step out before looking for shadows: along the normal in blurs, and towards the sun.
        shadow_lift: F<L>,
        shadow_reach_m: F<L>,
    }
}

impl<L: Lanes> Material<L> {
    #[inline(always)]
    fn matte(albedo: V3<L>, normal: V3<L>, openness: F<L>) -> Self {
        let zero = openness.0.f(0.0);
        Self {
            albedo,
            normal,
            openness,
            glow: V3::splat(zero),
            mirror: zero,
            reflectance: V3::splat(zero),
            roughness: zero,
            skyline_sin: zero,
            shadow_lift: zero,
            shadow_reach_m: zero,
        }
    }
}

impl<'a, L: Lanes> Shader<'a, L> {
    #[inline(always)]
    pub fn new(l: L, banks: Banks<'a>) -> Self {
        Self { l, banks, lens: ProjectionLanes(l, banks.frame), env: EnvironmentLanes(l, banks.frame) }
    }

    /// Eight-bit sRGB times the quarters covered, at ten bits a channel, so that a pixel's fragments simply add.
    /// The fragment's spot counts from the pixel at `left_px`, `top_px`.
    #[inline(always)]
    pub fn color(self, fragment: Fragment<L>, left_px: F<L>, top_px: F<L>) -> U<L> {
        let (point, x_px, y_px) = self.locate(fragment, left_px, top_px);
        let (class, record) = (fragment.surface >> class::SHIFT, fragment.surface & class::RECORD);
        let solid = !class.equals(class::SKY);

        let black = self.l.v3([0.0; 3]);
        let mut material = Material::matte(black, black, self.l.f(0.0));
        material = when!(class.equals(class::GROUND), material, self.ground(&point, record));
        material = when!(class.equals(class::WALL), material, self.wall(&point, record));
        material = when!(class.equals(class::ROOF), material, self.roof(&point, record));
        material = when!(class.equals(class::TREE), material, self.tree(&point, record));

        // One look at the sky serves both those who see it and those who mirror it.
        let mirrors = material.mirror.gt(0.0);
        let reflected = point.view - material.normal * (point.view.dot(material.normal) * 2.0);
        let sky = when!(mirrors | !solid, black, self.sky(reflected, !solid | class.equals(class::GROUND), !solid));
        let radiance = when!(solid, sky, self.lit(&point, &material, reflected, sky));
        color::encode(color::tone_map(radiance), x_px, y_px) * (fragment.spot >> SPOT_QUARTERS_SHIFT)
    }

    #[inline(always)]
    fn locate(self, fragment: Fragment<L>, left_px: F<L>, top_px: F<L>) -> (Point<L>, F<L>, F<L>) {
        let lens = self.lens;
        let x_px = left_px + fragment.spot.field(0, SPOT_Y_SHIFT) * 0.125;
        let y_px = top_px + fragment.spot.field(SPOT_Y_SHIFT, SPOT_Y_SHIFT) * 0.125;
        let across = lens.right() * ((x_px - lens.centre_x_px()) * lens.per_focal_px())
            + lens.down() * ((y_px - lens.centre_y_px()) * lens.per_focal_px());
        let ray = lens.forward() + across * lens.perspective();
        // The sky's depth is 0, which must not make infinities.
        let depth = fragment.depth.max(1e-12);
        let depth_m =
            (lens.depth_offset() - depth * lens.parallel()) / (depth * lens.perspective() - lens.depth_slope());
        let position = ray * depth_m + across * lens.parallel();
        let stretch = ray.length();
        let distance_m = depth_m * stretch;
        let (view, pixel_m, up) = (ray * (1.0 / stretch), lens.pixel_m(distance_m), lens.up_at(position));
        (Point { position, view, distance_m, depth_m, pixel_m, up }, x_px, y_px)
    }

    /// False in drafts.
    #[inline(always)]
    fn detailed(self) -> M<L> {
        self.env.detailed().gt(0.0)
    }
}

impl<L: Lanes> Point<L> {
    /// A pixel's extent along a direction in a surface, which grows as the surface turns edge on.
    #[inline(always)]
    fn pixel_along_m(&self, direction: V3<L>, per_facing: F<L>) -> F<L> {
        self.pixel_m * ((self.view.dot(direction) * per_facing).squared() + 1.0).sqrt()
    }

    /// The reciprocal of the cosine between the view and a normal.
    #[inline(always)]
    fn per_facing(&self, normal: V3<L>) -> F<L> {
        1.0 / self.view.dot(normal).abs().max(0.02)
    }
}
