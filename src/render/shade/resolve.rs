//! From a pixel's four samples to at most two fragments, so that shading runs twice only where surfaces meet.

use crate::lanes::{F, Lanes, M, U};
use crate::render::layout::class;
use crate::render::shot::View;

/// The standard pattern of 4× multisampling, in eighths of a pixel from its corner.
pub const SAMPLE_EIGHTHS: [[u32; 2]; 4] = [[3, 1], [7, 3], [1, 5], [5, 7]];
pub const CENTRE_EIGHTHS: [u32; 2] = [4, 4];

/// Samples of one surface whose depths differ by more than these shares may lie on either side of a ridge, and their
/// mean over a hidden valley. Within 100 m, only a deep one would show.
const NEAR_RIDGE: f32 = 0.02;
const FAR_RIDGE: f32 = 0.004;
const DEPTH_AT_100_M: f32 = View::NEAR_M as f32 / 100.0;

/// A fragment's spot holds x and y in eighths of a pixel, then how many quarters of the pixel it covers.
pub const SPOT_Y_SHIFT: u32 = 12;
pub const SPOT_QUARTERS_SHIFT: u32 = 24;

#[derive(Clone, Copy)]
pub struct Fragment<L: Lanes> {
    pub surface: U<L>,
    pub depth: F<L>,
    pub spot: U<L>,
}

impl<L: Lanes> Fragment<L> {
    #[inline(always)]
    pub fn record(self) -> U<L> {
        self.surface & class::RECORD
    }

    /// The spot counts from the pixel at `corner_px`.
    #[inline(always)]
    pub fn in_picture_px(self, [left_px, top_px]: [F<L>; 2]) -> [F<L>; 2] {
        [
            left_px + self.spot.field(0, SPOT_Y_SHIFT) * 0.125,
            top_px + self.spot.field(SPOT_Y_SHIFT, SPOT_Y_SHIFT) * 0.125,
        ]
    }

    #[inline(always)]
    fn or(self, instead: M<L>, other: Self) -> Self {
        Self {
            surface: instead.select_word(other.surface, self.surface),
            depth: instead.select(other.depth, self.depth),
            spot: instead.select_word(other.spot, self.spot),
        }
    }

    /// Of two samples. They lie on odd eighths, so the sums are even.
    #[inline(always)]
    fn halfway(self, other: Self) -> Self {
        Self { depth: (self.depth + other.depth) * 0.5, spot: (self.spot + other.spot) >> 1, ..self }
    }
}

const fn spot([x, y]: [u32; 2], quarters: u32) -> u32 {
    x | y << SPOT_Y_SHIFT | quarters << SPOT_QUARTERS_SHIFT
}

#[inline(always)]
fn ridge_step<L: Lanes>(depth: F<L>) -> F<L> {
    depth * depth.lt(DEPTH_AT_100_M).select(FAR_RIDGE, NEAR_RIDGE)
}

/// A pixel that one sample stands for.
#[inline(always)]
pub fn whole<L: Lanes>(surface: U<L>, depth: F<L>) -> Fragment<L> {
    Fragment { surface, depth, spot: depth.0.u(spot(CENTRE_EIGHTHS, 4)) }
}

#[derive(Clone, Copy)]
pub struct Samples<L: Lanes> {
    surfaces: [U<L>; 4],
    depths: [F<L>; 4],
    /// Whether each of the others shows what the first does.
    alike: [M<L>; 3],
}

impl<L: Lanes> Samples<L> {
    #[inline(always)]
    pub fn new(surfaces: [U<L>; 4], [a, b, c, d]: [F<L>; 4]) -> Self {
        let step = ridge_step(a);
        let alike = [
            surfaces[1].equals(surfaces[0]) & !(b - a).abs().gt(step),
            surfaces[2].equals(surfaces[0]) & !(c - a).abs().gt(step),
            surfaces[3].equals(surfaces[0]) & !(d - a).abs().gt(step),
        ];
        Self { surfaces, depths: [a, b, c, d], alike }
    }

    #[inline(always)]
    pub fn on_edge(&self) -> M<L> {
        !(self.alike[0] & self.alike[1] & self.alike[2])
    }

    /// The one fragment of a pixel that is not on an edge. On a plane, the mean depth is the centre's.
    #[inline(always)]
    pub fn inside(&self) -> Fragment<L> {
        let [a, b, c, d] = self.depths;
        whole(self.surfaces[0], ((a + d) + (b + c)) * 0.25)
    }

    /// The first fragment of any pixel, and the second of those on an edge. Each lies half-way between the first and the
    /// last of its own samples, so that a pattern does not jump as an edge crosses the pixel.
    #[inline(always)]
    pub fn split(&self) -> [Fragment<L>; 2] {
        let (l, [_, second, third, _]) = (self.depths[0].0, self.surfaces);
        let mut last = self.sample(0);
        for sample in 1..4 {
            last = last.or(self.alike[sample - 1], self.sample(sample));
        }
        // Of two other surfaces, the one with more samples is shaded.
        let is_pair = !self.alike[1] & second.equals(third);
        let other = self
            .sample(1)
            .or(!self.alike[1], self.sample(2))
            .or(!self.alike[2] & (!is_pair | self.surfaces[3].equals(third)), self.sample(3));
        let (mut earliest, step) = (other, ridge_step(other.depth));
        for sample in [self.sample(2), self.sample(1)] {
            earliest = earliest
                .or(sample.surface.equals(other.surface) & !(sample.depth - other.depth).abs().gt(step), sample);
        }
        let (first, other) = (self.sample(0).halfway(last), other.halfway(earliest));
        // A sample of some third surface counts for whichever of the two is closer to it.
        let mut quarters = l.u(spot([0, 0], 1));
        for sample in 1..4 {
            let depth = self.depths[sample];
            let closer = (depth - self.depths[0]).abs().lt((depth - other.depth).abs());
            let own = self.alike[sample - 1] | (closer & !self.surfaces[sample].equals(other.surface));
            quarters = quarters + own.select_word(spot([0, 0], 1), 0);
        }
        let (edge, inside) = (self.on_edge(), self.inside());
        let first = Fragment {
            surface: inside.surface,
            depth: edge.select(first.depth, inside.depth),
            spot: edge.select_word(quarters + first.spot, inside.spot),
        };
        [first, Fragment { spot: other.spot + spot([0, 0], 4) - quarters, ..other }]
    }

    /// It covers nothing yet.
    #[inline(always)]
    fn sample(&self, sample: usize) -> Fragment<L> {
        let depth = self.depths[sample];
        Fragment { surface: self.surfaces[sample], depth, spot: depth.0.u(spot(SAMPLE_EIGHTHS[sample], 0)) }
    }
}
