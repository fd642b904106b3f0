//! Follows what is always there: hum, hiss, a neighbour's tone.

use crate::lanes::lesser;

/// The memory is cut into this many parts, and the oldest is forgotten whole.
const PARTS: usize = 6;
const PART_SECS: f32 = 0.5;
const SMOOTHING_SECS: f32 = 0.1;

/// The least smoothed power of each bin over the last three seconds (minimum statistics).
///
/// A gesture leaves every bin alone at some moment of those seconds, so it does not raise the floor.
pub(crate) struct SteadyFloor {
    smoothed: Vec<f32>,
    /// The minima of each finished part.
    parts: [Vec<f32>; PARTS],
    current: Vec<f32>,
    floor: Vec<f32>,
    frames: u64,
    part_frames: u64,
    smoothing_frames: u64,
}

impl SteadyFloor {
    pub fn new(bins: usize, frame_rate_hz: u32) -> Self {
        let unknown = || vec![f32::MAX; bins];
        Self {
            smoothed: vec![0.0; bins],
            parts: std::array::from_fn(|_| unknown()),
            current: unknown(),
            floor: unknown(),
            frames: 0,
            part_frames: (PART_SECS * frame_rate_hz as f32) as u64,
            smoothing_frames: (SMOOTHING_SECS * frame_rate_hz as f32) as u64,
        }
    }

    /// How much of the stream the floor rests on.
    pub fn seen_secs(&self) -> f32 {
        self.frames as f32 / self.part_frames as f32 * PART_SECS
    }

    /// Takes one frame and returns the floor. At the very start that is the mean so far.
    #[inline(always)]
    pub fn update(&mut self, power: &[f32]) -> &[f32] {
        self.frames += 1;
        let weight = 1.0 / self.frames.min(self.smoothing_frames) as f32;
        for (smoothed, power) in self.smoothed.iter_mut().zip(power) {
            // The constant keeps digital silence from decaying into slow subnormal numbers.
            *smoothed += weight * (power + 1e-24 - *smoothed);
        }
        if self.frames < self.smoothing_frames / 2 {
            return &self.smoothed;
        }
        lower(&mut self.current, &self.smoothed);
        lower(&mut self.floor, &self.smoothed);
        if self.frames.is_multiple_of(self.part_frames) {
            self.parts.rotate_left(1);
            self.parts[PARTS - 1].copy_from_slice(&self.current);
            self.current.fill(f32::MAX);
            self.floor.fill(f32::MAX);
            self.parts.iter().for_each(|part| lower(&mut self.floor, part));
        }
        &self.floor
    }
}

#[inline(always)]
fn lower(minima: &mut [f32], values: &[f32]) {
    for (least, &value) in minima.iter_mut().zip(values) {
        *least = lesser(*least, value);
    }
}
