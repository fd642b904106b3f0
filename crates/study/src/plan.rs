//! What a study asks of its participants, and what they say back.

use serde::{Deserialize, Serialize};

use crate::{Hash, Id, Label};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub name: String,
    pub signal: Signal,
    pub tasks: Vec<Task>,
    /// Of each task, from each participant.
    pub takes: u32,
    pub take_secs: f32,
    /// For handwriting: on how many different days those takes are asked for; 0 is one.
    pub sittings: u32,
    /// The owner's own words, which are shown above [`Plan::terms`].
    pub consent: String,
    pub contact: String,
    pub licence: String,
    /// The day, as 2030-12-31, after which the server deletes the study; empty for never.
    pub delete_after: String,
    /// The most participants who have finished or are under way; 0 for no limit.
    pub cap: u32,
    pub questions: Vec<Question>,
    pub closed: bool,
    /// Whether all take part in one room, so that their phones must take turns to sound.
    pub classroom: bool,
    /// Whether the teacher has silenced those phones.
    pub silenced: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    #[default]
    Sonar,
    Scratch,
    /// Handwriting with a finger or a pointer.
    Screen,
    /// Handwriting with the phone in the air.
    Air,
}

impl Signal {
    pub fn is_handwriting(self) -> bool {
        matches!(self, Self::Screen | Self::Air)
    }
}

/// One gesture to ask for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub class: Id,
    pub title: String,
    pub instruction: String,
    /// Whether it asks for nothing to happen.
    pub idle: bool,
    /// The path of the hand that acts it out: right, up and toward the device, each from -1 to 1.
    pub sketch: Vec<[f32; 3]>,
    /// Shown in place of the sketch.
    pub media: Option<Media>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Media {
    pub hash: Hash,
    pub is_video: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    pub text: String,
    /// Asked after the takes, and not before them.
    pub after: bool,
    pub form: Form,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    #[default]
    Text,
    Choice(Vec<String>),
    /// From 1 to 5.
    Scale,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consent {
    /// The [`Plan::consent_version`] that was shown.
    pub version: String,
    /// The day, by the participant's device.
    pub date: String,
    pub of_age: bool,
    pub takes_part: bool,
    pub public: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SoundCheck {
    /// Why it failed; empty if it passed.
    pub fault: String,
    pub sample_rate_hz: u32,
    pub carrier_hz: Option<u32>,
    /// What 18, 19 and 20 kHz can reach, where they were heard.
    pub margins_db: [Option<f32>; 3],
}

/// What a participant ends with. The owner finds them by it.
pub fn completion_code(participant: &str) -> String {
    code("C", participant)
}

/// What they get when their device cannot take part.
pub fn screened_out_code(participant: &str) -> String {
    code("S", participant)
}

fn code(kind: &str, participant: &str) -> String {
    format!("{kind}-{:.10}", Id::derived(&format!("{kind} {participant}"))).to_uppercase()
}

impl Plan {
    pub const MAX_TASKS: usize = 200;
    pub const MAX_TAKES: u32 = 100;
    pub const TAKE_SECS: std::ops::RangeInclusive<f32> = 1.0..=15.0;

    /// Exactly what is kept and for how long, as headings with their text. It follows from the plan, so it cannot be wrong.
    pub fn terms(&self) -> Vec<(&'static str, String)> {
        let sound = match self.signal {
            Signal::Sonar => {
                "Your device plays a very high tone, which children and pets may hear. It keeps only the echo of that \
                 tone, during each take. Talk and other sounds are removed before anything is stored or sent."
            }
            Signal::Scratch => {
                "Everything that the microphone hears during each take, including any talk near you. You can listen to \
                 each take, and discard it, before it is sent."
            }
            Signal::Screen | Signal::Air => {
                "How your finger or your phone moves while you write, and on which day. The microphone is not used. \
                 Handwriting can identify a person, as a signature does. Never write a real password or your signature here."
            }
        };
        let kept = match self.delete_after.as_str() {
            "" => "until the study's owner deletes it".into(),
            day => format!("until {day}, and is then deleted"),
        };
        let licence =
            if self.licence.is_empty() { String::new() } else { format!(", under the licence {}", self.licence) };
        let mut terms = vec![
            ("What is recorded", sound.into()),
            (
                "What else is kept",
                "Your ticks below with today's date, your answers to any questions, the kind of device and browser, and \
                 the result of any sound check, all under a random id. Handwave keeps no name and no IP address."
                    .into(),
            ),
            ("Who sees it", format!("The study's team. It stays on their server {kept}.")),
            ("Public release", format!("Only if you tick that box, your takes may be published under a new id{licence}.")),
            (
                "Changing your mind",
                "You can stop at any time. You get a link that erases all that you gave from the server and from the \
                 team's browsers. Exports and backups that were made before then are out of its reach."
                    .into(),
            ),
        ];
        if self.classroom {
            terms[2].1 = format!(
                "Your teacher, and the class on the projector, with no name. It stays on your teacher's computer {kept}. \
                 The model that the class's phones get holds an outline of each echo."
            );
            terms.remove(3);
        }
        terms.extend((!self.contact.is_empty()).then(|| ("Contact", self.contact.clone())));
        terms
    }

    /// The whole text that a participant agrees to.
    pub fn consent_text(&self) -> String {
        self.terms().iter().fold(self.consent.clone(), |text, (heading, body)| format!("{text}\n\n{heading}: {body}"))
    }

    /// Changes whenever that text does.
    pub fn consent_version(&self) -> String {
        format!("{:.8}", Id::derived(&self.consent_text()))
    }

    /// Says what is wrong with it or with its prompts' labels, if anything is.
    pub fn check_labels(&self) -> Result<(), String> {
        self.check()?;
        let mut labels = foldhash::HashSet::default();
        for task in &self.tasks {
            if !labels.insert(Label::try_from(task.title.clone()).map_err(|cause| cause.to_string())?) {
                return Err(format!("two prompts have the label “{}”", task.title));
            }
        }
        Ok(())
    }

    /// Says what is wrong with it, if anything is.
    pub fn check(&self) -> Result<(), &'static str> {
        let day = self.delete_after.as_bytes();
        let is_day = day.len() == 10
            && day
                .iter()
                .enumerate()
                .all(|(at, it)| if at == 4 || at == 7 { *it == b'-' } else { it.is_ascii_digit() });
        let has_choices = |it: &Question| !matches!(&it.form, Form::Choice(choices) if choices.len() < 2);
        let repeats = |(at, it): (usize, &Question)| self.questions[..at].iter().any(|other| other.text == it.text);
        let asks = !self.tasks.is_empty();
        let problems = [
            (
                self.name.trim().is_empty() || self.name.chars().count() > 200,
                "the study needs a name, of at most 200 letters",
            ),
            (self.tasks.len() > Self::MAX_TASKS, "a study may have 200 prompts"),
            (self.tasks.iter().any(|task| task.title.trim().is_empty()), "every prompt needs a label"),
            (
                self.tasks.iter().flat_map(|task| task.sketch.as_flattened()).any(|it| !it.is_finite()),
                "a sketch is broken",
            ),
            (asks && !(1..=Self::MAX_TAKES).contains(&self.takes), "ask for 1 to 100 takes of each label"),
            (asks && !Self::TAKE_SECS.contains(&self.take_secs), "a take may last from 1 to 15 seconds"),
            (!day.is_empty() && !is_day, "write the deletion date as 2030-12-31"),
            (
                self.classroom && (self.signal != Signal::Sonar || !self.questions.is_empty()),
                "a class records sonar only, and asks no questions",
            ),
            (
                self.sittings > if self.signal.is_handwriting() { 100 } else { 1 },
                "only handwriting has several sittings, and at most 100",
            ),
            (self.questions.len() > 50, "a study may have 50 questions"),
            (self.questions.iter().any(|it| it.text.trim().is_empty()), "every question needs a text"),
            (!self.questions.iter().all(has_choices), "a choice needs at least two answers"),
            (self.questions.iter().enumerate().any(repeats), "two questions have the same text"),
        ];
        problems.iter().find(|(is_so, _)| *is_so).map_or(Ok(()), |(_, problem)| Err(problem))
    }
}
