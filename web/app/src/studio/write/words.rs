//! Giving examples of words, and having them recognised.

use handwave_motion::Raw;
use handwave_signal::Kind;
use handwave_study::{Basis, access::Role};
use handwave_ui::{
    Library, Shelf, Trainer, WorkProgress,
    browser::{count, percent, today},
    widgets::choice,
};
use handwave_wire::jobs::{Done, Labelled, Request};
use leptos::prelude::*;

use super::{Input, excerpt_of, labelled};

pub fn ranking(ranked: RwSignal<Vec<(String, f32)>>, text: fn(f32) -> String) -> impl IntoView {
    let line =
        move |(name, value): (String, f32)| view! { <li><b>{name}</b>" "<span class="quiet">{text(value)}</span></li> };
    view! { <ol class="ranking" aria-label="Likeliest" aria-live="polite">{move || ranked.get().into_iter().map(line).collect_view()}</ol> }
}

#[component]
pub fn Words() -> impl IntoView {
    let (library, shelf, trainer): (Library, Shelf, Trainer) = (expect_context(), expect_context(), expect_context());
    let (ledger, clips) = (library.ledger, labelled(library.ledger));
    let (word, chosen, ranked) =
        (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(Vec::new()));
    let names = Memo::new(move |_| {
        shelf
            .models
            .read()
            .iter()
            .filter(|kept| kept.model.summary.kind == Kind::Handwriting)
            .map(|kept| kept.name.clone())
            .collect::<Vec<_>>()
    });
    let model = Memo::new(move |_| {
        Some(chosen.get()).filter(|name| names.read().contains(name)).or(names.get().pop()).unwrap_or_default()
    });
    let take = move |raw: Raw| {
        let (label, model) = (word.get_untracked().trim().to_owned(), shelf.find(&model.get_untracked()));
        library.attempt("The word was not taken", async move {
            let excerpt = excerpt_of(&raw)?;
            if !label.is_empty() {
                return library
                    .add(Labelled { excerpt, label, participant: String::new(), sitting: today() })
                    .await
                    .map(drop);
            }
            let model = Some(
                model
                    .ok_or("there is no model yet; type a word, write it, do the same with another, and train")?
                    .model
                    .file,
            );
            let Done::Ranked(best) = library.job(Request::Identify { model, clip: excerpt }).await? else {
                unreachable!()
            };
            ranked.try_set(best);
            Ok(())
        });
    };
    let train = move |_| {
        let (ids, labels) = (clips.get(), format!("The labels are {}.", ledger.study.read().describe(Basis::Settled)));
        trainer.start("No model was made", async move {
            let request = Request::Train {
                recipe: "handwriting".into(),
                clips: library.labelled(&ids, Basis::Settled).await?,
                labels,
            };
            let Done::Model(model) = trainer.call("Learning the words".into(), request).await? else { unreachable!() };
            chosen.try_set(shelf.add("words", model, ids, ledger.is_shared().then_some(ledger.author)).await?);
            word.try_set(String::new());
            Ok(())
        });
    };
    let options = move || names.get().into_iter().map(|name| (name.clone(), name)).collect();
    view! {
        <div class="columns wide">
            <Input on_take=take />
            <div class="stack">
                <section class="card" aria-label="Examples">
                    <h2>"Give examples"</h2>
                    <label class="field">"Keep what I write as"
                        <input maxlength="100" autocapitalize="off" placeholder="Empty: recognise it instead" disabled=ledger.role != Role::Owner
                            prop:value=word on:input=move |event| word.set(event_target_value(&event)) />
                    </label>
                    <div class="row spread">
                        <span role="status">{move || count(clips.read().len(), "example")}</span>
                        <button class="primary" disabled=move || { clips.read().len() < 2 || trainer.work.read().is_some() } on:click=train>"Train on them"</button>
                    </div>
                    <p class="quiet">"They are clips like any other: see them under "<a href="#label">"Label"</a>", and test recipes on new writers under "<a href="#train">"Train"</a>"."</p>
                </section>
                <WorkProgress />
                <Show when=move || !names.read().is_empty()>
                    <section class="card" aria-label="Recognition">
                        <h2>"Recognise"</h2>
                        {choice("Model for words", options, move || model.get(), move |name| chosen.set(name))}
                        {ranking(ranked, percent)}
                    </section>
                </Show>
            </div>
        </div>
    }
}
