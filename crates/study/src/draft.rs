//! One action, as the changes that it makes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    BACKGROUND, Change, Class, Classes, Clip, Cut, Event, Hash, How, Id, Label, Layer, Recording, Step, Study, Verdict,
};

/// A recording from a file or a microphone, on its way into a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub recording: Recording,
    pub participant: String,
    pub sitting: String,
    pub clips: Vec<FoundClip>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FoundClip {
    pub span: Range<u64>,
    pub labels: Vec<FoundLabel>,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundLabel {
    pub layer: Layer,
    pub label: Label,
    pub how: How,
}

/// Gathers changes to a study, which it leaves as it is.
pub struct Draft<'a> {
    pub study: &'a Study,
    pub author: Id,
    new_id: fn() -> Id,
    /// The study's, with this draft's own.
    classes: Classes,
    added: foldhash::HashSet<Id>,
    changes: Vec<Change>,
    reverts: Option<Id>,
}

impl<'a> Draft<'a> {
    pub fn new(study: &'a Study, author: Id, new_id: fn() -> Id) -> Self {
        let (added, changes, reverts) = Default::default();
        Self { study, author, new_id, classes: study.classes.clone(), added, changes, reverts }
    }

    pub fn push(&mut self, change: Change) {
        if let Change::ClassSet { id, class } = &change {
            self.classes.set(*id, class.clone(), self.author);
        }
        self.changes.push(change);
    }

    /// The events, as one group.
    pub fn finish(self) -> Vec<Event> {
        let group = Some((self.new_id)());
        let event = |change| Event { group, reverts: self.reverts, ..Event::new((self.new_id)(), self.author, change) };
        self.changes.into_iter().map(event).collect()
    }

    pub fn revert(&mut self, step: &Step) {
        self.reverts = Some(step.group);
        self.changes.extend(step.inverse.iter().rev().cloned());
    }

    pub fn own_layer(&self) -> Layer {
        Layer::Annotator(self.author)
    }

    /// The class of this name, which is added if none is on offer.
    pub fn class(&mut self, name: &Label) -> Id {
        let offered = self.classes.find(name).filter(|&id| self.classes.get(id).is_some_and(|class| !class.retired));
        offered.unwrap_or_else(|| {
            let (id, key) = ((self.new_id)(), self.classes.free_key(name));
            self.push(Change::ClassSet {
                id,
                class: Class { name: name.clone(), key, definition: String::new(), retired: false },
            });
            id
        })
    }

    pub fn verdict(&mut self, label: &Label) -> Verdict {
        if label.as_str() == BACKGROUND { Verdict::Nothing } else { Verdict::Class(self.class(label)) }
    }

    /// Changes a class. If it takes another's name, it merges into that one. If it takes another's key, they swap.
    pub fn edit_class(&mut self, id: Id, mut class: Class) {
        let Some(old) = self.classes.get(id).cloned() else { return };
        let others = self.classes.offered().into_iter().filter(|(_, other)| other.name != old.name);
        for (other_id, other) in others {
            if other.name == class.name {
                class = other;
                break;
            } else if class.key != old.key && class.key.is_some() && other.key == class.key {
                self.set_class(other_id, Class { key: old.key, ..other });
            }
        }
        self.set_class(id, class);
    }

    fn set_class(&mut self, id: Id, class: Class) {
        let name = self.classes.get(id).expect("it was just listed").name.clone();
        let merged: Vec<Id> = self.classes.named(&name).map(|(id, _)| id).collect();
        merged.into_iter().for_each(|id| self.push(Change::ClassSet { id, class: class.clone() }));
    }

    /// Sets or clears a label, unless it is so already.
    pub fn label(&mut self, clip: Id, layer: Layer, verdict: Option<Verdict>, how: How) {
        let old = self.study.clip(clip).and_then(|clip| clip.opinion(&layer));
        if old.map(|old| old.verdict) != verdict {
            self.push(Change::LabelSet { clip, layer, verdict, how });
        }
    }

    /// Adds a recording with its clips and their labels. Returns each clip's id, and whether it is new.
    ///
    /// The ids follow from the audio and the spans, so that copies of a study that imported the same files can merge.
    pub fn adopt(&mut self, Found { recording, participant, sitting, clips }: Found) -> Vec<(Id, bool)> {
        let hash = recording.hash;
        let is_first = self.study.tape(hash).is_none() && self.added.insert(Id::derived(&hash.to_string()));
        let known = self.study.tape(hash).map(|tape| &tape.participant);
        let own = if is_first || known == Some(&participant) { String::new() } else { participant.clone() };
        if is_first {
            self.push(Change::RecordingAdded { recording, participant, sitting });
        }
        let clip = |FoundClip { span, labels, note }| {
            let (clip, is_new) = self.cut(hash, span, Cut::Given, own.clone());
            for FoundLabel { layer, label, how } in labels {
                let verdict = self.verdict(&label);
                self.label(clip, layer, Some(verdict), how);
            }
            if is_new && !note.is_empty() {
                self.push(Change::RemarkSet { clip, note, doubt: false });
            }
            (clip, is_new)
        };
        clips.into_iter().map(clip).collect()
    }

    /// Adds a clip, or brings back the one that was cut just so before. Returns its id, and whether it is new.
    pub fn cut(&mut self, recording: Hash, span: Range<u64>, cut: Cut, participant: String) -> (Id, bool) {
        let clip = if cut == Cut::Drawn { (self.new_id)() } else { Id::derived(&format!("{recording} {span:?}")) };
        match self.study.clip(clip) {
            _ if !self.added.insert(clip) => return (clip, false),
            Some(known) if !known.removed => return (clip, false),
            Some(_) => self.push(Change::ClipRemoved { clip, removed: false }),
            None => self.push(Change::ClipAdded { clip, recording, span, participant, cut }),
        }
        (clip, true)
    }

    /// Cuts a clip in two. Returns the later part, which has the author's own label too.
    pub fn split(&mut self, clip: &Clip, at: u64) -> Option<Id> {
        if at <= clip.span.start || at >= clip.span.end {
            return None;
        }
        self.push(Change::ClipMoved { clip: clip.id, span: clip.span.start..at });
        let later = (self.new_id)();
        let participant = self.study.participant_of(clip).into();
        self.push(Change::ClipAdded {
            clip: later,
            recording: clip.recording,
            span: at..clip.span.end,
            participant,
            cut: clip.cut,
        });
        let imported = || clip.opinions.iter().find(|opinion| matches!(opinion.layer, Layer::Imported(_)));
        if let Some(opinion) = clip.opinion(&self.own_layer()).or_else(imported) {
            self.label(later, self.own_layer(), Some(opinion.verdict), How::Bulk);
        }
        Some(later)
    }

    /// Stretches one clip over another of the same recording, and removes that one.
    pub fn merge(&mut self, kept: &Clip, other: &Clip) {
        let span = kept.span.start.min(other.span.start)..kept.span.end.max(other.span.end);
        self.push(Change::ClipMoved { clip: kept.id, span });
        self.push(Change::ClipRemoved { clip: other.id, removed: true });
        if let Some(opinion) = other.opinion(&self.own_layer()).filter(|_| kept.opinions.is_empty()) {
            self.label(kept.id, self.own_layer(), Some(opinion.verdict), How::Bulk);
        }
    }
}
