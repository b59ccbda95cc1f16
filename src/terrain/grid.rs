//! A block of repaired heights, or an overview of one, and bilinear look-ups in it.

use glam::{DVec2, UVec2};

use super::{sea, voids};
use crate::cache::Weigh;

/// What a DEM holds before it is repaired.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Statistics {
    pub min_m: f32,
    pub max_m: f32,
    pub voids: u64,
}

impl Statistics {
    pub(super) const EMPTY: Self = Self { min_m: f32::INFINITY, max_m: f32::NEG_INFINITY, voids: 0 };

    pub(super) fn of(heights: &[f32]) -> Self {
        let voids = heights.iter().filter(|height| height.is_nan()).count() as u64;
        let min_m = heights.iter().copied().fold(f32::INFINITY, f32::min);
        Self { min_m, max_m: heights.iter().copied().fold(f32::NEG_INFINITY, f32::max), voids }
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self { min_m: self.min_m.min(other.min_m), max_m: self.max_m.max(other.max_m), voids: self.voids + other.voids }
    }
}

/// The ground at one place.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Ground {
    pub height_m: f64,
    pub sea: f64,
    /// How many samples it lies inside a filled void.
    pub void_depth: f64,
}

impl Ground {
    pub fn lerp(self, other: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        Self {
            height_m: mix(self.height_m, other.height_m),
            sea: mix(self.sea, other.sea),
            void_depth: mix(self.void_depth, other.void_depth),
        }
    }
}

/// Level n keeps every 2ⁿ-th column and row of its block, and the last.
pub struct Grid {
    width: usize,
    height: usize,
    /// The block's last column and row, in this level's samples.
    extent: DVec2,
    /// This level's samples for each one of the block's.
    density: f64,
    heights: Heights,
    sea: Option<Vec<u8>>,
    void_depths: Option<Vec<u8>>,
}

enum Heights {
    Floats(Vec<f32>),
    /// Half the memory, for tiles of whole metres. The step is a power of two, so those stay exact.
    Packed {
        steps: Vec<i16>,
        step_m: f32,
    },
}

impl Weigh for Grid {
    fn bytes(&self) -> usize {
        let height_bytes = if matches!(self.heights, Heights::Floats(_)) { 4 } else { 2 };
        self.width * self.height * (height_bytes + self.sea.iter().chain(&self.void_depths).count())
    }
}

impl Grid {
    /// Fills the voids and finds the sea. `prepare` may settle some of the voids first.
    pub fn repair(mut heights: Vec<f32>, size: UVec2, spacing_m: f64, prepare: impl FnOnce(&mut [f32])) -> Self {
        let (width, height) = (size.x as usize, size.y as usize);
        let has_voids = heights.iter().fold(false, |found, height| found | height.is_nan());
        let void_depths = has_voids.then(|| voids::depths(&heights, width));
        if has_voids {
            prepare(&mut heights);
            voids::fill(&mut heights, width);
        }
        let sea = sea::find(&heights, width, spacing_m);
        let extent = (size - 1).as_dvec2();
        Self { width, height, extent, density: 1.0, heights: Heights::Floats(heights), sea, void_depths }
    }

    /// Dry ground at 0 m, in place of a block that could not be read.
    pub fn flat(size: UVec2) -> Self {
        let (heights, density) = (Heights::Floats(vec![0.0; 4]), 1.0 / f64::from(size.max_element()));
        Self { width: 2, height: 2, extent: DVec2::ONE, density, heights, sea: None, void_depths: None }
    }

    /// Rounds heights to quarter metres or so, which is the same for every tile below 8,192 m.
    pub fn packed(mut self) -> Self {
        const FINE_STEP_M: f32 = 0.25;
        if let Heights::Floats(heights) = &self.heights {
            let limit_m = FINE_STEP_M * f32::from(i16::MAX);
            let is_extreme = heights.iter().fold(false, |found, height| found | (height.abs() > limit_m));
            let step_m = if is_extreme { 2.0 * FINE_STEP_M } else { FINE_STEP_M };
            let steps = heights.iter().map(|height| nearest_integer(height * step_m.recip()) as i16).collect();
            self.heights = Heights::Packed { steps, step_m };
        }
        self
    }

    /// The next level.
    pub fn halved(&self) -> Self {
        let mask = |mask: &Vec<u8>| halve(mask, self.width, f32::from, |value| nearest_integer(value) as u8);
        let heights = match &self.heights {
            Heights::Floats(heights) => Heights::Floats(halve(heights, self.width, |value| value, |value| value)),
            Heights::Packed { steps, step_m } => {
                let steps = halve(steps, self.width, f32::from, |value| nearest_integer(value) as i16);
                Heights::Packed { steps, step_m: *step_m }
            }
        };
        Self {
            width: self.width / 2 + 1,
            height: self.height / 2 + 1,
            extent: self.extent / 2.0,
            density: self.density / 2.0,
            heights,
            sea: self.sea.as_ref().map(mask),
            void_depths: self.void_depths.as_ref().map(mask),
        }
    }

    /// Fills `row` from a column and row of level 0 eastwards, with NaN for what was a void.
    pub fn copy_measured(&self, first: UVec2, row: &mut [f32]) {
        let start = first.y as usize * self.width + first.x as usize;
        match &self.heights {
            Heights::Floats(heights) => row.copy_from_slice(&heights[start..][..row.len()]),
            Heights::Packed { steps, step_m } => {
                row.iter_mut().zip(&steps[start..]).for_each(|(height, &steps)| *height = f32::from(steps) * step_m);
            }
        }
        for (height, &depth) in row.iter_mut().zip(self.void_depths.as_ref().map_or(&[][..], |depths| &depths[start..]))
        {
            *height = if depth > 0 { f32::NAN } else { *height };
        }
    }

    /// Bilinear at a column and row of the block, which must lie within it.
    #[inline]
    pub fn at(&self, position: DVec2) -> Ground {
        let split = |position: f64, count: usize, extent: f64| {
            let position = position * self.density;
            let cell = (position as u32).min(count as u32 - 2);
            let past = position - f64::from(cell);
            // An overview's last cell may be narrower than the rest.
            (cell as usize, if cell as usize + 2 == count { past / (extent - f64::from(cell)) } else { past })
        };
        let (x, east) = split(position.x, self.width, self.extent.x);
        let (y, south) = split(position.y, self.height, self.extent.y);
        let cell = Cell { index: y * self.width + x, width: self.width, east, south };
        let mask = |mask: &Option<Vec<u8>>| mask.as_ref().map_or(0.0, |mask| cell.bilinear(mask));
        let height_m = match &self.heights {
            Heights::Floats(heights) => cell.bilinear(heights),
            Heights::Packed { steps, step_m } => cell.bilinear(steps) * f64::from(*step_m),
        };
        Ground { height_m, sea: mask(&self.sea) / 255.0, void_depth: mask(&self.void_depths) }
    }
}

struct Cell {
    index: usize,
    width: usize,
    east: f64,
    south: f64,
}

impl Cell {
    #[inline]
    fn bilinear<T: Copy + Into<f64>>(&self, values: &[T]) -> f64 {
        let along = |index: usize| {
            let (west, east) = (values[index].into(), values[index + 1].into());
            west + (east - west) * self.east
        };
        let (north, south) = (along(self.index), along(self.index + self.width));
        north + (south - north) * self.south
    }
}

/// Rounds by adding a number so large that no fraction fits beside it, which vectorises where `round` is a call.
fn nearest_integer(value: f32) -> i32 {
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits() as i32 - SHIFT.to_bits() as i32
}

/// A 1-2-1 filter at every other sample. Edges are filtered only along themselves, so neighbours still agree on them.
fn halve<T: Copy>(values: &[T], width: usize, load: impl Fn(T) -> f32, store: impl Fn(f32) -> T) -> Vec<T> {
    let height = values.len() / width;
    let filter = |before: f32, centre: f32, after: f32| (before + after + 2.0 * centre) * 0.25;
    let mut half = Vec::with_capacity((width / 2 + 1) * (height / 2 + 1));
    let mut line = Vec::with_capacity(width);
    for y in (0..=height / 2).map(|y| (2 * y).min(height - 1)) {
        let reach = usize::from(y > 0 && y + 1 < height);
        let [above, row, below] = [y - reach, y, y + reach].map(|y| &values[y * width..][..width]);
        line.clear();
        line.extend(above.iter().zip(row).zip(below).map(|((&a, &b), &c)| filter(load(a), load(b), load(c))));
        half.push(store(line[0]));
        let pairs = line[1..].as_chunks().0.iter().zip(line[2..].as_chunks().0);
        half.extend(pairs.map(|(&[before, centre], &[_, after])| store(filter(before, centre, after))));
        half.push(store(line[width - 1]));
    }
    half
}
