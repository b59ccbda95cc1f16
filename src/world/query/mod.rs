//! One spatial index over the ground and every solid, for collision and picking.
//!
//! Chunks are meshed in full detail when a query first reaches them. Everything here is in the world frame.

mod pick;
mod sweep;
mod triangle;

use std::sync::Arc;

use glam::{DVec2, DVec3};
pub use pick::{Hit, Sight};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
pub use sweep::{SKIN_M, Slide};
use triangle::{Triangle, Volume};

use super::{Chunk, GROUND_LEVEL, PAGE_CELLS, PageKey, World};
use crate::cache::{Cache, Weigh};
use crate::geo::EARTH_RADIUS_M;

/// Long lines are halved until they are in the open or this short.
const PIECE_M: f64 = 16.0;
/// Coarser pages would read terrain from far beyond the line.
const COARSEST_LEVEL: u8 = 14;
/// Above anything that can stand on the ground.
const SKY_M: f64 = 1e7;

/// What a query takes into account.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Against {
    Everything,
    Solids,
}

pub struct Space {
    world: Arc<World>,
    /// Above the ground, and the banks and piers that are raised on it.
    ceiling_m: f64,
    chunks: Boxes,
    solids: Cache<usize, Solids>,
}

impl Space {
    pub fn new(world: Arc<World>, cache_bytes: usize) -> Self {
        let chunks = Boxes::new(world.chunks().iter().map(|chunk| Volume { min: chunk.min, max: chunk.max }));
        Self { ceiling_m: world.terrain().ceiling_m() + 100.0, world, chunks, solids: Cache::new(cache_bytes) }
    }

    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    /// Whether the point is under the ground or within a solid.
    pub fn is_inside(&self, point: DVec3) -> bool {
        point.z < self.world.ground_m(point.truncate()) || self.exit_m(point, DVec3::Z).is_some()
    }

    /// How far it is in a direction to be out of the solids that hold the point; `None` if none does.
    pub fn exit_m(&self, point: DVec3, direction: DVec3) -> Option<f64> {
        const FAR_M: f64 = 1e5;
        let (far, mut exit_m) = (point + direction * FAR_M, None::<f64>);
        self.each_solid(Volume::around(point, point, 0.0), |solid| {
            // From within a closed solid, the first face met is met from behind.
            let met = solid.iter().filter_map(|triangle| Some((triangle.crossing(point, far)?, triangle)));
            let first = met.min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((share, _)) = first.filter(|(_, triangle)| triangle.normal().dot(direction) > 0.0) {
                exit_m = Some(exit_m.unwrap_or(0.0).max(share * FAR_M));
            }
        });
        exit_m
    }

    /// The altitude of the highest roof or deck straight under the point, else of the ground.
    pub fn floor_m(&self, point: DVec3) -> f64 {
        let ground = point.with_z(self.world.ground_m(point.truncate()));
        let mut floor_m = ground.z;
        self.each_triangle(Volume::around(ground, point, 0.0), Against::Solids, |triangle| {
            if let Some(share) = triangle.crossing(ground, point).filter(|_| triangle.normal().z > 0.0) {
                floor_m = floor_m.max(ground.lerp(point, share).z);
            }
        });
        floor_m
    }

    /// The altitude of whatever rain would fall on.
    pub fn surface_m(&self, at: DVec2) -> f64 {
        self.floor_m(at.extend(SKY_M))
    }

    fn each_solid(&self, bounds: Volume, mut visit: impl FnMut(&[Triangle])) {
        for chunk in self.chunks.overlapping(bounds) {
            let solids = self.solids.get(chunk, || Solids::new(&self.world.chunk(chunk, 0.0)));
            solids.boxes.overlapping(bounds).for_each(|solid| visit(&solids.triangles[solid]));
        }
    }

    fn each_triangle(&self, bounds: Volume, against: Against, mut visit: impl FnMut(&Triangle)) {
        let mut offer = |triangle: &Triangle| {
            if triangle.bounds().overlaps(&bounds) {
                visit(triangle);
            }
        };
        self.each_solid(bounds, |solid| solid.iter().for_each(&mut offer));
        if against == Against::Everything {
            pages(bounds, GROUND_LEVEL).for_each(|key| self.each_ground_triangle(key, bounds, &mut offer));
        }
    }

    fn each_ground_triangle(&self, key: PageKey, bounds: Volume, mut visit: impl FnMut(&Triangle)) {
        let page = self.world.ground_page(key);
        if bounds.min.z > page.max_m.into() || bounds.max.z < page.min_m.into() {
            return;
        }
        let cell_m = key.side_m() / PAGE_CELLS as f64;
        let [first, last] = [bounds.min, bounds.max].map(|corner| {
            ((corner.truncate() - key.corner()) / cell_m).to_array().map(|cell| (cell as usize).min(PAGE_CELLS - 1))
        });
        let node = |x: usize, y: usize| {
            let height_m = page.heights_m[y * (PAGE_CELLS + 1) + x];
            (key.corner() + DVec2::new(x as f64, y as f64) * cell_m).extend(height_m.into())
        };
        for y in first[1]..=last[1] {
            for x in first[0]..=last[0] {
                let (south_west, north_east) = (node(x, y), node(x + 1, y + 1));
                visit(&Triangle { corners: [south_west, node(x + 1, y), north_east], id: None, rank: 0 });
                visit(&Triangle { corners: [south_west, north_east, node(x, y + 1)], id: None, rank: 0 });
            }
        }
    }

    /// The first answer from the short pieces of a line that pass within `margin_m` of anything.
    /// `line` gives its point at a share of the way, and may bend as a ray does over the curved Earth.
    fn first_along<T>(
        &self,
        line: &impl Fn(f64) -> DVec3,
        [start, end]: [(f64, DVec3); 2],
        margin_m: f64,
        visit: &mut impl FnMut(DVec3, DVec3) -> Option<T>,
    ) -> Option<T> {
        let length_m = start.1.distance(end.1);
        if length_m <= PIECE_M {
            return visit(start.1, end.1);
        }
        let sag_m = length_m * length_m / (4.0 * EARTH_RADIUS_M);
        if !length_m.is_finite() || self.side(Volume::around(start.1, end.1, margin_m + sag_m)).is_some() {
            return None;
        }
        let share = start.0.midpoint(end.0);
        let middle = (share, line(share));
        self.first_along(line, [start, middle], margin_m, visit)
            .or_else(|| self.first_along(line, [middle, end], margin_m, visit))
    }

    /// Which side of everything the box surely lies on, if either, judging by pages of its own size.
    fn side(&self, bounds: Volume) -> Option<Side> {
        if self.chunks.overlapping(bounds).next().is_some() {
            return None;
        }
        if bounds.min.z > self.ceiling_m {
            return Some(Side::Above);
        }
        let side_m = (bounds.max - bounds.min).truncate().max_element();
        let level = (GROUND_LEVEL..=COARSEST_LEVEL).find(|&level| side_m <= f64::from(1u32 << level))?;
        let (mut low_m, mut high_m) = (f64::MAX, f64::MIN);
        for key in pages(bounds, level) {
            let page = self.world.ground_page(key);
            // A coarse page is smoothed, so peaks may stand above it and gorges lie below.
            let relief_m = f64::from(page.max_m - page.min_m);
            let doubt_m = if level == GROUND_LEVEL { 0.0 } else { relief_m / 2.0 + key.side_m() / PAGE_CELLS as f64 };
            (low_m, high_m) = (low_m.min(f64::from(page.min_m) - doubt_m), high_m.max(f64::from(page.max_m) + doubt_m));
        }
        (bounds.min.z > high_m).then_some(Side::Above).or((bounds.max.z < low_m).then_some(Side::Below))
    }
}

#[derive(PartialEq)]
enum Side {
    Above,
    Below,
}

fn pages(bounds: Volume, level: u8) -> impl Iterator<Item = PageKey> {
    let [first, last] = [bounds.min, bounds.max].map(|corner| PageKey::containing(corner.truncate(), level));
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| PageKey { level, x, y }))
}

/// Finds boxes by their place in a list.
struct Boxes(RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>);

impl Boxes {
    fn new(boxes: impl Iterator<Item = Volume>) -> Self {
        let entry = |(index, bounds): (usize, Volume)| {
            GeomWithData::new(Rectangle::from_corners(bounds.min.to_array(), bounds.max.to_array()), index)
        };
        Self(RTree::bulk_load(boxes.enumerate().map(entry).collect()))
    }

    fn overlapping(&self, bounds: Volume) -> impl Iterator<Item = usize> {
        let envelope = AABB::from_corners(bounds.min.to_array(), bounds.max.to_array());
        self.0.locate_in_envelope_intersecting(envelope).map(|entry| entry.data)
    }
}

/// The closed solids of one chunk.
struct Solids {
    triangles: Vec<Vec<Triangle>>,
    boxes: Boxes,
}

impl Solids {
    fn new(chunk: &Chunk) -> Self {
        let mesh = &chunk.mesh;
        let of_face = |face: u32| {
            let setting = chunk.settings[face as usize];
            mesh.faces[face as usize].triangles.clone().map(move |triangle| Triangle {
                corners: mesh.triangles[triangle as usize].map(|corner| mesh.positions[corner as usize]),
                id: Some(setting.id),
                rank: setting.rank,
            })
        };
        let solids = chunk.solids.iter().map(|faces| faces.clone().flat_map(of_face).collect::<Vec<_>>());
        let triangles: Vec<_> = solids.filter(|solid| !solid.is_empty()).collect();
        let boxes = triangles.iter().filter_map(|solid| solid.iter().map(Triangle::bounds).reduce(Volume::union));
        Self { boxes: Boxes::new(boxes), triangles }
    }
}

impl Weigh for Solids {
    fn bytes(&self) -> usize {
        self.triangles.iter().map(|solid| solid.capacity() * size_of::<Triangle>() + 2 * size_of::<Volume>()).sum()
    }
}
