//! The outer layer of JSON files: one document or one a line, of GeoJSON features or OpenStreetMap elements.

use std::fmt;
use std::io::Read;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// Each item is left as text, to be parsed in parallel and to fail alone.
#[derive(Default)]
pub struct Items<'a> {
    pub features: Vec<&'a str>,
    pub elements: Option<Vec<&'a str>>,
    pub crs: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON or OpenStreetMap object")]
struct Document<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(borrow)]
    features: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    elements: Option<Vec<&'a RawValue>>,
    crs: Option<Value>,
    remark: Option<String>,
}

pub fn text(mut input: impl Read) -> Result<String, String> {
    let mut text = String::new();
    input.read_to_string(&mut text).map_err(|cause| cause.to_string())?;
    // RFC 8142 starts each line with a record separator.
    Ok(if text.starts_with('\u{1e}') { text.replace('\u{1e}', " ") } else { text })
}

pub fn items(text: &str) -> Result<Items<'_>, String> {
    let invalid = |cause: serde_json::Error| match cause.is_eof() {
        true => format!("it is cut short at line {}; download or export it again", cause.line()),
        false => format!("it is not valid GeoJSON or OpenStreetMap JSON: {cause}"),
    };
    let texts = |items: Vec<_>| items.into_iter().map(RawValue::get).collect::<Vec<_>>();
    if text.trim_start().starts_with('[') {
        return Ok(Items { features: texts(serde_json::from_str(text).map_err(invalid)?), ..Items::default() });
    }
    let mut items = Items::default();
    let mut documents = serde_json::Deserializer::from_str(text).into_iter::<Document>();
    let mut start = 0;
    while let Some(document) = documents.next() {
        let document = document.map_err(invalid)?;
        super::osm::check_remark(&document.remark.unwrap_or_default())?;
        items.crs = items.crs.or(document.crs.as_ref().and_then(crs_name));
        match (document.kind.as_deref(), document.features, document.elements) {
            (Some("Topology"), ..) => return Err("it is TopoJSON; convert it with `ogr2ogr -f GeoJSON`".into()),
            (Some("CityJSON"), ..) => return Err("it is CityJSON, which facett does not read".into()),
            (_, Some(features), _) => items.features.extend(texts(features)),
            (.., Some(elements)) => items.elements.get_or_insert_default().extend(texts(elements)),
            (Some(_), ..) => items.features.push(&text[start..documents.byte_offset()]),
            (None, ..) => return Err("it is JSON, but has no `type`, `features` or `elements`".into()),
        }
        start = documents.byte_offset();
    }
    Ok(items)
}

/// From GeoJSON's `crs` member of 2008, its forerunner, or PROJJSON.
pub fn crs_name(crs: &Value) -> Option<String> {
    let named = crs.as_str().or(crs["properties"]["name"].as_str()).map(str::to_owned);
    named
        .or_else(|| as_text(&crs["properties"]["code"]))
        .or_else(|| as_text(&crs["id"]["code"]))
        .or(as_text(&crs["name"]))
}

/// `None` for nulls, lists and objects.
pub fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A number, or a string that holds one.
#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor).map(Self)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        text.trim().parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

/// serde_json counts lines from the start of the item, which would mislead.
pub fn parse_item<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|cause| {
        let message = cause.to_string();
        format!("{:.200}", message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause))
    })
}
