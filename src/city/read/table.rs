//! Rows of geometry and properties, as GeoJSON and GeoParquet hold them, resolved to features.

use std::path::Path;

use glam::DVec2;

use super::osm;
use crate::city::CitySpec;
use crate::city::feature::{Feature, Features, Source};
use crate::city::tags::{Exported, Form, Key, Meaning, Tags};
use crate::crs::Crs;
use crate::error::{Error, Result};
use crate::geo::wrap_deg;

/// A point, a line, or one polygon's rings.
pub struct Shape {
    pub form: Form,
    pub paths: Vec<Vec<DVec2>>,
}

#[derive(Default)]
pub struct Row {
    pub id: Option<String>,
    /// Those that are not null, as text.
    pub properties: Vec<(String, String)>,
    pub shapes: Vec<Shape>,
}

impl Row {
    fn get(&self, name: &str) -> Option<&str> {
        self.properties.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn affirms(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1")
    }

    /// As facett, Overpass turbo, OSMnx and GDAL name objects, and then as any table does.
    fn source(&self) -> Option<Source> {
        let osmnx = || {
            Some(format!(
                "{}/{}",
                self.get("element").or(self.get("element_type"))?,
                self.get("osmid").or(self.get("id"))?
            ))
        };
        let gdal = || self.get("osm_way_id").map(|id| format!("way/{id}"));
        let exported = self.exported().and(self.get("source"));
        let name = exported.or(self.get("@id")).map(str::to_owned).or_else(osmnx).or_else(gdal);
        name.as_deref().or(self.id.as_deref()).or(self.get("id")).map(Source::parse)
    }

    fn exported(&self) -> Option<Exported> {
        self.get("floor_m")?;
        let (building, ground_m) = (self.get("building")?.to_owned(), self.get("ground_m")?.parse().ok()?);
        Some(Exported { building, ground_m, height_guessed: self.affirms("height_guessed") })
    }

    fn meaning(&self, form: Form, height_property: Option<&str>) -> Option<Meaning> {
        let mut tags = Tags::default();
        for (name, value) in &self.properties {
            if let Some(key) = key(name, height_property) {
                tags.push(key, value);
            }
        }
        if self.affirms("is_underground") {
            return None;
        }
        if form == Form::Area && !tags.is_other_than_building() {
            // Overture's parts name their building. Other tables use the name for a building's own id.
            let is_part = self.get("building_id").is_some() && self.get("version").is_some() && self.source().is_some();
            let class = self.get("class").or(self.get("subtype")).filter(|class| *class != "none");
            tags.push(if is_part { Key::Part } else { Key::Building }, class.unwrap_or("yes"));
        }
        let mut meaning = tags.meaning(form).filter(|meaning| meaning.has_area() == (form == Form::Area))?;
        if let Meaning::Building(tags) = &mut meaning {
            tags.exported = self.exported().map(Box::new);
        }
        Some(meaning)
    }
}

/// OpenStreetMap's keys in any case, as Overture and tables spell them.
pub fn key(name: &str, height_property: Option<&str>) -> Option<Key> {
    let name = name.trim().to_lowercase();
    Key::parse(&name, height_property).or_else(|| Key::parse(&name.replacen('_', ":", 1), None)).or(
        match name.as_str() {
            "height_m" | "render_height" => Some(Key::OtherHeight),
            "min_height_m" | "render_min_height" | "base_height" => Some(Key::MinHeight),
            "levels" | "num_floors" | "floors" | "storeys" | "stories" => Some(Key::Levels),
            "min_floor" | "min_level" => Some(Key::MinLevel),
            "roof_height_m" => Some(Key::RoofHeight),
            "roof_direction_deg" => Some(Key::RoofDirection),
            "facade_color" | "color" => Some(Key::Colour),
            "facade_material" => Some(Key::Material),
            _ => None,
        },
    )
}

/// One file's rows.
pub struct Table<'a> {
    path: &'a Path,
    spec: &'a CitySpec,
    /// `None` for longitude and latitude.
    pub crs: Option<Crs>,
}

/// What became of a row: its features, or its name and what is wrong with it.
pub type Outcome = Result<Vec<Feature>, (Source, String)>;

impl<'a> Table<'a> {
    pub fn new(path: &'a Path, spec: &'a CitySpec, stated_crs: Option<&str>) -> Result<Self> {
        let crs = stated_crs.or(spec.crs.as_deref()).map(Crs::parse).transpose();
        let crs = crs.map_err(|error| Error::in_file(path, error))?;
        Ok(Self { path, spec, crs: crs.filter(|crs| !crs.is_lonlat()) })
    }

    pub fn features(&self, index: usize, row: Result<Row, String>) -> Outcome {
        let numbered =
            || Source::Named(format!("{}#{index}", self.path.file_name().unwrap_or_default().display()).into());
        let mut row = row.map_err(|cause| (numbered(), cause))?;
        let source = row.source().unwrap_or_else(numbered);
        self.to_lonlat(&mut row).map_err(|cause| (source.clone(), cause))?;
        let shapes = std::mem::take(&mut row.shapes);
        let feature = |Shape { form, paths }| {
            let meaning = row.meaning(form, self.spec.height_property.as_deref())?;
            Some(Feature { source: source.clone(), meaning, paths })
        };
        let wanted = |feature: &Feature| self.spec.bbox.is_none_or(|bbox| feature.touches(&bbox));
        Ok(shapes.into_iter().filter_map(feature).filter(wanted).collect())
    }

    pub fn to_lonlat(&self, row: &mut Row) -> Result<(), String> {
        for point in row.shapes.iter_mut().flat_map(|shape| &mut shape.paths).flatten() {
            let DVec2 { x, y } = *point;
            *point = match &self.crs {
                Some(crs) => {
                    let place = crs.to_lonlat(*point).ok_or_else(|| format!("{x}, {y} lies outside {}", crs.name()))?;
                    DVec2::new(place.lon, place.lat)
                }
                None if x.abs() <= 360.0 && y.abs() <= 90.0 => DVec2::new(wrap_deg(x), y),
                None if x.abs() <= 90.0 && y.abs() <= 180.0 => {
                    return Err(format!("{x}, {y} has longitude and latitude swapped: longitude comes first"));
                }
                None => {
                    return Err(format!(
                        "{x}, {y} is not a longitude and latitude: give the file a `crs`, or for footprints set `city.crs`"
                    ));
                }
            };
        }
        Ok(())
    }

    /// A broken row is a warning, but a file of nothing else is an error.
    pub fn gather(&self, outcomes: Vec<Outcome>) -> Result<Features> {
        if let Some(Err((source, cause))) = outcomes.first().filter(|_| outcomes.iter().all(Result::is_err)) {
            return Err(Error::in_file(self.path, format_args!("{source}: {cause}")));
        }
        let mut all = Features::default();
        for outcome in outcomes {
            match outcome {
                Ok(features) => all.features.extend(features),
                Err((source, cause)) => {
                    all.warnings.push(source.warning("broken feature", format_args!("{cause}; skipped")))
                }
            }
        }
        if all.features.iter().any(|feature| !matches!(feature.source, Source::Named(_))) {
            all.credit(osm::CREDIT);
        }
        Ok(all)
    }
}
