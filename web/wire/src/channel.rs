//! Both ends of the channel to a worker.

use std::{cell::RefCell, marker::PhantomData, rc::Rc};

use gloo::events::EventListener;
use js_sys::Array;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, ErrorEvent, Event, MessageEvent, WorkerOptions};

#[wasm_bindgen]
extern "C" {
    /// Milliseconds on a steady clock, in a page or a worker.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn now_ms() -> f64;

    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: js_sys::Error);
}

fn encode(message: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(message).expect("messages are plain data")
}

fn data(event: &Event) -> JsValue {
    event.unchecked_ref::<MessageEvent>().data()
}

fn decode<T: DeserializeOwned>(data: JsValue) -> T {
    serde_wasm_bindgen::from_value(data).expect("both ends are built together")
}

/// Messages, each with what it transfers, that wait for the worker to load; `None` once it has.
type Waiting = Rc<RefCell<Option<Vec<(JsValue, Array)>>>>;

/// A running worker that takes `Request`s. Dropping this ends it, whatever it is doing.
pub struct Worker<Request> {
    worker: web_sys::Worker,
    waiting: Waiting,
    _listeners: [EventListener; 2],
    request: PhantomData<Request>,
}

impl<Request: Serialize> Worker<Request> {
    /// Starts the worker binary of this name. `on_reply` gets an `Err` if it fails to load or crashes.
    pub fn start<Reply: DeserializeOwned>(name: &str, on_reply: impl Fn(Result<Reply, String>) + 'static) -> Self {
        let options = WorkerOptions::new();
        options.set_name(name);
        Self::over(web_sys::Worker::new_with_options("worker.js", &options).expect("the address is valid"), on_reply)
    }

    /// The same for a worker that was started just now.
    pub fn over<Reply: DeserializeOwned>(
        worker: web_sys::Worker,
        on_reply: impl Fn(Result<Reply, String>) + 'static,
    ) -> Self {
        let (waiting, on_reply): (Waiting, _) = (Rc::new(RefCell::new(Some(Vec::new()))), Rc::new(on_reply));
        let on_message = {
            let (worker, waiting, on_reply) = (worker.clone(), waiting.clone(), on_reply.clone());
            // The first message only says that the worker is listening.
            move |event: &Event| match waiting.take() {
                Some(messages) => messages.iter().for_each(|(message, transfer)| post(&worker, message, transfer)),
                None => on_reply(Ok(decode(data(event)))),
            }
        };
        let on_error = move |event: &Event| {
            // Otherwise the error of a worker's worker would count as its parent's too.
            event.prevent_default();
            on_reply(Err(event.dyn_ref::<ErrorEvent>().map_or("it could not be loaded".into(), ErrorEvent::message)));
        };
        let options = gloo::events::EventListenerOptions::enable_prevent_default();
        let listeners = [
            EventListener::new(&worker, "message", on_message),
            EventListener::new_with_options(&worker, "error", options, on_error),
        ];
        Self { worker, waiting, _listeners: listeners, request: PhantomData }
    }

    pub fn send(&self, request: &Request) {
        self.send_with(request, Array::new());
    }

    /// Sends a request that holds objects, such as a port, which must be handed over and not copied.
    pub fn send_with(&self, request: &Request, transfer: Array) {
        match &mut *self.waiting.borrow_mut() {
            Some(waiting) => waiting.push((encode(request), transfer)),
            None => post(&self.worker, &encode(request), &transfer),
        }
    }
}

fn post(worker: &web_sys::Worker, message: &JsValue, transfer: &Array) {
    worker.post_message_with_transfer(message, transfer).expect("messages can be cloned");
}

impl<Request> Drop for Worker<Request> {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// In a worker: the name that it was started by.
pub fn own_name() -> String {
    scope().name()
}

/// In a worker: hands every request to `on_request`, and reports a panic as a crash.
pub fn serve<Request: DeserializeOwned>(mut on_request: impl FnMut(Request) + 'static) {
    std::panic::set_hook(Box::new(|panic| report_error(js_sys::Error::new(&panic.to_string()))));
    EventListener::new(&scope(), "message", move |event| on_request(decode(data(event)))).forget();
    reply(&());
}

/// In a worker: sends a message to whoever started it.
pub fn reply(message: &impl Serialize) {
    scope().post_message(&encode(message)).expect("messages can be cloned");
}
