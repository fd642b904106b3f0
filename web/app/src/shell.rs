//! What surrounds every page: the header, the choice of page, and files that are dropped.

use handwave_ui::{
    Ledger, Library, NoticeBoard, Notices, Page, Shelf, Trainer,
    browser::{files, on_drop},
};
use handwave_wire::describe;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::{
    live::Live,
    pages::{LessonsPage, LivePage, PlayPage, TeachPage},
    teacher::Teacher,
    views::Presenter,
};

#[wasm_bindgen(module = "/src/studio.js")]
extern "C" {
    #[wasm_bindgen(js_name = startStudio, catch)]
    async fn start_studio() -> Result<(), JsValue>;
}

#[wasm_bindgen(module = "/src/offline.js")]
extern "C" {
    #[wasm_bindgen(js_name = keepOffline)]
    fn keep_offline();
}

#[component]
pub fn Shell() -> impl IntoView {
    let notices = Notices::default();
    let library = Library::new(Ledger::open(None, notices));
    let (live, shelf, trainer) = (Live::new(library, notices), Shelf::new(notices), Trainer::new(notices));
    shelf.on_listen(move |kept| live.load_model(kept.name, kept.model.file.0));
    provide_context(notices);
    provide_context(library);
    provide_context(live);
    provide_context(shelf);
    provide_context(trainer);
    provide_context(Teacher::new(live, library, shelf, trainer));

    let page = Page::shown();
    provide_context(Presenter::new(live, page));
    keep_offline();
    let wants_studio = Memo::new(move |before: Option<&bool>| before == Some(&true) || page.get().is_studio());
    Effect::new(move || {
        if wants_studio.get() {
            notices.attempt("This page did not load; reload to try again", async {
                Ok(start_studio().await.map_err(describe)?)
            });
        }
    });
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
            <div id="studio" />
        </main>
        <NoticeBoard />
    }
}
