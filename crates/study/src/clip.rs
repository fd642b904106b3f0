//! A clip, with its labels and notes.

use std::ops::Range;

use crate::{Cut, Hash, How, Id, Layer, Presence, Spoilt, Verdict, access::MAX_NOTE_BYTES};

/// A span of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    pub id: Id,
    pub recording: Hash,
    pub span: Range<u64>,
    pub author: Id,
    pub cut: Cut,
    pub presence: Presence,
    pub spoilt: Option<Spoilt>,
    pub example_of: Option<Id>,
    /// In the order of their layers, so that undoing restores the very same state.
    pub opinions: Vec<Opinion>,
    pub remarks: Vec<Remark>,
    /// Empty unless it differs from the recording's.
    pub(crate) participant: String,
    /// By these an import knows a file that has been corrected since.
    pub(crate) former: Vec<Former>,
}

/// What a clip had before it was changed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Former {
    Span(Range<u64>),
    Label(Layer, Verdict),
}

/// A clip's label in one layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    pub layer: Layer,
    pub verdict: Verdict,
    pub how: How,
    /// See [`crate::Event::relayed`].
    pub relayed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Remark {
    pub author: Id,
    pub note: String,
    pub doubt: bool,
}

impl Remark {
    /// With what another says too.
    pub(crate) fn joined(self, other: &Self) -> Self {
        let mut note = format!("{}\n{}", self.note, other.note).trim().to_owned();
        note.truncate(note.floor_char_boundary(MAX_NOTE_BYTES));
        Self { note, doubt: self.doubt || other.doubt, ..self }
    }
}

/// Adds a value that was replaced to the former ones. An undo takes off the one that it brings back.
pub(crate) fn track_former<T: PartialEq>(former: &mut Vec<T>, old: Option<T>, new: Option<T>, is_undo: bool) {
    if old == new {
        return;
    }
    if !is_undo {
        former.extend(old);
    } else if let Some(place) = former.iter().rposition(|value| Some(value) == new.as_ref()) {
        former.remove(place);
    }
}

impl Clip {
    pub fn is_present(&self) -> bool {
        self.presence == Presence::Present
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self.presence, Presence::Deleted | Presence::DeletedWithRecording)
    }

    pub fn opinion(&self, layer: &Layer) -> Option<&Opinion> {
        self.opinions.iter().find(|opinion| opinion.layer == *layer)
    }

    pub fn remark(&self, author: Id) -> Remark {
        self.remarks.iter().find(|remark| remark.author == author).cloned().unwrap_or_default()
    }

    /// Its labels, without the suggestions of models.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &Opinion> {
        self.opinions.iter().filter(|opinion| !matches!(opinion.layer, Layer::Model(_)))
    }

    /// Its span, and each that it had before.
    pub(crate) fn every_span(&self) -> impl Iterator<Item = &Range<u64>> {
        let former = self.former.iter().filter_map(|former| match former {
            Former::Span(span) => Some(span),
            Former::Label(..) => None,
        });
        [&self.span].into_iter().chain(former)
    }

    /// Its labels and suggestions, and each that it had before.
    pub(crate) fn every_verdict(&self) -> impl Iterator<Item = (&Layer, Verdict)> {
        let former = self.former.iter().filter_map(|former| match former {
            Former::Label(layer, verdict) => Some((layer, *verdict)),
            Former::Span(_) => None,
        });
        self.opinions.iter().map(|opinion| (&opinion.layer, opinion.verdict)).chain(former)
    }

    /// Returns the one that it replaces.
    pub(crate) fn set_opinion(&mut self, layer: &Layer, opinion: Option<Opinion>, is_undo: bool) -> Option<Opinion> {
        let found = self.opinions.binary_search_by(|opinion| opinion.layer.cmp(layer));
        let old = found.ok().map(|place| self.opinions.remove(place));
        if old.is_some() || is_undo {
            let former = |opinion: &Opinion| Former::Label(layer.clone(), opinion.verdict);
            track_former(&mut self.former, old.as_ref().map(former), opinion.as_ref().map(former), is_undo);
        }
        if let Some(opinion) = opinion {
            self.opinions.reserve_exact(1);
            self.opinions.insert(found.unwrap_or_else(|place| place), opinion);
        }
        old
    }

    /// Returns the author's remark before this one.
    pub(crate) fn set_remark(&mut self, remark: Remark) -> Remark {
        let old = self.remarks.extract_if(.., |other| other.author == remark.author).next();
        if remark.doubt || !remark.note.is_empty() {
            let place = self.remarks.partition_point(|other| other.author < remark.author);
            self.remarks.insert(place, remark);
        }
        old.unwrap_or_default()
    }
}
