//! Rounded kerbs where streets meet.

use glam::DVec2;

use crate::city::{Line, LineKind};
use crate::world::atlas::Atlas;
use crate::world::raster::{Bounds, Mask};

const RADIUS_M: f64 = 3.5;

/// About how far from the junction a kerb's arc ends.
const ARM_M: f64 = 7.5;

/// Corners whose sine is below this are too sharp or too slight to round.
const LEAST_SINE: f64 = 0.6;

/// The carriageway that fills the angle between two arms of a junction.
#[derive(Debug, Clone)]
pub struct Corner {
    junction: DVec2,
    /// Of the kerb's arc.
    centre: DVec2,
    /// From the centre to the ends of the arc.
    ends: [DVec2; 2],
}

impl Corner {
    /// Adds it, grown by `margin_m` towards the pavement.
    pub fn add_to(&self, mask: &mut Mask, margin_m: f64) {
        if Bounds::of(&[self.junction, self.centre]).padded(RADIUS_M).touches(mask.grid().bounds()) {
            let on_arc = |step: u32| {
                self.centre
                    + self.ends[0].lerp(self.ends[1], f64::from(step) / 10.0).normalize() * (RADIUS_M - margin_m)
            };
            mask.ring(&(0..=10).map(on_arc).chain([self.junction]).collect::<Vec<_>>());
        }
    }
}

fn has_kerbs(line: &Line) -> bool {
    matches!(line.kind, LineKind::Street | LineKind::MainRoad) && !line.bridge
}

/// The directions in which a line leaves one of its points, each with how far to its left the two kerbs lie.
fn arms(line: &Line, vertex: usize) -> impl Iterator<Item = (DVec2, [f64; 2])> {
    let junction = line.points[vertex];
    let is_far = move |[_, to]: &[DVec2; 2]| to.distance(junction) > ARM_M;
    let mut back = line.points[..=vertex].array_windows().rev().map(|&[to, from]| [from, to]);
    let mut on = line.points[vertex..].array_windows().copied();
    let edges = [back.clone().find(is_far).or(back.next_back()), on.clone().find(is_far).or(on.next_back())];
    edges.into_iter().flatten().map(move |[from, to]| {
        let along = (to - from).normalize_or_zero();
        (along, [1.0, -1.0].map(|side| along.perp_dot(from - junction) + side * line.width_m / 2.0))
    })
}

/// The corners on the left of a line's arms, so that each belongs to one line, which it lies beside.
pub fn of(atlas: &Atlas, line: &Line) -> Vec<Corner> {
    let mut corners = Vec::new();
    for (vertex, &junction) in line.points.iter().enumerate().filter(|_| has_kerbs(line)) {
        let streets = atlas.lines.touching(Bounds::at(junction)).into_iter().map(|other| &atlas.city.lines[other]);
        let meeting = streets
            .filter(|other| has_kerbs(other))
            .filter_map(|other| Some((other, other.points.iter().position(|&point| point == junction)?)));
        let all: Vec<_> = meeting.flat_map(|(other, vertex)| arms(other, vertex)).collect();
        for (own, [own_m, _]) in arms(line, vertex) {
            let to_the_left = all.iter().filter(|(arm, _)| own.perp_dot(*arm) > 1e-6);
            let Some(&(next, [_, next_m])) = to_the_left.max_by(|a, b| own.dot(a.0).total_cmp(&own.dot(b.0))) else {
                continue;
            };
            if own.perp_dot(next) > LEAST_SINE {
                let centre = junction + (own * (RADIUS_M - next_m) + next * (own_m + RADIUS_M)) / own.perp_dot(next);
                corners.push(Corner { junction, centre, ends: [-own.perp(), next.perp()] });
            }
        }
    }
    corners
}
