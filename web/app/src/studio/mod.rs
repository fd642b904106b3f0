//! The pages that work on a study: Write, Label, Train and Study.

mod label;
mod pictures;
mod study;
mod train;
mod training;
mod transfer;
mod write;

use handwave_ui::{Ledger, Library, LinkWatch, Notices, Shelf, browser::on_drop};
use leptos::prelude::*;

use self::{
    label::{Desk, LabelPage},
    pictures::Pictures,
    study::StudyPage,
    train::{TrainPage, import_models},
    transfer::{Transfer, dropped_files},
    write::WritePage,
};
use crate::pages::Page;

/// Mounted when one of its pages is first opened, since it starts a worker and may talk to a server. It then stays,
/// so that a visit to another page loses nothing.
#[component]
pub fn Studio(page: Memo<Page>) -> impl IntoView {
    let (notices, shelf, local): (Notices, Shelf, Library) = (expect_context(), expect_context(), expect_context());
    let library = study::seat(notices).map_or(local, |remote| Library::new(Ledger::open(Some(remote), notices)));
    let ledger = library.ledger;
    ledger.keep_in_sync(true, expect_context::<LinkWatch>());
    let pictures = Pictures::new(ledger);
    let desk = Desk::new(library, pictures, page);
    let transfer = Transfer::new(library, desk);
    provide_context(library);
    // Its own, so that teaching a gesture does not cancel a long training run.
    let trainer = training::trainer(library, shelf);
    provide_context(trainer);
    Effect::new(move |before: Option<()>| {
        ledger.erased.track();
        if before.is_some() {
            trainer.report.set(None);
            if trainer.work.read_untracked().is_some() {
                trainer.cancel();
                notices.problem("Training has stopped, since some of the study's takes have been erased.".into());
            }
        }
    });
    provide_context(pictures);
    provide_context(desk);
    provide_context(transfer);

    let dragging = on_drop(
        move || page.get_untracked().is_studio(),
        move |dropped| {
            let files = dropped_files(&dropped);
            notices.attempt("What was dropped could not be read", async move {
                let (models, files): (Vec<_>, _) =
                    files.await?.into_iter().partition(|(path, _)| path.ends_with(".safetensors"));
                import_models(library, shelf, models.into_iter().map(|(_, file)| file).collect());
                transfer.import(files);
                Ok(())
            });
        },
    );
    window_event_listener(leptos::ev::beforeunload, move |event| {
        if ledger.saving.get_untracked() > 0 {
            event.prevent_default();
        }
    });
    view! {
        <div class="studio" class:dragging=dragging>
            {move || match page.get() {
                Page::Write => WritePage().into_any(),
                Page::Label => LabelPage().into_any(),
                Page::Train => TrainPage().into_any(),
                Page::Study => StudyPage().into_any(),
                _ => ().into_any(),
            }}
        </div>
    }
}
