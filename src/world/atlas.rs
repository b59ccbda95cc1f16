//! The city's features, indexed by place.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use glam::DVec2;
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::raster::{Bounds, Region, along_segment};
use crate::city::{AreaKind, Building, City, Line, LineKind};

/// Finds the boxes that touch a box.
#[derive(Default)]
pub struct Index(RTree<GeomWithData<Rectangle<[f32; 2]>, u32>>);

impl Index {
    pub fn new(boxes: impl IntoIterator<Item = (usize, Bounds)>) -> Self {
        let entry = |(item, bounds)| GeomWithData::new(Rectangle::from_aabb(envelope(bounds)), item as u32);
        let real = boxes.into_iter().filter(|(_, bounds)| bounds.size().is_finite());
        Self(RTree::bulk_load(real.map(entry).collect()))
    }

    /// In ascending order.
    pub fn touching(&self, bounds: Bounds) -> Vec<usize> {
        let mut found = Vec::new();
        let _ = self.0.locate_in_envelope_intersecting_int(envelope(bounds), |entry| {
            found.push(entry.data as usize);
            ControlFlow::<()>::Continue(())
        });
        found.sort_unstable();
        found
    }

    /// Every item with its box, in ascending order.
    pub fn all(&self) -> Vec<(usize, Bounds)> {
        let corner = |corner: [f32; 2]| DVec2::from(corner.map(f64::from));
        let entries = self.0.iter().map(|entry| {
            (entry.data as usize, Bounds { min: corner(entry.geom().lower()), max: corner(entry.geom().upper()) })
        });
        let mut all: Vec<_> = entries.collect();
        all.sort_by_key(|(item, _)| *item);
        all
    }

    pub fn any(&self, bounds: Bounds) -> bool {
        self.0.locate_in_envelope_intersecting_int(envelope(bounds), |_| ControlFlow::Break(())).is_break()
    }
}

/// Rounding keeps order, so boxes that touch still do in single precision.
fn envelope(bounds: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners(bounds.min.as_vec2().to_array(), bounds.max.as_vec2().to_array())
}

/// A building in a few numbers.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    pub bounds: Bounds,
    pub area_m2: f32,
    pub volume_m3: f32,
    pub top_m: f32,
}

impl Footprint {
    fn of(building: &Building) -> Self {
        let (mut bounds, mut volume_m3, mut top_m) = (Bounds::of(&building.outline.outer), 0.0, 0.0_f64);
        for solid in &building.solids {
            bounds = bounds.union(Bounds::of(&solid.plan.outer));
            volume_m3 += solid.plan.area_m2() * (solid.height_m - solid.min_height_m);
            top_m = top_m.max(solid.height_m);
        }
        let area_m2 = building.outline.area_m2();
        Self { bounds, area_m2: area_m2 as f32, volume_m3: volume_m3.min(area_m2 * top_m) as f32, top_m: top_m as f32 }
    }
}

pub struct Atlas {
    pub city: City,
    /// One for each building.
    pub footprints: Vec<Footprint>,
    pub buildings: Index,
    /// One for each area.
    pub area_bounds: Vec<Bounds>,
    /// All but water and piers.
    pub areas: Index,
    /// Areas by their number, then lines by theirs plus the count of areas.
    pub piers: Index,
    /// Padded by half their width.
    pub lines: Index,
    pub trees: Index,
    regions: Vec<OnceLock<Region>>,
}

impl Atlas {
    /// Of carriageways, streams, bridges and buildings.
    pub fn is_clear(&self, point: DVec2) -> bool {
        let (city, here) = (&self.city, Bounds::at(point));
        let is_in_the_way = |line: &Line| {
            let traffic = line.bridge
                || is_road(line.kind)
                || matches!(line.kind, LineKind::Rail | LineKind::Stream | LineKind::River);
            traffic && is_within(line, point, line.width_m / 2.0)
        };
        !self.lines.touching(here).into_iter().any(|line| is_in_the_way(&city.lines[line]))
            && !self.buildings.touching(here).into_iter().any(|index| city.buildings[index].outline.contains(point))
    }

    pub fn new(mut city: City) -> Self {
        city.lines.retain(|line| line.points.len() > 1);
        city.areas.retain(|area| area.polygon.outer.len() > 2);
        let footprints: Vec<_> = city.buildings.par_iter().map(Footprint::of).collect();
        let area_bounds: Vec<_> = city.areas.par_iter().map(|area| Bounds::of(&area.polygon.outer)).collect();
        let line_bounds: Vec<_> =
            city.lines.par_iter().map(|line| Bounds::of(&line.points).padded(line.width_m / 2.0)).collect();
        let areas_where = |wanted: fn(AreaKind) -> bool| {
            let kinds = city.areas.iter().map(|area| area.kind);
            area_bounds
                .iter()
                .copied()
                .enumerate()
                .zip(kinds)
                .filter(move |(_, kind)| wanted(*kind))
                .map(|(entry, _)| entry)
        };
        let pier_lines = (0..city.lines.len()).filter(|&line| city.lines[line].kind == LineKind::Pier);
        let pier_lines = pier_lines.map(|line| (city.areas.len() + line, line_bounds[line]));
        let piers = Index::new(areas_where(|kind| kind == AreaKind::Pier).chain(pier_lines));
        let [mut buildings, mut areas, mut lines, mut trees] = <[Index; 4]>::default();
        rayon::scope(|scope| {
            scope.spawn(|_| buildings = Index::new(footprints.iter().map(|footprint| footprint.bounds).enumerate()));
            scope.spawn(|_| areas = Index::new(areas_where(|kind| !is_water(kind) && kind != AreaKind::Pier)));
            scope.spawn(|_| lines = Index::new(line_bounds.iter().copied().enumerate()));
            scope.spawn(|_| trees = Index::new(city.trees.iter().map(|tree| Bounds::at(tree.position)).enumerate()));
        });
        let regions = city.areas.iter().map(|_| OnceLock::new()).collect();
        Self { city, footprints, buildings, area_bounds, areas, piers, lines, trees, regions }
    }

    pub fn region(&self, area: usize) -> &Region {
        self.regions[area].get_or_init(|| Region::new(&self.city.areas[area].polygon))
    }
}

pub fn is_water(kind: AreaKind) -> bool {
    matches!(kind, AreaKind::Lake | AreaKind::River | AreaKind::Pool)
}

/// Whether cars drive on it.
pub fn is_road(kind: LineKind) -> bool {
    matches!(kind, LineKind::Service | LineKind::Street | LineKind::MainRoad | LineKind::Motorway | LineKind::Runway)
}

/// A line's points, with more between them so that none is over `step_m` from the last.
pub fn subdivided(points: impl IntoIterator<Item = DVec2>, step_m: f64) -> Vec<DVec2> {
    let mut all: Vec<DVec2> = Vec::new();
    for to in points {
        match all.last() {
            Some(&from) if from == to => continue,
            Some(&from) => {
                let steps = (from.distance(to) / step_m) as u32 + 1;
                all.extend((1..steps).map(|step| from.lerp(to, f64::from(step) / f64::from(steps))));
            }
            None => {}
        }
        all.push(to);
    }
    all
}

/// Whether a point is within `reach_m` of a line's middle.
pub fn is_within(line: &Line, point: DVec2, reach_m: f64) -> bool {
    let near = line.points.array_windows().filter(|edge| Bounds::of(*edge).padded(reach_m).touches(Bounds::at(point)));
    near.into_iter().any(|&[from, to]| point.distance(from.lerp(to, along_segment(point, from, to))) < reach_m)
}

/// A line moved to its left.
pub fn offset(points: &[DVec2], left_m: f64) -> Vec<DVec2> {
    let direction = |from: usize| (points[from + 1] - points[from]).normalize_or_zero();
    let moved = |index: usize| {
        let (before, after) = (direction(index.saturating_sub(1)), direction(index.min(points.len() - 2)));
        points[index] + (before + after).perp() * (left_m / (1.0 + before.dot(after)).max(1.0))
    };
    (0..points.len()).map(moved).collect()
}

/// The place and unit direction at `first_m` along a line and every `step_m` after, on the edges that touch a box.
pub fn stations(points: &[DVec2], first_m: f64, step_m: f64, near: Bounds, mut visit: impl FnMut(i64, DVec2, DVec2)) {
    let mut start_m = 0.0;
    for &[from, to] in points.array_windows() {
        let length_m = from.distance(to);
        if let Some(part) = clipped(from, to, near) {
            let [first, end] =
                part.map(|share| ((start_m + share * length_m - first_m) / step_m).ceil().max(0.0) as i64);
            let direction = (to - from) / length_m;
            for station in first..end {
                visit(station, from + direction * (first_m + station as f64 * step_m - start_m), direction);
            }
        }
        start_m += length_m;
    }
}

/// The shares of a segment's length at which it enters and leaves a box.
pub fn clipped(from: DVec2, to: DVec2, bounds: Bounds) -> Option<[f64; 2]> {
    if from == to || !Bounds::at(from).union(Bounds::at(to)).touches(bounds) {
        return None;
    }
    let [mut enter, mut leave] = [0.0_f64, 1.0];
    for axis in (0..2).filter(|&axis| from[axis] != to[axis]) {
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner[axis] - from[axis]) / (to[axis] - from[axis]));
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    (enter <= leave).then_some([enter, leave])
}
