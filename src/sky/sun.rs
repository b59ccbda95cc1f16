//! Where the sun is: NREL's solar position algorithm (Reda and Andreas 2003), and the direction that lights a picture.

use solar_positioning::time::JulianDate;
use solar_positioning::{Location, SolarPositions, delta_t};

use crate::geo::LonLat;

const UNIX_EPOCH_JULIAN_DAY: f64 = 2_440_587.5;
const MS_PER_DAY: f64 = 86_400_000.0;

/// SPA bends light only while the sun's upper edge can be seen.
const REFRACTION_CUTOFF_DEG: f64 = -0.83337;
/// For lighting, the bend fades out between the cut-off and here.
const REFRACTION_GONE_DEG: f64 = -5.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sun {
    /// Clockwise from true north.
    pub azimuth_deg: f64,
    /// As it would be with no air.
    pub true_elevation_deg: f64,
}

impl Sun {
    /// The sun at a time in milliseconds since 1970. Height moves it by less than 0.0001°, so it is left out.
    pub fn at(utc_ms: i64, place: LonLat) -> Self {
        let days = utc_ms as f64 / MS_PER_DAY;
        let location = Location { latitude: place.lat.clamp(-90.0, 90.0), longitude: place.lon };
        let position = delta_t::estimate((1970.0 + days / 365.2425).clamp(-500.0, 3000.0))
            .and_then(|delta_t_s| JulianDate::new(UNIX_EPOCH_JULIAN_DAY + days, delta_t_s))
            .and_then(|time| SolarPositions::new().at_from_julian(time, location, 0.0, None))
            .expect("times and places are checked when they are read");
        Self { azimuth_deg: position.azimuth(), true_elevation_deg: position.elevation_angle() }
    }

    /// SPA's own, at 1013.25 hPa and 12 °C, which jumps by 0.6° as the sun sets.
    pub fn apparent_elevation_deg(&self) -> f64 {
        let elevation_deg = self.true_elevation_deg;
        elevation_deg + if elevation_deg > REFRACTION_CUTOFF_DEG { refraction_deg(elevation_deg) } else { 0.0 }
    }

    /// The apparent elevation with the jump smoothed away, so that a sunset does not pop.
    pub fn lighting_elevation_deg(&self) -> f64 {
        let elevation_deg = self.true_elevation_deg;
        let share =
            ((elevation_deg - REFRACTION_GONE_DEG) / (REFRACTION_CUTOFF_DEG - REFRACTION_GONE_DEG)).clamp(0.0, 1.0);
        elevation_deg + refraction_deg(elevation_deg.max(REFRACTION_CUTOFF_DEG)) * share * share
    }
}

/// The hour on a sundial, from 0 to 24.
pub(super) fn solar_hour(utc_ms: i64, lon: f64) -> f64 {
    // Seen from the north pole, the sun's azimuth is its hour angle plus 180°.
    Sun::at(utc_ms, LonLat::new(lon, 90.0)).azimuth_deg / 15.0
}

/// Equation 42 of the SPA report.
fn refraction_deg(elevation_deg: f64) -> f64 {
    const AIR: f64 = 1013.25 / 1010.0 * 283.0 / (273.0 + 12.0);
    AIR * 1.02 / (60.0 * libm::tan((elevation_deg + 10.3 / (elevation_deg + 5.11)).to_radians()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(time: &str) -> i64 {
        time.parse::<jiff::Timestamp>().unwrap().as_millisecond()
    }

    #[test]
    fn matches_the_worked_example_of_the_spa_report() {
        let sun = Sun::at(ms("2003-10-17T19:30:30Z"), LonLat::new(-105.1786, 39.742476));
        assert!((sun.azimuth_deg - 194.34024).abs() < 1e-3 && (sun.true_elevation_deg - 39.872046).abs() < 1e-3);
    }

    #[test]
    fn circles_the_poles_at_the_tilt_of_the_earth() {
        for (lat, hour) in [90.0, -90.0].into_iter().flat_map(|lat| (0..24).map(move |hour| (lat, hour))) {
            let sun = Sun::at(ms("2026-06-21T00:00:00Z") + hour * 3_600_000, LonLat::new(0.0, lat));
            assert!((sun.true_elevation_deg - 23.436 * lat / 90.0).abs() < 0.01, "{sun:?}");
        }
    }

    #[test]
    fn the_lighting_sun_sinks_with_no_jump() {
        let sun = |step: i32| Sun { azimuth_deg: 0.0, true_elevation_deg: f64::from(step) / 100.0 };
        for step in -9000..8900 {
            let rise_deg = sun(step + 1).lighting_elevation_deg() - sun(step).lighting_elevation_deg();
            assert!((0.007..0.014).contains(&rise_deg), "{rise_deg} at {step}");
            assert!(step < -83 || sun(step).lighting_elevation_deg() == sun(step).apparent_elevation_deg());
        }
    }
}
