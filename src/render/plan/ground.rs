//! Which ground pages a view shows, and the record through which shading finds each one's layers.

use std::sync::Arc;

use super::camera::{Camera, horizon_m};
use super::quadtree::{Node, Quadtree, Visit};
use crate::render::bounds::Volume;
use crate::render::pack::{LayerKey, LayerKind};
use crate::render::store::{ALIGN_WORDS, Store};
use crate::world::PageKey;

/// The most cells that a layer has.
pub const MOST_CELLS: u16 = 128;

pub type Maps = Store<LayerKey, u32>;

/// The layers in a record's four slots.
pub type Slots = [Option<LayerKind>; 4];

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
            if !volume.touches(&node.bounds) || (camera.projection.perspective > 0.0 && distance_m > in_sight_m) {
                Visit::Skip
            } else if camera.pixel_m(distance_m) < self.last_pixel_m(node.key) / 2.0 {
                Visit::Descend
            } else {
                Visit::Take
            }
        };
        quadtree.walk(roots, &visit)
    }

    /// The layers of a page, then of its parent. A page that the view shows only as one of the two gets only those.
    pub fn layers(&self, node: &Node, camera: &Camera, slots: Slots) -> [Option<LayerKey>; 8] {
        let last_m = self.last_pixel_m(node.key);
        let farthest_m = node.bounds.centre.distance(camera.view.eye) + node.bounds.half_m.length();
        let own = camera.finest_pixel_m(&node.bounds) < last_m * 1.01 || slots[0] == Some(LayerKind::Ids);
        let morphs = camera.pixel_m(farthest_m) > last_m * 0.7;
        std::array::from_fn(|slot| {
            let (page, needed) = if slot < 4 { (node.key, own) } else { (node.key.parent(), morphs) };
            slots[slot % 4].filter(|_| needed).map(|kind| LayerKey { page, kind, cells: self.cells })
        })
    }

    /// The words that `shade::ground` reads: two rows that map a position to the page, a row for morphing, and
    /// the layers' handles.
    pub fn record(&self, node: &Node, camera: &Camera, layers: &[Option<LayerKey>; 8], maps: &Maps) -> [u32; 20] {
        let (key, mut words) = (node.key, [0; 20]);
        for (row, gradient) in words.chunks_mut(4).zip(node.gradients) {
            let at_eye = 0.5 + gradient.dot(camera.view.eye - node.middle);
            row.copy_from_slice(&gradient.extend(at_eye).as_vec4().to_array().map(f32::to_bits));
        }
        let morph =
            [f64::from(key.x & 1) / 2.0, f64::from(key.y & 1) / 2.0, 1.0 / self.last_pixel_m(key), key.side_m()];
        words[8..12].copy_from_slice(&morph.map(|value| (value as f32).to_bits()));
        let handle = |layer: LayerKey| {
            let (offset, cells) = maps.get(&layer);
            (offset / ALIGN_WORDS as u32) << 8 | cells
        };
        words[12..].copy_from_slice(&layers.map(|layer| layer.map_or(0, handle)));
        words
    }
}
