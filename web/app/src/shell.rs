//! What surrounds every page: the header, the choice of page, and files that are dropped.

use handwave_ui::{
    Ledger, Library, LinkWatch, NoticeBoard, Notices, Shelf, Trainer,
    browser::{files, on_drop},
};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::{
    live::Live,
    pages::{LessonsPage, LivePage, Page, PlayPage, TeachPage},
    studio::Studio,
    teacher::Teacher,
    views::Presenter,
    webgpu::WebGpuWorker,
};

#[wasm_bindgen(module = "/src/offline.js")]
extern "C" {
    #[wasm_bindgen(js_name = keepOffline)]
    fn keep_offline();
}

#[component]
pub fn Shell() -> impl IntoView {
    let (notices, webgpu) = (Notices::default(), WebGpuWorker::watch());
    // What these pages keep stays on this device, even while a shared study is open.
    let library = Library::new(Ledger::open(None, notices));
    let (shelf, trainer) = (Shelf::new(notices), Trainer::new("handwave-teaching-work-1", notices));
    let (live, watch) = (Live::new(library, notices, webgpu), LinkWatch::start(shelf, notices));
    live.obey(watch, shelf);
    provide_context(watch);
    provide_context(notices);
    provide_context(webgpu);
    provide_context(library);
    provide_context(live);
    provide_context(shelf);
    provide_context(trainer);
    provide_context(Teacher::new(live, library, shelf, trainer));

    let page = Page::shown();
    provide_context(Presenter::new(live, page));
    keep_offline();
    let has_opened_studio = Memo::new(move |before: Option<&bool>| before == Some(&true) || page.get().is_studio());
    let dragging = on_drop(
        move || !page.get_untracked().is_studio(),
        move |transfer| match &files(transfer.files())[..] {
            [] => {}
            [file] => live.open(file.clone()),
            _ => notices.news("This page listens to one file. To keep several, drop them on the Label page.".into()),
        },
    );

    let link = move |(target, address, title): (Page, &'static str, &'static str)| {
        view! { <a href=address aria-current=move || (page.get() == target).then_some("page")>{title}</a> }
    };
    view! {
        <header class="top">
            <a class="brand" href="#live"><img src="icon.svg" alt="" /><span>"Handwave"</span></a>
            <nav aria-label="Pages">{Page::ALL.map(link)}</nav>
            <Show when=move || live.is_sounding()>
                <button class="sounding" title="Silence the tone (Esc)" on:click=move |_| live.stop(None)>
                    "Tone on" <kbd>"Esc"</kbd>
                </button>
            </Show>
        </header>
        <main class:dragging=dragging>
            {move || match page.get() {
                Page::Live => LivePage().into_any(),
                Page::Teach => TeachPage().into_any(),
                Page::Lessons => LessonsPage().into_any(),
                Page::Play => PlayPage().into_any(),
                _ => ().into_any(),
            }}
            <Show when=move || has_opened_studio.get()><Studio page /></Show>
        </main>
        <NoticeBoard />
    }
}
