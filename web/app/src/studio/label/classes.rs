//! The labels themselves: their names, keys, definitions and examples.

use std::collections::HashMap;

use handwave_study::{Class, Classes as Offered, Id, Label, Verdict, access::Role};
use handwave_ui::browser::count;
use leptos::{ev::SubmitEvent, prelude::*};

use super::desk::Desk;
use crate::studio::pictures::Thumbnail;

const MOST_EXAMPLES: usize = 3;

#[component]
pub fn Examples(class: Id) -> impl IntoView {
    let desk: Desk = expect_context();
    let examples = Memo::new(move |_| {
        desk.examples
            .read()
            .get(&class)
            .map(|clips| clips[..clips.len().min(MOST_EXAMPLES)].to_vec())
            .unwrap_or_default()
    });
    let example = |clip: Id| view! { <div class="picture" role="img" aria-label="An example"><Thumbnail clip=Some(clip) /></div> };
    view! { <div class="examples"><For each=move || examples.get() key=|clip| *clip children=example /></div> }
}

#[component]
pub fn Classes() -> impl IntoView {
    let desk: Desk = expect_context();
    let (ledger, typed) = (desk.ledger, RwSignal::new(String::new()));
    let uses = Memo::new(move |_| {
        let mut uses = HashMap::<Id, usize>::new();
        desk.survey(|lens| {
            for verdict in lens.clips().filter_map(|clip| lens.study.standing(lens.viewer, clip).verdict) {
                if let Verdict::Class(class) = verdict {
                    *uses.entry(class).or_default() += 1;
                }
            }
        });
        uses
    });
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        // A pasted list gives a label for each line.
        match typed
            .get()
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| Label::try_from(line.to_owned()))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(names) => {
                ledger.edit(move |draft| names.iter().for_each(|name| _ = draft.class(name)));
                typed.set(String::new());
            }
            Err(cause) => ledger.notices.problem(format!("Nothing was added: {cause}.")),
        }
    };
    let ids = move || ledger.study.read().classes.search("").into_iter().map(|(id, _)| id).collect::<Vec<_>>();
    let classes = Memo::new(move |_| ledger.study.read().classes.offered().into_iter().collect::<HashMap<_, _>>());
    view! {
        <div class="sheet">
            <p class="quiet">"Each label keeps its key. Give one the name of another to merge them; Undo parts them again. To add an example, pick a labelled clip in the queue."</p>
            <ul class="class-list"><For each=ids key=|id| *id children=move |id| view! { <Row id classes uses /> } /></ul>
            <form class="row finder" on:submit=add>
                <textarea aria-label="New labels" placeholder="New labels, one on each line" rows="2" prop:value=typed on:input=move |event| typed.set(event_target_value(&event)) />
                <button class="primary" disabled=move || typed.read().trim().is_empty()>"Add"</button>
            </form>
        </div>
    }
}

#[component]
fn Row(id: Id, classes: Memo<HashMap<Id, Class>>, uses: Memo<HashMap<Id, usize>>) -> impl IntoView {
    let ledger = expect_context::<Desk>().ledger;
    let class = Memo::new(move |_| classes.read().get(&id).cloned());
    let (uses, is_fixed) = (move || uses.read().get(&id).copied().unwrap_or(0), ledger.role != Role::Owner);
    let edit = move |change: &dyn Fn(&mut Class)| {
        let Some(mut class) = class.get_untracked() else { return };
        change(&mut class);
        ledger.edit(move |draft| draft.edit_class(id, class));
    };
    let text = move |of: fn(Class) -> String| move || class.get().map(of).unwrap_or_default();
    let (name, key) = (text(|it| it.name.as_str().into()), text(|it| it.key.map(String::from).unwrap_or_default()));
    let refuse = move |event: &web_sys::Event, old: String, cause: String| {
        event_target::<web_sys::HtmlInputElement>(event).set_value(&old);
        ledger.notices.problem(format!("That was not changed: {cause}."));
    };
    let rename = move |event| match Label::try_from(event_target_value(&event)) {
        Ok(name) => edit(&|class| class.name = name.clone()),
        Err(cause) => refuse(&event, untrack(name), cause.to_string()),
    };
    let rekey = move |event| match event_target_value(&event).to_lowercase().chars().next() {
        Some(typed) if !Offered::is_key(typed) => {
            refuse(&event, untrack(key), "a key is a digit, or a letter from a to z".into())
        }
        key => edit(&|class| class.key = key),
    };
    view! {
        <li class="card">
            <input class="key" aria-label=move || format!("Key of {}", name()) maxlength="1" readonly=is_fixed prop:value=key on:change=rekey />
            <input aria-label=move || format!("Name of {}", name()) maxlength="100" readonly=is_fixed prop:value=name on:change=rename />
            <input class="definition" aria-label=move || format!("Definition of {}", name()) placeholder="What counts as this?" maxlength="2000" readonly=is_fixed
                prop:value=text(|it| it.definition) on:change=move |event| edit(&|class| class.definition = event_target_value(&event)) />
            <Examples class=id />
            <span class="quiet">{move || count(uses(), "clip")}</span>
            <button disabled=move || { is_fixed || uses() > 0 } title="Only a label that no clip has can be removed" on:click=move |_| edit(&|class| class.retired = true)>"Remove"</button>
        </li>
    }
}
