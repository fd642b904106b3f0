//! What happens to a study's data: export, the shared model, withdrawal, closing and deletion.

use handwave_store::Request;
use handwave_study::{
    Change,
    access::Role,
    api::{Notice, SharedModel},
    plan::Plan,
};
use handwave_ui::{
    Failure, Ledger, Library, Shelf,
    widgets::{DangerButton, Switch},
};
use leptos::prelude::*;

use crate::studio::label::ExportDialog;

/// Hands one of this browser's models to a study's participants.
pub async fn share(ledger: Ledger, shelf: Shelf, name: &str) -> Result<(), Failure> {
    let (remote, kept) = ledger.remote.get_value().zip(shelf.find(name)).ok_or("it is gone")?;
    if kept.tainted {
        return Err("someone that it learnt from has withdrawn; train it again".into());
    }
    remote
        .request("PUT", &format!("model?name={}", js_sys::encode_uri_component(name)))
        .blob(&kept.model.file.0)
        .send()
        .await?;
    ledger.notices.news("Participants can now try this model.".into());
    Ok(())
}

/// Changes the plan as it stands.
pub fn amend(ledger: Ledger, change: impl FnOnce(Plan) -> Plan + 'static) {
    ledger.edit(move |draft| {
        _ = draft.study.plan.clone().map(|plan| draft.push(Change::PlanSet(Box::new(change(*plan)))))
    });
}

/// Only a shared study's owner sees it.
#[component]
pub fn ShareButton(name: String) -> impl IntoView {
    let (ledger, shelf, name) = (expect_context::<Library>().ledger, expect_context::<Shelf>(), StoredValue::new(name));
    let press = move |_| {
        let name = name.get_value();
        ledger.notices.attempt("The model was not shared", async move { share(ledger, shelf, &name).await });
    };
    (ledger.is_shared() && ledger.role == Role::Owner)
        .then(|| view! { <button on:click=press>"Share with participants"</button> })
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
    let close = move |closed: bool| amend(ledger, move |plan| Plan { closed, ..plan });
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
                <p class="quiet">"Erases one participant's takes, answers and labels from the server, and from annotators' browsers at their next contact. Progress lists everyone, with a button for each."</p>
                <div class="row fields">
                    <input aria-label="Completion code" placeholder="Their code" on:input=move |event| code.set(event_target_value(&event)) />
                    <fieldset disabled=move || code.read().trim().is_empty()><DangerButton text="Erase them" warning="All that this participant gave will be erased. That cannot be undone." sure="Erase for good" on_sure=withdraw /></fieldset>
                </div>
            </section>
            <section class="card" aria-label="Ending the study">
                <h2>"Ending the study"</h2>
                <Switch on=Signal::derive(move || plan.read().closed) set=close>"Closed: it takes no more participants or takes"</Switch>
                <p class="quiet">{move || match plan.get().delete_after {
                    day if day.is_empty() => "It has no deletion date.".into(),
                    day => format!("The server deletes it after {day}."),
                }}</p>
                <DangerButton text="Delete the study" warning="Every take, label and answer will be erased, from the server and from everyone's browsers. Restoring a backup does not bring it back." sure="Delete everything for good" on_sure=move || ask(delete(""), "The study was not deleted", "The study has been deleted.") />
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
