use handwave_study::Id;
use leptos::prelude::*;

use crate::{
    browser::count,
    library::Library,
    views::{ClipCard, FileButton, LabelList},
};

const AT_A_TIME: usize = 48;

#[component]
pub fn ClipsPage() -> impl IntoView {
    let library: Library = expect_context();
    let shown = RwSignal::new(AT_A_TIME);
    let total = Memo::new(move |_| library.study.read().clips().len());
    let newest =
        move || library.study.read().clips().rev().take(shown.get()).map(|clip| clip.id.clone()).collect::<Vec<Id>>();
    let summary = move || {
        let study = library.study.read();
        let unlabelled = study.clips().filter(|clip| study.label_of(clip).is_none()).count();
        match library.busy.get() {
            0 => format!(
                "{}, {unlabelled} without a label. They are stored in this browser only, so export what you want to keep.",
                count(total.get(), "clip")
            ),
            _ => "Working…".into(),
        }
    };
    view! {
        <div class="heading">
            <div><h1>"Clips"</h1><p class="quiet" role="status">{summary}</p></div>
            <div class="row">
                <FileButton multiple=true on_files=move |files| library.import(files)>"Import files"</FileButton>
                <FileButton folder=true on_files=move |files| library.import(files)>"Import a folder"</FileButton>
                <button class="primary" disabled=move || total.get() == 0 on:click=move |_| library.export()>"Export ZIP"</button>
            </div>
        </div>
        <Show when=move || library.loaded.get() && total.get() == 0>
            <div class="empty">
                <h2>"No clips yet"</h2>
                <p>"Record a take or keep a gesture on the Live page, or drop audio files here."</p>
                <a class="button primary" href="#live">"Go to Live"</a>
            </div>
        </Show>
        <div class="clips"><For each=newest key=Id::clone children=|id| view! { <ClipCard id /> } /></div>
        <Show when=move || { total.get() > shown.get() }>
            <button class="more" on:click=move |_| *shown.write() += AT_A_TIME>"Show older clips"</button>
        </Show>
        <LabelList />
    }
}
