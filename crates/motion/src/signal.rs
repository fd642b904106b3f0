//! A preprocessed signal.

use std::ops::Range;

use glam::{DQuat, DVec3};
use handwave_signal::{clip::Clip, stft::occasional_fft};
use num_complex::Complex32;

use crate::series::{gradient, mean_and_deviation, stretched};

pub const AXES: usize = 18;
/// The axes, three at a time.
pub const AXIS_NAMES: [&str; 6] =
    ["Position", "Velocity", "Acceleration", "Orientation", "Angular speed", "Angular acceleration"];
pub(crate) const RATE_HZ: f64 = 50.0;
const CUTOFF_HZ: usize = 10;

pub type Row = [f32; AXES];
/// Five fingers from the thumb on, each with five joints from its base on.
pub type Skeleton = [[[f32; 3]; 5]; 5];

/// It has at least two rows, and only finite values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal {
    pub times_ms: Vec<f32>,
    pub rows: Vec<Row>,
    /// For each row, if the sensor sees the hand and it was asked for.
    pub hand: Vec<Skeleton>,
}

/// Turns a position into right, up and toward the writer. A sensor that knows the hand's orientation has x pointing ahead.
pub fn facing(rows: &[Row]) -> fn(&[f32]) -> [f32; 3] {
    match rows.iter().any(|row| row[9..12] != [0.0; 3]) {
        true => |at| [-at[1], at[2], -at[0]],
        false => |at| [at[0], at[1], at[2]],
    }
}

/// The rotation of a frame that keeps `x`, and whose z is as near to `up` as that allows.
pub(crate) fn frame(x: DVec3, up: DVec3) -> DQuat {
    let x = x.normalize_or(DVec3::X);
    let y = up.cross(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
    DQuat::from_rotation_axes(x, y, x.cross(y))
}

impl Signal {
    /// From position, velocity, acceleration, orientation and angular speed.
    pub(crate) fn of(times_ms: Vec<f32>, parts: [&[DVec3]; 5]) -> Self {
        let turning = gradient(parts[4]);
        let row = |at: usize| {
            std::array::from_fn(|axis| parts.get(axis / 3).map_or(turning[at], |part| part[at])[axis % 3] as f32)
        };
        Self { rows: (0..times_ms.len()).map(row).collect(), times_ms, hand: Vec::new() }
    }

    /// Takes out everything over 10 Hz, for rows at 50 Hz.
    pub(crate) fn low_pass(&mut self) {
        let len = self.rows.len();
        let kept = (CUTOFF_HZ * len / RATE_HZ as usize).max(1);
        // Two axes go through each transform. FMKit keeps bin `-kept` and not its mirror, which is half of each.
        let pair = |pair: usize| self.rows.iter().map(move |row| Complex32::new(row[2 * pair], row[2 * pair + 1]));
        let mut pairs: Vec<Complex32> = (0..AXES / 2).flat_map(pair).collect();
        let fft = occasional_fft(len);
        fft.process(&mut pairs);
        for bins in pairs.chunks_exact_mut(len) {
            bins[kept + 1..len - kept].fill(Complex32::ZERO);
            [kept, len - kept].into_iter().for_each(|bin| bins[bin] *= 0.5);
            // Which makes the same transform lead back.
            bins[1..].reverse();
        }
        fft.process(&mut pairs);
        for (pair, values) in pairs.chunks_exact(len).enumerate() {
            for (row, value) in self.rows.iter_mut().zip(values) {
                (row[2 * pair], row[2 * pair + 1]) = (value.re / len as f32, value.im / len as f32);
            }
        }
    }

    /// Its time starts anew.
    pub(crate) fn cut(&mut self, span: Range<usize>) {
        self.times_ms = self.times_ms[span.clone()].iter().map(|ms| ms - self.times_ms[span.start]).collect();
        self.hand = self.hand.get(span.clone()).unwrap_or_default().into();
        self.rows = self.rows[span].into();
    }

    /// Gives each axis a mean of 0 and a deviation of 1. One that never changes becomes 0.
    pub fn z_scored(mut self) -> Self {
        for axis in 0..AXES {
            let (mean, deviation) = mean_and_deviation(self.rows.iter().map(|row| row[axis].into()));
            let gain = if deviation > 1e-6 * mean.abs() { deviation.recip() } else { 0.0 };
            self.rows.iter_mut().for_each(|row| row[axis] = ((f64::from(row[axis]) - mean) * gain) as f32);
        }
        self
    }

    pub fn resized(&self, len: usize) -> Self {
        let blend = |a: f32, b: f32, share: f64| a + (b - a) * share as f32;
        let row = |(at, share): (usize, f64)| {
            let row: Row = std::array::from_fn(|axis| blend(self.rows[at][axis], self.rows[at + 1][axis], share));
            (blend(self.times_ms[at], self.times_ms[at + 1], share), row)
        };
        let (times_ms, rows) = stretched(self.rows.len(), len).map(row).unzip();
        Self { times_ms, rows, hand: Vec::new() }
    }

    pub fn secs(&self) -> f32 {
        (self.times_ms[self.times_ms.len() - 1] - self.times_ms[0]) / 1000.0
    }

    /// The rows of a clip, evenly over its time.
    pub fn even(rows: &[Row], secs: f32) -> Self {
        let times_ms = (0..rows.len()).map(|row| 1000.0 * secs * row as f32 / (rows.len() - 1) as f32).collect();
        Self { times_ms, rows: rows.into(), hand: Vec::new() }
    }

    pub fn into_clip(self) -> Clip {
        Clip::Handwriting { secs: self.secs(), rows: self.rows }
    }

    /// As a file holds it.
    pub fn table(&self) -> Vec<f32> {
        self.times_ms.iter().zip(&self.rows).flat_map(|(ms, row)| std::iter::once(ms).chain(row)).copied().collect()
    }
}
