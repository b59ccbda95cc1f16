//! From a cluster's vertex to the picture: the floating origin, the ground's morph and the instancing of trees.

use crate::geo::EARTH_RADIUS_M;
use crate::lanes::{F, Lanes, V3};
use crate::render::layout::{ProjectionLanes, class};

/// The last share of its range over which a ground page turns into its parent.
pub const MORPH_SHARE: f32 = 0.2;

/// Pixels right and down from the principal point, and depth, all before the division by w.
#[derive(Clone, Copy)]
pub struct Clip<L: Lanes> {
    pub x: F<L>,
    pub y: F<L>,
    pub depth: F<L>,
    pub w: F<L>,
}

impl<L: Lanes> ProjectionLanes<'_, L> {
    /// Positions are measured from the eye from here on.
    #[inline(always)]
    pub fn relative(self, render: V3<L>) -> V3<L> {
        render - self.eye_whole() - self.eye_rest()
    }

    #[inline(always)]
    pub fn up_at(self, position: V3<L>) -> V3<L> {
        position * (1.0 / EARTH_RADIUS_M as f32) + self.zenith()
    }

    /// The width of a pixel, seen square on. Detail follows distance, not depth, so that turning changes none.
    #[inline(always)]
    pub fn pixel_m(self, distance_m: F<L>) -> F<L> {
        (distance_m * self.perspective() + self.parallel()) * self.per_focal_px()
    }

    #[inline(always)]
    fn project(self, position: V3<L>) -> Clip<L> {
        let z = position.dot(self.forward());
        Clip {
            x: position.dot(self.right()) * self.focal_px(),
            y: position.dot(self.down()) * self.focal_px(),
            depth: self.depth_offset() + self.depth_slope() * z,
            w: z * self.perspective() + self.parallel(),
        }
    }
}

/// From 0, where a page is itself, to 1, where it is its parent (Strugar 2010, CDLOD).
#[inline(always)]
pub fn morph<L: Lanes>(pixel_m: F<L>, per_last_pixel_m: F<L>) -> F<L> {
    (pixel_m * per_last_pixel_m).ramp(1.0 - MORPH_SHARE, 1.0)
}

/// `anchor` and `shape` are the item's, with the anchor already measured from the eye.
#[inline(always)]
pub fn place<L: Lanes>(
    lens: ProjectionLanes<L>,
    class: u32,
    anchor: V3<L>,
    shape: V3<L>,
    vertex: V3<L>,
    extra: F<L>,
) -> Clip<L> {
    match class {
        class::GROUND => {
            let position = anchor + vertex;
            let rise_m = extra * morph(lens.pixel_m(position.length()), shape.x) - extra.max(0.0) * shape.y;
            lens.project(position + lens.up_at(position) * rise_m)
        }
        class::TREE => {
            let up = lens.up_at(anchor);
            let (x, z) = (vertex.x * shape.x - vertex.z * shape.z, vertex.x * shape.z + vertex.z * shape.x);
            let level = V3::new(x, -(x * up.x + z * up.z), z);
            lens.project(anchor + (level + up * (vertex.y * shape.y)))
        }
        _ => {
            // Solids that share a plane would fight over it; rank settles it without moving a pixel.
            let clip = lens.project(anchor + vertex);
            Clip { depth: clip.depth * (extra * lens.rank_bias() + 1.0), ..clip }
        }
    }
}
