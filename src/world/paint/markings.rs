//! Lane lines, stop lines and zebra crossings.

use glam::DVec2;

use super::canvas::Canvas;
use super::{Painter, palette, wear};
use crate::city::{Line, LineKind};
use crate::world::atlas::{is_road, offset, stations};
use crate::world::ground::Land;
use crate::world::raster::{Bounds, Cap, along_segment};

const LINE_M: f64 = 0.14;
const DASH_M: f64 = 3.0;
const DASH_PERIOD_M: f64 = 9.0;
const ZEBRA_LENGTH_M: f64 = 3.4;
const ZEBRA_PERIOD_M: f64 = 1.1;

/// On coarser cells, markings change a road's colour by too little to see.
const COARSEST_CELL_M: f64 = 1.0;

/// A marked length of road between junctions and crossings; or the part of a crossing that is on a road.
#[derive(Debug, Clone)]
pub struct Stretch {
    points: Vec<DVec2>,
    /// Whether traffic must give way at its end.
    stops: bool,
}

pub fn paint(canvas: &mut Canvas, painter: &Painter, land: &Land, near: &[usize]) {
    let grid = canvas.grid();
    if grid.cell_m() > COARSEST_CELL_M {
        return;
    }
    let marked = near.iter().map(|&index| (index, &land.atlas.city.lines[index]));
    let marked = marked.filter(|(_, line)| line.kind == LineKind::Crossing || (is_road(line.kind) && line.lanes > 0));
    wear::paint_lanes(canvas, marked.clone().map(|(_, line)| line).filter(|line| is_road(line.kind)));
    let mut zebras = Vec::new();
    for (index, line) in marked {
        let is_crossing = line.kind == LineKind::Crossing;
        let stretches = painter.notes[index]
            .stretches
            .get_or_init(|| if is_crossing { on_roads(land, line) } else { between_junctions(land, index) });
        for stretch in stretches
            .iter()
            .filter(|stretch| Bounds::of(&stretch.points).padded(line.width_m + 2.0).touches(grid.bounds()))
        {
            match is_crossing {
                true => zebras.push(&stretch.points),
                false => add_lanes(canvas, line, stretch),
            }
        }
    }
    canvas.wash(palette::MARKING, 0.9);
    // Stripes that are about as wide as a cell would beat against it, so there they melt into their mean.
    if grid.cell_m() < ZEBRA_PERIOD_M / 4.0 {
        zebras.into_iter().for_each(|points| add_zebra(canvas, points));
        canvas.wash(palette::MARKING, 0.9);
    } else {
        zebras.into_iter().for_each(|points| canvas.mask.stroke(points, ZEBRA_LENGTH_M, Cap::Butt));
        canvas.wash(palette::MARKING, 0.45);
    }
}

fn add_zebra(canvas: &mut Canvas, points: &[DVec2]) {
    let view = canvas.grid().bounds().padded(ZEBRA_LENGTH_M);
    stations(points, ZEBRA_PERIOD_M / 2.0, ZEBRA_PERIOD_M, view, |_, place, direction| {
        canvas.bar(place, direction.perp() * ZEBRA_LENGTH_M / 2.0, ZEBRA_PERIOD_M / 4.0);
    });
}

fn add_lanes(canvas: &mut Canvas, line: &Line, Stretch { points, stops }: &Stretch) {
    let (half_m, view) = (line.width_m / 2.0, canvas.grid().bounds().padded(DASH_M));
    for divider in 1..line.lanes {
        let across_m = line.width_m * f64::from(divider) / f64::from(line.lanes) - half_m;
        if !line.oneway && line.lanes >= 4 && divider == line.lanes / 2 {
            [-LINE_M, LINE_M]
                .iter()
                .for_each(|side_m| canvas.mask.stroke(&offset(points, across_m + side_m), LINE_M, Cap::Butt));
        } else {
            let dash = |_, place, direction: DVec2| canvas.bar(place, direction * DASH_M / 2.0, LINE_M / 2.0);
            stations(&offset(points, across_m), DASH_M, DASH_PERIOD_M, view, dash);
        }
    }
    if line.kind >= LineKind::MainRoad {
        [0.4 - half_m, half_m - 0.4]
            .iter()
            .for_each(|&side_m| canvas.mask.stroke(&offset(points, side_m), LINE_M, Cap::Butt));
    }
    // Which side traffic keeps to is not known, so only one-way streets have stop lines.
    if let (true, true, [.., before, end]) = (line.oneway, *stops, points.as_slice()) {
        canvas.bar(*end, (*end - *before).perp().normalize_or_zero() * (half_m - 0.4), 0.2);
    }
}

fn between_junctions(land: &Land, index: usize) -> Vec<Stretch> {
    let lines = &land.atlas.city.lines;
    let line = &lines[index];
    // Unmarked lengths, as distances along the line, and whether traffic stops before each.
    let (mut gaps, mut length_m) = (Vec::new(), 0.0);
    for (vertex, &point) in line.points.iter().enumerate() {
        length_m += point.distance(line.points[vertex.saturating_sub(1)]);
        let (mut arms, mut clear_m, mut outranked) = (0, 0.0_f64, false);
        for other in land.atlas.lines.touching(Bounds::at(point)) {
            let Some(at) = lines[other].points.iter().position(|&theirs| theirs == point) else { continue };
            if lines[other].kind == LineKind::Crossing {
                gaps.push((length_m - ZEBRA_LENGTH_M / 2.0 - 1.2, length_m + ZEBRA_LENGTH_M / 2.0 + 1.2, true));
            } else if is_road(lines[other].kind) && lines[other].kind != LineKind::Service {
                arms += usize::from(at > 0) + usize::from(at + 1 < lines[other].points.len());
                if other != index {
                    clear_m = clear_m.max(lines[other].width_m / 2.0 + 2.5);
                    outranked |= lines[other].kind >= line.kind;
                }
            }
        }
        if arms > 2 {
            gaps.push((length_m - clear_m, length_m + clear_m, outranked && line.kind != LineKind::Motorway));
        }
    }
    gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
    gaps.push((length_m, length_m, false));
    let (mut stretches, mut start_m) = (Vec::new(), 0.0);
    for (from_m, to_m, stops) in gaps {
        if from_m - start_m > DASH_M * 2.0 {
            stretches.push(Stretch { points: part(&line.points, start_m, from_m), stops });
        }
        start_m = to_m.max(start_m);
    }
    stretches
}

/// A crossing runs from pavement to pavement, but is painted on the carriageway alone.
fn on_roads(land: &Land, crossing: &Line) -> Vec<Stretch> {
    const STEP_M: f64 = 0.25;
    let bounds = Bounds::of(&crossing.points).padded(1.0);
    let roads = land.atlas.lines.touching(bounds).into_iter().map(|line| &land.atlas.city.lines[line]);
    let edges = roads.filter(|road| is_road(road.kind) && !road.bridge).flat_map(|road| {
        let near = move |edge: &&[DVec2; 2]| Bounds::of(*edge).padded(road.width_m).touches(bounds);
        road.points.array_windows().filter(near).map(|&edge| (edge, road.width_m / 2.0 - 0.2))
    });
    let edges: Vec<_> = edges.collect();
    let mut runs: Vec<[i64; 2]> = Vec::new();
    stations(&crossing.points, 0.0, STEP_M, bounds, |station, place, _| {
        if edges
            .iter()
            .any(|&([from, to], half_m)| place.distance(from.lerp(to, along_segment(place, from, to))) < half_m)
        {
            match runs.last_mut() {
                Some([_, last]) if *last + 1 == station => *last = station,
                _ => runs.push([station; 2]),
            }
        }
    });
    let stretch = |[first, last]: [i64; 2]| Stretch {
        points: part(&crossing.points, first as f64 * STEP_M, last as f64 * STEP_M),
        stops: false,
    };
    runs.into_iter().filter(|[first, last]| last > first).map(stretch).collect()
}

/// The part of a line between two distances along it.
fn part(points: &[DVec2], from_m: f64, to_m: f64) -> Vec<DVec2> {
    let (mut part, mut start_m) = (Vec::new(), 0.0);
    for &[from, to] in points.array_windows() {
        let end_m = start_m + from.distance(to);
        if end_m > from_m && start_m < to_m && end_m > start_m {
            let at = |distance_m: f64| from.lerp(to, (distance_m - start_m) / (end_m - start_m));
            part.extend(part.is_empty().then(|| at(from_m.max(start_m))));
            part.push(at(to_m.min(end_m)));
        }
        start_m = end_m;
    }
    part
}
