//! What the queue holds and in what order, and how much of it is left.

use std::collections::BTreeSet;

use handwave_study::{
    State, Verdict,
    access::Role,
    queue::{Flag, Sort, natural},
};
use handwave_ui::{
    SHIPPED, Shelf,
    browser::{count, fetch},
    widgets::{Switch, choice},
};
use leptos::prelude::*;

use super::desk::{Desk, Tab};

/// "Any" first, and then each value.
fn or_any<T>(any: &str, values: impl IntoIterator<Item = (T, String)>) -> Vec<(Option<T>, String)> {
    [(None, any.into())].into_iter().chain(values.into_iter().map(|(value, title)| (Some(value), title))).collect()
}

/// Someone who came through a link is known by a long id, whose start is enough.
pub fn short(participant: &str) -> String {
    match participant.parse::<handwave_study::Id>() {
        Ok(id) => format!("{id:.6}"),
        Err(_) if participant.is_empty() => "not named".into(),
        Err(_) => participant.into(),
    }
}

#[component]
pub fn Filters() -> impl IntoView {
    let desk: Desk = expect_context();
    let (settings, ledger) = (desk.settings, desk.ledger);
    let classes = move || {
        or_any(
            "Any label",
            ledger.study.read().classes.offered().into_iter().map(|(id, class)| (id, class.name.as_str().into())),
        )
    };
    let people = move || {
        let mut people: Vec<String> = desk.survey(|lens| {
            lens.clips()
                .map(|it| lens.study.participant_of(it))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(String::from)
                .collect()
        });
        people.sort_by_cached_key(|name| natural(name));
        or_any("Anyone", people.into_iter().map(|name| (name.clone(), short(&name))))
    };
    // Each is a state, whether annotators disagree, and whether it is deleted.
    let states = || {
        let states = State::ALL.map(|state| ((Some(state), false, false), state.name().to_owned()));
        [((None, false, false), "Any state".into())]
            .into_iter()
            .chain(states)
            .chain([((None, true, false), "disagreement".into()), ((None, false, true), "deleted".into())])
            .collect()
    };
    let only = move || {
        let name = settings.read().filter.only.as_ref()?.0.clone();
        Some(
            view! { <button class="chip" title="Show all clips again" on:click=move |_| desk.set(|it| it.filter.only = None)>{name}" ✕"</button> },
        )
    };
    view! {
        <div class="filters" role="search">
            <input type="search" aria-label="Search" placeholder="Search" prop:value=move || settings.read().filter.search.clone()
                on:input=move |event| desk.set(|it| it.filter.search = event_target_value(&event)) />
            {choice("State", states, move || settings.with(|it| (it.filter.state, it.filter.disagreement, it.filter.deleted)), move |chosen| desk.set(|it| (it.filter.state, it.filter.disagreement, it.filter.deleted) = chosen))}
            {choice("Label", classes, move || settings.read().filter.class, move |class| desk.set(|it| it.filter.class = class))}
            {choice("Participant", people, move || settings.read().filter.participant.clone(), move |name| desk.set(|it| it.filter.participant = name))}
            {choice("Flag", || or_any("Any flag", Flag::ALL.map(|flag| (flag, flag.name().into()))), move || settings.read().filter.flag, move |flag| desk.set(|it| it.filter.flag = flag))}
            {choice("Order", || Sort::ALL.map(|(sort, title)| (sort, title.into())).into(), move || settings.read().sort, move |sort| desk.set(|it| it.sort = sort))}
            <button title="Shift+S" on:click=move |_| desk.sort_again()>"Sort again"</button>
            {only}
        </div>
        <Counts />
    }
}

#[component]
fn Counts() -> impl IntoView {
    let (desk, shelf): (Desk, Shelf) = (expect_context(), expect_context());
    let (settings, assistant, role) = (desk.settings, desk.assistant, desk.ledger.role);
    let totals = Memo::new(move |_| {
        let open = if desk.tab.get() == Tab::Review { State::NeedsReview } else { State::Unlabelled };
        desk.survey(|lens| {
            lens.clips().map(|clip| lens.study.standing(lens.viewer, clip)).fold([0; 3], |[all, left, hidden], it| {
                [
                    all + 1,
                    left + usize::from(it.state == open),
                    hidden + usize::from(it.verdict == Some(Verdict::Hidden)),
                ]
            })
        })
    });
    let text = move || {
        let ([all, left, _], queue) = (totals.get(), desk.queue.read());
        let shown = if queue.order().len() == all {
            String::new()
        } else {
            format!(" · {} in the queue", queue.order().len())
        };
        let selected = if queue.selected_count() == 0 {
            String::new()
        } else {
            format!(" · {} selected", queue.selected_count())
        };
        format!("{left} left of {}{shown}{selected}", count(all, "clip"))
    };
    let busy =
        move || assistant.busy.get().or(desk.listings.with(|[asked, made]| (asked != made).then(|| "Sorting…".into())));
    let models = move || {
        let names = SHIPPED
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .chain(shelf.models.get().into_iter().map(|kept| kept.name));
        or_any("Suggest with a model…", names.map(|name| (name.clone(), name)))
    };
    let asked = RwSignal::new(None::<String>);
    let suggest = move |name: Option<String>| {
        asked.set(name.clone());
        let Some(name) = name else { return };
        desk.library.attempt("Nothing was suggested", async move {
            let model = match shelf.find(&name) {
                Some(kept) => kept.model.file.0,
                None => fetch(&format!("models/{name}.safetensors")).await?,
            };
            asked.try_set(None);
            desk.suggest_with(name, model).await
        });
    };
    view! {
        <div class="counts">
            <b data-testid="counts">{text}</b>
            <span class="quiet" data-testid="assistant">{busy}</span>
            <Show when=move || !assistant.is_wanted.get()>
                <button class="link" title="Fetches every clip, for flags, suggestions and the map" on:click=move |_| assistant.is_wanted.set(true)>"Look through the clips"</button>
            </Show>
            <div class="row options">
                <Show when=move || role == Role::Owner && desk.tab.get() != Tab::Review && (totals.get()[2] > 0 || settings.read().shows_others)>
                    <Switch on=Signal::derive(move || settings.read().shows_others) set=move |on| settings.update(|it| it.shows_others = on)>"Others' labels"</Switch>
                </Show>
                <Switch on=desk.hints set=move |on| settings.update(|it| it.no_hints = !on)>"Suggestions"</Switch>
                <Switch on=Signal::derive(move || settings.read().autoplay) set=move |on| settings.update(|it| it.autoplay = on)>"Autoplay"</Switch>
                {(role == Role::Owner).then(|| choice("Suggest with a model", models, move || asked.get(), suggest))}
            </div>
        </div>
    }
}
