//! Edge functions, depth planes and rectangles, for a vector of shapes at a time.

use super::SUBPIXELS;
use crate::lanes::{F, Host, MAX_LANES, U, V3};

/// Subpixels in an eighth of a pixel, the grid that samples lie on.
const EIGHTH: f32 = SUBPIXELS / 8.0;

/// A word for each shape.
type Words = [u32; MAX_LANES];

/// Positions are in eighths of a pixel from the tile's corner, and steps are along x and then y.
#[derive(Default)]
pub struct Shapes {
    /// Functions that are not negative on the inner side of each edge, at the tile's corner.
    pub edges: [Words; 4],
    pub edge_steps: [[Words; 4]; 2],
    /// The bits of floats: a corner's x, y and depth, the steps of depth, and the greatest depth.
    pub origin: [Words; 3],
    pub depth_steps: [Words; 2],
    pub nearest_depth: Words,
    /// The first and last pixels along each axis.
    pub pixels: [[Words; 2]; 2],
}

impl Shapes {
    /// Takes convex quadrilaterals, or triangles whose last corner is given twice, in whole subpixels within the guard
    /// band. Returns a bit for each that faces the eye and may cover a sample.
    #[inline(always)]
    pub fn set_up<L: Host, const SAMPLES: usize>(&mut self, corners: [V3<L>; 4], size_px: [F<L>; 2]) -> u32 {
        let [a, b, c, d] = corners;
        let l = a.x.0;
        for index in 0..4 {
            let (value, [per_x, per_y]) = edge(corners[index], corners[(index + 1) % 4]);
            l.write(value, &mut self.edges[index]);
            l.write(per_x, &mut self.edge_steps[0][index]);
            l.write(per_y, &mut self.edge_steps[1][index]);
        }

        // The plane through the diagonals, which for a triangle are two of its sides.
        let (first, second) = (c - a, d - b);
        let (normal, area) = (first.cross(second), area(first, second));
        let scale = -EIGHTH / area.min(-1.0);
        l.write((normal.x * scale).bits(), &mut self.depth_steps[0]);
        l.write((normal.y * scale).bits(), &mut self.depth_steps[1]);
        l.write((a.x * (1.0 / EIGHTH)).bits(), &mut self.origin[0]);
        l.write((a.y * (1.0 / EIGHTH)).bits(), &mut self.origin[1]);
        l.write(a.z.bits(), &mut self.origin[2]);
        l.write(a.z.max(b.z).max(c.z.max(d.z)).bits(), &mut self.nearest_depth);

        // No sample lies closer than this to its pixel's edge.
        let inset = SUBPIXELS / 2.0 / SAMPLES as f32;
        let mut live = area.lt(0.0);
        for (axis, [a, b, c, d]) in [[a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y]].into_iter().enumerate() {
            let first = ((a.min(b).min(c.min(d)) + (inset - 1.0)) * (1.0 / SUBPIXELS)).floor().max(0.0);
            let last = ((a.max(b).max(c.max(d)) - inset) * (1.0 / SUBPIXELS)).floor().min(size_px[axis] - 1.0);
            l.write(first.truncate(), &mut self.pixels[axis][0]);
            l.write(last.truncate(), &mut self.pixels[axis][1]);
            live = live & !last.lt(first);
        }
        l.bitmask(live)
    }
}

/// The value at the tile's corner and its steps, for a shape that runs anticlockwise on the screen.
///
/// Corners are split into whole eighths, whose products may wrap, and remainders, whose products floats hold exactly.
/// The guard band keeps the sum within 32 bits.
#[inline(always)]
fn edge<L: Host>(from: V3<L>, to: V3<L>) -> (U<L>, [U<L>; 2]) {
    let (per_x, per_y) = (to.y - from.y, from.x - to.x);
    let (x, y) = ((from.x * (1.0 / EIGHTH)).floor(), (from.y * (1.0 / EIGHTH)).floor());
    // The top-left rule. An edge of no length is 0 everywhere, and so excludes nothing.
    let shy = (per_x * 1_048_576.0 + per_y).lt(0.0).keep(1.0);
    let rest = per_x * (x * EIGHTH - from.x) + per_y * (y * EIGHTH - from.y) - shy;
    let steps = [per_x.truncate(), per_y.truncate()];
    ((rest * (1.0 / EIGHTH)).floor().truncate() - steps[0] * x.truncate() - steps[1] * y.truncate(), steps)
}

/// Negative if the turn from one to the other is anticlockwise. Whole numbers take over where floats would cancel.
#[inline(always)]
fn area<L: Host>(first: V3<L>, second: V3<L>) -> F<L> {
    let rounded = first.x * second.y - first.y * second.x;
    let wrapped = first.x.truncate() * second.y.truncate() - first.y.truncate() * second.x.truncate();
    rounded.abs().lt(1e9).select(wrapped.float(), rounded)
}
