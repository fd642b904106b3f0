//! Pictures of signals and results, with no browser in them.

pub mod axes;
pub mod columns;
pub mod scroll;
pub mod traces;
