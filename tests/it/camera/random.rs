//! Seeded random scripts through whole towns, checked against the buildings' plans and heights, not their meshes.

use facett::city::Polygon;
use facett::geo::LonLat;
use facett::world::World;
use facett::{Pose, Scene, Viewer};
use glam::{DVec2, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::site::{play, step};
use crate::support::shared;

/// The part of a solid that is surely there, however it was seated and roofed.
struct Prism<'a> {
    plan: &'a Polygon,
    corners: (DVec2, DVec2),
    altitudes_m: std::ops::Range<f64>,
    is_raised: bool,
}

fn prisms(world: &World) -> Vec<Prism<'_>> {
    let mut prisms = Vec::new();
    for building in &world.city().buildings {
        let along = |(from, to): (DVec2, DVec2)| (0..8).map(move |eighths| from.lerp(to, f64::from(eighths) / 8.0));
        let grounds_m = world.grounds_m(&building.outline.sides().flat_map(along).collect::<Vec<_>>());
        let (low_m, high_m) =
            grounds_m.iter().fold((f64::MAX, f64::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        for solid in &building.solids {
            let floor_m = if solid.min_height_m > 0.0 { high_m + solid.min_height_m + 3.5 } else { high_m - 1e3 };
            let altitudes_m = floor_m..low_m + solid.height_m - solid.roof.height_m - 1.0;
            prisms.push(Prism {
                plan: &solid.plan,
                corners: solid.plan.bounds(),
                altitudes_m,
                is_raised: solid.min_height_m > 0.0,
            });
        }
    }
    prisms
}

/// The first point of the line from one pose to the next that is in a building.
fn trespass(prisms: &[Prism], from: DVec3, to: DVec3) -> Option<DVec3> {
    let (min, max) = (from.min(to).truncate(), from.max(to).truncate());
    let count = (from.distance(to) / 0.05) as u32 + 1;
    let points = || (0..=count).map(|index| from.lerp(to, f64::from(index) / f64::from(count)));
    let mut near = prisms.iter().filter(|prism| prism.corners.0.cmple(max).all() && prism.corners.1.cmpge(min).all());
    near.find_map(|prism| {
        points().find(|point| prism.altitudes_m.contains(&point.z) && prism.plan.contains(point.truncate()))
    })
}

fn place(centre: LonLat, spread_deg: f64) -> impl Strategy<Value = String> {
    (-spread_deg..spread_deg, -spread_deg..spread_deg, prop_oneof![Just(1.7), 0.5..60.0]).prop_map(
        move |(east, north, height_m)| {
            format!("{{ lon = {}, lat = {}, height_m = {height_m} }}", centre.lon + east, centre.lat + north)
        },
    )
}

fn steps(centre: LonLat, spread_deg: f64) -> impl Strategy<Value = Vec<String>> {
    let action = prop_oneof![
        3 => (0.5..12.0, -40.0..40.0).prop_map(|(speed, turn): (f64, f64)| format!("walk = {{ speed_mps = {speed}, turn_dps = {turn} }}")),
        4 => (-300.0..300.0, -30.0..30.0, -40.0..10.0, -90.0..90.0).prop_map(|(forward, right, up, turn): (f64, f64, f64, f64)| {
            format!("fly = {{ forward_mps = {forward}, right_mps = {right}, up_mps = {up}, turn_dps = {turn} }}")
        }),
        1 => (20.0..300.0, -1.0..0.2, -1.0..1.0).prop_map(|(speed, pitch, roll): (f64, f64, f64)| {
            format!("stick = {{ speed_mps = {speed}, pitch = {pitch}, roll = {roll} }}")
        }),
        2 => place(centre, spread_deg).prop_map(|place| format!("fly_to = {{ position = {place} }}")),
    ];
    let start = (place(centre, spread_deg), 0..360)
        .prop_map(|(place, bearing)| format!("cut = {{ position = {place}, bearing_deg = {bearing}, pitch_deg = 0 }}"));
    let timed = (action, 1..5).prop_map(|(action, seconds)| format!("seconds = {seconds}\n{action}"));
    (start, prop::collection::vec(timed, 2..6)).prop_map(|(start, rest)| [vec![start], rest].concat())
}

fn never_trespasses(scene: &Scene, centre: Option<LonLat>, spread_deg: f64, cases: u32) {
    let viewer = std::cell::RefCell::new(Viewer::new(scene).unwrap());
    let world = viewer.borrow().world().clone();
    let (prisms, collisions) = (prisms(&world), std::cell::Cell::new(0));
    let at = |pose: &Pose| world.frame().to_world(LonLat::new(pose.lon, pose.lat)).extend(pose.altitude_m);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let scripts =
        (steps(centre.unwrap_or(world.frame().origin()), spread_deg), prop::sample::select(vec![24, 30, 30, 60, 120]));
    let outcome = TestRunner::new(config).run(&scripts, |(steps, fps)| {
        let poses = play(&mut viewer.borrow_mut(), fps, &steps);
        collisions.set(collisions.get() + u32::from(poses.iter().any(|pose| pose.collided)));
        for pair in poses.windows(2) {
            prop_assert!(pair[1].eye_height_m > 0.1, "{:?}", pair[1]);
            prop_assert_eq!(trespass(&prisms, at(&pair[0]), at(&pair[1])), None, "frame {}", pair[1].frame);
        }
        let blocked: Vec<_> =
            viewer.borrow_mut().take_warnings().into_iter().filter(|warning| warning.kind == "path blocked").collect();
        // Raised parts can seal a hollow, which no path leads into.
        let is_covered =
            |pose: &Pose| prisms.iter().any(|prism| prism.is_raised && prism.plan.contains(at(pose).truncate()));
        let mut asked = steps.iter().filter_map(|keys| Some(keys.split_once("position")?.1));
        let cut_to = |view: &str| step(&mut viewer.borrow_mut(), &format!("cut = {{ position{view}"));
        prop_assert!(blocked.is_empty() || asked.any(|view| is_covered(&cut_to(view))), "{:?}", blocked);
        Ok(())
    });
    outcome.unwrap();
    assert!(prisms.len() > 100 && collisions.get() > cases / 2);
}

#[test]
fn random_scripts_stay_outside_the_demo_towns_buildings() {
    never_trespasses(&Scene::demo(), None, 0.003, 30);
}

#[test]
#[ignore = "needs real data"]
fn random_scripts_stay_outside_real_buildings() {
    for (name, lon, lat) in [("monaco", 7.4215, 43.7375), ("manhattan", -73.9840, 40.7530)] {
        let scene = Scene::load(shared(&format!("scenes/{name}.toml"))).unwrap();
        never_trespasses(&scene, Some(LonLat::new(lon, lat)), 0.005, 150);
    }
}
