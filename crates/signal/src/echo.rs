//! Takes the carrier out of the baseband, leaving the echoes of whatever moves.

use std::f32::consts::{PI, SQRT_2, TAU};

use num_complex::Complex32;

use crate::{
    baseband::BASEBAND_RATE_HZ,
    lanes::{greater, lesser},
};

const RATE_HZ: f32 = BASEBAND_RATE_HZ as f32;
/// A step in the audio rings this many baseband samples before and after itself.
const RINGING: usize = 10;

/// One sample after carrier removal.
#[derive(Clone, Copy, Debug, Default)]
pub struct EchoSample {
    pub echo: Complex32,
    /// The power of the carrier that was removed. It falls when a hand covers the microphone.
    pub carrier_power: f32,
}

/// Carrier removal that survives real devices.
///
/// The carrier is some 30 dB stronger than any echo, so a plain high-pass lets through whatever
/// disturbs it. Drift between the speaker's and the microphone's clocks is therefore tracked and
/// undone first, and sudden steps (a dropped block, a gain change, a late tone) are cut out.
pub struct Echo {
    steps: StepFinder,
    drift: DriftTracker,
    /// The high-pass, a Butterworth state-variable filter: its gain and two integrators.
    gain: f32,
    band: Complex32,
    low: Option<Complex32>,
}

impl Echo {
    /// Shifts under `high_pass_hz` count as carrier.
    pub fn new(high_pass_hz: f32) -> Self {
        Self {
            steps: StepFinder::default(),
            drift: DriftTracker::default(),
            gain: (PI * high_pass_hz / RATE_HZ).tan(),
            band: Complex32::ZERO,
            low: None,
        }
    }

    /// Returns one sample for each that it is given, after a look-ahead of 7 ms.
    #[inline]
    pub fn step(&mut self, sample: Complex32) -> Option<EchoSample> {
        let (sample, disturbed) = self.steps.step(sample)?;
        let sample = self.drift.undo(sample, disturbed);
        if disturbed {
            (self.low, self.band) = (None, Complex32::ZERO);
        }
        let low = self.low.get_or_insert(sample);
        let g = self.gain;
        let echo = (sample - self.band * (SQRT_2 + g) - *low) * (1.0 + g * (SQRT_2 + g)).recip();
        let band = echo * g + self.band;
        self.band = echo * g + band;
        *low += band * (2.0 * g);
        Some(EchoSample { echo, carrier_power: low.norm_sqr() })
    }
}

/// Marks the samples around a change that is faster than any hand.
#[derive(Default)]
struct StepFinder {
    /// Recent samples, each with the power of its change from the one before.
    ahead: [(Complex32, f32); RINGING],
    seen: u64,
    usual_change: f32,
    disturbed_for: usize,
}

impl StepFinder {
    #[inline]
    fn step(&mut self, sample: Complex32) -> Option<(Complex32, bool)> {
        let slot = (self.seen % RINGING as u64) as usize;
        let previous = self.ahead[(slot + RINGING - 1) % RINGING].0;
        let change = if self.seen == 0 { 0.0 } else { (sample - previous).norm_sqr() };
        let (oldest, oldest_change) = std::mem::replace(&mut self.ahead[slot], (sample, change));
        self.seen += 1;
        if self.seen <= RINGING as u64 {
            self.usual_change += change / RINGING as f32;
            return None;
        }
        let carrier = oldest.norm_sqr();
        if change > 25.0 * self.usual_change && change > 1e-4 * carrier {
            self.disturbed_for = 2 * RINGING;
        }
        // Capped, so that one step does not hide the next, yet a lasting change is soon usual.
        let cap = 8.0 * greater(self.usual_change, 4e-6 * carrier);
        self.usual_change = greater(1e-20, 0.975 * self.usual_change + 0.025 * lesser(oldest_change, cap));
        let disturbed = self.disturbed_for > 0;
        self.disturbed_for = self.disturbed_for.saturating_sub(1);
        Some((oldest, disturbed))
    }
}

/// A frequency-locked loop that averages the carrier's turn over the last two seconds.
struct DriftTracker {
    rotor: Complex32,
    /// Radians per sample, and the same as a rotation backwards.
    drift: f32,
    turn: Complex32,
    sum: Complex32,
    energy: f32,
    filled: usize,
    spoilt: bool,
    previous: Option<Complex32>,
    updates: f32,
}

impl Default for DriftTracker {
    fn default() -> Self {
        Self {
            rotor: Complex32::ONE,
            drift: 0.0,
            turn: Complex32::ONE,
            sum: Complex32::ZERO,
            energy: 0.0,
            filled: 0,
            spoilt: false,
            previous: None,
            updates: 2.0,
        }
    }
}

impl DriftTracker {
    const BLOCK: usize = 30;

    #[inline]
    fn undo(&mut self, sample: Complex32, disturbed: bool) -> Complex32 {
        self.rotor *= self.turn;
        let sample = sample * self.rotor;
        self.sum += sample;
        self.energy += sample.norm_sqr();
        self.spoilt |= disturbed;
        self.filled += 1;
        if self.filled == Self::BLOCK {
            self.end_block();
        }
        sample
    }

    fn end_block(&mut self) {
        // Only a carrier that outweighs noise and echoes tenfold says anything about the clocks.
        let steady = !self.spoilt && self.sum.norm_sqr() > 0.9 * self.energy * Self::BLOCK as f32;
        let block = steady.then_some(self.sum);
        if let (Some(now), Some(before)) = (block, self.previous) {
            // Once locked, a faster turn is a hand: clocks do not jump.
            let limit = (60.0 / self.updates).max(1.0) * TAU / RATE_HZ;
            let error = (now * before.conj()).arg() / Self::BLOCK as f32;
            self.updates = (self.updates + 1.0).min(100.0);
            self.drift += error.clamp(-limit, limit) / self.updates;
            self.turn = Complex32::cis(-self.drift);
        }
        self.rotor /= self.rotor.norm_sqr().sqrt();
        (self.previous, self.sum, self.energy, self.filled, self.spoilt) = (block, Complex32::ZERO, 0.0, 0, false);
    }
}
