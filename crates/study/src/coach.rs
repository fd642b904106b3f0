//! Prompts for a run of takes that needs no hands on the device.

use std::ops::Range;

/// After a take the hand goes back, and that must not count as the next.
const REST_SECS: f64 = 1.8;
/// And it must then have been still for this long.
const STILL_SECS: f64 = 0.9;
/// Time to read a new prompt.
const READING_SECS: f64 = 1.0;
/// A take of doing nothing lasts this long.
const IDLE_TAKE_SECS: f64 = 1.5;

/// One take to ask for.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub label: String,
    /// From 1.
    pub take: usize,
    /// Whether it asks for nothing to happen, so that no motion will mark it.
    pub idle: bool,
}

/// Times are seconds on the stream's clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Coach {
    prompts: Vec<Prompt>,
    done: usize,
    ready_secs: f64,
}

impl Coach {
    /// Asks for each label `takes` times in a row.
    pub fn new(labels: &[String], takes: usize, is_idle: impl Fn(&str) -> bool) -> Self {
        let prompts = labels.iter().flat_map(|label| (1..=takes).map(move |take| (label, take)));
        let prompts =
            prompts.map(|(label, take)| Prompt { label: label.clone(), take, idle: is_idle(label) }).collect();
        Self { prompts, done: 0, ready_secs: 0.0 }
    }

    /// Goes on from so many takes that are in already.
    pub fn with_done(self, done: usize) -> Self {
        Self { done: done.min(self.prompts.len()), ..self }
    }

    /// `None` once every take is in.
    pub fn prompt(&self) -> Option<&Prompt> {
        self.prompts.get(self.done)
    }

    /// How many takes are in, and how many there are in all.
    pub fn progress(&self) -> (usize, usize) {
        (self.done, self.prompts.len())
    }

    /// Whether a motion that began now would count.
    pub fn is_ready(&self, now_secs: f64) -> bool {
        now_secs >= self.ready_secs
    }

    /// Rests before the present prompt, as at the start or when the stream has begun anew.
    pub fn rest(&mut self, now_secs: f64) {
        let new_label = self.prompt().is_some_and(|prompt| prompt.take == 1);
        self.ready_secs = now_secs + REST_SECS + if new_label { READING_SECS } else { 0.0 };
    }

    /// Takes a finished motion, and returns its label if it is the take that was asked for.
    pub fn on_motion(&mut self, secs: &Range<f64>) -> Option<String> {
        (!self.waits_out(secs)).then(|| self.advance(secs.end))
    }

    /// Takes a motion, finished or not. If it cannot be a take, the prompt waits until it is over.
    pub fn waits_out(&mut self, secs: &Range<f64>) -> bool {
        let stray = secs.start < self.ready_secs || self.prompt().is_none_or(|prompt| prompt.idle);
        if stray {
            self.ready_secs = self.ready_secs.max(secs.end + STILL_SECS);
        }
        stray
    }

    /// Returns the label and the span of a take of doing nothing, once it has passed.
    pub fn on_time(&mut self, now_secs: f64) -> Option<(String, Range<f64>)> {
        let secs = self.ready_secs..self.ready_secs + IDLE_TAKE_SECS;
        (self.prompt()?.idle && now_secs >= secs.end).then(|| (self.advance(now_secs - REST_SECS / 2.0), secs))
    }

    /// Asks for the last take again.
    pub fn redo(&mut self, now_secs: f64) {
        self.done = self.done.saturating_sub(1);
        self.rest(now_secs);
    }

    fn advance(&mut self, now_secs: f64) -> String {
        self.done += 1;
        self.rest(now_secs);
        self.prompts[self.done - 1].label.clone()
    }
}
