//! Values on a grid: reading between nodes, filtering, and smooth enlargement.

use glam::DVec2;

use super::{Bounds, Grid, vectorized};

/// Values that can be interpolated.
pub trait Mix: Copy {
    fn mix(self, other: Self, share: f32) -> Self;
}

impl Mix for f32 {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }
}

impl<const N: usize> Mix for [f32; N] {
    #[inline(always)]
    fn mix(mut self, other: Self, share: f32) -> Self {
        for index in 0..N {
            self[index] = self[index].mix(other[index], share);
        }
        self
    }
}

#[derive(Debug, Clone)]
pub struct Field<T> {
    pub grid: Grid,
    /// In rows from the south.
    pub values: Vec<T>,
}

impl<T: Copy> Field<T> {
    pub fn filled(grid: Grid, value: T) -> Self {
        Self { grid, values: vec![value; grid.nodes()] }
    }

    pub fn from_fn(grid: Grid, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(grid.nodes());
        for row in 0..grid.height {
            values.extend((0..grid.width).map(|column| value(column, row)));
        }
        Self { grid, values }
    }

    pub fn get(&self, column: usize, row: usize) -> T {
        self.values[row * self.grid.width + column]
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.grid.width..][..self.grid.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.grid.width..][..self.grid.width]
    }

    pub fn map<U>(&self, convert: impl FnMut(T) -> U) -> Field<U> {
        Field { grid: self.grid, values: self.values.iter().copied().map(convert).collect() }
    }

    /// Pairs the nodes of two fields on one grid.
    pub fn zip<U: Copy, V>(&self, other: &Field<U>, mut combine: impl FnMut(T, U) -> V) -> Field<V> {
        debug_assert_eq!(self.grid, other.grid);
        Field { grid: self.grid, values: self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect() }
    }

    /// Changes each node by its twin in a field on the same grid. `change` should be `#[inline(always)]`.
    pub fn update<U: Copy>(&mut self, other: &Field<U>, change: impl Fn(T, U) -> T) {
        debug_assert_eq!(self.grid, other.grid);
        vectorized(
            #[inline(always)]
            || {
                for (value, &other) in self.values.iter_mut().zip(&other.values) {
                    *value = change(*value, other);
                }
            },
        );
    }

    /// The part under a window on the same lattice.
    pub fn cropped(&self, grid: Grid) -> Self {
        let (left, bottom) = ((grid.x - self.grid.x) as usize, (grid.y - self.grid.y) as usize);
        let mut values = Vec::with_capacity(grid.nodes());
        (0..grid.height).for_each(|row| values.extend_from_slice(&self.row(bottom + row)[left..][..grid.width]));
        Self { grid, values }
    }

    /// The value of the nearest node.
    #[inline(always)]
    pub fn nearest(&self, point: DVec2) -> T {
        let at = self.grid.local(point) + 0.5;
        let index = |at: f64, nodes: usize| ((at as i32).max(0) as usize).min(nodes - 1);
        self.get(index(at.x, self.grid.width), index(at.y, self.grid.height))
    }

    /// Calls `visit` with each node inside the box, and its position.
    #[inline(always)]
    pub fn splat(&mut self, bounds: Bounds, mut visit: impl FnMut(&mut T, DVec2)) {
        let grid = self.grid;
        let (columns, rows) = grid.within(bounds);
        if columns.is_empty() {
            return;
        }
        for row in rows {
            let (first, cell_m) = (grid.position(columns.start, row), grid.cell_m());
            for (step, value) in self.row_mut(row)[columns.clone()].iter_mut().enumerate() {
                visit(value, DVec2::new(first.x + f64::from(step as i32) * cell_m, first.y));
            }
        }
    }
}

impl<T: Mix> Field<T> {
    /// Bilinear, and constant beyond the edges.
    #[inline(always)]
    pub fn at(&self, point: DVec2) -> T {
        let at = self.grid.local(point);
        let ((left, right, across), (bottom, top, up)) =
            (between(at.x, self.grid.width), between(at.y, self.grid.height));
        let along = |row: usize| self.get(left, row).mix(self.get(right, row), across);
        along(bottom).mix(along(top), up)
    }

    /// [`Field::at`] for every node of a grid.
    pub fn resampled(&self, grid: Grid) -> Self {
        let local = |column, row| self.grid.local(grid.position(column, row));
        let columns: Vec<_> = (0..grid.width).map(|column| between(local(column, 0).x, self.grid.width)).collect();
        let wide = Field::from_fn(Grid { height: self.grid.height, ..grid }, |column, row| {
            let (left, right, across) = columns[column];
            self.get(left, row).mix(self.get(right, row), across)
        });
        let mut values = Vec::with_capacity(grid.nodes());
        for row in 0..grid.height {
            let (bottom, top, up) = between(local(0, row).y, self.grid.height);
            values.extend(wide.row(bottom).iter().zip(wide.row(top)).map(|(&south, &north)| south.mix(north, up)));
        }
        Self { grid, values }
    }
}

/// The nodes either side of a coordinate, and its share of the way between them.
#[inline(always)]
fn between(at: f64, nodes: usize) -> (usize, usize, f32) {
    let before = (at as i32).clamp(0, nodes as i32 - 1);
    (before as usize, (before as usize + 1).min(nodes - 1), ((at - f64::from(before)) as f32).max(0.0))
}

impl Field<f32> {
    /// Folds each node with those up to `radius` away, along rows and then columns. The edges lose `radius` nodes.
    pub fn filtered(&self, radius: usize, fold: impl Fn(f32, f32) -> f32) -> Self {
        let Grid { shift, x, y, width, height } = self.grid;
        let inset = radius as i64;
        let grid = Grid { shift, x: x + inset, y: y + inset, width: width - 2 * radius, height: height - 2 * radius };
        let fold_in = |into: &mut [f32], from: &[f32]| into.iter_mut().zip(from).for_each(|(a, &b)| *a = fold(*a, b));
        let mut rows = self.cropped(Grid { x, y, height, ..grid });
        for row in 0..height {
            (1..=2 * radius).for_each(|offset| fold_in(rows.row_mut(row), &self.row(row)[offset..]));
        }
        let mut values = rows.values[..grid.nodes()].to_vec();
        (1..=2 * radius).for_each(|offset| fold_in(&mut values, &rows.values[offset * grid.width..]));
        Self { grid, values }
    }

    /// The mean of a square about each node. The edges lose `radius` nodes.
    pub fn blurred(&self, radius: usize) -> Self {
        let count = ((2 * radius + 1) * (2 * radius + 1)) as f32;
        self.filtered(radius, |sum, value| sum + value).map(|sum| sum / count)
    }

    /// The rise per metre along x or y (`axis` 0 or 1), by central differences. The edges lose a node.
    pub fn gradient(&self, axis: usize) -> Self {
        let Grid { shift, x, y, width, height } = self.grid;
        let grid = Grid { shift, x: x + 1, y: y + 1, width: width - 2, height: height - 2 };
        let (step, scale) = ([1, width][axis], (0.5 / grid.cell_m()) as f32);
        let mut values = Vec::with_capacity(grid.nodes());
        for first in (1..height - 1).map(|row| row * width + 1) {
            let pairs = self.values[first - step..][..grid.width].iter().zip(&self.values[first + step..]);
            values.extend(pairs.map(|(before, after)| (after - before) * scale));
        }
        Self { grid, values }
    }

    /// One round of cubic B-spline subdivision, from the field on `support(grid)`.
    pub(super) fn subdivided(&self, grid: Grid) -> Self {
        vectorized(
            #[inline(always)]
            || self.subdivide(grid),
        )
    }

    #[inline(always)]
    fn subdivide(&self, grid: Grid) -> Self {
        let on_node = |before: f32, here: f32, after: f32| (before + after) * 0.125 + here * 0.75;
        // All rows as one, since the pairs that straddle two of them are never read.
        let (values, count) = (&self.values, self.values.len() - 2);
        let mut wide = vec![[0.0; 2]; count];
        let (before, here, after) = (&values[..count], &values[1..][..count], &values[2..][..count]);
        for node in 0..count {
            wide[node] = [on_node(before[node], here[node], after[node]), (here[node] + after[node]) * 0.5];
        }
        let wide = &wide.as_flattened()[(grid.x & 1) as usize..];
        let mut fine = Self::filled(grid, 0.0);
        for (y, row) in (grid.y..).zip(fine.values.chunks_exact_mut(grid.width)) {
            let near =
                |offset: i64| &wide[((y >> 1) + offset - self.grid.y) as usize * self.grid.width * 2..][..grid.width];
            let (before, here, after) = (near(-1), near(0), near(1));
            for (column, value) in row.iter_mut().enumerate() {
                let between = (here[column] + after[column]) * 0.5;
                *value = if y & 1 == 0 { on_node(before[column], here[column], after[column]) } else { between };
            }
        }
        fine
    }
}

/// The nodes of the next coarser lattice that subdivision reads.
pub(super) fn support(grid: Grid) -> Grid {
    grid.coarsened_to(grid.shift + 1).padded(1)
}

/// Fields that `source` gives on lattices of `shift` and coarser, enlarged to `grid` with no creases.
pub fn smooth<const N: usize>(grid: Grid, shift: i32, source: impl FnOnce(Grid) -> [Field<f32>; N]) -> [Field<f32>; N] {
    if grid.shift >= shift {
        source(grid)
    } else {
        smooth(support(grid), shift, source).map(|field| field.subdivided(grid))
    }
}
