//! Streaming signal processing for Handwave's two kinds of sound.
//!
//! ```text
//! sonar    samples -> Baseband -> Echo -> Stft -> Sonar frames -+
//! scratch  samples -> Mel frames -------------------------------+-> Segmenter
//! ```
//!
//! Every stage plans and allocates in its constructor, takes blocks of any length, and gives the
//! same result however the stream is cut into blocks. A *sample* is one audio value and a *frame*
//! is one spectrogram column.

pub mod bank;
pub mod baseband;
pub mod carrier;
pub mod check;
pub mod clip;
pub mod echo;
pub mod fir;
mod floor;
mod framer;
pub mod keep;
pub mod lanes;
pub mod listen;
pub mod mel;
pub mod probe;
pub mod quality;
pub mod segment;
pub mod sonar;
pub mod stft;

use std::{fmt, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

/// In air at 20 °C.
pub const SPEED_OF_SOUND_MPS: f32 = 343.0;
/// The sample rates that Handwave works at.
pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=192_000;
/// The slowest sample rate that carries a sonar tone.
pub const MIN_SONAR_RATE_HZ: u32 = 44_100;
/// A sample this large, either way, has hit the converter's limit.
pub const CLIPPING_LEVEL: f32 = 0.99;

/// The generator behind everything random. It gives the same numbers on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// What a recording is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The echo of a tone.
    Sonar,
    /// Taps and scratches on the table.
    Scratch,
    /// The path of a hand that writes. It is not listened to.
    Handwriting,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Sonar, Self::Scratch, Self::Handwriting];

    /// Of audio: sonar if there is a tone.
    pub fn of(carrier_hz: Option<f64>) -> Self {
        if carrier_hz.is_some() { Self::Sonar } else { Self::Scratch }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sonar => "sonar",
            Self::Scratch => "scratch",
            Self::Handwriting => "handwriting",
        })
    }
}

/// Why a stage cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SignalError {
    #[error("the sample rate is {0} Hz; Handwave works from 8000 to 192000 Hz")]
    SampleRate(u32),
    #[error("sonar needs a sample rate of at least 44100 Hz, and this is {0} Hz")]
    TooSlowForSonar(u32),
    #[error("a {carrier_hz} Hz tone does not fit a sample rate of {sample_rate_hz} Hz")]
    Carrier { carrier_hz: f64, sample_rate_hz: u32 },
    #[error("the setting {0} is out of range")]
    Setting(&'static str),
}

/// Refuses a rate outside [`SAMPLE_RATES_HZ`].
pub fn check_rate(sample_rate_hz: u32) -> Result<(), SignalError> {
    match SAMPLE_RATES_HZ.contains(&sample_rate_hz) {
        true => Ok(()),
        false => Err(SignalError::SampleRate(sample_rate_hz)),
    }
}

/// Refuses a setting outside `range`, or one that is not a number.
pub fn check_setting<T: PartialOrd>(name: &'static str, value: T, range: RangeInclusive<T>) -> Result<(), SignalError> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(SignalError::Setting(name)),
    }
}

/// The Doppler shift of an echo from something moving at 1 m/s: 111 Hz at 19 kHz.
pub fn hz_per_mps(carrier_hz: f64) -> f32 {
    2.0 * carrier_hz as f32 / SPEED_OF_SOUND_MPS
}

/// A power ratio in decibels, floored at -200 so that digital silence stays a number.
pub fn power_to_db(power: f32) -> f32 {
    10.0 * power.max(1e-20).log10()
}

/// The amplitude ratio of a level in decibels.
pub fn db_to_amplitude(db: f32) -> f32 {
    10f32.powf(db / 20.0)
}

/// The least and the greatest of some values.
pub fn extremes(values: impl IntoIterator<Item = f32>) -> [f32; 2] {
    values
        .into_iter()
        .fold([f32::MAX, f32::MIN], |[least, most], value| [lanes::lesser(least, value), lanes::greater(most, value)])
}

/// The value below which `fraction` of `values` lie; 0 if there are none. Reorders them.
pub fn quantile(values: &mut [f32], fraction: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let rank = (last as f32 * fraction).round() as usize;
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}
