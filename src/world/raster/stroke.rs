//! Lines and discs as outlines for a mask.

use glam::DVec2;

use super::{Bounds, Mask};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cap {
    Butt,
    Round,
}

/// Bends gentler than this cosine are mitred; sharper ones are rounded.
const MITRE_COSINE: f64 = 0.9;

impl Mask {
    pub fn stroke(&mut self, points: &[DVec2], width_m: f64, cap: Cap) {
        let (half_m, cell_m) = (width_m / 2.0, self.grid().cell_m());
        let view = self.grid().bounds().padded(half_m * 1.1);
        let Some((&first, rest)) = points.split_first() else { return };
        let mut path = std::mem::take(&mut self.scratch);
        let mut from = first;
        for (index, &to) in rest.iter().enumerate() {
            // Points closer together than a cell add nothing that shows.
            let least_m = if index + 1 == rest.len() { 1e-6 } else { cell_m };
            if from.distance_squared(to) < least_m * least_m {
                continue;
            }
            if Bounds::at(from).union(Bounds::at(to)).touches(view) {
                path.extend(path.is_empty().then_some(from));
                path.push(to);
            } else {
                self.outline(&mut path, half_m, cap);
            }
            from = to;
        }
        self.outline(&mut path, half_m, cap);
        self.scratch = path;
    }

    pub fn disc(&mut self, centre: DVec2, radius_m: f64) {
        let mut ring = std::mem::take(&mut self.scratch);
        let cell_m = self.grid().cell_m();
        if radius_m < 1.5 * cell_m {
            // A square of the same area.
            let half_m = radius_m * std::f64::consts::PI.sqrt() / 2.0;
            ring.extend(
                [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
                    .map(|corner| centre + DVec2::from(corner) * half_m),
            );
        } else {
            for from in [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y] {
                ring.push(centre + from * radius_m);
                arc(&mut ring, centre, radius_m, [from, from.perp()], cell_m);
            }
        }
        self.ring(&ring);
        ring.clear();
        self.scratch = ring;
    }

    /// Goes out along the path's right side and back along its left, then empties it.
    fn outline(&mut self, path: &mut Vec<DVec2>, half_m: f64, cap: Cap) {
        let (count, cell_m) = (path.len(), self.grid().cell_m());
        if count == 0 {
            return;
        }
        let right_of = |from: DVec2, to: DVec2| {
            let length_m = from.distance(to);
            ((from - to).perp() * (1.0 / length_m), length_m)
        };
        for _side in 0..2 {
            let (mut right, mut length_m) = right_of(path[0], path[1]);
            path.push(path[0] + right * half_m);
            for index in 1..count - 1 {
                let corner = path[index];
                let (next, next_length_m) = right_of(corner, path[index + 1]);
                let (cosine, sine) = (right.dot(next), right.perp_dot(next));
                if cosine > MITRE_COSINE && half_m * sine.abs() < length_m.min(next_length_m) {
                    path.push(corner + (right + next) * (half_m / (1.0 + cosine)));
                } else {
                    path.push(corner + right * half_m);
                    // The inside of a bend goes through the corner, so that it never winds backwards.
                    if sine > 0.0 {
                        arc(path, corner, half_m, [right, next], cell_m)
                    } else {
                        path.push(corner)
                    }
                    path.push(corner + next * half_m);
                }
                (right, length_m) = (next, next_length_m);
            }
            let end = path[count - 1];
            path.push(end + right * half_m);
            if cap == Cap::Round && half_m > cell_m {
                arc(path, end, half_m, [right, -right], cell_m);
            }
            path[..count].reverse();
        }
        self.ring(&path[count..]);
        path.clear();
    }
}

/// Adds the points strictly between two directions, anticlockwise, until the arc is within a sixth of a cell.
fn arc(points: &mut Vec<DVec2>, centre: DVec2, radius_m: f64, [from, to]: [DVec2; 2], cell_m: f64) {
    let middle = (from - to).perp().normalize_or(from);
    if radius_m * (1.0 - middle.dot(from)) > cell_m / 6.0 {
        arc(points, centre, radius_m, [from, middle], cell_m);
        points.push(centre + middle * radius_m);
        arc(points, centre, radius_m, [middle, to], cell_m);
    }
}
