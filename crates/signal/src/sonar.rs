//! From baseband to sonar frames: the echo's spectrum, its noise floor, and the hand's motion.

use std::f32::consts::TAU;

use num_complex::Complex32;
use serde::{Deserialize, Serialize};

use crate::{
    SignalError,
    baseband::BASEBAND_RATE_HZ,
    check_setting,
    echo::Echo,
    extremes,
    floor::SteadyFloor,
    hz_per_mps,
    lanes::{dot, greater, ranked, sum, widest},
    power_to_db,
    stft::Stft,
};

pub const FRAME_RATE_HZ: u32 = 100;
const FFT_LEN: usize = 128;
/// The spacing of a frame's bins.
pub const BIN_HZ: f32 = BASEBAND_RATE_HZ as f32 / FFT_LEN as f32;
/// A frame covers ±550 Hz in this many bins; the middle one is the carrier.
pub const BINS: usize = 95;
/// The bin of the carrier.
pub const CENTRE_BIN: usize = BINS / 2;

/// Echoes further under the carrier than this are breath and tremor, however quiet the room.
const FAINTEST_MOTION: f32 = 1e-6;
/// Slower motion than this, such as a swaying body, counts for less and less as activity.
const SLOW_MPS: f32 = 0.2;
/// Speed reads 0 until motion has this many times the power of the noise (14 dB), so that noise does not add up to a distance.
const MOVING: f32 = 25.12;
/// An echo's own phase is trusted when it has this many times the power of all the noise.
const QUICK_OVER_NOISE: f32 = 2.0;

/// The Doppler shift of a bin, positive toward the device.
pub fn shift_hz(bin: usize) -> f32 {
    (bin as f32 - CENTRE_BIN as f32) * BIN_HZ
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SonarSettings {
    /// Longer windows separate slow motions, shorter ones quick motions.
    pub window_secs: f32,
    /// Shifts under this count as carrier; 6 Hz is 5 cm/s.
    pub high_pass_hz: f32,
}

impl Default for SonarSettings {
    fn default() -> Self {
        Self { window_secs: 0.064, high_pass_hz: 6.0 }
    }
}

impl SonarSettings {
    pub fn check(&self) -> Result<(), SignalError> {
        check_setting("window_secs", self.window_secs, 0.02..=FFT_LEN as f32 / BASEBAND_RATE_HZ as f32)?;
        check_setting("high_pass_hz", self.high_pass_hz, 0.5..=50.0)
    }
}

/// One column of the sonar spectrogram, and what follows from it.
#[derive(Clone, Debug, PartialEq)]
pub struct SonarFrame {
    /// The echo, in the conventions of [`Stft`].
    pub spectrum: [Complex32; BINS],
    /// What each bin's power would be with nothing moving.
    pub floor: [f32; BINS],
    /// The power of the broadband noise in one bin.
    pub noise: f32,
    pub carrier_power: f32,
    /// How far motion stands over the floor.
    pub activity_db: f32,
    /// The echo's power-weighted mean speed, positive toward the device.
    pub speed_mps: f32,
    /// The speed in the last hundredth of a second alone, from how far the echo's phase has turned. It is rougher,
    /// and half a window sooner. For a faint echo it is `speed_mps`.
    pub quick_mps: f32,
    /// The sum of `speed_mps` since the stream began: how much nearer the hand is.
    pub approach_m: f32,
    /// The least and greatest value of the echo's waveform since the last frame.
    pub wave: [f32; 2],
}

/// Streams baseband samples into [`SonarFrame`]s. Frame `t` starts `t / FRAME_RATE_HZ` into the stream.
pub struct Sonar {
    echo: Echo,
    stft: Stft,
    pending: Vec<Complex32>,
    meter: Meter,
    noise_bandwidth_hz: f32,
}

impl Sonar {
    pub fn new(settings: SonarSettings, carrier_hz: f64) -> Result<Self, SignalError> {
        settings.check()?;
        let window_len = (settings.window_secs * BASEBAND_RATE_HZ as f32).round() as usize;
        let hop_len = BASEBAND_RATE_HZ / FRAME_RATE_HZ;
        let speeds: [f32; BINS] = std::array::from_fn(|bin| shift_hz(bin) / hz_per_mps(carrier_hz));
        let frame = SonarFrame {
            spectrum: [Complex32::ZERO; BINS],
            floor: [0.0; BINS],
            noise: 0.0,
            carrier_power: 0.0,
            activity_db: 0.0,
            speed_mps: 0.0,
            quick_mps: 0.0,
            approach_m: 0.0,
            wave: [0.0; 2],
        };
        Ok(Self {
            echo: Echo::new(settings.high_pass_hz),
            stft: Stft::new(window_len, hop_len, FFT_LEN),
            pending: Vec::with_capacity(hop_len as usize),
            meter: Meter {
                weights: speeds.map(|speed| (speed / SLOW_MPS).powi(2).min(1.0)),
                speeds,
                steady: SteadyFloor::new(BINS, FRAME_RATE_HZ),
                usual_noise: None,
                frame,
            },
            noise_bandwidth_hz: 1.5 / settings.window_secs,
        })
    }

    /// Takes one baseband sample, and lends out a frame if that finishes one. Does not allocate.
    #[inline]
    pub fn step(&mut self, sample: Complex32, mut on_frame: impl FnMut(&SonarFrame)) {
        let Some(sample) = self.echo.step(sample) else { return };
        self.pending.push(sample.echo);
        if self.pending.len() == self.pending.capacity() {
            self.meter.frame.wave = extremes(self.pending.iter().map(|echo| echo.re));
            self.stft.push(&self.pending, |spectrum| {
                widest(
                    #[inline(always)]
                    || self.meter.measure(spectrum, sample.carrier_power),
                );
                self.meter.hasten(&self.pending, self.noise_bandwidth_hz);
                on_frame(&self.meter.frame);
            });
            self.pending.clear();
        }
    }

    /// How far the carrier stood over all the noise within ±500 Hz in the latest frame.
    pub fn margin_db(&self) -> f32 {
        let noise = self.meter.usual_noise.unwrap_or(0.0) * 1000.0 / self.noise_bandwidth_hz;
        power_to_db(self.meter.frame.carrier_power) - power_to_db(noise.max(1e-16))
    }
}

struct Meter {
    speeds: [f32; BINS],
    weights: [f32; BINS],
    steady: SteadyFloor,
    usual_noise: Option<f32>,
    frame: SonarFrame,
}

impl Meter {
    #[inline(always)]
    fn measure(&mut self, spectrum: &[Complex32], carrier_power: f32) {
        let frame = &mut self.frame;
        frame.spectrum.copy_from_slice(&spectrum[FFT_LEN / 2 - CENTRE_BIN..][..BINS]);
        frame.carrier_power = carrier_power;
        let power = frame.spectrum.map(|bin| bin.norm_sqr());

        // Noise is flat and a hand fills few bins, so the frame's own lower quartile gives the noise
        // at once: it follows a click as readily as a fan. That quartile is 0.288 of the mean.
        // Neighbouring bins overlap, so every other one is enough.
        let others: [f32; BINS / 2 + 1] =
            std::array::from_fn(|at| if at < BINS / 2 { power[2 * at] } else { f32::MAX });
        let heard = (ranked(&others, BINS as u32 / 8 + 1) / 0.288).max(1e-20);
        let usual = self.usual_noise.get_or_insert(heard);
        *usual += 0.1 * (heard.min(4.0 * *usual) - *usual);
        frame.noise = if heard > 2.5 * *usual { heard } else { *usual };

        // A short clip may be all motion, and says nothing about what is steady.
        let trust = if self.steady.seen_secs() < 1.5 { 0.0 } else { 1.5 };
        for (floor, steady) in frame.floor.iter_mut().zip(self.steady.update(&power)) {
            *floor = greater(frame.noise, trust * steady);
        }

        let excesses: [f32; BINS] = std::array::from_fn(|bin| greater(0.0, power[bin] - 4.0 * frame.floor[bin]));
        // What disturbs the carrier itself shows on both sides of it, and is no motion.
        let one_sided: [f32; BINS] =
            std::array::from_fn(|bin| greater(0.0, excesses[bin] - 0.9 * excesses[BINS - 1 - bin]));
        let (active, moving, momentum) = (dot(&one_sided, &self.weights), sum(&excesses), dot(&excesses, &self.speeds));
        let reference = frame.noise.max(FAINTEST_MOTION * carrier_power);
        frame.activity_db = power_to_db(1.0 + active / reference);
        frame.speed_mps = if moving > MOVING * reference { momentum / moving } else { 0.0 };
        frame.approach_m += frame.speed_mps / FRAME_RATE_HZ as f32;
    }

    fn hasten(&mut self, echo: &[Complex32], noise_bandwidth_hz: f32) {
        let (frame, rate_hz) = (&mut self.frame, BASEBAND_RATE_HZ as f32);
        let turn = echo.windows(2).map(|pair| pair[1] * pair[0].conj()).sum::<Complex32>() / echo.len() as f32;
        let least =
            (QUICK_OVER_NOISE * frame.noise * rate_hz / noise_bandwidth_hz).max(FAINTEST_MOTION * frame.carrier_power);
        let mps_per_hz = self.speeds[CENTRE_BIN + 1] / BIN_HZ;
        frame.quick_mps =
            if turn.norm_sqr() > least * least { turn.arg() / TAU * rate_hz * mps_per_hz } else { frame.speed_mps };
    }
}
