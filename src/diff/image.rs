//! PNGs in any encoding, read into one form in which equal pixels are equal bytes.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, DecodingError, Transformations};

use crate::error::{Error, InFile, Result};
use crate::render::Picture;

/// 32,768 × 16,384.
const MOST_PIXELS: u64 = 1 << 29;
/// Deflate cannot pack tighter than this, so a smaller file cannot hold the pixels that it declares.
const BEST_COMPRESSION: u64 = 1032;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub(super) pixels: Pixels,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Pixels {
    /// What facett writes, and every opaque picture of up to 8 bits.
    Rgb(Vec<u8>),
    /// Red, green, blue and opacity in 16 bits. What is fully transparent is all zeros.
    Deep(Vec<u16>),
}

impl From<Picture> for Image {
    fn from(picture: Picture) -> Self {
        Self { width: picture.width, height: picture.height, pixels: Pixels::Rgb(picture.rgb) }
    }
}

impl Image {
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).in_file(path)?;
        let file_bytes = file.metadata().in_file(path)?.len();
        let unreadable = |cause: DecodingError| match cause {
            DecodingError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => cut_short(path),
            cause => Error::in_file(path, format_args!("not a readable PNG: {cause}"))
                .with_help("if it is stored with Git LFS, run `git lfs pull`"),
        };
        let mut decoder = Decoder::new(BufReader::with_capacity(1 << 16, file));
        decoder.set_transformations(Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let header = decoder.read_header_info().map_err(unreadable)?;
        let (width, height) = header.size();
        let count = u64::from(width) * u64::from(height);
        if count > MOST_PIXELS {
            return Err(Error::in_file(
                path,
                format_args!("{width}x{height} is past the limit of {MOST_PIXELS} pixels"),
            ));
        }
        if count * header.bits_per_pixel() as u64 / 8 / BEST_COMPRESSION > file_bytes {
            return Err(cut_short(path));
        }
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or(DecodingError::LimitsExceeded).map_err(unreadable)?];
        reader.next_frame(&mut bytes).and_then(|_| reader.finish()).map_err(unreadable)?;
        let pixels = match reader.output_color_type() {
            (ColorType::Rgb, BitDepth::Eight) => Pixels::Rgb(bytes),
            (ColorType::Rgba, BitDepth::Eight)
                if bytes.as_chunks().0.iter().all(|&[_, _, _, alpha]| alpha == u8::MAX) =>
            {
                Pixels::Rgb(
                    bytes.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened(),
                )
            }
            (color, BitDepth::Sixteen) => deep(&bytes, 2, color.samples()),
            (color, _) => deep(&bytes, 1, color.samples()),
        };
        Ok(Self { width, height, pixels })
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.pixels {
            Pixels::Rgb(rgb) => rgb.len(),
            Pixels::Deep(values) => 2 * values.len(),
        }
    }

    pub(super) fn deepen(&mut self) {
        if let Pixels::Rgb(rgb) = &self.pixels {
            self.pixels = deep(rgb, 1, 3);
        }
    }

    /// To look at: a chequerboard shows through what is transparent.
    pub(super) fn to_rgb(&self) -> Vec<u8> {
        let values = match &self.pixels {
            Pixels::Rgb(rgb) => return rgb.clone(),
            Pixels::Deep(values) => values.as_chunks::<4>().0,
        };
        let shown = |(&[r, g, b, alpha], index): (&[u16; 4], u32)| {
            let behind: u64 =
                if (index % self.width / 8 + index / self.width / 8).is_multiple_of(2) { 40_000 } else { 52_000 };
            [r, g, b]
                .map(|value| ((u64::from(value) * u64::from(alpha) + behind * u64::from(!alpha)) / 65_535 / 257) as u8)
        };
        values.iter().zip(0..).flat_map(shown).collect()
    }
}

fn cut_short(path: &Path) -> Error {
    Error::in_file(path, "not a whole PNG: the file is cut short")
}

fn deep(bytes: &[u8], value_bytes: usize, channels: usize) -> Pixels {
    let widened = |pixel: &[u8]| {
        // A byte that stands for both halves is scaled by 257, which is exact.
        let value =
            |channel: usize| u16::from_be_bytes([0, value_bytes - 1].map(|half| pixel[channel * value_bytes + half]));
        let [r, g, b] = if channels < 3 { [0; 3] } else { [0, 1, 2] }.map(value);
        let alpha = if channels.is_multiple_of(2) { value(channels - 1) } else { u16::MAX };
        if alpha == 0 { [0; 4] } else { [r, g, b, alpha] }
    };
    Pixels::Deep(bytes.chunks_exact(value_bytes * channels).map(widened).collect::<Vec<_>>().into_flattened())
}
