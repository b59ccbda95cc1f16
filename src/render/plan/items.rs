//! From models to the clusters that a projection shows, each with its rectangle. Views and shadow pages share it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::render::layout::{
    HOLLOW_DEEPENING, Item, POSTS_FADE_M, Projection, RECORD_WORDS, ROCK_SHADOWS_COARSER, ROCKS_FADE, Rect,
    TREES_FADE_M, class,
};
use crate::render::pack::{Cluster, GIRTHS, Grove, Model, ModelKey, Species, TOLERANCES_M, lean_m, tree_box};
use crate::render::raster::Placed;
use crate::render::store::Store;
use crate::world::Block;

pub type Shapes = Store<ModelKey, Model>;

/// The shadows' filter hides a tree's finer shape, so it casts with the mesh for a crown this much smaller.
const CASTER_DETAIL: f32 = 0.45;

/// The least that leaves a pole as wide as a texel.
fn girth_to_cast(texel_m: f32) -> u8 {
    GIRTHS[usize::from(texel_m > 0.15) + usize::from(texel_m > 0.3)]
}

/// The coarsest detail of a chunk that strays by no more than half a pixel.
pub fn chunk_detail(pixel_m: f64) -> u8 {
    TOLERANCES_M[1..].iter().filter(|tolerance_m| **tolerance_m <= pixel_m / 2.0).count() as u8
}

pub struct Placer<'a> {
    projection: &'a Projection,
    region: Rect,
    shapes: &'a Shapes,
    /// Shadow pages judge trees and clusters by this size of pixel.
    caster_pixel_m: Option<f32>,
}

impl<'a> Placer<'a> {
    pub fn new(projection: &'a Projection, region: Rect, shapes: &'a Shapes, caster_pixel_m: Option<f32>) -> Self {
        Self { projection, region, shapes, caster_pixel_m }
    }

    /// A ground page also needs its record's offset and its `Item::shape`.
    pub fn place(&self, key: &ModelKey, ground: (u32, f32), out: &mut Vec<Placed>) {
        let (offset, model) = self.shapes.get(key);
        let first_record = offset / RECORD_WORDS as u32;
        let (surface, shape) = match key {
            ModelKey::Ground { .. } => (
                class::GROUND << class::SHIFT | ground.0,
                Vec3::new(ground.1, self.caster_pixel_m.map_or(0.0, |_| HOLLOW_DEEPENING), 0.0),
            ),
            ModelKey::Trees(_) | ModelKey::Rocks(_) | ModelKey::Posts(_) => {
                return self.place_instances(key, first_record, &model.groves, out);
            }
            ModelKey::Chunk { .. } | ModelKey::Species(_) | ModelKey::Block(_) | ModelKey::Post { .. } => {
                (class::WALL << class::SHIFT | first_record, Vec3::ZERO)
            }
        };
        let anchor = self.relative(model.anchor);
        let is_drawn = |cluster: &&Cluster| self.caster_pixel_m.is_none_or(|pixel_m| pixel_m < cluster.casts_below_m);
        for cluster in model.clusters.iter().filter(is_drawn) {
            let item = item(model.anchor, shape, offset, cluster, surface);
            out.extend(self.placed(anchor + cluster.centre, cluster.half_m, item));
        }
    }

    fn place_instances(&self, key: &ModelKey, first_record: u32, groves: &[Grove], out: &mut Vec<Placed>) {
        let species: Vec<_> = Species::all().map(|species| self.shapes.get(&ModelKey::Species(species))).collect();
        let coarser = self.caster_pixel_m.map_or(1.0, |_| ROCK_SHADOWS_COARSER);
        let records = self.shapes.words().as_chunks::<RECORD_WORDS>().0;
        let Projection { perspective, parallel, per_focal_px, .. } = *self.projection;
        let seen = groves.iter().filter(|grove| self.on_screen(self.relative(grove.centre), grove.half_m).is_some());
        for number in seen.flat_map(|grove| first_record + grove.records.start..first_record + grove.records.end) {
            let record = &records[number as usize];
            let [x, y, z, height_m, across_m, along_m, ..] = record.map(f32::from_bits);
            let (anchor, foot) = (Vec3::new(x, y, z), self.relative(Vec3::new(x, y, z)));
            let pixel_m =
                self.caster_pixel_m.unwrap_or_else(|| (foot.length() * perspective + parallel) * per_focal_px);
            let [whole_m, gone_m] = match key {
                ModelKey::Rocks(_) => ROCKS_FADE.map(|share| share * Vec2::new(across_m, along_m).length() / coarser),
                ModelKey::Posts(_) if self.caster_pixel_m.is_none() => POSTS_FADE_M,
                _ => TREES_FADE_M,
            };
            let grown = ((gone_m - pixel_m) / (gone_m - whole_m)).min(1.0);
            if grown <= 0.0 {
                continue;
            }
            let risen = if matches!(key, ModelKey::Posts(_)) { 1.0 } else { grown };
            let shape = Vec3::new(across_m * grown, height_m * risen, along_m * grown);
            let radius_m = Vec2::new(shape.x, shape.z).length();
            let crown_px = 2.0 * radius_m / pixel_m * self.caster_pixel_m.map_or(1.0, |_| CASTER_DETAIL);
            let (offset, model) = match key {
                ModelKey::Rocks(_) => self.shapes.get(&ModelKey::Block(Block::numbered(record[6]))),
                ModelKey::Posts(_) => {
                    self.shapes.get(&ModelKey::Post { girth: self.caster_pixel_m.map_or(1, girth_to_cast) })
                }
                _ => species[Species::index(record[6] >> 24 & 1 != 0, crown_px)],
            };
            let surface = class::TREE << class::SHIFT | number << class::PART_BITS;
            let (middle, half_m) = tree_box(anchor, shape.y, radius_m);
            if model.clusters.len() > 1 && self.on_screen(self.relative(middle), half_m).is_none() {
                continue;
            }
            let lean_m = lean_m(anchor, shape.y + radius_m);
            for cluster in &model.clusters {
                let centre = Vec2::new(shape.x, shape.z).rotate(cluster.centre.xz());
                let half_m = cluster.half_m.xz() * shape.x.abs() + cluster.half_m.zx() * shape.z.abs();
                let centre = foot + Vec3::new(centre.x, cluster.centre.y * shape.y, centre.y);
                let half_m = Vec3::new(half_m.x, cluster.half_m.y * shape.y, half_m.y) + lean_m;
                out.extend(self.placed(centre, half_m, item(anchor, shape, offset, cluster, surface)));
            }
        }
    }

    fn relative(&self, render: Vec3) -> Vec3 {
        render - self.projection.eye_whole - self.projection.eye_rest
    }

    #[inline(always)]
    fn placed(&self, centre: Vec3, half_m: Vec3, item: Item) -> Option<Placed> {
        self.on_screen(centre, half_m).map(|(rect, nearest_depth)| Placed {
            item,
            rect,
            nearest_depth,
            shaded: [false; 2],
        })
    }

    /// The pixels that a box about a point from the eye may cover, and its nearest depth.
    #[inline(always)]
    fn on_screen(&self, centre: Vec3, half_m: Vec3) -> Option<(Rect, f32)> {
        let lens = self.projection;
        let reach = |direction: Vec3| direction.abs().dot(half_m);
        let (z, z_reach) = (centre.dot(lens.forward), reach(lens.forward));
        let divisor = |z: f32| z.max(lens.depth_offset * lens.perspective) * lens.perspective + lens.parallel;
        let (near_w, far_w) = (divisor(z - z_reach), divisor(z + z_reach));
        if lens.perspective > 0.0 && z + z_reach < 0.0 {
            return None;
        }
        let span = |axis: Vec3, centre_px: f32, first: u32, end: u32| {
            let along = centre.dot(axis);
            let (low, high) = if lens.perspective == 0.0 {
                (along - reach(axis), along + reach(axis))
            } else if near_w * 3.0 > far_w {
                // Measured from the ray through its centre, the box's depth adds nothing to its width.
                let middle = along / divisor(z);
                let half = reach(axis - lens.forward * (middle * lens.perspective)) / near_w;
                (middle - half, middle + half)
            } else {
                let (low, high) = (along - reach(axis), along + reach(axis));
                ((low / near_w).min(low / far_w), (high / near_w).max(high / far_w))
            };
            let low = (low * lens.focal_px + centre_px - 0.1).max(first as f32) as u32;
            let high = (high * lens.focal_px + centre_px + 1.1).min(end as f32) as u32;
            (low < high).then_some((low, high))
        };
        let (left, right) = span(lens.right, lens.centre_x_px, self.region.left, self.region.right)?;
        let (top, bottom) = span(lens.down, lens.centre_y_px, self.region.top, self.region.bottom)?;
        let depth = (lens.depth_offset + lens.depth_slope * (z - z_reach)) / near_w;
        Some((Rect { left, top, right, bottom }, depth + depth.abs() * (8.0 * lens.rank_bias + 1e-5)))
    }
}

fn item(anchor: Vec3, shape: Vec3, model_offset: u32, cluster: &Cluster, surface: u32) -> Item {
    Item {
        anchor,
        shape,
        offset: model_offset + cluster.offset,
        vertices: cluster.vertices.into(),
        triangles: cluster.triangles.into(),
        surface: surface + cluster.first_face,
    }
}
