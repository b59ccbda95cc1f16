//! Closed solids swept through a row of cross-sections.

use glam::{DVec2, DVec3};

use crate::city::{Color, Courses, Face, FaceKind, Finish, Mesh, Pattern};

pub const fn unlit(color: Color) -> Finish {
    Finish { color, pattern: Pattern::Unlit, courses: Courses::Blocks }
}

/// Sections run anticlockwise as seen from behind the first, and each is a fan about its first corner.
/// Faces that look up get the first finish, and the rest the second.
pub fn loft<S: AsRef<[DVec3]>>(mesh: &mut Mesh, sections: &[S], finishes: [Finish; 2]) {
    let [first, .., last] = sections else { return };
    add_face(mesh, first.as_ref().iter().copied(), finishes);
    for [from, to] in sections.array_windows().map(|pair| pair.each_ref().map(S::as_ref)) {
        for corner in 0..from.len() {
            let next = (corner + 1) % from.len();
            add_face(mesh, [from[corner], to[corner], to[next], from[next]].into_iter(), finishes);
        }
    }
    let last = last.as_ref();
    add_face(mesh, last[..1].iter().chain(last[1..].iter().rev()).copied(), finishes);
}

/// The section of a beam, between two offsets along `left` and two heights above `centre`.
pub fn beam(centre: DVec3, left: DVec2, [right_m, left_m]: [f64; 2], [bottom_m, top_m]: [f64; 2]) -> [DVec3; 4] {
    let corners = [(right_m, bottom_m), (right_m, top_m), (left_m, top_m), (left_m, bottom_m)];
    corners.map(|(across_m, up_m)| centre + (left * across_m).extend(up_m))
}

fn add_face(mesh: &mut Mesh, corners: impl Iterator<Item = DVec3>, [top, side]: [Finish; 2]) {
    let (first, first_triangle) = (mesh.positions.len(), mesh.triangles.len() as u32);
    mesh.positions.extend(corners);
    let corners = &mesh.positions[first..];
    let fan = (first as u32 + 1..mesh.positions.len() as u32 - 1).map(|corner| [first as u32, corner, corner + 1]);
    mesh.triangles.extend(fan);
    let area: DVec3 = corners.array_windows().map(|&[a, b]| (a - corners[0]).cross(b - corners[0])).sum();
    let normal = area.normalize_or(DVec3::Z);
    let (kind, finish) = match normal.z {
        0.3.. => (FaceKind::Roof, top),
        ..-0.3 => (FaceKind::Floor, side),
        _ => (FaceKind::Wall, side),
    };
    let (mut origin, mut size_m) = (corners[0], DVec2::ZERO);
    if kind == FaceKind::Wall {
        let along = DVec3::Z.cross(normal);
        let flat = corners.iter().map(|&corner| DVec2::new((corner - origin).dot(along), corner.z - origin.z));
        let (min, max) = flat.fold((DVec2::ZERO, DVec2::ZERO), |(min, max), at| (min.min(at), max.max(at)));
        (origin, size_m) = (origin + along * min.x + DVec3::Z * min.y, max - min);
    }
    mesh.faces.push(Face {
        triangles: first_triangle..mesh.triangles.len() as u32,
        kind,
        normal,
        origin,
        size_m,
        finish,
    });
}
