//! A bat flies through a cave, as high as the hand is near. Lengths are in heights of the cave, from the bottom left.

use std::collections::VecDeque;

use handwave_signal::Random;
use rand::{RngExt, SeedableRng};

pub const LIVES: u32 = 3;
pub const BAT_X: f32 = 0.3;
pub const BAT_RADIUS: f32 = 0.035;
/// Half the width of a gate's rocks at their tips.
pub const TIP: f32 = 0.02;
/// The hand's travel from the floor to the roof.
const TRAVEL_M: f32 = 0.2;
const SPACING: f32 = 0.8;
/// Gates come from beyond the widest screen.
const HORIZON: f32 = 3.0;

/// A gap between a rock that hangs and one that stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    pub number: u32,
    /// From the start of the cave.
    pub x: f32,
    pub middle: f32,
    pub gap: f32,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub height: f32,
    /// How far the bat has flown.
    pub flown: f32,
    pub gates: VecDeque<Gate>,
    pub score: u32,
    pub lives: u32,
    /// The gate that it hit last.
    pub hit: Option<u32>,
    passed: u32,
    random: Random,
}

impl Game {
    pub fn new(seed: u64, height: f32) -> Self {
        let random = Random::seed_from_u64(seed);
        Self { height, flown: 0.0, gates: VecDeque::new(), score: 0, lives: LIVES, hit: None, passed: 0, random }
    }

    /// What goes past the floor or the roof is dropped, so that any resting place of the hand will do and drift cannot build up.
    pub fn steer(&mut self, toward_m: f32) {
        self.height = (self.height + toward_m / TRAVEL_M).clamp(BAT_RADIUS, 1.0 - BAT_RADIUS);
    }

    /// The gate that the bat comes to next.
    pub fn ahead(&self) -> Option<&Gate> {
        self.gates.iter().find(|gate| gate.number >= self.passed)
    }

    /// After a pause it goes on from where it was.
    pub fn fly(&mut self, secs: f32) {
        if self.lives == 0 {
            return;
        }
        self.flown += secs.min(0.05) * (0.36 + 0.012 * self.passed as f32).min(0.75);
        while self.gates.back().is_none_or(|last| last.x < self.flown + HORIZON) {
            let (number, x, before) =
                self.gates.back().map_or((0, 1.6, 0.5), |last| (last.number + 1, last.x + SPACING, last.middle));
            let gap = (0.42 - 0.008 * number as f32).max(0.22);
            let middle = (before + self.random.random_range(-0.4..0.4)).clamp(gap / 2.0 + 0.05, 0.95 - gap / 2.0);
            self.gates.push_back(Gate { number, x, middle, gap });
        }
        self.gates.retain(|gate| gate.x > self.flown - SPACING);
        let Some(&gate) = self.ahead() else { return };
        let (past, reach) = (self.flown + BAT_X - gate.x, TIP + BAT_RADIUS);
        if past > reach {
            self.score += u32::from(self.hit != Some(gate.number));
            self.passed += 1;
        } else if past > -reach
            && (self.height - gate.middle).abs() > gate.gap / 2.0 - BAT_RADIUS
            && self.hit != Some(gate.number)
        {
            (self.hit, self.lives) = (Some(gate.number), self.lives - 1);
        }
    }
}
