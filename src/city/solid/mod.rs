//! A solid's closed mesh: floor, walls and roof, meeting at exactly equal corners.

mod outline;
mod roof;
mod skeleton;
mod surface;
mod triangulate;

use glam::{DVec2, DVec3};

pub use self::outline::convex_hull;
use self::triangulate::triangulate;
use super::{Face, FaceKind, Finish, Mesh, Pattern, Polygon, RoofShape, Seat, Solid};

/// Nodes on a straight wall stray this far from it, through rounding and tracing.
const STRAIGHT_M: f64 = 0.03;

/// Even a solid that is all roof has this much wall, so that no face is empty.
const MIN_WALL_M: f64 = 0.005;

/// The least depth of a room. Each wall is held against the whole plan for it, so intricate plans go without.
const ROOM_M: f64 = 2.5;
const MOST_SCREENED_CORNERS: usize = 400;

impl Solid {
    /// Adds the closed solid to `mesh`. Detail smaller than `tolerance_m` may be left out; 0 keeps all of it.
    pub fn add_to(&self, mesh: &mut Mesh, seat: Seat, tolerance_m: f64) {
        let (min, max) = self.plan.bounds();
        if (max - min).max_element().max(self.height_m - self.min_height_m) < tolerance_m {
            return;
        }
        let plan = outline::simplified(&self.plan, tolerance_m.max(STRAIGHT_M));
        // A level roof halfway up is never farther than half the rise from the true one.
        let flat = self.roof.shape == RoofShape::Flat || self.roof.height_m <= 2.0 * tolerance_m;
        let top_m = seat.ground_m + self.height_m;
        let eaves_m = (top_m - self.roof.height_m * if flat { 0.5 } else { 1.0 }).max(seat.floor_m + MIN_WALL_M);
        let mut builder = Builder { mesh, solid: self, seat, eaves_m };
        if flat {
            builder.prism(&plan);
        } else {
            builder.roofed(&plan, (top_m - eaves_m).max(MIN_WALL_M), tolerance_m);
        }
    }

    /// Whether its plan defeats the roof's proper construction, so that a plain gable stands in.
    pub fn roof_falls_back(&self) -> bool {
        let plan = outline::simplified(&self.plan, STRAIGHT_M);
        self.roof.shape != RoofShape::Flat && roof::surface(&plan, &self.roof, 0.0).is_none()
    }
}

struct Builder<'a> {
    mesh: &'a mut Mesh,
    solid: &'a Solid,
    seat: Seat,
    eaves_m: f64,
}

impl Builder<'_> {
    fn prism(&mut self, plan: &Polygon) {
        for (left, right) in plan.sides() {
            self.wall(&[left.extend(self.eaves_m), right.extend(self.eaves_m)]);
        }
        let corners: Vec<DVec2> = plan.rings().flatten().copied().collect();
        let triangles = triangulate(&corners, plan.rings().map(<[DVec2]>::len));
        let eaves_m = self.eaves_m;
        self.face(FaceKind::Roof, corners.iter().map(|corner| corner.extend(eaves_m)), triangles.iter().copied())
            .normal = DVec3::Z;
        self.floor(&corners, &triangles);
    }

    fn roofed(&mut self, plan: &Polygon, rise_m: f64, tolerance_m: f64) {
        let roof = &self.solid.roof;
        let surface = roof::surface(plan, roof, tolerance_m).unwrap_or_else(|| roof::plain_gable(plan, roof));
        let points: Vec<DVec3> =
            surface.points.iter().map(|point| point.with_z(self.eaves_m + point.z * rise_m)).collect();
        let mut corners = Vec::new();
        for chain in &surface.rim {
            corners.clear();
            corners.extend(chain.iter().map(|&index| points[index]));
            self.wall(&corners);
        }
        for facet in &surface.facets {
            let corners = facet.iter().flatten().map(|&index| points[index]);
            // An onion's underside faces down, which a triangulation in plan would turn over.
            let triangles = if surface.convex_facets && facet.len() == 1 {
                triangulate::fan(facet[0].len()).collect()
            } else {
                triangulate(&corners.clone().map(DVec3::truncate).collect::<Vec<_>>(), facet.iter().map(Vec::len))
            };
            let normal = triangles.iter().fold(DVec3::ZERO, {
                let corners: Vec<DVec3> = corners.clone().collect();
                move |sum, triangle| {
                    let [a, b, c] = triangle.map(|index| corners[index as usize]);
                    sum + (b - a).cross(c - a)
                }
            });
            self.face(FaceKind::Roof, corners, triangles.into_iter()).normal = normal.normalize_or(DVec3::Z);
        }
        let corners: Vec<DVec2> = surface.rim.iter().map(|chain| points[chain[0]].truncate()).collect();
        self.floor(&corners, &triangulate(&corners, plan.rings().map(<[DVec2]>::len)));
    }

    /// Under a top edge that runs from left to right as seen from outside, and never sags.
    fn wall(&mut self, top: &[DVec3]) {
        let (left, right) = (top[0], top[top.len() - 1]);
        let along = (right - left).truncate();
        let foot = [left, right].map(|corner| corner.with_z(self.seat.floor_m));
        let (ground_m, eaves_m) = (self.seat.ground_m, self.eaves_m);
        let is_screen = self.is_screen(left.truncate(), right.truncate());
        let face = self.face(
            FaceKind::Wall,
            foot.into_iter().chain(top.iter().rev().copied()),
            triangulate::fan(top.len() + 2),
        );
        face.normal = -along.perp().normalize_or(DVec2::X).extend(0.0);
        face.origin = left.with_z(ground_m);
        face.size_m = DVec2::new(along.length(), eaves_m - ground_m);
        if is_screen {
            face.finish.pattern = Pattern::Plain;
        }
    }

    /// Whether a wall only screens a courtyard, with no rooms behind it to have windows.
    fn is_screen(&self, left: DVec2, right: DVec2) -> bool {
        let (plan, inward) = (&self.solid.plan, (right - left).perp().normalize_or_zero());
        let has_rooms = !matches!(self.solid.wall.pattern, Pattern::Monument | Pattern::Lantern | Pattern::Unlit);
        has_rooms
            && !plan.holes.is_empty()
            && plan.sides().nth(MOST_SCREENED_CORNERS).is_none()
            && [0.25, 0.75].iter().all(|&share| !plan.contains(left.lerp(right, share) + inward * ROOM_M))
    }

    fn floor(&mut self, corners: &[DVec2], triangles: &[[u32; 3]]) {
        let floor_m = self.seat.floor_m;
        let turned = triangles.iter().map(|&[a, b, c]| [a, c, b]);
        self.face(FaceKind::Floor, corners.iter().map(|corner| corner.extend(floor_m)), turned).normal = DVec3::NEG_Z;
    }

    fn face(
        &mut self,
        kind: FaceKind,
        corners: impl Iterator<Item = DVec3>,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> &mut Face {
        let mesh = &mut *self.mesh;
        let (first_corner, first_triangle) = (mesh.positions.len(), mesh.triangles.len() as u32);
        mesh.positions.extend(corners);
        mesh.triangles.extend(triangles.map(|triangle| triangle.map(|index| index + first_corner as u32)));
        let finish = match kind {
            FaceKind::Wall => self.solid.wall,
            FaceKind::Roof => self.solid.roof.finish,
            FaceKind::Floor => Finish { pattern: Pattern::Plain, ..self.solid.wall },
        };
        mesh.faces.push_mut(Face {
            triangles: first_triangle..mesh.triangles.len() as u32,
            kind,
            normal: DVec3::ZERO,
            origin: mesh.positions[first_corner],
            size_m: DVec2::ZERO,
            finish,
        })
    }
}
