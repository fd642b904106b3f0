//! A study is recordings plus a log of events, and its state is the fold of that log.
//!
//! Recordings are immutable and named by the hash of their bytes. Everything else is an [`Event`].
//! The store that holds the log decides its order; the later write wins, and clocks decide nothing.

mod coach;
mod event;
mod label;
mod state;

pub use coach::{Coach, Prompt};
pub use event::{Change, Event, Hash, Id, Origin, Recording};
pub use label::{Label, LabelError};
pub use state::{Clip, Study};
