//! The one error type, and warnings about input that was used in part.

use std::fmt::{self, Display};
use std::path::Path;

/// The result of anything that reads users' input or writes their files.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the user: the cause, and the remedy where there is one.
#[derive(Debug, Clone, PartialEq)]
pub struct Error {
    message: String,
    help: Option<String>,
}

impl Error {
    /// An error that belongs to no file.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), help: None }
    }

    /// An error that names the file at fault.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    /// Adds the remedy.
    #[must_use]
    pub fn with_help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for Error {}

/// Names the file in a library's error.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::in_file(path, cause))
    }
}

/// Something in the input that was skipped, repaired or guessed.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Warning {
    /// A few words shared by warnings of one kind, which reports group by.
    pub kind: &'static str,
    /// The object or file, such as `way/123`.
    pub source: String,
    /// What is wrong with it, and what was done instead.
    pub message: String,
}
