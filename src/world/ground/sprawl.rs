//! How near a place is to a large, dense city. An extract cuts a city off, and fields should not start at the cut.

use rustc_hash::FxHashMap;

use crate::world::atlas::Atlas;
use crate::world::raster::{Bounds, Field, Grid, Mosaic};

/// 1 km cells.
const SHIFT: i32 = 10;

/// The radius in cells of each of two blurs.
const BLUR: usize = 2;

pub struct Sprawl {
    /// The share under roofs about each node that has any.
    built: FxHashMap<(i64, i64), f32>,
    bounds: Bounds,
    blurred: Mosaic<f32>,
}

impl Sprawl {
    pub fn new(atlas: &Atlas, cache_bytes: usize) -> Self {
        let (mut built, mut bounds) = (FxHashMap::default(), Bounds::EMPTY);
        let cell_m = f64::from(1 << SHIFT);
        for footprint in &atlas.footprints {
            let node = Grid::covering(Bounds::at(footprint.bounds.centre() + cell_m / 2.0), SHIFT);
            *built.entry((node.x, node.y)).or_insert(0.0) += footprint.area_m2 / (cell_m * cell_m) as f32;
            bounds = bounds.union(footprint.bounds);
        }
        Self { built, bounds: bounds.padded(cell_m * (2 * BLUR + 2) as f64), blurred: Mosaic::new(cache_bytes) }
    }

    /// The share under roofs within a few kilometres, on a lattice that spans the grid. `None` far from any.
    pub fn around(&self, grid: Grid) -> Option<Field<f32>> {
        self.blurred.spanning(grid, SHIFT, &|bounds| self.bounds.touches(bounds), &|tile| {
            let grid = tile.padded(2 * BLUR);
            let built = |column, row| self.built.get(&(grid.x + column as i64, grid.y + row as i64)).copied();
            Field::from_fn(grid, |column, row| built(column, row).unwrap_or(0.0)).blurred(BLUR).blurred(BLUR)
        })
    }
}
