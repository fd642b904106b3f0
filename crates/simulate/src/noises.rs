//! Sounds of a room that are no tap and no scratch.

use std::f32::consts::PI;

use handwave_signal::Random;
use rand::RngExt;

use crate::{Draw, contact::strike, surface::Surface};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise {
    Typing,
    Talk,
    /// A page being turned, or cloth rustling.
    Rustle,
    /// Cups and cutlery.
    Clatter,
}

impl Noise {
    pub const ALL: [Self; 4] = [Self::Typing, Self::Talk, Self::Rustle, Self::Clatter];

    /// Adds the sound to the start of `out`.
    pub fn perform(self, sample_rate_hz: u32, out: &mut [f32], random: &mut Random) {
        let rate = sample_rate_hz as f32;
        let mut force = vec![0.0; out.len()];
        let body = match self {
            Self::Typing => {
                // Each key rattles on its way down and again on its way up.
                let mut at = 0.0;
                for _ in 0..random.random_range(1..=6) {
                    rattle(&mut force, at, random.between(0.004, 0.03), rate, random);
                    at += random.between(0.04, 0.16);
                }
                Surface::new(
                    24,
                    random.scale(150.0, 900.0),
                    14_000.0,
                    random.scale(0.01, 0.1),
                    random.normal(0.3),
                    random,
                )
            }
            Self::Clatter => {
                for _ in 0..random.random_range(1..=4) {
                    rattle(&mut force, random.scale(0.001, 0.25), random.scale(0.001, 0.04), rate, random);
                }
                let count = random.random_range(4..=20);
                Surface::new(count, random.scale(400.0, 3000.0), 12_000.0, random.scale(0.001, 0.02), 0.0, random)
            }
            Self::Talk => {
                let (secs, pitch_hz, glide) = (random.scale(0.08, 0.5), random.scale(85.0, 280.0), random.normal(0.3));
                let mut at = 0.0;
                while let Some(rest) = force.get_mut((at * rate) as usize..).filter(|_| at < secs) {
                    strike(rest, 0.0006 * rate, (PI * at / secs).sin().powi(2) + 0.02);
                    at += random.scale(0.99, 1.01) / (pitch_hz * (glide * at / secs).exp());
                }
                Surface::new(5, random.between(250.0, 600.0), 4500.0, 0.08, -0.3, random)
            }
            Self::Rustle => {
                let len = (random.scale(0.03, 0.5) * rate).min(force.len() as f32);
                let skew = random.scale(0.3, 1.5);
                for (step, chunk) in force[..len as usize].chunks_mut(128).enumerate() {
                    let level = (PI * (step as f32 * 128.0 / len).powf(skew)).sin().max(0.0) * random.scale(0.4, 2.0);
                    chunk.iter_mut().for_each(|force| *force = random.normal(level));
                }
                Surface::new(16, random.scale(80.0, 2500.0), 15_000.0, 0.3, random.between(-0.3, 1.0), random)
            }
        };
        body.sound(&force, sample_rate_hz, random.scale(0.02, 0.4), out, random);
    }
}

/// A few hard, small impacts within `secs` from `at`.
fn rattle(force: &mut [f32], at: f32, secs: f32, rate: f32, random: &mut Random) {
    let level = random.scale(0.3, 1.0);
    for _ in 0..random.random_range(2..=6) {
        if let Some(rest) = force.get_mut(((at + random.between(0.0, secs)) * rate) as usize..) {
            strike(rest, random.scale(0.00005, 0.0006) * rate, level * random.scale(0.2, 1.0));
        }
    }
}
