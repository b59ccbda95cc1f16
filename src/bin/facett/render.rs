//! `facett render`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facett::output::file::{self, Claims};
use facett::output::still::{self, Georeference};
use facett::{Pose, Result, Viewer};
use serde_json::json;

use crate::common::Common;
use crate::look::Look;

const EXAMPLES: &str = "Examples:
  facett render                                 the built-in demo town, to demo.png
  facett render town.osm.pbf N43E007.hgt        data files, with a camera framed on them
  facett render scene.toml --set sky.hour=18.5 -o dusk.png";

/// Draw one PNG, with its pose as JSON beside it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file, or map and elevation files [default: the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    /// The PNG [default: named after the first input, in the current folder]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the pose only
    #[arg(long)]
    no_images: bool,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let scene = args.look.scene(&args.inputs)?;
    let png = args.output.unwrap_or_else(|| default_name(args.inputs.first()));
    file::extension(&png, &["png"])?;
    let mut claims = Claims::new(scene.inputs());
    claims.output(&png)?;
    claims.sidecar(&still::pose_path(&png), Pose::is_start_of_file)?;

    let mut viewer = Viewer::with_options(&scene, args.look.options(common))?;
    let warnings = viewer.take_warnings();
    common.warn(&warnings);
    let pose = if args.no_images { viewer.pose() } else { draw(&mut viewer, &png, &mut claims)? };
    still::write_pose(&png, &pose)?;

    let (image, pose_file) =
        ((!args.no_images).then(|| png.display().to_string()), still::pose_path(&png).display().to_string());
    let report = json!({ "image": image, "pose_file": pose_file, "pose": pose, "warnings": warnings });
    common.summarise(&report, image.unwrap_or(pose_file))?;
    Ok(ExitCode::SUCCESS)
}

fn draw(viewer: &mut Viewer, png: &Path, claims: &mut Claims) -> Result<Pose> {
    let georeference = Georeference::of(png, &viewer.pose());
    georeference.iter().try_for_each(|files| files.claim(png, claims))?;
    let pose = viewer.save_png(png)?;
    georeference.map_or_else(|| Georeference::remove_stale(png), |files| files.write())?;
    Ok(pose)
}

/// `town.png` for `town.osm.pbf`, and `v1.2.png` for `v1.2.toml`.
fn default_name(first: Option<&PathBuf>) -> PathBuf {
    let stem = first.and_then(|path| if facett::scene::is_toml(path) { path.file_stem() } else { path.file_prefix() });
    Path::new(stem.unwrap_or(if first.is_some() { "terrain" } else { "demo" }.as_ref())).with_added_extension("png")
}
