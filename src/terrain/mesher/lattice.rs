//! The samples to mesh: the finest DEM's own grid, carried on over all the data and cut to a box.

use glam::{DAffine2, DVec2, IVec2, UVec2};

use crate::crs::Crs;
use crate::error::{Error, Result};
use crate::geo::{Bbox, LonLat, wrap_deg};
use crate::terrain::Terrain;
use crate::terrain::mosaic::{Layer, outline};
use crate::terrain::source::Window;
use crate::terrain::store::GridKey;

/// Eighty tiles of 3601².
const MOST_SAMPLES: f64 = (1 << 30) as f64;
/// A position this close to a sample is on it.
const ON_A_SAMPLE: f64 = 1e-4;

pub struct Lattice<'a> {
    terrain: &'a Terrain,
    crs: &'a Crs,
    to_crs: DAffine2,
    pub size: UVec2,
    pub spacing_m: f64,
    /// The layers whose samples are the lattice's own, with the position of the first of each. The last wins.
    aligned: Vec<(usize, IVec2)>,
}

impl<'a> Lattice<'a> {
    pub fn new(terrain: &'a Terrain, within: Option<&Bbox>) -> Result<Self> {
        let is_wanted = |(_, layer): &(usize, &Layer)| within.is_none_or(|bbox| bbox.intersects(&layer.bbox));
        let layers: Vec<_> = terrain.store.layers.iter().enumerate().filter(is_wanted).collect();
        let finest = layers.first().ok_or_else(|| nothing_within(terrain))?.1;
        let (mut low, mut high, mut aligned) = (DVec2::INFINITY, DVec2::NEG_INFINITY, Vec::new());
        // Longitudes are counted from the middle of what is meshed, so that they run on over the date line.
        let whole = within.copied().or(terrain.bbox()).unwrap_or(finest.bbox);
        let middle_lon = whole.west + whole.width_deg() / 2.0;
        for &(index, layer) in layers.iter().rev() {
            let offset = offset_on(finest, layer, middle_lon);
            let (first, last) = match offset {
                Some(offset) => (offset, offset + layer.source.last()),
                None => span(finest, &layer.bbox, middle_lon),
            };
            (low, high) = (low.min(first), high.max(last));
            aligned.extend(offset.map(|offset| (index, offset)));
        }
        if let Some((first, last)) = within.map(|bbox| span(finest, bbox, middle_lon)) {
            let is_round_the_world = finest.source.crs.is_lonlat() && finest.bbox.width_deg() >= 360.0;
            let (west, east) = if is_round_the_world { (first.x, last.x) } else { (low.x, high.x) };
            (low, high) = (first.max(low.with_x(west)), last.min(high.with_x(east)));
        }
        let (low, high) = ((low + ON_A_SAMPLE).floor(), (high - ON_A_SAMPLE).ceil());
        let size = high - low + 1.0;
        if size.min_element() < 2.0 {
            return Err(nothing_within(terrain));
        }
        if size.element_product() > MOST_SAMPLES {
            return Err(Error::new(format_args!(
                "at the finest DEM's spacing the area has {} x {} samples, and the limit is {MOST_SAMPLES} in all",
                size.x, size.y
            ))
            .with_help("mesh it in parts, with --bbox and one --origin"));
        }
        Ok(Self {
            terrain,
            crs: &finest.source.crs,
            to_crs: finest.source.to_crs * DAffine2::from_translation(low),
            size: size.as_uvec2(),
            spacing_m: finest.spacing_m,
            aligned: aligned.into_iter().map(|(index, offset)| (index, (offset - low).as_ivec2())).collect(),
        })
    }

    /// Longitudes run on over the date line.
    pub fn place(&self, position: DVec2) -> LonLat {
        let point = self.to_crs.transform_point2(position);
        if self.crs.is_lonlat() {
            return LonLat::new(point.x, point.y.clamp(-90.0, 90.0));
        }
        self.crs.to_lonlat(point).unwrap_or_default()
    }

    /// Whether rows run southwards when columns run eastwards, which turns triangles over.
    pub fn is_mirrored(&self) -> bool {
        self.to_crs.matrix2.determinant() < 0.0
    }

    /// The heights in a window, not exaggerated, and how many fill voids. A row or column that the next window
    /// repeats is left for it to count.
    pub fn heights(&self, window: Window) -> (Vec<f32>, u64) {
        let mut heights = vec![f32::INFINITY; window.size.element_product() as usize];
        self.aligned.iter().for_each(|&(layer, offset)| self.copy(layer, offset, window, &mut heights));
        let missing: Vec<u32> =
            (0..).zip(&heights).filter(|(_, height)| !height.is_finite()).map(|(at, _)| at).collect();
        let sample = |index: u32| UVec2::new(index % window.size.x, index / window.size.x);
        let own = window.own_size(self.size);
        let voids = missing.iter().filter(|&&index| heights[index as usize].is_nan() && sample(index).cmplt(own).all());
        let voids = voids.count() as u64;
        let positions = missing.iter().map(|&index| (window.start + sample(index)).as_dvec2());
        missing.iter().zip(self.resample(positions)).for_each(|(&index, height)| heights[index as usize] = height);
        (heights, voids)
    }

    /// Bilinear heights anywhere, not exaggerated.
    pub fn resample(&self, positions: impl Iterator<Item = DVec2>) -> Vec<f32> {
        let places: Vec<LonLat> = positions.map(|position| self.place(position)).collect();
        let mut heights = Vec::with_capacity(places.len());
        self.terrain.sampler(0.0).each(&places, |ground| heights.push(ground.height_m as f32));
        heights
    }

    /// Writes a layer's own samples over the window's, with NaN for its voids.
    fn copy(&self, layer: usize, offset: IVec2, window: Window, heights: &mut [f32]) {
        let image = &self.terrain.store.layers[layer].source.images[0];
        let corner = window.start.as_ivec2() - offset;
        let (start, end) = (corner.max(IVec2::ZERO), (corner + window.size.as_ivec2()).min(image.size.as_ivec2()));
        if start.cmpge(end).any() {
            return;
        }
        let wanted = Window { start: start.as_uvec2(), size: (end - start).as_uvec2() };
        for block in image.blocks_in(wanted) {
            let grid = self.terrain.store.grid(GridKey { layer, image: 0, block, level: 0 });
            let held = image.window(block);
            let (start, end) = (held.start.max(wanted.start), held.end().min(wanted.end()));
            for first in (start.y..end.y).map(|y| start.with_y(y)) {
                let to = (first.as_ivec2() - corner).as_uvec2();
                let row = &mut heights[(to.y * window.size.x + to.x) as usize..][..(end.x - start.x) as usize];
                grid.copy_measured(first - held.start, row);
            }
        }
    }
}

fn nothing_within(terrain: &Terrain) -> Error {
    let error = Error::new("no elevation data lies within the box");
    let Some(Bbox { west, south, east, north }) = terrain.bbox() else { return error };
    error
        .with_help(format_args!("the data covers {west:.4},{south:.4},{east:.4},{north:.4} (west, south, east, north)"))
}

/// Where a layer's first sample lies among the finest layer's, if all of its samples fall on them.
fn offset_on(finest: &Layer, layer: &Layer, middle_lon: f64) -> Option<DVec2> {
    let (source, last) = (&layer.source, layer.source.last());
    let away = source.to_crs.transform_point2(last / 2.0).x - middle_lon;
    let turn = DVec2::X * if source.crs.is_lonlat() { wrap_deg(away) - away } else { 0.0 };
    let position = |sample| finest.from_crs.transform_point2(source.to_crs.transform_point2(sample) + turn);
    let offset = position(DVec2::ZERO).round();
    let falls_on = |sample| position(sample).abs_diff_eq(offset + sample, ON_A_SAMPLE);
    (layer.crs_owner == finest.crs_owner && [DVec2::ZERO, last.with_x(0.0), last].into_iter().all(falls_on))
        .then_some(offset)
}

/// The rectangle about a box, among the finest layer's samples.
fn span(finest: &Layer, bbox: &Bbox, middle_lon: f64) -> (DVec2, DVec2) {
    let size = DVec2::new(bbox.width_deg(), bbox.north - bbox.south);
    let corner = DVec2::new(middle_lon + wrap_deg(bbox.centre().lon - middle_lon) - size.x / 2.0, bbox.south);
    let places = outline().map(|share| corner + share * size);
    let points = places.filter_map(|place| finest.source.crs.from_lonlat(LonLat::new(place.x, place.y)));
    let positions = points.map(|point| finest.from_crs.transform_point2(point));
    positions.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)))
}
