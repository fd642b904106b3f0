//! Teaching one's own phone, and keeping score for oneself and a neighbour.

use leptos::prelude::*;

use super::exhibit::mime;
use crate::{
    live::Live,
    pages::teach::Takes,
    teacher::{Aim, Teacher},
};

const NAMES: [&str; 3] = ["one", "two", "three"];
const WHO: [&str; 2] = ["Me", "My neighbour"];

#[component]
pub fn Neighbour(prompt: Memo<Option<(String, bool)>>, asked: RwSignal<bool>) -> impl IntoView {
    let (live, teacher): (Live, Teacher) = (expect_context(), expect_context());
    let taught = Memo::new(move |_| live.model.get().filter(|model| model.recipe == "teach"));
    // For each person: how many were right, and of how many.
    let (who, scores, latest) = (RwSignal::new(0), RwSignal::new([[0, 0]; 2]), live.latest());
    mime(live, move || (who.get() as u32, 1.0));
    Effect::new(move || {
        taught.track();
        scores.set([[0, 0]; 2]);
        who.set(0);
    });
    let wanted = move || {
        taught
            .get()
            .filter(|_| prompt.read().is_none())
            .map(|model| model.labels[scores.get()[who.get()][1] % model.labels.len()].clone())
    };
    Effect::new(move |before: Option<()>| {
        if let (Some(secs), Some(wanted), Some(())) = (latest.get(), untrack(wanted), before) {
            let is_right =
                live.log.read_untracked().last().is_some_and(|(_, it)| it.start == secs.start && it.label == wanted);
            let [right, all] = &mut scores.write()[who.get_untracked()];
            (*right, *all) = (*right + usize::from(is_right), *all + 1);
        }
    });
    let person = move |(number, name): (usize, &'static str)| {
        let score = move || format!("{name}: {} of {}", scores.get()[number][0], scores.get()[number][1]);
        view! { <button aria-pressed=move || (who.get() == number).to_string() on:click=move |_| who.set(number)>{score}</button> }
    };
    let teach = move |_| teacher.begin(Aim::Lesson, &NAMES.map(String::from));
    view! {
        <Show when=move || prompt.read().is_none() fallback=move || view! { <Takes prompt /> }>
            <section class="card takes" aria-label="Test">
                <Show when=move || taught.read().is_some()>
                    <div class="segments" role="group" aria-label="Who is trying">{WHO.into_iter().enumerate().map(person).collect_view()}</div>
                    <p aria-live="polite">{move || wanted().map(|label| format!("Now show “{label}”"))}</p>
                </Show>
                <div class="row fill">
                    <button class:primary=move || taught.read().is_none() on:click=teach>{move || if taught.read().is_some() { "Teach it anew" } else { "Teach it three gestures" }}</button>
                    <button disabled=asked on:click=move |_| asked.set(true)>"Try simulated people"</button>
                </div>
            </section>
        </Show>
    }
}
