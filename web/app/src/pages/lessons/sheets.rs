//! The worksheet and the teacher's guide, made to be printed.

use handwave_lessons::{LESSONS, Lesson};
use leptos::prelude::*;

/// Minutes, a title, and what happens.
const PLAN: [(&str, &str, &str); 7] = [
    (
        "0–5",
        "The surprise",
        "Open Live on the projector, press Start and Present, and wave. Ask how the laptop can know, with no camera.",
    ),
    (
        "5–13",
        "Lesson 1, the Doppler effect",
        "Play your echo. A pupil pushes along a ruler; freeze the picture, and let the class work out the speed both ways.",
    ),
    ("13–17", "Lesson 2, spectrograms", "Wave once, drag the window, and let the class vote on the best size."),
    (
        "17–26",
        "Lesson 3, the speed of sound",
        "Show the QR code. Pairs slide a book 20 cm, a few pairs at a time. Collect their speeds on the board, and take the middle one.",
    ),
    ("26–33", "Lesson 7, taps: no tone", "Everyone at once, each on their own table: knuckle, nail and fingertip."),
    (
        "33–42",
        "Lesson 6, your neighbour",
        "Pupils teach their own phone, and swap. Collect both scores, and ask what a fair test is.",
    ),
    (
        "42–45",
        "The game",
        "One pupil flies the bat. Lessons 4 and 5 are for another day, or for those who finish early.",
    ),
];

const NOTES: [(&str, &str); 5] = [
    (
        "You need",
        "A laptop and a projector, and for each pair a phone, a ruler, a hardback book and the worksheet. There are no installs or accounts, and no sound leaves a device. With HDMI, choose the laptop's own speakers.",
    ),
    (
        "The tone",
        "It lies at 18 to 20 kHz. Many pupils hear it even if you do not, and so do assistance dogs and some hearing aids. Ask first, keep the volume at half, and never hold a phone to an ear. Esc or Stop silences it.",
    ),
    (
        "Many phones",
        "There are three tones to share. Let three pairs near each other sound at a time; a phone that finds no free tone says so.",
    ),
    (
        "With no tone at all",
        "Choose Simulated hand in any lesson: the pointer or the arrow keys move it, and nothing is played or recorded. Lesson 7 never plays one.",
    ),
    (
        "What to expect",
        "A hand gives too high a speed of sound, since the arm behind it echoes too and moves less. A flat book does better. Moves under 5 cm/s are not counted.",
    ),
];

fn sheet(title: &'static str, content: AnyView) -> impl IntoView {
    view! {
        <article class="sheet">
            <div class="row spread unprinted"><a href="#lessons">"Lessons"</a><button class="primary" on:click=|_| drop(window().print())>"Print"</button></div>
            <h1>{title}</h1>
            {content}
        </article>
    }
}

pub fn worksheet() -> impl IntoView {
    let part = |(number, lesson): (usize, &'static Lesson)| {
        view! {
            <section>
                <h2>{format!("{}. {}", number + 1, lesson.title)}</h2>
                <p>{lesson.task}</p>
                <div class="blanks">{lesson.blanks.iter().map(|blank| view! { <span>{*blank}</span> }).collect_view()}</div>
                <p><b>{lesson.question}</b></p>
                <ol type="A">{lesson.answers.map(|answer| view! { <li>{answer}</li> })}</ol>
            </section>
        }
    };
    sheet("Seeing with sound", LESSONS.iter().enumerate().map(part).collect_view().into_any())
}

pub fn guide() -> impl IntoView {
    let step = |(minutes, title, text): (&'static str, &'static str, &'static str)| view! { <tr><th scope="row">{minutes}</th><td><b>{title}". "</b>{text}</td></tr> };
    let key =
        LESSONS.iter().enumerate().map(|(number, lesson)| format!("{} {}", number + 1, ['A', 'B', 'C'][lesson.right]));
    let content = view! {
        <table><tbody>{PLAN.map(step)}</tbody></table>
        {NOTES.map(|(title, text)| view! { <p><b>{title}". "</b>{text}</p> })}
        <p><b>"Answers. "</b>{key.collect::<Vec<_>>().join(" · ")}</p>
    };
    sheet("Seeing with sound in 45 minutes", content.into_any())
}
