//! Clipping to the near plane and to a guard band about the tile, which keeps fixed-point edges from overflowing.

use glam::DVec4;

use super::{SUBPIXELS, TILE_WIDTH};

/// From the tile's corner. Twice the area of a triangle within it, in subpixels by eighths of a pixel, fits 31 bits.
pub const GUARD_PX: f32 = 500.0;

/// A triangle cut by five planes.
pub const MOST_CORNERS: usize = 8;

/// The bits of x and y in subpixels from the tile's corner and of depth, then whether it needs clipping.
pub type Corner = [u32; 4];

/// A point in clip coordinates, and its snapped form if it is a vertex inside every plane.
type Vertex = (DVec4, Option<Corner>);

/// Writes the corners that are left of a triangle, and returns how many. Those inside every plane stay as they were
/// `snapped`, and an edge is always cut from its inner end, so that neighbouring triangles still meet exactly.
#[inline(never)]
pub fn clip(
    clip: [[u32; 4]; 3],
    snapped: [Corner; 3],
    corner_px: [f32; 2],
    nearest_depth: f32,
    corners: &mut [Corner],
) -> usize {
    let mut polygon: [Vertex; MOST_CORNERS + 1] = Default::default();
    for index in 0..3 {
        let [x, y, depth, w] = clip[index].map(|bits| f64::from(f32::from_bits(bits)));
        let point = DVec4::new(x - f64::from(corner_px[0]) * w, y - f64::from(corner_px[1]) * w, depth, w);
        polygon[index] = (point, Some(snapped[index]).filter(|corner| corner[3] == 0));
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

    let beyond = |plane: &DVec4| polygon[..3].iter().all(|vertex| plane.dot(vertex.0) < 0.0);
    if planes(-1.0, TILE_WIDTH as f64 + 1.0).iter().any(beyond) {
        return 0;
    }
    let mut len = 3;
    for plane in planes(-f64::from(GUARD_PX), GUARD_PX.into()) {
        (polygon, len) = cut(&polygon[..len], plane);
    }
    for (corner, (point, snapped)) in corners.iter_mut().zip(&polygon[..len]) {
        let snap = |value: f64| (value / point.w * f64::from(SUBPIXELS) + 0.5).floor();
        let fresh = [snap(point.x), snap(point.y), point.z / point.w, 0.0];
        *corner = snapped.unwrap_or(fresh.map(|value| (value as f32).to_bits()));
    }
    len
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
