//! Giving labels, taking them off, and writing notes.

use super::{Draft, Obstacle};
use crate::{
    Change, Clip, How, Id, Label, Layer, Remark, Verdict,
    access::Role,
    queue::{Hint, Lens},
};

/// What an annotator's key says.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Verdict(Verdict),
    /// A class that the study may not have yet.
    Named(Label),
    /// For each clip, the label or the suggestion that it shows.
    Offered,
}

/// The labels that a key gives. They are decided by what is on screen when it is pressed, and stored a moment later.
#[derive(Clone, Debug, PartialEq)]
pub struct Labeling {
    layer: Layer,
    choice: Choice,
    labels: Vec<(Id, Verdict, How)>,
    /// How many clips of a selection keep a label that was given by hand, or by the review.
    pub spared: usize,
}

impl Labeling {
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Id> {
        self.labels.iter().map(|(clip, ..)| *clip)
    }
}

impl Lens<'_> {
    /// Whether the viewer sees a review of the clip, which a label in this other layer would not change.
    fn is_settled_above(&self, clip: &Clip, layer: &Layer) -> bool {
        *layer != Layer::Review && self.study.opinions(self.viewer, clip).any(|(it, _)| it.layer == Layer::Review)
    }

    /// Whether a key for many clips at once is meant for this one too.
    pub fn is_open_to_bulk(&self, clip: &Clip, layer: &Layer) -> bool {
        !self.is_settled_above(clip, layer) && clip.opinion(layer).is_none_or(|own| !own.how.is_by_hand())
    }

    /// Labels that were given one by one are only changed together if the selection holds nothing else.
    pub fn decide(&self, targets: &[Id], layer: Layer, choice: Choice) -> Result<Labeling, Obstacle> {
        let mut clips: Vec<&Clip> = targets.iter().filter_map(|&id| self.study.clip(id)).collect();
        let mut keep_only = |is_kept: &dyn Fn(&Clip) -> bool, otherwise: Obstacle| {
            clips.retain(|clip| is_kept(clip));
            if clips.is_empty() { Err(otherwise) } else { Ok(clips.len()) }
        };
        keep_only(&|_| true, Obstacle::NoClip)?;
        let present = keep_only(&Clip::is_present, Obstacle::Deleted)?;
        let mut spared = 0;
        if choice == Choice::Offered {
            keep_only(&|clip| self.offered(clip).is_some(), Obstacle::NothingOffered)?;
            clips.retain(|clip| !self.is_settled_above(clip, &layer) && clip.opinion(&layer).is_none());
        } else {
            keep_only(&|clip| !self.is_settled_above(clip, &layer), Obstacle::Reviewed)?;
            if clips.iter().any(|clip| self.is_open_to_bulk(clip, &layer)) {
                clips.retain(|clip| self.is_open_to_bulk(clip, &layer));
            }
            spared = present - clips.len();
        }
        let label = |clip: &Clip| {
            let verdict = match &choice {
                Choice::Verdict(verdict) => *verdict,
                // It is like nothing that is in view.
                Choice::Named(_) => Verdict::Hidden,
                Choice::Offered => self.offered(clip)?,
            };
            let how = match (targets.len() > 1, &choice) {
                (false, _) => self.how(clip, verdict),
                (true, Choice::Offered) => self.how_from_suggestion(clip, verdict, true).unwrap_or(How::Bulk),
                (true, _) => How::Bulk,
            };
            Some((clip.id, verdict, how))
        };
        let labels = clips.into_iter().filter_map(label).collect();
        Ok(Labeling { layer, choice, labels, spared })
    }

    /// How it came about, if the viewer gave a single clip this label now.
    pub fn how(&self, clip: &Clip, verdict: Verdict) -> How {
        let own = Layer::Annotator(self.viewer.person);
        let others = self.study.opinions(self.viewer, clip).filter(|(opinion, verdict)| {
            let is_hint = matches!(opinion.layer, Layer::Prompt | Layer::Model(_));
            *verdict != Verdict::Hidden && !is_hint && (opinion.layer != own || opinion.how != How::Unaided)
        });
        let in_view: Vec<Verdict> =
            others.map(|(_, verdict)| verdict).chain(self.hint(clip).map(|hint| hint.verdict)).collect();
        match in_view.contains(&verdict) {
            true => self.how_from_suggestion(clip, verdict, false).unwrap_or(How::Accepted),
            false if in_view.is_empty() => How::Unaided,
            false => How::Corrected,
        }
    }

    /// `None` unless a model's suggestion is all that speaks for this verdict.
    fn how_from_suggestion(&self, clip: &Clip, verdict: Verdict, in_bulk: bool) -> Option<How> {
        let is_labelled_so = self.study.standing(self.viewer, clip).verdict == Some(verdict);
        match self.hint(clip).filter(|hint| hint.verdict == verdict && !is_labelled_so)? {
            Hint { layer: Layer::Model(model), confidence: Some(confidence), .. } => {
                Some(How::FromSuggestion { model, confidence, in_bulk })
            }
            _ => None,
        }
    }
}

impl Draft<'_> {
    /// Sets or clears a label, unless it is so already.
    pub fn label(&mut self, clip: Id, layer: Layer, verdict: Option<Verdict>, how: How) {
        let old = self.study.clip(clip).and_then(|clip| clip.opinion(&layer));
        let canonical = |verdict| self.study.canonical(verdict);
        if old.map(|old| canonical(old.verdict)) != verdict.map(canonical) {
            self.push(Change::LabelSet { clip, layer, verdict, how });
        }
    }

    pub fn give(&mut self, Labeling { layer, choice, labels, .. }: Labeling) {
        let named = if let Choice::Named(name) = &choice { Some(self.verdict(name)) } else { None };
        for (clip, verdict, how) in labels {
            // Accepting replaces no label, not even one that was still being stored when its key was pressed.
            let is_labelled = self.study.clip(clip).is_some_and(|clip| clip.opinion(&layer).is_some());
            if choice != Choice::Offered || !is_labelled {
                self.label(clip, layer.clone(), Some(named.unwrap_or(verdict)), how);
            }
        }
    }

    /// Takes off the labels in this layer. If there are none, the owner takes off those that files gave.
    pub fn clear(&mut self, lens: Lens<'_>, targets: &[Id], layer: &Layer) -> Result<(), Obstacle> {
        let mut clips: Vec<&Clip> = targets.iter().filter_map(|&id| lens.study.clip(id)).collect();
        if clips.extract_if(.., |clip| lens.is_settled_above(clip, layer)).count() > 0 && clips.is_empty() {
            return Err(Obstacle::Reviewed);
        }
        let labels_in = |is_meant: &dyn Fn(&Layer) -> bool| -> Vec<(Id, Layer)> {
            let shown = clips.iter().flat_map(|clip| lens.study.opinions(lens.viewer, clip).map(|it| (clip.id, it.0)));
            shown.filter(|(_, opinion)| is_meant(&opinion.layer)).map(|(clip, it)| (clip, it.layer.clone())).collect()
        };
        let mut labels = labels_in(&|other| other == layer);
        if labels.is_empty() && self.role == Role::Owner {
            labels = labels_in(&|other| matches!(other, Layer::Imported(_)));
        }
        if labels.is_empty() {
            return Err(if clips.is_empty() { Obstacle::NoClip } else { Obstacle::NoOwnLabel });
        }
        labels.into_iter().for_each(|(clip, layer)| self.label(clip, layer, None, How::Unaided));
        Ok(())
    }

    /// Asks for a review of these clips, or stops asking if the author has asked for all of them.
    pub fn doubt(&mut self, targets: &[Id]) {
        let (study, author) = (self.study, self.author);
        let clips = || targets.iter().filter_map(|&id| study.clip(id));
        let doubt = !clips().all(|clip| clip.remark(author).doubt);
        clips().for_each(|clip| self.remark(clip, Remark { doubt, ..clip.remark(author) }));
    }

    pub fn note(&mut self, clip: Id, note: String) {
        if let Some(clip) = self.study.clip(clip) {
            self.remark(clip, Remark { note, ..clip.remark(self.author) });
        }
    }

    fn remark(&mut self, clip: &Clip, Remark { note, doubt, .. }: Remark) {
        let old = clip.remark(self.author);
        if (&note, doubt) != (&old.note, old.doubt) {
            self.push(Change::RemarkSet { clip: clip.id, note, doubt });
        }
    }

    /// Stores a model's answers as its suggestions, but none of a label that was removed. Returns how many.
    pub fn suggest(&mut self, model: &str, mut answers: Vec<(Id, Label, f32)>) -> usize {
        answers.retain(|(clip, label, _)| self.study.clip(*clip).is_some() && !self.study.classes.was_removed(label));
        for (clip, label, confidence) in &answers {
            let verdict = self.verdict_after_renames(label);
            self.label(*clip, Layer::Model(model.into()), Some(verdict), How::Suggested(*confidence));
        }
        answers.len()
    }
}
