use leptos::prelude::*;

use handwave_ui::Library;

use crate::{
    live::{Live, Status},
    views::{ClipCard, Controls, LabelList, Log, Probabilities, Readings, Settings, Stage, Tools},
};

#[component]
pub fn LivePage() -> impl IntoView {
    view! {
        <h1 class="unseen">"Live"</h1>
        <div class="workbench live">
            <div class="signal"><Controls /><Stage /><Tools /></div>
            <aside><Readings /><Probabilities /><Log /><Keep /><Settings /></aside>
        </div>
    }
}

#[component]
fn Keep() -> impl IntoView {
    let (live, library): (Live, Library) = (expect_context(), expect_context());
    let recording = move || live.take.get().is_some();
    let kept = Memo::new(move |_| {
        live.kept.get().filter(|id| library.ledger.study.read().clip(*id).is_some_and(|clip| clip.is_present()))
    });
    view! {
        <section class="card" aria-label="Clips">
            <div class="row fill">
                <button disabled=move || !matches!(*live.status.read(), Status::Listening | Status::Ended) on:click=move |_| live.keep_recent()>
                    "Keep what just happened"
                </button>
                <button class:danger=recording disabled=move || live.status.get() != Status::Listening
                    on:click=move |_| if recording() { live.end_take() } else { live.begin_take() }>
                    {move || if recording() { "End the take" } else { "Record a take" }}
                </button>
            </div>
            {move || kept.get().map(|id| view! { <ClipCard id /> })}
            <LabelList />
        </section>
    }
}
