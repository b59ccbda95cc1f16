//! The sea from coastlines that an extract has cut open, and how far they outrank the DEM's idea of it.

use std::f64::consts::TAU;

use glam::DVec2;

use super::Land;
use crate::city::signed_area_m2;
use crate::terrain::Provenance;
use crate::world::atlas::{Index, clipped};
use crate::world::raster::{Bounds, Contour, Field, Grid, Mosaic, Region, along_segment, ramp};

/// Open ends run out to a circle beyond any horizon, and are joined along it.
const FAR_M: f64 = 3e6;

/// First they carry straight on for this far, which is the best guess where no DEM says more.
const ONWARD_M: f64 = 5000.0;

/// An end this near the start of another line is a gap in one coast.
const GAP_M: f64 = 250.0;

/// 128 m cells.
const AUTHORITY_SHIFT: i32 = 7;

/// Within the first distance of a coastline it alone says what is sea; by the second, the DEM may overrule it.
const NEAR_M: [f32; 2] = [220.0, 380.0];

/// Low ground this far out to sea is still taken for water: a wide river's breadth.
const OFFSHORE_M: f64 = 1600.0;

pub struct Coast {
    /// With the sea on the right.
    pub lines: Vec<Contour>,
    pub sea: Region,
    /// From each open end, the way that the coast is taken to go on.
    sequels: Vec<[DVec2; 2]>,
    index: Index,
    /// With no DEM to ask, the coastlines' sea runs to the horizon.
    alone: bool,
    authority: Mosaic<f32>,
}

impl Coast {
    pub fn new(land: &Land, cache_bytes: usize) -> Self {
        let lines = land.atlas.city.coastlines.iter().filter(|line| line.len() > 1).cloned();
        let lines = bridge_gaps(lines.collect());
        let open = || lines.iter().filter(|line| !is_closed(line));
        let centre = open().map(|line| Bounds::of(line)).reduce(Bounds::union).map_or(DVec2::ZERO, Bounds::centre);
        let sea = enclose(&lines, centre);
        let sequels: Vec<_> =
            open().flat_map(|line| [sequel(line.iter(), centre), sequel(line.iter().rev(), centre)]).collect();
        let lines: Vec<_> = lines.into_iter().map(Contour::new).collect();
        let runs = lines.iter().flat_map(Contour::runs).map(|(_, bounds)| bounds);
        let index = Index::new(runs.chain(sequels.iter().map(|ends| Bounds::of(ends))).enumerate());
        Self { lines, sea, sequels, index, alone: !land.is_measured(), authority: Mosaic::new(cache_bytes) }
    }

    pub fn is_near(&self, bounds: Bounds) -> bool {
        !self.lines.is_empty() && (self.alone || self.index.any(bounds.padded(OFFSHORE_M + 200.0)))
    }

    /// Whether a coastline, or the line that carries an open end on, may pass through a box.
    pub fn crosses(&self, bounds: Bounds) -> bool {
        let mut edges = self.sea.rings.iter().flat_map(|ring| ring.edges_near(bounds));
        self.is_near(bounds) && edges.any(|[from, to]| clipped(from, to, bounds).is_some())
    }

    /// From 0 to 1 on a lattice that spans the grid: how far [`Coast::sea`] outranks the DEM. `None` if nowhere.
    pub fn authority(&self, land: &Land, grid: Grid) -> Option<Field<f32>> {
        if self.alone {
            return self.is_near(grid.bounds()).then(|| Field::filled(grid.coarsened_to(grid.shift + 8), 1.0));
        }
        self.authority.spanning(grid, AUTHORITY_SHIFT, &|bounds| self.is_near(bounds), &|tile| self.weigh(land, tile))
    }

    fn weigh(&self, land: &Land, tile: Grid) -> Field<f32> {
        let mut nearest = Field::filled(tile, (f64::MAX, false));
        let mut visit = |[from, to]: [DVec2; 2], is_guess: bool| {
            nearest.splat(Bounds::of(&[from, to]).padded(OFFSHORE_M), |nearest, node| {
                let distance_m = node.distance(from.lerp(to, along_segment(node, from, to)));
                *nearest = if distance_m < nearest.0 { (distance_m, is_guess) } else { *nearest };
            });
        };
        let runs = self.lines.iter().flat_map(Contour::runs);
        for (points, _) in runs.filter(|(_, bounds)| bounds.padded(OFFSHORE_M).touches(tile.bounds())) {
            let mut from = points[0];
            for (index, &to) in points.iter().enumerate().skip(1) {
                if from.distance(to) > tile.cell_m() / 2.0 || index + 1 == points.len() {
                    visit([std::mem::replace(&mut from, to), to], false);
                }
            }
        }
        self.sequels.iter().for_each(|&ends| visit(ends, true));

        let nodes = tile.positions();
        let (places, dem) = (land.places(tile.shift, &nodes), land.dem(tile.shift, &nodes));
        let weigh = |(index, &(distance_m, is_guess)): (usize, &(f64, bool))| {
            let near = if is_guess { 0.0 } else { ramp(NEAR_M[1], NEAR_M[0], distance_m as f32) };
            let low = || {
                (!is_guess && dem[index].height_m < 3.0)
                    || land.terrain.provenance(places[index]) == Provenance::Outside
            };
            let floods = distance_m < OFFSHORE_M
                && !(is_guess && dem[index].sea > 0.9)
                && low()
                && self.sea.contains(nodes[index]);
            if floods { ramp(OFFSHORE_M as f32, OFFSHORE_M as f32 - 400.0, distance_m as f32) } else { near }
        };
        Field { grid: tile, values: nearest.values.iter().enumerate().map(weigh).collect() }
    }
}

/// An open end and where it leads: on along the coast's own heading, unless that turns back towards the `centre`.
fn sequel<'a>(mut from_the_end: impl Iterator<Item = &'a DVec2>, centre: DVec2) -> [DVec2; 2] {
    const BASELINE_M: f64 = 1200.0;
    let end = from_the_end.next().copied().unwrap_or(centre);
    let behind =
        from_the_end.fold(end, |behind, &point| if behind.distance(end) < BASELINE_M { point } else { behind });
    let (heading, outward) = ((end - behind).normalize_or_zero(), (end - centre).normalize_or(DVec2::X));
    [end, end + if heading.dot(outward) > 0.0 { heading } else { outward } * ONWARD_M]
}

fn is_closed(line: &[DVec2]) -> bool {
    line.first() == line.last()
}

/// Joins lines across the gaps that missing nodes and clipped corners leave.
fn bridge_gaps(lines: Vec<Vec<DVec2>>) -> Vec<Vec<DVec2>> {
    let (mut done, mut open): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| is_closed(line));
    let starts = Index::new(open.iter().map(|line| Bounds::at(line[0])).enumerate());
    for index in 0..open.len() {
        while let Some(&end) = open[index].last() {
            // A line may close on itself only if it goes a long way round.
            let extent_m = Bounds::of(&open[index]).size().max_element();
            let gap_m = |other: usize| open[other].first().map_or(f64::MAX, |start| start.distance(end));
            let joins = |&other: &usize| gap_m(other) < if other == index { GAP_M.min(extent_m / 4.0) } else { GAP_M };
            let near = starts.touching(Bounds::at(end).padded(GAP_M)).into_iter().filter(joins);
            let Some(next) = near.min_by(|&a, &b| gap_m(a).total_cmp(&gap_m(b))) else { break };
            let mut taken = std::mem::take(&mut open[next]);
            if next == index {
                taken.push(taken[0]);
                done.push(taken);
            } else {
                open[index].append(&mut taken);
            }
        }
    }
    done.extend(open.into_iter().filter(|line| !line.is_empty()));
    done
}

/// Closes the lines: from each open end straight out, clockwise to the next start, and straight in.
fn enclose(lines: &[Vec<DVec2>], centre: DVec2) -> Region {
    let (closed, open): (Vec<_>, Vec<_>) = lines.iter().partition(|line| is_closed(line));
    let angle = |point: DVec2| libm::atan2(point.y - centre.y, point.x - centre.x);
    let far_arc = |from: f64, turn: f64| {
        (0..=16).map(move |step| centre + DVec2::from_angle(from - turn * f64::from(step) / 16.0) * FAR_M)
    };
    let mut rings: Vec<Vec<DVec2>> = closed.iter().map(|&ring| ring.clone()).collect();
    let largest_m2 = closed.iter().map(|ring| signed_area_m2(ring)).max_by(|a, b| a.abs().total_cmp(&b.abs()));
    if open.is_empty() && largest_m2.is_some_and(|area_m2| area_m2 > 0.0) {
        let circle: Vec<_> = far_arc(0.0, TAU).collect();
        rings.push([&circle[..16], &circle[..1]].concat());
    }
    let mut unused: Vec<(f64, &Vec<DVec2>)> = open.iter().map(|&line| (angle(line[0]), line)).collect();
    while let Some((first_angle, mut line)) = unused.pop() {
        let mut ring = Vec::new();
        loop {
            ring.push(sequel(line.iter(), centre)[1]);
            ring.extend(line.iter().chain(&sequel(line.iter().rev(), centre)[1..]));
            let from = angle(line[line.len() - 1]);
            let turn = |to: f64| (from - to).rem_euclid(TAU);
            let next = (0..unused.len()).min_by(|&a, &b| turn(unused[a].0).total_cmp(&turn(unused[b].0)));
            let next =
                next.filter(|&next| turn(unused[next].0) < turn(first_angle)).map(|next| unused.swap_remove(next));
            ring.extend(far_arc(from, turn(next.map_or(first_angle, |(to, _)| to))));
            let Some((_, next)) = next else { break };
            line = next;
        }
        ring.push(ring[0]);
        rings.push(ring);
    }
    Region { rings: rings.into_iter().map(|ring| Contour::new(ring.into_iter().rev().collect())).collect() }
}
