//! The worker that listens: a source feeds a pipeline, whose segments go to the networks.

mod file;
mod microphone;
mod networks;
mod pipeline;
mod simulated;

use std::{cell::RefCell, ops::Range, rc::Rc};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{self, UnboundedReceiver, UnboundedSender},
    future::{AbortHandle, LocalBoxFuture, abortable},
};
use handwave_signal::{Kind, listen::Timing};
use handwave_wire::{
    live::{News, Reply, Request, Source},
    reply,
};
use wasm_bindgen_futures::spawn_local;

use self::networks::Networks;

/// What a running source can be told.
enum Order {
    Pointer {
        right: f32,
        toward: f32,
        jump: bool,
    },
    Perform(String),
    Mime {
        person: u32,
        slowness: f32,
    },
    Replay(f64),
    Keep(u32, Range<f64>),
    /// The model or the sensitivity has changed, and with it how gestures are cut.
    Retime,
}

/// What a source has to work with.
struct Run {
    number: u32,
    networks: Rc<Networks>,
    orders: RefCell<UnboundedReceiver<Order>>,
}

impl Run {
    fn tell(&self, news: News) {
        reply(&Reply::Source { run: self.number, news });
    }

    /// The next order, if one is waiting.
    fn order(&self) -> Option<Order> {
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
struct Running(AbortHandle, UnboundedSender<Order>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn start(number: u32, source: Source, networks: Rc<Networks>) -> Running {
    let (sender, orders) = mpsc::unbounded();
    let (task, handle) = abortable(async move {
        let run = Rc::new(Run { number, networks, orders: orders.into() });
        let listening: LocalBoxFuture<'_, Result<(), String>> = match source {
            Source::Microphone { port, sample_rate_hz, probe_key } => {
                microphone::listen(&run, port.0, sample_rate_hz, probe_key).boxed_local()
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
pub fn serve() {
    let networks = Networks::start();
    let mut running: Option<Running> = None;
    handwave_wire::serve(move |request: Request| {
        let order = match request {
            Request::Source { run, source } => {
                return running = source.map(|source| start(run, source, networks.clone()));
            }
            Request::Gpu(wish) => return networks.wish(wish),
            Request::Model(bytes) => {
                reply(&Reply::Model(networks.load(bytes)));
                Order::Retime
            }
            Request::Pointer { right, toward, jump } => Order::Pointer { right, toward, jump },
            Request::Perform(act) => Order::Perform(act),
            Request::Mime { person, slowness } => Order::Mime { person, slowness },
            Request::Replay(secs) => Order::Replay(secs),
            Request::Keep { ticket, secs } => Order::Keep(ticket, secs),
            Request::Sensitivity(sensitivity) => {
                networks.sensitivity.set(sensitivity);
                Order::Retime
            }
        };
        // A source that has failed takes no more orders.
        drop(running.as_ref().map(|running| running.1.unbounded_send(order)));
    });
}
