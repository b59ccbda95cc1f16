//! Upright columns of rays about the eye, and the walls that they cross. Places are on the plan, from the eye.

use glam::{DVec3, Vec2, Vec3};

use super::walls::Wall;
use crate::lanes::{Lanes, Scalar};
use crate::render::layout::quarter_turns;
use crate::render::plan::camera::Camera;

pub struct Fan {
    eye: DVec3,
    /// Two level ones, and up.
    axes: [Vec3; 3],
    /// In a whole turn: a power of two.
    pub columns: usize,
}

/// A wall, or its image.
#[derive(Clone, Copy)]
pub struct Sheet {
    /// Its outside is on the right.
    ends: [Vec2; 2],
    /// Of its bottom and top, over the eye.
    heights_m: [f32; 2],
}

/// For each column of a stretch, the distance and number of each sheet that it crosses, nearest first.
pub struct Crossings {
    first: usize,
    last_column: usize,
    hits: Vec<Vec<(f32, usize)>>,
}

/// The slopes of a column at which nothing has been met yet.
pub struct Gaps(Vec<[f32; 2]>);

impl Fan {
    /// Columns count from a `level` axis, and are one or two pixels wide.
    pub fn new(camera: &Camera, level: Vec3) -> Self {
        let (up, quarter) = (camera.projection.zenith, (camera.view.focal_px() as usize).clamp(64, 2048));
        Self { eye: camera.view.eye, axes: [level, up.cross(level), up], columns: 4 * quarter.next_power_of_two() }
    }

    pub fn sheet(&self, wall: &Wall) -> Sheet {
        let local = |foot: DVec3| Vec3::from(self.axes.map(|axis| axis.dot((foot - self.eye).as_vec3())));
        let [left, right] = wall.feet.map(local);
        Sheet { ends: [left.truncate(), right.truncate()], heights_m: [left.z, left.z + wall.height_m as f32] }
    }

    /// The inverse of [`quarter_turns`].
    pub fn direction(&self, column: usize) -> Vec2 {
        let turns = (column % self.columns * 4) as f32 / self.columns as f32;
        let y = 1.0 - (turns - 2.0).abs();
        Vec2::new((1.0 - y.abs()).copysign(2.0 - turns), y).normalize()
    }

    /// The first column that crosses a sheet, and how many do.
    fn stretch(&self, sheet: &Sheet) -> (usize, usize) {
        let column =
            |end: Vec2| (quarter_turns(Scalar.f(end.x), Scalar.f(end.y)).1 * (self.columns / 4) as f32) as usize + 1;
        let [left, right] = sheet.ends.map(column);
        let (first, end) = if sheet.faces_eye() { (right, left) } else { (left, right) };
        // Rounding can turn an edge-on sheet round.
        let count = end.wrapping_sub(first) % self.columns;
        (first % self.columns, if count > self.columns / 2 + 1 { 0 } else { count })
    }

    /// Of the columns that cross the sheet `within`.
    pub fn crossings<'a>(&self, within: &Sheet, sheets: impl Iterator<Item = &'a Sheet>) -> Crossings {
        let (first, count) = self.stretch(within);
        self.crossings_from(first, count, sheets)
    }

    fn crossings_from<'a>(&self, first: usize, count: usize, sheets: impl Iterator<Item = &'a Sheet>) -> Crossings {
        let directions = Vec::from_iter((first..first + count).map(|column| self.direction(column)));
        let mut hits = vec![Vec::new(); count];
        for (number, sheet) in sheets.enumerate() {
            let (start, length) = self.stretch(sheet);
            let start = start.wrapping_sub(first) % self.columns;
            let wrapped = 0..(start + length).saturating_sub(self.columns).min(count);
            for column in (start..count.min(start + length)).chain(wrapped) {
                hits[column].push((sheet.distance_m(directions[column]), number));
            }
        }
        hits.iter_mut().for_each(|hits| hits.sort_by(|a, b| a.0.total_cmp(&b.0)));
        Crossings { first, last_column: self.columns - 1, hits }
    }

    /// For each sheet, the columns and slopes at which no other hides it.
    pub fn nearest(&self, sheets: &[Sheet]) -> Vec<Vec<(usize, [f32; 2])>> {
        let mut shown = vec![Vec::new(); sheets.len()];
        let crossings = self.crossings_from(0, self.columns, sheets.iter());
        for (column, hits) in crossings.hits.iter().enumerate().filter(|(_, hits)| !hits.is_empty()) {
            let mut gaps = Gaps::new([f32::MIN, f32::MAX]);
            for &(distance_m, sheet) in hits {
                gaps.fill(sheets[sheet].slopes(distance_m), |slopes| shown[sheet].push((column, slopes)));
            }
        }
        shown
    }
}

impl Sheet {
    pub fn faces_eye(&self) -> bool {
        self.ends[0].perp_dot(self.ends[1]) < 0.0
    }

    pub fn distance_m(&self, direction: Vec2) -> f32 {
        let [left, right] = self.ends;
        left.perp_dot(right) / direction.perp_dot(right - left)
    }

    pub fn slopes(&self, distance_m: f32) -> [f32; 2] {
        self.heights_m.map(|height_m| height_m / distance_m)
    }

    /// Where another sheet seems to stand, if any of it is before this one and could be seen in it.
    pub fn image_of(&self, other: &Self) -> Option<Self> {
        let [left, right] = self.ends;
        let inward = (right - left).perp();
        let depths = other.ends.map(|end| (end - left).dot(inward));
        let [a, b] = [0, 1].map(|end| other.ends[end] - inward * (2.0 * depths[end] / inward.length_squared()));
        let is_hidden = depths[0].min(depths[1]) >= 0.0
            || left.perp_dot(a).min(left.perp_dot(b)) > 0.0
            || right.perp_dot(a).max(right.perp_dot(b)) < 0.0;
        (!is_hidden).then_some(Self { ends: [b, a], ..*other })
    }

    /// No more than the distance to it.
    pub fn nearest_m(&self) -> f32 {
        let [left, right] = self.ends;
        left.midpoint(right).length() - left.distance(right) / 2.0
    }
}

impl Crossings {
    pub fn of(&self, column: usize) -> &[(f32, usize)] {
        &self.hits[column.wrapping_sub(self.first) & self.last_column]
    }
}

impl Gaps {
    pub fn new(slopes: [f32; 2]) -> Self {
        Self(vec![slopes])
    }

    /// Closes what is open between two slopes, and reports each piece.
    pub fn fill(&mut self, [bottom, top]: [f32; 2], mut filled: impl FnMut([f32; 2])) {
        for index in (0..self.0.len()).rev() {
            let [low, high] = self.0[index];
            if low.max(bottom) < high.min(top) {
                filled([low.max(bottom), high.min(top)]);
                self.0.swap_remove(index);
                self.0.extend([[low, bottom], [top, high]].into_iter().filter(|[low, high]| low < high));
            }
        }
    }
}
