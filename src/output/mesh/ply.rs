//! Binary PLY, with Z up.

use std::io::{self, Write};

use super::{Georeference, Mesh, float_bytes, joined_triangles};

pub fn encode(out: &mut impl Write, meshes: &[Mesh], georeference: &Georeference) -> io::Result<()> {
    // A 32-bit float holds a longitude only to a metre or so.
    let is_double = georeference.origin.is_none();
    let kind = if is_double { "double" } else { "float" };
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    georeference.comments("east north up").iter().try_for_each(|line| writeln!(out, "comment {line}"))?;
    writeln!(out, "element vertex {}", meshes.iter().map(|mesh| mesh.positions.len()).sum::<usize>())?;
    writeln!(out, "property {kind} x\nproperty {kind} y\nproperty {kind} z")?;
    writeln!(out, "element face {}", meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>())?;
    writeln!(out, "property list uchar int vertex_indices\nend_header")?;
    for &position in meshes.iter().flat_map(|mesh| &mesh.positions) {
        match is_double {
            true => out.write_all(position.to_array().map(f64::to_le_bytes).as_flattened())?,
            false => out.write_all(&float_bytes(position))?,
        }
    }
    joined_triangles(meshes).try_for_each(|corners| {
        out.write_all(&[3])?;
        out.write_all(corners.map(u32::to_le_bytes).as_flattened())
    })
}
