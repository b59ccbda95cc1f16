//! Streams, paths, roads and railways. Each layer is one union of shapes, which is what keeps junctions clean.

use super::canvas::Canvas;
use super::{Detail, Ink, Painter, areas, corners, markings, natural, palette, wear};
use crate::city::{Line, LineKind};
use crate::world::atlas::{is_road, offset, stations};
use crate::world::ground::Land;
use crate::world::raster::{Bounds, Cap, Grid, Mix, ramp};

/// No pavement or crown reaches further than this from a line's edge.
pub const VERGE_M: f64 = 6.0;

/// On coarser cells, pavements are lost among the yards beside them.
const COARSEST_PAVEMENT_CELL_M: f64 = 2.0;

const GAUGE_M: f64 = 1.435;

/// What a road's surroundings make of it.
#[derive(Debug, Clone, Copy)]
pub struct Street {
    /// On each side; 0 in the country.
    pub pavement_m: f64,
    pub lit: bool,
}

impl Painter {
    pub fn street(&self, land: &Land, index: usize) -> Street {
        *self.notes[index].street.get_or_init(|| {
            let line = &land.atlas.city.lines[index];
            let middle = line.points[line.points.len() / 2].midpoint(line.points[(line.points.len() - 1) / 2]);
            let survey = land.survey_at(middle);
            let paved = matches!(line.kind, LineKind::Street | LineKind::MainRoad) && survey.built > 0.06;
            let pavement_m = if paved { f64::from(1.4 + 7.0 * survey.built.min(0.45)) } else { 0.0 };
            // A city lights its main roads through its parks too.
            let in_city = || {
                natural::sprawl(land, Grid::covering(Bounds::at(middle), 6))
                    .is_some_and(|sprawl| sprawl.nearest(middle) >= 1.0)
            };
            Street { pavement_m, lit: survey.built > 0.015 || (line.kind == LineKind::MainRoad && in_city()) }
        })
    }
}

pub fn paint(canvas: &mut Canvas, painter: &Painter, land: &Land, detail: Detail) {
    use LineKind::*;
    let (lines, cell_m) = (&land.atlas.city.lines, canvas.grid().cell_m());
    let mut near = land.atlas.lines.touching(canvas.grid().bounds().padded(VERGE_M));
    // A path that would cover under a twelfth of a cell does not show. Roads do, being so many in a town.
    let shows =
        |line: &Line| line.kind == TreeRow || line.width_m > cell_m / if line.kind >= Street { 40.0 } else { 12.0 };
    near.retain(|&line| !lines[line].bridge && shows(&lines[line]));
    let stroke = |canvas: &mut Canvas, width_m: &dyn Fn(usize, &Line) -> Option<f64>| {
        for &index in &near {
            if let Some(width_m) = width_m(index, &lines[index]) {
                canvas.mask.stroke(&lines[index].points, width_m, Cap::Round);
            }
        }
    };
    let layer = |canvas: &mut Canvas, ink: Ink, width_m: &dyn Fn(usize, &Line) -> Option<f64>| {
        stroke(canvas, width_m);
        canvas.fill(ink);
    };
    let of = |kinds: &'static [LineKind]| move |_, line: &Line| kinds.contains(&line.kind).then_some(line.width_m);
    let pavement_m = |index, line: &Line| {
        Some(line.kind)
            .filter(|&kind| is_road(kind) && (cell_m <= COARSEST_PAVEMENT_CELL_M || detail == Detail::Classes))
            .map(|_| painter.street(land, index).pavement_m)
            .filter(|&width_m| width_m > 0.0)
    };
    let close = detail == Detail::Picture && cell_m <= 0.25;

    // From afar, banks and bushes hide most of a stream, and the sky that it would mirror.
    let overgrown = if detail == Detail::Picture { ramp(0.12, 1.0, cell_m as f32) } else { 0.0 };
    stroke(canvas, &of(&[Stream, River]));
    canvas.wash(palette::STREAM.mix(palette::SILT, overgrown * 0.85), 1.0 - overgrown * 0.45);
    layer(canvas, palette::DIRT, &of(&[Track, Path]));
    layer(canvas, palette::PAVING, &|index, line| match line.kind {
        Footway => Some(line.width_m),
        _ => pavement_m(index, line).map(|pavement_m| line.width_m + 2.0 * pavement_m),
    });
    for &index in near.iter().filter(|_| close) {
        pavement_m(index, &lines[index]).inspect(|&width_m| wear::paint_slabs(canvas, &lines[index], width_m));
    }
    layer(canvas, palette::BALLAST, &of(&[Rail]));
    layer(canvas, palette::LANE, &of(&[Service]));
    let add_corners = |canvas: &mut Canvas, margin_m: f64| {
        for &index in near.iter().filter(|&&index| cell_m <= 1.0 && pavement_m(index, &lines[index]).is_some()) {
            let corners = painter.notes[index].corners.get_or_init(|| corners::of(&land.atlas, &lines[index]));
            corners.iter().for_each(|corner| corner.add_to(&mut canvas.mask, margin_m));
        }
    };
    // A kerb's face is painted as wide as it looks from the street.
    let kerb = [palette::KERB, palette::KERB_FACE, palette::GUTTER].into_iter().zip(wear::KERB_M);
    for (ink, margin_m) in kerb.filter(|_| close) {
        if ink == palette::GUTTER {
            let kerbed = near.iter().filter(|&&index| pavement_m(index, &lines[index]).is_some());
            kerbed.for_each(|&index| wear::add_kerb_joints(canvas, &lines[index]));
            canvas.wash(ink, 0.6);
        }
        add_corners(canvas, margin_m);
        layer(canvas, ink, &|index, line| pavement_m(index, line).map(|_| line.width_m + 2.0 * margin_m));
    }
    add_corners(canvas, 0.0);
    layer(canvas, palette::ASPHALT, &of(&[Street, MainRoad, Motorway, Runway]));
    if detail == Detail::Picture {
        markings::paint(canvas, painter, land, &near);
        paint_rails(canvas, near.iter().map(|&line| &lines[line]).filter(|line| matches!(line.kind, Rail | Tram)));
        areas::paint_far_trees(canvas, land, &near);
    }
}

fn paint_rails<'a>(canvas: &mut Canvas, lines: impl Iterator<Item = &'a Line> + Clone) {
    let (view, cell_m) = (canvas.grid().bounds().padded(2.0), canvas.grid().cell_m());
    for line in lines.clone().filter(|line| line.kind == LineKind::Rail) {
        if cell_m <= 0.25 {
            stations(&line.points, 0.3, 0.65, view, |_, place, direction| {
                canvas.bar(place, direction.perp() * 1.3, 0.13)
            });
        } else {
            canvas.mask.stroke(&line.points, 2.6, Cap::Butt);
        }
    }
    canvas.wash(palette::SLEEPER, if cell_m <= 0.25 { 1.0 } else { 0.4 });
    if cell_m <= 2.0 {
        for (line, side) in lines.flat_map(|line| [(line, 0.5), (line, -0.5)]) {
            canvas.mask.stroke(&offset(&line.points, side * GAUGE_M), 0.12, Cap::Butt);
        }
        canvas.fill(palette::STEEL);
    }
}
