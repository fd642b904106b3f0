//! Cutting a recording into regions, and changing them.

use std::ops::Range;

use super::{Draft, Obstacle};
use crate::{Basis, Change, Clip, Cut, Hash, How, Id, Layer, Presence, Remark, Sight, Viewer, access::Role};

impl<'a> Draft<'a> {
    fn viewer(&self) -> Viewer {
        Viewer { person: self.author, sight: Sight::Own }
    }

    /// Adds a clip, and returns its id. Unless it is drawn, that follows from the audio and the span, so that copies
    /// of a study that imported the same files can merge.
    pub(crate) fn add_clip(&mut self, recording: Hash, span: Range<u64>, cut: Cut, participant: String) -> Id {
        let derived = Id::derived(&format!("{recording} {span:?}"));
        let known = self.study.clip(derived);
        let is_own_undone = |clip: &Clip| {
            (clip.presence, &clip.span, clip.cut, clip.author) == (Presence::Undone, &span, cut, self.author)
                && clip.participant == participant
                && clip.opinions.is_empty()
        };
        let is_free = cut != Cut::Drawn && known.is_none_or(is_own_undone) && self.added.insert(derived);
        let clip = if is_free { derived } else { (self.new_id)() };
        match known.filter(|_| is_free) {
            Some(_) => self.set_presence(clip, Presence::Present),
            None => self.push(Change::ClipAdded { clip, recording, span, participant, cut }),
        }
        clip
    }

    pub(super) fn whole_clip(&self, recording: Hash) -> Option<&'a Clip> {
        let tape = self.study.tape(recording)?;
        self.study.clips().find(|clip| clip.recording == recording && tape.is_whole(clip))
    }

    /// Adds the author's own region. It takes the place of a whole recording that nothing has been said of.
    pub fn draw(&mut self, recording: Hash, span: Range<u64>) -> Option<Id> {
        if span.is_empty() || !self.study.holds(recording, &span) {
            return None;
        }
        self.take_out_of_bin(recording);
        let region = self.add_clip(recording, span, Cut::Drawn, String::new());
        // In the overlap, the others do not see this region.
        let is_shared = !self.study.rules.overlaps(&recording.0);
        if let Some(whole) = self.whole_clip(recording).filter(|whole| is_shared && whole.labels().next().is_none()) {
            self.replace(whole, &[region]);
        }
        Some(region)
    }

    /// Adds the segmenter's regions, except where there is one already or one was deleted. Returns their ids.
    ///
    /// They take the place of the whole recording, and get its labels.
    pub fn propose(&mut self, recording: Hash, mut spans: Vec<Range<u64>>) -> Vec<Id> {
        let Some(tape) = self.study.tape(recording).filter(|tape| tape.is_present()) else { return Vec::new() };
        let is_in_the_way = |clip: &&Clip| {
            clip.recording == recording
                && (clip.is_present() || clip.is_deleted())
                && clip.span != (0..tape.recording.frames)
                && self.study.shows(self.viewer(), clip)
        };
        let taken: Vec<&Clip> = self.study.all_clips().filter(is_in_the_way).collect();
        let is_free = |span: &Range<u64>| taken.iter().all(|it| it.span.end <= span.start || span.end <= it.span.start);
        spans.retain(|span| self.study.holds(recording, span) && is_free(span));
        let whole = self.whole_clip(recording);
        let participant = whole.map(|whole| whole.participant.clone()).unwrap_or_default();
        let regions: Vec<Id> =
            spans.into_iter().map(|span| self.add_clip(recording, span, Cut::Proposed, participant.clone())).collect();
        if let Some(whole) = whole.filter(|_| !regions.is_empty()) {
            self.replace(whole, &regions);
        }
        regions
    }

    pub fn move_clip(&mut self, clip: &Clip, span: Range<u64>) {
        if !span.is_empty() && span != clip.span && self.study.holds(clip.recording, &span) {
            self.push(Change::ClipMoved { clip: clip.id, span });
        }
    }

    /// Cuts a clip in two, and returns the later part.
    pub fn split(&mut self, clip: &Clip, at: u64) -> Result<Id, Obstacle> {
        if at <= clip.span.start || at >= clip.span.end {
            return Err(Obstacle::CursorOutside);
        }
        self.move_clip(clip, clip.span.start..at);
        let later = (self.new_id)();
        let participant = clip.participant.clone();
        let span = at..clip.span.end;
        self.push(Change::ClipAdded { clip: later, recording: clip.recording, span, participant, cut: clip.cut });
        self.copy_labels(clip, later);
        // An annotator cannot write in a file's layer, so they vouch for its label.
        let imported = clip.opinions.iter().find(|opinion| matches!(opinion.layer, Layer::Imported(_)));
        if let Some(opinion) =
            imported.filter(|it| !self.may_write(&it.layer) && clip.opinion(&self.own_layer()).is_none())
        {
            self.label(later, self.own_layer(), Some(opinion.verdict), How::Bulk);
        }
        Ok(later)
    }

    /// Stretches one clip over another of the same recording, with the labels and notes of both.
    pub fn merge(&mut self, kept: &Clip, other: &Clip) -> Result<(), Obstacle> {
        let study = self.study;
        let shown = |clip| study.standing(self.viewer(), clip).verdict;
        let counted = |clip| study.verdict_by(Basis::Settled, clip).map(|(verdict, _)| verdict);
        let differ = |a: Option<_>, b: Option<_>| a.zip(b).is_some_and(|(a, b)| a != b);
        let is_labelled = |clip: &Clip| clip.labels().next().is_some();
        if !self.may_replace(other) {
            return Err(Obstacle::OthersWork);
        } else if study.participant_of(kept) != study.participant_of(other) {
            return Err(Obstacle::DifferentParticipants);
        } else if differ(shown(kept), shown(other))
            || differ(counted(kept), counted(other))
            || (is_labelled(kept) && is_labelled(other) && counted(kept).and(counted(other)).is_none())
        {
            return Err(Obstacle::DifferentLabels);
        }
        self.move_clip(kept, kept.span.start.min(other.span.start)..kept.span.end.max(other.span.end));
        self.replace(other, &[kept.id]);
        Ok(())
    }

    fn may_write(&self, layer: &Layer) -> bool {
        match layer {
            Layer::Annotator(person) => *person == self.author,
            _ => self.role == Role::Owner,
        }
    }

    /// Whether all that has been said of a clip can go over to others.
    fn may_replace(&self, clip: &Clip) -> bool {
        self.study.may_remove(self.role, self.author, clip, Presence::Replaced)
            && !self.has_work_of_others(clip)
            && clip.labels().all(|opinion| self.may_write(&opinion.layer))
    }

    /// Hands a clip's labels to its heirs, and its note to the first of them. It stays if something would be lost.
    pub(super) fn replace(&mut self, clip: &Clip, heirs: &[Id]) {
        if !self.may_replace(clip) {
            return;
        }
        heirs.iter().for_each(|&heir| self.copy_labels(clip, heir));
        if let (Some(remark), Some(&heir)) = (clip.remarks.first(), heirs.first()) {
            let own = self.study.clip(heir).map(|heir| heir.remark(self.author)).unwrap_or_default();
            let Remark { note, doubt, .. } = own.joined(remark);
            self.push(Change::RemarkSet { clip: heir, note, doubt });
        }
        self.set_presence(clip.id, Presence::Replaced);
    }

    /// Those that the author may write, into the layers in which the other clip has none.
    fn copy_labels(&mut self, from: &Clip, to: Id) {
        let known = self.study.clip(to);
        for opinion in from.labels() {
            if self.may_write(&opinion.layer) && known.is_none_or(|known| known.opinion(&opinion.layer).is_none()) {
                let how = match &opinion.how {
                    How::Unaided | How::Accepted | How::Corrected => How::Bulk,
                    how => how.clone(),
                };
                self.label(to, opinion.layer.clone(), Some(opinion.verdict), how);
            }
        }
        if from.spoilt.is_some() && self.role == Role::Owner {
            self.push(Change::ClipSpoilt { clip: to, reason: from.spoilt });
        }
    }
}
