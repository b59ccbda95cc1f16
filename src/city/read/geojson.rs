//! One GeoJSON feature, or bare geometry, as a row.

use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{Number, as_text, parse_item};
use super::table::{Row, Shape};
use crate::city::tags::Form;

#[derive(Deserialize)]
#[serde(expecting = "a feature or a geometry")]
struct Object<'a> {
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    id: Value,
    #[serde(default)]
    properties: Value,
    #[serde(borrow)]
    geometry: Option<Box<Object<'a>>>,
    #[serde(borrow)]
    geometries: Option<Vec<Object<'a>>>,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
}

/// Any height or measure after x and y is ignored.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Option<Number>>")]
struct Position(DVec2);

impl TryFrom<Vec<Option<Number>>> for Position {
    type Error = &'static str;

    fn try_from(numbers: Vec<Option<Number>>) -> Result<Self, Self::Error> {
        match numbers[..] {
            [Some(Number(x)), Some(Number(y)), ..] => Ok(Self(DVec2::new(x, y))),
            _ => Err("a position needs two numbers"),
        }
    }
}

pub fn row(text: &str) -> Result<Row, String> {
    let object: Object = parse_item(text)?;
    let mut row = Row { id: as_text(&object.id), ..Row::default() };
    // osmtogeojson nests OpenStreetMap's tags.
    for properties in [&object.properties, &object.properties["tags"]].into_iter().filter_map(Value::as_object) {
        row.properties
            .extend(properties.iter().filter_map(|(name, value)| as_text(value).map(|value| (name.clone(), value))));
    }
    row.properties.extend(as_text(&object.properties["names"]["primary"]).map(|name| ("name".to_owned(), name)));
    add_shapes(&object, &mut row.shapes)?;
    Ok(row)
}

fn add_shapes(object: &Object, shapes: &mut Vec<Shape>) -> Result<(), String> {
    let mut inner = object.geometry.as_deref().into_iter().chain(object.geometries.iter().flatten());
    inner.try_for_each(|geometry| add_shapes(geometry, shapes))?;
    let Some(text) = object.coordinates.map(RawValue::get) else { return Ok(()) };
    let mut add = |form: Form, paths: Vec<Vec<Position>>| {
        let paths = paths.into_iter().map(|path| path.into_iter().map(|position| position.0).collect());
        shapes.push(Shape { form, paths: paths.collect() });
    };
    match object.kind.to_ascii_lowercase().as_str() {
        "point" => add(Form::Point, vec![vec![parse_item(text)?]]),
        "multipoint" => add(Form::Point, vec![parse_item(text)?]),
        "linestring" => add(Form::Line, vec![parse_item(text)?]),
        "multilinestring" => add(Form::Line, parse_item(text)?),
        "polygon" => add(Form::Area, parse_item(text)?),
        "multipolygon" => parse_item::<Vec<_>>(text)?.into_iter().for_each(|rings| add(Form::Area, rings)),
        _ => return Err(format!("\"{:.40}\" is not a type of geometry", object.kind)),
    }
    Ok(())
}
