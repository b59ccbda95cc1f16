//! Opens map files, tells their format from their first bytes, and hands them to its reader.

mod osm;
mod osm_xml;
mod pbf;
mod protobuf;
mod xml;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use super::CitySpec;
use super::feature::Features;
use crate::error::{Error, InFile, Result};

/// Of a `.gz` or `.bz2` file.
pub const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// Of XML elements. serde_json has the same limit for JSON.
pub const MAX_NESTING: usize = 128;

type Input = Box<dyn BufRead + Send>;

pub fn features(path: &Path, spec: &CitySpec) -> Result<Features> {
    let (head, input) = open(path).in_file(path)?;
    let elements = match head.trim_ascii_start() {
        _ if head.get(6..15) == Some(b"OSMHeader") => pbf::read(input),
        [b'<', ..] => osm_xml::read(input),
        _ => return Err(unknown_format(path, &head)),
    };
    Ok(elements.in_file(path)?.resolve(spec.bbox.as_ref()))
}

/// The first bytes of a file's contents, and all of them: unpacked, and less any byte-order mark.
fn open(path: &Path) -> io::Result<(Vec<u8>, Input)> {
    let (head, input) = peek(File::open(path)?)?;
    match head[..] {
        [0x1f, 0x8b, ..] => peek(Bounded(flate2::bufread::MultiGzDecoder::new(input).take(MAX_UNPACKED_BYTES))),
        [b'B', b'Z', b'h', ..] => peek(Bounded(bzip2::bufread::MultiBzDecoder::new(input).take(MAX_UNPACKED_BYTES))),
        _ => Ok((head, input)),
    }
}

fn peek(mut input: impl Read + Send + 'static) -> io::Result<(Vec<u8>, Input)> {
    let mut head = Vec::new();
    input.by_ref().take(4096).read_to_end(&mut head)?;
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head).to_vec();
    Ok((head.clone(), Box::new(BufReader::with_capacity(1 << 16, Cursor::new(head).chain(input)))))
}

/// Fails at the limit, where `Take` would pass for the end of the file.
struct Bounded<R>(io::Take<R>);

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.limit() == 0 {
            let limit_gib = MAX_UNPACKED_BYTES >> 30;
            return Err(io::Error::other(format!(
                "it unpacks to more than {limit_gib} GiB; cut out the part you need"
            )));
        }
        self.0.read(buffer).map_err(|cause| io::Error::other(format!("it is damaged or cut short ({cause})")))
    }
}

fn unknown_format(path: &Path, head: &[u8]) -> Error {
    let convert = format!("convert it: ogr2ogr -f GeoJSON -t_srs EPSG:4326 out.geojson \"{}\"", path.display());
    let (cause, help) = match head {
        _ if head.trim_ascii().is_empty() => ("the file is empty", "download or export it again"),
        [0, 0, 0x27, 0x0a, ..] => ("it is a Shapefile, which facett does not read", convert.as_str()),
        _ if head.starts_with(b"SQLite") => ("it is a GeoPackage, which facett does not read", convert.as_str()),
        [b'f', b'g', b'b', ..] => ("it is FlatGeobuf, which facett does not read", convert.as_str()),
        [b'P', b'K', ..] => ("it is a zip archive", "unpack it, and name the file inside"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("it is UTF-16 text", "save it as UTF-8"),
        _ => ("it is not map data that facett reads", "use OSM PBF, XML or JSON, GeoJSON, or GeoParquet"),
    };
    Error::in_file(path, cause).with_help(help)
}
