//! Helpers that tests of several areas share.

use std::path::PathBuf;

/// A file among the real data that `FACETT_SHARED` names. Only ignored tests may ask.
pub fn shared(relative: &str) -> PathBuf {
    let folder = std::env::var_os("FACETT_SHARED").expect("FACETT_SHARED names the folder of real data");
    let path = PathBuf::from(folder).join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
