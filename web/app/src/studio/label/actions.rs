//! What the keys and buttons of the queue do.

use handwave_study::{
    Choice, Draft, Hash, Id, Layer, Obstacle, Verdict,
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
            Some(editing) => editing.advance(),
            None => self.steer(Queue::advance),
        }
    }

    pub fn layer(self) -> Layer {
        if self.tab.get_untracked() == Tab::Review { Layer::Review } else { Layer::Annotator(self.ledger.author) }
    }

    /// Stores an action on the targets, and moves on at once. If it is not stored, the cursor comes back.
    fn act_and_advance(self, action: impl FnOnce(&mut Draft<'_>, &[Id]) -> Result<(), Obstacle> + 'static) {
        let (targets, editing) = (self.targets(), self.editing.get_untracked());
        let Some(&first) = targets.first() else { return self.ledger.notices.news(Obstacle::NoClip.to_string()) };
        let come_back = move |is_stored: bool| match editing {
            _ if is_stored => {}
            Some(editing) => editing.return_to(first),
            None => self.queue.update(|queue| queue.return_to(first)),
        };
        self.ledger.act(Box::new(move |draft| action(draft, &targets)), Box::new(come_back));
        self.advance();
    }

    pub fn choose(self, choice: Choice) {
        let is_finished = untrack(|| self.editing.read().is_none() && self.queue.read().is_finished());
        let decided = match is_finished {
            true => Err(Obstacle::EndOfQueue),
            false => untrack(|| self.lens(|lens| lens.decide(&self.targets(), self.layer(), choice))),
        };
        let labeling = match decided {
            Ok(labeling) => labeling,
            Err(obstacle) => return self.ledger.notices.news(obstacle.to_string()),
        };
        self.act_and_advance(move |draft, targets| {
            if targets.len() > 1 {
                let spared = match labeling.spared {
                    0 => String::new(),
                    spared => format!(" Kept the {} given one by one or by the review.", count(spared, "label")),
                };
                self.ledger.notices.news(format!("Labelled {}.{spared}", count(labeling.clips().len(), "clip")));
            }
            draft.give(labeling);
            Ok(())
        });
    }

    pub fn give(self, verdict: Verdict) {
        self.choose(Choice::Verdict(verdict));
    }

    /// Gives each target the label or suggestion that it shows.
    pub fn accept(self) {
        self.choose(Choice::Offered);
    }

    pub fn clear(self) {
        let (targets, layer, viewer) = (self.targets(), self.layer(), self.viewer.get_untracked());
        self.queue.update(|queue| queue.go_to(queue.cursor()));
        let clear = move |draft: &mut Draft<'_>| {
            let lens = Lens { study: draft.study, viewer, insights: &Default::default(), hints: false };
            draft.clear(lens, &targets, &layer)
        };
        self.ledger.act(Box::new(clear), Box::new(drop));
    }

    pub fn doubt(self) {
        self.act_and_advance(|draft, targets| {
            draft.doubt(targets);
            Ok(())
        });
    }

    pub fn delete(self) {
        self.act_and_advance(move |draft, targets| {
            let deleted = draft.delete(targets)?;
            self.to_erase.set(draft.recordings_deleted_with(targets));
            if targets.len() > 1 {
                self.ledger.notices.news(format!("Deleted {} of {}.", deleted, count(targets.len(), "clip")));
            }
            Ok(())
        });
    }

    pub fn restore(self) {
        self.act_and_advance(move |draft, targets| {
            self.ledger.notices.news(format!("Restored {}.", count(draft.restore(targets)?, "clip")));
            Ok(())
        });
    }

    pub fn delete_recording(self, recording: Hash) {
        self.ledger.edit(move |draft| {
            self.to_erase.set(vec![recording]);
            draft.delete_recording(recording);
        });
    }

    /// Undoes or redoes, and goes to where that happened.
    pub fn revert(self, redo: bool) {
        let ledger = self.ledger;
        ledger.edit(move |draft| {
            let history = ledger.history.read_value();
            let Some(step) = (if redo { history.to_redo() } else { history.to_undo() }) else { return };
            draft.revert(step);
            let clips = step.clips();
            let what = match clips.len() {
                0 if step.inverse.iter().any(|change| change.recording().is_some()) => "the recordings".into(),
                0 => "the labels or rules".into(),
                clips => count(clips, "clip"),
            };
            ledger.notices.news(format!("{} a change to {what}.", if redo { "Redid" } else { "Undid" }));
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
