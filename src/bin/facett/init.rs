//! `facett init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facett::geo::LonLat;
use facett::output::file;
use facett::{Error, Options, Position, Result, Scene, Viewer};
use serde_json::json;

use crate::common::Common;

const SCENE: &str = "scene.toml";
const SCRIPT: &str = "script.toml";

const EXAMPLES: &str = "Examples:
  facett init town.osm.pbf N43E007.hgt    then: facett render scene.toml
  facett init                             the demo town, to try things on";

/// Write a commented scene.toml and script.toml here, framed on the data; never overwrites
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Map and elevation files [default: the demo town]
    #[arg(value_name = "DATA")]
    data: Vec<PathBuf>,
}

pub fn run(Args { data }: Args, common: &Common) -> Result<ExitCode> {
    if let Some(taken) = [SCENE, SCRIPT].map(Path::new).into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::in_file(taken, "it exists, and init never overwrites")
            .with_help("move it away, or use another folder"));
    }
    if let Some(scene) = data.iter().find(|path| facett::scene::is_toml(path)) {
        return Err(Error::in_file(scene, "init takes map and elevation files, not a scene"));
    }
    let scene = Scene::open(&data, &[])?;
    let mut viewer = Viewer::with_options(&scene, Options { cache_bytes: common.cache_bytes(), ..Options::default() })?;
    let warnings = viewer.take_warnings();
    common.warn(&warnings);
    file::write(Path::new(SCENE), scene_text(&scene, &viewer)?.as_bytes())?;
    file::write(Path::new(SCRIPT), include_bytes!("init/script.toml"))?;
    let text =
        format!("wrote {SCENE} and {SCRIPT}; next: `facett render {SCENE}`, or `facett fly {SCENE} -o film.mp4`");
    common.summarise(&json!({ "scene": SCENE, "script": SCRIPT, "warnings": warnings }), text)?;
    Ok(ExitCode::SUCCESS)
}

fn scene_text(scene: &Scene, viewer: &Viewer) -> Result<String> {
    let (pose, city) = (viewer.pose(), &scene.world.city);
    let view = match pose.orbit {
        Some(orbit) => {
            let (Position { lon, lat, altitude_m }, distance_m, world) =
                (orbit.target, orbit.distance_m, viewer.world());
            // An altitude could be rounded to under the ground.
            let height_m = (altitude_m - world.ground_m(world.frame().to_world(LonLat::new(lon, lat)))).abs();
            let place = format!("lon = {lon:.6}, lat = {lat:.6}, height_m = {height_m:.0}");
            format!("look_at = {{ {place} }}\ndistance_m = {distance_m:.0}")
        }
        None => format!(
            "position = {{ lon = {:.6}, lat = {:.6}, altitude_m = {:.1} }}",
            pose.lon, pose.lat, pose.altitude_m
        ),
    };
    let footprints =
        if city.demo { "demo = true".into() } else { files("footprints", &city.footprints, "town.osm.pbf")? };
    Ok(format!(
        include_str!("init/scene.template"),
        dem = files("dem", &scene.world.terrain.dem, "N43E007.hgt")?,
        footprints = footprints,
        source = viewer.world().city().buildings.first().map_or(quoted("way/123"), |building| quoted(&building.source)),
        view = view,
        bearing_deg = pose.bearing_deg,
        pitch_deg = pose.pitch_deg,
    ))
}

/// The key's line; with no files, an example in a comment.
fn files(key: &str, paths: &[PathBuf], example: &str) -> Result<String> {
    let name = |path: &PathBuf| {
        path.to_str().map(quoted).ok_or_else(|| Error::in_file(path, "a scene can only name files in UTF-8"))
    };
    Ok(match &paths.iter().map(name).collect::<Result<Vec<_>>>()?[..] {
        [] => format!("# {key} = {}", quoted(example)),
        [name] => format!("{key} = {name}"),
        names => format!("{key} = [{}]", names.join(", ")),
    })
}

/// JSON's strings are TOML's too, and never span lines.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}
