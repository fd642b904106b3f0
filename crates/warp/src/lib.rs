//! Distances between sequences of frames, and clustering on any distance.

pub mod cluster;
mod dsw;
mod dtw;

pub use dsw::{Scaled, dsw};
pub use dtw::{euclidean, stiff};
