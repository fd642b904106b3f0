//! Who labels, and by which rules.

use handwave_store::{Writing, new_id};
use handwave_study::{Change, Id, Layer, Rules, Study, access::Role};
use handwave_ui::{
    Failure, Ledger, set_local_annotator,
    widgets::{Switch, choice},
};
use leptos::prelude::*;

use crate::studio::{label::Desk, transfer::Transfer};

#[component]
pub fn RulesFields(ledger: Ledger) -> impl IntoView {
    let rules = Memo::new(move |_| ledger.study.read().rules);
    let set = move |rules: Rules| ledger.edit(move |draft| draft.push(Change::RulesSet(rules)));
    let overlaps = move || {
        let mut percents = vec![0, 5, 10, 20, 30, 50, 100, rules.get().overlap_percent];
        percents.sort();
        percents.dedup();
        percents
            .into_iter()
            .map(|it| (it, if it == 0 { "No overlap".into() } else { format!("Everyone labels {it}% unaided") }))
            .collect()
    };
    view! {
                <fieldset class="row" disabled=ledger.role != Role::Owner>
                    <Switch on=Signal::derive(move || rules.get().blind) set=move |blind| set(Rules { blind, ..rules.get_untracked() })>"Blind"</Switch>
                    {choice("Overlap", overlaps, move || rules.get().overlap_percent, move |overlap_percent| set(Rules { overlap_percent, ..rules.get_untracked() }))}
                </fieldset>
    }
}

/// For when a study gets an annotator and has another already. Agreement needs clips that both label unaided.
pub async fn welcome_annotator(ledger: Ledger) -> Result<(), Failure> {
    if ledger.draft(Vec::new(), |draft| draft.form_team()).await? {
        let percent = Rules::FOR_A_TEAM.overlap_percent;
        ledger
            .notices
            .news(format!("So that agreement can be measured, everyone now labels {percent}% of the clips unaided."));
    }
    Ok(())
}

fn label_as(person: Id) -> Result<(), Failure> {
    set_local_annotator(person);
    Ok(location().reload().map_err(handwave_wire::describe)?)
}

/// Several people can take turns at one browser.
#[component]
pub fn Who(ledger: Ledger) -> impl IntoView {
    let people = move || {
        let study = ledger.study.read();
        let mut people = study.annotators();
        people.extend((!people.contains(&ledger.author)).then_some(ledger.author));
        let known = people
            .into_iter()
            .map(|person| (Some(person), format!("Labelling as {}", study.name_of(&Layer::Annotator(person)))));
        known.chain([(None, "A new annotator".into())]).collect()
    };
    let switch = move |person: Option<Id>| {
        ledger.notices.attempt("The annotator was not changed", async move {
            match person {
                Some(_) => ledger.refresh().await?,
                None => welcome_annotator(ledger).await?,
            }
            label_as(person.unwrap_or_else(new_id))
        });
    };
    let rename = move |event| {
        let name = event_target_value(&event).trim().to_owned();
        if !name.is_empty() {
            ledger.edit(move |draft| draft.push(Change::PersonNamed { person: draft.author, name }));
        }
    };
    let name = move || ledger.study.read().names.get(&ledger.author).cloned().unwrap_or_default();
    view! {
        <div class="row">
            {choice("Annotator", people, move || Some(ledger.author), switch)}
            <input aria-label="Your name" placeholder="Your name" maxlength="100" prop:value=Memo::new(move |_| name()) on:change=rename />
        </div>
    }
}

/// Asks once, after an archive has brought someone's work, whether that is who sits here.
#[component]
pub fn WhoContinues() -> impl IntoView {
    let (ledger, newcomers) = (expect_context::<Desk>().ledger, expect_context::<Transfer>().newcomers);
    let continue_as = move |person: Id| {
        ledger.notices.attempt("The annotator was not changed", async move {
            let hand_over =
                |study: &Study| Ok(Writing { events: study.hand_over(ledger.author, person, new_id), add: Vec::new() });
            newcomers.set(Vec::new());
            ledger.write(Box::new(hand_over)).await?;
            label_as(person)
        });
    };
    let button = move |person: Id| {
        let name = ledger.study.read_untracked().name_of(&Layer::Annotator(person));
        let title =
            if newcomers.read_untracked().len() == 1 && !ledger.study.read_untracked().names.contains_key(&person) {
                "I made those labels".into()
            } else {
                format!("I am {name}")
            };
        view! { <button on:click=move |_| continue_as(person)>{title}</button> }
    };
    view! {
        <Show when=move || ledger.loaded.get() && !newcomers.read().is_empty()>
            <section class="card row spread" aria-label="Who is continuing?">
                <p><b>"Who is continuing?"</b>" The archive holds labels from another browser."</p>
                <div class="row">
                    {move || newcomers.get().into_iter().map(button).collect_view()}
                    <button on:click=move |_| newcomers.set(Vec::new())>"I am someone else"</button>
                </div>
            </section>
        </Show>
    }
}
