//! What takes a while: importing, drawing, sounding and exporting clips, and training on them.
//!
//! The `jobs` worker does this on the CPU, and the WebGPU worker with its own device.

mod assist;
mod clips;
mod export;
mod import;
mod lessons;
mod models;
mod writers;

use std::error::Error;

use handwave_engine::blob;
use handwave_recognize::Device;
use handwave_wire::{
    jobs::{Done, Reply, Request},
    reply,
};

type Failure = Box<dyn Error>;

/// Reports how much of the job is done, from 0 to 1.
fn tell_share(done: f32) {
    reply(&Reply::Progress(handwave_recipe::Progress { done, losses: Vec::new() }));
}

/// Does one job and sends its replies. `device` may be the reason why there is none.
pub async fn answer(request: Request, device: Result<&Device, &str>) {
    let done = work(request, device).await;
    blob::expect([]);
    reply(&Reply::Done(done.map(Box::new).map_err(|error| error.to_string())));
}

async fn work(request: Request, device: Result<&Device, &str>) -> Result<Done, Failure> {
    match request {
        Request::Import { files, known } => Ok(import::import(files, &known.unpack())),
        Request::Sample => lessons::sample(),
        Request::Explain { topic, model, clips } => lessons::explain(topic, &model, &clips),
        Request::Rehearse => clips::rehearse(),
        Request::Glance(file) => import::glance(&file.0),
        Request::Tile { audio, recording, place } => clips::tile(&audio.0, &recording, place),
        Request::Sound(excerpt) => clips::sound(&excerpt),
        Request::Export { log, audio, wanted, suggestions } => {
            export::export(&log, audio, wanted.unpack(), &suggestions.unpack())
        }
        Request::Propose { audio, recording, pause_secs } => assist::propose(&audio.0, &recording, pause_secs),
        Request::Digest(clips) => Ok(assist::digest(&clips)),
        Request::Survey(digests) => Ok(assist::survey(&digests)),
        Request::Advise(labels) => Ok(assist::advise(&labels.unpack())),
        Request::Predict { model, clips } => models::predict(&model, &clips),
        Request::Inspect(model) => models::inspect(&model),
        Request::Extend { model, clips } => models::extend(&model, &clips),
        Request::Train { recipe, clips, labels } => models::train(&recipe, &clips, &labels, device?).await,
        Request::Calibrate { model, clips } => models::calibrate(&model, &clips, device?).await,
        Request::Evaluate { recipes, clips, labels } => models::evaluate(&recipes, &clips, labels, device?).await,
        Request::Authenticate { identifies, recipes, clips } => {
            writers::authenticate(identifies, &recipes, &clips, device?).await
        }
        Request::ReadHandwriting(file) => writers::read(&file.0),
        Request::Enrol(clips) => writers::enrol(&clips),
        Request::Identify { model, clip } => writers::identify(model.as_ref(), &clip),
        Request::Compare { models, clips, warnings } => models::compare(&models, &clips, warnings),
    }
}
