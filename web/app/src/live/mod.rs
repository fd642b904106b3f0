//! Listening: the state that the pages show, and what their controls do.

mod freeze;
mod models;
mod news;
mod obeying;
mod takes;

use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
    sync::Arc,
};

use futures::channel::oneshot;
use gloo::{events::EventListener, timers::future::TimeoutFuture};
use handwave_audio::{Alarm, Choice, Devices, Microphone, Pace};
use handwave_plots::scroll::{Past, Scroll};
use handwave_recipe::{Detection, Summary, USUAL_SENSITIVITY};
use handwave_signal::{Kind, check::Report};
use handwave_store::Remote;
use handwave_study::Id;
use handwave_ui::{Library, Notices, browser::bytes_of, trouble::Trouble};
use handwave_wire::{
    Js, Worker,
    jobs::Excerpt,
    live::{self, Answer, Compute, GpuWish, Request, Source, Stream},
    now_ms,
};
use leptos::{prelude::*, task::spawn_local};
use web_sys::{Blob, File};

pub use self::freeze::Frozen;
use crate::webgpu::WebGpuWorker;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// With the reason, if it was not the user who stopped.
    Stopped(Option<&'static str>),
    /// Start was pressed before the model had arrived.
    Loading,
    Opening,
    Checking,
    /// This share of a file has been searched.
    Searching(f32),
    Listening,
    /// A file has been shown to its end.
    Ended,
    Trouble(Trouble),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Microphone,
    Simulated,
    /// With its name.
    File(String),
}

/// What never passes through a signal.
pub struct Inner {
    pub scroll: Scroll,
    /// Counts changes of `scroll`, so that a canvas knows when to draw.
    pub painted: u32,
    past: Past,
    /// The past as it was when the picture froze, and the part of it that is shown.
    frozen: Option<(Past, Scroll)>,
    /// How much nearer the hand has come, by the quickest measure.
    pub travel_m: f64,
    pace: Pace,
    /// The rate of the last microphone that was opened, and what the browser said of it.
    pub settings: Option<(u32, wasm_bindgen::JsValue)>,
    worker: Option<Worker<Request>>,
    microphone: Option<Microphone>,
    file: Option<File>,
    pub model_file: Option<Blob>,
    /// The kept model that was last asked for, and how many clips it had learnt from then.
    kept_model: Option<(String, usize)>,
    /// Who waits for a clip from the worker, by ticket.
    keeping: HashMap<u32, oneshot::Sender<Result<Excerpt, String>>>,
    tickets: u32,
    /// The model files that the worker has yet to answer for, with their names.
    loading: VecDeque<(String, Blob)>,
    /// Counts sources, so that late news of an earlier one is ignored.
    run: u32,
    /// How far the stream has come.
    secs: f64,
    last_segment: Option<Range<f64>>,
    active_ms: f64,
}

#[derive(Clone, Copy)]
pub struct Live {
    pub status: RwSignal<Status>,
    pub input: RwSignal<Input>,
    pub model_name: RwSignal<String>,
    pub model: RwSignal<Option<Arc<Summary>>>,
    pub stream: RwSignal<Option<Stream>>,
    pub report: RwSignal<Option<Report>>,
    pub answer: RwSignal<Option<Answer>>,
    /// The gesture to show large, numbered so that the same one twice is shown twice.
    pub shown: RwSignal<Option<(u32, Detection)>>,
    pub log: RwSignal<Vec<(u32, Detection)>>,
    pub compute: RwSignal<Compute>,
    /// `None` until the page or the user has decided.
    pub gpu_wish: RwSignal<Option<GpuWish>>,
    pub sensitivity: RwSignal<f32>,
    /// The latest motion that has finished, whether it was a gesture or not.
    pub motion: RwSignal<Option<Range<f64>>>,
    /// How far the stream has come, to a tenth of a second.
    pub clock: RwSignal<f64>,
    pub gaps: RwSignal<u32>,
    /// When the take that is being recorded began.
    pub take: RwSignal<Option<f64>>,
    /// The clip that was kept last.
    pub kept: RwSignal<Option<Id>>,
    pub frozen: RwSignal<Option<Frozen>>,
    pub devices: RwSignal<Devices>,
    pub choice: RwSignal<Choice>,
    pub inner: StoredValue<Inner, LocalStorage>,
    /// A participant's, while the page tries their study's model.
    study_link: RwSignal<Option<Remote>>,
    library: Library,
    notices: Notices,
    webgpu: WebGpuWorker,
}

impl Live {
    pub fn new(library: Library, notices: Notices, webgpu: WebGpuWorker) -> Self {
        let inner = Inner {
            scroll: Scroll::new(1),
            painted: 0,
            past: Past::default(),
            frozen: None,
            travel_m: 0.0,
            pace: Pace::Smooth,
            settings: None,
            worker: None,
            microphone: None,
            file: None,
            model_file: None,
            kept_model: None,
            keeping: HashMap::new(),
            tickets: 0,
            loading: VecDeque::new(),
            run: 0,
            secs: 0.0,
            last_segment: None,
            active_ms: 0.0,
        };
        let live = Self {
            status: RwSignal::new(Status::Stopped(None)),
            input: RwSignal::new(Input::Microphone),
            model_name: RwSignal::default(),
            model: RwSignal::default(),
            stream: RwSignal::default(),
            report: RwSignal::default(),
            answer: RwSignal::default(),
            shown: RwSignal::default(),
            log: RwSignal::default(),
            compute: RwSignal::default(),
            gpu_wish: RwSignal::default(),
            sensitivity: RwSignal::new(USUAL_SENSITIVITY),
            motion: RwSignal::default(),
            clock: RwSignal::default(),
            gaps: RwSignal::default(),
            take: RwSignal::default(),
            kept: RwSignal::default(),
            frozen: RwSignal::default(),
            devices: RwSignal::default(),
            choice: RwSignal::default(),
            inner: StoredValue::new_local(inner),
            study_link: RwSignal::default(),
            library,
            notices,
            webgpu,
        };
        live.load_first_model();
        live.guard_the_tone();
        live
    }

    /// The tone must never sound unattended, or through a device that it was not measured on.
    fn guard_the_tone(self) {
        let alarm = move |alarm| match alarm {
            _ if !self.is_running() => {}
            Alarm::Escape => self.stop(None),
            Alarm::Hidden if self.input.get_untracked() == Input::Microphone => {
                self.stop(Some("Stopped, because this tab was hidden."))
            }
            Alarm::Hidden => {}
        };
        handwave_audio::guard(alarm).into_iter().for_each(EventListener::forget);
        let relist = move || {
            spawn_local(async move {
                let devices = Devices::list().await;
                if devices != self.devices.get_untracked() && self.inner.read_value().microphone.is_some() {
                    self.stop(Some(
                        "Stopped, because a speaker or microphone came or went. Press Start to check the sound again.",
                    ));
                }
                self.devices.set(devices);
            });
        };
        relist();
        Devices::watch(relist).into_iter().for_each(EventListener::forget);
    }

    /// Follows the status when it is called from a view.
    pub fn is_running(self) -> bool {
        !matches!(*self.status.read(), Status::Stopped(_) | Status::Trouble(_) | Status::Ended)
    }

    /// Follows the model when it is called from a view.
    pub fn kind(self) -> Kind {
        self.model.read().as_ref().map_or(Kind::Sonar, |model| model.kind)
    }

    /// Whether the speaker is playing the probe or the tone.
    pub fn is_sounding(self) -> bool {
        self.input.get() == Input::Microphone
            && self.kind() == Kind::Sonar
            && matches!(*self.status.read(), Status::Checking | Status::Listening)
    }

    pub fn send(self, request: &Request) {
        self.send_with(request, js_sys::Array::new());
    }

    fn send_with(self, request: &Request, transfer: js_sys::Array) {
        let start = || self.start_worker(live::WORKER);
        self.inner.write_value().worker.get_or_insert_with(start).send_with(request, transfer);
    }

    fn start_worker(self, name: &str) -> Worker<Request> {
        let worker = Worker::start(name, move |reply| self.on_reply(reply));
        worker.send(&Request::Sensitivity(self.sensitivity.get_untracked()));
        worker.send(&Request::Gpu(self.gpu_wish.get_untracked().unwrap_or(GpuWish::Off)));
        worker
    }

    /// Hands the file over to the worker that has every codec, once the present one owes no more answers.
    async fn bring_all_codecs(self) {
        let run = self.inner.read_value().run;
        while self.inner.read_value().run == run {
            let Some(file) = self.inner.read_value().model_file.clone() else { return };
            let bytes = match bytes_of(&file).await {
                Ok(bytes) => bytes,
                Err(cause) => return self.fail(Trouble::Engine(cause.to_string())),
            };
            let is_free = |it: &Inner| it.loading.is_empty() && it.keeping.is_empty();
            if self.inner.with_value(|it| it.run == run && is_free(it) && it.model_file == Some(file)) {
                let worker = self.start_worker(live::WORKER_WITH_ALL_CODECS);
                worker.send(&Request::TakeOver(bytes));
                self.inner.write_value().worker = Some(worker);
                return self.start();
            }
            TimeoutFuture::new(20).await;
        }
    }

    /// Ends the present source, and returns the number for the next.
    fn end_source(self) -> u32 {
        self.end_take();
        let run = {
            let mut inner = self.inner.write_value();
            (inner.microphone, inner.last_segment, inner.active_ms) = (None, None, now_ms());
            inner.run += 1;
            inner.run
        };
        self.send(&Request::Source { run, source: None });
        run
    }

    pub fn stop(self, reason: Option<&'static str>) {
        self.end_source();
        self.status.set(Status::Stopped(reason));
    }

    fn fail(self, trouble: Trouble) {
        self.end_source();
        self.status.set(Status::Trouble(trouble));
    }

    /// Starts, or starts again, with the chosen input.
    pub fn start(self) {
        let run = self.end_source();
        if self.model.read_untracked().is_none() {
            self.reload_model();
            return self.status.set(Status::Loading);
        }
        self.thaw();
        self.log.set(Vec::new());
        self.answer.set(None);
        self.shown.set(None);
        self.report.set(None);
        self.gaps.set(0);
        self.motion.set(None);
        self.clock.set(0.0);
        let file = self.inner.read_value().file.clone();
        let (status, source) = match (self.input.get_untracked(), file) {
            (Input::File(_), Some(file)) => (Status::Searching(0.0), Source::File(Js(file))),
            (Input::Simulated, _) => (Status::Listening, Source::Simulated),
            _ => {
                self.status.set(Status::Opening);
                return spawn_local(async move {
                    if let Err(trouble) = self.open_microphone(run).await
                        && self.inner.read_value().run == run
                    {
                        self.fail(trouble);
                    }
                });
            }
        };
        self.status.set(status);
        self.send(&Request::Source { run, source: Some(source) });
    }

    /// Has the microphone report at once, for as long as the calling component is shown.
    pub fn hurry(self) {
        let set = move |pace: Pace| {
            self.inner.try_update_value(|inner| {
                inner.pace = pace;
                inner.microphone.iter().for_each(|microphone| microphone.set_pace(pace));
            });
        };
        set(Pace::Quick);
        on_cleanup(move || set(Pace::Smooth));
    }

    async fn open_microphone(self, run: u32) -> Result<(), Trouble> {
        let mut microphone = Microphone::open(&self.choice.get_untracked()).await?;
        self.inner.write_value().settings = Some((microphone.sample_rate_hz(), microphone.settings()));
        self.devices.set(Devices::list().await);
        if self.inner.read_value().run != run {
            return Ok(());
        }
        let probe_key = match untrack(|| self.kind()) {
            Kind::Sonar if microphone.is_headset_rate() => return Err(Trouble::HeadsetRate),
            Kind::Sonar => Some(microphone.play_probe()?),
            _ => None,
        };
        let port = microphone.listen()?;
        microphone.on_interruption(move || {
            spawn_local(async move {
                self.stop(Some("Stopped, because the microphone was unplugged, muted or taken by another app."))
            });
        });
        let source = Source::Microphone {
            port: Js(port.clone()),
            sample_rate_hz: microphone.sample_rate_hz(),
            probe_key,
            is_drawn: true,
        };
        microphone.set_pace(self.inner.read_value().pace);
        self.inner.write_value().microphone = Some(microphone);
        self.send_with(&Request::Source { run, source: Some(source) }, js_sys::Array::of1(&port));
        self.status.set(if probe_key.is_some() { Status::Checking } else { Status::Listening });
        Ok(())
    }

    /// Changes the input, and carries on if it was running.
    pub fn choose(self, input: Input) {
        self.input.set(input);
        if untrack(|| self.is_running()) { self.start() } else { self.stop(None) }
    }

    /// Listens to a recording, or loads a model file.
    pub fn open(self, file: File) {
        if file.name().to_lowercase().ends_with(".safetensors") {
            return self.load_model(file.name(), file.into());
        }
        self.input.set(Input::File(file.name()));
        self.inner.write_value().file = Some(file);
        self.start();
    }

    /// Shows the open file again, from a little before this time.
    pub fn replay(self, secs: f64) {
        match self.status.get_untracked() {
            Status::Listening | Status::Ended | Status::Searching(_) => {
                self.send(&Request::Replay((secs - 2.0).max(0.0)))
            }
            _ => self.start(),
        }
    }

    /// An open file is searched again, since its log depends on this.
    pub fn set_sensitivity(self, sensitivity: f32) {
        self.sensitivity.set(sensitivity);
        self.send(&Request::Sensitivity(sensitivity));
        if matches!(*self.input.read_untracked(), Input::File(_)) && self.stream.read_untracked().is_some() {
            self.start();
        }
    }

    pub fn wish_gpu(self, wish: GpuWish) {
        self.gpu_wish.set(Some(wish));
        self.send(&Request::Gpu(wish));
    }
}
