//! The worker that listens and recognises. Everyone downloads it, so it holds no training.

pub mod blob;
pub mod live;
