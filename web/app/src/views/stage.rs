//! The live pictures, and what is shown over them.

use handwave_plots::{
    axes::{mel_ticks, shift_ticks, speed_ticks, time_ticks},
    traces,
};
use handwave_recipe::Detection;
use handwave_signal::Kind;
use handwave_ui::{
    canvas::{every_frame, plot_area, show},
    widgets::axis,
};
use leptos::{html, prelude::*};

use super::{Curtain, Hand, freeze::Marks};
use crate::live::Live;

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
        let scroll = inner.shown();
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
        _ => view! {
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

    // Keyed, since a new element is what starts the animation; and only those that come while this page is shown.
    let before = live.shown.get_untracked();
    let shown = move || {
        live.shown
            .get()
            .filter(|shown| Some(shown) != before.as_ref() && prompt.read().is_none() && live.frozen.read().is_none())
    };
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
            <Show when=move || live.frozen.read().is_some() fallback=|| view! { <Hand /> }><Marks /></Show>
            <Curtain />
        </section>
    }
}
