//! PNG encoding, with the version and the data's credit in the metadata.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Encoder, chunk};

use super::deflate::{Counts, Deflater};
use super::file;
use crate::error::Result;
use crate::lanes::vectorized;
use crate::render::{MapCounts, Picture};

/// The value of a picture's `Software` key.
pub const SOFTWARE: &str = concat!("facett ", env!("CARGO_PKG_VERSION"));

/// The key of what was drawn for a picture, which lets a resumed run log it without drawing it again.
const COUNTS_KEY: &str = "facett map";
/// The last chunk of every PNG.
const END: [u8; 12] = *b"\0\0\0\0IEND\xae\x42\x60\x82";

/// One row in this many is sampled to fit the code.
const SAMPLED_ROWS: usize = 23;
/// Small enough to be checksummed and written while it is in the cache.
const CHUNK_BYTES: usize = 1 << 17;

/// Writes three bytes a pixel, in rows from the top, whole or not at all. `credit` may be empty.
pub fn write(path: &Path, width: u32, height: u32, rgb: &[u8], credit: &str) -> Result<()> {
    file::write_with(path, |out| encode(out, width, height, rgb, credit))
}

/// As [`write`], to any sink.
pub fn encode(out: impl Write, width: u32, height: u32, rgb: &[u8], credit: &str) -> io::Result<()> {
    finish(encoder(out, width, height, credit)?, width, height, rgb)
}

/// As [`write`], with the counts of what was drawn.
pub fn write_picture(path: &Path, picture: &Picture, credit: &str) -> Result<()> {
    file::write_with(path, |out| {
        let mut encoder = encoder(out, picture.width, picture.height, credit)?;
        encoder.add_text_chunk(COUNTS_KEY.into(), serde_json::to_string(&picture.map)?)?;
        finish(encoder, picture.width, picture.height, &picture.rgb)
    })
}

/// As [`write`], slowly and tightly, for a file that goes into version control.
pub fn write_small(path: &Path, picture: &Picture, credit: &str) -> Result<()> {
    file::write_with(path, |out| {
        let mut encoder = encoder(out, picture.width, picture.height, credit)?;
        encoder.set_compression(Compression::High);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&picture.rgb)?;
        Ok(writer.finish()?)
    })
}

/// Whether a file that starts with these bytes is a PNG that facett wrote.
pub fn is_ours(head: &[u8]) -> bool {
    head.starts_with(b"\x89PNG") && String::from_utf8_lossy(head).contains("Software\0facett ")
}

/// What [`write_picture`] recorded, unless the file is missing or cut short.
pub fn counts_if_whole(path: &Path) -> Option<MapCounts> {
    let (mut file, mut end) = (File::open(path).ok()?, [0; END.len()]);
    file.seek(SeekFrom::End(-(END.len() as i64)))
        .and_then(|_| file.read_exact(&mut end))
        .and_then(|()| file.rewind())
        .ok()?;
    let reader = png::Decoder::new(BufReader::new(file)).read_info().ok().filter(|_| end == END)?;
    let counts = reader.info().uncompressed_latin1_text.iter().find(|text| text.keyword == COUNTS_KEY)?;
    serde_json::from_str(&counts.text).ok()
}

fn encoder<W: Write>(out: W, width: u32, height: u32, credit: &str) -> io::Result<Encoder<'static, W>> {
    let mut encoder = Encoder::new(out, width, height);
    encoder.set_color(ColorType::Rgb);
    encoder.set_depth(BitDepth::Eight);
    encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
    if !credit.is_empty() {
        encoder.add_itxt_chunk("Copyright".into(), credit.into())?;
    }
    Ok(encoder)
}

fn finish(encoder: Encoder<impl Write>, width: u32, height: u32, rgb: &[u8]) -> io::Result<()> {
    let (stride, height) = (3 * width as usize, height as usize);
    if rgb.len() != stride * height {
        return Err(io::Error::other(format!("{} bytes are not {width} by {height} pixels", rgb.len())));
    }
    let mut writer = encoder.write_header()?;
    let (black, mut line, mut counts) = (vec![0; stride], vec![0; stride + 1], Counts::new());
    let rows = |y: usize| {
        [y.checked_sub(1).map_or(&black[..], |above| &rgb[above * stride..][..stride]), &rgb[y * stride..][..stride]]
    };
    for y in (0..height).step_by(SAMPLED_ROWS) {
        filter(rows(y), &mut line);
        counts.add(&line);
    }
    let mut deflater = Deflater::new(&counts);
    for y in 0..height {
        filter(rows(y), &mut line);
        vectorized(
            #[inline(always)]
            || deflater.write(&line),
        );
        if deflater.waiting() >= CHUNK_BYTES {
            writer.write_chunk(chunk::IDAT, deflater.take())?;
        }
    }
    writer.write_chunk(chunk::IDAT, deflater.finish())?;
    Ok(writer.finish()?)
}

/// PNG's filter 4: each byte less whichever neighbour Paeth's rule expects it to be like.
fn filter([above, row]: [&[u8]; 2], line: &mut [u8]) {
    line[0] = 4;
    (0..3).for_each(|index| line[1 + index] = row[index].wrapping_sub(above[index]));
    vectorized(
        #[inline(always)]
        || {
            let neighbours = row.iter().zip(above[3..].iter().zip(above));
            for ((out, byte), (&left, (&up, &corner))) in line[4..].iter_mut().zip(&row[3..]).zip(neighbours) {
                let (off_left, off_up) = (up.abs_diff(corner), left.abs_diff(corner));
                let off_corner = if (up < corner) == (left < corner) { u8::MAX } else { off_left.abs_diff(off_up) };
                let (nearer, off) = if off_left <= off_up { (left, off_left) } else { (up, off_up) };
                *out = byte.wrapping_sub(if off <= off_corner { nearer } else { corner });
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_version_and_credit_read_back() {
        let rgb: Vec<u8> =
            (0..500 * 300 * 3_u32).map(|index| (index.wrapping_mul(index) >> (index / 20_000)) as u8).collect();
        let mut bytes = Vec::new();
        encode(&mut bytes, 500, 300, &rgb, "© 地図").unwrap();
        let mut reader = png::Decoder::new(io::Cursor::new(bytes)).read_info().unwrap();
        let mut read = vec![0; rgb.len()];
        reader.next_frame(&mut read).unwrap();
        assert_eq!(read, rgb);
        assert_eq!(reader.info().uncompressed_latin1_text[0].text, SOFTWARE);
        assert_eq!(reader.info().utf8_text[0].get_text().unwrap(), "© 地図");
    }
}
