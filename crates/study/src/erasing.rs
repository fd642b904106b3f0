//! Taking events out of a log for good: when the bin is emptied, and when a participant withdraws.

use std::fmt::Display;

use foldhash::{HashMap, HashSet};

use crate::{Change, Event, Hash, Id, Study};

/// The recording that each event is about, by itself or by way of a clip.
pub(crate) fn recordings_of(events: &[Event]) -> impl Iterator<Item = Option<Hash>> {
    let mut of_clip = HashMap::<Id, Hash>::default();
    events.iter().map(move |Event { change, .. }| {
        of_clip.extend(change.clip().zip(change.recording()));
        change.recording().or_else(|| of_clip.get(&change.clip()?).copied())
    })
}

/// The events that go when these recordings are erased, with those that earlier erasures have left in the log.
pub(crate) fn erased_events(events: &[Event], recordings: &[Hash]) -> HashSet<Id> {
    let mut erased_at = HashMap::<Hash, usize>::default();
    for (place, event) in events.iter().enumerate() {
        if let Change::RecordingErased { recording } = event.change {
            erased_at.insert(recording, place);
        }
    }
    erased_at.extend(recordings.iter().map(|&recording| (recording, events.len())));
    let is_erased = |place: usize, recording: Option<Hash>| {
        recording.and_then(|recording| erased_at.get(&recording)).is_some_and(|&erased| place < erased)
    };
    let about = events.iter().zip(recordings_of(events)).enumerate();
    about.filter(|(place, (_, recording))| is_erased(*place, *recording)).map(|(_, (event, _))| event.id).collect()
}

/// What erasing recordings does to a log. With their events gone, no undo is left that leads nowhere, and a backup's
/// events are news again.
pub struct Erasure {
    pub dropped: HashSet<Id>,
    /// These keep only each recording's hash, so that an archive without its audio does not bring it back empty.
    pub added: Vec<Event>,
}

impl Erasure {
    pub fn of(log: &[Event], recordings: &[Hash], author: Id, new_id: fn() -> Id) -> Self {
        let erased = |&recording: &Hash| Event::new(new_id(), author, Change::RecordingErased { recording });
        Self { dropped: erased_events(log, recordings), added: recordings.iter().map(erased).collect() }
    }
}

/// What a tombstone holds of an id or a recording's hash: enough to know it again, and no more.
pub fn digest(name: impl Display) -> Id {
    Id::derived(&format!("erased {name}"))
}

/// The digests of what has been withdrawn.
#[derive(Clone, Debug, Default)]
pub struct Tombstones(pub HashSet<Id>);

impl Tombstones {
    pub fn has(&self, name: impl Display) -> bool {
        !self.0.is_empty() && self.0.contains(&digest(name))
    }

    /// Whether an event would bring back something that has been withdrawn.
    pub fn forbid(&self, event: &Event) -> bool {
        self.has(event.author)
            || match &event.change {
                Change::RecordingAdded { recording, participant, .. } => {
                    self.has(recording.hash) || self.has(participant)
                }
                Change::ClipAdded { recording, participant, .. } => self.has(recording) || self.has(participant),
                change => change.is_personal() && self.has(event.id),
            }
    }
}

impl Study {
    /// The tombstones for a participant, and for every recording in which they can be heard.
    pub fn tombstones_of(&self, participant: &str) -> Vec<Id> {
        let whole = self.all_tapes().filter(|tape| tape.participant == participant).map(|tape| tape.recording.hash);
        let parts = self.all_clips().filter(|clip| clip.participant == participant).map(|clip| clip.recording);
        whole.chain(parts).map(digest).chain([digest(participant)]).collect()
    }

    /// Whether an event belongs in this study's log as that is written anew: it is not withdrawn, nor about what was.
    pub fn keeps(&self, event: &Event, tombstones: &Tombstones) -> bool {
        !tombstones.forbid(event)
            && match &event.change {
                Change::ClipAdded { .. } => true,
                Change::RecordingPresenceSet { recording, .. } => self.tape(*recording).is_some(),
                change => change.clip().is_none_or(|clip| self.clip(clip).is_some()),
            }
    }
}
