//! Clocks: from a date and an hour in some zone to UTC, and back.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use tzf_rs::EmbeddedFinder;

use super::sun::solar_hour;
use crate::geo::{LonLat, wrap_deg};

const MS_PER_HOUR: f64 = 3_600_000.0;

/// It reads the zones' outlines in place, and takes about 3 ms to open.
static FINDER: LazyLock<EmbeddedFinder> = LazyLock::new(EmbeddedFinder::new);

#[derive(Debug, Clone, PartialEq)]
pub enum Zone {
    Clocks(TimeZone),
    /// A sundial: the sun is highest at 12.
    Solar,
}

impl Zone {
    /// `Europe/Monaco`, `+02:00`, `UTC+2` or `solar`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("solar") {
            return Ok(Self::Solar);
        }
        let offset = ["UTC", "GMT", ""].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(text);
        // Left to jiff, `UTC+2` would be read as POSIX does: two hours behind.
        let zone = match offset.split_at_checked(1) {
            Some((sign @ ("+" | "-"), digits)) => {
                let zero = if digits.split(':').next().is_some_and(|hours| hours.len() == 1) { "0" } else { "" };
                jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(format!("{sign}{zero}{digits}"))
            }
            _ => TimeZone::get(text),
        };
        let unknown =
            |_| format!("unknown zone `{text}`: use a name such as \"Europe/Monaco\", \"+02:00\" or \"solar\"");
        zone.map(Self::Clocks).map_err(unknown)
    }

    /// Opens the map of zones on another thread, so that [`Zone::of`] finds it ready.
    pub fn prepare() {
        rayon::spawn(|| _ = LazyLock::force(&FINDER));
    }

    /// The clocks of the first of `places` that is not on the open sea, else a ship's.
    pub fn of(places: &[LonLat]) -> Self {
        let names = places.iter().map(|place| FINDER.get_tz_name(place.lon, place.lat));
        let name = names.min_by_key(|name| name.is_empty() || name.starts_with("Etc/")).unwrap_or_default();
        Self::Clocks(TimeZone::get(name).unwrap_or(TimeZone::UTC))
    }
}

/// Counts hours from the start of one date, so 25 is one o'clock on the next.
#[derive(Debug, Clone, PartialEq)]
pub struct Clock {
    pub date: Date,
    pub zone: Zone,
    /// Where a sundial stands.
    pub lon: f64,
}

impl Clock {
    /// Milliseconds since 1970. An hour that the clocks repeat is the first; one that they skip is an error.
    pub fn utc_ms(&self, hour: f64) -> Result<i64, String> {
        let since_midnight_ms = (hour * MS_PER_HOUR).round() as i64;
        let wall_ms = self.midnight_ms() + since_midnight_ms;
        let Zone::Clocks(zone) = &self.zone else {
            return Ok((0..3).fold(wall_ms, |guess_ms, _| wall_ms - self.offset_ms(guess_ms)));
        };
        let time = self.date.at(0, 0, 0, 0).saturating_add(SignedDuration::from_millis(since_midnight_ms));
        match zone.to_ambiguous_timestamp(time).offset() {
            AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Fold { before: offset, .. } => {
                Ok(wall_ms - i64::from(offset.seconds()) * 1000)
            }
            AmbiguousOffset::Gap { .. } => Err(format!(
                "there is no {} in {}: the clocks go forward then",
                time.strftime("%H:%M on %F"),
                zone.iana_name().unwrap_or("this zone")
            )),
        }
    }

    pub fn hour(&self, utc_ms: i64) -> f64 {
        (utc_ms + self.offset_ms(utc_ms) - self.midnight_ms()) as f64 / MS_PER_HOUR
    }

    fn midnight_ms(&self) -> i64 {
        self.date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() * 1000
    }

    fn offset_ms(&self, utc_ms: i64) -> i64 {
        match &self.zone {
            Zone::Clocks(zone) => i64::from(zone.to_offset(timestamp(utc_ms)).seconds()) * 1000,
            Zone::Solar => {
                let ahead_deg = (solar_hour(utc_ms, self.lon) - utc_ms as f64 / MS_PER_HOUR) * 15.0;
                ((self.lon + wrap_deg(ahead_deg - self.lon)) / 15.0 * MS_PER_HOUR).round() as i64
            }
        }
    }
}

/// Such as `2026-06-21T17:30:00Z`.
pub fn rfc3339(utc_ms: i64) -> String {
    timestamp(utc_ms).to_string()
}

fn timestamp(utc_ms: i64) -> Timestamp {
    Timestamp::from_millisecond(utc_ms).expect("dates and hours are checked when they are read")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sky::Sun;

    fn utc(zone: Zone, date: &str, hour: f64) -> Result<String, String> {
        let clock = Clock { date: date.parse().unwrap(), zone, lon: 0.0 };
        let utc_ms = clock.utc_ms(hour)?;
        assert_eq!(clock.hour(utc_ms), hour);
        Ok(rfc3339(utc_ms))
    }

    #[test]
    fn the_hour_is_that_of_the_places_clocks() {
        for (lon, lat, date, hour, expected) in [
            (7.42, 43.73, "2026-06-21", 19.5, "2026-06-21T17:30:00Z"),
            (7.42, 43.73, "2026-01-21", 19.5, "2026-01-21T18:30:00Z"),
            (7.42, 43.73, "2026-06-21", 27.0, "2026-06-22T01:00:00Z"),
            (7.42, 43.73, "2026-10-25", 2.5, "2026-10-25T00:30:00Z"),
            (-73.98, 40.75, "2026-09-22", 16.75, "2026-09-22T20:45:00Z"),
            (151.2, -33.87, "2026-01-10", 9.0, "2026-01-09T22:00:00Z"),
            (85.32, 27.7, "2026-03-20", 6.0, "2026-03-20T00:15:00Z"),
            (-30.0, 30.0, "2026-03-20", 12.0, "2026-03-20T14:00:00Z"),
        ] {
            assert_eq!(utc(Zone::of(&[LonLat::new(lon, lat)]), date, hour).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn zones_are_read_as_people_mean_them() {
        for text in ["Europe/Monaco", "europe/paris", "+02:00", "+2", "UTC+2", "GMT+02:00", "+0200"] {
            assert_eq!(utc(Zone::parse(text).unwrap(), "2026-06-21", 12.0).unwrap(), "2026-06-21T10:00:00Z", "{text}");
        }
        assert!(["Europe/Monako", "+", "", "é"].iter().all(|text| Zone::parse(text).is_err()));
    }

    #[test]
    fn an_hour_that_the_clocks_skip_is_an_error() {
        let error = utc(Zone::parse("Europe/Monaco").unwrap(), "2026-03-29", 2.5).unwrap_err();
        assert!(error.contains("02:30 on 2026-03-29"), "{error}");
    }

    #[test]
    fn at_solar_noon_the_sun_is_due_south() {
        for (date, lon) in [("2026-02-11", 7.0), ("2026-11-03", -179.0), ("2026-06-21", 179.0)] {
            let clock = Clock { date: date.parse().unwrap(), zone: Zone::Solar, lon };
            let noon_ms = clock.utc_ms(12.0).unwrap();
            assert!((Sun::at(noon_ms, LonLat::new(lon, 50.0)).azimuth_deg - 180.0).abs() < 1e-3);
            assert!((clock.hour(noon_ms) - 12.0).abs() < 1e-6);
        }
    }
}
