//! Facades at night: rooms that light up one by one through dusk, and the street's light on the masonry.

use super::Shader;
use super::face::{Face, band};
use super::wall::{InGrid, OnWall};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, U, V3, hash, noise, unit_from_hash, when};

/// The room behind a window.
#[derive(Clone, Copy)]
pub(super) struct Room<L: Lanes> {
    pub luck: U<L>,
    /// How far the pixel can tell it from the next.
    pub distinct: F<L>,
    /// The share of the pixel that is its glass.
    pub glass: F<L>,
}

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn lamps(
        self,
        face: &Face<L>,
        at: &OnWall<L>,
        grid: &InGrid<L>,
        room: Room<L>,
        masonry: V3<L>,
    ) -> V3<L> {
        let (l, lights, building) = (self.l, self.env.lights(), hash(face.seed));
        let office = (face.is(Pattern::Office) | face.is(Pattern::Glass)).keep(1.0);
        let busy = unit_from_hash(building).squared() * 0.26 + 0.08;
        let coolness = office * building.field(12, 2) * 0.17 + 0.2;
        let near = when!(room.distinct.gt(0.0), l.v3([0.0; 3]), {
            // Floors are worked late, or left, in stretches.
            let patch =
                noise(grid.x.floor() * 0.11 + building.field(8, 8), grid.y.floor() * 0.8 + building.field(16, 8));
            let share = (patch * (office * 0.16 + 0.1) + busy).max(0.01).mix(0.7, grid.shop) * lights;
            let luck = hash(room.luck);
            let on = ((share - unit_from_hash(luck)) * 40.0).saturate() * (luck.field(8, 6) * 0.02 + 0.35);
            let dimmed = face.is(Pattern::Glass).select(0.5, 0.95);
            tint(coolness - 0.3 + luck.field(14, 4) * 0.04)
                * (on * dimmed * room.glass * room.distinct * furnishings(grid, luck))
        });
        let shown = when!(room.distinct.lt(1.0), near, {
            let below_eaves = ((at.height_m - at.y_m) * at.per_pixel_y_m).saturate();
            let points = sparkle(grid, face.seed + (face.extent << 12), busy * lights);
            tint(coolness) * (points * below_eaves * (1.0 - room.distinct)) + near
        });
        let from_the_street = lights / (at.y_m.abs() * (at.y_m.abs() * 0.012 + 0.12) + 1.0) * (1.0 - room.glass);
        masonry * l.v3([0.2, 0.13, 0.065]) * from_the_street + shown
    }
}

#[inline(always)]
fn tint<L: Lanes>(coolness: F<L>) -> V3<L> {
    coolness.0.v3([1.0, 0.55, 0.2]).mix(coolness.0.v3([0.85, 0.88, 0.8]), coolness.saturate())
}

/// A factor on a near room's light: a bright ceiling, a blind part way down, and dark furniture.
#[inline(always)]
fn furnishings<L: Lanes>(grid: &InGrid<L>, luck: U<L>) -> F<L> {
    let visible = grid.pixel_y.ramp(0.25, 0.1);
    when!(visible.gt(0.0), luck.0.f(1.0), {
        let (x, y) = (grid.x.fract() - 0.5, (grid.y.fract() - 0.5) / grid.height);

        let per_pixel = grid.per_pixel_y * grid.height;
        let blind = ((y - (0.7 - luck.field(18, 3) * 0.11)) * per_pixel + 0.5).saturate();
        let desk = ((luck.field(21, 2) * 0.05 - 0.32 - y) * per_pixel + 0.5).saturate()
            * band(x + luck.field(23, 3) * 0.07 - 0.25, x.0.f(0.55), grid.per_pixel_x);
        let lamp = band(y - 0.36, x.0.f(0.035), per_pixel) * band(x, x.0.f(0.4), grid.per_pixel_x);
        let inside = (y * 1.1 + 0.85 + lamp * 2.0) * (1.0 - desk * 0.65);
        luck.0.f(1.0).mix(inside.mix(0.62, blind), visible)
    })
}

/// Rooms too small to see, as the points of light that a far town shows. Each square of rooms, a few pixels wide, has
/// one point or none, and fades into the next larger square with distance.
#[inline(always)]
fn sparkle<L: Lanes>(grid: &InGrid<L>, seed: U<L>, share: F<L>) -> F<L> {
    let least = grid.pixel_x.max(grid.pixel_y) * 1.7;
    let (mut per_side, mut sum) = (least.per_power_of_two(), share.0.f(0.0));
    let coarser = least * per_side - 1.0;
    for weight in [1.0 - coarser, coarser] {
        per_side = per_side * 0.5;
        let (x, y) = (grid.x * per_side, grid.y * per_side);
        let luck = hash(hash(seed + per_side.bits() + x.floor().truncate()) + y.floor().truncate());
        let across = band(x.fract() - 0.5, grid.pixel_x * per_side * 1.2, grid.per_pixel_x / per_side);
        let up = band(y.fract() - 0.5, grid.pixel_y * per_side * 1.2, grid.per_pixel_y / per_side);
        let on = ((share * 2.0 - unit_from_hash(luck)) * 40.0).saturate() * (luck.field(8, 4).squared() * 0.006 + 0.3);
        sum = across * up * on * weight + sum;
    }
    share * 0.025 + sum
}
