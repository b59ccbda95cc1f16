//! The data's credit, set once as a small plate of text and stamped into the corner of each picture.

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont, point};

/// The height of a line, as a share of the picture's shorter side, and the least that can be read.
const LINE_SHARE: f32 = 1.0 / 64.0;
const MIN_LINE_PX: f32 = 11.0;
/// How much of the picture shows through the plate, out of 255. White text reads on it over snow.
const PLATE_LIGHT: u32 = 115;

pub struct Credit {
    picture_width: usize,
    width: usize,
    /// How much of each of the plate's pixels is ink, in rows from the top.
    ink: Vec<u8>,
}

impl Credit {
    /// `None` if there is no text, or it would cover a third of the picture's height.
    pub fn new(text: &str, picture_width: u32, picture_height: u32) -> Option<Self> {
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).ok()?;
        let line_px = (picture_width.min(picture_height) as f32 * LINE_SHARE).max(MIN_LINE_PX).round();
        let (font, margin_px) = (font.as_scaled(line_px), (line_px / 3.0).round());
        let lines = wrapped(text, |line| width_px(&font, line) + 2.0 * margin_px <= picture_width as f32);
        let width =
            (lines.iter().map(|line| width_px(&font, line)).reduce(f32::max)? + 2.0 * margin_px).ceil() as usize;
        let height = (lines.len() as f32 * line_px + margin_px) as usize;
        if width > picture_width as usize || 3 * height > picture_height as usize {
            return None;
        }
        let mut ink = vec![0; width * height];
        for (row, line) in lines.iter().enumerate() {
            let baseline_px = (margin_px / 2.0 + row as f32 * line_px + font.ascent()).round();
            let mut pen = point(width as f32 - margin_px - width_px(&font, line), baseline_px);
            for id in line.chars().map(|letter| font.glyph_id(letter)) {
                if let Some(outline) = font.outline_glyph(id.with_scale_and_position(line_px, pen)) {
                    let corner = outline.px_bounds().min;
                    outline.draw(|x, y, cover| {
                        let (x, y) = ((corner.x + x as f32) as usize, (corner.y + y as f32) as usize);
                        if x < width && y < height {
                            // The root makes up for blending in sRGB, which thins light strokes on a dark ground.
                            ink[y * width + x] = ink[y * width + x].max((cover.abs().sqrt() * 255.0) as u8);
                        }
                    });
                }
                pen.x += font.h_advance(id);
            }
        }
        Some(Self { picture_width: picture_width as usize, width, ink })
    }

    /// Draws it at the bottom right of a picture of the size that it was made for.
    pub fn stamp(&self, rgb: &mut [u8]) {
        for (row, ink) in rgb.rchunks_exact_mut(3 * self.picture_width).zip(self.ink.rchunks_exact(self.width)) {
            for (pixel, &ink) in row.rchunks_exact_mut(3).zip(ink.iter().rev()) {
                for channel in pixel {
                    let plate = u32::from(*channel) * PLATE_LIGHT / 255;
                    *channel = (plate + (255 - plate) * u32::from(ink) / 255) as u8;
                }
            }
        }
    }
}

fn width_px(font: &PxScaleFont<&FontRef>, line: &str) -> f32 {
    line.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
}

fn wrapped(text: &str, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| fits(&format!("{line} {word}"))) {
            Some(line) => *line = format!("{line} {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_credit_stays_in_its_corner_and_stands_out_from_black_and_white() {
        for (width, height, shade) in [(320, 180, 0), (1920, 1080, 255), (120, 400, 255)] {
            let mut rgb = vec![shade; (width * height * 3) as usize];
            Credit::new("© OpenStreetMap contributors", width, height).unwrap().stamp(&mut rgb);
            let (top, bottom) = rgb.split_at(rgb.len() / 10 * 9);
            assert!(top.iter().all(|&value| value == shade));
            let corner = bottom.chunks(width as usize * 3).rev().take(12).flat_map(|row| &row[row.len() - 150..]);
            assert!(corner.clone().max().unwrap() - corner.min().unwrap() > 110);
        }
    }

    #[test]
    fn there_is_none_for_no_text_or_no_room() {
        assert!(Credit::new("", 640, 360).is_none() && Credit::new("© OpenStreetMap contributors", 32, 18).is_none());
    }
}
