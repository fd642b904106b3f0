//! The Lessons page: the list, one lesson, and the sheets to print.

mod exhibit;
mod lesson;
mod measure;
mod neighbour;
mod sheets;

use handwave_lessons::{LESSONS, Lesson};
use handwave_ui::{
    browser::address_of,
    widgets::{Dialog, for_phones},
};
use leptos::prelude::*;

use crate::pages::Page;

#[component]
pub fn LessonsPage() -> impl IntoView {
    let part = Page::part();
    move || match (part.get().as_str(), LESSONS.iter().position(|lesson| lesson.slug == *part.read())) {
        (_, Some(number)) => view! { <lesson::LessonView number /> }.into_any(),
        ("worksheet", _) => sheets::worksheet().into_any(),
        ("guide", _) => sheets::guide().into_any(),
        _ => list().into_any(),
    }
}

fn address(lesson: &Lesson) -> String {
    format!("#lessons/{}", lesson.slug)
}

fn list() -> impl IntoView {
    let card = |(number, lesson): (usize, &'static Lesson)| {
        view! {
            <li><a class="card" href=address(lesson)>
                <span class="number" aria-hidden="true">{number + 1}</span>
                <b>{lesson.title}</b>
                <span class="quiet">{lesson.question}</span>
            </a></li>
        }
    };
    view! {
        <div class="heading">
            <div><h1>"Lessons"</h1><p class="quiet">"Seven short experiments on sound and on machines that learn. Each has one thing to try and one question."</p></div>
            <div class="row">
                <a class="button" href="#lessons/guide">"Teacher's guide"</a>
                <a class="button" href="#lessons/worksheet">"Worksheet"</a>
                <PhonesButton part="#lessons".into() />
            </div>
        </div>
        <ol class="lessons">
            {LESSONS.iter().enumerate().map(card).collect_view()}
            <li><a class="card last" href="#play"><span class="number" aria-hidden="true">"★"</span><b>"Then play"</b><span class="quiet">"Fly a bat through a cave with your bare hand."</span></a></li>
        </ol>
    }
}

#[component]
fn PhonesButton(part: String) -> impl IntoView {
    let open = RwSignal::new(false);
    view! {
        <button on:click=move |_| open.set(true)>"Open on phones"</button>
        <Dialog title="Scan this to open the same page" open>{for_phones("Address", address_of(&format!("./{part}")))}</Dialog>
    }
}
