//! To and from the worker that listens.

use std::ops::Range;

use handwave_plots::columns::Columns;
use handwave_recipe::{Detection, Prediction, Summary};
use handwave_signal::check::Report;
use serde::{Deserialize, Serialize};
use web_sys::{File, MessagePort};

use crate::{Js, jobs::Excerpt};

pub const WORKER: &str = "engine";
/// It takes over for a file that [`WORKER`] cannot read. Its binary is that of the jobs, which holds every codec anyway.
pub const WORKER_WITH_ALL_CODECS: &str = "jobs as engine";
/// The longest take.
pub const LONGEST_TAKE_SECS: f64 = 20.0;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// A model file. A source of the same kind of signal carries on with it.
    Model(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The model file that the worker before this one had. It gets no reply.
    TakeOver(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Ends the present source, and starts this one if there is one. Its replies carry `run`.
    Source {
        run: u32,
        source: Option<Source>,
    },
    /// Moves the simulated hand; both run from -1 to 1, and `toward` is up. With `jump` it is simply there.
    Pointer {
        right: f32,
        toward: f32,
        jump: bool,
    },
    /// Has the simulated hand do one of the stream's `acts`.
    Perform(String),
    /// Has it move like another simulated person, or for 0 like a typical one, and take so many times as long.
    Mime {
        person: u32,
        slowness: f32,
    },
    /// Shows the open file from this time on.
    Replay(f64),
    /// Makes a clip of these seconds of the stream, as soon as they have passed. The reply carries the ticket.
    Keep {
        ticket: u32,
        secs: Range<f64>,
    },
    /// From 0 to 1.
    Sensitivity(f32),
    Gpu(GpuWish),
}

#[derive(Serialize, Deserialize)]
pub enum Source {
    /// The port gives the worklet's blocks. With a key, they begin with that sound check.
    Microphone {
        port: Js<MessagePort>,
        sample_rate_hz: u32,
        probe_key: Option<u32>,
        /// Whether anyone wants its [`News::Columns`].
        is_drawn: bool,
    },
    Simulated,
    File(Js<File>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GpuWish {
    Off,
    /// Use it if it keeps up.
    IfFast,
    On,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Model(Result<Summary, String>),
    Compute(Compute),
    Kept {
        ticket: u32,
        clip: Result<Excerpt, String>,
    },
    /// News of the source that was started with this `run`.
    Source {
        run: u32,
        news: News,
    },
}

#[derive(Serialize, Deserialize)]
pub enum News {
    Checked(Report),
    /// The picture starts anew.
    Started(Stream),
    Columns {
        columns: Columns,
        secs: f64,
    },
    /// The networks' view of a segment, which may still be under way.
    Answer(Answer),
    /// This share of the file has been searched for gestures.
    Searched(f32),
    /// The file has been shown to its end.
    Ended,
    /// A block of audio never arrived.
    Gap,
    Clipped,
    /// What the user should know of the file.
    Remark(String),
    /// The file is not WAV or FLAC.
    NeedsAllCodecs,
    /// The tone is no longer heard; or, without a tone, the microphone has given nothing but zeros.
    Lost,
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    pub sample_rate_hz: u32,
    pub carrier_hz: Option<f64>,
    /// What the simulated hand can be asked to do.
    pub acts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub stage: Stage,
    pub secs: Range<f64>,
    pub prediction: Prediction,
    /// For a finished segment that is a gesture.
    pub detection: Option<Detection>,
    pub on_gpu: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    UnderWay,
    /// Just finished, live.
    Finished,
    /// Found by the search of a file, ahead of the picture.
    Found,
    /// Found before, and now passing through the picture.
    Replayed,
}

/// Where the networks run, and how long they take.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compute {
    pub gpu: GpuState,
    pub cpu_ms: Option<f32>,
    pub gpu_ms: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum GpuState {
    #[default]
    Off,
    Loading,
    On,
    TooSlow,
    /// It could not start, or was lost, for this reason.
    Failed(String),
}
