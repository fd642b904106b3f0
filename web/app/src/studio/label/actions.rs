//! What the keys and buttons of the queue do.

use handwave_study::{
    Change, Clip, Draft, How, Id, Label, Layer, Verdict,
    queue::{Lens, Queue},
};
use handwave_ui::browser::count;
use leptos::prelude::*;

use super::desk::{Desk, Tab};
use crate::studio::pictures::Source;

/// A sound is no longer than this.
pub const LONGEST_SOUND_SECS: f64 = 60.0;

impl Desk {
    /// The clip in view: the editor's region, or else the one under the queue's cursor.
    pub fn focus(self) -> Option<Id> {
        self.editing.with(|editing| editing.as_ref().map_or_else(|| self.current.get(), |editing| editing.region.get()))
    }

    fn targets(self) -> Vec<Id> {
        untrack(|| {
            if self.editing.read().is_some() { self.focus().into_iter().collect() } else { self.queue.read().targets() }
        })
    }

    /// Moves the cursor, and plays what it comes to if that is wanted.
    pub fn steer(self, change: impl FnOnce(&mut Queue)) {
        let before = self.current.get_untracked();
        self.keep_order();
        self.queue.update(change);
        if self.current.get_untracked() != before {
            if self.settings.read_untracked().autoplay { self.play() } else { self.player.stop() }
        }
    }

    fn advance(self) {
        match self.editing.get_untracked() {
            Some(editing) => editing.step(1),
            None => self.steer(Queue::advance),
        }
    }

    fn layer(self) -> Layer {
        if self.tab.get_untracked() == Tab::Review { Layer::Review } else { Layer::Annotator(self.ledger.author) }
    }

    /// The targets that `choose` has a verdict for, each with how it comes about. That is judged by what is on screen now.
    fn decide(self, choose: impl Fn(Lens<'_>, &Clip) -> Option<Verdict>) -> Vec<(Id, Verdict, How)> {
        let targets = self.targets();
        let decide = |lens: Lens<'_>, clip: Id| {
            let clip = lens.study.clip(clip).filter(|clip| !clip.removed)?;
            let verdict = choose(lens, clip)?;
            Some((clip.id, verdict, if targets.len() > 1 { How::Bulk } else { lens.how(clip, verdict) }))
        };
        untrack(|| self.lens(|lens| targets.iter().filter_map(|&clip| decide(lens, clip)).collect()))
    }

    /// Unless it `overwrites`, a label of the same hand stays, even one that was still being stored when this was asked for.
    fn store(
        self,
        mut labels: Vec<(Id, Verdict, How)>,
        overwrites: bool,
        instead: impl FnOnce(&mut Draft<'_>) -> Option<Verdict> + 'static,
    ) {
        let layer = self.layer();
        if labels.len() > 1 {
            self.ledger.notices.news(format!("Labelled {}.", count(labels.len(), "clip")));
        }
        self.ledger.edit(move |draft| {
            let instead = instead(draft);
            labels.retain(|(clip, ..)| {
                overwrites || draft.study.clip(*clip).is_some_and(|clip| clip.opinion(&layer).is_none())
            });
            labels.into_iter().for_each(|(clip, verdict, how)| {
                draft.label(clip, layer.clone(), Some(instead.unwrap_or(verdict)), how)
            });
        });
        self.advance();
    }

    pub fn give(self, verdict: Verdict) {
        self.store(self.decide(|_, _| Some(verdict)), true, |_| None);
    }

    /// With a class that the study may not have yet.
    pub fn give_new(self, label: Label) {
        self.store(self.decide(|_, _| Some(Verdict::Hidden)), true, move |draft| Some(draft.verdict(&label)));
    }

    /// Gives each target the label or suggestion that it shows.
    pub fn accept(self) {
        match self.decide(|lens, clip| lens.offered(clip)) {
            labels if labels.is_empty() => {
                self.ledger.notices.news("There is nothing to accept here. Press a label's key.".into())
            }
            labels => self.store(labels, false, |_| None),
        }
    }

    pub fn clear(self) {
        let (targets, layer) = (self.targets(), self.layer());
        self.ledger.edit(move |draft| {
            targets.into_iter().for_each(|clip| draft.label(clip, layer.clone(), None, How::Unaided))
        });
    }

    fn edit_targets(self, change: impl Fn(&Clip, Id) -> Change + 'static) {
        let targets = self.targets();
        self.ledger.edit(move |draft| {
            let study = draft.study;
            targets
                .into_iter()
                .filter_map(|clip| study.clip(clip))
                .for_each(|clip| draft.push(change(clip, draft.author)));
        });
    }

    pub fn doubt(self) {
        self.edit_targets(|clip, author| Change::RemarkSet {
            clip: clip.id,
            note: clip.remark(author).note,
            doubt: !clip.remark(author).doubt,
        });
        self.advance();
    }

    pub fn remove(self) {
        self.edit_targets(|clip, _| Change::ClipRemoved { clip: clip.id, removed: !clip.removed });
        self.advance();
    }

    /// Undoes or redoes, and goes to where that happened.
    pub fn revert(self, redo: bool) {
        let ledger = self.ledger;
        ledger.edit(move |draft| {
            let history = ledger.history.read_value();
            let Some(step) = (if redo { history.to_redo() } else { history.to_undo() }) else { return };
            draft.revert(step);
            let mut clips: Vec<Id> = step.inverse.iter().filter_map(Change::clip).collect();
            clips.dedup();
            let what = if clips.is_empty() {
                "a change to the labels or rules".into()
            } else {
                format!("a change to {}", count(clips.len(), "clip"))
            };
            ledger.notices.news(format!("{} {what}.", if redo { "Redid" } else { "Undid" }));
            if let [clip] = clips[..] {
                self.queue.update(|queue| queue.go_to_clip(clip));
            }
        });
    }

    pub fn similar(self) {
        let Some(clip) = untrack(|| self.focus()) else { return };
        leptos::task::spawn_local(async move {
            self.catch_up().await;
            let similar =
                self.insights.read_untracked().get(&clip).map(|insight| insight.similar.clone()).unwrap_or_default();
            self.show_only("Similar to the first".into(), [vec![clip], similar].concat(), false);
        });
    }

    pub fn play(self) {
        let Some(clip) = untrack(|| self.focus()) else { return };
        let known = self
            .ledger
            .study
            .with_untracked(|study| study.clip(clip).map(|it| (study.recording_of(it).clone(), it.span.clone())));
        if let Some((recording, span)) = known.filter(|(recording, _)| !recording.is_handwriting()) {
            let span = recording.around(&span);
            self.play_span(Source { recording, file: None }, span);
        }
    }

    pub fn play_span(self, source: Source, span: std::ops::Range<u64>) {
        let end = span.end.min(span.start + source.recording.sample(LONGEST_SOUND_SECS));
        self.library
            .attempt("That could not be played", self.player.play(self.pictures.sound(source, span.start..end)));
    }

    pub fn play_or_stop(self) {
        match self.editing.get_untracked() {
            _ if self.player.is_playing.get_untracked() => self.player.stop(),
            Some(editing) => editing.play(),
            None => self.play(),
        }
    }
}
