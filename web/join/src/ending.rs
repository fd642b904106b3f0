//! The completion code, and withdrawal.

use handwave_study::{Change, plan::completion_code};
use handwave_ui::{
    Contact, Ledger,
    browser::{address_of, count},
    widgets::{CopyField, DangerButton},
};
use leptos::prelude::*;

use crate::arrival::Address;

pub fn withdrawal_link(ledger: Ledger) -> String {
    address_of(&format!(
        "join.html#withdraw={}",
        ledger.remote.get_value().map(|remote| remote.key).unwrap_or_default()
    ))
}

#[component]
pub fn Done(ledger: Ledger, has_model: Signal<bool>, is_class: bool, sittings_after: u32) -> impl IntoView {
    let address: StoredValue<Address> = expect_context();
    let is_finished = move || ledger.study.read().participants.get(&ledger.author).is_some_and(|me| me.finished);
    if !untrack(is_finished) {
        ledger.edit(|draft| draft.push(Change::Finished));
    }
    // Nobody gets this far with takes that they have not passed.
    ledger.holds_takes.set(false);
    let is_sent = Memo::new(move |_| is_finished() && ledger.unsent.get() == 0);
    let is_stuck = move || matches!(*ledger.contact.read(), Contact::Failed(_));
    let next = move |_| {
        address.read_value().forget();
        drop(location().reload());
    };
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
        <Show when=move || is_sent.get()><button class="link quiet" on:click=next>"Someone else wants to take part on this device"</button></Show>
    }
}

#[component]
pub fn Withdraw(ledger: Ledger, name: String) -> impl IntoView {
    let given = move || {
        let study = ledger.study.read();
        let answers = study
            .participants
            .get(&ledger.author)
            .map_or(0, |me| me.answers.values().filter(|answer| !answer.is_empty()).count());
        format!("You have given it {} and {}.", count(study.clips().count(), "take"), count(answers, "answer"))
    };
    let withdraw = move || {
        ledger.notices.attempt("Nothing was erased", async move {
            let remote = ledger.remote.get_value().expect("a participant has a link");
            remote.request("DELETE", &format!("participants/{}", ledger.author)).send().await?;
            ledger.store().await?.wipe(true).await?;
            Ok(location().reload().map_err(handwave_wire::describe)?)
        });
    };
    view! {
        <h1>{format!("Withdraw from “{name}”")}</h1>
        <p class="lead">{given}</p>
        <p>"Withdrawing erases all of that from the server at once, and from the team's browsers when they next connect. Exports and backups that were made earlier are out of reach. It cannot be undone."</p>
        <DangerButton text="Withdraw" sure="Erase my data for good" on_sure=withdraw />
        <button class="link quiet" on:click=|_| drop(window().history().map(|history| history.back()))>"Go back"</button>
    }
}
