//! Exact-area scan conversion to spans, in the manner of FreeType's smooth rasteriser: edges leave signed areas in
//! the cells that they cross, and a sweep sums each row, visiting only those cells.

use std::ops::Range;

use glam::DVec2;

use super::{Field, Grid, Region};

/// The coverage of a span that is wholly inside.
pub const OPAQUE: u32 = 256;

/// Areas are whole numbers, so that a closed outline sums to exactly nothing outside itself.
const AREA_BITS: u32 = 12;
const FULL: i32 = 1 << AREA_BITS;

/// The union of the shapes added since the last sweep. A node stands for the square of one cell about it.
pub struct Mask {
    grid: Grid,
    /// Words of `touched` in a row. A row of `areas` has 64 cells for each.
    words: usize,
    areas: Vec<i32>,
    touched: Vec<u64>,
    rows: Range<usize>,
    pub(super) scratch: Vec<DVec2>,
}

impl Mask {
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            words: grid.width / 64 + 1,
            areas: Vec::new(),
            touched: Vec::new(),
            rows: 0..0,
            scratch: Vec::new(),
        }
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Adds an anticlockwise ring, or cuts out a clockwise one.
    pub fn ring(&mut self, points: &[DVec2]) {
        if let Some(&last) = points.last() {
            self.chain(last, points);
        }
    }

    pub fn region(&mut self, region: &Region) {
        let view = self.grid.bounds();
        for (points, bounds) in region.rings.iter().flat_map(|ring| ring.runs()) {
            // To the west, only the rows that a run crosses matter.
            let last = points.len() - 1;
            if bounds.touches(view) {
                self.chain(points[0], &points[1..]);
            } else if bounds.max.x < view.min.x {
                self.chain(points[0], &points[last..]);
            }
        }
    }

    /// Calls `span` with each range of nodes and its coverage, and leaves the mask empty.
    pub fn sweep(&mut self, mut span: impl FnMut(Range<usize>, u32)) {
        let width = self.grid.width;
        for row in std::mem::take(&mut self.rows) {
            let (mut sum, mut start) = (0, 0);
            let mut emit = |sum: i32, columns: Range<usize>| {
                let coverage = (sum.clamp(0, FULL) as u32 * OPAQUE + FULL as u32 / 2) >> AREA_BITS;
                if coverage > 0 && !columns.is_empty() {
                    span(row * width + columns.start..row * width + columns.end, coverage);
                }
            };
            for word in 0..self.words {
                let mut bits = std::mem::take(&mut self.touched[row * self.words + word]);
                while bits != 0 {
                    let column = word * 64 + bits.trailing_zeros() as usize;
                    emit(sum, start..column);
                    sum += std::mem::take(&mut self.areas[row * self.words * 64 + column]);
                    (start, bits) = (column, bits & (bits - 1));
                }
            }
            emit(sum, start..width);
        }
    }

    /// Sweeps to coverage from 0 to 1.
    pub fn coverage(&mut self) -> Field<f32> {
        let mut field = Field::filled(self.grid, 0.0);
        self.sweep(|nodes, coverage| field.values[nodes].fill(coverage as f32 / OPAQUE as f32));
        field
    }

    fn chain(&mut self, start: DVec2, points: &[DVec2]) {
        if self.areas.is_empty() {
            self.touched = vec![0; self.words * self.grid.height];
            self.areas = vec![0; self.touched.len() * 64];
        }
        let mut from = self.grid.local(start) + 0.5;
        for &point in points {
            let to = self.grid.local(point) + 0.5;
            self.edge(from, to);
            from = to;
        }
    }

    fn edge(&mut self, from: DVec2, to: DVec2) {
        let (sign, low, high) = if from.y > to.y { (1, to, from) } else { (-1, from, to) };
        let (width, height) = (self.grid.width as f64, self.grid.height as f64);
        let (bottom, top) = (if low.y > 0.0 { low.y } else { 0.0 }, if high.y < height { high.y } else { height });
        if bottom >= top || (low.x >= width && high.x >= width) {
            return;
        }
        let (mut level, last) = ((bottom * f64::from(FULL)) as i32, (top * f64::from(FULL)) as i32);
        if level >= last {
            return;
        }
        let rows = (level >> AREA_BITS) as usize..((last - 1) >> AREA_BITS) as usize + 1;
        self.rows = match self.rows.is_empty() {
            true => rows.clone(),
            false => self.rows.start.min(rows.start)..self.rows.end.max(rows.end),
        };
        let slope = (high.x - low.x) / (high.y - low.y);
        let fixed = |y: f64| ((low.x + (y - low.y) * slope) * f64::from(FULL)) as i64;
        let mut x = fixed(bottom);
        if rows.len() > 1 {
            // Sixteen more bits keep the sum of the steps exact enough.
            let (mut fine_x, step) =
                (fixed(f64::from(rows.start as i32 + 1)) << 16, (slope * f64::from(FULL << 16)) as i64);
            for row in rows.start..rows.end - 1 {
                let (next_level, next_x) = ((row as i32 + 1) << AREA_BITS, fine_x >> 16);
                self.cross(row, x.min(next_x), x.max(next_x), (next_level - level) * sign);
                (level, x, fine_x) = (next_level, next_x, fine_x.saturating_add(step));
            }
        }
        let next_x = fixed(top);
        self.cross(rows.end - 1, x.min(next_x), x.max(next_x), (last - level) * sign);
    }

    /// Shares the `rise` of an edge within one row among the cells from `left` to `right`, all in fixed point.
    #[inline(always)]
    fn cross(&mut self, row: usize, left: i64, right: i64, rise: i32) {
        let (first, last, width) = (left >> AREA_BITS, right >> AREA_BITS, self.grid.width as i64);
        if last < 0 {
            return self.add(row, 0, rise);
        }
        if first == last {
            if first < width {
                let beyond = (rise * (((left + right) >> 1) - (first << AREA_BITS)) as i32) >> AREA_BITS;
                self.add(row, first as usize, rise - beyond);
                self.add(row, first as usize + 1, beyond);
            }
            return;
        }
        let per_step = (f64::from(rise) * (1_u64 << 32) as f64 / (right - left) as f64) as i64;
        let risen = |x: i64| (((x - left) * per_step) >> 32) as i32;
        let mut x = left.max(0);
        let mut done = risen(x);
        let mut carried = done;
        for column in first.max(0)..=last.min(width - 1) {
            let (end, total) = match (column + 1) << AREA_BITS {
                end if column < last => (end, risen(end)),
                _ => (right, rise),
            };
            let beyond = ((total - done) * (((x + end) >> 1) - (column << AREA_BITS)) as i32) >> AREA_BITS;
            self.add(row, column as usize, carried + total - done - beyond);
            (x, done, carried) = (end, total, beyond);
        }
        self.add(row, (last + 1).min(width) as usize, carried);
    }

    #[inline(always)]
    fn add(&mut self, row: usize, column: usize, area: i32) {
        let index = row * self.words * 64 + column;
        self.areas[index] += area;
        self.touched[index / 64] |= 1 << (column % 64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::raster::Cap;

    const GRID: Grid = Grid { shift: -1, x: -20, y: -20, width: 70, height: 64 };

    fn area_m2(mask: &mut Mask) -> f64 {
        f64::from(mask.coverage().values.iter().sum::<f32>()) * GRID.cell_m() * GRID.cell_m()
    }

    #[test]
    fn coverage_sums_to_the_area_at_any_angle() {
        let mut mask = Mask::new(GRID);
        for step in 0..40 {
            let along = DVec2::from_angle(f64::from(step) * 0.17);
            mask.ring(&[DVec2::ZERO, along * 8.0, along.perp() * 3.0]);
            assert!((area_m2(&mut mask) - 12.0).abs() < 0.03);
            mask.stroke(&[-along * 4.0, DVec2::ZERO, along * 4.0], 0.1, Cap::Butt);
            assert!((area_m2(&mut mask) - 0.8).abs() < 0.02);
        }
    }

    #[test]
    fn a_shape_larger_than_the_window_is_clipped_to_it() {
        let mut mask = Mask::new(GRID);
        let centre = GRID.bounds().centre();
        for step in 0..40 {
            let along = DVec2::from_angle(f64::from(step) * 0.157) * 1e4;
            mask.ring(&[centre - along, centre + along, centre + along.perp()]);
            assert!((area_m2(&mut mask) - 35.0 * 32.0 / 2.0).abs() < 0.1);
        }
    }
}
