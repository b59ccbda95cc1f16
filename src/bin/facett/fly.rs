//! `facett fly`.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facett::output::file::{Claims, Staged};
use facett::output::pipeline;
use facett::output::still::Finisher;
use facett::render::Pending;
use facett::scene::is_script;
use facett::{Error, Pose, Result, Scene, Script, Viewer};
use serde_json::json;

use crate::common::{Common, stdout_error};
use crate::look::Look;

const EXAMPLES: &str = "Examples:
  facett fly                                        a tour of the demo town, into frames/
  facett fly scene.toml --script orbit.toml -o out  frames and poses.jsonl in out/
  facett fly scene.toml --script hike.gpx           follow a track
  facett fly scene.toml --no-images                 the pose log alone";

/// Run a camera script into frames and a pose log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file, or map and elevation files [default: the script's scene, else the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    /// Steps (.toml), a track (.gpx) or a list of views (.jsonl) [default: the scene's, else a tour]
    #[arg(long, value_name = "PATH")]
    script: Option<PathBuf>,
    /// A folder, or - for raw RGB24 on stdout
    #[arg(short, long, value_name = "OUT", default_value = "frames")]
    output: PathBuf,
    /// Write poses only
    #[arg(long)]
    no_images: bool,
    /// Only frames A up to but not including B; either may be left out
    #[arg(long, value_name = "A..B", value_parser = parse_frames)]
    frames: Option<Range<u64>>,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let (scene, script) = scene_and_script(&args, common)?;
    let frames = frame_range(args.frames.clone(), script.frame_count())?;
    let folder = (args.output != Path::new("-")).then_some(&*args.output);
    let log_name = match args.frames {
        Some(_) => format!("poses.{:07}-{:07}.jsonl", frames.start, frames.end),
        None => "poses.jsonl".into(),
    };
    match folder {
        Some(folder) if folder.extension().is_some() && !folder.is_dir() => {
            return Err(Error::in_file(folder, "unknown kind of output").with_help("name a folder, or - for stdout"));
        }
        Some(folder) => {
            Claims::new(scene.inputs().into_iter().chain(script.inputs()))
                .sidecar(&folder.join(&log_name), Pose::is_start_of_file)?;
        }
        None if common.json => return Err(Error::new("--json and `-o -` would both write to stdout")),
        None if io::stdout().is_terminal() && !args.no_images => {
            return Err(
                Error::new("`-o -` writes raw pixels, and stdout is a terminal").with_help("pipe it to a program")
            );
        }
        None => {}
    }

    let mut viewer = Viewer::with_options(&scene, args.look.options(common))?;
    let mut warnings = viewer.take_warnings();
    common.warn(&warnings);
    let renderer = (!args.no_images).then(|| viewer.new_renderer()).transpose()?;
    let finisher = Finisher::new(viewer.credit(), scene.size, viewer.shows_credit());
    let (stage, world) = (viewer.stage().clone(), viewer.world().clone());
    let moments = viewer.playback(&script)?.take(frames.end as usize).skip(frames.start as usize);

    let mut log = folder.map(|folder| Staged::create(&folder.join(log_name))).transpose()?;
    let progress = common.progress(frames.end - frames.start, "frames");
    let mut deliver = |(pose, rgb): (Pose, Option<Vec<u8>>)| {
        world.terrain().check()?;
        progress.inc(1);
        match (&mut log, rgb) {
            (Some(log), _) => log.append(|out| writeln!(out, "{}", pose.to_json())),
            (None, Some(rgb)) => io::stdout().write_all(&rgb).map_err(stdout_error),
            (None, None) => writeln!(io::stdout(), "{}", pose.to_json()).map_err(stdout_error),
        }
    };
    let finish = |(mut pose, pending): (Pose, Pending)| {
        let mut picture = pending.wait()?;
        world.terrain().check()?;
        pose.map = Some(picture.map);
        let Some(folder) = folder else {
            finisher.stamp(&mut picture);
            return Ok((pose, Some(picture.rgb)));
        };
        finisher.write(&folder.join(format!("frame_{:07}.png", pose.frame)), &mut picture).map(|()| (pose, None))
    };
    let done = match renderer {
        Some(mut renderer) => {
            let jobs = moments.map(|moment| (stage.pose(&moment), stage.shot(&moment)));
            let workers = pipeline::workers_for(3 * scene.size.width as usize * scene.size.height as usize);
            pipeline::run(jobs, |(pose, shot)| Ok((pose, renderer.submit(&shot)?)), workers, finish, deliver)
        }
        None => moments.map(|moment| stage.pose(&moment)).try_for_each(|pose| deliver((pose, None))),
    };
    progress.finish_and_clear();
    done?;
    log.map_or_else(|| io::stdout().flush().map_err(stdout_error), Staged::commit)?;

    let late = viewer.take_warnings();
    common.warn(&late);
    warnings.extend(late);
    if let Some(folder) = folder.map(Path::to_string_lossy) {
        let count = frames.end - frames.start;
        let report = json!({ "output": folder, "frames": count, "fps": script.fps, "warnings": warnings });
        common.summarise(
            &report,
            format_args!("{folder}: {count} {}", if args.no_images { "poses" } else { "frames" }),
        )?;
    }
    Ok(ExitCode::SUCCESS)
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

fn frame_range(asked: Option<Range<u64>>, count: u64) -> Result<Range<u64>> {
    let asked = asked.unwrap_or(0..count);
    if asked.start >= count {
        return Err(Error::new(format_args!("there is no frame {}: the script's are 0..{count}", asked.start)));
    }
    Ok(asked.start..asked.end.min(count))
}
