//! Wavefront OBJ. Local coordinates have Y up, as Blender and most other readers assume.

use std::io::{self, Write};

use rayon::prelude::*;

use super::{Georeference, Mesh};
use crate::geo::render_from_enu;

/// Lines that one thread formats at a time, and how many such runs are held at once.
const RUN: usize = 8192;
const RUNS_HELD: usize = 32;

pub fn encode(out: &mut impl Write, meshes: &[Mesh], georeference: &Georeference) -> io::Result<()> {
    georeference.comments("east up south").iter().try_for_each(|line| writeln!(out, "# {line}"))?;
    let mut first = 1;
    for mesh in meshes {
        writeln!(out, "o {}", mesh.name.replace(char::is_whitespace, "_"))?;
        write_lines(out, &mesh.positions, |text, &position| match georeference.origin {
            Some(_) => {
                let [x, y, z] = render_from_enu(position).as_vec3().to_array();
                writeln!(text, "v {x} {y} {z}")
            }
            None => writeln!(text, "v {} {} {}", position.x, position.y, position.z),
        })?;
        write_lines(out, &mesh.triangles, |text, [a, b, c]| {
            writeln!(text, "f {} {} {}", first + a, first + b, first + c)
        })?;
        first += mesh.positions.len() as u32;
    }
    Ok(())
}

fn write_lines<T: Sync>(
    out: &mut impl Write,
    items: &[T],
    line: impl Fn(&mut Vec<u8>, &T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let format_run = |run: &[T]| {
        let mut text = Vec::new();
        run.iter().try_for_each(|item| line(&mut text, item)).map(|()| text)
    };
    for batch in items.chunks(RUN * RUNS_HELD) {
        let runs: Vec<Vec<u8>> = batch.par_chunks(RUN).map(format_run).collect::<io::Result<_>>()?;
        runs.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}
