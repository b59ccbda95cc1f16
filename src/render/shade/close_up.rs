//! Facades close up: joinery, shop fronts, and the rooms behind the glass.

use super::face::{Face, band};
use super::interior::Interior;
use super::rooms::room_luck;
use super::shops::ShopFront;
use super::wall::{InGrid, OnWall, has_shops};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, U, V3, hash, mergeable, unit_from_hash, when};

/// None of it shows in a pixel this wide.
pub(super) const CLOSE_UP_M: f32 = 0.3;

/// How far glass lies behind the face of a masonry wall.
const REVEAL_M: f32 = 0.22;
/// How well a curtain wall's panels mirror, beside its glass.
const PANEL_MIRROR: f32 = 0.12;

mergeable! {
    /// Shares of a pixel that are glass and frame, and a factor on the masonry around them.
    pub(super) struct Opening {
        glass: F<L>,
        frame: F<L>,
        relief: F<L>,
    }
}

mergeable! {
    /// What a pixel of a facade is made of.
    pub(super) struct Pane {
        /// The albedo of all that is not glass.
        masonry: V3<L>,
        /// The shares that are glass, and that mirror.
        glass: F<L>,
        mirror: F<L>,
        /// The daylight that comes back from the room, and a factor on its lamps at night.
        inside: F<L>,
        shining: F<L>,
        /// A factor on both, and the light of a shop's sign at night.
        color: V3<L>,
        sign: V3<L>,
    }
}

impl<L: Lanes> Pane<L> {
    /// With no shop front, and no room to be seen. A curtain wall's panels are darker than masonry, and mirror a little.
    #[inline(always)]
    pub fn plain(opening: Opening<L>, albedo: V3<L>, curtain: F<L>, shining: F<L>) -> Self {
        let (masonry, glass) = (albedo * (opening.relief * (1.0 - curtain * 0.52)), opening.glass);
        let (inside, color, sign) = (curtain.0.f(0.0), curtain.0.v3([1.0; 3]), curtain.0.v3([0.0; 3]));
        Self { masonry, glass, mirror: glass.max(curtain * PANEL_MIRROR), inside, shining, color, sign }
    }
}

/// `far` is the opening with none of this detail.
#[inline(always)]
pub(super) fn close_up<L: Lanes>(
    pixel_m: F<L>,
    face: &Face<L>,
    at: &OnWall<L>,
    grid: &InGrid<L>,
    seed: U<L>,
    far: Opening<L>,
    albedo: V3<L>,
) -> Pane<L> {
    let (l, curtain) = (pixel_m.0, face.is(Pattern::Glass).keep(1.0));
    let nearness = pixel_m.ramp(0.22, 0.1) * (1.0 - curtain) * at.below_eaves();
    let opening = when!(nearness.gt(0.0), far, joinery(at, grid, far, nearness));

    let shopping = (has_shops(face) & grid.y.lt(1.2) & grid.y.gt(-0.2)).keep(pixel_m.ramp(CLOSE_UP_M, 0.15));
    let front = when!(shopping.gt(0.0), ShopFront::none(l), ShopFront::new(at, grid, seed, curtain, shopping));
    let glass = opening.glass.max(front.door_glass) * (1.0 - front.painted);
    let masonry = Pane::plain(opening, albedo, curtain, glass).masonry.mix(l.v3([0.55, 0.54, 0.5]), opening.frame);
    // Close up, a curtain wall's frame is bare metal, which parts the wall from what it mirrors.
    let metal = curtain * pixel_m.ramp(CLOSE_UP_M, 0.1);
    let above_plinth = ((at.y_m - grid.storey_m * (0.5 - grid.height * 0.5)) * at.per_pixel_y_m + 0.5).saturate();
    let masonry = masonry + l.v3([0.42; 3]) * (metal * (above_plinth * 0.8 + 0.2));
    // Its panels have joints, and no two are quite alike.
    let masonry = when!(metal.gt(0.0), masonry, {
        let joints = band((grid.x + 0.5).fract() - 0.5, 0.03 / grid.bay_m, grid.per_pixel_x).max(band(
            (grid.y + 0.5).fract() - 0.5,
            0.04 / grid.storey_m,
            grid.per_pixel_y,
        ));
        let own = unit_from_hash(hash(room_luck(seed, grid.x.floor(), grid.y.floor()))) * grid.pixel_x.ramp(0.3, 0.1);
        masonry * (1.0 - (joints * 0.6 + own * 0.14) * metal)
    });

    let seen = glass.gt(0.0).keep(grid.pixel_x.max(grid.pixel_y * 2.0).ramp(0.2, 0.07) * pixel_m.ramp(CLOSE_UP_M, 0.2));
    let bays = grid.bays_of_a_room(face);
    let open_plan = bays.gt(1.0).keep(1.0);
    let room = when!(seen.gt(0.0), Interior::unseen(l), Interior::new(at, grid, bays, seed, seen));
    Pane {
        masonry: (masonry * front.shade).mix(front.paint, front.painted),
        glass,
        mirror: glass.max((curtain - metal) * (1.0 - front.painted) * PANEL_MIRROR) * front.shade,
        // Offices and shops keep their lamps on all day. A curtain wall's coating hides most of that.
        inside: (room.tone.squared() * (open_plan * 0.07 + grid.shop * 0.15 + 0.05) + room.lamp * open_plan)
            * seen
            * glass
            * (1.0 - curtain * (1.0 - grid.shop) * 0.82),
        // A near room is dimmed, or the tone map's shoulder would flatten it.
        shining: (room.tone.squared() * (1.0 - seen * 0.45) + room.lamp * 2.5) * glass * (1.0 - front.painted),
        color: room.color,
        sign: front.sign,
    }
}

/// A window close up: set back in its reveal, with a frame, glazing bars, a sill and a string course.
#[inline(always)]
pub(super) fn joinery<L: Lanes>(at: &OnWall<L>, grid: &InGrid<L>, far: Opening<L>, nearness: F<L>) -> Opening<L> {
    let l = nearness.0;
    let (per_x, per_y) = (at.per_pixel_x_m, at.per_pixel_y_m);
    let (x_m, y_m) = ((grid.x.fract() - 0.5) * grid.bay_m, (grid.y.fract() - 0.5) * grid.storey_m);
    let (width_m, height_m) = (grid.width * grid.bay_m, grid.height * grid.storey_m);
    // Where the view meets the glass, behind the wall's face.
    let inner_x_m = x_m + at.view_x * at.per_facing.min(3.0) * REVEAL_M;
    let inner_y_m = y_m + at.view_y * at.per_facing.min(3.0) * REVEAL_M;
    let crisp = grid.pixel_x.max(grid.pixel_y).ramp(0.36, 0.15) * nearness;
    let sash = band(inner_x_m, width_m, per_x) * band(inner_y_m, height_m, per_y);
    let panes = (band(inner_x_m, width_m - 0.12, per_x) - band(inner_x_m, l.f(0.06), per_x))
        * (band(inner_y_m, height_m - 0.12, per_y) - band(inner_y_m - height_m * 0.22, l.f(0.05), per_y));
    let under_window = band(x_m, width_m + 0.2, per_x) * (1.0 - grid.shop);
    let sill = band(y_m + height_m * 0.5 + 0.05, l.f(0.1), per_y) * 0.3
        - band(y_m + height_m * 0.5 + 0.14, l.f(0.08), per_y) * 0.4;
    // A sill hides the sky from the wall below it.
    let below_sill_m = y_m + height_m * 0.5 + 0.1;
    let sill = sill - below_sill_m.ramp(-0.55, 0.0).squared() * band(below_sill_m + 0.3, l.f(0.6), per_y) * 0.36;
    let course = band(y_m.abs() - grid.storey_m * 0.5, l.f(0.06), per_y) * 0.16;
    let glass = far.glass * l.f(1.0).mix(panes.saturate().min(sash), crisp);
    let framed = far.glass * sash * crisp - glass * crisp;
    Opening {
        glass,
        frame: (framed.max(0.0) / (1.0 - glass).max(0.01)).min(1.0) * (1.0 - grid.shop),
        relief: far.relief
            * ((sill * under_window - course - far.glass * (grid.shop * sash * 0.35 + 0.55)) * crisp + 1.0),
    }
}
