use proptest::prelude::*;

use super::setup::Shapes;
use super::*;
use crate::lanes::{Lanes, Scalar};
use crate::render::shade::resolve::SAMPLE_EIGHTHS;

const ROWS: usize = 64;
const GUARD: i32 = (clip::GUARD_PX * SUBPIXELS) as i32;

/// In subpixels.
#[derive(Debug, Clone, Copy)]
struct Corner {
    x: i32,
    y: i32,
    depth: f32,
}

/// Which shape each sample of a tile shows, counted from 1, by pixel and then by sample.
fn drawn(shapes: &[[Corner; 4]], hides: bool) -> Vec<u32> {
    let (mut depths, mut surfaces) = (vec![0; row_words(4) * ROWS], vec![0; row_words(4) * ROWS]);
    let mut target =
        Target { rect: Rect::sized(TILE_WIDTH as u32, ROWS as u32), depths: &mut depths, surfaces: &mut surfaces };
    let (mut occlusion, mut set_up) = (Occlusion::new(ROWS), Shapes::default());
    for (corners, surface) in shapes.iter().zip(1..) {
        if hides {
            occlusion.refresh::<_, 4>(Scalar.simd(), target.depths, [[0, TILE_WIDTH - 1], [0, ROWS - 1]]);
        }
        let corners = corners.map(|corner| Scalar.v3([corner.x as f32, corner.y as f32, corner.depth]));
        if set_up.set_up::<_, 4>(corners, [Scalar.f(TILE_WIDTH as f32), Scalar.f(ROWS as f32)]) == 1 {
            fill::fill::<_, 4, true>(
                Scalar.simd(),
                &mut target,
                &mut occlusion,
                (&set_up, 0),
                surface,
                &mut [[0; TILE_WIDTH]; 2],
            );
        }
    }
    surfaces.chunks(row_words(4)).flat_map(|row| &row[..4 * TILE_WIDTH]).copied().collect()
}

fn coverage(corners: [Corner; 4]) -> Vec<bool> {
    drawn(&[corners], false).into_iter().map(|surface| surface == 1).collect()
}

fn is_convex(corners: [Corner; 4]) -> bool {
    (0..4).all(|first| {
        let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % 4]);
        i64::from(b.x - a.x) * i64::from(c.y - a.y) < i64::from(b.y - a.y) * i64::from(c.x - a.x)
    })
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
    let coordinate = || {
        prop_oneof![-GUARD..=GUARD, Just(-GUARD), Just(GUARD), -2000..20_000, (0..80).prop_map(|eighths| eighths * 32)]
    };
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
    fn hiding_by_blocks_changes_no_sample(triangles in prop::collection::vec(([corner(), corner(), corner()], -0.1..0.1_f32), 12)) {
        // Each lies in a layer of its own, in no order, and leans within it.
        let layered = |(([a, b, c], lean), index): (([Corner; 3], f32), u8)| {
            let depth = f32::from(index * 5 % 12 + 1);
            [(a, lean), (b, 0.0), (c, -lean), (c, -lean)].map(|(corner, lean)| Corner { depth: depth + lean, ..corner })
        };
        let shapes: Vec<_> = triangles.into_iter().zip(0..).map(layered).collect();
        prop_assert!(drawn(&shapes, true) == drawn(&shapes, false));
    }

    #[test]
    fn a_convex_quadrilateral_covers_once_what_its_two_triangles_do([a, b, c] in [corner(), corner(), corner()]) {
        let halve = |corner: Corner| Corner { x: corner.x / 4, y: corner.y / 4, ..corner };
        let [a, b, c] = [a, b, c].map(halve);
        let d = Corner { x: a.x + c.x - b.x + 32, y: a.y + c.y - b.y, ..a };
        for [a, b, c, d] in [[a, b, c, d], [a, d, c, b]].into_iter().filter(|quad| is_convex(*quad)) {
            let (first, second) = (coverage([a, b, c, c]), coverage([a, c, d, d]));
            for (index, covered) in coverage([a, b, c, d]).into_iter().enumerate() {
                prop_assert_eq!(u8::from(covered), u8::from(first[index]) + u8::from(second[index]));
            }
        }
    }
}
