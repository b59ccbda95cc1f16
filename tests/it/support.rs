//! Helpers that tests of several areas share.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A file among the real data that `FACETT_SHARED` names. Only ignored tests may ask.
pub fn shared(relative: &str) -> PathBuf {
    let folder = std::env::var_os("FACETT_SHARED").expect("FACETT_SHARED names the folder of real data");
    let path = PathBuf::from(folder).join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The binary, to run in a folder. Arguments are split at spaces.
pub fn facett(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facett"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// Runs a command that must exit with this status, and returns its stdout and then its stderr.
#[track_caller]
pub fn exits(status: i32, command: &mut Command) -> String {
    let Output { status: actual, stdout, stderr } = command.output().unwrap();
    let said = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert_eq!(actual.code(), Some(status), "{command:?}\n{said}");
    said
}

/// Runs facett, which must exit with this status and say these words.
#[track_caller]
pub fn says(folder: impl AsRef<Path>, arguments: &str, status: i32, words: &str) {
    let said = exits(status, &mut facett(folder, arguments));
    assert!(said.contains(words), "`{arguments}` did not say `{words}`:\n{said}");
}

/// Runs facett with `--json`, and returns its report.
#[track_caller]
pub fn report(folder: impl AsRef<Path>, arguments: &str, status: i32) -> serde_json::Value {
    serde_json::from_str(&exits(status, facett(folder, arguments).args(["--json", "--quiet"]))).unwrap()
}

/// Runs another program in a folder, and returns its stdout. Arguments are split at spaces.
#[track_caller]
pub fn tool(folder: impl AsRef<Path>, command_line: &str) -> Vec<u8> {
    let mut words = command_line.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output().expect(command_line);
    assert!(output.status.success(), "{command_line}\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The name and a hash of every file in a folder, hidden ones too.
pub fn contents(folder: impl AsRef<Path>) -> BTreeMap<String, blake3::Hash> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    files.map(|file| (file.file_name().into_string().unwrap(), blake3::hash(&fs::read(file.path()).unwrap()))).collect()
}

pub fn read_json(path: impl AsRef<Path>) -> serde_json::Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The width, and the bytes of an 8-bit PNG.
pub fn read_png(path: impl AsRef<Path>) -> (usize, Vec<u8>) {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut bytes).unwrap().width as usize, bytes)
}

/// Asks Khronos's validator, which must be on `NODE_PATH`.
pub fn assert_valid_glb(path: &Path) {
    let script = "require('gltf-validator').validateBytes(require('fs').readFileSync(process.argv[1]))
        .then((report) => console.log(JSON.stringify(report.issues)))";
    let output = Command::new("node").args(["-e", script]).arg(path).output().expect("node runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let issues: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&issues["numErrors"], &issues["numWarnings"]], [0, 0], "{issues}");
}
