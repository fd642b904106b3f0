//! What the log is made of.
//!
//! The stored form names no fields, so a released format may only gain variants, at the end of their enums.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Class, Hash, Id,
    plan::{Consent, Plan, SoundCheck},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: Id,
    pub author: Id,
    /// Shared by the events of one action, which are undone together. Without it, an event cannot be undone.
    #[serde(default)]
    pub group: Option<Id>,
    /// The group that this one undoes or redoes.
    #[serde(default)]
    pub reverts: Option<Id>,
    /// Set by a server that got the event from the study's owner, and not from its author.
    #[serde(default)]
    pub relayed: bool,
    pub change: Change,
}

impl Event {
    /// An event that stands alone.
    pub fn new(id: Id, author: Id, change: Change) -> Self {
        Self { id, author, group: None, reverts: None, relayed: false, change }
    }
}

/// Each change adds something or sets it outright, so applying it again does no harm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// `participant` is empty where nobody knows who made it.
    RecordingAdded {
        recording: Recording,
        #[serde(default)]
        participant: String,
        #[serde(default)]
        sitting: String,
    },
    /// Its audio is gone for good, and its clips with it, unless it is added again.
    RecordingErased {
        recording: Hash,
    },
    /// `span` is in samples. `participant` is empty unless it differs from the recording's.
    ClipAdded {
        clip: Id,
        recording: Hash,
        span: Range<u64>,
        #[serde(default)]
        participant: String,
        #[serde(default)]
        cut: Cut,
    },
    ClipMoved {
        clip: Id,
        span: Range<u64>,
    },
    /// Deletes or restores a clip. A recording goes with its last clip, if that is the whole of it.
    ClipRemoved {
        clip: Id,
        removed: bool,
    },
    ClipSpoilt {
        clip: Id,
        reason: Option<Spoilt>,
    },
    /// Makes the clip an example that annotators see beside this class.
    ExampleSet {
        clip: Id,
        class: Option<Id>,
    },
    LabelSet {
        clip: Id,
        layer: Layer,
        verdict: Option<Verdict>,
        how: How,
    },
    /// The author's own note, and whether they ask for a review.
    RemarkSet {
        clip: Id,
        note: String,
        doubt: bool,
    },
    ClassSet {
        id: Id,
        class: Class,
    },
    PersonNamed {
        person: Id,
        name: String,
    },
    RulesSet(Rules),
    PlanSet(Box<Plan>),
    // The author of each of the next five is a participant.
    Joined {
        consent: Consent,
        device: String,
    },
    Checked(SoundCheck),
    Answered {
        question: String,
        answer: String,
    },
    Finished,
    /// Another link has been given out for the author's recruiter id. All that comes through it has `link` as its group.
    Continued {
        link: Id,
    },
    ClipPresenceSet {
        clip: Id,
        presence: Presence,
    },
    /// A recording stays present while any of its clips is.
    RecordingPresenceSet {
        recording: Hash,
        presence: Presence,
    },
}

/// Whether a clip or a recording is part of the study, and if not, why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Presence {
    #[default]
    Present,
    /// Someone chose to. Importing or cutting again leaves it so.
    Deleted,
    /// The same for a clip, which comes back when its recording does.
    DeletedWithRecording,
    /// A clip that was merged into another, or cut into regions.
    Replaced,
    /// Adding it was undone, so it counts as never having been here.
    Undone,
}

impl Change {
    pub fn clip(&self) -> Option<Id> {
        match *self {
            Self::ClipAdded { clip, .. }
            | Self::ClipMoved { clip, .. }
            | Self::ClipRemoved { clip, .. }
            | Self::ClipPresenceSet { clip, .. }
            | Self::ClipSpoilt { clip, .. }
            | Self::ExampleSet { clip, .. }
            | Self::LabelSet { clip, .. }
            | Self::RemarkSet { clip, .. } => Some(clip),
            _ => None,
        }
    }

    /// The recording that it names itself, and not by way of a clip.
    pub fn recording(&self) -> Option<Hash> {
        match self {
            Self::RecordingAdded { recording, .. } => Some(recording.hash),
            Self::RecordingErased { recording }
            | Self::RecordingPresenceSet { recording, .. }
            | Self::ClipAdded { recording, .. } => Some(*recording),
            _ => None,
        }
    }

    /// Whether it is about its author, a participant.
    pub fn is_personal(&self) -> bool {
        matches!(
            self,
            Self::Joined { .. } | Self::Checked(_) | Self::Answered { .. } | Self::Finished | Self::Continued { .. }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Microphone,
    Simulated,
    /// An imported file, with the name that it came with.
    File(String),
    /// On a screen, or in the air with a phone.
    Written,
}

/// The facts of a stored audio file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub hash: Hash,
    pub origin: Origin,
    pub sample_rate_hz: u32,
    /// The samples in one channel.
    pub frames: u64,
    /// The channel to listen to.
    pub channel: usize,
    /// `None` for taps and scratches.
    pub carrier_hz: Option<f64>,
    /// Whether the microphone clipped. For sonar this is noted before the filter that would hide it.
    pub clipped: bool,
}

impl Recording {
    /// A clip is cut with this much around its span, as a live gesture is.
    pub const CONTEXT_SECS: f64 = 0.1;

    /// No audio is this slow, so it marks handwriting, whose samples are milliseconds.
    pub const HANDWRITING_RATE_HZ: u32 = 1000;

    pub fn is_handwriting(&self) -> bool {
        self.sample_rate_hz == Self::HANDWRITING_RATE_HZ
    }

    pub fn name(&self) -> &str {
        match &self.origin {
            Origin::Written => "written",
            Origin::Microphone => "microphone",
            Origin::Simulated => "simulated",
            Origin::File(name) => name,
        }
    }

    pub fn secs(&self, samples: u64) -> f64 {
        samples as f64 / f64::from(self.sample_rate_hz)
    }

    /// The nearest sample within the recording.
    pub fn sample(&self, secs: f64) -> u64 {
        ((secs * f64::from(self.sample_rate_hz)).round() as u64).min(self.frames)
    }

    /// The samples that make the clip of a span.
    pub fn around(&self, span: &Range<u64>) -> Range<u64> {
        let context = self.sample(Self::CONTEXT_SECS);
        span.start.saturating_sub(context)..(span.end + context).min(self.frames)
    }
}

/// Who chose a clip's span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    /// It came with the recording.
    #[default]
    Given,
    /// The segmenter did.
    Proposed,
    /// Its author did.
    Drawn,
}

/// Why a take is kept out of training.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Spoilt {
    Practice,
    Redone,
    Clipping,
    Dropout,
    NoMotion,
}

impl Spoilt {
    pub fn name(self) -> &'static str {
        ["practice", "redone", "clipping", "dropout", "no motion"][self as usize]
    }
}

/// Whose label it is. A clip has at most one label in each layer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Annotator(Id),
    /// Settles the clip.
    Review,
    /// What the participant was asked to do.
    Prompt,
    /// From a file, with whatever name that gave the labeller.
    Imported(String),
    Model(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Class(Id),
    Nothing,
    Unusable,
    /// There is one, which this reader may not see.
    Hidden,
}

/// How a label came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum How {
    /// With no other label of the clip in view.
    Unaided,
    /// The same as a label or a prompt that was in view.
    Accepted,
    /// Against one that was in view.
    Corrected,
    Bulk,
    /// By a prompt or a file.
    Given,
    /// By a model, with this confidence.
    Suggested(f32),
    /// The same as this model's suggestion, which was in view.
    FromSuggestion {
        model: String,
        confidence: f32,
        in_bulk: bool,
    },
}

impl How {
    /// Whether a person chose it for this very clip.
    pub fn is_by_hand(&self) -> bool {
        !matches!(self, Self::Bulk | Self::Suggested(_) | Self::FromSuggestion { in_bulk: true, .. })
    }

    /// That of the model which suggested it.
    pub fn confidence(&self) -> Option<f32> {
        match self {
            Self::Suggested(confidence) | Self::FromSuggestion { confidence, .. } => Some(*confidence),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Unaided => "unaided",
            Self::Accepted | Self::FromSuggestion { in_bulk: false, .. } => "accepted",
            Self::FromSuggestion { in_bulk: true, .. } => "accepted in bulk",
            Self::Corrected => "corrected",
            Self::Bulk => "bulk",
            Self::Given => "given",
            Self::Suggested(_) => "suggested",
        }
    }
}

/// How annotators work together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// Whether annotators' labels are hidden from one another.
    pub blind: bool,
    /// The share of the clips that every annotator labels, with no other label, prompt or suggestion in view.
    pub overlap_percent: u8,
}

impl Default for Rules {
    fn default() -> Self {
        Self { blind: true, overlap_percent: 0 }
    }
}

impl Rules {
    /// What a study gets with its second annotator, unless its owner has chosen rules.
    pub const FOR_A_TEAM: Self = Self { blind: true, overlap_percent: 20 };

    /// Whether the clip or recording with this id or hash is in the overlap. A larger overlap holds every smaller one.
    pub fn overlaps(&self, name: &[u8]) -> bool {
        u32::from(u16::from_be_bytes([name[0], name[1]])) * 100 < u32::from(self.overlap_percent) << 16
    }
}
