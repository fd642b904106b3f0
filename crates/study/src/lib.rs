//! A study is recordings plus a log of events, and its state is the fold of that log.
//!
//! Recordings are immutable and named by the hash of their bytes. Everything else is an [`Event`].
//! The store that holds the log decides its order; the later write wins, and clocks decide nothing.
//! The browser and the server both decide with this crate who may write and see what.

pub mod access;
pub mod agreement;
pub mod api;
mod classes;
mod clip;
mod coach;
mod draft;
pub mod erasing;
mod event;
mod history;
mod ids;
mod label;
pub mod log;
mod merging;
pub mod plan;
mod public;
pub mod queue;
pub mod run;
mod standing;
mod state;
pub mod turns;
pub mod writing;

pub use classes::{Class, Classes};
pub use clip::{Clip, Opinion, Remark};
pub use coach::{Coach, Prompt};
pub use draft::{Choice, Draft, Found, FoundClip, FoundLabel, ImportCounts, Known, Labeling, Obstacle};
pub use event::{Change, Cut, Event, How, Layer, Origin, Presence, Recording, Rules, Spoilt, Verdict};
pub use history::{History, Step};
pub use ids::{Hash, Hasher, Id};
pub use label::{BACKGROUND, Label, LabelError};
pub use merging::Merge;
pub use standing::{Basis, Sight, Standing, State, Viewer};
pub use state::{Participant, Study, Tape};

/// Keeps the order in which its keys arrived.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
