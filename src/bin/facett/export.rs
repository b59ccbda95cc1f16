//! `facett export`.

use std::path::PathBuf;
use std::process::ExitCode;

use facett::output::export;
use facett::output::file::{self, Claims};
use facett::output::mesh::{self, Georeference};
use facett::world::World;
use facett::{Error, Result, Scene};
use serde_json::json;

use crate::common::Common;
use crate::look::Overrides;
use crate::mesh_dem::Shape;

const EXAMPLES: &str = "Examples:
  facett export scene.toml -o town.glb                          painted ground and named buildings, for Blender
  facett export town.osm.pbf N43E007.hgt --bbox 7.41,43.72,7.43,43.74 -o town.stl
  facett export scene.toml -o buildings.geojson                 every solid, with its heights";

/// Write the built world as .glb or printable .stl, or its buildings as .geojson
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file, or map and elevation files [default: the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    shape: Shape,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(Args { inputs, output, shape, overrides }: Args, common: &Common) -> Result<ExitCode> {
    let extension = file::extension(&output, &["glb", "stl", "geojson"])?;
    let print_mm = shape.print_mm(extension == "stl")?;
    if extension == "geojson" && shape.origin.is_some() {
        return Err(Error::new("--origin has no meaning for .geojson, which holds longitudes and latitudes"));
    }
    let mut scene = Scene::open(&inputs, &overrides.set)?;
    Claims::new(scene.inputs()).output(&output)?;
    let exaggeration = shape.exaggeration.unwrap_or(scene.world.terrain.exaggeration);
    scene.world.terrain.exaggeration = exaggeration;
    scene.world.focus = shape.bbox.map(|bbox| bbox.centre()).or(scene.world.focus);
    let world = World::load(&scene.world, common.cache_bytes())?;
    let warnings = world.warnings();
    common.warn(&warnings);
    if let Some(bbox) = shape.bbox {
        check_overlap(&world, bbox)?;
    }

    let (unit, count) = if extension == "geojson" {
        ("solids", export::write_geojson(&output, &world, shape.bbox.as_ref())?)
    } else {
        let origin = shape.origin.unwrap_or(world.frame().origin());
        let mut meshes =
            export::meshes(&world, shape.bbox.or(scene.world.city.bbox).as_ref(), origin, print_mm.is_none())?;
        if let Some(longest_mm) = print_mm {
            mesh::make_printable(&mut meshes, longest_mm);
        }
        mesh::write(&output, &meshes, &Georeference { origin: Some(origin), exaggeration, credit: world.credit() })?;
        ("triangles", meshes.iter().map(|mesh| mesh.triangles.len()).sum())
    };
    let report = json!({ "file": output.display().to_string(), unit: count, "warnings": warnings });
    common.summarise(&report, format_args!("{}: {count} {unit}", output.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn check_overlap(world: &World, bbox: facett::geo::Bbox) -> Result<()> {
    match world.data_bbox().filter(|data| !data.intersects(&bbox)) {
        Some(data) if !world.terrain().bbox().is_some_and(|dems| dems.intersects(&bbox)) => {
            let sides = format!("{:.4},{:.4},{:.4},{:.4}", data.west, data.south, data.east, data.north);
            Err(Error::new("--bbox selects nothing")
                .with_help(format_args!("the data lies within {sides} (west, south, east, north)")))
        }
        _ => Ok(()),
    }
}
