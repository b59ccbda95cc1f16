//! The solids of a bridge: deck, surface, markings, parapets and piers.

use glam::{DVec2, DVec3};

use super::bridges::{Bridge, WIDEST_EDGE_M};
use super::loft::{beam, loft, unlit};
use crate::city::{Courses, Finish, Line, LineKind, Pattern};
use crate::world::atlas::{is_road, is_within, offset};
use crate::world::paint::Overlay;
use crate::world::{Chunk, World};

const CONCRETE: Finish = unlit([158, 154, 146]);
const PAVING: Finish = unlit([152, 148, 140]);
/// As dark as a painted road with its tyre marks.
const ASPHALT: Finish = unlit([84, 83, 83]);
/// Darker than the wall that it tops, or from afar a parapet would break into bright dashes.
const COPING: Finish = unlit([128, 125, 118]);
const BALLAST: Finish = unlit([104, 95, 86]);
/// Close to the ballast's tone, or from afar each track's edges would be rows of dots.
const GIRDER: Finish = Finish { courses: Courses::None, ..unlit([112, 106, 98]) };
const STEEL: Finish = Finish { courses: Courses::None, ..unlit([62, 58, 57]) };
const FOOTING: Finish = unlit([74, 74, 66]);
const PAINT: Finish = unlit([204, 203, 197]);

const PARAPET_M: [f64; 2] = [0.3, 1.0];
const SPAN_M: f64 = 32.0;
const CUTWATER_M: f64 = 1.6;

/// The surface of a road or railway lies this far above the deck, and so above any footway that overlaps it.
const SURFACE_M: f64 = 0.05;

/// How far the deck reaches from the way's middle.
fn half_deck_m(line: &Line) -> f64 {
    line.width_m / 2.0
        + match line.kind {
            LineKind::Street | LineKind::MainRoad => WIDEST_EDGE_M,
            LineKind::Track | LineKind::Path | LineKind::Footway => PARAPET_M[0],
            // Enough to close the gap to the next track.
            LineKind::Rail => 1.5,
            _ => 0.9,
        }
}

struct Deck<'a> {
    chunk: &'a mut Chunk,
    id: u32,
    lit: bool,
    points: &'a [DVec3],
    /// A metre to the left of each point, longer at bends.
    lefts: Vec<DVec2>,
}

impl Deck<'_> {
    fn add_beam(
        &mut self,
        points: std::ops::Range<usize>,
        across_m: [f64; 2],
        up_m: [f64; 2],
        finishes: [Finish; 2],
        rank: u8,
    ) {
        let sections: Vec<_> =
            points.map(|index| beam(self.points[index], self.lefts[index], across_m, up_m)).collect();
        self.add_loft(&sections, finishes, rank);
    }

    fn add_loft(&mut self, sections: &[[DVec3; 4]], finishes: [Finish; 2], rank: u8) {
        let finishes =
            finishes.map(|finish| if self.lit { Finish { pattern: Pattern::Deck, ..finish } } else { finish });
        loft(&mut self.chunk.mesh, sections, finishes);
        self.chunk.close(self.id, rank);
    }

    /// Carries a route over the bridge, which would hide it where it is painted on the ground.
    fn add_overlay(&mut self, overlay: &Overlay, half_m: f64) {
        let [red, green, blue, _] = overlay.color;
        let is_followed = |edge: &usize| {
            let (from, to) = (self.points[*edge].truncate(), self.points[edge + 1].truncate());
            overlay.runs_along(from.midpoint(to), (to - from).normalize_or_zero(), half_m)
        };
        let followed: Vec<usize> = (0..self.points.len() - 1).filter(is_followed).collect();
        let half_m = half_m.min(overlay.width_m / 2.0);
        for run in followed.chunk_by(|a, b| a + 1 == *b) {
            self.add_beam(
                run[0]..run[0] + run.len() + 1,
                [-half_m, half_m],
                [0.0, SURFACE_M + 0.12],
                [unlit([red, green, blue]); 2],
                5,
            );
        }
    }

    /// Its ends are pointed and stand proud of the deck, on a dark footing, so that it is seen to rise from below.
    fn add_pier(&mut self, index: usize, gap_m: f64, [half_m, thickness_m]: [f64; 2], finish: Finish) {
        let (point, left) = (self.points[index], self.lefts[index]);
        for (proud_m, top_m, finish) in [(0.0, -thickness_m / 4.0, finish), (0.7, 0.5 - gap_m, FOOTING)] {
            let along = left.perp().extend(0.0) * (1.4 + proud_m);
            let section = |centre, half_m: f64| beam(centre, left, [-half_m, half_m], [-gap_m - 4.0, top_m]);
            let [front, back] = [point + along, point - along].map(|face| section(face, half_m + proud_m + 0.2));
            self.add_loft(&[front, section(point, half_m + proud_m + CUTWATER_M), back], [finish; 2], 0);
        }
    }

    /// Piers, clear of the `others` that pass below, and an arch in each span that nothing passes under.
    fn add_supports(&mut self, bridge: &Bridge, others: &[&Line], [half_m, thickness_m]: [f64; 2], finish: Finish) {
        let (points, last) = (self.points, self.points.len() - 1);
        let step_m = |index: usize| points[index].truncate().distance(points[index + 1].truncate());
        let gap_m = |index: usize| points[index].z - bridge.ground_m[index];
        let is_crossed = |point: DVec3, margin_m: f64| {
            others.iter().any(|other| {
                !other.bridge
                    && (is_road(other.kind) || other.kind == LineKind::Rail)
                    && is_within(other, point.truncate(), other.width_m / 2.0 + margin_m)
            })
        };
        let length_m: f64 = (0..last).map(step_m).sum();
        let (span_m, mut unsupported_m) = (length_m / (length_m / SPAN_M).round().max(2.0), 0.0);
        let mut supports = vec![0];
        for (index, &point) in points.iter().enumerate().take(last).skip(1) {
            unsupported_m += step_m(index - 1);
            let is_due = unsupported_m + step_m(index) / 2.0 > span_m.max(SPAN_M * 0.65);
            if is_due && gap_m(index) > thickness_m + 0.5 && !is_crossed(point, 1.5) {
                self.add_pier(index, gap_m(index), [half_m, thickness_m], finish);
                supports.push(index);
                unsupported_m = 0.0;
            }
        }
        supports.push(last);
        for &[from, to] in supports.array_windows().filter(|_| supports.len() > 2) {
            if (from..=to).any(|index| is_crossed(points[index], 6.0)) {
                continue;
            }
            let span_m: f64 = (from..to).map(step_m).sum();
            let rise_m = (gap_m(from).max(gap_m(to)) * 0.7).min(span_m * 0.13);
            let (mut sections, mut done_m) = (Vec::new(), 0.0);
            for (index, third) in
                (from..to).flat_map(|index| (0..3).map(move |third| (index, third))).chain([(to - 1, 3)])
            {
                let share = f64::from(third) / 3.0;
                let depth_m = thickness_m + rise_m * (2.0 * done_m / span_m - 1.0) * (2.0 * done_m / span_m - 1.0);
                let (centre, left) = (
                    points[index].lerp(points[index + 1], share),
                    self.lefts[index].lerp(self.lefts[index + 1], share),
                );
                sections.push(beam(centre, left, [-half_m * 0.9, half_m * 0.9], [-depth_m, -thickness_m / 2.0]));
                done_m += step_m(index) / 3.0;
            }
            self.add_loft(&sections, [finish; 2], 0);
        }
    }

    /// Lane lines or rails.
    fn add_lines(&mut self, line: &Line) {
        let (all, up_m) = (0..self.points.len(), [0.0, SURFACE_M + 0.02]);
        if matches!(line.kind, LineKind::Rail | LineKind::Tram) {
            for rail_m in [-0.72, 0.72] {
                self.add_beam(all.clone(), [rail_m - 0.05, rail_m + 0.05], [0.0, SURFACE_M + 0.1], [STEEL; 2], 4);
            }
        }
        for divider in 1..line.lanes {
            let across_m = line.width_m * (f64::from(divider) / f64::from(line.lanes) - 0.5);
            for (from, left) in all.clone().zip(self.lefts.clone()).take(all.len() - 1) {
                let (start, end) = (self.points[from], self.points[from + 1]);
                let section = |share| beam(start.lerp(end, share), left, [across_m - 0.07, across_m + 0.07], up_m);
                if start.distance(end) > 4.0 {
                    self.add_loft(&[section(0.33), section(0.67)], [PAINT; 2], 4);
                }
            }
        }
    }
}

pub fn add(
    chunk: &mut Chunk,
    World { ground, overlays, painter, .. }: &World,
    bridge: &Bridge,
    id: u32,
    tolerance_m: f64,
) {
    let line = &ground.land.atlas.city.lines[bridge.line];
    let plan: Vec<DVec2> = bridge.points.iter().map(|point| point.truncate()).collect();
    let lefts = offset(&plan, 1.0).iter().zip(&plan).map(|(side, point)| side - point).collect();
    // Railways have no lamps.
    let lit = line.kind != LineKind::Rail && painter.street(&ground.land, bridge.line).lit;
    let mut deck = Deck { chunk, id, lit, points: &bridge.points, lefts };
    let (all, half_m) = (0..plan.len(), half_deck_m(line));
    let carries_traffic = line.kind >= LineKind::Service;
    let thickness_m = if carries_traffic { 1.0 } else { 0.45 };

    // A ramp is filled down to the ground.
    let depth_m =
        |index: usize| if line.bridge { thickness_m } else { bridge.points[index].z - bridge.ground_m[index] + 3.0 };
    let slab = all
        .clone()
        .map(|index| beam(bridge.points[index], deck.lefts[index], [-half_m, half_m], [-depth_m(index), 0.0]));
    let ([top, sides, coping], least_parapet_m) = match line.kind {
        LineKind::Rail => ([BALLAST, GIRDER, GIRDER], PARAPET_M[0] / 2.0),
        _ => ([PAVING, CONCRETE, COPING], PARAPET_M[1]),
    };
    deck.add_loft(&slab.collect::<Vec<_>>(), [top, sides], 1);
    if carries_traffic {
        let surface = if line.kind == LineKind::Rail { BALLAST } else { ASPHALT };
        deck.add_beam(all.clone(), [-line.width_m / 2.0, line.width_m / 2.0], [-0.1, SURFACE_M], [surface; 2], 2);
    }
    overlays.iter().for_each(|overlay| deck.add_overlay(overlay, half_m));
    if tolerance_m < 0.1 {
        deck.add_lines(line);
    }
    let others = ground.land.atlas.lines.touching(bridge.bounds).into_iter().filter(|&other| other != bridge.line);
    let others: Vec<&Line> = others.map(|other| &ground.land.atlas.city.lines[other]).collect();
    for side in [-1.0, 1.0].into_iter().filter(|_| tolerance_m < least_parapet_m) {
        // Decks that lie side by side are one bridge, with no parapet between.
        let is_edge = |index: usize| {
            let outside = plan[index].midpoint(plan[index + 1]) + deck.lefts[index] * side * (half_m + 0.3);
            // Inside a tight bend, the edge runs backwards.
            let step = plan[index + 1] - plan[index];
            (step + (deck.lefts[index + 1] - deck.lefts[index]) * side * half_m).dot(step) > 0.0
                && !others.iter().any(|other| {
                    (if line.bridge { other.bridge && other.layer == line.layer } else { other.kind == line.kind })
                        && is_within(other, outside, half_deck_m(other) + 0.4)
                })
        };
        let edges: Vec<(usize, bool)> = (0..plan.len() - 1).map(|index| (index, is_edge(index))).collect();
        let middle_m = side * (half_m - PARAPET_M[0] / 2.0);
        for run in edges.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
            let across_m = [middle_m - PARAPET_M[0] / 2.0, middle_m + PARAPET_M[0] / 2.0];
            deck.add_beam(run[0].0..run[0].0 + run.len() + 1, across_m, [0.0, PARAPET_M[1]], [coping, sides], 3);
        }
    }
    if line.bridge {
        deck.add_supports(bridge, &others, [half_m, thickness_m], sides);
    }
}
