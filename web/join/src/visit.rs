//! A participant's way through a study. Where they are follows from their events, so a reload resumes it.

use handwave_store::Remote;
use handwave_study::{
    Change,
    api::Notice,
    plan::{Consent, Question, Signal as Sensing},
    run::Run,
};
use handwave_ui::{Contact, Ledger, LinkWatch, SaveState, browser::today};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use crate::{
    arrival::{Address, stopped},
    consent::ConsentForm,
    ending::{Done, Withdraw, given},
    next_person::{NextPerson, WhoIsThis, is_new_arrival},
    questions::Questions,
    recorder::Recorder,
    takes::Takes,
    unsent::Unsent,
    writing::Writing,
};

#[wasm_bindgen(module = "/src/device.js")]
extern "C" {
    #[wasm_bindgen(js_name = describeDevice)]
    async fn describe_device() -> JsValue;
}

#[derive(Clone, PartialEq)]
enum Step {
    Loading,
    /// With the server's code and its words.
    Stopped(String, String),
    Withdraw,
    WhoIsThis,
    Consent,
    Questions(Vec<Question>),
    Takes,
    Listen,
    Done,
}

#[component]
pub fn Visit(remote: Remote, notice: Notice, consent: Option<Consent>) -> impl IntoView {
    let (watch, address): (LinkWatch, StoredValue<Address>) = (expect_context(), expect_context());
    // If that fails, the next visit erases this device's copy and pulls it again.
    drop(remote.remember());
    watch.follow(remote.clone());
    let (ledger, plan) = (Ledger::open(Some(remote.clone()), expect_context()), StoredValue::new(notice.plan));
    let link = Memo::new(move |_| watch.state(&remote));
    // Takes that could hold talk wait until their maker has had the chance to hear them.
    ledger.holds_takes.set(plan.read_value().signal == Sensing::Scratch);
    ledger.keep_in_sync(false, watch);
    let (has_agreed, withdraws) = (RwSignal::new(false), address.read_value().withdraws);
    let is_known = RwSignal::new(consent.is_some() || !address.read_value().is_shared() || !is_new_arrival());
    let agree = move |consent: Consent| {
        has_agreed.set(true);
        is_known.set(true);
        spawn_local(async move {
            let device = describe_device().await.as_string().unwrap_or_default();
            ledger.edit(move |draft| draft.push(Change::Joined { consent, device }));
        });
    };
    consent.into_iter().for_each(agree);

    let run = Memo::new(move |_| Run::of(&plan.read_value(), &ledger.study.read(), ledger.author, &today()));
    let (recorder, unsent) = (Recorder::new(ledger, plan, run, watch), Unsent::new(ledger));
    let step = Memo::new(move |_| {
        let (study, plan, has_takes_left) = (ledger.study.read(), plan.read_value(), run.read().task.is_some());
        let me = study.participants.get(&ledger.author).filter(|me| {
            (me.finished && plan.sittings < 2) || !has_takes_left || me.consent.version == plan.consent_version()
        });
        let open = |after: bool| {
            let is_open = |question: &&Question| {
                question.after == after && me.is_some_and(|me| !me.answers.contains_key(&question.text))
            };
            Some(plan.questions.iter().filter(is_open).cloned().collect::<Vec<_>>())
                .filter(|open| !open.is_empty())
                .map(Step::Questions)
        };
        let (link, contact) = (link.read(), ledger.contact.read());
        let is_closed = link.status.as_ref().map_or(plan.closed, |status| status.closed);
        let is_refused = matches!(&*contact, Contact::Failed(problem) if problem.code == "closed");
        let has_agreed_here = study.participants.get(&ledger.author).is_some_and(|me| me.consent.takes_part);
        let stopped = |code: &str| Step::Stopped(code.into(), String::new());
        match (link.ended.clone(), me) {
            (Some(problem), _) => Step::Stopped(problem.code, problem.message),
            _ if !ledger.loaded.get() => Step::Loading,
            _ if withdraws => Step::Withdraw,
            _ if is_refused && is_closed => stopped("closed"),
            (_, Some(me)) if me.finished && (plan.sittings < 2 || !has_takes_left) => Step::Done,
            _ if (is_closed && has_takes_left) || plan.tasks.is_empty() => stopped("closed"),
            _ if link.status.as_ref().is_some_and(|status| status.full) => stopped("full"),
            _ if has_agreed_here && !is_known.get() => Step::WhoIsThis,
            (_, None) if has_agreed.get() => Step::Loading,
            (_, None) => Step::Consent,
            _ if has_takes_left => open(false).unwrap_or(Step::Takes),
            _ if ledger.holds_takes.get() && ledger.unsent.get() > 0 && unsent.has_takes() => Step::Listen,
            _ => open(true).unwrap_or(Step::Done),
        }
    });
    let name = plan.read_value().name.clone();
    let has_model = Signal::derive(move || {
        !plan.read_value().signal.is_handwriting() && link.read().status.as_ref().is_some_and(|it| it.model.is_some())
    });
    let (is_class, signal) = plan.with_value(|plan| (plan.classroom, plan.signal));
    let shown = move || match step.get() {
        Step::Loading => view! { <p class="quiet">"Loading…"</p> }.into_any(),
        Step::Stopped(code, message) => stopped(&code, &message),
        Step::Withdraw => {
            view! { <Withdraw name=Some(name.clone()) given=Signal::derive(move || given(ledger)) /> }.into_any()
        }
        Step::WhoIsThis => view! { <WhoIsThis ledger name=name.clone() is_known /> }.into_any(),
        Step::Consent => view! { <ConsentForm plan=plan.get_value() on_consent=agree /> }.into_any(),
        Step::Questions(questions) => view! { <Questions questions ledger /> }.into_any(),
        Step::Takes if signal.is_handwriting() => view! { <Writing ledger run signal /> }.into_any(),
        Step::Takes => view! { <Takes recorder unsent /> }.into_any(),
        Step::Listen => view! { <h1>"Listen, if you like"</h1>{unsent.view(true)} }.into_any(),
        Step::Done => {
            view! { <Done ledger has_model is_class sittings_after=run.read_untracked().sittings_after /> }.into_any()
        }
    };
    let is_in = move || matches!(*step.read(), Step::Questions(_) | Step::Takes | Step::Listen | Step::Done);
    let can_withdraw = move || {
        matches!(step.get(), Step::Stopped(code, _) if code == "closed" || code == "full")
            || (is_in() && step.get() != Step::Done && !recorder.is_running())
    };
    view! {
        {shown}
        <footer>
            <Show when=move || is_in() || (ledger.unsent.get() > 0 && step.get() != Step::Withdraw)><SaveState ledger /></Show>
            <Show when=can_withdraw><a class="quiet" href=crate::ending::withdrawal_link(ledger)>"Withdraw from this study"</a></Show>
            <Show when=move || is_in() && can_withdraw()><NextPerson ledger=Some(ledger) /></Show>
        </footer>
    }
}
