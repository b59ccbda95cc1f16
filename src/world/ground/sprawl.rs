//! How near a place is to a large, dense city. An extract cuts a city off, and fields should not start at the cut.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::world::atlas::{Atlas, is_road};
use crate::world::raster::{Bounds, Field, Grid, Mosaic};

/// 1 km cells.
const SHIFT: i32 = 10;

/// The radius in cells of each of two blurs.
const BLUR: usize = 2;

pub struct Sprawl {
    /// The way that most streets run, or the one square to it.
    pub along: DVec2,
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
        let bounds = bounds.padded(cell_m * (2 * BLUR + 2) as f64);
        Self { along: street_direction(atlas), built, bounds, blurred: Mosaic::new(cache_bytes) }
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

/// The mean of four times each street's angle, which the four ways of a grid share.
fn street_direction(atlas: &Atlas) -> DVec2 {
    let streets = atlas.city.lines.iter().filter(|line| is_road(line.kind));
    let quadrupled = streets.map(|line| line.points[line.points.len() - 1] - line.points[0]).map(|span| {
        let doubled = span.rotate(span.normalize_or_zero());
        doubled.rotate(doubled.normalize_or_zero())
    });
    let sum: DVec2 = quadrupled.sum();
    let (sin, cos) = libm::sincos(libm::atan2(sum.y, sum.x) / 4.0);
    DVec2::new(cos, sin)
}
