//! Lines and areas with no meaning of their own: tracks to follow, and overlays.

use std::path::Path;

use glam::DVec2;

use super::table::{Shape, Table};
use super::{Format, geojson, gpx, json, open};
use crate::city::tags::Form;
use crate::city::{CitySpec, Polygon, rings};
use crate::error::{Error, InFile, Result};
use crate::geo::{Frame, LonLat};

/// The lines and areas of a GPX or GeoJSON file.
#[derive(Debug, Clone, Default)]
pub struct Shapes {
    pub lines: Vec<Vec<LonLat>>,
    /// Each polygon's rings.
    pub areas: Vec<Vec<Vec<LonLat>>>,
}

impl Shapes {
    pub fn to_world(&self, frame: &Frame) -> (Vec<Vec<DVec2>>, Vec<Polygon>) {
        let project = |paths: &[Vec<LonLat>]| -> Vec<Vec<DVec2>> {
            let projected = paths.iter().map(|path| path.iter().map(|&place| frame.to_world(place)).collect());
            projected.filter(|path: &Vec<DVec2>| path.iter().all(|point| point.is_finite())).collect()
        };
        (project(&self.lines), self.areas.iter().flat_map(|area| rings::polygons(project(area)).0).collect())
    }
}

/// Every line of the file, end to end.
pub fn read_track(path: &Path) -> Result<Vec<LonLat>> {
    Ok(read_shapes(path)?.lines.concat())
}

pub fn read_shapes(path: &Path) -> Result<Shapes> {
    let mut shapes = match open(path)? {
        (Format::Xml, input) => Shapes { lines: gpx::read(input).in_file(path)?, areas: Vec::new() },
        (Format::Json, input) => from_geojson(path, &json::text(input).in_file(path)?)?,
        _ => return Err(Error::in_file(path, "it is neither GPX nor GeoJSON")),
    };
    shapes.lines.retain(|line| line.len() > 1);
    if shapes.lines.is_empty() && shapes.areas.is_empty() {
        return Err(Error::in_file(path, "it holds no track, route, line or polygon"));
    }
    Ok(shapes)
}

fn from_geojson(path: &Path, text: &str) -> Result<Shapes> {
    let (items, spec) = (json::items(text).in_file(path)?, CitySpec::default());
    let table = Table::new(path, &spec, items.crs.as_deref())?;
    let mut shapes = Shapes::default();
    for (index, text) in items.features.iter().enumerate() {
        let row = geojson::row(text).and_then(|mut row| table.to_lonlat(&mut row).map(|()| row));
        for Shape { form, paths } in row.map_err(|cause| format!("feature {index}: {cause}")).in_file(path)?.shapes {
            let paths = paths.into_iter().map(|path| path.iter().map(|point| LonLat::new(point.x, point.y)).collect());
            match form {
                Form::Area => shapes.areas.push(paths.collect()),
                Form::Line | Form::Loop => shapes.lines.extend(paths),
                Form::Point => {}
            }
        }
    }
    Ok(shapes)
}
