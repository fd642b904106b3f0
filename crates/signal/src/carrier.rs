//! Finds the sonar tone in a recording that does not state it.

use std::cell::Cell;

use crate::{MIN_SONAR_RATE_HZ, SignalError, baseband::PASS_HZ, check_rate, power_to_db, quantile, stft::Density};

/// Tones are looked for from here up to 24 kHz. Published methods go as low as 16 kHz.
const LOWEST_HZ: f32 = 14_500.0;
const HIGHEST_HZ: f32 = 24_000.0;
/// A line weaker than this, over the noise within ±500 Hz, is a whine in the room and no carrier.
const LEAST_MARGIN_DB: f32 = 15.0;
/// A carrier holds at least this share of the power above 4 kHz. Talk and rumble lie mostly below.
const LEAST_SHARE: f64 = 0.02;
const FRAME_RATE_HZ: u32 = 12;
/// A tone is steady, so after the first second one frame stands for this many.
const SPARSE: u32 = 3;

/// Averages a recording's spectrum as it streams by, and then names its tone.
pub struct CarrierFinder {
    density: Density,
    sum: Vec<f64>,
    frames: Cell<u32>,
    sample_rate_hz: u32,
}

impl CarrierFinder {
    pub fn new(sample_rate_hz: u32) -> Result<Self, SignalError> {
        check_rate(sample_rate_hz)?;
        let window_len = (sample_rate_hz.div_ceil(FRAME_RATE_HZ) as usize).next_power_of_two();
        let density = Density::new(sample_rate_hz, window_len, FRAME_RATE_HZ);
        Ok(Self { sum: vec![0.0; density.bins()], frames: Cell::default(), density, sample_rate_hz })
    }

    /// Takes a block of any length. Does not allocate.
    pub fn push(&mut self, samples: &[f32]) {
        if self.sample_rate_hz >= MIN_SONAR_RATE_HZ {
            let weight = || match self.frames.get() {
                ..=FRAME_RATE_HZ => 1,
                frame if frame.is_multiple_of(SPARSE) => SPARSE,
                _ => 0,
            };
            let is_wanted = || {
                self.frames.update(|frames| frames.wrapping_add(1));
                weight() > 0
            };
            self.density.push_some(samples, is_wanted, |frame, _| {
                let weight = f64::from(weight());
                self.sum.iter_mut().zip(frame).for_each(|(sum, &bin)| *sum += weight * f64::from(bin));
            });
        }
    }

    /// The strongest tone so far, to a fraction of a hertz, with its power.
    pub fn tone(&self) -> Option<Tone> {
        let bin_hz = self.density.bin_hz();
        let bin = |hz: f32| (hz / bin_hz) as usize;
        let highest = bin(HIGHEST_HZ.min(self.sample_rate_hz as f32 / 2.0 - PASS_HZ as f32 - bin_hz));
        let peak = (bin(LOWEST_HZ)..highest).max_by(|&a, &b| self.sum[a].total_cmp(&self.sum[b]))?;
        let power: f64 = self.sum[peak - 2..=peak + 2].iter().sum();
        let mut around: Vec<f32> =
            self.sum[peak - bin(500.0)..=peak + bin(500.0)].iter().map(|&bin| bin as f32).collect();
        let noise = quantile(&mut around, 0.5) * around.len() as f32;
        let treble: f64 = self.sum[bin(4000.0)..].iter().sum();
        if power_to_db(power as f32) - power_to_db(noise) < LEAST_MARGIN_DB || power < LEAST_SHARE * treble {
            return None;
        }
        // Exact for one steady tone under a Hann window.
        let [below, at, above] = [peak - 1, peak, peak + 1].map(|bin| self.sum[bin].sqrt());
        let offset = 2.0 * (above - below) / (below + 2.0 * at + above);
        Some(Tone { hz: (peak as f64 + offset) * f64::from(bin_hz), power })
    }
}

/// A tone in a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    pub hz: f64,
    /// On a scale that the channels of one recording share.
    pub power: f64,
}
