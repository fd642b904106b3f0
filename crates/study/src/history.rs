//! One author's undo and redo. Both come out of the log, so they outlive a reload and two tabs share them.

use std::collections::VecDeque;

use crate::{Change, Event, Id, Study};

const DEPTH: usize = 10_000;

/// One action, and what takes it back.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub group: Id,
    /// In the order of the events that they undo, so they are applied from the last.
    pub inverse: Vec<Change>,
}

impl Step {
    /// Each once.
    pub fn clips(&self) -> Vec<Id> {
        let clips: crate::OrderedMap<Id, ()> =
            self.inverse.iter().filter_map(|change| Some((change.clip()?, ()))).collect();
        clips.into_keys().collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    author: Id,
    /// What can be undone, and what can be redone.
    stacks: [VecDeque<Step>; 2],
    seen: foldhash::HashSet<Id>,
    /// The group whose events are arriving, and the stack that it is on.
    open: Option<(Id, usize)>,
}

impl History {
    pub fn new(author: Id) -> Self {
        Self { author, ..Self::default() }
    }

    /// Applies an event to the study, and remembers how to take it back if it is this author's.
    pub fn apply(&mut self, study: &mut Study, event: Event) {
        let group = event.group.filter(|_| event.author == self.author && self.seen.insert(event.id));
        let reverts = event.reverts;
        let inverse = study.apply(event);
        // An undo always takes its step off, even if what that was about is gone.
        let Some(group) = group.filter(|_| inverse.is_some() || reverts.is_some()) else { return };
        let side = match self.open {
            Some((open, side)) if open == group => side,
            _ => self.begin(group, reverts),
        };
        self.stacks[side].back_mut().expect("the open step is on top").inverse.extend(inverse);
    }

    fn begin(&mut self, group: Id, reverts: Option<Id>) -> usize {
        let mut take = |side: usize| {
            let place = self.stacks[side].iter().rposition(|step| Some(step.group) == reverts)?;
            self.stacks[side].remove(place).map(|_| 1 - side)
        };
        let side = reverts.and_then(|_| take(0).or_else(|| take(1))).unwrap_or_else(|| {
            self.stacks[1].clear();
            0
        });
        if self.stacks[side].len() == DEPTH {
            self.stacks[side].pop_front();
        }
        self.stacks[side].push_back(Step { group, inverse: Vec::new() });
        self.open = Some((group, side));
        side
    }

    pub fn to_undo(&self) -> Option<&Step> {
        self.stacks[0].iter().rfind(|step| !step.inverse.is_empty())
    }

    pub fn to_redo(&self) -> Option<&Step> {
        self.stacks[1].iter().rfind(|step| !step.inverse.is_empty())
    }
}
