//! The demo's named buildings. The manual's examples name them by number, so their order is fixed.

use glam::{DVec2, dvec2};

use super::plan::{Plan, between, circle, rectangle};
use super::town::{RAILWAY_Y, block};

/// The blocks that they stand in, by column and row.
pub const BLOCKS: [(i32, i32); 7] = [(-1, 1), (0, 1), (0, 0), (3, 1), (4, 2), (3, 3), (5, 1)];

pub fn add(plan: &mut Plan) {
    church(plan, block(-1, 1).centre);
    town_hall(plan, block(0, 1).centre);
    market(plan, block(0, 0).centre);
    towers(plan);
    station(plan, dvec2(-42.0, RAILWAY_Y));
    lighthouse(plan, dvec2(-60.0, -140.0));
}

fn part(plan: &mut Plan, tags: &str, ring: Vec<DVec2>) {
    plan.building(&format!("building:part=yes, {tags}"), ring);
}

fn church(plan: &mut Plan, centre: DVec2) {
    let at = |west, south, east, north| between(centre.x + west, centre.y + south, centre.x + east, centre.y + north);
    plan.building(
        "building=church, name=St Brendan, building:colour=#d2c4a6, roof:material=slate",
        at(-29.0, -13.0, 26.0, 13.0),
    );
    part(plan, "height=27, roof:shape=gabled, roof:height=9", at(-18.0, -7.0, 26.0, 7.0));
    part(plan, "height=13, roof:shape=skillion, roof:height=4, roof:direction=S", at(-29.0, -13.0, 26.0, -7.0));
    part(plan, "height=13, roof:shape=skillion, roof:height=4, roof:direction=N", at(-29.0, 7.0, 26.0, 13.0));
    part(plan, "height=26, roof:shape=gabled, roof:height=8", at(4.0, -17.0, 16.0, 17.0));
    part(plan, "height=42", at(-29.0, -7.0, -17.0, 7.0));
    let tower = centre + dvec2(-23.0, 0.0);
    part(
        plan,
        "min_height=42, height=78, roof:shape=pyramidal, roof:height=30, roof:material=copper",
        circle(tower, 5.4, 8),
    );
    for corner in rectangle(tower, dvec2(9.6, 11.6)) {
        part(
            plan,
            "min_height=42, height=51, roof:shape=cone, roof:height=6, roof:material=copper",
            circle(corner, 1.2, 8),
        );
    }
}

fn town_hall(plan: &mut Plan, centre: DVec2) {
    let rings = vec![rectangle(centre, dvec2(60.0, 54.0)), rectangle(centre + DVec2::Y * 2.0, dvec2(32.0, 22.0))];
    let look = "building:colour=#dcc9a0, roof:material=copper";
    plan.courtyard(
        &format!("building=civic, name=Town Hall, height=21, roof:shape=mansard, roof:height=5, {look}"),
        rings,
    );
    let front = centre - DVec2::Y * 19.0;
    part(plan, "height=26", rectangle(front, dvec2(19.0, 19.0)));
    part(plan, "min_height=26, height=41, roof:shape=dome, roof:height=9", circle(front, 8.2, 20));
    part(plan, "min_height=40, height=49, roof:shape=onion, roof:height=5, roof:material=gold", circle(front, 1.7, 12));
}

/// A canopy on posts, in the square on the quay.
fn market(plan: &mut Plan, centre: DVec2) {
    let (centre, size_m) = (centre + DVec2::Y * 8.0, dvec2(36.0, 16.0));
    let tags =
        "building=roof, name=Fish Market, height=8, roof:shape=hipped, roof:height=3.4, roof:material=roof_tiles";
    plan.building(tags, rectangle(centre, size_m));
    posts(plan, centre, size_m - 2.0, 4.4);
}

fn posts(plan: &mut Plan, centre: DVec2, size_m: DVec2, height_m: f64) {
    for (x, y) in [-0.5, -0.25, 0.0, 0.25, 0.5].into_iter().flat_map(|x| [(x, -0.5), (x, 0.5)]) {
        let tags = format!("building=column, height={height_m}, building:colour=#5a5e60");
        plan.building(&tags, rectangle(centre + size_m * dvec2(x, y), DVec2::splat(0.5)));
    }
}

fn towers(plan: &mut Plan) {
    let centre = block(3, 1).centre;
    plan.building(
        "building=office, name=Harbour Tower, height=112, building:colour=#cfc3aa",
        rectangle(centre, dvec2(56.0, 52.0)),
    );
    part(plan, "height=19", rectangle(centre, dvec2(56.0, 52.0)));
    for (bottom_m, top_m, side_m) in [(19, 58, 34.0), (58, 79, 26.0), (79, 91, 18.0)] {
        part(plan, &format!("min_height={bottom_m}, height={top_m}"), rectangle(centre, DVec2::splat(side_m)));
    }
    let crown = "min_height=91, height=112, roof:shape=pyramidal, roof:height=15, roof:material=copper";
    part(plan, crown, rectangle(centre, DVec2::splat(11.0)));

    let centre = block(4, 2).centre;
    let glass = "building:material=glass, building:colour";
    plan.building(
        &format!("building=office, name=The Sail, height=13, {glass}=#7c9aac"),
        rectangle(centre, dvec2(58.0, 50.0)),
    );
    part(
        plan,
        "height=128, roof:shape=skillion, roof:height=14, roof:direction=100",
        rectangle(centre - DVec2::X * 8.0, dvec2(24.0, 30.0)),
    );
    part(plan, "height=84", rectangle(centre + DVec2::X * 11.0, dvec2(14.0, 24.0)));

    let centre = block(3, 3).centre;
    plan.building(&format!("building=office, name=Rotunda, height=72, {glass}=#6f908e"), circle(centre, 19.0, 24));
    part(plan, "height=68", circle(centre, 19.0, 24));
    part(plan, "min_height=68, height=72, building:material=metal", circle(centre, 11.0, 16));

    // Two slabs, joined by a bridge that one can fly under.
    let centre = block(5, 1).centre;
    plan.building(
        "building=apartments, name=Gate Houses, height=55, building:colour=#e0dcd2",
        rectangle(centre, dvec2(56.0, 26.0)),
    );
    part(plan, "height=55", rectangle(centre - DVec2::X * 19.0, dvec2(18.0, 26.0)));
    part(plan, "height=46", rectangle(centre + DVec2::X * 19.0, dvec2(18.0, 26.0)));
    part(plan, &format!("min_height=31, height=40, {glass}=#7c9aac"), rectangle(centre, dvec2(20.0, 26.0)));
}

fn station(plan: &mut Plan, centre: DVec2) {
    let hall = "building=train_station, name=Station, height=17, roof:shape=half-hipped, roof:height=6, building:material=brick";
    plan.building(&format!("{hall}, roof:material=slate"), rectangle(centre - DVec2::Y * 26.0, dvec2(62.0, 16.0)));
    plan.building("building=roof, height=13, roof:shape=round, roof:height=6", rectangle(centre, dvec2(96.0, 24.0)));
    posts(plan, centre, dvec2(92.0, 22.0), 6.8);
}

fn lighthouse(plan: &mut Plan, centre: DVec2) {
    plan.building("building=tower, name=Lighthouse, height=29", circle(centre, 3.6, 16));
    for (bottom_m, colour) in [(0, "white"), (7, "#b8483c"), (14, "white")] {
        part(
            plan,
            &format!("min_height={bottom_m}, height={}, building:colour={colour}", bottom_m + 7),
            circle(centre, 3.6, 16),
        );
    }
    part(plan, "min_height=21, height=22, building:material=metal", circle(centre, 4.6, 16));
    let lantern =
        "min_height=22, height=29, roof:shape=cone, roof:height=3.5, roof:colour=#b8483c, building:material=glass";
    part(plan, lantern, circle(centre, 2.6, 12));
}
