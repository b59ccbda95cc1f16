//! What every command shares: its options, and how results, warnings and errors reach the user.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::value_parser;
use facett::geo::{Bbox, LonLat};
use facett::{Error, Result, Warning};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// The exit status when a comparison differs.
pub const DIFFERS: u8 = 1;
/// The exit status for any error, as it is for clap's own.
pub const FAILED: u8 = 2;

/// Warnings of one kind that are spelt out before the rest are counted.
const EXAMPLES: usize = 3;

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Memory for caches, in MiB; it changes speed, never results
    #[arg(long, global = true, value_name = "N", default_value_t = 512, value_parser = value_parser!(u32).range(1..))]
    cache_mb: u32,
    /// Print no progress, notices or warnings
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Print one report object on stdout
    #[arg(long, global = true)]
    pub json: bool,
}

impl Common {
    pub fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        let started = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        started.map_err(|cause| Error::new(format_args!("cannot start {threads} threads: {cause}")))
    }

    /// For all of a command's caches together.
    pub fn cache_bytes(&self) -> usize {
        (self.cache_mb as usize).saturating_mul(1 << 20)
    }

    /// A command's result, on stdout: `report` with `--json`, else `text`.
    pub fn report(&self, report: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { print(serde_json::to_string(report).map_err(Error::new)?) } else { print(text) }
    }

    /// As [`Common::report`], for a summary of work done, which `--quiet` leaves out.
    pub fn summarise(&self, report: &impl Serialize, text: impl Display) -> Result<()> {
        if self.quiet && !self.json { Ok(()) } else { self.report(report, text) }
    }

    pub fn notice(&self, text: impl Display) {
        if !self.quiet {
            to_stderr(format_args!("note: {text}"));
        }
    }

    pub fn warn(&self, warnings: &[Warning]) {
        if !self.quiet {
            grouped(warnings).iter().for_each(to_stderr);
        }
    }

    /// A bar with the time left, drawn only on a terminal.
    pub fn progress(&self, count: u64, unit: &str) -> ProgressBar {
        let template = format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left");
        match ProgressStyle::with_template(&template) {
            Ok(style) if !self.quiet => ProgressBar::new(count).with_style(style),
            _ => ProgressBar::hidden(),
        }
    }

    /// Shows an error that does not end the command.
    pub fn show(&self, error: &Error) {
        to_stderr(format_args!("error: {}", error.report()));
    }

    /// Shows the error that ends the command.
    pub fn fail(&self, error: &Error) -> ExitCode {
        self.show(error);
        if self.json {
            // The error may be that stdout is closed, and it has been shown already.
            let _ = print(serde_json::json!({ "error": error.to_string() }));
        }
        ExitCode::from(FAILED)
    }
}

/// One flushed line on stdout. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(line: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{line}").and_then(|()| out.flush()).map_err(stdout_error)
}

pub fn stdout_error(cause: io::Error) -> Error {
    Error::new(format_args!("cannot write to stdout: {cause}"))
}

fn to_stderr(line: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = writeln!(io::stderr().lock(), "{line}");
}

/// A few lines for each kind, in order of first appearance.
fn grouped(warnings: &[Warning]) -> Vec<String> {
    let mut kinds: Vec<Vec<&Warning>> = Vec::new();
    for warning in warnings {
        match kinds.iter_mut().find(|kind| kind[0].kind == warning.kind) {
            Some(kind) => kind.push(warning),
            None => kinds.push(vec![warning]),
        }
    }
    let mut lines = Vec::new();
    for kind in kinds {
        lines.extend(kind.iter().take(EXAMPLES).map(|one| format!("warning: {}: {}", one.source, one.message)));
        if kind.len() > EXAMPLES {
            lines.push(format!(
                "warning: {}: {} more like these; --json lists all",
                kind[0].kind,
                kind.len() - EXAMPLES
            ));
        }
    }
    lines
}

/// `N` finite numbers between commas. Give its option `allow_hyphen_values`, since the first may be negative.
pub fn parse_numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    let numbers = numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| format!("expected {N} numbers with commas between them"))
}

/// `LON,LAT`.
pub fn parse_lonlat(text: &str) -> Result<LonLat, String> {
    let [lon, lat] = parse_numbers(text)?;
    LonLat::checked(lon, lat)
}

/// `W,S,E,N`.
pub fn parse_bbox(text: &str) -> Result<Bbox, String> {
    Bbox::checked(parse_numbers(text)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_grouped_by_kind_with_a_few_examples() {
        let warning = |id: usize| Warning {
            kind: if id == 1 { "bad height" } else { "broken ring" },
            source: format!("way/{id}"),
            message: "skipped".into(),
        };
        let lines = grouped(&(0..9).map(warning).collect::<Vec<_>>());
        let starts = ["way/0:", "way/2:", "way/3:", "broken ring: 5 more", "way/1:"];
        assert_eq!(lines.len(), starts.len());
        assert!(lines.iter().zip(starts).all(|(line, start)| line.starts_with(&format!("warning: {start}"))));
    }

    #[test]
    fn coordinates_are_checked() {
        assert_eq!(parse_lonlat("-73.9, 40.7"), Ok(LonLat::new(-73.9, 40.7)));
        assert!(parse_lonlat("35,139").unwrap_err().contains("swapped"));
        assert!(["1", "1,2,3", "nan,0", "a,b"].iter().all(|text| parse_lonlat(text).is_err()));
        assert_eq!(parse_bbox("179,-17,-179,-16").unwrap().width_deg(), 2.0);
        assert!(parse_bbox("1,5,2,4").is_err());
    }
}
