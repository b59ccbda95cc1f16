//! Distances and crossings for one triangle, after Ericson, "Real-Time Collision Detection" (2005), chapter 5.

use glam::DVec3;

/// A box in the world frame.
#[derive(Debug, Clone, Copy)]
pub struct Volume {
    pub min: DVec3,
    pub max: DVec3,
}

impl Volume {
    pub fn around(a: DVec3, b: DVec3, margin_m: f64) -> Self {
        Self { min: a.min(b) - margin_m, max: a.max(b) + margin_m }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}

/// Wound anticlockwise from outside.
#[derive(Debug, Clone, Copy)]
pub struct Triangle {
    pub corners: [DVec3; 3],
    /// As in the id pass; `None` for the ground.
    pub id: Option<u32>,
    /// Among triangles in one plane, the highest is the one that shows.
    pub rank: u8,
}

impl Triangle {
    pub fn bounds(&self) -> Volume {
        let [a, b, c] = self.corners;
        Volume { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// Outward, and twice the area long.
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// The share of the way from `from` to `to` at which the segment meets the triangle, from either side.
    pub fn crossing(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let normal = self.normal();
        let share = (self.corners[0] - from).dot(normal) / (to - from).dot(normal);
        ((0.0..=1.0).contains(&share) && self.covers(from.lerp(to, share), normal)).then_some(share)
    }

    pub fn closest(&self, point: DVec3) -> DVec3 {
        let normal = self.normal();
        if normal != DVec3::ZERO && self.covers(point, normal) {
            return point - (point - self.corners[0]).project_onto(normal);
        }
        let on_edges = self.edges().map(|(a, b)| a.lerp(b, share_along(point, a, b)));
        let nearer = |a: DVec3, b: DVec3| if b.distance_squared(point) < a.distance_squared(point) { b } else { a };
        nearer(nearer(on_edges[0], on_edges[1]), on_edges[2])
    }

    /// A quick test that the triangle must pass to be this near the point.
    pub fn plane_is_within(&self, point: DVec3, distance_m: f64) -> bool {
        let normal = self.normal();
        let height = (point - self.corners[0]).dot(normal);
        height * height <= distance_m * distance_m * normal.length_squared()
    }

    /// Whether a ball that moves along the segment touches the triangle.
    pub fn touches(&self, from: DVec3, to: DVec3, radius_m: f64) -> bool {
        let normal = self.normal().normalize_or_zero();
        let [from_m, to_m] = [from, to].map(|end| (end - self.corners[0]).dot(normal));
        if from_m.min(to_m) >= radius_m || from_m.max(to_m) <= -radius_m {
            return false;
        }
        [from, to].into_iter().any(|end| self.closest(end).distance(end) < radius_m)
            || self.crossing(from, to).is_some()
            || self.edges().into_iter().any(|edge| gap_m((from, to), edge) < radius_m)
    }

    fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    /// Whether the point lies over the triangle. The slack closes the cracks that rounding leaves between neighbours.
    fn covers(&self, point: DVec3, normal: DVec3) -> bool {
        let slack = -1e-9 * normal.length_squared();
        self.edges().into_iter().all(|(a, b)| (b - a).cross(point - a).dot(normal) >= slack)
    }
}

fn share_along(point: DVec3, a: DVec3, b: DVec3) -> f64 {
    ((point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The distance between two segments.
fn gap_m((a, b): (DVec3, DVec3), (c, d): (DVec3, DVec3)) -> f64 {
    let across = (b - a).cross(d - c);
    let share = (c - a).cross(d - c).dot(across) / across.length_squared().max(f64::MIN_POSITIVE);
    let second = c.lerp(d, share_along(a.lerp(b, share.clamp(0.0, 1.0)), c, d));
    second.distance(a.lerp(b, share_along(second, a, b)))
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    const FLAT: Triangle =
        Triangle { corners: [DVec3::ZERO, dvec3(4.0, 0.0, 0.0), dvec3(0.0, 4.0, 0.0)], id: None, rank: 0 };

    #[test]
    fn the_closest_point_is_on_the_face_an_edge_or_a_corner() {
        for (point, closest) in [
            (dvec3(1.0, 1.0, 5.0), dvec3(1.0, 1.0, 0.0)),
            (dvec3(3.0, 3.0, -1.0), dvec3(2.0, 2.0, 0.0)),
            (dvec3(9.0, -1.0, 0.0), dvec3(4.0, 0.0, 0.0)),
        ] {
            assert!(FLAT.closest(point).distance(closest) < 1e-12);
        }
    }

    #[test]
    fn a_ball_touches_at_its_distance_and_no_sooner() {
        for (from, to, distance_m) in [
            (dvec3(2.0, -3.0, -9.0), dvec3(2.0, -3.0, 9.0), 3.0),
            (dvec3(-9.0, 1.0, 2.0), dvec3(9.0, 1.0, 2.0), 2.0),
            (dvec3(-9.0, -1.0, 0.0), dvec3(9.0, -1.0, 0.0), 1.0),
            (dvec3(1.0, 1.0, 9.0), dvec3(1.0, 1.0, 0.5), 0.5),
        ] {
            assert!(FLAT.touches(from, to, distance_m + 1e-6) && !FLAT.touches(from, to, distance_m - 1e-6));
        }
        assert_eq!(FLAT.crossing(dvec3(1.0, 1.0, 3.0), dvec3(1.0, 1.0, -1.0)), Some(0.75));
    }
}
