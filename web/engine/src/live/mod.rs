//! The worker that listens: a source feeds a pipeline, whose segments go to the networks.

mod file;
mod microphone;
mod networks;
mod pipeline;
mod simulated;

use std::{cell::RefCell, rc::Rc};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{self, UnboundedReceiver, UnboundedSender},
    future::{AbortHandle, LocalBoxFuture, abortable},
};
use handwave_formats::audio::{self, AudioError, Decoder};
use handwave_signal::{Kind, listen::Timing};
use handwave_wire::{
    live::{News, Reply, Request, Source},
    reply,
};
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

use self::networks::Networks;
use crate::blob;

/// The kinds of file that a worker reads. Most of their code is for the lossy ones, so the first worker does without.
#[derive(Clone, Copy)]
pub struct Codecs {
    open: fn(Box<dyn audio::Source>) -> Result<Decoder<'static>, AudioError>,
    is_partial: bool,
}

impl Codecs {
    pub const LOSSLESS: Self = Self { open: Decoder::open_lossless, is_partial: true };
    pub const ALL: Self = Self { open: Decoder::open, is_partial: false };
}

/// What a source has to work with.
struct Run {
    number: u32,
    codecs: Codecs,
    networks: Rc<Networks>,
    orders: RefCell<UnboundedReceiver<Request>>,
}

impl Run {
    fn decoder(&self, file: &Blob) -> Result<Decoder<'static>, AudioError> {
        (self.codecs.open)(Box::new(blob::reader(file)))
    }

    fn tell(&self, news: News) {
        reply(&Reply::Source { run: self.number, news });
    }

    /// The next order, if one is waiting.
    fn order(&self) -> Option<Request> {
        self.orders.borrow_mut().next().now_or_never().flatten()
    }

    fn hearing(&self) -> Result<(Kind, Timing), String> {
        self.networks
            .header()
            .map(|header| (header.kind(), header.at_sensitivity(self.networks.sensitivity.get()).0))
            .ok_or("no model is loaded".into())
    }
}

/// Ends its source when it is dropped.
struct Running(AbortHandle, UnboundedSender<Request>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn start(number: u32, source: Source, codecs: Codecs, networks: Rc<Networks>) -> Running {
    let (sender, orders) = mpsc::unbounded();
    let (task, handle) = abortable(async move {
        let run = Rc::new(Run { number, codecs, networks, orders: orders.into() });
        let listening: LocalBoxFuture<'_, Result<(), String>> = match source {
            Source::Microphone { port, sample_rate_hz, probe_key, is_drawn } => {
                microphone::listen(&run, port.0, sample_rate_hz, probe_key, is_drawn).boxed_local()
            }
            Source::Simulated => simulated::listen(&run).boxed_local(),
            Source::File(file) => file::listen(&run, file.0).boxed_local(),
        };
        if let Err(cause) = listening.await {
            run.tell(News::Failed(cause));
        }
    });
    spawn_local(task.map(drop));
    Running(handle, sender)
}

/// Answers the page's requests for as long as the worker lives.
pub fn serve(codecs: Codecs) {
    let networks = Networks::start();
    let mut running: Option<Running> = None;
    handwave_wire::serve(move |request: Request| {
        let order = match request {
            Request::Source { run, source } => {
                return running = source.map(|source| start(run, source, codecs, networks.clone()));
            }
            Request::Gpu(wish) => return networks.wish(wish),
            Request::Model(bytes) => {
                reply(&Reply::Model(networks.load(bytes)));
                // To a source, both only change how gestures are cut.
                Request::Sensitivity(networks.sensitivity.get())
            }
            Request::TakeOver(bytes) => return drop(networks.load(bytes)),
            Request::Sensitivity(sensitivity) => {
                networks.sensitivity.set(sensitivity);
                request
            }
            order => order,
        };
        // A source that has failed takes no more orders.
        drop(running.as_ref().map(|running| running.1.unbounded_send(order)));
    });
}
