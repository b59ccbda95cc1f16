//! SRTM's `.hgt` tiles, plain, zipped or gzipped: big-endian 16-bit metres from north to south, placed by their name.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use glam::{DAffine2, DVec2, UVec2};
use zip::ZipArchive;

use super::source::{Format, Image, Source, possible};
use crate::crs::Crs;
use crate::error::{Error, InFile, Result};
use crate::geo::{LonLat, wrap_deg};

const SIZES: [UVec2; 3] = [UVec2::new(1201, 1201), UVec2::new(3601, 3601), UVec2::new(1801, 3601)];
const DOWNLOAD_AGAIN: &str = "the file may be cut short or damaged: download it again";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wrapping {
    Plain,
    Gzip,
    Zip { entry: usize },
}

/// The name of the SRTM tile that covers a place, such as `N59E017.hgt`.
pub fn srtm_tile_name(place: LonLat) -> String {
    let (lon, lat) = (wrap_deg(place.lon).floor() as i32, place.lat.floor() as i32);
    let (north, east) = (if lat < 0 { 'S' } else { 'N' }, if lon < 0 { 'W' } else { 'E' });
    format!("{north}{:02}{east}{:03}.hgt", lat.abs(), lon.abs())
}

pub fn open_plain(path: &Path) -> Result<Source> {
    source(path, &file_name(path), Wrapping::Plain, path.metadata().in_file(path)?.len())
}

pub fn open_gzip(path: &Path) -> Result<Source> {
    // A gzip stream ends with its unpacked length. Only if that is no tile's is it worth unpacking to count.
    let mut file = File::open(path).in_file(path)?;
    let mut length = [0; 4];
    file.seek(SeekFrom::End(-4)).and_then(|_| file.read_exact(&mut length)).map_err(|cause| damaged(path, cause))?;
    let mut bytes = u32::from_le_bytes(length).into();
    if size_of_tile(bytes).is_none() {
        let mut stream = MultiGzDecoder::new(File::open(path).in_file(path)?).take(tile_bytes(SIZES[1]) + 1);
        bytes = io::copy(&mut stream, &mut io::sink()).map_err(|cause| damaged(path, cause))?;
    }
    source(path, &file_name(path), Wrapping::Gzip, bytes)
}

/// Every tile in the archive.
pub fn open_zip(path: &Path) -> Result<Vec<Source>> {
    let mut archive = archive(path)?;
    let mut sources = Vec::new();
    for entry in 0..archive.len() {
        let name = archive.name_for_index(entry).transpose().in_file(path)?.unwrap_or_default();
        let name = file_name(Path::new(name.as_ref()));
        // macOS adds a hidden twin of every file.
        if name.to_ascii_lowercase().ends_with(".hgt") && !name.starts_with('.') {
            let bytes = archive.by_index(entry).in_file(path)?.size();
            let name = if south_west(&name).is_some() { name } else { file_name(path) };
            sources.push(source(path, &name, Wrapping::Zip { entry }, bytes)?);
        }
    }
    if sources.is_empty() {
        return Err(Error::in_file(path, "the archive holds no .hgt tile").with_help("unpack GeoTIFF files first"));
    }
    Ok(sources)
}

pub fn read(path: &Path, wrapping: Wrapping, size: UVec2) -> Result<Vec<f32>> {
    let heights = match wrapping {
        Wrapping::Plain => decode(File::open(path).in_file(path)?, size),
        Wrapping::Gzip => decode(MultiGzDecoder::new(File::open(path).in_file(path)?), size),
        Wrapping::Zip { entry } => decode(archive(path)?.by_index(entry).in_file(path)?, size),
    };
    heights.map_err(|cause| damaged(path, cause))
}

fn decode(stream: impl Read, size: UVec2) -> io::Result<Vec<f32>> {
    let mut stream = BufReader::with_capacity(1 << 17, stream);
    let mut heights = Vec::with_capacity(size.element_product() as usize);
    let mut row = vec![[0; 2]; size.x as usize];
    for _ in 0..size.y {
        stream.read_exact(row.as_flattened_mut())?;
        heights.extend(row.iter().map(|&bytes| possible(i16::from_be_bytes(bytes).into())));
    }
    // Reading past the end is what checks an archive's checksum.
    match stream.read(&mut [0])? {
        0 => Ok(heights),
        _ => Err(io::Error::other("it is longer than it says")),
    }
}

fn source(path: &Path, name: &str, wrapping: Wrapping, bytes: u64) -> Result<Source> {
    let corner = south_west(name).ok_or_else(|| {
        Error::in_file(path, "the name holds no coordinates, and only its name places an .hgt tile")
            .with_help("name it after its south-west corner, such as N59E017.hgt")
    })?;
    let size = size_of_tile(bytes).ok_or_else(|| {
        let [small, large, narrow] = SIZES.map(tile_bytes);
        damaged(path, format_args!("{bytes} bytes is not the length of an .hgt tile ({small}, {narrow} or {large})"))
    })?;
    let step_deg = DVec2::new(1.0, -1.0) / (size - 1).as_dvec2();
    let to_crs = DAffine2::from_translation(DVec2::new(corner.lon, corner.lat + 1.0)) * DAffine2::from_scale(step_deg);
    Ok(Source {
        path: path.to_owned(),
        format: Format::Hgt(wrapping),
        crs: Crs::parse("EPSG:4326")?,
        to_crs,
        has_pixels: false,
        images: vec![Image { directory: 0, size, block_cells: size - 1 }],
        credit: Some("NASA SRTM".to_owned()),
        warning: None,
    })
}

/// Finds `N59E017` anywhere in a name.
fn south_west(name: &str) -> Option<LonLat> {
    let signed = |word: &[u8], signs: &[u8; 2]| {
        let digit = |value: i32, digit: &u8| digit.is_ascii_digit().then(|| value * 10 + i32::from(digit - b'0'));
        let sign = signs.iter().position(|sign| sign.eq_ignore_ascii_case(&word[0]))?;
        Some(word[1..].iter().try_fold(0, digit)? * [1, -1][sign])
    };
    name.as_bytes().windows(7).find_map(|word| {
        let (lat, lon) = (signed(&word[..3], b"NS")?, signed(&word[3..], b"EW")?);
        ((-90..90).contains(&lat) && (-180..180).contains(&lon)).then(|| LonLat::new(lon.into(), lat.into()))
    })
}

fn tile_bytes(size: UVec2) -> u64 {
    2 * u64::from(size.element_product())
}

fn size_of_tile(bytes: u64) -> Option<UVec2> {
    SIZES.into_iter().find(|&size| tile_bytes(size) == bytes)
}

fn archive(path: &Path) -> Result<ZipArchive<File>> {
    ZipArchive::new(File::open(path).in_file(path)?).map_err(|cause| damaged(path, cause))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(path, cause).with_help(DOWNLOAD_AGAIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_places_convert_both_ways() {
        for (name, lon, lat) in
            [("N59E017.hgt", 17.0, 59.0), ("S46W066.hgt", -66.0, -46.0), ("S01W001.hgt", -1.0, -1.0)]
        {
            assert_eq!(south_west(name), Some(LonLat::new(lon, lat)));
            assert_eq!(srtm_tile_name(LonLat::new(lon + 0.4, lat + 0.9)), name);
        }
        assert_eq!(south_west("NASADEM_HGT_n30e079.zip"), Some(LonLat::new(79.0, 30.0)));
        assert_eq!(south_west("N95E017.hgt"), None);
        assert_eq!(south_west("höjd.hgt"), None);
    }
}
