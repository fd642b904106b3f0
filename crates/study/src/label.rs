//! The name of a class.

use serde::{Deserialize, Serialize};

/// The label of clips that show what is no gesture. A model learns to ignore their like, and never answers with it.
/// In a study, these are the clips marked "nothing here".
pub const BACKGROUND: &str = "_background";

const MAX_LETTERS: usize = 100;

/// Checked once, at the edge: stored events pass the same check as the text box.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Label(String);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LabelError {
    #[error("a label cannot be empty")]
    Empty,
    #[error("a label may have at most {MAX_LETTERS} letters")]
    TooLong,
    #[error("a label must be one line, without tabs")]
    Control,
}

impl TryFrom<String> for Label {
    type Error = LabelError;

    fn try_from(text: String) -> Result<Self, LabelError> {
        match text.trim() {
            "" => Err(LabelError::Empty),
            text if text.chars().count() > MAX_LETTERS => Err(LabelError::TooLong),
            text if text.contains(char::is_control) => Err(LabelError::Control),
            text => Ok(Self(text.into())),
        }
    }
}

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a file may mean this one by the other. A single letter's case is what it says.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|label| label.0.chars().flat_map(char::to_lowercase));
        self == other || (self.0.chars().nth(1).is_some() && own.eq(others))
    }
}
