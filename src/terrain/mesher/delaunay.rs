//! An incremental Delaunay triangulation of samples in a rectangle, in exact integer arithmetic.

use glam::IVec2;

/// A column and row within a block.
pub type Point = [i16; 2];

const NO_TWIN: u32 = u32::MAX;

/// Edge `4 × triangle + i` runs from corner i to the next, with the triangle on its positive side.
#[derive(Clone, Copy)]
struct Triangle {
    corners: [Point; 3],
    twins: [u32; 3],
    is_changed: bool,
}

pub struct Delaunay {
    triangles: Vec<Triangle>,
    changed: Vec<u32>,
    /// Triangles whose edge 0 faces the new point and may have to flip.
    suspects: Vec<u32>,
}

/// An edge of the hole about a new point: its ends, and its twin outside the hole.
type Rim = (Point, Point, u32);

impl Delaunay {
    /// The rectangle from 0, 0 to `last`, in two triangles.
    pub fn new([x, y]: Point) -> Self {
        let half = |corners, twin| Triangle { corners, twins: [twin, NO_TWIN, NO_TWIN], is_changed: true };
        let triangles = vec![half([[x, y], [0, 0], [x, 0]], 4), half([[0, 0], [x, y], [0, y]], 0)];
        Self { triangles, changed: vec![0, 1], suspects: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    pub fn corners(&self, triangle: u32) -> [Point; 3] {
        self.triangles[triangle as usize].corners
    }

    /// A triangle that was made or changed since it was last returned.
    pub fn pop_changed(&mut self) -> Option<u32> {
        let triangle = self.changed.pop()?;
        self.triangles[triangle as usize].is_changed = false;
        Some(triangle)
    }

    /// The triangle that holds a point, found by walking towards it.
    pub fn locate(&self, point: Point, mut triangle: u32) -> u32 {
        loop {
            let beyond = (0..3).map(|side| self.rim(triangle * 4 + side)).find(|&(a, b, _)| area(a, b, point) < 0);
            match beyond {
                Some((_, _, twin)) => triangle = twin / 4,
                None => return triangle,
            }
        }
    }

    /// Adds a point that lies in the triangle or on one of its edges, and is none of its corners.
    pub fn insert(&mut self, point: Point, triangle: u32) {
        let edges = [0, 1, 2].map(|side| triangle * 4 + side);
        let rims = edges.map(|edge| self.rim(edge));
        let fresh = self.triangles.len() as u32;
        match rims.iter().position(|&(a, b, _)| area(a, b, point) == 0) {
            None => self.fan(point, rims, [triangle, fresh, fresh + 1], true),
            Some(side) => match (self.other_rims(edges[side]), rims[side].2) {
                (own, NO_TWIN) => self.fan(point, own, [triangle, fresh], false),
                ([a, b], twin) => {
                    let [c, d] = self.other_rims(twin);
                    self.fan(point, [a, b, c, d], [triangle, fresh, twin / 4, fresh + 1], true);
                }
            },
        }
        while let Some(suspect) = self.suspects.pop() {
            self.flip_if_needed(suspect);
        }
    }

    /// Joins the point to each edge of a rim, which is `closed` unless the point is on the rectangle's border.
    #[inline(always)]
    fn fan<const N: usize>(&mut self, point: Point, rims: [Rim; N], slots: [u32; N], closed: bool) {
        for (index, (a, b, outside)) in rims.into_iter().enumerate() {
            let next = if closed || index + 1 < N { slots[(index + 1) % N] * 4 + 2 } else { NO_TWIN };
            let previous = if closed || index > 0 { slots[(index + N - 1) % N] * 4 + 1 } else { NO_TWIN };
            self.set(slots[index], [a, b, point], [outside, next, previous]);
            self.link(outside, slots[index] * 4);
        }
        self.suspects.extend(slots);
    }

    fn flip_if_needed(&mut self, near: u32) {
        let Triangle { corners: [a, b, point], twins: [twin, after, before], .. } = self.triangles[near as usize];
        if twin == NO_TWIN {
            return;
        }
        let [(_, opposite, from_a), (_, _, to_b)] = self.other_rims(twin);
        if !in_circle([a, b, point], opposite) {
            return;
        }
        let far = twin / 4;
        self.set(near, [a, opposite, point], [from_a, far * 4 + 2, before]);
        self.set(far, [opposite, b, point], [to_b, after, near * 4 + 1]);
        self.link(from_a, near * 4);
        self.link(to_b, far * 4);
        self.link(after, far * 4 + 1);
        self.suspects.extend([near, far]);
    }

    #[inline(always)]
    fn rim(&self, edge: u32) -> Rim {
        let (triangle, side) = (&self.triangles[edge as usize / 4], edge as usize % 4);
        (triangle.corners[side], triangle.corners[following(edge) as usize % 4], triangle.twins[side])
    }

    #[inline(always)]
    fn other_rims(&self, edge: u32) -> [Rim; 2] {
        [self.rim(following(edge)), self.rim(following(following(edge)))]
    }

    #[inline(always)]
    fn set(&mut self, slot: u32, corners: [Point; 3], twins: [u32; 3]) {
        let triangle = Triangle { corners, twins, is_changed: true };
        let was_changed = match self.triangles.get_mut(slot as usize) {
            Some(old) => std::mem::replace(old, triangle).is_changed,
            None => {
                self.triangles.push(triangle);
                false
            }
        };
        if !was_changed {
            self.changed.push(slot);
        }
    }

    fn link(&mut self, edge: u32, twin: u32) {
        if edge != NO_TWIN {
            self.triangles[edge as usize / 4].twins[edge as usize % 4] = twin;
        }
    }
}

fn following(edge: u32) -> u32 {
    if edge % 4 == 2 { edge - 2 } else { edge + 1 }
}

pub fn vector([x, y]: Point) -> IVec2 {
    IVec2::new(x.into(), y.into())
}

/// Twice the signed area.
fn area(a: Point, b: Point, c: Point) -> i32 {
    (vector(b) - vector(a)).perp_dot(vector(c) - vector(a))
}

fn in_circle(corners: [Point; 3], point: Point) -> bool {
    let [a, b, c] = corners.map(|corner| vector(corner) - vector(point));
    let term = |lifted: IVec2, u: IVec2, v: IVec2| i64::from(lifted.length_squared()) * i64::from(u.perp_dot(v));
    term(a, b, c) + term(b, c, a) + term(c, a, b) > 0
}
