//! The roughness of steep ground that a coarse DEM cannot hold: crags, and gullies that run down the slope.

use std::f32::consts::FRAC_1_SQRT_2;

use super::raster::{Field, Grid, Octaves, ramp, smooth, vectorized};

/// Over these slopes, crags come into the shading.
pub const CRAGGY: [f32; 2] = [0.3, 0.8];

/// In metres, on cells of 0.5 m to 64 m.
const CRAGS: Octaves =
    Octaves { seed: 13, finest_shift: -1, amplitudes: &[0.22, 0.45, 0.9, 1.8, 3.6, 7.5, 15.0, 26.0] };

/// Gullies are cut on cells of 16 m to 64 m. Each runs this many cells up the slope, and as many down.
const GULLY_SHIFTS: [i32; 2] = [4, 3 + GULLY_DEPTHS.len() as i32];
const GULLY_CELLS: usize = 2;

/// Of a page's own gullies, and of its ancestors', which stay so that they do not all change as the eye draws near.
const GULLY_DEPTHS: [f32; 3] = [0.18, 0.32, 0.7];

/// Returns how craggy each node is.
pub fn add_crags([east, north]: &mut [Field<f32>; 2], roughness: Field<f32>) -> Field<f32> {
    let (crags_m, mut shares) = (CRAGS.on(east.grid.padded(1)), east.clone());
    shares.update(
        north,
        #[inline(always)]
        |east, north| ramp(CRAGGY[0], CRAGGY[1], (east * east + north * north).sqrt()),
    );
    // Paint would smear on a steep bank, so all but snow, ice and sand turns to rock there.
    shares.update(
        &roughness,
        #[inline(always)]
        |share, roughness| share * if roughness > 0.0 { roughness.max(ramp(0.7, 1.0, share)) } else { 0.0 },
    );
    for (axis, slopes) in [east, north].into_iter().enumerate() {
        slopes.update(
            &crags_m.gradient(axis).zip(&shares, |crag, share| crag * share),
            #[inline(always)]
            |slope, crag| slope + crag,
        );
    }
    shares
}

/// Turns slopes aside, into gullies and the ribs between them. Returns their relief, of about ±1.
/// `None` if cells are too small for them, or larger than the DEM's own `detail_shift`.
pub fn add_gullies([east, north]: &mut [Field<f32>; 2], detail_shift: i32) -> Option<Field<f32>> {
    let grid = east.grid;
    let coarsest_shift = GULLY_SHIFTS[1].min(detail_shift);
    if !(GULLY_SHIFTS[0]..=coarsest_shift).contains(&grid.shift) {
        return None;
    }
    let mut relief = Field::filled(grid, 0.0);
    let runs = streaks(grid.padded(1), &GULLY_DEPTHS[..=(coarsest_shift - grid.shift) as usize]);
    for row in 0..grid.height {
        let (east, north, relief) = (east.row_mut(row), north.row_mut(row), relief.row_mut(row));
        let at = |run: usize, x: usize, y: usize| &runs[run].row(row + y)[x..][..grid.width];
        let middle = [0, 1, 2, 3].map(|run| at(run, 1, 1));
        // The nodes to the left and the right of each run.
        let sides = [
            [at(0, 1, 2), at(0, 1, 0)],
            [at(1, 0, 2), at(1, 2, 0)],
            [at(2, 0, 1), at(2, 2, 1)],
            [at(3, 0, 0), at(3, 2, 2)],
        ];
        vectorized(
            #[inline(always)]
            || {
                for node in 0..grid.width {
                    let (x, y) = (east[node], north[node]);
                    let slope_sq = x * x + y * y + 1e-6;
                    let share = ramp(CRAGGY[0] * CRAGGY[0], 0.25, slope_sq);
                    let alongs = [x, (x + y) * FRAC_1_SQRT_2, y, (y - x) * FRAC_1_SQRT_2];
                    let (mut height, mut aside) = (0.0, 0.0);
                    for run in 0..4 {
                        let weight = ramp(0.5, 1.0, alongs[run] * alongs[run] / slope_sq) * share;
                        height += middle[run][node] * weight;
                        aside += (sides[run][0][node] - sides[run][1][node]) * (weight * 0.4).copysign(alongs[run]);
                    }
                    (east[node], north[node], relief[node]) = (x - y * aside, y + x * aside, height);
                }
            },
        );
    }
    Some(relief)
}

/// Noise that is drawn out to the east, north-east, north and north-west, in octaves from the grid's own upwards.
fn streaks(grid: Grid, amplitudes: &'static [f32]) -> [Field<f32>; 4] {
    let (own, coarser) = amplitudes.split_at(1);
    let mut runs = match coarser {
        [] => [(); 4].map(|()| Field::filled(grid, 0.0)),
        _ => smooth(grid, grid.shift + 1, |grid| streaks(grid, coarser)),
    };
    let noise = Octaves { seed: 40 + grid.shift as u32, finest_shift: grid.shift, amplitudes: own }
        .on(grid.padded(GULLY_CELLS));
    let width = noise.grid.width;
    for (run, stride) in runs.iter_mut().zip([1, width + 1, width, width - 1]) {
        for (row, sums) in run.values.chunks_exact_mut(grid.width).enumerate() {
            let first = (row + GULLY_CELLS) * width + GULLY_CELLS - stride * GULLY_CELLS;
            let steps: [_; 2 * GULLY_CELLS + 1] =
                std::array::from_fn(|step| &noise.values[first + stride * step..][..sums.len()]);
            for (node, sum) in sums.iter_mut().enumerate() {
                *sum += steps.iter().fold(0.0, |sum, step| sum + step[node]);
            }
        }
    }
    runs
}
