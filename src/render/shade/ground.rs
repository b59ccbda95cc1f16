//! The ground: its painted layers, blended into the parent page's, with finer texture on top.

use super::grain::{GRAIN_M, grainy};
use super::vertex::morph;
use super::{Material, Point, Shader, color, texture};
use crate::lanes::{F, Lanes, U, V3, mergeable, when};
use crate::render::layout::grazing_blur;
use crate::render::store::ALIGN_WORDS;
use crate::world::LAMP_COLORS;

mergeable! {
    /// A layer's four bytes, each from 0 to 1.
    pub(super) struct Texel {
        first: V3<L>,
        last: F<L>,
    }
}

mergeable! {
    /// Where a point lies on its page, from the record that `plan::ground` writes.
    pub(super) struct OnPage {
        record: U<L>,
        u: F<L>,
        v: F<L>,
        morph: F<L>,
    }
}

/// The rows of a page's record after the two that map positions to it.
const MORPH_ROW: u32 = 8;
const OWN_LAYERS: u32 = 12;
const PARENT_LAYERS: u32 = 16;

/// Street lamps against the night's exposure.
const LAMP_BRIGHTNESS: f32 = 3.8;

impl<L: Lanes> Shader<'_, L> {
    #[inline(always)]
    pub(super) fn ground(self, point: &Point<L>, page: OnPage<L>) -> Material<L> {
        let shape = self.layer(&page, 1);
        let normal = self.ground_normal(point, &page, shape);
        // The mesh is coarser than its normals, so a crest shows a sliver of its far side, as a dotted line.
        let normal = normal - point.view * (normal.dot(point.view).max(0.0) * 1.4);
        let (per_facing, per_level) = (point.per_facing(normal), point.per_facing(point.up));
        let cover = self.cover(point, &page, per_facing);
        let painted = self.handles(&page, OWN_LAYERS);
        let inherited = self.handles(&page, PARENT_LAYERS);
        // Steep land is gullied, and hides more sky from itself than a plane does.
        let open = shape.first.z * (normal.dot(point.up).squared().squared() * 0.3 + 0.7);
        let mut material = Material::matte(color::linear(cover.first), normal, open * (open * 0.72 + 0.18) + 0.1);
        // Far gullies and valleys hold shadows too small to be drawn, which show them with the sun at one's back.
        material.sunlit = 1.0 - (1.0 - shape.first.z) * point.pixel_m.ramp(5.0, 10.0) * 0.8;
        material.shadow_blur = grazing_blur(per_facing.min(per_level), point.pixel_m);
        // Between the pixel's width and its length on the ground.
        let grain_m = point.pixel_m * (per_facing.min(5.0) * 0.45 + 0.55);

        material.albedo = when!(self.detailed() & grain_m.lt(GRAIN_M), material.albedo, {
            grainy(material.albedo, point, point.position + self.env.eye_wrapped(), grain_m)
        });
        let bumpiness = shape.last * (255.0 / 127.0) - 1.0;
        material = when!(
            self.detailed() & texture::has_bumps(point.pixel_m, bumpiness),
            material,
            texture::bumpy(material, point, self.place(point), grain_m, bumpiness, 1.0 - self.env.lights() * 0.65)
        );
        // The moon casts no shadows, so near slopes that turn from it would look like soot beside their trees.
        material.normal = when!(self.env.lights().gt(0.0), material.normal, {
            (point.up * (self.env.lights().squared() * point.pixel_m.ramp(9.0, 3.0) * 1.3) + material.normal)
                .normalize()
        });
        let has_town = !(painted[2] | inherited[2]).equals(0);
        let town = when!(has_town, Texel { first: material.glow, last: self.l.f(0.0) }, self.layer(&page, 2));
        let lamplight = when!(has_town, material.glow, {
            (self.l.v3(LAMP_COLORS[0]) * town.first.x.squared() + self.l.v3(LAMP_COLORS[1]) * town.first.y.squared())
                * (self.env.lights() * LAMP_BRIGHTNESS)
        });
        material.glow = when!(lamplight.x.gt(0.0), material.glow, {
            lamplight
                * (self.lamps_seen(point, per_level, lamplight.x) * self.rounding(point, &page, per_facing, town.first))
                * material.albedo.mix(self.l.v3([0.14; 3]), point.pixel_m.ramp(0.5, 3.0) * 0.6 + 0.3)
        });
        material = when!(
            self.detailed() & town.first.z.gt(0.01),
            material,
            self.outskirts(point, material, town.first.z, town.last)
        );
        material = when!(cover.last.gt(0.002), material, self.water(point, material, cover.last, lamplight));
        when!(!(painted[3] | inherited[3]).equals(0), material, overlaid(material, self.layer(&page, 3)))
    }

    /// Near ground seen edge on is read three times along the pixel, or road markings would be jagged.
    #[inline(always)]
    fn cover(self, point: &Point<L>, page: &OnPage<L>, per_facing: F<L>) -> Texel<L> {
        let middle = self.layer(page, 0);
        let reach_m = (per_facing - 3.0).min(30.0) * point.pixel_m * point.pixel_m.ramp(0.3, 0.15) * 0.36;
        when!(self.detailed() & reach_m.gt(0.0), middle, {
            let mut sum = middle;
            for way in [-1.0, 1.0] {
                let texel = self.layer(&self.moved(page, point.view * (reach_m * way)), 0);
                sum = Texel { first: sum.first + texel.first, last: sum.last + texel.last };
            }
            Texel { first: sum.first * (1.0 / 3.0), last: sum.last * (1.0 / 3.0) }
        })
    }

    /// It stops at the page's edge.
    #[inline(always)]
    pub(super) fn moved(self, page: &OnPage<L>, step: V3<L>) -> OnPage<L> {
        let along_u = V3::from_row(page.record.load4_shared(self.banks.frame)).dot(step);
        let along_v = V3::from_row((page.record + 4).load4_shared(self.banks.frame)).dot(step);
        OnPage { u: (along_u + page.u).saturate(), v: (along_v + page.v).saturate(), ..*page }
    }

    #[inline(always)]
    pub(super) fn on_page(self, point: &Point<L>, record: U<L>) -> OnPage<L> {
        let frame = self.banks.frame;
        let (along_u, along_v) = (record.load4_shared(frame), (record + 4).load4_shared(frame));
        let page = OnPage {
            record,
            u: (V3::from_row(along_u).dot(point.position) + along_u[3].reinterpret()).saturate(),
            v: (V3::from_row(along_v).dot(point.position) + along_v[3].reinterpret()).saturate(),
            morph: morph(point.pixel_m, (record + MORPH_ROW).load4_shared(frame)[2].reinterpret()),
        };

        // Layers are far larger than the caches, and a row of pixels crosses them at any angle.
        self.prefetch_texels(self.handles(&page, OWN_LAYERS), [page.u, page.v]);
        when!(page.morph.gt(0.0), page.morph, {
            self.prefetch_texels(self.handles(&page, PARENT_LAYERS), self.on_parent(&page));
            page.morph
        });
        page
    }

    #[inline(always)]
    fn prefetch_texels(self, [cover, shape, ..]: [U<L>; 4], [u, v]: [F<L>; 2]) {
        for handle in [cover, shape] {
            let index = texel_index(handle, u, v).0;
            index.prefetch(self.banks.maps);
            (index + (handle & 255) + 2).prefetch(self.banks.maps);
        }
    }

    /// Of the cover (or the ids), shape, town and overlay.
    #[inline(always)]
    fn handles(self, page: &OnPage<L>, row: u32) -> [U<L>; 4] {
        (page.record + row).load4_shared(self.banks.frame)
    }

    #[inline(always)]
    fn on_parent(self, page: &OnPage<L>) -> [F<L>; 2] {
        let [corner_u, corner_v, ..] = (page.record + MORPH_ROW).load4_shared(self.banks.frame);
        [page.u * 0.5 + corner_u.reinterpret(), page.v * 0.5 + corner_v.reinterpret()]
    }

    #[inline(always)]
    pub(super) fn layer(self, page: &OnPage<L>, slot: usize) -> Texel<L> {
        let own = self.bilinear(self.handles(page, OWN_LAYERS)[slot], page.u, page.v);
        when!(page.morph.gt(0.0), own, {
            let [u, v] = self.on_parent(page);
            let parent = self.bilinear(self.handles(page, PARENT_LAYERS)[slot], u, v);
            Texel { first: own.first.mix(parent.first, page.morph), last: own.last.mix(parent.last, page.morph) }
        })
    }

    /// From the nearest texel of the first layer, which holds ids in the data passes.
    #[inline(always)]
    pub(super) fn ground_id(self, page: &OnPage<L>) -> U<L> {
        let handle = self.handles(page, OWN_LAYERS)[0];
        let (index, across, up) = texel_index(handle, page.u, page.v);
        (index + across.gt(0.5).select_word(1, 0) + up.gt(0.5).select_word((handle & 255) + 1, 0))
            .load4(self.banks.maps)[0]
    }

    #[inline(always)]
    pub(super) fn ground_normal(self, point: &Point<L>, page: &OnPage<L>, shape: Texel<L>) -> V3<L> {
        let frame = self.banks.frame;
        let (x, y) = (shape.first.x * (255.0 / 127.0) - 1.0, shape.first.y * (255.0 / 127.0) - 1.0);
        let (x, y) = (x * x.abs(), y * y.abs());
        let side_m = (page.record + MORPH_ROW).load4_shared(frame)[3].reinterpret();
        let upright = point.up * (1.0 - (x * x + y * y)).max(0.001).sqrt();
        let leaning = V3::from_row(page.record.load4_shared(frame)) * (x * side_m) + upright;
        V3::from_row((page.record + 4).load4_shared(frame)) * (y * side_m) + leaning
    }

    /// A handle of 0 reads the zeros at the start of the bank.
    #[inline(always)]
    fn bilinear(self, handle: U<L>, u: F<L>, v: F<L>) -> Texel<L> {
        let (index, across, up) = texel_index(handle, u, v);
        let [a, b, ..] = index.load4(self.banks.maps);
        let [c, d, ..] = (index + (handle & 255) + 1).load4(self.banks.maps);
        // Weights are whole 256ths, so that one multiplication serves two channels.
        let (across, up, weight_d) =
            ((across * 256.0).truncate(), (up * 256.0).truncate(), (across * 256.0 * up).truncate());
        let (weight_b, weight_c) = (across - weight_d, up - weight_d);
        let weights = [self.l.u(256) - across - weight_c, weight_b, weight_c, weight_d];
        let (even, odd) = (blend([a, b, c, d], weights), blend([a >> 8, b >> 8, c >> 8, d >> 8], weights));
        let scale = 1.0 / (255.0 * 256.0);
        Texel {
            first: V3::new(even.field(0, 16), odd.field(0, 16), even.field(16, 16)) * scale,
            last: odd.field(16, 16) * scale,
        }
    }
}

/// The word south-west of a place in the layer with this handle, and the way from it to the next texels.
#[inline(always)]
fn texel_index<L: Lanes>(handle: U<L>, u: F<L>, v: F<L>) -> (U<L>, F<L>, F<L>) {
    let cells = (handle & 255).float();
    let (x, y) = (u * (cells * 0.999_999), v * (cells * 0.999_999));
    let (column, row) = (x.floor(), y.floor());
    ((handle >> 8 << ALIGN_WORDS.ilog2()) + (row * (cells + 1.0) + column).truncate(), x - column, y - row)
}

/// The weighted sums of the words' first and third bytes, at 16 bits each.
#[inline(always)]
fn blend<L: Lanes>([a, b, c, d]: [U<L>; 4], weights: [U<L>; 4]) -> U<L> {
    const MASK: u32 = 0x00ff_00ff;
    ((a & MASK) * weights[0] + (b & MASK) * weights[1]) + ((c & MASK) * weights[2] + (d & MASK) * weights[3])
}

/// Overlays partly shine, so that they read in shade and at night.
#[inline(always)]
fn overlaid<L: Lanes>(ground: Material<L>, overlay: Texel<L>) -> Material<L> {
    let paint = color::linear(overlay.first * (1.0 / overlay.last.max(0.004))) * overlay.last;
    let bare = 1.0 - overlay.last;
    Material {
        albedo: ground.albedo * bare + paint * 0.22,
        glow: ground.glow * bare + paint * 0.6,
        glint: ground.glint * bare,
        mirror: ground.mirror * bare,
        ..ground
    }
}
