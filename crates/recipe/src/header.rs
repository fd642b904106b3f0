//! What a model file says of itself.

use handwave_signal::{Kind, SignalError, check_setting, listen::Timing};
use serde::{Deserialize, Serialize};

use crate::{Classifier, Front, Recipe};

/// The middle of the sensitivity slider, which runs from 0 to 1.
pub const USUAL_SENSITIVITY: f32 = 0.5;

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
    /// Whether it knows [`BACKGROUND`], as one more class after the labels.
    pub background: bool,
    /// The class of each template, for a model that holds examples.
    pub templates: Vec<usize>,
    /// For such a model, how far a clip may be from its nearest class before it is likelier no gesture.
    pub reach: f32,
    pub timing: Timing,
    /// At the usual sensitivity, a gesture is only reported from this probability on.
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
    /// Pairs of labels whose examples are too alike to tell apart.
    pub too_alike: Vec<[String; 2]>,
}

/// What a page needs to know of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub kind: Kind,
    pub recipe: String,
    pub labels: Vec<String>,
    pub voters: Vec<String>,
    /// Whether the clips that it learnt from can be seen in it.
    pub holds_examples: bool,
    pub card: Card,
}

impl Header {
    pub const MAX_LABELS: usize = 1000;

    pub fn kind(&self) -> Kind {
        self.recipe.kind()
    }

    /// How many classes it has.
    pub fn outputs(&self) -> usize {
        self.labels.len() + usize::from(self.background)
    }

    pub fn summary(&self) -> Summary {
        let (recipe, labels) = (self.recipe.name.clone(), self.labels.clone());
        Summary {
            kind: self.kind(),
            recipe,
            labels,
            voters: self.recipe.voters(),
            holds_examples: !self.templates.is_empty(),
            card: self.card.clone(),
        }
    }

    /// The timing and the least confidence at a sensitivity from 0 to 1.
    ///
    /// Lower asks for a stronger signal and a surer answer, and higher for less of both.
    pub fn at_sensitivity(&self, sensitivity: f32) -> (Timing, f32) {
        let strictness = 1.0 - 2.0 * sensitivity.clamp(0.0, 1.0);
        let (mut timing, least) = (self.timing, self.min_confidence);
        let stricter_db = if self.kind() == Kind::Sonar { 12.0 } else { 30.0 };
        let segmenter = &mut timing.segmenter;
        segmenter.open_db = (segmenter.open_db + strictness * if strictness > 0.0 { stricter_db } else { 4.0 })
            .clamp(segmenter.keep_db, 100.0);
        (timing, least + 0.85 * strictness * if strictness > 0.0 { 1.0 - least } else { least })
    }

    pub fn check(&self) -> Result<(), SignalError> {
        self.recipe.check()?;
        self.timing.check()?;
        if let Front::Bands(bands) = &self.recipe.front {
            check_setting("span_secs", bands.span_secs, 0.02..=10.0)?;
        }
        check_setting("labels", self.labels.len(), 1..=Self::MAX_LABELS)?;
        let holds_examples = !matches!(self.recipe.classifier, Classifier::Networks { .. });
        check_setting("templates", self.templates.len(), if holds_examples { 1..=100_000 } else { 0..=0 })?;
        self.templates.iter().try_for_each(|&class| check_setting("templates", class, 0..=self.outputs() - 1))?;
        check_setting("reach", self.reach, 0.0..=1e6)?;
        check_setting("min_confidence", self.min_confidence, 0.0..=1.0)
    }
}
