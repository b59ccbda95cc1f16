//! How high bridges run. Ways that share points are solved as one network, which meets the ground at its ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ramps;
use crate::city::{Line, LineKind};
use crate::world::atlas::subdivided;
use crate::world::ground::{Ground, Surface};
use crate::world::raster::{Bounds, ease};

const STEP_M: f64 = 10.0;

/// Each layer of a long bridge runs this far above the last.
pub const CLEARANCE_M: f64 = 5.8;

/// A deck lies this far above the ground where it meets it.
const LIP_M: f64 = 0.08;

/// Pavements and parapets reach no further than this from the way's own edge.
pub const WIDEST_EDGE_M: f64 = 2.4;

/// One bridge way, or the part of a way on the ground that climbs to one.
pub struct Bridge {
    pub line: usize,
    /// The middle of the deck's top.
    pub points: Vec<DVec3>,
    /// Under each point.
    pub ground_m: Vec<f64>,
    pub bounds: Bounds,
}

impl Bridge {
    /// The lowest and highest of its solids.
    pub fn altitudes_m(&self) -> [f64; 2] {
        let highest_m = self.points.iter().fold(f64::MIN, |highest_m, point| highest_m.max(point.z));
        [self.ground_m.iter().copied().fold(f64::MAX, f64::min) - 5.0, highest_m + 2.0]
    }
}

pub fn is_bridge(line: &Line) -> bool {
    line.bridge && line.kind >= LineKind::Track && line.kind != LineKind::Crossing
}

/// The steepest that it climbs.
pub fn grade(line: &Line) -> f64 {
    match line.kind {
        LineKind::Rail | LineKind::Tram => 0.045,
        LineKind::Track | LineKind::Path | LineKind::Footway => 0.12,
        _ => 0.07,
    }
}

/// The points at which a way's height is worked out.
pub fn steps(line: &Line) -> Vec<DVec2> {
    subdivided(line.points.iter().copied(), STEP_M)
}

#[derive(Default)]
struct Node {
    position: DVec2,
    neighbours: Vec<usize>,
    /// The height that it would run at, far from any end.
    clearance_m: f64,
    grade: f64,
}

/// An end of the network, and the distance to it along the decks.
#[derive(Clone, Copy)]
struct Anchor {
    node: usize,
    distance_m: f64,
}

/// The bridge ways in source order, and then the ramps.
pub fn lay(ground: &Ground) -> Vec<Bridge> {
    let lines = &ground.land.atlas.city.lines;
    let ways = (0..lines.len()).filter(|&line| is_bridge(&lines[line]));
    let ways = ways.map(|line| (line, steps(&lines[line]))).filter(|(_, points)| points.len() > 1);
    let ways: Vec<_> = ways.chain(ramps::find(&ground.land.atlas)).collect();
    let ground_by_way: Vec<_> = ways.par_iter().map(|(_, points)| ground.at_points(points, Surface::QuayTop)).collect();

    let (nodes, numbers) = network(ways.iter().map(|(line, points)| (&lines[*line], points.as_slice())));
    let mut ground_m = vec![0.0; nodes.len()];
    numbers.iter().flatten().zip(ground_by_way.iter().flatten()).for_each(|(&node, &at_m)| ground_m[node] = at_m);
    let deck_m = profile(&nodes, &ground_m, &nearest_ends(&nodes));

    let bridge = |((line, points), numbers): (&(usize, Vec<DVec2>), &Vec<usize>)| Bridge {
        line: *line,
        bounds: Bounds::of(points).padded(1.5 * (lines[*line].width_m / 2.0 + WIDEST_EDGE_M)),
        points: points.iter().zip(numbers).map(|(point, &node)| point.extend(deck_m[node])).collect(),
        ground_m: numbers.iter().map(|&node| ground_m[node]).collect(),
    };
    ways.iter().zip(&numbers).map(bridge).collect()
}

/// The nodes, and each way as their numbers.
fn network<'a>(ways: impl Iterator<Item = (&'a Line, &'a [DVec2])>) -> (Vec<Node>, Vec<Vec<usize>>) {
    let (mut nodes, mut known, mut numbers) = (Vec::<Node>::new(), FxHashMap::default(), Vec::new());
    for (line, points) in ways {
        let mut number = |&position: &DVec2| {
            *known.entry(position.to_array().map(f64::to_bits)).or_insert_with(|| {
                nodes.push(Node { position, ..Node::default() });
                nodes.len() - 1
            })
        };
        let way: Vec<usize> = points.iter().map(&mut number).collect();
        for &[a, b] in way.array_windows() {
            for (node, neighbour) in [(a, b), (b, a)] {
                let node = &mut nodes[node];
                node.neighbours.push(neighbour);
                node.clearance_m = node.clearance_m.max(CLEARANCE_M * f64::from(line.layer.clamp(1, 3)));
                node.grade = node.grade.max(grade(line));
            }
        }
        numbers.push(way);
    }
    (nodes, numbers)
}

/// Up to two different loose ends for each node, nearest first, by Dijkstra's method.
fn nearest_ends(nodes: &[Node]) -> Vec<Vec<Anchor>> {
    let mut anchors: Vec<Vec<Anchor>> = vec![Vec::new(); nodes.len()];
    // Distances are never negative, so their bits sort as they do.
    let ends = (0..nodes.len()).filter(|&node| nodes[node].neighbours.len() == 1);
    let mut queue: BinaryHeap<_> = ends.map(|node| Reverse((0, node, node))).collect();
    while let Some(Reverse((bits, node, end))) = queue.pop() {
        if anchors[node].len() < 2 && anchors[node].iter().all(|anchor| anchor.node != end) {
            let distance_m = f64::from_bits(bits);
            anchors[node].push(Anchor { node: end, distance_m });
            let onward_m = |next: usize| distance_m + nodes[next].position.distance(nodes[node].position);
            queue.extend(nodes[node].neighbours.iter().map(|&next| Reverse((onward_m(next).to_bits(), next, end))));
        }
    }
    anchors
}

/// Straight from end to end, arched towards its clearance as far as its length allows.
fn profile(nodes: &[Node], ground_m: &[f64], anchors: &[Vec<Anchor>]) -> Vec<f64> {
    let height_m = |(index, node): (usize, &Node)| {
        let (chord_m, inward_m) = match anchors[index][..] {
            [near, far] => {
                let share = near.distance_m / (near.distance_m + far.distance_m);
                (
                    ground_m[near.node] + (ground_m[far.node] - ground_m[near.node]) * share,
                    near.distance_m * (1.0 - 0.8 * share * share),
                )
            }
            [near] => (ground_m[near.node], near.distance_m),
            _ => (ground_m[index], f64::MAX),
        };
        let wanted_m = (ground_m[index] + node.clearance_m - chord_m).max(0.0);
        chord_m + wanted_m.min(inward_m * node.grade * f64::from(ease(0.0, 30.0, inward_m as f32)))
    };
    let mut deck_m: Vec<f64> = nodes.iter().enumerate().map(height_m).collect();
    for _ in 0..4 {
        let relax = |(index, node): (usize, &Node)| {
            if anchors[index].first().is_some_and(|anchor| anchor.node == index) {
                return ground_m[index];
            }
            // Weights by nearness leave an even grade as it is.
            let weight = |&other: &usize| 1.0 / nodes[other].position.distance(node.position);
            let around_m = node.neighbours.iter().map(|other| deck_m[*other] * weight(other)).sum::<f64>();
            deck_m[index].midpoint(around_m / node.neighbours.iter().map(weight).sum::<f64>()).max(ground_m[index])
        };
        deck_m = nodes.iter().enumerate().map(relax).collect();
    }
    deck_m.into_iter().map(|deck_m| deck_m + LIP_M).collect()
}
