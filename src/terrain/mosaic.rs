//! From a list of files and folders to layers in order of precedence, each with the boxes that it affects.

use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};

use super::source::Source;
use super::{TerrainSpec, geotiff, hgt};
use crate::crs::Crs;
use crate::error::{Error, InFile, Result};
use crate::folder;
use crate::geo::{Bbox, EARTH_RADIUS_M, LonLat, wrap_deg};

pub const DEGREE_M: f64 = EARTH_RADIUS_M * std::f64::consts::PI / 180.0;
/// How far past the edge of the data the ground takes to reach 0 m. From 2,000 m its steepest grade is 30%.
pub const EASE_M: f64 = 10_000.0;
/// DEMs whose spacings differ by less than this ratio are equally fine.
const SAME_SPACING: f64 = 1.02;

const POSSIBLE_SPACINGS_M: std::ops::Range<f64> = 1e-3..1e7;

const SUFFIXES: [&str; 5] = [".hgt", ".hgt.gz", ".zip", ".tif", ".tiff"];

pub struct Layer {
    pub source: Source,
    pub from_crs: DAffine2,
    /// The first layer with the same CRS.
    pub crs_owner: usize,
    /// From row to row.
    pub spacing_m: f64,
    /// From column to column and from row to row, at its centre.
    pub cell_m: DVec2,
    /// Equally fine layers share a rank, and the finest have 0.
    pub rank: usize,
    /// How far it takes to give way to the ground beneath it.
    pub blend_m: f64,
    pub bbox: Bbox,
    /// As far as it reaches over other ground.
    pub blended_bbox: Bbox,
    /// As far as it reaches over nothing.
    pub eased_bbox: Bbox,
}

/// Whether the name is that of an elevation file.
pub fn is_dem_file(path: &Path) -> bool {
    suffix(path).is_some()
}

fn suffix(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    SUFFIXES.into_iter().find(|suffix| name.ends_with(suffix))
}

/// Finest first, and among equals the last listed first.
pub fn open(spec: &TerrainSpec) -> Result<Vec<Layer>> {
    let crs = spec.crs.as_deref().map(Crs::parse).transpose()?;
    let mut layers = Vec::new();
    for path in &spec.dem {
        for file in files(path)? {
            for source in open_file(&file, crs.as_ref())? {
                layers.push(Layer::new(source)?);
            }
        }
    }
    let mut spacings_m: Vec<f64> = layers.iter().map(|layer| layer.spacing_m).collect();
    spacings_m.sort_by(f64::total_cmp);
    spacings_m.dedup_by(|next, kept| *next < *kept * SAME_SPACING);
    for layer in &mut layers {
        layer.rank = spacings_m.partition_point(|&spacing_m| spacing_m <= layer.spacing_m) - 1;
        let beneath_m = spacings_m.get(layer.rank + 1).map(|spacing_m| 2.0 * spacing_m);
        let blend_m = beneath_m.or(spec.procedural.map(|procedural| procedural.wavelength_m)).unwrap_or(0.0);
        layer.blend_m = blend_m.max(4.0 * layer.spacing_m).min(EASE_M);
        layer.blended_bbox = grown(layer.bbox, layer.blend_m + 2.0 * layer.spacing_m);
    }
    layers.reverse();
    layers.sort_by_key(|layer| layer.rank);
    for index in 0..layers.len() {
        let same = layers.iter().position(|other| other.source.crs == layers[index].source.crs);
        layers[index].crs_owner = same.unwrap_or(index);
    }
    Ok(layers)
}

/// The file itself, or the elevation files in a folder and the folders within it.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().in_file(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let found: Vec<PathBuf> = folder::files(path)?.into_iter().filter(|file| is_dem_file(file)).collect();
    if found.is_empty() {
        return Err(Error::in_file(path, "the folder holds no elevation file").with_help(formats()));
    }
    Ok(found)
}

fn formats() -> String {
    format!("elevation files end in {}; gdal_translate turns other formats into GeoTIFF", SUFFIXES.join(", "))
}

fn open_file(path: &Path, crs: Option<&Crs>) -> Result<Vec<Source>> {
    match suffix(path) {
        Some(".hgt") => Ok(vec![hgt::open_plain(path)?]),
        Some(".hgt.gz") => Ok(vec![hgt::open_gzip(path)?]),
        Some(".zip") => hgt::open_zip(path),
        Some(_) => Ok(vec![geotiff::open(path, crs)?]),
        None => Err(Error::in_file(path, "not an elevation file").with_help(formats())),
    }
}

impl Layer {
    fn new(source: Source) -> Result<Self> {
        let bbox = outline_bbox(&source).ok_or_else(|| {
            Error::in_file(&source.path, format_args!("its coordinates lie outside {}", source.crs.name()))
                .with_help("check that this is the file's coordinate system")
        })?;
        let degree_m = DVec2::new(libm::cos(bbox.centre().lat.to_radians()), 1.0) * DEGREE_M;
        let (unit_m, axes) = (source.crs.unit_m().map_or(degree_m, DVec2::splat), source.to_crs.matrix2);
        let cell_m = DVec2::new((axes.x_axis * unit_m).length(), (axes.y_axis * unit_m).length());
        let spacing_m = cell_m.y;
        if !POSSIBLE_SPACINGS_M.contains(&spacing_m) {
            return Err(Error::in_file(
                &source.path,
                format_args!("its rows are {spacing_m:.1e} m apart, as no DEM's are"),
            )
            .with_help("check its pixel size and coordinate system with gdalinfo"));
        }
        Ok(Self {
            from_crs: source.to_crs.inverse(),
            source,
            crs_owner: 0,
            spacing_m,
            cell_m,
            rank: 0,
            blend_m: 0.0,
            bbox,
            blended_bbox: bbox,
            // A projection's units can be a good deal longer than true metres.
            eased_bbox: grown(bbox, 1.2 * EASE_M + 2.0 * spacing_m),
        })
    }
}

/// Points along the sides of the unit square.
pub fn outline() -> impl Iterator<Item = DVec2> {
    const STEPS: u32 = 16;
    let along = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    along.flat_map(|t| [(t, 0.0), (t, 1.0), (0.0, t), (1.0, t)]).map(DVec2::from)
}

fn outline_bbox(source: &Source) -> Option<Bbox> {
    let margin = if source.has_pixels { 0.5 } else { 0.0 };
    let at = |share: DVec2| source.to_crs.transform_point2(share * (source.last() + 2.0 * margin) - margin);
    let centre = source.crs.to_lonlat(at(DVec2::splat(0.5)))?;
    let unwrapped = |point| match source.crs.is_lonlat() {
        true => Some(point),
        false => source.crs.to_lonlat(point).map(|at| DVec2::new(centre.lon + wrap_deg(at.lon - centre.lon), at.lat)),
    };
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for point in outline().map(at) {
        let point = unwrapped(point)?;
        (low, high) = (low.min(point), high.max(point));
    }
    for lat in [-90.0, 90.0].into_iter().filter(|_| source.crs.unit_m().is_some()) {
        let pole = source.crs.from_lonlat(LonLat::new(0.0, lat)).map(|at| source.to_crs.inverse().transform_point2(at));
        if pole.is_some_and(|pole| pole.clamp(DVec2::ZERO, source.last()) == pole) {
            (low, high) = (low.min(DVec2::new(-360.0, lat)), high.max(DVec2::new(360.0, lat)));
        }
    }
    Some(bbox_between(low, high))
}

/// From corners whose longitudes run on past the date line.
pub fn bbox_between(low: DVec2, high: DVec2) -> Bbox {
    let (west, east) = if high.x - low.x >= 360.0 { (-180.0, 180.0) } else { (wrap_deg(low.x), -wrap_deg(-high.x)) };
    Bbox { west, south: low.y.max(-90.0), east, north: high.y.min(90.0) }
}

fn grown(bbox: Bbox, margin_m: f64) -> Bbox {
    let lat_deg = margin_m / DEGREE_M;
    let furthest_deg = (bbox.south.abs().max(bbox.north.abs()) + lat_deg).min(90.0);
    let margin = DVec2::new(lat_deg / libm::cos(furthest_deg.to_radians()), lat_deg);
    let low = DVec2::new(bbox.west, bbox.south);
    bbox_between(low - margin, DVec2::new(bbox.west + bbox.width_deg(), bbox.north) + margin)
}

/// The narrowest box about them all: it leaves out the widest gap in longitude.
pub fn extent(boxes: impl Iterator<Item = Bbox>) -> Option<Bbox> {
    let mut boxes: Vec<Bbox> = boxes.collect();
    boxes.sort_by(|a, b| a.west.total_cmp(&b.west));
    let east_of = |bbox: &Bbox| if bbox.west > bbox.east { bbox.east + 360.0 } else { bbox.east };
    let furthest = boxes.iter().map(east_of).reduce(f64::max)?;
    let (mut west, mut east) = (boxes[0].west, furthest);
    let mut reached = furthest - 360.0;
    for bbox in &boxes {
        if bbox.west - reached > 360.0 - (east - west) + 1e-9 {
            (west, east) = (bbox.west, reached + 360.0);
        }
        reached = reached.max(east_of(bbox));
    }
    let south = boxes.iter().map(|bbox| bbox.south).reduce(f64::min)?;
    let north = boxes.iter().map(|bbox| bbox.north).reduce(f64::max)?;
    Some(bbox_between(DVec2::new(west, south), DVec2::new(east, north)))
}
