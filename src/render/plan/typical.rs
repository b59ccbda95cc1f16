//! The mapped buildings whose heights and colours the made-up city borrows.

use crate::render::layout::TREE_SAMPLES;
use crate::render::pack::color_word;
use crate::world::{Character, Typical};

/// A taller building is a tower, and a city with fewer of them in its sample gets none.
const TOWER_M: f32 = 36.0;
const LEAST_TOWERS: usize = 12;

/// The tallest made-up house and tower.
const TALLEST_M: [f32; 2] = [28.0, 145.0];

/// What stands on some of the lower lots.
const TREES: Typical = Typical { height_m: 11.0, roof: [70, 90, 50], wall: [62, 82, 46] };

pub fn has_towers(character: &Character) -> bool {
    character.typical.iter().filter(|typical| typical.height_m > TOWER_M).count() >= LEAST_TOWERS
}

/// It goes in steps, so that an edit to one building seldom moves it.
pub fn tallest_m(character: &Character) -> f32 {
    let mean_m = character.typical.iter().map(|typical| typical.height_m).sum::<f32>() / Character::SAMPLES as f32;
    if has_towers(character) { TALLEST_M[1] } else { ((mean_m * 1.7 / 7.0).ceil() * 7.0).clamp(14.0, TALLEST_M[0]) }
}

/// The colours of roof and wall, from trees through houses to the tallest quarter of the boxes.
pub fn table(character: &Character) -> impl Iterator<Item = u32> {
    let least_m = if has_towers(character) { TOWER_M } else { f32::MIN };
    let tall = character.typical.into_iter().rev().filter(move |typical| typical.height_m > least_m);
    let lower = character.typical.into_iter().take(Character::SAMPLES * 5 / 8);
    let all = std::iter::repeat_n(TREES, TREE_SAMPLES).chain(lower).chain(tall.cycle());
    all.take(Character::SAMPLES).flat_map(|typical| [color_word(typical.roof, 0), color_word(typical.wall, 0)])
}
