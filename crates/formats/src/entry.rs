//! A recording with its marked clips: what every label format is read into and written from.

use std::{collections::HashMap, ops::Range};

use handwave_signal::{
    Kind,
    clip::{self, Clip, ClipError},
};
use handwave_study::{Basis, How, Id, Layer, Origin, Recording, Spoilt, State, Study, Tape, Verdict, Viewer};

use crate::{
    Cause,
    audio::Decoder,
    excerpts::Excerpts,
    facts::{Facts, read_clip},
    folder::Folder,
    handwriting::{self, is_handwriting},
    names::split,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub file: String,
    /// The name that it had before an export renamed it; empty if none did.
    pub renamed_from: String,
    /// Empty where the data set does not say.
    pub participant: String,
    pub sitting: String,
    pub carrier_hz: Option<f64>,
    pub simulated: bool,
    /// Where a label file states it.
    pub length_secs: Option<f64>,
    /// Where it comes from a study.
    pub recording: Option<Recording>,
    pub marks: Vec<Mark>,
}

/// One clip of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    /// `None` for the whole recording.
    pub secs: Option<Range<f64>>,
    /// The one that counts; empty if it has none.
    pub label: String,
    /// Each labeller's own, where they are known.
    pub votes: Vec<Vote>,
    pub note: String,
    pub status: Option<Status>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    pub layer: Layer,
    pub name: String,
    /// Empty for a clip that they call unusable.
    pub label: String,
    pub how: How,
    pub relayed: bool,
}

/// What only a study knows of a clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub clip: Id,
    pub state: State,
    /// Whose label counts; empty if none does.
    pub source: &'static str,
    pub spoilt: Option<Spoilt>,
}

impl Mark {
    pub fn new(secs: Option<Range<f64>>, label: String) -> Self {
        Self { secs, label, ..Self::default() }
    }

    pub fn span(&self, recording: &Recording) -> Range<u64> {
        self.secs.as_ref().map_or(0..recording.frames, |secs| recording.sample(secs.start)..recording.sample(secs.end))
    }

    /// The surest model's label, and how sure that is.
    pub fn suggestion(&self) -> Option<(&Vote, f32)> {
        let suggested = self
            .votes
            .iter()
            .filter_map(|vote| if let How::Suggested(sure) = vote.how { Some((vote, sure)) } else { None });
        suggested.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Entry {
    pub fn original_name(&self) -> &str {
        if self.renamed_from.is_empty() { split(&self.file).1 } else { &self.renamed_from }
    }

    pub fn secs(&self) -> Option<f64> {
        self.recording.as_ref().map(|it| it.secs(it.frames)).or(self.length_secs)
    }

    /// The clip of each mark, of the `wanted` kind or else of whichever the recording is.
    pub fn read(&self, folder: &dyn Folder, wanted: Option<Kind>) -> Result<Vec<Result<Clip, ClipError>>, Cause> {
        if is_handwriting(&self.file) {
            return Ok(vec![Ok(handwriting::read_clip(folder.open(&self.file)?, wanted)?); self.marks.len()]);
        }
        let open = || Ok::<_, Cause>(Decoder::open(folder.open(&self.file)?)?);
        if self.marks.iter().all(|mark| mark.secs.is_none()) {
            return Ok(vec![Ok(read_clip(open()?, wanted, self.carrier_hz)?); self.marks.len()]);
        }
        let facts = Facts::of(open()?)?.with_stated_carrier(self.carrier_hz);
        facts.check(wanted.unwrap_or(facts.kind()))?;
        let recording = facts.recording(Default::default(), Origin::Microphone);
        let mut excerpts = Excerpts::new(open()?, facts.channel)?;
        self.marks.iter().map(|mark| Ok(cut(&mut excerpts, &recording, &mark.span(&recording))?.1)).collect()
    }
}

/// The samples of a span with a little around it, and the clip that they make.
pub fn cut(
    excerpts: &mut Excerpts<'_>,
    recording: &Recording,
    span: &Range<u64>,
) -> Result<(Vec<f32>, Result<Clip, ClipError>), Cause> {
    let span = recording.around(span);
    // One second more than a clip may last is enough to have it refused.
    let most = (clip::LONGEST_SECS as u64 + 1) * u64::from(recording.sample_rate_hz);
    let samples = excerpts.read(span.start..span.end.min(span.start + most))?;
    let clip = Clip::from_audio(&samples, recording.sample_rate_hz, recording.carrier_hz);
    Ok((samples, clip))
}

/// A study's recordings, one entry for each participant in one. `file` is empty.
pub fn of_study(study: &Study, basis: Basis) -> impl Iterator<Item = Entry> {
    let mut clips = HashMap::<_, Vec<_>>::new();
    study.all_clips().for_each(|clip| clips.entry(clip.recording).or_default().push(clip));
    study.tapes().flat_map(move |tape: &Tape| {
        let entry = |participant: &str, marks| Entry {
            renamed_from: if let Origin::File(name) = &tape.recording.origin { name.clone() } else { String::new() },
            participant: participant.into(),
            sitting: tape.sitting.clone(),
            carrier_hz: tape.recording.carrier_hz,
            simulated: tape.recording.origin == Origin::Simulated,
            recording: Some(tape.recording.clone()),
            marks,
            ..Entry::default()
        };
        let Some(mut clips) = clips.remove(&tape.recording.hash) else {
            return vec![entry(&tape.participant, Vec::new())];
        };
        clips.retain(|clip| !clip.removed);
        clips.sort_by_key(|clip| (study.participant_of(clip), clip.span.start, clip.span.end));
        let people = clips.chunk_by(|a, b| study.participant_of(a) == study.participant_of(b));
        people
            .map(|clips| {
                entry(study.participant_of(clips[0]), clips.iter().map(|clip| mark(study, basis, clip)).collect())
            })
            .collect()
    })
}

fn mark(study: &Study, basis: Basis, clip: &handwave_study::Clip) -> Mark {
    let (recording, viewer) = (study.recording_of(clip), Viewer { person: Id::default(), sees_all: true });
    let votes =
        study.opinions(viewer, clip).filter(|(_, verdict)| *verdict != Verdict::Hidden).map(|(opinion, verdict)| {
            Vote {
                layer: opinion.layer.clone(),
                name: study.name_of(&opinion.layer),
                label: study.text_of(verdict).into(),
                how: opinion.how,
                relayed: opinion.relayed,
            }
        });
    let notes: Vec<&str> = clip.remarks.iter().map(|remark| &*remark.note).filter(|note| !note.is_empty()).collect();
    let source = study.verdict_by(basis, clip).map_or("", |(_, source)| source);
    Mark {
        secs: (clip.span != (0..recording.frames))
            .then(|| recording.secs(clip.span.start)..recording.secs(clip.span.end)),
        label: study.label_by(basis, clip).into(),
        votes: votes.collect(),
        note: notes.join("\n"),
        status: Some(Status { clip: clip.id, state: study.standing(viewer, clip).state, source, spoilt: clip.spoilt }),
    }
}
