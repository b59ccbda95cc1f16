//! The map's dry areas, and the crowns of trees too far off to be drawn one by one.

use glam::DVec2;

use super::canvas::Canvas;
use super::{Detail, Ink, natural, palette, patchwork};
use crate::city::{AreaKind, LineKind, Polygon};
use crate::world::ground::Land;
use crate::world::raster::{Bounds, Cap, Grid, Mix, floor, hash, ramp};

/// Over these cell sizes, crowns are painted in as the trees themselves become too small to draw.
const FAR_TREES_CELL_M: [f32; 2] = [1.0, 5.0];

/// Larger farmland has been mapped as a whole, and is cut into fields.
const LARGEST_FIELD_M: f64 = 600.0;

pub fn paint(canvas: &mut Canvas, land: &Land, detail: Detail) {
    let (atlas, grid) = (&land.atlas, canvas.grid());
    let sized = |area: usize| (atlas.city.areas[area].kind, atlas.area_bounds[area].size(), area);
    let mut areas: Vec<_> = atlas.areas.touching(grid.bounds()).into_iter().map(sized).collect();
    areas.retain(|(_, size_m, _)| size_m.max_element() > grid.cell_m() / 2.0);
    // Land use lies under everything else. After that, smaller things lie on larger ones.
    let order =
        |(kind, size_m, _): &(AreaKind, DVec2, usize)| (*kind > AreaKind::Industrial, -(size_m.x * size_m.y) as i64);
    areas.sort_by_key(order);
    let (mut woods, mut rocks, mut farms) = (None, None, None);
    for (kind, size_m, area) in areas {
        canvas.mask.region(atlas.region(area));
        if canvas.mask.is_empty() {
            continue;
        }
        // Works with no building on them are quarries and tips.
        let is_dug = || {
            land.survey_at(atlas.area_bounds[area].centre()).built < 0.005
                && !is_unmapped(land, atlas.area_bounds[area].centre())
        };
        match if kind == AreaKind::Industrial && is_dug() { AreaKind::Rock } else { kind } {
            AreaKind::Forest => canvas.fill_from(woods.get_or_insert_with(|| natural::woods(land, grid))),
            AreaKind::Rock => {
                let rocks = rocks.get_or_insert_with(|| natural::rocks(grid));
                let frayed = (detail == Detail::Picture).then(|| natural::frayed(rocks, atlas.region(area))).flatten();
                canvas.fill_from(frayed.as_ref().unwrap_or(rocks));
            }
            AreaKind::Farmland if size_m.max_element() > LARGEST_FIELD_M => {
                canvas.fill_from(farms.get_or_insert_with(|| patchwork::farms(grid)))
            }
            _ => {
                let (ink, opacity) = material(land, kind, area);
                canvas.wash(crowned(ink, farness(grid)), opacity);
                if detail == Detail::Picture {
                    decorate(canvas, land, kind, area);
                }
            }
        }
    }
    if detail == Detail::Picture && woods.is_some() && grid.shift >= -1 {
        natural::fray_woods(&mut canvas.inks);
    }
}

fn material(land: &Land, kind: AreaKind, area: usize) -> (Ink, f32) {
    let bounds = land.atlas.area_bounds[area];
    let pick = |inks: &[Ink]| inks[hash(area as i64, 0, 4) as usize % inks.len()];
    let ink = match kind {
        AreaKind::Residential | AreaKind::Commercial | AreaKind::Industrial if is_unmapped(land, bounds.centre()) => {
            return (palette::YARDS, 0.0);
        }
        AreaKind::Residential => {
            // In a dense district the buildings themselves have said where yards and gardens are.
            return (palette::GARDENS, 0.85 * ramp(0.2, 0.08, land.survey_at(bounds.centre()).built));
        }
        AreaKind::Commercial => return (palette::YARDS, 0.85),
        AreaKind::Industrial => return (palette::WORKS, 0.9),
        AreaKind::Farmland => pick(&palette::FIELDS),
        AreaKind::Orchard => palette::ORCHARD,
        AreaKind::Meadow => palette::MEADOW.mix(pick(&palette::FIELDS), 0.25).wooded(0),
        AreaKind::Scrub => palette::SCRUB,
        AreaKind::Wetland => palette::WETLAND,
        AreaKind::Park => palette::PARK,
        AreaKind::Cemetery => palette::CEMETERY,
        AreaKind::Grass => palette::LAWN,
        AreaKind::Forest => palette::BROADLEAF,
        AreaKind::Sand => palette::SAND,
        AreaKind::Rock => palette::ROCK,
        AreaKind::Glacier => palette::ICE,
        AreaKind::RailYard => palette::BALLAST.mix(palette::SCRUB, 0.2).wooded(0).unpaved(),
        AreaKind::Pitch if bounds.size().max_element() > 55.0 => palette::PITCH,
        AreaKind::Pitch => pick(&palette::COURTS),
        AreaKind::Parking => palette::PARKING,
        AreaKind::Square | AreaKind::Pier => palette::SQUARE,
        AreaKind::Lake | AreaKind::River | AreaKind::Pool => palette::LAKE,
    };
    (ink, 1.0)
}

/// An extract may hold a district's outline and none of its buildings.
fn is_unmapped(land: &Land, point: DVec2) -> bool {
    let sprawl = || natural::sprawl(land, Grid::covering(Bounds::at(point), 6));
    land.survey_at(point).presence < 0.5
        && sprawl()
            .and_then(|sprawl| natural::unmapped_city(land, sprawl))
            .is_some_and(|city| city.nearest(point) > 0.47)
}

/// Lines on pitches, bays in car parks and furrows in fields.
fn decorate(canvas: &mut Canvas, land: &Land, kind: AreaKind, area: usize) {
    let (polygon, cell_m) = (&land.atlas.city.areas[area].polygon, canvas.grid().cell_m());
    match kind {
        AreaKind::Pitch if cell_m <= 1.0 && polygon.outer.len() == 4 => chalk(canvas, &polygon.outer),
        AreaKind::Parking if cell_m <= 0.5 => {
            // Bays 2.5 m wide, in double rows with an aisle between.
            let bays = |at: DVec2| if at.y.rem_euclid(16.0) < 10.0 { stripe(at.x, 2.5, 0.12, cell_m) } else { 0.0 };
            hatch(canvas, land, area, palette::MARKING, |at| bays(at) * 0.7);
        }
        AreaKind::Square if cell_m <= 0.125 => {
            hatch(canvas, land, area, palette::JOINT, |at| {
                stripe(at.x, 1.2, 0.02, cell_m).max(stripe(at.y, 1.2, 0.02, cell_m))
            });
        }
        AreaKind::Farmland if cell_m <= 2.0 => {
            hatch(canvas, land, area, palette::FURROW, |at| stripe(at.y, 12.0, 0.9, cell_m) * 0.3);
        }
        _ => {}
    }
}

/// The coverage of lines `width_m` wide every `period_m`.
fn stripe(at_m: f64, period_m: f64, width_m: f64, cell_m: f64) -> f32 {
    let periods = at_m / period_m;
    let off_m = (periods - floor(periods) as f64 - 0.5).abs() * period_m;
    (((width_m + cell_m) / 2.0 - off_m).clamp(0.0, width_m.min(cell_m)) / cell_m) as f32
}

/// Paints a pattern within an area, in coordinates along and across its longest side.
fn hatch(canvas: &mut Canvas, land: &Land, area: usize, ink: Ink, pattern: impl Fn(DVec2) -> f32) {
    let (origin, along) = longest_side(&land.atlas.city.areas[area].polygon);
    let (grid, inks) = (canvas.grid(), &mut canvas.inks.values);
    canvas.mask.region(land.atlas.region(area));
    canvas.mask.sweep(|nodes, coverage| {
        let offset = grid.position(nodes.start % grid.width, nodes.start / grid.width) - origin;
        let mut at = DVec2::new(along.dot(offset), along.perp_dot(offset));
        for under in &mut inks[nodes] {
            *under = under.under(ink, (pattern(at) * coverage as f32) as u32);
            at += DVec2::new(along.x, -along.y) * grid.cell_m();
        }
    });
}

/// Where it starts, and its direction.
pub fn longest_side(polygon: &Polygon) -> (DVec2, DVec2) {
    let longest = polygon.sides().max_by(|a, b| a.0.distance_squared(a.1).total_cmp(&b.0.distance_squared(b.1)));
    longest.map_or((DVec2::ZERO, DVec2::X), |(from, to)| (from, (to - from).normalize_or(DVec2::X)))
}

/// Touchlines, a halfway line and a box at each end.
fn chalk(canvas: &mut Canvas, corners: &[DVec2]) {
    let first = usize::from(corners[0].distance(corners[1]) < corners[1].distance(corners[2]));
    let corner = |index: usize| corners[(first + index) % 4];
    let at =
        |(along, across): (f64, f64)| corner(0).lerp(corner(1), along).lerp(corner(3).lerp(corner(2), along), across);
    let lines: [&[(f64, f64)]; 4] = [
        &[(0.04, 0.05), (0.96, 0.05), (0.96, 0.95), (0.04, 0.95), (0.04, 0.05)],
        &[(0.5, 0.05), (0.5, 0.95)],
        &[(0.04, 0.25), (0.19, 0.25), (0.19, 0.75), (0.04, 0.75)],
        &[(0.96, 0.25), (0.81, 0.25), (0.81, 0.75), (0.96, 0.75)],
    ];
    for line in lines {
        canvas.mask.stroke(&line.iter().copied().map(at).collect::<Vec<_>>(), 0.14, Cap::Butt);
    }
    canvas.fill(palette::CHALK);
}

/// From 0 to 1: how far crowns are painted in.
pub fn farness(grid: Grid) -> f32 {
    ramp(FAR_TREES_CELL_M[0], FAR_TREES_CELL_M[1], grid.cell_m() as f32)
}

/// An ink with its scattered trees' crowns mixed in. A closed wood is painted as its canopy already.
pub fn crowned(ink: Ink, farness: f32) -> Ink {
    let trees = ink.trees();
    ink.mix(palette::CROWN, trees.min(1.0 - trees) * farness).wooded((trees * 255.0).round() as u8)
}

/// Crowns over whatever they stand on.
pub fn paint_far_trees(canvas: &mut Canvas, land: &Land, lines: &[usize]) {
    let (atlas, grid) = (&land.atlas, canvas.grid());
    let opacity = farness(grid);
    if opacity == 0.0 {
        return;
    }
    for tree in atlas.trees.touching(grid.bounds().padded(4.0)) {
        canvas.mask.disc(atlas.city.trees[tree].position, 3.6);
    }
    for line in lines.iter().map(|&line| &atlas.city.lines[line]).filter(|line| line.kind == LineKind::TreeRow) {
        canvas.mask.stroke(&line.points, 6.0, Cap::Butt);
    }
    canvas.wash(palette::CROWN, opacity * 0.9);
}
