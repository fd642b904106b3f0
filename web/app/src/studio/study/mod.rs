//! The Study page: the studies that this browser has links to, and the one that is open.

mod class;
mod data;
mod home;
mod invite;
mod plan;
mod presets;
mod progress;
mod seats;

pub use data::ShareButton;
use handwave_study::access::Role;
use handwave_ui::{Ledger, Library, LinkWatch, SaveState};
use leptos::prelude::*;
pub use seats::seat;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Class,
    Progress,
    Invite,
    Plan,
    Data,
}

#[component]
pub fn StudyPage() -> impl IntoView {
    if expect_context::<Library>().ledger.is_shared() { Shared().into_any() } else { home::Home().into_any() }
}

/// Why the study's link has ended, once it has.
pub fn ended(ledger: Ledger) -> Memo<Option<String>> {
    let watch: LinkWatch = expect_context();
    Memo::new(move |_| Some(watch.state(ledger.remote.read_value().as_ref()?).ended?.message))
}

pub fn no_longer_open(cause: &str) -> AnyView {
    let text = format!("The cause: {cause}. This browser's copy of the study has been erased.");
    view! { <div class="empty"><h2>"This study is no longer open to you"</h2><p role="alert">{text}</p></div> }
        .into_any()
}

#[component]
fn Shared() -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let is_owner = ledger.role == Role::Owner;
    let plan = Memo::new(move |_| ledger.study.read().plan.as_deref().cloned().unwrap_or_default());
    let draft = plan::Drafting::new(plan, ledger);
    let chosen = RwSignal::new(untrack(|| draft.is_edited()).then_some(Tab::Plan));
    // A new study opens where its next step is.
    let tab = Memo::new(move |before: Option<&Option<Tab>>| {
        let first = || match ledger.study.read_untracked() {
            _ if is_owner && plan.read_untracked().classroom => Tab::Class,
            study if !is_owner || study.all_tapes().len() + study.participants.len() > 0 => Tab::Progress,
            _ if plan.read_untracked().tasks.is_empty() => Tab::Plan,
            _ => Tab::Invite,
        };
        chosen.get().or(before.copied().flatten()).or_else(|| ledger.loaded.get().then(first))
    });
    let button = move |(it, title): (Tab, &'static str)| {
        (is_owner || matches!(it, Tab::Progress | Tab::Data))
            .then(|| view! { <button aria-pressed=move || (tab.get() == Some(it)).to_string() on:click=move |_| chosen.set(Some(it))>{title}</button> })
    };
    let ended = ended(ledger);
    let content = move || {
        match (ended.get(), tab.get()) {
        (Some(cause), _) => no_longer_open(&cause),
        (_, None) => view! { <p class="empty quiet">"Opening the study…"</p> }.into_any(),
        _ if ledger.role == Role::Annotator => {
            view! { <div class="empty"><h2>"You are an annotator here"</h2><a class="button primary" href="#label">"Label clips"</a></div> }.into_any()
        }
        (_, Some(Tab::Class)) => view! { <class::Class plan /> }.into_any(),
        (_, Some(Tab::Progress)) => progress::Progress().into_any(),
        (_, Some(Tab::Invite)) => invite::Invite().into_any(),
        (_, Some(Tab::Plan)) => view! { <plan::PlanForm draft /> }.into_any(),
        (_, Some(Tab::Data)) => view! { <data::Data plan /> }.into_any(),
    }
    };
    view! {
        <div class="heading">
            <div>
                <p class="quiet"><a href="./#study">"All studies"</a>{format!(" · {}", seats::title(ledger.role))}{move || plan.read().closed.then_some(" · closed")}</p>
                <h1>{move || Some(plan.get().name).filter(|name| !name.is_empty()).unwrap_or("Study".into())}</h1>
            </div>
            <div class="bar">
                <SaveState ledger />
                {(ledger.role != Role::Annotator).then(|| view! {
                    <div class="segments" role="group" aria-label="View">
                        {move || plan.read().classroom.then(|| button((Tab::Class, "Class")))}
                        {[(Tab::Progress, "Progress"), (Tab::Invite, "Invite"), (Tab::Plan, "Plan"), (Tab::Data, "Data")].map(button)}
                    </div>
                })}
            </div>
        </div>
        {content}
    }
}
