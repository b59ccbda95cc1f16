//! Made-up fields, in rows like brickwork.

use glam::DVec2;

use super::canvas::enlarged;
use super::{Ink, palette};
use crate::world::raster::{Field, Grid, Mix, floor, hash, ramp, rounded, vectorized};

const FIELD_M: DVec2 = DVec2::new(310.0, 190.0);

/// The direction of the rows: any that is not the lattice's.
const ALONG: DVec2 = DVec2::new(0.8, 0.6);

/// Each field's tone from -1 to 1. It falls to 0 at a field's edge and where cells are too large to show one.
pub fn tones(grid: Grid) -> Field<f32> {
    let mut tones = Field::filled(grid, 0.0);
    let (edge_m, strength) = (grid.cell_m() as f32, ramp(260.0, 60.0, grid.cell_m() as f32));
    let in_fields = |point: DVec2| DVec2::new(ALONG.dot(point), ALONG.perp_dot(point)) / FIELD_M;
    let step = in_fields(DVec2::X * grid.cell_m()).as_vec2();
    for row in (0..grid.height).filter(|_| strength > 0.0) {
        // Whole fields are counted apart, so that single precision serves far from the origin.
        let start = in_fields(grid.position(0, row));
        let (first_x, first_y) = (floor(start.x), floor(start.y));
        let (start, tones) = ((start - DVec2::new(first_x as f64, first_y as f64)).as_vec2(), tones.row_mut(row));
        vectorized(
            #[inline(always)]
            || {
                for (column, tone) in tones.iter_mut().enumerate() {
                    let at = start + step * column as i32 as f32;
                    let y = rounded(at.y);
                    let along = at.x + (hash(0, first_y + i64::from(y), 10) >> 24) as i32 as f32 / 256.0;
                    let x = rounded(along);
                    let inside_m = |at: f32, field: i32, size_m: f64| {
                        ramp(0.0, edge_m, (0.5 - (at - field as f32).abs()) * size_m as f32)
                    };
                    let share = inside_m(along, x, FIELD_M.x) * inside_m(at.y, y, FIELD_M.y) * strength;
                    *tone = hash(first_x + i64::from(x), first_y + i64::from(y), 11) as i32 as f32 / i32::MAX as f32
                        * share;
                }
            },
        );
    }
    tones
}

/// Crops and stubble.
pub fn farms(grid: Grid) -> Field<Ink> {
    let coarse = grid.coarsened_to((grid.shift + 1).max(1));
    let [stubble, _, _, ripening, crop, _] = palette::FIELDS;
    let mut inks = Field::filled(coarse, ripening);
    inks.update(
        &tones(coarse),
        #[inline(always)]
        |ink, tone| ink.mix(if tone > 0.0 { stubble } else { crop }, tone.abs()),
    );
    enlarged(inks, grid)
}
