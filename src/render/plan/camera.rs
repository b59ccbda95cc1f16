//! A shot's view, as the plan needs it: a projection, a volume for each region, and pixel sizes.

use glam::DVec3;

use crate::geo::{EARTH_RADIUS_M, Frame};
use crate::render::bounds::{Bounds, Volume};
use crate::render::layout::{Projection, Rect};
use crate::render::shot::{Lens, View};

/// How far past the sea's horizon the ground is drawn: where a mountain of 3,000 m sinks from sight.
const MOUNTAIN_REACH_M: f64 = 200_000.0;
/// Enough to outweigh the snapping of vertices, and a twentieth of a pixel at 1080p.
const RANK_BIAS: f32 = 4e-5;

pub struct Camera {
    pub view: View,
    /// The eye in the world frame.
    pub place: DVec3,
    pub projection: Projection,
    /// Nothing farther off is drawn.
    pub reach_m: f64,
    focal_px: f64,
}

/// A projection with nothing but its place and axes filled in.
pub fn looking(eye: DVec3, zenith: DVec3, [right, down, forward]: [DVec3; 3], focal_px: f64) -> Projection {
    Projection {
        eye_whole: eye.round().as_vec3(),
        eye_rest: (eye - eye.round()).as_vec3(),
        zenith: zenith.as_vec3(),
        right: right.as_vec3(),
        down: down.as_vec3(),
        forward: forward.as_vec3(),
        focal_px: focal_px as f32,
        per_focal_px: (1.0 / focal_px) as f32,
        ..Projection::default()
    }
}

/// The distance to the horizon from this high above it.
pub fn horizon_m(height_m: f64) -> f64 {
    let height_m = height_m.max(0.0);
    (height_m * (2.0 * EARTH_RADIUS_M + height_m)).sqrt()
}

impl Camera {
    /// `ranked` settles fights between solids in one plane, at the price of exact depths.
    pub fn new(frame: &Frame, view: View, ranked: bool) -> Self {
        let (place, focal_px) = (frame.from_render(view.eye), view.focal_px());
        let zenith = frame.axes(place.truncate()).up;
        let base = Projection {
            nearest_depth: 1.0,
            centre_x_px: view.width as f32 / 2.0,
            centre_y_px: view.height as f32 / 2.0,
            ..looking(view.eye, zenith, [view.right, -view.up, view.forward], focal_px)
        };
        let (reach_m, mut projection) = match view.lens {
            Lens::Perspective { .. } => (
                horizon_m(place.z) + MOUNTAIN_REACH_M,
                Projection { perspective: 1.0, depth_offset: View::NEAR_M as f32, rank_bias: RANK_BIAS, ..base },
            ),
            Lens::Parallel { height_m } => {
                // Every page is as fine as the nearest, so the view ends soon after its top edge meets the lowest land.
                let descent = (-view.forward.dot(zenith)).max(0.1);
                let reach_m = (place.z.abs() + 1000.0 + height_m * f64::from(1 + view.width / view.height)) / descent;
                let rank_bias = (0.05 / focal_px / reach_m).max(5e-7) as f32;
                (
                    reach_m,
                    Projection {
                        parallel: 1.0,
                        depth_offset: 1.0,
                        depth_slope: (-1.0 / reach_m) as f32,
                        rank_bias,
                        ..base
                    },
                )
            }
        };
        projection.rank_bias *= f32::from(ranked);
        Self { view, place, projection, reach_m, focal_px }
    }

    /// What shading calls `pixel_m`.
    pub fn pixel_m(&self, distance_m: f64) -> f64 {
        (distance_m * f64::from(self.projection.perspective) + f64::from(self.projection.parallel)) / self.focal_px
    }

    /// The size of a pixel at the nearest point of a box.
    pub fn finest_pixel_m(&self, bounds: &Bounds) -> f64 {
        self.pixel_m(bounds.distance_m(self.view.eye))
    }

    pub fn volume(&self, region: Rect) -> Volume {
        let (left, right) = (f64::from(region.left) - 1.0, f64::from(region.right) + 1.0);
        let (top, bottom) = (f64::from(region.top) - 1.0, f64::from(region.bottom) + 1.0);
        let View { eye, right: x_axis, up, forward, .. } = self.view;
        let side = |x_px: f64, y_px: f64, along: DVec3| {
            let (origin, direction) = self.view.ray(x_px, y_px);
            (direction.cross(along), origin)
        };
        Volume::new([
            side(left, top, up),
            side(right, top, -up),
            side(left, top, x_axis),
            side(left, bottom, -x_axis),
            (forward, eye),
            (-forward, eye + forward * self.reach_m),
        ])
    }
}
