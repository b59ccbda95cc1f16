//! Inks, and a grid of them to fill shapes on.

use std::ops::Range;

use glam::DVec2;

use crate::city::Color;
use crate::world::CoverTexel;
use crate::world::raster::{Cap, Field, Grid, Mask, Mix, OPAQUE, ramp, rounded, vectorized};

/// A material as bytes that blend together: red, green, blue, water, mottle, trees, road and made-up roofs.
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

    pub const fn road(self) -> Self {
        self.with(6, 255)
    }

    /// Not counted as a road.
    pub const fn unpaved(self) -> Self {
        self.with(6, 0)
    }

    pub const fn roofed(self) -> Self {
        self.with(7, 255)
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

    #[inline(always)]
    pub fn trees(self) -> f32 {
        ((self.0 >> 40) as i32 & 255) as f32 / 255.0
    }

    pub fn roofs(self) -> f32 {
        f32::from(self.bytes()[7]) / 255.0
    }

    pub fn is_road(self) -> bool {
        self.bytes()[6] > 127
    }

    /// Whether it has no trace of road or water.
    pub fn is_open(self) -> bool {
        self.bytes()[3] == 0 && self.bytes()[6] == 0
    }

    /// 1 for rock and scree, which are greyer than all that grows and more mottled than paving or snow.
    pub fn stone(self) -> f32 {
        let [_, green, blue, _, mottle, ..] = self.bytes().map(f32::from);
        ramp(0.7, 0.8, blue / green.max(1.0)) * ramp(110.0, 190.0, mottle)
    }

    /// From 0 for paving to 1 for rock.
    pub fn roughness(self) -> f32 {
        ramp(50.0, 170.0, self.bytes()[4].into())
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
    #[inline(always)]
    fn halfway(self, other: Self) -> Self {
        Self((self.0 | other.0) - ((self.0 ^ other.0) >> 1 & 0x7f7f_7f7f_7f7f_7f7f))
    }

    /// The texel, made lighter and drier or darker and lusher by noise of about ±1.
    #[inline(always)]
    pub fn mottled(self, noise: f32) -> CoverTexel {
        let (color, mottle) = (self.0 as u32, (self.0 >> 32) as u32 & 255);
        let change = rounded(noise * 16.0) * mottle as i32;
        let channel = |shift: u32, gain: i32| {
            (((color >> shift & 255) as i32 + ((change * gain + 512) >> 10)).clamp(0, 255) as u32) << shift
        };
        (channel(0, 8) | channel(8, 7) | channel(16, 5) | color & 0xff00_0000).to_le_bytes()
    }

    /// Red, green, blue, mottle and trees, as numbers that mix in vectors.
    pub const fn pigment(self) -> Pigment {
        let [red, green, blue, _, mottle, trees, ..] = self.0.to_le_bytes();
        [red as f32, green as f32, blue as f32, mottle as f32, trees as f32]
    }

    #[inline(always)]
    pub fn from_pigment([red, green, blue, mottle, trees]: Pigment) -> Self {
        let (low, high) =
            (rounded(red) | rounded(green) << 8 | rounded(blue) << 16, rounded(mottle) | rounded(trees) << 8);
        Self(u64::from(low as u32) | u64::from(high as u32) << 32)
    }
}

pub type Pigment = [f32; 5];

impl Mix for Ink {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        self.under(other, rounded(share * OPAQUE as f32) as u32)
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

    /// Paints the mask's shapes with the inks of a field on the same grid.
    pub fn fill_from(&mut self, source: &Field<Ink>) {
        let inks = &mut self.inks.values;
        self.mask.sweep(|nodes, coverage| match coverage {
            OPAQUE => inks[nodes.clone()].copy_from_slice(&source.values[nodes]),
            _ => nodes.for_each(|node| inks[node] = inks[node].under(source.values[node], coverage)),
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
    vectorized(
        #[inline(always)]
        || {
            // All rows as one, since the inks between two of them are never read.
            let mut wide = vec![[half.values[half.values.len() - 1]; 2]; half.values.len()];
            for (pair, (&left, &right)) in wide.iter_mut().zip(half.values.iter().zip(&half.values[1..])) {
                *pair = [left, left.halfway(right)];
            }
            let row = |y: i64| {
                &wide.as_flattened()[(y - half.grid.y) as usize * half.grid.width * 2 + (grid.x & 1) as usize..]
            };
            let mut fine = Field::filled(grid, Ink::default());
            for (y, inks) in (grid.y..).zip(fine.values.chunks_exact_mut(grid.width)) {
                for (ink, (south, &north)) in inks.iter_mut().zip(row(y >> 1).iter().zip(row((y + 1) >> 1))) {
                    *ink = south.halfway(north);
                }
            }
            fine
        },
    )
}

/// The texels of inks and their noise.
pub fn finished(inks: &Field<Ink>, noise: &Field<f32>) -> Field<CoverTexel> {
    let mut texels = Field::filled(inks.grid, [0; 4]);
    vectorized(
        #[inline(always)]
        || {
            for (texel, (ink, &noise)) in texels.values.iter_mut().zip(inks.values.iter().zip(&noise.values)) {
                *texel = ink.mottled(noise);
            }
        },
    );
    texels
}
