//! The reflectors between a speaker and a microphone.

use std::f32::consts::TAU;

use glam::Vec3;
use handwave_signal::{Random, SPEED_OF_SOUND_MPS, db_to_amplitude};
use num_complex::Complex32;

use crate::{
    Draw,
    motion::{Pose, scatter},
};

/// No reflector is a point: its echo stops growing at about this distance.
const NEAR_M: f32 = 0.08;

/// A patch of skin or cloth, and one way by which its echo reaches the microphone.
#[derive(Clone, Debug)]
struct Reflector {
    rest: Vec3,
    /// How much of each part's displacement it follows.
    arm: f32,
    fingers: f32,
    twist: f32,
    body: f32,
    gain: f32,
    /// The microphone, or its mirror image in a wall or the table.
    listener: Vec3,
    /// 2 for sound that goes to the hand and back twice.
    trips: f32,
}

impl Reflector {
    /// The echo's amplitude and the length of its path.
    fn path(&self, pose: &Pose, speaker: Vec3) -> (f32, f32) {
        let at = self.rest
            + pose.arm * self.arm
            + pose.fingers * self.fingers
            + pose.twist * self.twist
            + pose.body * self.body;
        let (out, back) = (at.distance(speaker), at.distance(self.listener));
        (self.gain / ((out + NEAR_M) * (back + NEAR_M)), self.trips * (out + back))
    }
}

/// A device, a hand in front of it, and the arm and body behind that.
#[derive(Clone, Debug)]
pub struct Scene {
    speaker: Vec3,
    microphone: Vec3,
    hand: Vec3,
    reflectors: Vec<Reflector>,
}

impl Scene {
    /// One small reflector straight ahead of a speaker that is also the microphone.
    pub fn point(distance_m: f32, echo_db: f32) -> Self {
        let hand = Vec3::Z * distance_m;
        let point = Reflector {
            rest: hand,
            arm: 1.0,
            fingers: 1.0,
            twist: 0.0,
            body: 0.0,
            gain: 1.0,
            listener: Vec3::ZERO,
            trips: 1.0,
        };
        Self { speaker: Vec3::ZERO, microphone: Vec3::ZERO, hand, reflectors: vec![point] }.at_level(echo_db)
    }

    /// A hand at rest `distance_m` from the device, whose echo there is `echo_db` against the direct sound.
    ///
    /// `device` decides where the speaker and the microphone sit, and `random` everything else.
    pub fn new(distance_m: f32, echo_db: f32, device: &mut Random, random: &mut Random) -> Self {
        let speaker = Vec3::new(device.sign() * device.between(0.02, 0.1), -device.between(0.02, 0.08), 0.0);
        let microphone = Vec3::new(device.normal(0.02), device.normal(0.04), 0.0);
        let hand = Vec3::Z * distance_m + scatter(0.15 * distance_m, random) * Vec3::new(1.0, 1.0, 0.3);
        let elbow = Vec3::new(random.normal(0.12), -random.between(0.1, 0.25), random.between(0.1, 0.25));
        let (arm_gain, body_gain) = (random.scale(0.3, 1.3), random.scale(0.5, 4.0));

        let mut reflectors = Vec::new();
        let mut add = |rest: Vec3, [arm, fingers, body]: [f32; 3], gain: f32, random: &mut Random| {
            let gain = gain * random.scale(0.4, 1.6) * random.sign();
            let twist = if body == 0.0 { random.between(-1.0, 1.0) } else { 0.0 };
            reflectors.push(Reflector { rest, arm, fingers, twist, body, gain, listener: microphone, trips: 1.0 });
        };
        for patch in 0..12 {
            // From the wrist, which follows only the arm, to the fingertips, which are small.
            let along = (patch as f32 + random.between(0.0, 1.0)) / 12.0;
            let rest = hand + Vec3::Y * (along - 0.5) * 0.14 + scatter(0.02, random);
            add(rest, [1.0, 1.25 * along, 0.0], 1.2 - 0.8 * along, random);
        }
        for patch in 0..10 {
            let along = (patch as f32 + random.between(0.0, 1.0)) / 10.0;
            let rest = hand + elbow * (0.25 + 1.2 * along) + scatter(0.025, random);
            add(rest, [1.0 - 0.95 * along, 0.0, along], arm_gain, random);
        }
        for _ in 0..4 {
            add(hand + Vec3::Z * 0.4 + scatter(0.12, random), [0.03, 0.0, 1.0], body_gain, random);
        }

        // Walls and the table show the hand from other sides, which smears its shift down to zero
        // and a little beyond; a second trip between hand and device doubles it.
        let (mirror_gain, second_trip_gain) = (random.scale(0.15, 0.9), random.scale(0.04, 0.3));
        for index in 0..14 {
            let mut copy = reflectors[index].clone();
            if index % 3 == 2 {
                (copy.gain, copy.trips) = (copy.gain * second_trip_gain, 2.0);
            } else {
                copy.gain *= mirror_gain;
                copy.listener = hand + (scatter(1.0, random) - 0.3 * Vec3::Z).normalize() * random.between(0.4, 1.0);
            }
            reflectors.push(copy);
        }
        Self { speaker, microphone, hand, reflectors }.at_level(echo_db)
    }

    fn at_level(mut self, echo_db: f32) -> Self {
        let power: f32 =
            self.reflectors.iter().map(|reflector| reflector.path(&Pose::default(), self.speaker).0.powi(2)).sum();
        let gain = db_to_amplitude(echo_db) / power.sqrt();
        self.reflectors.iter_mut().for_each(|reflector| reflector.gain *= gain);
        self
    }

    /// What the scene does to a tone at this pose: the direct sound, 1, plus every delayed and weakened echo.
    pub fn response(&self, pose: &Pose, carrier_hz: f32) -> Complex32 {
        let turns_per_m = carrier_hz / SPEED_OF_SOUND_MPS;
        let echo = |reflector: &Reflector| {
            let (amplitude, path_m) = reflector.path(pose, self.speaker);
            Complex32::from_polar(amplitude, -TAU * (path_m * turns_per_m).fract())
        };
        // A palm within a few centimetres shades the microphone.
        let gap = (self.hand + pose.arm - self.microphone) / Vec3::new(0.08, 0.1, 0.025);
        let direct = 1.0 - 0.85 * (-gap.length_squared()).exp();
        self.reflectors.iter().map(echo).sum::<Complex32>() + direct
    }
}
