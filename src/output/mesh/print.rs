//! Turns open ground into a closed solid of a size to print.

use std::collections::BTreeSet;

use glam::DVec3;

use super::{Mesh, bounds};

const BASE_MM: f64 = 3.0;

/// Scales the meshes so that their longest side on the bed is `longest_mm`, and stands them on a base.
///
/// The first mesh is the ground: one sheet with shared vertices, whose whole outline can be seen from its middle.
/// It gets walls and a floor at Z = 0, 3 mm under the lowest point of any mesh.
pub fn make_printable(meshes: &mut [Mesh], longest_mm: f64) {
    let (low, high) = bounds(meshes.iter().flat_map(|mesh| mesh.positions.iter().copied()));
    let mm_per_m = longest_mm / (high - low).truncate().max_element();
    for position in meshes.iter_mut().flat_map(|mesh| &mut mesh.positions) {
        *position = (*position - low) * mm_per_m + DVec3::Z * BASE_MM;
    }
    if let Some(ground) = meshes.first_mut() {
        close_beneath(ground);
    }
}

fn close_beneath(ground: &mut Mesh) {
    let outline = outline(ground);
    let (low, high) = bounds(ground.positions.iter().copied());
    let hub = ground.positions.len() as u32;
    ground.positions.push(low.midpoint(high).with_z(0.0));
    let foot = |vertex: u32| hub + 1 + outline.partition_point(|&(start, _)| start < vertex) as u32;
    for &(start, end) in &outline {
        ground.positions.push(ground.positions[start as usize].with_z(0.0));
        ground.triangles.extend([
            [end, start, foot(start)],
            [end, foot(start), foot(end)],
            [foot(end), foot(start), hub],
        ]);
    }
}

/// The edges that only one triangle has, sorted.
fn outline(mesh: &Mesh) -> Vec<(u32, u32)> {
    let edges = || mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    // An inner vertex meets each neighbour twice, so these cancel. That leaves few edges to look up.
    let mut unpaired = vec![0; mesh.positions.len()];
    for (start, end) in edges() {
        unpaired[start as usize] ^= end;
        unpaired[end as usize] ^= start;
    }
    let outer: BTreeSet<_> = edges().filter(|&(a, b)| unpaired[a as usize] != 0 && unpaired[b as usize] != 0).collect();
    outer.iter().copied().filter(|&(start, end)| !outer.contains(&(end, start))).collect()
}
