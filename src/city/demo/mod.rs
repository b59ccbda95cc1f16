//! The built-in town: a harbour that shows everything facett draws. It is tagged like a map, and built like one.

mod country;
mod landmarks;
mod plan;
mod town;

use glam::DVec2;

use self::plan::Plan;
use super::feature::Features;
use crate::geo::{Frame, LonLat};
use crate::terrain::Procedural;

/// Open sea in the Bay of Biscay, where [`TERRAIN`] happens to make a low shore under hills.
pub const ORIGIN: LonLat = LonLat::new(-7.2297, 46.041);

pub const TERRAIN: Procedural = Procedural { base_m: 132.5, amplitude_m: 170.0, wavelength_m: 6000.0 };

/// The opening view: over the harbour towards the church.
pub const VIEW_DISTANCE_M: f64 = 640.0;
pub const VIEW_BEARING_DEG: f64 = 352.0;
pub const VIEW_PITCH_DEG: f64 = -14.5;

pub fn view_target() -> LonLat {
    Frame::new(ORIGIN).to_lonlat(DVec2::new(85.0, 185.0))
}

/// In world metres about [`ORIGIN`]. Objects are numbered from `way/1`, the landmarks first.
pub(super) fn features() -> Features {
    let mut plan = Plan::default();
    landmarks::add(&mut plan);
    town::add(&mut plan);
    country::add(&mut plan);
    Features { features: plan.features, ..Features::default() }
}
