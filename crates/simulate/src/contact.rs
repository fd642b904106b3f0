//! Taps and scratches on a surface.

use std::f32::consts::PI;

use handwave_signal::Random;

use crate::{
    Draw,
    gestures::Gesture,
    motion::{Motion, Person},
    surface::Surface,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contact {
    /// The soft pad of a finger.
    Pad,
    Knuckle,
    /// The flat of a nail.
    Nail,
    /// The edge of a nail, with the fingertip behind it.
    NailTip,
    /// A nail drawn along this path.
    Scratch(Gesture),
    Silence,
}

impl Contact {
    /// Adds the sound to the start of `out`, and returns how many seconds it lasts.
    pub fn perform(
        self,
        surface: &Surface,
        person: &Person,
        sample_rate_hz: u32,
        out: &mut [f32],
        random: &mut Random,
    ) -> f32 {
        // The harder the thing that strikes, the shorter the contact and the brighter the sound.
        // Each tap is a hard contact and the flesh behind it: seconds and impulse of both, then a level.
        let (hard, soft, peak) = match self {
            Self::Pad => ((0.0003, 0.004), (0.006, 1.0), 0.15),
            Self::Knuckle => ((0.0009, 0.5), (0.005, 1.0), 0.5),
            Self::Nail => ((0.00016, 1.0), (0.003, 0.15), 0.3),
            Self::NailTip => ((0.0003, 0.6), (0.004, 1.0), 0.4),
            Self::Scratch(path) => return scratch(path, surface, person, sample_rate_hz, out, random),
            Self::Silence => return 0.3,
        };
        let mut force = vec![0.0; sample_rate_hz as usize / 50];
        for (secs, impulse) in [hard, soft] {
            let secs = secs * person.slowness.sqrt() * random.scale(0.85, 1.18);
            strike(&mut force, secs * sample_rate_hz as f32, impulse * random.scale(0.75, 1.33));
        }
        surface.sound(&force, sample_rate_hz, peak * person.size * random.scale(0.6, 1.3), out, random);
        0.06
    }
}

/// Adds a half-sine pulse, `len` samples long, to the start of `force`.
pub(crate) fn strike(force: &mut [f32], len: f32, impulse: f32) {
    let len = len.max(1.5);
    for (n, force) in force.iter_mut().enumerate().take(len.round() as usize) {
        *force += impulse / len * (PI * (n as f32 + 0.5) / len).sin();
    }
}

/// Friction is noise that grows with speed, and is brighter across the grain than along it.
fn scratch(
    path: Gesture,
    surface: &Surface,
    person: &Person,
    sample_rate_hz: u32,
    out: &mut [f32],
    random: &mut Random,
) -> f32 {
    let mut motion = Motion::default();
    let secs = path.perform(&mut motion, 0.0, 0.06, &Person { slowness: 0.6 * person.slowness, ..*person }, random);
    let place = |secs: f32| motion.pose(secs).arm + motion.pose(secs).fingers;
    let (mut force, mut previous) = (vec![0.0; (secs * sample_rate_hz as f32) as usize], 0.0);
    for (step, chunk) in force.chunks_mut(64).enumerate() {
        let now = (step * 64) as f32 / sample_rate_hz as f32;
        let velocity = (place(now + 0.002) - place(now)) / 0.002;
        let (level, across) = (velocity.length() * random.scale(0.6, 1.6), velocity.normalize_or_zero().x.abs());
        for force in chunk {
            let grain = random.normal(level);
            (*force, previous) = (grain - (0.85 + 0.14 * across) * previous, grain);
        }
    }
    surface.sound(&force, sample_rate_hz, 0.08 * person.size * random.scale(0.5, 2.0), out, random);
    secs
}
