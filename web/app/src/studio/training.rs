//! The Train page's long jobs, which start again by themselves after a reload.

use handwave_study::{Basis, Id};
use handwave_ui::{Failure, Library, Shelf, Trainer, memory::Span};
use handwave_wire::jobs::{Done, Request};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct TrainingJob {
    /// Whether it only tests the recipes, and keeps no model.
    pub evaluates: bool,
    /// Those that are still to do.
    pub recipes: Vec<String>,
    pub clips: Vec<Id>,
    pub basis: Basis,
}

/// Has the tab remember a job until this is dropped, which a reload does not do.
struct Remembered(String);

impl Drop for Remembered {
    fn drop(&mut self) {
        Span::Tab.remove(&self.0);
    }
}

/// The studio's trainer. It takes up the job that a reload stopped, once the study is open.
pub fn trainer(library: Library, shelf: Shelf) -> Trainer {
    const KEY: &str = "handwave-training-work-1";
    let ledger = library.ledger;
    let mut stopped: Option<TrainingJob> = Span::Tab.get(&ledger.key("training"));
    if stopped.is_some() {
        Trainer::forget_interruption(KEY);
    }
    let trainer = Trainer::new(KEY, ledger.notices);
    Effect::new(move || {
        if let Some(job) = stopped.take_if(|_| ledger.loaded.get()) {
            ledger.notices.news("The reload stopped your training, so it has started again.".into());
            untrack(|| job.start(library, trainer, shelf));
        }
    });
    trainer
}

impl TrainingJob {
    pub fn start(self, library: Library, trainer: Trainer, shelf: Shelf) {
        let failing = if self.evaluates { "Nothing was evaluated" } else { "No model was made" };
        trainer.start(failing, self.run(library, trainer, shelf));
    }

    async fn run(mut self, library: Library, trainer: Trainer, shelf: Shelf) -> Result<(), Failure> {
        let ledger = library.ledger;
        let memory = Remembered(ledger.key("training"));
        Span::Tab.set(&memory.0, &self);
        let labels = format!("The labels are {}.", ledger.study.read_untracked().describe(self.basis));
        let clips = library.labelled(&self.clips, self.basis).await?;
        if self.evaluates {
            let request = Request::Evaluate { recipes: self.recipes, clips, labels };
            let Done::Report(report) = trainer.call("Training and testing".into(), request).await? else {
                unreachable!()
            };
            trainer.report.set(Some(report));
            return Ok(());
        }
        while !self.recipes.is_empty() {
            Span::Tab.set(&memory.0, &self);
            let recipe = self.recipes.remove(0);
            let request = Request::Train { recipe: recipe.clone(), clips: clips.clone(), labels: labels.clone() };
            let Done::Model(model) = trainer.call(format!("Training {recipe}"), request).await? else { unreachable!() };
            shelf.add(&recipe, model, self.clips.clone(), ledger.is_shared().then_some(ledger.author)).await?;
        }
        Ok(())
    }
}
