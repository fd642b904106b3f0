//! The Mel spectrogram of taps and scratches.

use serde::{Deserialize, Serialize};

use crate::{SignalError, bank::FilterBank, check_rate, check_setting, floor::SteadyFloor, power_to_db, stft::Density};

pub const FRAME_RATE_HZ: u32 = 200;
/// About the rounding noise of 16-bit audio, in power per hertz. Nothing under it is a sound.
const QUIETEST: f32 = 1e-14;

/// The Mel scale as in HTK.
pub fn hz_to_mel(hz: f32) -> f32 {
    2595.0 * (1.0 + hz / 700.0).log10()
}

pub fn mel_to_hz(mel: f32) -> f32 {
    700.0 * (10f32.powf(mel / 2595.0) - 1.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MelSettings {
    /// Short, because a tap is over in a few milliseconds.
    pub window_secs: f32,
    pub bands: usize,
    pub low_hz: f32,
    /// Bands above half the sample rate are empty.
    pub high_hz: f32,
}

impl Default for MelSettings {
    fn default() -> Self {
        Self { window_secs: 0.016, bands: 48, low_hz: 40.0, high_hz: 15_000.0 }
    }
}

impl MelSettings {
    pub fn check(&self) -> Result<(), SignalError> {
        check_setting("window_secs", self.window_secs, 0.006..=0.2)?;
        check_setting("bands", self.bands, 4..=256)?;
        check_setting("low_hz", self.low_hz, 0.0..=2000.0)?;
        check_setting("high_hz", self.high_hz, 3000.0..=48_000.0)
    }

    /// The `bands + 2` corners of the triangles, evenly spaced in Mel.
    pub fn edges_hz(&self) -> Vec<f32> {
        let (low, high) = (hz_to_mel(self.low_hz), hz_to_mel(self.high_hz));
        (0..self.bands + 2).map(|edge| mel_to_hz(low + (high - low) * edge as f32 / (self.bands + 1) as f32)).collect()
    }
}

/// One column of the Mel spectrogram.
pub struct MelFrame<'a> {
    /// The mean power per hertz in each band, lowest first.
    pub power: &'a [f32],
    /// The same for the room's steady noise; an underestimate, by up to 5 dB in narrow bands.
    pub floor: &'a [f32],
    /// How far the bands stand over that floor, on average.
    pub activity_db: f32,
    /// The audio under the frame's window.
    pub samples: &'a [f32],
}

/// Streams audio into [`MelFrame`]s. Frame `t` starts `t / FRAME_RATE_HZ` into the stream.
pub struct Mel {
    density: Density,
    bank: FilterBank,
    steady: SteadyFloor,
    power: Vec<f32>,
}

impl Mel {
    pub fn new(settings: MelSettings, sample_rate_hz: u32) -> Result<Self, SignalError> {
        check_rate(sample_rate_hz)?;
        settings.check()?;
        let window_len = (settings.window_secs * sample_rate_hz as f32).round() as usize;
        let density = Density::new(sample_rate_hz, window_len, FRAME_RATE_HZ);
        let edges: Vec<f32> = settings.edges_hz().iter().map(|hz| hz / density.bin_hz()).collect();
        Ok(Self {
            bank: FilterBank::new(&edges, density.bins()),
            density,
            steady: SteadyFloor::new(settings.bands, FRAME_RATE_HZ),
            power: vec![0.0; settings.bands],
        })
    }

    /// Takes a block of any length and lends out each finished frame. Does not allocate.
    pub fn push(&mut self, samples: &[f32], mut on_frame: impl FnMut(&MelFrame<'_>)) {
        self.density.push(samples, |density, samples| {
            self.bank.apply(density, &mut self.power);
            let floor = self.steady.update(&self.power);
            let over: f32 = self.power.iter().zip(floor).map(|(power, floor)| power / (floor + QUIETEST)).sum();
            let activity_db = power_to_db(over / self.power.len() as f32).max(0.0);
            on_frame(&MelFrame { power: &self.power, floor, activity_db, samples });
        });
    }
}
