//! Turning what was heard into clips.

use handwave_signal::Kind;
use handwave_wire::{
    jobs::{Excerpt, Labelled},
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
            self.send(&Request::Keep((start - margin).max(0.0)..end + margin));
        }
    }

    pub(super) fn limit_take(self, now_secs: f64) {
        if self.take.get_untracked().is_some_and(|start| now_secs > start + LONGEST_TAKE_SECS) {
            self.end_take();
        }
    }

    /// Keeps the latest gesture, or failing that the last few seconds.
    pub fn keep_recent(self) {
        let (now, segment) = self.inner.with_value(|inner| (inner.secs, inner.last_segment.clone()));
        let recent = segment.filter(|secs| (now - LONGEST_TAKE_SECS..=now).contains(&secs.start));
        let secs = recent.map_or(now - RECENT_SECS..now, |secs| secs.start - MARGIN_SECS..secs.end + MARGIN_SECS);
        self.send(&Request::Keep(secs.start.max(0.0)..secs.end));
    }

    pub(super) fn on_kept(self, excerpt: Result<Excerpt, String>) {
        self.library.attempt("The clip was not kept", async move {
            let clip = Labelled { excerpt: excerpt?, label: String::new(), participant: String::new() };
            match self.library.add(vec![clip]).await?.pop() {
                Some(id) => self.kept.set(Some(id)),
                None => self.notices.news("That is among your clips already.".into()),
            }
            Ok(())
        });
    }
}
