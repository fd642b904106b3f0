//! To and from the worker that does what takes a while.

use std::ops::Range;

use handwave_plots::columns::Columns;
use handwave_recipe::{Progress, Summary};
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

/// Each gets any number of reports of progress and then its result, in order.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Finds the clips in audio files, with the labels that come with them, or in ZIPs of such files.
    Import(Vec<Js<File>>),
    Picture(Excerpt),
    /// The clip as a person can hear it.
    Sound(Excerpt),
    /// A ZIP that `handwave train` reads.
    Export(Vec<Labelled>),
    /// Reads a model file.
    Inspect(Js<Blob>),
    Train {
        recipe: String,
        clips: Vec<Labelled>,
    },
    /// Gives a model that holds examples some more.
    Extend {
        model: Js<Blob>,
        clips: Vec<Labelled>,
    },
    Calibrate {
        model: Js<Blob>,
        clips: Vec<Labelled>,
    },
    /// Trains and tests each recipe, split by person.
    Evaluate {
        recipes: Vec<String>,
        clips: Vec<Labelled>,
    },
    /// Tests finished models, each under its name.
    Compare {
        models: Vec<(String, Js<Blob>)>,
        clips: Vec<Labelled>,
        warnings: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    Done(Result<Box<Done>, String>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelFile {
    pub file: Js<Blob>,
    pub summary: Summary,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReportFile {
    pub html: Js<Blob>,
    /// Each run's name and accuracy.
    pub accuracies: Vec<(String, f32)>,
}

#[derive(Serialize, Deserialize)]
pub enum Done {
    /// `problems` names each file that was left out.
    Imported {
        clips: Vec<Labelled>,
        problems: Vec<String>,
    },
    Picture(Columns),
    File(Js<Blob>),
    Model(ModelFile),
    Report(ReportFile),
    Calibrated(ModelFile, ReportFile),
}
