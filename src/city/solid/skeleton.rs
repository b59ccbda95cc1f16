//! The straight skeleton: the roof that rises at one pitch from every wall (Aichholzer et al. 1995).
//!
//! The walls sweep inwards at unit speed, and events change the wavefront in order of time. Real plans are full
//! of events that coincide, so each corner is first moved a few hundredths of a millimetre; every node then joins
//! exactly three facets. The result is checked, and made again with other nudges if it is unsound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::surface::Surface;
use crate::city::dice::Dice;
use crate::city::{Polygon, signed_area_m2};

/// The work grows with the square of this.
const MAX_CORNERS: usize = 1000;

/// One facet for each side of the plan, starting with that side. z is the distance from the wall.
pub fn skeleton(plan: &Polygon) -> Option<Surface> {
    if plan.rings().map(<[DVec2]>::len).sum::<usize>() > MAX_CORNERS {
        return None;
    }
    [2e-5, 5e-5, 2e-4, 1e-3].into_iter().find_map(|nudge_m| {
        let mut surface = Wavefront::new(plan, nudge_m).run()?;
        let area_m2: f64 = surface.facets.iter().map(|facet| signed_area_m2(&surface.flat(&facet[0])).abs()).sum();
        surface.points.iter_mut().for_each(|point| *point += plan.outer[0].extend(0.0));
        ((area_m2 - plan.area_m2()).abs() < 4.0 * nudge_m * plan.perimeter_m()).then_some(surface)
    })
}

#[derive(Clone, Copy)]
struct Wall {
    start: DVec2,
    along: DVec2,
}

/// A corner of the wavefront, between two walls.
#[derive(Clone, Copy)]
struct Corner {
    /// The node where it set out.
    node: usize,
    velocity: DVec2,
    wall_before: usize,
    wall_after: usize,
    previous: usize,
    next: usize,
    alive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// The stretch of wavefront between two corners shrinks to nothing.
    Meet(usize, usize),
    /// A reflex corner reaches the line of a wall's wavefront.
    Strike { corner: usize, wall: usize },
}

#[derive(Default)]
struct Wavefront {
    surface: Surface,
    walls: Vec<Wall>,
    corners: Vec<Corner>,
    /// For each wall, the directed edges of its facet.
    edges: Vec<Vec<[usize; 2]>>,
    /// By the bits of their time, which for numbers not below zero sort as the numbers do.
    events: BinaryHeap<Reverse<(u64, Event)>>,
    /// No event is later than this.
    horizon: f64,
}

impl Wavefront {
    fn new(plan: &Polygon, nudge_m: f64) -> Self {
        let mut dice = Dice(nudge_m.to_bits());
        let mut nudged = |ring: &[DVec2]| -> Vec<DVec2> {
            let corner = |index: usize| {
                let [a, b, c] = [ring.len() - 1, 0, 1].map(|step| ring[(index + step) % ring.len()] - plan.outer[0]);
                // Away from the inside, which parts a hole from a ring that it touches.
                let outwards = -((b - a).normalize_or_zero() + (c - b).normalize_or_zero()).perp().normalize_or_zero();
                b + outwards.rotate(DVec2::new(dice.between(0.5, 1.0), dice.between(-0.1, 0.1))) * nudge_m
            };
            (0..ring.len()).map(corner).collect()
        };
        let plan = Polygon { outer: nudged(&plan.outer), holes: plan.holes.iter().map(|hole| nudged(hole)).collect() };
        let (min, max) = plan.bounds();
        let mut front = Self {
            surface: Surface::over(&plan, |_| 0.0),
            walls: plan
                .sides()
                .map(|(start, end)| Wall { start, along: (end - start).normalize_or(DVec2::X) })
                .collect(),
            horizon: (max - min).min_element() * 0.51,
            ..Self::default()
        };
        front.edges = front.surface.rim.iter().map(|side| vec![[side[0], side[1]]]).collect();
        for ring in std::mem::take(&mut front.surface.facets).concat() {
            for (place, &index) in ring.iter().enumerate() {
                let [previous, next] = [ring.len() - 1, 1].map(|step| ring[(place + step) % ring.len()]);
                front.add_corner(index, [previous, index], [previous, next]);
            }
        }
        for index in 0..front.corners.len() {
            front.foresee_meeting(index, 0.0);
            front.foresee_strikes(index);
        }
        front
    }

    fn run(mut self) -> Option<Surface> {
        while let Some(Reverse((time, event))) = self.events.pop() {
            match event {
                Event::Meet(first, second) if self.corners[first].alive && self.corners[second].alive => {
                    self.meet(first, second, f64::from_bits(time));
                }
                Event::Strike { corner, wall } if self.corners[corner].alive => {
                    self.strike(corner, wall, f64::from_bits(time))
                }
                _ => {}
            }
            if self.corners.len() > 8 * self.walls.len() {
                return None;
            }
        }
        if self.corners.iter().any(|corner| corner.alive) {
            return None;
        }
        self.surface.facets = self.edges.iter().map(|edges| Some(vec![ring_of(edges)?])).collect::<Option<_>>()?;
        Some(self.surface)
    }

    fn meet(&mut self, first: usize, second: usize, time: f64) {
        let (a, b) = (self.corners[first], self.corners[second]);
        let closing = (a.previous == b.next).then_some(a.previous);
        // Between walls that nearly face each other a corner is very fast, and its place uncertain.
        let speed = |&index: &usize| self.corners[index].velocity.length_squared();
        let slowest = [first, second].into_iter().chain(closing).min_by(|a, b| speed(a).total_cmp(&speed(b)));
        let node = self.add_node(slowest.unwrap_or(first), time);
        [first, second].into_iter().chain(closing).for_each(|index| self.end(index, node));
        if closing.is_none() {
            let merged = self.add_corner(node, [a.wall_before, b.wall_after], [a.previous, b.next]);
            self.link(merged, time);
        }
    }

    fn strike(&mut self, index: usize, wall: usize, time: f64) {
        let (corner, along) = (self.corners[index], self.walls[wall].along);
        let hit_m = self.place(index, time).dot(along);
        let struck = self.corners.iter().enumerate().find(|&(start, other)| {
            (other.alive && other.wall_after == wall && start != corner.next && other.next != corner.previous)
                && (self.place(start, time).dot(along)..=self.place(other.next, time).dot(along)).contains(&hit_m)
        });
        let Some((start, &Corner { next: end, .. })) = struck else { return };
        let node = self.add_node(index, time);
        self.end(index, node);
        let left = self.add_corner(node, [corner.wall_before, wall], [corner.previous, end]);
        let right = self.add_corner(node, [wall, corner.wall_after], [start, corner.next]);
        self.link(left, time);
        self.link(right, time);
    }

    fn add_node(&mut self, corner: usize, time: f64) -> usize {
        self.surface.points.push(self.place(corner, time).extend(time));
        self.surface.points.len() - 1
    }

    fn add_corner(
        &mut self,
        node: usize,
        [wall_before, wall_after]: [usize; 2],
        [previous, next]: [usize; 2],
    ) -> usize {
        let normals = (self.walls[wall_before].along + self.walls[wall_after].along).perp();
        let velocity = normals * (2.0 / normals.length_squared());
        self.corners.push(Corner { node, velocity, wall_before, wall_after, previous, next, alive: true });
        self.corners.len() - 1
    }

    fn link(&mut self, index: usize, now: f64) {
        let Corner { previous, next, .. } = self.corners[index];
        self.corners[previous].next = index;
        self.corners[next].previous = index;
        self.foresee_meeting(previous, now);
        self.foresee_meeting(index, now);
        self.foresee_strikes(index);
    }

    /// Its path is an edge of the facets on either side.
    fn end(&mut self, index: usize, node: usize) {
        let corner = &mut self.corners[index];
        corner.alive = false;
        self.edges[corner.wall_before].push([corner.node, node]);
        self.edges[corner.wall_after].push([node, corner.node]);
    }

    fn place(&self, index: usize, time: f64) -> DVec2 {
        let Corner { node, velocity, .. } = self.corners[index];
        let start: DVec3 = self.surface.points[node];
        start.truncate() + velocity * (time - start.z)
    }

    fn foresee_meeting(&mut self, first: usize, now: f64) {
        let Corner { next: second, wall_after, velocity, .. } = self.corners[first];
        let along = self.walls[wall_after].along;
        let closing_speed = (velocity - self.corners[second].velocity).dot(along);
        if closing_speed > 0.0 {
            let gap_m = (self.place(second, now) - self.place(first, now)).dot(along).max(0.0);
            self.foresee(now + gap_m / closing_speed, Event::Meet(first, second));
        }
    }

    fn foresee_strikes(&mut self, index: usize) {
        let corner = self.corners[index];
        if self.walls[corner.wall_before].along.perp_dot(self.walls[corner.wall_after].along) >= 0.0 {
            return;
        }
        let start = self.surface.points[corner.node];
        for wall in (0..self.walls.len()).filter(|&wall| wall != corner.wall_before && wall != corner.wall_after) {
            let Wall { start: on_wall, along } = self.walls[wall];
            let (gap_m, closing_speed) =
                (along.perp_dot(start.truncate() - on_wall) - start.z, 1.0 - along.perp_dot(corner.velocity));
            if gap_m > 0.0 && closing_speed > 0.0 {
                self.foresee(start.z + gap_m / closing_speed, Event::Strike { corner: index, wall });
            }
        }
    }

    fn foresee(&mut self, time: f64, event: Event) {
        if time <= self.horizon {
            self.events.push(Reverse((time.to_bits(), event)));
        }
    }
}

/// `None` unless the edges make exactly one ring.
fn ring_of(edges: &[[usize; 2]]) -> Option<Vec<usize>> {
    let after = |&node: &usize| {
        edges.iter().find(|edge| edge[0] == node).map(|edge| edge[1]).filter(|&next| next != edges[0][0])
    };
    let ring: Vec<usize> = std::iter::successors(Some(edges[0][0]), after).take(edges.len() + 1).collect();
    (ring.len() == edges.len()).then_some(ring)
}
