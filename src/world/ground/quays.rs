//! Which stretches of shore are walled: those in built-up places.

use glam::DVec2;
use rayon::prelude::*;

use super::{GROUND_SHIFT, Land, Waters};
use crate::city::AreaKind;
use crate::world::atlas::subdivided;
use crate::world::raster::{Bounds, Contour, Grid};

/// Above the water.
pub const QUAY_HEIGHT_M: f32 = 1.8;

/// From the wall inland: two diagonals of a ground cell, within which the ground climbs from the water.
pub const QUAY_DEPTH_M: f64 = 5.8;

const LONGEST_M: f64 = 24.0;

/// Shores whose neighbourhood has this share under roofs are walled.
const BUILT_UP: f32 = 0.045;

/// By the sea, a district with this share will do: moles reach far from any building.
const HARBOUR: f32 = 0.012;

/// Land this high just behind the shore is a bank, or a cliff.
const BANK_M: f32 = 6.0;
const CLIFF_M: f32 = 17.0;

/// Smaller lakes are ponds in parks.
const SMALLEST_BASIN_M: f64 = 120.0;

/// A straight piece of wall, with the land on its left.
#[derive(Debug, Clone, Copy)]
pub struct Quay {
    pub ends: [DVec2; 2],
    /// Where the shore goes next.
    pub next: DVec2,
    /// `None` for the sea.
    pub body: Option<usize>,
    /// The altitude of the land just behind the sea's shore, before it is eased down. 0 by other water.
    behind_m: f32,
}

impl Quay {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.ends).padded(QUAY_DEPTH_M)
    }

    /// By the sea, land too high for a wall ends in bare rock.
    pub fn is_cliff(&self) -> bool {
        self.behind_m > CLIFF_M
    }

    /// Whether the ground behind it may be steep.
    pub fn has_bank(&self) -> bool {
        self.behind_m > BANK_M
    }
}

pub fn find(land: &Land, waters: &Waters) -> Vec<Quay> {
    let walled = |body: &usize| {
        let body = &waters.bodies[*body];
        let large = body.kind == AreaKind::Lake && body.bounds.size().max_element() > SMALLEST_BASIN_M;
        (body.kind == AreaKind::River || large) && land.atlas.buildings.any(body.bounds.padded(100.0))
    };
    let inland = (0..waters.bodies.len()).filter(walled);
    let rings = inland
        .flat_map(|body| land.atlas.region(waters.bodies[body].area).rings.iter().map(move |ring| (ring, Some(body))));
    let shores: Vec<_> = waters.coast.lines.iter().map(|line| (line, None)).chain(rings).collect();
    shores.par_iter().flat_map_iter(|&(shore, body)| along(land, waters, shore, body)).collect()
}

fn along(land: &Land, waters: &Waters, shore: &Contour, body: Option<usize>) -> Vec<Quay> {
    let mut points = subdivided(shore.points.iter().copied(), LONGEST_M);
    if body.is_some() {
        points.reverse();
    }
    let closed = points.first() == points.last();
    let quay = |(index, &ends): (usize, &[DVec2; 2])| {
        let next = points.get(index + 2).copied().unwrap_or(if closed { points[1] } else { ends[1] });
        Quay { ends, next, body, behind_m: 0.0 }
    };
    let walled = points.array_windows().enumerate().map(quay).filter(|quay| is_walled(land, waters, quay));
    walled
        .map(|quay| Quay { behind_m: if body.is_none() { behind_m(land, waters, quay.ends) } else { 0.0 }, ..quay })
        .collect()
}

fn behind_m(land: &Land, waters: &Waters, [from, to]: [DVec2; 2]) -> f32 {
    let behind = from.midpoint(to) + (to - from).perp().normalize_or_zero() * 15.0;
    // A mole that starts from a cliff is as high as the cliff, for all that a coarse DEM knows.
    if waters.contains(land, behind) {
        return 0.0;
    }
    land.sample(Grid::covering(Bounds::at(behind), GROUND_SHIFT), &[behind])[0].height_m
}

fn is_walled(land: &Land, waters: &Waters, quay: &Quay) -> bool {
    let [from, to] = quay.ends;
    let (middle, inland) = (from.midpoint(to), (to - from).perp().normalize_or_zero());
    let wild = |area: usize| {
        use AreaKind::*;
        matches!(land.atlas.city.areas[area].kind, Sand | Rock | Forest | Scrub | Wetland | Meadow | Farmland)
            && land.atlas.region(area).contains(middle + inland * 3.0)
    };
    let survey = land.survey_at(middle + inland * 40.0);
    (survey.built > BUILT_UP || (quay.body.is_none() && survey.district_built > HARBOUR))
        && !waters.contains(land, middle + inland * 0.3)
        && !land.atlas.areas.touching(Bounds::at(middle + inland * 3.0)).into_iter().any(wild)
}
