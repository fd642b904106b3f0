//! One lesson: its idea, the signal, its experiment and its question.

use handwave_lessons::{LESSONS, Lesson, Topic};
use handwave_signal::Kind;
use leptos::prelude::*;

use super::{
    PhonesButton, address,
    exhibit::{Exhibit, Pace},
    measure::{Doppler, Ruler},
    neighbour::Neighbour,
};
use crate::{
    live::Live,
    teacher::Teacher,
    views::{Controls, Probabilities, Stage, Tools},
};

#[component]
pub fn LessonView(number: usize) -> impl IntoView {
    let (live, teacher, lesson): (Live, Teacher, _) = (expect_context(), expect_context(), &LESSONS[number]);
    let (topic, prompt, asked) = (lesson.topic, teacher.prompt(true), RwSignal::new(false));
    live.want_model(lesson.model, |model| topic == Topic::Neighbour && model.kind == Kind::Sonar);
    let experiment = match topic {
        Topic::Doppler => Doppler().into_any(),
        Topic::Ruler => Ruler().into_any(),
        Topic::Warping => Pace().into_any(),
        Topic::Neighbour => view! { <Neighbour prompt asked /> }.into_any(),
        Topic::Network | Topic::Mel => Probabilities().into_any(),
        Topic::Window => ().into_any(),
    };
    let onward = match LESSONS.get(number + 1) {
        Some(next) => (address(next), format!("Next: {}", next.title)),
        None => ("#play".into(), "Next: play".into()),
    };
    view! {
        <div class=format!("workbench lesson {}", lesson.slug)>
            <header class="brief">
                <p class="quiet"><a href="#lessons">"Lessons"</a>{format!(" · {} of {}", number + 1, LESSONS.len())}</p>
                <h1>{lesson.title}</h1>
                <p>{lesson.idea}</p>
                <p class="try"><b>"Try it. "</b>{lesson.task}</p>
            </header>
            <div class="signal">
                <Controls />
                <Stage prompt />
                {(!matches!(topic, Topic::Doppler | Topic::Ruler)).then(|| view! { <Exhibit topic asked /> })}
                <Tools />
            </div>
            <aside>
                {experiment}
                {question(lesson)}
                <div class="row fill"><PhonesButton part=address(lesson) /><a class="button primary" href=onward.0>{onward.1}</a></div>
            </aside>
        </div>
    }
}

fn question(lesson: &'static Lesson) -> impl IntoView {
    let chosen = RwSignal::new(None);
    let answer = move |(number, text): (usize, &'static str)| {
        let is_chosen = move || (chosen.get() == Some(number)).to_string();
        view! { <button aria-pressed=is_chosen class:right=number == lesson.right on:click=move |_| chosen.set(Some(number))>{text}</button> }
    };
    let verdict = move || {
        chosen.get().map(|number| {
            if number == lesson.right {
                format!("Yes. {}", lesson.why)
            } else {
                "Not quite. Try the experiment, and look again.".into()
            }
        })
    };
    view! {
        <section class="card question" aria-label="Question">
            <h2>"Question"</h2>
            <p><b>{lesson.question}</b></p>
            <div class="stack">{lesson.answers.into_iter().enumerate().map(answer).collect_view()}</div>
            <p aria-live="polite">{verdict}</p>
        </section>
    }
}
