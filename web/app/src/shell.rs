//! What surrounds every page: the header, the choice of page, and files that are dropped.

use leptos::{ev, prelude::*};

use crate::{
    browser::files,
    library::Library,
    live::Live,
    pages::{ClipsPage, LivePage, TeachPage, TrainPage},
    shelf::Shelf,
    teacher::Teacher,
    trainer::Trainer,
    views::{NoticeBoard, Notices},
};

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Live,
    Teach,
    Clips,
    Train,
}

/// Pages are named after `#`, so that any static host can serve them.
const PAGES: [(Page, &str, &str); 4] = [
    (Page::Live, "#live", "Live"),
    (Page::Teach, "#teach", "Teach"),
    (Page::Clips, "#clips", "Clips"),
    (Page::Train, "#train", "Train"),
];

fn addressed() -> Page {
    let hash = location().hash().unwrap_or_default();
    PAGES.iter().find(|(_, name, _)| *name == hash).map_or(Page::Live, |(page, ..)| *page)
}

#[component]
pub fn Shell() -> impl IntoView {
    let notices = Notices::default();
    let library = Library::new(notices);
    let live = Live::new(library, notices);
    provide_context(notices);
    provide_context(library);
    provide_context(live);
    let (shelf, trainer) = (Shelf::new(library, live), Trainer::new(library));
    provide_context(shelf);
    provide_context(trainer);
    provide_context(Teacher::new(live, library, shelf, trainer));

    let page = RwSignal::new(addressed());
    window_event_listener(ev::hashchange, move |_| page.set(addressed()));

    let dragging = RwSignal::new(false);
    window_event_listener(ev::dragover, move |event| {
        event.prevent_default();
        dragging.set(true);
    });
    window_event_listener(ev::dragleave, move |_| dragging.set(false));
    window_event_listener(ev::drop, move |event| {
        event.prevent_default();
        dragging.set(false);
        let files = files(event.data_transfer().and_then(|transfer| transfer.files()));
        match (page.get_untracked(), files.first()) {
            (Page::Live, Some(file)) if files.len() == 1 => live.open(file.clone()),
            (Page::Train, Some(file)) if file.name().ends_with(".safetensors") => shelf.import(files),
            (_, Some(_)) => library.import(files),
            (_, None) => {}
        }
    });

    let link = move |(target, address, title): (Page, &'static str, &'static str)| {
        view! { <a href=address aria-current=move || (page.get() == target).then_some("page")>{title}</a> }
    };
    view! {
        <header class="top">
            <a class="brand" href="#live"><img src="icon.svg" alt="" /><span>"Handwave"</span></a>
            <nav aria-label="Pages">{PAGES.map(link)}</nav>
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
                Page::Clips => ClipsPage().into_any(),
                Page::Train => TrainPage().into_any(),
            }}
        </main>
        <NoticeBoard />
    }
}
