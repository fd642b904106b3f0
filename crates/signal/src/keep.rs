//! What is kept of a sonar take, and how it is made audible.

use std::f64::consts::TAU;

use num_complex::Complex32;

use crate::{
    SignalError,
    baseband::{BASEBAND_RATE_HZ, Baseband, check_carrier},
    echo::Echo,
    fir::LowPass,
    lanes::{dot, widest},
};

/// The pitch at which a still hand would be heard. Toward the device is higher, hertz for hertz.
pub const AUDIBLE_HZ: f64 = 700.0;

/// Keeps 1 kHz either side of the carrier, and is over 100 dB down from 2 kHz on, so that no
/// intelligible talk is left.
///
/// The result is 7 ms shorter: padding would smear the speech at both ends into the band.
pub fn only_sonar(samples: &[f32], sample_rate_hz: u32, carrier_hz: f64) -> Result<Vec<f32>, SignalError> {
    check_carrier(sample_rate_hz, carrier_hz)?;
    let taps =
        LowPass::new(sample_rate_hz, 1000.0, 2000.0, 110.0).band_pass(carrier_hz / f64::from(sample_rate_hz), 0.0);
    let mut kept = vec![0.0; samples.windows(taps.len()).len()];
    widest(
        #[inline(always)]
        || {
            for (kept, window) in kept.iter_mut().zip(samples.windows(taps.len())) {
                *kept = dot(window, &taps);
            }
        },
    );
    Ok(kept)
}

/// The echo without its carrier, moved down to [`AUDIBLE_HZ`] and brought to a comfortable level.
pub fn audible(samples: &[f32], sample_rate_hz: u32, carrier_hz: f64) -> Result<Vec<f32>, SignalError> {
    Ok(audible_baseband(&Baseband::of(samples, sample_rate_hz, carrier_hz)?, sample_rate_hz))
}

/// The same from a baseband, at any rate.
pub fn audible_baseband(band: &[Complex32], sample_rate_hz: u32) -> Vec<f32> {
    let mut remover = Echo::new(6.0);
    let echo: Vec<Complex32> =
        band.iter().filter_map(|&sample| remover.step(sample)).map(|sample| sample.echo).collect();
    // A clip without motion stays quiet, since its noise is not raised past a typical echo's level.
    let peak = |signal: &[Complex32]| signal.iter().map(|sample| sample.norm()).fold(1e-9, f32::max);
    let gain = 0.4 / peak(&echo).max(0.03 * peak(band));
    let step = f64::from(BASEBAND_RATE_HZ) / f64::from(sample_rate_hz);
    let sample = |n: usize| {
        let turn = (AUDIBLE_HZ * n as f64 / f64::from(sample_rate_hz)).fract();
        gain * (interpolate(&echo, n as f64 * step) * Complex32::cis((TAU * turn) as f32)).re
    };
    (0..(echo.len() as f64 / step) as usize).map(sample).collect()
}

/// A baseband at a position from 0 on (Catmull-Rom), holding its last value beyond the end.
#[inline]
pub fn interpolate(band: &[Complex32], position: f64) -> Complex32 {
    let (whole, t) = (position as usize, (position - (position as usize) as f64) as f32);
    let [a, b, c, d] = match band.get(whole.wrapping_sub(1)..).and_then(<[_]>::first_chunk) {
        Some(&four) => four,
        None => [0, 1, 2, 3].map(|offset| band[(whole + offset).saturating_sub(1).min(band.len() - 1)]),
    };
    b + ((c - a) + ((a * 2.0 - b * 5.0 + c * 4.0 - d) + ((b - c) * 3.0 + d - a) * t) * t) * (0.5 * t)
}
