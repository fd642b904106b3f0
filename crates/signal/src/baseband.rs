//! Mixes the band around the carrier down to 0 Hz.

use std::{cell::Cell, f64::consts::TAU, rc::Rc};

use num_complex::{Complex32, Complex64};

use crate::{
    MIN_SONAR_RATE_HZ, SignalError, check_rate,
    fir::LowPass,
    framer::Framer,
    lanes::{WHOLE, dots, widest},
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
    /// The mixer at the start of the latest window, and that start.
    mixer: (Complex64, u64),
    /// The hop in whole samples, and the mixer's turn over so many and over one more.
    hop: u64,
    turns: [Complex64; 2],
}

/// The low-pass at each fraction of a sample.
type Prototype = Rc<[Vec<f64>]>;

thread_local! {
    /// Designing it takes longer than filtering a clip, and most clips share their rate with the one before.
    static LATEST: Cell<Option<(u32, Prototype)>> = const { Cell::new(None) };
}

fn prototype(sample_rate_hz: u32) -> Prototype {
    let design = || {
        let low_pass = LowPass::new(sample_rate_hz, PASS_HZ, STOP_HZ, 82.0);
        let exact = (1..MAX_PHASES).find(|count| (count * sample_rate_hz).is_multiple_of(BASEBAND_RATE_HZ));
        let count = exact.unwrap_or(MAX_PHASES);
        (0..count).map(|index| low_pass.taps(f64::from(index) / f64::from(count))).collect()
    };
    let phases =
        LATEST.take().filter(|(rate_hz, _)| *rate_hz == sample_rate_hz).map_or_else(design, |(_, phases)| phases);
    LATEST.set(Some((sample_rate_hz, phases.clone())));
    phases
}

impl Baseband {
    pub fn new(sample_rate_hz: u32, carrier_hz: f64) -> Result<Self, SignalError> {
        check_carrier(sample_rate_hz, carrier_hz)?;
        let (prototype, hop) = (prototype(sample_rate_hz), sample_rate_hz / BASEBAND_RATE_HZ);
        let turn = |samples: u32| Complex64::cis(-TAU * carrier_hz / f64::from(sample_rate_hz) * f64::from(samples));
        // Whole lanes, filled up with zeros.
        let (len, step) = (prototype[0].len().next_multiple_of(WHOLE), turn(1));
        let phase = |taps: &Vec<f64>| {
            let mixer = std::iter::successors(Some(Complex64::from(2.0)), |mixer| Some(mixer * step));
            let taps = taps.iter().chain(std::iter::repeat(&0.0)).take(len);
            let (re, im) = taps.zip(mixer).map(|(tap, turn)| ((tap * turn.re) as f32, (tap * turn.im) as f32)).unzip();
            [re, im]
        };
        Ok(Self {
            framer: Framer::new(len, sample_rate_hz, BASEBAND_RATE_HZ),
            phases: prototype.iter().map(phase).collect(),
            mixer: (Complex64::ONE, 0),
            hop: hop.into(),
            turns: [hop, hop + 1].map(turn),
        })
    }

    /// Takes a block of any length and hands out each finished baseband sample. Does not allocate.
    pub fn push(&mut self, samples: &[f32], mut on_sample: impl FnMut(Complex32)) {
        let Self { framer, phases, mixer: (mixer, start), hop, turns } = self;
        widest(
            #[inline(always)]
            || {
                framer.push(
                    samples,
                    #[inline(always)]
                    |window| {
                        if window.start > 0 {
                            *mixer *= turns[(window.start - *start - *hop) as usize];
                            *start = window.start;
                        }
                        let [re, im] = &phases[window.late as usize * phases.len() / BASEBAND_RATE_HZ as usize];
                        let [[re, im]] = dots([window.samples], [re, im]);
                        on_sample(Complex32::new(re, im) * Complex32::new(mixer.re as f32, mixer.im as f32));
                    },
                )
            },
        );
    }

    /// The baseband of a whole recording.
    pub fn of(samples: &[f32], sample_rate_hz: u32, carrier_hz: f64) -> Result<Vec<Complex32>, SignalError> {
        let mut band = Vec::with_capacity(samples.len() / (MIN_SONAR_RATE_HZ / BASEBAND_RATE_HZ) as usize);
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
