//! The solids of quays and piers.

use glam::{DVec2, DVec3};

use super::loft::{beam, loft, unlit};
use crate::city::{Courses, FaceKind, Finish, Pattern, Roof, RoofShape, Seat, Solid};
use crate::world::atlas::offset;
use crate::world::ground::{Ground, QUAY_DEPTH_M, QUAY_HEIGHT_M, Quay, Surface};
use crate::world::raster::{Bounds, Grid};
use crate::world::{Chunk, World};

const PAVING: Finish = unlit([152, 148, 140]);
const STONE: Finish = unlit([138, 132, 120]);
const PLANKS: Finish = Finish { courses: Courses::Boards, ..unlit([150, 138, 120]) };

/// How far walls run under the water.
const DRAUGHT_M: f64 = 1.5;

/// Jetties are lower than quays.
const JETTY_HEIGHT_M: f64 = 0.9;

/// Keeps a top clear of the ground that meets it.
const LIP_M: f64 = 0.04;

pub fn add_quay(chunk: &mut Chunk, ground: &Ground, quay: &Quay, tolerance_m: f64) {
    let (Ground { land, waters }, [from, to]) = (ground, quay.ends);
    if quay.is_cliff() || tolerance_m > f64::from(QUAY_HEIGHT_M) {
        return;
    }
    let level = quay.body.map(|body| waters.level(land, body, Grid::covering(Bounds::of(&quay.ends), 5)));
    let level_m = |point| level.as_ref().map_or(Some(0.0), |level| level.at(point)).map(f64::from);
    let (Some(from_m), Some(to_m)) = (level_m(from), level_m(to)) else { return };
    let (along, onward) = ((to - from).normalize(), (quay.next - to).normalize_or_zero());
    // On a narrow mole the cap stops short of the water on the other side.
    let back = |end: DVec2, inland: DVec2, nudge: DVec2| {
        let is_dry = |share: &f64| !waters.contains(land, end + nudge + inland * QUAY_DEPTH_M * *share);
        end + inland * QUAY_DEPTH_M * [0.25, 0.5, 0.75, 1.0].into_iter().take_while(is_dry).last().unwrap_or(0.1)
    };
    let nudge = (to - from) * 0.1;
    let mut plan = vec![
        (to, to_m),
        (from, from_m),
        (back(from, along.perp(), nudge), from_m),
        (back(to, along.perp(), -nudge), to_m),
    ];
    // Where the shore turns towards the water, a wedge closes the gap to the next cap.
    if along.perp_dot(onward) < -0.01 {
        plan.extend(
            [(along + onward).normalize_or(along), onward].map(|heading| (back(to, heading.perp(), DVec2::ZERO), to_m)),
        );
    }
    let section = |up_m: f64| plan.iter().map(|(point, level_m)| point.extend(level_m + up_m)).collect::<Vec<DVec3>>();
    loft(&mut chunk.mesh, &[section(-DRAUGHT_M), section(f64::from(QUAY_HEIGHT_M) + LIP_M)], [PAVING, STONE]);
    chunk.close(World::GROUND_ID, next_rank(chunk));
}

pub fn add_pier(chunk: &mut Chunk, ground: &Ground, pier: usize, tolerance_m: f64) {
    let (Ground { land, waters }, city) = (ground, &ground.land.atlas.city);
    let line = pier.checked_sub(city.areas.len()).map(|line| &city.lines[line]);
    let probes = line.map_or_else(|| vec![city.areas[pier].polygon.interior_point()], |line| line.points.clone());
    // One that the map puts on dry land is only paving.
    let Some(&afloat) = probes.iter().find(|&&point| waters.contains(land, point)) else { return };
    let level_m = ground.at_points(&[afloat], Surface::Ground)[0];
    if let Some(line) = line {
        let (half_m, sides) = (line.width_m / 2.0, offset(&line.points, 1.0));
        let section = |(&point, &side): (&DVec2, &DVec2)| {
            beam(point.extend(level_m), side - point, [-half_m, half_m], [-DRAUGHT_M, JETTY_HEIGHT_M])
        };
        loft(&mut chunk.mesh, &line.points.iter().zip(&sides).map(section).collect::<Vec<_>>(), [PLANKS, STONE]);
    } else {
        let roof = Roof { shape: RoofShape::Flat, height_m: 0.0, direction_deg: None, across: false, finish: PAVING };
        let (plan, height_m) = (city.areas[pier].polygon.clone(), f64::from(QUAY_HEIGHT_M) + LIP_M);
        let solid = Solid {
            source: String::new(),
            plan,
            min_height_m: 0.0,
            height_m,
            height_guessed: false,
            roof,
            wall: STONE,
        };
        let first = chunk.mesh.faces.len();
        solid.add_to(&mut chunk.mesh, Seat { ground_m: level_m, floor_m: level_m - DRAUGHT_M }, tolerance_m);
        // The lamplight that is painted on the ground does not reach a pier, so it takes its lighthouse's here.
        let near = land.atlas.buildings.touching(Bounds::of(&solid.plan.outer)).into_iter();
        let floodlit = near.map(|building| &city.buildings[building]).filter(|building| building.is_floodlit());
        if let Some(foot) = floodlit
            .map(|building| Bounds::of(&building.outline.outer).centre())
            .find(|&foot| solid.plan.contains(foot))
        {
            for top in chunk.mesh.faces[first..].iter_mut().filter(|face| face.kind == FaceKind::Roof) {
                (top.origin, top.finish.pattern) = (foot.extend(level_m + height_m), Pattern::Apron);
            }
        }
    }
    chunk.close(World::GROUND_ID, next_rank(chunk));
}

/// Quays and piers overlap where they meet, at one height, so each takes another rank than the last.
fn next_rank(chunk: &Chunk) -> u8 {
    (chunk.solids.len() % 8) as u8
}
