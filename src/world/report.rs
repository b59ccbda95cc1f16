//! What a world tells users about its data: its extent in degrees, its credit, and where it is guessed.

use glam::DVec2;
use rayon::prelude::*;

use super::{Bounds, World};
use crate::error::Warning;
use crate::geo::{Bbox, LonLat, wrap_deg};

impl World {
    /// The box of the buildings, else of the other features, else of the DEMs.
    pub fn data_bbox(&self) -> Option<Bbox> {
        let (city, origin) = (self.city(), self.frame().origin());
        let mut paths: Vec<&[DVec2]> = city.buildings.iter().map(|building| &building.outline.outer[..]).collect();
        if paths.is_empty() {
            paths.extend(city.areas.iter().map(|area| &area.polygon.outer[..]));
            paths.extend(city.lines.iter().map(|line| &line.points[..]));
        }
        let from_origin = |&point: &DVec2| {
            let place = self.frame().to_lonlat(point);
            Bounds::at(DVec2::new(wrap_deg(place.lon - origin.lon), place.lat))
        };
        let Some(Bounds { min, max }) =
            paths.into_par_iter().flat_map_iter(|path| path.iter().map(from_origin)).reduce_with(Bounds::union)
        else {
            return self.terrain().bbox();
        };
        Some(Bbox {
            west: wrap_deg(origin.lon + min.x),
            south: min.y,
            east: wrap_deg(origin.lon + max.x),
            north: max.y,
        })
    }

    /// Whom a published picture or mesh must credit; empty if nobody.
    pub fn credit(&self) -> String {
        self.city().credits.iter().map(String::as_str).chain(self.terrain().credits()).collect::<Vec<_>>().join(" · ")
    }

    /// A warning if the DEMs do not measure the place.
    pub fn place_warning(&self, place: LonLat) -> Option<Warning> {
        self.unmeasured(place, &format!("{},{}", place.lon, place.lat), "this place is")
    }
}
