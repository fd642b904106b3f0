//! The keyed signal that the sound check plays and listens for.

use std::f64::consts::{PI, TAU};

use rand::{SeedableRng, seq::SliceRandom};

use crate::{Random, db_to_amplitude};

/// The carriers that are tried. They lie far enough apart for neighbours not to hear each other.
pub const CARRIERS_HZ: [u32; 3] = [18_000, 19_000, 20_000];
/// The probe is quiet: a louder tone is only played once this has been heard.
pub const PROBE_DBFS: f32 = -30.0;
pub const CHIP_SECS: f64 = 0.06;
/// The middle of a chip that is measured. The hops are multiples of its inverse, so they do not leak into each other.
pub const MEASURED_SECS: f64 = 0.03;
const RAMP_SECS: f64 = 0.01;
const CHIPS_PER_SPEAKER: usize = 4;

/// One short note of the probe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chip {
    pub carrier_hz: u32,
    /// The note's distance from the carrier, within ±200 Hz.
    pub hop_hz: f64,
    /// 0 is left and 1 is right.
    pub speaker: usize,
}

/// Each carrier through each speaker, one note at a time.
///
/// The order and the small hops in frequency are the key: another device's tone, or its own
/// probe, does not have the right pitch at the right moments.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub chips: Vec<Chip>,
}

impl Probe {
    pub fn new(key: u32) -> Self {
        let mut random = Random::seed_from_u64(key.into());
        let mut chips = Vec::new();
        for carrier_hz in CARRIERS_HZ {
            let mut hops: Vec<f64> =
                (1..=6).flat_map(|step| [step, -step]).map(|step| f64::from(step) / MEASURED_SECS).collect();
            hops.shuffle(&mut random);
            let notes = hops.into_iter().take(2 * CHIPS_PER_SPEAKER).enumerate();
            chips.extend(notes.map(|(note, hop_hz)| Chip { carrier_hz, hop_hz, speaker: note % 2 }));
        }
        chips.shuffle(&mut random);
        Self { chips }
    }

    pub fn secs(&self) -> f64 {
        self.chips.len() as f64 * CHIP_SECS
    }

    /// The left and right channel. Every note fades in and out, or it would be heard as a click.
    pub fn render(&self, sample_rate_hz: u32) -> [Vec<f32>; 2] {
        let rate = f64::from(sample_rate_hz);
        let mut channels = [(); 2].map(|()| vec![0.0; (self.secs() * rate) as usize]);
        let amplitude = f64::from(db_to_amplitude(PROBE_DBFS));
        for (index, chip) in self.chips.iter().enumerate() {
            let start = (index as f64 * CHIP_SECS * rate) as usize;
            let hz = f64::from(chip.carrier_hz) + chip.hop_hz;
            for (n, sample) in channels[chip.speaker][start..].iter_mut().take((CHIP_SECS * rate) as usize).enumerate()
            {
                let secs = n as f64 / rate;
                let fade = (secs.min(CHIP_SECS - secs) / RAMP_SECS).min(1.0);
                *sample = (amplitude * (fade * PI / 2.0).sin().powi(2) * (TAU * hz * secs).sin()) as f32;
            }
        }
        channels
    }
}
