use facett::geo::LonLat;
use facett::sky::Sun;

use super::site::*;
use crate::support::shared;

#[test]
fn the_clock_stands_still_unless_a_step_moves_it_and_runs_evenly_in_utc() {
    // The clocks go forward at 02:00 on this night, so from 01:00 to 05:00 is three hours.
    let mut viewer = Site::flat(&[])
        .viewer(&format!("position = {}\n[sky]\ndate = 2026-03-29\nhour = 1\nzone = 'Europe/Paris'", place(0.0, 0.0)));
    let steps = [
        "seconds = 1",
        "seconds = 3\nease = 'linear'\nsky = { hour = 5, weather = 'overcast' }",
        "seconds = 1\nsky = { hour = 29.5 }",
    ];
    let poses = play(&mut viewer, 1, &steps);
    let times: Vec<_> = poses.iter().map(|pose| (pose.hour, &pose.utc[8..16])).collect();
    assert_eq!(
        times,
        [
            (1.0, "29T00:00"),
            (1.0, "29T00:00"),
            (3.0, "29T01:00"),
            (4.0, "29T02:00"),
            (5.0, "29T03:00"),
            (29.5, "30T03:30")
        ]
    );
    assert_near(poses[2].cloudiness, 1.0 / 3.0, 1e-12);
    assert_eq!((poses[5].cloudiness, poses[5].visibility_km), (1.0, 60.0));
}

#[test]
#[ignore = "needs real data"]
fn the_sun_is_within_a_hundredth_of_a_degree_of_the_reference() {
    let table = std::fs::read_to_string(shared("data/sun.csv")).unwrap();
    for row in table.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let number = |column: usize| row[column].parse::<f64>().unwrap();
        let sun =
            Sun::at(row[1].parse::<jiff::Timestamp>().unwrap().as_millisecond(), LonLat::new(number(3), number(2)));
        assert_near(sun.true_elevation_deg, number(8), 0.01);
        assert_near(sun.apparent_elevation_deg(), number(9), 0.01);
        assert_near(facett::geo::wrap_deg(sun.azimuth_deg - number(10)), 0.0, 0.01);
    }
    assert_eq!(table.lines().count(), 302);
}
