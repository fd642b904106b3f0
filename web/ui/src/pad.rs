//! Where handwriting is captured: a finger or pointer on the screen, or the phone in the air.

use gloo::{events::EventListener, timers::callback::Timeout};
use handwave_motion::{Raw, capture::Capture};
use handwave_wire::now_ms;
use leptos::{ev, html, prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use web_sys::{DeviceAcceleration, DeviceMotionEvent, PointerEvent};

use crate::{
    Notices,
    browser::{is_for_field, on_window},
    canvas::every_frame,
};

/// A device that has sent no motion by then has no sensors.
const SENSOR_MS: u32 = 1500;

#[wasm_bindgen]
extern "C" {
    /// Only iOS has it.
    #[wasm_bindgen(catch, js_namespace = DeviceMotionEvent, js_name = requestPermission)]
    fn request_motion() -> Result<js_sys::Promise, JsValue>;

    /// A `PointerEvent`.
    type Moves;

    #[wasm_bindgen(method, catch, js_name = getCoalescedEvents)]
    fn all(this: &Moves) -> Result<Vec<PointerEvent>, JsValue>;

    /// With its fraction, which `web_sys` drops.
    #[wasm_bindgen(method, getter, js_name = clientX)]
    fn x(this: &Moves) -> f64;

    #[wasm_bindgen(method, getter, js_name = clientY)]
    fn y(this: &Moves) -> f64;
}

fn sensed(event: &DeviceMotionEvent) -> Option<[[f64; 3]; 3]> {
    let vector = |it: DeviceAcceleration| Some([it.x()?, it.y()?, it.z()?]);
    let (force, all, turn) =
        (vector(event.acceleration()?)?, vector(event.acceleration_including_gravity()?)?, event.rotation_rate()?);
    Some([
        force,
        [turn.alpha()?, turn.beta()?, turn.gamma()?].map(f64::to_radians),
        std::array::from_fn(|axis| all[axis] - force[axis]),
    ])
}

/// A take ends after a second of stillness, or on Enter.
#[component]
pub fn WritingPad(in_air: bool, on_take: impl Fn(Raw) + 'static) -> impl IntoView {
    let (capture, ink, has_begun) =
        (StoredValue::new(Capture::default()), RwSignal::new(String::new()), RwSignal::new(false));
    let on_take = StoredValue::new_local(on_take);
    let finish = move || {
        let capture = std::mem::take(&mut *capture.write_value());
        ink.set(String::new());
        if capture.has_begun() {
            on_take.with_value(|on_take| on_take(capture.finish()));
        }
    };
    every_frame(move || {
        has_begun.maybe_update(|before| std::mem::replace(before, capture.read_value().has_begun()) != *before);
        if capture.read_value().is_over(now_ms()) {
            finish();
        }
    });
    on_window(ev::keydown, move |key| {
        if key.key() == "Enter" && has_begun.get_untracked() && !is_for_field(&key) {
            key.prevent_default();
            finish();
        }
    });
    if in_air { air(capture, has_begun).into_any() } else { screen(capture, ink).into_any() }
}

fn screen(capture: StoredValue<Capture>, ink: RwSignal<String>) -> impl IntoView {
    let pad = NodeRef::<html::Div>::new();
    let draw = move |event: &PointerEvent, command: char| {
        let Some(bounds) = pad.get_untracked().map(|pad| pad.get_bounding_client_rect()) else { return };
        let at: &Moves = event.unchecked_ref();
        let (x, y) = (at.x() - bounds.left(), at.y() - bounds.top());
        capture.write_value().point(event.time_stamp(), x, bounds.height() - y);
        ink.update(|ink| {
            let command = if ink.is_empty() { 'M' } else { command };
            *ink += &format!("{command}{x:.1} {y:.1}l0 0");
        });
    };
    let press = move |event: PointerEvent| {
        if event.is_primary() && event.button() == 0 {
            drop(pad.get_untracked().map(|pad| pad.set_pointer_capture(event.pointer_id())));
            // So that Enter ends the take, wherever the focus was.
            drop(pad.get_untracked().map(|pad| pad.focus()));
            draw(&event, 'M');
        }
    };
    let drag = move |event: PointerEvent| {
        if event.is_primary() && event.buttons() == 1 {
            let moves = event.unchecked_ref::<Moves>().all().ok().filter(|moves| !moves.is_empty());
            moves.unwrap_or_else(|| vec![event]).iter().for_each(|event| draw(event, 'L'));
        }
    };
    view! {
        <div class="ink" role="img" aria-label="Writing pad" tabindex="-1" node_ref=pad on:pointerdown=press on:pointermove=drag>
            <span hidden=move || !ink.read().is_empty()>"Write here"</span>
            <svg><path d=ink /></svg>
        </div>
    }
}

fn air(capture: StoredValue<Capture>, has_begun: RwSignal<bool>) -> impl IntoView {
    let (notices, is_on, listener): (Notices, _, _) =
        (expect_context(), RwSignal::new(false), StoredValue::new_local(None));
    let sense = move |event: &web_sys::Event| {
        if let Some(sample) = sensed(event.unchecked_ref()) {
            is_on.maybe_update(|is_on| !std::mem::replace(is_on, true));
            capture.write_value().sense(event.time_stamp(), sample);
        }
    };
    let start = move |_| {
        let asked = request_motion();
        spawn_local(async move {
            if let Ok(asked) = asked
                && !wasm_bindgen_futures::JsFuture::from(asked).await.is_ok_and(|answer| answer == "granted")
            {
                return notices.problem(
                    "This page may not use the motion sensors. Close the browser, open the page again, and allow it."
                        .into(),
                );
            }
            listener.try_set_value(Some(EventListener::new(&window(), "devicemotion", sense)));
            let none = "This device gives no motion. It takes a phone with a gyroscope, and an HTTPS address.";
            Timeout::new(SENSOR_MS, move || {
                _ = (is_on.try_get_untracked() == Some(false)).then(|| notices.problem(none.into()))
            })
            .forget();
        });
    };
    view! {
        <div class="ink air">
            <Show when=move || is_on.get() fallback=move || view! { <button class="primary" on:click=start>"Start the motion sensors"</button> }>
                <p aria-live="polite">{move || if has_begun.get() { "Writing… Hold still to finish." } else { "Hold the phone firmly, and write in the air with its top." }}</p>
            </Show>
        </div>
    }
}
