//! A plan's simpler forms: fewer corners, its hull, its tightest box.

use std::borrow::Cow;

use glam::DVec2;

use crate::city::{Polygon, rings, sides, signed_area_m2};

/// The rectangle of least area around a ring.
#[derive(Debug, Clone, Copy)]
pub struct TightBox {
    pub centre: DVec2,
    /// A unit vector along the long side.
    pub along: DVec2,
    /// The long side, then the short.
    pub size_m: DVec2,
}

impl TightBox {
    pub fn around(ring: &[DVec2]) -> Self {
        let hull = convex_hull(ring.to_vec());
        let aligned = |(start, end): (DVec2, DVec2)| {
            let along = (end - start).normalize_or(DVec2::X);
            let local = hull.iter().map(|&point| DVec2::new(along.dot(point - start), along.perp_dot(point - start)));
            let (min, max) =
                local.fold((DVec2::ZERO, DVec2::ZERO), |(min, max), point| (min.min(point), max.max(point)));
            let (centre, size_m) = (start + along.rotate((min + max) / 2.0), max - min);
            let (along, size_m) =
                if size_m.x >= size_m.y { (along, size_m) } else { (along.perp(), DVec2::new(size_m.y, size_m.x)) };
            Self { centre, along, size_m }
        };
        // A hull of hundreds of sides is round, and a sample of them does as well.
        let boxes = sides(&hull).step_by(hull.len() / 64 + 1).map(aligned);
        let empty = Self { centre: ring[0], along: DVec2::X, size_m: DVec2::ZERO };
        boxes.min_by(|a, b| a.area_m2().total_cmp(&b.area_m2())).unwrap_or(empty)
    }

    pub fn area_m2(&self) -> f64 {
        self.size_m.element_product()
    }

    fn shrunk_to(&self, area_m2: f64) -> Polygon {
        let half_m = self.size_m * (area_m2 / self.area_m2()).sqrt() / 2.0;
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        Polygon::new(corners.map(|signs| self.centre + self.along.rotate(half_m * DVec2::from(signs))).to_vec())
    }
}

/// Anticlockwise, by Andrew's monotone chain.
pub fn convex_hull(mut points: Vec<DVec2>) -> Vec<DVec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<DVec2> = Vec::with_capacity(points.len() + 1);
    for _ in ["lower", "upper"] {
        let start = hull.len();
        for &point in &points {
            while matches!(hull[start..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

/// A valid plan whose walls are within about `tolerance_m` of this one's. Nothing is simpler than a box.
pub fn simplified(plan: &Polygon, tolerance_m: f64) -> Cow<'_, Polygon> {
    if plan.outer.len() <= 4 && plan.holes.is_empty() {
        return Cow::Borrowed(plan);
    }
    let holes = plan.holes.iter().map(|hole| thinned(hole, tolerance_m));
    let wide = |hole: &Vec<DVec2>| hole.len() > 2 && -signed_area_m2(hole) > 4.0 * tolerance_m * tolerance_m;
    let mut kept: Vec<_> = std::iter::once(thinned(&plan.outer, tolerance_m)).chain(holes.filter(wide)).collect();
    let corners: usize = kept.iter().map(Vec::len).sum();
    if kept.len() == 1 && corners != 4 && (corners < 4 || tolerance_m > 0.25) {
        let (tight, area_m2) = (TightBox::around(&plan.outer), signed_area_m2(&plan.outer));
        // Shrunk to the plan's area, the box lies about as far inside the plan as outside it.
        if corners < 3 || tight.area_m2() - area_m2 < tolerance_m * tight.size_m.element_sum() * 0.6 {
            return Cow::Owned(tight.shrunk_to(area_m2));
        }
    }
    if corners == plan.rings().map(<[DVec2]>::len).sum::<usize>() {
        return Cow::Borrowed(plan);
    }
    let nested = kept[1..].iter().all(|hole| crate::city::ring_contains(&kept[0], hole[0]));
    if signed_area_m2(&kept[0]) > 0.0 && nested && rings::is_simple(&kept) {
        return Cow::Owned(Polygon { outer: kept.remove(0), holes: kept });
    }
    if tolerance_m > 0.1 { simplified(plan, tolerance_m / 3.0) } else { Cow::Borrowed(plan) }
}

/// Douglas and Peucker's simplification, between two corners far apart.
fn thinned(ring: &[DVec2], tolerance_m: f64) -> Vec<DVec2> {
    let count = ring.len();
    let farthest = |from: DVec2| {
        (0..count).max_by(|&a, &b| ring[a].distance_squared(from).total_cmp(&ring[b].distance_squared(from)))
    };
    let first = farthest(ring[0]).unwrap_or(0);
    let second = farthest(ring[first]).unwrap_or(0);
    let (first, second) = (first.min(second), first.max(second));
    let mut kept = Vec::with_capacity(count);
    let mut spans = vec![(second, first + count), (first, second)];
    while let Some((start, end)) = spans.pop() {
        let (from, to) = (ring[start % count], ring[end % count]);
        let stray_m2 = |index: usize| {
            let offset = ring[index % count] - from;
            let share = (offset.dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            (offset.distance_squared((to - from) * share), index)
        };
        match (start + 1..end).map(stray_m2).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((stray_m2, index)) if stray_m2 > tolerance_m * tolerance_m => {
                spans.extend([(index, end), (start, index)])
            }
            _ => kept.push(from),
        }
    }
    // A split can land in the middle of a wall that runs parallel to its chord.
    let mut index = 0;
    while index < kept.len() && kept.len() > 3 {
        let [a, b, c] = [kept.len() - 1, 0, 1].map(|step| kept[(index + step) % kept.len()]);
        if (b - a).perp_dot(c - a).abs() < super::STRAIGHT_M / 2.0 * a.distance(c) {
            kept.remove(index);
        } else {
            index += 1;
        }
    }
    kept
}
