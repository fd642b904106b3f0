//! One random step of one random person.

use std::collections::HashSet;

use handwave_formats::{audio::Decoder, facts::Facts};
use handwave_signal::Random;
use handwave_study::{
    access::Role,
    api::{Format, Wanted},
    queue::Insight,
    *,
};
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};

use crate::{
    browser::{Browser, IDS, Person, new_id},
    checks::{assert_same, exports_hold, importing_changes_nothing, screen, undo_is_exact},
    files::{self, Files, LABELS, PARTICIPANTS},
};

const fn person(number: u8, role: Role) -> Person {
    Person { id: Id([number; 12]), role }
}

/// Each with the place of their study. The last has a copy of their own.
const PEOPLE: [(Person, usize); 4] = [
    (person(1, Role::Owner), 0),
    (person(2, Role::Owner), 0),
    (person(3, Role::Annotator), 0),
    (person(4, Role::Owner), 1),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Import,
    ImportAgain,
    Export,
    MergeArchive,
    RestoreBackup,
    Take,
    Cut,
    Draw,
    Move,
    Split,
    Merge,
    Label,
    Review,
    Accept,
    Clear,
    Note,
    Doubt,
    Suggest,
    Rename,
    RemoveLabel,
    SetRules,
    Delete,
    DeleteRecording,
    Restore,
    EmptyBin,
    Undo,
    Redo,
    Withdraw,
}

use Action::*;

const FOR_ALL: &[Action] = &[
    Cut, Draw, Move, Split, Merge, Merge, Label, Label, Label, Accept, Clear, Note, Doubt, Delete, Restore, Undo, Undo,
    Redo,
];
const FOR_OWNERS: &[Action] = &[
    Import,
    Import,
    Import,
    Import,
    ImportAgain,
    ImportAgain,
    Export,
    MergeArchive,
    RestoreBackup,
    Take,
    Review,
    Suggest,
    Rename,
    RemoveLabel,
    SetRules,
    DeleteRecording,
    EmptyBin,
];

#[derive(Default)]
struct Place {
    browser: Browser,
    /// Folders and exports all of which the study has, or had before it was corrected.
    known_files: Vec<Files>,
    backup: Option<Files>,
    /// What was shown before each of the latest actions, while they are all one person's.
    trail: (Option<Person>, Vec<Vec<String>>),
}

pub struct World {
    seed: u64,
    places: [Place; 2],
    /// The recordings that someone deleted, or whose adding they undid.
    chosen: HashSet<Hash>,
    steps: Vec<(u8, Action)>,
}

/// Says how to get there, when a check fails.
impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}: {:?}", self.seed, self.steps);
        }
    }
}

fn label(random: &mut Random) -> handwave_study::Label {
    LABELS.choose(random).unwrap().to_string().try_into().unwrap()
}

impl World {
    pub fn new(seed: u64) -> Self {
        IDS.set(seed << 32);
        Self { seed, places: Default::default(), chosen: HashSet::new(), steps: Vec::new() }
    }

    /// Returns whether it changed a study.
    pub fn step(&mut self, random: &mut Random) -> bool {
        // People mostly do several things in a row.
        let last =
            self.steps.last().filter(|_| random.random_bool(0.7)).map(|(number, _)| PEOPLE[*number as usize - 1]);
        let (person, at) = last.unwrap_or(*PEOPLE.choose(random).unwrap());
        let action = match person.role {
            Role::Owner if random.random_bool(0.004) => Withdraw,
            Role::Owner => *[FOR_ALL, FOR_OWNERS].concat().choose(random).unwrap(),
            _ => *FOR_ALL.choose(random).unwrap(),
        };
        self.steps.push((person.id.0[0], action));
        let colleague = self.places[1 - at].browser.clone();
        let (place, owner) = (&mut self.places[at], PEOPLE[3 * at].0);
        place.think(random);
        let before = place.browser.clone();
        place.perform(action, person, &colleague, &mut self.chosen, random);
        let has_changed = place.browser.log != before.log;
        if has_changed {
            place.check_undo(action, person, &before);
        }

        let browser = &place.browser;
        assert!(
            browser.study.bin().all(|tape| self.chosen.contains(&tape.recording.hash)),
            "nobody chose what is in the bin"
        );
        let is_chosen =
            |hash: &Hash| action == Withdraw || (action == EmptyBin && !before.study.tape(*hash).unwrap().is_present());
        assert!(before.audio.keys().all(|hash| browser.audio.contains_key(hash) || is_chosen(hash)), "audio is gone");
        exports_hold(browser, owner, random.random_bool(0.7));
        has_changed
    }
}

impl Place {
    /// The machine's suggestions come and go, and lag behind the labels.
    fn think(&mut self, random: &mut Random) {
        let Browser { study, insights, .. } = &mut self.browser;
        if let Some((clip, (class, _))) = study.clips().choose(random).zip(study.classes.offered().choose(random))
            && self.trail.1.is_empty()
        {
            let suggestion = Some((Verdict::Class(*class), random.random()));
            insights.insert(clip.id, Insight { suggestion, ..Insight::default() });
        }
    }

    fn check_undo(&mut self, action: Action, person: Person, before: &Browser) {
        let is_undoable = ![MergeArchive, RestoreBackup, EmptyBin, Withdraw, Take].contains(&action);
        if !is_undoable || self.trail.0 != Some(person) {
            self.trail = (Some(person), Vec::new());
        }
        match action {
            _ if !is_undoable => {}
            Undo => {
                if let Some(expected) = self.trail.1.pop() {
                    assert_same("a run of undos", &screen(&self.browser, Viewer::ALL), &expected);
                }
            }
            // It may be of a step from before others changed the same things.
            Redo => self.trail.1.clear(),
            _ => {
                undo_is_exact(before, &self.browser, person);
                self.trail.1.push(screen(before, Viewer::ALL));
            }
        }
        if !is_undoable || [Undo, Redo].contains(&action) {
            self.known_files.clear();
        }
    }

    fn perform(
        &mut self,
        action: Action,
        person: Person,
        colleague: &Browser,
        chosen: &mut HashSet<Hash>,
        random: &mut Random,
    ) {
        let browser = &mut self.browser;
        let study = browser.study.clone();
        match action {
            Import => {
                let files = files::folder(random);
                let counts = browser.import(person, &files);
                if !browser.has_had_a_withdrawal() {
                    importing_changes_nothing(browser, person, &files, "the same again");
                    // A track alone may find its recording later, and a deleted clip may come back for its label.
                    let read = handwave_formats::import::Import::read(&files, &Known::of(&browser.study), drop);
                    self.known_files.extend((read.problems.is_empty() && counts.deleted == 0).then_some(files));
                }
            }
            ImportAgain => {
                self.known_files.iter().for_each(|files| importing_changes_nothing(browser, person, files, "old files"))
            }
            Export => {
                let format = *Format::ALL.choose(random).unwrap();
                self.known_files.push(browser.export(Wanted { format, ..Wanted::default() }));
                self.backup = Some(browser.export(Wanted { format: Format::Study, ..Wanted::default() }));
            }
            MergeArchive => {
                let wanted = Wanted {
                    format: Format::Study,
                    audio: random.random(),
                    deleted: random.random(),
                    ..Wanted::default()
                };
                let archive = colleague.export(wanted);
                browser.import(person, &archive);
                if !browser.has_had_a_withdrawal() {
                    importing_changes_nothing(browser, person, &archive, "the same archive again");
                }
                let is_own_work = |clip: &&Clip| {
                    clip.opinion(&Layer::Annotator(person.id)).is_some()
                        && colleague
                            .study
                            .clip(clip.id)
                            .is_none_or(|copy| copy.opinion(&Layer::Annotator(person.id)).is_none())
                };
                assert!(
                    study.clips().filter(is_own_work).all(|clip| browser.study.clip(clip.id).unwrap().is_present())
                );
            }
            RestoreBackup => {
                let Some(backup) = &self.backup else { return };
                browser.import(person, backup);
                let held = handwave_formats::import::Import::read(backup, &Known::default(), drop).audio;
                assert!(
                    browser.has_had_a_withdrawal() || held.iter().all(|(hash, _)| browser.audio.contains_key(hash))
                );
            }
            Take => take(browser, random),
            Undo | Redo => {
                let history = browser.history(person);
                let step = if action == Redo { history.to_redo() } else { history.to_undo() };
                let added = step.iter().flat_map(|step| &step.inverse).filter_map(Change::recording);
                chosen.extend(added);
                browser.revert(person, action == Redo);
            }
            EmptyBin => {
                let shown = |browser: &Browser| browser.study.clips().cloned().collect::<Vec<_>>();
                let before = shown(browser);
                browser.empty_bin(person);
                assert_eq!((shown(browser), browser.study.bin().count()), (before, 0));
            }
            Withdraw => {
                let participant = PARTICIPANTS.choose(random).unwrap();
                browser.withdraw(participant);
                assert!(!serde_json::to_string(&browser.log).unwrap().contains(&format!("\"{participant}\"")));
                let theirs: Vec<Hash> = study
                    .all_clips()
                    .filter(|it| study.participant_of(it) == *participant)
                    .map(|it| it.recording)
                    .collect();
                assert!(theirs.iter().all(|hash| !browser.audio.contains_key(hash)));
                let is_kept =
                    |clip: &&Clip| !theirs.contains(&clip.recording) && study.tape_of(clip).participant != *participant;
                assert!(study.all_clips().filter(is_kept).eq(browser.study.all_clips()));
            }
            _ => browser.act(person, |draft, browser| edit(action, draft, browser, person, chosen, random)),
        }
    }
}

/// A participant's, through a link.
fn take(browser: &mut Browser, random: &mut Random) {
    let Some((class, _)) = browser.study.classes.offered().choose(random).cloned() else { return };
    let wav = files::wav(100 + random.random_range(0..1000));
    let facts = Facts::of(Decoder::open(Box::new(std::io::Cursor::new(wav.clone()))).unwrap()).unwrap();
    let recording = facts.recording(Hash::of_bytes(&wav), Origin::Microphone);
    if browser.study.tape(recording.hash).is_none() {
        browser.audio.insert(recording.hash, wav);
        let mut draft = Draft::new(&browser.study, Id([9; 12]), new_id);
        draft.take(recording, String::new(), class, random.random_bool(0.3).then_some(Spoilt::NoMotion));
        browser.store(draft.finish());
    }
}

/// The actions that are one draft.
fn edit(
    action: Action,
    draft: &mut Draft<'_>,
    browser: &Browser,
    person: Person,
    chosen: &mut HashSet<Hash>,
    random: &mut Random,
) {
    let (study, lens) = (&browser.study, browser.lens(person.viewer()));
    // A queue still shows the clips that were deleted from it.
    let in_queue =
        study.all_clips().filter(|clip| (clip.is_present() || clip.is_deleted()) && study.shows(lens.viewer, clip));
    let count = *[1, 1, 3, 100].choose(random).unwrap();
    let targets: Vec<Id> = in_queue.map(|clip| clip.id).sample(random, count);
    let clip = lens.clips().choose(random);
    let recording = study.all_tapes().choose(random).map(|tape| tape.recording.hash);
    let class = study.classes.offered().choose(random).cloned();
    match (action, clip, recording, class) {
        (Cut, _, Some(recording), _) => drop(draft.propose(recording, vec![200..500, 600..800, 1000..1400])),
        (Draw, _, Some(recording), _) if study.tape(recording).unwrap().is_present() => {
            _ = draft.draw(recording, files::span(random))
        }
        (Move, Some(clip), ..) => draft.move_clip(clip, files::span(random)),
        (Split, Some(clip), ..) => _ = draft.split(clip, files::span(random).start),
        (Merge, Some(clip), ..) => {
            let Some(other) =
                lens.clips().filter(|it| it.recording == clip.recording && it.id != clip.id).choose(random)
            else {
                return;
            };
            merge(draft, browser, person, clip, other);
        }
        (Label | Review | Accept, _, _, class) => {
            let choice = match (action, class) {
                (Accept, _) => Choice::Offered,
                (_, Some((id, _))) if random.random_bool(0.6) => Choice::Verdict(Verdict::Class(id)),
                _ if random.random_bool(0.2) => Choice::Verdict(Verdict::Unusable),
                _ => Choice::Named(label(random)),
            };
            let (lens, layer) = match action {
                Review => (browser.lens(Viewer { sight: Sight::All, ..lens.viewer }), Layer::Review),
                _ => (lens, draft.own_layer()),
            };
            lens.decide(&targets, layer, choice).into_iter().for_each(|labeling| draft.give(labeling));
        }
        (Clear, ..) => _ = draft.clear(lens, &targets, &draft.own_layer()),
        (Note, Some(clip), ..) => draft.note(clip.id, ["", "odd", "=a, \"b\""].choose(random).unwrap().to_string()),
        (Doubt, ..) => draft.doubt(&targets[..targets.len().min(1)]),
        (Suggest, ..) => {
            let answers = targets.iter().map(|&clip| (clip, label(random), random.random())).collect();
            draft.suggest(["teach", "net"].choose(random).unwrap(), answers);
        }
        (Rename, _, _, Some((id, class))) => {
            let name = label(random);
            if name != class.name && name.as_str() != BACKGROUND {
                draft.edit_class(id, Class { name, ..class });
            }
        }
        (RemoveLabel, _, _, Some((id, class))) => draft.edit_class(id, Class { retired: true, ..class }),
        (SetRules, ..) => draft.push(Change::RulesSet(Rules {
            blind: random.random(),
            overlap_percent: *[0, 0, 50, 100].choose(random).unwrap(),
        })),
        (Delete, ..) => {
            let whole = targets.iter().filter_map(|&id| study.clip(id)).filter(|clip| clip.span == (0..files::FRAMES));
            chosen.extend(whole.map(|clip| clip.recording));
            _ = draft.delete(&targets);
        }
        (DeleteRecording, _, Some(recording), _) => {
            chosen.insert(recording);
            draft.delete_recording(recording);
        }
        (Restore, _, Some(recording), _) if person.role == Role::Owner && random.random() => {
            draft.restore_recording(recording)
        }
        (Restore, ..) => _ = draft.restore(&targets),
        _ => {}
    }
}

/// Merges two regions, and checks that the label and the note of each are still there.
fn merge(draft: &mut Draft<'_>, browser: &Browser, person: Person, kept: &Clip, other: &Clip) {
    let mut trial = browser.clone();
    if trial.act(person, |draft, _| draft.merge(kept, other)).is_ok() {
        let merged = trial.study.clip(kept.id).unwrap();
        for part in [kept, other] {
            let label = browser.study.label_by(Basis::Settled, part);
            assert!(
                label.is_empty() || label == trial.study.label_by(Basis::Settled, merged),
                "{part:?} became {merged:?}"
            );
            assert!(part.remarks.iter().all(|remark| merged.remark(remark.author).note.contains(&remark.note)));
        }
        draft.merge(kept, other).unwrap();
    }
}
