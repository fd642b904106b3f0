//! The pictures that a lesson makes of the latest gestures.

use handwave_lessons::{Panel, Topic};
use handwave_ui::{Library, canvas::show};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Request},
    live,
};
use leptos::{html, prelude::*};

use crate::live::{Input, Live, Status};

/// `asked` starts the experiment that needs no gesture.
#[component]
pub fn Exhibit(topic: Topic, asked: RwSignal<bool>) -> impl IntoView {
    let (live, library): (Live, Library) = (expect_context(), expect_context());
    let (panels, clips) = (RwSignal::new(Vec::<Panel>::new()), StoredValue::new_local(Vec::<Excerpt>::new()));
    let explain = move |clips: Vec<Excerpt>| async move {
        let model = Js(live.inner.read_value().model_file.clone().ok_or("no model is loaded")?);
        let Done::Explained(made) = library.job(Request::Explain { topic, model, clips }).await? else {
            unreachable!()
        };
        panels.try_set(made.unpack());
        Ok(())
    };
    let latest = live.latest();
    Effect::new(move || match (topic, latest.get()) {
        (Topic::Neighbour, _) if asked.get() && panels.read_untracked().is_empty() => {
            library.attempt("The experiment failed", explain(Vec::new()))
        }
        (Topic::Neighbour, _) | (_, None) => {}
        _ if live.status.get_untracked() != Status::Listening => {}
        (_, Some(secs)) => {
            let clip = live.keep(
                if topic == Topic::Mel { secs.start - 0.03..secs.end + 0.1 } else { Live::with_margin(secs) },
                String::new(),
            );
            library.attempt("The gesture could not be drawn", async move {
                let excerpt = clip.await?.excerpt;
                let last_two = |clips: &mut Vec<Excerpt>| {
                    *clips = clips.pop().into_iter().chain([excerpt]).collect();
                    clips.clone()
                };
                let Some(clips) = clips.try_update_value(last_two) else { return Ok(()) };
                explain(clips).await
            });
        }
    });

    // The window sizes are shown one at a time.
    let size = RwSignal::new(0);
    let shown = move || match panels.get() {
        panels if topic == Topic::Window => panels.into_iter().skip(size.get()).take(1).collect(),
        panels => panels,
    };
    let waiting = match topic {
        Topic::Warping => "Make two gestures, one after the other, and their match appears here.",
        Topic::Mel => "Your last tap appears here.",
        Topic::Neighbour => "Simulating five people…",
        _ => "Your last gesture appears here.",
    };
    let slider = move || {
        let (last, title) = (
            move || panels.read().len().max(1) - 1,
            move || panels.read().get(size.get()).map(|panel| panel.title.clone()),
        );
        view! {
            <label class="slider">
                "Window"
                <input type="range" max=last aria-valuetext=title prop:value=size on:input=move |event| size.set(event_target_value(&event).parse().unwrap_or(0)) />
            </label>
        }
    };
    view! {
        <section class="exhibit" aria-label="Exhibit" hidden=move || topic == Topic::Neighbour && !asked.get()>
            <Show when=move || !panels.read().is_empty() fallback=move || view! { <p class="waiting">{waiting}</p> }>
                <div class="panels">{move || shown().into_iter().map(panel).collect_view()}</div>
                {(topic == Topic::Window).then(slider)}
            </Show>
        </section>
    }
}

fn panel(Panel { title, caption, image, line }: Panel) -> impl IntoView {
    let canvas = NodeRef::<html::Canvas>::new();
    let is_coarse = image.width < 100;
    canvas.on_load(move |canvas| _ = show(&canvas, &image));
    let points: Vec<String> = line.iter().map(|[x, y]| format!("{:.3},{:.3}", x, 1.0 - y)).collect();
    view! {
        <figure>
            <div class="picture">
                <canvas node_ref=canvas class:coarse=is_coarse role="img" aria-label=title.clone() />
                <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true"><polyline points=points.join(" ") /></svg>
            </div>
            <figcaption><b>{title}</b>" "{caption}</figcaption>
        </figure>
    }
}

/// Has the simulated hand move as this person and at this pace, for as long as the calling component is shown.
pub fn mime(live: Live, manner: impl Fn() -> (u32, f32) + 'static) {
    let send = move |(person, slowness)| live.send(&live::Request::Mime { person, slowness });
    Effect::new(move || {
        live.stream.track();
        send(manner());
    });
    on_cleanup(move || send((0, 1.0)));
}

#[component]
pub fn Pace() -> impl IntoView {
    let (live, is_slow): (Live, _) = (expect_context(), RwSignal::new(false));
    mime(live, move || (0, if is_slow.get() { 1.6 } else { 0.8 }));
    let button = move |slow: bool, title: &'static str| {
        view! { <button aria-pressed=move || (is_slow.get() == slow).to_string() on:click=move |_| is_slow.set(slow)>{title}</button> }
    };
    view! {
        <Show when=move || live.input.get() == Input::Simulated>
            <section class="card"><h2>"The simulated hand"</h2><div class="segments">{button(false, "Fast")}{button(true, "Slow")}</div></section>
        </Show>
    }
}
