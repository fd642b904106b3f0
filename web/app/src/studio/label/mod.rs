//! The Label page.

mod actions;
mod annotators;
mod assistant;
mod classes;
mod desk;
mod detail;
mod editor;
mod export;
mod filters;
mod grid;
mod keys;
mod map;
mod palette;
mod recordings;
mod review;

pub use annotators::{RulesFields, welcome_annotator};
pub use desk::Desk;
pub use export::ExportDialog;
pub use filters::short;
use handwave_study::access::Role;
use handwave_ui::{
    SaveState,
    browser::count,
    widgets::{DangerButton, FileButton},
};
use leptos::prelude::*;

use self::desk::Tab;
use crate::studio::{
    study::{ended, no_longer_open},
    transfer::{SampleButton, Transfer, with_paths},
};

#[component]
pub fn LabelPage() -> impl IntoView {
    let (desk, transfer): (Desk, Transfer) = (expect_context(), expect_context());
    let (ledger, exporting, helping) = (desk.ledger, RwSignal::new(false), RwSignal::new(false));
    keys::listen(desk, helping);
    let is_empty = Memo::new(move |_| ledger.study.read().all_tapes().len() == 0);
    let ended = ended(ledger);
    let is_editing = Memo::new(move |_| desk.editing.read().is_some());
    let tab = move |(tab, title): (Tab, &'static str)| {
        let is_open = move || (desk.tab.get() == tab).to_string();
        (tab != Tab::Review || ledger.role != Role::Annotator)
            .then(|| view! { <button aria-pressed=is_open on:click=move |_| desk.open(tab)>{title}</button> })
    };
    let can = move |redo: bool| {
        ledger.study.track();
        ledger.history.with_value(|history| if redo { history.to_redo() } else { history.to_undo() }.is_some())
    };
    let content = move || match desk.tab.get() {
        _ if ended.read().is_some() => no_longer_open(&ended.get().unwrap_or_default()),
        _ if is_editing.get() => editor::Editor().into_any(),
        _ if !ledger.loaded.get() => view! { <p class="empty quiet">"Opening the study…"</p> }.into_any(),
        Tab::Classes => classes::Classes().into_any(),
        Tab::Review if is_empty.get() => review::Review().into_any(),
        _ if is_empty.get() => Empty().into_any(),
        Tab::Queue => view! { <Queue reviewing=false /> }.into_any(),
        Tab::Map => map::Map().into_any(),
        Tab::Recordings => recordings::Recordings().into_any(),
        Tab::Review => view! { <Queue reviewing=true /> }.into_any(),
    };
    view! {
        <div class="label-page">
            <h1 class="unseen">"Label"</h1>
            <div class="bar">
                <div class="segments" role="group" aria-label="View">{Tab::ALL.map(tab)}</div>
                <span class="quiet" role="status">{transfer.busy}</span>
                {move || ledger.study.read().plan.as_ref().filter(|_| ledger.is_shared()).map(|plan| view! { <a class="quiet" href="#study">{plan.name.clone()}</a> })}
                <SaveState ledger />
                <div class="row tools">
                    <button disabled=move || !can(false) title="Ctrl+Z" on:click=move |_| desk.revert(false)>"Undo"</button>
                    <button disabled=move || !can(true) title="Ctrl+Shift+Z" on:click=move |_| desk.revert(true)>"Redo"</button>
                    {(ledger.role == Role::Owner).then(|| view! {
                        <FileButton multiple=true on_files=move |files| transfer.import(with_paths(files))>"Import files"</FileButton>
                        <FileButton folder=true on_files=move |files| transfer.import(with_paths(files))>"Import a folder"</FileButton>
                    })}
                    {(ledger.role != Role::Annotator).then(|| view! { <button disabled=is_empty on:click=move |_| exporting.set(true)>"Export"</button> })}
                    <button aria-label="Keys" title="?" on:click=move |_| helping.set(true)>"?"</button>
                </div>
            </div>
            {move || ledger.unsaved.get().map(|cause| view! { <NotSaved cause /> })}
            <annotators::WhoContinues />
            {content}
            {desk.player.view()}
        </div>
        <ExportDialog open=exporting />
        <crate::studio::write::StoredDialog shown=desk.viewing library=desk.library />
        <keys::Help open=helping />
    }
}

#[component]
fn NotSaved(cause: String) -> impl IntoView {
    let (desk, transfer): (Desk, Transfer) = (expect_context(), expect_context());
    let ledger = desk.ledger;
    let chosen = Memo::new(move |_| {
        let study = ledger.study.read();
        desk.to_erase
            .get()
            .into_iter()
            .filter(|&hash| study.tape(hash).is_some_and(|it| it.is_present()))
            .collect::<Vec<_>>()
    });
    let doomed = Memo::new(move |_| chosen.read().len() + ledger.study.read().bin().count());
    let warning = Signal::derive(move || {
        format!(
            "{} that you deleted will be erased with their labels. That cannot be undone.",
            count(doomed.get(), "recording")
        )
    });
    let advice = if ledger.is_shared() {
        "Free some of this device's disk."
    } else {
        "Export the study. Then make room: delete clips or recordings and erase them here, or free some of this device's disk."
    };
    view! {
        <div class="warning row spread" role="alert">
            {format!("Your last change was not saved: {cause}. Everything before it is safe. {advice}")}
            <Show when=move || !ledger.is_shared()>
                <div class="row">
                    <button on:click=move |_| transfer.export(export::ARCHIVE)>"Export the study"</button>
                    <Show when=move || { doomed.get() > 0 }>
                        <DangerButton text="Erase what I deleted" warning sure="Erase it for good" on_sure=move || transfer.erase(chosen.get_untracked()) />
                    </Show>
                </div>
            </Show>
        </div>
    }
}

#[component]
fn Queue(reviewing: bool) -> impl IntoView {
    view! {
        <div class="desk">
            <div class="queue">{reviewing.then(review::Review)}<filters::Filters /><grid::Grid /></div>
            <aside><detail::Detail />{reviewing.then(detail::About)}<palette::Palette />{(!reviewing).then(detail::About)}</aside>
        </div>
    }
}

#[component]
fn Empty() -> impl IntoView {
    let is_shared = expect_context::<Desk>().ledger.is_shared();
    view! {
        <div class="empty">
            <h2>"No clips yet"</h2>
            {if is_shared {
                view! { <p>"Takes appear here as participants send them."</p> }.into_any()
            } else {
                view! {
                    <p>"Drop recordings, folders or ZIPs here, with their label files if they have any. Or keep a gesture on the Live page."</p>
                    <div class="row"><a class="button primary" href="#live">"Go to Live"</a><SampleButton /></div>
                }.into_any()
            }}
        </div>
    }
}
