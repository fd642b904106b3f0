//! A visitor enrols a word, and a friend tries to forge it. It is kept only until the tab is closed.

use handwave_formats::handwriting;
use handwave_motion::{
    Raw, Signal,
    account::{Account, Writing},
};
use handwave_ui::{memory::Span, replay, widgets::Switch};
use leptos::prelude::*;

use super::{Input, charts::Comparison};

const ENROLMENTS: usize = 5;

fn writing(signal: &Signal) -> Writing {
    Writing::new(&signal.rows, signal.secs())
}

#[component]
pub fn Demo() -> impl IntoView {
    let (attempts, shows) = (RwSignal::new(Vec::<(Signal, f32)>::new()), RwSignal::new(false));
    // Each as the text of its file.
    let files = Span::Tab.signal::<Vec<String>>("handwave-enrolment-1".into());
    let enrolled = Memo::new(move |_| {
        let signal = |file: &String| handwriting::read_kept(file.as_bytes())?.signal(true).ok();
        files.read().iter().filter_map(signal).collect::<Vec<Signal>>()
    });
    let is_ready = Memo::new(move |_| enrolled.read().len() == ENROLMENTS);
    let take = move |raw: Raw| {
        let signal = raw.signal(true).expect("the input has tried it");
        if enrolled.read_untracked().len() < ENROLMENTS {
            return files
                .write()
                .push(String::from_utf8_lossy(&handwriting::write_csv(raw.columns, &raw.values)).into());
        }
        let score = Account::new(enrolled.read_untracked().iter().map(writing).collect()).score(&writing(&signal));
        attempts.write().push((signal, score));
    };
    let words = move || match (enrolled.read().len(), attempts.read().last()) {
        (0, _) => "Make up a word, and write it five times.".into(),
        (done @ ..ENROLMENTS, _) => format!("{done} of {ENROLMENTS}. Write it again."),
        (_, None) => "Enrolled. Write it once more, and then let a friend try.".into(),
        (_, Some((_, score))) => format!("{} ({score:+.1})", if *score >= 0.0 { "Accepted" } else { "Refused" }),
    };
    let anew = move |_| {
        attempts.set(Vec::new());
        files.set(Vec::new());
    };
    let mark =
        |(_, score): &(Signal, f32)| view! { <li class:accepted={ *score >= 0.0 }>{format!("{score:+.0}")}</li> };
    view! {
        <div class="columns wide">
            <Input on_take=take />
            <section class="card takes" aria-label="Account">
                <h2>"Can a friend forge it?"</h2>
                <p role="status">{words}</p>
                <progress aria-label="Enrolled" value=move || enrolled.read().len() max=ENROLMENTS />
                <ol class="row scores" aria-label="Scores">{move || attempts.read().iter().map(mark).collect_view()}</ol>
                <Show when=move || is_ready.get()>
                    <Switch on=shows set=move |on| shows.set(on)>"Show the forger a replay"</Switch>
                    {move || enrolled.read().last().filter(|_| shows.get()).map(|signal| view! { <div class="prompted" aria-hidden="true">{replay(signal)}</div> })}
                </Show>
                <button disabled=move || enrolled.read().is_empty() on:click=anew>"Start again"</button>
                <div class="quiet">"From a score of 0 on, it is accepted. This is an experiment: it guards nothing, and it is forgotten when you close the tab."</div>
            </section>
        </div>
        {move || view! { <Comparison own=enrolled.get() other=attempts.read().last().map(|it| it.0.clone()) /> }}
    }
}
