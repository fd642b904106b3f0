//! The fold of the log.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use indexmap::IndexMap;

use crate::{Change, Event, Hash, Id, Label, Recording};

/// A span of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub id: Id,
    pub recording: Hash,
    pub span: Range<u64>,
    pub participant: String,
    /// Each author's class for it, the latest last.
    layers: Vec<(Id, Id)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    seen: HashSet<Id>,
    recordings: HashMap<Hash, Recording>,
    clips: IndexMap<Id, Clip>,
    classes: IndexMap<Id, Label>,
}

impl Study {
    /// Applies the next event. One that was applied before, or that names something unknown, changes nothing.
    pub fn apply(&mut self, event: Event) {
        if !self.seen.insert(event.id) {
            return;
        }
        match event.change {
            Change::RecordingAdded { recording } => {
                self.recordings.entry(recording.hash.clone()).or_insert(recording);
            }
            Change::ClipAdded { clip: id, recording, span, participant } => {
                if self
                    .recordings
                    .get(&recording)
                    .is_some_and(|known| span.start < span.end && span.end <= known.frames)
                {
                    self.clips.entry(id.clone()).or_insert(Clip {
                        id,
                        recording,
                        span,
                        participant,
                        layers: Vec::new(),
                    });
                }
            }
            Change::ClipRemoved { clip } => {
                self.clips.shift_remove(&clip);
            }
            Change::ClassAdded { class, name } => {
                self.classes.entry(class).or_insert(name);
            }
            Change::LabelSet { clip, class } => {
                let known = class.as_ref().is_none_or(|class| self.classes.contains_key(class));
                if let Some(clip) = self.clips.get_mut(&clip).filter(|_| known) {
                    clip.layers.retain(|(author, _)| *author != event.author);
                    clip.layers.extend(class.map(|class| (event.author, class)));
                }
            }
        }
    }

    /// Oldest first.
    pub fn clips(&self) -> impl DoubleEndedIterator<Item = &Clip> + ExactSizeIterator {
        self.clips.values()
    }

    pub fn clip(&self, id: &Id) -> Option<&Clip> {
        self.clips.get(id)
    }

    pub fn recording_of(&self, clip: &Clip) -> &Recording {
        &self.recordings[&clip.recording]
    }

    /// The label that was set last, in any layer.
    pub fn label_of(&self, clip: &Clip) -> Option<&Label> {
        clip.layers.last().map(|(_, class)| &self.classes[class])
    }

    /// The labels that some clip has.
    pub fn labels(&self) -> BTreeSet<&Label> {
        self.clips().filter_map(|clip| self.label_of(clip)).collect()
    }

    /// The changes that give clips these labels, with a new class for each name that has none.
    pub fn labelling(
        &self,
        labels: impl IntoIterator<Item = (Id, Option<Label>)>,
        mut new_id: impl FnMut() -> Id,
    ) -> Vec<Change> {
        let mut classes: HashMap<String, Id> =
            self.classes.iter().rev().map(|(id, name)| (name.as_str().into(), id.clone())).collect();
        let mut changes = Vec::new();
        for (clip, label) in labels {
            let class = label.map(|name| {
                let add = || {
                    let class = new_id();
                    changes.push(Change::ClassAdded { class: class.clone(), name: name.clone() });
                    class
                };
                classes.entry(name.as_str().into()).or_insert_with(add).clone()
            });
            changes.push(Change::LabelSet { clip, class });
        }
        changes
    }
}
