//! Facades: storeys, windows, shop fronts and curtain walls.

use super::close_up::{CLOSE_UP_M, Opening, Pane, close_up};
use super::face::{Face, band, stripes};
use super::light::fresnel_schlick;
use super::masonry::{COURSES_M, courses};
use super::rooms::room_luck;
use super::{Material, Point, Shader};
use crate::city::Pattern;
use crate::lanes::{F, Lanes, M, U, V3, mergeable, noise, unit_from_hash, when};

pub(super) const BAYS_OF_A_SHOP: f32 = 3.0;

/// A taller wall may have floors of machinery.
const TOWER_M: f32 = 90.0;

const FAR_WINDOWS_MEAN: f32 = 0.35;

/// A point on a wall: metres from its bottom left corner, and a pixel's extent each way.
#[derive(Clone, Copy)]
pub(super) struct OnWall<L: Lanes> {
    pub x_m: F<L>,
    pub y_m: F<L>,
    pub pixel_x_m: F<L>,
    pub pixel_y_m: F<L>,
    pub per_pixel_x_m: F<L>,
    pub per_pixel_y_m: F<L>,
    /// The view's parts along the wall and up it, and the cosine at which it meets it.
    pub view_x: F<L>,
    pub view_y: F<L>,
    pub facing: F<L>,
    pub per_facing: F<L>,
    pub length_m: F<L>,
    pub height_m: F<L>,
}

impl<L: Lanes> OnWall<L> {
    /// As a share of the pixel.
    #[inline(always)]
    pub fn below_eaves(&self) -> F<L> {
        ((self.height_m - self.y_m) * self.per_pixel_y_m + 0.5).saturate()
    }
}

/// The same in bays and storeys, with the size of the window there.
#[derive(Clone, Copy)]
pub(super) struct InGrid<L: Lanes> {
    pub x: F<L>,
    pub y: F<L>,
    pub pixel_x: F<L>,
    pub pixel_y: F<L>,
    pub per_pixel_x: F<L>,
    pub per_pixel_y: F<L>,
    pub bays: F<L>,
    pub bay_m: F<L>,
    pub storey_m: F<L>,
    pub width: F<L>,
    pub height: F<L>,
    /// 1 on a ground floor of shops.
    pub shop: F<L>,
}

impl<L: Lanes> InGrid<L> {
    /// The share of the pixel that is window.
    #[inline(always)]
    pub fn panes(&self) -> F<L> {
        stripes(self.x, self.width, self.pixel_x, self.per_pixel_x)
            * stripes(self.y, self.height, self.pixel_y, self.per_pixel_y)
    }

    /// Shops, and offices behind curtain walls, are open plan.
    #[inline(always)]
    pub fn bays_of_a_room(&self, face: &Face<L>) -> F<L> {
        (face.is(Pattern::Glass) | self.shop.gt(0.5)).select(BAYS_OF_A_SHOP, 1.0)
    }
}

mergeable! {
    /// The parts of a material that windows change.
    struct Glazed {
        albedo: V3<L>,
        glow: V3<L>,
        glint: F<L>,
        openness: F<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn wall(self, point: &Point<L>, record: U<L>) -> Material<L> {
        let (l, face) = (self.l, self.face(point, record));
        let tiny = tininess(&face, point.pixel_m);
        let plain = Glazed { albedo: face.albedo(), glow: l.v3([0.0; 3]), glint: l.f(0.0), openness: l.f(0.8) };
        let Glazed { albedo, glow, glint, openness } = when!(self.detailed(), plain, {
            let at = on_wall(point, &face);
            let rise_m = (face.blocker_height_m() - at.y_m).max(0.0);
            let skyline_sin = rise_m / (rise_m * rise_m + face.blocker_distance_m().squared()).max(1e-6).sqrt();
            // With no sun, a town would merge into one tone. Walls part from flat roofs by being darker.
            let openness = (1.0 - skyline_sin * 0.92)
                * ((at.y_m.ramp(-1.0, 11.0) - 1.0) * 0.6 + 1.0)
                * (1.0 - point.pixel_m.ramp(0.4, 1.2) * 0.3 + self.far_wall_lift(point));
            let masonry = Glazed { albedo: plain.albedo * weathering(&face, &at), openness, ..plain };
            let lamplight =
                when!(self.env.lights().gt(0.0) & !face.is(Pattern::Unlit), plain.glow, self.lamplight_on(&face, &at));
            let blank = Glazed {
                glow: masonry.albedo.mix(l.v3([0.3; 3]), l.f(0.4)) * lamplight * (1.0 - tiny * 0.85)
                    + self.lantern(&face) * (at.length_m.ramp(6.0, 2.5) * 7.0 + 1.0),
                ..masonry
            };
            when!(!(face.counts >> 24).equals(0), blank, {
                self.windows(point, &face, &at, Glazed { glow: lamplight, ..masonry }, skyline_sin)
            })
        });
        // Light falls off down a street's walls, which a draft leaves even.
        let fill = (face.offset.dot(point.up).ramp(0.0, 28.0) * 0.9 - 0.55) * self.env.detailed() + 1.0;
        let material =
            Material { glow, glint, fill, shadow_lift: l.f(0.5), ..Material::matte(albedo, face.normal, openness) };
        when!(tiny.gt(0.0), material, {
            Material {
                albedo: albedo.mix(face.albedo() * 0.88, tiny),
                normal: face.normal.mix(point.up, tiny),
                openness: openness.mix(0.8, tiny),
                shadow_reach_m: tiny * 4.0,
                ..material
            }
        })
    }

    /// Far off, streets are hidden, and under cloud walls part from tiles only by being lighter.
    #[inline(always)]
    pub(super) fn far_wall_lift(self, point: &Point<L>) -> F<L> {
        point.pixel_m.ramp(1.6, 4.0) * self.env.cloudiness() * (1.0 - self.env.lights()) * 0.55
    }

    /// The `wall`'s glow is the lamplight that falls on it.
    #[inline(always)]
    fn windows(
        self,
        point: &Point<L>,
        face: &Face<L>,
        at: &OnWall<L>,
        wall: Glazed<L>,
        skyline_sin: F<L>,
    ) -> Glazed<L> {
        let (l, grid, curtain) = (self.l, in_grid(face, at), face.is(Pattern::Glass).keep(1.0));
        // Storeys go on below the base, so that a house on a cliff does not stand on a blank plinth.
        let below_eaves = at.below_eaves();
        let louvres = when!(
            at.height_m.gt(TOWER_M) & (face.is(Pattern::Glass) | face.seed.field(13, 2).lt(1.0)),
            l.f(0.0),
            plant_floors(face, &grid)
        );
        // Louvres are grey. Under a low sun, blue ones would turn olive.
        let wall = Glazed { albedo: wall.albedo.mix(V3::splat(wall.albedo.y * 0.6), louvres), ..wall };
        let below_eaves = below_eaves * (1.0 - louvres);
        let panes = grid.panes();
        let melted = grid.pixel_y.ramp(0.42, 0.58) * at.height_m.ramp(12.0, 28.0);
        let hint = when!(melted.gt(0.0), l.f(1.0), {
            let coarse =
                far_windows([grid.x, grid.y], [grid.pixel_x, grid.pixel_y], [grid.per_pixel_x, grid.per_pixel_y]);
            (coarse - FAR_WINDOWS_MEAN) * melted * 1.65 + 1.0
        });
        let opening =
            Opening { glass: (panes * hint).saturate() * below_eaves, frame: l.f(0.0), relief: 1.0 - grid.shop * 0.3 };
        let seed = face.wall_seed();
        let far = Pane::plain(opening, wall.albedo, curtain, below_eaves);
        let pane = when!(point.pixel_m.lt(CLOSE_UP_M), far, {
            let pane = close_up(point.pixel_m, face, at, &grid, seed, opening, wall.albedo);
            // After dusk, a room's lamps are on only if it is lit.
            Pane { shining: pane.shining / panes.max(0.01), inside: pane.inside.min(1.06 - self.env.lights()), ..pane }
        });

        // No two rooms are alike, as far as the pixel can tell them apart.
        let distinct = grid.pixel_x.max(grid.pixel_y).ramp(0.9, 0.4);
        let luck = unit_from_hash(room_luck(seed, grid.x.floor(), grid.y.floor()));
        let blind = l.f(0.25).mix(luck.squared() * luck * (1.0 - grid.shop), distinct);
        // From afar, blinds as light as a dark wall would take its windows away.
        let faded = 1.0 - wall.albedo.y.ramp(0.3, 0.12) * point.pixel_m.ramp(0.3, 0.7) * 0.85;
        let interior = (l.v3([0.13, 0.12, 0.10]) * (blind * faded) + l.v3([0.012, 0.016, 0.022]))
            .mix(wall.albedo * (blind * 0.14 + 0.05), curtain);

        // Panes are never quite flush, which is what makes a glass tower glitter.
        let warp = (luck * 0.05 - 0.025) * distinct * pane.glass;
        let (rise, reflected) = (at.view_y + warp, face.normal * (at.facing * 2.0) + point.view);
        // A coating keeps little of a warm tint, or bronze glass would look like cardboard.
        let tint =
            V3::new(wall.albedo.x.min(wall.albedo.y * 1.05), wall.albedo.y, wall.albedo.z.max(wall.albedo.y * 0.92));
        let coating = (tint * 0.6 + l.v3([0.06, 0.07, 0.085])) * curtain + l.v3([0.07, 0.08, 0.095]);
        // The side of a shallow step would be a dotted line of sky, or of lamps.
        let breadth = (grid.bays * grid.per_pixel_x).ramp(0.3, 2.0);
        let fresnel = coating.mix(l.v3([1.0; 3]), fresnel_schlick(at.facing) * breadth) * pane.mirror;
        let outlook = self.outlook(point, face, at, warp, skyline_sin);
        let glow = self.in_glass(rise, reflected.dot(self.env.sunward()), outlook) * fresnel
            + self.env.mirrored_town() * l.v3([0.72, 0.98, 1.12]) * pane.color * pane.inside;
        let glint = when!(reflected.dot(self.env.sun()).gt(0.7), l.f(0.0), {
            self.highlight(point, point.up * (warp * 0.5) + face.normal, at.facing, l.f(0.06)) * fresnel.y
        });
        Glazed {
            albedo: pane.masonry.mix(interior, pane.glass),
            glow: when!(self.env.lights().gt(0.0), glow, {
                // Mullions catch the street's light, and offices are never quite dark.
                let street = (pane.masonry + l.v3([0.1; 3]) * curtain) * wall.glow * (1.0 - pane.glass)
                    + l.v3([0.01, 0.013, 0.019]) * (curtain * pane.glass * self.env.lights());
                self.lamps(face, at, &grid, seed, pane.shining) * pane.color * breadth.max(at.facing.ramp(0.05, 0.2))
                    + pane.sign * self.env.lights()
                    + street
                    + glow
            }),
            glint,
            ..wall
        }
    }
}

/// A field of tombs would beat against the pixels, and a parapet would break into dashes. So a wall too small to see is
/// lit from above, by this share.
#[inline(always)]
fn tininess<L: Lanes>(face: &Face<L>, pixel_m: F<L>) -> F<L> {
    let small = pixel_m.ramp(0.5, 1.2) * face.length_m().max(face.height_m()).ramp(6.0, 4.5);
    small.max(pixel_m.ramp(0.25, 0.7) * face.height_m().ramp(1.8, 1.4)) * 0.94
}

#[inline(always)]
pub(super) fn on_wall<L: Lanes>(point: &Point<L>, face: &Face<L>) -> OnWall<L> {
    let (along, facing) = (point.up.cross(face.normal), point.view.dot(face.normal).abs().max(0.02));
    let (view_x, view_y, per_facing) = (point.view.dot(along), point.view.dot(point.up), 1.0 / facing);
    let (pixel_x_m, pixel_y_m) = (point.pixel_along_m(along, per_facing), point.pixel_along_m(point.up, per_facing));
    OnWall {
        x_m: face.offset.dot(along),
        y_m: face.offset.dot(point.up),
        pixel_x_m,
        pixel_y_m,
        per_pixel_x_m: 1.0 / pixel_x_m,
        per_pixel_y_m: 1.0 / pixel_y_m,
        view_x,
        view_y,
        facing,
        per_facing,
        length_m: face.length_m(),
        height_m: face.height_m(),
    }
}

/// Stains, and the cornice under the eaves.
#[inline(always)]
fn weathering<L: Lanes>(face: &Face<L>, at: &OnWall<L>) -> F<L> {
    let l = at.x_m.0;
    let visible = at.pixel_x_m.ramp(0.8, 0.3);
    let stained = when!(visible.gt(0.0), l.f(1.0), {
        let broad = noise(at.x_m * 0.45 + face.seed.field(0, 8), at.y_m * 0.14) * visible * 0.09 + 1.0;
        when!(at.pixel_y_m.lt(COURSES_M) & !face.is(Pattern::Glass), broad, courses(face, at) + broad)
    });
    // Parapets have no eaves and no plinth.
    let is_storey = at.height_m.gt(2.5);
    let (below_eaves_m, per_pixel) = (is_storey.select(at.height_m - at.y_m, 1e4), at.per_pixel_y_m);
    // This is what parts a wall from its roof when no sun does, so it keeps to a pixel's depth far off.
    let depth_m = at.pixel_y_m.max(1.0).min(2.5);
    let under_eaves = band(below_eaves_m - 0.3 - depth_m * 0.5, depth_m, per_pixel.min(1.5))
        * (at.pixel_y_m.ramp(0.3, 1.0) * 0.15 + 0.4);
    let cornice = band(below_eaves_m - 0.15, l.f(0.3), per_pixel) * 0.16 + stained;
    (cornice - band(below_eaves_m - 0.4, l.f(0.2), per_pixel) * 0.2 - under_eaves)
        * (1.0 - band(at.y_m, l.f(1.1), per_pixel) * is_storey.keep(0.5))
}

/// Windows of two bays by two storeys, which keep a tower from looking blank once its own are too small to see.
#[inline(always)]
pub(super) fn far_windows<L: Lanes>([x, y]: [F<L>; 2], pixel: [F<L>; 2], per_pixel: [F<L>; 2]) -> F<L> {
    stripes(x * 0.5, x.0.f(0.7), pixel[0] * 0.5, per_pixel[0] * 2.0)
        * stripes(y * 0.5, x.0.f(0.5), pixel[1] * 0.5, per_pixel[1] * 2.0)
}

/// The share of the pixel that is a floor of machinery.
#[inline(always)]
fn plant_floors<L: Lanes>(face: &Face<L>, grid: &InGrid<L>) -> F<L> {
    let storeys = face.seed.field(10, 3) * 2.0 + 12.0;
    let nearest = (grid.y / storeys + 0.5).floor().max(1.0) * storeys;
    band(grid.y - nearest - 0.5, storeys.0.f(1.0), grid.per_pixel_y)
}

#[inline(always)]
pub(super) fn has_shops<L: Lanes>(face: &Face<L>) -> M<L> {
    let [a, b, c] = Pattern::WITH_SHOPS;
    face.is(a) | face.is(b) | face.is(c)
}

#[inline(always)]
pub(super) fn in_grid<L: Lanes>(face: &Face<L>, at: &OnWall<L>) -> InGrid<L> {
    let bays = face.counts.field(16, 8).max(1.0);
    let bay_m = at.length_m / bays;
    let storey_m = at.height_m / face.counts.field(24, 8).max(1.0);
    let (per_bay_m, per_storey_m) = (1.0 / bay_m, 1.0 / storey_m);
    let (y, per_pixel_y) = (at.y_m * per_storey_m, at.per_pixel_y_m * storey_m);
    let shop = has_shops(face).keep(band(y - 0.5, y.0.f(1.0), per_pixel_y));
    InGrid {
        x: at.x_m * per_bay_m,
        y,
        pixel_x: at.pixel_x_m * per_bay_m,
        pixel_y: at.pixel_y_m * per_storey_m,
        per_pixel_x: at.per_pixel_x_m * bay_m,
        per_pixel_y,
        bays,
        bay_m,
        storey_m,
        width: (face.finish.field(24, 4) * (1.0 / 15.0)).max(shop * 0.76),
        height: (face.finish.field(28, 4) * (1.0 / 15.0)).max(shop * 0.7),
        shop,
    }
}
