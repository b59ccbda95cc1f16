//! Writes elevation files for tests.

use std::fs;
use std::path::{Path, PathBuf};

use facett::geo::LonLat;
use facett::terrain::{Terrain, TerrainSpec};

pub const VOID: i16 = i16::MIN;

/// A tile's bytes, from the height at each column and row (counted from the north).
pub fn hgt_bytes((width, height): (i32, i32), height_m: impl Fn(i32, i32) -> i16) -> Vec<u8> {
    (0..width * height).flat_map(|index| height_m(index % width, index / width).to_be_bytes()).collect()
}

/// Writes a tile of 1201² samples.
pub fn write_hgt(folder: &Path, name: &str, height_m: impl Fn(i32, i32) -> i16) -> PathBuf {
    write(folder, name, &hgt_bytes((1201, 1201), height_m))
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, bytes).unwrap();
    path
}

/// The place of a column and row in a tile of 1201² samples.
pub fn place_in(west: f64, south: f64, column: f64, row: f64) -> LonLat {
    LonLat::new(west + column / 1200.0, south + 1.0 - row / 1200.0)
}

/// Hills with detail at every scale, in metres.
pub fn hills(x: i32, y: i32) -> i16 {
    let wave = |x_cells: f64, y_cells: f64| libm::sin(f64::from(x) / x_cells + libm::cos(f64::from(y) / y_cells) * 2.0);
    (900.0 + 500.0 * wave(130.0, 170.0) + 120.0 * wave(23.0, 19.0) + 9.0 * wave(2.7, 3.1)) as i16
}

pub fn spec(files: &[impl AsRef<Path>]) -> TerrainSpec {
    TerrainSpec { dem: files.iter().map(|file| file.as_ref().to_owned()).collect(), ..TerrainSpec::default() }
}

pub fn open(files: &[impl AsRef<Path>]) -> Terrain {
    Terrain::open(&spec(files), 256 << 20).unwrap()
}

/// The message of the error from opening the file or reading all of it.
pub fn refusal(file: &Path) -> String {
    let error =
        Terrain::open(&spec(&[file]), 1 << 20).and_then(|terrain| terrain.statistics()).unwrap_err().to_string();
    assert!(error.contains(&*file.file_name().unwrap().to_string_lossy()), "{error}");
    error
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, within: f64) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}
