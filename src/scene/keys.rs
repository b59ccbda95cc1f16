//! The tables that scenes and scripts share: places, views and the sky. Comments on keys go into the schemas.

use schemars::JsonSchema;
use serde::Deserialize;

use super::source::At;
use super::value::*;
use crate::camera::{Level, Place};
use crate::error::{Location, Result};
use crate::geo::LonLat;
use crate::sky;

/// A place in WGS84 degrees. With no height, a target lies on the ground and a camera stands at eye height.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a place such as { lon = 7.42, lat = 43.73 }")]
#[schemars(rename = "Place")]
pub struct PlaceTable {
    /// Degrees east.
    pub lon: Number,
    /// Degrees north.
    pub lat: Number,
    /// Above sea level.
    pub altitude_m: Option<Altitude>,
    /// Above the ground.
    pub height_m: Option<Altitude>,
}

impl PlaceTable {
    pub fn resolve(self, at: At) -> Result<Place> {
        let lonlat = LonLat::checked(self.lon.0, self.lat.0).map_err(|cause| at.error(cause))?;
        if self.altitude_m.is_some() && self.height_m.is_some() {
            return Err(
                at.error("a place has `altitude_m` (above sea level) or `height_m` (above the ground), not both")
            );
        }
        let level = plain(self.altitude_m).map(Level::AboveSea).or(plain(self.height_m).map(Level::AboveGround));
        Ok(Place { lonlat, level, typed: at.location() })
    }

    /// The place under `key`, if there is one.
    pub fn under(table: Option<Self>, at: At, key: &str) -> Result<Option<Place>> {
        table.map(|table| table.resolve(at.key(key))).transpose()
    }
}

/// A table with the keys of a view and some more. `#[serde(flatten)]` would lose errors' places and unknown keys.
macro_rules! view_table {
    ($(#[$outer:meta])* $name:ident { $($(#[$doc:meta])* $key:ident: $kind:ty,)* }) => {
        #[derive(Default, serde::Deserialize, schemars::JsonSchema)]
        $(#[$outer])*
        #[serde(deny_unknown_fields, expecting = "a table of view keys")]
        pub struct $name {
            /// Where the camera is. It goes with `look_at`, or with `bearing_deg` and `pitch_deg`.
            pub position: Option<$crate::scene::keys::PlaceTable>,
            /// What the camera looks at.
            pub look_at: Option<$crate::scene::keys::PlaceTable>,
            /// From `look_at` to the camera.
            pub distance_m: Option<Distance>,
            /// The compass direction of view: 0 is north and 90 east.
            pub bearing_deg: Option<Angle>,
            /// 0 is level, and negative is down.
            pub pitch_deg: Option<Pitch>,
            /// Positive puts the right side down.
            pub roll_deg: Option<Angle>,
            /// The vertical field of view; 45 by default.
            pub fov_deg: Option<Fov>,
            /// Instead of `fov_deg`: a parallel view this tall, for plans to scale.
            pub ortho_height_m: Option<Distance>,
            $($(#[$doc])* pub $key: $kind,)*
        }

        impl $name {
            pub fn view(self, at: At) -> Result<$crate::camera::ViewKeys> {
                let keys = $crate::camera::ViewKeys {
                    position: $crate::scene::keys::PlaceTable::under(self.position, at, "position")?,
                    look_at: $crate::scene::keys::PlaceTable::under(self.look_at, at, "look_at")?,
                    distance_m: plain(self.distance_m),
                    bearing_deg: plain(self.bearing_deg),
                    pitch_deg: plain(self.pitch_deg),
                    roll_deg: plain(self.roll_deg),
                    fov_deg: plain(self.fov_deg),
                    ortho_height_m: plain(self.ortho_height_m),
                };
                $crate::scene::keys::check_view(&keys, at).map(|()| keys)
            }
        }
    };
}
pub(super) use view_table;

view_table! {
    /// A view. What it leaves out carries over.
    #[schemars(rename = "View")]
    ViewTable {}
}

pub fn check_view(keys: &crate::camera::ViewKeys, at: At) -> Result<()> {
    const FORMS: &str =
        "a view is `position` with `look_at`, `position` with angles, or `look_at` with `distance_m` and angles";
    let is_aimed = keys.position.is_some() && keys.look_at.is_some();
    let clashes = [
        ("distance_m", keys.distance_m.is_some() && keys.position.is_some(), "`position`"),
        ("bearing_deg", keys.bearing_deg.is_some() && is_aimed, "both `position` and `look_at`"),
        ("pitch_deg", keys.pitch_deg.is_some() && is_aimed, "both `position` and `look_at`"),
    ];
    if let Some((key, _, rival)) = clashes.into_iter().find(|clash| clash.1) {
        return Err(at.key(key).error(format_args!("`{key}` cannot go with {rival}")).with_help(FORMS));
    }
    if keys.fov_deg.is_some() && keys.ortho_height_m.is_some() {
        return Err(at.key("ortho_height_m").error("a view has `fov_deg` or `ortho_height_m`, not both"));
    }
    Ok(())
}

/// The time and the weather.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { hour = 18.5 }")]
#[schemars(rename = "Sky")]
pub struct SkyTable {
    /// 2026-03-20 by default, never today.
    date: Option<Date>,
    /// On that place's clocks, as 19.5 or "19:30"; 15 by default. Past 24 it runs into the next day.
    hour: Option<Hour>,
    /// Whose clocks: a zone's name, an offset from UTC, or "solar" for a sundial.
    zone: Option<Zone>,
    /// "clear", "cloudy", "overcast", or a cloudiness from 0 to 1.
    weather: Option<Weather>,
    /// How far one sees through the haze; 60 by default.
    visibility_km: Option<Visibility>,
}

/// A sky, or a change of sky: what it leaves out carries over.
#[derive(Debug, Clone, PartialEq)]
pub struct SkyKeys {
    pub date: Option<jiff::civil::Date>,
    pub hour: Option<f64>,
    pub zone: Option<sky::Zone>,
    /// From a pose log. It stands in for the three above, and `hour` is then only passed on.
    pub utc_ms: Option<i64>,
    pub cloudiness: Option<f64>,
    pub visibility_km: Option<f64>,
    /// Where the hour was typed.
    pub typed: Location,
}

impl SkyTable {
    pub fn resolve(self, at: At) -> SkyKeys {
        SkyKeys {
            date: plain(self.date),
            hour: plain(self.hour),
            zone: plain(self.zone),
            utc_ms: None,
            cloudiness: plain(self.weather),
            visibility_km: plain(self.visibility_km),
            typed: at.key("hour").location(),
        }
    }
}
