//! Finds the sea in a DEM: wide stretches of exactly 0 m, with every inlet that joins them.

/// The side of the square of zeros that tells a sea from low land that happens to round to 0 m.
const OPEN_WATER_M: f64 = 400.0;
const FEWEST_SAMPLES: usize = 4;

/// 255 for sea and 0 for land, or `None` if there is no sea.
pub fn find(heights: &[f32], width: usize, spacing_m: f64) -> Option<Vec<u8>> {
    let height = heights.len() / width;
    let side = ((OPEN_WATER_M / spacing_m).ceil() as usize).max(FEWEST_SAMPLES);
    let mut sea: Option<Vec<u8>> = None;
    for (x, y) in (0..height / side).flat_map(|y| (0..width / side).map(move |x| (x * side, y * side))) {
        let is_known = sea.as_ref().is_some_and(|sea| sea[y * width + x] != 0);
        if !is_known && (y..y + side).all(|row| heights[row * width + x..][..side].iter().all(|&height| height == 0.0))
        {
            flood(heights, sea.get_or_insert_with(|| vec![0; heights.len()]), width, (x, y));
        }
    }
    sea
}

/// Marks the zeros that a seed reaches, a run of one row at a time.
fn flood(heights: &[f32], sea: &mut [u8], width: usize, seed: (usize, usize)) {
    let mut seeds = vec![seed];
    while let Some((x, y)) = seeds.pop() {
        if sea[y * width + x] != 0 {
            continue;
        }
        let row = &heights[y * width..][..width];
        let start = row[..x].iter().rposition(|&height| height != 0.0).map_or(0, |shore| shore + 1);
        let end = row[x..].iter().position(|&height| height != 0.0).map_or(width, |shore| x + shore);
        sea[y * width..][start..end].fill(u8::MAX);
        for next in [y.wrapping_sub(1), y + 1].into_iter().filter(|&next| next < heights.len() / width) {
            let mut in_run = false;
            for (x, &height) in (start..end).zip(&heights[next * width + start..]) {
                if height == 0.0 && !in_run {
                    seeds.push((x, next));
                }
                in_run = height == 0.0;
            }
        }
    }
}
