//! The mapped buildings whose heights and colours the made-up city borrows.

use crate::render::pack::color_word;
use crate::world::{Character, Typical};

/// A taller building is a tower.
const HOUSES_M: f32 = 28.0;
const TOWERS_M: f32 = 80.0;

/// A city with fewer in its sample gets none.
const LEAST_TOWERS: usize = 12;

/// What stands on some of the lower lots.
const TREES: Typical = Typical { height_m: 11.0, roof: [70, 90, 50], wall: [62, 82, 46] };

/// The height of the layer of houses, and of the layer of towers above it. They go in steps, so that an edit to one
/// building seldom moves them.
pub fn layers_m(character: &Character) -> [f32; 2] {
    let heights_m = character.typical.map(|typical| typical.height_m);
    let mean_m = heights_m.iter().sum::<f32>() / Character::SAMPLES as f32;
    let towers = heights_m.iter().filter(|&&height_m| height_m > HOUSES_M * 1.3).count();
    [((mean_m * 1.7 / 7.0).ceil() * 7.0).clamp(14.0, HOUSES_M), if towers >= LEAST_TOWERS { TOWERS_M } else { 0.0 }]
}

/// For each: its roof and wall, and the shares of the two layers that it fills.
pub fn table(character: &Character) -> impl Iterator<Item = u32> {
    let [houses_m, _] = layers_m(character);
    // Tall ones stay apart in height, and below the top.
    let share = |height_m: f32, top_m: f32| height_m / (height_m * height_m + top_m * top_m * 0.4).sqrt();
    character.typical.into_iter().enumerate().flat_map(move |(index, typical)| {
        let Typical { height_m, roof, wall } =
            if index % 7 == 0 && typical.height_m < HOUSES_M * 1.3 { TREES } else { typical };
        // Houses of one height would hide each other's walls.
        let uneven_m = height_m * [0.75, 2.0, 1.0, 0.85, 1.4][index % 5];
        let shares = [share(uneven_m, houses_m), share((height_m - HOUSES_M * 0.6).max(0.0), TOWERS_M * 0.6)];
        [color_word(roof, 0), color_word(wall, 0), shares[0].to_bits(), shares[1].to_bits()]
    })
}
