//! Reads a world's files, chooses its frame, and says what is amiss with them.

use std::collections::BTreeSet;

use glam::DVec2;

use super::paint::Overlay;
use super::{Bounds, OverlaySpec, PageKey, World, WorldSpec};
use crate::city::{self, City};
use crate::error::{Result, Warning};
use crate::geo::{Bbox, Frame, LonLat};
use crate::terrain::{Provenance, Terrain, srtm_tile_name};

/// DEMs wider or taller than this are too large for one frame, so the camera centres it.
const WIDEST_FRAME_DEG: f64 = 4.0;

/// An overlay further than this from the data is taken for a mistake.
const FARTHEST_OVERLAY_M: f64 = 20_000.0;

impl World {
    pub fn load(spec: &WorldSpec, cache_bytes: usize) -> Result<Self> {
        let terrain = Terrain::open(&spec.terrain, cache_bytes / 2)?;
        // Reading the tile under the camera takes one thread, which the city's readers can spare.
        let (city, _) = rayon::join(|| city::load(&spec.city), || spec.focus.map(|focus| terrain.elevation_at(focus)));
        let (frame, city) = city?.unwrap_or_else(|| (Frame::new(origin(terrain.bbox(), spec.focus)), City::default()));
        let mut world = Self::new(frame, terrain, city, spec.bare_earth, cache_bytes / 2);
        for overlay in &spec.overlays {
            world.overlays.push(world.read_overlay(overlay, spec.focus)?);
        }
        world.terrain().check()?;
        Ok(world)
    }

    fn read_overlay(&self, spec: &OverlaySpec, focus: Option<LonLat>) -> Result<Overlay> {
        let (lines, areas) = city::read_shapes(&spec.file)?.to_world(self.frame());
        let overlay = Overlay::new(lines, &areas, spec.color, spec.width_m);
        let camera = focus.map(|focus| Bounds::at(self.frame().to_world(focus)));
        let scene = [self.extent(), self.dem_bounds(), camera].into_iter().flatten().reduce(Bounds::union);
        match scene.unwrap_or(Bounds::at(DVec2::ZERO)).padded(FARTHEST_OVERLAY_M).touches(overlay.bounds) {
            true => Ok(overlay),
            false => Err(spec.if_far.clone()),
        }
    }

    /// Where the buildings are, less strays: the box of all but the outermost hundredth on each side.
    pub fn built_bounds(&self) -> Option<Bounds> {
        robust_bounds(self.ground.land.atlas.footprints.iter().map(|footprint| footprint.bounds).collect())
    }

    /// What a camera should frame: the buildings, else the other features, else the DEM.
    pub fn extent(&self) -> Option<Bounds> {
        let atlas = &self.ground.land.atlas;
        let lines = atlas.city.lines.iter().map(|line| Bounds::of(&line.points));
        let others = || robust_bounds(lines.chain(atlas.area_bounds.iter().copied()).collect());
        self.built_bounds().or_else(others).or_else(|| self.dem_bounds())
    }

    /// The box of the DEMs, as far as one frame holds them.
    pub fn dem_bounds(&self) -> Option<Bounds> {
        let (bbox, origin) = (self.terrain().bbox()?, self.frame().origin());
        let centre = bbox.centre();
        let half = DVec2::new(bbox.width_deg(), bbox.north - bbox.south) / 2.0;
        let centre = if half.max_element() * 2.0 > WIDEST_FRAME_DEG && bbox.contains(origin) { origin } else { centre };
        let corner = |(x, y): (f64, f64)| {
            let offset = half.min(DVec2::splat(WIDEST_FRAME_DEG / 2.0)) * DVec2::new(x, y);
            self.frame().to_world(LonLat::new(centre.lon + offset.x, (centre.lat + offset.y).clamp(-89.9, 89.9)))
        };
        Some(Bounds::of(&[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner)))
    }

    /// Those of the terrain and the city, and one for each tile that buildings stand on and no DEM measures.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = [self.terrain().warnings(), self.city().warnings.clone()].concat();
        let (mut squares, mut messages) = (BTreeSet::new(), BTreeSet::new());
        for (building, footprint) in self.city().buildings.iter().zip(&self.ground.land.atlas.footprints) {
            if squares.insert(PageKey::containing(footprint.bounds.centre(), 8)) {
                let warning = self.unmeasured(
                    self.frame().to_lonlat(footprint.bounds.centre()),
                    &building.source,
                    "buildings stand",
                );
                warnings.extend(warning.filter(|warning| messages.insert(warning.message.clone())));
            }
        }
        warnings
    }

    /// A warning if the camera is over ground that the DEMs do not measure.
    pub fn camera_warning(&self, at: DVec2) -> Option<Warning> {
        self.unmeasured(self.frame().to_lonlat(at), "camera", "the camera is")
    }

    pub(super) fn unmeasured(&self, place: LonLat, source: &str, subject: &str) -> Option<Warning> {
        self.terrain().bbox()?;
        let tile = srtm_tile_name(place);
        let (kind, message) = match self.terrain().provenance(place) {
            Provenance::Measured | Provenance::Procedural => return None,
            Provenance::Outside => (
                "outside the DEM",
                format!("{subject} outside the DEM, where the ground eases to 0 m; add the tile {tile}"),
            ),
            Provenance::FilledVoid => (
                "on a filled void",
                format!(
                    "{subject} on a large void in the DEM, whose heights are guessed; use a void-free copy of the tile {tile}"
                ),
            ),
        };
        Some(Warning { kind, source: source.to_owned(), message })
    }
}

fn origin(dems: Option<Bbox>, focus: Option<LonLat>) -> LonLat {
    let fits = |bbox: &Bbox| bbox.width_deg().max(bbox.north - bbox.south) <= WIDEST_FRAME_DEG;
    dems.filter(|bbox| fits(bbox) || focus.is_none()).map(|bbox| bbox.centre()).or(focus).unwrap_or_default()
}

fn robust_bounds(boxes: Vec<Bounds>) -> Option<Bounds> {
    let strays = boxes.len() / 100;
    let edge = |value: fn(&Bounds) -> f64| {
        let mut values: Vec<f64> = boxes.iter().map(value).collect();
        *values.select_nth_unstable_by(strays, f64::total_cmp).1
    };
    (!boxes.is_empty()).then(|| Bounds {
        min: DVec2::new(edge(|bounds| bounds.min.x), edge(|bounds| bounds.min.y)),
        max: -DVec2::new(edge(|bounds| -bounds.max.x), edge(|bounds| -bounds.max.y)),
    })
}
