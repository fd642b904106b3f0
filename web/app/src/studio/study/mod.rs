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
use handwave_ui::{Contact, Library, SaveState};
use leptos::prelude::*;
pub use seats::{honour_withdrawals, seat};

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

#[component]
fn Shared() -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let is_owner = ledger.role == Role::Owner;
    let plan = Memo::new(move |_| ledger.study.read().plan.as_deref().cloned().unwrap_or_default());
    let chosen = RwSignal::new(None);
    // A new study opens where its next step is.
    let tab = Memo::new(move |before: Option<&Option<Tab>>| {
        let first = || match ledger.study.read_untracked() {
            _ if is_owner && plan.read_untracked().classroom => Tab::Class,
            study if !is_owner || study.tapes().len() + study.participants.len() > 0 => Tab::Progress,
            _ if plan.read_untracked().tasks.is_empty() => Tab::Plan,
            _ => Tab::Invite,
        };
        chosen.get().or(before.copied().flatten()).or_else(|| ledger.loaded.get().then(first))
    });
    let button = move |(it, title): (Tab, &'static str)| {
        (is_owner || matches!(it, Tab::Progress | Tab::Data))
            .then(|| view! { <button aria-pressed=move || (tab.get() == Some(it)).to_string() on:click=move |_| chosen.set(Some(it))>{title}</button> })
    };
    let ended =
        Memo::new(
            move |_| if let Contact::Ended(problem) = ledger.contact.get() { Some(problem.message) } else { None },
        );
    let draft = plan::Drafting::new(plan);
    let content = move || {
        match (ended.get(), tab.get()) {
        (Some(cause), _) => view! { <div class="empty"><h2>"This study is no longer open to you"</h2><p role="alert">{format!("The cause: {cause}.")}</p></div> }.into_any(),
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
