//! `facett render`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facett::output::file::{self, Claims};
use facett::output::passes::{IDS_NAME, id_table, is_id_table};
use facett::output::still::{self, Georeference};
use facett::scene::{is_script, is_toml};
use facett::viewer::Worlds;
use facett::{Error, Pose, Result, Scene, Viewer};
use serde_json::{Value, json};

use crate::common::{Common, FAILED};
use crate::extras::{Extras, write_ids};
use crate::look::Look;

const EXAMPLES: &str = "Examples:
  facett render                                 the built-in demo town, to demo.png
  facett render town.osm.pbf N43E007.hgt        data files, with a camera framed on them
  facett render scene.toml --set sky.hour=18.5 -o dusk.png
  facett render scenes/*.toml -o pictures       several scenes, which share the data that they load";

/// Draw one PNG, with its pose as JSON beside it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scene files, or map and elevation files [default: the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    /// The PNG, or a folder for several scenes [default: named after the first input, in the current folder]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the pose only
    #[arg(long, conflicts_with = "passes")]
    no_images: bool,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    if args.inputs.len() > 1 && args.inputs.iter().all(|input| is_toml(input)) {
        return several(&args, common);
    }
    let scene = args.extras.adapt(args.look.scene(&args.inputs)?);
    let png = args.output.clone().unwrap_or_else(|| default_name(args.inputs.first()));
    file::extension(&png, &["png"])?;
    let mut batch = Batch::new(&args, common, scene.inputs(), &[&png])?;
    // The process ends sooner than the world could be freed.
    let mut viewer = std::mem::ManuallyDrop::new(Viewer::with_options(&scene, args.look.options(common))?);
    let report = batch.render(&mut viewer, &png)?;
    common.summarise(&report, batch.main_file(&png).display())?;
    Ok(ExitCode::SUCCESS)
}

/// A scene that fails is reported, and the rest go on.
fn several(args: &Args, common: &Common) -> Result<ExitCode> {
    let folder = args.output.clone().unwrap_or_default();
    if folder.is_file() || (!folder.is_dir() && file::extension(&folder, &["png"]).is_ok()) {
        return Err(Error::in_file(&folder, "several scenes make several pictures").with_help("name a folder with -o"));
    }
    let files: Vec<&PathBuf> = args.inputs.iter().filter(|file| !is_script(file)).collect();
    if files.is_empty() {
        return Err(Error::new("these are all scripts, not scenes").with_help("run one with `facett fly --script`"));
    }
    let pngs: Vec<PathBuf> = files.iter().map(|file| folder.join(default_name(Some(file)))).collect();
    let mut results: Vec<Result<Value>> = vec![Ok(Value::Null); files.len()];
    let mut scenes: Vec<(usize, Scene)> = Vec::new();
    for (index, file) in files.iter().enumerate() {
        match args.look.scene(std::slice::from_ref(file)) {
            Ok(scene) => scenes.push((index, args.extras.adapt(scene))),
            Err(error) => results[index] = Err(error),
        }
    }
    let inputs = scenes.iter().flat_map(|(_, scene)| scene.inputs()).chain(args.inputs.clone()).collect();
    let mut batch = Batch::new(args, common, inputs, &pngs)?;
    results.iter().filter_map(|result| result.as_ref().err()).for_each(|error| common.show(error));

    let (mut worlds, progress) =
        (Worlds::new(args.look.options(common)), common.progress(scenes.len() as u64, "scenes"));
    for (index, scene) in Worlds::grouped(scenes, |(_, scene)| scene) {
        results[index] = worlds.with_viewer(&scene, |viewer| batch.render(viewer, &pngs[index]));
        results[index].as_ref().err().into_iter().for_each(|error| progress.suspend(|| common.show(error)));
        progress.inc(1);
    }
    progress.finish_and_clear();

    let names = || files.iter().map(|file| file.display().to_string());
    let failed: Vec<String> =
        names().zip(&results).filter(|(_, result)| result.is_err()).map(|(name, _)| name).collect();
    let entry = |(name, result): (String, Result<Value>)| {
        let mut entry = result.unwrap_or_else(|error| json!({ "error": error.to_string() }));
        entry["scene"] = json!(name);
        entry
    };
    let report = json!({ "failed": failed.len(), "scenes": names().zip(results).map(entry).collect::<Vec<_>>() });
    common.summarise(&report, format_args!("{} of {} scenes rendered", files.len() - failed.len(), files.len()))?;
    if failed.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    common.show(&Error::new(format_args!("failed: {}", failed.join(", "))));
    Ok(ExitCode::from(FAILED))
}

/// The pictures of one command, which share a folder.
struct Batch<'a> {
    args: &'a Args,
    common: &'a Common,
    claims: Claims,
    /// What `ids.json` holds, once it is written.
    ids: Option<String>,
}

impl<'a> Batch<'a> {
    fn new(args: &'a Args, common: &'a Common, inputs: Vec<PathBuf>, pngs: &[impl AsRef<Path>]) -> Result<Self> {
        let mut claims = Claims::new(inputs);
        for png in pngs.iter().map(AsRef::as_ref) {
            claims.output(png)?;
            claims.sidecar(&still::pose_path(png), Pose::is_start_of_file)?;
            args.extras.claim(png, &mut claims)?;
        }
        args.extras.claim_ids(pngs[0].as_ref(), &mut claims)?;
        Ok(Self { args, common, claims, ids: None })
    }

    fn main_file(&self, png: &Path) -> PathBuf {
        if self.args.no_images { still::pose_path(png) } else { png.into() }
    }

    /// Writes one picture's files, and returns its report.
    fn render(&mut self, viewer: &mut Viewer, png: &Path) -> Result<Value> {
        let warnings = viewer.take_warnings();
        self.common.warn(&warnings);
        let pose = if self.args.no_images { viewer.pose() } else { self.draw(viewer, png)? };
        still::write_pose(png, &pose)?;
        let image = (!self.args.no_images).then(|| png.display().to_string());
        let pose_file = still::pose_path(png).display().to_string();
        Ok(json!({ "image": image, "pose_file": pose_file, "pose": pose, "warnings": warnings }))
    }

    fn draw(&mut self, viewer: &mut Viewer, png: &Path) -> Result<Pose> {
        let georeference = Georeference::of(png, &viewer.pose());
        georeference.iter().try_for_each(|files| files.claim(png, &mut self.claims))?;
        if self.args.extras.has_ids() {
            self.write_ids(id_table(viewer.world()), png)?;
        }
        self.args.extras.write(viewer, png)?;
        let pose = viewer.save_png(png)?;
        georeference.map_or_else(|| Georeference::remove_stale(png), |files| files.write())?;
        Ok(pose)
    }

    /// Scenes of other data than the first have other ids, and so a table each.
    fn write_ids(&mut self, ids: String, png: &Path) -> Result<()> {
        match &self.ids {
            None => write_ids(&png.with_file_name(IDS_NAME), self.ids.insert(ids), self.common),
            Some(first) if *first == ids => Ok(()),
            Some(_) => {
                let path = png.with_extension(IDS_NAME);
                self.claims.sidecar(&path, is_id_table)?;
                self.common.notice(format_args!(
                    "{} shows other data, whose ids are in {}",
                    png.display(),
                    path.display()
                ));
                write_ids(&path, &ids, self.common)
            }
        }
    }
}

/// `town.png` for `town.osm.pbf`, and `v1.2.png` for `v1.2.toml`.
fn default_name(first: Option<&PathBuf>) -> PathBuf {
    let stem = first.and_then(|path| if is_toml(path) { path.file_stem() } else { path.file_prefix() });
    Path::new(stem.unwrap_or(if first.is_some() { "terrain" } else { "demo" }.as_ref())).with_added_extension("png")
}
