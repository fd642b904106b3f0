//! What each role may write, and what it may read.

use serde::{Deserialize, Serialize};

use crate::{
    Change, Classes, Clip, Cut, Event, How, Id, Layer, Origin, Presence, Sight, Study, Verdict, Viewer, plan::Consent,
};

pub const MAX_NOTE_BYTES: usize = 10_000;
pub const MAX_NAME_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Creates studies and hands out their owners' links. It reads no study's data itself.
    Admin,
    Owner,
    Annotator,
    Viewer,
    /// The link that many participants share. Each trades it for a link of their own.
    Invitation,
    Participant,
}

/// Why an event is not taken.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("this link may not make that change")]
    Forbidden,
    #[error("it names a recording, clip, class or participant that the study does not have")]
    Unknown,
    #[error("{0}")]
    Malformed(&'static str),
}

impl Refusal {
    pub fn code(self) -> &'static str {
        match self {
            Self::Forbidden => "forbidden",
            Self::Unknown => "unknown",
            Self::Malformed(_) => "malformed",
        }
    }
}

fn require(is_so: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if is_so { Ok(()) } else { Err(otherwise) }
}

impl Change {
    /// Refuses values that no page would write, whatever the study holds.
    pub fn check(&self) -> Result<(), Refusal> {
        let fit = |texts: &[&str], most: usize| {
            require(texts.iter().all(|text| text.len() <= most), Refusal::Malformed("a text is too long"))
        };
        match self {
            Self::RecordingAdded { recording: it, participant, sitting } => {
                let fits = |hz: f64| (5000.0..f64::from(it.sample_rate_hz) / 2.0).contains(&hz);
                let is_sound = (it.is_handwriting() || (8000..=192_000).contains(&it.sample_rate_hz))
                    && (1..1 << 40).contains(&it.frames);
                let is_sound = is_sound && it.channel < 32 && it.carrier_hz.is_none_or(fits);
                require(
                    is_sound,
                    Refusal::Malformed("a recording's rate, length, channel or carrier is out of range"),
                )?;
                fit(&[it.name(), participant, sitting], MAX_NAME_BYTES)
            }
            Self::ClipAdded { participant: name, .. } | Self::PersonNamed { name, .. } => fit(&[name], MAX_NAME_BYTES),
            Self::LabelSet { layer, verdict, how, .. } => {
                let is_sound =
                    matches!(layer, Layer::Model(_)) == matches!(how, How::Suggested(_)) || verdict.is_none();
                let is_sound = is_sound && how.confidence().is_none_or(|confidence| (0.0..=1.0).contains(&confidence));
                require(is_sound, Refusal::Malformed("only a model suggests, with a confidence from 0 to 1"))?;
                if let How::FromSuggestion { model, .. } = how {
                    fit(&[model], MAX_NAME_BYTES)?;
                }
                if let Layer::Imported(name) | Layer::Model(name) = layer {
                    fit(&[name], MAX_NAME_BYTES)?;
                }
                Ok(())
            }
            Self::RemarkSet { note, .. } => fit(&[note], MAX_NOTE_BYTES),
            Self::ClassSet { class, .. } => {
                require(
                    class.key.is_none_or(Classes::is_key),
                    Refusal::Malformed("a key is a digit or a small letter"),
                )?;
                fit(&[&class.definition], MAX_NOTE_BYTES)
            }
            Self::RulesSet(rules) => {
                require(rules.overlap_percent <= 100, Refusal::Malformed("the overlap is over 100%"))
            }
            Self::PlanSet(plan) => plan.check().map_err(Refusal::Malformed),
            Self::Joined { consent, device } => {
                require(consent.of_age && consent.takes_part, Refusal::Malformed("taking part needs consent"))?;
                fit(&[&consent.version, &consent.date, device], 100)
            }
            Self::Checked(check) => {
                require(
                    check.margins_db.iter().flatten().all(|db| db.is_finite()),
                    Refusal::Malformed("a margin is no number"),
                )?;
                fit(&[&check.fault], MAX_NAME_BYTES)
            }
            Self::Answered { question, answer } => fit(&[question, answer], MAX_NOTE_BYTES),
            _ => Ok(()),
        }
    }
}

impl Study {
    /// Refuses an event that is malformed, or that would change nothing because it names what is not here.
    pub fn admit(&self, event: &Event) -> Result<(), Refusal> {
        event.change.check()?;
        let clip = event.change.clip().and_then(|clip| self.clip(clip));
        let known = match &event.change {
            Change::ClipAdded { recording, span, .. } => self.holds(*recording, span),
            Change::ClipMoved { span, .. } => clip.is_some_and(|clip| self.holds(clip.recording, span)),
            Change::LabelSet { verdict: Some(Verdict::Hidden), .. } => false,
            Change::LabelSet { verdict: Some(Verdict::Class(class)), .. }
            | Change::ExampleSet { class: Some(class), .. } => clip.is_some() && self.classes.get(*class).is_some(),
            Change::ClassSet { id, .. } if self.classes.get(*id).is_none() && self.classes.len() >= Classes::MAX => {
                return Err(Refusal::Malformed("a study may have 1000 labels"));
            }
            Change::RecordingPresenceSet { recording, .. } => self.tape(*recording).is_some(),
            Change::Joined { .. } | Change::Continued { .. } => true,
            change if change.is_personal() => self.participants.contains_key(&event.author),
            change => change.clip().is_none() || clip.is_some(),
        };
        require(known, Refusal::Unknown)
    }

    /// Whether this person may give a clip that presence, or take it back.
    ///
    /// An annotator may for their own regions, and for others that nobody else has labelled. Of those that came with a
    /// recording, they may only merge or cut up one.
    pub fn may_remove(&self, role: Role, person: Id, clip: &Clip, presence: Presence) -> bool {
        let is_free = || {
            !self.rules.overlaps(&clip.id.0)
                && clip.labels().all(|label| label.layer == Layer::Annotator(person))
                && (clip.cut != Cut::Given || presence == Presence::Replaced)
        };
        let is_shown = self.shows(Viewer { person, sight: Sight::Own }, clip);
        role == Role::Owner || (role == Role::Annotator && is_shown && (clip.author == person || is_free()))
    }

    /// The same for any presence. Whoever may remove a clip may bring it back, but only an owner from the bin.
    pub(crate) fn may_set_presence(&self, role: Role, person: Id, clip: &Clip, presence: Presence) -> bool {
        match presence {
            Presence::Present if clip.is_present() || role == Role::Owner => true,
            Presence::Present => self.tape_of(clip).is_present() && self.may_remove(role, person, clip, clip.presence),
            _ => self.may_remove(role, person, clip, presence),
        }
    }

    /// Refuses an event that this person may not write.
    pub fn permit(&self, role: Role, person: Id, event: &Event) -> Result<(), Refusal> {
        let change = &event.change;
        let clip = change.clip().and_then(|clip| self.clip(clip));
        let link = self.link_of(event);
        let is_own_tape = |hash| self.tape(hash).is_some_and(|tape| (tape.author, tape.link) == (person, link));
        let may_set = |presence| clip.is_none_or(|clip| self.may_set_presence(role, person, clip, presence));
        let allowed = match (role, change) {
            _ if event.author != person || event.relayed => false,
            (_, Change::Continued { .. }) => false,
            (Role::Owner | Role::Annotator, Change::LabelSet { layer: Layer::Annotator(author), .. }) => {
                *author == person
            }
            (Role::Owner, Change::RecordingErased { .. }) => false,
            (Role::Owner, change) => !change.is_personal(),

            (Role::Annotator, Change::ClipAdded { .. } | Change::RemarkSet { .. }) => true,
            (Role::Annotator, Change::ClipMoved { .. }) => {
                clip.is_none_or(|clip| self.shows(Viewer { person, sight: Sight::Own }, clip))
            }
            (Role::Annotator, Change::ClipPresenceSet { presence, .. }) => may_set(*presence),
            (Role::Annotator, Change::ClipRemoved { removed, .. }) => {
                may_set(if *removed { Presence::Deleted } else { Presence::Present })
            }
            (Role::Annotator, Change::ClassSet { id, .. }) => {
                self.classes.author(*id).is_none_or(|author| author == person)
            }

            (Role::Participant, Change::RecordingAdded { recording, participant, .. }) => {
                recording.origin == if recording.is_handwriting() { Origin::Written } else { Origin::Microphone }
                    && *participant == person.to_string()
                    && self.participants.contains_key(&person)
            }
            (Role::Participant, Change::ClipAdded { recording, participant, cut: Cut::Given, .. }) => {
                participant.is_empty() && is_own_tape(*recording)
            }
            (Role::Participant, Change::ClipSpoilt { .. } | Change::LabelSet { layer: Layer::Prompt, .. }) => {
                clip.is_some_and(|clip| clip.author == person && is_own_tape(clip.recording))
            }
            (Role::Participant, Change::Answered { question, answer }) => {
                let earlier = self.participants.get(&person).and_then(|it| it.answers.get(question));
                // It may be someone else's, who brought the same recruiter id.
                earlier.is_none_or(|earlier| earlier == answer || !self.later_links.values().any(|it| *it == person))
            }
            (Role::Participant, change) => change.is_personal(),
            _ => false,
        };
        require(allowed, Refusal::Forbidden)?;
        self.admit(event)
    }

    /// As much of an event of their own as a participant may read through this link.
    ///
    /// Anyone can bring a recruiter id. So of what came through another link, they only learn how far the run has come.
    /// Those takes come without a participant.
    pub fn redact_for_link(&self, link: Id, mut event: Event) -> Option<Event> {
        let is_own = self.link_of(&event) == self.later_link(link);
        match &mut event.change {
            Change::Continued { .. } => return None,
            _ if is_own => return Some(event),
            Change::Checked(_) => return None,
            Change::Joined { consent, device } => (*consent, *device) = (Consent::default(), String::new()),
            Change::Answered { answer, .. } => answer.clear(),
            Change::RecordingAdded { participant, .. } => participant.clear(),
            _ => {}
        }
        Some(Event { group: None, ..event })
    }

    /// As much of an event as this annotator may read.
    pub fn redact(&self, person: Id, mut event: Event) -> Option<Event> {
        if event.author == person {
            return Some(event);
        }
        let viewer = Viewer { person, sight: Sight::Own };
        if event.change.clip().and_then(|clip| self.clip(clip)).is_some_and(|clip| !self.shows(viewer, clip)) {
            return None;
        }
        match &mut event.change {
            Change::LabelSet { clip, layer, verdict, how } => {
                if self.seen(viewer, *clip, layer, Verdict::Nothing)? == Verdict::Hidden {
                    // Whether it was accepted or corrected would give it away.
                    (*verdict, *how, event.group, event.reverts) =
                        (verdict.map(|_| Verdict::Hidden), How::Given, None, None);
                }
            }
            Change::RemarkSet { clip, .. } if !self.shows_remarks_of(viewer, *clip, event.author) => return None,
            Change::RecordingAdded { recording, .. } if self.rules.overlap_percent > 0 => {
                if let Origin::File(name) = &mut recording.origin {
                    *name = format!("recording {:.6}", recording.hash);
                }
            }
            change if change.is_personal() => return None,
            _ => {}
        }
        Some(event)
    }
}
