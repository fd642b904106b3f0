//! Teaching new gestures, or calibrating a model, from prompted takes.

use std::{ops::Range, rc::Rc};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared, join_all, ready},
    lock::Mutex,
};
use handwave_recipe::is_idle;
use handwave_signal::Kind;
use handwave_study::{Basis, Coach, Id, Label};
use handwave_ui::{Failure, Kept, Library, Shelf, Trainer, memory::Span};
use handwave_wire::{
    Js,
    jobs::{Done, Request},
    live::Stage,
};
use leptos::{prelude::*, task::spawn_local};
use serde::{Deserialize, Serialize};

use crate::live::{Live, Status};

pub const TAKES: usize = 3;
pub const GESTURES: std::ops::RangeInclusive<usize> = 2..=10;
const UNFINISHED: &str = "handwave-teaching-1";

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Teach,
    Calibrate,
    /// Teaching, as a lesson does it.
    Lesson,
}

/// A take that is among the clips.
#[derive(Clone, Serialize, Deserialize)]
struct Take {
    clip: Id,
    is_new: bool,
    label: String,
}

/// `None` for a take that could not be stored.
type Storing = Shared<LocalBoxFuture<'static, Option<Take>>>;

/// What a tab remembers of teaching, so that it goes on after a reload.
#[derive(Serialize, Deserialize)]
struct Unfinished {
    names: Vec<String>,
    kind: Kind,
    takes: Vec<Take>,
}

#[derive(Clone, Copy)]
pub struct Teacher {
    pub names: RwSignal<Vec<String>>,
    /// While takes are being asked for.
    pub coach: RwSignal<Option<(Aim, Coach)>>,
    /// The accuracy before calibration and after it.
    pub calibrated: RwSignal<Option<Vec<(String, f32)>>>,
    takes: StoredValue<Vec<Storing>, LocalStorage>,
    /// How many views show the prompts: on the Teach page, and in a lesson.
    viewers: StoredValue<[usize; 2]>,
    /// Corrections go one after another, each on top of the last.
    correcting: StoredValue<Rc<Mutex<()>>, LocalStorage>,
    live: Live,
    library: Library,
    shelf: Shelf,
    trainer: Trainer,
}

impl Teacher {
    pub fn new(live: Live, library: Library, shelf: Shelf, trainer: Trainer) -> Self {
        let teacher = Self {
            names: RwSignal::new(vec![String::new(); 3]),
            coach: RwSignal::default(),
            calibrated: RwSignal::default(),
            takes: StoredValue::new_local(Vec::new()),
            viewers: StoredValue::default(),
            correcting: StoredValue::new_local(Rc::default()),
            live,
            library,
            shelf,
            trainer,
        };
        Span::Tab.get(UNFINISHED).into_iter().for_each(|unfinished| teacher.resume(unfinished));
        Effect::new(move || {
            if let Some(secs) = live.motion.get() {
                teacher.step(|coach| Some((coach.on_motion(&secs)?, Live::with_margin(secs))));
            }
        });
        Effect::new(move || {
            let now_secs = live.clock.get();
            teacher.step(|coach| coach.on_time(now_secs));
        });
        Effect::new(move || {
            if let Some(answer) = live.answer.get().filter(|answer| answer.stage == Stage::UnderWay) {
                teacher.step(|coach| {
                    coach.waits_out(&answer.secs);
                    None
                });
            }
        });
        // A new stream has a new clock.
        Effect::new(move || {
            live.stream.track();
            teacher.coach.write().iter_mut().for_each(|(_, coach)| coach.rest(0.0));
        });
        teacher
    }

    fn resume(self, Unfinished { names, kind, mut takes }: Unfinished) {
        self.names.set(names);
        let Ok(labels) = untrack(|| self.labels()) else { return };
        if kind == Kind::Scratch {
            self.live.want_model("taps", |model| model.kind == kind);
        }
        // The last take is what sets the training off.
        takes.truncate(labels.len() * TAKES - 1);
        self.coach.set(Some((Aim::Teach, Coach::new(&labels, TAKES, is_idle).with_done(takes.len()))));
        self.takes.set_value(takes.into_iter().map(|take| ready(Some(take)).boxed_local().shared()).collect());
    }

    fn remember(self) {
        let takes = self.takes.read_value().iter().map_while(|take| take.clone().now_or_never()?).collect();
        match *self.coach.read_untracked() {
            Some((Aim::Teach, _)) => {
                let (names, kind) = untrack(|| (self.names.get(), self.live.kind()));
                Span::Tab.set(UNFINISHED, &Unfinished { names, kind, takes });
            }
            _ => Span::Tab.remove(UNFINISHED),
        }
    }

    /// The names as labels, or what is wrong with them. Empty boxes are passed over.
    pub fn labels(self) -> Result<Vec<String>, String> {
        let mut labels: Vec<String> = Vec::new();
        for name in self.names.get().into_iter().filter(|name| !name.trim().is_empty()) {
            let label = Label::try_from(name).map_err(|error| format!("Sorry, {error}."))?.as_str().to_owned();
            if labels.contains(&label) {
                return Err(format!("Two gestures are named “{label}”."));
            }
            labels.push(label);
        }
        if GESTURES.contains(&labels.len()) { Ok(labels) } else { Err("Name at least two gestures.".into()) }
    }

    pub fn begin(self, aim: Aim, labels: &[String]) {
        let mut coach = Coach::new(labels, TAKES, is_idle);
        if !untrack(|| self.live.is_running()) {
            self.live.start();
        }
        coach.rest(self.live.clock.get_untracked());
        self.takes.write_value().clear();
        self.calibrated.set(None);
        self.coach.set(Some((aim, coach)));
        self.remember();
    }

    /// The takes so far stay among the clips.
    pub fn cancel(self) {
        self.coach.set(None);
        self.remember();
    }

    /// What is asked for, and whether it is due. The prompts wait while the calling page is not shown.
    pub fn prompt(self, in_lesson: bool) -> Memo<Option<(String, bool)>> {
        self.viewers.write_value()[usize::from(in_lesson)] += 1;
        self.coach.write().iter_mut().for_each(|(_, coach)| coach.rest(self.live.clock.get_untracked()));
        on_cleanup(move || {
            self.viewers.write_value()[usize::from(in_lesson)] -= 1;
            if in_lesson && matches!(*self.coach.read_untracked(), Some((Aim::Lesson, _))) {
                self.cancel();
            }
        });
        Memo::new(move |_| {
            let (_, coach) = self.coach.get().filter(|(aim, _)| (*aim == Aim::Lesson) == in_lesson)?;
            Some((
                coach.prompt()?.label.clone(),
                self.live.status.get() == Status::Listening && coach.is_ready(self.live.clock.get()),
            ))
        })
    }

    pub fn redo(self) {
        let last = self.takes.write_value().pop();
        self.coach.write().iter_mut().for_each(|(_, coach)| coach.redo(self.live.clock.get_untracked()));
        self.remember();
        spawn_local(async move {
            if let Some(last) = last
                && let Some(Take { clip, is_new: true, .. }) = last.await
            {
                self.library.ledger.edit(move |draft| _ = draft.delete(&[clip]));
            }
        });
    }

    fn step(self, next: impl FnOnce(&mut Coach) -> Option<(String, Range<f64>)>) {
        let is_asking = |(aim, _): &(Aim, Coach)| {
            self.live.status.get_untracked() == Status::Listening
                && self.viewers.get_value()[usize::from(*aim == Aim::Lesson)] > 0
        };
        let Some((aim, mut coach)) = self.coach.get_untracked().filter(is_asking) else { return };
        if let Some((label, secs)) = next(&mut coach) {
            self.store(label, secs);
        }
        let finished = coach.prompt().is_none();
        self.coach.set((!finished).then_some((aim, coach)));
        if finished {
            self.trainer.start("No model was made", self.finish(aim));
        }
    }

    /// Each take goes among the clips at once. If one cannot, no more are asked for.
    fn store(self, label: String, secs: Range<f64>) {
        let heard = self.live.keep(secs, label.clone());
        let storing = async move {
            let stored = async { self.library.add(heard.await?).await }.await;
            let (clip, is_new) = stored
                .inspect_err(|cause| {
                    self.cancel();
                    self.library
                        .ledger
                        .notices
                        .problem(format!("That take was not kept, so teaching has stopped: {cause}."));
                })
                .ok()?;
            Some(Take { clip, is_new, label })
        };
        let storing = storing.boxed_local().shared();
        self.takes.write_value().push(storing.clone());
        spawn_local(storing.map(move |_| self.remember()));
    }

    async fn finish(self, aim: Aim) -> Result<(), Failure> {
        let takes = std::mem::take(&mut *self.takes.write_value());
        let takes: Option<Vec<Take>> = join_all(takes).await.into_iter().collect();
        self.remember();
        let (mut ids, mut clips) = (Vec::new(), Vec::new());
        for Take { clip: id, label, .. } in takes.ok_or("a take is missing")? {
            // Unless it has been deleted meanwhile.
            if self.library.ledger.study.read_untracked().clip(id).is_some_and(|clip| clip.is_present()) {
                for mut clip in self.library.labelled(&[id], Basis::Settled).await? {
                    clip.label.clone_from(&label);
                    clips.push(clip);
                }
                ids.push(id);
            }
        }
        let (name, model) = match aim {
            Aim::Teach | Aim::Lesson => {
                let Done::Model(model) =
                    self.library.job(Request::Train { recipe: "teach".into(), clips, labels: String::new() }).await?
                else {
                    unreachable!()
                };
                (model.summary.labels.join(", "), model)
            }
            Aim::Calibrate => {
                let request = Request::Calibrate { model: self.present()?, clips };
                let Done::Calibrated(model, report) = self.trainer.call("Calibrating".into(), request).await? else {
                    unreachable!()
                };
                self.calibrated.set(Some(report.accuracies.clone()));
                self.trainer.report.set(Some(report));
                (format!("{}, calibrated", self.live.model_name.get_untracked()), model)
            }
        };
        self.live.load_kept(self.shelf, &self.shelf.add(&name, model, ids, None).await?);
        self.live.log.set(Vec::new());
        self.live.shown.set(None);
        Ok(())
    }

    fn present(self) -> Result<Js<web_sys::Blob>, &'static str> {
        self.live.inner.read_value().model_file.clone().map(Js).ok_or("no model is loaded")
    }

    /// Makes the latest motion an example of this label in the model that is listening.
    pub fn correct(self, label: String) {
        let Some(secs) = self.live.recent() else { return };
        let (clip, name) = (self.live.keep(Live::with_margin(secs), label), self.live.model_name.get_untracked());
        self.live.motion.set(None);
        self.library.attempt("The example was not added", async move {
            let clip = clip.await?;
            let (id, _) = self.library.add(clip.clone()).await?;
            let correcting = self.correcting.get_value();
            let _turn = correcting.lock().await;
            loop {
                self.shelf.read().await?;
                let before = self.shelf.find(&name);
                let model = before.as_ref().map_or_else(|| self.present(), |kept| Ok(kept.model.file.clone()))?;
                let Done::Model(model) = self.library.job(Request::Extend { model, clips: vec![clip.clone()] }).await?
                else {
                    unreachable!()
                };
                self.shelf.read().await?;
                // Otherwise another tab has corrected it meanwhile.
                if self.shelf.find(&name).map(|kept| kept.clips) == before.as_ref().map(|kept| kept.clips.clone()) {
                    let (mut clips, seat, tainted) =
                        before.map(|it| (it.clips, it.seat, it.tainted)).unwrap_or_default();
                    clips.push(id);
                    self.shelf.replace(Kept { name: name.clone(), model, clips, seat, tainted }).await?;
                    self.live.load_kept(self.shelf, &name);
                    return Ok(());
                }
            }
        });
    }
}
