//! The editor: one recording of any length, and its regions.

mod editing;
mod lanes;
mod regions;

pub use editing::{Editing, KEYS};
use handwave_ui::widgets::{Switch, choice};
use leptos::prelude::*;

use super::{desk::Desk, palette::Palette};

#[component]
pub fn Editor() -> impl IntoView {
    let desk: Desk = expect_context();
    move || desk.editing.get().map(|editing| view! { <Open editing /> })
}

#[component]
fn Open(editing: Editing) -> impl IntoView {
    let (desk, recording) = (editing.desk, editing.recording());
    let (player, pause_secs) = (desk.player, RwSignal::new(if recording.carrier_hz.is_some() { 0.5 } else { 0.1 }));
    on_cleanup(move || {
        player.looped.set(false);
        player.speed.set(1.0);
    });
    let button = move |key: &'static str, text: &'static str, needs_region: bool| {
        let (_, title, act) = KEYS.iter().find(|(own, ..)| *own == key).expect("every button has its key");
        let name = (text.chars().count() < 3).then_some(*title);
        view! { <button title=format!("{title} ({key})") aria-label=name disabled=move || needs_region && editing.region.get().is_none() on:click=move |_| act(editing)>{text}</button> }
    };
    let slider = |name: &'static str, value: RwSignal<f64>, [least, most]: [f64; 2]| {
        let set = move |event| value.set(event_target_value(&event).parse().unwrap_or(least));
        view! { <label class="slider">{name}<input type="range" min=least max=most step="0.05" prop:value=value on:input=set /></label> }
    };
    let speeds = || {
        [(1.0, "Full speed"), (0.5, "Half speed"), (0.25, "Quarter speed")]
            .map(|(speed, title)| (speed, title.into()))
            .into()
    };
    let pauses = || [0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.2].map(|secs| (secs, format!("at pauses of {secs} s"))).into();
    let chosen = move || {
        let span = editing.span()?;
        let secs = |sample| editing.source.read_value().recording.secs(sample);
        Some(format!("{:.3} to {:.3} s", secs(span.start), secs(span.end)))
    };
    view! {
        <div class="desk editor">
            <div class="queue">
                <div class="row acts">
                    {button("Escape", "‹ Back", false)}
                    <b class="name">{recording.name().to_owned()}</b>
                    <button title="Space" on:click=move |_| desk.play_or_stop()>{move || if player.is_playing.get() { "Stop" } else { "Play" }}</button>
                    <Switch on=player.looped set=move |on| player.looped.set(on)>"Loop"</Switch>
                    {choice("Speed", speeds, move || player.speed.get(), move |speed| player.speed.set(speed))}
                    {button("-", "−", false)}{button("+", "+", false)}{button("Shift+F", "Fit", false)}
                </div>
                <lanes::Lanes editing />
            </div>
            <aside>
                <section class="card" aria-label="Regions">
                    <div class="row spread"><h2>"Regions"</h2><span class="quiet" data-testid="region">{chosen}</span></div>
                    <fieldset class="stack" disabled=move || editing.stored.get().is_none()>
                        <div class="row acts">
                            {button("Shift+A", "Add", false)}{button("Shift+S", "Split", true)}{button("Shift+M", "Merge", true)}
                            {button(",", "←", true)}{button(".", "→", true)}
                        </div>
                        <div class="row acts">
                            <button disabled=move || desk.assistant.busy.read().is_some() on:click=move |_| editing.propose(pause_secs.get_untracked())>"Cut into regions"</button>
                            {choice("Pause", pauses, move || pause_secs.get(), move |secs| pause_secs.set(secs))}
                        </div>
                    </fieldset>
                    <p class="quiet">{move || desk.assistant.busy.get().unwrap_or("Drag on the picture to draw a region, and drag a region or its edges to move them.".into())}</p>
                </section>
                <Palette />
                <section class="card" aria-label="Picture">
                    {slider("Contrast", editing.contrast, [0.5, 3.0])}
                    {slider("Frequency zoom", editing.magnified, [1.0, 6.0])}
                    {slider("Frequency shift", editing.raised, [-1.0, 1.0])}
                </section>
            </aside>
        </div>
    }
}
