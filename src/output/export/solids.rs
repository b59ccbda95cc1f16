//! Buildings, bridges and quays as named meshes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::json;

use super::holds;
use crate::output::mesh::Mesh;
use crate::world::{Bounds, Chunk, Class, World};

/// With more objects than this Blender crawls, so each chunk of the map becomes one.
const MAX_OBJECTS: usize = 30_000;

/// One mesh for each id that lies wholly in the area, in order of id.
pub fn meshes(world: &World, area: Bounds) -> Vec<Mesh> {
    let near = world.chunks().par_iter().enumerate();
    let near = near.filter(|(_, chunk)| area.touches(Bounds { min: chunk.min.truncate(), max: chunk.max.truncate() }));
    let chunks: Vec<_> = near.map(|(index, _)| by_id(&world.chunk(index, 0.0), area)).collect();
    if chunks.iter().map(BTreeMap::len).sum::<usize>() > MAX_OBJECTS {
        let merge = |(number, meshes): (usize, BTreeMap<u32, Mesh>)| {
            let mut merged = Mesh { name: format!("chunk/{number}"), ..Mesh::default() };
            let ids = meshes.keys().filter_map(|id| Some((id.checked_sub(World::FIRST_BUILDING_ID)? as usize, id)));
            let sources =
                ids.filter_map(|(index, id)| Some((id.to_string(), json!(world.city().buildings.get(index)?.source))));
            merged.extras = sources.collect();
            meshes.into_values().for_each(|mesh| append(&mut merged, mesh));
            merged
        };
        return chunks.into_iter().enumerate().map(merge).collect();
    }
    let mut all: BTreeMap<u32, Mesh> = BTreeMap::new();
    chunks.into_iter().flatten().for_each(|(id, mesh)| append(all.entry(id).or_default(), mesh));
    let ids = world.ids();
    let named = |(id, mut mesh): (u32, Mesh)| {
        let (class, source) = ids[id as usize - 1];
        mesh.name = source.map_or_else(|| format!("waterfront/{id}"), str::to_owned);
        mesh.extras.extend([("id".into(), json!(id)), ("class".into(), json!(class))]);
        mesh.extras.extend(source.map(|source| ("source".into(), json!(source))));
        if class == Class::Building {
            let name = &world.city().buildings[(id - World::FIRST_BUILDING_ID) as usize].name;
            mesh.extras.extend(name.iter().map(|name| ("name".into(), json!(name))));
        }
        mesh
    };
    all.into_iter().map(named).collect()
}

fn by_id(chunk: &Chunk, area: Bounds) -> BTreeMap<u32, Mesh> {
    let mut meshes: BTreeMap<u32, Mesh> = BTreeMap::new();
    let mut cut_off = Vec::new();
    for faces in &chunk.solids {
        let (id, mut solid) = (chunk.settings[faces.start as usize].id, Mesh::default());
        for face in &chunk.mesh.faces[faces.start as usize..faces.end as usize] {
            let triangles = &chunk.mesh.triangles[face.triangles.start as usize..face.triangles.end as usize];
            let corners = triangles.as_flattened().iter().copied();
            let Some((first, last)) = corners.clone().min().zip(corners.max()) else { continue };
            let start = solid.positions.len() as u32;
            solid.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| corner - first + start)));
            solid.positions.extend(&chunk.mesh.positions[first as usize..=last as usize]);
            solid.colors.resize(solid.positions.len(), face.finish.color);
        }
        solid.ids = vec![id; solid.positions.len()];
        if solid.positions.iter().all(|position| holds(area, position.truncate())) {
            append(meshes.entry(id).or_default(), solid);
        } else if id >= World::FIRST_BUILDING_ID {
            cut_off.push(id);
        }
    }
    // Its other parts might hang in the air.
    cut_off.iter().for_each(|id| drop(meshes.remove(id)));
    meshes
}

fn append(mesh: &mut Mesh, other: Mesh) {
    let first = mesh.positions.len() as u32;
    mesh.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
    mesh.positions.extend(other.positions);
    mesh.colors.extend(other.colors);
    mesh.ids.extend(other.ids);
}
