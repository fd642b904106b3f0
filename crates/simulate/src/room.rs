//! From a speaker's tone to a microphone's samples, with the faults of real devices.

use std::f64::consts::{FRAC_PI_2, TAU};

use handwave_signal::{Random, db_to_amplitude, fir::LowPass, lanes::dot};
use num_complex::{Complex32, Complex64};

use crate::Draw;

/// A scene's response is worked out this often and interpolated between.
const RESPONSE_RATE_HZ: u32 = 3000;

/// What a device and its surroundings add to the sound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// The deviation of white noise, as a share of full scale.
    pub noise: f32,
    /// How much faster the speaker's clock runs than the microphone's.
    pub drift_ppm: f32,
    pub clicks_per_sec: f32,
    pub gain_steps_per_sec: f32,
    pub dropped_blocks_per_sec: f32,
    /// Another device's tone: its frequency and its amplitude.
    pub neighbour: Option<(f32, f32)>,
}

impl Faults {
    /// Only noise, such that a tone of this amplitude stands `margin_db` over it within ±500 Hz.
    pub fn with_margin(margin_db: f32, amplitude: f32, sample_rate_hz: u32) -> Self {
        let noise = amplitude / db_to_amplitude(margin_db) * (sample_rate_hz as f32 / 4000.0).sqrt();
        Self { noise, ..Self::default() }
    }

    /// Adds each of the other faults, or not, as often as they turn up on real devices.
    pub fn roughened(self, carrier_hz: f32, amplitude: f32, random: &mut Random) -> Self {
        let mut sometimes =
            |probability: f32, most: f32| if random.chance(probability) { random.between(0.0, most) } else { 0.0 };
        Self {
            noise: self.noise,
            drift_ppm: sometimes(0.15, 100.0) - sometimes(0.15, 100.0),
            clicks_per_sec: sometimes(0.4, 5.0),
            gain_steps_per_sec: sometimes(0.2, 2.0),
            dropped_blocks_per_sec: sometimes(0.1, 1.0),
            neighbour: random.chance(0.08).then(|| {
                (carrier_hz + random.sign() * random.between(200.0, 1000.0), amplitude * random.scale(0.001, 0.02))
            }),
        }
    }
}

/// A speaker, the air and a microphone, one sample at a time.
pub struct Room {
    sample_rate_hz: u32,
    faults: Faults,
    random: Random,
    /// The number of the next sample.
    now: u64,
    /// The response at both ends of the present step.
    response: [Complex32; 2],
    /// The speaker's gain and phase, which faults disturb.
    speaker: Complex64,
    drift_turn: Complex64,
    neighbour: Oscillator,
    click: f32,
    silent_for: u32,
}

impl Room {
    pub fn new(sample_rate_hz: u32, faults: Faults, random: Random) -> Self {
        let (hz, amplitude) = faults.neighbour.unwrap_or_default();
        Self {
            sample_rate_hz,
            faults,
            random,
            now: 0,
            response: [Complex32::ZERO; 2],
            speaker: Complex64::ONE,
            drift_turn: Complex64::ONE,
            neighbour: Oscillator::new(sample_rate_hz, hz, amplitude),
            click: 0.0,
            silent_for: 0,
        }
    }

    /// How much sound the room has made.
    pub fn secs(&self) -> f64 {
        self.now as f64 / f64::from(self.sample_rate_hz)
    }

    /// The microphone's next sample, given the speaker's as an analytic signal at about `carrier_hz`.
    ///
    /// `response` says what the room does to that tone at a time, as [`crate::scene::Scene::response`] does.
    pub fn hear(&mut self, tone: Complex32, carrier_hz: f32, mut response: impl FnMut(f64) -> Complex32) -> f32 {
        let step = u64::from(self.sample_rate_hz / RESPONSE_RATE_HZ);
        let within = self.now % step;
        if within == 0 {
            let step_secs = step as f64 / f64::from(self.sample_rate_hz);
            let from = if self.now == 0 { response(0.0) } else { self.response[1] };
            self.response = [from, response(self.secs() + step_secs)];
            let drift_hz = f64::from(carrier_hz * self.faults.drift_ppm) * 1e-6;
            self.drift_turn = Complex64::cis(TAU * drift_hz / f64::from(self.sample_rate_hz));
            self.misbehave(step_secs as f32);
        }
        self.now += 1;
        self.speaker *= self.drift_turn;
        self.click = if self.click > 1e-9 { self.click * (1.0 - 500.0 / self.sample_rate_hz as f32) } else { 0.0 };
        self.silent_for = self.silent_for.saturating_sub(1);

        let [from, to] = self.response;
        let room = from + (to - from) * (within as f32 / step as f32);
        let speaker = Complex32::new(self.speaker.re as f32, self.speaker.im as f32);
        let ours = if self.silent_for > 0 { 0.0 } else { (tone * speaker * room).re };
        ours + self.neighbour.next().re + self.random.normal(self.faults.noise + self.click)
    }

    fn misbehave(&mut self, step_secs: f32) {
        let random = &mut self.random;
        if random.chance(self.faults.clicks_per_sec * step_secs) {
            self.click = self.faults.noise * random.scale(4.0, 60.0);
        }
        if random.chance(self.faults.gain_steps_per_sec * step_secs) {
            let gain = db_to_amplitude(random.sign() * random.scale(0.03, 1.5));
            self.speaker *= f64::from(gain) / self.speaker.norm();
        }
        if random.chance(self.faults.dropped_blocks_per_sec * step_secs) {
            self.speaker *= Complex64::cis(TAU * f64::from(random.between(0.0, 1.0)));
            self.silent_for = if random.chance(0.5) { 0 } else { random.between(128.0, 1024.0) as u32 };
        }
    }
}

/// A steady tone as an analytic signal.
pub struct Oscillator {
    value: Complex64,
    turn: Complex64,
}

impl Oscillator {
    pub fn new(sample_rate_hz: u32, hz: f32, amplitude: f32) -> Self {
        Self {
            value: Complex64::from(f64::from(amplitude)),
            turn: Complex64::cis(TAU * f64::from(hz) / f64::from(sample_rate_hz)),
        }
    }

    #[expect(clippy::should_implement_trait, reason = "it never ends, so an Option would only be unwrapped")]
    pub fn next(&mut self) -> Complex32 {
        self.value *= self.turn;
        Complex32::new(self.value.re as f32, self.value.im as f32)
    }
}

/// Turns what a real speaker plays between 17.5 and 20.5 kHz into the input of [`Room::hear`].
pub struct Speaker {
    taps: [Vec<f32>; 2],
    recent: Vec<f32>,
    previous: Complex32,
    /// The mean turn from one sample to the next.
    turn: Complex32,
    sample_rate_hz: u32,
}

impl Speaker {
    pub fn new(sample_rate_hz: u32) -> Self {
        let filter = LowPass::new(sample_rate_hz, 1500.0, 4000.0, 90.0);
        let taps = [0.0, FRAC_PI_2].map(|phase| filter.band_pass(19_000.0 / f64::from(sample_rate_hz), phase));
        Self {
            recent: vec![0.0; taps[0].len()],
            taps,
            previous: Complex32::ZERO,
            turn: Complex32::ZERO,
            sample_rate_hz,
        }
    }

    /// The analytic signal after one more sample.
    pub fn play(&mut self, sample: f32) -> Complex32 {
        self.recent.rotate_left(1);
        *self.recent.last_mut().expect("a filter has taps") = sample;
        let now = Complex32::new(dot(&self.recent, &self.taps[0]), dot(&self.recent, &self.taps[1]));
        self.turn += (now * self.previous.conj() + 1e-20 - self.turn) * 0.01;
        self.previous = now;
        now
    }

    /// The frequency that is sounding, to the nearest 10 Hz so that a steady tone reads steady.
    pub fn carrier_hz(&self) -> f32 {
        (self.turn.arg() / std::f32::consts::TAU * self.sample_rate_hz as f32 / 10.0).round() * 10.0
    }
}
