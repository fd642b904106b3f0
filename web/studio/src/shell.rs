//! Which study is open, and which of its pages.

use handwave_ui::{Ledger, Library, NoticeBoard, Notices, Page, Shelf, Trainer, browser::on_drop};
use leptos::prelude::*;

use crate::{
    label::{Desk, LabelPage},
    pictures::Pictures,
    study::{self, StudyPage},
    train::{TrainPage, import_models},
    transfer::{Transfer, dropped_files},
    write::WritePage,
};

#[component]
pub fn Shell() -> impl IntoView {
    let (notices, page) = (Notices::default(), Page::shown());
    let ledger = Ledger::open(study::seat(notices), notices);
    ledger.keep_in_sync(true);
    let (library, shelf, pictures) = (Library::new(ledger), Shelf::new(notices), Pictures::new(ledger));
    let desk = Desk::new(library, pictures, page);
    let transfer = Transfer::new(library, desk);
    study::honour_withdrawals(ledger, shelf);
    provide_context(notices);
    provide_context(library);
    provide_context(shelf);
    provide_context(Trainer::new(notices));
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
        <NoticeBoard />
    }
}
