//! What a town adds to the painted ground: its lamps' light, and where it goes on past its data.

use super::{Detail, Ink, Painter, lamps, natural};
use crate::world::TownTexel;
use crate::world::ground::Ground;
use crate::world::raster::{Field, Grid, ramp};

/// Made-up blocks stand on the land as cells of 512 m see it, without the bumps that a radar saw of real roofs.
const FLOOR_SHIFT: i32 = 9;

/// They fade in over two or three cells of 64 m from their edge.
const MARGIN_SHIFT: i32 = 6;

/// `None` where there is neither. Lamps are left out unless they are `lit`.
pub fn town(painter: &Painter, ground: &Ground, grid: Grid, lit: bool) -> Option<Field<TownTexel>> {
    let coarse = grid.coarsened_to((grid.shift + 2).max(0).min(grid.page_shift()));
    let unmapped = unmapped(painter, ground, coarse);
    let light = lit.then(|| lamps::lamplight(painter, &ground.land, grid, unmapped.as_ref())).flatten();
    let Some(unmapped) = unmapped else {
        return Some(light?.map(|lamplight| TownTexel { lamplight, unmapped: 0.0, floor_m: 0.0 }));
    };
    let light = light.unwrap_or_else(|| Field::filled(coarse, [0.0; 2]));
    let floors_m = ground.land.relief(Grid::covering(grid.bounds(), grid.shift.max(FLOOR_SHIFT)));
    let floors_m = floors_m.map(|sample| sample.height_m).resampled(coarse);
    let blocks = unmapped.zip(&floors_m, |share, floor_m| [share, floor_m]).resampled(light.grid);
    Some(light.zip(&blocks, |lamplight, [unmapped, floor_m]| TownTexel { lamplight, unmapped, floor_m }))
}

/// The share of each node that is made-up city. It keeps clear of all that is mapped, and out of the gaps in the map.
fn unmapped(painter: &Painter, ground: &Ground, grid: Grid) -> Option<Field<f32>> {
    // Most pages have none, and are spared the painting.
    let has_some = |shares: &Field<f32>| shares.values.iter().any(|&share| share > 0.0);
    let wide = Grid::covering(grid.bounds(), grid.shift.max(MARGIN_SHIFT));
    natural::unmapped_city(&ground.land, natural::sprawl(&ground.land, wide)?).filter(has_some)?;
    let roofs = |grid, detail| painter.inks(ground, grid, detail).map(Ink::roofs);
    let inside = roofs(wide.padded(2), Detail::Areas).blurred(2).map(|share| ramp(0.5, 0.95, share));
    let inside = Some(inside).filter(has_some)?.resampled(grid);
    Some(inside.zip(&roofs(grid, Detail::Classes), f32::min)).filter(has_some)
}
