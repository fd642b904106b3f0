//! The worker for what takes a while: importing, drawing, sounding and exporting clips.

mod clips;
mod export;
mod import;

use std::error::Error;

use handwave_wire::{
    jobs::{Done, Reply, Request},
    reply,
};

type Failure = Box<dyn Error>;

/// Answers the page's requests, one at a time, for as long as the worker lives.
pub fn serve() {
    handwave_wire::serve(|request: Request| {
        let done: Result<Done, Failure> = match request {
            Request::Import(files) => Ok(import::import(files)),
            Request::Picture(excerpt) => clips::picture(&excerpt),
            Request::Sound(excerpt) => clips::sound(&excerpt),
            Request::Export(clips) => export::export(&clips),
        };
        let done: Reply = done.map_err(|error| error.to_string());
        reply(&done);
    });
}
