//! What the browser and the server say to each other, apart from events.

use serde::{Deserialize, Serialize};

use crate::{Basis, Id, Verdict, access::Role, plan::Plan};

/// The media type of events in their stored form.
pub const LOG_TYPE: &str = "application/x-handwave-log";
/// Changes whenever what a reader has pulled so far is no longer what they should have.
pub const EPOCH_HEADER: &str = "handwave-epoch";
/// The number to pull after next time.
pub const NEXT_HEADER: &str = "handwave-next";
/// The number of the study's last event.
pub const LAST_HEADER: &str = "handwave-last";

/// What a link stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// The author of its events.
    pub person: Id,
    pub role: Role,
    /// All zeros for the administrator.
    pub study: Id,
    pub name: String,
}

/// A link as its study's owner sees it. The key is only known when it is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub id: Id,
    #[serde(flatten)]
    pub seat: Seat,
    pub revoked: bool,
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewLink {
    pub role: Role,
    #[serde(default)]
    pub name: String,
    /// For another link to an annotator or owner who has one.
    #[serde(default)]
    pub person: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewStudy {
    pub name: String,
    /// Who the owner is in a study that began in a browser.
    #[serde(default)]
    pub owner: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub id: Id,
    pub name: String,
    pub events: u64,
}

/// Trades an invitation for a participant's own link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joining {
    /// The new link's key, which the participant draws, so that asking twice joins once.
    pub key: String,
    /// A recruiter's id. Everyone who brings the same one carries on the same run, each with a link of their own.
    #[serde(default)]
    pub recruit: Option<String>,
    /// Only if that participant has joined before.
    #[serde(default)]
    pub resume: bool,
}

/// What a participant may know of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub study: Id,
    pub plan: Plan,
    pub full: bool,
    pub model: Option<SharedModel>,
}

/// What every page keeps asking about each link that its browser holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Every reader's epoch starts with this. It changes when something has been erased.
    pub epoch: String,
    /// The [`SharedModel::version`].
    pub model: Option<String>,
    /// This and the rest are only for a participant.
    pub closed: bool,
    /// Whether others have taken their place while they were away.
    pub full: bool,
    pub classroom: bool,
    pub silenced: bool,
}

/// Why a link will never work again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Revoked,
    /// Its study was.
    Deleted,
    /// Its participant has, or the owner has erased them.
    Withdrawn,
}

/// The answer to a push. Every event that is not listed is on the server's disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pushed {
    pub refused: Vec<Refused>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refused {
    pub id: Id,
    #[serde(flatten)]
    pub problem: Problem,
}

/// The body of every failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// For programs; it never changes.
    pub code: String,
    pub message: String,
}

impl Problem {
    pub fn ending(&self) -> Option<Ending> {
        match &*self.code {
            "revoked" => Some(Ending::Revoked),
            "deleted" => Some(Ending::Deleted),
            "withdrawn" => Some(Ending::Withdrawn),
            _ => None,
        }
    }
}

/// The model that the owner shares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SharedModel {
    /// Changes whenever the file does.
    pub version: String,
    pub name: String,
    /// Whether someone that it learnt from has withdrawn since.
    pub tainted: bool,
}

/// What a study can be written as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Audiofolder,
    Audacity,
    LabelStudio,
    EdgeImpulse,
    Study,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Audiofolder, Self::Audacity, Self::LabelStudio, Self::EdgeImpulse, Self::Study];

    pub fn name(self) -> &'static str {
        ["audiofolder", "audacity", "label-studio", "edge-impulse", "study"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wanted {
    pub format: Format,
    pub labels: Basis,
    pub audio: bool,
    /// For [`Format::Audiofolder`]: spectrograms as arrays.
    pub features: bool,
    /// Only those who agreed to a public release, under new ids.
    pub public: bool,
    /// For [`Format::Study`]: the audio of the recordings in the bin too.
    pub deleted: bool,
}

/// A suggestion from the labels so far, which only the page that worked it out has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveSuggestion {
    pub clip: Id,
    pub verdict: Verdict,
    pub confidence: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportRequest {
    #[serde(flatten)]
    pub wanted: Wanted,
    #[serde(default)]
    pub suggestions: Vec<LiveSuggestion>,
}

impl Default for Wanted {
    fn default() -> Self {
        Self {
            format: Format::default(),
            labels: Basis::default(),
            audio: true,
            features: false,
            public: false,
            deleted: false,
        }
    }
}
