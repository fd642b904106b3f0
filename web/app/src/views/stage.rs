//! The live pictures, and what is shown over them.

use handwave_plots::{
    axes::{mel_ticks, shift_ticks, speed_ticks, time_ticks},
    traces,
};
use handwave_recipe::Detection;
use handwave_signal::Kind;
use handwave_wire::live::Request;
use leptos::{ev::PointerEvent, html, prelude::*};

use handwave_ui::{
    canvas::{every_frame, plot_area, show},
    trouble::Trouble,
    widgets::{FileButton, HAND, axis},
};

use crate::live::{Input, Live, Status};

/// Sonar shows magnitude, phase, motion and the echo's waveform; scratch input a Mel spectrogram and its waveform.
#[component]
pub fn Stage(
    /// While this holds a prompt, that is shown instead of what the model recognises.
    #[prop(optional, into)]
    prompt: Signal<Option<(String, bool)>>,
) -> impl IntoView {
    let live: Live = expect_context();
    let [magnitude, phase, motion, wave] = [(); 4].map(|()| NodeRef::<html::Canvas>::new());
    let reading = RwSignal::new([0, 0]);
    let mut drawn = None;
    every_frame(move || {
        let inner = live.inner.read_value();
        if drawn.replace(inner.painted) == Some(inner.painted) {
            return;
        }
        let scroll = &inner.scroll;
        magnitude.get_untracked().and_then(|canvas| show(&canvas, &scroll.magnitude));
        phase.get_untracked().and_then(|canvas| show(&canvas, &scroll.phase));
        // A canvas that cannot be drawn on has nobody to tell.
        motion
            .get_untracked()
            .and_then(|canvas| plot_area(&canvas))
            .and_then(|(area, stroke)| traces::motion(&area, scroll, stroke).ok());
        wave.get_untracked()
            .and_then(|canvas| plot_area(&canvas))
            .and_then(|(area, stroke)| traces::wave(&area, scroll, stroke).ok());
        if let Some((first, last)) = scroll.points.front().zip(scroll.points.back()) {
            let now = [100.0 * last.speed_mps, 1000.0 * (last.approach_m - first.approach_m)]
                .map(|value| value.round() as i32);
            reading.maybe_update(|reading| std::mem::replace(reading, now) != now);
        }
    });

    let kind = Memo::new(move |_| live.kind());
    let speeds =
        move || axis("right", speed_ticks(live.stream.get().and_then(|stream| stream.carrier_hz).unwrap_or(19_000.0)));
    let spectrogram = move |class: &'static str, title: &'static str, canvas: NodeRef<html::Canvas>| {
        view! {
            <figure class=class>
                {axis("left", shift_ticks(1))}
                <div class="picture">
                    <canvas node_ref=canvas role="img" aria-label=format!("{title} spectrogram") />
                    <figcaption>{title}</figcaption>
                    <span class="way toward">"↑ toward"</span>
                    <span class="way away">"↓ away"</span>
                </div>
                {speeds}
            </figure>
        }
    };
    let pictures = move || match kind.get() {
        Kind::Sonar => view! {
            {spectrogram("main", "Magnitude", magnitude)}
            {spectrogram("phase", "Phase", phase)}
            <figure class="motion">
                <div class="picture">
                    <canvas node_ref=motion role="img" aria-label="Speed and distance" />
                    <figcaption>
                        <span class="speed">"Speed " {move || format!("{:+} cm/s", reading.get()[0])}</span>
                        <span class="distance">"Distance " {move || format!("{:+} mm", reading.get()[1])}</span>
                    </figcaption>
                </div>
            </figure>
        }
        .into_any(),
        Kind::Scratch => view! {
            <figure class="main">
                {axis("left", mel_ticks())}
                <div class="picture">
                    <canvas node_ref=magnitude role="img" aria-label="Mel spectrogram" />
                    <figcaption>"Mel spectrogram"</figcaption>
                </div>
            </figure>
        }
        .into_any(),
    };

    let simulated = Memo::new(move |_| live.input.get() == Input::Simulated && live.status.get() == Status::Listening);
    // Keyed, since a new element is what starts the animation; and only those that come while this page is shown.
    let before = live.shown.get_untracked();
    let shown = move || live.shown.get().filter(|shown| Some(shown) != before.as_ref() && prompt.read().is_none());
    let gesture =
        |(_, detection): (u32, Detection)| view! { <div class="gesture" aria-hidden="true">{detection.label}</div> };
    let prompted = move || {
        prompt.get().map(
            |(text, ready)| view! { <div class="gesture prompt" class:ready=ready aria-hidden="true">{text}</div> },
        )
    };
    view! {
        <section class="stage" class:scratch=move || kind.get() == Kind::Scratch aria-label="Live signal">
            {pictures}
            <figure class="wave">
                <div class="picture">
                    <canvas node_ref=wave role="img" aria-label="Waveform" />
                    <figcaption>{move || if kind.get() == Kind::Sonar { "Echo waveform" } else { "Waveform" }}</figcaption>
                </div>
            </figure>
            {move || axis("time", time_ticks(Live::visible_secs(kind.get())))}
            <For each=shown key=|(number, _)| *number children=gesture />
            {prompted}
            <Show when=move || simulated.get()><Hand /></Show>
            <Curtain />
        </section>
    }
}

/// Lies over the pictures, and moves the simulated hand with the pointer.
#[component]
fn Hand() -> impl IntoView {
    let live: Live = expect_context();
    let (pad, place) = (NodeRef::<html::Div>::new(), RwSignal::new(None::<[f32; 2]>));
    let follow = move |event: PointerEvent| {
        let Some(bounds) = pad.get_untracked().map(|pad| pad.get_bounding_client_rect()) else { return };
        let x = ((f64::from(event.client_x()) - bounds.left()) / bounds.width()).clamp(0.0, 1.0) as f32;
        let y = ((f64::from(event.client_y()) - bounds.top()) / bounds.height()).clamp(0.0, 1.0) as f32;
        live.send(&Request::Pointer {
            right: 2.0 * x - 1.0,
            toward: 1.0 - 2.0 * y,
            jump: place.get_untracked().is_none(),
        });
        place.set(Some([x, y]));
    };
    let tap = move |_| {
        let first = live
            .stream
            .get_untracked()
            .filter(|stream| stream.carrier_hz.is_none())
            .and_then(|stream| stream.acts.into_iter().next());
        first.into_iter().for_each(|act| live.send(&Request::Perform(act)));
    };
    let position =
        move || place.get().map_or("display:none".into(), |[x, y]| format!("left:{}%;top:{}%", 100.0 * x, 100.0 * y));
    view! {
        <div class="pad" node_ref=pad on:pointermove=follow on:pointerleave=move |_| place.set(None) on:pointerdown=tap>
            <span class="device">{move || if live.kind() == Kind::Sonar { "Simulated device" } else { "Simulated table" }}</span>
            <svg class="hand" viewBox="0 0 24 24" style=position aria-hidden="true">
                <path d=HAND />
            </svg>
        </div>
    }
}

/// Covers the pictures until there is something in them, and when something is wrong.
#[component]
fn Curtain() -> impl IntoView {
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
        (_, _, Kind::Sonar) => words(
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
            <p>{remedy}</p>
            <div class="row">
                {retry}
                {trouble.leaves_taps().then(|| view! { <button on:click=taps>"Listen for taps instead"</button> })}
                <button on:click=move |_| start_with(Input::Simulated)>"Use a simulated hand"</button>
                <FileButton on_files=move |files| files.into_iter().for_each(|file| live.open(file))>"Open a file"</FileButton>
            </div>
        </div>
    }
}
