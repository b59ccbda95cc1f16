//! What lies round the demo town: the coast and harbour, the river, the railway, fields and woods.

use glam::{DVec2, dvec2};
use libm::sin;

use super::plan::{Plan, bend, bent_line, between, blob, circle, rectangle};
use super::town::{BOULEVARD_Y, RAILWAY_Y, RIVER_X, junction, over_the_river};
use crate::city::tags::Form;

/// Where the bay's curve gives way to open coast.
const BAY_END_X: f64 = 1100.0;

const WEIR_Y: f64 = 27.0;

pub fn add(plan: &mut Plan) {
    coast(plan);
    river(plan);
    for y in [RAILWAY_Y - 2.5, RAILWAY_Y + 2.5] {
        over_the_river(plan, "railway=rail", y, [-2200.0, 2200.0]);
    }
    plan.area("railway=platform", &between(-100.0, RAILWAY_Y - 18.0, 16.0, RAILWAY_Y - 5.0));
    plan.area("leisure=pitch", &rectangle(dvec2(420.0, 700.0), dvec2(72.0, 50.0)));
    for side in [-1, 1] {
        let edge = junction(9 * side, 3);
        let onward =
            |step| dvec2(edge.x + f64::from(side * step) * 40.0, BOULEVARD_Y + 50.0 * sin(f64::from(step) / 7.0));
        plan.line("highway=primary", &(0..36).map(onward).collect::<Vec<_>>());
    }
    let uphill = |step| {
        junction(1, 9)
            + dvec2(
                -f64::from(step) * 6.0 + 45.0 * (sin(f64::from(step) / 4.0 + 1.5) - sin(1.5)),
                f64::from(step) * 30.0,
            )
    };
    plan.line("highway=tertiary", &(0..60).map(uphill).collect::<Vec<_>>());
    fields(plan);
    let woods = [
        (-760.0, 1050.0, 330.0),
        (620.0, 1180.0, 300.0),
        (-250.0, 1750.0, 520.0),
        (900.0, 2000.0, 560.0),
        (-1400.0, 1500.0, 480.0),
        (RIVER_X, 900.0, 190.0),
    ];
    for (x, y, radius_m) in woods {
        plan.area("natural=wood", &blob(dvec2(x, y), dvec2(0.9, 0.8) * radius_m, x));
    }
}

fn coast(plan: &mut Plan) {
    let natural = |x: f64| {
        dvec2(x, (x.abs() - 600.0).clamp(0.0, 200.0) / 200.0 * (14.0 * sin(x / 70.0) + 6.0 * sin(x / 23.0) - 30.0))
    };
    let stretch = |from: f64, to: f64| (0..=24).map(move |step| natural(from + (to - from) * f64::from(step) / 24.0));
    // The mole runs out from the quay, turns east, and ends in a round head.
    let outer = [(-300.0, 2.0), (-300.0, -105.0), (-260.0, -149.0)].map(DVec2::from);
    let head = circle(dvec2(-60.0, -140.0), 17.0, 12);
    let inner = [(-252.0, -131.0), (-282.0, -98.0), (-282.0, 2.0)].map(DVec2::from);
    // The sea reaches a weir under the first bridge.
    let mouth = [(-22.0, 0.0), (-22.0, WEIR_Y), (22.0, WEIR_Y), (22.0, 0.0)].map(|(x, y)| dvec2(RIVER_X + x, y));
    let bay: Vec<DVec2> = stretch(-BAY_END_X, -600.0).chain(mouth).chain(stretch(600.0, BAY_END_X)).collect();
    let beyond = |side: f64| {
        let headlands = |x: f64| 130.0 * sin(x / 410.0) + 40.0 * sin(x / 97.0) + 14.0 * sin(x / 37.0);
        (1..240)
            .map(move |step| f64::from(step) * 30.0)
            .map(move |x| bend(natural(side * BAY_END_X)) + dvec2(side * x, -headlands(x)))
    };
    let shore = beyond(-1.0).rev().chain(bent_line(&bay)).chain(beyond(1.0));
    plan.unbent("natural=coastline", Form::Line, vec![shore.collect()]);

    let beach: Vec<DVec2> =
        stretch(-BAY_END_X, -600.0).chain([dvec2(-440.0, 0.0), dvec2(-440.0, 17.0), dvec2(-BAY_END_X, 17.0)]).collect();
    plan.area("natural=beach", &beach);
    plan.area("man_made=breakwater", &[&outer[..], &head[7..], &head[..5], &inner].concat());
    for x in [-200.0, -140.0, -80.0, -20.0] {
        plan.line("man_made=pier", &[dvec2(x, 2.0), dvec2(x, -70.0)]);
        for y in [-22.0, -38.0, -54.0, -70.0] {
            plan.line("man_made=pier, width=1.5", &[dvec2(x - 13.0, y), dvec2(x + 13.0, y)]);
        }
    }
    for x in [320.0, 450.0] {
        plan.area("man_made=pier", &between(x, -105.0, x + 26.0, 2.0));
    }
}

/// Straight between its quays, then winding and narrowing to a stream.
fn river(plan: &mut Plan) {
    let wild = |y: f64| ((y - 620.0) / 300.0).clamp(0.0, 1.0);
    let middle = |y: f64| dvec2(RIVER_X + wild(y) * 40.0 * sin(y / 75.0), y);
    let bank = |side: f64| {
        (0..=48)
            .map(|step| f64::from(step) * 20.0 + WEIR_Y - 1.0)
            .map(move |y| middle(y) + DVec2::X * side * (22.0 - 20.5 * wild(y)))
    };
    plan.area("natural=water, water=river", &bank(1.0).chain(bank(-1.0).rev()).collect::<Vec<_>>());
    plan.line("waterway=stream, width=3", &(47..80).map(|step| middle(f64::from(step) * 20.0)).collect::<Vec<_>>());
}

/// A patchwork behind and beside the town, with hedges and a few farms.
fn fields(plan: &mut Plan) {
    let corner = |column: i32, row: i32| {
        let straight = dvec2(f64::from(column) * 130.0, f64::from(row) * 140.0 + 50.0);
        straight + dvec2(sin(f64::from(row * 5 + column * 3)), sin(f64::from(column * 7 + row * 2))) * 20.0
    };
    for (column, row) in (0..10).flat_map(|row| (-12..12).map(move |column| (column, row))) {
        if matches!((column, row), (-7..7, ..5) | (1, _)) || plan.dice.chance(0.12) {
            continue;
        }
        let ring = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(east, north)| corner(column + east, row + north));
        let tags = match plan.dice.roll() {
            ..0.55 => "landuse=farmland",
            0.55..0.93 => "landuse=meadow",
            _ => "landuse=orchard",
        };
        plan.area(tags, &ring);
        if plan.dice.chance(0.4) {
            let side = plan.dice.pick(&[0, 1]);
            plan.line("natural=tree_row", &ring[side..side + 2]);
        }
        if matches!((column, row), (-3, 5) | (-9, 0) | (8, 3) | (3, 5)) {
            let yard = ring[0].midpoint(ring[2]);
            plan.building(
                "building=farm, building:levels=2, roof:shape=half-hipped",
                rectangle(yard, dvec2(12.0, 9.0)),
            );
            plan.building(
                "building=barn, height=10, roof:shape=gambrel",
                rectangle(yard + dvec2(16.0, 12.0), dvec2(8.0, 24.0)),
            );
        }
    }
}
