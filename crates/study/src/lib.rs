//! A study is recordings plus a log of events, and its state is the fold of that log.
//!
//! Recordings are immutable and named by the hash of their bytes. Everything else is an [`Event`].
//! The store that holds the log decides its order; the later write wins, and clocks decide nothing.
//! The browser and the server both decide with this crate who may write and see what.

pub mod access;
pub mod agreement;
pub mod api;
mod classes;
mod coach;
mod draft;
mod event;
mod history;
mod ids;
mod label;
pub mod log;
pub mod plan;
mod public;
pub mod queue;
pub mod run;
mod standing;
mod state;
pub mod turns;
pub mod writing;

pub use classes::{Class, Classes};
pub use coach::{Coach, Prompt};
pub use draft::{Draft, Found, FoundClip, FoundLabel};
pub use event::{Change, Cut, Event, How, Layer, Origin, Recording, Rules, Spoilt, Verdict};
pub use history::{History, Step};
pub use ids::{Hash, Hasher, Id};
pub use label::{BACKGROUND, Label, LabelError};
pub use standing::{Basis, Standing, State, Viewer};
pub use state::{Clip, Opinion, Participant, Remark, Study, Tape};

/// Keeps the order in which its keys arrived.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
