//! The Write page.

mod charts;
mod demo;
mod files;
mod path;
mod tasks;
mod words;

pub use files::StoredDialog;
use handwave_formats::{facts::kind_of, handwriting};
use handwave_motion::Raw;
use handwave_signal::Kind;
use handwave_study::{Basis, Id};
use handwave_ui::{Failure, Ledger, Library, Notices, WritingPad, browser::blob_of, widgets::FileButton};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Request},
};
use leptos::prelude::*;
use web_sys::{Blob, File};

use crate::pages::Page;

const PARTS: [(&str, &str); 4] = [("", "Forge it"), ("words", "Words"), ("writers", "Writers"), ("files", "Files")];

#[component]
pub fn WritePage() -> impl IntoView {
    let part = Page::part();
    let link = move |(name, title): (&'static str, &'static str)| {
        view! { <a class="button" href=format!("#write/{name}") aria-current=move || (*part.read() == name).then_some("true")>{title}</a> }
    };
    view! {
        <div class="heading">
            <div><h1>"Write"</h1><p class="quiet">"Handwriting on a screen or in the air. It can identify you, so use no real password or signature."</p></div>
            <div class="segments">{PARTS.map(link)}</div>
        </div>
        {move || match part.get().as_str() {
            "words" => words::Words().into_any(),
            "writers" => tasks::Writers().into_any(),
            "files" => files::Files().into_any(),
            _ => demo::Demo().into_any(),
        }}
    }
}

async fn read(library: Library, file: &Blob) -> Result<Raw, Failure> {
    let Done::Handwriting { columns, values } = library.job(Request::ReadHandwriting(Js(file.clone()))).await? else {
        unreachable!()
    };
    Ok(Raw::new(columns, values.unpack())?)
}

fn excerpt_of(raw: &Raw) -> Result<Excerpt, Failure> {
    let (recording, bytes) = handwriting::keep(raw)?;
    Ok(Excerpt { audio: Js(blob_of(&bytes)), span: 0..recording.frames, recording })
}

/// The study's labelled handwriting.
fn labelled(ledger: Ledger) -> Memo<Vec<Id>> {
    Memo::new(move |_| {
        let study = ledger.study.read();
        let clips = study.clips().filter(|clip| kind_of(study.recording_of(clip)) == Kind::Handwriting);
        clips.filter(|clip| !study.label_by(Basis::Settled, clip).is_empty()).map(|clip| clip.id).collect()
    })
}

/// The screen, the air, or files. Only what is usable is handed on.
#[component]
fn Input(on_take: impl Fn(Raw) + Copy + Send + Sync + 'static) -> impl IntoView {
    let (in_air, notices): (_, Notices) = (RwSignal::new(false), expect_context());
    let library: Library = expect_context();
    let source = move |air: bool, title: &'static str| view! { <button aria-pressed=move || (in_air.get() == air).to_string() on:click=move |_| in_air.set(air)>{title}</button> };
    let written = move |raw: Raw| {
        if raw.signal(false).is_ok() {
            on_take(raw)
        } else {
            notices.news("That was too little. Write a whole word.".into())
        }
    };
    let open = move |files: Vec<File>| {
        notices.attempt("The file was not taken", async move {
            for file in files {
                let raw = read(library, &file).await.and_then(|raw| Ok(raw.signal(false).map(|_| raw)?));
                let raw = raw.map_err(|cause| format!("{}: {cause}", file.name()))?;
                if in_air.is_disposed() {
                    break;
                }
                on_take(raw);
            }
            Ok(())
        });
    };
    view! {
        <div class="signal writing">
            {move || view! { <WritingPad in_air=in_air.get() on_take=written /> }}
            <div class="row spread">
                <div class="segments" role="group" aria-label="Source">
                    {source(false, "On the screen")}{source(true, "In the air")}<FileButton multiple=true on_files=open>"File"</FileButton>
                </div>
                <span class="quiet">"A take ends after a second of stillness, or on Enter."</span>
            </div>
        </div>
    }
}
