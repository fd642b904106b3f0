//! The page's end of a worker that does jobs.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use futures::channel::oneshot;
use handwave_recipe::Progress;
use handwave_wire::{
    Worker, gpu,
    jobs::{self, Done, Reply, Request},
};

struct Waiting {
    result: oneshot::Sender<Result<Done, String>>,
    on_progress: Rc<dyn Fn(Progress)>,
}

enum Running {
    Cpu(Worker<Request>),
    Gpu(Worker<gpu::Request>),
}

/// Starts its worker when it is first needed, and again after a crash.
#[derive(Default)]
pub struct Jobs {
    on_gpu: bool,
    worker: RefCell<Option<Running>>,
    waiting: Rc<RefCell<VecDeque<Waiting>>>,
    crashed: Rc<Cell<bool>>,
}

impl Jobs {
    pub fn new(on_gpu: bool) -> Self {
        Self { on_gpu, ..Self::default() }
    }

    pub async fn call(&self, request: Request, on_progress: impl Fn(Progress) + 'static) -> Result<Done, String> {
        if self.crashed.take() {
            self.worker.take();
        }
        let (sender, result) = oneshot::channel();
        self.waiting.borrow_mut().push_back(Waiting { result: sender, on_progress: Rc::new(on_progress) });
        match self.worker.borrow_mut().get_or_insert_with(|| self.start()) {
            Running::Cpu(worker) => worker.send(&request),
            Running::Gpu(worker) => worker.send(&gpu::Request::Job(request)),
        }
        result.await.expect("a job is only forgotten with its result")
    }

    fn start(&self) -> Running {
        let (waiting, crashed) = (self.waiting.clone(), self.crashed.clone());
        let on_reply = move |reply| match reply {
            Ok(Reply::Progress(progress)) => {
                let on_progress = waiting.borrow().front().map(|job| job.on_progress.clone());
                on_progress.inspect(|on_progress| on_progress(progress));
            }
            Ok(Reply::Done(done)) => {
                drop(waiting.borrow_mut().pop_front().map(|job| job.result.send(done.map(|done| *done))))
            }
            Err(cause) => {
                crashed.set(true);
                waiting.take().into_iter().for_each(|job| {
                    drop(
                        job.result
                            .send(Err(format!("the worker stopped ({cause}); if that happens again, reload the page"))),
                    )
                });
            }
        };
        if self.on_gpu {
            Running::Gpu(Worker::start(gpu::WORKER, on_reply))
        } else {
            Running::Cpu(Worker::start(jobs::WORKER, on_reply))
        }
    }
}
