//! Made-up fields and city blocks, in rows like brickwork.

use glam::DVec2;

use super::canvas::enlarged;
use super::{Ink, palette};
use crate::world::raster::{Field, Grid, Mix, floor, hash, ramp, rounded, vectorized};

const FIELD_M: DVec2 = DVec2::new(310.0, 190.0);
const BLOCK_M: DVec2 = DVec2::new(170.0, 85.0);
const STREET_M: f32 = 15.0;
/// Three blocks by three lie between avenues.
const AVENUE_M: f32 = 28.0;

/// Rows of patches.
#[derive(Clone, Copy)]
struct Rows {
    along: DVec2,
    size_m: DVec2,
    /// Whether each row is shifted along by chance.
    staggered: bool,
    /// The gap between patches.
    gap_m: f32,
}

impl Rows {
    /// A city's blocks, each split so many ways. Patches are centred on the origin, so only odd splits meet the streets.
    fn of_city(along: DVec2, splits: [f64; 2]) -> Self {
        Self { along, size_m: BLOCK_M / DVec2::from(splits), staggered: false, gap_m: 0.0 }
    }

    fn tones(self, grid: Grid) -> Field<f32> {
        patches(
            grid,
            self,
            #[inline(always)]
            |tone, _| tone,
        )
    }

    /// How much of each node is in a gap.
    fn gaps(self, grid: Grid) -> Field<f32> {
        let mean = self.gap_m * (self.size_m.recip().element_sum() as f32);
        let strength = ramp(self.gap_m * 3.0, self.gap_m * 0.7, grid.cell_m() as f32);
        patches(
            grid,
            self,
            #[inline(always)]
            |_, inside| mean.mix(1.0 - inside, strength),
        )
    }
}

/// Each field's tone from -1 to 1. It falls to 0 at a field's edge and where cells are too large to show one.
pub fn fields(grid: Grid) -> Field<f32> {
    // Any direction that is not the lattice's.
    let rows = Rows { along: DVec2::new(0.8, 0.6), size_m: FIELD_M, staggered: true, gap_m: 0.0 };
    patches(
        grid,
        rows,
        #[inline(always)]
        |tone, inside| tone * inside,
    )
}

/// Painted blocks pass for a city only from afar.
pub fn block_opacity(grid: Grid) -> f32 {
    ramp(1.0, 2.6, grid.cell_m() as f32)
}

/// How much of each node is a street, and how much an avenue.
fn streets(grid: Grid, along: DVec2) -> Field<[f32; 2]> {
    let [streets, avenues] = [(1.0, STREET_M), (1.0 / 3.0, AVENUE_M)]
        .map(|(splits, gap_m)| Rows { gap_m, ..Rows::of_city(along, [splits; 2]) }.gaps(grid));
    streets.zip(&avenues, |street, avenue| [street, avenue])
}

/// Each colour of lamp: on streets and avenues, and in a few lots.
pub fn lights(grid: Grid, along: DVec2) -> Field<[f32; 2]> {
    streets(grid, along).zip(&Rows::of_city(along, [23.0, 9.0]).tones(grid), |[street, avenue], lot| {
        [(street * 0.3).max(avenue * 0.45), ramp(0.65, 0.9, lot) * 1.8]
    })
}

/// Lots and streets, as a quiet base map shows them. Streets show as far as the land is `even`.
pub fn blocks(along: DVec2, even: &Field<f32>) -> Field<Ink> {
    let ([street, leafy, middle, brick, light], grid) = (palette::ROOFSCAPE, even.grid);
    let mut inks = Field::filled(grid, middle);
    for (splits, low, high, contrast) in [([3.0, 1.0], leafy, brick, 0.6), ([13.0, 5.0], street, light, 0.8)] {
        inks.update(
            &Rows::of_city(along, splits).tones(grid),
            #[inline(always)]
            |ink, tone| ink.mix(if tone > 0.0 { high } else { low }, tone * tone * contrast),
        );
    }
    inks.update(
        &streets(grid, along).zip(even, |[lane, avenue], even| (lane * 0.5).max(avenue * 0.6) * even),
        #[inline(always)]
        |ink, share| ink.mix(street, share),
    );
    inks
}

/// `value` takes a patch's tone, and how much of the node is inside the patch.
#[inline(always)]
fn patches(grid: Grid, rows: Rows, value: impl Fn(f32, f32) -> f32) -> Field<f32> {
    let (size_m, margin_m, stagger) = (rows.size_m, rows.gap_m / 2.0, f32::from(rows.staggered) / 256.0);
    let mut tones = Field::filled(grid, 0.0);
    let (edge_m, strength) = (grid.cell_m() as f32, ramp(1.35, 0.3, (grid.cell_m() / size_m.y) as f32));
    let in_fields = |point: DVec2| DVec2::new(rows.along.dot(point), rows.along.perp_dot(point)) / size_m;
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
        &fields(coarse),
        #[inline(always)]
        |ink, tone| ink.mix(if tone > 0.0 { stubble } else { crop }, tone.abs()),
    );
    enlarged(inks, grid)
}
