//! The room behind a near window, as a box that the view goes on into (van Dongen's interior mapping, 2008).

use super::face::{band, stripes};
use super::wall::{InGrid, OnWall};
use crate::lanes::{F, Lanes, mergeable};

const DEPTH_M: f32 = 5.5;
const LAMP_SPACING_M: f32 = 1.9;

mergeable! {
    /// A factor on the room's mean light, and the share of the pixel that is a ceiling lamp.
    pub(super) struct Interior {
        tone: F<L>,
        lamp: F<L>,
    }
}

impl<L: Lanes> Interior<L> {
    #[inline(always)]
    pub fn unseen(l: L) -> Self {
        Self { tone: l.f(1.0), lamp: l.f(0.0) }
    }

    /// The room is so many `bays` wide.
    #[inline(always)]
    pub fn new(at: &OnWall<L>, grid: &InGrid<L>, bays: F<L>, visible: F<L>) -> Self {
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
        Self { tone: l.f(1.0).mix(tone, visible), lamp: lamp * visible }
    }
}
