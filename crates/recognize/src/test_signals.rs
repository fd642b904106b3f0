//! Signals that are known exactly, and readings off the inputs made of them.

use std::{f32::consts::TAU, ops::Range};

use handwave_recipe::{Analysis, Bands};
use handwave_signal::{Kind, Random, baseband::BASEBAND_RATE_HZ, clip::Clip, hz_per_mps};
use num_complex::Complex32;
use rand::{RngExt, SeedableRng};

pub const CARRIER_HZ: f64 = 19_000.0;

/// Three seconds of a carrier in faint noise, with the echo of one reflector that approaches at a steady speed.
pub fn moving(speed_mps: f32, secs: Range<f32>, carrier_hz: f64) -> Clip {
    let mut random = Random::seed_from_u64(1);
    let sample = |n: u32| {
        let now = n as f32 / BASEBAND_RATE_HZ as f32;
        let fade = ((now - secs.start).min(secs.end - now) / 0.05).clamp(0.0, 1.0);
        let noise = Complex32::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0));
        0.1 * (1.0 + Complex32::from_polar(0.03 * fade, TAU * speed_mps * hz_per_mps(carrier_hz) * now) + 1e-3 * noise)
    };
    Clip::Sonar { band: (0..3 * BASEBAND_RATE_HZ).map(sample).collect(), carrier_hz }
}

/// One second of faint noise, with one damped resonance in the middle.
pub fn ringing(pitch_hz: f32, sample_rate_hz: u32) -> Clip {
    let mut random = Random::seed_from_u64(2);
    let sample = |n: u32| {
        let since = (n as f32 / sample_rate_hz as f32 - 0.5).max(0.0);
        0.3 * (-30.0 * since).exp() * (TAU * pitch_hz * since).sin() + random.random_range(-1e-4..1e-4)
    };
    Clip::Scratch { samples: (0..sample_rate_hz).map(sample).collect(), sample_rate_hz }
}

/// The default sonar front end over one second, and the speed at the centre of each band.
pub fn sonar_bands() -> (Bands, Vec<f32>) {
    let front = Bands { span_secs: 1.0, ..Bands::usual(Kind::Sonar) };
    let Analysis::Sonar(sonar) = &front.analysis else { unreachable!() };
    let centres_mps = sonar.edges_mps()[1..=sonar.bands].to_vec();
    (front, centres_mps)
}

/// The band whose first channel is strongest over all frames.
pub fn loudest_band(input: &[f32], [_, bands, channels]: [usize; 3]) -> usize {
    let total = |band: usize| input[band * channels..].iter().step_by(bands * channels).sum::<f32>();
    (0..bands).max_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap()
}

/// The centre of mass in time of that band.
pub fn loudest_frame(input: &[f32], shape @ [_, bands, channels]: [usize; 3]) -> f32 {
    let levels = || input[loudest_band(input, shape) * channels..].iter().step_by(bands * channels);
    levels().enumerate().map(|(frame, level)| frame as f32 * level).sum::<f32>() / levels().sum::<f32>()
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
