//! The kinds of value that scenes and scripts hold: how each is read, its limits, and its schema.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::Value;

use super::source::suggestion;
use crate::camera::{self, REACH_M};
use crate::{render, sky};

const MAX_SIDE_PX: u32 = 65_536;
const MAX_PIXELS: u64 = 1 << 29;
pub const MAX_SECONDS: f64 = 1e6;

/// A checked value. Its complaints are serde's, so they are located like any other.
macro_rules! value {
    ($name:ident($inner:ty), $schema:tt, $read:expr) => {
        #[derive(Debug, Clone)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let read: fn(&Value) -> Result<$inner, String> = $read;
                read(&Value::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }

        impl From<$name> for $inner {
            fn from(value: $name) -> Self {
                value.0
            }
        }
    };
}

macro_rules! numbers {
    ($($name:ident: $min:expr, $max:expr;)*) => {$(
        value!($name(f64), { "type": "number", "minimum": $min, "maximum": $max }, |value| within(value, $min, $max));
    )*};
}

numbers! {
    Altitude: -1e6, REACH_M;
    Angle: -1e6, 1e6;
    Behind: 0.0, 1e5;
    Control: -1.0, 1.0;
    Distance: 0.01, REACH_M;
    Exaggeration: 0.0, 1000.0;
    Fov: 0.01, 150.0;
    Fps: 0.001, 1000.0;
    GroundHeight: -20_000.0, 20_000.0;
    Pitch: -90.0, 90.0;
    Relief: 0.0, 20_000.0;
    Scroll: -1e5, 1e5;
    Seconds: 0.0, MAX_SECONDS;
    Size3d: 0.01, 10_000.0;
    Speed: 0.0, 10_000.0;
    TurnRate: -3600.0, 3600.0;
    Velocity: -10_000.0, 10_000.0;
    Visibility: 0.01, 10_000.0;
    Wavelength: 1.0, REACH_M;
}

value!(Number(f64), { "type": "number" }, |value| number(value).ok_or_else(|| expected("a number", value)));

value!(Count(u32), { "type": "integer", "minimum": 1, "maximum": 1_000_000 }, |value| {
    let count = within(value, 1.0, 1e6)?;
    if count.fract() == 0.0 { Ok(count as u32) } else { Err(expected("a whole number", value)) }
});

value!(Flag(bool), { "type": "boolean" }, |value| {
    value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok()).ok_or_else(|| expected("true or false", value))
});

value!(Nothing(()), { "type": ["object", "boolean"], "additionalProperties": false }, |value| match value {
    Value::Table(table) if table.is_empty() => Ok(()),
    Value::Boolean(true) => Ok(()),
    _ => Err(expected("{}, since this has no keys", value)),
});

value!(Text(String), { "type": "string" }, text);

value!(Texts(Vec<String>), { "type": ["string", "array"], "items": { "type": "string" } }, |value| match value {
    Value::Array(items) => items.iter().map(text).collect(),
    one => Ok(vec![text(one)?]),
});

value!(Date(jiff::civil::Date), { "type": "string", "format": "date" }, |value| {
    let date = text(value).ok().filter(|text| text.len() == 10).and_then(|text| text.parse::<jiff::civil::Date>().ok());
    let date = date.ok_or_else(|| expected("a date such as 2026-06-21, with the time in `hour`", value))?;
    if (1..=3000).contains(&date.year()) { Ok(date) } else { Err(expected("a year from 1 to 3000", value)) }
});

value!(Utc(i64), { "type": "string", "format": "date-time" }, |value| {
    let time = text(value)?.parse::<jiff::Timestamp>().ok().filter(|time| time.as_second().abs() < 70_000_000_000);
    time.map(jiff::Timestamp::as_millisecond).ok_or_else(|| expected("a time such as 2026-06-21T17:30:00Z", value))
});

value!(Hour(f64), { "type": ["number", "string"], "minimum": 0, "maximum": 8784 }, |value| {
    let hour = number(value).or_else(|| clock_time(&text(value).ok()?)).filter(|hour| (0.0..=8784.0).contains(hour));
    hour.ok_or_else(|| expected("an hour from 0 to 8784, such as 19.5 or \"19:30\"", value))
});

value!(Zone(sky::Zone), { "type": "string", "examples": ["Europe/Monaco", "+02:00", "solar"] }, |value| {
    sky::Zone::parse(&value.as_integer().map_or_else(|| text(value), |hours| Ok(format!("{hours:+}")))?)
});

value!(
    Weather(f64),
    { "anyOf": [{ "enum": ["clear", "cloudy", "overcast"] }, { "type": "number", "minimum": 0, "maximum": 1 }] },
    |value| match value.as_str().filter(|_| number(value).is_none()) {
        Some(word) => choice(word, &[("clear", 0.0), ("cloudy", 0.5), ("overcast", 1.0)]),
        None => within(value, 0.0, 1.0),
    }
);

value!(Color([u8; 4]), { "type": "string", "examples": ["gold", "#d22", "#dd222280"] }, |value| {
    let color = csscolorparser::parse(&text(value)?);
    color.map(|color| color.to_rgba8()).map_err(|_| expected("a colour such as \"gold\" or \"#d22\"", value))
});

value!(Dimensions(Size), { "type": "string", "pattern": "^[0-9]+x[0-9]+$" }, |value| match value.as_array().map(Vec::as_slice) {
    Some([width, height]) => format!("{width}x{height}").parse(),
    _ => text(value)?.parse(),
});

value!(Quality(render::Quality), { "enum": ["draft", "standard", "high"] }, |value| parse_quality(&text(value)?));

value!(Ease(camera::Ease), { "enum": ["smooth", "linear"] }, |value| {
    choice(&text(value)?, &[("smooth", camera::Ease::Smooth), ("linear", camera::Ease::Linear)])
});

/// `draft`, `standard` or `high`.
pub fn parse_quality(word: &str) -> Result<render::Quality, String> {
    use render::Quality::{Draft, High, Standard};
    choice(word, &[("draft", Draft), ("standard", Standard), ("high", High)])
}

/// The plain value in an optional checked one.
pub fn plain<T: Into<U>, U>(value: Option<T>) -> Option<U> {
    value.map(Into::into)
}

/// A picture's size in pixels, written `1920x1080`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.trim().parse::<u64>().ok();
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        let (width, height) = sides.ok_or_else(|| format!("expected a size such as 1920x1080, not {text}"))?;
        if ![width, height].iter().all(|side| (1..=MAX_SIDE_PX.into()).contains(side)) || width * height > MAX_PIXELS {
            return Err(format!(
                "{text} is past the limits: 1 to {MAX_SIDE_PX} pixels a side, and {MAX_PIXELS} in all"
            ));
        }
        Ok(Self { width: width as u32, height: height as u32 })
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

fn expected(what: &str, found: &Value) -> String {
    format!("expected {what}, not {:.80}", found.to_string())
}

/// Spreadsheets and templates leave numbers in quotes.
fn number(value: &Value) -> Option<f64> {
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    number.or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn within(value: &Value, min: f64, max: f64) -> Result<f64, String> {
    let number = number(value).filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| expected(&format!("a number from {min} to {max}"), value))
}

fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(whole) => Ok(whole.to_string()),
        Value::Datetime(time) => Ok(time.to_string()),
        _ => Err(expected("text in quotes", value)),
    }
}

fn choice<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    let names = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>();
    found.map(|choice| choice.1).ok_or_else(|| format!("unknown value `{word}`: {}", suggestion(word, &names())))
}

/// `19:30` or `19:30:15`, in hours.
fn clock_time(text: &str) -> Option<f64> {
    let (hours, rest) = text.trim().split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    let sixtieth = |text: &str| text.parse::<f64>().ok().filter(|part| (0.0..60.0).contains(part));
    Some(f64::from(hours.parse::<u32>().ok()?) + sixtieth(minutes)? / 60.0 + sixtieth(seconds)? / 3600.0)
}
