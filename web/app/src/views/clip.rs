//! One clip: see it, hear it, label it.

use gloo::file::ObjectUrl;
use handwave_plots::scroll::Scroll;
use handwave_study::{Id, Origin, Study};
use handwave_wire::{
    describe,
    jobs::{Done, Request},
};
use leptos::{html, prelude::*};
use wasm_bindgen_futures::JsFuture;

use super::canvas::show;
use crate::{library::Library, live::Live};

/// The labels that every label box suggests. A page needs it once.
#[component]
pub fn LabelList() -> impl IntoView {
    let (library, live): (Library, Live) = (expect_context(), expect_context());
    let labels = Memo::new(move |_| {
        let mut labels: Vec<String> = library.study.read().labels().iter().map(|label| label.as_str().into()).collect();
        labels.extend(live.model.get().iter().flat_map(|header| header.labels.clone()));
        labels.sort();
        labels.dedup();
        labels
    });
    view! { <datalist id="labels">{move || labels.get().into_iter().map(|label| view! { <option value=label /> }).collect_view()}</datalist> }
}

/// Its length, its origin and what is wrong with it.
fn facts(study: &Study, id: &Id) -> Option<(String, bool)> {
    let clip = study.clip(id)?;
    let recording = study.recording_of(clip);
    let origin = match &recording.origin {
        Origin::Microphone => "microphone",
        Origin::Simulated => "simulated",
        Origin::File(name) => name,
    };
    let secs = (clip.span.end - clip.span.start) as f32 / recording.sample_rate_hz as f32;
    Some((format!("{secs:.1} s · {} · {origin}", handwave_signal::Kind::of(recording.carrier_hz)), recording.clipped))
}

#[component]
pub fn ClipCard(id: Id) -> impl IntoView {
    let library: Library = expect_context();
    let (facts, clipped) = facts(&library.study.read_untracked(), &id).unwrap_or_default();
    let (canvas, player) = (NodeRef::<html::Canvas>::new(), NodeRef::<html::Audio>::new());
    let (sound, doomed) = (StoredValue::new_local(None::<ObjectUrl>), RwSignal::new(false));
    let (drawn, id) = (id.clone(), StoredValue::new(id));

    library.attempt("A clip could not be drawn", async move {
        let Done::Picture(columns) = library.job(Request::Picture(library.labelled(&drawn).await?.excerpt)).await?
        else {
            unreachable!()
        };
        let mut scroll = Scroll::new(columns.points.len());
        scroll.push(&columns);
        canvas.try_get_untracked().flatten().and_then(|canvas| show(&canvas, &scroll.magnitude));
        Ok(())
    });
    let play = move |_| {
        let id = id.get_value();
        library.attempt("The clip could not be played", async move {
            let Done::File(wav) = library.job(Request::Sound(library.labelled(&id).await?.excerpt)).await? else {
                unreachable!()
            };
            let Some(player) = player.try_get_untracked().flatten() else { return Ok(()) };
            let url = ObjectUrl::from(wav.0);
            player.set_src(&url);
            sound.set_value(Some(url));
            // Pressing Play again interrupts this, which is no failure.
            drop(JsFuture::from(player.play().map_err(describe)?).await);
            Ok(())
        });
    };
    let label = Memo::new(move |_| {
        let study = library.study.read();
        study
            .clip(&id.read_value())
            .and_then(|clip| study.label_of(clip))
            .map_or(String::new(), |label| label.as_str().into())
    });
    let delete = move |_| if doomed.get() { library.delete(id.get_value()) } else { doomed.set(true) };
    view! {
        <article class="clip">
            <div class="thumbnail">
                <canvas node_ref=canvas role="img" aria-label="Spectrogram of the clip" />
                <button on:click=play>"▶ Play"</button>
                {clipped.then(|| view! { <span class="flag">"Clipped"</span> })}
            </div>
            <audio node_ref=player />
            <div class="row">
                <input aria-label="Label" placeholder="Label" list="labels" maxlength="100" autocapitalize="off" prop:value=label
                    on:change=move |event| library.label(id.get_value(), event_target_value(&event)) />
                <button class:danger=doomed on:click=delete on:blur=move |_| { doomed.try_set(false); }>
                    {move || if doomed.get() { "Delete for good" } else { "Delete" }}
                </button>
            </div>
            <p class="quiet">{move || if label.read().is_empty() { "Saved · ".into() } else { format!("Saved as {} · ", label.get()) }} {facts}</p>
        </article>
    }
}
