//! The recordings that clips are cut from, and the bin.

use std::{cmp::Reverse, collections::HashMap};

use handwave_formats::facts::kind_of;
use handwave_study::{Hash, Recording};
use handwave_ui::{
    browser::{clock, count},
    widgets::DangerButton,
};
use leptos::prelude::*;

use super::{desk::Desk, filters::short};
use crate::studio::transfer::Transfer;

const AT_A_TIME: usize = 100;

#[component]
pub fn Recordings() -> impl IntoView {
    let (desk, transfer): (Desk, Transfer) = (expect_context(), expect_context());
    let (most, search) = (RwSignal::new(AT_A_TIME), RwSignal::new(String::new()));
    let rows = Memo::new(move |_| {
        let (most, search) = (most.get(), search.get().to_lowercase());
        desk.survey(|lens| {
            let mut clips = HashMap::<Hash, usize>::new();
            lens.clips().for_each(|clip| *clips.entry(clip.recording).or_default() += 1);
            let mut tapes: Vec<_> =
                lens.study.tapes().filter(|tape| tape.recording.name().to_lowercase().contains(&search)).collect();
            tapes.sort_by_key(|tape| Reverse(tape.recording.secs(tape.recording.frames) as u64));
            let row = |tape: &handwave_study::Tape| {
                (
                    tape.recording.clone(),
                    short(&tape.participant),
                    clips.get(&tape.recording.hash).copied().unwrap_or(0),
                )
            };
            tapes.into_iter().take(most).map(row).collect::<Vec<_>>()
        })
    });
    let discarded = Memo::new(move |_| desk.survey(|lens| lens.study.discarded().len()));
    let row = move |(recording, participant, clips): (Recording, String, usize)| {
        let signal =
            recording.carrier_hz.map_or(kind_of(&recording).to_string(), |hz| format!("sonar, {:.1} kHz", hz / 1000.0));
        let (name, length, rate) = (
            recording.name().to_owned(),
            clock(recording.secs(recording.frames).round()),
            f64::from(recording.sample_rate_hz) / 1000.0,
        );
        view! {
            <tr>
                <th scope="row"><button class="link" on:click=move |_| desk.edit(recording.clone(), None)>{name}</button></th>
                <td>{length}</td><td>{clips}</td><td>{participant}</td><td>{signal}</td><td>{(rate > 1.0).then(|| format!("{rate} kHz"))}</td>
            </tr>
        }
    };
    view! {
        <div class="sheet">
            <div class="row spread">
                <input type="search" aria-label="Search" placeholder="Search" on:input=move |event| search.set(event_target_value(&event)) />
                <Show when=move || { discarded.get() > 0 && !desk.ledger.is_shared() }>
                    <form class="row">
                        <span class="quiet">{move || format!("The bin holds the audio of {}.", count(discarded.get(), "deleted recording"))}</span>
                        <DangerButton text="Empty the bin" sure="Erase it for good" on_sure=move || transfer.empty_bin() />
                    </form>
                </Show>
            </div>
            <div class="card scrolls">
                <table class="list">
                    <thead><tr><th>"Recording, longest first"</th><th>"Length"</th><th>"Clips"</th><th>"Participant"</th><th>"Signal"</th><th>"Rate"</th></tr></thead>
                    <tbody>{move || rows.get().into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
            <Show when=move || rows.read().len() == most.get()><button class="more" on:click=move |_| *most.write() += AT_A_TIME>"Show more"</button></Show>
        </div>
    }
}
