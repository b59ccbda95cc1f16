//! `facett schema`.

use std::process::ExitCode;

use facett::{Result, scene};

use crate::common::Common;

const EXAMPLE: &str = "Example:
  facett schema scene > scene.schema.json
Editors that use Taplo or Tombi find it through a first line of `#:schema ./scene.schema.json`.";

/// Print the JSON Schema of scene or script files, for editors
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// Which kind of file
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Scene,
    Script,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let schema = match args.kind {
        Kind::Scene => scene::scene_schema(),
        Kind::Script => scene::script_schema(),
    };
    common.report(&schema, format_args!("{:#}", schema.as_value()))?;
    Ok(ExitCode::SUCCESS)
}
