//! What people do to a study. Each action is a draft: the changes that it makes, which are stored and undone as one.

mod classes;
mod deleting;
mod importing;
mod labeling;
mod regions;

pub use importing::{Found, FoundClip, FoundLabel, ImportCounts, Known};
pub use labeling::{Choice, Labeling};

use crate::{Change, Classes, Event, Id, Layer, Presence, Remark, Step, Study, access::Role};

/// Why an action does nothing, in words for the person who tried it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("This link can only look.")]
    ViewOnly,
    #[error("Choose a clip or a region first.")]
    NoClip,
    #[error("That was the last clip. To change its label, click it or press End.")]
    EndOfQueue,
    #[error("This clip is deleted. Restore it first.")]
    Deleted,
    #[error("The review has settled this clip. The study's owner can change that under Review.")]
    Reviewed,
    #[error("There is nothing to accept here. Press a label's key.")]
    NothingOffered,
    #[error("You have given this no label to take off. To overrule what it shows, press a label's key.")]
    NoOwnLabel,
    #[error(
        "Only the study's owner can delete or restore takes and other people's work. You can mark a clip unusable."
    )]
    NotOwn,
    #[error("Put the cursor inside the region first.")]
    CursorOutside,
    #[error("Choose a region that has another after it.")]
    NoLaterRegion,
    #[error("These regions have different labels. Give both the same one, and then merge them.")]
    DifferentLabels,
    #[error("These regions belong to different participants.")]
    DifferentParticipants,
    #[error("Merging would lose a label or a note that someone else gave the later region.")]
    OthersWork,
}

/// Gathers changes to a study, which it leaves as it is.
pub struct Draft<'a> {
    pub study: &'a Study,
    pub author: Id,
    role: Role,
    new_id: fn() -> Id,
    /// The study's, with this draft's own.
    classes: Classes,
    added: foldhash::HashSet<Id>,
    changes: Vec<Change>,
    reverts: Option<Id>,
    is_undoable: bool,
}

impl<'a> Draft<'a> {
    /// By the study's owner.
    pub fn new(study: &'a Study, author: Id, new_id: fn() -> Id) -> Self {
        Self {
            study,
            author,
            role: Role::Owner,
            new_id,
            classes: study.classes.clone(),
            added: Default::default(),
            changes: Vec::new(),
            reverts: None,
            is_undoable: true,
        }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn push(&mut self, change: Change) {
        if let Change::ClassSet { id, class } = &change {
            self.classes.set(*id, class.clone(), self.author, false);
        }
        self.changes.push(change);
    }

    /// The events, as one group.
    pub fn finish(self) -> Vec<Event> {
        let group = self.is_undoable.then(self.new_id);
        let event = |change| Event { group, reverts: self.reverts, ..Event::new((self.new_id)(), self.author, change) };
        self.changes.into_iter().map(event).collect()
    }

    /// Undoes or redoes a step. A clip that another annotator has worked on since it was added stays.
    pub fn revert(&mut self, step: &Step) {
        self.reverts = Some(step.group);
        for mut change in step.inverse.iter().rev().cloned() {
            if let Change::ClipPresenceSet { clip, presence } = change
                && let Some(clip) = self.study.clip(clip)
                && (!self.study.may_set_presence(self.role, self.author, clip, presence)
                    || (presence == Presence::Undone && self.has_work_of_others(clip)))
            {
                // Others have taken the clip over. This changes nothing, and still takes the step off the history.
                let Remark { note, doubt, .. } = clip.remark(self.author);
                change = Change::RemarkSet { clip: clip.id, note, doubt };
            }
            self.changes.push(change);
        }
    }

    pub fn own_layer(&self) -> Layer {
        Layer::Annotator(self.author)
    }

    fn has_work_of_others(&self, clip: &crate::Clip) -> bool {
        clip.opinions.iter().any(|opinion| matches!(opinion.layer, Layer::Annotator(person) if person != self.author))
            || clip.remarks.iter().any(|remark| remark.author != self.author)
    }
}
