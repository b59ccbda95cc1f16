//! Boxes, and windows on the world's power-of-two lattices.

use std::ops::Range;

use glam::DVec2;

use super::Field;
use crate::world::PageKey;

/// `f64::floor` is a library call on plain x86-64.
pub fn floor(value: f64) -> i64 {
    let truncated = value as i64;
    truncated - i64::from(truncated as f64 > value)
}

/// A box in the world frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    pub fn of(points: &[DVec2]) -> Self {
        points.iter().fold(Self::EMPTY, |bounds, &point| bounds.union(Self::at(point)))
    }

    pub fn at(point: DVec2) -> Self {
        Self { min: point, max: point }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn padded(self, margin_m: f64) -> Self {
        Self { min: self.min - margin_m, max: self.max + margin_m }
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.x <= other.max.x && other.min.x <= self.max.x && self.min.y <= other.max.y && other.min.y <= self.max.y
    }

    pub fn centre(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }
}

/// `width` × `height` nodes of the lattice whose cells are 2^`shift` metres, from node (`x`, `y`).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    pub shift: i32,
    pub x: i64,
    pub y: i64,
    pub width: usize,
    pub height: usize,
}

impl Grid {
    /// The corners of a page's cells, whose number is rounded down to a power of two.
    pub fn of_page(key: PageKey, cells: usize) -> Self {
        let halvings = cells.max(1).ilog2();
        let nodes = (1 << halvings) + 1;
        let [x, y] = [key.x, key.y].map(|index| i64::from(index) << halvings);
        Self { shift: i32::from(key.level) - halvings as i32, x, y, width: nodes, height: nodes }
    }

    /// The corners of every cell that the box touches.
    pub fn covering(bounds: Bounds, shift: i32) -> Self {
        let (min, max) = (bounds.min * power_of_two(-shift), bounds.max * power_of_two(-shift));
        let (x, y) = (floor(min.x), floor(min.y));
        Self { shift, x, y, width: (floor(max.x) - x) as usize + 2, height: (floor(max.y) - y) as usize + 2 }
    }

    /// The fewest nodes of a coarser lattice that span this window; itself if that lattice is no coarser.
    pub fn coarsened_to(self, shift: i32) -> Self {
        let steps = (shift - self.shift).max(0);
        let span = |first: i64, nodes: usize| {
            let last = (first + nodes as i64 - 1 + (1 << steps) - 1) >> steps;
            (first >> steps, (last - (first >> steps)) as usize + 1)
        };
        let ((x, width), (y, height)) = (span(self.x, self.width), span(self.y, self.height));
        Self { shift: self.shift + steps, x, y, width, height }
    }

    /// The same span with cells half as large.
    pub fn halved(self) -> Self {
        let (width, height) = (self.width * 2 - 1, self.height * 2 - 1);
        Self { shift: self.shift - 1, x: self.x * 2, y: self.y * 2, width, height }
    }

    pub fn padded(self, nodes: usize) -> Self {
        let (x, y) = (self.x - nodes as i64, self.y - nodes as i64);
        Self { x, y, width: self.width + 2 * nodes, height: self.height + 2 * nodes, ..self }
    }

    /// The shift of one cell that spans a page's grid.
    pub fn page_shift(self) -> i32 {
        self.shift + (self.width - 1).ilog2() as i32
    }

    pub fn cell_m(self) -> f64 {
        power_of_two(self.shift)
    }

    pub fn nodes(self) -> usize {
        self.width * self.height
    }

    pub fn position(self, column: usize, row: usize) -> DVec2 {
        DVec2::new((self.x + column as i64) as f64, (self.y + row as i64) as f64) * self.cell_m()
    }

    /// Every node's position, in rows from the south.
    pub fn positions(self) -> Vec<DVec2> {
        Field::from_fn(self, |column, row| self.position(column, row)).values
    }

    /// A point in cells from the first node.
    pub fn local(self, point: DVec2) -> DVec2 {
        point * power_of_two(-self.shift) - DVec2::new(self.x as f64, self.y as f64)
    }

    /// The box of the squares that the nodes stand for.
    pub fn bounds(self) -> Bounds {
        let corners = Bounds { min: self.position(0, 0), max: self.position(self.width - 1, self.height - 1) };
        corners.padded(self.cell_m() / 2.0)
    }

    /// The columns and rows of the nodes inside a box.
    pub fn within(self, bounds: Bounds) -> (Range<usize>, Range<usize>) {
        let (min, max) = (self.local(bounds.min), self.local(bounds.max));
        let span = |min: f64, max: f64, nodes: usize| {
            (-floor(-min)).clamp(0, nodes as i64) as usize..(floor(max) + 1).clamp(0, nodes as i64) as usize
        };
        (span(min.x, max.x, self.width), span(min.y, max.y, self.height))
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
