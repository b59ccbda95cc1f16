use fearless_simd::Fallback;
use proptest::prelude::*;

use super::fill::{self, Corner};
use super::*;
use crate::render::shade::resolve::SAMPLE_EIGHTHS;

const ROWS: usize = 64;

/// Which samples of a tile a shape covers, by pixel and then by sample.
fn coverage(corners: [Corner; 4]) -> Vec<bool> {
    let (mut depths, mut surfaces) = (vec![0; row_words(4) * ROWS], vec![0; row_words(4) * ROWS]);
    let mut target =
        Target { rect: Rect::sized(TILE_WIDTH as u32, ROWS as u32), depths: &mut depths, surfaces: &mut surfaces };
    fill::fill::<_, 4, true>(Fallback::new(), &mut target, corners, 1, &mut [[0; TILE_WIDTH]; 2]);
    surfaces.chunks(row_words(4)).flat_map(|row| row[..4 * TILE_WIDTH].iter().map(|surface| *surface == 1)).collect()
}

/// The definition, with no stepping: a sample on an edge counts as if it lay a hair to the right, and a finer hair down.
fn is_inside([a, b, c]: [Corner; 3], index: usize) -> bool {
    let [x, y] = SAMPLE_EIGHTHS[index % 4].map(|eighths| i128::from(eighths) * 32);
    let (x, y) = (x + (index / 4 % TILE_WIDTH) as i128 * 256, y + (index / 4 / TILE_WIDTH) as i128 * 256);
    [(a, b), (b, c), (c, a)].iter().all(|(from, to)| {
        let (dx, dy) = (((x - i128::from(from.x)) << 60) + (1 << 30), ((y - i128::from(from.y)) << 60) + 1);
        i128::from(to.y - from.y) * dx > i128::from(to.x - from.x) * dy
    })
}

/// Anywhere in the guard band, near the tile, or on the very grid of its samples, where ties happen.
fn corner() -> impl Strategy<Value = Corner> {
    let coordinate = || prop_oneof![-190_000..190_000, -2000..20_000, (0..80).prop_map(|eighths| eighths * 32)];
    (coordinate(), coordinate()).prop_map(|(x, y)| Corner { x, y, depth: 0.5 })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_triangle_covers_exactly_the_samples_that_the_top_left_rule_gives_it([a, b, c] in [corner(), corner(), corner()]) {
        for (index, covered) in coverage([a, b, c, c]).into_iter().enumerate() {
            prop_assert_eq!(covered, is_inside([a, b, c], index), "sample {}", index);
        }
    }

    #[test]
    fn a_convex_quadrilateral_covers_once_what_its_two_triangles_do([a, b, c] in [corner(), corner(), corner()]) {
        let halve = |corner: Corner| Corner { x: corner.x / 4, y: corner.y / 4, ..corner };
        let [a, b, c] = [a, b, c].map(halve);
        let d = Corner { x: a.x + c.x - b.x + 32, y: a.y + c.y - b.y, ..a };
        for [a, b, c, d] in [[a, b, c, d], [a, d, c, b]].into_iter().filter(|quad| fill::is_convex(*quad)) {
            let (first, second) = (coverage([a, b, c, c]), coverage([a, c, d, d]));
            for (index, covered) in coverage([a, b, c, d]).into_iter().enumerate() {
                prop_assert_eq!(u8::from(covered), u8::from(first[index]) + u8::from(second[index]));
            }
        }
    }
}
