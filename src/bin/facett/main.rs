//! The command line: the list of commands, and the exit status. Each command has a file of its own.

mod common;
mod completions;
mod diff;
mod drive;
mod export;
mod extras;
mod fly;
mod frames;
mod golden;
mod init;
mod inspect;
mod look;
mod mesh_dem;
mod render;
mod schema;
mod sink;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use facett::output::unfinished;
use facett::{Error, Result};

use crate::common::{Common, FAILED};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Pictures, films, meshes and pose logs from OpenStreetMap and elevation files, with no window or network
#[derive(Parser)]
#[command(name = "facett", version, propagate_version = true, max_term_width = 110)]
#[command(after_help = "Exit status: 0 for success, 1 when a comparison differs, 2 for any error.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Fly(fly::Args),
    Drive(drive::Args),
    Export(export::Args),
    Inspect(inspect::Args),
    Init(init::Args),
    MeshDem(mesh_dem::Args),
    Diff(diff::Args),
    Golden(golden::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

fn run(Cli { command, common }: Cli) -> Result<ExitCode> {
    common.start_threads()?;
    match command {
        Command::Render(args) => render::run(args, &common),
        Command::Fly(args) => fly::run(args, &common),
        Command::Drive(args) => drive::run(args, &common),
        Command::Export(args) => export::run(args, &common),
        Command::Inspect(args) => inspect::run(args, &common),
        Command::Init(args) => init::run(args, &common),
        Command::Schema(args) => schema::run(args, &common),
        Command::MeshDem(args) => mesh_dem::run(args, &common),
        Command::Diff(args) => diff::run(args, &common),
        Command::Golden(args) => golden::run(args, &common),
        Command::Completions(args) => completions::run(args, &common),
    }
}

fn on_interrupt(stop: impl Fn() + Copy + Send + 'static) {
    // This fails, as it should, where Ctrl-C is being ignored, as in a script's background jobs.
    let _ = ctrlc::try_set_handler(stop);
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        std::thread::spawn(move || signals.forever().for_each(|_| stop()));
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let common = cli.common;
    let remedy = matches!(&cli.command, Command::Fly(args) if args.can_resume()).then_some("go on with --resume");
    on_interrupt(move || {
        unfinished::abandon(|| {
            common.show(&remedy.into_iter().fold(Error::new("interrupted"), Error::with_help));
            std::process::exit(FAILED.into());
        });
    });
    run(cli).unwrap_or_else(|error| common.fail(&error))
}
