use facett::Pose;
use glam::dvec3;

use super::site::*;

fn fly_to(seconds: f64, [x, y, altitude_m]: [f64; 3]) -> String {
    format!("seconds = {seconds}\nfly_to = {{ position = {} }}", place_at(x, y, altitude_m))
}

/// How often the camera changes between climbing and sinking.
fn reversals(poses: &[Pose]) -> usize {
    let climbs: Vec<_> = velocities_mps(poses)
        .iter()
        .filter(|velocity| velocity.z.abs() > 0.02)
        .map(|velocity| velocity.z > 0.0)
        .collect();
    climbs.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn a_free_flight_is_straight_and_eased_and_turns_the_short_way() {
    let site = Site::flat(&[]);
    for (ease, quarter) in [("smooth", 0.156_25), ("linear", 0.25)] {
        let view = format!("position = {}, bearing_deg = 30, fov_deg = 65", place_at(400.0, 0.0, 150.0));
        let keys = format!("seconds = 4\nease = '{ease}'\nfly_to = {{ {view} }}");
        let poses = play(&mut site.standing([0.0, 0.0, 50.0], 350.0), 10, &[keys]);
        assert!(eye(&poses[10]).distance(dvec3(400.0 * quarter, 0.0, 50.0 + 100.0 * quarter)) < 0.01);
        assert_near(poses[10].bearing_deg, (350.0 + 40.0 * quarter) % 360.0, 1e-9);
        assert_eq!((poses[40].bearing_deg, poses[40].fov_deg, poses[40].altitude_m), (30.0, Some(65.0), 150.0));
        assert!(poses.iter().all(|pose| !pose.collided));
    }
}

#[test]
fn a_path_rises_once_over_what_is_in_its_way_and_arrives() {
    let blocks = [100.0, 190.0, 300.0].map(|x| Block([x, -40.0], [x + 30.0, 40.0], [0.0, 150.0 - x / 4.0]));
    let site = Site::flat(&blocks);
    for (from, to) in [
        ([-200.0, 0.0, 20.0], [600.0, 0.0, 20.0]),
        ([0.0, 0.0, 1.7], [400.0, 10.0, 1.7]),
        ([95.0, 0.0, 1.7], [160.0, 0.0, 1.7]),
        ([99.9, 0.0, 60.0], [330.1, 0.0, 30.0]),
    ] {
        let mut viewer = site.standing(from, 90.0);
        let poses = play(&mut viewer, 60, &[fly_to(10.0, to)]);
        assert_clear(&poses, &blocks, if from[0] == 99.9 { 0.08 } else { SKIN_M });
        assert!(eye(&poses[600]).distance(to.into()) < 1e-3 && viewer.take_warnings().is_empty());
        assert!(worst_jolt(&poses) < 0.2 && poses[300].collided, "{from:?}: {}", worst_jolt(&poses));
        assert_eq!(reversals(&poses), 1, "{from:?}");
        assert!(poses.iter().all(|pose| pose.altitude_m < 170.0));
    }
}

#[test]
fn a_path_over_rough_ground_does_not_bob_with_it() {
    let site = Site::flat(&[]).with_ground(|at| 200.0 - 90.0 * libm::cos(at.x / 80.0));
    let poses = play(&mut site.standing([0.0, 0.0, 150.0], 90.0), 30, &[fly_to(20.0, [3016.0, 0.0, 150.0])]);
    assert_clear(&poses, &[], SKIN_M);
    assert!(reversals(&poses) == 1 && worst_jolt(&poses) < 0.05 && poses[600].altitude_m == 150.0);
}

#[test]
fn a_path_finds_its_way_out_from_under_a_roof_and_in_again() {
    let blocks = [Block([-9.0, -9.0], [9.0, 9.0], [5.0, 7.0]), Block([40.0, -90.0], [50.0, 90.0], [0.0, 30.0])];
    let site = Site::flat(&blocks);
    let poses = play(
        &mut site.standing([0.0, 0.0, 2.0], 90.0),
        30,
        &[fly_to(8.0, [90.0, 0.0, 2.0]), fly_to(8.0, [0.0, 0.0, 2.0])],
    );
    assert_clear(&poses, &blocks, SKIN_M);
    assert!(
        eye(&poses[240]).distance(dvec3(90.0, 0.0, 2.0)) < 1e-3
            && eye(&poses[480]).distance(dvec3(0.0, 0.0, 2.0)) < 1e-3
    );
}

#[test]
fn a_path_passes_through_its_views_at_an_even_speed_or_at_their_times() {
    let points = [dvec3(100.0, 0.0, 60.0), dvec3(300.0, 250.0, 90.0), dvec3(0.0, 400.0, 60.0)];
    let path = |times: [&str; 3]| {
        let view = |index: usize| {
            format!("{{ position = {}{} }}", place_at(points[index].x, points[index].y, points[index].z), times[index])
        };
        [format!("seconds = 10\nease = 'linear'\npath = [{}, {}, {}]", view(0), view(1), view(2))]
    };
    for blocks in [vec![], vec![Block([120.0, 90.0], [330.0, 120.0], [0.0, 140.0])]] {
        let site = Site::flat(&blocks);
        let poses = play(&mut site.standing([0.0, 0.0, 50.0], 0.0), 120, &path([""; 3]));
        assert!(points.iter().all(|&point| poses.iter().any(|pose| eye(pose).distance(point) < 0.5)));
        assert!(worst_jolt(&poses) < 0.05);
        let speeds_mps: Vec<_> = velocities_mps(&poses).iter().map(|velocity| velocity.length()).collect();
        assert!(
            !blocks.is_empty() || speeds_mps.iter().all(|speed_mps| (speed_mps / speeds_mps[0] - 1.0).abs() < 0.01)
        );

        let poses =
            play(&mut site.standing([0.0, 0.0, 50.0], 0.0), 30, &path([", at_s = 5", ", at_s = 7", ", at_s = 9"]));
        for (frame, point) in [150, 210, 270, 300].into_iter().zip([0, 1, 2, 2].map(|index| points[index])) {
            assert!(eye(&poses[frame]).distance(point) < 0.05, "frame {frame}");
        }
        assert_clear(&poses, &blocks, SKIN_M);
    }
}

#[test]
fn a_flight_between_two_views_of_one_target_keeps_it_in_the_middle() {
    let site = Site::flat(&[]);
    let mut viewer =
        site.viewer(&format!("position = {}\nlook_at = {}", place_at(-300.0, -90.0, 80.0), place(0.0, 0.0)));
    for pose in play(&mut viewer, 10, &[fly_to(5.0, [300.0, -90.0, 80.0])]) {
        let sight = -eye(&pose);
        assert_near(facett::geo::wrap_deg(pose.bearing_deg), libm::atan2(sight.x, sight.y).to_degrees(), 0.02);
        assert_near(pose.pitch_deg, libm::asin(sight.normalize().z).to_degrees(), 0.02);
    }
}

#[test]
fn a_noisy_track_is_followed_smoothly_from_behind_and_above() {
    let tower = Block([900.0, -40.0], [940.0, 40.0], [0.0, 150.0]);
    let site = Site::flat(&[tower]);
    let point = |index: i32| {
        let [lon, lat] = lonlat(f64::from(index) * 10.0, f64::from(index * 7 % 5 - 2));
        format!("<trkpt lon='{lon}' lat='{lat}'><ele>{}</ele><time>broken</time></trkpt>", index % 2 * 900)
    };
    let points: String = (0..=200).map(point).collect();
    let gpx = site.write("a.gpx", &format!("<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"));
    let keys = format!("ease = 'linear'\nfollow = {{ gpx = '{}', height_m = 40, behind_m = 100 }}", gpx.display());
    let poses = play(&mut site.standing([0.0, 500.0, 9.0], 0.0), 30, &[keys]);
    assert_eq!(poses.len(), 901);
    assert!(
        eye(&poses[0]).distance(dvec3(-100.0, 0.0, 40.0)) < 4.0
            && eye(&poses[900]).distance(dvec3(1900.0, 0.0, 40.0)) < 4.0
    );
    assert!(poses.iter().all(|pose| (pose.bearing_deg - 90.0).abs() < 2.0));
    assert_clear(&poses, &[tower], SKIN_M);
    assert!(worst_jolt(&poses) < 0.05, "{}", worst_jolt(&poses));
}

#[test]
fn a_tour_carries_on_smoothly_from_any_view_and_goes_round_the_town() {
    let block = |index: i32| {
        let (x, y) = (f64::from(index % 8) * 50.0, f64::from(index / 8) * 50.0);
        Block([x, y], [x + 35.0, y + 35.0], [0.0, f64::from(10 + index * 37 % 90)])
    };
    let blocks: Vec<_> = (0..64).map(block).collect();
    let site = Site::flat(&blocks);
    for camera in [String::new(), format!("position = {}", place(142.0, 100.0))] {
        let mut viewer = site.viewer(&camera);
        let start = viewer.pose();
        let poses = play(&mut viewer, 30, &["seconds = 30\ntour = {}"]);
        assert_eq!(eye(&poses[0]), eye(&start));
        assert_clear(&poses, &blocks, SKIN_M);
        assert!(worst_jolt(&poses) < 0.1, "{camera}: {}", worst_jolt(&poses));
        assert!(facett::geo::wrap_deg(poses[900].bearing_deg - start.bearing_deg).abs() > 90.0);
        assert!(
            viewer.pick(960, 540).unwrap().is_some_and(|pick| point(pick.point.lon, pick.point.lat, 0.0)
                .distance(dvec3(190.0, 190.0, 0.0))
                < 200.0)
        );
    }
}
