//! Audio, label and data set files, in and out.

pub mod archive;
pub mod audacity;
pub mod audio;
pub mod dataset;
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
