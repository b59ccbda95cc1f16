//! Real cities on real terrain.

use facett::city::{AreaKind, CitySpec, LineKind};
use facett::geo::LonLat;
use facett::world::{Bounds, Class, PageKey, World, WorldSpec};
use glam::DVec2;

use super::chunks::assert_sound;
use super::places::faces_over;
use crate::support::shared;
use crate::terrain::files::spec;

fn load(dem: &str, map: &str) -> World {
    let city = CitySpec { footprints: vec![shared(&format!("data/osm/{map}.osm.pbf"))], ..CitySpec::default() };
    let terrain = spec(&[shared(&format!("data/dem/{dem}"))]);
    World::load(&WorldSpec { terrain, bare_earth: true, city, overlays: Vec::new(), focus: None }, 1 << 30).unwrap()
}

fn place(world: &World, lon: f64, lat: f64) -> DVec2 {
    world.frame().to_world(LonLat::new(lon, lat))
}

fn assert_all_sound(world: &World) {
    world.chunks().iter().enumerate().for_each(|(index, bounds)| assert_sound(&world.chunk(index, 0.0), bounds));
}

#[test]
#[ignore = "needs real data"]
fn monaco_keeps_its_rock_beside_a_level_harbour() {
    let world = load("N43E007.hgt.zip", "monaco");
    for (lon, lat) in [(7.4255, 43.7352), (7.4275, 43.7358), (7.44, 43.72), (7.6, 43.5)] {
        assert_eq!(
            (world.class_at(place(&world, lon, lat)), world.ground_m(place(&world, lon, lat))),
            (Class::Water, 0.0)
        );
    }
    assert!(world.ground_m(place(&world, 7.4225, 43.7310)) > 35.0);
    let afloat = |index: &usize| world.seats(*index)[0].ground_m < 0.3;
    assert!((0..world.city().buildings.len()).filter(afloat).count() < 20);
    assert_all_sound(&world);
}

#[test]
#[ignore = "needs real data"]
fn fifth_avenue_is_a_gentle_street() {
    let world = load("N40W074.hgt.zip", "manhattan-midtown");
    let (from, to) = (place(&world, -73.988191, 40.743457), place(&world, -73.9809, 40.7535));
    let heights_m: Vec<_> = (0..=100).map(|step| world.ground_m(from.lerp(to, f64::from(step) / 100.0))).collect();
    let steepest =
        heights_m.array_windows().map(|[a, b]| (a - b).abs()).fold(0.0, f64::max) / (from.distance(to) / 100.0);
    assert!(steepest < 0.05, "{steepest}");
    // The avenue runs between 12 and 24 m above the sea.
    assert!(heights_m.iter().all(|height_m| (4.0..36.0).contains(height_m)), "{heights_m:?}");
    assert_all_sound(&world);
}

#[test]
#[ignore = "needs real data"]
fn berlins_rivers_run_under_their_bridges() {
    let world = load("N52E013.hgt.zip", "berlin-centre");
    let rivers: Vec<_> = world.city().areas.iter().filter(|area| area.kind == AreaKind::River).collect();
    let middles =
        world.city().lines.iter().filter(|line| line.bridge).map(|line| line.points[0].lerp(line.points[1], 0.51));
    let over_water: Vec<_> =
        middles.filter(|&middle| rivers.iter().any(|river| river.polygon.contains(middle))).collect();
    assert!(over_water.len() > 20);
    for middle in over_water {
        assert_eq!(world.class_at(middle), Class::Water);
        assert!(*faces_over(&world, middle, Class::Bridge).last().unwrap() > world.ground_m(middle), "{middle}");
    }
    assert_all_sound(&world);
}

#[test]
#[ignore = "needs real data"]
fn andorras_woods_have_trees_and_its_roads_have_none() {
    let world = load("N42E001.hgt", "andorra");
    let trees = world.trees(PageKey::containing(place(&world, 1.53, 42.50), 10));
    assert!(trees.len() > 5000);
    // A mapped tree may stand on a pavement.
    let rows = world.city().lines.iter().filter(|line| line.kind == LineKind::TreeRow);
    let rows: Vec<_> = rows.map(|row| Bounds::of(&row.points).padded(0.1)).collect();
    let is_mapped = |foot| {
        world.city().trees.iter().any(|tree| tree.position == foot)
            || rows.iter().any(|row| row.touches(Bounds::at(foot)))
    };
    let astray = trees
        .iter()
        .map(|tree| tree.foot.truncate())
        .filter(|&foot| world.class_at(foot) != Class::Ground && !is_mapped(foot));
    assert_eq!(astray.collect::<Vec<_>>(), []);
    assert_all_sound(&world);
}
