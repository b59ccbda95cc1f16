//! Places on the Earth, the world frame and the render frame.
//!
//! The world frame is f64 metres (x east, y north, z altitude) on a transverse Mercator about the data.
//! The render frame is rigid and Cartesian: (east, up, -north) at the same origin, with the Earth's curve in it.
//! Only this module converts between them.

mod frame;
mod mercator;
mod patch;

pub use frame::{Axes, Frame, enu_from_render, render_from_enu};
pub use patch::{Biquadratic, Patch};

/// Mean radius, for horizons and other estimates.
pub const EARTH_RADIUS_M: f64 = 6_371_000.0;

/// WGS84 degrees.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct LonLat {
    /// Degrees east.
    pub lon: f64,
    /// Degrees north.
    pub lat: f64,
}

impl LonLat {
    /// Longitude first, as in GeoJSON.
    pub const fn new(lon: f64, lat: f64) -> Self {
        Self { lon, lat }
    }

    /// A place that a user typed, or what is wrong with it.
    pub fn checked(lon: f64, lat: f64) -> Result<Self, String> {
        if !(-90.0..=90.0).contains(&lat) {
            return Err(format!("latitude {lat} is not from -90 to 90: are lon and lat swapped, or not in degrees?"));
        }
        if !(-180.0..=180.0).contains(&lon) {
            return Err(format!("longitude {lon} is not from -180 to 180"));
        }
        Ok(Self { lon, lat })
    }
}

/// The same angle within [-180, 180).
pub fn wrap_deg(angle_deg: f64) -> f64 {
    if (-180.0..180.0).contains(&angle_deg) { angle_deg } else { (angle_deg + 180.0).rem_euclid(360.0) - 180.0 }
}

/// A box in degrees. `west` above `east` crosses the date line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bbox {
    pub west: f64,
    pub south: f64,
    pub east: f64,
    pub north: f64,
}

impl Bbox {
    /// A box that a user typed, or what is wrong with it.
    pub fn checked([west, south, east, north]: [f64; 4]) -> Result<Self, String> {
        LonLat::checked(west, south).and(LonLat::checked(east, north))?;
        if south >= north || west == east {
            return Err("the box is empty: the order is west, south, east, north".into());
        }
        Ok(Self { west, south, east, north })
    }

    pub fn width_deg(&self) -> f64 {
        if self.west > self.east { self.east - self.west + 360.0 } else { self.east - self.west }
    }

    pub fn centre(&self) -> LonLat {
        LonLat::new(wrap_deg(self.west + self.width_deg() / 2.0), (self.south + self.north) / 2.0)
    }

    pub fn contains(&self, place: LonLat) -> bool {
        (self.south..=self.north).contains(&place.lat) && self.spans(place.lon)
    }

    pub fn intersects(&self, other: &Bbox) -> bool {
        self.south <= other.north && other.south <= self.north && (self.spans(other.west) || other.spans(self.west))
    }

    fn spans(&self, lon: f64) -> bool {
        (lon - self.west).rem_euclid(360.0) <= self.width_deg()
    }
}
