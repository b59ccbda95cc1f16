//! Facades at night: rooms that light up one by one through dusk.

use super::face::{Face, band};
use super::wall::{InGrid, OnWall, in_grid, on_wall};
use super::{Point, Shader};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, Scalar, U, V3, hash, unit_from_hash, when};
use crate::render::layout::RECORD_WORDS;

/// Rooms are drawn one by one while a pixel spans up to this many, and are all points of light by the second.
const ROOMS_IN_A_PIXEL: [f32; 2] = [1.3, 2.1];

#[inline(always)]
pub(super) fn room_luck<L: Lanes>(seed: U<L>, bay: F<L>, storey: F<L>) -> U<L> {
    hash(seed + bay.truncate() + (storey.truncate() << 9))
}

/// The glass that is lit in each bay of the wall with this record, in square metres, once night has fallen.
/// Its storeys go on below its base for the share `sunk` of its height, or come up short if that is negative.
pub fn lit_bays(record: [u32; RECORD_WORDS], sunk: f32) -> Vec<f32> {
    let (l, [.., normal, extent, finish, counts, id]) = (Scalar, record.map(|word| Scalar.u(word)));
    let face = Face::new(l.v3([0.0; 3]), normal, [extent, finish, counts, id]);
    // It is seen square on, with pixels much smaller than a window.
    let point = Point {
        position: face.offset,
        view: face.normal,
        distance_m: l.f(1.0),
        pixel_m: l.f(0.3),
        up: l.v3([0.0, 1.0, 0.0]),
    };
    let whole = on_wall(&point, &face);
    let [.., bays, storeys] = counts.1.to_le_bytes().map(i16::from);
    let lowest = (0.3 - f32::from(storeys) * sunk) as i16;
    let window_m2 = |bay: i16, storey: i16| {
        let [x, y] = [(bay, bays), (storey, storeys)].map(|(index, count)| (f32::from(index) + 0.5) / f32::from(count));
        let grid = in_grid(&face, &OnWall { x_m: whole.length_m * x, y_m: whole.height_m * y, ..whole });
        let light = lit_windows(&face, &grid, face.wall_seed(), l.f(1.0))[0];
        (light * grid.width * grid.bay_m * grid.height * grid.storey_m).1
    };
    (0..bays).map(|bay| (lowest..storeys).map(|storey| window_m2(bay, storey)).sum()).collect()
}

/// 1 for an office, and the share of the rooms that are lit at night.
#[inline(always)]
fn occupancy<L: Lanes>(face: &Face<L>) -> [F<L>; 2] {
    let office = (face.is(Pattern::Office) | face.is(Pattern::Glass)).keep(1.0);
    [office, unit_from_hash(hash(face.seed)).squared() * 0.28 + 0.1]
}

impl<L: Lanes> Shader<'_, L> {
    /// `shining` is a factor on a lit window, for its frame and for what is seen through it.
    #[inline(always)]
    pub(super) fn lamps(self, face: &Face<L>, at: &OnWall<L>, grid: &InGrid<L>, seed: U<L>, shining: F<L>) -> V3<L> {
        let (l, lights, [office, busy]) = (self.l, self.env.lights(), occupancy(face));
        let coolness = office * hash(face.seed).field(12, 2) * 0.17 + 0.2;
        let distinct = grid.pixel_x.max(grid.pixel_y).ramp(ROOMS_IN_A_PIXEL[1], ROOMS_IN_A_PIXEL[0]);
        let near = when!(distinct.gt(0.0), l.v3([0.0; 3]), {
            let [light, cooler] = lit_windows(face, grid, seed, lights);
            let dimmed = face.is(Pattern::Glass).select(0.7, 1.25).max(grid.shop * grid.pixel_y.ramp(0.2, 0.05) * 1.6);
            tint(coolness + cooler) * (light * dimmed * shining * distinct)
        });
        when!(distinct.lt(1.0), near, {
            tint(coolness)
                * (sparkle([grid.x, grid.y], [grid.pixel_x, grid.pixel_y], seed, busy * lights)
                    * at.below_eaves()
                    * (1.0 - distinct)
                    * (1.0 - office * 0.4))
                + near
        })
    }
}

#[inline(always)]
fn tint<L: Lanes>(coolness: F<L>) -> V3<L> {
    coolness.0.v3([1.0, 0.55, 0.2]).mix(coolness.0.v3([0.85, 0.88, 0.8]), coolness.saturate())
}

/// The light of the four windows about a pixel, and how much cooler it is than their building's.
#[inline(always)]
fn lit_windows<L: Lanes>(face: &Face<L>, grid: &InGrid<L>, seed: U<L>, lights: F<L>) -> [F<L>; 2] {
    let ([office, busy], bays) = (occupancy(face), grid.bays_of_a_room(face));
    // Floors are worked late, or left, in stretches, which differ from the share that is lit by up to so many times it.
    let (share, patchiness) = (busy.mix(0.6, grid.shop) * lights, (office * 0.7 + 0.6) * (1.0 - grid.shop));
    let (l, x, y) = (share.0, grid.x - 0.5, grid.y - 0.5);
    let (per_x, per_y) =
        (grid.per_pixel_x.max(1.0 / ROOMS_IN_A_PIXEL[0]), grid.per_pixel_y.max(1.0 / ROOMS_IN_A_PIXEL[0]));
    let (mut light, mut cooler, mut covered) = (l.f(0.0), l.f(0.0), l.f(0.0));
    // A shop that has closed leaves a lamp on.
    let least = grid.shop * grid.pixel_y.ramp(0.2, 0.05) * share * 0.4;
    // From afar, what shows of a wall of glass is its ceilings and the gaps in its blinds.
    let far = grid.pixel_y.ramp(0.04, 0.12) * (1.0 - grid.shop);
    let (width, height) = (grid.width.min(1.0 - far * 0.28), grid.height.min(1.0 - far * 0.44));
    for storey in [y.floor(), y.floor() + 1.0] {
        let (up, floor) = (band(y - storey, height, per_y), hash(hash(seed + storey.truncate())));
        for bay in [x.floor(), x.floor() + 1.0] {
            let room = ((bay + 0.5) / bays).floor();
            let stretch = hash(floor + (((room * bays).truncate() + (floor >> 29) + 8) >> 3));
            let share = share * ((unit_from_hash(hash(stretch)) * 2.0 - 1.0) * patchiness + 1.0);
            let luck = hash(room_luck(seed, room, storey));
            let seen = ((share - unit_from_hash(luck)) * 40.0).max(least).saturate() * band(x - bay, width, per_x) * up;
            let shining = seen * (luck.field(8, 6) * 0.02 + 0.35);
            (light, covered) = (light + shining, covered + seen);
            cooler = shining * (luck.field(14, 4) * 0.04 - 0.3) + cooler;
        }
    }
    // The tone map lifts dim pixels, so a window that lay across several would swell and throb as it moved.
    [light * (covered * 0.6 + 0.4), cooler / light.max(1e-6)]
}

/// Rooms too small to see, as the points of light that a far town shows.
#[inline(always)]
pub(super) fn sparkle<L: Lanes>(at: [F<L>; 2], pixel: [F<L>; 2], seed: U<L>, share: F<L>) -> F<L> {
    points(at, pixel, [share.0.f(1.0), share.0.f(0.0)], seed, share)
}

/// Each square, a few pixels wide, has one point or none, and fades into the next larger square with distance.
/// The pixel's sides are turned from the squares' by an angle with this cosine and sine.
#[inline(always)]
pub(super) fn points<L: Lanes>(
    [x, y]: [F<L>; 2],
    [pixel_x, pixel_y]: [F<L>; 2],
    [cos, sin]: [F<L>; 2],
    seed: U<L>,
    share: F<L>,
) -> F<L> {
    let least = pixel_x.max(pixel_y) * 1.7;
    let (mut per_side, mut sum) = (least.per_power_of_two(), share.0.f(0.0));
    let coarser = least * per_side - 1.0;
    for weight in [1.0 - coarser, coarser] {
        per_side = per_side * 0.5;
        let (x, y) = (x * per_side, y * per_side);
        let luck = hash(hash(seed + per_side.bits() + x.floor().truncate()) + y.floor().truncate());
        let (x, y) = (x.fract() - 0.5, y.fract() - 0.5);
        let across = band(x * cos + y * sin, pixel_x * per_side * 1.2, 1.0 / (pixel_x * per_side));
        let up = band(y * cos - x * sin, pixel_y * per_side * 1.2, 1.0 / (pixel_y * per_side));
        let on = ((share * 2.0 - unit_from_hash(luck)) * 40.0).saturate() * (luck.field(8, 4).squared() * 0.008 + 0.3);
        sum = across * up * on * weight + sum;
    }
    share * 0.025 + sum
}
