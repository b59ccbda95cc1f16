//! Long outlines, cut into runs with boxes so that a page skips most of them.

use glam::DVec2;

use super::Bounds;
use crate::city::Polygon;

const RUN_EDGES: usize = 24;

/// How far along a segment, from 0 to 1, its nearest point to `point` lies.
#[inline(always)]
pub fn along_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let step = to - from;
    ((point - from).dot(step) * (1.0 / step.length_squared().max(1e-12))).clamp(0.0, 1.0)
}

/// A line; a ring repeats its first point.
#[derive(Debug, Clone)]
pub struct Contour {
    pub points: Vec<DVec2>,
    boxes: Vec<Bounds>,
}

impl Contour {
    pub fn new(points: Vec<DVec2>) -> Self {
        Self { boxes: runs(&points).map(Bounds::of).collect(), points }
    }

    pub fn bounds(&self) -> Bounds {
        self.boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Stretches that share their ends, each with its box.
    pub fn runs(&self) -> impl Iterator<Item = (&[DVec2], Bounds)> {
        runs(&self.points).zip(self.boxes.iter().copied())
    }

    /// At least the edges that touch the box.
    pub fn edges_near(&self, bounds: Bounds) -> impl Iterator<Item = [DVec2; 2]> {
        let near = self.runs().filter(move |(_, run)| run.touches(bounds));
        near.flat_map(|(points, _)| points.array_windows().copied())
    }
}

fn runs(points: &[DVec2]) -> impl Iterator<Item = &[DVec2]> {
    let starts = (0..points.len().saturating_sub(1)).step_by(RUN_EDGES);
    starts.map(|start| &points[start..points.len().min(start + RUN_EDGES + 1)])
}

/// Rings with the inside on their left.
#[derive(Debug, Clone, Default)]
pub struct Region {
    pub rings: Vec<Contour>,
}

impl Region {
    pub fn new(polygon: &Polygon) -> Self {
        let closed = |ring: &Vec<DVec2>| Contour::new(ring.iter().chain(ring.first()).copied().collect());
        Self { rings: [&polygon.outer].into_iter().chain(&polygon.holes).map(closed).collect() }
    }

    pub fn contains(&self, point: DVec2) -> bool {
        let ray = Bounds { min: DVec2::new(f64::MIN, point.y), max: point };
        let crossing = |[from, to]: [DVec2; 2]| match (from.y > point.y, to.y > point.y) {
            (true, false) => i32::from((to - from).perp_dot(point - from) > 0.0),
            (false, true) => -i32::from((to - from).perp_dot(point - from) < 0.0),
            _ => 0,
        };
        self.rings.iter().flat_map(|ring| ring.edges_near(ray)).map(crossing).sum::<i32>() > 0
    }
}
