//! Mixes the band around the carrier down to 0 Hz.

use std::f64::consts::TAU;

use num_complex::{Complex32, Complex64};

use crate::{
    MIN_SONAR_RATE_HZ, SignalError, check_rate,
    fir::{LowPass, dot},
    framer::Framer,
};

/// The rate of every baseband, whatever the rate of its audio.
pub const BASEBAND_RATE_HZ: u32 = 1500;
/// The first sample of a baseband lies this far into its audio.
pub const DELAY_SECS: f64 = 0.006;
/// The baseband is flat this far either side of the carrier.
pub const PASS_HZ: f64 = 550.0;
/// Beyond this it is 80 dB down, which shuts out a neighbour on the next carrier.
const STOP_HZ: f64 = 950.0;
/// At rates that need more, output times are rounded to this fraction of a sample.
const MAX_PHASES: u32 = 32;

/// Mixer, low-pass and decimator in one polyphase filter that runs only at the output rate.
///
/// A tone of amplitude `a`, `f` hertz above the carrier, comes out as `a exp(2πi f t)`.
/// Nothing is padded, so the first output is already settled; see [`DELAY_SECS`].
pub struct Baseband {
    framer: Framer<f32>,
    /// Real and imaginary taps for each fraction of a sample.
    phases: Vec<[Vec<f32>; 2]>,
    cycles_per_sample: f64,
}

impl Baseband {
    pub fn new(sample_rate_hz: u32, carrier_hz: f64) -> Result<Self, SignalError> {
        check_carrier(sample_rate_hz, carrier_hz)?;
        let low_pass = LowPass::new(sample_rate_hz, PASS_HZ, STOP_HZ, 82.0);
        let cycles_per_sample = carrier_hz / f64::from(sample_rate_hz);
        let len = 2 * low_pass.half_len() + 1;
        let mixer: Vec<Complex64> =
            (0..len).map(|n| 2.0 * Complex64::cis(-TAU * cycles_per_sample * n as f64)).collect();
        let exact = (1..MAX_PHASES).find(|count| (count * sample_rate_hz).is_multiple_of(BASEBAND_RATE_HZ));
        let count = exact.unwrap_or(MAX_PHASES);
        let phase = |index: u32| {
            let taps = low_pass.taps(f64::from(index) / f64::from(count));
            let (re, im) =
                taps.iter().zip(&mixer).map(|(tap, turn)| ((tap * turn.re) as f32, (tap * turn.im) as f32)).unzip();
            [re, im]
        };
        Ok(Self {
            framer: Framer::new(len, sample_rate_hz, BASEBAND_RATE_HZ),
            phases: (0..count).map(phase).collect(),
            cycles_per_sample,
        })
    }

    /// Takes a block of any length and hands out each finished baseband sample. Does not allocate.
    pub fn push(&mut self, samples: &[f32], mut on_sample: impl FnMut(Complex32)) {
        self.framer.push(samples, |window| {
            let [re, im] = &self.phases[(window.late * self.phases.len() as f64 + 1e-6) as usize];
            let angle = -TAU * (window.start as f64 * self.cycles_per_sample).fract();
            on_sample(Complex32::new(dot(re, window.samples), dot(im, window.samples)) * Complex32::cis(angle as f32));
        });
    }

    /// The baseband of a whole recording.
    pub fn of(samples: &[f32], sample_rate_hz: u32, carrier_hz: f64) -> Result<Vec<Complex32>, SignalError> {
        let mut band = Vec::new();
        Self::new(sample_rate_hz, carrier_hz)?.push(samples, |sample| band.push(sample));
        Ok(band)
    }
}

/// Refuses a rate too slow for sonar, and a carrier whose band does not fit it.
pub fn check_carrier(sample_rate_hz: u32, carrier_hz: f64) -> Result<(), SignalError> {
    check_rate(sample_rate_hz)?;
    if sample_rate_hz < MIN_SONAR_RATE_HZ {
        return Err(SignalError::TooSlowForSonar(sample_rate_hz));
    }
    match (5000.0..=f64::from(sample_rate_hz) / 2.0 - PASS_HZ).contains(&carrier_hz) {
        true => Ok(()),
        false => Err(SignalError::Carrier { carrier_hz, sample_rate_hz }),
    }
}
