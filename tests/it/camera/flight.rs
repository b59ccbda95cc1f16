use glam::{DVec3, dvec3};

use super::site::*;

#[test]
fn climbing_changes_only_the_altitude_and_level_flight_east_only_the_longitude() {
    let site = Site::flat(&[Block([0.0, 0.0], [9.0, 9.0], [0.0, 9.0])]);
    for ([x, y], speed_mps) in [([50.0, 0.0], 100.0), ([150_000.0, 90_000.0], 7.0), ([-60_000.0, -180_000.0], 300.0)] {
        let mut viewer = site.standing([x, y, 50.0], 90.0);
        let start = viewer.pose();
        assert_eq!(start.yaw_deg, 0.0);
        let top = step(&mut viewer, &format!("seconds = {}\nfly = {{ up_mps = {speed_mps} }}", 100.0 / speed_mps));
        assert_eq!((top.lon, top.lat), (start.lon, start.lat));
        assert_near(top.altitude_m, 150.0, 1e-9);
        let poses = play(&mut viewer, 30, &[format!("seconds = 2\nfly = {{ forward_mps = {speed_mps} }}")]);
        assert!(poses.windows(2).all(|pair| pair[1].lon > pair[0].lon && pair[1].altitude_m == top.altitude_m));
        assert_near(poses[60].lat, start.lat, 1e-8);
        // The length of a degree of the parallel, on WGS84.
        let (sin, cos) = libm::sincos(start.lat.to_radians());
        let m_per_deg = 6_378_137.0_f64.to_radians() * cos / (1.0 - 0.006_694_38 * sin * sin).sqrt();
        assert_near((poses[60].lon - start.lon) * m_per_deg, 2.0 * speed_mps, 1e-3);
    }
}

#[test]
fn rotation_is_bearing_then_pitch_then_roll() {
    let site = Site::flat(&[]);
    let half = 0.5_f64.sqrt();
    for (bearing, pitch, roll, right, forward) in [
        (0, 0, 0, DVec3::X, DVec3::Y),
        (90, 0, 0, -DVec3::Y, DVec3::X),
        (90, 45, 0, -DVec3::Y, dvec3(half, 0.0, half)),
        (90, 0, 90, -DVec3::Z, DVec3::X),
        (90, 45, 90, dvec3(half, 0.0, -half), dvec3(half, 0.0, half)),
        (90, -90, 0, -DVec3::Y, -DVec3::Z),
    ] {
        let angles = format!("bearing_deg = {bearing}\npitch_deg = {pitch}\nroll_deg = {roll}");
        let matrix = site.viewer(&format!("position = {}\n{angles}", place(0.0, 0.0))).pose().camera.to_world;
        let column = |index: usize| DVec3::from_array([0, 1, 2].map(|row| matrix[row][index]));
        for (actual, expected) in [(column(0), right), (column(1), forward.cross(right)), (column(2), forward)] {
            assert!(actual.distance(expected) < 1e-9, "{angles}: {actual} for {expected}");
        }
    }
}

#[test]
fn flight_has_six_degrees_of_freedom() {
    let site = Site::flat(&[]);
    let mut viewer = site.standing([0.0, 0.0, 100.0], 0.0);
    let pose = step(&mut viewer, "seconds = 2\nfly = { forward_mps = 3, right_mps = 5, up_mps = -7, roll_dps = 10 }");
    assert!(eye(&pose).distance(dvec3(10.0, 6.0, 86.0)) < 1e-3);
    assert_near(pose.roll_deg, 20.0, 1e-9);
    // Half a loop of radius 30 / π ends upside down and facing back.
    let mut viewer = site.standing([0.0, 0.0, 100.0], 0.0);
    let pose = step(&mut viewer, "seconds = 3\nfly = { forward_mps = 10, pitch_dps = 60 }");
    assert!(eye(&pose).distance(dvec3(0.0, 0.0, 100.0 + 60.0 / std::f64::consts::PI)) < 1e-3);
    assert_near(pose.bearing_deg + pose.pitch_deg + pose.roll_deg.abs(), 360.0, 1e-6);
    // So does half a circle, to the right.
    let pose = step(&mut site.standing([0.0, 0.0, 9.0], 0.0), "seconds = 3\nfly = { forward_mps = 10, turn_dps = 60 }");
    assert!(eye(&pose).distance(dvec3(60.0 / std::f64::consts::PI, 0.0, 9.0)) < 1e-3);
}

#[test]
fn the_aircraft_turns_by_banking() {
    let site = Site::flat(&[]);
    for (speed_mps, roll) in [(50.0, 0.5), (100.0, -0.75), (30.0, 0.0)] {
        let keys = format!("seconds = 12\nstick = {{ speed_mps = {speed_mps}, roll = {roll} }}");
        let poses = play(&mut site.standing([0.0, 0.0, 500.0], 0.0), 10, &[keys]);
        let turn_dps = facett::geo::wrap_deg(poses[120].bearing_deg - poses[110].bearing_deg);
        assert_near(poses[120].roll_deg, 60.0 * roll, 1e-3);
        assert_near(turn_dps.to_radians(), 9.81 * libm::tan((60.0_f64 * roll).to_radians()) / speed_mps, 1e-4);
        assert_eq!(poses[120].altitude_m, 500.0);
    }
}

#[test]
fn no_speed_tunnels_through_a_thin_wall_and_the_camera_slides_along_it() {
    let wall = Block([-4000.0, 20.0], [4000.0, 20.3], [0.0, 60.0]);
    let site = Site::flat(&[wall]);
    for (speed_mps, bearing_deg) in
        [(5.0, 0.0), (10.0, 30.0), (300.0, 45.0), (300.0, -80.0), (9000.0, 0.0), (3000.0, 10.0)]
    {
        let mut viewer = site.standing([0.0, 15.0, 30.0], bearing_deg);
        let poses = play(&mut viewer, 120, &[format!("seconds = 1.5\nfly = {{ forward_mps = {speed_mps} }}")]);
        // A wall this long bows by a few decimetres between its corners.
        assert!(poses.iter().all(|pose| eye(pose).y < 21.5) && poses[180].collided, "{speed_mps} at {bearing_deg}");
        let along_mps = speed_mps * libm::sin(f64::to_radians(bearing_deg));
        let slowest_mps = velocities_mps(&poses).iter().map(|velocity| velocity.x.abs()).fold(f64::MAX, f64::min);
        assert!(slowest_mps >= 0.9 * along_mps.abs(), "{slowest_mps} of {along_mps}");
    }
}

#[test]
fn a_dive_stops_a_skin_above_a_roof_or_the_ground_and_a_climb_below_an_underside() {
    let slab = Block([-9.0, -9.0], [9.0, 9.0], [10.0, 13.0]);
    let site = Site::flat(&[slab]);
    for (start, up_mps, end_m, air_m) in [
        ([0.0, 0.0, 90.0], -200, 13.25, 0.25),
        ([30.0, 0.0, 90.0], -900, 0.25, 0.25),
        ([0.0, 0.0, 2.0], 50, 9.75, 9.75),
    ] {
        let pose = step(&mut site.standing(start, 0.0), &format!("seconds = 1\nfly = {{ up_mps = {up_mps} }}"));
        assert_near(pose.altitude_m, end_m, 1e-3);
        assert_near(pose.distance_to_surface_m, air_m, 1e-3);
    }
}

#[test]
fn a_given_position_is_kept_exactly_unless_it_is_inside_something() {
    let site = Site::flat(&[Block([0.0, 0.0], [20.0, 20.0], [0.0, 30.0])]);
    for gap_m in [0.02, 0.1, 0.3] {
        let mut viewer = site.standing([-gap_m, 10.0, 12.0], 0.0);
        let poses = play(&mut viewer, 30, &["seconds = 1"]);
        assert!(poses.iter().all(|pose| eye(pose).distance(dvec3(-gap_m, 10.0, 12.0)) < 1e-5 && !pose.collided));
        assert_eq!(viewer.take_warnings(), []);
    }
    for (asked, nearest) in [
        ([3.0, 10.0, 12.0], dvec3(-SKIN_M, 10.0, 12.0)),
        ([10.0, 10.0, 28.0], dvec3(10.0, 10.0, 30.0 + SKIN_M)),
        ([50.0, 10.0, -40.0], dvec3(50.0, 10.0, SKIN_M)),
    ] {
        let mut viewer = site.standing(asked, 0.0);
        assert!(eye(&viewer.pose()).distance(nearest) < 0.02 && viewer.pose().collided, "{}", eye(&viewer.pose()));
        assert!(viewer.take_warnings()[0].source.contains("scene.toml:4:"));
    }
    let mut ghost = site.viewer(&format!("position = {}\ncollide = false", place_at(10.0, -5.0, 9.0)));
    assert_near(eye(&step(&mut ghost, "seconds = 1\nfly = { forward_mps = 15 }")).y, 10.0, 1e-3);
}

#[test]
fn the_camera_is_in_the_same_place_at_any_frame_rate_and_step_by_step() {
    let site = Site::flat(&[Block([-30.0, 40.0], [30.0, 60.0], [0.0, 50.0])]);
    let steps = [
        "seconds = 1.5\nfly = { forward_mps = 40, turn_dps = 20 }".into(),
        format!("seconds = 1.04\nfly_to = {{ look_at = {}, distance_m = 90, pitch_deg = -30 }}", place(0.0, 90.0)),
        "seconds = 0.96\norbit = { degrees = 70 }\nsky = { hour = 18 }".into(),
        "seconds = 1\ndolly = { scroll = 40, ticks = 5 }".into(),
        "seconds = 2\nwalk = { turn_dps = 9 }".into(),
        "seconds = 1\nstick = { roll = 1, pitch = 1 }".into(),
    ];
    let start = || site.standing([0.0, 0.0, 20.0], 0.0);
    let place = |pose: &facett::Pose| (pose.lon, pose.lat, pose.altitude_m, pose.bearing_deg, pose.utc.clone());
    let finest = play(&mut start(), 600, &steps);
    for fps in [24, 25, 60] {
        let poses = play(&mut start(), fps, &steps);
        assert_eq!(poses.len() as f64, (7.5 * f64::from(fps)).round() + 1.0);
        for pose in poses.iter().filter(|pose| pose.time_s <= 7.5) {
            assert_eq!(place(pose), place(&finest[(pose.frame * 600) as usize / fps as usize]));
        }
    }
    let mut driven = start();
    for keys in &steps {
        let pose = step(&mut driven, keys);
        assert_eq!(place(&pose), place(&finest[(pose.time_s * 600.0).round() as usize]));
    }
}

#[test]
fn a_frame_at_the_time_of_a_cut_shows_the_view_after_it() {
    let steps = ["seconds = 1.04", "cut = { bearing_deg = 90 }", "seconds = 0.96", "cut = { fov_deg = 30 }"];
    let poses = play(&mut Site::flat(&[]).standing([0.0, 0.0, 20.0], 10.0), 25, &steps);
    let views = [25, 26, 49, 50].map(|frame| (poses[frame].bearing_deg, poses[frame].fov_deg.unwrap()));
    assert_eq!(views, [(10.0, 45.0), (90.0, 45.0), (90.0, 45.0), (90.0, 30.0)]);
}

#[test]
fn the_rudder_yaws_the_aircraft_without_banking_it() {
    let site = Site::flat(&[]);
    for rudder in [1.0, -0.4] {
        let keys = format!("seconds = 12\nstick = {{ rudder = {rudder} }}");
        let poses = play(&mut site.standing([0.0, 0.0, 500.0], 0.0), 10, &[keys]);
        assert_near(facett::geo::wrap_deg(poses[120].bearing_deg - poses[110].bearing_deg), 10.0 * rudder, 0.01);
        assert_near(poses[120].roll_deg, 0.0, 1e-3);
    }
}
