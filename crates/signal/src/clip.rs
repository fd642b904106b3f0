//! A short stretch of signal, in the form that every recogniser takes.

use num_complex::{Complex32, Complex64};

use crate::{
    Kind, SignalError,
    baseband::{BASEBAND_RATE_HZ, Baseband},
    check_rate, lanes, quantile,
};

/// Shorter than this, a clip cannot hold a gesture or a tap.
pub const SHORTEST_SONAR_SECS: f32 = 0.2;
pub const SHORTEST_SCRATCH_SECS: f32 = 0.05;
/// Longer than this, it is a recording to look for gestures in, not a clip.
pub const LONGEST_SECS: f32 = 60.0;
/// A recording that never gets louder than this, -80 dBFS, is silent.
pub const SILENCE: f32 = 1e-4;

/// Why some audio is of no use for a kind of signal.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClipError {
    #[error(transparent)]
    Signal(#[from] SignalError),
    #[error("the audio is silent")]
    Silent,
    #[error("the audio is too short: {secs:.3} s, where {kind} needs {least_secs} s")]
    TooShort { kind: Kind, secs: f32, least_secs: f32 },
    #[error("the audio is too long for one clip, which may last {LONGEST_SECS} s; detect the gestures in it instead")]
    TooLong,
    #[error("no sonar tone was found in the audio, and sonar needs one")]
    NoTone,
    #[error("this is a sonar recording, with a tone at {0:.0} Hz, where taps or scratches are needed")]
    UnwantedTone(f64),
    #[error("this is {found}, where {wanted} is needed")]
    OtherKind { found: &'static str, wanted: Kind },
}

/// What a recording must be for `kind`, given what is known of it.
pub fn check_fit(
    kind: Kind,
    sample_rate_hz: u32,
    samples: u64,
    peak: f32,
    carrier_hz: Option<f64>,
) -> Result<(), ClipError> {
    check_rate(sample_rate_hz)?;
    let secs = samples as f32 / sample_rate_hz as f32;
    let least_secs = if kind == Kind::Sonar { SHORTEST_SONAR_SECS } else { SHORTEST_SCRATCH_SECS };
    match (kind, carrier_hz) {
        (Kind::Handwriting, _) => Err(ClipError::OtherKind { found: "audio", wanted: kind }),
        _ if secs < least_secs => Err(ClipError::TooShort { kind, secs, least_secs }),
        _ if peak < SILENCE => Err(ClipError::Silent),
        (Kind::Sonar, None) if sample_rate_hz < crate::MIN_SONAR_RATE_HZ => {
            Err(SignalError::TooSlowForSonar(sample_rate_hz).into())
        }
        (Kind::Sonar, None) => Err(ClipError::NoTone),
        (Kind::Scratch, Some(hz)) => Err(ClipError::UnwantedTone(hz)),
        _ => Ok(()),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clip {
    /// The baseband, with the carrier held still at 0 Hz.
    Sonar {
        band: Vec<Complex32>,
        carrier_hz: f64,
    },
    Scratch {
        samples: Vec<f32>,
        sample_rate_hz: u32,
    },
    /// At least two rows of the 18 axes that `handwave-motion` makes, evenly over its time.
    Handwriting {
        rows: Vec<[f32; 18]>,
        secs: f32,
    },
}

impl Clip {
    /// A sonar clip if there is a carrier, and otherwise a scratch clip.
    pub fn from_audio(samples: &[f32], sample_rate_hz: u32, carrier_hz: Option<f64>) -> Result<Self, ClipError> {
        let kind = Kind::of(carrier_hz);
        let peak = lanes::peak(samples);
        check_fit(kind, sample_rate_hz, samples.len() as u64, peak, carrier_hz)?;
        if samples.len() as f32 > LONGEST_SECS * sample_rate_hz as f32 {
            return Err(ClipError::TooLong);
        }
        Ok(match carrier_hz {
            Some(carrier_hz) => Self::from_baseband(Baseband::of(samples, sample_rate_hz, carrier_hz)?, carrier_hz),
            None => Self::Scratch { samples: samples.to_vec(), sample_rate_hz },
        })
    }

    /// Undoes the drift between the clocks, which a clip is too short to lock on to as a stream does.
    pub fn from_baseband(mut band: Vec<Complex32>, carrier_hz: f64) -> Self {
        const BLOCK: usize = 30;
        let sums: Vec<Complex32> = band.chunks_exact(BLOCK).map(|block| block.iter().sum()).collect();
        let mut turns: Vec<f32> = sums.windows(2).map(|pair| (pair[1] * pair[0].conj()).arg() / BLOCK as f32).collect();
        let (turn, mut rotor) = (Complex64::cis(-f64::from(quantile(&mut turns, 0.5))), Complex64::ONE);
        for sample in &mut band {
            *sample *= Complex32::new(rotor.re as f32, rotor.im as f32);
            rotor *= turn;
        }
        Self::Sonar { band, carrier_hz }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Sonar { .. } => Kind::Sonar,
            Self::Scratch { .. } => Kind::Scratch,
            Self::Handwriting { .. } => Kind::Handwriting,
        }
    }

    pub fn secs(&self) -> f32 {
        match self {
            Self::Sonar { band, .. } => band.len() as f32 / BASEBAND_RATE_HZ as f32,
            Self::Scratch { samples, sample_rate_hz } => samples.len() as f32 / *sample_rate_hz as f32,
            Self::Handwriting { secs, .. } => *secs,
        }
    }

    /// The part between two times, as far as there is any. Handwriting stays whole.
    pub fn cut(&self, start_secs: f32, end_secs: f32) -> Self {
        fn part<T: Clone>(all: &[T], rate_hz: u32, start_secs: f32, end_secs: f32) -> Vec<T> {
            let end = ((end_secs * rate_hz as f32) as usize).min(all.len());
            all[((start_secs * rate_hz as f32) as usize).min(end)..end].to_vec()
        }
        match *self {
            Self::Sonar { ref band, carrier_hz } => {
                Self::Sonar { band: part(band, BASEBAND_RATE_HZ, start_secs, end_secs), carrier_hz }
            }
            Self::Scratch { ref samples, sample_rate_hz } => {
                Self::Scratch { samples: part(samples, sample_rate_hz, start_secs, end_secs), sample_rate_hz }
            }
            Self::Handwriting { .. } => self.clone(),
        }
    }
}
