//! The page's end of the jobs worker.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use futures::channel::oneshot;
use handwave_wire::{
    Worker,
    jobs::{self, Reply, Request},
};

/// Starts its worker when it is first needed, and again after a crash.
#[derive(Default)]
pub struct Jobs {
    worker: RefCell<Option<Worker<Request>>>,
    waiting: Rc<RefCell<VecDeque<oneshot::Sender<Reply>>>>,
    crashed: Rc<Cell<bool>>,
}

impl Jobs {
    pub async fn call(&self, request: Request) -> Reply {
        if self.crashed.take() {
            self.worker.take();
        }
        let (sender, reply) = oneshot::channel();
        self.waiting.borrow_mut().push_back(sender);
        self.worker.borrow_mut().get_or_insert_with(|| self.start()).send(&request);
        reply.await.unwrap_or_else(|_| Err("the work was cancelled".into()))
    }

    fn start(&self) -> Worker<Request> {
        let (waiting, crashed) = (self.waiting.clone(), self.crashed.clone());
        Worker::start(jobs::WORKER, move |reply| match reply {
            Ok(reply) => drop(waiting.borrow_mut().pop_front().map(|sender| sender.send(reply))),
            Err(cause) => {
                crashed.set(true);
                waiting
                    .take()
                    .into_iter()
                    .for_each(|sender| drop(sender.send(Err(format!("the worker stopped: {cause}")))));
            }
        })
    }
}
