//! A clip as one annotator sees it.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Change, Clip, Event, How, Id, Layer, State, Study, Verdict, Viewer, api::LiveSuggestion};

/// Something that may be wrong with a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Flag {
    Clipping,
    Dropout,
    NoTone,
    NoMotion,
    Duplicate,
}

impl Flag {
    pub const ALL: [Self; 5] = [Self::Clipping, Self::Dropout, Self::NoTone, Self::NoMotion, Self::Duplicate];

    pub fn name(self) -> &'static str {
        ["clipping", "dropout", "no tone", "no motion", "duplicate"][self as usize]
    }
}

/// What the machine has found out about a clip.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Insight {
    pub flags: Vec<Flag>,
    /// What the labels of similar clips say, and how surely.
    pub suggestion: Option<(Verdict, f32)>,
    /// How much there is to learn from labelling it; higher is more.
    pub worth: f32,
    /// How far its neighbours speak against its label, from -1 to 1.
    pub suspicion: f32,
    pub cluster: usize,
    /// On the map, from 0 to 1.
    pub place: Option<[f32; 2]>,
    /// The most alike first.
    pub similar: Vec<Id>,
}

pub type Insights = HashMap<Id, Insight>;

/// A label that is offered for a clip, and that no person has given it.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    pub verdict: Verdict,
    /// The prompt's, or a model's.
    pub layer: Layer,
    pub confidence: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    pub text: String,
    pub look: Look,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    #[default]
    Open,
    Hinted,
    Labelled,
    /// Labelled, but not as a gesture to learn from.
    Aside,
    Doubted,
    Accepted,
    Deleted,
}

impl Study {
    /// Adds suggestions to a copy of the study that is about to be exported.
    pub fn add_live_suggestions(&mut self, suggestions: &[LiveSuggestion]) {
        for &LiveSuggestion { clip, verdict, confidence } in suggestions {
            let (layer, how) = (Layer::Model(Lens::TEACH.into()), How::Suggested(confidence));
            let change = Change::LabelSet { clip, layer, verdict: Some(verdict), how };
            let event = Event::new(Id::default(), Id::default(), change);
            if self.admit(&event).is_ok() {
                self.apply(event);
            }
        }
    }
}

/// Everything by which the queue judges a clip.
#[derive(Clone, Copy)]
pub struct Lens<'a> {
    pub study: &'a Study,
    pub viewer: Viewer,
    pub insights: &'a Insights,
    /// Whether prompts and suggestions are shown.
    pub hints: bool,
}

impl Lens<'_> {
    /// The name under which suggestions from the labels so far appear.
    pub const TEACH: &'static str = "teach";

    /// The prompt, or else the surest model's suggestion, or else the one from the labels so far.
    pub fn hint(&self, clip: &Clip) -> Option<Hint> {
        if !self.hints || self.study.is_sealed(self.viewer, clip.id) {
            return None;
        }
        let stored = clip.opinion(&Layer::Prompt).or_else(|| self.study.suggestion(clip));
        let Some(stored) = stored else {
            let LiveSuggestion { verdict, confidence, .. } = self.live_suggestion(clip)?;
            return Some(Hint { verdict, layer: Layer::Model(Self::TEACH.into()), confidence: Some(confidence) });
        };
        let verdict = self.study.canonical(stored.verdict);
        Some(Hint { verdict, layer: stored.layer.clone(), confidence: stored.how.confidence() })
    }

    fn live_suggestion(&self, clip: &Clip) -> Option<LiveSuggestion> {
        let (verdict, confidence) = self.insights.get(&clip.id)?.suggestion?;
        let verdict = self.study.canonical(verdict);
        self.study.is_offered(verdict).then_some(LiveSuggestion { clip: clip.id, verdict, confidence })
    }

    /// Those that clips show now. They are not stored, so an export has to be given them.
    pub fn live_suggestions(&self) -> Vec<LiveSuggestion> {
        let shows_one = |clip: &&Clip| {
            self.study.standing(self.viewer, clip).state == State::Unlabelled
                && self.study.suggestion(clip).is_none()
                && self.hint(clip).is_some_and(|hint| hint.layer != Layer::Prompt)
        };
        self.clips().filter(shows_one).filter_map(|clip| self.live_suggestion(clip)).collect()
    }

    /// What the queue and the editor write on a clip.
    pub fn caption(&self, clip: &Clip) -> Caption {
        let standing = self.study.standing(self.viewer, clip);
        let label = standing.verdict.map(|verdict| self.study.words_for(verdict).to_owned());
        let (text, look) = match (standing.state, label, clip.spoilt) {
            _ if !clip.is_present() => ("deleted".into(), Look::Deleted),
            (State::NeedsReview, label, _) => (label.unwrap_or("needs review".into()), Look::Doubted),
            (State::Accepted, Some(label), _) => (label, Look::Accepted),
            (State::Labelled, Some(label), _) => (label, Look::Labelled),
            (_, Some(label), Some(spoilt)) => (format!("{}: {label}", spoilt.name()), Look::Aside),
            (_, Some(label), None) => (label, Look::Aside),
            (_, None, Some(spoilt)) => (spoilt.name().into(), Look::Aside),
            (_, None, None) => match self.hint(clip) {
                Some(Hint { verdict, confidence, .. }) => {
                    let source = confidence.map_or("prompt".into(), |it| format!("{}%", (100.0 * it).round() as u32));
                    (format!("{}? {source}", self.study.words_for(verdict)), Look::Hinted)
                }
                None => ("unlabelled".into(), Look::Open),
            },
        };
        Caption { text, look }
    }

    /// The label that Enter would give: the one that is shown, or else the hint.
    pub fn offered(&self, clip: &Clip) -> Option<Verdict> {
        let shown = self.study.standing(self.viewer, clip).verdict.filter(|&verdict| verdict != Verdict::Hidden);
        shown.or_else(|| Some(self.hint(clip)?.verdict))
    }

    pub fn flags(&self, clip: &Clip) -> Vec<Flag> {
        let found = self.insights.get(&clip.id).map_or(&[][..], |insight| &insight.flags);
        let clipped = self.study.recording_of(clip).clipped && clip.span == (0..self.study.recording_of(clip).frames);
        Flag::ALL.into_iter().filter(|flag| found.contains(flag) || (*flag == Flag::Clipping && clipped)).collect()
    }

    /// A file's name often gives its label away.
    pub fn name<'c>(&'c self, clip: &'c Clip) -> &'c str {
        if self.study.is_sealed(self.viewer, clip.id) { "" } else { self.study.recording_of(clip).name() }
    }

    pub fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.study.clips().filter(|clip| self.study.shows(self.viewer, clip))
    }
}
