//! Taking in recordings and labels.
//!
//! A file only changes what is news to the study. A span or a label that a clip has, or had before someone corrected it,
//! is not. So the same files, and the study's own exports, can be imported any number of times.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Draft;
use crate::{
    BACKGROUND, Change, Clip, Cut, Hash, How, Id, Label, Layer, OrderedMap, Presence, Recording, Study, Verdict,
    queue::Lens,
};

/// A recording from a file or a microphone, on its way into a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub recording: Recording,
    pub participant: String,
    pub sitting: String,
    pub clips: Vec<FoundClip>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FoundClip {
    pub span: Range<u64>,
    pub labels: Vec<FoundLabel>,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundLabel {
    pub layer: Layer,
    pub label: Label,
    pub how: How,
}

/// What a reader of files has to know of the study that they are for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub recordings: Vec<Recording>,
    /// As the study spells them, or once did.
    pub labels: Vec<String>,
    pub participants: Vec<String>,
}

impl Known {
    pub fn of(study: &Study) -> Self {
        let in_clips = study.all_clips().map(|clip| &clip.participant);
        let participants: HashSet<&String> = study.all_tapes().map(|tape| &tape.participant).chain(in_clips).collect();
        Self {
            recordings: study.all_tapes().map(|tape| tape.recording.clone()).collect(),
            labels: study.classes.every_name().map(|name| name.as_str().into()).collect(),
            participants: participants.into_iter().cloned().collect(),
        }
    }
}

/// What became of the clips that files named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImportCounts {
    pub added: usize,
    pub unchanged: usize,
    pub moved: usize,
    pub relabelled: usize,
    /// Of those relabelled: an annotator's or the review's label still counts.
    pub overruled: usize,
    /// They stay so, and the files' labels for them are not taken. One that was cut up or merged counts too.
    pub deleted: usize,
    /// New recordings that came without clips.
    pub uncut: usize,
}

/// All that the files say of one span of a recording.
#[derive(Default)]
struct Statement {
    participant: String,
    labels: Vec<FoundLabel>,
    note: String,
}

impl Statement {
    /// Two copies of a recording may have different labels. Both are kept, so that the clip needs a review.
    fn add(&mut self, mut found: FoundLabel) {
        let in_layer = |layer: &Layer| self.labels.iter().find(|other| other.layer == *layer);
        let first_layer = found.layer.clone();
        for copy in 2.. {
            match (in_layer(&found.layer), &first_layer) {
                (None, _) => return self.labels.push(found),
                (Some(other), Layer::Imported(name)) if other.label != found.label => {
                    found.layer = Layer::Imported(format!("{name:.200} {COPY}{copy}").trim().into());
                }
                (Some(_), _) => return,
            }
        }
    }
}

/// Starts the name of the layer for a label of the same audio under another name.
const COPY: &str = "copy ";

/// Whether the layer is that of a file which does not say who labelled.
fn is_anonymous(layer: &Layer) -> bool {
    matches!(layer, Layer::Imported(name) if name.is_empty() || name.starts_with(COPY))
}

/// How much of their time two spans share, from 0 to 1, if one is the other with its edges moved.
fn likeness(a: &Range<u64>, b: &Range<u64>) -> Option<f64> {
    let both = a.end.min(b.end).saturating_sub(a.start.max(b.start));
    let share = both as f64 / (a.end.max(b.end) - a.start.min(b.start)) as f64;
    (share >= 0.5 || (both > 0 && (a.start == b.start || a.end == b.end))).then_some(share)
}

impl<'a> Draft<'a> {
    /// Adds what has just been heard or written, with the author's label. Returns its id, and whether it is new.
    pub fn keep(
        &mut self,
        recording: Recording,
        span: Range<u64>,
        participant: String,
        sitting: String,
        label: Option<&Label>,
    ) -> (Id, bool) {
        let hash = recording.hash;
        let is_the_same = |clip: &&Clip| clip.recording == hash && clip.span == span;
        let known = self.study.tape(hash).and_then(|_| self.study.clips().find(is_the_same));
        let clip = known.map(|clip| clip.id).unwrap_or_else(|| {
            self.add_recording(&Found { recording, participant, sitting, clips: Vec::new() });
            self.add_clip(hash, span, Cut::Given, String::new())
        });
        if let Some(label) = label {
            let verdict = self.verdict(label);
            self.label(clip, self.own_layer(), Some(verdict), How::Given);
        }
        (clip, known.is_none())
    }

    fn add_recording(&mut self, Found { recording, participant, sitting, .. }: &Found) {
        match self.study.tape(recording.hash) {
            Some(_) => self.take_out_of_bin(recording.hash),
            None => self.push(Change::RecordingAdded {
                recording: recording.clone(),
                participant: participant.clone(),
                sitting: sitting.clone(),
            }),
        }
    }

    /// Takes in what files say.
    pub fn import(&mut self, found: Vec<Found>) -> ImportCounts {
        let mut copies = OrderedMap::<Hash, Vec<Found>>::default();
        found.into_iter().for_each(|found| copies.entry(found.recording.hash).or_default().push(found));
        let mut known = HashMap::<Hash, Vec<&Clip>>::default();
        for clip in self.study.all_clips().filter(|clip| clip.presence != Presence::Undone) {
            if copies.contains_key(&clip.recording) {
                known.entry(clip.recording).or_default().push(clip);
            }
        }
        let mut counts = ImportCounts::default();
        for (hash, copies) in copies {
            self.import_recording(copies, known.remove(&hash).unwrap_or_default(), &mut counts);
        }
        counts
    }

    fn import_recording(&mut self, copies: Vec<Found>, known: Vec<&'a Clip>, counts: &mut ImportCounts) {
        let Found { recording, participant, .. } = &copies[0];
        let (hash, whole) = (recording.hash, 0..recording.frames);
        let tape = self.study.tape(hash);
        let is_new = tape.is_none_or(|tape| tape.presence == Presence::Undone);
        if is_new {
            self.add_recording(&copies[0]);
        }
        let main_participant = tape.map_or(participant, |tape| &tape.participant).clone();
        let mut statements = OrderedMap::<Range<u64>, Statement>::default();
        for Found { participant, clips, .. } in copies {
            for FoundClip { span, labels, note } in clips {
                let participant = if participant == main_participant { String::new() } else { participant.clone() };
                let statement = statements.entry(span).or_insert(Statement { participant, note, labels: Vec::new() });
                labels.into_iter().for_each(|label| statement.add(label));
            }
        }
        if !is_new && tape.is_some_and(|tape| !tape.is_present()) {
            counts.deleted += statements.len().max(1);
            return;
        }
        counts.uncut += usize::from(is_new && statements.is_empty());

        let mut by_span = HashMap::<&Range<u64>, Vec<&Clip>>::default();
        known.iter().for_each(|clip| clip.every_span().for_each(|span| by_span.entry(span).or_default().push(clip)));
        let mut unnamed = known.clone();
        unnamed.retain(|clip| clip.is_present() && clip.every_span().all(|span| !statements.contains_key(span)));
        let is_alone = statements.len() == 1;
        let (added_before, mut unlabelled) = (counts.added, Vec::new());
        for (span, statement) in statements {
            if let Some(matches) = by_span.get(&span) {
                self.update(matches, &span, statement, counts);
            } else if span == whole && !is_new && statement.labels.is_empty() {
                counts.unchanged += 1;
            } else if let Some(clip) =
                (span != whole).then(|| self.take_moved(&mut unnamed, &span, &statement, is_alone)).flatten()
            {
                self.move_clip(clip, span);
                self.add_news(&[clip], clip, statement.labels);
                counts.moved += 1;
            } else {
                let clip = self.add_clip(hash, span, Cut::Given, statement.participant);
                unlabelled.extend(statement.labels.is_empty().then_some(clip));
                statement.labels.into_iter().for_each(|label| self.add_label(clip, label));
                if !statement.note.is_empty() {
                    self.push(Change::RemarkSet { clip, note: statement.note, doubt: false });
                }
                counts.added += 1;
            }
        }
        // Regions say more than the name of a folder did.
        let is_superseded = |clip: &&&Clip| {
            clip.span == whole && clip.remarks.is_empty() && clip.labels().all(|label| is_anonymous(&label.layer))
        };
        if let Some(clip) = unnamed.iter().find(is_superseded).filter(|_| counts.added > added_before) {
            self.replace(clip, &unlabelled);
        }
    }

    /// For a span that these clips have or had.
    fn update(&mut self, matches: &[&Clip], span: &Range<u64>, statement: Statement, counts: &mut ImportCounts) {
        let best = matches.iter().min_by_key(|clip| (!clip.is_present(), clip.span != *span));
        let clip = best.expect("a span is listed with its clip");
        let is_news = |label| !matches.iter().any(|clip| self.was_said(clip, label));
        if clip.is_deleted() || (!clip.is_present() && statement.labels.iter().any(is_news)) {
            counts.deleted += 1;
        } else if clip.is_present() && self.add_news(matches, clip, statement.labels) {
            counts.relabelled += 1;
            let outranks = |layer: &Layer| matches!(layer, Layer::Annotator(_) | Layer::Review);
            counts.overruled += usize::from(clip.opinions.iter().any(|opinion| outranks(&opinion.layer)));
        } else {
            counts.unchanged += 1;
        }
    }

    /// The clip that a new span is the correction of. A named labeller's regions correct only their own.
    fn take_moved(
        &self,
        candidates: &mut Vec<&'a Clip>,
        span: &Range<u64>,
        statement: &Statement,
        is_alone: bool,
    ) -> Option<&'a Clip> {
        let may_move = |clip: &Clip| {
            let mut labels = statement.labels.iter();
            match self.study.tape_of(clip).is_whole(clip) {
                true => is_alone && labels.any(|label| self.was_said(clip, label)),
                false => labels.all(|label| is_anonymous(&label.layer) || clip.opinion(&label.layer).is_some()),
            }
        };
        let alike = candidates
            .iter()
            .enumerate()
            .filter_map(|(place, clip)| Some((place, likeness(&clip.span, span).filter(|_| may_move(clip))?)));
        let (place, _) = alike.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(candidates.remove(place))
    }

    /// Gives a clip the labels that none of the `matches` has had. Returns whether there were any.
    fn add_news(&mut self, matches: &[&Clip], clip: &Clip, mut labels: Vec<FoundLabel>) -> bool {
        // Those are worked out from the study's own labels.
        let live = Layer::Model(Lens::TEACH.into());
        labels.retain(|label| label.layer != live && !matches.iter().any(|clip| self.was_said(clip, label)));
        let has_news = !labels.is_empty();
        labels.into_iter().for_each(|label| self.add_label(clip.id, label));
        has_news
    }

    fn was_said(&self, clip: &Clip, found: &FoundLabel) -> bool {
        clip.every_verdict().any(|(layer, verdict)| {
            let is_by_them = *layer == found.layer || (is_anonymous(&found.layer) && !matches!(layer, Layer::Model(_)));
            is_by_them
                && match verdict {
                    Verdict::Class(class) => self.study.classes.answers_to(class, &found.label),
                    Verdict::Nothing => found.label.as_str() == BACKGROUND,
                    Verdict::Unusable | Verdict::Hidden => false,
                }
        })
    }

    fn add_label(&mut self, clip: Id, FoundLabel { layer, label, how }: FoundLabel) {
        if !(matches!(layer, Layer::Model(_)) && self.study.classes.was_removed(&label)) {
            let verdict = self.verdict_after_renames(&label);
            self.label(clip, layer, Some(verdict), how);
        }
    }
}
