//! `facett golden`.

use std::path::PathBuf;
use std::process::ExitCode;

use facett::diff::golden::{self, Case, Suite, Take};
use facett::diff::{Outcomes, Tolerance};
use facett::output::file::Claims;
use facett::viewer::Worlds;
use facett::{Backend, Error, Result, Warning};
use serde_json::json;

use crate::common::Common;
use crate::diff::{Judging, conclude};
use crate::look::Look;

const EXAMPLES: &str = "A case is a scene, NAME.toml, with NAME.png and NAME.json beside it.

Examples:
  facett golden update                  store what changed under golden/
  facett golden check --junit out.xml   on failure, see golden-report/index.html
  facett golden check --backend gpu     the same goldens, within the gpu tolerance";

/// Render every scene in a folder against the picture and pose stored beside it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Compare with the stored goldens, or store those that changed
    action: Action,
    /// The folder of cases
    #[arg(default_value = "golden")]
    dir: PathBuf,
    /// The folder for the report of a failure
    #[arg(short, long, value_name = "OUT", default_value = "golden-report")]
    output: PathBuf,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    look: Look,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    Check,
    Update,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    if args.action == Action::Update {
        refuse_options(&args, common)?;
    }
    let suite = Suite::open(&args.dir, &args.output, |file| args.look.scene(&[file.into()]))?;
    match args.action {
        Action::Check => check(&suite, &args, common),
        Action::Update => update(&suite, &args, common),
    }
}

fn refuse_options(args: &Args, common: &Common) -> Result<()> {
    let (look, judging) = (&args.look, &args.judging);
    let given = [
        ("--backend gpu", look.options(common).backend == Backend::Gpu),
        ("--size", look.size.is_some()),
        ("--quality", look.quality.is_some()),
        ("--set", !look.overrides.set.is_empty()),
        ("--tolerance", judging.tolerance.is_some()),
        ("--junit", judging.junit.is_some()),
    ];
    given.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(option, _)| {
        Err(Error::new(format_args!("`golden update` takes no {option}: it stores exactly what each scene says"))
            .with_help("change the scene file instead"))
    })
}

fn check(suite: &Suite, args: &Args, common: &Common) -> Result<ExitCode> {
    let mut claims = Claims::new(suite.inputs().iter().chain(suite.goldens()));
    golden::claim_report(&args.output, &mut claims)?;
    args.judging.claim(&mut claims)?;
    let is_gpu = args.look.options(common).backend == Backend::Gpu;
    let tolerance = args.judging.tolerance.unwrap_or(if is_gpu { Tolerance::Gpu } else { Tolerance::Exact });
    let mut outcomes = Outcomes::default();
    each_take(suite, args, common, |case, take| {
        suite.check(case, take, tolerance).map(|both| both.into_iter().for_each(|outcome| outcomes.push(outcome)))
    })?;
    suite.strays().into_iter().for_each(|outcome| outcomes.push(outcome));
    let page = golden::write_report(&args.output, &outcomes)?;
    args.judging.record("facett golden", &outcomes)?;
    conclude(&outcomes, page.as_deref(), common)
}

fn update(suite: &Suite, args: &Args, common: &Common) -> Result<ExitCode> {
    suite.claim_goldens()?;
    let mut written = Vec::new();
    each_take(suite, args, common, |case, take| suite.update(case, take).map(|names| written.extend(names)))?;
    let strays = suite.strays().into_iter();
    let warnings: Vec<_> =
        strays.map(|stray| Warning { kind: "stray golden", source: stray.name, message: stray.message }).collect();
    common.warn(&warnings);
    let lines: String = written.iter().map(|name| format!("wrote {name}\n")).collect();
    let text = format_args!("{lines}{} cases, {} files written", suite.cases.len(), written.len());
    common.summarise(&json!({ "cases": suite.cases.len(), "written": written, "warnings": warnings }), text)?;
    Ok(ExitCode::SUCCESS)
}

fn each_take(
    suite: &Suite,
    args: &Args,
    common: &Common,
    mut then: impl FnMut(&Case, &Take) -> Result<()>,
) -> Result<()> {
    let mut worlds = Worlds::new(args.look.options(common));
    let progress = common.progress(suite.cases.len() as u64, "cases");
    for case in Worlds::grouped(&suite.cases, |case| &case.scene) {
        then(case, &worlds.with_viewer(&case.scene, |viewer| case.take(viewer))?)?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(())
}
