//! `facett completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use facett::Result;

use crate::common::{Common, print};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  facett completions bash > ~/.local/share/bash-completion/completions/facett")]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "facett", &mut script);
    let script = String::from_utf8_lossy(&script);
    if common.json { print(serde_json::json!({ "script": script })) } else { print(script.trim_end()) }?;
    Ok(ExitCode::SUCCESS)
}
