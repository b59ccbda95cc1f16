//! Where `fly`'s frames and poses go: a folder, a film, or stdout.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use facett::output::file::{self, Staged};
use facett::output::film::{self, Film};
use facett::{Error, Pose, Result};

use crate::common::stdout_error;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Folder,
    Film,
    Stdout,
}

impl Kind {
    pub fn of(output: &Path) -> Result<Self> {
        let is_extension =
            |text: &std::ffi::OsStr| text.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphabetic);
        let names_a_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        match output {
            _ if output == Path::new("-") => Ok(Self::Stdout),
            _ if names_a_folder || !output.extension().is_some_and(is_extension) => Ok(Self::Folder),
            _ if file::extension(output, &film::EXTENSIONS).is_ok() => Ok(Self::Film),
            _ => Err(Error::in_file(output, "unknown kind of output")
                .with_help("name a .mp4 or .webm, a folder (end it with / if it has a dot), or - for stdout")),
        }
    }
}

pub fn film_log(film: &Path) -> PathBuf {
    film.with_extension("poses.jsonl")
}

pub fn check_stdout(has_images: bool, has_report: bool) -> Result<()> {
    if has_report {
        return Err(Error::new("--json and `-o -` would both write to stdout"));
    }
    if has_images && io::stdout().is_terminal() {
        return Err(Error::new("`-o -` writes raw pixels, and stdout is a terminal").with_help("pipe it to a program"));
    }
    Ok(())
}

/// Takes frames in order. With neither a film nor a log it is stdout.
#[derive(Default)]
pub struct Sink {
    pub film: Option<Film>,
    pub log: Option<Staged>,
}

impl Sink {
    /// `rgb` is `None` where the picture is in a file of its own, or was not drawn.
    pub fn take(&mut self, pose: &Pose, rgb: Option<&[u8]>) -> Result<()> {
        self.film.as_mut().zip(rgb).map_or(Ok(()), |(film, rgb)| film.add_frame(rgb))?;
        match (&mut self.log, rgb) {
            (Some(log), _) => log.append(|out| writeln!(out, "{}", pose.to_json())),
            (None, Some(rgb)) => io::stdout().write_all(rgb).map_err(stdout_error),
            (None, None) => writeln!(io::stdout(), "{}", pose.to_json()).map_err(stdout_error),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.film.map_or(Ok(()), Film::finish)?;
        self.log.map_or_else(|| io::stdout().flush().map_err(stdout_error), Staged::commit)
    }
}
