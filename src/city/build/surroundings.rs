//! How built-up each place is, and how tall its buildings are where the map says.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::parts::Footprint;
use crate::city::tags::Kind;

/// About a city block.
const CELL_M: f64 = 90.0;

/// One tower should not make towers of its neighbours.
const TALLEST_EXAMPLE_M: f64 = 60.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings {
    /// The share of the ground that is built on.
    pub cover: f64,
    /// How many ordinary buildings nearby state their height, counting farther ones for less.
    pub examples: f64,
    /// The sum of their heights, counted likewise.
    pub example_heights_m: f64,
}

pub struct Survey(FxHashMap<IVec2, Surroundings>);

impl Survey {
    pub fn of<'a>(outlines: impl Iterator<Item = &'a Footprint>) -> Self {
        let mut cells: FxHashMap<IVec2, Surroundings> = FxHashMap::default();
        for outline in outlines {
            let cell = cells.entry(cell_of(outline.plan.outer[0])).or_default();
            // One vast shed does not make a town centre.
            cell.cover += outline.area_m2.min(3000.0) / (CELL_M * CELL_M);
            let ordinary =
                matches!(outline.tags.kind, Kind::Unknown | Kind::House | Kind::Flats | Kind::Office | Kind::Civic);
            if let Some(height_m) = outline.tags.stated_height_m().filter(|_| ordinary && outline.area_m2 > 80.0) {
                cell.examples += 1.0;
                cell.example_heights_m += height_m.min(TALLEST_EXAMPLE_M);
            }
        }
        Self(cells)
    }

    pub fn around(&self, point: DVec2) -> Surroundings {
        let mut sum = Surroundings::default();
        let centre = cell_of(point);
        for offset in [-1, 0, 1].into_iter().flat_map(|y| [-1, 0, 1].map(|x| IVec2::new(x, y))) {
            let weight = f64::from((2 - offset.x.abs()) * (2 - offset.y.abs())) / 4.0;
            let Some(cell) = self.0.get(&(centre + offset)) else { continue };
            sum.cover += cell.cover * weight / 4.0;
            sum.examples += cell.examples * weight;
            sum.example_heights_m += cell.example_heights_m * weight;
        }
        sum
    }
}

fn cell_of(point: DVec2) -> IVec2 {
    (point / CELL_M).floor().as_ivec2()
}
