//! A participant's way through a study. Where they are follows from their events, so a reload resumes it.

use handwave_store::Remote;
use handwave_study::{
    Change,
    api::Notice,
    plan::{Consent, Question, Signal as Sensing},
    run::Run,
};
use handwave_ui::{Contact, Ledger, SaveState, browser::today};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use crate::{
    arrival::{Address, stopped},
    consent::ConsentForm,
    ending::{Done, Withdraw},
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
    Consent,
    Questions(Vec<Question>),
    Takes,
    Listen,
    Done,
}

#[component]
pub fn Visit(remote: Remote, notice: Notice, consent: Option<Consent>) -> impl IntoView {
    let (ledger, plan) = (Ledger::open(Some(remote), expect_context()), StoredValue::new(notice.plan));
    // Takes that could hold talk wait until their maker has had the chance to hear them.
    ledger.holds_takes.set(plan.read_value().signal == Sensing::Scratch);
    ledger.keep_in_sync(false);
    let (has_agreed, withdraws) =
        (RwSignal::new(false), expect_context::<StoredValue<Address>>().read_value().withdraws);
    let agree = move |consent: Consent| {
        has_agreed.set(true);
        spawn_local(async move {
            let device = describe_device().await.as_string().unwrap_or_default();
            ledger.edit(move |draft| draft.push(Change::Joined { consent, device }));
        });
    };
    consent.into_iter().for_each(agree);

    let run = Memo::new(move |_| Run::of(&plan.read_value(), &ledger.study.read(), ledger.author, &today()));
    let (recorder, unsent) = (Recorder::new(ledger, plan, run), Unsent::new(ledger));
    let step = Memo::new(move |_| {
        let (study, plan, has_takes_left) = (ledger.study.read(), plan.read_value(), run.read().task.is_some());
        let me = study
            .participants
            .get(&ledger.author)
            .filter(|me| me.finished || !has_takes_left || me.consent.version == plan.consent_version());
        let open = |after: bool| {
            let is_open = |question: &&Question| {
                question.after == after && me.is_some_and(|me| !me.answers.contains_key(&question.text))
            };
            Some(plan.questions.iter().filter(is_open).cloned().collect::<Vec<_>>())
                .filter(|open| !open.is_empty())
                .map(Step::Questions)
        };
        match (ledger.contact.get(), me) {
            (Contact::Ended(problem), _) => Step::Stopped(problem.code, problem.message),
            _ if !ledger.loaded.get() => Step::Loading,
            _ if withdraws => Step::Withdraw,
            (_, Some(me)) if me.finished && (plan.sittings < 2 || !has_takes_left) => Step::Done,
            _ if (plan.closed && has_takes_left) || plan.tasks.is_empty() => {
                Step::Stopped("closed".into(), String::new())
            }
            (_, None) if has_agreed.get() => Step::Loading,
            (_, None) => Step::Consent,
            _ if has_takes_left => open(false).unwrap_or(Step::Takes),
            _ if ledger.holds_takes.get() && ledger.unsent.get() > 0 && unsent.has_takes() => Step::Listen,
            _ => open(true).unwrap_or(Step::Done),
        }
    });
    let (name, had_model) =
        (plan.read_value().name.clone(), notice.model.is_some() && !plan.read_value().signal.is_handwriting());
    let has_model = Signal::derive(move || had_model || recorder.room.get().has_model);
    let (is_class, signal) = plan.with_value(|plan| (plan.classroom, plan.signal));
    let shown = move || match step.get() {
        Step::Loading => view! { <p class="quiet">"Loading…"</p> }.into_any(),
        Step::Stopped(code, message) => stopped(&code, &message),
        Step::Withdraw => view! { <Withdraw ledger name=name.clone() /> }.into_any(),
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
        matches!(step.get(), Step::Stopped(code, _) if code == "closed")
            || (is_in() && step.get() != Step::Done && !recorder.is_running())
    };
    view! {
        {shown}
        <footer>
            <Show when=move || is_in() || (ledger.unsent.get() > 0 && step.get() != Step::Withdraw)><SaveState ledger /></Show>
            <Show when=can_withdraw><a class="quiet" href=crate::ending::withdrawal_link(ledger)>"Withdraw from this study"</a></Show>
        </footer>
    }
}
