//! Networks and their training, as data.

use handwave_signal::{SignalError, check_setting};
use serde::{Deserialize, Serialize};

use crate::{Front, View};

/// One network of a model. A dense layer with one output for each label follows its last layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub view: View,
    /// For [`Front::Bands`]: 0 shows the span in real time. More fits the gesture to the input, on a
    /// clock that follows its activity this far, as [`crate::Teach`] does.
    pub pacing: f32,
    pub layers: Vec<Layer>,
}

/// Sizes are `[frames, bands]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// A convolution and ReLU. If it is `padded`, its input's edge is repeated; if `normalised`, batch norm comes between the two.
    Conv {
        channels: usize,
        kernel: [usize; 2],
        stride: [usize; 2],
        padded: bool,
        normalised: bool,
    },
    /// With `round_up`, a rest that is smaller than `size` is pooled too.
    MaxPool {
        size: [usize; 2],
        round_up: bool,
    },
    MeanPool {
        size: [usize; 2],
    },
    /// A dense layer over the whole input, and ReLU.
    Dense(usize),
    /// Makes the bands part of the channels, so that later layers know at which speed or pitch something happens.
    FoldBands,
    /// Each channel's mean and maximum over the whole input.
    MeanAndMax,
    /// Zeroes this share of the values while training.
    Dropout(f32),
}

impl Member {
    pub(crate) fn check(&self, front: &Front) -> Result<(), SignalError> {
        if !front.has(self.view) {
            return Err(SignalError::Setting("view"));
        }
        check_setting("pacing", self.pacing, 0.0..=1.0)?;
        check_setting("layers", self.layers.len(), 0..=64)?;
        let sizes = |sizes: [usize; 2]| sizes.into_iter().try_for_each(|size| check_setting("kernel", size, 1..=16));
        self.layers.iter().try_for_each(|layer| match *layer {
            Layer::Conv { channels, kernel, stride, .. } => {
                check_setting("channels", channels, 1..=1024).and(sizes(kernel)).and(sizes(stride))
            }
            Layer::MaxPool { size, .. } | Layer::MeanPool { size } => sizes(size),
            Layer::Dense(units) => check_setting("dense", units, 1..=4096),
            Layer::Dropout(share) => check_setting("dropout", share, 0.0..=0.9),
            Layer::FoldBands | Layer::MeanAndMax => Ok(()),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    AdamW,
    Sgd,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// With this much label smoothing.
    CrossEntropy(f32),
    /// Each label against the rest, with this penalty on the squared weights. With no layers, that is a linear SVM.
    SquaredHinge(f32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub epochs: usize,
    /// A small data set is gone through more often than `epochs`, until it has had this many steps.
    pub min_steps: usize,
    pub batch: usize,
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub optimiser: Optimiser,
    /// Whether the rate warms up and then falls along a cosine, or stays as it is.
    pub annealed: bool,
    pub loss: Loss,
    /// Only for [`Front::Bands`].
    pub augmentation: Option<Augmentation>,
}

/// How far each training clip is changed, at most, each time that it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Augmentation {
    /// Replay faster or slower by this factor, which changes duration and shifts together as a real hand does.
    pub replay: f32,
    /// Let that speed wander within the clip by this factor.
    pub wobble: f32,
    /// Scale the shifts or pitches alone by this factor, as a larger gesture or another table does.
    pub stretch: f32,
    /// Move it within the span by this share of the span.
    pub shift: f32,
    /// Let its level wander over time and over the bands.
    pub ripple_db: f32,
    /// Cut off up to this share of the span at either end.
    pub crop: f32,
    /// Add noise up to this level, against the carrier or, for scratch input, the clip's peak.
    pub noise_db: f32,
    /// For sonar, let the carrier itself flutter by up to this level, as wind and a shaking hand make it.
    pub flutter_db: f32,
    /// Fade up to this share of another clip into it, label and all.
    pub blend: f32,
}

impl Training {
    pub(crate) fn check(&self, front: &Front) -> Result<(), SignalError> {
        check_setting("epochs", self.epochs, 1..=100_000)?;
        check_setting("min_steps", self.min_steps, 0..=1_000_000)?;
        check_setting("batch", self.batch, 2..=1024)?;
        check_setting("learning_rate", self.learning_rate, 1e-7..=10.0)?;
        check_setting("weight_decay", self.weight_decay, 0.0..=10.0)?;
        let (Loss::CrossEntropy(amount) | Loss::SquaredHinge(amount)) = self.loss;
        check_setting("loss", amount, 0.0..=0.9)?;
        let Some(Augmentation { replay, wobble, stretch, shift, ripple_db, crop, noise_db, flutter_db, blend }) =
            self.augmentation
        else {
            return Ok(());
        };
        if !matches!(front, Front::Bands(_)) {
            return Err(SignalError::Setting("augmentation"));
        }
        check_setting("blend", blend, 0.0..=0.5)?;
        check_setting("flutter_db", flutter_db, -200.0..=0.0)?;
        [replay, wobble, stretch]
            .into_iter()
            .try_for_each(|factor| check_setting("augmentation", factor, 1.0..=2.0))?;
        [shift, crop].into_iter().try_for_each(|share| check_setting("augmentation", share, 0.0..=0.45))?;
        check_setting("ripple_db", ripple_db, 0.0..=30.0)?;
        check_setting("noise_db", noise_db, -200.0..=0.0)
    }
}
