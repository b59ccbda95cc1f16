//! The world and render frames against the WGS84 geodesic.

use facett::geo::{Frame, LonLat, wrap_deg};
use glam::{DVec2, DVec3};
use libm::{atan2, sincos};

/// Walks the geodesic by its differential equations, which share nothing with the projection's series.
fn travel(from: LonLat, bearing_deg: f64, distance_m: f64) -> LonLat {
    const SEMI_MAJOR_M: f64 = 6_378_137.0;
    const ECCENTRICITY_SQ: f64 = 0.006_694_379_990_14;
    let rates = |state: DVec3| {
        let ((sin_lat, cos_lat), (east, north)) = (sincos(state.y), sincos(state.z));
        let flattened = 1.0 - ECCENTRICITY_SQ * sin_lat * sin_lat;
        let across_m = SEMI_MAJOR_M / flattened.sqrt();
        let along_m = across_m * (1.0 - ECCENTRICITY_SQ) / flattened;
        DVec3::new(east / (across_m * cos_lat), north / along_m, east * sin_lat / (across_m * cos_lat))
    };
    let step_m = distance_m / 2000.0;
    let start = DVec3::new(from.lon.to_radians(), from.lat.to_radians(), bearing_deg.to_radians());
    let end = (0..2000).fold(start, |state, _| state + rates(state + rates(state) * step_m / 2.0) * step_m);
    LonLat::new(wrap_deg(end.x.to_degrees()), end.y.to_degrees())
}

const ORIGINS: [LonLat; 5] = [
    LonLat::new(0.0, 0.0),
    LonLat::new(18.07, 59.33),
    LonLat::new(179.9, -16.8),
    LonLat::new(-65.5, -45.5),
    LonLat::new(15.6, 82.0),
];

#[test]
fn distances_and_bearings_follow_the_geodesic_within_200_km() {
    for origin in ORIGINS {
        let frame = Frame::new(origin);
        for out_deg in (0..8).map(|eighth| f64::from(eighth) * 45.0) {
            let far = travel(origin, out_deg, 200_000.0);
            assert!((frame.to_world(far).length() / 200_000.0 - 1.0).abs() < 1e-3, "{origin:?} {out_deg}");
            for bearing_deg in [0.0, 70.0, 200.0] {
                let (from, to) = (frame.to_world(far), frame.to_world(travel(far, bearing_deg, 1000.0)));
                let north = frame.true_north(from);
                assert!((from.distance(to) / north.length() - 1000.0).abs() < 0.02);
                let measured_deg = atan2((to - from).perp_dot(north), (to - from).dot(north)).to_degrees();
                assert!(wrap_deg(measured_deg - bearing_deg).abs() < 0.005, "{origin:?} {out_deg} {measured_deg}");
            }
        }
    }
}

#[test]
fn every_conversion_has_its_inverse_and_patches_follow_them() {
    for origin in ORIGINS {
        let frame = Frame::new(origin);
        for world in [DVec3::ZERO, DVec3::new(150e3, -120e3, 3000.0), DVec3::new(-400e3, 300e3, -400.0)] {
            assert!(frame.to_world(frame.to_lonlat(world.truncate())).distance(world.truncate()) < 1e-4);
            assert!(frame.from_render(frame.to_render(world)).distance(world) < 1e-4);
            let patch = frame.patch(world.truncate() + DVec2::new(300.0, -200.0), 500.0);
            assert!(patch.to_render(world).distance(frame.to_render(world)) < 1e-4);
        }
    }
}

#[test]
fn the_render_frame_is_east_up_and_south() {
    let frame = Frame::new(ORIGINS[1]);
    assert!(frame.to_render(DVec3::new(1.0, 2.0, 3.0)).distance(DVec3::new(1.0, 3.0, -2.0)) < 1e-5);
}
