//! Drawing and keeping shadow pages. A page depends on the sun and its key alone, never on who asked for it.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::camera::looking;
use super::ground::MOST_CELLS;
use super::items::{Placer, Shapes, chunk_detail};
use super::quadtree::{Node, Quadtree, Visit};
use super::shadow_grid::{ShadowGrid, ShadowKey, page_m, texel_m};
use super::standing::{self, standing};
use crate::geo::EARTH_RADIUS_M;
use crate::lanes::InstructionSet;
use crate::render::bounds::Bounds;
use crate::render::layout::{
    Casters, Projection, ROCK_SHADOWS_COARSER, Rect, SHADOW_LEVEL_COUNT, SHADOW_LEVELS, SHADOW_PAGE,
};
use crate::render::pack::{self, ModelKey};
use crate::render::raster::{Draw, Target, sort_key};
use crate::render::store::Store;
use crate::world::PAGE_CELLS;

/// How far along its rays a page looks for mountains, each way from where they meet the sea's level.
const REACH_M: f64 = 250_000.0;
/// Terrain casts its shadows from cells no finer than this.
const FINEST_TERRAIN_CELL_M: f64 = 16.0;
/// Banks lower than this cast nothing, since shading looks for the terrain's shadows from as far above the ground.
const LEAST_CASTER_M: f64 = 6.6;
/// The size of the pixels that a texel serves, in texels, as far as trees are concerned. Texels of 4 m then have none.
const PIXEL_TEXELS: f64 = 0.75;

pub struct Shadows {
    pub grid: ShadowGrid,
    pub store: Store<ShadowKey, Page>,
}

#[derive(Default)]
pub struct Page {
    /// The distance towards the sun that its depths count from.
    depth_origin_m: f64,
    /// The texels that anything was drawn on, and the depth of the one nearest the sun.
    drawn: Option<(Rect, f32)>,
}

/// What shadow pages are drawn from.
pub struct Scenery<'a> {
    pub quadtree: &'a Quadtree,
    pub chunks: &'a [Bounds],
    pub simd: InstructionSet,
}

impl Shadows {
    pub fn new(budget_bytes: usize) -> Self {
        Self { grid: ShadowGrid::new(DVec3::Y), store: Store::new(budget_bytes) }
    }

    pub fn face(&mut self, sun: DVec3) {
        if sun != self.grid.sun {
            self.grid = ShadowGrid::new(sun);
            self.store.clear();
        }
    }

    pub fn require(&mut self, keys: &[ShadowKey], scenery: &Scenery, shapes: &mut Shapes) {
        let missing = self.store.missing(keys.iter().copied());
        let grid = &self.grid;
        let casters: Vec<_> = missing.par_iter().map(|key| scenery.casters(grid, *key)).collect();
        shapes
            .require(casters.iter().flatten().map(|caster| caster.0), |key| pack::model(&scenery.quadtree.world, key));
        let casters_of = |key| &casters[missing.partition_point(|other| *other < key)];
        self.store.require(missing.iter().copied(), |key| draw(grid, key, casters_of(key), shapes, scenery.simd));
    }

    /// Never false if the page can shade a point in the box.
    pub fn may_shade(&self, key: &ShadowKey, bounds: &Bounds) -> bool {
        let page = self.store.get(key).1;
        page.drawn.is_some_and(|(rect, nearest_m)| {
            // The lift and the filter reach four texels, along a receiver's plane that may lie almost along the rays.
            let (grid, texel_m) = (&self.grid, texel_m(key.level));
            let centre =
                grid.across(key.casters, bounds.centre - grid.middle(*key)) / texel_m + SHADOW_PAGE as f64 / 2.0;
            let reach = grid.reach_m(key.casters, bounds) / texel_m + 4.0;
            let farthest_m = bounds.centre.dot(grid.sun) - bounds.reach_m(grid.sun) - 100.0 * texel_m;
            (centre + reach).cmpgt(DVec2::new(rect.left.into(), rect.top.into())).all()
                && (centre - reach).cmplt(DVec2::new(rect.right.into(), rect.bottom.into())).all()
                && page.depth_origin_m + f64::from(nearest_m) > farthest_m
        })
    }

    /// Writes each level's table of pages, and says which sets of casters have any page that is not empty.
    /// `keys` are sorted.
    pub fn write_tables(&self, keys: &[ShadowKey], eye: DVec3, frame: &mut Vec<u32>) -> [bool; 2] {
        let mut cast = [false; 2];
        for keys in keys.chunk_by(|a, b| (a.casters, a.level) == (b.casters, b.level)) {
            let ShadowKey { casters, level, y: top, .. } = keys[0];
            let (left, right) =
                keys.iter().fold((i32::MAX, i32::MIN), |(left, right), key| (left.min(key.x), right.max(key.x)));
            let (columns, rows) = (right - left + 1, keys[keys.len() - 1].y - top + 1);
            let table = frame.len();
            frame.resize(table + 2 * (columns * rows) as usize + 2, 0);
            for key in keys {
                let (page, Page { depth_origin_m, .. }) = self.store.get(key);
                let entry = table + 2 * ((key.y - top) * columns + key.x - left) as usize;
                frame[entry..entry + 2]
                    .copy_from_slice(&[page, ((eye.dot(self.grid.sun) - depth_origin_m) as f32).to_bits()]);
                cast[casters as usize] |= page != 0;
            }
            // Shading counts pages from the one that holds the eye, which is the same whatever part is rendered.
            let across = self.grid.across(casters, eye);
            let home = (across / page_m(level)).floor();
            let in_home = ((across - home * page_m(level)) / texel_m(level)).as_vec2();
            let home_entry = table as i64
                + 2 * ((home.y as i64 - i64::from(top)) * i64::from(columns) + home.x as i64 - i64::from(left));
            let header = SHADOW_LEVELS + 4 * (casters as usize * SHADOW_LEVEL_COUNT + usize::from(level));
            frame[header..header + 4].copy_from_slice(&[
                in_home.x.to_bits(),
                in_home.y.to_bits(),
                home_entry as u32,
                (columns as f32).to_bits(),
            ]);
        }
        cast
    }
}

impl Scenery<'_> {
    /// The models in a page's column, each with a point near it.
    fn casters(&self, grid: &ShadowGrid, key: ShadowKey) -> Vec<(ModelKey, DVec3)> {
        let (column, texel_m) = (grid.column(key), texel_m(key.level));
        let roots = || {
            let landfall = self.quadtree.world.frame().from_render(landfall(grid.middle(key), grid.sun));
            self.quadtree.roots(landfall.truncate(), REACH_M + page_m(key.level), &column)
        };
        if key.casters == Casters::Terrain {
            let page_side_m = (4.0 * texel_m).max(FINEST_TERRAIN_CELL_M) * PAGE_CELLS as f64;
            let visit = |node: &Node| match node.key.side_m() > page_side_m {
                true => Visit::Descend,
                false if may_cast(node, grid.sun) => Visit::Take,
                false => Visit::Skip,
            };
            let caster = |node: &Node| (ModelKey::Ground { page: node.key, cells: MOST_CELLS }, node.middle);
            return self
                .quadtree
                .walk(&roots(), &|bounds| column.touches(bounds), &visit)
                .iter()
                .map(|node| caster(node))
                .collect();
        }
        let chunks = self.chunks.iter().zip(0..).filter(|(bounds, _)| column.touches(bounds));
        let mut casters: Vec<_> = chunks
            .map(|(bounds, index)| (ModelKey::Chunk { index, detail: chunk_detail(texel_m / 2.0) }, bounds.centre))
            .collect();
        if standing::any_shown(texel_m * PIXEL_TEXELS, ROCK_SHADOWS_COARSER) {
            let standing = standing(
                self.quadtree,
                &roots(),
                |bounds| column.touches(bounds),
                |_| texel_m * PIXEL_TEXELS,
                ROCK_SHADOWS_COARSER,
            );
            casters.extend(standing.into_iter().map(|(model, bounds)| (model, bounds.centre)));
        }
        casters
    }
}

/// Only a slope steeper than the sun's rays faces away from it, and it hides no more than its height less their fall.
fn may_cast(node: &Node, sun: DVec3) -> bool {
    let rise = node.bounds.axes[2].dot(sun);
    let steepest_rise = node.steepest * (1.0 - rise * rise).max(0.0).sqrt();
    (node.max_m - node.min_m) * (steepest_rise - rise) > LEAST_CASTER_M * steepest_rise
}

/// Where a ray from the sun meets the sea's level, or else passes closest to it.
fn landfall(through: DVec3, sun: DVec3) -> DVec3 {
    let centre = DVec3::NEG_Y * EARTH_RADIUS_M;
    let closest = through + sun * (centre - through).dot(sun);
    closest + sun * (EARTH_RADIUS_M * EARTH_RADIUS_M - closest.distance_squared(centre)).max(0.0).sqrt()
}

fn draw(
    grid: &ShadowGrid,
    key: ShadowKey,
    casters: &[(ModelKey, DVec3)],
    shapes: &Shapes,
    simd: InstructionSet,
) -> (Page, Vec<u32>) {
    // Depths count from near the casters, where f32 is finest.
    let origin_m = casters.first().map_or(0.0, |caster| caster.1.dot(grid.sun));
    let eye = grid.middle(key) + grid.sun * origin_m;
    let zenith = (eye + DVec3::Y * EARTH_RADIUS_M) / EARTH_RADIUS_M;
    let projection = Projection {
        parallel: 1.0,
        depth_slope: -1.0,
        nearest_depth: 1e30,
        centre_x_px: SHADOW_PAGE as f32 / 2.0,
        centre_y_px: SHADOW_PAGE as f32 / 2.0,
        ..looking(eye, zenith, grid.axes(key.casters), 1.0 / texel_m(key.level))
    };
    let rect = Rect::sized(SHADOW_PAGE as u32, SHADOW_PAGE as u32);
    let placer = Placer::new(&projection, rect, shapes, Some((texel_m(key.level) * PIXEL_TEXELS) as f32));
    let mut items = Vec::new();
    casters.iter().for_each(|caster| placer.place(&caster.0, (0, 0.0), &mut items));
    if items.is_empty() {
        return Default::default();
    }
    let mut order: Vec<u64> = items.iter().enumerate().map(|(index, placed)| sort_key(placed, index)).collect();
    order.sort_unstable();
    let mut depths = vec![f32::MIN.to_bits(); SHADOW_PAGE * SHADOW_PAGE];
    let target = Target { rect, depths: &mut depths, surfaces: &mut [] };
    simd.run(Draw::<1, false> {
        target,
        projection: &projection,
        shapes: shapes.words(),
        items: &items,
        order: &order,
    });
    // Gentle ground turns no slope from the sun, and an empty page costs shading nothing.
    let drawn = if key.casters == Casters::Terrain { extent(&depths) } else { Some((rect, f32::MAX)) };
    (Page { depth_origin_m: origin_m, drawn }, if drawn.is_some() { depths } else { Vec::new() })
}

fn extent(depths: &[u32]) -> Option<(Rect, f32)> {
    let is_drawn = |depth: &u32| *depth != f32::MIN.to_bits();
    let rows = depths.chunks(SHADOW_PAGE).zip(0..).filter_map(|(row, top)| {
        let (left, last) = (row.iter().position(is_drawn)? as u32, row.iter().rposition(is_drawn)? as u32);
        let nearest = row.iter().map(|bits| f32::from_bits(*bits)).fold(f32::MIN, f32::max);
        Some((Rect { left, top, right: last + 1, bottom: top + 1 }, nearest))
    });
    rows.reduce(|(a, near_a), (b, near_b)| {
        (Rect { left: a.left.min(b.left), right: a.right.max(b.right), bottom: b.bottom, ..a }, near_a.max(near_b))
    })
}
