//! Map features: readers, tags, parts, roofs and their meshes.

mod build;
pub mod demo;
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

pub use read::{Shapes, files_at, read_shapes, read_track};

use self::feature::{Feature, Features};
use self::tags::Meaning;
use crate::error::{Error, Result};
use crate::geo::{Bbox, Frame, LonLat};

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
    let (frame, features) = match spec.footprints[..] {
        _ if spec.demo => (Frame::new(demo::ORIGIN), demo::features()),
        [] => return build::apply_edits(&mut City::default(), &spec.edits).map(|()| None),
        _ => {
            let mut features = read::features(spec)?;
            let frame = Frame::new(build::centre(&features.features).ok_or_else(|| nothing_to_draw(spec, &features))?);
            check_height_property(spec, &features)?;
            build::project(&mut features.features, &frame);
            (frame, features)
        }
    };
    let mut city = build::city(features, frame.origin(), spec.default_height_m);
    build::apply_edits(&mut city, &spec.edits)?;
    Ok(Some((frame, city)))
}

fn nothing_to_draw(spec: &CitySpec, found: &Features) -> Error {
    let error = |cause| Error::in_file(&spec.footprints[0], cause);
    let Some(bbox) = spec.bbox else {
        let error = error("it holds nothing to draw: no buildings, roads, water or land cover");
        return match found.warnings.first() {
            Some(first) => {
                error.with_help(format_args!("{}: {} (Overpass needs `out geom`)", first.source, first.message))
            }
            None => error,
        };
    };
    let error = error("the bbox selects nothing");
    let everything = read::features(&CitySpec { bbox: None, ..spec.clone() }).unwrap_or_default();
    match build::centre(&everything.features) {
        Some(LonLat { lon, lat }) => {
            let swapped = bbox.contains(LonLat::new(lat, lon));
            let hint = if swapped { "longitude and latitude are swapped: " } else { "" };
            error.with_help(format_args!(
                "{hint}the data lies around lon {lon}, lat {lat}, and the order is west, south, east, north"
            ))
        }
        None => error,
    }
}

fn check_height_property(spec: &CitySpec, found: &Features) -> Result<()> {
    let has_it = |feature: &Feature| matches!(&feature.meaning, Meaning::Building(tags) if tags.has_chosen_height);
    match spec.height_property.as_ref().filter(|_| !found.features.iter().any(has_it)) {
        Some(name) => {
            let error =
                Error::in_file(&spec.footprints[0], format_args!("no building has the `height_property` \"{name}\""));
            Err(error.with_help("`ogrinfo -so -al FILE` lists a file's properties"))
        }
        None => Ok(()),
    }
}
