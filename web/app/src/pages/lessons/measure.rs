//! The experiments with a ruler.

use handwave_lessons::readings::{Reading, speed_of_sound_mps};
use handwave_signal::hz_per_mps;
use handwave_ui::{Library, Player, canvas::every_frame};
use handwave_wire::jobs::{Done, Request};
use leptos::prelude::*;

use crate::{
    live::{Live, Status},
    views::Readings,
};

/// Takes a decimal comma too.
fn centimetres(metres: RwSignal<Option<f32>>) -> impl IntoView {
    let read = move |event| {
        let typed = event_target_value(&event).trim().replace(',', ".").parse::<f32>().ok();
        metres.set(typed.filter(|cm| (0.1..=1000.0).contains(cm)).map(|cm| cm / 100.0));
    };
    view! { <label class="field">"Distance by your ruler, in cm"<input inputmode="decimal" on:input=read /></label> }
}

#[component]
pub fn Doppler() -> impl IntoView {
    let (live, library, player): (Live, Library, _) = (expect_context(), expect_context(), Player::default());
    let (latest, metres) = (live.latest(), RwSignal::new(None));
    let hear = move |_| {
        let Some(secs) = live.recent() else { return };
        let clip = live.keep(Live::with_margin(secs), String::new());
        let sound = async move {
            let Done::File(wav) = library.job(Request::Sound(clip.await?.excerpt)).await? else { unreachable!() };
            Ok(wav.0)
        };
        library.attempt("The echo could not be played", player.play(sound));
    };
    let is_gone = move || {
        live.clock.track();
        latest.read().is_none() || live.recent().is_none() || live.status.get() != Status::Listening
    };
    let by_ruler = move || {
        let secs = live.marked().map(|(points, hz)| Reading::of(&points, hz).secs).filter(|secs| *secs > 0.0)?;
        Some(format!("By the ruler, its mean speed was {:.2} m/s.", metres.get()? / secs))
    };
    view! {
        <section class="card" aria-label="Your echo">
            <button disabled=is_gone on:click=hear>"▶ Hear your last move"</button>
            <p class="quiet">"The echo, shifted down to where you can hear it."</p>
            {player.view()}
        </section>
        <Readings>{centimetres(metres)}<p aria-live="polite">{by_ruler}</p></Readings>
    }
}

#[component]
pub fn Ruler() -> impl IntoView {
    let live: Live = expect_context();
    let (approach_m, zero_m, metres) = (RwSignal::new(0.0), RwSignal::new(0.0), RwSignal::new(None));
    every_frame(move || {
        let now = live.inner.read_value().shown().points.back().map_or(0.0, |point| point.approach_m);
        approach_m.maybe_update(|before| std::mem::replace(before, now) != now);
    });
    Effect::new(move || {
        live.stream.track();
        zero_m.set(live.inner.read_value().shown().points.back().map_or(0.0, |point| point.approach_m));
    });
    let carrier_hz = move || live.stream.read().as_ref().and_then(|stream| stream.carrier_hz);
    // A frozen picture is read between its marks.
    let moved_m = Memo::new(move |_| {
        live.marked().map_or(approach_m.get() - zero_m.get(), |(points, hz)| Reading::of(&points, hz).distance_m)
    });
    let turns = move || moved_m.get() * carrier_hz().map_or(0.0, hz_per_mps);
    let outcome = move || {
        let (metres, hz) = (metres.get()?, carrier_hz()?);
        Some(speed_of_sound_mps(turns(), metres, hz).map_or("Move it at least 2 cm.".into(), |mps| {
            format!(
                "2 × {hz:.0} Hz × {metres:.3} m ÷ {:.1} turns gives {mps:.0} m/s. In air at 20 °C it is 343 m/s.",
                turns().abs()
            )
        }))
    };
    view! {
        <section class="card" aria-label="Ruler">
            <div class="row spread dial">
                <svg viewBox="-50 -50 100 100" aria-hidden="true">
                    <circle r="44" />
                    <path d="M0 0V-38" transform=move || format!("rotate({:.0})", 360.0 * turns().fract()) />
                </svg>
                <p><b>{move || format!("{:+.0} mm", 1000.0 * moved_m.get())}</b><br />{move || format!("{:+.1} turns", turns())}</p>
                <button on:click=move |_| zero_m.set(approach_m.get())>"Zero"</button>
            </div>
            {centimetres(metres)}
            <p>{outcome}</p>
        </section>
        <Readings />
    }
}
