//! Lists folders the same way on every system.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{InFile, Result};

/// The files in a folder and the folders within it, in byte order of name. Hidden ones are left out.
pub fn files(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).in_file(&folder)? {
            let entry = entry.in_file(&folder)?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                // Links to folders are not followed, since they can form a loop.
                let is_folder = entry.file_type().in_file(&entry.path())?.is_dir();
                if is_folder { &mut folders } else { &mut found }.push(entry.path());
            }
        }
    }
    found.sort();
    Ok(found)
}

/// Everything in the folder itself, hidden or not, in byte order.
pub fn names(folder: &Path) -> Result<Vec<OsString>> {
    let entries = fs::read_dir(folder).in_file(folder)?;
    let mut names = entries.map(|entry| Ok(entry.in_file(folder)?.file_name())).collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
