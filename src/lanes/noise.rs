//! Hashes and value noise, from integer arithmetic alone.

use super::{F, Lanes, U};

/// Odd and about 2³² over the golden ratio, which spreads neighbouring keys far apart.
const SPREAD: u32 = 0x9e37_79b1;

/// Well mixed in its upper half.
#[inline(always)]
pub fn hash<L: Lanes>(key: U<L>) -> U<L> {
    scramble(key * SPREAD)
}

#[inline(always)]
fn scramble<L: Lanes>(spread: U<L>) -> U<L> {
    (spread ^ (spread >> 15)) * 0x85eb_ca77
}

/// In [0, 1).
#[inline(always)]
pub fn unit_from_hash<L: Lanes>(hash: U<L>) -> F<L> {
    (hash >> 8).float() * (1.0 / 16_777_216.0)
}

/// Smooth, in [-1, 1], with one bump a unit. It repeats every 4096 units, so that coordinates can wrap.
#[inline(always)]
pub fn noise<L: Lanes>(x: F<L>, y: F<L>) -> F<L> {
    noise_with_slope(x, y).0
}

/// [`noise`], and its derivatives along x and y.
#[inline(always)]
pub fn noise_with_slope<L: Lanes>(x: F<L>, y: F<L>) -> (F<L>, F<L>, F<L>) {
    let (column, row) = (x.floor(), y.floor());
    let (dx, dy) = (x - column, y - row);
    let (column, row) = (column.truncate(), row.truncate());
    let (west, east) = ((column & 4095) * SPREAD, ((column + 1) & 4095) * SPREAD);
    let (south, north) = ((row & 4095) * 0x7feb_352d, ((row + 1) & 4095) * 0x7feb_352d);
    let (a, b) = (scramble(west + south).float(), scramble(east + south).float());
    let (c, d) = (scramble(west + north).float(), scramble(east + north).float());
    let (along_x, along_y) = (dx.smooth(), dy.smooth());
    let (lower, upper) = (a.mix(b, along_x), c.mix(d, along_x));
    let scale = 1.0 / 2_147_483_648.0;
    (
        lower.mix(upper, along_y) * scale,
        (b - a).mix(d - c, along_y) * (dx - dx * dx) * (6.0 * scale),
        (upper - lower) * (dy - dy * dy) * (6.0 * scale),
    )
}
