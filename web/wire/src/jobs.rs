//! To and from the worker that does what takes a while.

use std::ops::Range;

use handwave_assist::Advice;
use handwave_lessons::{Panel, Topic};
use handwave_plots::tiles::{Place, Tile};
use handwave_recipe::{Progress, Summary};
use handwave_study::{
    Event, Found, Hash, Known, Recording,
    api::{LiveSuggestion, Wanted},
    queue::Flag,
};
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use web_sys::{Blob, File};

use crate::{Js, Packed};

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
    pub sitting: String,
}

/// Each gets any number of reports of progress and then its result, in order.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Reads files, each with its path. They may be about what is `known`.
    Import {
        files: Vec<(String, Js<File>)>,
        known: Packed<Known>,
    },
    /// Makes simulated clips, and gives them as an import.
    Sample,
    /// Draws a made-up recording. The browser compiles code when it first runs, so the next picture comes sooner.
    Rehearse,
    /// Guesses a recording's facts from its beginning.
    Glance(Js<File>),
    Tile {
        audio: Js<Blob>,
        recording: Recording,
        place: Place,
    },
    /// The span as a person can hear it.
    Sound(Excerpt),
    /// A ZIP of the study with this log.
    Export {
        log: Vec<Js<Uint8Array>>,
        audio: Vec<(Hash, Js<Blob>)>,
        wanted: Packed<Wanted>,
        suggestions: Packed<Vec<LiveSuggestion>>,
    },
    /// Finds the gestures in a recording, which pauses of this length part.
    Propose {
        audio: Js<Blob>,
        recording: Recording,
        pause_secs: f32,
    },
    /// Boils each clip down to what [`Request::Survey`] needs of it.
    Digest(Vec<Excerpt>),
    /// Compares digests. The worker remembers the outcome for [`Request::Advise`].
    Survey(Vec<Js<Uint8Array>>),
    /// The label of each clip of the survey, numbered from 0.
    Advise(Packed<Vec<Option<usize>>>),
    Predict {
        model: Js<Blob>,
        clips: Vec<Excerpt>,
    },
    /// The pictures of a lesson, from the latest gestures and the model that heard them.
    Explain {
        topic: Topic,
        model: Js<Blob>,
        clips: Vec<Excerpt>,
    },
    /// Reads a model file.
    Inspect(Js<Blob>),
    /// `labels` is a sentence on whose they are.
    Train {
        recipe: String,
        clips: Vec<Labelled>,
        labels: String,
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
        labels: String,
    },
    /// Verifies or else identifies writers with each recipe.
    Authenticate {
        identifies: bool,
        recipes: Vec<String>,
        clips: Vec<Labelled>,
    },
    /// Reads a handwriting file, however it was saved.
    ReadHandwriting(Js<Blob>),
    /// Makes an account of each writer's text. The worker remembers them for [`Request::Identify`].
    Enrol(Vec<Labelled>),
    /// The likeliest accounts, or with a model its likeliest labels.
    Identify {
        model: Option<Js<Blob>>,
        clip: Excerpt,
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
    /// The same without the clips' sounds.
    pub silent_html: Js<Blob>,
    /// Each run's name and accuracy.
    pub accuracies: Vec<(String, f32)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Imported {
    pub events: Vec<Event>,
    pub found: Vec<Found>,
    /// How many files there were, counting those in ZIPs, and how many of them were read.
    pub files: usize,
    pub files_read: usize,
    /// Names what was left out.
    pub problems: Vec<String>,
    /// On files that did go in.
    pub remarks: Vec<String>,
}

/// What a survey finds of one clip. Other clips are named by their place in it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Surveyed {
    pub flags: Vec<Flag>,
    pub similar: Vec<usize>,
    pub cluster: usize,
    /// `None` for a clip that could not be compared.
    pub place: Option<[f32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub enum Done {
    Imported(Packed<Imported>, Vec<(Hash, Js<Blob>)>),
    Glanced(Option<Recording>),
    Tile(Tile),
    /// With what was left out.
    Exported(Js<Blob>, Vec<String>),
    Proposed(Vec<Range<u64>>),
    Digests(Vec<Js<Uint8Array>>),
    Surveyed(Packed<Vec<Surveyed>>),
    Advised(Packed<Vec<Advice>>),
    /// A label and a confidence for each clip that the model can judge.
    Predicted(Packed<Vec<Option<(String, f32)>>>),
    /// A file's values, row by row.
    Handwriting {
        columns: usize,
        values: Packed<Vec<f64>>,
    },
    /// The five best, each with its score or probability.
    Ranked(Vec<(String, f32)>),
    /// So many accounts.
    Enrolled(usize),
    Explained(Packed<Vec<Panel>>),
    File(Js<Blob>),
    Model(ModelFile),
    Report(ReportFile),
    Calibrated(ModelFile, ReportFile),
}
