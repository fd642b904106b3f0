//! The fold of the log.

use std::ops::Range;

use crate::{
    Change, Class, Classes, Cut, Event, Hash, How, Id, Layer, OrderedMap, Recording, Rules, Spoilt, Verdict,
    plan::{Consent, Plan, SoundCheck},
};

/// A recording, with what the study knows of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tape {
    pub recording: Recording,
    pub participant: String,
    pub sitting: String,
    pub author: Id,
}

/// A span of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub id: Id,
    pub recording: Hash,
    pub span: Range<u64>,
    pub author: Id,
    pub cut: Cut,
    pub removed: bool,
    pub spoilt: Option<Spoilt>,
    pub example_of: Option<Id>,
    pub opinions: Vec<Opinion>,
    pub remarks: Vec<Remark>,
    participant: String,
}

/// A clip's label in one layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    pub layer: Layer,
    pub verdict: Verdict,
    pub how: How,
    /// See [`Event::relayed`].
    pub relayed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remark {
    pub author: Id,
    pub note: String,
    pub doubt: bool,
}

/// Someone who came through a link.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Participant {
    pub consent: Consent,
    pub device: String,
    pub check: Option<SoundCheck>,
    pub answers: OrderedMap<String, String>,
    pub finished: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    tapes: OrderedMap<Hash, Tape>,
    clips: OrderedMap<Id, Clip>,
    pub classes: Classes,
    pub names: OrderedMap<Id, String>,
    pub participants: OrderedMap<Id, Participant>,
    pub rules: Rules,
    pub plan: Option<Box<Plan>>,
}

impl Clip {
    pub fn opinion(&self, layer: &Layer) -> Option<&Opinion> {
        self.opinions.iter().find(|opinion| opinion.layer == *layer)
    }

    pub fn remark(&self, author: Id) -> Remark {
        self.remarks.iter().find(|remark| remark.author == author).cloned().unwrap_or_default()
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
    pub fn apply(&mut self, Event { author, relayed, change, .. }: Event) -> Option<Change> {
        use std::mem::replace;
        match change {
            Change::RecordingAdded { recording, participant, sitting } => {
                self.tapes.entry(recording.hash).or_insert(Tape { recording, participant, sitting, author });
            }
            Change::RecordingErased { recording } => self.erase(recording),
            Change::ClipAdded { clip: id, recording, span, participant, cut } => {
                if self.holds(recording, &span) && !self.clips.contains_key(&id) {
                    let (removed, spoilt, example_of, opinions, remarks) = Default::default();
                    let clip = Clip {
                        id,
                        recording,
                        span,
                        author,
                        cut,
                        removed,
                        spoilt,
                        example_of,
                        opinions,
                        remarks,
                        participant,
                    };
                    self.clips.insert(id, clip);
                    return Some(Change::ClipRemoved { clip: id, removed: true });
                }
            }
            Change::ClipMoved { clip, span } => {
                if self.holds(self.clips.get(&clip)?.recording, &span) {
                    return Some(Change::ClipMoved { clip, span: replace(&mut self.clips[&clip].span, span) });
                }
            }
            Change::ClipRemoved { clip, removed } => {
                return Some(Change::ClipRemoved {
                    clip,
                    removed: replace(&mut self.clips.get_mut(&clip)?.removed, removed),
                });
            }
            Change::ClipSpoilt { clip, reason } => {
                return Some(Change::ClipSpoilt {
                    clip,
                    reason: replace(&mut self.clips.get_mut(&clip)?.spoilt, reason),
                });
            }
            Change::ExampleSet { clip, class } => {
                return Some(Change::ExampleSet {
                    clip,
                    class: replace(&mut self.clips.get_mut(&clip)?.example_of, class),
                });
            }
            Change::LabelSet { clip, layer, verdict, how } => {
                let opinions = &mut self.clips.get_mut(&clip)?.opinions;
                // In the order of their layers, so that undoing restores the very same state.
                let place = opinions.binary_search_by(|opinion| opinion.layer.cmp(&layer));
                let old = place.ok().map(|place| opinions.remove(place));
                if let Some(verdict) = verdict {
                    opinions.reserve_exact(1);
                    opinions.insert(
                        place.unwrap_or_else(|place| place),
                        Opinion { layer: layer.clone(), verdict, how, relayed },
                    );
                }
                let (verdict, how) = old.map_or((None, how), |old| (Some(old.verdict), old.how));
                return Some(Change::LabelSet { clip, layer, verdict, how });
            }
            Change::RemarkSet { clip, note, doubt } => {
                let remarks = &mut self.clips.get_mut(&clip)?.remarks;
                let old = remarks.extract_if(.., |remark| remark.author == author).next().unwrap_or_default();
                if doubt || !note.is_empty() {
                    remarks
                        .insert(remarks.partition_point(|other| other.author < author), Remark { author, note, doubt });
                }
                return Some(Change::RemarkSet { clip, note: old.note, doubt: old.doubt });
            }
            Change::ClassSet { id, class } => {
                let old = self.classes.get(id).cloned().unwrap_or_else(|| Class { retired: true, ..class.clone() });
                self.classes.set(id, class, author);
                return Some(Change::ClassSet { id, class: old });
            }
            Change::PersonNamed { person, name } => {
                return Some(Change::PersonNamed { person, name: self.names.insert(person, name)? });
            }
            Change::RulesSet(rules) => return Some(Change::RulesSet(replace(&mut self.rules, rules))),
            Change::PlanSet(plan) => self.plan = Some(plan),
            Change::Joined { consent, device } => {
                let participant = self.participants.entry(author).or_default();
                (participant.consent, participant.device) = (consent, device);
            }
            Change::Checked(check) => self.participants.get_mut(&author)?.check = Some(check),
            Change::Answered { question, answer } => {
                drop(self.participants.get_mut(&author)?.answers.insert(question, answer))
            }
            Change::Finished => self.participants.get_mut(&author)?.finished = true,
        }
        None
    }

    fn erase(&mut self, recording: Hash) {
        if self.tapes.shift_remove(&recording).is_some() {
            self.clips.retain(|_, clip| clip.recording != recording);
        }
    }

    pub(crate) fn holds(&self, recording: Hash, span: &Range<u64>) -> bool {
        self.tapes.get(&recording).is_some_and(|tape| span.start <= span.end && span.end <= tape.recording.frames)
    }

    /// Oldest first, without those that were removed.
    pub fn clips(&self) -> impl DoubleEndedIterator<Item = &Clip> {
        self.clips.values().filter(|clip| !clip.removed)
    }

    /// Those that were removed too.
    pub fn all_clips(&self) -> impl ExactSizeIterator<Item = &Clip> {
        self.clips.values()
    }

    /// It may have been removed.
    pub fn clip(&self, id: Id) -> Option<&Clip> {
        self.clips.get(&id)
    }

    pub fn tapes(&self) -> impl ExactSizeIterator<Item = &Tape> {
        self.tapes.values()
    }

    pub fn tape(&self, hash: Hash) -> Option<&Tape> {
        self.tapes.get(&hash)
    }

    pub fn recording_of(&self, clip: &Clip) -> &Recording {
        &self.tapes[&clip.recording].recording
    }

    pub fn participant_of<'a>(&'a self, clip: &'a Clip) -> &'a str {
        if clip.participant.is_empty() { &self.tapes[&clip.recording].participant } else { &clip.participant }
    }

    /// The recordings that had clips, all of which were removed.
    pub fn discarded(&self) -> Vec<Hash> {
        let mut wanted = OrderedMap::<Hash, bool>::default();
        self.all_clips().for_each(|clip| *wanted.entry(clip.recording).or_default() |= !clip.removed);
        wanted.into_iter().filter(|(_, wanted)| !wanted).map(|(hash, _)| hash).collect()
    }

    /// Every recording in which this participant can be heard.
    pub fn recordings_of(&self, participant: &str) -> foldhash::HashSet<Hash> {
        let whole = self.tapes().filter(|tape| tape.participant == participant).map(|tape| tape.recording.hash);
        whole
            .chain(self.all_clips().filter(|clip| clip.participant == participant).map(|clip| clip.recording))
            .collect()
    }

    /// What to call a layer.
    pub fn name_of(&self, layer: &Layer) -> String {
        match layer {
            Layer::Annotator(person) => {
                self.names.get(person).cloned().unwrap_or_else(|| format!("annotator {person:.6}"))
            }
            Layer::Review => "review".into(),
            Layer::Prompt => "prompt".into(),
            Layer::Imported(name) if name.is_empty() => "imported".into(),
            Layer::Imported(name) | Layer::Model(name) => name.clone(),
        }
    }
}
