//! The hand gestures, and the movements that are none.

use glam::Vec3;
use handwave_signal::Random;
use rand::RngExt;

use crate::{
    Draw,
    motion::{Motion, Part, Person, scatter},
};

const TOWARD: Vec3 = Vec3::NEG_Z;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Push,
    Pull,
    DoubleTap,
    Wave,
    /// One quick tap of a finger.
    Click,
    /// Covers the microphone for a moment.
    Block,
    /// Draws through these corners, which are in units of the gesture's size.
    Draw(&'static [[f32; 2]]),
    /// A full turn, clockwise for 1 and the other way for -1.
    Circle(f32),
    Nothing,
}

/// What people do near a device without meaning anything by it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unrest {
    /// The hand comes in from the side, or leaves that way.
    Arrival,
    /// The hand goes back at leisure after a gesture.
    Return,
    Sway,
    /// A hand reaches down for the keyboard and types.
    Reach,
    Typing,
}

impl Unrest {
    pub const ALL: [Self; 5] = [Self::Arrival, Self::Return, Self::Sway, Self::Reach, Self::Typing];

    /// Adds this to `motion` from `start` on, and returns when it ends.
    pub fn perform(self, motion: &mut Motion, start: f32, random: &mut Random) -> f32 {
        match self {
            Self::Arrival => {
                let by = Vec3::new(random.normal(0.1), 0.14 * random.sign(), random.normal(0.04));
                motion.stroke(Part::Arm, start, random.between(0.8, 1.5), by)
            }
            Self::Return => {
                let by = TOWARD * random.between(0.04, 0.18) * random.sign() + scatter(0.02, random);
                motion.stroke(Part::Arm, start, 1.875 * by.length() / leisurely_mps(random), by)
            }
            Self::Sway => {
                let end = start + random.between(1.0, 2.5);
                motion.wander(Part::Body, start..end, random.between(0.02, 0.06), 1.0, random);
                motion.wander(Part::Arm, start..end, random.between(0.005, 0.025), 0.8, random);
                end + 0.8
            }
            Self::Reach => {
                let by = Vec3::new(random.normal(0.06), -random.between(0.08, 0.18), random.normal(0.03));
                let landed = motion.stroke(Part::Arm, start, random.between(0.6, 1.1), by);
                Self::Typing.perform(motion, landed, random)
            }
            Self::Typing => {
                let end = start + random.between(0.3, 2.2);
                motion.wander(Part::Fingers, start..end, random.between(0.003, 0.009), 0.13, random);
                motion.wander(Part::Arm, start..end, random.between(0.002, 0.008), 0.35, random);
                end + 0.3
            }
        }
    }
}

/// The top speed of a hand that is only going back. Anything much quicker is a push or a pull.
pub fn leisurely_mps(random: &mut Random) -> f32 {
    random.between(0.14, 0.32)
}

impl Gesture {
    /// Adds this to `motion` from `start` on, and returns when it ends. Drawn shapes are `size_m` across.
    pub fn perform(self, motion: &mut Motion, start: f32, size_m: f32, person: &Person, random: &mut Random) -> f32 {
        let slowness = person.slowness * random.scale(0.85, 1.18);
        let size = person.size * random.scale(0.8, 1.25);
        let toward = (TOWARD + person.aim + scatter(0.1, random)).normalize();
        let mut hand = Hand { motion, now: start, wrist: person.wrist, random };
        match self {
            Self::Push => hand.thrust(toward, size, slowness),
            Self::Pull => hand.thrust(-toward, size, slowness),
            Self::DoubleTap => {
                let (depth, slowness) =
                    (hand.random.scale(0.06, 0.14) * size.max(0.85), slowness * hand.random.scale(0.9, 1.35));
                [false, true].into_iter().for_each(|last| hand.tap(toward * depth, slowness, last));
            }
            Self::Click => hand.tap(toward * 0.035 * size, slowness, false),
            Self::Wave => hand.wave(size, slowness),
            Self::Block => {
                let by = TOWARD * 0.055;
                hand.now = hand.motion.stroke(Part::Arm, start, 0.4 * slowness, by) + 0.35 * slowness;
                hand.now = hand.motion.stroke(Part::Arm, hand.now, 0.4 * slowness, -by);
            }
            Self::Draw(corners) => hand.draw(corners.iter().copied(), size_m * size, 0.38 * slowness, 0.15),
            Self::Circle(turn) => {
                let corner = |step: u8| (f32::from(step) * std::f32::consts::FRAC_PI_4).sin_cos();
                let corners = (0..=8).map(corner).map(|(sin, cos)| [0.5 * turn * sin, 0.5 * cos]);
                hand.draw(corners, size_m * size, 0.3 * slowness, 0.6);
            }
            Self::Nothing => hand.now += 1.0,
        }
        hand.now
    }
}

struct Hand<'a> {
    motion: &'a mut Motion,
    now: f32,
    wrist: f32,
    random: &'a mut Random,
}

impl Hand<'_> {
    /// A stroke that arm and wrist share, and that overlaps the one before by `overlap` of its length.
    fn swing(&mut self, by: Vec3, secs: f32, overlap: f32) {
        let start = self.now - overlap * secs;
        self.motion.stroke(Part::Fingers, start, secs, by * self.wrist);
        self.now = self.motion.stroke(Part::Arm, start, secs, by * (1.0 - self.wrist));
    }

    fn thrust(&mut self, direction: Vec3, size: f32, slowness: f32) {
        let by = direction * 0.16 * size;
        if self.random.chance(0.25) {
            let wind_up = -by * self.random.between(0.05, 0.2);
            self.now = self.motion.stroke(Part::Arm, self.now, 0.3 * slowness, wind_up) - 0.05;
        }
        let secs = (self.random.between(0.3, 0.62) * slowness).min(1.875 * by.length() / 0.45);
        let flick = by * self.random.between(0.0, 0.3) * self.wrist;
        self.motion.stroke(Part::Fingers, self.now + secs * self.random.between(0.1, 0.4), secs * 0.6, flick);
        self.motion.stroke(Part::Body, self.now, secs * 1.2, by * self.random.between(0.0, 0.1));
        self.now = self.motion.stroke(Part::Arm, self.now, secs, by);
        // Some let the hand spring back at once, though never as briskly as it went.
        if self.random.chance(0.3) {
            let back = -by * self.random.between(0.2, 0.9);
            self.now = self.motion.stroke(Part::Arm, self.now - 0.04, secs * self.random.between(1.1, 1.7), back);
        }
    }

    /// After the `last` tap there is no hurry to lift the hand again.
    fn tap(&mut self, by: Vec3, slowness: f32, last: bool) {
        let by = by * self.random.scale(0.8, 1.25);
        let (down, up) = (self.random.between(0.14, 0.24), self.random.between(0.19, 0.32));
        self.swing(by, down * slowness, 0.1);
        let back = -by * if last { self.random.between(0.0, 1.0) } else { self.random.between(0.7, 1.0) };
        self.swing(back, up * slowness, 0.1);
    }

    /// The hand swings about the wrist or the elbow, so it also turns, and its edges move opposite ways.
    fn wave(&mut self, size: f32, slowness: f32) {
        let slant = self.random.sign() * self.random.between(0.2, 0.7);
        let across = Vec3::new(self.random.sign(), self.random.normal(0.3), slant).normalize();
        let (width, secs) = (0.15 * size.max(0.9), self.random.scale(0.2, 0.36) * slowness);
        let turn = self.random.between(0.2, 0.55);
        let (swings, mut at) = (self.random.random_range(4..=7), Vec3::ZERO);
        for swing in 0..swings {
            let side = if swing + 1 == swings { 0.0 } else { 0.5 - (swing % 2) as f32 };
            let to = across * width * side * self.random.scale(0.8, 1.2) + scatter(0.005, self.random);
            let secs = secs * self.random.scale(0.88, 1.12);
            self.swing(to - at, secs, if swing == 0 { 0.0 } else { 0.25 });
            self.motion.stroke(Part::Twist, self.now - secs, secs, TOWARD * turn * (to - at).x);
            at = to;
        }
    }

    fn draw(&mut self, corners: impl Iterator<Item = [f32; 2]>, size_m: f32, stroke_secs: f32, overlap: f32) {
        let corners: Vec<Vec3> =
            corners.map(|[x, y]| (Vec3::new(x, y, -0.3 * y) + scatter(0.04, self.random)) * size_m).collect();
        for (index, side) in corners.windows(2).enumerate() {
            let secs = stroke_secs * self.random.scale(0.87, 1.15);
            self.swing(side[1] - side[0], secs, if index == 0 { 0.0 } else { overlap });
        }
    }
}
