//! Recipes, model headers and results as plain data, with no arithmetic and no Burn.

mod catalogue;
mod front;
mod header;
mod network;
mod prediction;

pub use front::{Analysis, Front, SonarFront, View};
use handwave_signal::{Kind, SignalError};
pub use header::{BACKGROUND, Card, Header, is_idle};
pub use network::{Augmentation, Layer, Member, Training};
pub use prediction::{Detection, Prediction};
use serde::{Deserialize, Serialize};

/// Why a recipe cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum RecipeError {
    #[error("there is no recipe named {0:?}; the recipes are {names}", names = Recipe::NAMES.join(", "))]
    Unknown(String),
    #[error("the recipe has no setting {0:?}")]
    UnknownSetting(String),
    #[error("{value:?} does not suit the setting {path}: {reason}")]
    BadValue { path: String, value: String, reason: String },
    #[error(transparent)]
    OutOfRange(#[from] SignalError),
}

/// A method of recognition: how a clip becomes features, what judges them, and how that learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub front: Front,
    /// Networks that are trained apart, and whose probabilities are averaged.
    pub members: Vec<Member>,
    pub training: Training,
}

impl Recipe {
    pub fn kind(&self) -> Kind {
        self.front.kind()
    }

    /// Changes one setting, given as in `training.epochs=80`. Lists are entered by number.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), RecipeError> {
        let mut tree = serde_json::to_value(&*self).expect("a recipe is plain data");
        let setting = tree.pointer_mut(&format!("/{}", path.replace('.', "/")));
        *setting.ok_or_else(|| RecipeError::UnknownSetting(path.into()))? =
            serde_json::from_str(value).unwrap_or_else(|_| value.into());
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

    /// Refuses settings that are out of range, as they may be in a file.
    pub fn check(&self) -> Result<(), SignalError> {
        self.front.check()?;
        self.training.check()?;
        handwave_signal::check_setting("members", self.members.len(), 1..=8)?;
        self.members.iter().try_for_each(|member| member.check(self.kind()))
    }
}
