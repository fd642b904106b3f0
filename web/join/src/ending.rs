//! The completion code, and withdrawal.

use handwave_store::Request;
use handwave_study::{Change, plan::completion_code, run::is_own_take};
use handwave_ui::{
    Contact, Ledger, Notices,
    browser::{address_of, count},
    widgets::{CopyField, DangerButton},
};
use leptos::prelude::*;

use crate::{arrival::Address, next_person::NextPerson};

pub fn withdrawal_link(ledger: Ledger) -> String {
    address_of(&format!(
        "join.html#withdraw={}",
        ledger.remote.get_value().map(|remote| remote.key).unwrap_or_default()
    ))
}

#[component]
pub fn Done(ledger: Ledger, has_model: Signal<bool>, is_class: bool, sittings_after: u32) -> impl IntoView {
    let is_finished = move || ledger.study.read().participants.get(&ledger.author).is_some_and(|me| me.finished);
    if !untrack(is_finished) {
        ledger.edit(|draft| draft.push(Change::Finished));
    }
    // Nobody gets this far with takes that they have not passed.
    ledger.holds_takes.set(false);
    let is_sent = Memo::new(move |_| is_finished() && ledger.unsent.get() == 0);
    // Their takes will arrive later, or as a file. It is otherwise if the server has refused them.
    let is_stuck = move || matches!(&*ledger.contact.read(), Contact::Failed(problem) if problem.code != "closed");
    let model = ledger.remote.get_value().map(|remote| format!("./#model={}.{}", remote.seat.study, remote.key));
    let (invitation, sent) = match is_class {
        true => (
            "Try the class's model",
            "Everything has arrived. Keep this page open, and the class's model will appear here.",
        ),
        false => ("Try the study's model", "Everything has arrived. You can close this page."),
    };
    view! {
        <h1>"Thank you"</h1>
        <p class="lead" role="status">{move || if is_sent.get() { sent } else { "Please keep this page open until everything has been sent." }}</p>
        {(sittings_after > 0).then(|| view! {
            <p><b>{format!("Please come back on {}, about a week apart, through the same link and in this browser.", count(sittings_after as usize, "more day"))}</b></p>
        })}
        // People leave as soon as they have their code.
        <Show when=move || !is_class && (is_sent.get() || is_stuck())>
            <p>"Your completion code is"</p>
            <p class="code" data-testid="code">{completion_code(&ledger.author.to_string())}</p>
        </Show>
        <h2>"If you change your mind"</h2>
        <p>"Keep this link. It lets you erase everything that you gave."</p>
        <CopyField name="Withdrawal link" text=withdrawal_link(ledger) />
        {move || model.clone().filter(|_| has_model.get()).map(|link| view! { <a class="button primary" href=link>{invitation}</a> })}
        <Show when=move || is_sent.get()><NextPerson ledger=Some(ledger) /></Show>
    }
}

/// What has come through this link, as a sentence.
pub fn given(ledger: Ledger) -> String {
    let study = ledger.study.read();
    let answers =
        study.participants.get(&ledger.author).map_or(0, |me| me.answers.values().filter(|it| !it.is_empty()).count());
    let (own, others): (Vec<_>, Vec<_>) = study.clips().partition(|clip| is_own_take(study.tape_of(clip)));
    let mut text = format!("You have given it {} and {}.", count(own.len(), "take"), count(answers, "answer"));
    if !others.is_empty() {
        text += &format!(
            " Another device gave {} under the same id. The withdrawal link there erases those, and so can the study's owner.",
            count(others.len(), "take")
        );
    }
    text
}

/// It works for a link that has been revoked too, which is told neither the study's name nor what was given.
#[component]
pub fn Withdraw(name: Option<String>, given: Signal<String>) -> impl IntoView {
    let (address, notices): (StoredValue<Address>, Notices) = (expect_context(), expect_context());
    let withdraw = move || {
        notices.attempt("Nothing was erased", async move {
            let key = address.read_value().own_key();
            Request::new(&key, "DELETE", "seat").send().await?;
            // The page then learns that its link has ended, and erases this device's copy as any page would.
            Ok(location().reload().map_err(handwave_wire::describe)?)
        });
    };
    view! {
        <h1>{name.map_or("Withdraw from the study".into(), |name| format!("Withdraw from “{name}”"))}</h1>
        <p class="lead">{given}</p>
        <p>"Withdrawing erases what you gave from the server at once, and from the team's browsers when they next connect. Exports and backups that were made earlier are out of reach."</p>
        <DangerButton text="Withdraw" warning="Your takes and answers will be erased. That cannot be undone." sure="Erase my data for good" on_sure=withdraw />
        <button class="link quiet" on:click=|_| drop(window().history().map(|history| history.back()))>"Go back"</button>
    }
}
