//! Gathers triangles into clusters: the unit of culling, small enough to transform again for each tile it touches.

use glam::{Vec3, Vec4};

use super::Model;
use crate::lanes::MAX_LANES;
use crate::render::layout::{CLUSTER_SIZE, HOLLOW_DEEPENING};

#[derive(Debug, Clone, Copy)]
pub struct Cluster {
    /// From the model's anchor.
    pub centre: Vec3,
    pub half_m: Vec3,
    /// From the model's first word.
    pub offset: u32,
    pub vertices: u8,
    pub triangles: u8,
    pub first_face: u32,
    /// It casts a shadow for pixels finer than this.
    pub casts_below_m: f32,
}

/// Slots in the table that finds repeated vertices.
const SLOTS: usize = 256;

pub struct Builder {
    words: Vec<u32>,
    clusters: Vec<Cluster>,
    vertices: Vec<Vec4>,
    triangles: Vec<u32>,
    /// A miss costs only a repeated vertex, so slots are overwritten rather than probed.
    recent: [u8; SLOTS],
    first_face: u32,
    /// The direction in which a vertex's fourth value can move it.
    pub morph_axis: Vec3,
    pub casts_below_m: f32,
}

impl Builder {
    /// Clusters follow the model's records.
    pub fn after(records: Vec<u32>) -> Self {
        Self {
            words: records,
            clusters: Vec::new(),
            vertices: Vec::with_capacity(CLUSTER_SIZE),
            triangles: Vec::with_capacity(CLUSTER_SIZE),
            recent: [0; SLOTS],
            first_face: 0,
            morph_axis: Vec3::ZERO,
            casts_below_m: f32::INFINITY,
        }
    }

    /// Anticlockwise from the front.
    pub fn triangle(&mut self, corners: [Vec4; 3], face: u32, roof: bool) {
        let in_reach = face.checked_sub(self.first_face).is_some_and(|step| step < 1 << 10);
        if self.triangles.len() == CLUSTER_SIZE || self.vertices.len() + 3 > CLUSTER_SIZE || !in_reach {
            self.close();
        }
        if self.triangles.is_empty() {
            self.first_face = face & !31;
        }
        let [a, b, c] = corners.map(|corner| self.index(corner));
        self.triangles.push(a | b << 7 | c << 14 | u32::from(roof) << 21 | (face - self.first_face) << 22);
    }

    /// Two triangles, split from the first corner to the third.
    pub fn quad(&mut self, [a, b, c, d]: [Vec4; 4], face: u32) {
        self.triangle([a, b, c], face, false);
        self.triangle([a, c, d], face, false);
    }

    pub fn triangles(&self) -> usize {
        self.triangles.len()
    }

    /// The next triangle starts a new cluster.
    pub fn close(&mut self) {
        if self.triangles.is_empty() {
            return;
        }
        let ends = self.vertices.iter().flat_map(|v| {
            [-HOLLOW_DEEPENING * v.w.max(0.0), v.w].map(|rise_m| v.truncate() + self.morph_axis * rise_m)
        });
        let (min, max) = ends.fold((Vec3::MAX, Vec3::MIN), |(min, max), end| (min.min(end), max.max(end)));
        self.clusters.push(Cluster {
            centre: (min + max) / 2.0,
            half_m: (max - min) / 2.0,
            offset: self.words.len() as u32,
            vertices: self.vertices.len() as u8,
            triangles: self.triangles.len() as u8,
            first_face: self.first_face,
            casts_below_m: self.casts_below_m,
        });
        for axis in 0..4 {
            self.words.extend(self.vertices.iter().map(|vertex| vertex[axis].to_bits()));
        }
        self.words.append(&mut self.triangles);
        self.vertices.clear();
    }

    pub fn finish(mut self, anchor: Vec3) -> (Model, Vec<u32>) {
        self.close();
        // Whole vectors are read from the end of the last cluster.
        self.words.extend([0; MAX_LANES + 1]);
        (Model { anchor, clusters: self.clusters, ..Model::default() }, self.words)
    }

    fn index(&mut self, vertex: Vec4) -> u32 {
        let key = vertex.x.to_bits() ^ vertex.y.to_bits().rotate_left(11) ^ vertex.z.to_bits().rotate_left(22);
        let slot = &mut self.recent[(key.wrapping_mul(0x9e37_79b1) >> 24) as usize];
        if self.vertices.get(usize::from(*slot)) != Some(&vertex) {
            *slot = self.vertices.len() as u8;
            self.vertices.push(vertex);
        }
        u32::from(*slot)
    }
}
