//! A chunk's faces as records, and its triangles as clusters.

use glam::{DVec3, Vec3};

use super::clusters::Builder;
use super::facade::{self, Facade};
use super::{Model, color_word};
use crate::city::{Face, FaceKind};
use crate::geo::Patch;
use crate::render::layout::{BLOCKER_STEPS, RECORD_WORDS, WALL_STEPS_PER_M};
use crate::world::{FaceSetting, World};

/// A cluster this full ends with its solid, which keeps its bounds tight.
const FULL_ENOUGH_TRIANGLES: usize = 64;

/// A box no thicker, longer and taller than this, such as a tomb, falls between the shadows' texels once pixels are a
/// metre wide. A field of them would beat against that grid, so they then cast nothing.
const SLIGHT_M: DVec3 = DVec3::new(1.5, 3.0, 6.0);
const SLIGHT_CASTS_BELOW_M: f32 = 1.0;
/// From there on they are darker, for the shade that they no longer cast on each other.
const SLIGHT_TONE: f32 = 0.75;

pub fn pack(world: &World, index: usize, tolerance_m: f64) -> (Model, Vec<u32>) {
    let (chunk, bounds) = (world.chunk(index, tolerance_m), world.chunks()[index]);
    let patch = chunk_patch(world, index);
    let anchor = patch.to_render(bounds.min.midpoint(bounds.max)).round();
    let mesh = &chunk.mesh;
    let positions: Vec<Vec3> =
        mesh.positions.iter().map(|point| (patch.to_render(*point) - anchor).as_vec3()).collect();

    let mut records = Vec::with_capacity(mesh.faces.len() * RECORD_WORDS + mesh.triangles.len() * 4);
    let mut solids = Vec::with_capacity(chunk.solids.len());
    for solid in &chunk.solids {
        let range = solid.start as usize..solid.end as usize;
        let walls = mesh.faces[range.clone()].iter().filter(|face| face.kind == FaceKind::Wall);
        let main_wall = walls.clone().max_by(|a, b| a.size_m.x.total_cmp(&b.size_m.x));
        // A house has one floor, below its walls' base. A ramp has many, and they show.
        let one_floor = mesh.faces[range.clone()].iter().filter(|face| face.kind == FaceKind::Floor).count() == 1;
        let buried = |face: &Face| {
            one_floor
                && face.kind == FaceKind::Floor
                && main_wall.is_some_and(|wall| face.origin.z < wall.origin.z - 0.01)
        };
        let shown = range.filter(|&face| !buried(&mesh.faces[face]));
        let thickness_m = walls.map(|wall| wall.size_m.x).fold(f64::MAX, f64::min);
        let is_slight = shown.clone().count() <= 6
            && main_wall
                .is_some_and(|wall| DVec3::new(thickness_m, wall.size_m.x, wall.size_m.y).cmplt(SLIGHT_M).all());
        let mut faces = Vec::with_capacity(solid.len());
        for index in shown {
            let glazed = main_wall.and_then(|wall| facade::carried_up(mesh, &mesh.faces[index], wall));
            let mut face = glazed.unwrap_or_else(|| mesh.faces[index].clone());
            if is_slight && tolerance_m > 0.0 {
                face.finish.color = face.finish.color.map(|channel| (f32::from(channel) * SLIGHT_TONE) as u8);
            }
            faces.push((index, face.kind, (records.len() / RECORD_WORDS) as u32));
            records.extend(record(&patch, &face, &chunk.settings[index], main_wall));
        }
        solids.push((if is_slight { SLIGHT_CASTS_BELOW_M } else { f32::INFINITY }, faces));
    }
    solids.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut builder = Builder::after(records);
    for (casts_below_m, faces) in solids {
        if casts_below_m != builder.casts_below_m {
            builder.close();
            builder.casts_below_m = casts_below_m;
        }
        for (face, kind, number) in faces {
            let (rank, face) = (f32::from(chunk.settings[face].rank), &mesh.faces[face]);
            let triangles = &mesh.triangles[face.triangles.start as usize..face.triangles.end as usize];
            for triangle in triangles.chunks(2).flat_map(fanned) {
                let corners = triangle.map(|vertex| positions[vertex as usize].extend(rank));
                builder.triangle(corners, number, kind != FaceKind::Wall);
            }
        }
        if builder.triangles() >= FULL_ENOUGH_TRIANGLES {
            builder.close();
        }
    }
    let (model, words) = builder.finish(anchor.as_vec3());
    (Model { buildings: chunk.buildings, ..model }, words)
}

/// From a chunk's part of the world frame to the render frame.
pub fn chunk_patch(world: &World, index: usize) -> Patch {
    let bounds = world.chunks()[index];
    let middle = bounds.min.midpoint(bounds.max);
    world.frame().patch(middle.truncate(), (bounds.max - middle).truncate().max_element().max(1.0))
}

/// The eight words that `shade::face` reads.
pub fn record(patch: &Patch, face: &Face, setting: &FaceSetting, main_wall: Option<&Face>) -> [u32; RECORD_WORDS] {
    let [x, y, z] = patch.to_render(face.origin).as_vec3().to_array().map(f32::to_bits);
    let size_m = face.size_m.as_vec2();
    let (facade, extent) = if face.kind == FaceKind::Wall {
        let [length, height] =
            size_m.to_array().map(|side_m| u32::from((side_m * WALL_STEPS_PER_M + 0.5) as u16).max(1));
        (Facade::new(face.finish, size_m, setting.seed), length | height << 16)
    } else {
        // A roof's pattern runs along its eaves, or along the main wall if it is flat.
        let facing =
            if face.normal.z.abs() < 0.999 { face.normal } else { main_wall.map_or(DVec3::X, |wall| wall.normal) };
        (Facade::default(), direction_word(patch, DVec3::Z.cross(facing).normalize_or(DVec3::X)))
    };
    let [width, height] = facade.window.to_array().map(|share| (share * 15.0 + 0.5) as u8);
    let [rise, gap] =
        [setting.blocker_height_m, setting.blocker_distance_m].map(|m| (m.max(0.0).sqrt() * BLOCKER_STEPS + 0.5) as u8);
    [
        x,
        y,
        z,
        direction_word(patch, face.normal) | (face.finish.courses as u32) << 30,
        extent,
        color_word(face.finish.color, width | height << 4),
        u32::from_le_bytes([rise, gap.max(1), facade.bays, facade.storeys]),
        setting.id | (face.finish.pattern as u32) << 28,
    ]
}

/// A unit vector of the world frame, in the render frame at ten bits an axis.
fn direction_word(patch: &Patch, direction: DVec3) -> u32 {
    let [x, y, z] = patch.basis();
    let turned = (x * direction.x + y * direction.y + z * direction.z).normalize_or_zero();
    let [x, y, z] = turned.to_array().map(|part| (part * 511.0 + 511.5) as u32);
    x | y << 10 | z << 20
}

/// Turns two triangles that share an edge into (a, b, c) and (a, c, d), which the rasteriser fills as one shape.
fn fanned(pair: &[[u32; 3]]) -> impl Iterator<Item = [u32; 3]> {
    let turns = |[a, b, c]: [u32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
    let (first, second) = (pair[0], pair[pair.len() - 1]);
    let mut pairs = turns(first).into_iter().flat_map(|first| turns(second).map(|second| [first, second]));
    pairs
        .find(|[first, second]| [first[0], first[2]] == second[..2])
        .unwrap_or([first, second])
        .into_iter()
        .take(pair.len())
}
