//! Recipes, model headers and results as plain data, with no arithmetic and no Burn.

mod catalogue;
mod front;
mod header;
mod network;
mod prediction;
mod published;
mod templates;

pub use catalogue::{CATALOGUE, EXPERIMENTS, Entry, Experiment};
pub use front::{Analysis, Bands, Fit, Front, Normalisation, PaperMel, PaperStft, SonarFront, View, WarpFrames};
use handwave_signal::{Kind, SignalError, check_setting};
pub use handwave_study::BACKGROUND;
pub use header::{Card, Header, Summary, USUAL_SENSITIVITY, is_idle};
pub use network::{Augmentation, Layer, Loss, Member, Optimiser, Training};
pub use prediction::{Detection, Prediction, Progress};
use serde::{Deserialize, Serialize};
pub use templates::{Teach, Warp};

/// Why a recipe cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum RecipeError {
    #[error("there is no recipe named {0:?}")]
    Unknown(String),
    #[error("the recipe {0} is not for {1} signals")]
    WrongKind(String, Kind),
    #[error("the recipe {0} has no setting {1:?}")]
    UnknownSetting(String, String),
    #[error("{value:?} does not suit the setting {path}: {reason}")]
    BadValue { path: String, value: String, reason: String },
    #[error(transparent)]
    OutOfRange(#[from] SignalError),
}

/// A method of recognition: how a clip becomes features, and what judges them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub front: Front,
    #[serde(flatten)]
    pub classifier: Classifier,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "classifier", rename_all = "kebab-case")]
pub enum Classifier {
    /// Networks that are trained apart, and whose probabilities are averaged.
    Networks {
        members: Vec<Member>,
        training: Training,
    },
    /// The `k` nearest examples vote.
    Nearest {
        warp: Warp,
        k: usize,
    },
    Teach(Teach),
}

impl Recipe {
    pub fn kind(&self) -> Kind {
        self.front.kind()
    }

    /// The networks that a model of this recipe runs.
    pub fn members(&self) -> &[Member] {
        match &self.classifier {
            Classifier::Networks { members, .. } => members,
            _ => &[],
        }
    }

    /// The names of the networks that vote, each of which also has an answer of its own.
    pub fn voters(&self) -> Vec<String> {
        match &self.classifier {
            Classifier::Networks { members, .. } => members.iter().map(|member| member.name.clone()).collect(),
            _ => vec![self.name.clone()],
        }
    }

    /// Changes one setting, given as in `training.epochs=80`. Lists are entered by number, and
    /// `path+path` gives several settings the same value.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), RecipeError> {
        let mut tree = serde_json::to_value(&*self).expect("a recipe is plain data");
        for path in path.split('+') {
            let setting = tree.pointer_mut(&format!("/{}", path.replace('.', "/")));
            *setting.ok_or_else(|| RecipeError::UnknownSetting(self.name.clone(), path.into()))? =
                serde_json::from_str(value).unwrap_or_else(|_| value.into());
        }
        let bad = |error: serde_json::Error| RecipeError::BadValue {
            path: path.into(),
            value: value.into(),
            reason: error.to_string(),
        };
        let changed: Self = serde_json::from_value(tree).map_err(bad)?;
        changed.check()?;
        *self = changed;
        Ok(())
    }

    /// Refuses settings that are out of range or do not go together, as they may in a file.
    pub fn check(&self) -> Result<(), SignalError> {
        self.front.check()?;
        self.members().iter().try_for_each(|member| member.check(&self.front))?;
        match (&self.classifier, &self.front) {
            (Classifier::Networks { members, training }, front) => {
                check_setting("members", members.len(), 1..=8)?;
                check_setting("frames", front.shape(members[0].view)[0], 1..=4096)?;
                training.check(front)
            }
            (Classifier::Nearest { warp, k }, Front::WarpFrames(_)) => {
                check_setting("k", *k, 1..=1000).and(warp.check())
            }
            (
                Classifier::Nearest { warp: warp @ (Warp::Dtw | Warp::Banded { .. }), k },
                Front::Outline(_) | Front::Axes { .. },
            ) => check_setting("k", *k, 1..=1000).and(warp.check()),
            (Classifier::Teach(teach), Front::Bands(_)) => teach.check(),
            _ => Err(SignalError::Setting("classifier")),
        }
    }
}
