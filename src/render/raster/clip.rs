//! Clipping to the near plane and to a guard band about the tile, which keeps fixed-point edges from overflowing.

use glam::DVec4;

use super::fill::Corner;
use super::{SUBPIXELS, TILE_WIDTH};

/// From the tile's corner.
pub const GUARD_PX: f32 = 768.0;

/// A triangle cut by five planes.
const MOST_CORNERS: usize = 8;

#[derive(Default)]
pub struct Polygon {
    corners: [Corner; MOST_CORNERS],
    pub len: usize,
}

/// A point in clip coordinates, and its snapped form if it is a vertex inside every plane.
type Vertex = (DVec4, Option<Corner>);

impl Polygon {
    #[inline(always)]
    pub fn take_triangle(&mut self) -> [Corner; 4] {
        self.len -= 1;
        [self.corners[0], self.corners[self.len - 1], self.corners[self.len], self.corners[self.len]]
    }

    /// Becomes what is left of a triangle. Corners inside every plane stay as they were `snapped`, and an edge is
    /// always cut from its inner end, so that neighbouring triangles still meet exactly.
    #[inline(never)]
    pub fn clip(&mut self, clip: [[u32; 4]; 3], snapped: [Option<Corner>; 3], corner_px: [f32; 2], nearest_depth: f32) {
        let mut polygon: [Vertex; MOST_CORNERS + 1] = Default::default();
        for index in 0..3 {
            let [x, y, depth, w] = clip[index].map(|bits| f64::from(f32::from_bits(bits)));
            let point = DVec4::new(x - f64::from(corner_px[0]) * w, y - f64::from(corner_px[1]) * w, depth, w);
            polygon[index] = (point, snapped[index]);
        }
        let planes = |low_px: f64, high_px: f64| {
            [
                DVec4::new(0.0, 0.0, -1.0, nearest_depth.into()),
                DVec4::new(1.0, 0.0, 0.0, -low_px),
                DVec4::new(-1.0, 0.0, 0.0, high_px),
                DVec4::new(0.0, 1.0, 0.0, -low_px),
                DVec4::new(0.0, -1.0, 0.0, high_px),
            ]
        };
        self.len = 0;
        let beyond = |plane: &DVec4| polygon[..3].iter().all(|vertex| plane.dot(vertex.0) < 0.0);
        if planes(-1.0, TILE_WIDTH as f64 + 1.0).iter().any(beyond) {
            return;
        }
        let mut len = 3;
        for plane in planes(-f64::from(GUARD_PX), GUARD_PX.into()) {
            (polygon, len) = cut(&polygon[..len], plane);
        }
        for (corner, (point, snapped)) in self.corners.iter_mut().zip(&polygon[..len]) {
            let snap = |value: f64| (value / point.w * f64::from(SUBPIXELS) + 0.5).floor() as i32;
            *corner = snapped.unwrap_or_else(|| Corner {
                x: snap(point.x),
                y: snap(point.y),
                depth: (point.z / point.w) as f32,
            });
        }
        self.len = len.min(MOST_CORNERS);
    }
}

/// Sutherland and Hodgman 1974.
fn cut(polygon: &[Vertex], plane: DVec4) -> ([Vertex; MOST_CORNERS + 1], usize) {
    let mut kept: [Vertex; MOST_CORNERS + 1] = Default::default();
    let mut len = 0;
    let mut keep = |vertex| {
        kept[len.min(MOST_CORNERS)] = vertex;
        len += 1;
    };
    let distance =
        |vertex: &Vertex| if vertex.1.is_some() { plane.dot(vertex.0).max(0.0) } else { plane.dot(vertex.0) };
    for (index, from) in polygon.iter().enumerate() {
        let to = &polygon[(index + 1) % polygon.len()];
        let (from_in, to_in) = (distance(from) >= 0.0, distance(to) >= 0.0);
        if from_in {
            keep(*from);
        }
        if from_in != to_in {
            let (inner, outer) = if from_in { (from, to) } else { (to, from) };
            keep((inner.0.lerp(outer.0, distance(inner) / (distance(inner) - distance(outer))), None));
        }
    }
    (kept, len.min(MOST_CORNERS))
}
