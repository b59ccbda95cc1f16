use facett::{Pose, Scene, Script, Viewer};
use glam::{DVec3, dvec3};

use super::site::*;
use crate::support::shared;

fn orbiting(site: &Site, target: &str, distance_m: f64, bearing_deg: f64, pitch_deg: f64) -> Viewer {
    site.viewer(&format!(
        "look_at = {target}\ndistance_m = {distance_m}\nbearing_deg = {bearing_deg}\npitch_deg = {pitch_deg}"
    ))
}

fn distance_m(pose: &Pose) -> f64 {
    pose.orbit.unwrap().distance_m
}

fn direction(bearing_deg: f64, pitch_deg: f64) -> DVec3 {
    let ((east, north), (rise, run)) = (libm::sincos(bearing_deg.to_radians()), libm::sincos(pitch_deg.to_radians()));
    dvec3(east * run, north * run, rise)
}

#[test]
fn the_eye_is_the_target_less_the_distance_along_the_view() {
    let site = Site::flat(&[]);
    for (distance, pitch_deg) in [(10.0, -80.0), (130.0, -30.0), (400.0, -5.0)] {
        let mut viewer = orbiting(&site, &place_at(0.0, 0.0, 5.0), distance, 340.0, pitch_deg);
        for pose in play(&mut viewer, 10, &["seconds = 4\nease = 'linear'\norbit = { degrees = -400 }"]) {
            let bearing_deg = 340.0 - 100.0 * pose.time_s;
            assert_near(facett::geo::wrap_deg(pose.bearing_deg - bearing_deg), 0.0, 1e-9);
            assert!(eye(&pose).distance(DVec3::Z * 5.0 - direction(bearing_deg, pitch_deg) * distance) < 0.03);
        }
    }
}

#[test]
fn the_dolly_keeps_its_factor_and_eases_onto_its_floor() {
    let site = Site::flat(&[]);
    for (start_m, scroll) in
        [600.0, 400.0, 270.0, 130.0].into_iter().flat_map(|start| [20.0, 40.0, 80.0].map(|scroll| (start, scroll)))
    {
        let mut viewer = orbiting(&site, &place(0.0, 0.0), start_m, 0.0, -40.0);
        let mut distances_m = vec![start_m];
        distances_m.extend(
            (0..200).map(|_| distance_m(&step(&mut viewer, &format!("seconds = 0\ndolly = {{ scroll = {scroll} }}")))),
        );
        assert!((2.0..2.8).contains(&distances_m[200]));
        for run in distances_m.windows(3) {
            let (fall_m, next_fall_m) = (run[0] - run[1], run[1] - run[2]);
            assert!(fall_m > 0.0 || (fall_m == 0.0 && run[0] - distances_m[200] < 1e-9));
            assert!(run[1] < 10.0 || (run[1] / run[0] - libm::exp(-0.003 * scroll)).abs() < 1e-3);
            assert!(fall_m < 1e-6 || (0.25..1.5).contains(&(next_fall_m / fall_m)), "{run:?}");
        }
    }
    let mut viewer = orbiting(&site, &place(0.0, 0.0), 1.0, 0.0, -60.0);
    assert_eq!(distance_m(&step(&mut viewer, "seconds = 0\ndolly = { scroll = 1 }")), 1.0);
    assert_eq!(distance_m(&step(&mut viewer, "seconds = 0\ndolly = { scroll = -1e5, ticks = 9 }")), 2.5e6);
}

#[test]
fn the_distance_is_damped_towards_its_goal() {
    let mut viewer = orbiting(&Site::flat(&[]), &place(0.0, 0.0), 600.0, 0.0, -40.0);
    let poses = play(&mut viewer, 60, &["seconds = 0.1\ndolly = { scroll = 200 }", "seconds = 3"]);
    assert!(poses.windows(2).all(|pair| (-25.0..=0.0).contains(&(distance_m(&pair[1]) - distance_m(&pair[0])))));
    assert_near(distance_m(&poses[186]), 600.0 * libm::exp(-0.6), 1e-6);
}

#[test]
fn the_eye_clears_everything_and_the_target_is_never_sunken() {
    let blocks = [Block([20.0, -30.0], [60.0, 30.0], [0.0, 45.0]), Block([-70.0, -20.0], [-8.0, 70.0], [0.0, 12.0])];
    let site = Site::flat(&blocks);
    let mut viewer = orbiting(&site, &place(0.0, 0.0), 50.0, 0.0, -40.0);
    for case in 0..8 * 5 * 4 * 2 {
        let (bearing, pitch) = (case % 8 * 45, [-70, -20, -3, 0, 25][case / 8 % 5]);
        let (distance, target) = ([3, 25, 50, 200][case / 40 % 4], place_at(0.0, 0.0, [-30.0, 6.0][case / 160]));
        let view = format!("look_at = {target}, distance_m = {distance}, bearing_deg = {bearing}, pitch_deg = {pitch}");
        let mut poses = vec![step(&mut viewer, &format!("cut = {{ {view} }}"))];
        if case % 7 == 0 {
            poses.extend(play(
                &mut viewer,
                120,
                &["seconds = 1\norbit = { degrees = 70 }", "seconds = 0.7\ndolly = { scroll = -90 }"],
            ));
        }
        assert_clear(&poses, &blocks, SKIN_M);
        assert!(
            poses.iter().all(|pose| pose.orbit.unwrap().target.altitude_m >= 0.0 && pose.pitch_deg == f64::from(pitch))
        );
    }
}

#[test]
fn what_merely_hides_the_target_leaves_the_eye_alone_and_what_holds_the_eye_pulls_it_in() {
    let site = Site::flat(&[
        Block([-10.0, -40.0], [10.0, -30.0], [0.0, 50.0]),
        Block([-10.0, -90.0], [10.0, -60.0], [0.0, 50.0]),
    ]);
    for (asked_m, expected_m) in
        [(20.0, 20.0), (35.0, 29.75), (50.0, 50.0), (61.0, 59.75), (89.0, 59.75), (120.0, 120.0)]
    {
        let pose = orbiting(&site, &place_at(0.0, 0.0, 9.0), asked_m, 0.0, 0.0).pose();
        assert_near(distance_m(&pose), expected_m, 2e-3);
        assert_eq!(pose.collided, asked_m != expected_m);
    }
    let mut viewer = orbiting(&site, &place_at(0.0, 0.0, 9.0), 120.0, 0.0, 0.0);
    let poses = play(&mut viewer, 30, &["seconds = 2\norbit = { degrees = 360 }"]);
    assert!(poses.iter().all(|pose| distance_m(pose) == 120.0 && !pose.collided));
    for scroll in [40, 4000] {
        let mut viewer = orbiting(&site, &place_at(0.0, 0.0, 9.0), 120.0, 0.0, 0.0);
        let pose = step(&mut viewer, &format!("seconds = 2\ndolly = {{ scroll = {scroll}, ticks = 30 }}"));
        assert_near(distance_m(&pose), 90.0 + SKIN_M, 0.01);
    }
}

#[test]
fn an_eye_in_a_hill_comes_out_in_the_nearest_valley_and_not_behind_a_ridge() {
    // A level ray at 200 m runs south through a wide ridge, a narrow valley and then a mountain.
    let site = Site::flat(&[]).with_ground(|at| match -at.y {
        300.0..1500.0 | 1800.0.. => 400.0,
        _ => 100.0,
    });
    for asked_m in [1900.0, 2400.0, 3100.0] {
        let pose = orbiting(&site, &place_at(0.0, 0.0, 200.0), asked_m, 0.0, 0.0).pose();
        assert!((1750.0..1850.0).contains(&distance_m(&pose)) && (0.25..2.0).contains(&pose.eye_height_m), "{pose:?}");
    }
}

#[test]
#[ignore = "needs real data"]
fn the_real_scenes_keep_their_distance() {
    for name in ["andorra", "berlin", "berlin-all", "manhattan", "monaco", "pyrenees"] {
        let scene = Scene::load(shared(&format!("scenes/{name}.toml"))).unwrap();
        let check = |viewer: &mut Viewer| {
            let pose = viewer.pose();
            let is_grounded = pose.collided && pose.eye_height_m < 30.0 && name == "andorra";
            assert!(is_grounded || Some(distance_m(&pose)) == scene.view.distance_m, "{name}: {pose:?}");
            Ok(())
        };
        Viewer::new(&scene).unwrap().play(&Script::load(shared("scenes/orbit.toml")).unwrap(), check).unwrap();
    }
}
