//! Facades: storeys, windows, shop fronts and curtain walls, by day and lit at night.

use super::face::{Face, band, stripes};
use super::light::fresnel_schlick;
use super::{Material, Point, Shader};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, U, V3, hash, mergeable, noise, unit_from_hash, when};
use crate::render::layout::WALL_STEPS_PER_M;

/// How far glass lies behind the face of a masonry wall.
const REVEAL_M: f32 = 0.16;

/// A point on a wall: metres from its bottom left corner, and a pixel's extent each way.
#[derive(Clone, Copy)]
struct OnWall<L: Lanes> {
    x_m: F<L>,
    y_m: F<L>,
    pixel_x_m: F<L>,
    pixel_y_m: F<L>,
    along: V3<L>,
    per_facing: F<L>,
    height_m: F<L>,
}

/// The same in bays and storeys, with the size of the window there.
#[derive(Clone, Copy)]
struct InGrid<L: Lanes> {
    x: F<L>,
    y: F<L>,
    pixel_x: F<L>,
    pixel_y: F<L>,
    bay_m: F<L>,
    storey_m: F<L>,
    width: F<L>,
    height: F<L>,
    /// 1 on a ground floor of shops.
    shop: F<L>,
}

mergeable! {
    /// Shares of a pixel that are glass and frame, and a factor on the masonry around them.
    struct Opening {
        glass: F<L>,
        frame: F<L>,
        relief: F<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn wall(self, point: &Point<L>, record: U<L>) -> Material<L> {
        let face = self.face(point, record);
        let y_m = face.offset.dot(point.up);
        let skyline_tan = face.skyline_tan(y_m);
        let skyline_sin = skyline_tan / (skyline_tan.squared() + 1.0).sqrt();
        let mut plain = Material::matte(face.albedo(), face.normal, self.l.f(0.8));
        plain.shadow_lift = self.l.f(0.5);
        when!(self.detailed(), plain, {
            let (along, per_facing) = (point.up.cross(face.normal), point.per_facing(face.normal));
            let at = OnWall {
                x_m: face.offset.dot(along),
                y_m,
                pixel_x_m: point.pixel_along_m(along, per_facing),
                pixel_y_m: point.pixel_along_m(point.up, per_facing),
                along,
                per_facing,
                height_m: face.extent.field(16, 16) * (1.0 / WALL_STEPS_PER_M),
            };
            let openness = (1.0 - skyline_sin * 0.85) * (y_m.ramp(-1.0, 5.0) * 0.25 + 0.75);
            let masonry = Material { albedo: plain.albedo * weathering(&face, &at), openness, ..plain };
            when!(!(face.counts >> 24).equals(0), masonry, self.windows(point, &face, &at, masonry, skyline_sin))
        })
    }

    #[inline(always)]
    fn windows(
        self,
        point: &Point<L>,
        face: &Face<L>,
        at: &OnWall<L>,
        wall: Material<L>,
        skyline_sin: F<L>,
    ) -> Material<L> {
        let grid = in_grid(face, at);
        let curtain = face.is(Pattern::Glass).select(1.0, 0.0);
        // Storeys go on below the base, so that a house on a cliff does not stand on a blank plinth.
        let below_eaves = ((at.height_m - at.y_m) / at.pixel_y_m + 0.5).saturate();
        let across = stripes(grid.x, grid.width, grid.pixel_x);
        let glass = across * stripes(grid.y, grid.height, grid.pixel_y) * below_eaves;
        let mut opening = Opening { glass, frame: self.l.f(0.0), relief: 1.0 - grid.shop * 0.22 };
        let nearness = point.pixel_m.ramp(0.22, 0.1) * (1.0 - curtain) * below_eaves;
        opening = when!(nearness.gt(0.0), opening, joinery(point, at, &grid, opening, nearness));

        // No two rooms are alike, as far as the pixel can tell them apart.
        let room =
            hash(hash(face.seed + (face.extent << 12)) + grid.x.floor().truncate() + (grid.y.floor().truncate() << 9));
        let distinct = grid.pixel_x.max(grid.pixel_y).ramp(0.9, 0.4);
        let luck = unit_from_hash(room);
        let blind = self.l.f(0.25).mix(luck.squared() * luck, distinct);
        let interior = (self.l.v3([0.012, 0.016, 0.022]) + self.l.v3([0.13, 0.12, 0.10]) * blind)
            .mix(wall.albedo * (blind * 0.25 + 0.14), curtain);
        let masonry =
            (wall.albedo * (opening.relief - curtain * 0.25)).mix(self.l.v3([0.55, 0.54, 0.5]), opening.frame);

        // Panes are never quite flush, which is what makes a glass tower glitter.
        let warp = (luck - 0.5) * distinct * 0.05;
        let reflected = point.reflected(wall.normal) + point.up * warp;
        let towards_eye = 1.0 / at.per_facing;
        let coating = self.l.v3([0.07, 0.08, 0.095]) + (wall.albedo * 0.75 + self.l.v3([0.07; 3])) * curtain;
        let fresnel =
            coating.mix(self.l.v3([1.0; 3]), fresnel_schlick(towards_eye)) * opening.glass.max(curtain * 0.35);
        let neighbours = when!(curtain.gt(0.0), curtain, {
            let (x_m, y_m) = (at.x_m + reflected.dot(at.along) * at.per_facing.min(3.0) * 40.0, at.y_m + warp * 60.0);
            noise(x_m * 0.045 + face.seed.field(0, 8), y_m * 0.014) * at.pixel_x_m.ramp(14.0, 5.0)
        });
        let glow = self.in_glass(reflected.dot(point.up), reflected.dot(self.env.sunward()), skyline_sin, neighbours)
            * fresnel;
        Material {
            albedo: masonry.mix(interior, opening.glass),
            glow: when!(
                self.env.lights().gt(0.0),
                glow,
                glow + self.lamps(face, at, &grid, room, distinct, opening.glass, masonry)
            ),
            glint: self.highlight(point, wall.normal + point.up * (warp * 0.5), towards_eye, self.l.f(0.06))
                * fresnel.y,
            ..wall
        }
    }

    /// What a window mirrors: the sky above the skyline, and the town below it, lighter and darker by `neighbours`.
    #[inline(always)]
    fn in_glass(self, rise: F<L>, sunward: F<L>, skyline_sin: F<L>, neighbours: F<L>) -> V3<L> {
        let env = self.env;
        let low = env.low_away().mix(env.low_sunward(), (sunward * 0.5 + 0.5).squared().squared());
        let sky = low.mix(env.high_sky(), rise.ramp(0.05, 0.6));
        let town = (env.bounce() * (skyline_sin * 0.7 + 0.6) + env.sky_beside() * 0.35) * (neighbours * 0.8 + 1.0);
        town.mix(sky, (rise - skyline_sin + neighbours * 0.2).ramp(-0.6, 0.05).squared())
    }

    /// Rooms light up one by one through dusk. Far off they merge into patches, and then into a glow.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn lamps(
        self,
        face: &Face<L>,
        at: &OnWall<L>,
        grid: &InGrid<L>,
        room: U<L>,
        distinct: F<L>,
        glass: F<L>,
        masonry: V3<L>,
    ) -> V3<L> {
        let building = hash(face.seed);
        let office = (face.is(Pattern::Office) | face.is(Pattern::Glass)).select(1.0, 0.0);
        // A room that can be told apart is lit or dark as a whole.
        let (x, y) = (grid.x.mix(grid.x.floor() + 0.5, distinct), grid.y.mix(grid.y.floor() + 0.5, distinct));
        let patch = noise(x * 0.11 + building.field(8, 8), y * 0.8 + building.field(16, 8));
        let patchy = (grid.pixel_x * 0.11).max(grid.pixel_y * 0.8).ramp(1.2, 0.5);
        let busy = unit_from_hash(building).squared() * 0.26 + 0.08 + patch * patchy * (office * 0.16 + 0.1);
        let share = busy.max(0.01).mix(0.7, grid.shop) * self.env.lights();
        let again = hash(room);
        let on = ((share - unit_from_hash(again)) * 40.0).saturate() * (again.field(8, 6) * 0.02 + 0.35);
        let coolness = office * building.field(12, 2) * 0.17 + (again.field(14, 4) * 0.04 - 0.3) * distinct + 0.2;
        let tint = self.l.v3([1.0, 0.52, 0.18]).mix(self.l.v3([0.85, 0.88, 0.8]), coolness.saturate());
        // Ceilings are the brightest part of a room seen from outside.
        let ceiling = (grid.y.fract() - 0.5) * grid.pixel_y.ramp(0.25, 0.1) * 1.3 + 1.0;
        let from_the_street = self.l.v3([0.5, 0.29, 0.12])
            * (self.env.lights() / (at.y_m.abs() * 0.1 + (at.y_m * 0.06).squared() + 1.0) * 0.6);
        tint * ((share * 0.7).mix(on, distinct) * glass * ceiling * face.is(Pattern::Glass).select(0.45, 0.95))
            + masonry * from_the_street * (1.0 - glass)
    }
}

/// Stains, and the cornice under the eaves.
#[inline(always)]
fn weathering<L: Lanes>(face: &Face<L>, at: &OnWall<L>) -> F<L> {
    let l = at.x_m.0;
    let visible = at.pixel_x_m.ramp(0.8, 0.3);
    let stains = when!(visible.gt(0.0), l.f(0.0), {
        let broad = noise(at.x_m * 0.45 + face.seed.field(0, 8), at.y_m * 0.14) * visible * 0.07;
        let gritty = at.pixel_x_m.max(at.pixel_y_m).ramp(0.07, 0.025);
        when!(gritty.gt(0.0), broad, broad + noise(at.x_m * 5.0, at.y_m * 13.0) * gritty * 0.06)
    });
    let (below_eaves_m, per_pixel) = (at.height_m - at.y_m, 1.0 / at.pixel_y_m);
    let cornice =
        band(below_eaves_m - 0.15, l.f(0.3), per_pixel) * 0.16 - band(below_eaves_m - 0.4, l.f(0.2), per_pixel) * 0.35;
    let plinth = band(at.y_m, l.f(1.1), per_pixel);
    (stains + cornice + 1.0) * (1.0 - plinth * 0.3)
}

#[inline(always)]
fn in_grid<L: Lanes>(face: &Face<L>, at: &OnWall<L>) -> InGrid<L> {
    let bay_m = face.extent.field(0, 16) / (face.counts.field(16, 8).max(1.0) * WALL_STEPS_PER_M);
    let storey_m = at.height_m / face.counts.field(24, 8).max(1.0);
    let (per_bay_m, per_storey_m) = (1.0 / bay_m, 1.0 / storey_m);
    let (y, pixel_y) = (at.y_m * per_storey_m, at.pixel_y_m * per_storey_m);
    let has_shops = face.is(Pattern::Flats) | face.is(Pattern::Office) | face.is(Pattern::Glass);
    let shop = has_shops.select(band(y - 0.5, y.0.f(1.0), 1.0 / pixel_y), 0.0);
    InGrid {
        x: at.x_m * per_bay_m,
        y,
        pixel_x: at.pixel_x_m * per_bay_m,
        pixel_y,
        bay_m,
        storey_m,
        width: (face.finish.field(24, 4) * (1.0 / 15.0)).max(shop * 0.76),
        height: (face.finish.field(28, 4) * (1.0 / 15.0)).max(shop * 0.7),
        shop,
    }
}

/// A window close up: set back in its reveal, with a frame, glazing bars, a sill and a string course.
#[inline(always)]
fn joinery<L: Lanes>(
    point: &Point<L>,
    at: &OnWall<L>,
    grid: &InGrid<L>,
    far: Opening<L>,
    nearness: F<L>,
) -> Opening<L> {
    let l = nearness.0;
    let (per_x, per_y) = (1.0 / at.pixel_x_m, 1.0 / at.pixel_y_m);
    let (x_m, y_m) = ((grid.x.fract() - 0.5) * grid.bay_m, (grid.y.fract() - 0.5) * grid.storey_m);
    let (width_m, height_m) = (grid.width * grid.bay_m, grid.height * grid.storey_m);
    // Where the view meets the glass, behind the wall's face.
    let inner_x_m = x_m + point.view.dot(at.along) * at.per_facing.min(3.0) * REVEAL_M;
    let inner_y_m = y_m + point.view.dot(point.up) * at.per_facing.min(3.0) * REVEAL_M;
    let crisp = grid.pixel_x.max(grid.pixel_y).ramp(0.36, 0.15) * nearness;
    let sash = band(inner_x_m, width_m, per_x) * band(inner_y_m, height_m, per_y);
    let panes = (band(inner_x_m, width_m - 0.12, per_x) - band(inner_x_m, l.f(0.06), per_x))
        * (band(inner_y_m, height_m - 0.12, per_y) - band(inner_y_m - height_m * 0.22, l.f(0.05), per_y));
    let under_window = band(x_m, width_m + 0.2, per_x);
    let sill = band(y_m + height_m * 0.5 + 0.05, l.f(0.1), per_y) * 0.3
        - band(y_m + height_m * 0.5 + 0.14, l.f(0.08), per_y) * 0.4;
    let course = band(y_m.abs() - grid.storey_m * 0.5, l.f(0.06), per_y) * 0.16;
    let glass = far.glass * l.f(1.0).mix(panes.saturate().min(sash), crisp);
    let framed = far.glass * sash * crisp - glass * crisp;
    Opening {
        glass,
        frame: (framed.max(0.0) / (1.0 - glass).max(0.01)).min(1.0) * (1.0 - grid.shop),
        relief: far.relief
            * ((sill * under_window - course - far.glass * (grid.shop * sash * 0.45 + 0.42)) * crisp + 1.0),
    }
}
