//! The labeling queue: which clips, in what order, and where the annotator is in it.

mod filter;
mod lens;

pub use filter::{Filter, Sort, natural};
use foldhash::HashSet;
pub use lens::{Caption, Flag, Hint, Insight, Insights, Lens, Look};

use crate::Id;

/// The order stays as it is, whatever happens to the clips, until it is set anew.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Queue {
    order: Vec<Id>,
    cursor: usize,
    selected: HashSet<Id>,
    /// Where a selection by range starts.
    anchor: usize,
    is_finished: bool,
}

impl Queue {
    /// Starts at `current` if that is among them.
    pub fn new(order: Vec<Id>, current: Option<Id>) -> Self {
        let mut queue = Self { order, ..Self::default() };
        current.inspect(|&clip| queue.go_to_clip(clip));
        queue
    }

    /// Appends those that it does not hold yet, and returns whether there were any.
    pub fn extend(&mut self, clips: Vec<Id>) -> bool {
        let held: HashSet<Id> = self.order.iter().copied().collect();
        self.order.extend(clips.into_iter().filter(|clip| !held.contains(clip)));
        if self.is_finished && self.order.len() > held.len() {
            self.go_to(held.len());
        }
        self.order.len() > held.len()
    }

    /// Lets go of the clips that are no more, and returns whether there were any.
    pub fn retain(&mut self, exists: impl Fn(Id) -> bool) -> bool {
        let len = self.order.len();
        let place = self.order.iter().take(self.cursor).filter(|&&clip| exists(clip)).count();
        self.order.retain(|&clip| exists(clip));
        if self.order.len() < len {
            self.selected.retain(|&clip| exists(clip));
            self.go_to(place);
        }
        self.order.len() < len
    }

    /// Whether it has moved on from its last clip, which the cursor then stays on. The next key is not meant for that.
    pub fn is_finished(&self) -> bool {
        self.is_finished && self.selected.is_empty()
    }

    /// Goes back to a clip that it has moved on from.
    pub fn return_to(&mut self, clip: Id) {
        if self.order.iter().take(self.cursor + 1).any(|&other| other == clip) {
            self.go_to_clip(clip);
        }
    }

    pub fn order(&self) -> &[Id] {
        &self.order
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn current(&self) -> Option<Id> {
        self.order.get(self.cursor).copied()
    }

    pub fn go_to(&mut self, place: usize) {
        self.cursor = place.min(self.order.len().saturating_sub(1));
        self.anchor = self.cursor;
        self.is_finished = false;
    }

    pub fn go_to_clip(&mut self, clip: Id) {
        self.order.iter().position(|&other| other == clip).inspect(|&place| self.go_to(place));
    }

    /// Moves the cursor, and selects everything between it and where it last stood still.
    pub fn select_to(&mut self, place: usize) {
        self.cursor = place.min(self.order.len().saturating_sub(1));
        let range = self.anchor.min(self.cursor)..=self.anchor.max(self.cursor);
        self.selected = self.order.get(range).unwrap_or_default().iter().copied().collect();
    }

    pub fn toggle(&mut self, place: usize) {
        self.go_to(place);
        if let Some(clip) = self.current()
            && !self.selected.remove(&clip)
        {
            self.selected.insert(clip);
        }
    }

    /// Selects just those of the queue that are wanted.
    pub fn select(&mut self, is_wanted: impl Fn(Id) -> bool) {
        self.selected = self.order.iter().copied().filter(|&clip| is_wanted(clip)).collect();
    }

    pub fn is_selected(&self, clip: Id) -> bool {
        self.selected.contains(&clip)
    }

    pub fn selected_count(&self) -> usize {
        self.selected.len()
    }

    /// What a key acts on: the selection, or else the clip under the cursor.
    pub fn targets(&self) -> Vec<Id> {
        match self.selected.is_empty() {
            true => self.current().into_iter().collect(),
            false => self.order.iter().copied().filter(|clip| self.selected.contains(clip)).collect(),
        }
    }

    /// Moves on past the targets.
    pub fn advance(&mut self) {
        let last =
            (!self.selected.is_empty()).then(|| self.order.iter().rposition(|clip| self.selected.contains(clip)));
        self.selected.clear();
        let next = last.flatten().unwrap_or(self.cursor) + 1;
        self.go_to(next);
        self.is_finished = next == self.order.len();
    }
}
