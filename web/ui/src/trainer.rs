//! Long work on models, in a worker of its own that Cancel ends.

use futures::future::{AbortHandle, abortable};
use handwave_recipe::Progress;
use handwave_wire::{
    jobs::{Done, ReportFile, Request},
    now_ms,
};
use leptos::prelude::*;

use crate::{Failure, Jobs, Notices, memory::Span};

/// What is being worked on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    pub title: String,
    /// The share that was done at each report, with each network's loss.
    pub history: Vec<(f32, Vec<f32>)>,
    pub secs_left: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Trainer {
    pub work: RwSignal<Option<Work>>,
    pub on_gpu: RwSignal<bool>,
    pub report: RwSignal<Option<ReportFile>, LocalStorage>,
    abort: StoredValue<Option<AbortHandle>>,
    /// Under which the tab remembers that work is under way.
    key: &'static str,
    notices: Notices,
}

impl Trainer {
    /// Each trainer of a page has a `key` of its own.
    pub fn new(key: &'static str, notices: Notices) -> Self {
        let work = RwSignal::<Option<Work>>::default();
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if work.read_untracked().is_some() {
                event.prevent_default();
            }
        });
        if let Some(title) = Span::Tab.get::<String>(key) {
            notices.problem(format!("The reload stopped this, so please start it again: {title}."));
            Span::Tab.remove(key);
        }
        let (on_gpu, report, abort) = (RwSignal::new(false), RwSignal::new_local(None), StoredValue::new(None));
        Self { work, on_gpu, report, abort, key, notices }
    }

    fn set_work(self, title: Option<String>) {
        match &title {
            Some(title) => Span::Tab.set(self.key, title),
            None => Span::Tab.remove(self.key),
        }
        self.work.set(title.map(|title| Work { title, ..Work::default() }));
    }

    /// Forgets that a reload stopped work under this key, for a page that starts that work again by itself.
    pub fn forget_interruption(key: &str) {
        Span::Tab.remove(key);
    }

    /// Runs a task that uses [`Self::call`], in place of any other.
    pub fn start(self, failing: &'static str, task: impl Future<Output = Result<(), Failure>> + 'static) {
        self.cancel();
        let (task, abort) = abortable(task);
        self.abort.set_value(Some(abort));
        self.set_work(Some("Reading the clips".into()));
        self.notices.attempt(failing, async move { task.await.inspect(|_| self.set_work(None)).unwrap_or(Ok(())) });
    }

    /// Dropping the task drops its worker, whatever that is doing.
    pub fn cancel(self) {
        self.abort.write_value().take().inspect(AbortHandle::abort);
        self.set_work(None);
    }

    pub async fn call(self, title: String, request: Request) -> Result<Done, String> {
        self.set_work(Some(title));
        // Timed from the first report, since reading the clips says nothing about the pace.
        let first = std::cell::OnceCell::new();
        let on_progress = move |Progress { done, losses }: Progress| {
            let &(first_ms, first_done) = first.get_or_init(|| (now_ms(), done));
            if let Some(work) = self.work.write().as_mut() {
                work.history.push((done, losses));
                work.secs_left = (done > first_done)
                    .then(|| (now_ms() - first_ms) / 1000.0 * f64::from((1.0 - done) / (done - first_done)));
            }
        };
        Jobs::new(self.on_gpu.get_untracked()).call(request, on_progress).await
    }
}
