//! A chunk's walls, as mirrors need them.

use glam::{DVec3, Vec3};

use crate::cache::Weigh;
use crate::city::{FaceKind, Pattern};
use crate::render::bounds::Bounds;
use crate::render::layout::RECORD_WORDS;
use crate::render::pack::{carried_up, chunk_patch, record};
use crate::render::shade::color::albedo;
use crate::world::World;

/// An upright rectangle in the render frame.
pub struct Wall {
    /// Its bottom corners, left and right from outside.
    pub feet: [DVec3; 2],
    pub height_m: f64,
    pub normal: Vec3,
    pub albedo: Vec3,
    pub roof_albedo: Vec3,
    pub is_mirror: bool,
    /// Whether it starts above the ground.
    pub is_raised: bool,
    pub record: [u32; RECORD_WORDS],
}

pub struct Walls(pub Vec<Wall>);

impl Weigh for Walls {
    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

impl Wall {
    pub fn bounds(&self) -> Bounds {
        let ([left, right], outward) = (self.feet, self.normal.as_dvec3());
        let along = (right - left).normalize_or_zero();
        let up = outward.cross(along);
        let half_m = DVec3::new(left.distance(right), 0.0, self.height_m) / 2.0;
        Bounds { centre: left.midpoint(right) + up * half_m.z, axes: [along, -outward, up], half_m }
    }
}

pub fn of_chunk(world: &World, index: usize) -> Walls {
    let (chunk, patch) = (world.chunk(index, 0.0), chunk_patch(world, index));
    let (mesh, mut walls) = (&chunk.mesh, Vec::new());
    for solid in &chunk.solids {
        let range = solid.start as usize..solid.end as usize;
        let (faces, settings) = (&mesh.faces[range.clone()], &chunk.settings[range]);
        let first = |kind: FaceKind| faces.iter().find(|face| face.kind == kind);
        let (Some(main_wall), Some(roof), Some(floor)) =
            (first(FaceKind::Wall), first(FaceKind::Roof), first(FaceKind::Floor))
        else {
            continue;
        };
        for (face, setting) in faces.iter().zip(settings) {
            let glazed = carried_up(mesh, face, main_wall);
            let face = glazed.as_ref().unwrap_or(face);
            let (bottom_m, top_m) = (face.origin.z.max(floor.origin.z), face.origin.z + face.size_m.y);
            if face.kind != FaceKind::Wall || top_m <= bottom_m || setting.id < World::FIRST_BUILDING_ID {
                continue;
            }
            let (left, outward) = (face.origin.with_z(bottom_m), face.normal.truncate().normalize());
            let feet = [left, left + (outward.perp() * face.size_m.x).extend(0.0)].map(|foot| patch.to_render(foot));
            walls.push(Wall {
                feet,
                height_m: top_m - bottom_m,
                normal: (patch.to_render(left + outward.extend(0.0)) - feet[0]).normalize().as_vec3(),
                albedo: albedo(face.finish.color),
                roof_albedo: albedo(roof.finish.color),
                is_mirror: face.finish.pattern == Pattern::Glass,
                is_raised: bottom_m > face.origin.z,
                record: record(&patch, face, setting, None),
            });
        }
    }
    Walls(walls)
}
