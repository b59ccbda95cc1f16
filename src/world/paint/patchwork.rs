//! Made-up fields and city blocks, in rows like brickwork.

use glam::DVec2;

use super::canvas::enlarged;
use super::{Ink, palette};
use crate::world::raster::{Field, Grid, Mix, floor, hash, ramp, rounded, vectorized};

pub const FIELD_M: DVec2 = DVec2::new(310.0, 190.0);
const BLOCK_M: DVec2 = DVec2::new(170.0, 80.0);
const LOT_M: DVec2 = DVec2::new(21.25, 20.0);

/// The direction of the rows: any that is not the lattice's.
const ALONG: DVec2 = DVec2::new(0.8, 0.6);

/// Each field's tone from -1 to 1. It falls to 0 at a field's edge and where cells are too large to show one.
pub fn tones(grid: Grid, size_m: DVec2) -> Field<f32> {
    patches(
        grid,
        size_m,
        0.0,
        #[inline(always)]
        |tone, inside| tone * inside,
    )
}

/// Painted blocks pass for a city only from afar.
pub fn block_opacity(grid: Grid) -> f32 {
    ramp(1.0, 2.6, grid.cell_m() as f32)
}

/// How much of each node is a street between blocks.
pub fn streets(grid: Grid) -> Field<f32> {
    const HALF_WIDTH_M: f32 = 7.0;
    let mean = HALF_WIDTH_M * 2.0 * (BLOCK_M.recip().element_sum() as f32);
    let strength = ramp(40.0, 10.0, grid.cell_m() as f32);
    patches(
        grid,
        BLOCK_M,
        HALF_WIDTH_M,
        #[inline(always)]
        |_, inside| mean.mix(1.0 - inside, strength),
    )
}

/// A few lots shine at night.
pub fn lit_lots(grid: Grid) -> Field<f32> {
    tones(grid, LOT_M).map(|tone| ramp(0.65, 1.0, tone))
}

/// Roofs, yards and streets, as an aerial photograph of a low city shows them.
pub fn blocks(grid: Grid) -> Field<Ink> {
    let [shaded, leafy, middle, brick, light] = palette::ROOFSCAPE;
    let mut inks = Field::filled(grid, middle);
    for (size_m, low, high) in [(BLOCK_M / DVec2::new(3.0, 2.0), leafy, brick), (LOT_M, shaded, light)] {
        inks.update(
            &patches(
                grid,
                size_m,
                0.0,
                #[inline(always)]
                |tone, _| tone,
            ),
            #[inline(always)]
            |ink, tone| ink.mix(if tone > 0.0 { high } else { low }, tone * tone * 0.7),
        );
    }
    inks.update(
        &streets(grid),
        #[inline(always)]
        |ink, street| ink.mix(palette::ASPHALT.unpaved(), street * 0.55),
    );
    inks
}

/// `value` takes a patch's tone, and how much of the node is further inside it than `margin_m`.
#[inline(always)]
fn patches(grid: Grid, size_m: DVec2, margin_m: f32, value: impl Fn(f32, f32) -> f32) -> Field<f32> {
    let mut tones = Field::filled(grid, 0.0);
    let (edge_m, strength) = (grid.cell_m() as f32, ramp(1.35, 0.3, (grid.cell_m() / size_m.y) as f32));
    let in_fields = |point: DVec2| DVec2::new(ALONG.dot(point), ALONG.perp_dot(point)) / size_m;
    let step = in_fields(DVec2::X * grid.cell_m()).as_vec2();
    if strength == 0.0 {
        return Field::filled(grid, value(0.0, 0.0));
    }
    for row in 0..grid.height {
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
                    // Streets run straight on.
                    let stagger = if margin_m > 0.0 { 0.0 } else { 1.0 / 256.0 };
                    let along = at.x + (hash(0, first_y + i64::from(y), 10) >> 24) as i32 as f32 * stagger;
                    let x = rounded(along);
                    let inside_m = |at: f32, field: i32, size_m: f64| {
                        ramp(
                            0.0,
                            edge_m,
                            edge_m.min(margin_m * 2.0) / 2.0 + (0.5 - (at - field as f32).abs()) * size_m as f32
                                - margin_m,
                        )
                    };
                    let share = inside_m(along, x, size_m.x) * inside_m(at.y, y, size_m.y);
                    let luck = hash(first_x + i64::from(x), first_y + i64::from(y), 11) as i32 as f32 / i32::MAX as f32;
                    *tone = value(luck * strength, share);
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
        &tones(coarse, FIELD_M),
        #[inline(always)]
        |ink, tone| ink.mix(if tone > 0.0 { stubble } else { crop }, tone.abs()),
    );
    enlarged(inks, grid)
}
