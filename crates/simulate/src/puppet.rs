//! A simulated hand that follows a pointer and does gestures on request, as a stream without end.

use std::collections::VecDeque;

use glam::Vec3;
use handwave_signal::{Kind, Random};
use rand::SeedableRng;

use crate::{
    motion::{Motion, Person},
    room::{Oscillator, Room},
    scene::Scene,
    takes::{Act, GestureSet, SETS, Sitting},
};

/// How far the pointer can move the hand from rest, sideways and toward the device.
const REACH_M: f32 = 0.22;
/// The hand follows the pointer like a critically damped spring of this many radians a second.
const FOLLOWING: f32 = 30.0;
/// After a requested gesture the hand goes back at leisure.
const RETURN_MPS: f32 = 0.22;

pub struct Puppet {
    sitting: Sitting,
    scene: Scene,
    room: Room,
    tone: Oscillator,
    random: Random,
    target: Vec3,
    place: Vec3,
    velocity: Vec3,
    /// The gestures that were asked for, timed from `motion_start`.
    motion: Motion,
    motion_start: f64,
    /// Sound from the table that has yet to be heard.
    ringing: VecDeque<f32>,
}

impl Puppet {
    pub const SAMPLE_RATE_HZ: u32 = 48_000;

    /// A hand that knows the set with most of these labels.
    pub fn new(kind: Kind, labels: &[String]) -> Self {
        let known = |set: &GestureSet| labels.iter().filter(|label| set.act(label).is_some()).count();
        let set =
            SETS.into_iter().rev().filter(|set| set.kind() == kind).max_by_key(known).expect("each kind has a set");
        let mut sitting = Sitting::new(set, 0, 0);
        (sitting.person, sitting.rough) = (Person::TYPICAL, false);
        (sitting.sample_rate_hz, sitting.carrier_hz, sitting.margin_db) = (Self::SAMPLE_RATE_HZ, 19_000.0, 48.0);
        let mut random = Random::seed_from_u64(1);
        let (scene, (room, tone)) = (sitting.scene(&mut random), sitting.room(&mut random));
        let (still, motion) = (Vec3::ZERO, Motion::default());
        Self {
            sitting,
            scene,
            room,
            tone,
            random,
            target: still,
            place: still,
            velocity: still,
            motion,
            motion_start: 0.0,
            ringing: VecDeque::new(),
        }
    }

    pub fn carrier_hz(&self) -> Option<f64> {
        (self.sitting.set.kind() == Kind::Sonar).then_some(self.sitting.carrier_hz.into())
    }

    /// The labels that [`Self::perform`] takes.
    pub fn acts(&self) -> Vec<String> {
        self.sitting.set.acts.iter().map(|(label, _)| label.to_string()).collect()
    }

    /// Sends the hand to a place; both run from -1 to 1. With `jump` it is there at once.
    pub fn point(&mut self, right: f32, toward: f32, jump: bool) {
        self.target = Vec3::new(0.5 * right, 0.0, -toward).clamp(Vec3::NEG_ONE, Vec3::ONE)
            * REACH_M.min(0.75 * self.sitting.set.distance_m);
        if jump {
            (self.place, self.velocity) = (self.target, Vec3::ZERO);
        }
    }

    /// From now on it moves like the person with this number, or for 0 like a typical one, and takes so many times as long.
    pub fn mime(&mut self, person: u64, slowness: f32) {
        let own = if person == 0 { Person::TYPICAL } else { Sitting::new(self.sitting.set, person, 0).person };
        self.sitting.person = Person { slowness: own.slowness * slowness, ..own };
    }

    /// Starts a gesture, after any that are still under way.
    pub fn perform(&mut self, label: &str) {
        match self.sitting.set.act(label) {
            Some(Act::Hand(gesture)) => {
                let mut start = self.motion.end_secs() + 0.5;
                if self.room.secs() > self.motion_start + f64::from(start) {
                    (self.motion, self.motion_start, start) = (Motion::default(), self.room.secs(), 0.05);
                }
                let end = gesture.perform(
                    &mut self.motion,
                    start,
                    self.sitting.set.size_m,
                    &self.sitting.person,
                    &mut self.random,
                );
                self.motion.go_back(end + 0.6, RETURN_MPS);
            }
            Some(act) => self.ringing.extend(self.sitting.touch(Some(act), &mut self.random).0),
            None => {}
        }
    }

    /// The next samples at the microphone.
    pub fn sound(&mut self, len: usize) -> Vec<f32> {
        if self.carrier_hz().is_none() {
            let hum = self.sitting.hum(len, &mut self.random);
            return hum.into_iter().map(|hum| hum + self.ringing.pop_front().unwrap_or_default()).collect();
        }
        let (step, carrier_hz) = (1.0 / Self::SAMPLE_RATE_HZ as f32, self.sitting.carrier_hz);
        let sample = |_| {
            let pull = (self.target - self.place) * (FOLLOWING * FOLLOWING) - self.velocity * (2.0 * FOLLOWING);
            // The constant keeps a resting hand's speed from decaying into slow subnormal numbers.
            self.velocity += pull * step + 1e-12;
            self.place += self.velocity * step;
            self.room.hear(self.tone.next(), carrier_hz, |secs| {
                let mut pose = self.motion.pose((secs - self.motion_start) as f32);
                pose.arm += self.place;
                self.scene.response(&pose, carrier_hz)
            })
        };
        (0..len).map(sample).collect()
    }
}
