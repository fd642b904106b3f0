//! Handwriting: the signals of a Leap Motion, a glove, a phone or a pointer, and what is made of them.
//!
//! Preprocessing, templates and augmentation follow FMKit (Lu and others). Outlines and accounts are Handwave's own.

pub mod account;
pub mod capture;
mod glove;
mod leap;
pub mod outline;
mod raw;
mod series;
mod signal;
mod template;

pub use raw::{Layout, Options, Raw};
pub use signal::{AXES, AXIS_NAMES, Row, Signal, Skeleton, facing};
pub use template::{Template, aligned, swap_segment};

/// Why some rows of numbers are no handwriting.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MotionError {
    #[error(
        "it has {0} columns, and the known layouts have 3 or 4 (t_ms,x,y[,z]), 19 (preprocessed), 20 (raw glove), \
         37 (template) or 85 (raw Leap)"
    )]
    Columns(usize),
    #[error("tracking was lost throughout: fewer than five rows are valid")]
    Lost,
    #[error("its times stand still or run backward in most rows; they must count milliseconds")]
    Times,
    #[error("it lasts {0:.3} s, and handwriting may last from 0.1 s to 60 s; its times must count milliseconds")]
    Length(f64),
    #[error("the hand never moves")]
    Still,
    #[error("it holds values that are too large to be a hand's")]
    Range,
    #[error("a band of {0} rows admits no alignment of these signals")]
    Band(usize),
    #[error("this is {0}, which has no palm")]
    NoPalm(&'static str),
}
