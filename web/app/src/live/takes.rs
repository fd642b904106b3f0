//! Turning what was heard into clips.

use std::ops::Range;

use futures::channel::oneshot;
use handwave_signal::Kind;
use handwave_wire::{
    jobs::Labelled,
    live::{LONGEST_TAKE_SECS, Request},
};
use leptos::prelude::*;

use super::Live;

/// Kept before and after a clip, since beginnings and endings get cut.
const MARGIN_SECS: f64 = 0.3;
/// Without a recent gesture, "what just happened" is this long.
const RECENT_SECS: f64 = 3.0;

impl Live {
    pub fn begin_take(self) {
        self.take.set(Some(self.inner.read_value().secs));
    }

    /// Keeps the take that is being recorded, if there is one.
    pub fn end_take(self) {
        if let Some(start) = self.take.get_untracked() {
            self.take.set(None);
            let end = self.inner.read_value().secs;
            // A microphone would hear the click on the button, and take it for a tap.
            let margin = if untrack(|| self.kind()) == Kind::Sonar { MARGIN_SECS } else { -0.1 };
            self.keep_and_show(start - margin..end + margin);
        }
    }

    pub(super) fn limit_take(self, now_secs: f64) {
        if self.take.get_untracked().is_some_and(|start| now_secs > start + LONGEST_TAKE_SECS) {
            self.end_take();
        }
    }

    /// Keeps the latest gesture, or failing that the last few seconds.
    pub fn keep_recent(self) {
        let now = self.inner.read_value().secs;
        self.keep_and_show(self.recent().map_or(now - RECENT_SECS..now, Self::with_margin));
    }

    /// The latest gesture or other motion, while the worker still has its sound.
    pub fn recent(self) -> Option<Range<f64>> {
        let inner = self.inner.read_value();
        inner.last_segment.clone().filter(|secs| (inner.secs - LONGEST_TAKE_SECS..=inner.secs).contains(&secs.start))
    }

    /// Changes with each finished motion that is not just the hand going back.
    pub fn latest(self) -> Memo<Option<Range<f64>>> {
        Memo::new(move |_| self.motion.get().and_then(|_| self.recent()))
    }

    pub fn with_margin(secs: Range<f64>) -> Range<f64> {
        secs.start - MARGIN_SECS..secs.end + MARGIN_SECS
    }

    /// Asks for these seconds of the stream at once, and gives them as a clip that is not stored yet.
    pub fn keep(self, secs: Range<f64>, label: String) -> impl Future<Output = Result<Labelled, String>> {
        let (sender, clip) = oneshot::channel();
        let ticket = {
            let mut inner = self.inner.write_value();
            inner.tickets += 1;
            let ticket = inner.tickets;
            inner.keeping.insert(ticket, sender);
            ticket
        };
        self.send(&Request::Keep { ticket, secs: secs.start.max(0.0)..secs.end });
        async move {
            Ok(Labelled {
                excerpt: clip.await.map_err(|_| "the worker stopped")??,
                label,
                participant: String::new(),
                sitting: String::new(),
            })
        }
    }

    fn keep_and_show(self, secs: Range<f64>) {
        let clip = self.keep(secs, String::new());
        self.library.attempt("The clip was not kept", async move {
            match self.library.add(clip.await?).await? {
                (id, true) => self.kept.set(Some(id)),
                (_, false) => self.notices.news("That is among your clips already.".into()),
            }
            Ok(())
        });
    }
}
