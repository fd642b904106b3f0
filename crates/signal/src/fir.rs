//! Windows and finite impulse responses.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

/// A Kaiser-windowed sinc low-pass, as a function of time so that it can be sampled at any phase.
#[derive(Clone, Copy, Debug)]
pub struct LowPass {
    /// Cycles per sample.
    cutoff: f64,
    beta: f64,
    half_len: usize,
}

impl LowPass {
    /// Flat up to `pass_hz`, and `attenuation_db` (over 50) down from `stop_hz` on.
    pub fn new(sample_rate_hz: u32, pass_hz: f64, stop_hz: f64, attenuation_db: f64) -> Self {
        let rate = f64::from(sample_rate_hz);
        let order = (attenuation_db - 7.95) / (2.285 * TAU * (stop_hz - pass_hz) / rate);
        Self {
            cutoff: (pass_hz + stop_hz) / 2.0 / rate,
            beta: 0.1102 * (attenuation_db - 8.7),
            half_len: (order / 2.0).ceil() as usize,
        }
    }

    /// How far the response reaches either side of its centre, in samples.
    pub fn half_len(&self) -> usize {
        self.half_len
    }

    /// `2 * half_len + 1` taps that sum to 1, centred `late` of a sample after the middle one.
    pub fn taps(&self, late: f64) -> Vec<f64> {
        let half = self.half_len as f64;
        let tap = |n: usize| {
            let time = n as f64 - half - late;
            let angle = TAU * self.cutoff * time;
            let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
            sinc * bessel_i0(self.beta * (1.0 - (time / (half + 1.0)).powi(2)).sqrt())
        };
        let mut taps: Vec<f64> = (0..=2 * self.half_len).map(tap).collect();
        let sum: f64 = taps.iter().sum();
        taps.iter_mut().for_each(|tap| *tap /= sum);
        taps
    }

    /// The same shape moved up to `centre` cycles per sample, as a band-pass of gain 1.
    ///
    /// `phase` in radians turns the band: 0 only delays it, and a quarter turn gives its quadrature.
    pub fn band_pass(&self, centre: f64, phase: f64) -> Vec<f32> {
        let turn = |n: usize| (TAU * centre * (n as f64 - self.half_len as f64) + phase).cos();
        self.taps(0.0).iter().enumerate().map(|(n, tap)| (2.0 * tap * turn(n)) as f32).collect()
    }
}

fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term) = (1.0, 1.0);
    for k in 1..24 {
        term *= x * x / f64::from(4 * k * k);
        sum += term;
    }
    sum
}

/// A Hann window, symmetric about its middle and scaled to sum to 1.
pub fn hann(len: usize) -> Vec<f32> {
    let (step, first) = (Complex64::cis(TAU / len as f64), Complex64::cis(PI / len as f64));
    let turns = std::iter::successors(Some(first), |turn| Some(turn * step));
    turns.take(len).map(|turn| ((1.0 - turn.re) / len as f64) as f32).collect()
}
