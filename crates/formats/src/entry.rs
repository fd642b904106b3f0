//! A recording with its marked clips: what every label format is read into and written from.

use std::{collections::HashMap, ops::Range};

use handwave_signal::{
    Kind,
    clip::{self, Clip, ClipError},
};
use handwave_study::{Basis, Hash, How, Id, Layer, Origin, Recording, Spoilt, State, Study, Tape, Verdict, Viewer};

use crate::{
    Cause,
    audio::Decoder,
    excerpts::Excerpts,
    facts::{CutShort, Facts, read_clip},
    folder::Folder,
    handwriting::{self, is_handwriting},
    names::split,
    text::number,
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
    /// Where an export says what it was made from.
    pub provenance: Option<Provenance>,
    pub marks: Vec<Mark>,
}

/// The recording in a study that an exported file is a copy or a part of.
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    pub recording: Hash,
    /// The clip that the file was cut for; `None` for a copy.
    pub secs: Option<Range<f64>>,
}

impl Provenance {
    /// From the texts of a hash, a start and an end. Other programs may mean something else by those.
    pub(crate) fn parse([recording, start, end]: [&str; 3]) -> Option<Self> {
        let secs = number(start).zip(number(end)).filter(|(start, end)| 0.0 <= *start && start <= end);
        Some(Self { recording: recording.parse().ok()?, secs: secs.map(|(start, end)| start..end) })
    }
}

/// A model's label for a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suggestion<'a> {
    pub label: &'a str,
    pub model: &'a str,
    pub confidence: f32,
}

/// The clip of each mark of an entry.
pub struct Clips {
    pub clips: Vec<Result<Clip, ClipError>>,
    pub cut_short: Option<CutShort>,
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

    /// The one that a person accepted, or else the surest model's.
    pub fn suggestion(&self) -> Option<Suggestion<'_>> {
        let suggestions = || self.votes.iter().filter_map(|vote| Some((vote, vote.suggestion()?)));
        let accepted =
            suggestions().find(|(vote, it)| !matches!(vote.layer, Layer::Model(_)) && it.label == self.label);
        let stored = suggestions().filter(|(vote, _)| matches!(vote.layer, Layer::Model(_)));
        accepted.or_else(|| stored.max_by(|a, b| a.1.confidence.total_cmp(&b.1.confidence))).map(|(_, it)| it)
    }
}

impl Vote {
    /// What it is, or was accepted from.
    pub fn suggestion(&self) -> Option<Suggestion<'_>> {
        let model = if let How::FromSuggestion { model, .. } = &self.how { model } else { &self.name };
        Some(Suggestion { label: &self.label, model, confidence: self.how.confidence()? })
    }
}

impl Entry {
    pub fn original_name(&self) -> &str {
        if self.renamed_from.is_empty() { split(&self.file).1 } else { &self.renamed_from }
    }

    /// The hash of the recording that it was exported from.
    pub fn source(&self) -> Option<Hash> {
        self.provenance.as_ref().map(|provenance| provenance.recording)
    }

    pub fn secs(&self) -> Option<f64> {
        self.recording.as_ref().map(|it| it.secs(it.frames)).or(self.length_secs)
    }

    /// Its clips, of the `wanted` kind or else of whichever the recording is.
    pub fn read(&self, folder: &dyn Folder, wanted: Option<Kind>) -> Result<Clips, Cause> {
        let whole = |clip: Clip, cut_short| Ok(Clips { clips: vec![Ok(clip); self.marks.len()], cut_short });
        if is_handwriting(&self.file) {
            return whole(handwriting::read_clip(folder.open(&self.file)?, wanted)?, None);
        }
        let open = || Ok::<_, Cause>(Decoder::open(folder.open(&self.file)?)?);
        if self.marks.iter().all(|mark| mark.secs.is_none()) {
            let (clip, cut_short) = read_clip(open()?, wanted, self.carrier_hz)?;
            return whole(clip, cut_short);
        }
        let facts = Facts::of(open()?)?.with_stated_carrier(self.carrier_hz);
        facts.check(wanted.unwrap_or(facts.kind()))?;
        let recording = facts.recording(Default::default(), Origin::Microphone);
        let mut excerpts = Excerpts::new(open()?, facts.channel)?;
        let clips = self.marks.iter().map(|mark| Ok(cut(&mut excerpts, &recording, &mark.span(&recording))?.1));
        Ok(Clips { clips: clips.collect::<Result<_, Cause>>()?, cut_short: facts.cut_short() })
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
    study.clips().for_each(|clip| clips.entry(clip.recording).or_default().push(clip));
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
    let (recording, viewer) = (study.recording_of(clip), Viewer::ALL);
    let is_shown = |layer: &Layer, verdict| !matches!(layer, Layer::Model(_)) || study.is_offered(verdict);
    let opinions = study.opinions(viewer, clip).filter(|(opinion, verdict)| is_shown(&opinion.layer, *verdict));
    let votes = opinions.filter(|(_, verdict)| *verdict != Verdict::Hidden).map(|(opinion, verdict)| Vote {
        layer: opinion.layer.clone(),
        name: study.name_of(&opinion.layer),
        label: study.text_of(verdict).into(),
        how: opinion.how.clone(),
        relayed: opinion.relayed,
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
