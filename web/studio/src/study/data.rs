//! What happens to a study's data: export, the shared model, withdrawal, closing and deletion.

use handwave_store::Request;
use handwave_study::{
    Change,
    access::Role,
    api::{Notice, SharedModel},
    plan::Plan,
};
use handwave_ui::{
    Library, Shelf,
    widgets::{DangerButton, Switch},
};
use leptos::prelude::*;

use crate::label::ExportDialog;

/// Lets a shared study's owner hand a model to its participants.
#[component]
pub fn ShareButton(name: String) -> impl IntoView {
    let (ledger, shelf) = (expect_context::<Library>().ledger, expect_context::<Shelf>());
    let remote = ledger.remote.get_value().filter(|_| ledger.role == Role::Owner)?;
    let share = move |_| {
        let Some(kept) = shelf.find(&name) else { return };
        let request = remote
            .request("PUT", &format!("model?name={}", js_sys::encode_uri_component(&name)))
            .blob(&kept.model.file.0);
        ledger.notices.attempt("The model was not shared", async move {
            if kept.tainted {
                return Err("someone that it learnt from has withdrawn; train it again".into());
            }
            request.send().await?;
            ledger.notices.news("Participants can now try this model.".into());
            Ok(())
        });
    };
    Some(view! { <button on:click=share>"Share with participants"</button> })
}

#[component]
pub fn Data(plan: Memo<Plan>) -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let (remote, exporting) = (StoredValue::new(ledger.remote.get_value()?), RwSignal::new(false));
    let (code, model) = (RwSignal::new(String::new()), RwSignal::new(None::<SharedModel>));
    // Sends a request, says so, and looks at what has become of the shared model.
    let ask = move |request: Option<Request>, failing: &'static str, done: &'static str| {
        let notice = remote.read_value().request("GET", "notice");
        ledger.notices.attempt(failing, async move {
            if let Some(request) = request {
                request.send().await?;
                ledger.notices.news(done.into());
            }
            model.try_set(notice.read::<Notice>().await.ok().and_then(|notice| notice.model));
            Ok(())
        });
    };
    ask(None, "", "");
    let delete = move |path: &str| Some(remote.read_value().request("DELETE", path));
    let withdraw = move || {
        let who = js_sys::encode_uri_component(code.get_untracked().trim());
        ask(delete(&format!("participants/{who}")), "Nobody was erased", "That participant has been erased.");
    };
    let close = move |closed: bool| {
        ledger.edit(move |draft| {
            draft
                .study
                .plan
                .clone()
                .into_iter()
                .for_each(|plan| draft.push(Change::PlanSet(Box::new(Plan { closed, ..*plan }))))
        });
    };
    let shared = move || {
        match model.get() {
        None => view! { <p class="quiet">"None. Share one from the "<a href="#train">"Train page"</a>", and participants can try it when they finish."</p> }.into_any(),
        Some(SharedModel { name, tainted, .. }) => view! {
            <p><b>{name}</b></p>
            {tainted.then(|| view! { <p class="warning">"Someone that it may have learnt from has withdrawn. Train it again."</p> })}
            <button on:click=move |_| ask(delete("model"), "The model is still shared", "The model is no longer shared.")>"Stop sharing it"</button>
        }.into_any(),
    }
    };
    let owners = move || {
        view! {
            <section class="card" aria-label="Shared model"><h2>"Shared model"</h2>{shared}</section>
            <section class="card" aria-label="Withdrawal">
                <h2>"Withdrawal"</h2>
                <p class="quiet">"Erases one participant's takes, answers and labels from the server, and from annotators' browsers at their next contact."</p>
                <div class="row fields">
                    <input aria-label="Completion code" placeholder="Their code" on:input=move |event| code.set(event_target_value(&event)) />
                    <fieldset disabled=move || code.read().trim().is_empty()><DangerButton text="Erase them" sure="Erase for good" on_sure=withdraw /></fieldset>
                </div>
            </section>
            <section class="card" aria-label="Ending the study">
                <h2>"Ending the study"</h2>
                <Switch on=Signal::derive(move || plan.read().closed) set=close>"Closed: it takes no more participants or takes"</Switch>
                <p class="quiet">{move || match plan.get().delete_after {
                    day if day.is_empty() => "It has no deletion date.".into(),
                    day => format!("The server deletes it after {day}."),
                }}</p>
                <DangerButton text="Delete the study" sure="Delete everything for good" on_sure=move || ask(delete(""), "The study was not deleted", "The study has been deleted.") />
            </section>
        }
    };
    Some(view! {
        <div class="columns">
            <section class="card" aria-label="Export">
                <h2>"Export"</h2>
                <p class="quiet">"The clips with their labels and tables, for your own analysis or for a public release."</p>
                <button class="primary" on:click=move |_| exporting.set(true)>"Export"</button>
            </section>
            {(ledger.role == Role::Owner).then(owners)}
        </div>
        <ExportDialog open=exporting />
    })
}
