//! Walls close up: courses of brick, stone or boards.

use super::face::{Face, stripes};
use super::rooms::room_luck;
use super::wall::OnWall;
use crate::city::Courses;
use crate::lanes::{F, Lanes, hash, noise};

/// No course shows in a pixel this tall.
pub(super) const COURSES_M: f32 = 0.12;

/// The length and height of a unit, with its joint.
const BRICK_M: [f32; 2] = [0.25, 0.085];
const STONE_M: [f32; 2] = [1.1, 0.5];
const BOARD_M: [f32; 2] = [3.6, 0.17];
const JOINT_M: f32 = 0.018;

/// The change in tone. Bricks lie in pale mortar, and other joints are dark.
#[inline(always)]
pub(super) fn courses<L: Lanes>(face: &Face<L>, at: &OnWall<L>) -> F<L> {
    let (is_brick, is_stone) = (face.has(Courses::Bricks), face.has(Courses::Blocks));
    let per_x = is_brick.select(1.0 / BRICK_M[0], is_stone.select(1.0 / STONE_M[0], 1.0 / BOARD_M[0]));
    let per_y = is_brick.select(1.0 / BRICK_M[1], is_stone.select(1.0 / STONE_M[1], 1.0 / BOARD_M[1]));
    let (y, pixel_x, pixel_y) = (at.y_m * per_y, at.pixel_x_m * per_x, at.pixel_y_m * per_y);
    let x = at.x_m * per_x + y.floor() * 0.5;
    let (width, height) = (1.0 - per_x * JOINT_M, 1.0 - per_y * JOINT_M);
    let unit = stripes(x, width, pixel_x, 1.0 / pixel_x) * stripes(y, height, pixel_y, 1.0 / pixel_y);
    // Each unit's own tone fades at its edges, over a pixel.
    let inside = ((0.5 - (x.fract() - 0.5).abs()) / pixel_x).min((0.5 - (y.fract() - 0.5).abs()) / pixel_y).min(1.0);
    let own = (hash(room_luck(face.seed, x.floor(), y.floor())).field(24, 8) * (1.0 / 128.0) - 1.0)
        * inside
        * pixel_x.max(pixel_y).ramp(0.9, 0.4);
    // Rain leaves streaks.
    let streaks = noise(at.x_m * 2.7, at.y_m * 0.3) * at.pixel_x_m.ramp(0.2, 0.08) * 0.07;
    let units = (width * height - unit) * is_brick.select(0.6, -0.5) + own * is_stone.select(0.1, 0.24);
    ((!face.has(Courses::None)).keep(units) + streaks) * at.pixel_y_m.ramp(COURSES_M, 0.05)
}
