//! Hands, rooms, taps and device faults as audio.
//!
//! For sonar, a [`gestures::Gesture`] becomes a [`motion::Motion`]; a [`scene::Scene`] turns each
//! pose into the echo of a few dozen reflectors; and a [`room::Room`] puts that on a tone and adds
//! what real devices add. For scratch input, [`contact`] strikes and rubs a [`surface::Surface`].
//! [`takes`] joins these into labelled recordings. Everything follows from a seed.

pub mod contact;
pub mod gestures;
pub mod motion;
pub mod noises;
pub mod puppet;
pub mod room;
pub mod scene;
mod sketch;
pub mod surface;
pub mod takes;

use handwave_signal::Random;
use rand::RngExt;

/// The draws that the simulator is made of.
pub(crate) trait Draw {
    fn between(&mut self, low: f32, high: f32) -> f32;
    /// Even on a logarithmic scale, as suits sizes and frequencies.
    fn scale(&mut self, low: f32, high: f32) -> f32;
    fn normal(&mut self, deviation: f32) -> f32;
    fn chance(&mut self, probability: f32) -> bool;
    fn sign(&mut self) -> f32;
}

impl Draw for Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random::<f32>()
    }

    fn scale(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    fn normal(&mut self, deviation: f32) -> f32 {
        deviation * self.sample::<f32, _>(rand_distr::StandardNormal)
    }

    fn chance(&mut self, probability: f32) -> bool {
        self.random::<f32>() < probability
    }

    fn sign(&mut self) -> f32 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }
}
