//! Freezing the picture, reading it, and taking it away.

use handwave_lessons::readings::{self, Reading};
use handwave_ui::{
    Notices,
    browser::{blob_of, download},
};
use leptos::{ev::PointerEvent, html, prelude::*};
use wasm_bindgen::prelude::*;

use super::PresentButton;
use crate::live::{Frozen, Live};

#[wasm_bindgen(module = "/src/views/picture.js")]
extern "C" {
    #[wasm_bindgen(js_name = pictureOf, catch)]
    async fn picture_of(selector: &str) -> Result<JsValue, JsValue>;
}

#[component]
pub fn Tools() -> impl IntoView {
    let (live, notices): (Live, Notices) = (expect_context(), expect_context());
    let (is_frozen, is_blank) = (move || live.frozen.read().is_some(), move || live.stream.read().is_none());
    let secs = move |of: fn(Frozen) -> f32| move || -live.frozen.get().map_or(0.0, of);
    let save = move |_| {
        notices.attempt("The picture was not saved", async {
            download("handwave.png", picture_of(".stage").await.map_err(handwave_wire::describe)?.unchecked_into());
            Ok(())
        });
    };
    on_cleanup(move || live.thaw());
    view! {
        <div class="row acts under">
            <button disabled=is_blank on:click=move |_| if is_frozen() { live.thaw() } else { live.freeze() }>
                {move || if is_frozen() { "Unfreeze" } else { "Freeze" }}
            </button>
            <Show when=is_frozen>
                <label class="slider">
                    "Rewind"
                    <input type="range" step="0.1" max="0" min=secs(|it| (10.0 * it.most_secs).floor() / 10.0) prop:value=secs(|it| it.back_secs)
                        on:input=move |event| live.rewind(-event_target_value(&event).parse().unwrap_or(0.0)) />
                </label>
            </Show>
            <button disabled=is_blank on:click=save>"Save as PNG"</button>
            <PresentButton />
        </div>
    }
}

/// Lies over frozen pictures. A drag marks a stretch of them.
#[component]
pub fn Marks() -> impl IntoView {
    let (live, pad): (Live, _) = (expect_context(), NodeRef::<html::Div>::new());
    let mark = move |event: &PointerEvent, ends: &[usize]| {
        let Some(bounds) = pad.get_untracked().map(|pad| pad.get_bounding_client_rect()) else { return };
        let at = ((f64::from(event.client_x()) - bounds.left()) / bounds.width()).clamp(0.0, 1.0) as f32;
        live.frozen.write().iter_mut().for_each(|frozen| ends.iter().for_each(|&end| frozen.marks[end] = at));
    };
    let place = move || {
        live.frozen
            .get()
            .map(|Frozen { marks: [a, b], .. }| format!("left:{}%;width:{}%", 100.0 * a.min(b), 100.0 * (a - b).abs()))
    };
    view! {
        <div class="marks" node_ref=pad on:pointerdown=move |event| mark(&event, &[0, 1])
            on:pointermove=move |event| _ = (event.buttons() == 1).then(|| mark(&event, &[1]))>
            <div style=place />
        </div>
    }
}

/// What the marked stretch of a frozen sonar picture comes to.
#[component]
pub fn Readings(#[prop(optional)] children: Option<ChildrenFn>) -> impl IntoView {
    let live: Live = expect_context();
    let marked = Memo::new(move |_| live.marked());
    let reading =
        Memo::new(move |_| marked.read().as_ref().map(|(points, hz)| Reading::of(points, *hz)).unwrap_or_default());
    let row = move |name: &'static str, text: fn(Reading) -> String| view! { <div><dt>{name}</dt><dd>{move || text(reading.get())}</dd></div> };
    let slider = move |name: &'static str, end: usize| {
        let slide = move |event| {
            live.frozen
                .write()
                .iter_mut()
                .for_each(|it| it.marks[end] = event_target_value(&event).parse().unwrap_or(0.0))
        };
        view! { <label class="slider">{name}<input type="range" max="1" step="0.005" prop:value=move || live.frozen.get().map_or(0.0, |it| it.marks[end]) on:input=slide /></label> }
    };
    let save = move |_| {
        marked
            .get()
            .into_iter()
            .for_each(|(points, hz)| download("handwave-trace.csv", blob_of(readings::csv(&points, hz).as_bytes())))
    };
    view! {
        <Show when=move || marked.read().is_some()>
            <section class="card" aria-label="Readings">
                <h2>"Between the marks"</h2>
                <dl class="readings">
                    {row("Time", |it| format!("{:.2} s", it.secs))}
                    {row("Mean shift", |it| format!("{:+.0} Hz", it.mean_shift_hz))}
                    {row("Mean speed", |it| format!("{:+.2} m/s", it.mean_speed_mps))}
                    {row("Distance", |it| format!("{:+.0} mm", 1000.0 * it.distance_m))}
                </dl>
                <div class="row fill">{slider("From", 0)}{slider("To", 1)}</div>
                {children.as_ref().map(|children| children())}
                <button on:click=save>"Save as CSV"</button>
            </section>
        </Show>
    }
}
