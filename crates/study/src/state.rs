//! The fold of the log.

use std::{mem::replace, ops::Range};

use foldhash::{HashMap, HashSet};

use crate::{
    Change, Class, Classes, Clip, Cut, Event, Hash, Id, Layer, Opinion, OrderedMap, Presence, Recording, Remark, Rules,
    clip::{Former, track_former},
    plan::{Consent, Plan, SoundCheck},
};

/// A recording, with what the study knows of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tape {
    pub recording: Recording,
    pub participant: String,
    pub sitting: String,
    pub author: Id,
    /// See [`Study::link_of`].
    pub link: Option<Id>,
    pub presence: Presence,
    /// How many of its clips are present.
    pub clips: usize,
}

/// Someone who came through a link.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Participant {
    /// The latest. It is only `public` if the latest through each of their links is.
    pub consent: Consent,
    pub device: String,
    pub check: Option<SoundCheck>,
    pub answers: OrderedMap<String, String>,
    pub finished: bool,
    private_links: Vec<Option<Id>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    tapes: OrderedMap<Hash, Tape>,
    clips: OrderedMap<Id, Clip>,
    pub classes: Classes,
    pub names: OrderedMap<Id, String>,
    pub participants: OrderedMap<Id, Participant>,
    pub rules: Rules,
    /// Whether the rules are anything but the default ones that nobody has touched.
    pub has_chosen_rules: bool,
    pub plan: Option<Box<Plan>>,
    /// The recordings that the bin has erased, and that have not been added since.
    pub(crate) erased: HashSet<Hash>,
    /// Whether the log still has events about a recording that a later event erases.
    pub has_erased_events: bool,
    /// The participant of each link that carries on their run.
    pub(crate) later_links: HashMap<Id, Id>,
    /// The groups that undo another. To revert one of these is to redo.
    undos: HashSet<Id>,
}

impl Tape {
    pub fn is_present(&self) -> bool {
        self.presence == Presence::Present
    }

    /// Whether the clip is this recording as it came, so that choosing the one is choosing the other.
    pub fn is_whole(&self, clip: &Clip) -> bool {
        clip.cut == Cut::Given && clip.span == (0..self.recording.frames)
    }
}

impl Participant {
    fn agree(&mut self, consent: Consent, link: Option<Id>) {
        self.private_links.retain(|other| *other != link);
        self.private_links.extend((!consent.public).then_some(link));
        self.consent = Consent { public: self.private_links.is_empty(), ..consent };
    }

    /// Why their device failed the sound check, if it did.
    pub fn fault(&self) -> Option<&str> {
        self.check.as_ref().map(|check| &*check.fault).filter(|fault| !fault.is_empty())
    }
}

impl FromIterator<Event> for Study {
    fn from_iter<Events: IntoIterator<Item = Event>>(events: Events) -> Self {
        let mut study = Self::default();
        events.into_iter().for_each(|event| drop(study.apply(event)));
        study
    }
}

impl Study {
    /// Applies the next event, and returns the change that would undo it. One that names something unknown changes nothing.
    pub fn apply(&mut self, event: Event) -> Option<Change> {
        let link = self.link_of(&event);
        let Event { author, group, reverts, relayed, change, .. } = event;
        let is_undo = reverts.is_some_and(|reverted| !self.undos.contains(&reverted));
        if is_undo {
            self.undos.extend(group);
        }
        match change {
            Change::RecordingAdded { recording, participant, sitting } => {
                let presence = Presence::Present;
                return self.add_tape(Tape { recording, participant, sitting, author, link, presence, clips: 0 });
            }
            Change::RecordingPresenceSet { recording, presence } => {
                let tape = self.tapes.get_mut(&recording)?;
                let presence = if tape.clips > 0 { Presence::Present } else { presence };
                let presence = replace(&mut tape.presence, presence);
                return Some(Change::RecordingPresenceSet { recording, presence });
            }
            Change::RecordingErased { recording } => self.erase(recording),
            Change::ClipAdded { clip: id, recording, span, participant, cut } => {
                return self.add_clip(Clip { id, recording, span, author, cut, participant, ..Clip::default() });
            }
            Change::ClipMoved { clip: id, span } => {
                if self.holds(self.clips.get(&id)?.recording, &span) {
                    let clip = &mut self.clips[&id];
                    let old = replace(&mut clip.span, span.clone());
                    track_former(&mut clip.former, Some(Former::Span(old.clone())), Some(Former::Span(span)), is_undo);
                    return Some(Change::ClipMoved { clip: id, span: old });
                }
            }
            Change::ClipPresenceSet { clip, presence } => return self.set_presence(clip, presence),
            Change::ClipRemoved { clip, removed: false } => return self.set_presence(clip, Presence::Present),
            Change::ClipRemoved { clip, removed: true } => return self.remove(clip, is_undo),
            Change::ClipSpoilt { clip, reason } => {
                let reason = replace(&mut self.clips.get_mut(&clip)?.spoilt, reason);
                return Some(Change::ClipSpoilt { clip, reason });
            }
            Change::ExampleSet { clip, class } => {
                let class = replace(&mut self.clips.get_mut(&clip)?.example_of, class);
                return Some(Change::ExampleSet { clip, class });
            }
            Change::LabelSet { clip, layer, verdict, how } => {
                let opinion =
                    verdict.map(|verdict| Opinion { layer: layer.clone(), verdict, how: how.clone(), relayed });
                let old = self.clips.get_mut(&clip)?.set_opinion(&layer, opinion, is_undo);
                let (verdict, how) = old.map_or((None, how), |old| (Some(old.verdict), old.how));
                return Some(Change::LabelSet { clip, layer, verdict, how });
            }
            Change::RemarkSet { clip, note, doubt } => {
                let old = self.clips.get_mut(&clip)?.set_remark(Remark { author, note, doubt });
                return Some(Change::RemarkSet { clip, note: old.note, doubt: old.doubt });
            }
            Change::ClassSet { id, class } => {
                let old = self.classes.get(id).cloned().unwrap_or_else(|| Class { retired: true, ..class.clone() });
                self.classes.set(id, class, author, is_undo);
                return Some(Change::ClassSet { id, class: old });
            }
            Change::PersonNamed { person, name } => {
                let old =
                    if name.is_empty() { self.names.shift_remove(&person) } else { self.names.insert(person, name) };
                return Some(Change::PersonNamed { person, name: old.unwrap_or_default() });
            }
            Change::RulesSet(rules) => {
                self.has_chosen_rules = true;
                return Some(Change::RulesSet(replace(&mut self.rules, rules)));
            }
            Change::PlanSet(plan) => self.plan = Some(plan),
            Change::Joined { consent, device } => {
                let participant = self.participants.entry(author).or_default();
                participant.device = device;
                participant.agree(consent, link);
            }
            Change::Checked(check) => self.participants.get_mut(&author)?.check = Some(check),
            Change::Answered { question, answer } => {
                drop(self.participants.get_mut(&author)?.answers.insert(question, answer))
            }
            Change::Finished => self.participants.get_mut(&author)?.finished = true,
            Change::Continued { link } => _ = self.later_links.insert(link, author),
        }
        None
    }

    fn add_tape(&mut self, tape: Tape) -> Option<Change> {
        let recording = tape.recording.hash;
        let indexmap::map::Entry::Vacant(place) = self.tapes.entry(recording) else { return None };
        place.insert(tape);
        self.erased.remove(&recording);
        Some(Change::RecordingPresenceSet { recording, presence: Presence::Undone })
    }

    fn add_clip(&mut self, clip: Clip) -> Option<Change> {
        let tape = self.tapes.get_mut(&clip.recording).filter(|tape| fits(&clip.span, tape))?;
        let indexmap::map::Entry::Vacant(place) = self.clips.entry(clip.id) else { return None };
        tape.clips += 1;
        tape.presence = Presence::Present;
        Some(Change::ClipPresenceSet { clip: place.insert(clip).id, presence: Presence::Undone })
    }

    fn set_presence(&mut self, id: Id, presence: Presence) -> Option<Change> {
        let clip = self.clips.get_mut(&id)?;
        let tape = &mut self.tapes[&clip.recording];
        tape.clips -= usize::from(clip.is_present());
        let old = replace(&mut clip.presence, presence);
        if clip.is_present() {
            tape.clips += 1;
            tape.presence = Presence::Present;
        }
        Some(Change::ClipPresenceSet { clip: id, presence: old })
    }

    /// A log of format 1 also undoes the adding of a clip in this way.
    fn remove(&mut self, id: Id, is_undo: bool) -> Option<Change> {
        let clip = self.clips.get(&id).filter(|clip| clip.is_present())?;
        let tape = &self.tapes[&clip.recording];
        let (recording, takes_recording) = (clip.recording, tape.clips == 1 && tape.is_whole(clip));
        let presence = if is_undo { Presence::Undone } else { Presence::Deleted };
        if takes_recording {
            self.tapes[&recording].presence = presence;
        }
        self.set_presence(id, if takes_recording && !is_undo { Presence::DeletedWithRecording } else { presence })
    }

    fn erase(&mut self, recording: Hash) {
        self.erased.insert(recording);
        if self.tapes.shift_remove(&recording).is_some() {
            self.clips.retain(|_, clip| clip.recording != recording);
            self.has_erased_events = true;
        }
    }

    pub(crate) fn holds(&self, recording: Hash, span: &Range<u64>) -> bool {
        self.tapes.get(&recording).is_some_and(|tape| fits(span, tape))
    }

    /// Which of its author's links a participant's event came through; `None` for their first.
    pub fn link_of(&self, event: &Event) -> Option<Id> {
        self.later_link(event.group?)
    }

    /// A participant's link, as [`Self::link_of`] names it.
    pub fn later_link(&self, link: Id) -> Option<Id> {
        self.later_links.contains_key(&link).then_some(link)
    }

    /// Those that are present, oldest first.
    pub fn clips(&self) -> impl DoubleEndedIterator<Item = &Clip> {
        self.clips.values().filter(|clip| clip.is_present())
    }

    /// Whether they are present or not.
    pub fn all_clips(&self) -> impl ExactSizeIterator<Item = &Clip> {
        self.clips.values()
    }

    /// It may not be present.
    pub fn clip(&self, id: Id) -> Option<&Clip> {
        self.clips.get(&id)
    }

    /// Those that are present, oldest first.
    pub fn tapes(&self) -> impl Iterator<Item = &Tape> {
        self.tapes.values().filter(|tape| tape.is_present())
    }

    /// Those in the bin too.
    pub fn all_tapes(&self) -> impl ExactSizeIterator<Item = &Tape> {
        self.tapes.values()
    }

    /// The recordings that were deleted, or whose import was undone.
    pub fn bin(&self) -> impl Iterator<Item = &Tape> {
        self.tapes.values().filter(|tape| !tape.is_present())
    }

    /// It may be in the bin.
    pub fn tape(&self, hash: Hash) -> Option<&Tape> {
        self.tapes.get(&hash)
    }

    pub fn tape_of(&self, clip: &Clip) -> &Tape {
        &self.tapes[&clip.recording]
    }

    pub fn recording_of(&self, clip: &Clip) -> &Recording {
        &self.tape_of(clip).recording
    }

    pub fn participant_of<'a>(&'a self, clip: &'a Clip) -> &'a str {
        if clip.participant.is_empty() { &self.tape_of(clip).participant } else { &clip.participant }
    }

    /// What to call a layer. No two annotators are called alike.
    pub fn name_of(&self, layer: &Layer) -> String {
        match layer {
            Layer::Annotator(person) => {
                let Some((place, _, name)) = self.names.get_full(person) else {
                    return format!("annotator {person:.6}");
                };
                match self.names.values().take(place).filter(|earlier| *earlier == name).count() {
                    0 => name.clone(),
                    namesakes => format!("{name} ({})", namesakes + 1),
                }
            }
            Layer::Review => "review".into(),
            Layer::Prompt => "prompt".into(),
            Layer::Imported(name) if name.is_empty() => "imported".into(),
            Layer::Imported(name) | Layer::Model(name) => name.clone(),
        }
    }
}

fn fits(span: &Range<u64>, tape: &Tape) -> bool {
    span.start <= span.end && span.end <= tape.recording.frames
}
