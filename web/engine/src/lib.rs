//! The workers. `engine` listens and recognises; `jobs` does what takes a while, and loads only when it is needed.

mod blob;
pub mod jobs;
pub mod live;
