//! `facett mesh-dem`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::value_parser;
use facett::geo::{Bbox, LonLat};
use facett::output::file::Claims;
use facett::output::mesh::{self, Format, Georeference, Mesh};
use facett::terrain::{Coordinates, Detail, Terrain, TerrainSpec};
use facett::{Error, Result};
use serde::Serialize;

use crate::common::{Common, parse_bbox, parse_lonlat, parse_numbers};

const DEFAULT_PRINT_MM: f64 = 180.0;
/// A mesh of 134 million triangles, which is as much as a GLB file holds.
const LARGEST_GRID: i64 = 8192;
const GROUND_COLOR: [u8; 3] = [190, 184, 168];

/// Turn elevation files into a mesh: .glb, .obj, .ply, or a solid .stl to print
#[derive(clap::Args)]
#[command(after_help = "Examples:
  facett mesh-dem N59E017.hgt
  facett mesh-dem tiles/ --bbox 7.38,43.71,7.46,43.77 --max-error 2 -o monaco.obj
  facett mesh-dem N42E001.hgt --exaggeration 2 --print-mm 150 -o andorra.stl")]
pub struct Args {
    /// .hgt tiles (plain, .zip or .gz), GeoTIFFs, or folders of them
    #[arg(required = true)]
    dem: Vec<PathBuf>,
    /// The file to write [default: the first DEM's name, with .glb]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Keep every sample within M metres of the mesh [default: a tenth of the sample spacing]
    #[arg(long, value_name = "M", value_parser = parse_error_bound, allow_negative_numbers = true)]
    max_error: Option<f64>,
    /// Instead, a uniform grid of N × N vertices
    #[arg(long, value_name = "N", conflicts_with = "max_error", value_parser = value_parser!(u32).range(2..=LARGEST_GRID))]
    grid: Option<u32>,
    /// Metres about the origin, or degrees (for .ply and .obj)
    #[arg(long, value_enum, default_value_t = Coords::Local)]
    coords: Coords,
    /// The coordinate system of GeoTIFFs that state none, such as EPSG:3006
    #[arg(long)]
    crs: Option<String>,
    #[command(flatten)]
    shape: Shape,
}

/// The options of every command that writes a mesh.
#[derive(clap::Args)]
pub struct Shape {
    /// Only this box, in degrees; W above E crosses the date line
    #[arg(long, value_name = "W,S,E,N", value_parser = parse_bbox, allow_hyphen_values = true)]
    pub bbox: Option<Bbox>,
    /// Multiply the terrain's heights
    #[arg(long, value_name = "X", value_parser = parse_size, allow_negative_numbers = true)]
    pub exaggeration: Option<f64>,
    /// Where 0, 0 lies, so that separate files line up [default: the middle]
    #[arg(long, value_name = "LON,LAT", value_parser = parse_lonlat, allow_hyphen_values = true)]
    pub origin: Option<LonLat>,
    /// The longest side of an .stl, which stands on a 3 mm base [default: 180]
    #[arg(long, value_name = "N", value_parser = parse_size, allow_negative_numbers = true)]
    print_mm: Option<f64>,
}

impl Shape {
    /// The size to print at, if `is_stl`.
    pub fn print_mm(&self, is_stl: bool) -> Result<Option<f64>> {
        if self.print_mm.is_some() && !is_stl {
            return Err(Error::new("--print-mm is for .stl files").with_help("add `-o NAME.stl`"));
        }
        Ok(is_stl.then_some(self.print_mm.unwrap_or(DEFAULT_PRINT_MM)))
    }
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Coords {
    Local,
    Lonlat,
}

#[derive(Serialize)]
struct Report {
    vertices: usize,
    triangles: usize,
    max_error_m: f32,
    voids_filled: u64,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let output = args.output.clone().unwrap_or_else(|| default_output(&args.dem[0]));
    let format = Format::of(&output)?;
    let print_mm = args.shape.print_mm(format == Format::Stl)?;
    let coordinates = coordinates(&args, format)?;
    Claims::new(&args.dem).output(&output)?;

    let exaggeration = args.shape.exaggeration.unwrap_or(1.0);
    let spec = TerrainSpec { dem: args.dem, crs: args.crs, exaggeration, procedural: None };
    let terrain = Terrain::open(&spec, common.cache_bytes())?;
    common.warn(&terrain.warnings());
    let detail = args.grid.map_or(Detail::MaxErrorM(args.max_error), Detail::Grid);
    let surface = terrain.mesh(args.shape.bbox.as_ref(), detail, coordinates)?;
    let georeference = Georeference { origin: surface.origin, exaggeration, credit: terrain.credits().join("; ") };
    drop(terrain);

    let (positions, triangles) = (surface.positions, surface.triangles);
    let mut meshes =
        [Mesh { name: "terrain".into(), positions, triangles, color: Some(GROUND_COLOR), ..Mesh::default() }];
    match print_mm {
        Some(longest_mm) => mesh::make_printable(&mut meshes, longest_mm),
        None if format == Format::Glb => meshes[0].smooth_normals(),
        None => {}
    }
    mesh::write(&output, &meshes, &georeference)?;

    let (vertices, triangles) = (meshes[0].positions.len(), meshes[0].triangles.len());
    let (max_error_m, voids_filled) = (surface.max_error_m, surface.voids_filled);
    let text = format_args!(
        "{}: {vertices} vertices, {triangles} triangles, within {max_error_m:.2} m; {voids_filled} voids filled",
        output.display()
    );
    common.summarise(&Report { vertices, triangles, max_error_m, voids_filled }, text)?;
    Ok(ExitCode::SUCCESS)
}

fn coordinates(args: &Args, format: Format) -> Result<Coordinates> {
    match (args.coords, args.shape.origin) {
        (Coords::Local, origin) => Ok(Coordinates::Local(origin)),
        (Coords::Lonlat, Some(_)) => Err(Error::new("--origin has no meaning with --coords lonlat")),
        (Coords::Lonlat, None) if matches!(format, Format::Ply | Format::Obj) => Ok(Coordinates::LonLat),
        (Coords::Lonlat, None) => {
            Err(Error::new("--coords lonlat needs 64-bit numbers, which .glb and .stl do not hold")
                .with_help("write a .ply or an .obj"))
        }
    }
}

/// `N38E050.SRTMGL1.hgt.zip` gives `N38E050.glb`, and `dtm_0.5m.tif` gives `dtm_0.5m.glb`.
fn default_output(dem: &Path) -> PathBuf {
    let is_tiff = facett::output::file::extension(dem, &["tif", "tiff"]).is_ok();
    let mut name = if is_tiff { dem.file_stem() } else { dem.file_prefix() }.unwrap_or("terrain".as_ref()).to_owned();
    name.push(".glb");
    name.into()
}

fn parse_error_bound(text: &str) -> Result<f64, String> {
    let bound = parse_numbers(text).ok().filter(|&[metres]| metres >= 0.0);
    bound.map(|[metres]| metres).ok_or_else(|| "expected a number of metres, 0 or more".to_owned())
}

fn parse_size(text: &str) -> Result<f64, String> {
    let size = parse_numbers(text).ok().filter(|[size]| (1e-3..=1e5).contains(size));
    size.map(|[size]| size).ok_or_else(|| "expected a number from 0.001 to 100000".to_owned())
}
