//! Several people at one device, each under a consent of their own.

use handwave_ui::{Ledger, LinkWatch};
use leptos::prelude::*;

use crate::arrival::Address;

/// Whether the page was opened anew, and not just reloaded by whoever was using it.
pub fn is_new_arrival() -> bool {
    let navigation = window().performance().map(|performance| performance.get_entries_by_type("navigation").get(0));
    navigation.and_then(|it| js_sys::Reflect::get(&it, &"type".into()).ok()).is_none_or(|kind| kind != "reload")
}

/// Starts again for someone else, where the link is one that many share.
///
/// What the person before has given goes to the server first, except takes that they never got to listen to.
#[component]
pub fn NextPerson(ledger: Option<Ledger>, #[prop(optional)] is_prominent: bool) -> impl IntoView {
    let (address, watch): (StoredValue<Address>, LinkWatch) = (expect_context(), expect_context());
    let is_sending =
        move || ledger.is_some_and(|it| it.saving.get() > 0 || (it.unsent.get() > 0 && !it.holds_takes.get()));
    let begin = move || {
        address.read_value().forget();
        drop(location().reload());
    };
    let next = move |_| {
        let Some(ledger) = ledger else { return begin() };
        ledger.notices.attempt("The page could not start again", async move {
            watch.forget(&ledger.remote.get_value().expect("a participant has a link")).await.map(|()| begin())
        });
    };
    address.read_value().is_shared().then(|| {
        view! {
            <button class=if is_prominent { "other-person" } else { "link quiet" } disabled=is_sending on:click=next>
                "Someone else wants to take part on this device"
            </button>
        }
    })
}

/// Asks who has come, when this device has a run that is not finished.
#[component]
pub fn WhoIsThis(ledger: Ledger, name: String, is_known: RwSignal<bool>) -> impl IntoView {
    view! {
        <h1>"Was that you?"</h1>
        <p class="lead">{format!("Someone began “{name}” on this device, and has not finished.")}</p>
        <NextPerson ledger=Some(ledger) is_prominent=true />
        <button class="primary" on:click=move |_| is_known.set(true)>"That was me: carry on"</button>
    }
}
