//! Hashes of places, and fractal noise with only the octaves that a lattice resolves.

use super::field::support;
use super::{Field, Grid, vectorized};

/// Mixes with Wellons's "lowbias32" constants.
#[inline(always)]
pub fn hash(x: i64, y: i64, seed: u32) -> u32 {
    let mut bits = (x as u32).wrapping_mul(0x9e37_79b1)
        ^ (y as u32).wrapping_mul(0x85eb_ca77).wrapping_add(seed.wrapping_mul(0xc2b2_ae3d));
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// One of a hash's four bytes, from 0 to 1.
pub fn unit(hash: u32, byte: usize) -> f32 {
    (f32::from(hash.to_le_bytes()[byte]) + 0.5) / 256.0
}

pub struct Octaves {
    pub seed: u32,
    /// The lattice of the first amplitude. Each of the others has cells twice as large.
    pub finest_shift: i32,
    pub amplitudes: &'static [f32],
}

impl Octaves {
    /// Each octave is added on its own lattice as the field is subdivided, so all of them cost little more than one.
    pub fn on(&self, grid: Grid) -> Field<f32> {
        let octave = grid.shift - self.finest_shift;
        let mut field = match octave + 1 < self.amplitudes.len() as i32 {
            true => self.on(support(grid)).subdivided(grid),
            false => Field::filled(grid, 0.0),
        };
        if let Some(amplitude) = usize::try_from(octave).ok().and_then(|octave| self.amplitudes.get(octave)) {
            let (scale, seed) = (amplitude / i32::MAX as f32, self.seed * 64 + octave as u32);
            vectorized(
                #[inline(always)]
                || {
                    for (y, row) in (grid.y..).zip(field.values.chunks_exact_mut(grid.width)) {
                        for (column, value) in row.iter_mut().enumerate() {
                            *value += hash(grid.x + column as i64, y, seed) as i32 as f32 * scale;
                        }
                    }
                },
            );
        }
        field
    }

    /// Without the octave of the grid's own lattice, which has no shape.
    pub fn smooth_on(&self, grid: Grid) -> Field<f32> {
        self.on(support(grid)).subdivided(grid)
    }
}
