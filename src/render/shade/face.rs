//! A face's record, and the filtered stripes that walls and roofs are drawn with.

use super::{Point, Shader, color};
use crate::city::{Courses, Pattern};
use crate::lanes::{Bank, F, Lanes, M, U, V3, hash};
use crate::render::layout::{BLOCKER_STEPS, RECORD_WORDS, WALL_STEPS_PER_M};

/// The words that `pack::chunk` writes.
#[derive(Clone, Copy)]
pub(super) struct Face<L: Lanes> {
    /// The point, from the face's origin.
    pub offset: V3<L>,
    pub normal: V3<L>,
    /// A wall's length and height, or the direction of a roof's courses.
    pub extent: U<L>,
    /// The colour, then a window's shares of its bay and storey.
    pub finish: U<L>,
    /// The blocker's height and distance, then the numbers of bays and storeys.
    pub counts: U<L>,
    pub id: U<L>,
    /// From the finish, which differs between buildings and, unlike ids, is not moved by edits to others.
    pub seed: U<L>,
    pattern: U<L>,
    courses: U<L>,
}

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn face(self, point: &Point<L>, record: U<L>) -> Face<L> {
        self.face_in(self.banks.shapes, record << RECORD_WORDS.ilog2(), point.position)
    }

    #[inline(always)]
    pub(super) fn face_in(self, bank: Bank, index: U<L>, position: V3<L>) -> Face<L> {
        let first = index.load4(bank);
        Face::new(position - self.lens.relative(V3::from_row(first)), first[3], (index + 4).load4(bank))
    }
}

impl<L: Lanes> Face<L> {
    #[inline(always)]
    pub fn new(offset: V3<L>, normal: U<L>, [extent, finish, counts, id]: [U<L>; 4]) -> Self {
        let (normal, courses, seed) = (direction(normal), normal >> 30, hash(finish) >> 8);
        Self { offset, normal, extent, finish, counts, id: id & 0x0fff_ffff, seed, pattern: id >> 28, courses }
    }

    /// For a wall's rooms. Its height is left out, since that changes with the level of detail.
    #[inline(always)]
    pub fn wall_seed(&self) -> U<L> {
        hash(self.seed + (self.extent << 16))
    }

    #[inline(always)]
    pub fn albedo(&self) -> V3<L> {
        color::linear(color::channels(self.finish))
    }

    #[inline(always)]
    pub fn is(&self, pattern: Pattern) -> M<L> {
        self.pattern.equals(pattern as u32)
    }

    #[inline(always)]
    pub fn has(&self, courses: Courses) -> M<L> {
        self.courses.equals(courses as u32)
    }

    /// Of a wall.
    #[inline(always)]
    pub fn length_m(&self) -> F<L> {
        self.extent.field(0, 16) * (1.0 / WALL_STEPS_PER_M)
    }

    #[inline(always)]
    pub fn height_m(&self) -> F<L> {
        self.extent.field(16, 16) * (1.0 / WALL_STEPS_PER_M)
    }

    /// Of what hides the sky, from the origin.
    #[inline(always)]
    pub fn blocker_height_m(&self) -> F<L> {
        self.counts.field(0, 8).squared() * (1.0 / (BLOCKER_STEPS * BLOCKER_STEPS))
    }

    #[inline(always)]
    pub fn blocker_distance_m(&self) -> F<L> {
        self.counts.field(8, 8).squared() * (1.0 / (BLOCKER_STEPS * BLOCKER_STEPS))
    }
}

#[inline(always)]
pub(super) fn direction<L: Lanes>(word: U<L>) -> V3<L> {
    V3::new(word.field(0, 10), word.field(10, 10), word.field(20, 10)) * (1.0 / 511.0) - word.0.v3([1.0; 3])
}

/// The share of a pixel inside a band, from its distance to the band's middle: a box filter, exact for thin bands too.
#[inline(always)]
pub(super) fn band<L: Lanes>(off_middle: F<L>, width: F<L>, per_pixel: F<L>) -> F<L> {
    ((width * 0.5 - off_middle.abs()) * per_pixel + 0.5).min(width * per_pixel).saturate()
}

/// Bands in the middle of every unit. They melt into their mean before they can beat against the pixel grid.
#[inline(always)]
pub(super) fn stripes<L: Lanes>(at: F<L>, width: F<L>, pixel: F<L>, per_pixel: F<L>) -> F<L> {
    // A filter half a unit wide takes out the second harmonic, which is the first to beat.
    let per_pixel = per_pixel.mix(per_pixel.min(2.0), pixel.ramp(0.2, 0.34));
    let sharp = band(at.fract() - 0.5, width, per_pixel).max((width - 1.0) * per_pixel + 1.0);
    sharp.mix(width, pixel.ramp(0.34, 0.6))
}
