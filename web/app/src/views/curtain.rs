//! What covers a picture until there is something in it, and when something is wrong.

use handwave_signal::Kind;
use handwave_ui::{trouble::Trouble, widgets::FileButton};
use leptos::prelude::*;

use super::device::DeviceReport;
use crate::live::{Input, Live, Status};

#[component]
pub fn Curtain(
    /// A title and a text to show whenever nothing listens.
    #[prop(optional)]
    welcome: Option<(&'static str, &'static str)>,
) -> impl IntoView {
    let live: Live = expect_context();
    let words = |title: &'static str, text: &'static str| {
        Some(view! { <div class="curtain"><h2>{title}</h2><p>{text}</p></div> }.into_any())
    };
    let status = Memo::new(move |_| match live.status.get() {
        Status::Searching(_) => Status::Searching(0.0),
        status => status,
    });
    move || match (status.get(), live.input.get(), live.kind()) {
        (Status::Trouble(trouble), ..) => Some(ways_on(live, &trouble).into_any()),
        (Status::Checking, ..) => words(
            "Checking the sound",
            "Hold still for two seconds while Handwave finds a tone that this device can play and hear.",
        ),
        (Status::Opening, ..) => {
            words("Opening the microphone", "Allow it if the browser asks. Nothing that it hears leaves this device.")
        }
        (Status::Listening | Status::Ended, ..) => None,
        _ if welcome.is_some() => welcome.and_then(|(title, text)| words(title, text)),
        _ if live.stream.read().is_some() => None,
        (_, Input::File(_), _) => {
            words("Listening to the file", "Its gestures go into the log, and then its picture plays.")
        }
        (_, Input::Simulated, _) => {
            words("A simulated hand", "Press Start. The hand follows your pointer, and no sound is played or recorded.")
        }
        (_, _, Kind::Scratch) => words(
            "Turn the table into a button",
            "Put this device on a table, press Start, and tap beside it with a knuckle, a nail or a fingertip.",
        ),
        _ => words(
            "See your hand with sound",
            "Press Start, then move a hand toward this device. It plays a very high tone and draws the echo. Children and pets may hear the tone, and Esc silences it.",
        ),
    }
}

fn ways_on(live: Live, trouble: &Trouble) -> impl IntoView + use<> {
    let (cause, remedy) = trouble.words();
    let start_with = move |input: Input| {
        live.input.set(input);
        live.start();
    };
    let taps = move |_| {
        live.load_shipped("taps");
        live.start();
    };
    let retry = (!matches!(trouble, Trouble::File(_)))
        .then(|| view! { <button class="primary" on:click=move |_| live.start()>"Try again"</button> });
    view! {
        <div class="curtain trouble" role="alert">
            <h2>{cause}</h2>
            <p>{remedy}{(*trouble == Trouble::Denied).then_some(" Nothing that it hears here leaves this device.")}</p>
            <div class="row">
                {retry}
                {trouble.leaves_taps().then(|| view! { <button on:click=taps>"Listen for taps instead"</button> })}
                <button on:click=move |_| start_with(Input::Simulated)>"Use a simulated hand"</button>
                <FileButton on_files=move |files| files.into_iter().for_each(|file| live.open(file))>"Open a file"</FileButton>
            </div>
            <DeviceReport />
        </div>
    }
}
