//! Arithmetic on values over time.

use std::ops::{Add, Mul, Range, Sub};

/// The active span reaches this far past the first and last motion.
const MARGIN_SECS: f64 = 0.1;
/// Motion is what exceeds this share of the speed's own deviation.
const ACTIVE: f64 = 0.2;

/// Where each of the rising `wanted` times lies among the rising `times`: after which, and how far to the next.
pub(crate) fn places(times: &[f64], wanted: impl Iterator<Item = f64>) -> impl Iterator<Item = (usize, f64)> {
    let mut before = 0;
    wanted.map(move |time| {
        while before + 2 < times.len() && times[before + 1] <= time {
            before += 1;
        }
        (before, ((time - times[before]) / (times[before + 1] - times[before])).clamp(0.0, 1.0))
    })
}

/// So many places, evenly from the first of `len` values to the last.
pub(crate) fn stretched(len: usize, count: usize) -> impl Iterator<Item = (usize, f64)> {
    (0..count).map(move |step| {
        let at = (step * (len - 1)) as f64 / (count - 1).max(1) as f64;
        let before = (at as usize).min(len - 2);
        (before, at - before as f64)
    })
}

/// Central differences for each sample, one-sided at the ends.
pub(crate) fn gradient<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>>(values: &[T]) -> Vec<T> {
    let last = values.len() - 1;
    let slope = |at: usize| {
        (values[(at + 1).min(last)] - values[at.saturating_sub(1)]) * if at == 0 || at == last { 1.0 } else { 0.5 }
    };
    (0..=last).map(slope).collect()
}

pub(crate) fn mean_and_deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let len = values.len() as f64;
    let mean = values.clone().sum::<f64>() / len;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / len).sqrt())
}

/// The rows in which the hand writes; `None` if it never moves.
pub(crate) fn active_span(speeds: &[f64], rate_hz: f64) -> Option<Range<usize>> {
    let least = (ACTIVE * mean_and_deviation(speeds.iter().copied()).1).max(1e-9);
    let (first, last) = (speeds.iter().position(|&it| it > least)?, speeds.iter().rposition(|&it| it > least)?);
    let margin = (MARGIN_SECS * rate_hz).round() as usize;
    Some(first.saturating_sub(margin)..(last + margin).min(speeds.len()))
}
