//! Pairs up what `diff` is given: two files, or the files of two folders.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::poses::{self, Log};
use super::{Image, Outcome, Tolerance};
use crate::error::{Error, InFile, Result};
use crate::folder;
use crate::output::file::extension;
use crate::output::run::MANIFEST_NAME;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Picture,
    Poses,
    /// Depth and id passes, which are compared byte for byte.
    Pass,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        match extension(path, &["png", "json", "jsonl", "ndjson", "tif"]).ok()? {
            "png" => Some(Self::Picture),
            "tif" => Some(Self::Pass),
            _ => Some(Self::Poses),
        }
    }
}

/// Two files to compare. In folders, one of them may not exist.
#[derive(Debug)]
pub struct Pair {
    pub name: String,
    pub files: [PathBuf; 2],
    kind: Kind,
}

/// In byte order of name.
pub fn pairs(expected: &Path, actual: &Path) -> Result<Vec<Pair>> {
    match [expected.metadata().in_file(expected)?.is_dir(), actual.metadata().in_file(actual)?.is_dir()] {
        [true, true] => in_folders(expected, actual),
        [false, false] => {
            // A tool such as git may hand over a file under a temporary name.
            let kind = Kind::of(expected).or(Kind::of(actual)).unwrap_or(Kind::Picture);
            if Kind::of(actual).is_some_and(|other| other != kind) {
                return Err(mismatch(expected, actual, "are different kinds of file"));
            }
            Ok(vec![Pair { name: actual.display().to_string(), files: [expected.into(), actual.into()], kind }])
        }
        _ => Err(mismatch(expected, actual, "are a file and a folder")),
    }
}

fn mismatch(expected: &Path, actual: &Path, cause: &str) -> Error {
    Error::new(format_args!("{} and {} {cause}", expected.display(), actual.display()))
        .with_help("give two PNGs, two pose logs, or two folders of them")
}

fn in_folders(expected: &Path, actual: &Path) -> Result<Vec<Pair>> {
    let mut names = BTreeSet::new();
    for root in [expected, actual] {
        names.extend(folder::files(root)?.iter().filter_map(|file| file.strip_prefix(root).ok()).map(PathBuf::from));
    }
    // The manifest names the version and the back end, which is just what two compared runs differ in.
    let pair = |name: &PathBuf| {
        let kind = Kind::of(name).filter(|_| !name.ends_with(MANIFEST_NAME))?;
        Some(Pair { name: portable(name), files: [expected.join(name), actual.join(name)], kind })
    };
    let pairs: Vec<Pair> = names.iter().filter_map(pair).collect();
    if pairs.is_empty() { Err(mismatch(expected, actual, "hold no PNG or pose log")) } else { Ok(pairs) }
}

/// A relative path with `/` between its parts on every system.
pub(super) fn portable(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

impl Pair {
    pub fn is_pictures(&self) -> bool {
        self.kind == Kind::Picture
    }

    pub fn compare(&self, tolerance: Tolerance) -> Result<Outcome> {
        let ([expected, actual], name) = (&self.files, &self.name);
        if let Some(missing) = self.files.iter().find(|file| !file.exists()) {
            return Ok(Outcome::differs(name, format_args!("only on one side: there is no {}", missing.display())));
        }
        match self.kind {
            Kind::Picture => {
                let (expected, actual) = rayon::join(|| Image::read(expected), || Image::read(actual));
                Ok(Outcome::of_images(name, expected?, actual?, tolerance))
            }
            Kind::Poses => poses::compare(name, &Log::read(expected)?, &Log::read(actual)?),
            Kind::Pass if fs::read(expected).in_file(expected)? == fs::read(actual).in_file(actual)? => {
                Ok(Outcome::same(name))
            }
            Kind::Pass => Ok(Outcome::differs(name, "the files' bytes differ")),
        }
    }
}
