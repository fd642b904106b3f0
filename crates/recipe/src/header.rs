//! What a model file says of itself.

use handwave_signal::{Kind, SignalError, check_setting, listen::Timing};
use serde::{Deserialize, Serialize};

use crate::Recipe;

/// The label of clips that show what is no gesture. A model learns to ignore their like, and never answers with it.
pub const BACKGROUND: &str = "_background";

/// Whether a label says that nothing happened. It can be the answer for a clip, but is never an event.
pub fn is_idle(label: &str) -> bool {
    ["nothing", "silence"].iter().any(|idle| label.eq_ignore_ascii_case(idle))
}

/// Everything about a model but its weights. It refers to no default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// With every setting resolved.
    pub recipe: Recipe,
    pub labels: Vec<String>,
    /// Whether the networks have one more output, for [`BACKGROUND`].
    pub background: bool,
    pub timing: Timing,
    /// A gesture is only reported from this probability on.
    pub min_confidence: f32,
    pub card: Card,
}

/// Where a model comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// What it was trained and tested on, in its maker's words.
    pub about: String,
    pub clips: usize,
    pub people: usize,
    pub seed: u64,
}

impl Header {
    pub fn kind(&self) -> Kind {
        self.recipe.kind()
    }

    /// How many outputs each network has.
    pub fn outputs(&self) -> usize {
        self.labels.len() + usize::from(self.background)
    }

    pub fn check(&self) -> Result<(), SignalError> {
        self.recipe.check()?;
        self.timing.check()?;
        check_setting("span_secs", self.recipe.front.span_secs, 0.02..=10.0)?;
        check_setting("labels", self.labels.len(), 1..=1000)?;
        check_setting("min_confidence", self.min_confidence, 0.0..=1.0)
    }
}
