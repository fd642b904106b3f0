//! One module for each command: its arguments, its help and its work.

pub mod calibrate;
pub mod cluster;
pub mod convert;
pub mod detect;
pub mod evaluate;
pub mod inspect;
pub mod predict;
pub mod serve;
mod signals;
pub mod simulate;
pub mod train;
pub mod upkeep;
pub mod verify;
