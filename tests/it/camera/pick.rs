use facett::{Class, Scene, Size, Viewer};
use glam::dvec3;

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
