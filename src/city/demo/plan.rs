//! The demo's drawing board. The town is laid out straight, with x along the shore and y inland, and bent round its bay.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};

use crate::city::dice::Dice;
use crate::city::feature::{Feature, Source};
use crate::city::tags::{Form, Tags};
use crate::city::{Polygon, sides};

const BAY_RADIUS_M: f64 = 1700.0;

/// Long sides are cut into pieces of this length, so that they bend.
const STEP_M: f64 = 42.0;

pub fn bend(point: DVec2) -> DVec2 {
    let (sin, cos) = libm::sincos(point.x / BAY_RADIUS_M);
    dvec2(sin, cos) * (BAY_RADIUS_M + point.y) - DVec2::Y * BAY_RADIUS_M
}

pub fn rectangle(centre: DVec2, size_m: DVec2) -> Vec<DVec2> {
    Polygon::rectangle(centre - size_m / 2.0, centre + size_m / 2.0).outer
}

pub fn between(west: f64, south: f64, east: f64, north: f64) -> Vec<DVec2> {
    Polygon::rectangle(dvec2(west, south), dvec2(east, north)).outer
}

pub fn circle(centre: DVec2, radius_m: f64, corners: u32) -> Vec<DVec2> {
    (0..corners)
        .map(|corner| centre + DVec2::from_angle(TAU * (f64::from(corner) + 0.5) / f64::from(corners)) * radius_m)
        .collect()
}

/// An uneven oval.
pub fn blob(centre: DVec2, radii_m: DVec2, seed: f64) -> Vec<DVec2> {
    let wobble = |angle: f64| {
        [2.0, 3.0, 5.0, 9.0]
            .iter()
            .map(|waves| libm::sin(angle * waves + seed * waves * waves) * 0.26 / waves)
            .sum::<f64>()
    };
    (0..48)
        .map(|step| TAU * f64::from(step) / 48.0)
        .map(|angle| centre + DVec2::from_angle(angle) * radii_m * (1.0 + wobble(angle)))
        .collect()
}

pub struct Plan {
    pub features: Vec<Feature>,
    pub dice: Dice,
}

impl Default for Plan {
    fn default() -> Self {
        Self { features: Vec::new(), dice: Dice(1) }
    }
}

/// `tags` are `key=value` pairs with commas between them.
impl Plan {
    pub fn building(&mut self, tags: &str, ring: Vec<DVec2>) {
        self.courtyard(tags, vec![ring]);
    }

    pub fn courtyard(&mut self, tags: &str, rings: Vec<Vec<DVec2>>) {
        self.unbent(tags, Form::Area, rings.into_iter().map(|ring| ring.into_iter().map(bend).collect()).collect());
    }

    pub fn area(&mut self, tags: &str, ring: &[DVec2]) {
        self.unbent(tags, Form::Area, vec![sides(ring).flat_map(bent_side).collect()]);
    }

    pub fn line(&mut self, tags: &str, points: &[DVec2]) {
        self.unbent(tags, Form::Line, vec![bent_line(points)]);
    }

    pub fn tree(&mut self, tags: &str, at: DVec2) {
        self.unbent(tags, Form::Point, vec![vec![bend(at)]]);
    }

    pub fn unbent(&mut self, tags: &str, form: Form, paths: Vec<Vec<DVec2>>) {
        let meaning = Tags::parse(tags).meaning(form).expect("the demo's tags all mean something");
        self.features.push(Feature { source: Source::Way(self.features.len() as i64 + 1), meaning, paths });
    }
}

pub fn bent_line(points: &[DVec2]) -> Vec<DVec2> {
    points
        .array_windows()
        .flat_map(|&[from, to]| bent_side((from, to)))
        .chain(points.last().copied().map(bend))
        .collect()
}

fn bent_side((from, to): (DVec2, DVec2)) -> impl Iterator<Item = DVec2> {
    let steps = ((to.x - from.x).abs() / STEP_M).ceil().max(1.0);
    (0..steps as u32).map(move |step| bend(from.lerp(to, f64::from(step) / steps)))
}
