//! Finds the sample of a triangle that is furthest from its plane. This is where the mesher spends its time.

use glam::Vec2;

use super::delaunay::{Point, vector};
use crate::lanes::{Host, MAX_LANES};

/// More than rounding, and less than the closest that an edge in a block can pass a sample without touching it.
const NEARLY_ZERO: f32 = 1e-3;

#[derive(Clone, Copy, Default)]
pub struct Worst {
    pub error_m: f32,
    pub at: Point,
}

/// A block's heights, as the bits of floats.
pub struct Heights {
    words: Vec<u32>,
    width: u32,
}

impl Heights {
    pub fn new(heights: &[f32], width: u32) -> Self {
        // Whole lanes are read past the end of a row.
        Self { words: [bytemuck::cast_slice(heights), &[0; MAX_LANES]].concat(), width }
    }

    pub fn at(&self, [x, y]: Point) -> f32 {
        f32::from_bits(self.words[y as usize * self.width as usize + x as usize])
    }

    /// Among equals it is the first in reading order, whatever the number of lanes.
    #[inline(always)]
    pub fn worst_in<L: Host>(&self, l: L, corners: [Point; 3]) -> Worst {
        let [top, middle, bottom] = by_row(corners);
        let (to_middle, to_bottom) =
            ((vector(middle) - vector(top)).as_vec2(), (vector(bottom) - vector(top)).as_vec2());
        let twice_area = to_middle.perp_dot(to_bottom);
        // By Pick's theorem the smallest triangles hold no sample but their corners.
        if twice_area.abs() == 1.0 {
            return Worst::default();
        }
        // Heights count from the top corner, and the plane from the long edge: this keeps rounding small in slivers.
        let base_m = self.at(top);
        let (rise_middle, rise_bottom) = (self.at(middle) - base_m, self.at(bottom) - base_m);
        let slope = (rise_middle * to_bottom.y - rise_bottom * to_middle.y) / twice_area;
        let (long, upper, lower) = (slant(to_bottom), slant(to_middle), slant(to_bottom - to_middle));
        let (rows, top_index) = (to_bottom.y as usize + 1, top[1] as u32 * self.width + top[0] as u32);

        let (mut errors_m, mut indices) = (l.f(0.0), l.u(0));
        let (mut starts, mut counts, mut planes_m) = ([0; MAX_LANES], [0; MAX_LANES], [0; MAX_LANES]);
        for first_row in (0..rows).step_by(L::LEN) {
            // First a lane for each row, to find its span of samples.
            let down = (l.lane_numbers() + first_row as u32).float();
            let (long_x, past_middle) = (down * long, down - to_middle.y);
            let short_x = past_middle * past_middle.lt(0.0).select(upper, lower) + to_middle.x;
            let start = (long_x.min(short_x) + (1.0 - NEARLY_ZERO)).floor();
            let end = (long_x.max(short_x) + (1.0 + NEARLY_ZERO)).floor();
            let across = start * to_bottom.y - down * to_bottom.x;
            l.write((down * self.width as f32 + start).truncate() + top_index, &mut starts);
            l.write((end - start).truncate(), &mut counts);
            l.write(((down * rise_bottom + across * slope) / to_bottom.y).bits(), &mut planes_m);
            for row in 0..L::LEN.min(rows - first_row) {
                let mut done = 0;
                loop {
                    let along = l.lane_numbers() + done;
                    let height_m = l.read(&self.words[(starts[row] + done) as usize..]).reinterpret() - base_m;
                    let error_m = (height_m - (along.float() * slope + f32::from_bits(planes_m[row]))).abs();
                    let error_m = along.float().lt(l.u(counts[row]).float()).select(error_m, 0.0);
                    indices = error_m.gt(errors_m).select_word(along + starts[row], indices);
                    errors_m = errors_m.max(error_m);
                    done += L::LEN as u32;
                    if done >= counts[row] {
                        break;
                    }
                }
            }
        }
        let mut words = [0; MAX_LANES];
        l.write(errors_m.bits(), &mut words);
        let most = words[..L::LEN].iter().copied().fold(0, u32::max);
        l.write(errors_m.bits().equals(most).select_word(indices, u32::MAX), &mut words);
        let index = words[..L::LEN].iter().copied().fold(u32::MAX, u32::min);
        Worst { error_m: f32::from_bits(most), at: [(index % self.width) as i16, (index / self.width) as i16] }
    }
}

/// Columns for each row. A level edge has only its one row, so any number will do.
#[inline(always)]
fn slant(edge: Vec2) -> f32 {
    edge.x / edge.y.max(1.0)
}

#[inline(always)]
fn by_row([a, b, c]: [Point; 3]) -> [Point; 3] {
    let (key, point) = (|[x, y]: Point| i32::from(y) << 16 | i32::from(x), |key: i32| [key as i16, (key >> 16) as i16]);
    let (low, high, c) = (key(a).min(key(b)), key(a).max(key(b)), key(c));
    [point(low.min(c)), point(c.max(low).min(high)), point(high.max(c))]
}
