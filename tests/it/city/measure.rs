//! Laws that every solid's mesh obeys, and measures of it.

use facett::city::{FaceKind, Mesh, Seat, Solid};
use glam::{DVec2, DVec3};

pub fn mesh_of(solid: &Solid, tolerance_m: f64) -> Mesh {
    let mut mesh = Mesh::default();
    solid.add_to(&mut mesh, Seat { ground_m: 0.0, floor_m: solid.min_height_m }, tolerance_m);
    mesh
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|corner| mesh.positions[corner as usize]))
}

/// Every edge is matched, bit for bit, by one that runs the other way.
pub fn is_closed(mesh: &Mesh) -> bool {
    let bits = |corner: DVec3| (corner + 0.0).to_array().map(f64::to_bits);
    let mut edges: Vec<_> =
        triangles(mesh).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).map(|edge| edge.map(bits)).collect();
    let mut reversed: Vec<_> = edges.iter().map(|&[from, to]| [to, from]).collect();
    edges.sort_unstable();
    reversed.sort_unstable();
    edges == reversed && mesh.positions.iter().all(|corner| corner.is_finite())
}

/// Positive if it is wound outwards.
pub fn volume_m3(mesh: &Mesh) -> f64 {
    let start = mesh.positions[0];
    triangles(mesh).map(|[a, b, c]| (a - start).dot((b - start).cross(c - start)) / 6.0).sum()
}

/// Each face is flat and wound about its normal, and each wall's normal is level.
pub fn faces_are_true(mesh: &Mesh) -> bool {
    mesh.faces.iter().all(|face| {
        let mut own = triangles(mesh).skip(face.triangles.start as usize).take(face.triangles.len());
        let is_true = |[a, b, c]: [DVec3; 3]| {
            (b - a).cross(c - a).dot(face.normal) > -1e-3
                && [a, b, c].iter().all(|&at| (at - face.origin).dot(face.normal).abs() < 0.01)
        };
        face.normal.is_normalized() && (face.kind != FaceKind::Wall || face.normal.z == 0.0) && own.all(is_true)
    })
}

/// The top of the mesh over a point.
pub fn top_m(mesh: &Mesh, at: DVec2) -> Option<f64> {
    let over = |corners: [DVec3; 3]| {
        let [a, b, c] = corners.map(|corner| corner.truncate() - at);
        let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let heights_m = DVec3::from(corners.map(|corner| corner.z));
        (weights.min_element() >= -1e-9 && weights.element_sum() > 1e-9)
            .then(|| weights.dot(heights_m) / weights.element_sum())
    };
    triangles(mesh).filter_map(over).reduce(f64::max)
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
