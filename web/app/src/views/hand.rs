//! The simulated hand, which follows the pointer or the arrow keys.

use handwave_signal::Kind;
use handwave_ui::{
    browser::{is_for_field, on_window},
    widgets::HAND,
};
use handwave_wire::live::Request;
use leptos::{ev, html, prelude::*};

use crate::live::{Input, Live, Status};

/// One press of an arrow key moves it this share of the picture.
const KEY_STEP: f32 = 0.1;

/// Lies over a picture while the simulated hand is listened to.
#[component]
pub fn Hand(
    /// The share of the hand's whole reach that the picture stands for.
    #[prop(default = 1.0)]
    reach: f32,
) -> impl IntoView {
    let live: Live = expect_context();
    let (pad, place) = (NodeRef::<html::Div>::new(), RwSignal::new(None::<[f32; 2]>));
    let is_shown = Memo::new(move |_| live.input.get() == Input::Simulated && live.status.get() == Status::Listening);
    let go = move |to: [f32; 2]| {
        let ([x, y], jump) = (to.map(|share| share.clamp(0.0, 1.0)), place.get_untracked().is_none());
        live.send(&Request::Pointer { right: reach * (2.0 * x - 1.0), toward: reach * (1.0 - 2.0 * y), jump });
        place.set(Some([x, y]));
    };
    let follow = move |event: ev::PointerEvent| {
        let Some(bounds) = pad.get_untracked().map(|pad| pad.get_bounding_client_rect()) else { return };
        let (x, y) = (f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top());
        go([(x / bounds.width()) as f32, (y / bounds.height()) as f32]);
    };
    on_window(ev::keydown, move |key| {
        let Some(down) =
            [("ArrowUp", -KEY_STEP), ("ArrowDown", KEY_STEP)].iter().find(|it| it.0 == key.key()).map(|it| it.1)
        else {
            return;
        };
        if is_shown.get_untracked() && !is_for_field(&key) {
            key.prevent_default();
            let [x, y] = place.get_untracked().unwrap_or([0.5; 2]);
            go([x, y]);
            go([x, y + down]);
        }
    });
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
        <Show when=move || is_shown.get()>
            <div class="pad" node_ref=pad on:pointermove=follow on:pointerleave=move |_| place.set(None) on:pointerdown=tap>
                <span class="device">{move || if live.kind() == Kind::Sonar { "Simulated device" } else { "Simulated table" }}</span>
                <svg class="hand" viewBox="0 0 24 24" style=position aria-hidden="true"><path d=HAND /></svg>
            </div>
        </Show>
    }
}
