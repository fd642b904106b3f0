//! The recordings that clips are cut from, and the bin.

use std::{cmp::Reverse, collections::HashMap};

use handwave_formats::facts::kind_of;
use handwave_study::{Hash, Recording, access::Role};
use handwave_ui::{
    browser::{clock, count},
    widgets::{DangerButton, Switch},
};
use leptos::prelude::*;

use super::{desk::Desk, filters::short};
use crate::studio::transfer::Transfer;

const AT_A_TIME: usize = 100;

#[component]
pub fn Recordings() -> impl IntoView {
    let (desk, transfer): (Desk, Transfer) = (expect_context(), expect_context());
    let (most, search) = (RwSignal::new(AT_A_TIME), RwSignal::new(String::new()));
    let (is_owner, wants_bin) = (desk.ledger.role == Role::Owner, RwSignal::new(false));
    let binned = Memo::new(move |_| desk.survey(|lens| lens.study.bin().count()));
    let shows_bin = Memo::new(move |_| wants_bin.get() && binned.get() > 0);
    let rows = Memo::new(move |_| {
        let (most, search, in_bin) = (most.get(), search.get().to_lowercase(), shows_bin.get());
        desk.survey(|lens| {
            let mut clips = HashMap::<Hash, usize>::new();
            lens.clips().for_each(|clip| *clips.entry(clip.recording).or_default() += 1);
            let mut tapes: Vec<_> = lens.study.all_tapes().collect();
            tapes.retain(|tape| tape.is_present() != in_bin && tape.recording.name().to_lowercase().contains(&search));
            tapes.sort_by_key(|tape| Reverse(tape.recording.secs(tape.recording.frames) as u64));
            let row = |tape: &handwave_study::Tape| {
                let clips = clips.get(&tape.recording.hash).copied().unwrap_or(0);
                (tape.recording.clone(), short(&tape.participant), clips)
            };
            tapes.into_iter().take(most).map(row).collect::<Vec<_>>()
        })
    });
    let warning = Signal::derive(move || {
        format!(
            "{} will be erased from this browser, with all labels. That cannot be undone.",
            count(binned.get(), "recording")
        )
    });
    let row = move |(recording, participant, clips): (Recording, String, usize)| {
        let signal =
            recording.carrier_hz.map_or(kind_of(&recording).to_string(), |hz| format!("sonar, {:.1} kHz", hz / 1000.0));
        let (name, length, rate) = (
            recording.name().to_owned(),
            clock(recording.secs(recording.frames).round()),
            f64::from(recording.sample_rate_hz) / 1000.0,
        );
        let (hash, in_bin) = (recording.hash, shows_bin.get());
        let act = move |_| match in_bin {
            true => desk.ledger.edit(move |draft| draft.restore_recording(hash)),
            false => desk.delete_recording(hash),
        };
        // The second click of a double click would meet the row that has moved up.
        let action = if in_bin { "Restore" } else { "Delete" };
        let action = view! { <td class="acts"><button aria-label=format!("{action} {name}") on:click=move |click| _ = (click.detail() < 2).then(|| act(click))>{action}</button></td> };
        view! {
            <tr>
                <th scope="row"><button class="link" disabled=in_bin on:click=move |_| desk.edit(recording.clone(), None)>{name}</button></th>
                <td>{length}</td><td>{clips}</td><td>{participant}</td><td>{signal}</td><td>{(rate > 1.0).then(|| format!("{rate} kHz"))}</td>
                {is_owner.then_some(action)}
            </tr>
        }
    };
    view! {
        <div class="sheet">
            <div class="row spread">
                <input type="search" aria-label="Search" placeholder="Search" on:input=move |event| search.set(event_target_value(&event)) />
                <Show when=move || { binned.get() > 0 && is_owner }>
                    <div class="row">
                        <Switch on=wants_bin set=move |on| wants_bin.set(on)>{move || format!("Show the bin: {}", count(binned.get(), "recording"))}</Switch>
                        <Show when=move || !desk.ledger.is_shared()>
                            <DangerButton text="Empty the bin" warning sure="Erase it for good" on_sure=move || transfer.erase(Vec::new()) />
                        </Show>
                    </div>
                </Show>
            </div>
            <div class="card scrolls">
                <table class="list">
                    <thead><tr><th>"Recording, longest first"</th><th>"Length"</th><th>"Clips"</th><th>"Participant"</th><th>"Signal"</th><th>"Rate"</th>{is_owner.then(|| view! { <td /> })}</tr></thead>
                    <tbody>{move || rows.get().into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
            <Show when=move || rows.read().len() == most.get()><button class="more" on:click=move |_| *most.write() += AT_A_TIME>"Show more"</button></Show>
        </div>
    }
}
