//! Slides that gestures turn. They are the lessons' ideas until pictures are chosen.

use gloo::file::ObjectUrl;
use handwave_lessons::LESSONS;
use handwave_ui::{
    Library,
    browser::{is_for_field, on_window},
    memory::Span,
    widgets::{FileButton, choice},
};
use leptos::{ev, prelude::*};
use web_sys::{Blob, File};

use crate::{
    live::{Live, Status},
    views::Curtain,
};

/// So that slide 2 comes before slide 10.
fn in_order(file: &File) -> (String, u64) {
    let (digits, rest): (String, String) = file.name().to_lowercase().chars().partition(char::is_ascii_digit);
    (rest.rsplit_once('.').map_or(&*rest, |(stem, _)| stem).into(), digits.parse().unwrap_or(0))
}

#[component]
pub fn Slides() -> impl IntoView {
    let (live, ledger) = (expect_context::<Live>(), expect_context::<Library>().ledger);
    let (pictures, at) =
        (RwSignal::new_local(Vec::<(String, ObjectUrl)>::new()), Span::Tab.signal::<usize>("handwave-slide-1".into()));
    let show = move |files: &[File]| {
        pictures.try_set(files.iter().map(|file| (file.name(), Blob::from(file.clone()).into())).collect());
    };
    ledger.notices.attempt("Your slides could not be opened", async move {
        show(&ledger.store().await?.slides().await?);
        Ok(())
    });
    let len = move || Some(pictures.read().len()).filter(|len| *len > 0).unwrap_or(LESSONS.len());
    let turn = move |by: isize| at.set(at.get_untracked().saturating_add_signed(by).min(untrack(len) - 1));

    let labels = Memo::new(move |_| live.model.get().map(|model| model.labels.clone()).unwrap_or_default());
    let gestures = [("push", 0), ("pull", 1)].map(|(usual, place)| {
        let chosen = RwSignal::new(usual.to_owned());
        let known = move || {
            Some(chosen.get()).filter(|it| labels.read().contains(it)).or_else(|| labels.read().get(place).cloned())
        };
        (chosen, Memo::new(move |_| known().unwrap_or_default()))
    });
    Effect::new(move |before: Option<()>| {
        if let Some(((_, detection), ())) = live.shown.get().zip(before) {
            gestures
                .iter()
                .zip([1, -1])
                .find(|((_, label), _)| label.get_untracked() == detection.label)
                .inspect(|(_, by)| turn(*by));
        }
    });
    on_window(ev::keydown, move |key| match key.key().as_str() {
        _ if is_for_field(&key) => {}
        "ArrowRight" | "PageDown" => turn(1),
        "ArrowLeft" | "PageUp" => turn(-1),
        _ => {}
    });

    let open = move |mut files: Vec<File>| {
        if let Some(file) = files.iter().find(|file| !file.type_().starts_with("image/")) {
            return ledger.notices.problem(format!(
                "{} is not a picture. Export your slides as PNG or JPEG, and choose them all.",
                file.name()
            ));
        }
        files.sort_by_cached_key(in_order);
        at.set(0);
        show(&files);
        ledger.notices.attempt("Your slides will be gone when you leave this page", async move {
            Ok(ledger.store().await?.set_slides(&files).await?)
        });
    };
    let slide = move || match (pictures.read().get(at.get()), LESSONS.get(at.get())) {
        (Some((name, address)), _) => view! { <img src=address.to_string() alt=name.clone() /> }.into_any(),
        (None, lesson) => {
            lesson.map(|lesson| view! { <div><h2>{lesson.title}</h2><p>{lesson.idea}</p></div> }).into_any()
        }
    };
    let picker = move |name: &'static str, (chosen, label): (RwSignal<String>, Memo<String>)| {
        let options = move || labels.get().into_iter().map(|label| (label.clone(), label)).collect();
        choice(name, options, move || label.get(), move |label| chosen.set(label))
    };
    view! {
        <section class="stage slides" aria-label="Slides">
            {slide}
            <span class="quiet" aria-live="polite" data-testid="slide">{move || format!("{} of {}", at.get() + 1, len())}</span>
            <Show when=move || matches!(*live.status.read(), Status::Trouble(_))><Curtain /></Show>
        </section>
        <div class="row setup">
            <button on:click=move |_| turn(-1)>"← Back"</button>{picker("Gesture for back", gestures[1])}
            <button on:click=move |_| turn(1)>"Next →"</button>{picker("Gesture for next", gestures[0])}
            <FileButton multiple=true accept="image/*" on_files=open>"Choose your slides' pictures"</FileButton>
            <Show when=move || !pictures.read().is_empty()><button on:click=move |_| open(Vec::new())>"Remove them"</button></Show>
        </div>
    }
}
