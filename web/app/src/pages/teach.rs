use handwave_recipe::{BACKGROUND, Summary};
use handwave_signal::Kind;
use leptos::prelude::*;

use handwave_ui::{
    ReportView, Snippet, Trainer, WorkProgress,
    browser::{count, percent},
};

use crate::{
    live::{Live, Status},
    teacher::{Aim, GESTURES, TAKES, Teacher},
    views::{Controls, Log, Probabilities, Stage},
};

#[component]
pub fn TeachPage() -> impl IntoView {
    let (live, teacher, trainer): (Live, Teacher, Trainer) = (expect_context(), expect_context(), expect_context());
    let prompt = teacher.prompt(false);
    let busy = Memo::new(move |_| prompt.read().is_some() || trainer.work.read().is_some());
    let taught = Memo::new(move |_| live.model.get().filter(|model| model.recipe == "teach"));
    let model = move || taught.get().and_then(|_| live.inner.read_value().model_file.clone());
    view! {
        <h1 class="unseen">"Teach"</h1>
        <div class="workbench" class:asking=move || !busy.get() && taught.read().is_none()>
            <div class="signal"><Controls /><Stage prompt /></div>
            <aside>
                <Show when=move || prompt.read().is_some()><Takes prompt /></Show>
                <WorkProgress />
                <Show when=move || !busy.get()>
                    <Calibrated />
                    {move || taught.get().map(|model| view! { <Taught model=&model /><Probabilities /><Log /> })}
                    <Names open=taught.read_untracked().is_none() />
                    <Calibrate />
                    <Snippet model=Signal::derive_local(model) />
                </Show>
            </aside>
        </div>
        <ReportView />
    }
}

#[component]
fn Names(open: bool) -> impl IntoView {
    let (live, teacher): (Live, Teacher) = (expect_context(), expect_context());
    let boxes = Memo::new(move |_| teacher.names.read().len());
    let (problem, taught) = (
        RwSignal::new(String::new()),
        Memo::new(move |_| live.model.read().as_ref().is_some_and(|model| model.recipe == "teach")),
    );
    let name = move |index: usize| {
        view! {
            <input aria-label=format!("Gesture {}", index + 1) placeholder=format!("Gesture {}", index + 1) maxlength="100" autocapitalize="off"
                prop:value=teacher.names.read_untracked()[index].clone()
                on:input=move |event| teacher.names.write()[index] = event_target_value(&event) />
        }
    };
    let begin = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        match untrack(|| teacher.labels()) {
            Ok(labels) => teacher.begin(Aim::Teach, &labels),
            Err(text) => problem.set(text),
        }
    };
    let advice = move || match live.kind() {
        Kind::Sonar => {
            "Name them, then show each three times. It hears motion toward and away from the device best. To teach taps, choose Taps on the table."
        }
        _ => "Name them, then tap or scratch each three times. To teach hand gestures, choose Hand gestures.",
    };
    view! {
        <details class="card" open=move || open && !taught.get()>
            <summary>"Teach your own gestures"</summary>
            <p class="quiet">{advice}</p>
            <form class="names" on:submit=begin>
                <For each=move || 0..boxes.get() key=|index| *index children=name />
                <p class="danger" role="alert">{problem}</p>
                <div class="row fill">
                    <button type="button" disabled=move || boxes.get() == *GESTURES.end() on:click=move |_| teacher.names.write().push(String::new())>
                        "Add a gesture"
                    </button>
                    <button class="primary">"Show them"</button>
                </div>
            </form>
        </details>
    }
}

#[component]
pub fn Takes(prompt: Memo<Option<(String, bool)>>) -> impl IntoView {
    let teacher: Teacher = expect_context();
    let state = Memo::new(move |_| {
        teacher
            .coach
            .get()
            .map(|(_, coach)| (coach.progress(), coach.prompt().map_or(0, |prompt| prompt.take)))
            .unwrap_or_default()
    });
    let words = move || {
        let ((label, ready), take) = (prompt.get()?, state.get().1);
        Some(format!("{} “{label}”, {take} of {TAKES}", if ready { "Now show" } else { "Hand back, and wait for" }))
    };
    view! {
        <section class="card takes" aria-label="Takes">
            <p aria-live="assertive">{words}</p>
            <progress aria-label="Takes done" max=move || state.get().0.1 value=move || state.get().0.0 />
            <div class="row fill">
                <button disabled=move || state.get().0.0 == 0 on:click=move |_| teacher.redo()>"Redo the last take"</button>
                <button on:click=move |_| teacher.cancel()>"Cancel"</button>
            </div>
        </section>
    }
}

#[component]
fn Taught<'a>(model: &'a Summary) -> impl IntoView + use<> {
    let (live, teacher): (Live, Teacher) = (expect_context(), expect_context());
    let nothing = Memo::new(move |_| {
        live.clock.track();
        live.motion.read().is_none() || live.status.get() != Status::Listening || live.recent().is_none()
    });
    let choice = move |label: String, title: String| view! { <button disabled=nothing on:click=move |_| teacher.correct(label.clone())>{title}</button> };
    let alike = |[a, b]: &[String; 2]| view! { <p class="warning">{format!("“{a}” and “{b}” are too alike to tell apart. Change one, and teach them again.")}</p> };
    view! {
        <section class="card" aria-label="Corrections">
            <h2>"Try them"</h2>
            {model.card.too_alike.iter().map(alike).collect_view()}
            <p class="quiet">{format!("It knows {}. If it gets one wrong, say what that was:", count(model.card.clips, "example"))}</p>
            <div class="row acts">
                {model.labels.iter().map(|label| choice(label.clone(), label.clone())).collect_view()}
                {choice(BACKGROUND.into(), "No gesture".into())}
            </div>
        </section>
    }
}

#[component]
fn Calibrate() -> impl IntoView {
    let (live, teacher): (Live, Teacher) = (expect_context(), expect_context());
    let begin =
        move |_| live.model.get_untracked().into_iter().for_each(|model| teacher.begin(Aim::Calibrate, &model.labels));
    view! {
        <details class="card">
            <summary>"Calibrate the chosen model"</summary>
            <p class="quiet">"Show each of its gestures three times, and a copy of it adapts to you, this desk and this device."</p>
            <button on:click=begin>"Calibrate"</button>
        </details>
    }
}

#[component]
fn Calibrated() -> impl IntoView {
    let teacher: Teacher = expect_context();
    move || {
        let figure = |(name, accuracy): (String, f32)| view! { <p><b>{percent(accuracy)}</b>" "{name}</p> };
        let figures = teacher.calibrated.get()?.into_iter().map(figure).collect_view();
        Some(view! {
            <section class="card" aria-label="Calibration">
                <h2>"Calibrated"</h2>
                <div class="row figures">{figures}</div>
                <p class="quiet">"Of your takes, each answered by a model that had not learnt from it. The report is at the foot of the page."</p>
            </section>
        })
    }
}
