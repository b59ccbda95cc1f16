//! Which ground pages a view shows, and the record through which shading finds each one's layers.

use std::sync::Arc;

use super::camera::{Camera, horizon_m};
use super::quadtree::{Node, Quadtree, Visit};
use crate::render::bounds::Volume;
use crate::render::pack::{self, LayerKey, LayerKind};
use crate::render::shade::vertex::MORPH_SHARE;
use crate::render::store::{ALIGN_WORDS, Store};
use crate::world::{PageKey, World};

/// The most cells that a layer has.
pub const MOST_CELLS: u16 = 128;

pub type Maps = Store<LayerKey, u32>;

/// The layers in a record's four slots.
type Slots = [Option<LayerKind>; 4];

pub const RECORD_WORDS: usize = 20;

pub fn slots(in_color: bool, detailed: bool, lit: bool) -> Slots {
    use LayerKind::{Cover, Ids, Overlay, Shape, Town};
    if in_color {
        [Some(Cover), Some(Shape), (detailed || lit).then_some(Town { lit }), Some(Overlay)]
    } else {
        [Some(Ids), Some(Shape), None, None]
    }
}

pub struct GroundDetail {
    pub cells: u16,
}

impl GroundDetail {
    /// A page must be several times its own width from the eye when it gives way, or neighbours could be two
    /// levels apart. So small pictures get pages of fewer cells, not fewer pages.
    pub fn new(camera: &Camera) -> Self {
        let widths_away = 5.0 * camera.projection.perspective + camera.projection.parallel * 1e-9;
        let cells = (camera.projection.focal_px / widths_away).clamp(8.0, MOST_CELLS.into()) as u16;
        Self { cells: 1 << cells.ilog2() }
    }

    /// A page has become its parent where a pixel is as wide as its texels.
    pub fn last_pixel_m(&self, key: PageKey) -> f64 {
        key.side_m() / f64::from(self.cells)
    }

    pub fn pages(&self, quadtree: &Quadtree, roots: &[PageKey], camera: &Camera, volume: &Volume) -> Vec<Arc<Node>> {
        let visit = |node: &Node| {
            let distance_m = node.bounds.distance_m(camera.view.eye);
            // Land below sea level lowers the horizon.
            let floor_m = node.min_m.min(camera.place.z).min(0.0) - 10.0;
            let in_sight_m = horizon_m(camera.place.z - floor_m) + horizon_m(node.max_m - floor_m);
            if camera.projection.perspective > 0.0 && distance_m > in_sight_m {
                Visit::Skip
            } else if camera.pixel_m(distance_m) < self.last_pixel_m(node.key) / 2.0 {
                Visit::Descend
            } else {
                Visit::Take
            }
        };
        quadtree.walk(roots, &|bounds| volume.touches(bounds), &visit)
    }

    /// Paints what is missing, and returns each page's record in turn.
    pub fn records(
        &self,
        world: &World,
        pages: &[Arc<Node>],
        camera: &Camera,
        slots: Slots,
        maps: &mut Maps,
    ) -> Vec<u32> {
        let layers: Vec<_> = pages.iter().map(|node| self.layers(node, camera, slots)).collect();
        maps.require(layers.iter().flatten().flatten().copied(), |key| pack::layer(world, key));
        pages.iter().zip(&layers).flat_map(|(node, layers)| self.record(node, camera, layers, maps)).collect()
    }

    /// The layers that a page is painted with, then those that it blends into.
    fn layers(&self, node: &Node, camera: &Camera, slots: Slots) -> [Option<LayerKey>; 8] {
        let farthest_m = node.bounds.centre.distance(camera.view.eye) + node.bounds.half_m.length();
        let pages = if self.is_all_parent(node, camera) {
            [Some(node.key.parent()), None]
        } else {
            [
                Some(node.key),
                (camera.pixel_m(farthest_m) > self.last_pixel_m(node.key) * (0.95 - f64::from(MORPH_SHARE)))
                    .then(|| node.key.parent()),
            ]
        };
        std::array::from_fn(|slot| Some(LayerKey { page: pages[slot / 4]?, kind: slots[slot % 4]?, cells: self.cells }))
    }

    /// Such a page need not be painted.
    fn is_all_parent(&self, node: &Node, camera: &Camera) -> bool {
        camera.finest_pixel_m(&node.bounds) >= self.last_pixel_m(node.key)
    }

    /// The words that `shade::ground` reads: two rows that map a position to the layers, a row for morphing, and
    /// the layers' handles.
    fn record(&self, node: &Node, camera: &Camera, layers: &[Option<LayerKey>; 8], maps: &Maps) -> [u32; RECORD_WORDS] {
        let (key, mut words) = (node.key, [0; RECORD_WORDS]);
        let in_parent = [key.x, key.y].map(|index| f64::from(index & 1) / 2.0);
        let (scale, corner, per_last_pixel_m) = if self.is_all_parent(node, camera) {
            (0.5, in_parent, 0.0)
        } else {
            (1.0, [0.0; 2], 1.0 / self.last_pixel_m(key))
        };
        for ((row, gradient), corner) in words.chunks_mut(4).zip(node.gradients).zip(corner) {
            let at_eye = corner + scale * (0.5 + gradient.dot(camera.view.eye - node.middle));
            row.copy_from_slice(&(gradient * scale).extend(at_eye).as_vec4().to_array().map(f32::to_bits));
        }
        let morph = [in_parent[0], in_parent[1], per_last_pixel_m, key.side_m() / scale];
        words[8..12].copy_from_slice(&morph.map(|value| (value as f32).to_bits()));
        let handle = |layer: LayerKey| {
            let (offset, cells) = maps.get(&layer);
            (offset / ALIGN_WORDS as u32) << 8 | cells
        };
        words[12..].copy_from_slice(&layers.map(|layer| layer.map_or(0, handle)));
        words
    }
}
