//! The Play page: a game, and slides.

mod cave;
mod slides;

use leptos::prelude::*;

use crate::pages::Page;
use crate::views::{Controls, PresentButton};

#[component]
pub fn PlayPage() -> impl IntoView {
    let part = Page::part();
    let has_slides = Memo::new(move |_| *part.read() == "slides");
    let link = move |slides: bool, address: &'static str, title: &'static str| {
        view! { <a class="button" href=address aria-current=move || (has_slides.get() == slides).then_some("true")>{title}</a> }
    };
    view! {
        <h1 class="unseen">"Play"</h1>
        <div class="signal play" class:steering=move || !has_slides.get()>
            <Controls />
            {move || if has_slides.get() { slides::Slides().into_any() } else { cave::Cave().into_any() }}
            <div class="row acts under">
                <div class="segments">{link(false, "#play", "Game")}{link(true, "#play/slides", "Slides")}</div>
                <PresentButton />
            </div>
        </div>
    }
}
