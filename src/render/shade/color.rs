//! From sRGB bytes to light, and from light back to bytes.

use glam::Vec3;

use crate::city::Color;
use crate::lanes::{F, Lanes, Scalar, U, V3};

/// The three low bytes of a word, from 0 to 1.
#[inline(always)]
pub fn channels<L: Lanes>(word: U<L>) -> V3<L> {
    V3::new(word.field(0, 8), word.field(8, 8), word.field(16, 8)) * (1.0 / 255.0)
}

/// A cubic within 0.004 of the sRGB curve.
#[inline(always)]
pub fn linear<L: Lanes>(srgb: V3<L>) -> V3<L> {
    srgb * srgb * (srgb * 0.28 + V3::splat(srgb.x.0.f(0.72)))
}

/// For the plan, as shading decodes it.
pub fn albedo([red, green, blue]: Color) -> Vec3 {
    let linear = linear(channels(Scalar.u(u32::from_le_bytes([red, green, blue, 0]))));
    Vec3::new(linear.x.1, linear.y.1, linear.z.1)
}

#[inline(always)]
pub fn tone_map<L: Lanes>(radiance: V3<L>) -> V3<L> {
    V3::new(film(radiance.x), film(radiance.y), film(radiance.z))
}

/// Light to a display value in one rational curve: the sRGB toe, a little more contrast than sRGB in the middle,
/// and a long shoulder on which bright colours pale as they do on film.
#[inline(always)]
fn film<L: Lanes>(light: F<L>) -> F<L> {
    let root = light.max(0.0).min(64.0).sqrt();
    let rising = root * (root * (root * 3.1 + 0.75) + 0.5);
    rising / (rising + 0.6)
}

/// Bytes at ten bits a channel. An ordered dither (Roberts's R2 sequence) keeps bands out of the sky.
#[inline(always)]
pub fn encode<L: Lanes>(display: V3<L>, x_px: F<L>, y_px: F<L>) -> U<L> {
    let dither = crate::lanes::unit_from_hash(x_px.truncate() * 0xc13f_a9a9 + y_px.truncate() * 0x91e1_0da5);
    let scaled = display * 255.0 + V3::splat(dither * 0.75 + 0.125);
    scaled.x.min(255.0).truncate() | scaled.y.min(255.0).truncate() << 10 | scaled.z.min(255.0).truncate() << 20
}
