//! What the networks say: live probabilities, and the log of gestures.

use handwave_recipe::{Detection, Summary, USUAL_SENSITIVITY};
use leptos::{html, prelude::*};

use handwave_ui::browser::{clock, percent};

use crate::live::{Input, Live};

#[component]
pub fn Probabilities() -> impl IntoView {
    let live: Live = expect_context();
    let table = move |header: &Summary| {
        let mut columns: Vec<String> = header.voters.clone();
        if columns.len() > 1 {
            columns.push("Vote".into());
        }
        let count = columns.len();
        let cell = move |label: usize, column: usize| {
            // What the networks give to "no gesture" is left over, so the bars are short for a stray movement.
            let share = Memo::new(move |_| {
                let answer = live.answer.read();
                let prediction = answer.as_ref().map(|answer| &answer.prediction);
                let share =
                    prediction.and_then(|it| Some(it.members.get(column).unwrap_or(&it.vote).get(label)? * it.gesture));
                percent(share.unwrap_or_default())
            });
            view! { <td style=move || format!("--share:{}", share.get())><span>{share}</span></td> }
        };
        let row = |(label, name): (usize, &String)| {
            view! { <tr><th scope="row">{name.clone()}</th>{(0..count).map(|column| cell(label, column)).collect_view()}</tr> }
        };
        view! {
            <table class="probabilities">
                <thead><tr><td />{columns.into_iter().map(|name| view! { <th scope="col">{name}</th> }).collect_view()}</tr></thead>
                <tbody>{header.labels.iter().enumerate().map(row).collect_view()}</tbody>
            </table>
        }
    };
    let slide = move |event| live.set_sensitivity(event_target_value(&event).parse().unwrap_or(USUAL_SENSITIVITY));
    view! {
        <section class="card">
            <h2>"Probabilities"</h2>
            {move || live.model.get().map(|header| table(&header))}
            <label class="slider" title="Lower it if stray movements count as gestures, and raise it if gestures are missed">
                "Sensitivity"
                <input type="range" min="0" max="1" step="0.05" prop:value=live.sensitivity on:change=slide />
            </label>
        </section>
    }
}

#[component]
pub fn Log() -> impl IntoView {
    let live: Live = expect_context();
    let list = NodeRef::<html::Div>::new();
    Effect::new(move || {
        live.log.track();
        request_animation_frame(move || {
            list.try_get_untracked().flatten().into_iter().for_each(|list| list.set_scroll_top(i32::MAX / 2))
        });
    });
    let item = move |(_, Detection { start, label, confidence, .. }): (u32, Detection)| {
        let time = match live.input.get_untracked() {
            Input::File(_) => {
                view! { <button class="link" on:click=move |_| live.replay(start)>{clock(start)}</button> }.into_any()
            }
            _ => view! { <span>{clock(start)}</span> }.into_any(),
        };
        view! { <li><b>{label}</b>" "<span>{percent(confidence)}</span>" "{time}</li> }
    };
    view! {
        <section class="card log">
            <h2>"Gestures"</h2>
            <Show when=move || live.log.read().is_empty()><p class="quiet">"Each one that is recognised is listed here."</p></Show>
            <div role="log" aria-label="Recognised gestures" tabindex="0" node_ref=list>
                <ol><For each=move || live.log.get() key=|(number, detection)| (*number, detection.start.to_bits()) children=item /></ol>
            </div>
        </section>
    }
}
