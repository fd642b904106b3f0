//! A copy of a study, kept as a page and its store keep one.

use std::{
    cell::Cell,
    collections::{BTreeMap, HashMap},
    io::Cursor,
};

use handwave_formats::{Cause, audio::Source, export::Export, import::Import};
use handwave_study::{
    access::Role,
    api::Wanted,
    erasing::{Erasure, Tombstones},
    queue::{Insights, Lens},
    *,
};

use crate::files::Files;

thread_local! {
    /// So that a seed gives the same run every time.
    pub static IDS: Cell<u64> = const { Cell::new(0) };
}

pub fn new_id() -> Id {
    Id::derived(&IDS.replace(IDS.get() + 1).to_string())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Person {
    pub id: Id,
    pub role: Role,
}

impl Person {
    pub fn viewer(self) -> Viewer {
        Viewer { person: self.id, sight: if self.role == Role::Owner { Sight::Progress } else { Sight::Own } }
    }
}

#[derive(Clone, Default)]
pub struct Browser {
    pub log: Vec<Event>,
    pub study: Study,
    pub audio: BTreeMap<Hash, Vec<u8>>,
    pub insights: Insights,
    tombstones: Tombstones,
}

impl Browser {
    pub fn lens(&self, viewer: Viewer) -> Lens<'_> {
        Lens { study: &self.study, viewer, insights: &self.insights, hints: true }
    }

    /// As after a reload: from the stored bytes alone.
    pub fn history(&self, person: Person) -> History {
        let (mut study, mut history) = (Study::default(), History::new(person.id));
        log::decode(&log::encode(&self.log)).for_each(|event| history.apply(&mut study, event.unwrap()));
        assert_eq!(study, self.study);
        history
    }

    /// Returns how many were not refused as withdrawn.
    pub fn store(&mut self, events: Vec<Event>) -> usize {
        let before = self.log.len();
        for event in events {
            if self.study.keeps(&event, &self.tombstones) {
                self.study.apply(event.clone());
                self.log.push(event);
            }
        }
        self.log.len() - before
    }

    /// A server must take all that a page lets someone do.
    pub fn act<T>(&mut self, person: Person, action: impl FnOnce(&mut Draft<'_>, &Self) -> T) -> T {
        let mut draft = Draft::new(&self.study, person.id, new_id).with_role(person.role);
        let result = action(&mut draft, self);
        let mut withdrawn = Vec::new();
        for event in draft.finish() {
            let recording = event.change.recording();
            if !self.study.keeps(&event, &self.tombstones) || recording.is_some_and(|it| withdrawn.contains(&it)) {
                withdrawn.extend(recording.filter(|&it| self.study.tape(it).is_none()));
            } else {
                assert_eq!(self.study.permit(person.role, person.id, &event), Ok(()), "{event:?}");
                self.store(vec![event]);
            }
        }
        result
    }

    /// Returns whether there was a step to take.
    pub fn revert(&mut self, person: Person, is_redo: bool) -> bool {
        let history = self.history(person);
        let Some(step) = (if is_redo { history.to_redo() } else { history.to_undo() }) else { return false };
        self.act(person, |draft, _| draft.revert(step));
        let after = self.history(person);
        let next = if is_redo { after.to_redo() } else { after.to_undo() };
        assert_ne!(next.map(|next| next.group), Some(step.group), "undo is stuck");
        true
    }

    pub fn import(&mut self, person: Person, files: &Files) -> ImportCounts {
        let Import { events, found, audio, .. } = Import::read(files, &Known::of(&self.study), drop);
        let audio: HashMap<Hash, String> = audio.into_iter().collect();
        let merge = self.study.merge(&self.log, events, |hash| audio.contains_key(&hash), person.id, new_id);
        self.store(merge.events);
        let counts = self.act(person, |draft, _| draft.import(found));
        for (hash, name) in audio.into_iter().filter(|(hash, _)| self.study.tape(*hash).is_some()) {
            self.audio.insert(hash, files.bytes(&name).into());
        }
        counts
    }

    pub fn export(&self, wanted: Wanted) -> Files {
        let mut study = self.study.clone();
        study.add_live_suggestions(&self.lens(Viewer::ALL).live_suggestions());
        let audio = |hash| match self.audio.get(&hash) {
            Some(bytes) => Ok(Box::new(Cursor::new(bytes.clone())) as Box<dyn Source>),
            None => Err(Cause::Other("its audio is not here".into())),
        };
        let mut files = Vec::new();
        Export::new(wanted, &audio, &mut files).study(&study, &mut self.log.iter().cloned()).unwrap();
        files.into_iter().collect()
    }

    fn rewrite(&mut self, log: Vec<Event>) {
        (self.log, self.study) = Default::default();
        self.store(log);
        self.audio.retain(|hash, _| self.study.tape(*hash).is_some());
    }

    pub fn empty_bin(&mut self, person: Person) {
        let bin: Vec<Hash> = self.study.bin().map(|tape| tape.recording.hash).collect();
        let Erasure { dropped, added } = Erasure::of(&self.log, &bin, person.id, new_id);
        self.rewrite(self.log.iter().filter(|event| !dropped.contains(&event.id)).cloned().chain(added).collect());
    }

    pub fn withdraw(&mut self, participant: &str) {
        self.tombstones.0.extend(self.study.tombstones_of(participant));
        self.rewrite(self.log.clone());
    }

    pub fn has_had_a_withdrawal(&self) -> bool {
        !self.tombstones.0.is_empty()
    }
}
