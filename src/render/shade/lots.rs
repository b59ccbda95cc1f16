//! A view followed through a grid of lots with a box on each, with every edge filtered by the pixel's width.

use super::color;
use crate::lanes::{Bank, F, Lanes, M, U, V3, hash, mergeable, unit_from_hash};
use crate::render::layout::{TREE_SAMPLES, TYPICAL};
use crate::world::Character;

/// The most boxes that one view is held against.
const CANDIDATES: usize = 5;

/// A lot's numbers along both axes share a word, from this one for the lot at the origin. A word of 0 is no lot.
const ORIGIN: f32 = 32_768.0;

/// A kind of lot.
#[derive(Clone, Copy)]
pub(super) struct Lots {
    pub size_m: [f32; 2],
    /// The least and the most of a lot's side that its box takes.
    pub filled: [f32; 2],
    /// A factor on one of the box's two sides, picked at random.
    pub slim: f32,
    /// The top of each wall that is coloured as roof, since a pitched one shows from the side.
    pub pitch_m: f32,
    /// The lowest box, as a share of the tallest; how much rarer tall ones are, from 0 to 1; and how much
    /// lower some neighbourhoods are.
    pub lowest: f32,
    pub rarity: f32,
    pub patchiness: f32,
    /// The share of the land that is all trees.
    pub parks: f32,
    /// How many the view is followed through.
    pub steps: usize,
}

impl Lots {
    /// About how far the steps take a view.
    pub const fn reach_m(self) -> f32 {
        (self.size_m[0] + self.size_m[1]) * 0.4 * self.steps as f32
    }

    /// The luck of a lot, and the height of its box as a share of the tallest. Higher luck is taller.
    #[inline(always)]
    fn draw<L: Lanes>(self, [x, y]: [U<L>; 2]) -> (U<L>, F<L>) {
        let luck = hash(hash(x) + y);
        let rank = unit_from_hash(luck);
        let rank = if self.rarity > 0.0 { rank * (rank.squared() * self.rarity + (1.0 - self.rarity)) } else { rank };
        let rank = if self.patchiness > 0.0 {
            rank * (1.0 - unit_from_hash(patch([x, y], 3)) * self.patchiness)
        } else {
            rank
        };
        (luck, rank * (1.0 - self.lowest) + self.lowest)
    }
}

/// A view in the axes of the lots. Distances along it count from where it meets the ground.
#[derive(Clone, Copy)]
pub(super) struct Ray<L: Lanes> {
    pub foot_m: [F<L>; 2],
    pub heading: [F<L>; 2],
    per_heading: [F<L>; 2],
    per_fall: F<L>,
    /// Pixels across a box's edge for each metre by which the view misses it: upright edges, then the two level ones.
    sharpness: [F<L>; 3],
}

mergeable! {
    /// Sums over what a pixel shows, by the share of it that each takes.
    pub(super) struct Seen {
        /// In sRGB.
        roofs: V3<L>,
        walls: V3<L>,
        /// The shares that are the two kinds of wall, and roof.
        faces: V3<L>,
        /// The share that is trees.
        leafy: F<L>,
        /// To the walls.
        travel_m: F<L>,
        /// Of the box whose wall shows most.
        luck: U<L>,
    }
}

impl<L: Lanes> Seen<L> {
    #[inline(always)]
    pub fn nothing(l: L) -> Self {
        let black = l.v3([0.0; 3]);
        Self { roofs: black, walls: black, faces: black, leafy: l.f(0.0), travel_m: l.f(0.0), luck: l.u(0) }
    }
}

impl<L: Lanes> Ray<L> {
    #[inline(always)]
    pub fn new(foot: V3<L>, view: V3<L>, axes: [V3<L>; 2], fall: F<L>, pixel_m: F<L>) -> Self {
        let (x, y, per_pixel_m) = (off_zero(view.dot(axes[0])), off_zero(view.dot(axes[1])), 1.0 / pixel_m);
        Self {
            foot_m: [foot.dot(axes[0]), foot.dot(axes[1])],
            heading: [x, y],
            per_heading: [1.0 / x, 1.0 / y],
            per_fall: 1.0 / fall,
            sharpness: [across(x, y) * per_pixel_m, across(x, fall) * per_pixel_m, across(y, fall) * per_pixel_m],
        }
    }

    /// The first lots where the view is no higher than the box, nearest last. It goes from lot to lot, as Amanatides
    /// and Woo 1987 do.
    #[inline(always)]
    fn candidates(&self, lots: Lots, start_m: F<L>) -> [U<L>; CANDIDATES] {
        let l = start_m.0;
        let ([mut lot, mut way], [mut next_m, mut across_m]) = ([[l.u(0); 2]; 2], [self.foot_m; 2]);
        for axis in 0..2 {
            let (size_m, per_heading) = (lots.size_m[axis], self.per_heading[axis]);
            let first = ((self.heading[axis] * start_m + self.foot_m[axis]) * (1.0 / size_m) + 0.5).floor();
            (lot[axis], way[axis]) = ((first + ORIGIN).truncate(), self.way(axis).truncate());
            across_m[axis] = per_heading.abs() * size_m;
            next_m[axis] = (first * size_m - self.foot_m[axis]) * per_heading + across_m[axis] * 0.5;
        }
        let mut found = [l.u(0); CANDIDATES];
        for _ in 0..lots.steps {
            let is_low = next_m[0].min(next_m[1]).gt(start_m * lots.draw(lot).1);
            let is_new = is_low & !is_avenue(lot[0]) & !is_avenue(lot[1]) & found[CANDIDATES - 1].equals(0);
            for index in (1..CANDIDATES).rev() {
                found[index] = is_new.select_word(found[index - 1], found[index]);
            }
            found[0] = is_new.select_word(lot[0] << 16 | lot[1], found[0]);
            let is_x = next_m[0].lt(next_m[1]);
            lot = [lot[0] + is_x.select_word(way[0], 0), lot[1] + is_x.select_word(0, way[1])];
            next_m = [next_m[0] + is_x.keep(across_m[0]), next_m[1] + (!is_x).keep(across_m[1])];
        }
        found
    }

    /// The boxes that the view meets, of which the tallest are `top_m` high.
    #[inline(always)]
    pub fn trace(&self, frame: Bank, lots: Lots, top_m: F<L>, opacity: F<L>) -> Seen<L> {
        let (start_m, mut seen) = (-top_m * self.per_fall, Seen::nothing(top_m.0));
        let [upright, level_x, level_y] = self.sharpness;
        for word in self.candidates(lots, start_m).into_iter().rev() {
            let lot = [word >> 16, word & 0xffff];
            let (luck, height) = lots.draw(lot);
            let sample = ((luck & 0xc000_0000) | hash(luck) >> 2) >> (32 - Character::SAMPLES.ilog2());
            let sample = if lots.parks > 0.0 {
                unit_from_hash(patch(lot, 2)).lt(lots.parks).select_word(0, sample)
            } else {
                sample
            };
            let typical = ((sample << 1) + TYPICAL as u32).load4(frame);
            let [enter_x, leave_x] = self.span(lots, 0, lot, luck);
            let [enter_y, leave_y] = self.span(lots, 1, lot, luck);
            let land = start_m * height;

            let beside = (leave_x - enter_y).min(leave_y - enter_x) * upright;
            let under = ((leave_x - land) * level_x).min((leave_y - land) * level_y);
            let above = -(enter_x * level_x).max(enter_y * level_y);
            let walled = seen.faces.x + seen.faces.y;
            let open = (!word.equals(0)).keep(opacity) * (1.0 - walled - seen.faces.z);
            let hit = (beside + 0.5).saturate() * (under.min(above) + 0.5).saturate() * open;
            let eaves = self.per_fall * lots.pitch_m + land;
            let on_roof = (((eaves - enter_x) * level_x).min((eaves - enter_y) * level_y) + 0.5).saturate() * hit;
            let (on_wall, on_x) = (hit - on_roof, ((enter_x - enter_y) * upright + 0.5).saturate());
            seen = Seen {
                roofs: color::channels(typical[0]) * on_roof + seen.roofs,
                walls: color::channels(typical[1]) * on_wall + seen.walls,
                faces: V3::new(on_wall * on_x, on_wall - on_wall * on_x, on_roof) + seen.faces,
                leafy: sample.float().lt(TREE_SAMPLES as f32).keep(hit) + seen.leafy,
                travel_m: enter_x.max(enter_y) * on_wall + seen.travel_m,
                luck: on_wall.gt(walled).select_word(luck, seen.luck),
            };
        }
        seen
    }

    /// 1 or -1.
    #[inline(always)]
    pub fn way(&self, axis: usize) -> F<L> {
        self.heading[axis].gt(0.0).select(1.0, -1.0)
    }

    /// The metres to where the view enters and leaves a lot's box along one axis.
    #[inline(always)]
    fn span(&self, lots: Lots, axis: usize, lot: [U<L>; 2], luck: U<L>) -> [F<L>; 2] {
        let (first, size_m, [least, most]) = (10 + 8 * axis as u32, lots.size_m[axis], lots.filled);
        let half_m = luck.field(first, 4) * (size_m * (most - least) / 30.0) + size_m * least / 2.0;
        let half_m = half_m * ((luck >> 5) & 1).equals(axis as u32).select(lots.slim, 1.0);
        let shift_m = (size_m * most.max(0.9) / 2.0 - half_m) * (luck.field(first + 4, 4) * (2.0 / 15.0) - 1.0);
        let (per_heading, to_lot_m) =
            (self.per_heading[axis], (lot[axis].float() - ORIGIN) * size_m - self.foot_m[axis]);
        let (to_box_m, stretch) = ((to_lot_m + shift_m) * per_heading, per_heading.abs());
        [to_box_m - half_m * stretch, to_box_m + half_m * stretch]
    }
}

/// The luck of a square of lots, with sides of 2 to this power.
#[inline(always)]
fn patch<L: Lanes>([x, y]: [U<L>; 2], shift: u32) -> U<L> {
    hash((x >> shift << 12) ^ y >> shift)
}

/// One row of lots in eight, unevenly.
#[inline(always)]
fn is_avenue<L: Lanes>(row: U<L>) -> M<L> {
    ((row * 0x9e37_79b9) >> 29).equals(0)
}

#[inline(always)]
fn off_zero<L: Lanes>(value: F<L>) -> F<L> {
    value.gt(0.0).select(value.max(1e-3), value.min(-1e-3))
}

/// How far a view passes from the edge where two planes meet, for each metre between its crossings of them.
#[inline(always)]
fn across<L: Lanes>(a: F<L>, b: F<L>) -> F<L> {
    (a * b).abs() / (a * a + b * b).sqrt()
}
