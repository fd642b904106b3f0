//! To and from the worker that runs networks on WebGPU.

use handwave_recipe::Prediction;
use serde::{Deserialize, Serialize};

pub const WORKER: &str = "engine-gpu";

/// Each gets its reply, in order.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered as the jobs worker would, with training on the GPU.
    Job(crate::jobs::Request),
    /// A model file. The reply comes from a first run, which compiles the shaders.
    Model(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The input of each network.
    Run(Vec<crate::Js<js_sys::Float32Array>>),
}

pub type Reply = Result<Prediction, String>;
