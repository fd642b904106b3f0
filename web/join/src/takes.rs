//! The screen on which takes are given.

use handwave_study::{
    Change, Spoilt,
    plan::{Signal as Sensing, screened_out_code},
};
use handwave_ui::{
    Prompt,
    canvas::{every_frame, show},
    trouble::Trouble,
};
use leptos::{html, prelude::*};

use crate::{
    recorder::{Phase, Recorder},
    unsent::Unsent,
};

#[derive(Clone, PartialEq)]
enum Screen {
    Paused,
    Queueing,
    Checking,
    Prompts,
    Failed(Trouble),
}

#[component]
pub fn Takes(recorder: Recorder, unsent: Unsent) -> impl IntoView {
    on_cleanup(move || recorder.pause());
    let (ledger, is_sonar) = (recorder.ledger, recorder.plan.read_value().signal == Sensing::Sonar);
    let screen = Memo::new(move |_| match recorder.phase.get() {
        Phase::Paused => Screen::Paused,
        Phase::Queueing => Screen::Queueing,
        Phase::Checking => Screen::Checking,
        Phase::Failed(trouble) => Screen::Failed(trouble),
        _ => Screen::Prompts,
    });
    let advice = match is_sonar {
        true => {
            "Lay the device on a table, take out any headphones, and set the volume to about half. It will play a very high tone."
        }
        false => "Lay the device on a bare table, in a quiet room.",
    };
    move || match screen.get() {
        Screen::Paused => {
            let (run, has_begun) =
                (recorder.run.get_untracked(), ledger.study.read_untracked().clips().next().is_some());
            view! {
                <h1>{if has_begun { "Paused" } else { "Get ready" }}</h1>
                <p class="lead">{advice}</p>
                <p>{if has_begun {
                    format!("{} of {} takes are done. You can close this page, and come back through the same link.", run.done, run.total)
                } else {
                    "After a sound check, each prompt counts down by itself. You need not touch the screen.".into()
                }}</p>
                {move || (ledger.holds_takes.get() && unsent.has_takes()).then(|| unsent.view(false))}
                <button class="primary" on:click=move |_| recorder.start()>{if has_begun { "Resume" } else { "Start" }}</button>
            }
            .into_any()
        }
        Screen::Queueing => view! {
            <h1>"Wait for your turn"</h1>
            <p class="lead" role="status">"The phones check their sound one after another. Leave this page open."</p>
            <button on:click=move |_| recorder.pause()>"Cancel"</button>
        }
        .into_any(),
        Screen::Checking => view! {
            <h1>"Checking the sound"</h1>
            <p class="lead" role="status">"Allow the microphone if you are asked, and keep still for a moment."</p>
            <button on:click=move |_| recorder.pause()>"Cancel"</button>
        }
        .into_any(),
        Screen::Prompts => view! { <Prompts recorder unsent /> }.into_any(),
        Screen::Failed(trouble) => {
            let (cause, remedy) = trouble.words();
            let is_screened_out = move || {
                ledger
                    .study
                    .read()
                    .participants
                    .get(&ledger.author)
                    .and_then(|me| Some(!me.check.as_ref()?.fault.is_empty()))
            };
            view! {
                <h1>{cause}</h1>
                <p class="lead" role="alert">{remedy}</p>
                <Show when=move || is_screened_out() == Some(true)>
                    <p>"If it does not work, this device cannot take part, which is no fault of yours. Your code for that is"</p>
                    <p class="code" data-testid="code">{screened_out_code(&ledger.author.to_string())}</p>
                </Show>
                <button class="primary" on:click=move |_| recorder.start()>"Try again"</button>
            }
            .into_any()
        }
    }
}

#[component]
fn Prompts(recorder: Recorder, unsent: Unsent) -> impl IntoView {
    let (ledger, run, canvas) = (recorder.ledger, recorder.run, NodeRef::<html::Canvas>::new());
    let (signal, take_secs, is_class) = recorder.plan.with_value(|plan| (plan.signal, plan.take_secs, plan.classroom));
    let is_sounding = move || {
        signal == Sensing::Sonar
            && (!is_class || matches!(recorder.phase.get(), Phase::Countdown(1) | Phase::Recording))
    };
    every_frame(move || {
        _ = canvas.get_untracked().and_then(|canvas| show(&canvas, &recorder.scroll.read_value().magnitude))
    });
    let task = Memo::new(move |_| run.read().task.clone().unwrap_or_default());
    let progress = move || {
        run.with(
            |run| if run.is_practice { "Practice".into() } else { format!("Take {} of {}", run.done + 1, run.total) },
        )
    };
    let feedback = move || match (run.read().retry, run.read().redoable) {
        (Some(Spoilt::Clipping), _) => "That was too loud. Once more, please.",
        (Some(Spoilt::Dropout), _) => "The sound broke up. Once more, please.",
        (Some(_), _) => "Nothing was picked up. Once more, closer to the device.",
        (None, Some(_)) => "Got that one.",
        (None, None) => "",
    };
    let cue = move || match recorder.phase.get() {
        Phase::Countdown(beat) => beat.to_string(),
        Phase::Recording => if task.read().idle { "Keep still" } else { "Go" }.into(),
        _ if recorder.is_silenced.get() => "Silenced".into(),
        _ if is_class => "Wait".into(),
        _ => "Ready".into(),
    };
    let redo = move |_| {
        let Some(clip) = run.read_untracked().redoable else { return };
        recorder.is_interrupted.set_value(true);
        ledger.notices.attempt("The take was not taken back", async move {
            if !(ledger.holds_takes.get_untracked() && unsent.discard(clip).await?) {
                ledger
                    .draft(Vec::new(), |draft| draft.push(Change::ClipSpoilt { clip, reason: Some(Spoilt::Redone) }))
                    .await?;
            }
            // Again, since the prompt that began meanwhile was still the old one.
            recorder.is_interrupted.set_value(true);
            Ok(())
        });
    };
    view! {
        <div class="row spread"><b data-testid="progress">{progress}</b><span class="quiet">{move || is_sounding().then_some("Tone on")}</span></div>
        <progress aria-label="Takes done" value=move || run.read().done max=move || run.read().total />
        <section class="cue" class:go=move || recorder.phase.get() == Phase::Recording style=format!("--secs:{take_secs}s")>
            <h1 aria-live="assertive">{move || task.get().title}</h1>
            <p>{move || task.get().instruction}</p>
            {move || view! { <Prompt task=task.get() signal ledger /> }}
            <p class="count" data-testid="cue" aria-live="assertive">{cue}</p>
            <canvas node_ref=canvas role="img" aria-label="What the microphone hears" />
        </section>
        <p class="feedback" role="status">{feedback}</p>
        <div class="row fill">
            <button disabled=move || run.read().redoable.is_none() on:click=redo>"Redo the last"</button>
            <button on:click=move |_| recorder.pause()>"Pause"</button>
        </div>
    }
}
