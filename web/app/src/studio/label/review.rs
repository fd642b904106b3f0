//! How annotators work together, and how far they agree.

use handwave_store::new_id;
use handwave_study::{
    Change, Id, Layer, Rules,
    access::Role,
    agreement::{Agreement, Pair},
};
use handwave_ui::{
    Ledger,
    browser::{count, percent},
    set_local_annotator,
    widgets::{Switch, choice},
};
use leptos::prelude::*;

use super::desk::Desk;

fn figure(value: Option<f64>) -> String {
    value.map_or("–".into(), |value| format!("{value:.2}"))
}

#[component]
pub fn Review() -> impl IntoView {
    let desk: Desk = expect_context();
    let ledger = desk.ledger;
    let agreement = Memo::new(move |_| desk.survey(|lens| Agreement::of(lens.study)));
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
    let pair = |Pair { names: [a, b], clips, agreed, kappa, region_overlap }: Pair| {
        let agreed = if clips == 0 { "–".into() } else { percent(agreed as f32 / clips as f32) };
        view! { <tr><th scope="row">{format!("{a} and {b}")}</th><td>{clips}</td><td>{agreed}</td><td>{figure(kappa)}</td><td>{figure(region_overlap)}</td></tr> }
    };
    let figures = move || {
        let Agreement { pairs, alpha, clips } = agreement.get();
        if pairs.is_empty() {
            return view! { <p class="quiet">"No two annotators have labelled the same clips unaided yet. Choose an overlap, and they will."</p> }.into_any();
        }
        view! {
            <p>"Krippendorff's alpha is "<b>{figure(alpha)}</b>{format!(", on {} with two unaided labels or more.", count(clips, "clip"))}</p>
            <div class="scrolls"><table class="list">
                <thead><tr><th>"Pair"</th><th>"Clips"</th><th>"Agreed"</th><th>"Cohen's kappa"</th><th title="Time in both their regions over time in either's">"Region overlap"</th></tr></thead>
                <tbody>{pairs.into_iter().map(pair).collect_view()}</tbody>
            </table></div>
        }
        .into_any()
    };
    view! {
        <div class="review">
            <section class="card" aria-label="Agreement"><h2>"Agreement"</h2>{figures}</section>
            <section class="card" aria-label="Annotators">
                <h2>"Annotators"</h2>
                <fieldset class="row" disabled=ledger.role != Role::Owner>
                    <Switch on=Signal::derive(move || rules.get().blind) set=move |blind| set(Rules { blind, ..rules.get_untracked() })>"Blind"</Switch>
                    {choice("Overlap", overlaps, move || rules.get().overlap_percent, move |overlap_percent| set(Rules { overlap_percent, ..rules.get_untracked() }))}
                </fieldset>
                {(!ledger.is_shared()).then(|| view! { <Who ledger /> })}
                <p class="quiet">"Here everyone's labels show, and a key settles the clip for all."</p>
            </section>
        </div>
    }
}

/// Several people can take turns at one browser.
#[component]
fn Who(ledger: Ledger) -> impl IntoView {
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
            ledger.refresh().await?;
            set_local_annotator(person.unwrap_or_else(new_id));
            Ok(location().reload().map_err(handwave_wire::describe)?)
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
