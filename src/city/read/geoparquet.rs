//! GeoParquet, as Overture publishes it: read by row group, and only those groups and columns that are needed.

use std::fs::File;
use std::path::Path;

use geo_traits::*;
use glam::DVec2;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::statistics::Statistics;
use parquet::record::Field;
use parquet::schema::types::Type;
use rayon::prelude::*;
use serde_json::Value;

use super::table::{self, Outcome, Row, Shape, Table};
use super::{json, osm};
use crate::city::CitySpec;
use crate::city::feature::Features;
use crate::city::tags::Form;
use crate::error::{Error, InFile, Result};
use crate::geo::Bbox;

/// Besides the geometry and those that are tags.
const COLUMNS: [&str; 7] = ["id", "version", "names", "class", "subtype", "building_id", "is_underground"];

pub fn read(path: &Path, spec: &CitySpec) -> Result<Features> {
    // The library panics on some damaged pages.
    let damaged = |_| Err(Error::in_file(path, "the Parquet data is damaged; download it again"));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read_groups(path, spec))).unwrap_or_else(damaged)
}

fn read_groups(path: &Path, spec: &CitySpec) -> Result<Features> {
    let open = || SerializedFileReader::new(File::open(path).in_file(path)?).in_file(path);
    let reader = open()?;
    let metadata = reader.metadata().file_metadata();
    let geo = metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "geo");
    let geo: Value =
        serde_json::from_str(geo.and_then(|entry| entry.value.as_deref()).unwrap_or("{}")).in_file(path)?;
    let geometry = geo["primary_column"].as_str().unwrap_or("geometry");
    let table = Table::new(path, spec, json::crs_name(&geo["columns"][geometry]["crs"]).as_deref())?;

    let fields = metadata.schema().get_fields();
    if !fields.iter().any(|field| field.name() == geometry && field.is_primitive()) {
        let help = "rewrite it with `ogr2ogr -f Parquet -lco GEOMETRY_ENCODING=WKB`";
        return Err(Error::in_file(path, format_args!("it has no column `{geometry}` of WKB geometry")).with_help(help));
    }
    let needed = |name: &str| {
        name == geometry || COLUMNS.contains(&name) || table::key(name, spec.height_property.as_deref()).is_some()
    };
    let columns = fields.iter().filter(|field| needed(field.name())).cloned().collect();
    let columns = Type::group_type_builder(metadata.schema().name()).with_fields(columns).build().in_file(path)?;

    let mut rows = 0usize;
    let mut groups = Vec::new();
    for (index, group) in reader.metadata().row_groups().iter().enumerate() {
        let missed = spec.bbox.zip(extent(group)).is_some_and(|(wanted, held)| !wanted.intersects(&held));
        groups.extend((!missed || table.crs.is_some()).then_some((index, rows)));
        rows = rows.saturating_add(group.num_rows() as usize);
    }
    let read_group = |&(index, first_row): &(usize, usize)| -> Result<Vec<Outcome>> {
        // Clones of a file share one position, so each thread opens its own.
        let reader = open()?;
        let group = reader.get_row_group(index).in_file(path)?;
        let records = group.get_row_iter(Some(columns.clone())).in_file(path)?.enumerate();
        records
            .map(|(index, record)| Ok(table.features(first_row + index, row(record.in_file(path)?, geometry))))
            .collect()
    };
    let outcomes = groups.par_iter().map(read_group).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let mut features = table.gather(outcomes.into_iter().flatten().collect())?;
    if ["sources", "names"].iter().all(|name| fields.iter().any(|field| field.name() == *name)) {
        features.credit(osm::CREDIT);
        features.credit("Overture Maps Foundation");
    }
    Ok(features)
}

/// From the statistics of the `bbox` column. The file's own box may be that of a file that it was cut from.
fn extent(group: &RowGroupMetaData) -> Option<Bbox> {
    let range = |name: &str| {
        let is_named = |parts: &[String]| matches!(parts, [outer, inner] if outer.ends_with("bbox") && inner == name);
        match group.columns().iter().find(|column| is_named(column.column_path().parts()))?.statistics()? {
            Statistics::Float(values) => Some((f64::from(*values.min_opt()?), f64::from(*values.max_opt()?))),
            Statistics::Double(values) => Some((*values.min_opt()?, *values.max_opt()?)),
            _ => None,
        }
    };
    Some(Bbox { west: range("xmin")?.0, south: range("ymin")?.0, east: range("xmax")?.1, north: range("ymax")?.1 })
}

fn row(record: parquet::record::Row, geometry: &str) -> Result<Row, String> {
    let mut row = Row::default();
    for (name, field) in record.into_columns() {
        match field {
            Field::Bytes(bytes) if name == geometry => {
                add_shapes(&wkb::reader::read_wkb(bytes.data()).map_err(|cause| cause.to_string())?, &mut row.shapes);
            }
            Field::Group(names) => {
                let primary = names.into_columns().into_iter().find(|(kind, _)| kind == "primary");
                row.properties
                    .extend(primary.and_then(|(_, field)| as_text(field)).map(|text| ("name".to_owned(), text)));
            }
            field => row.properties.extend(as_text(field).map(|text| (name, text))),
        }
    }
    Ok(row)
}

fn as_text(field: Field) -> Option<String> {
    match field {
        Field::Str(text) => Some(text),
        Field::Null => None,
        field => field.is_primitive().then(|| field.to_string()),
    }
}

fn add_shapes(geometry: &impl GeometryTrait<T = f64>, shapes: &mut Vec<Shape>) {
    fn path(line: &impl LineStringTrait<T = f64>) -> Vec<DVec2> {
        line.coords().map(|point| DVec2::new(point.x(), point.y())).collect()
    }
    fn area(polygon: &impl PolygonTrait<T = f64>) -> Shape {
        let paths = polygon.exterior().into_iter().chain(polygon.interiors()).map(|ring| path(&ring));
        Shape { form: Form::Area, paths: paths.collect() }
    }
    match geometry.as_type() {
        GeometryType::Polygon(polygon) => shapes.push(area(polygon)),
        GeometryType::MultiPolygon(polygons) => shapes.extend(polygons.polygons().map(|polygon| area(&polygon))),
        GeometryType::LineString(line) => shapes.push(Shape { form: Form::Line, paths: vec![path(line)] }),
        GeometryType::MultiLineString(lines) => {
            shapes.push(Shape { form: Form::Line, paths: lines.line_strings().map(|line| path(&line)).collect() });
        }
        _ => {}
    }
}
