//! The clock and the weather, and how steps move them.

use crate::camera::mix;
use crate::error::Result;
use crate::geo::LonLat;
use crate::scene::SkyKeys;
use crate::sky::{Clock, Zone};

const DEFAULT_DATE: jiff::civil::Date = jiff::civil::date(2026, 3, 20);
const DEFAULT_HOUR: f64 = 15.0;
const DEFAULT_VISIBILITY_KM: f64 = 60.0;

/// The time and the weather at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    pub hour: f64,
    pub utc_ms: i64,
    pub cloudiness: f64,
    pub visibility_km: f64,
}

/// A light, with the clock that its hour is read from.
#[derive(Debug, Clone)]
pub struct Day {
    clock: Clock,
    pub light: Light,
}

impl Day {
    /// `places` are where to look for the clocks, best first.
    pub fn new(keys: &SkyKeys, places: &[LonLat]) -> Result<Self> {
        let zone = keys.zone.clone().unwrap_or_else(|| Zone::of(places));
        let clock = Clock { date: DEFAULT_DATE, zone, lon: places[0].lon };
        let light = Light { hour: DEFAULT_HOUR, utc_ms: 0, cloudiness: 0.0, visibility_km: DEFAULT_VISIBILITY_KM };
        Self { clock, light }.with(&SkyKeys { hour: keys.hour.or(Some(DEFAULT_HOUR)), ..keys.clone() })
    }

    pub fn with(&self, keys: &SkyKeys) -> Result<Self> {
        let zone = keys.zone.as_ref().unwrap_or(&self.clock.zone).clone();
        let clock = Clock { date: keys.date.unwrap_or(self.clock.date), zone, ..self.clock };
        let hour = keys.hour.unwrap_or_else(|| keys.utc_ms.map_or(self.light.hour, |utc_ms| clock.hour(utc_ms)));
        let skipped = |cause| keys.typed.error(cause).with_help("choose another hour, or give `zone` as an offset");
        let light = Light {
            hour,
            utc_ms: keys.utc_ms.map_or_else(|| clock.utc_ms(hour).map_err(skipped), Ok)?,
            cloudiness: keys.cloudiness.unwrap_or(self.light.cloudiness),
            visibility_km: keys.visibility_km.unwrap_or(self.light.visibility_km),
        };
        Ok(Self { clock, light })
    }

    /// The light a share of the way to another day's. Time runs evenly in UTC, whatever the clocks do.
    pub fn towards(&self, next: &Self, share: f64) -> Light {
        let (from, to) = (self.light, next.light);
        if share >= 1.0 {
            return to;
        }
        let utc_ms = from.utc_ms + ((to.utc_ms - from.utc_ms) as f64 * share).round() as i64;
        let hour = match utc_ms == from.utc_ms {
            true => from.hour,
            false if next.clock.date == self.clock.date => next.clock.hour(utc_ms),
            false => next.clock.hour(utc_ms).rem_euclid(24.0),
        };
        let cloudiness = mix(from.cloudiness, to.cloudiness, share);
        // Haze is the reciprocal of visibility, and it is haze that the eye sees change.
        let haze = mix(1.0, from.visibility_km / to.visibility_km, share);
        Light { hour, utc_ms, cloudiness, visibility_km: from.visibility_km / haze }
    }
}
