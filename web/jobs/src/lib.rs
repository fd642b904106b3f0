//! What takes a while: importing, drawing, sounding and exporting clips, and training on them.
//!
//! The `jobs` worker does this on the CPU, and the WebGPU worker with its own device.

mod clips;
mod export;
mod import;
mod models;

use std::error::Error;

use handwave_recognize::Device;
use handwave_wire::{
    jobs::{Done, Reply, Request},
    reply,
};

type Failure = Box<dyn Error>;

/// Does one job and sends its replies. `device` may be the reason why there is none.
pub async fn answer(request: Request, device: Result<&Device, &str>) {
    reply(&Reply::Done(work(request, device).await.map(Box::new).map_err(|error| error.to_string())));
}

async fn work(request: Request, device: Result<&Device, &str>) -> Result<Done, Failure> {
    match request {
        Request::Import(files) => Ok(import::import(files)),
        Request::Picture(excerpt) => clips::picture(&excerpt),
        Request::Sound(excerpt) => clips::sound(&excerpt),
        Request::Export(clips) => export::export(&clips),
        Request::Inspect(model) => models::inspect(&model),
        Request::Extend { model, clips } => models::extend(&model, &clips),
        Request::Train { recipe, clips } => models::train(&recipe, &clips, device?).await,
        Request::Calibrate { model, clips } => models::calibrate(&model, &clips, device?).await,
        Request::Evaluate { recipes, clips } => models::evaluate(&recipes, &clips, device?).await,
        Request::Compare { models, clips, warnings } => models::compare(&models, &clips, warnings),
    }
}
