//! Shading, written once over lanes: from a fragment's surface and depth to its colour.

mod boulder;
mod close_up;
mod cloud_sea;
mod clouds;
pub mod color;
mod face;
mod far_lamps;
mod glass;
mod grain;
mod ground;
mod halos;
mod interior;
mod lamplight;
mod light;
mod lots;
mod masonry;
mod mirrored;
mod outskirts;
mod post;
pub mod resolve;
mod rock;
mod roof;
mod rooms;
mod shadow;
mod shops;
mod sky;
mod texture;
mod tree;
pub mod truth;
pub mod vertex;
mod wall;
mod water;

use resolve::{Fragment, SPOT_QUARTERS_SHIFT};
pub use rooms::lit_bays;

use super::layout::{Banks, Casters, EnvironmentLanes, ProjectionLanes, RECORD_WORDS, class};
use crate::geo::EARTH_RADIUS_M;
use crate::lanes::{Bank, F, Lanes, M, U, V3, mergeable, when};

#[derive(Clone, Copy)]
pub struct Shader<'a, L> {
    l: L,
    banks: Banks<'a>,
    lens: ProjectionLanes<'a, L>,
    env: EnvironmentLanes<'a, L>,
}

/// What a fragment shows, rebuilt from its depth.
#[derive(Clone, Copy)]
struct Point<L: Lanes> {
    /// From the eye.
    position: V3<L>,
    /// Unit, from the eye towards the point.
    view: V3<L>,
    distance_m: F<L>,
    pixel_m: F<L>,
    up: V3<L>,
}

mergeable! {
    struct Material {
        albedo: V3<L>,
        normal: V3<L>,
        /// The share of the sky's light that arrives.
        openness: F<L>,
        /// A factor on the light that an eye in the street finds in its shade.
        fill: F<L>,
        /// The share that shadows too small to be drawn leave in the sun.
        sunlit: F<L>,
        /// Light that leaves whatever the sun does: lamps, and what glass mirrors.
        glow: V3<L>,
        /// The share of sunlight that is mirrored to the eye.
        glint: F<L>,
        /// The share of the true sky, clouds and all, that is mirrored to the eye.
        mirror: F<L>,
        /// How far to step out before looking for shadows: along the normal in blurs, and towards the sun.
        shadow_lift: F<L>,
        shadow_reach_m: F<L>,
        /// A factor on the blur of shadows.
        shadow_blur: F<L>,
    }
}

impl<L: Lanes> Material<L> {
    #[inline(always)]
    fn matte(albedo: V3<L>, normal: V3<L>, openness: F<L>) -> Self {
        let zero = openness.0.f(0.0);
        let (glow, [fill, sunlit, shadow_blur]) = (V3::splat(zero), [openness.0.f(1.0); 3]);
        let [glint, mirror, shadow_lift, shadow_reach_m] = [zero; 4];
        Self { albedo, normal, openness, fill, sunlit, glow, glint, mirror, shadow_lift, shadow_reach_m, shadow_blur }
    }
}

/// A fragment on its way through the stages of shading.
#[derive(Clone, Copy)]
pub struct Work<L: Lanes> {
    pub fragment: Fragment<L>,
    /// Eight-bit sRGB times the quarters covered, at ten bits a channel, so that a pixel's fragments simply add.
    pub color: U<L>,
    point: Point<L>,
    on_page: ground::OnPage<L>,
    material: Material<L>,
    taps: [shadow::Taps<L>; 2],
    air_rows: light::AirRows<L>,
    air: light::Air<L>,
    sun_seen: F<L>,
    light: light::Light<L>,
}

impl<L: Lanes> Work<L> {
    #[inline(always)]
    pub fn new(fragment: Fragment<L>) -> Self {
        let (zero, black) = (fragment.depth.0.f(0.0), fragment.depth.0.v3([0.0; 3]));
        Self {
            fragment,
            color: zero.bits(),
            point: Point { position: black, view: black, distance_m: zero, pixel_m: zero, up: black },
            on_page: ground::OnPage { record: zero.bits(), u: zero, v: zero, morph: zero },
            material: Material::matte(black, black, zero),
            taps: [shadow::Taps::none(zero.0); 2],
            air_rows: light::AirRows { air: zero.bits(), haze: zero.bits() },
            air: light::Air { sunlight: black, clearness: black, distant: black },
            sun_seen: zero,
            light: light::Light { in_shade: black, from_sun: black },
        }
    }
}

impl<'a, L: Lanes> Shader<'a, L> {
    #[inline(always)]
    pub fn new(l: L, banks: Banks<'a>, uniforms: Bank<'a>) -> Self {
        Self { l, banks, lens: ProjectionLanes(l, uniforms), env: EnvironmentLanes(l, uniforms) }
    }

    /// Colours a batch, one stage at a time: short loops let the processor overlap each vector's waits with the next.
    ///
    /// If `SORTED`, every fragment is of `class`. Only the sets of casters that are `shaded` are looked at.
    /// Spots count from the pixel at `corner_px`.
    #[inline(always)]
    pub fn color<const SORTED: bool>(self, batch: &mut [Work<L>], class: u32, shaded: [bool; 2], corner_px: [F<L>; 2]) {
        // Sets a field of the fragments whose class is, or is not, the one named.
        macro_rules! stage {
            ($is:literal, $class:expr, $work:ident .$field:ident $([$index:expr])? = $value:expr) => {
                if !SORTED {
                    for $work in batch.iter_mut() {
                        let matches = ($work.fragment.surface >> class::SHIFT).equals($class);
                        $work.$field$([$index])? = when!(if $is { matches } else { !matches }, $work.$field$([$index])?, $value);
                    }
                } else if (class == $class) == $is {
                    for $work in batch.iter_mut() {
                        $work.$field$([$index])? = $value;
                    }
                }
            };
        }
        for work in batch.iter_mut() {
            if SORTED && matches!(class, class::WALL | class::ROOF) {
                (work.fragment.record() << RECORD_WORDS.ilog2()).prefetch(self.banks.shapes);
            }
            work.point = self.locate(work.fragment, corner_px);
        }
        stage!(true, class::GROUND, work.on_page = self.on_page(&work.point, work.fragment.record()));
        // The air is worked out while the ground's texels arrive, and the light while the shadows' do.
        stage!(false, class::SKY, work.air_rows = self.air_rows(&work.point));
        stage!(false, class::SKY, work.air = self.air(&work.point, work.air_rows));
        stage!(true, class::GROUND, work.material = self.ground(&work.point, work.on_page));
        stage!(true, class::WALL, work.material = self.wall(&work.point, work.fragment.record()));
        stage!(true, class::ROOF, work.material = self.roof(&work.point, work.fragment.record()));
        stage!(true, class::TREE, work.material = self.instance(&work.point, work.fragment.record()));

        for (set, casters) in [Casters::Built, Casters::Terrain].into_iter().enumerate().filter(|set| shaded[set.0]) {
            let cast = if casters == Casters::Built { self.env.built_shadows() } else { self.env.terrain_shadows() };
            stage!(false, class::SKY, work.taps[set] = self.taps(casters, cast, &work.point, &work.material));
            stage!(false, class::SKY, work.taps[set] = self.in_page(work.taps[set]));
        }

        // One look at the sky serves both those who see it and those who mirror it.
        if !SORTED || class == class::SKY || class == class::GROUND {
            for work in batch.iter_mut() {
                let direct = work.fragment.surface.equals(class::SKY);
                let mirror = direct.select(1.0, work.material.mirror);
                work.material.glow = when!(mirror.gt(0.0), work.material.glow, {
                    let sky = self.sky(work.point.reflected(work.material.normal * (!direct).keep(1.0)), direct);
                    work.material.glow * (!direct).keep(1.0) + sky * mirror
                });
            }
        }
        stage!(
            true,
            class::SKY,
            work.light = light::Light { in_shade: work.material.glow, from_sun: self.l.v3([0.0; 3]) }
        );
        if shaded[1] {
            stage!(false, class::SKY, work.sun_seen = self.filter(&work.taps[1]));
        } else {
            stage!(false, class::SKY, work.sun_seen = self.l.f(1.0));
        }
        stage!(false, class::SKY, work.light = self.lit(&work.point, &work.material, &work.air, work.sun_seen));
        stage!(false, class::SKY, work.sun_seen = work.sun_seen * self.past_clouds(&work.point));
        if shaded[0] {
            stage!(false, class::SKY, work.sun_seen = work.sun_seen * self.filter(&work.taps[0]));
        }
        for work in batch.iter_mut() {
            work.light.in_shade = when!(
                self.env.halo_count().gt(0.0),
                work.light.in_shade,
                work.light.in_shade + self.halos(&work.point)
            );
            let [x_px, y_px] = work.fragment.in_picture_px(corner_px);
            let display = color::tone_map(work.light.from_sun * work.sun_seen + work.light.in_shade);
            work.color = color::encode(display, x_px, y_px) * (work.fragment.spot >> SPOT_QUARTERS_SHIFT);
        }
    }

    #[inline(always)]
    fn locate(self, fragment: Fragment<L>, corner_px: [F<L>; 2]) -> Point<L> {
        let (lens, [x_px, y_px]) = (self.lens, fragment.in_picture_px(corner_px));
        let (x, y) =
            ((x_px - lens.centre_x_px()) * lens.per_focal_px(), (y_px - lens.centre_y_px()) * lens.per_focal_px());
        let across = lens.right() * x + lens.down() * y;
        let stretch = ((x * x + y * y) * lens.perspective() + 1.0).sqrt();
        let depth_m = self.depth_m(fragment);
        let position = across * (depth_m * lens.perspective() + lens.parallel()) + lens.forward() * depth_m;
        let (view, distance_m) = ((across * lens.perspective() + lens.forward()) * (1.0 / stretch), depth_m * stretch);
        Point { position, view, distance_m, pixel_m: lens.pixel_m(distance_m), up: lens.up_at(position) }
    }

    /// Along the view axis.
    #[inline(always)]
    fn depth_m(self, fragment: Fragment<L>) -> F<L> {
        // The sky's depth is 0, which must not make infinities.
        let (lens, depth) = (self.lens, fragment.depth.max(1e-12));
        (lens.depth_offset() - depth * lens.parallel()) / (depth * lens.perspective() - lens.depth_slope())
    }

    /// In the render frame, to a few centimetres far from the origin. Finer patterns count from the wrapped eye.
    #[inline(always)]
    fn place(self, point: &Point<L>) -> V3<L> {
        point.position + self.lens.eye_rest() + self.lens.eye_whole()
    }

    #[inline(always)]
    fn altitude_m(self, point: &Point<L>) -> F<L> {
        let bulge_m = point.distance_m.squared() * (0.5 / EARTH_RADIUS_M as f32);
        self.env.eye_altitude_m() + (point.position.dot(self.lens.zenith()) + bulge_m)
    }

    /// False in drafts.
    #[inline(always)]
    fn detailed(self) -> M<L> {
        self.env.detailed().gt(0.0)
    }
}

impl<L: Lanes> Point<L> {
    /// A pixel's extent along a direction in a surface, which grows as the surface turns edge on.
    #[inline(always)]
    fn pixel_along_m(&self, direction: V3<L>, per_facing: F<L>) -> F<L> {
        self.pixel_m * (self.view.dot(direction).abs() * (per_facing * 0.8) + 0.8)
    }

    #[inline(always)]
    fn reflected(&self, normal: V3<L>) -> V3<L> {
        normal * (self.view.dot(normal) * -2.0) + self.view
    }

    /// The reciprocal of the cosine between the view and a normal.
    #[inline(always)]
    fn per_facing(&self, normal: V3<L>) -> F<L> {
        1.0 / self.view.dot(normal).abs().max(0.02)
    }
}
