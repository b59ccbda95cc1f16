//! Map features: readers, tags, parts, roofs and their meshes.

mod build;
mod dice;
mod feature;
mod model;
mod polygon;
mod read;
mod rings;
mod solid;
mod tags;

use std::path::PathBuf;

pub use model::*;
pub use polygon::{bounds_of, ring_contains, sides, signed_area_m2};

use self::feature::Features;
use crate::error::{Error, Result};
use crate::geo::{Bbox, Frame};

#[derive(Debug, Clone, PartialEq, Default)]
pub struct CitySpec {
    pub footprints: Vec<PathBuf>,
    pub crs: Option<String>,
    pub bbox: Option<Bbox>,
    pub height_property: Option<String>,
    pub default_height_m: Option<f64>,
    pub demo: bool,
    pub edits: Vec<Edit>,
}

/// A change to the buildings or parts with these sources.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Edit {
    /// Each with the error to give if it matches nothing, which knows where it was typed.
    pub sources: Vec<(String, Error)>,
    pub color: Option<Color>,
    pub hide: bool,
    pub height_m: Option<f64>,
}

/// The city, in a frame centred on it; `None` if the spec names no data.
pub fn load(spec: &CitySpec) -> Result<Option<(Frame, City)>> {
    let Some(first_path) = spec.footprints.first() else { return Ok(None) };
    let mut all = Features::default();
    for path in &spec.footprints {
        all.append(read::features(path, spec)?);
    }
    let origin = build::centre(&all.features).ok_or_else(|| Error::in_file(first_path, "it holds nothing to draw"))?;
    let frame = Frame::new(origin);
    build::project(&mut all.features, &frame);
    let mut city = build::city(all, origin, spec.default_height_m);
    build::apply_edits(&mut city, &spec.edits)?;
    Ok(Some((frame, city)))
}
