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
const FINE_DEM_M: f64 = 12.0;

/// Bumps up to twice this many cells wide, and one more, may be buildings.
const BUMP_CELLS: usize = 2;

/// A radar sees the taller roofs best, so it reads more than their mean height.
const ROOF_BIAS: f32 = 1.6;

/// The share of the buildings' mean height by which the DEM's hollows lie above the street.
const PLATEAU: f32 = 0.55;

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
    pub fn correct(self, sample: &mut Sample) {
        // Radar shadows between towers leave pits too, which are shallower than the bumps are high.
        let (lowest_m, highest_m) = (sample.height_m - self.explained_m, sample.height_m + self.explained_m / 2.0);
        sample.height_m = self.street_m.max(lowest_m).min(highest_m);
        sample.sea = sample.sea.min(1.0 - self.presence);
    }
}

pub fn build(land: &Land, tile: Grid) -> Field<Survey> {
    let [cover, height_m, presence] = spread_buildings(land, tile.padded(5));
    let (built, mean_height_m) = (cover.blurred(1).cropped(tile), height_m.blurred(2).blurred(3));
    let (presence, near_height_m) = (presence.cropped(tile), height_m.blurred(1).cropped(tile));
    let district_built = cover.blurred(2).blurred(3);
    let street_m = sees_roofs(land, tile).then(|| street_level(land, tile, &mean_height_m));
    Field::from_fn(tile, |column, row| {
        let mean_height_m = mean_height_m.get(column, row);
        // Low houses that stand apart explain little, whatever their height.
        let explained_m = mean_height_m * ROOF_BIAS * ramp(0.0, 0.5, mean_height_m);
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
    let coarse =
        land.terrain.bbox().is_some() && land.spacing_m(tile.bounds()).is_some_and(|spacing| spacing > FINE_DEM_M);
    let centre = land.frame.to_lonlat(tile.bounds().centre());
    land.bare_earth && coarse && land.terrain.provenance(centre) != Provenance::Procedural
}

/// A morphological opening, which removes bumps and keeps slopes, then a blur. Where towers stand close, even the
/// radar's lowest readings are well above the street, so it sinks further, as far as the DEM's roughness shows roofs.
fn street_level(land: &Land, tile: Grid, mean_height_m: &Field<f32>) -> Field<f32> {
    let grid = tile.padded(2 * BUMP_CELLS + 4);
    let dem = Field { grid, values: land.dem(SHIFT, &grid.positions()) }.map(|sample| sample.height_m);
    let mean = dem.blurred(1);
    let opened = mean.filtered(BUMP_CELLS, f32::min).filtered(BUMP_CELLS, f32::max).blurred(1).blurred(2);
    let roughness_m = dem.cropped(mean.grid).zip(&mean, |here_m, mean_m| (here_m - mean_m).abs());
    let roughness_m = roughness_m.blurred(3).blurred(2).blurred(2);
    let sunk_m = mean_height_m.zip(&roughness_m, |height_m, roughness_m| (height_m * PLATEAU).min(roughness_m * 8.0));
    // A town is not sunk below the sea.
    opened.zip(&sunk_m, |opened_m, sunk_m| opened_m - sunk_m.min(opened_m.max(0.0) * 0.7))
}

/// Roof area and volume for each square metre, and where there is any building at all.
fn spread_buildings(land: &Land, grid: Grid) -> [Field<f32>; 3] {
    let cell_m = grid.cell_m();
    let mut sums = Field::filled(grid, [0.0_f32; 3]);
    for building in land.atlas.buildings.touching(grid.bounds().padded(cell_m)) {
        let footprint = land.atlas.footprints[building];
        // A tent over the building's box, so that a large one is shared among all the nodes under it.
        let (centre, half_m) = (footprint.bounds.centre(), footprint.bounds.size() / 2.0);
        let reach_m = half_m.max(glam::DVec2::splat(cell_m));
        let per_m2 = 1.0 / (reach_m.x * reach_m.y);
        sums.splat(Bounds::padded(footprint.bounds, cell_m), |[area, volume, presence], node| {
            let tent = (1.0 - (node - centre).abs() / reach_m).max(glam::DVec2::ZERO);
            let share = (tent.x * tent.y * per_m2) as f32;
            (*area, *volume, *presence) =
                (*area + footprint.area_m2 * share, *volume + footprint.volume_m3 * share, 1.0);
        });
    }
    [0, 1, 2].map(|channel| sums.map(|sums| sums[channel]))
}
