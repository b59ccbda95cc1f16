//! PNG encoding, with the version and the data's credit in the metadata.

use std::io::{self, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Encoder, Filter};

use super::file;
use crate::error::Result;

/// The value of a picture's `Software` key.
pub const SOFTWARE: &str = concat!("facett ", env!("CARGO_PKG_VERSION"));

/// Writes three bytes a pixel, in rows from the top, whole or not at all. `credit` may be empty.
pub fn write(path: &Path, width: u32, height: u32, rgb: &[u8], credit: &str) -> Result<()> {
    file::write_with(path, |out| encode(out, width, height, rgb, credit))
}

/// As [`write`], to any sink.
pub fn encode(out: impl Write, width: u32, height: u32, rgb: &[u8], credit: &str) -> io::Result<()> {
    let mut encoder = Encoder::new(out, width, height);
    encoder.set_color(ColorType::Rgb);
    encoder.set_depth(BitDepth::Eight);
    // The crate's default takes twenty times as long: longer than the picture took to draw.
    encoder.set_compression(Compression::Fast);
    encoder.set_filter(Filter::Paeth);
    encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
    if !credit.is_empty() {
        encoder.add_itxt_chunk("Copyright".into(), credit.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    Ok(writer.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_version_and_credit_read_back() {
        let rgb: Vec<u8> = (0..5 * 3 * 3).map(|index| index * 5).collect();
        let mut bytes = Vec::new();
        encode(&mut bytes, 5, 3, &rgb, "© 地図").unwrap();
        let mut reader = png::Decoder::new(io::Cursor::new(bytes)).read_info().unwrap();
        let mut read = vec![0; rgb.len()];
        reader.next_frame(&mut read).unwrap();
        assert_eq!(read, rgb);
        assert_eq!(reader.info().uncompressed_latin1_text[0].text, SOFTWARE);
        assert_eq!(reader.info().utf8_text[0].get_text().unwrap(), "© 地図");
    }
}
