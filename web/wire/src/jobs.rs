//! To and from the worker that does what takes a while.

use std::ops::Range;

use handwave_plots::columns::Columns;
use handwave_study::Recording;
use serde::{Deserialize, Serialize};
use web_sys::{Blob, File};

use crate::Js;

pub const WORKER: &str = "jobs";

/// A span of a recording, in samples, with the recording's bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    pub audio: Js<Blob>,
    pub recording: Recording,
    pub span: Range<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Labelled {
    pub excerpt: Excerpt,
    /// Empty if it has none.
    pub label: String,
    pub participant: String,
}

/// Each gets one [`Reply`], in order.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Finds the clips in audio files, with the labels that come with them, or in ZIPs of such files.
    Import(Vec<Js<File>>),
    Picture(Excerpt),
    /// The clip as a person can hear it.
    Sound(Excerpt),
    /// A ZIP that `handwave train` reads.
    Export(Vec<Labelled>),
}

pub type Reply = Result<Done, String>;

#[derive(Serialize, Deserialize)]
pub enum Done {
    /// `problems` names each file that was left out.
    Imported {
        clips: Vec<Labelled>,
        problems: Vec<String>,
    },
    Picture(Columns),
    File(Js<Blob>),
}
