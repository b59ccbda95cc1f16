use facett::{Class, Scene, Size, Viewer};
use glam::dvec3;
use serde_json::json;

use super::site::*;

#[test]
fn a_pick_names_the_building_and_the_point_that_geometry_gives() {
    let site = Site::flat(&[
        Block([-20.0, 100.0], [20.0, 120.0], [0.0, 40.0]),
        Block([-90.0, 200.0], [90.0, 220.0], [0.0, 90.0]),
    ]);
    // The focal length is 500 pixels.
    let viewer =
        site.viewer(&format!("position = {}\nfov_deg = 90\n[output]\nsize = '1001x1000'", place_at(0.0, 0.0, 10.0)));
    for (x, y, source, height_m, expected) in [
        (500, 499, Some("way/0"), Some(40.0), dvec3(0.0, 100.0, 10.1)),
        (590, 399, Some("way/0"), Some(40.0), dvec3(18.0, 100.0, 30.1)),
        (610, 399, Some("way/1"), Some(90.0), dvec3(44.0, 200.0, 50.2)),
        (500, 999, None, None, dvec3(0.0, 10.01, 0.0)),
    ] {
        let pick = viewer.pick(x, y).unwrap().unwrap();
        assert_eq!((pick.source.as_deref(), pick.height_m), (source, height_m));
        assert_eq!(pick.name.is_some(), pick.class == Class::Building);
        assert!(point(pick.point.lon, pick.point.lat, pick.point.altitude_m).distance(expected) < 0.02, "{pick:?}");
        assert_near(pick.depth_m, expected.y, 0.02);
    }
    assert_eq!(viewer.pick(500, 0), Ok(None));
    assert!(viewer.pick(1001, 0).is_err());
}

#[test]
fn picks_and_pictures_find_the_deck_the_water_under_it_and_a_tree() {
    let road =
        |from: f64, to: f64| json!({ "type": "LineString", "coordinates": [lonlat(0.0, from), lonlat(0.0, to)] });
    let river = Block([-400.0, -30.0], [400.0, 30.0], [0.0; 2]).ring();
    let site = Site::of_features(vec![
        (json!({ "natural": "water", "water": "river" }), json!({ "type": "Polygon", "coordinates": [river] })),
        (json!({ "highway": "primary", "width": "10", "bridge": "yes", "layer": "1" }), road(-45.0, 45.0)),
        (json!({ "highway": "primary", "width": "10" }), road(-300.0, -45.0)),
        (json!({ "highway": "primary", "width": "10" }), road(45.0, 300.0)),
        (json!({ "natural": "tree", "height": "14" }), json!({ "type": "Point", "coordinates": lonlat(60.0, 70.0) })),
    ])
    .with_ground(|_| 100.0);
    // What the middle pixel shows, which the drawn ids and depths must bear out.
    let look = |[x, y, altitude_m]: [f64; 3], aim: &str, tolerance_m: f64| {
        let mut viewer =
            site.viewer(&format!("position = {}\n{aim}\n[output]\nsize = '401x401'", place_at(x, y, altitude_m)));
        let (pick, passes, middle) = (viewer.pick(200, 200).unwrap().unwrap(), viewer.passes().unwrap(), 401 * 401 / 2);
        assert_eq!(viewer.world().ids()[passes.id[middle] as usize - 1], (pick.class, pick.source.as_deref()));
        assert_near(passes.depth_m[middle].into(), pick.depth_m, tolerance_m);
        pick
    };
    let down_on = |x: f64, y: f64| look([x, y, 150.0], "pitch_deg = -90", 0.05);

    let [water, deck] = [down_on(20.0, 0.0), down_on(3.0, 0.0)];
    assert_eq!((water.class, deck.class, deck.source.as_deref()), (Class::Water, Class::Bridge, Some("way/1")));
    assert!((96.0..=100.0).contains(&water.point.altitude_m), "{water:?}");
    assert!((1.5..8.0).contains(&(deck.point.altitude_m - water.point.altitude_m)), "{deck:?}");
    for (x, y) in [(-9.0, 0.0), (9.0, 25.0), (-300.0, -25.0)] {
        assert_eq!(down_on(x, y).class, Class::Water);
        assert_near(down_on(x, y).point.altitude_m, water.point.altitude_m, 0.01);
    }
    assert_eq!([down_on(0.0, 200.0).class, down_on(20.0, 36.0).class], [Class::Road, Class::Ground]);

    // A low, slanting look passes beneath the deck, and meets the river under its middle.
    let under = look([-40.0, 4.0, water.point.altitude_m + 1.0], "bearing_deg = 90\npitch_deg = -1.432", 0.5);
    assert_eq!(under.class, Class::Water);
    assert_near(point(under.point.lon, under.point.lat, 0.0).x, 0.0, 0.5);

    // Crowns are ragged, so only the trunk has one depth.
    let crown = look([60.0, 70.0, 150.0], "pitch_deg = -90", 2.5);
    assert_eq!(crown.class, Class::Tree);
    assert_near(crown.point.altitude_m, 114.0, 0.5);
    let trunk = look([60.0, 64.0, 101.7], "bearing_deg = 0", 0.2);
    assert_eq!(trunk.class, Class::Tree);
    assert_near(trunk.depth_m, 6.0, 0.5);
}

#[test]
fn rays_are_straight_over_a_curved_earth() {
    // From 100 m up, the horizon is 0.321° below level.
    let site = Site::flat(&[]);
    for (pitch_deg, is_ground) in [(-0.30, false), (-0.34, true)] {
        let viewer = site.viewer(&format!(
            "position = {}\npitch_deg = {pitch_deg}\n[output]\nsize = '1x1'",
            place_at(0.0, 0.0, 100.0)
        ));
        assert_eq!(viewer.pick(0, 0).unwrap().is_some(), is_ground);
    }
}

#[test]
fn picks_agree_with_the_id_pass() {
    for overrides in [&[][..], &["camera.ortho_height_m=500".into()]] {
        let mut scene = Scene::open(&[], overrides).unwrap();
        scene.size = Size { width: 640, height: 360 };
        let mut viewer = Viewer::new(&scene).unwrap();
        let (passes, world) = (viewer.passes().unwrap(), viewer.world().clone());
        let ids = world.ids();
        let (mut seen, mut wrong) = (Vec::new(), 0);
        for pixel in (0..640 * 360).step_by(97) {
            let drawn = passes.id[pixel as usize].checked_sub(1).map(|index| ids[index as usize]);
            let pick = viewer.pick(pixel % 640, pixel / 640).unwrap();
            wrong += u32::from(pick.as_ref().map(|pick| (pick.class, pick.source.as_deref())) != drawn);
            seen.extend(pick.map(|pick| pick.class));
        }
        // Far ground and trees are drawn in less detail than they are picked in, so their edges differ.
        assert!(wrong < 120, "{wrong} of 2376 differ");
        assert!(
            [Class::Ground, Class::Road, Class::Water, Class::Tree, Class::Building]
                .iter()
                .all(|class| seen.contains(class))
        );
    }
}
