//! What the buildings say of the land about them: how built-up it is, and how far a radar's view of their roofs
//! has lifted the DEM.

use super::Land;
use crate::terrain::{Provenance, Sample};
use crate::world::raster::{Bounds, Field, Grid, Mix, ramp};

/// 64 m cells.
pub const SHIFT: i32 = 6;

/// No building has an effect further off than this.
pub const REACH_M: f64 = 450.0;

/// DEMs at least this fine are taken to show the ground already.
pub const FINE_DEM_M: f64 = 12.0;

/// Bumps up to twice this many cells wide, and one more, may be buildings.
const BUMP_CELLS: usize = 2;

/// A radar sees the taller roofs best, so it reads more than their mean height.
const ROOF_BIAS: f32 = 1.6;

/// A district of towers may be a plateau in the DEM, 9 cells of 256 m wide.
const DISTRICT_SHIFT: i32 = 8;
const DISTRICT_CELLS: usize = 4;

/// Over this height, a lone tower makes a spike of this share of the rest of it.
const TOWER_M: f32 = 30.0;
const SPIKE: f32 = 0.7;

#[derive(Debug, Clone, Copy, Default)]
pub struct Survey {
    /// The DEM without its bumps.
    street_m: f32,
    /// How far the buildings allow the DEM to be moved.
    explained_m: f32,
    /// The share of the neighbourhood that is under roofs.
    pub built: f32,
    /// The same over a wider district.
    pub district_built: f32,
    /// The neighbourhood's buildings, spread evenly over it.
    pub mean_height_m: f32,
    /// 1 at every building, and 0 from two cells away.
    pub presence: f32,
}

impl Mix for Survey {
    fn mix(self, other: Self, share: f32) -> Self {
        Self {
            street_m: self.street_m.mix(other.street_m, share),
            explained_m: self.explained_m.mix(other.explained_m, share),
            built: self.built.mix(other.built, share),
            district_built: self.district_built.mix(other.district_built, share),
            mean_height_m: self.mean_height_m.mix(other.mean_height_m, share),
            presence: self.presence.mix(other.presence, share),
        }
    }
}

impl Survey {
    /// The part that [`correct`] needs.
    pub fn correction(self) -> [f32; 3] {
        [self.street_m, self.explained_m, self.presence]
    }
}

#[inline(always)]
pub fn correct(sample: &mut Sample, [street_m, explained_m, presence]: [f32; 3]) {
    // Radar shadows between towers leave pits too, which are shallower than the bumps are high.
    sample.height_m = street_m.max(sample.height_m - explained_m).min(sample.height_m + explained_m / 2.0);
    sample.sea = sample.sea.min(1.0 - presence);
}

pub fn build(land: &Land, tile: Grid) -> Field<Survey> {
    let [cover, height_m, presence, tallest_m] = spread_buildings(land, tile.padded(5));
    let (built, mean_height_m) = (cover.blurred(1).cropped(tile), height_m.blurred(2).blurred(3));
    let (presence, near_height_m) = (presence.cropped(tile), height_m.blurred(1).cropped(tile));
    let tallest_m = tallest_m.filtered(1, f32::max).blurred(1).cropped(tile);
    let district_built = cover.blurred(2).blurred(3);
    let street_m = sees_roofs(land, tile).then(|| street_level(land, tile, &mean_height_m));
    Field::from_fn(tile, |column, row| {
        let mean_height_m = mean_height_m.get(column, row);
        // Low houses that stand apart explain little, whatever their height.
        let explained_m = mean_height_m * ROOF_BIAS * ramp(0.0, 0.5, mean_height_m);
        let spike_m = (tallest_m.get(column, row) - TOWER_M) * SPIKE * ramp(1.0, 4.0, mean_height_m);
        let explained_m = explained_m.max(spike_m) / land.true_scale();
        Survey {
            street_m: street_m.as_ref().map_or(0.0, |field| field.get(column, row)),
            explained_m: if street_m.is_some() { explained_m } else { 0.0 },
            built: built.get(column, row),
            district_built: district_built.get(column, row),
            mean_height_m: near_height_m.get(column, row),
            presence: presence.get(column, row),
        }
    })
}

fn sees_roofs(land: &Land, tile: Grid) -> bool {
    let coarse = land.is_measured() && land.spacing_m(tile.bounds()).is_some_and(|spacing| spacing > FINE_DEM_M);
    let centre = land.frame.to_lonlat(tile.bounds().centre());
    land.bare_earth && coarse && land.terrain.provenance(centre) != Provenance::Procedural
}

/// The DEM without the bumps of single blocks. Where towers stand close, even the radar's lowest readings are far
/// above the street, so it sinks further towards the level of the land about the whole district.
fn street_level(land: &Land, tile: Grid, mean_height_m: &Field<f32>) -> Field<f32> {
    let district_m = opened(land, tile.coarsened_to(DISTRICT_SHIFT), DISTRICT_CELLS).resampled(tile);
    let floor_m = opened(land, tile, BUMP_CELLS).zip(&district_m, |block_m, district_m| (block_m, district_m));
    floor_m.zip(mean_height_m, |(block_m, district_m), height_m| {
        // Rises to the lesser of the two with no crease.
        let (excess_m, limit_m) = ((block_m - district_m).max(0.0), height_m / land.true_scale());
        block_m - excess_m * limit_m / (excess_m * excess_m + limit_m * limit_m + 1e-6).sqrt()
    })
}

/// A morphological opening, which removes bumps and keeps slopes, between two blurs.
fn opened(land: &Land, grid: Grid, radius: usize) -> Field<f32> {
    let grid = grid.padded(2 * radius + 4);
    let dem = Field { grid, values: land.dem(grid.shift, &grid.positions()) }.map(|sample| sample.height_m);
    dem.blurred(1).filtered(radius, f32::min).filtered(radius, f32::max).blurred(1).blurred(2)
}

/// Roof area and volume for each square metre, where there is any building at all, and the tallest.
fn spread_buildings(land: &Land, grid: Grid) -> [Field<f32>; 4] {
    let cell_m = grid.cell_m();
    let mut sums = Field::filled(grid, [0.0_f32; 4]);
    for building in land.atlas.buildings.touching(grid.bounds().padded(cell_m)) {
        let footprint = land.atlas.footprints[building];
        // A tent over the building's box, so that a large one is shared among all the nodes under it.
        let (centre, half_m) = (footprint.bounds.centre(), footprint.bounds.size() / 2.0);
        let reach_m = half_m.max(glam::DVec2::splat(cell_m));
        let per_m2 = 1.0 / (reach_m.x * reach_m.y);
        sums.splat(Bounds::padded(footprint.bounds, cell_m), |[area, volume, presence, tallest_m], node| {
            *tallest_m = tallest_m.max(footprint.top_m);
            let tent = (1.0 - (node - centre).abs() / reach_m).max(glam::DVec2::ZERO);
            let share = (tent.x * tent.y * per_m2) as f32;
            (*area, *volume, *presence) =
                (*area + footprint.area_m2 * share, *volume + footprint.volume_m3 * share, 1.0);
        });
    }
    [0, 1, 2, 3].map(|channel| sums.map(|sums| sums[channel]))
}
