//! Smooth curves through values, and filters that smooth a run of them.

use std::ops::{Add, Mul, Sub};

use crate::geo::wrap_deg;

/// Numbers and vectors.
pub trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> {}
impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>> Linear for T {}

pub fn mix<T: Linear>(from: T, to: T, share: f64) -> T {
    if share >= 1.0 { to } else { from + (to - from) * share }
}

/// From 0 to 1, starting and ending at rest.
pub fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A cubic Hermite spline through at least one value, at knots that rise strictly.
#[derive(Debug, Clone)]
pub struct Spline<T> {
    knots: Vec<f64>,
    values: Vec<T>,
    slopes: Vec<T>,
}

impl<T: Linear> Spline<T> {
    /// Catmull and Rom's: it swings wide to keep its speed.
    pub fn round(knots: Vec<f64>, values: Vec<T>) -> Self {
        let slope = |index: usize| {
            let (before, after) = (index.saturating_sub(1), (index + 1).min(knots.len() - 1));
            (values[after] - values[before]) * if before == after { 0.0 } else { 1.0 / (knots[after] - knots[before]) }
        };
        Self { slopes: (0..knots.len()).map(slope).collect(), knots, values }
    }

    /// As [`Spline::round`], with even knots from 0 to 1.
    pub fn even(values: Vec<T>) -> Self {
        Self::round(shares(values.len()).collect(), values)
    }

    /// Makes it start and end at rest.
    pub fn resting(mut self) -> Self {
        for end in [0, self.slopes.len() - 1] {
            self.slopes[end] = self.slopes[end] * 0.0;
        }
        self
    }

    pub fn at(&self, knot: f64) -> T {
        let after = self.knots.partition_point(|&other| other <= knot);
        if after == 0 || after == self.knots.len() {
            return self.values[after.saturating_sub(1)];
        }
        let before = after - 1;
        let span = self.knots[after] - self.knots[before];
        let (t, rise) = ((knot - self.knots[before]) / span, self.values[after] - self.values[before]);
        let bend = self.slopes[before] * (1.0 - t) - self.slopes[after] * t;
        self.values[before] + rise * smoothstep(t) + bend * (span * t * (1.0 - t))
    }
}

impl Spline<f64> {
    /// Never overshoots a value: slopes are limited as in Fritsch and Carlson (1980).
    pub fn monotone(knots: Vec<f64>, values: Vec<f64>) -> Self {
        let mut spline = Self::round(knots, values);
        let grade =
            |leg: usize| (spline.values[leg + 1] - spline.values[leg]) / (spline.knots[leg + 1] - spline.knots[leg]);
        for index in 1..spline.knots.len().saturating_sub(1) {
            let (before, after) = (grade(index - 1), grade(index));
            spline.slopes[index] = if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 };
        }
        spline
    }
}

/// `count` even shares from 0 to 1.
pub fn shares(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| index as f64 / (count - 1).max(1) as f64)
}

/// The running totals of the lengths between points, from 0.
pub fn running_lengths<T: Copy>(points: &[T], length: impl Fn(T, T) -> f64) -> Vec<f64> {
    let mut totals = vec![0.0];
    points.windows(2).for_each(|pair| totals.push(totals[totals.len() - 1] + length(pair[0], pair[1])));
    totals
}

/// `count` points at even distances along a line of two points or more, each with the index of the point before it.
pub fn resample<T: Linear>(points: &[T], lengths: &[f64], count: usize) -> impl Iterator<Item = (T, usize)> {
    shares(count).map(move |share| {
        let along = share * lengths[lengths.len() - 1];
        let leg = lengths.partition_point(|&length| length <= along).clamp(1, points.len() - 1) - 1;
        let span = lengths[leg + 1] - lengths[leg];
        (mix(points[leg], points[leg + 1], if span > 0.0 { (along - lengths[leg]) / span } else { 1.0 }), leg)
    })
}

/// Angles with whole turns added, so that each is the short way from the one before.
pub fn unwound(angles_deg: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut unwound: Vec<f64> = Vec::new();
    for angle_deg in angles_deg {
        unwound.push(unwound.last().map_or(angle_deg, |last| last + wrap_deg(angle_deg - last)));
    }
    unwound
}

/// Three box filters, each `reach` to either side. The run is mirrored through its ends, which therefore stay put.
pub fn blur<T: Linear>(values: &[T], reach: usize) -> Vec<T> {
    let last = values.len() - 1;
    let reach = reach.min(last / 3);
    let before = (1..=3 * reach).rev().map(|index| values[0] * 2.0 - values[index]);
    let after = (1..=3 * reach).map(|index| values[last] * 2.0 - values[last - index]);
    let mut blurred = boxed(before.chain(values.iter().copied()).chain(after).collect(), reach);
    (blurred[0], blurred[last]) = (values[0], values[last]);
    blurred
}

/// A smooth run that is nowhere below `values`, and starts to rise `6 × reach` ahead of a peak.
pub fn envelope(values: &[f64], reach: usize) -> Vec<f64> {
    let highest = |padded: usize| {
        let near = &values[padded.saturating_sub(6 * reach)..(padded + 1).min(values.len())];
        near.iter().copied().fold(f64::MIN, f64::max)
    };
    boxed((0..values.len() + 6 * reach).map(highest).collect(), reach)
}

/// Shortens the run by `3 × reach` at each end.
fn boxed<T: Linear>(mut values: Vec<T>, reach: usize) -> Vec<T> {
    let width = 2 * reach + 1;
    for _ in 0..3 {
        // Sums are taken about the first value, so that a level run stays exactly level.
        let first = values[0];
        let mut sums = vec![first * 0.0];
        values.iter().for_each(|&value| sums.push(sums[sums.len() - 1] + (value - first)));
        values = sums.windows(width + 1).map(|run| first + (run[width] - run[0]) * (1.0 / width as f64)).collect();
    }
    values
}

/// The values of a string pulled taut over these, which stand at even distances.
pub fn taut(values: &[f64]) -> Vec<f64> {
    let between =
        |from: usize, to: usize, at: usize| mix(values[from], values[to], (at - from) as f64 / (to - from) as f64);
    let mut pegs: Vec<usize> = Vec::new();
    for next in 0..values.len() {
        while matches!(pegs[..], [.., from, peg] if values[peg] <= between(from, next, peg)) {
            pegs.pop();
        }
        pegs.push(next);
    }
    let spans = pegs.windows(2).flat_map(|span| (span[0]..span[1]).map(move |at| between(span[0], span[1], at)));
    spans.chain(values.last().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_monotone_spline_meets_its_values_and_stays_between_them() {
        let spline = Spline::monotone(vec![0.0, 0.1, 0.9, 1.0], vec![0.0, 10.0, 10.5, 0.0]);
        assert_eq!([0.0, 0.1, 0.9, 1.0].map(|knot| spline.at(knot)), [0.0, 10.0, 10.5, 0.0]);
        assert!(shares(1000).all(|knot| (0.0..=10.5).contains(&spline.at(knot))));
    }

    #[test]
    fn filters_keep_a_ramp_cover_a_spike_and_span_a_dip() {
        let ramp: Vec<f64> = (0..50).map(f64::from).collect();
        assert!(blur(&ramp, 7).iter().zip(&ramp).all(|(a, b)| (a - b).abs() < 1e-9));
        for peak in [0, 20, 49] {
            let spike: Vec<f64> = (0..50).map(|index| if index == peak { 9.0 } else { 0.0 }).collect();
            let cover = envelope(&spike, 3);
            assert!(cover.len() == 50 && cover[peak] > 9.0 - 1e-9);
            assert!(cover.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1.1));
        }
        assert_eq!(taut(&[0.0, 0.0, 4.0, 1.0, 2.0, 0.0]), [0.0, 2.0, 4.0, 3.0, 2.0, 0.0]);
    }
}
