//! The room behind a near window, as a box that the view goes on into (van Dongen's interior mapping, 2008).

use super::face::{band, stripes};
use super::wall::{InGrid, OnWall};
use crate::lanes::{F, Lanes, U, V3, hash, mergeable, when};

const DEPTH_M: f32 = 5.5;
const LAMP_SPACING_M: f32 = 1.9;

/// A shop's shelves: the room for one thing on them, and the width of a case.
const SLOT_M: [f32; 2] = [0.34, 0.46];
const CASE_M: f32 = 2.04;

mergeable! {
    /// A factor on the room's mean light, the share of the pixel that is a ceiling lamp, and the colour of its walls.
    pub(super) struct Interior {
        tone: F<L>,
        lamp: F<L>,
        color: V3<L>,
    }
}

impl<L: Lanes> Interior<L> {
    #[inline(always)]
    pub fn unseen(l: L) -> Self {
        Self { tone: l.f(1.0), lamp: l.f(0.0), color: l.v3([1.0; 3]) }
    }

    /// The room is so many `bays` wide.
    #[inline(always)]
    pub fn new(at: &OnWall<L>, grid: &InGrid<L>, bays: F<L>, seed: U<L>, visible: F<L>) -> Self {
        let l = visible.0;
        let (width_m, height_m) = (grid.bay_m * bays, grid.storey_m * (grid.height * 0.3 + 0.64));
        let (x_m, y_m) = (((grid.x / bays).fract() - 0.5) * width_m, (grid.y.fract() - 0.5) * grid.storey_m);
        // How far the view moves along and up for each metre inwards.
        let (along, up) = (at.view_x * at.per_facing, at.view_y * at.per_facing);
        let (per_along, per_up) = (1.0 / along.abs().max(1e-3), 1.0 / up.abs().max(1e-3));
        let to_side_m = (width_m * 0.5 - along.gt(0.0).select(x_m, -x_m)) * per_along;
        let to_level_m = (height_m * 0.5 - up.gt(0.0).select(y_m, -y_m)).max(0.0) * per_up;
        let to_wall_m = to_side_m.min(DEPTH_M);
        let depth_m = to_wall_m.min(to_level_m);

        let (per_x, per_y) = (at.per_pixel_x_m * 0.5, at.per_pixel_y_m * 0.5);
        let on_side = ((DEPTH_M - to_side_m) * along.abs() * per_x + 0.5).saturate();
        let per_depth = 1.0 / (per_up / per_y + on_side * per_along / per_x);
        let on_level = ((to_wall_m - to_level_m) * per_depth + 0.5).saturate();
        // A dado of desks runs round the walls.
        let furniture = ((height_m * -0.22 - y_m - up * depth_m) * per_y * 0.5 + 0.5).saturate();
        let wall = (1.05 - on_side * 0.3) * (1.0 - furniture * 0.5);
        let tone = wall.mix(up.gt(0.0).select(1.25, 0.45), on_level) * (1.25 - depth_m * 0.09);

        let (row, per_row) = (depth_m * (1.0 / LAMP_SPACING_M), up.abs() * per_y * LAMP_SPACING_M + 1e-3);
        let rows = stripes(row, l.f(0.12), 1.0 / per_row, per_row);
        let lamp = rows * band(x_m + along * depth_m, width_m * 0.6, per_x * 0.4) * up.gt(0.0).keep(on_level);
        let stocked = grid.shop * (1.0 - on_level) * visible;
        let color = when!(stocked.gt(0.0), l.v3([1.0; 3]), {
            let is_side = on_side.gt(0.5);
            let place_m = [is_side.select(depth_m, x_m + along * depth_m + 32.0), y_m + up * depth_m + height_m * 0.5];
            let pixel_m = [is_side.select(per_along, 1.0) * at.pixel_x_m * 1.3, at.pixel_y_m * 1.3];
            let shop = hash(seed + (grid.x / bays).floor().truncate());
            l.v3([1.0; 3]).mix(shelves(place_m, pixel_m, shop), stocked)
        });
        Self { tone: l.f(1.0).mix(tone, visible), lamp: lamp * visible, color }
    }
}

/// Cases of goods along a shop's wall, as a factor on its light. Places count from the floor.
#[inline(always)]
fn shelves<L: Lanes>([x_m, y_m]: [F<L>; 2], [pixel_x_m, pixel_y_m]: [F<L>; 2], shop: U<L>) -> V3<L> {
    let (l, shop) = (x_m.0, hash(shop));
    let (x, y) = (x_m * (1.0 / SLOT_M[0]), y_m * (1.0 / SLOT_M[1]));
    let (per_x, per_y) = (SLOT_M[0] / pixel_x_m, SLOT_M[1] / pixel_y_m);
    let luck = hash(hash(shop + x.floor().truncate() + (y.floor().truncate() << 10)));
    // Each shop has a colour of its own, and its goods stray from it.
    let own = hue(shop.field(24, 8) * (1.0 / 256.0)).mix(l.v3([0.72, 0.58, 0.42]), l.f(0.82));
    let color =
        hue(luck.field(24, 8) * (1.0 / 256.0)).mix(own, l.f(0.72)) * (luck.field(20, 4).squared() * 0.007 + 0.06);
    let (width, height) = (luck.field(17, 3) * 0.05 + 0.55, luck.field(14, 3) * 0.055 + 0.35);
    let thing = band(x.fract() - 0.5, width, per_x) * band(y.fract() - 0.1 - height * 0.5, height, per_y);
    let back = own * 0.3;
    let goods = back.mix(color, thing).mix(own * 0.5, per_x.min(per_y).ramp(3.5, 1.6));
    let boards = stripes(y + 0.45, l.f(0.1), 1.0 / per_y, per_y);
    let cases = stripes(x_m * (1.0 / CASE_M), l.f(0.84), pixel_x_m * (1.0 / CASE_M), CASE_M / pixel_x_m)
        * band(y_m - SLOT_M[1] * 3.0, l.f(SLOT_M[1] * 4.0), 1.0 / pixel_y_m);
    own.mix(l.v3([1.0; 3]), l.f(0.35)).mix(goods.mix(l.v3([1.0; 3]), boards), cases)
}

/// Round the colour wheel as `turn` goes from 0 to 1.
#[inline(always)]
fn hue<L: Lanes>(turn: F<L>) -> V3<L> {
    let from = V3::new(turn - 0.5, (turn + 0.667).fract() - 0.5, (turn + 0.333).fract() - 0.5);
    V3::new(from.x.abs().ramp(0.1, 0.4), from.y.abs().ramp(0.15, 0.5), from.z.abs().ramp(0.17, 0.5))
}
