//! OpenStreetMap JSON, as the site's API and Overpass write it.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::json::{Number, as_text, parse_item};
use super::osm::{self, Elements, Member};
use crate::city::tags::{Key, Tags};

/// An object, or a relation's member.
#[derive(Deserialize)]
struct Element {
    #[serde(rename = "type")]
    kind: String,
    #[serde(alias = "ref")]
    id: Number,
    lon: Option<Number>,
    lat: Option<Number>,
    role: Option<String>,
    tags: Option<Map<String, Value>>,
    nodes: Option<Vec<Number>>,
    /// From Overpass's `out geom`, with nulls beyond its box.
    geometry: Option<Vec<Option<Place>>>,
    members: Option<Vec<Element>>,
}

#[derive(Deserialize)]
struct Place {
    lon: Number,
    lat: Number,
}

pub fn read(items: &[&str], height_property: Option<&str>) -> Result<Elements, String> {
    const BATCH: usize = 4096;
    let batches: Vec<Result<Elements, String>> = (items.par_chunks(BATCH).enumerate())
        .map(|(batch, items)| {
            let mut elements = Elements::default();
            for (index, text) in items.iter().enumerate() {
                let added = parse_item(text).and_then(|element| add(element, height_property, &mut elements));
                added.map_err(|cause| format!("element {}: {cause}", batch * BATCH + index))?;
            }
            Ok(elements)
        })
        .collect();
    Ok(Elements::concat(batches.into_iter().collect::<Result<_, _>>()?))
}

fn add(element: Element, height_property: Option<&str>, elements: &mut Elements) -> Result<(), String> {
    let mut tags = Tags::default();
    for (key, value) in element.tags.iter().flatten() {
        if let (Some(key), Some(value)) = (Key::parse(key, height_property), as_text(value)) {
            tags.push(key, value);
        }
    }
    let id = element.id.0 as i64;
    match (element.kind.as_str(), element.lon.zip(element.lat)) {
        ("node", Some((lon, lat))) => elements.add_node(id, osm::checked_place(lon.0, lat.0)?, &tags),
        ("way", _) => elements.add_way(id, nodes(&element)?, &tags),
        ("relation", _) if tags.is_multipolygon() => {
            let mut members = Vec::new();
            for way in element.members.iter().flatten().filter(|member| member.kind == "way") {
                members.push(Member { way: way.id.0 as i64, inner: way.role.as_deref() == Some("inner") });
                if way.geometry.is_some() {
                    elements.add_way(way.id.0 as i64, nodes(way)?, &Tags::default());
                }
            }
            elements.add_multipolygon(id, members, &tags);
        }
        _ => {}
    }
    Ok(())
}

fn nodes(way: &Element) -> Result<Vec<i64>, String> {
    let inline = |place: &Option<Place>| match place {
        Some(Place { lon, lat }) => osm::checked_place(lon.0, lat.0).map(osm::inline_node),
        None => Ok(osm::NO_NODE),
    };
    match &way.geometry {
        Some(places) => places.iter().map(inline).collect(),
        None => Ok(way.nodes.iter().flatten().map(|id| id.0 as i64).collect()),
    }
}
