//! The sun, the clock, the weather and the atmosphere's tables.

mod clock;
mod sun;

pub use clock::{Clock, Zone, rfc3339};
mod atmosphere;
pub mod daylight;

pub use atmosphere::Atmosphere;
use glam::DVec3;
pub use sun::Sun;

/// All that a picture needs to know of the hour and the weather.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sky {
    /// Towards the sun: a unit vector of the render frame, the same wherever the camera is, so that shadows can
    /// be kept. Refraction is in it, with no jump at the horizon.
    pub sun: DVec3,
    /// From 0, clear, to 1, overcast.
    pub cloudiness: f64,
    pub visibility_km: f64,
    /// The script's time, which moves clouds and ripples.
    pub time_s: f64,
}
