//! The worker that listens and recognises.

pub mod blob;
pub mod live;
