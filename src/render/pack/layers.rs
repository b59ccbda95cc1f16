//! The ground's painted layers, as a word for each texel.

use std::ops::RangeInclusive;

use glam::DVec2;

use crate::lanes::{rounded, vectorized};
use crate::render::layout::TOWN_FLOOR_STEP_M;
use crate::world::{Layer, PageKey, ShapeTexel, TownTexel, World};

/// In sixteenths. Twice as much would show the texels as steps along every kerb.
const SHARPENING: i16 = 3;
/// On finer texels markings would be jagged, and on coarser ones woods would turn to speckle.
const SHARPENED_M: RangeInclusive<f64> = 0.1..=8.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LayerKind {
    Cover,
    Shape,
    Town { lit: bool },
    Overlay,
    Ids,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LayerKey {
    pub page: PageKey,
    pub kind: LayerKind,
    pub cells: u16,
}

/// The layer's own number of cells, and its words. An absent layer has neither.
pub fn layer(world: &World, LayerKey { page, kind, cells }: LayerKey) -> (u32, Vec<u32>) {
    let cells = usize::from(cells);
    match kind {
        LayerKind::Cover => {
            let (cover, texel_m) = (world.cover(page, cells), page.side_m() / cells as f64);
            words(Some(if SHARPENED_M.contains(&texel_m) { sharpened(cover) } else { cover }), u32::from_le_bytes)
        }
        LayerKind::Shape => words(Some(world.shape(page, cells)), shape_word),
        LayerKind::Town { lit } => {
            let lowest_m = lowest_floor_m(world);
            words(world.town(page, cells, lit), |texel| town_word(texel, lowest_m))
        }
        LayerKind::Overlay => words(world.overlay(page, cells), u32::from_le_bytes),
        LayerKind::Ids => words(Some(world.ground_ids(page, cells)), |id| id),
    }
}

fn words<T: Copy>(layer: Option<Layer<T>>, word: impl Fn(T) -> u32) -> (u32, Vec<u32>) {
    let Some(Layer { cells, texels }) = layer else { return (0, Vec::new()) };
    // Rows of four are read for each pair of texels.
    let mut words = vec![0; texels.len() + 2];
    vectorized(
        #[inline(always)]
        || {
            for (slot, &texel) in words.iter_mut().zip(&texels) {
                *slot = word(texel);
            }
        },
    );
    (cells as u32, words)
}

/// Makes up for the blur of reading between texels. A page's border is sharpened only along itself, so that
/// neighbours still agree there.
fn sharpened(mut layer: Layer<[u8; 4]>) -> Layer<[u8; 4]> {
    #[inline(always)]
    fn sharpen(bytes: &mut [u8], before: &[u8], after: &[u8]) {
        for (byte, (&before, &after)) in bytes.iter_mut().zip(before.iter().zip(after)) {
            let peak = 2 * i16::from(*byte) - i16::from(before) - i16::from(after);
            *byte = (i16::from(*byte) + ((peak * SHARPENING + 8) >> 4)).clamp(0, 255) as u8;
        }
    }
    let (row, bytes) = (4 * (layer.cells + 1), layer.texels.as_flattened_mut());
    vectorized(
        #[inline(always)]
        || {
            let mut plain = bytes.to_vec();
            for (bytes, plain) in bytes.chunks_exact_mut(row).zip(plain.chunks_exact(row)) {
                sharpen(&mut bytes[4..], plain, &plain[8..]);
            }
            plain.copy_from_slice(bytes);
            sharpen(&mut bytes[row..], &plain, &plain[2 * row..]);
        },
    );
    layer
}

/// Normals are stored as signed square roots, since a low sun shows every step in a gentle slope.
/// Canopy and crags share a byte, on either side of its middle.
#[inline(always)]
fn shape_word(texel: ShapeTexel) -> u32 {
    let [x, y] = texel.normal;
    let signed = |value: f32| byte(value * 127.0 + 127.0);
    signed(x.abs().sqrt().copysign(x))
        | signed(y.abs().sqrt().copysign(y)) << 8
        | byte(texel.openness * 255.0) << 16
        | signed(texel.canopy - texel.crags) << 24
}

/// Lamplight is stored as square roots, since the eye sees steps in the dark.
fn town_word(TownTexel { lamplight, unmapped, floor_m }: TownTexel, lowest_floor_m: f32) -> u32 {
    // Where pools overlap, dimming both alike keeps the colour.
    let scale = 1.0 / (lamplight[0] + lamplight[1]).max(1.0);
    let [sodium, white] = lamplight.map(|light| byte((light * scale).sqrt() * 255.0));
    sodium | white << 8 | byte(unmapped * 255.0) << 16 | byte((floor_m - lowest_floor_m) / TOWN_FLOOR_STEP_M) << 24
}

/// What a byte of 0 stands for in the town's layer.
pub fn lowest_floor_m(world: &World) -> f32 {
    world.ground_m(DVec2::ZERO) as f32 - 128.0 * TOWN_FLOOR_STEP_M
}

#[inline(always)]
fn byte(value: f32) -> u32 {
    rounded(value.clamp(0.0, 255.0)) as u32
}
