//! The tables of a data set, each with what its columns mean.

use std::collections::BTreeMap;

use handwave_study::{Basis, Layer, Study, plan::completion_code};

use super::Export;
use crate::{Cause, entry, metadata, table::CsvWriter};

pub(super) struct Layout {
    file: &'static str,
    columns: &'static [(&'static str, &'static str)],
}

impl Layout {
    pub fn writer(&self) -> CsvWriter {
        CsvWriter::new(&self.columns.iter().map(|(name, _)| *name).collect::<Vec<_>>())
    }
}

const CLIP: (&str, &str) = ("clip", "The clip's id, which joins the tables and names its arrays in features.npz");
const PARTICIPANT: (&str, &str) = ("participant", "Who made the gesture; empty if that is not known");

pub(super) const CLIPS: Layout = Layout {
    file: metadata::NAME,
    columns: &[
        ("file_name", "The clip's audio. A part of a recording is cut with 0.1 s around it"),
        ("label", "The label that counts, as README.md says; empty if there is none"),
        PARTICIPANT,
        ("sitting", "The visit in which it was recorded"),
        ("carrier_hz", "The sonar tone; empty for taps and scratches"),
        ("sample_rate_hz", "As recorded"),
        ("clipped", "Whether the microphone clipped anywhere in the recording"),
        ("simulated", "Whether the audio comes from the simulator"),
        ("original_name", "The name of the imported file"),
        ("recording_start", "Where the clip starts in its recording, in seconds"),
        ("recording_end", "Where it ends, in seconds"),
        CLIP,
        ("recording", "The SHA-256 of the recording. Keep its clips on one side of a split"),
        (
            "label_source",
            "Whose label it is: review, annotators, annotator, imported, prompt, or suggestion accepted in bulk",
        ),
        ("state", "unlabelled, labelled, nothing here, unusable, needs review or accepted"),
        ("spoilt", "Why a take is kept out of training: practice, redone, clipping, dropout or no motion"),
        ("suggestion", "A model's label: the one that an annotator accepted, or else the one on offer"),
        ("suggested_by", "That model"),
        ("confidence", "How sure it is, from 0 to 1"),
        ("note", "The annotators' notes"),
    ],
};

const LABELS: Layout = Layout {
    file: "labels.csv",
    columns: &[
        CLIP,
        ("layer", "annotator, review, prompt, imported or model"),
        ("name", "The annotator's or the model's name"),
        ("label", "Theirs; empty if they call the clip unusable"),
        (
            "how",
            "unaided, accepted or corrected (another label was in view), bulk, accepted in bulk, given (by a prompt or a file) or suggested",
        ),
        ("confidence", "That of the model which suggested it, from 0 to 1"),
        ("relayed", "Whether it reached the server in a file that the owner imported"),
        ("suggested_by", "That model"),
    ],
};

const PARTICIPANTS: Layout = Layout {
    file: "participants.csv",
    columns: &[
        PARTICIPANT,
        ("clips", "How many clips are theirs"),
        ("labelled", "How many of those have a label that counts"),
        ("seconds", "How long their clips are in all"),
        ("device", "For someone who came through a link: the kind of device and browser"),
        ("sound_check", "passed, or why it failed"),
        ("consent_version", "The text that they agreed to"),
        ("consent_date", "The day on which they did"),
        ("public", "Whether they agreed to a public release"),
        ("completion_code", "Empty unless they finished"),
    ],
};

const ANSWERS: Layout = Layout {
    file: "answers.csv",
    columns: &[PARTICIPANT, ("question", "As it was asked"), ("answer", "As it was given")],
};

/// Not a table, but explained beside them.
const FEATURES: Layout = Layout {
    file: "features.npz",
    columns: &[
        ("CLIP/magnitude_db", "Sonar, frames by bins: the echo's power against the carrier's"),
        ("CLIP/phase_rad", "Sonar, frames by bins: the echo's phase"),
        ("CLIP/mel_db", "Taps and scratches, frames by bands: power per hertz against full scale"),
        ("CLIP/time_s", "The middle of each frame, from the start of the clip's audio"),
        ("shift_hz", "The Doppler shift of each bin, positive toward the device"),
        ("mel_hz", "The middle of each band"),
    ],
};

impl Export<'_> {
    pub(super) fn tables_of(&mut self, study: &Study) -> Result<(), Cause> {
        self.sink.put(LABELS.file, &labels(study))?;
        self.sink.put(PARTICIPANTS.file, &participants(study, self.wanted.labels))?;
        let (mut answers, mut dictionary) = (ANSWERS.writer(), CsvWriter::new(&["file", "column", "meaning"]));
        for (id, participant) in &study.participants {
            participant.answers.iter().for_each(|(question, answer)| answers.row([&id.to_string(), question, answer]));
        }
        self.sink.put(ANSWERS.file, &answers.finish())?;
        for layout in [CLIPS, LABELS, PARTICIPANTS, ANSWERS].into_iter().chain(self.wanted.features.then_some(FEATURES))
        {
            layout.columns.iter().for_each(|(column, meaning)| dictionary.row([layout.file, column, meaning]));
        }
        self.sink.put("dictionary.csv", &dictionary.finish())?;
        self.sink.put("analysis.py", include_bytes!("analysis.py"))
    }
}

fn labels(study: &Study) -> Vec<u8> {
    let mut table = LABELS.writer();
    for mark in entry::of_study(study, Basis::Settled).flat_map(|entry| entry.marks) {
        let clip = mark.status.expect("it is from a study").clip.to_string();
        for vote in mark.votes {
            let layer = match vote.layer {
                Layer::Annotator(_) => "annotator",
                Layer::Review => "review",
                Layer::Prompt => "prompt",
                Layer::Imported(_) => "imported",
                Layer::Model(_) => "model",
            };
            let (confidence, model) =
                vote.suggestion().map(|it| (format!("{:.3}", it.confidence), it.model)).unwrap_or_default();
            let relayed = vote.relayed.to_string();
            table.row([&clip, layer, &vote.name, &vote.label, vote.how.name(), &confidence, &relayed, model]);
        }
    }
    table.finish()
}

fn participants(study: &Study, basis: Basis) -> Vec<u8> {
    let mut people: BTreeMap<String, (usize, usize, f64)> =
        study.participants.keys().map(|id| (id.to_string(), (0, 0, 0.0))).collect();
    for clip in study.clips() {
        let (clips, labelled, secs) = people.entry(study.participant_of(clip).into()).or_default();
        *clips += 1;
        *labelled += usize::from(!study.label_by(basis, clip).is_empty());
        *secs += study.recording_of(clip).secs(clip.span.end - clip.span.start);
    }
    let mut table = PARTICIPANTS.writer();
    for (name, (clips, labelled, secs)) in people {
        let joined = name.parse().ok().and_then(|id: handwave_study::Id| study.participants.get(&id)).map(|it| {
            let check = it.check.as_ref().map_or("", |_| it.fault().unwrap_or("passed"));
            let code = if it.finished { completion_code(&name) } else { String::new() };
            [
                it.device.clone(),
                check.into(),
                it.consent.version.clone(),
                it.consent.date.clone(),
                it.consent.public.to_string(),
                code,
            ]
        });
        table.row(
            [name, clips.to_string(), labelled.to_string(), format!("{secs:.2}")]
                .into_iter()
                .chain(joined.unwrap_or_default()),
        );
    }
    table.finish()
}
