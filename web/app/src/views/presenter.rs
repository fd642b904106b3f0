//! Full screen and large type.

use gloo::events::EventListener;
use leptos::{ev, prelude::*};

use crate::live::Live;
use crate::pages::Page;

#[derive(Clone, Copy)]
pub struct Presenter(RwSignal<bool>);

impl Presenter {
    pub fn new(live: Live, page: Memo<Page>) -> Self {
        let (is_on, root) = (RwSignal::new(false), gloo::utils::document_element);
        Effect::new(move || {
            drop(root().class_list().toggle_with_force("presenting", is_on.get()));
            match (is_on.get(), document().fullscreen_element()) {
                // A browser without it, as an iPhone's, still gets the large type.
                (true, None) => drop(root().request_fullscreen()),
                (false, Some(_)) => document().exit_fullscreen(),
                _ => {}
            }
        });
        Effect::new(move || {
            page.track();
            is_on.set(false);
        });
        window_event_listener(ev::keydown, move |key| _ = (key.key() == "Escape").then(|| is_on.set(false)));
        // The browser keeps the Esc that ends full screen to itself, and that key must still silence the tone.
        let left = move |_: &_| {
            if document().fullscreen_element().is_none() && is_on.get_untracked() {
                is_on.set(false);
                live.stop(None);
            }
        };
        EventListener::new(&document(), "fullscreenchange", left).forget();
        Self(is_on)
    }
}

#[component]
pub fn PresentButton() -> impl IntoView {
    let Presenter(is_on) = expect_context();
    view! { <button on:click=move |_| is_on.update(|is_on| *is_on ^= true)>{move || if is_on.get() { "Stop presenting" } else { "Present" }}</button> }
}
