//! Measures how two pictures differ, and draws where.

use rayon::prelude::*;
use serde::Serialize;

use super::Outcome;
use super::image::{Image, Pixels};
use super::tolerance::{NOISE_LEVELS, Tolerance, WINDOW_PX};

/// Half a window: the side of the cells that windows are summed from.
const CELL_PX: usize = WINDOW_PX / 2;

/// Differences are in levels out of 255, rounded up.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
pub struct Measures {
    pub differing_pixels: u64,
    pub max_difference: u8,
    /// `None` for equal pictures.
    pub psnr_db: Option<f64>,
    /// The most pixels in one window that differ by more than noise.
    pub worst_window: u32,
    /// How far each cell's mean colour moved, averaged over the picture. Brighter and darker parts do not cancel,
    /// and no pixel counts for more than noise, so a few strong ones add little.
    pub mean_shift: f64,
}

/// What a report shows of one comparison.
#[derive(Debug, Default)]
pub struct Pictures {
    pub expected: Option<Image>,
    pub actual: Option<Image>,
    /// Each pixel's largest difference in any channel, if there are two pictures of one size.
    differences: Vec<u8>,
}

impl Outcome {
    /// Compares two pictures, and keeps them.
    pub fn of_images(name: &str, mut expected: Image, mut actual: Image, tolerance: Tolerance) -> Self {
        let sizes = [&expected, &actual].map(|image| format!("{}x{}", image.width, image.height));
        if sizes[0] != sizes[1] {
            let message = format!("the sizes differ: expected {}, actual {}", sizes[0], sizes[1]);
            return Self::differs(name, message).showing(Some(expected), Some(actual));
        }
        let width = expected.width as usize;
        let (measures, differences) = loop {
            match (&expected.pixels, &actual.pixels) {
                (Pixels::Rgb(a), Pixels::Rgb(b)) => break measure::<_, 3, 1>(a, b, width),
                (Pixels::Deep(a), Pixels::Deep(b)) => break measure::<_, 4, 257>(a, b, width),
                _ => [&mut expected, &mut actual].into_iter().for_each(Image::deepen),
            }
        };
        Self {
            name: name.into(),
            same: tolerance.allows(&measures),
            message: if measures.differing_pixels == 0 { "same".into() } else { tolerance.describe(&measures) },
            measures: Some(measures),
            pictures: Some(Pictures { expected: Some(expected), actual: Some(actual), differences }),
        }
    }

    pub(super) fn showing(self, expected: Option<Image>, actual: Option<Image>) -> Self {
        Self { pictures: Some(Pictures { expected, actual, differences: Vec::new() }), ..self }
    }

    /// Lets go of the pictures if they match.
    #[must_use]
    pub fn lightened(self) -> Self {
        Self { pictures: self.pictures.filter(|_| !self.same), ..self }
    }
}

/// The sums over one row of cells.
#[derive(Default)]
struct Band {
    differing_pixels: u64,
    max_difference: u8,
    squares: u64,
    shifts: u64,
    /// For each cell, its pixels that differ by more than noise. Empty if the band is the same in both.
    strong: Vec<u32>,
}

/// A pixel has `N` values, and `LEVEL` is one 255th of their range.
fn measure<T, const N: usize, const LEVEL: u32>(expected: &[T], actual: &[T], width: usize) -> (Measures, Vec<u8>)
where
    T: Copy + Eq + Into<i32> + Sync,
{
    let (expected, actual) = (expected.as_chunks::<N>().0, actual.as_chunks::<N>().0);
    let mut differences = vec![0; expected.len()];
    let rows = expected.par_chunks(CELL_PX * width).zip(actual.par_chunks(CELL_PX * width));
    let bands: Vec<Band> = rows
        .zip(differences.par_chunks_mut(CELL_PX * width))
        .map(
            |((a, b), differences)| {
                if a == b { Band::default() } else { band::<T, N, LEVEL>(a, b, width, differences) }
            },
        )
        .collect();
    let sum = |of: fn(&Band) -> u64| bands.iter().map(of).sum::<u64>();
    let (values, level) = (3.0 * expected.len() as f64, f64::from(LEVEL));
    let mean_square = sum(|band| band.squares) as f64 / (values * level * level);
    let strong =
        |band: usize, cell: usize| bands.get(band).and_then(|band| band.strong.get(cell)).copied().unwrap_or(0);
    let window = |y: usize, x: usize| strong(y, x) + strong(y, x + 1) + strong(y + 1, x) + strong(y + 1, x + 1);
    let measures = Measures {
        differing_pixels: sum(|band| band.differing_pixels),
        max_difference: bands.iter().map(|band| band.max_difference).max().unwrap_or(0),
        psnr_db: (mean_square > 0.0).then(|| 10.0 * libm::log10(255.0 * 255.0 / mean_square)),
        worst_window: (0..bands.len())
            .flat_map(|y| (0..bands[y].strong.len()).map(move |x| window(y, x)))
            .max()
            .unwrap_or(0),
        mean_shift: sum(|band| band.shifts) as f64 / (values * level),
    };
    (measures, differences)
}

fn band<T, const N: usize, const LEVEL: u32>(a: &[[T; N]], b: &[[T; N]], width: usize, differences: &mut [u8]) -> Band
where
    T: Copy + Eq + Into<i32>,
{
    let mut band = Band { strong: vec![0; width.div_ceil(CELL_PX)], ..Band::default() };
    let noise = i32::from(NOISE_LEVELS) * LEVEL as i32;
    let mut shifts = vec![[0_i32; N]; band.strong.len()];
    for ((a, b), differences) in a.chunks(width).zip(b.chunks(width)).zip(differences.chunks_mut(width)) {
        for (x, (a, b)) in a.iter().zip(b).enumerate().filter(|(_, (a, b))| a != b) {
            let steps: [i32; N] = std::array::from_fn(|channel| b[channel].into() - a[channel].into());
            let difference = steps.iter().fold(0, |most, step| step.unsigned_abs().max(most)).div_ceil(LEVEL) as u8;
            differences[x] = difference;
            band.differing_pixels += 1;
            band.max_difference = band.max_difference.max(difference);
            band.squares += steps.iter().map(|step| u64::from(step.unsigned_abs()).pow(2)).sum::<u64>();
            band.strong[x / CELL_PX] += u32::from(difference > NOISE_LEVELS);
            shifts[x / CELL_PX].iter_mut().zip(steps).for_each(|(shift, step)| *shift += step.clamp(-noise, noise));
        }
    }
    band.shifts = shifts.as_flattened().iter().map(|shift| u64::from(shift.unsigned_abs())).sum();
    band
}

impl Pictures {
    pub(super) fn bytes(&self) -> usize {
        self.expected.iter().chain(&self.actual).map(Image::bytes).sum::<usize>() + self.differences.len()
    }

    /// A PNG of the expected picture in dim grey, with differences from blue (noise) through red to yellow.
    /// Where the sizes differ, all of it does.
    pub fn heat_map(&self) -> std::io::Result<Option<Vec<u8>>> {
        const GREYS: u8 = 16;
        let Some(image) = self.expected.as_ref().filter(|_| self.actual.is_some()) else { return Ok(None) };
        let shown;
        let rgb = match &image.pixels {
            Pixels::Rgb(rgb) => rgb,
            Pixels::Deep(_) => {
                shown = image.to_rgb();
                &shown
            }
        };
        // One byte a pixel is a third of the work to pack, and most of a failing run's time is this.
        let mut indices = vec![u8::MAX; rgb.len() / 3];
        let rows = indices.par_chunks_mut(1 << 16).zip(self.differences.par_chunks(1 << 16));
        rows.zip(rgb.as_chunks::<3>().0.par_chunks(1 << 16)).for_each(|((indices, differences), pixels)| {
            for ((index, &difference), [_, green, _]) in indices.iter_mut().zip(differences).zip(pixels) {
                *index = if difference == 0 { green / GREYS } else { difference.saturating_add(GREYS - 1) };
            }
        });
        let color = |index: u8| match index.checked_sub(GREYS - 1) {
            None | Some(0) => [16 + 5 * index; 3],
            Some(..=NOISE_LEVELS) => [60, 130, 255],
            Some(difference) => [255, difference.saturating_mul(3), 40],
        };
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, image.width, image.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette((0..=u8::MAX).flat_map(color).collect::<Vec<_>>());
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&indices).and_then(|()| writer.finish())?;
        Ok(Some(bytes))
    }
}
