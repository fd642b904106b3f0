//! How an arm, its fingers and the body behind it move.

use glam::Vec3;
use handwave_signal::Random;

use crate::Draw;

/// Displacements from rest, in metres. The device is at the origin: x is right, y is up, and z
/// points at the person, so a push is negative z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub arm: Vec3,
    /// On top of the arm's.
    pub fingers: Vec3,
    /// One edge of the hand goes this way, and the other the opposite way.
    pub twist: Vec3,
    pub body: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Arm,
    Fingers,
    Twist,
    Body,
}

#[derive(Clone, Debug)]
struct Stroke {
    part: Part,
    start_secs: f32,
    secs: f32,
    by: Vec3,
}

/// A sum of minimum-jerk strokes, which is how people move. Strokes that overlap round their corner.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    strokes: Vec<Stroke>,
}

impl Motion {
    /// Adds a stroke, and returns when it ends. Its top speed is `1.875 * by / secs`.
    pub fn stroke(&mut self, part: Part, start_secs: f32, secs: f32, by: Vec3) -> f32 {
        self.strokes.push(Stroke { part, start_secs, secs, by });
        start_secs + secs
    }

    /// Where everything is at `secs`.
    pub fn pose(&self, secs: f32) -> Pose {
        let mut pose = Pose::default();
        for stroke in self.strokes.iter().filter(|stroke| secs > stroke.start_secs) {
            let t = ((secs - stroke.start_secs) / stroke.secs).min(1.0);
            let moved = stroke.by * (t * t * t * (10.0 - 15.0 * t + 6.0 * t * t));
            match stroke.part {
                Part::Arm => pose.arm += moved,
                Part::Fingers => pose.fingers += moved,
                Part::Twist => pose.twist += moved,
                Part::Body => pose.body += moved,
            }
        }
        pose
    }

    /// The same motion within these seconds, without the cost of all its other strokes.
    pub fn during(&self, secs: std::ops::Range<f32>) -> Self {
        let begun = self.strokes.iter().filter(|stroke| stroke.start_secs < secs.end).cloned();
        let (over, mut strokes): (Vec<_>, Vec<_>) =
            begun.partition(|stroke| stroke.start_secs + stroke.secs < secs.start);
        let Pose { arm, fingers, twist, body } = Self { strokes: over }.last_pose();
        let sums = [(Part::Arm, arm), (Part::Fingers, fingers), (Part::Twist, twist), (Part::Body, body)];
        strokes.extend(sums.map(|(part, by)| Stroke { part, start_secs: secs.start - 2.0, secs: 1.0, by }));
        Self { strokes }
    }

    /// Where everything comes to rest.
    pub fn last_pose(&self) -> Pose {
        self.pose(f32::MAX)
    }

    /// When the last stroke ends.
    pub fn end_secs(&self) -> f32 {
        self.strokes.iter().map(|stroke| stroke.start_secs + stroke.secs).fold(0.0, f32::max)
    }

    /// Takes the arm and the fingers back to rest at `speed_mps`, and returns when they arrive.
    pub fn go_back(&mut self, start_secs: f32, speed_mps: f32) -> f32 {
        let Pose { arm, fingers, .. } = self.last_pose();
        let secs = (1.875 * (arm + fingers).length() / speed_mps).max(0.3);
        self.stroke(Part::Fingers, start_secs, secs, -fingers);
        self.stroke(Part::Arm, start_secs, secs, -arm)
    }

    /// Lets `part` drift about its place by some `size_m`, in strokes of some `stroke_secs`.
    pub fn wander(
        &mut self,
        part: Part,
        secs: std::ops::Range<f32>,
        size_m: f32,
        stroke_secs: f32,
        random: &mut Random,
    ) {
        let (mut now, mut at) = (secs.start, Vec3::ZERO);
        while now < secs.end {
            let (to, length) = (scatter(size_m, random), stroke_secs * random.between(0.6, 1.5));
            self.stroke(part, now, length, to - at);
            (now, at) = (now + length * random.between(0.6, 1.1), to);
        }
        self.stroke(part, now, stroke_secs, -at);
    }
}

/// A random offset of `deviation` on each axis.
pub(crate) fn scatter(deviation: f32, random: &mut Random) -> Vec3 {
    Vec3::new(random.normal(deviation), random.normal(deviation), random.normal(deviation))
}

/// What stays the same between one person's gestures.
#[derive(Clone, Copy, Debug)]
pub struct Person {
    /// Multiplies how long gestures take.
    pub slowness: f32,
    /// Multiplies how far they go.
    pub size: f32,
    /// How far their "straight at the device" is off.
    pub aim: Vec3,
    /// The share of a tap or wave that comes from wrist and fingers instead of the arm.
    pub wrist: f32,
}

impl Person {
    /// Someone in the middle of every range.
    pub const TYPICAL: Self = Self { slowness: 1.0, size: 1.0, aim: Vec3::ZERO, wrist: 0.5 };

    pub fn random(random: &mut Random) -> Self {
        Self {
            slowness: random.scale(0.75, 1.35),
            size: random.scale(0.65, 1.4),
            aim: scatter(0.22, random),
            wrist: random.between(0.1, 0.95),
        }
    }
}
