//! Fills voids (NaN) from their rim with a membrane: Laplace's equation, solved from coarse to fine.

/// Relaxation steps to spend on each level, which small voids turn into many rounds and vast ones into few.
const STEPS_PER_LEVEL: usize = 400_000;
const OVER_RELAXATION: f32 = 1.5;

/// Fills every void, with 0 m if there is nothing else.
///
/// Each edge is filled first and from itself alone, so that tiles which repeat an edge agree on it.
pub fn fill(heights: &mut [f32], width: usize) {
    let height = heights.len() / width;
    let edges = [(0, 1, width), ((height - 1) * width, 1, width), (0, width, height), (width - 1, width, height)];
    for (start, stride, count) in edges {
        let mut edge: Vec<f32> = heights[start..].iter().step_by(stride).take(count).copied().collect();
        fill_line(&mut edge);
        heights[start..].iter_mut().step_by(stride).zip(edge).for_each(|(to, from)| *to = from);
    }
    fill_membrane(heights, width);
}

/// How many samples each void lies from the nearest measured one, up to 255; 0 where there is no void.
pub fn depths(heights: &[f32], width: usize) -> Vec<u8> {
    let mut depths: Vec<u8> = heights.iter().map(|height| if height.is_nan() { u8::MAX } else { 0 }).collect();
    let voids = positions(heights, width);
    let height = heights.len() / width;
    for &(x, y) in voids.iter().chain(voids.iter().rev()) {
        let (at, around) = neighbours(x, y, width, height);
        depths[at] = around.iter().fold(depths[at], |depth, &other| depth.min(depths[other].saturating_add(1)));
    }
    depths
}

/// Straight between known values, and level beyond the outermost.
fn fill_line(line: &mut [f32]) {
    let mut previous: Option<(usize, f32)> = None;
    for index in 0..line.len() {
        let value = line[index];
        if value.is_nan() {
            continue;
        }
        match previous.replace((index, value)) {
            None => line[..index].fill(value),
            Some((start, from)) => (start + 1..index)
                .for_each(|at| line[at] = from + (value - from) * ((at - start) as f32 / (index - start) as f32)),
        }
    }
    if let Some((last, value)) = previous {
        line[last..].fill(value);
    }
}

fn fill_membrane(heights: &mut [f32], width: usize) {
    let voids = positions(heights, width);
    if voids.is_empty() || heights.len() == 1 {
        return voids.iter().for_each(|_| heights[0] = 0.0);
    }
    let height = heights.len() / width;
    let (half_width, half_height) = (width.div_ceil(2), height.div_ceil(2));
    let mut half = halved(heights, width);
    fill_membrane(&mut half, half_width);
    for &(x, y) in &voids {
        // A sample lies a quarter of the way from its own coarse sample to the next.
        let pair =
            |at: u32, count: usize| [at as usize / 2, ((at.max(1) - 1 + at % 2 * 2) as usize / 2).min(count - 1)];
        let [own_x, next_x] = pair(x, half_width);
        let [own, next] = pair(y, half_height)
            .map(|row| 0.75 * half[row * half_width + own_x] + 0.25 * half[row * half_width + next_x]);
        heights[y as usize * width + x as usize] = 0.75 * own + 0.25 * next;
    }
    for rounds_left in (0..(STEPS_PER_LEVEL / voids.len()).clamp(3, 200)).rev() {
        // Plain rounds at the end smooth the ripple that over-relaxation leaves.
        let pace = if rounds_left < 3 { 1.0 } else { OVER_RELAXATION };
        for &(x, y) in &voids {
            let (at, [west, east, north, south]) = neighbours(x, y, width, height);
            let mean = (heights[north] + heights[south] + heights[east] + heights[west]) * 0.25;
            heights[at] += (mean - heights[at]) * pace;
        }
    }
}

/// The mean of what is known in each square of four, or NaN.
fn halved(heights: &[f32], width: usize) -> Vec<f32> {
    let mut half = Vec::with_capacity(heights.len() / 4 + width);
    let known = |value: f32| if value.is_nan() { [0.0, 0.0] } else { [value, 1.0] };
    let mean = |square: [f32; 4]| {
        let [a, b, c, d] = square.map(known);
        (a[0] + b[0] + c[0] + d[0]) / (a[1] + b[1] + c[1] + d[1])
    };
    for rows in heights.chunks(2 * width) {
        let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
        half.extend(upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(|(&[a, b], &[c, d])| mean([a, b, c, d])));
        if width % 2 == 1 {
            half.push(mean([upper[width - 1], lower[width - 1], f32::NAN, f32::NAN]));
        }
    }
    half
}

fn positions(heights: &[f32], width: usize) -> Vec<(u32, u32)> {
    // Most rows have no void, and this test for one vectorises.
    let has_void = |row: &[f32]| row.iter().fold(false, |found, height| found | height.is_nan());
    let rows = heights.chunks(width).zip(0..).filter(|(row, _)| has_void(row));
    rows.flat_map(|(row, y)| row.iter().zip(0..).filter(|(height, _)| height.is_nan()).map(move |(_, x)| (x, y)))
        .collect()
}

/// A sample's index, and those to its west, east, north and south. At the border it stands in for them itself.
fn neighbours(x: u32, y: u32, width: usize, height: usize) -> (usize, [usize; 4]) {
    let (x, y) = (x as usize, y as usize);
    let at = y * width + x;
    let (west, east) = (at - usize::from(x > 0), at + usize::from(x + 1 < width));
    (at, [west, east, at - width * usize::from(y > 0), at + width * usize::from(y + 1 < height)])
}
