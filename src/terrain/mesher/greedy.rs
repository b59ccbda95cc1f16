//! Greedy insertion over one block (Garland and Heckbert 1995): add the worst sample until none is out of bounds.
//!
//! The block's four edges are simplified first, each from its own samples alone, so that whatever shares an edge,
//! in this run or another, puts the same vertices on it.

use glam::UVec2;

use super::delaunay::{Delaunay, Point};
use super::scan::{Heights, Worst};
use crate::lanes::{Host, InstructionSet, Kernel};

/// The queue sorts errors by their exponent and first five bits, which is as good as sorting them exactly.
const DROPPED_BITS: u32 = 18;

pub struct BlockMesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[Point; 3]>,
    pub max_error_m: f32,
}

pub fn triangulate(simd: InstructionSet, heights: &[f32], size: UVec2, bound_m: f32) -> BlockMesh {
    simd.run(Block { heights: Heights::new(heights, size.x), last: [size.x as i16 - 1, size.y as i16 - 1], bound_m })
}

impl Kernel for Block {
    type Output = BlockMesh;

    #[inline(always)]
    fn run<L: Host>(self, l: L) -> BlockMesh {
        let mut mesh = Delaunay::new(self.last);
        let mut vertices = self.border_vertices();
        for &point in &vertices {
            mesh.insert(point, mesh.locate(point, mesh.len() as u32 - 1));
        }
        vertices.extend([[0, 0], [self.last[0], 0], [0, self.last[1]], self.last]);
        let mut queue = Queue { bound_m: self.bound_m, buckets: Vec::new(), top: 0 };
        let mut worst: Vec<Worst> = Vec::new();
        loop {
            worst.resize(mesh.len(), Worst::default());
            while let Some(triangle) = mesh.pop_changed() {
                let found = self.heights.worst_in(l, mesh.corners(triangle));
                worst[triangle as usize] = found;
                if found.error_m > self.bound_m {
                    queue.push(triangle, found.error_m);
                }
            }
            // An entry is stale if its triangle has changed since. Only rounding can make a vertex or the border the worst.
            let is_due = |&(triangle, error_m): &(u32, f32)| {
                let Worst { error_m: current_m, at } = worst[triangle as usize];
                current_m == error_m && !self.is_on_border(at) && !mesh.corners(triangle).contains(&at)
            };
            let Some((triangle, _)) = queue.find(is_due) else { break };
            let point = worst[triangle as usize].at;
            mesh.insert(point, triangle);
            vertices.push(point);
        }
        BlockMesh {
            vertices,
            triangles: (0..mesh.len() as u32).map(|triangle| mesh.corners(triangle)).collect(),
            max_error_m: worst.iter().fold(0.0, |most, found| found.error_m.min(self.bound_m).max(most)),
        }
    }
}

/// Triangles by error, the largest first.
struct Queue {
    bound_m: f32,
    buckets: Vec<Vec<(u32, f32)>>,
    top: usize,
}

impl Queue {
    fn push(&mut self, triangle: u32, error_m: f32) {
        let bucket = ((error_m.to_bits() - self.bound_m.to_bits()) >> DROPPED_BITS) as usize;
        if bucket >= self.buckets.len() {
            self.buckets.resize(bucket + 1, Vec::new());
        }
        self.buckets[bucket].push((triangle, error_m));
        self.top = self.top.max(bucket);
    }
}

impl Iterator for Queue {
    type Item = (u32, f32);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.buckets.get_mut(self.top)?.pop() {
                None => self.top = self.top.checked_sub(1)?,
                entry => return entry,
            }
        }
    }
}

struct Block {
    heights: Heights,
    last: Point,
    bound_m: f32,
}

impl Block {
    fn is_on_border(&self, [x, y]: Point) -> bool {
        x == 0 || y == 0 || x == self.last[0] || y == self.last[1]
    }

    /// Corners aside.
    fn border_vertices(&self) -> Vec<Point> {
        let [right, bottom] = self.last;
        let rows = [0, bottom].map(|y| (0..=right).map(|x| [x, y]).collect::<Vec<_>>());
        let columns = [0, right].map(|x| (0..=bottom).map(|y| [x, y]).collect::<Vec<_>>());
        let mut kept = Vec::new();
        rows.iter().chain(&columns).for_each(|edge| self.simplify(edge, &mut kept));
        kept
    }

    /// Douglas and Peucker's method, on vertical distance.
    fn simplify(&self, line: &[Point], kept: &mut Vec<Point>) {
        let last = line.len() - 1;
        let height_m = |index: usize| f64::from(self.heights.at(line[index]));
        let (start_m, rise_m) = (height_m(0), height_m(last) - height_m(0));
        let errors =
            (1..last).map(|index| (index, (start_m + rise_m * index as f64 / last as f64 - height_m(index)).abs()));
        if let Some((split, _)) =
            errors.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > self.bound_m.into())
        {
            kept.push(line[split]);
            self.simplify(&line[..=split], kept);
            self.simplify(&line[split..], kept);
        }
    }
}
