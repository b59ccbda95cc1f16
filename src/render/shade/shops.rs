//! Ground floors close up: each shop's fascia and its door.

use super::face::band;
use super::wall::{BAYS_OF_A_SHOP, InGrid, OnWall};
use crate::lanes::{F, Lanes, U, V3, hash, mergeable};

/// Bottle green, oxblood, navy and charcoal.
const PAINTS: [[f32; 3]; 4] = [[0.022, 0.07, 0.045], [0.12, 0.024, 0.024], [0.022, 0.036, 0.08], [0.03, 0.03, 0.033]];

const DOOR_HEIGHT_M: f32 = 2.3;

mergeable! {
    /// The shop's paint, its fascia's light at night, and the shares of a pixel that are painted and that are the glass of a door.
    pub(super) struct ShopFront {
        paint: V3<L>,
        sign: V3<L>,
        painted: F<L>,
        door_glass: F<L>,
        /// A factor on the wall and glass below the fascia.
        shade: F<L>,
    }
}

impl<L: Lanes> ShopFront<L> {
    #[inline(always)]
    pub fn none(l: L) -> Self {
        Self { paint: l.v3([0.0; 3]), sign: l.v3([0.0; 3]), painted: l.f(0.0), door_glass: l.f(0.0), shade: l.f(1.0) }
    }

    /// In a `curtain` wall, all is dark steel.
    #[inline(always)]
    pub fn new(at: &OnWall<L>, grid: &InGrid<L>, seed: U<L>, curtain: F<L>, visible: F<L>) -> Self {
        let (l, per_x, per_y) = (visible.0, at.per_pixel_x_m, at.per_pixel_y_m);
        let first_bay = (grid.x * (1.0 / BAYS_OF_A_SHOP)).floor() * BAYS_OF_A_SHOP;
        let (bays, luck) = ((grid.bays - first_bay).min(BAYS_OF_A_SHOP), hash(hash(seed + first_bay.truncate())));
        let (x_m, y_m) = ((grid.x - first_bay - bays * 0.5) * grid.bay_m, at.y_m - grid.storey_m * 0.93);
        let (width_m, height_m) = (bays * grid.bay_m - 0.3, grid.storey_m * 0.15);
        let fascia = band(x_m, width_m, per_x) * band(y_m, height_m, per_y);
        let moulding = fascia - band(x_m, width_m - 0.1, per_x) * band(y_m, height_m - 0.1, per_y);
        // Lamps along its top wash down it.
        let wash = (y_m / height_m + 0.5).saturate().squared() * 1.3 + 0.4;

        let below = ((y_m + height_m * 0.5).ramp(-0.9, 0.0) * band(y_m + 1.0, l.f(2.0), per_y)).squared();
        let shade = 1.0 - below * band(x_m, width_m, per_x.min(5.0)) * visible * 0.62;

        // Never the last bay, where it could meet the next shop's.
        let door_bay = first_bay + (luck.field(24, 4) * (1.0 / 16.0) * (bays - 1.0)).floor();
        let (x_m, y_m) = ((grid.x - door_bay - 0.5) * grid.bay_m, at.y_m - DOOR_HEIGHT_M / 2.0);
        // Double doors fill the whole opening.
        let (door_m, sill_m) = (grid.width * grid.bay_m, (1.0 - grid.height) * grid.storey_m * 0.5 + 0.05);
        let door = band(x_m, door_m, per_x) * band(y_m, l.f(DOOR_HEIGHT_M), per_y);
        let leaves = band(x_m, door_m - 0.24, per_x) - band(x_m, l.f(0.16), per_x);
        let pane = leaves * band(y_m - sill_m * 0.5 + 0.06, DOOR_HEIGHT_M - 0.12 - sill_m, per_y);

        let [a, b, c, d] = PAINTS;
        let (first, second) = (luck.field(28, 1), luck.field(29, 1));
        let paint = l.v3(a).mix(l.v3(b), first).mix(l.v3(c).mix(l.v3(d), first), second);
        let paint = paint.mix(l.v3([0.035, 0.037, 0.042]), curtain);
        Self {
            paint: paint * (moulding * 1.2 + 1.0),
            sign: paint * ((fascia - moulding) * wash * visible),
            painted: fascia.max(door - pane) * visible,
            door_glass: pane * visible,
            shade,
        }
    }
}
