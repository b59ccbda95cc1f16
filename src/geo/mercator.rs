//! The WGS84 transverse Mercator with unit scale on its meridian, by Krüger's series to fourth order in n
//! (Karney 2011, "Transverse Mercator with an accuracy of a few nanometers").

use glam::DVec2;
use libm::{asinh, atan, atan2, exp, sincos};

pub const SEMI_MAJOR_M: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
pub const ECCENTRICITY_SQ: f64 = FLATTENING * (2.0 - FLATTENING);

const N: f64 = FLATTENING / (2.0 - FLATTENING);
const N2: f64 = N * N;
const N3: f64 = N2 * N;
const N4: f64 = N2 * N2;
const RECTIFYING_RADIUS_M: f64 = SEMI_MAJOR_M / (1.0 + N) * (1.0 + N2 / 4.0 + N4 / 64.0);

const TO_PLANE: [f64; 4] = [
    N / 2.0 - N2 * 2.0 / 3.0 + N3 * 5.0 / 16.0 + N4 * 41.0 / 180.0,
    N2 * 13.0 / 48.0 - N3 * 3.0 / 5.0 + N4 * 557.0 / 1440.0,
    N3 * 61.0 / 240.0 - N4 * 103.0 / 140.0,
    N4 * 49561.0 / 161_280.0,
];
const FROM_PLANE: [f64; 4] = [
    N / 2.0 - N2 * 2.0 / 3.0 + N3 * 37.0 / 96.0 - N4 / 360.0,
    N2 / 48.0 + N3 / 15.0 - N4 * 437.0 / 1440.0,
    N3 * 17.0 / 480.0 - N4 * 37.0 / 840.0,
    N4 * 4397.0 / 161_280.0,
];

/// Easting and northing in metres, from the longitude off the central meridian and the latitude.
pub fn forward(lon_rad: f64, lat_rad: f64) -> DVec2 {
    let (sin_lat, cos_lat) = sincos(lat_rad);
    let (sin_lon, cos_lon) = sincos(lon_rad);
    // The point on the conformal sphere, not normalised.
    let (x, y, z) = (cos_lat * cos_lon, cos_lat * sin_lon, conformal_rise(sin_lat));
    let sphere = DVec2::new(atan2(z, x), asinh(y / (z * z + x * x).sqrt()));
    let plane = (sphere + series(&TO_PLANE, sphere)) * RECTIFYING_RADIUS_M;
    DVec2::new(plane.y, plane.x)
}

/// The inverse of [`forward`]: longitude off the central meridian, and latitude.
pub fn inverse(position_m: DVec2) -> (f64, f64) {
    let plane = DVec2::new(position_m.y, position_m.x) / RECTIFYING_RADIUS_M;
    let sphere = plane - series(&FROM_PLANE, plane);
    let (sin_xi, cos_xi) = sincos(sphere.x);
    let sinh_eta = libm::sinh(sphere.y);
    let conformal_tan = sin_xi / (sinh_eta * sinh_eta + cos_xi * cos_xi).sqrt();
    // The ratio of the two latitudes' tangents hardly varies, so this gains five digits a round.
    let mut tan = conformal_tan / (1.0 - ECCENTRICITY_SQ);
    for _ in 0..3 {
        let secant = (1.0 + tan * tan).sqrt();
        tan += (conformal_tan - conformal_rise(tan / secant) * secant) / (1.0 - ECCENTRICITY_SQ);
    }
    (atan2(sinh_eta, cos_xi), atan(tan))
}

/// tan(conformal latitude) × cos(latitude). The eccentricity is small enough for short power series.
fn conformal_rise(sin_lat: f64) -> f64 {
    let q = ECCENTRICITY_SQ * sin_lat * sin_lat;
    let angle = ECCENTRICITY_SQ * sin_lat * (1.0 + q * (1.0 / 3.0 + q * (0.2 + q * (1.0 / 7.0 + q / 9.0))));
    let sinh = angle * (1.0 + angle * angle * (1.0 / 6.0 + angle * angle / 120.0));
    sin_lat * (1.0 + sinh * sinh).sqrt() - sinh
}

/// Σ cₖ sin(2kζ) for complex ζ, by Clenshaw's recurrence.
fn series(coefficients: &[f64; 4], zeta: DVec2) -> DVec2 {
    let (sin, cos) = sincos(2.0 * zeta.x);
    let growth = exp(2.0 * zeta.y);
    let (sinh, cosh) = ((growth - 1.0 / growth) / 2.0, (growth + 1.0 / growth) / 2.0);
    let twice_cosine = DVec2::new(cos * cosh, -sin * sinh) * 2.0;
    let (mut current, mut previous) = (DVec2::ZERO, DVec2::ZERO);
    for coefficient in coefficients.iter().rev() {
        (current, previous) = (twice_cosine.rotate(current) - previous + DVec2::X * *coefficient, current);
    }
    DVec2::new(sin * cosh, cos * sinh).rotate(current)
}
