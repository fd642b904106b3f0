//! The labeling queue: which clips, in what order, and where the annotator is in it.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::{Clip, How, Id, Layer, State, Study, Verdict, Viewer};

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
        let stored = self.study.opinions(self.viewer, clip).filter_map(|(opinion, verdict)| {
            let confidence = if let How::Suggested(confidence) = opinion.how { Some(confidence) } else { None };
            matches!(opinion.layer, Layer::Prompt | Layer::Model(_)).then(|| Hint {
                verdict,
                layer: opinion.layer.clone(),
                confidence,
            })
        });
        stored.max_by(|a, b| a.confidence.unwrap_or(2.0).total_cmp(&b.confidence.unwrap_or(2.0))).or_else(|| {
            let (verdict, confidence) = self.insights.get(&clip.id)?.suggestion?;
            Some(Hint { verdict, layer: Layer::Model(Self::TEACH.into()), confidence: Some(confidence) })
        })
    }

    /// The label that Enter would give: the one that is shown, or else the hint.
    pub fn offered(&self, clip: &Clip) -> Option<Verdict> {
        let shown = self.study.standing(self.viewer, clip).verdict.filter(|&verdict| verdict != Verdict::Hidden);
        shown.or_else(|| Some(self.hint(clip)?.verdict))
    }

    /// How it came about, if the viewer gave a single clip this label now.
    pub fn how(&self, clip: &Clip, verdict: Verdict) -> How {
        let own = Layer::Annotator(self.viewer.person);
        let others = self.study.opinions(self.viewer, clip).filter(|(opinion, verdict)| {
            let is_hint = matches!(opinion.layer, Layer::Prompt | Layer::Model(_));
            *verdict != Verdict::Hidden && !is_hint && (opinion.layer != own || opinion.how != How::Unaided)
        });
        let in_view: Vec<Verdict> =
            others.map(|(_, verdict)| verdict).chain(self.hint(clip).map(|hint| hint.verdict)).collect();
        match in_view.contains(&verdict) {
            true => How::Accepted,
            false if in_view.is_empty() => How::Unaided,
            false => How::Corrected,
        }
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    /// A clip without a label counts by its hint.
    pub class: Option<Id>,
    pub participant: Option<String>,
    pub state: Option<State>,
    pub flag: Option<Flag>,
    pub disagreement: bool,
    /// Looked for in file names, participants, labels and notes.
    pub search: String,
    /// These clips and no others, in this order, with a name for them.
    pub only: Option<(String, Vec<Id>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    #[default]
    Oldest,
    Newest,
    Name,
    Participant,
    Label,
    Length,
    LeastSure,
    ProbablyWrong,
    Cluster,
}

impl Sort {
    pub const ALL: [(Self, &'static str); 9] = [
        (Self::Oldest, "Oldest first"),
        (Self::Newest, "Newest first"),
        (Self::Name, "By file name"),
        (Self::Participant, "By participant"),
        (Self::Label, "By label"),
        (Self::Length, "By length"),
        (Self::LeastSure, "Least sure first"),
        (Self::ProbablyWrong, "Probably wrong first"),
        (Self::Cluster, "By cluster"),
    ];
}

impl Filter {
    /// The clips that pass, in order.
    pub fn list(&self, lens: Lens<'_>, sort: Sort) -> Vec<Id> {
        let study = lens.study;
        let mut clips: Vec<&Clip> = match &self.only {
            Some((_, only)) => only.iter().filter_map(|&id| study.clip(id)).filter(|clip| !clip.removed).collect(),
            None => lens.clips().collect(),
        };
        let search = self.search.trim().to_lowercase();
        clips.retain(|clip| self.passes(lens, clip, &search));
        let insight = |clip: &Clip| lens.insights.get(&clip.id).filter(|_| !study.is_sealed(lens.viewer, clip.id));
        let falling = |value: f32| (-1e6 * value) as i64;
        match sort {
            Sort::Oldest => {}
            Sort::Newest => clips.reverse(),
            Sort::Name => clips.sort_by_cached_key(|clip| (natural(lens.name(clip)), clip.span.start)),
            Sort::Participant => clips.sort_by_cached_key(|clip| natural(study.participant_of(clip))),
            Sort::Label => clips.sort_by_cached_key(|clip| lens.offered(clip).map(|it| natural(study.words_for(it)))),
            Sort::Length => clips.sort_by_cached_key(|clip| {
                (1e6 * study.recording_of(clip).secs(clip.span.end - clip.span.start)) as u64
            }),
            Sort::LeastSure => clips.sort_by_cached_key(|clip| {
                let by_model = lens.hint(clip).filter(|hint| hint.layer != Layer::Model(Lens::TEACH.into()));
                let worth = by_model.and_then(|hint| Some(1.0 - hint.confidence?)).or(insight(clip).map(|it| it.worth));
                (study.standing(lens.viewer, clip).state != State::Unlabelled, falling(worth.unwrap_or(0.0)))
            }),
            Sort::ProbablyWrong => {
                clips.sort_by_cached_key(|clip| falling(insight(clip).map_or(-2.0, |it| it.suspicion)))
            }
            Sort::Cluster => clips.sort_by_cached_key(|clip| insight(clip).map_or(usize::MAX, |it| it.cluster)),
        }
        clips.iter().map(|clip| clip.id).collect()
    }

    fn passes(&self, lens: Lens<'_>, clip: &Clip, search: &str) -> bool {
        let (study, viewer) = (lens.study, lens.viewer);
        let found = || {
            let remarks = clip.remarks.iter().filter(|remark| study.shows_remarks_of(viewer, clip.id, remark.author));
            let label = lens.offered(clip).map_or("", |verdict| study.words_for(verdict));
            let mut texts =
                [lens.name(clip), study.participant_of(clip), label].into_iter().chain(remarks.map(|it| &*it.note));
            texts.any(|text| text.to_lowercase().contains(search))
        };
        self.participant.as_ref().is_none_or(|participant| participant == study.participant_of(clip))
            && self.state.is_none_or(|state| state == study.standing(viewer, clip).state)
            && (!self.disagreement || study.standing(viewer, clip).disagreement)
            && self.class.is_none_or(|class| lens.offered(clip) == Some(Verdict::Class(study.classes.canonical(class))))
            && self.flag.is_none_or(|flag| lens.flags(clip).contains(&flag))
            && (search.is_empty() || found())
    }
}

/// Orders "take 2" before "take 10".
pub fn natural(text: &str) -> Vec<(String, u64)> {
    let mut parts = vec![(String::new(), 0u64)];
    let mut in_number = false;
    for letter in text.chars() {
        if in_number && !letter.is_ascii_digit() {
            parts.push(Default::default());
        }
        in_number = letter.is_ascii_digit();
        let (words, number) = parts.last_mut().expect("it starts with one");
        match letter.to_digit(10) {
            Some(digit) => *number = number.saturating_mul(10).saturating_add(digit.into()),
            None => words.extend(letter.to_lowercase()),
        }
    }
    parts
}

/// The order stays as it is, whatever happens to the clips, until it is set anew.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Queue {
    order: Vec<Id>,
    cursor: usize,
    selected: HashSet<Id>,
    /// Where a selection by range starts.
    anchor: usize,
}

impl Queue {
    /// Starts at `current` if that is among them.
    pub fn new(order: Vec<Id>, current: Option<Id>) -> Self {
        let mut queue = Self { order, ..Self::default() };
        current.inspect(|&clip| queue.go_to_clip(clip));
        queue
    }

    /// Appends those that it does not hold yet, and returns whether there were any.
    pub fn extend(&mut self, clips: Vec<Id>) -> bool {
        let held: HashSet<Id> = self.order.iter().copied().collect();
        self.order.extend(clips.into_iter().filter(|clip| !held.contains(clip)));
        self.order.len() > held.len()
    }

    pub fn order(&self) -> &[Id] {
        &self.order
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn current(&self) -> Option<Id> {
        self.order.get(self.cursor).copied()
    }

    pub fn go_to(&mut self, place: usize) {
        self.cursor = place.min(self.order.len().saturating_sub(1));
        self.anchor = self.cursor;
    }

    pub fn go_to_clip(&mut self, clip: Id) {
        self.order.iter().position(|&other| other == clip).inspect(|&place| self.go_to(place));
    }

    /// Moves the cursor, and selects everything between it and where it last stood still.
    pub fn select_to(&mut self, place: usize) {
        self.cursor = place.min(self.order.len().saturating_sub(1));
        let range = self.anchor.min(self.cursor)..=self.anchor.max(self.cursor);
        self.selected = self.order.get(range).unwrap_or_default().iter().copied().collect();
    }

    pub fn toggle(&mut self, place: usize) {
        self.go_to(place);
        if let Some(clip) = self.current()
            && !self.selected.remove(&clip)
        {
            self.selected.insert(clip);
        }
    }

    /// Selects just those of the queue that are wanted.
    pub fn select(&mut self, is_wanted: impl Fn(Id) -> bool) {
        self.selected = self.order.iter().copied().filter(|&clip| is_wanted(clip)).collect();
    }

    pub fn is_selected(&self, clip: Id) -> bool {
        self.selected.contains(&clip)
    }

    pub fn selected_count(&self) -> usize {
        self.selected.len()
    }

    /// What a key acts on: the selection, or else the clip under the cursor.
    pub fn targets(&self) -> Vec<Id> {
        match self.selected.is_empty() {
            true => self.current().into_iter().collect(),
            false => self.order.iter().copied().filter(|clip| self.selected.contains(clip)).collect(),
        }
    }

    /// Moves on past the targets.
    pub fn advance(&mut self) {
        let last =
            (!self.selected.is_empty()).then(|| self.order.iter().rposition(|clip| self.selected.contains(clip)));
        self.selected.clear();
        self.go_to(last.flatten().unwrap_or(self.cursor) + 1);
    }
}
