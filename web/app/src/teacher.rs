//! Teaching new gestures, or calibrating a model, from prompted takes.

use std::ops::Range;

use futures::{
    FutureExt,
    future::{LocalBoxFuture, try_join_all},
};
use handwave_recipe::is_idle;
use handwave_study::{Coach, Id, Label};
use handwave_wire::{
    Js,
    jobs::{Done, Labelled, Request},
    live::Stage,
};
use leptos::prelude::*;

use handwave_ui::{Failure, Kept, Library, Shelf, Trainer};

use crate::live::{Live, Status};

pub const TAKES: usize = 3;
pub const GESTURES: std::ops::RangeInclusive<usize> = 2..=10;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Teach,
    Calibrate,
}

#[derive(Clone, Copy)]
pub struct Teacher {
    pub names: RwSignal<Vec<String>>,
    /// While takes are being asked for.
    pub coach: RwSignal<Option<(Aim, Coach)>>,
    /// The accuracy before calibration and after it.
    pub calibrated: RwSignal<Option<Vec<(String, f32)>>>,
    takes: StoredValue<Vec<LocalBoxFuture<'static, Result<Labelled, String>>>, LocalStorage>,
    live: Live,
    library: Library,
    shelf: Shelf,
    trainer: Trainer,
}

impl Teacher {
    pub fn new(live: Live, library: Library, shelf: Shelf, trainer: Trainer) -> Self {
        let (names, takes) = (RwSignal::new(vec![String::new(); 3]), StoredValue::new_local(Vec::new()));
        let teacher = Self {
            names,
            coach: RwSignal::default(),
            calibrated: RwSignal::default(),
            takes,
            live,
            library,
            shelf,
            trainer,
        };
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
    }

    /// What is asked for and whether it is due, for as long as the calling page is shown. Nobody would see it on another.
    pub fn prompt(self) -> Memo<Option<(String, bool)>> {
        on_cleanup(move || self.coach.set(None));
        Memo::new(move |_| {
            let (_, coach) = self.coach.get()?;
            Some((
                coach.prompt()?.label.clone(),
                self.live.status.get() == Status::Listening && coach.is_ready(self.live.clock.get()),
            ))
        })
    }

    pub fn redo(self) {
        self.takes.write_value().pop();
        self.coach.write().iter_mut().for_each(|(_, coach)| coach.redo(self.live.clock.get_untracked()));
    }

    fn step(self, next: impl FnOnce(&mut Coach) -> Option<(String, Range<f64>)>) {
        let Some((aim, mut coach)) =
            self.coach.get_untracked().filter(|_| self.live.status.get_untracked() == Status::Listening)
        else {
            return;
        };
        if let Some((label, secs)) = next(&mut coach) {
            self.takes.write_value().push(self.live.keep(secs, label).boxed_local());
        }
        let finished = coach.prompt().is_none();
        self.coach.set((!finished).then_some((aim, coach)));
        if finished {
            self.trainer.start("The takes are among your clips, but no model was made", self.finish(aim));
        }
    }

    async fn finish(self, aim: Aim) -> Result<(), Failure> {
        let takes = std::mem::take(&mut *self.takes.write_value());
        let clips = try_join_all(takes).await?;
        let ids = self.library.add(clips.clone()).await?;
        let (name, model) = match aim {
            Aim::Teach => {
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
        let clip = self.live.keep(Live::with_margin(secs), label);
        self.live.motion.set(None);
        self.library.attempt("The example was not added", async move {
            let (clips, name) = (vec![clip.await?], self.live.model_name.get_untracked());
            let ids: Vec<Id> = self.library.add(clips.clone()).await?;
            let Done::Model(model) = self.library.job(Request::Extend { model: self.present()?, clips }).await? else {
                unreachable!()
            };
            let (clips, seat, tainted) =
                self.shelf.find(&name).map(|it| (it.clips, it.seat, it.tainted)).unwrap_or_default();
            self.shelf.replace(Kept { name: name.clone(), model, clips: [clips, ids].concat(), seat, tainted }).await?;
            self.live.load_kept(self.shelf, &name);
            Ok(())
        });
    }
}
