//! Inks, and a grid of them to fill shapes on.

use std::ops::Range;

use glam::DVec2;

use crate::city::Color;
use crate::world::CoverTexel;
use crate::world::raster::{Cap, Field, Grid, Mask, Mix, OPAQUE};

/// A material as eight bytes that blend together: red, green, blue, water, mottle, trees, road and carriageway.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Ink(u64);

const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;

impl Ink {
    /// `mottle` is how patchy it is, from 0 to 255.
    pub const fn new([red, green, blue]: Color, mottle: u8) -> Self {
        Self(u64::from_le_bytes([red, green, blue, 0, mottle, 0, 0, 0]))
    }

    pub const fn wet(self) -> Self {
        self.with(3, 255)
    }

    /// With this share of a closed wood's trees, from 0 to 255.
    pub const fn wooded(self, trees: u8) -> Self {
        self.with(5, trees)
    }

    pub const fn path(self) -> Self {
        self.with(6, 255)
    }

    pub const fn carriageway(self) -> Self {
        self.path().with(7, 255)
    }

    /// Not counted as a road.
    pub const fn unpaved(self) -> Self {
        self.with(6, 0).with(7, 0)
    }

    const fn with(self, byte: u32, value: u8) -> Self {
        Self(self.0 & !(255 << (8 * byte)) | (value as u64) << (8 * byte))
    }

    fn bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    pub fn water(self) -> f32 {
        f32::from(self.bytes()[3]) / 255.0
    }

    pub fn is_water(self) -> bool {
        self.water() > 0.5
    }

    /// How much is under the crowns of a wood, which scattered trees do not make.
    pub fn canopy(self) -> f32 {
        self.trees() * self.trees()
    }

    pub fn trees(self) -> f32 {
        f32::from(self.bytes()[5]) / 255.0
    }

    pub fn is_road(self) -> bool {
        self.bytes()[6] > 127
    }

    pub fn is_carriageway(self) -> bool {
        self.bytes()[7] > 200
    }

    /// `coverage` runs to [`OPAQUE`].
    #[inline(always)]
    pub fn under(self, over: Self, coverage: u32) -> Self {
        let (share, rest) = (u64::from(coverage), u64::from(OPAQUE - coverage));
        let blend = |shift: u32| {
            (self.0 >> shift & EVEN_BYTES) * rest + (over.0 >> shift & EVEN_BYTES) * share + 0x0080_0080_0080_0080
        };
        Self(blend(0) >> 8 & EVEN_BYTES | blend(8) & !EVEN_BYTES)
    }

    /// Ties round up.
    pub fn halfway(self, other: Self) -> Self {
        Self((self.0 | other.0) - ((self.0 ^ other.0) >> 1 & 0x7f7f_7f7f_7f7f_7f7f))
    }

    /// Lighter and drier, or darker and lusher, by noise of about ±1.
    #[inline(always)]
    pub fn mottled(self, noise: f32) -> CoverTexel {
        let [red, green, blue, water, mottle, ..] = self.bytes();
        let change = (noise * 16.0) as i32 * i32::from(mottle);
        let channel = |value: u8, gain: i32| (i32::from(value) + ((change * gain + 512) >> 10)).clamp(0, 255) as u8;
        [channel(red, 8), channel(green, 7), channel(blue, 5), water]
    }
}

impl Mix for Ink {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        self.under(other, (share * OPAQUE as f32) as i32 as u32)
    }
}

pub struct Canvas {
    pub inks: Field<Ink>,
    pub mask: Mask,
}

impl Canvas {
    pub fn new(inks: Field<Ink>) -> Self {
        Self { mask: Mask::new(inks.grid), inks }
    }

    pub fn grid(&self) -> Grid {
        self.inks.grid
    }

    /// Paints the mask's shapes, and empties it.
    pub fn fill(&mut self, ink: Ink) {
        self.wash(ink, 1.0);
    }

    pub fn wash(&mut self, ink: Ink, opacity: f32) {
        let (inks, opacity) = (&mut self.inks.values, (opacity * OPAQUE as f32) as u32);
        self.mask.sweep(|nodes: Range<usize>, coverage| match coverage * opacity / OPAQUE {
            OPAQUE => inks[nodes].fill(ink),
            coverage => inks[nodes].iter_mut().for_each(|under| *under = under.under(ink, coverage)),
        });
    }

    /// Adds a rectangle to the mask, from its centre and half of its length and width.
    pub fn bar(&mut self, centre: DVec2, along: DVec2, half_width_m: f64) {
        self.mask.stroke(&[centre - along, centre + along], half_width_m * 2.0, Cap::Butt);
    }
}

/// The field on a finer grid within it, by halving its cells again and again.
pub fn enlarged(coarse: Field<Ink>, grid: Grid) -> Field<Ink> {
    if coarse.grid.shift == grid.shift {
        return coarse;
    }
    let half = enlarged(coarse, grid.coarsened_to(grid.shift + 1));
    let (width, skip) = (half.grid.width * 2, (grid.x & 1) as usize);
    let mut wide = Vec::with_capacity(width * half.grid.height);
    for row in half.values.chunks_exact(half.grid.width) {
        wide.extend(row.array_windows().flat_map(|&[left, right]| [left, left.halfway(right)]));
        wide.extend([row[row.len() - 1]; 2]);
    }
    let row = |y: i64| &wide[(y - half.grid.y) as usize * width + skip..][..grid.width];
    let mut values = Vec::with_capacity(grid.nodes());
    for y in grid.y..grid.y + grid.height as i64 {
        values.extend(row(y >> 1).iter().zip(row((y + 1) >> 1)).map(|(south, &north)| south.halfway(north)));
    }
    Field { grid, values }
}
