//! The demo's grid of streets, and what fills its blocks.

use std::ops::Range;

use glam::{DVec2, dvec2};

use super::landmarks;
use super::plan::{Plan, between, blob, rectangle};
use crate::city::sides;

/// From one street to the next.
const PITCH_M: DVec2 = dvec2(84.0, 78.0);
const QUAY_STREET_Y: f64 = 26.0;
const COLUMNS: Range<i32> = -9..9;
const ROWS: Range<i32> = 0..9;
const RIVER_COLUMN: i32 = 2;
const RAILWAY_ROW: i32 = 5;

pub const RIVER_X: f64 = (RIVER_COLUMN as f64 + 0.5) * PITCH_M.x;
pub const RAILWAY_Y: f64 = QUAY_STREET_Y + (RAILWAY_ROW as f64 + 0.6) * PITCH_M.y;
pub const BOULEVARD_Y: f64 = QUAY_STREET_Y + 3.0 * PITCH_M.y;

/// The ground between four streets' pavements.
#[derive(Clone, Copy)]
pub struct Block {
    pub centre: DVec2,
    size_m: DVec2,
}

pub fn junction(column: i32, row: i32) -> DVec2 {
    dvec2(column.into(), row.into()) * PITCH_M + DVec2::Y * QUAY_STREET_Y
}

pub fn block(column: i32, row: i32) -> Block {
    Block { centre: junction(column, row) + PITCH_M / 2.0, size_m: PITCH_M - 17.0 }
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Nothing,
    Square,
    Terraces,
    Courtyard,
    Warehouses,
    Park,
    Villas,
}

fn use_of(column: i32, row: i32) -> Use {
    match (column, row) {
        _ if !COLUMNS.contains(&column) || !ROWS.contains(&row) => Use::Nothing,
        (RIVER_COLUMN, _) | (_, RAILWAY_ROW) | (..-7 | 6.., 7..) | (..-4 | 4.., 8) => Use::Nothing,
        place if landmarks::BLOCKS.contains(&place) => Use::Square,
        (-4..-2, 3..5) => Use::Park,
        (3..7, 0) | (6, 1) => Use::Warehouses,
        (-2, 2) | (1, 3) | (-1, 4) | (4 | 5, 3) | (5, 2) | (4, 1) | (3, 4) => Use::Courtyard,
        (-5..5, ..5) => Use::Terraces,
        _ => Use::Villas,
    }
}

pub fn add(plan: &mut Plan) {
    for (column, row) in ROWS.flat_map(|row| COLUMNS.map(move |column| (column, row))) {
        let block = block(column, row);
        match use_of(column, row) {
            Use::Square => square(plan, block),
            Use::Terraces => terraces(plan, block, if row < 2 { 4.0 } else { 5.0 } - f64::from(column < -3)),
            Use::Courtyard => courtyard(plan, block),
            Use::Warehouses => warehouses(plan, block),
            Use::Villas => villas(plan, block),
            Use::Park | Use::Nothing => {}
        }
    }
    park(plan, junction(-3, 4));
    streets(plan);
}

fn streets(plan: &mut Plan) {
    for (column, row) in
        (ROWS.start..=ROWS.end).flat_map(|row| (COLUMNS.start..=COLUMNS.end).map(move |column| (column, row)))
    {
        let (here, beside) = (junction(column, row), use_of(column, row));
        let is_street =
            |other: Use| (beside, other) != (Use::Nothing, Use::Nothing) && (beside, other) != (Use::Park, Use::Park);
        let eastwards = match row {
            0 => "highway=secondary, lanes=2",
            3 => "highway=primary, lanes=3",
            _ => "highway=residential",
        };
        if column == RIVER_COLUMN && matches!(row, 0 | 3 | 5 | 7) {
            over_the_river(plan, eastwards, here.y, [here.x, here.x + PITCH_M.x]);
        } else if is_street(use_of(column, row - 1)) {
            plan.line(eastwards, &[here, junction(column + 1, row)]);
        }
        let northwards = if column == 1 { "highway=secondary, lanes=2" } else { "highway=residential" };
        if is_street(use_of(column - 1, row)) || (row == RAILWAY_ROW && matches!(column, -5 | 1 | 4)) {
            plan.line(northwards, &[here, junction(column, row + 1)]);
        }
        if matches!((column, row), (-5..2 | 4..6, 0 | 3)) {
            for x in [here.x - 9.0, here.x + 9.0] {
                plan.line("highway=footway, footway=crossing", &[dvec2(x, here.y - 6.0), dvec2(x, here.y + 6.0)]);
            }
        }
    }
    over_the_river(plan, "highway=footway, width=4", junction(0, 1).y, [junction(2, 1).x, junction(3, 1).x]);
    for x in [RIVER_X - 31.0, RIVER_X + 31.0] {
        for row in 0..RAILWAY_ROW {
            plan.line(
                "natural=tree_row",
                &[dvec2(x, junction(0, row).y + 12.0), dvec2(x, junction(0, row + 1).y - 12.0)],
            );
        }
    }
    plan.area("highway=pedestrian", &between(-440.0, 0.0, RIVER_X - 24.0, QUAY_STREET_Y));
    plan.line("natural=tree_row", &[dvec2(-420.0, 14.0), dvec2(-14.0, 14.0)]);
    plan.area("landuse=industrial", &between(RIVER_X + 24.0, 0.0, junction(7, 0).x, junction(0, 1).y));
    plan.area("amenity=parking", &between(10.0, RAILWAY_Y - 38.0, 74.0, RAILWAY_Y - 14.0));
}

/// A way from one x to another, with a bridge where the river is.
pub fn over_the_river(plan: &mut Plan, tags: &str, y: f64, [west, east]: [f64; 2]) {
    let [a, b, c, d] = [west, RIVER_X - 32.0, RIVER_X + 32.0, east].map(|x| dvec2(x, y));
    plan.line(tags, &[a, b]);
    plan.line(&format!("{tags}, bridge=yes, layer=1"), &[b, c]);
    plan.line(tags, &[c, d]);
}

fn square(plan: &mut Plan, block: Block) {
    plan.area("place=square", &rectangle(block.centre, PITCH_M));
    for corner in rectangle(block.centre, block.size_m) {
        plan.tree("natural=tree, height=9", corner);
    }
}

/// Houses wall to wall round a garden.
fn terraces(plan: &mut Plan, block: Block, storeys: f64) {
    const DEPTH_M: f64 = 12.5;
    const RENDER: [&str; 10] =
        ["#e6dcc4", "#dcb87c", "#c98a66", "#e8e2d6", "#b7c4c4", "#d9a48c", "#e2cf9c", "#b9c0a4", "#d8cdb8", "#b5705a"];
    plan.area("leisure=garden", &rectangle(block.centre, block.size_m - 2.0 * DEPTH_M));
    for (start, end) in sides(&rectangle(block.centre, block.size_m)) {
        // Each side keeps the corner at its start, and leaves the other to the next.
        let (along, length_m) = ((end - start).normalize(), start.distance(end) - DEPTH_M);
        let mut cuts_m = vec![0.0, DEPTH_M];
        cuts_m.extend(
            [1.0, 2.0].map(|third| DEPTH_M + (length_m - DEPTH_M) * (third + plan.dice.between(-0.25, 0.25)) / 3.0),
        );
        cuts_m.push(length_m);
        for &[from_m, to_m] in cuts_m.array_windows() {
            let (shape, turned) = match from_m {
                0.0 => (plan.dice.pick(&["hipped", "mansard", "pyramidal"]), false),
                _ => (plan.dice.pick(&["gabled", "gabled", "gabled", "gabled", "gambrel"]), plan.dice.chance(0.3)),
            };
            let faces = if (along.x == 0.0) != turned { "E" } else { "N" };
            let (levels, colour) =
                (storeys + plan.dice.pick(&[-1.0, -0.9, 0.0, 0.1, 0.3, 1.0]), plan.dice.pick(&RENDER));
            let tags = format!(
                "building=apartments, building:levels={levels}, building:colour={colour}, roof:shape={shape}, roof:direction={faces}"
            );
            let corners = [(from_m, 0.0), (to_m, 0.0), (to_m, DEPTH_M), (from_m, DEPTH_M)];
            plan.building(&tags, corners.map(|corner| start + along.rotate(corner.into())).to_vec());
        }
    }
}

fn courtyard(plan: &mut Plan, block: Block) {
    let (yard, shape) = (rectangle(block.centre, block.size_m - 28.0), plan.dice.pick(&["hipped", "mansard"]));
    plan.area("leisure=garden", &yard);
    let tags = format!("building=apartments, building:levels={}, roof:shape={shape}", plan.dice.pick(&[5, 6]));
    plan.courtyard(&tags, vec![rectangle(block.centre, block.size_m), yard]);
}

fn warehouses(plan: &mut Plan, block: Block) {
    let look = plan.dice.pick(&[
        "roof:shape=gabled, roof:height=6, building:material=brick, roof:material=slate, height=19",
        "roof:shape=round, building:material=metal, height=13",
        "roof:shape=saltbox, roof:height=4, building:material=brick, height=12",
    ]);
    for x in [-21.0, 0.0, 21.0] {
        plan.building(
            &format!("building=warehouse, {look}"),
            rectangle(block.centre + DVec2::X * x, dvec2(19.0, 52.0)),
        );
    }
}

fn villas(plan: &mut Plan, block: Block) {
    const SHAPES: [&str; 10] =
        ["gabled", "gabled", "gabled", "hipped", "hipped", "half-hipped", "saltbox", "gambrel", "mansard", "skillion"];
    plan.area("landuse=residential", &rectangle(block.centre, PITCH_M));
    for place in [-23.0, 0.0, 23.0].into_iter().flat_map(|x| [dvec2(x, -19.0), dvec2(x, 19.0)]) {
        let centre = block.centre + place + dvec2(plan.dice.between(-2.0, 2.0), plan.dice.between(-2.0, 2.0));
        let mut ring = rectangle(centre, dvec2(plan.dice.between(9.0, 13.0), plan.dice.between(8.0, 10.0)));
        if plan.dice.chance(0.3) {
            let (corner, wing) = (ring[2], DVec2::Y * 5.0);
            ring.splice(2..3, [corner + wing, corner + wing - DVec2::X * 5.5, corner - DVec2::X * 5.5]);
        }
        let tags = format!(
            "building=house, building:levels={}, roof:shape={}",
            plan.dice.pick(&[1, 2, 2]),
            plan.dice.pick(&SHAPES)
        );
        plan.building(&tags, ring);
        let tree = plan.dice.pick(&["natural=tree", "natural=tree", "natural=tree, leaf_type=needleleaved"]);
        let in_the_garden = place * dvec2(1.0, 0.2) + DVec2::X * plan.dice.between(-9.0, 9.0);
        plan.tree(tree, block.centre + in_the_garden);
    }
}

fn park(plan: &mut Plan, centre: DVec2) {
    plan.area("leisure=park", &rectangle(centre, PITCH_M * 2.0));
    plan.area("natural=water", &blob(centre, dvec2(44.0, 28.0), 1.0));
    let mut walk = blob(centre, dvec2(60.0, 50.0), 1.0);
    walk.push(walk[0]);
    plan.line("highway=path, width=3", &walk);
}
