//! How a wall is divided into storeys, bays and windows. All the walls of one building match.

use glam::{DVec2, Vec2};

use super::random;
use crate::city::{Face, FaceKind, Finish, Mesh, Pattern};

/// A gable or a slope that rises this far above a glass tower's eaves holds storeys.
const LEAST_CROWN_M: f64 = 8.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Facade {
    pub bays: u8,
    pub storeys: u8,
    /// A window's share of its bay's width and of its storey's height.
    pub window: Vec2,
}

impl Facade {
    pub fn new(Finish { pattern, color: [red, _, blue], .. }: Finish, size_m: Vec2, seed: u32) -> Self {
        let masonry = red.saturating_sub(blue) > 12;
        let [a, b, c] = [1, 2, 3].map(|salt| random(seed.wrapping_mul(4) + salt));
        let (bay_m, storey_m, window) = match pattern {
            Pattern::House => (3.0 + a * 0.8, 2.9, Vec2::new(0.32 + b * 0.1, 0.45)),
            Pattern::Flats => (2.5 + a * 1.0, 3.2, Vec2::new(0.38 + b * 0.18, 0.48 + c * 0.14)),
            // Offices come with ribbons, which stone and brick cannot span, with piers, or with a grid.
            Pattern::Office if c < 0.25 && !masonry => (1.6 + a, 3.7, Vec2::new(0.93, 0.42 + b * 0.14)),
            Pattern::Office if c < 0.55 => (2.2 + a * 1.6, 3.7, Vec2::new(0.42 + b * 0.2, 0.80)),
            Pattern::Office => (2.4 + a * 1.4, 3.7, Vec2::new(0.5 + b * 0.25, 0.56)),
            Pattern::Glass => (1.5 + a * 1.5, 3.9, Vec2::new(0.93, 0.72 + b * 0.22)),
            Pattern::Hall => (4.5 + a * 2.0, size_m.y.clamp(4.0, 14.0), Vec2::new(0.3 + b * 0.25, 0.36 + c * 0.14)),
            _ => return Self::default(),
        };
        // The narrow facets of a curved tower are glazed too.
        let least = f32::from(matches!(pattern, Pattern::Glass | Pattern::Office) && size_m.x > 0.6);
        let (bays, storeys) = ((size_m.x / bay_m + 0.35).max(least) as u8, (size_m.y / storey_m + 0.35) as u8);
        if bays == 0 || storeys == 0 { Self::default() } else { Self { bays, storeys, window } }
    }
}

/// A face of a glass tower as a wall up to its very top. Mappers model leaning facades as steep roofs.
pub fn carried_up(mesh: &Mesh, face: &Face, wall: &Face) -> Option<Face> {
    if wall.finish.pattern != Pattern::Glass || face.normal.z.abs() > 0.35 {
        return None;
    }
    let along = face.normal.truncate().perp().normalize();
    let triangles = &mesh.triangles[face.triangles.start as usize..face.triangles.end as usize];
    let corners = triangles.as_flattened().iter().map(|&corner| mesh.positions[corner as usize] - face.origin);
    let places =
        corners.map(|offset| DVec2::new(along.dot(offset.truncate()), offset.z + face.origin.z - wall.origin.z));
    let (min, max) = places.fold((DVec2::MAX, DVec2::MIN), |(min, max), place| (min.min(place), max.max(place)));
    (max.y > wall.size_m.y + LEAST_CROWN_M).then(|| Face {
        kind: FaceKind::Wall,
        origin: (face.origin.truncate() + along * min.x).extend(wall.origin.z),
        size_m: max - min.with_y(0.0),
        finish: wall.finish,
        ..face.clone()
    })
}
