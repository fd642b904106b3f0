//! How to use a model in one's own page.

use leptos::prelude::*;
use web_sys::Blob;

use crate::browser::{address_of, download};

/// The example page, which the tests run.
const EXAMPLE: &str = include_str!("../../embed/example.html");
const MODEL: &str = "model.safetensors";

/// It is shown while there is a model.
#[component]
pub fn Snippet(model: Signal<Option<Blob>, LocalStorage>) -> impl IntoView {
    let code = EXAMPLE[EXAMPLE.find("<button").expect("the example has one")..]
        .replace("./handwave.js", &address_of("handwave.js"))
        .replace("models/gestures.safetensors", MODEL);
    let save = move |_| model.get_untracked().into_iter().for_each(|file| download(MODEL, file));
    view! {
        <details class="card snippet" hidden=move || model.read().is_none()>
            <summary>"Use it in your own page"</summary>
            <p class="quiet">"Save the model beside your page, and paste this in. "<a href="example.html" target="_blank">"See it running"</a>"."</p>
            <pre tabindex="0" role="group" aria-label="Code for your page">{code}</pre>
            <button on:click=save>"Save "{MODEL}</button>
        </details>
    }
}
