//! Runs the model on the CPU, or on WebGPU while that works and keeps up.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{self, UnboundedReceiver, UnboundedSender},
};
use gloo::timers::future::TimeoutFuture;
use handwave_recipe::{Header, Prediction, Summary, USUAL_SENSITIVITY};
use handwave_recognize::{Device, Model, Runner};
use handwave_signal::listen::Segment;
use handwave_wire::{
    Js, Worker, gpu,
    live::{Answer, Compute, GpuState, GpuWish, News, Reply, Stage},
    now_ms, reply,
};
use wasm_bindgen_futures::spawn_local;

/// Answers are wanted ten times a second, so a GPU that usually takes longer than this does not keep up.
const KEEPS_UP_MS: f32 = 50.0;
/// Loading includes a download and compiling shaders.
const LOAD_PATIENCE_MS: u32 = 180_000;
/// A lost device may simply never answer. It is given this long, and 20 times what it usually takes.
const RUN_PATIENCE_MS: u32 = 2000;

struct Question {
    run: u32,
    stage: Stage,
    segment: Segment,
}

struct Gpu {
    worker: Worker<gpu::Request>,
    replies: UnboundedReceiver<gpu::Reply>,
}

impl Gpu {
    fn start() -> Self {
        let (sender, replies) = mpsc::unbounded();
        Self { worker: Worker::start(gpu::WORKER, move |reply| drop(sender.unbounded_send(reply.flatten()))), replies }
    }

    async fn call(&mut self, request: gpu::Request, patience_ms: u32) -> gpu::Reply {
        self.worker.send(&request);
        futures::select_biased! {
            reply = self.replies.next() => reply.expect("the worker holds the sender"),
            () = TimeoutFuture::new(patience_ms).fuse() => Err("it stopped answering".into()),
        }
    }

    /// A prediction, and how many milliseconds it took.
    async fn run(&mut self, inputs: &[Vec<f32>], patience_ms: u32) -> Result<(Prediction, f32), String> {
        let (started_ms, inputs) = (now_ms(), inputs.iter().map(|input| Js(input.as_slice().into())).collect());
        Ok((self.call(gpu::Request::Run(inputs), patience_ms).await?, (now_ms() - started_ms) as f32))
    }
}

pub struct Networks {
    pub sensitivity: Cell<f32>,
    /// The model on the CPU, and its file.
    model: RefCell<Option<(Rc<Runner>, Vec<u8>)>>,
    /// Here while it is ready and idle.
    gpu: Cell<Option<Gpu>>,
    wish: Cell<GpuWish>,
    /// Counts changes of model and wish, so that GPU work for an earlier one is dropped.
    epoch: Cell<u32>,
    compute: RefCell<Compute>,
    questions: UnboundedSender<Question>,
    waiting: Cell<usize>,
}

/// Follows a timing without jumping at every run.
fn smooth(mean_ms: &mut Option<f32>, ms: f32) -> f32 {
    *mean_ms.insert(mean_ms.map_or(ms, |mean| mean + 0.2 * (ms - mean)))
}

impl Networks {
    pub fn start() -> Rc<Self> {
        let (sender, mut questions) = mpsc::unbounded::<Question>();
        let networks = Rc::new(Self {
            sensitivity: Cell::new(USUAL_SENSITIVITY),
            model: RefCell::default(),
            gpu: Cell::default(),
            wish: Cell::new(GpuWish::Off),
            epoch: Cell::default(),
            compute: RefCell::default(),
            questions: sender,
            waiting: Cell::default(),
        });
        let this = networks.clone();
        spawn_local(async move {
            while let Some(question) = questions.next().await {
                // A glimpse is stale once anything newer waits.
                if question.stage != Stage::UnderWay || this.waiting.get() == 1 {
                    this.answer(question).await;
                }
                this.waiting.update(|waiting| waiting - 1);
            }
        });
        networks
    }

    fn runner(&self) -> Option<Rc<Runner>> {
        self.model.borrow().as_ref().map(|(runner, _)| runner.clone())
    }

    pub fn header(&self) -> Option<Header> {
        self.runner().map(|runner| runner.header().clone())
    }

    /// Keeps the model that it had if this one is damaged.
    pub fn load(self: &Rc<Self>, bytes: Vec<u8>) -> Result<Summary, String> {
        let runner = Rc::new(Model::from_bytes(&bytes).map_err(|error| error.to_string())?.on(&Device::flex()));
        if runner.header().kind() == handwave_signal::Kind::Handwriting {
            return Err("this model is for handwriting, which the Write page takes".into());
        }
        self.model.replace(Some((runner.clone(), bytes)));
        self.compute.take();
        self.wish(self.wish.get());
        Ok(runner.header().summary())
    }

    pub fn wish(self: &Rc<Self>, wish: GpuWish) {
        self.wish.set(wish);
        self.epoch.update(|epoch| epoch + 1);
        let (gpu, model) = (self.gpu.take(), self.model.borrow().clone());
        let Some((runner, bytes)) = model.filter(|_| wish != GpuWish::Off) else {
            return self.set_state(GpuState::Off);
        };
        self.set_state(GpuState::Loading);
        let (this, epoch) = (self.clone(), self.epoch.get());
        spawn_local(async move {
            let mut gpu = gpu.unwrap_or_else(Gpu::start);
            let trial = async {
                gpu.call(gpu::Request::Model(bytes), LOAD_PATIENCE_MS).await?;
                let mut least_ms = f32::MAX;
                for _ in 0..3 {
                    // The CPU runs too, so that both timings can be shown.
                    drop(this.on_cpu(&runner, runner.model().blank_inputs()).await);
                    least_ms = least_ms.min(gpu.run(&runner.model().blank_inputs(), LOAD_PATIENCE_MS).await?.1);
                }
                Ok(least_ms)
            };
            let timing = trial.await;
            this.judge(gpu, epoch, timing);
        });
    }

    /// Keeps the GPU for the next question, or gives it up.
    fn judge(&self, gpu: Gpu, epoch: u32, timing: Result<f32, String>) {
        if epoch != self.epoch.get() {
            return;
        }
        let mean_ms = timing.map(|ms| smooth(&mut self.compute.borrow_mut().gpu_ms, ms));
        self.set_state(match mean_ms {
            Err(cause) => GpuState::Failed(cause),
            Ok(mean_ms) if mean_ms > KEEPS_UP_MS && self.wish.get() == GpuWish::IfFast => GpuState::TooSlow,
            Ok(_) => {
                self.gpu.set(Some(gpu));
                GpuState::On
            }
        });
    }

    fn set_state(&self, state: GpuState) {
        self.compute.borrow_mut().gpu = state;
        reply(&Reply::Compute(self.compute.borrow().clone()));
    }

    /// The answers reach the page in the order of the questions.
    pub fn ask(&self, run: u32, stage: Stage, segment: Segment) {
        self.waiting.update(|waiting| waiting + 1);
        self.questions.unbounded_send(Question { run, stage, segment }).expect("the loop never ends");
    }

    /// Waits until every question is answered, and in any case lets other messages through.
    pub async fn caught_up(&self) {
        TimeoutFuture::new(0).await;
        while self.waiting.get() > 0 {
            TimeoutFuture::new(5).await;
        }
    }

    async fn answer(&self, Question { run, stage, segment }: Question) {
        let Some(runner) = self.runner() else { return };
        // A segment from before a change to another kind of model has no answer.
        let Ok(inputs) = runner.model().inputs(&segment.clip) else { return };
        let (prediction, on_gpu) = match self.on_gpu(&inputs).await {
            Some(prediction) => (Ok(prediction), true),
            None => (self.on_cpu(&runner, inputs).await, false),
        };
        if !self.runner().is_some_and(|present| Rc::ptr_eq(&present, &runner)) {
            return;
        }
        let answer = |prediction: Prediction| {
            let detection = prediction
                .detection(runner.header(), self.sensitivity.get(), segment.secs.clone())
                .filter(|_| stage != Stage::UnderWay);
            News::Answer(Answer { stage, secs: segment.secs, prediction, detection, on_gpu })
        };
        reply(&Reply::Source { run, news: prediction.map_or_else(News::Failed, answer) });
    }

    async fn on_gpu(&self, inputs: &[Vec<f32>]) -> Option<Prediction> {
        let (mut gpu, epoch) = (self.gpu.take()?, self.epoch.get());
        let usual_ms = self.compute.borrow().gpu_ms.unwrap_or_default();
        let result = gpu.run(inputs, RUN_PATIENCE_MS + (20.0 * usual_ms) as u32).await;
        self.judge(gpu, epoch, result.as_ref().map(|(_, ms)| *ms).map_err(String::clone));
        Some(result.ok()?.0)
    }

    async fn on_cpu(&self, runner: &Runner, inputs: Vec<Vec<f32>>) -> Result<Prediction, String> {
        let started_ms = now_ms();
        let prediction = runner.run(inputs).await.map_err(|error| error.to_string());
        smooth(&mut self.compute.borrow_mut().cpu_ms, (now_ms() - started_ms) as f32);
        reply(&Reply::Compute(self.compute.borrow().clone()));
        prediction
    }
}
