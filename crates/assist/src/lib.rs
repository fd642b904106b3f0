//! What the likeness of clips tells an annotator: suggestions, doubts, clusters and a map.
//!
//! All of it comes from one graph, which joins each clip to the few that are nearest under `teach`'s distance.

mod advice;
mod graph;
mod layout;

pub use advice::Advice;
pub use graph::{Graph, MAX_CLIPS};
