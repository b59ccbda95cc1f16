//! Greedy insertion over one block (Garland and Heckbert 1995): add the worst sample until none is out of bounds.
//!
//! The block's four edges are simplified first, each from its own samples alone, so that whatever shares an edge,
//! in this run or another, puts the same vertices on it.

use glam::{DVec2, UVec2};

use super::delaunay::{Delaunay, Point, vector};

/// Samples compared at once.
const LANES: usize = 8;
/// The queue sorts errors by their exponent and first five bits, which is as good as sorting them exactly.
const DROPPED_BITS: u32 = 18;
/// More than rounding, and less than the closest that an edge can pass a sample without touching it.
const NEARLY_ZERO: f64 = 1e-6;

pub struct BlockMesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[Point; 3]>,
    pub max_error_m: f32,
}

/// The sample of a triangle that is furthest from its plane.
#[derive(Clone, Copy, Default)]
struct Worst {
    error_m: f32,
    at: Point,
}

pub fn triangulate(heights: &[f32], size: UVec2, bound_m: f32) -> BlockMesh {
    // Whole lanes are read past the end of a row.
    let heights = [heights, &[0.0; LANES]].concat();
    let block = Block { heights, width: size.x as usize, last: [size.x as i16 - 1, size.y as i16 - 1] };
    let mut mesh = Delaunay::new(block.last);
    let mut vertices = block.border_vertices(bound_m);
    for &point in &vertices {
        mesh.insert(point, mesh.locate(point, mesh.len() as u32 - 1));
    }
    vertices.extend([[0, 0], [block.last[0], 0], [0, block.last[1]], block.last]);
    let mut queue = Queue { bound_m, buckets: Vec::new(), top: 0 };
    let mut worst: Vec<Worst> = Vec::new();
    loop {
        worst.resize(mesh.len(), Worst::default());
        while let Some(triangle) = mesh.pop_changed() {
            let found = block.worst_in(mesh.corners(triangle));
            worst[triangle as usize] = found;
            if found.error_m > bound_m {
                queue.push(triangle, found.error_m);
            }
        }
        // An entry is stale if its triangle has changed since. Only rounding can make a vertex or the border the worst.
        let is_due = |&(triangle, error_m): &(u32, f32)| {
            let Worst { error_m: current_m, at } = worst[triangle as usize];
            current_m == error_m && !block.is_on_border(at) && !mesh.corners(triangle).contains(&at)
        };
        let Some((triangle, _)) = queue.find(is_due) else { break };
        let point = worst[triangle as usize].at;
        mesh.insert(point, triangle);
        vertices.push(point);
    }
    BlockMesh {
        vertices,
        triangles: (0..mesh.len() as u32).map(|triangle| mesh.corners(triangle)).collect(),
        max_error_m: worst.iter().fold(0.0, |most, found| found.error_m.min(bound_m).max(most)),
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
    heights: Vec<f32>,
    width: usize,
    last: Point,
}

impl Block {
    fn height_m(&self, [x, y]: Point) -> f32 {
        self.heights[y as usize * self.width + x as usize]
    }

    fn is_on_border(&self, [x, y]: Point) -> bool {
        x == 0 || y == 0 || x == self.last[0] || y == self.last[1]
    }

    /// Corners aside.
    fn border_vertices(&self, bound_m: f32) -> Vec<Point> {
        let [right, bottom] = self.last;
        let rows = [0, bottom].map(|y| (0..=right).map(|x| [x, y]).collect::<Vec<_>>());
        let columns = [0, right].map(|x| (0..=bottom).map(|y| [x, y]).collect::<Vec<_>>());
        let mut kept = Vec::new();
        rows.iter().chain(&columns).for_each(|edge| self.simplify(edge, bound_m, &mut kept));
        kept
    }

    /// Douglas and Peucker's method, on vertical distance.
    fn simplify(&self, line: &[Point], bound_m: f32, kept: &mut Vec<Point>) {
        let last = line.len() - 1;
        let height_m = |index: usize| f64::from(self.height_m(line[index]));
        let (start_m, rise_m) = (height_m(0), height_m(last) - height_m(0));
        let errors =
            (1..last).map(|index| (index, (start_m + rise_m * index as f64 / last as f64 - height_m(index)).abs()));
        if let Some((split, _)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > bound_m.into()) {
            kept.push(line[split]);
            self.simplify(&line[..=split], bound_m, kept);
            self.simplify(&line[split..], bound_m, kept);
        }
    }

    fn worst_in(&self, corners: [Point; 3]) -> Worst {
        let [a, b, c] = corners.map(vector);
        // By Pick's theorem the smallest triangles hold no sample but their corners.
        if (b - a).perp_dot(c - a) == 1 {
            return Worst::default();
        }
        let [top, middle, bottom] = by_row(corners);
        let base_m = self.height_m(top);
        let [to_middle, to_bottom] = [middle, bottom].map(|corner| (vector(corner) - vector(top)).as_dvec2());
        let [rise_middle, rise_bottom] = [middle, bottom].map(|corner| f64::from(self.height_m(corner) - base_m));
        let gradient = (to_middle * rise_bottom - to_bottom * rise_middle).perp() / to_middle.perp_dot(to_bottom);
        let slant = |along: DVec2| along.x / along.y.max(1.0);
        let (long, upper, lower) = (slant(to_bottom), slant(to_middle), slant(to_bottom - to_middle));

        let mut scan = Scan::new(base_m, gradient.x as f32);
        let top_x = f64::from(top[0]);
        for y in top[1]..=bottom[1] {
            let down = f64::from(y - top[1]);
            let short_x = to_middle.x + (down - to_middle.y) * if y < middle[1] { upper } else { lower };
            let (a, b) = (top_x + short_x, top_x + down * long);
            let (left, right) = if a < b { (a, b) } else { (b, a) };
            let (start, end) = ((left + (1.0 - NEARLY_ZERO)) as i32, (right + (1.0 + NEARLY_ZERO)) as i32);
            let plane_m = gradient.x * (f64::from(start) - top_x) + gradient.y * down;
            scan.row(&self.heights, i32::from(y) * self.width as i32 + start, end - start, plane_m as f32);
        }
        let (error_m, index) = scan.worst();
        Worst { error_m, at: [(index % self.width as u32) as i16, (index / self.width as u32) as i16] }
    }
}

fn by_row(corners: [Point; 3]) -> [Point; 3] {
    let [a, b, c] = corners.map(|[x, y]| i32::from(y) << 16 | i32::from(x));
    let (low, high) = (a.min(b), a.max(b));
    [low.min(c), c.clamp(low, high), high.max(c)].map(|key| [key as i16, (key >> 16) as i16])
}

/// The largest error in each lane, and where its run of samples starts. Written so that the compiler vectorises it.
struct Scan {
    /// Taken off every height first, which keeps 32-bit rounding far below any bound.
    base_m: f32,
    slope: f32,
    errors_m: [f32; LANES],
    starts: [i32; LANES],
}

impl Scan {
    fn new(base_m: f32, slope: f32) -> Self {
        Self { base_m, slope, errors_m: [0.0; LANES], starts: [0; LANES] }
    }

    #[inline(always)]
    fn row(&mut self, heights: &[f32], start: i32, count: i32, plane_m: f32) {
        let mut done = 0;
        loop {
            let run = &heights[(start + done) as usize..][..LANES];
            for (lane, height_m) in run.iter().enumerate() {
                let along = done + lane as i32;
                let error_m = (height_m - self.base_m - (plane_m + self.slope * along as f32)).abs();
                let is_worse = (error_m > self.errors_m[lane]) & (along < count);
                self.errors_m[lane] = if is_worse { error_m } else { self.errors_m[lane] };
                self.starts[lane] = if is_worse { start + done } else { self.starts[lane] };
            }
            done += LANES as i32;
            if done >= count {
                return;
            }
        }
    }

    /// The error, and its sample's index.
    fn worst(&self) -> (f32, u32) {
        let key =
            |lane: usize| u64::from(self.errors_m[lane].to_bits()) << 32 | (self.starts[lane] as u64 + lane as u64);
        let most = (0..LANES).map(key).fold(0, u64::max);
        (f32::from_bits((most >> 32) as u32), most as u32)
    }
}
