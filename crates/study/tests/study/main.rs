mod access;
mod agreement;
mod coach;
mod deleting;
mod labeling;
mod merging;
mod regions;
mod run;
mod turns;

use std::sync::atomic::{AtomicU64, Ordering};

use handwave_study::*;

const ANN: Id = Id([1; 12]);
const BOB: Id = Id([2; 12]);

fn new_id() -> Id {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    Id::derived(&COUNT.fetch_add(1, Ordering::Relaxed).to_string())
}

fn label(text: &str) -> Label {
    text.to_owned().try_into().unwrap()
}

fn recording(number: usize) -> Recording {
    let (hash, origin) = (Hash::of_bytes(&number.to_le_bytes()), Origin::File(format!("take {number}.wav")));
    Recording {
        hash,
        origin,
        sample_rate_hz: 48_000,
        frames: 96_000,
        channel: 0,
        carrier_hz: Some(19e3),
        clipped: false,
    }
}

/// A study with its log, as Ann's browser holds it.
#[derive(Clone)]
struct Desk {
    study: Study,
    history: History,
    log: Vec<Event>,
    clips: Vec<Id>,
}

impl Desk {
    fn with_clips(count: usize) -> Self {
        let mut desk = Self { study: Study::default(), history: History::new(ANN), log: Vec::new(), clips: Vec::new() };
        desk.act(BOB, |draft| {
            for recording in (0..count).map(recording) {
                let clips = vec![FoundClip { span: 0..recording.frames, ..FoundClip::default() }];
                draft.import(vec![Found { recording, participant: "p1".into(), sitting: String::new(), clips }]);
            }
        });
        desk.clips = desk.study.clips().map(|clip| clip.id).collect();
        desk
    }

    fn act<T>(&mut self, author: Id, edit: impl FnOnce(&mut Draft<'_>) -> T) -> T {
        let mut draft = Draft::new(&self.study, author, new_id);
        let result = edit(&mut draft);
        self.store(draft.finish());
        result
    }

    fn store(&mut self, events: Vec<Event>) {
        for event in events {
            assert_eq!(self.study.admit(&event), Ok(()), "{event:?}");
            self.log.push(event.clone());
            self.history.apply(&mut self.study, event);
        }
    }

    fn undo(&mut self) {
        let step = self.history.to_undo().unwrap().clone();
        self.act(ANN, |draft| draft.revert(&step));
    }

    /// Ann's.
    fn empty_bin(&mut self) {
        let bin: Vec<Hash> = self.study.bin().map(|tape| tape.recording.hash).collect();
        let erasing::Erasure { dropped, added } = erasing::Erasure::of(&self.log, &bin, ANN, new_id);
        self.log.retain(|event| !dropped.contains(&event.id));
        self.log.extend(added);
        self.reload();
    }

    /// Adds a recording that has no clips.
    fn import_long(&mut self, number: usize) -> Hash {
        let found = Found {
            recording: recording(number),
            participant: String::new(),
            sitting: String::new(),
            clips: Vec::new(),
        };
        self.act(ANN, |draft| draft.import(vec![found]));
        recording(number).hash
    }

    fn label(&mut self, author: Id, clip: usize, text: &str, how: How) {
        let clip = self.clips[clip];
        self.act(author, |draft| {
            let verdict = draft.verdict(&label(text));
            draft.label(clip, draft.own_layer(), Some(verdict), how);
        });
    }

    fn rules(&mut self, blind: bool, overlap_percent: u8) {
        self.act(BOB, |draft| draft.push(Change::RulesSet(Rules { blind, overlap_percent })));
    }

    fn clip(&self, place: usize) -> &Clip {
        self.study.clip(self.clips[place]).unwrap()
    }

    fn labels(&self, basis: Basis) -> Vec<&str> {
        self.study.clips().map(|clip| self.study.label_by(basis, clip)).collect()
    }

    /// Starts again from the stored bytes.
    fn reload(&mut self) {
        (self.study, self.history) = (Study::default(), History::new(ANN));
        log::decode(&log::encode(&self.log)).for_each(|event| self.history.apply(&mut self.study, event.unwrap()));
    }
}
