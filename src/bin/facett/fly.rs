//! `facett fly`.

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use facett::output::file::{self, Claims, Staged};
use facett::output::film::Film;
use facett::output::passes::{IDS_NAME, id_table};
use facett::output::run::{self, Earlier, Manifest, Run};
use facett::output::transforms::{self, TRANSFORMS_NAME};
use facett::scene::{Content, is_script};
use facett::{Error, Pose, Result, Scene, Script, Viewer};
use serde_json::json;

use crate::common::Common;
use crate::extras::Extras;
use crate::frames;
use crate::look::Look;
use crate::sink::{self, Kind, Sink};

const EXAMPLES: &str = "Examples:
  facett fly                                        a tour of the demo town, into frames/
  facett fly scene.toml --script orbit.toml -o out  frames and poses.jsonl in out/
  facett fly scene.toml --script hike.gpx           follow a track
  facett fly scene.toml --no-images                 the pose log alone
  facett fly scene.toml -o film.mp4                 a film, through ffmpeg
  facett fly scene.toml --shard 3/16 --resume       one part of a long run, less what it has finished";

/// Run a camera script into frames or a film, and a pose log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file, or map and elevation files [default: the script's scene, else the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    /// Steps (.toml), a track (.gpx) or a list of views (.jsonl) [default: the scene's, else a tour]
    #[arg(long, value_name = "PATH")]
    script: Option<PathBuf>,
    /// A folder, a .mp4 or .webm, or - for raw RGB24 on stdout
    #[arg(short, long, value_name = "OUT", default_value = "frames")]
    output: PathBuf,
    /// Write poses only
    #[arg(long, conflicts_with = "passes")]
    no_images: bool,
    /// Only frames A up to but not including B; either may be left out
    #[arg(long, value_name = "A..B", value_parser = parse_frames)]
    frames: Option<Range<u64>>,
    /// Only the I-th of N runs of frames, with I from 0
    #[arg(long, value_name = "I/N", value_parser = parse_shard, conflicts_with = "frames")]
    shard: Option<(u32, u32)>,
    /// Keep the frames that this run has finished
    #[arg(long)]
    resume: bool,
    /// Replace another run in the folder; only facett's own files are removed
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Also write Nerfstudio's transforms.json
    #[arg(long)]
    transforms: bool,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    look: Look,
}

impl Args {
    pub fn can_resume(&self) -> bool {
        Kind::of(&self.output) == Ok(Kind::Folder)
    }

    fn check_options(&self, kind: Kind, common: &Common) -> Result<()> {
        let given = [
            ("--passes", !self.extras.passes().is_empty()),
            ("--resume", self.resume),
            ("--transforms", self.transforms),
        ];
        if let Some((option, _)) = given.iter().find(|(_, is_given)| *is_given && kind != Kind::Folder) {
            return Err(Error::new(format_args!("{option} needs a folder of frames")).with_help("name one with -o"));
        }
        match kind {
            Kind::Film if self.no_images => Err(Error::new("a film cannot be made with --no-images")),
            Kind::Stdout => sink::check_stdout(!self.no_images, common.json),
            _ => Ok(()),
        }
    }

    /// Empty only for a shard of a run with fewer frames than shards.
    fn frame_range(&self, script: &Script, kind: Kind) -> Result<Range<u64>> {
        // The last frame shows the moment at which a film is over.
        let is_timed = kind == Kind::Film && matches!(script.content, Content::Steps(_));
        let count = (script.frame_count() - u64::from(is_timed)).max(1);
        if let Some((index, parts)) = self.shard {
            let [start, end] = [index, index + 1].map(|cut| u64::from(cut) * count / u64::from(parts));
            return Ok(start..end);
        }
        let asked = self.frames.clone().unwrap_or(0..count);
        if asked.start >= count {
            return Err(Error::new(format_args!("there is no frame {}: the script's are 0..{count}", asked.start)));
        }
        Ok(asked.start..asked.end.min(count))
    }

    fn manifest(&self, inputs: &[PathBuf], scene: &Scene, common: &Common) -> Result<Manifest> {
        let settings = json!({
            "backend": format!("{:?}", self.look.options(common).backend).to_lowercase(),
            "size": scene.size.to_string(),
            "quality": format!("{:?}", scene.quality).to_lowercase(),
            "set": self.look.overrides.set,
            "images": !self.no_images,
            "passes": self.extras.passes(),
        });
        Manifest::new(settings, inputs)
    }

    fn earlier(&self) -> Earlier {
        match (self.resume, self.overwrite) {
            (true, _) => Earlier::Resume,
            (_, true) => Earlier::Overwrite,
            _ => Earlier::Redo,
        }
    }
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let kind = Kind::of(&args.output)?;
    args.check_options(kind, common)?;
    let (scene, script) = scene_and_script(&args, common)?;
    let scene = args.extras.adapt(scene);
    let frames = args.frame_range(&script, kind)?;
    let inputs = [scene.inputs(), script.inputs()].concat();
    let (mut claims, passes) = (Claims::new(&inputs), args.extras.passes());
    let run = match kind {
        Kind::Folder => {
            let log_name = run::log_name((args.frames.is_some() || args.shard.is_some()).then_some(&frames));
            let (manifest, earlier) = (args.manifest(&inputs, &scene, common)?, args.earlier());
            let run =
                Run { folder: &args.output, manifest, frames: frames.clone(), log_name, passes: &passes, earlier };
            run.check(&claims).map(|_| Some(run))?
        }
        Kind::Film => {
            claims.output(&args.output)?;
            claims.sidecar(&sink::film_log(&args.output), Pose::is_start_of_file).map(|()| None)?
        }
        Kind::Stdout => None,
    };

    let mut viewer = Viewer::with_options(&scene, args.look.options(common))?;
    let mut warnings = viewer.take_warnings();
    common.warn(&warnings);
    let mut kept = 0;
    if !frames.is_empty() {
        // Nothing is touched until the script and the back end are known to work.
        viewer.playback(&script)?;
        let renderer = (!args.no_images).then(|| viewer.new_renderer()).transpose()?;
        let sink = match &run {
            Some(run) => begin_folder(run, &claims, || write_shared(&args, &viewer, &scene, &script, common), common)?,
            None if kind == Kind::Film => begin_film(&args, &viewer, &scene, &script)?,
            None => Sink::default(),
        };
        let job = frames::Job { script: &script, frames: frames.clone(), size: scene.size, run: run.as_ref() };
        kept = job.make(&mut viewer, renderer, sink, common)?;
    }

    let late = viewer.take_warnings();
    common.warn(&late);
    warnings.extend(late);
    if kind != Kind::Stdout {
        let (output, count) = (args.output.to_string_lossy(), frames.end - frames.start);
        let report =
            json!({ "output": output, "frames": count, "kept": kept, "fps": script.fps, "warnings": warnings });
        let earlier = if kept > 0 { format!(", {kept} of them kept") } else { String::new() };
        common.summarise(
            &report,
            format_args!("{output}: {count} {}{earlier}", if args.no_images { "poses" } else { "frames" }),
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn begin_folder(
    run: &Run,
    claims: &Claims,
    write_shared: impl FnOnce() -> Result<()>,
    common: &Common,
) -> Result<Sink> {
    run.begin(claims, write_shared)?;
    for log in run.overlapping_logs()? {
        common.notice(format_args!("{} also has some of these frames: leave it out when joining logs", log.display()));
    }
    Ok(Sink { film: None, log: Some(Staged::create(&run.folder.join(&run.log_name))?) })
}

/// These cover the whole script, so that every shard writes the same bytes.
fn write_shared(args: &Args, viewer: &Viewer, scene: &Scene, script: &Script, common: &Common) -> Result<()> {
    if args.extras.has_ids() {
        file::write(&args.output.join(IDS_NAME), id_table(viewer.world()).as_bytes())?;
    }
    if args.transforms {
        let mut rehearsal = Viewer::with_world(viewer.world().clone(), scene, args.look.options(common))?;
        let poses = rehearsal.playback(script)?.map(|moment| viewer.stage().pose(&moment));
        transforms::write(&args.output.join(TRANSFORMS_NAME), poses)?;
    }
    Ok(())
}

fn begin_film(args: &Args, viewer: &Viewer, scene: &Scene, script: &Script) -> Result<Sink> {
    let (film, log) =
        (Film::start(&args.output, scene.size, script.fps, &viewer.credit())?, sink::film_log(&args.output));
    file::remove_partials_of(&log)?;
    Ok(Sink { film: Some(film), log: Some(Staged::create(&log)?) })
}

fn scene_and_script(args: &Args, common: &Common) -> Result<(Scene, Script)> {
    let (inputs, script) = match (&args.inputs[..], &args.script) {
        ([only], None) if is_script(only) => (&[][..], Some(only)),
        (inputs, script) => (inputs, script.as_ref()),
    };
    let script = script.map(Script::load).transpose()?;
    let inputs =
        if inputs.is_empty() { script.as_ref().map_or(inputs, |script| script.scene.as_slice()) } else { inputs };
    let scene = args.look.scene(inputs)?;
    if inputs.is_empty() && scene.world.city.demo {
        common.notice("no scene was given, so this is the built-in demo town");
    }
    let script = script.map_or_else(|| scene.script.as_ref().map_or_else(|| Ok(Script::tour()), Script::load), Ok)?;
    Ok((scene, script))
}

fn parse_frames(text: &str) -> Result<Range<u64>, String> {
    let number = |text: &str, default: u64| if text.is_empty() { Some(default) } else { text.trim().parse().ok() };
    let range = text.split_once("..").and_then(|(start, end)| Some(number(start, 0)?..number(end, u64::MAX)?));
    range.filter(|range| !range.is_empty()).ok_or_else(|| "expected A..B with A below B, such as 100..101".into())
}

fn parse_shard(text: &str) -> Result<(u32, u32), String> {
    let shard =
        text.split_once('/').and_then(|(index, parts)| index.trim().parse().ok().zip(parts.trim().parse().ok()));
    shard
        .filter(|(index, parts)| index < parts)
        .ok_or_else(|| "expected I/N with I from 0 to N - 1, such as 0/4".into())
}
