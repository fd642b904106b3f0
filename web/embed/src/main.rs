//! What `handwave.js` runs: the pages' microphone and worker, with no page around them.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use futures::channel::oneshot;
use gloo::{events::EventListener, timers::callback::Timeout};
use handwave_audio::{Alarm, Choice, Devices, IDLE_MS, Microphone, Pace, guard};
use handwave_recipe::{Summary, USUAL_SENSITIVITY};
use handwave_signal::Kind;
use handwave_ui::trouble::Trouble;
use handwave_wire::{
    Js, Worker,
    live::{Answer, News, Reply, Request, Source},
};
use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{future_to_promise, spawn_local};

/// A gesture takes a third of a second to be reported, so the browser may take its time over the audio.
const LATENCY_SECS: f64 = 0.04;

/// Everything that ends with Stop.
struct Listening {
    microphone: Microphone,
    devices: Devices,
    /// Until the sound check has passed.
    starting: Option<oneshot::Sender<Result<(), String>>>,
    idle: Timeout,
    _guards: Vec<EventListener>,
}

#[derive(Default)]
struct Inner {
    worker: OnceCell<Worker<Request>>,
    worklet: String,
    emit: Function,
    kind: Cell<Option<Kind>>,
    loading: Cell<Option<oneshot::Sender<Result<Summary, String>>>>,
    /// Counts starts and stops, so that late news of an earlier one is ignored.
    run: Cell<u32>,
    listening: RefCell<Option<Listening>>,
}

#[derive(serde::Serialize)]
struct Stopped<'a> {
    message: &'a str,
}

fn sentence(trouble: impl Into<Trouble>) -> String {
    let (cause, remedy) = trouble.into().words();
    format!("{cause}. {remedy}")
}

#[wasm_bindgen]
pub struct Sensor(Rc<Inner>);

#[wasm_bindgen]
impl Sensor {
    #[wasm_bindgen(constructor)]
    pub fn new(worker: web_sys::Worker, worklet: String, emit: Function) -> Self {
        let inner = Rc::new(Inner { worklet, emit, ..Inner::default() });
        let weak = Rc::downgrade(&inner);
        inner
            .worker
            .get_or_init(|| Worker::over(worker, move |reply| _ = weak.upgrade().map(|inner| inner.on_reply(reply))));
        Self(inner)
    }

    pub fn load(&self, model: Vec<u8>) -> Promise {
        let ((sender, loaded), inner) = (oneshot::channel(), self.0.clone());
        inner.loading.set(Some(sender));
        inner.worker().send(&Request::Model(model));
        future_to_promise(async move {
            let summary = loaded
                .await
                .map_err(JsError::from)?
                .map_err(|cause| JsError::new(&format!("The model did not load: {cause}.")))?;
            inner.kind.set(Some(summary.kind));
            Ok(summary.labels.into_iter().map(JsValue::from).collect::<Array>().into())
        })
    }

    pub fn start(&self, sensitivity: Option<f32>) -> Promise {
        let inner = self.0.clone();
        inner
            .worker()
            .send(&Request::Sensitivity(sensitivity.filter(|it| it.is_finite()).unwrap_or(USUAL_SENSITIVITY)));
        future_to_promise(async move {
            let started = inner.open().await.map_err(sentence).map_err(|cause| JsError::new(&cause))?;
            started.await.unwrap_or(Err("Stopped.".into())).map_err(|cause| JsError::new(&cause))?;
            Ok(JsValue::UNDEFINED)
        })
    }

    pub fn stop(&self) {
        self.0.stop("Stopped.");
    }
}

impl Inner {
    fn worker(&self) -> &Worker<Request> {
        self.worker.get().expect("it was made with one")
    }

    fn emit(&self, name: &str, detail: &impl serde::Serialize) {
        drop(self.emit.call2(&JsValue::NULL, &name.into(), &serde_wasm_bindgen::to_value(detail).unwrap_or_default()));
    }

    fn stop(&self, message: &str) {
        self.run.update(|run| run + 1);
        self.worker().send(&Request::Source { run: self.run.get(), source: None });
        match self.listening.take().map(|listening| listening.starting) {
            Some(Some(starting)) => drop(starting.send(Err(message.into()))),
            Some(None) => self.emit("stop", &Stopped { message }),
            None => {}
        }
    }

    /// Later, since whoever calls the result is dropped by it.
    fn stopper(self: &Rc<Self>, message: &'static str) -> impl Fn() + Clone + 'static {
        let this = self.clone();
        move || {
            let this = this.clone();
            spawn_local(async move { this.stop(message) });
        }
    }

    fn idle_timer(self: &Rc<Self>) -> Timeout {
        Timeout::new(IDLE_MS as u32, self.stopper("Stopped after a quarter of an hour without a gesture."))
    }

    async fn open(self: &Rc<Self>) -> Result<oneshot::Receiver<Result<(), String>>, Trouble> {
        self.stop("Stopped.");
        let (run, (starting, started)) = (self.run.get(), oneshot::channel());
        let mut microphone = Microphone::open_with(&Choice::default(), &self.worklet, LATENCY_SECS.into()).await?;
        microphone.set_pace(Pace::Thrifty);
        let devices = Devices::list().await;
        if self.run.get() != run {
            return Ok(started);
        }
        let probe_key = match self.kind.get() {
            Some(Kind::Sonar) if microphone.is_headset_rate() => return Err(Trouble::HeadsetRate),
            Some(Kind::Sonar) => Some(microphone.play_probe()?),
            _ => None,
        };
        let port = microphone.listen()?;
        microphone.on_interruption(
            self.stopper("Stopped, because the microphone was unplugged, muted or taken by another app."),
        );
        let (escape, hidden) = (self.stopper("Stopped."), self.stopper("Stopped, because this tab was hidden."));
        let mut guards = Vec::from(guard(move |alarm| if alarm == Alarm::Escape { escape() } else { hidden() }));
        guards.extend(
            devices.clone().watch_for_others(self.stopper("Stopped, because a speaker or microphone came or went.")),
        );

        let source = Source::Microphone {
            port: Js(port.clone()),
            sample_rate_hz: microphone.sample_rate_hz(),
            probe_key,
            is_drawn: false,
        };
        self.worker().send_with(&Request::Source { run, source: Some(source) }, Array::of1(&port));
        self.listening.replace(Some(Listening {
            microphone,
            devices,
            starting: Some(starting),
            idle: self.idle_timer(),
            _guards: guards,
        }));
        Ok(started)
    }

    fn on_reply(self: &Rc<Self>, reply: Result<Reply, String>) {
        let outcome = match reply {
            Ok(Reply::Model(summary)) => return self.on_model(summary),
            Ok(Reply::Source { run, news }) if run == self.run.get() => self.on_news(news),
            Ok(_) => Ok(()),
            Err(cause) => {
                self.on_model(Err(cause.clone()));
                Err(Trouble::Engine(cause))
            }
        };
        outcome.unwrap_or_else(|trouble| self.stop(&sentence(trouble)));
    }

    fn on_model(&self, summary: Result<Summary, String>) {
        drop(self.loading.take().map(|loading| loading.send(summary)));
    }

    fn on_news(self: &Rc<Self>, news: News) -> Result<(), Trouble> {
        let Some(Listening { microphone, devices, starting, idle, .. }) = &mut *self.listening.borrow_mut() else {
            return Ok(());
        };
        match news {
            News::Checked(report) => {
                let tuning = report
                    .verdict
                    .map_err(|fault| Trouble::of_fault(fault, microphone, devices.output_elsewhere("")))?;
                microphone.play_tone(&tuning)?;
            }
            News::Started(_) => drop(starting.take().map(|starting| starting.send(Ok(())))),
            News::Answer(Answer { detection, prediction, .. }) => {
                self.emit(
                    "probabilities",
                    &prediction.vote.iter().map(|share| share * prediction.gesture).collect::<Vec<_>>(),
                );
                if let Some(detection) = detection {
                    *idle = self.idle_timer();
                    self.emit("gesture", &detection);
                }
            }
            News::Lost if self.kind.get() == Some(Kind::Sonar) => return Err(Trouble::ToneLost),
            News::Lost => return Err(Trouble::Silence),
            News::Failed(cause) => return Err(Trouble::Other(cause)),
            _ => {}
        }
        Ok(())
    }
}

fn main() {}
