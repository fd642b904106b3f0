//! Which clips the queue holds, and in what order.

use serde::{Deserialize, Serialize};

use super::{Flag, Lens};
use crate::{Clip, Id, Layer, State, Study, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// A clip without a label counts by its hint.
    pub class: Option<Id>,
    pub participant: Option<String>,
    pub state: Option<State>,
    pub flag: Option<Flag>,
    pub disagreement: bool,
    /// The deleted clips, in place of those that are present.
    pub deleted: bool,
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
    /// Follows a class that was merged, and lets go of a class or a participant that is gone. Returns whether it changed.
    pub fn follow(&mut self, study: &Study) -> bool {
        let before = (self.class, self.participant.is_some());
        self.class = self.class.filter(|&class| study.classes.is_offered(class)).map(|it| study.classes.canonical(it));
        self.participant.take_if(|name| study.clips().all(|clip| study.participant_of(clip) != name));
        before != (self.class, self.participant.is_some())
    }

    /// The clips that pass, in order.
    pub fn list(&self, lens: Lens<'_>, sort: Sort) -> Vec<Id> {
        let study = lens.study;
        let mut clips: Vec<&Clip> = match &self.only {
            Some((_, only)) => only.iter().filter_map(|&id| study.clip(id)).collect(),
            None => study.all_clips().collect(),
        };
        clips.retain(|clip| {
            (if self.deleted { clip.is_deleted() } else { clip.is_present() }) && study.shows(lens.viewer, clip)
        });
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
