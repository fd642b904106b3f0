//! Start and Stop, the input, the model, and one line on what is happening.

use handwave_signal::Kind;
use handwave_ui::{SHIPPED, Shelf, browser::percent, widgets::FileButton};
use handwave_wire::live::Request;
use leptos::prelude::*;

use crate::live::{Input, Live, Status};

#[component]
pub fn Controls() -> impl IntoView {
    let live: Live = expect_context();
    let running = Memo::new(move |_| live.is_running());
    let choice = move |input: Input, title: &'static str| {
        let chosen = input.clone();
        view! { <button aria-pressed=move || (live.input.get() == chosen).to_string() on:click=move |_| live.choose(input.clone())>{title}</button> }
    };
    let shipped = move |(name, title): (&'static str, &'static str)| {
        view! { <option value=name prop:selected=move || live.model_name.get() == name>{title}</option> }
    };
    let shelf: Shelf = expect_context();
    let own = move || {
        let present = live.model_name.get();
        let mut names: Vec<String> = shelf
            .models
            .read()
            .iter()
            .filter(|kept| kept.model.summary.kind != Kind::Handwriting)
            .map(|kept| kept.name.clone())
            .collect();
        if !names.contains(&present) && SHIPPED.iter().all(|(shipped, _)| *shipped != present) {
            names.push(present.clone());
        }
        names
            .into_iter()
            .map(|name| view! { <option prop:selected=name == present value=name.clone()>{name.clone()}</option> })
            .collect_view()
    };
    let choose_model = move |event| {
        let name = event_target_value(&event);
        match SHIPPED.iter().find(|(shipped, _)| *shipped == name) {
            Some((name, _)) => live.load_shipped(name),
            None => live.load_kept(shelf, &name),
        }
    };
    let act = move |act: String| {
        let title = act.clone();
        view! { <button on:click=move |_| live.send(&Request::Perform(act.clone()))>{title}</button> }
    };
    let acts = move || {
        let acts = live.stream.get().map(|stream| stream.acts).filter(|acts| !acts.is_empty() && running.get())?;
        Some(
            view! { <div class="row acts" role="group" aria-label="Have the simulated hand do">{acts.into_iter().map(act).collect_view()}</div> },
        )
    };
    view! {
        <div class="controls">
            <button class="primary start" class:running=running on:click=move |_| if running.get() { live.stop(None) } else { live.start() }>
                {move || if running.get() { "Stop" } else { "Start" }}
            </button>
            <select aria-label="Model" on:change=choose_model>{SHIPPED.map(shipped)} {own}</select>
            <div class="segments" role="group" aria-label="Source" class:file=move || matches!(*live.input.read(), Input::File(_))>
                {choice(Input::Microphone, "Microphone")}
                {choice(Input::Simulated, "Simulated hand")}
                <FileButton on_files=move |files| files.into_iter().for_each(|file| live.open(file))>"File"</FileButton>
            </div>
        </div>
        <div class="situation">
            <p role="status">{move || situation(live)}</p>
            {acts}
        </div>
    }
}

fn situation(live: Live) -> String {
    let tuning = live.report.get().and_then(|report| report.verdict.ok());
    match (live.status.get(), live.input.get(), tuning) {
        (Status::Stopped(Some(reason)), ..) => reason.into(),
        (Status::Stopped(None) | Status::Trouble(_), ..) if live.model.read().is_none() => "Loading…".into(),
        (Status::Stopped(None) | Status::Trouble(_), ..) => "Not listening.".into(),
        (Status::Loading, ..) => "Loading…".into(),
        (Status::Opening, ..) => "Opening the microphone…".into(),
        (Status::Checking, ..) => "Checking the sound…".into(),
        (Status::Searching(share), ..) => format!("Looking for gestures… {}", percent(share)),
        (Status::Ended, ..) => "The file has ended.".into(),
        (_, Input::File(name), _) => {
            format!("Playing {name}. The log has all its gestures; choose a time there to see one.")
        }
        (_, Input::Simulated, _) if live.kind() == Kind::Sonar => {
            "Simulated. Move the pointer up and down over the picture, or use the arrow keys.".into()
        }
        (_, Input::Simulated, _) => "Simulated. Click on the picture, or choose:".into(),
        (_, _, Some(tuning)) => format!("Listening with a {} kHz tone. Move your hand.", tuning.carrier_hz / 1000),
        (_, _, None) => "Listening. Tap the table.".into(),
    }
}
