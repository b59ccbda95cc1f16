//! Map features: readers, tags, parts, roofs and their meshes.
#![allow(unused_variables)]

mod model;
mod polygon;

use std::path::PathBuf;

pub use model::*;
pub use polygon::{bounds_of, ring_contains, sides, signed_area_m2};

use crate::error::Result;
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
    pub sources: Vec<(String, crate::error::Error)>,
    pub color: Option<Color>,
    pub hide: bool,
    pub height_m: Option<f64>,
}

/// The city, in a frame centred on it; `None` if the spec names no data.
pub fn load(spec: &CitySpec) -> Result<Option<(Frame, City)>> {
    todo!()
}

impl Solid {
    /// Adds the closed solid to `mesh`. Detail smaller than `tolerance_m` may be left out; 0 keeps all of it.
    pub fn add_to(&self, mesh: &mut Mesh, seat: Seat, tolerance_m: f64) {
        todo!()
    }
}
