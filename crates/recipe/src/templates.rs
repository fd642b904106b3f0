//! Classifiers that hold their examples, as data.

use handwave_signal::{SignalError, check_setting};
use serde::{Deserialize, Serialize};

/// A distance between two sequences of frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Warp {
    /// Dynamic time warping, with a Euclidean cost.
    Dtw,
    /// The same within a band of so many frames, with a penalty for each step off the diagonal.
    Banded { band: usize, penalty: f32 },
    /// Dynamic speed warping, which scales a frame's shifts as it stretches its time.
    Dsw { scales: Vec<f32>, debt_limit: f32 },
}

impl Warp {
    pub(crate) fn check(&self) -> Result<(), SignalError> {
        if let Self::Banded { band, penalty } = *self {
            return check_setting("band", band, 1..=1024).and(check_setting("penalty", penalty, 0.0..=100.0));
        }
        let Self::Dsw { scales, debt_limit } = self else { return Ok(()) };
        check_setting("scales", scales.len(), 1..=32)?;
        scales.iter().try_for_each(|&scale| check_setting("scales", scale, 0.01..=1.0))?;
        check_setting("debt_limit", *debt_limit, 0.0..=100.0)
    }
}

/// Recognition from a few examples, with no training.
///
/// A gesture becomes a fixed number of frames on a clock that runs only while something moves, so
/// that pace and pauses drop out before any warping. What is left to warp is then held nearly rigid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Teach {
    /// How far the clock follows activity instead of time, from 0 to 1.
    pub pacing: f32,
    /// What each step off the diagonal costs.
    pub stiffness: f32,
    /// The usual distance between two takes of one gesture, for when there is only one of each.
    pub spread: f32,
}

impl Teach {
    pub(crate) fn check(&self) -> Result<(), SignalError> {
        check_setting("pacing", self.pacing, 0.0..=1.0)?;
        check_setting("stiffness", self.stiffness, 0.0..=100.0)?;
        check_setting("spread", self.spread, 0.001..=100.0)
    }
}
