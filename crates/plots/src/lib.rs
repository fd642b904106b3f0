//! Pictures of signals and results, with no browser in them.

pub mod axes;
mod colours;
pub mod columns;
pub mod scroll;
pub mod tiles;
pub mod traces;
pub mod viewport;
pub mod writing;
