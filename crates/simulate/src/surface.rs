//! Things that ring when they are struck or rubbed.

use std::f32::consts::TAU;

use handwave_signal::Random;
use num_complex::Complex32;

use crate::Draw;

#[derive(Clone, Copy, Debug)]
struct Mode {
    hz: f32,
    decay_per_sec: f32,
    gain: f32,
}

/// A body as a set of damped resonances.
#[derive(Clone, Debug)]
pub struct Surface {
    modes: Vec<Mode>,
}

impl Surface {
    /// A table or a device's case: anything from dull, thick wood to ringing glass.
    pub fn table(random: &mut Random) -> Self {
        let (lowest_hz, loss) = (random.scale(60.0, 220.0), random.scale(0.03, 0.2));
        Self::new(48, lowest_hz, 15_000.0, loss, random.between(-0.35, 0.15), random)
    }

    /// `count` resonances between two frequencies.
    ///
    /// `loss` is the share of its frequency that each is wide, and their gains go as frequency to
    /// the power of `tilt`.
    pub fn new(count: usize, lowest_hz: f32, highest_hz: f32, loss: f32, tilt: f32, random: &mut Random) -> Self {
        let mode = |index: usize| {
            let hz =
                lowest_hz * (highest_hz / lowest_hz).powf((index as f32 + random.between(0.0, 1.0)) / count as f32);
            let decay_per_sec = 12.0 + TAU / 2.0 * loss * hz * random.scale(0.6, 1.6);
            Mode { hz, decay_per_sec, gain: (hz / lowest_hz).powf(tilt) * random.scale(0.4, 1.6) * random.sign() }
        };
        Self { modes: (0..count).map(mode).collect() }
    }

    /// Adds to `out` the sound of `force` applied at one random spot, scaled to peak at `peak`.
    pub fn sound(&self, force: &[f32], sample_rate_hz: u32, peak: f32, out: &mut [f32], random: &mut Random) {
        let rate = sample_rate_hz as f32;
        let mut sound = vec![0.0; out.len()];
        for mode in self.modes.iter().filter(|mode| mode.hz < 0.47 * rate) {
            let pole = (Complex32::new(-mode.decay_per_sec, TAU * mode.hz) / rate).exp();
            let gain = mode.gain * random.scale(0.6, 1.5);
            let ringing = (12.0 * rate / mode.decay_per_sec) as usize;
            let drive = force.iter().copied().chain(std::iter::repeat_n(0.0, ringing));
            let mut state = Complex32::ZERO;
            for (sample, force) in sound.iter_mut().zip(drive) {
                state = state * pole + (force + 1e-18);
                *sample += gain * state.im;
            }
        }
        let gain = peak / sound.iter().fold(1e-12, |most, sample| sample.abs().max(most));
        out.iter_mut().zip(sound).for_each(|(out, sample)| *out += gain * sample);
    }
}
