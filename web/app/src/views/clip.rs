//! The clip that was just kept: see it, hear it, label it.

use handwave_plots::tiles::Place;
use handwave_signal::Kind;
use handwave_study::{Basis, How, Id, Label};
use handwave_ui::{
    Failure, Library, Player,
    canvas::{show, view_of},
};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Request},
};
use leptos::{html, prelude::*};

use crate::live::Live;

/// The labels that every label box suggests. A page needs it once.
#[component]
pub fn LabelList() -> impl IntoView {
    let (library, live): (Library, Live) = (expect_context(), expect_context());
    let labels = Memo::new(move |_| {
        let classes = library.ledger.study.read().classes.offered();
        let mut labels: Vec<String> = classes.iter().map(|(_, class)| class.name.as_str().into()).collect();
        labels.extend(live.model.get().iter().flat_map(|header| header.labels.clone()));
        labels.sort();
        labels.dedup();
        labels
    });
    view! { <datalist id="labels">{move || labels.get().into_iter().map(|label| view! { <option value=label /> }).collect_view()}</datalist> }
}

#[component]
pub fn ClipCard(id: Id) -> impl IntoView {
    let library: Library = expect_context();
    let (ledger, canvas, player) = (library.ledger, NodeRef::<html::Canvas>::new(), Player::default());
    let (recording, span) = ledger
        .study
        .with_untracked(|study| study.clip(id).map(|it| (study.recording_of(it).clone(), it.span.clone())))?;
    let secs = recording.secs(span.start)..recording.secs(span.end);
    let facts = format!(
        "{} s · {} · {}",
        (10.0 * (secs.end - secs.start)).round() / 10.0,
        Kind::of(recording.carrier_hz),
        recording.name()
    );
    let (clipped, known) = (recording.clipped, StoredValue::new((recording, span)));
    let excerpt = move || {
        let (recording, span) = known.get_value();
        async move {
            let audio =
                ledger.store().await?.audio(&[recording.hash]).await?.pop().flatten().ok_or("its audio is gone")?;
            Ok::<_, Failure>(Excerpt { audio: Js(audio), recording, span })
        }
    };

    let drawn = excerpt();
    library.attempt("A clip could not be drawn", async move {
        let Excerpt { audio, recording, .. } = drawn.await?;
        let place = Place::over(&secs, recording.carrier_hz, 512);
        let Done::Tile(tile) = library.job(Request::Tile { audio, recording, place }).await? else { unreachable!() };
        canvas.try_get_untracked().flatten().and_then(|canvas| show(&canvas, &view_of(&tile).magnitude(1.0)));
        Ok(())
    });
    let play = move |_| {
        let excerpt = excerpt();
        let sound = async move {
            let Done::File(wav) = library.job(Request::Sound(excerpt.await?)).await? else { unreachable!() };
            Ok(wav.0)
        };
        library.attempt("The clip could not be played", player.play(sound));
    };
    let label = Memo::new(move |_| {
        ledger.study.with(|study| study.clip(id).map_or("", |it| study.label_by(Basis::Settled, it)).to_owned())
    });
    // What the model said is in view, so this is never unaided.
    let set_label = move |event| match Some(event_target_value(&event))
        .filter(|text| !text.trim().is_empty())
        .map(Label::try_from)
        .transpose()
    {
        Ok(label) => ledger.edit(move |draft| {
            let verdict = label.map(|label| draft.verdict(&label));
            draft.label(id, draft.own_layer(), verdict, How::Given);
        }),
        Err(cause) => ledger.notices.problem(format!("The label was not saved: {cause}.")),
    };
    Some(view! {
        <article class="clip">
            <div class="thumbnail">
                <canvas node_ref=canvas role="img" aria-label="Spectrogram of the clip" />
                <button on:click=play>"▶ Play"</button>
                {clipped.then(|| view! { <span class="flag">"Clipped"</span> })}
            </div>
            {player.view()}
            <div class="row">
                <input aria-label="Label" placeholder="Label" list="labels" maxlength="100" autocapitalize="off" prop:value=label on:change=set_label />
                <button on:click=move |_| ledger.edit(move |draft| _ = draft.delete(&[id]))>"Delete"</button>
            </div>
            <p class="quiet">{move || if label.read().is_empty() { "Saved · ".into() } else { format!("Saved as {} · ", label.get()) }} {facts}</p>
        </article>
    })
}
