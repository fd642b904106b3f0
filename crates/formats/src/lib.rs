//! Audio, label and data set files, in and out.

pub mod archive;
pub mod audacity;
pub mod audio;
pub mod dataset;
mod edge_impulse;
pub mod entry;
pub mod excerpts;
pub mod export;
pub mod facts;
pub mod folder;
pub mod handwriting;
pub mod import;
mod label_studio;
pub mod metadata;
pub mod names;
pub mod table;
pub mod take;
pub mod text;
mod wav;

pub use wav::{Depth, write_wav};

/// A failure that belongs to one file.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct FileError {
    pub file: String,
    pub cause: Cause,
}

/// One line for each cause, which names its first files.
pub fn summarise(errors: &[FileError]) -> Vec<String> {
    const MOST_NAMED: usize = 5;
    let mut by_cause = handwave_study::OrderedMap::<String, Vec<&str>>::default();
    errors.iter().for_each(|error| by_cause.entry(error.cause.to_string()).or_default().push(&error.file));
    let line = |(cause, files): (String, Vec<&str>)| match files.split_at_checked(MOST_NAMED) {
        Some((named, more @ [_, ..])) => format!("{} and {} more: {cause}", named.join(", "), more.len()),
        _ => format!("{}: {cause}", files.join(", ")),
    };
    by_cause.into_iter().map(line).collect()
}

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Audio(#[from] audio::AudioError),
    #[error(transparent)]
    Clip(#[from] handwave_signal::clip::ClipError),
    #[error(transparent)]
    Motion(#[from] handwave_motion::MotionError),
    #[error(transparent)]
    Text(#[from] text::TextError),
    #[error("the ZIP cannot be read: {0}")]
    Zip(#[from] zip::result::ZipError),
    #[error("{0}")]
    Other(String),
}

/// Names the file that a failure belongs to.
pub trait InFile<T> {
    fn in_file(self, file: impl ToString) -> Result<T, FileError>;
}

impl<T, E: Into<Cause>> InFile<T> for Result<T, E> {
    fn in_file(self, file: impl ToString) -> Result<T, FileError> {
        self.map_err(|cause| FileError { file: file.to_string(), cause: cause.into() })
    }
}
