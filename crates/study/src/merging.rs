//! Merging an archive into a study.

use foldhash::HashSet;

use crate::{
    Change, Clip, Event, Hash, Id, Layer, Presence, Study,
    erasing::{erased_events, recordings_of},
};

/// What an archive adds to a study.
#[derive(Debug, Default)]
pub struct Merge {
    pub events: Vec<Event>,
    /// The recordings that the bin had erased, and that are back.
    pub recovered: usize,
    /// The clips that are gone in the archive, and that stay for the work that was done on them here.
    pub spared: usize,
    /// The archive's recordings that the study does not take.
    pub left_out: Vec<Hash>,
    /// The annotators whose work is new to the study.
    pub newcomers: Vec<Id>,
}

impl Study {
    /// Merges an archive's log into this study, whose own is `own`. It erases nothing.
    ///
    /// `has_audio` says whether the archive holds a recording's file.
    pub fn merge(
        &self,
        own: &[Event],
        mut incoming: Vec<Event>,
        has_audio: impl Fn(Hash) -> bool,
        author: Id,
        new_id: fn() -> Id,
    ) -> Merge {
        if incoming.is_empty() {
            return Merge::default();
        }
        let erased = erased_events(&incoming, &[]);
        incoming.retain(|event| !erased.contains(&event.id) && !matches!(event.change, Change::RecordingErased { .. }));
        let theirs: Study = incoming.iter().cloned().collect();
        let is_wanted = |recording: Hash| match theirs.tape(recording) {
            _ if self.tape(recording).is_some() => true,
            Some(tape) if self.erased.contains(&recording) => tape.is_present() && has_audio(recording),
            tape => tape.is_none_or(|tape| tape.is_present()) || has_audio(recording),
        };
        // Their undo of an import is not meant for the same files here.
        let is_undone_there = |change: &Change| match (change.clip(), change.recording()) {
            (Some(clip), _) => {
                self.clip(clip).is_some() && theirs.clip(clip).is_some_and(|clip| clip.presence == Presence::Undone)
            }
            (_, Some(hash)) => {
                self.tape(hash).is_some() && theirs.tape(hash).is_some_and(|tape| tape.presence == Presence::Undone)
            }
            _ => false,
        };
        let mut seen: HashSet<Id> = own.iter().map(|event| event.id).collect();
        let recordings: Vec<Option<Hash>> = recordings_of(&incoming).collect();
        let mut events = Vec::new();
        for (event, recording) in incoming.into_iter().zip(recordings) {
            if recording.is_none_or(is_wanted) && !is_undone_there(&event.change) && seen.insert(event.id) {
                events.push(event);
            }
        }

        let mut merged = self.clone();
        events.iter().for_each(|event| drop(merged.apply(event.clone())));
        let would_lose_work = |clip: &&Clip| {
            !merged.clip(clip.id).is_some_and(Clip::is_present) && has_work_beyond(clip, theirs.clip(clip.id))
        };
        let spare = |clip: &Clip| {
            Event::new(new_id(), author, Change::ClipPresenceSet { clip: clip.id, presence: Presence::Present })
        };
        let spared: Vec<Event> = self.clips().filter(would_lose_work).map(spare).collect();
        let known = self.annotators();
        Merge {
            recovered: self.erased.len() - merged.erased.len(),
            spared: spared.len(),
            left_out: theirs
                .all_tapes()
                .map(|tape| tape.recording.hash)
                .filter(|&it| merged.tape(it).is_none())
                .collect(),
            newcomers: merged
                .people_with_work()
                .into_iter()
                .filter(|it| *it != author && !known.contains(it))
                .collect(),
            events: [events, spared].concat(),
        }
    }

    /// Makes one annotator's labels and notes another's, for a person who turns out to be both.
    pub fn hand_over(&self, from: Id, to: Id, new_id: fn() -> Id) -> Vec<Event> {
        let mut events = Vec::new();
        let mut add = |author, change| events.push(Event::new(new_id(), author, change));
        for clip in self.all_clips() {
            if let Some(opinion) = clip.opinion(&Layer::Annotator(from)) {
                for (person, verdict) in [(to, Some(opinion.verdict)), (from, None)] {
                    let (layer, how) = (Layer::Annotator(person), opinion.how.clone());
                    add(person, Change::LabelSet { clip: clip.id, layer, verdict, how });
                }
            }
            if let Some(remark) = clip.remarks.iter().find(|remark| remark.author == from) {
                let joined = clip.remark(to).joined(remark);
                add(to, Change::RemarkSet { clip: clip.id, note: joined.note, doubt: joined.doubt });
                add(from, Change::RemarkSet { clip: clip.id, note: String::new(), doubt: false });
            }
        }
        if self.names.contains_key(&from) {
            add(from, Change::PersonNamed { person: from, name: String::new() });
        }
        events
    }
}

/// Whether a person has labelled or annotated a clip in a way that its copy elsewhere does not have.
fn has_work_beyond(clip: &Clip, copy: Option<&Clip>) -> bool {
    let mut labels = clip.opinions.iter().filter(|it| matches!(it.layer, Layer::Annotator(_) | Layer::Review));
    labels.any(|label| copy.and_then(|copy| copy.opinion(&label.layer)).is_none_or(|it| it.verdict != label.verdict))
        || clip.remarks.iter().any(|remark| copy.is_none_or(|copy| !copy.remarks.contains(remark)))
}
