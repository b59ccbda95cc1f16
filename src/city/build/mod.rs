//! From features to the city: the frame, valid polygons, whole buildings, joined coastlines.

mod buildings;
mod edit;
mod guess;
mod palette;
mod parts;
mod surroundings;

use glam::DVec2;
use rayon::prelude::*;

pub use self::edit::apply_edits;
use self::parts::Footprint;
use super::feature::{Feature, Features};
use super::tags::Meaning;
use super::{Area, City, Line, MappedTree, bounds_of, rings};
use crate::error::Warning;
use crate::geo::{Frame, LonLat, wrap_deg};

/// In one ring or line. OpenStreetMap's largest lakes have a few hundred thousand.
pub const MAX_PATH_POINTS: usize = 2_000_000;

/// In all the rings of one building.
pub const MAX_BUILDING_POINTS: usize = 20_000;

/// Anything wider is a boundary that has been taken for a building.
pub const MAX_BUILDING_SPAN_M: f64 = 20_000.0;

/// Farther from the middle of the data, the projection stretches things by over 5%.
pub const MAX_REACH_M: f64 = 2_000_000.0;

/// The median of the buildings, or else of everything, so that strays do not move it.
pub fn centre(features: &[Feature]) -> Option<LonLat> {
    let buildings = features.iter().filter(|feature| matches!(feature.meaning, Meaning::Building(_)));
    let mut places: Vec<LonLat> = buildings.filter_map(Feature::first_place).collect();
    if places.is_empty() {
        places = features.iter().filter_map(Feature::first_place).collect();
    }
    let first_lon = places.first()?.lon;
    let middle = places.len() / 2;
    let mut median =
        |key: &dyn Fn(&LonLat) -> f64| *places.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b))).1;
    let (lon, lat) = (median(&|place| wrap_deg(place.lon - first_lon)).lon, median(&|place| place.lat).lat);
    let rounded = |degrees: f64| (degrees * 1e4).round() / 1e4;
    Some(LonLat::new(rounded(lon), rounded(lat)))
}

pub fn project(features: &mut [Feature], frame: &Frame) {
    features.par_iter_mut().flat_map_iter(|feature| feature.paths.iter_mut().flatten()).for_each(|point| {
        *point = frame.to_world(LonLat::new(point.x, point.y));
    });
}

/// `features` are in world metres about `origin`.
pub fn city(features: Features, origin: LonLat, default_height_m: Option<f64>) -> City {
    let batches: Vec<Sorted> = features.features.into_par_iter().fold(Sorted::default, Sorted::with).collect();
    let credits = features.credits.into_iter().map(str::to_owned).collect();
    let mut city = City { warnings: features.warnings, credits, ..City::default() };
    let mut footprints = Vec::with_capacity(batches.iter().map(|batch| batch.footprints.len()).sum());
    for batch in batches {
        footprints.extend(batch.footprints);
        city.areas.extend(batch.city.areas);
        city.lines.extend(batch.city.lines);
        city.trees.extend(batch.city.trees);
        city.coastlines.extend(batch.city.coastlines);
        city.warnings.extend(batch.city.warnings);
    }
    city.coastlines = rings::join(city.coastlines, false);
    city.buildings = buildings::raise(parts::group(footprints), origin, default_height_m);
    city
}

#[derive(Default)]
struct Sorted {
    city: City,
    footprints: Vec<Footprint>,
}

impl Sorted {
    fn with(mut self, feature: Feature) -> Self {
        if let Err(warning) = check_size(&feature) {
            self.city.warnings.push(warning);
            return self;
        }
        let Feature { source, meaning, mut paths } = feature;
        let warnings = &mut self.city.warnings;
        let mut polygons = |paths: Vec<Vec<DVec2>>| {
            let had_rings = !paths.is_empty();
            let (polygons, crossed) = rings::polygons(paths);
            if had_rings && polygons.is_empty() {
                warnings.push(source.warning("empty outline", "its outline encloses nothing, or is a tangle; skipped"));
            } else if crossed {
                warnings.push(source.warning("crossed outline", "its outline crosses itself; repaired"));
            }
            polygons
        };
        match meaning {
            Meaning::Building(mut tags) => {
                let mut plans = polygons(paths);
                if let (Some(min_m), Some(height_m)) = (tags.min_height_m, tags.height_m)
                    && min_m >= height_m
                {
                    tags.faults.push(format!("min_height={min_m} with height={height_m}"));
                    // Mappers who do this give the height of the raised piece alone.
                    tags.height_m = Some(min_m + height_m);
                }
                let unusable =
                    |fault| source.warning("unusable tag", format_args!("{fault} makes no sense; guessed instead"));
                warnings.extend(tags.faults.drain(..).map(unusable));
                let last = plans.pop();
                self.footprints
                    .extend(plans.into_iter().map(|plan| Footprint::new(source.clone(), tags.clone(), plan)));
                self.footprints.extend(last.map(|plan| Footprint::new(source, tags, plan)));
            }
            Meaning::Area(kind) => {
                self.city.areas.extend(polygons(paths).into_iter().map(|polygon| Area { kind, polygon }))
            }
            Meaning::Line(tags) => {
                paths.iter_mut().for_each(Vec::dedup);
                self.city.lines.extend(paths.into_iter().filter(|points| points.len() > 1).map(|points| Line {
                    source: source.to_string(),
                    kind: tags.kind,
                    points,
                    width_m: tags.width_m,
                    lanes: tags.lanes,
                    oneway: tags.oneway,
                    bridge: tags.bridge,
                    layer: tags.layer,
                }));
            }
            Meaning::Coastline => {
                paths.iter_mut().for_each(Vec::dedup);
                self.city.coastlines.extend(paths);
            }
            Meaning::Tree { height_m, conifer } => {
                self.city.trees.extend(paths.iter().flatten().map(|&position| MappedTree {
                    position,
                    height_m,
                    conifer,
                }));
            }
        }
        self
    }
}

fn check_size(feature: &Feature) -> Result<(), Warning> {
    let is_building = matches!(feature.meaning, Meaning::Building(_));
    let limit = if is_building { MAX_BUILDING_POINTS } else { MAX_PATH_POINTS };
    if feature.paths.iter().map(Vec::len).sum::<usize>() > limit {
        return Err(feature.source.warning("too large", format_args!("it has over {limit} points; skipped")));
    }
    if !feature.paths.iter().flatten().all(|point| point.length_squared() < MAX_REACH_M * MAX_REACH_M) {
        let message = format!("it reaches over {} km from the rest of the data; skipped", MAX_REACH_M / 1000.0);
        return Err(feature.source.warning("far object", message));
    }
    let span_m = |ring: &Vec<DVec2>| {
        let (min, max) = bounds_of(ring);
        (max - min).max_element()
    };
    if is_building && feature.paths.iter().any(|ring| span_m(ring) > MAX_BUILDING_SPAN_M) {
        let message = format!("it is over {} km wide, which no building is; skipped", MAX_BUILDING_SPAN_M / 1000.0);
        return Err(feature.source.warning("too large", message));
    }
    Ok(())
}
