use facett::Locomotion;
use glam::dvec3;
use serde_json::json;

use super::site::*;

#[test]
fn the_eye_stays_at_eye_height_and_the_pace_is_along_the_ground_whatever_the_pitch() {
    let site = Site::flat(&[]).with_ground(|at| 900.0 + 0.5 * at.x + 40.0 * libm::sin(at.y / 100.0));
    for (bearing_deg, pitch_deg, speed_mps) in [(90, 0, 1.4), (270, -80, 1.4), (20, 60, 30.0)] {
        let angles = format!("bearing_deg = {bearing_deg}\npitch_deg = {pitch_deg}\nroll_deg = 20");
        let mut viewer = site.viewer(&format!("position = {}\n{angles}", place(0.0, 0.0)));
        let poses = play(&mut viewer, 30, &[format!("seconds = 10\nwalk = {{ speed_mps = {speed_mps} }}")]);
        for pose in &poses {
            assert_near(pose.eye_height_m, 1.7, 1e-4);
            assert_eq!((pose.roll_deg, pose.pitch_deg, pose.locomotion), (0.0, pitch_deg.into(), Locomotion::Walk));
        }
        velocities_mps(&poses).iter().for_each(|velocity| assert_near(velocity.length(), speed_mps, 0.01 * speed_mps));
    }
}

#[test]
fn walls_stop_a_walker_who_slides_along_them_and_passes_under_raised_parts() {
    let blocks = [
        Block([-200.0, 30.0], [200.0, 40.0], [0.0, 9.0]),
        Block([-200.0, 5.0], [200.0, 15.0], [3.0, 9.0]),
        Block([-200.0, -12.0], [200.0, -10.0], [0.0, 1.2]),
    ];
    let site = Site::flat(&blocks);
    for (bearing_deg, end) in
        [(0.0, [0.0, 29.75]), (30.0, [30.0, 29.75]), (-45.0, [-42.43, 29.75]), (180.0, [0.0, -9.75])]
    {
        let poses =
            play(&mut site.standing([0.0, 0.0, 1.7], bearing_deg), 30, &["seconds = 20\nwalk = { speed_mps = 3 }"]);
        assert!(eye(&poses[600]).distance(dvec3(end[0], end[1], 1.7)) < 0.05, "{}", eye(&poses[600]));
        assert!(poses[600].collided && poses.iter().all(|pose| (pose.eye_height_m - 1.7).abs() < 1e-6));
    }
}

#[test]
fn a_walker_stays_inside_a_courtyard() {
    let rings = [25.0, 10.0].map(|half_m| Block([-half_m; 2], [half_m; 2], [0.0; 2]).ring()).to_vec();
    let site = Site::of_buildings(vec![(json!({ "height": 12 }), rings)]);
    for (speed_mps, turn_dps) in [(1.4, 0), (9.0, 7), (200.0, -40)] {
        let keys = format!("seconds = 20\nwalk = {{ speed_mps = {speed_mps}, turn_dps = {turn_dps} }}");
        let poses = play(&mut site.standing([0.0, 0.0, 1.7], 40.0), 30, &[keys]);
        let furthest_m = poses.iter().map(|pose| eye(pose).truncate().abs().max_element()).fold(0.0, f64::max);
        assert_near(furthest_m, 10.0 - SKIN_M, 0.01);
    }
}

#[test]
fn a_walk_to_a_place_stops_there_or_warns_that_it_was_blocked() {
    let site = Site::flat(&[Block([-50.0, 10.0], [50.0, 20.0], [0.0, 9.0])]);
    for (y, end_y, warnings) in [(-20.0, -20.0, 0), (30.0, 9.75, 1)] {
        let mut viewer = site.standing([0.0, 0.0, 1.7], 0.0);
        let pose = step(&mut viewer, &format!("seconds = 60\nwalk = {{ to = {} }}", place(0.0, y)));
        assert!(eye(&pose).distance(dvec3(0.0, end_y, 1.7)) < 0.01);
        assert_near(facett::geo::wrap_deg(pose.bearing_deg).abs(), if y < 0.0 { 180.0 } else { 0.0 }, 0.1);
        assert_eq!(viewer.take_warnings().len(), warnings);
    }
}

#[test]
fn a_camera_in_flight_comes_down_in_the_street_and_one_on_a_roof_walks_on_it() {
    let block = Block([-20.0, -20.0], [20.0, 20.0], [0.0, 30.0]);
    let site = Site::flat(&[block]);
    for start in [[60.0, 0.0, 400.0], [5.0, 0.0, 80.0], [0.0, -21.0, 50.0]] {
        let poses = play(&mut site.standing(start, 0.0), 30, &["seconds = 4\nwalk = {}"]);
        assert_clear(&poses, &[block], SKIN_M);
        assert!(poses[75..].iter().all(|pose| (pose.eye_height_m - 1.7).abs() < 1e-6), "{start:?}");
        assert!(worst_jolt(&poses) < 0.25);
    }
    let poses = play(&mut site.standing([0.0, 0.0, 31.7], 0.0), 30, &["seconds = 25\nwalk = {}"]);
    assert_clear(&poses, &[block], SKIN_M);
    assert_near(poses[300].altitude_m, 31.7, 1e-6);
    assert_near(poses[750].altitude_m, 1.7, 1e-6);
}
