//! How near a place is to a large, dense city. An extract cuts a city off, and fields should not start at the cut.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::world::atlas::{Atlas, is_road};
use crate::world::raster::{Bounds, Field, Grid, Mosaic, hash, ramp};
use crate::world::{Character, Typical};

/// 1 km cells.
const SHIFT: i32 = 10;

/// The radius in cells of each of two blurs.
const BLUR: usize = 2;

/// A large city reaches further, by blurs of this radius that count for this much more.
const WIDE_BLUR: usize = 4;
const WIDE_GAIN: f32 = 1.6;

pub struct Sprawl {
    pub character: Character,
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
        let bounds = bounds.padded(cell_m * (2 * WIDE_BLUR + 2) as f64);
        let (streets, disorder) = street_direction(atlas);
        let character = Character { streets, disorder, typical: typical(atlas) };
        Self { character, built, bounds, blurred: Mosaic::new(cache_bytes) }
    }

    /// The share under roofs within a few kilometres, on a lattice that spans the grid. `None` far from any.
    pub fn around(&self, grid: Grid) -> Option<Field<f32>> {
        self.blurred.spanning(grid, SHIFT, &|bounds| self.bounds.touches(bounds), &|tile| {
            let grid = tile.padded(2 * WIDE_BLUR);
            let built = |column, row| self.built.get(&(grid.x + column as i64, grid.y + row as i64)).copied();
            let built = Field::from_fn(grid, |column, row| built(column, row).unwrap_or(0.0));
            let [near, wide] = [BLUR, WIDE_BLUR].map(|radius| built.blurred(radius).blurred(radius).cropped(tile));
            near.zip(&wide, |near, wide| near.max(wide * WIDE_GAIN))
        })
    }
}

/// The mean of four times each street's angle, which the four ways of a grid share, and how far streets stray from it.
fn street_direction(atlas: &Atlas) -> (DVec2, f32) {
    let streets = atlas.city.lines.iter().filter(|line| is_road(line.kind));
    let quadrupled = streets.map(|line| line.points[line.points.len() - 1] - line.points[0]).map(|span| {
        let doubled = span.rotate(span.normalize_or_zero());
        doubled.rotate(doubled.normalize_or_zero())
    });
    let (sum, total_m) =
        quadrupled.fold((DVec2::ZERO, 1.0), |(sum, total_m), span| (sum + span, total_m + span.length()));
    let (sin, cos) = libm::sincos(libm::atan2(sum.y, sum.x) / 4.0);
    (DVec2::new(cos, sin), ramp(0.7, 0.3, (sum.length() / total_m) as f32))
}

/// Each building draws its own lot for one place, so that an edit to the city changes at most one sample.
fn typical(atlas: &Atlas) -> [Typical; Character::SAMPLES] {
    let mut best =
        [(f32::MAX, Typical { height_m: 12.0, roof: [122, 119, 112], wall: [180, 172, 158] }); Character::SAMPLES];
    for (footprint, building) in atlas.footprints.iter().zip(&atlas.city.buildings) {
        let centre = footprint.bounds.centre();
        let luck = hash(centre.x as i64, centre.y as i64, 16);
        let (place, lot) =
            (&mut best[luck as usize % Character::SAMPLES], (luck >> 8) as f32 / footprint.area_m2.min(600.0));
        if let Some(solid) = building.solids.first().filter(|_| lot < place.0) {
            let height_m = footprint.volume_m3 / footprint.area_m2;
            *place = (lot, Typical { height_m, roof: solid.roof.finish.color, wall: solid.wall.color });
        }
    }
    best.map(|(_, typical)| typical)
}
