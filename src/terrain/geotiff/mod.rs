//! GeoTIFF and COG: the header's checks, and windows of samples read from only the strips or tiles that hold them.

mod reference;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use glam::UVec2;
use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::{CompressionMethod, Tag};
use tiff::{TiffError, TiffResult};

use super::source::{Format, Image, Source, Window, possible};
use crate::crs::Crs;
use crate::error::{Error, InFile, Result};

type Decoder = tiff::decoder::Decoder<BufReader<File>>;

/// The side of a block of a tiled file, in cells.
const BLOCK_CELLS: u32 = 2048;
/// A strip is unpacked whole, so blocks of a striped file are wide and low.
const WIDEST_BLOCK_CELLS: u32 = 16_384;
/// A strip or tile must fit in memory.
const MOST_CHUNK_SAMPLES: u64 = 1 << 25;
const LONGEST_SIDE: u32 = 1 << 24;
const REWRITE: &str = "rewrite it with `gdal_translate -of COG -co COMPRESS=DEFLATE IN.tif OUT.tif`";
const COPERNICUS_CREDIT: &str = "Copernicus DEM © DLR e.V. and Airbus Defence and Space GmbH";

/// How stored numbers become metres.
#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    nodata: Option<f64>,
    scale_m: f64,
    offset_m: f64,
}

pub fn open(path: &Path, fallback: Option<&Crs>) -> Result<Source> {
    let mut decoder = decoder(path)?;
    check_content(&mut decoder).map_err(|cause| cause.about(path))?;
    let reference = reference::read(&mut decoder, fallback).map_err(|cause| cause.about(path))?;
    let is_copernicus =
        path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("copernicus"));
    let copyright = decoder.get_tag_ascii_string(Tag::Copyright).ok();
    Ok(Source {
        path: path.to_owned(),
        format: Format::GeoTiff(reference.encoding),
        warning: reference.warning(path),
        crs: reference.crs,
        to_crs: reference.to_crs,
        has_pixels: true,
        images: images(&mut decoder).map_err(|cause| cause.about(path))?,
        credit: copyright.or(is_copernicus.then(|| COPERNICUS_CREDIT.to_owned())),
    })
}

pub fn read(path: &Path, encoding: &Encoding, directory: usize, window: Window) -> Result<Vec<f32>> {
    read_window(&mut decoder(path)?, encoding, directory, window).map_err(|cause| Fault::from(cause).about(path))
}

/// An error that has yet to name its file.
enum Fault {
    Tiff(TiffError),
    Crs(Error),
    Content { cause: String, help: &'static str },
}

impl Fault {
    fn content(cause: impl ToString, help: &'static str) -> Self {
        Self::Content { cause: cause.to_string(), help }
    }

    fn about(self, path: &Path) -> Error {
        match self {
            Self::Tiff(cause @ TiffError::UnsupportedError(_)) => Error::in_file(path, cause).with_help(REWRITE),
            Self::Tiff(cause) => Error::in_file(path, format_args!("not a readable TIFF file: {cause}"))
                .with_help("the file may be cut short or damaged: download it again"),
            Self::Crs(cause) => Error::in_file(path, cause),
            Self::Content { cause, help } => Error::in_file(path, cause).with_help(help),
        }
    }
}

impl From<TiffError> for Fault {
    fn from(cause: TiffError) -> Self {
        Self::Tiff(cause)
    }
}

fn decoder(path: &Path) -> Result<Decoder> {
    Decoder::new(BufReader::new(File::open(path).in_file(path)?)).map_err(|cause| Fault::from(cause).about(path))
}

fn check_content(decoder: &mut Decoder) -> Result<(), Fault> {
    const LERC: u16 = 34887;
    const GREY: [u16; 2] = [0, 1];
    let photometric = decoder.get_tag_unsigned(Tag::PhotometricInterpretation)?;
    let bands: u16 = decoder.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1);
    let bits: u16 =
        decoder.find_tag_unsigned_vec(Tag::BitsPerSample)?.and_then(|bits| bits.first().copied()).unwrap_or(1);
    if !GREY.contains(&photometric) || (bands >= 3 && bits == 8) {
        let help = "give the elevation model itself: one band of heights, often named DEM, DTM or DSM";
        return Err(Fault::content("this is a colour image, not a grid of heights", help));
    }
    if ![8, 16, 32, 64].contains(&bits) {
        return Err(Fault::content(format_args!("samples of {bits} bits are not supported"), REWRITE));
    }
    use CompressionMethod::{Deflate, LZW, OldDeflate, PackBits, Unknown, ZSTD};
    match CompressionMethod::from_u16_exhaustive(decoder.find_tag_unsigned(Tag::Compression)?.unwrap_or(1)) {
        CompressionMethod::None | LZW | Deflate | OldDeflate | PackBits | ZSTD => Ok(()),
        Unknown(LERC) => Err(Fault::content("LERC compression is not supported", REWRITE)),
        other => Err(Fault::content(format_args!("compression {} is not supported", other.to_u16()), REWRITE)),
    }
}

/// The full image, and its overviews if it is too large to read at once.
fn images(decoder: &mut Decoder) -> Result<Vec<Image>, Fault> {
    const REDUCED_AND_NO_MASK: u32 = 1;
    let mut images = vec![image(decoder, 0)?];
    let mut directory = 0;
    while images.iter().all(|image| image.window(UVec2::ZERO) != image.whole()) && decoder.more_images() {
        decoder.next_image()?;
        directory += 1;
        let size = UVec2::from(decoder.dimensions()?);
        let is_overview = decoder.find_tag_unsigned(Tag::NewSubfileType)? == Some(REDUCED_AND_NO_MASK);
        if is_overview && size.min_element() >= 2 && size.x < images[images.len() - 1].size.x {
            images.push(image(decoder, directory)?);
        }
    }
    Ok(images)
}

fn image(decoder: &mut Decoder, directory: usize) -> Result<Image, Fault> {
    let size = UVec2::from(decoder.dimensions()?);
    if size.min_element() < 2 || size.max_element() > LONGEST_SIDE {
        let cause = format_args!("it has {} x {} samples, and a side must have 2 to {LONGEST_SIDE}", size.x, size.y);
        return Err(Fault::content(cause, "crop or resample it with gdal_translate"));
    }
    let chunk = UVec2::from(decoder.chunk_dimensions()).min(size);
    if u64::from(chunk.x) * u64::from(chunk.y) > MOST_CHUNK_SAMPLES {
        let cause = format_args!("a strip or tile of {} x {} samples is too large to unpack", chunk.x, chunk.y);
        return Err(Fault::content(cause, REWRITE));
    }
    let (offsets, lengths) = chunk_extents(decoder)?;
    let file_bytes = decoder.inner().get_ref().metadata().map_err(TiffError::from)?.len();
    if offsets.iter().zip(&lengths).any(|(offset, length)| offset.saturating_add(*length) > file_bytes) {
        return Err(Fault::content("the file is cut short", "download it again"));
    }
    let block_cells = if decoder.get_chunk_type() == ChunkType::Strip {
        let width = size.x.next_power_of_two().min(WIDEST_BLOCK_CELLS);
        UVec2::new(width, BLOCK_CELLS * BLOCK_CELLS / width)
    } else {
        UVec2::splat(BLOCK_CELLS)
    };
    Ok(Image { directory, size, block_cells: block_cells.max(chunk) })
}

/// Where each strip or tile starts in the file, and its length.
fn chunk_extents(decoder: &mut Decoder) -> TiffResult<(Vec<u64>, Vec<u64>)> {
    let (offsets, lengths) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    Ok((decoder.get_tag_u64_vec(offsets)?, decoder.get_tag_u64_vec(lengths)?))
}

fn read_window(decoder: &mut Decoder, encoding: &Encoding, directory: usize, window: Window) -> TiffResult<Vec<f32>> {
    decoder.seek_to_image(directory)?;
    let (_, lengths) = chunk_extents(decoder)?;
    let chunk_size = UVec2::from(decoder.chunk_dimensions());
    let across = decoder.dimensions()?.0.div_ceil(chunk_size.x);
    // A sparse file leaves out the chunks that hold only nodata, or only 0 if it has no such value.
    let absent = encoding.metres(encoding.nodata.unwrap_or(0.0));
    let mut heights = vec![absent; window.size.element_product() as usize];
    let (first, last) = (window.start / chunk_size, (window.end() - 1) / chunk_size);
    for chunk in (Window { start: first, size: last - first + 1 }).samples() {
        let index = chunk.y * across + chunk.x;
        if lengths.get(index as usize) == Some(&0) {
            continue;
        }
        let values = encoding.decode(decoder.read_chunk(index)?);
        let held = Window { start: chunk * chunk_size, size: decoder.chunk_data_dimensions(index).into() };
        let bands = values.len() / held.size.element_product() as usize;
        let (start, end) = (held.start.max(window.start), held.end().min(window.end()));
        for y in start.y..end.y {
            let offset = |of: Window| ((y - of.start.y) * of.size.x + start.x - of.start.x) as usize;
            let row = &mut heights[offset(window)..][..(end.x - start.x) as usize];
            row.iter_mut().zip(values[offset(held) * bands..].iter().step_by(bands)).for_each(|(to, from)| *to = *from);
        }
    }
    Ok(heights)
}

impl Encoding {
    fn metres(&self, stored: f64) -> f32 {
        // The tag is decimal text, which matches a 32-bit sample only at that precision.
        if self.nodata.is_some_and(|nodata| nodata as f32 == stored as f32) {
            return f32::NAN;
        }
        possible((stored * self.scale_m + self.offset_m) as f32)
    }

    fn decode(&self, chunk: DecodingResult) -> Vec<f32> {
        match chunk {
            DecodingResult::U8(values) => self.convert(values, f64::from),
            DecodingResult::U16(values) => self.convert(values, f64::from),
            DecodingResult::U32(values) => self.convert(values, f64::from),
            DecodingResult::U64(values) => self.convert(values, |value| value as f64),
            DecodingResult::I8(values) => self.convert(values, f64::from),
            DecodingResult::I16(values) => self.convert(values, f64::from),
            DecodingResult::I32(values) => self.convert(values, f64::from),
            DecodingResult::I64(values) => self.convert(values, |value| value as f64),
            DecodingResult::F16(values) => self.convert(values, f64::from),
            DecodingResult::F32(values) => self.convert(values, f64::from),
            DecodingResult::F64(values) => self.convert(values, f64::from),
        }
    }

    fn convert<T>(&self, values: Vec<T>, widen: impl Fn(T) -> f64) -> Vec<f32> {
        values.into_iter().map(|value| self.metres(widen(value))).collect()
    }
}
