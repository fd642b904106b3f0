//! How a study is coming along: by label, by participant and by device.

use std::collections::{BTreeMap, HashMap};

use handwave_study::{
    Id, Participant, Study,
    plan::{completion_code, screened_out_code},
    run::prompted,
};
use leptos::prelude::*;

use crate::studio::label::Desk;

const MOST_LISTED: usize = 200;

#[derive(Clone, Default, PartialEq)]
struct Tally {
    figures: Vec<(usize, &'static str)>,
    /// Each prompt's good takes.
    labels: Vec<(String, usize)>,
    devices: Vec<[String; 4]>,
    people: Vec<[String; 6]>,
}

fn fault(participant: &Participant) -> Option<&str> {
    participant.check.as_ref().map(|check| &*check.fault).filter(|fault| !fault.is_empty())
}

fn check_of(participant: &Participant) -> String {
    match &participant.check {
        None => "not yet".into(),
        Some(check) if !check.fault.is_empty() => check.fault.clone(),
        Some(check) => {
            let tone = check.carrier_hz.map(|hz| {
                (
                    hz / 1000,
                    check.margins_db.get((hz as usize / 1000).wrapping_sub(18)).copied().flatten().unwrap_or(0.0),
                )
            });
            tone.map_or("passed".into(), |(khz, db)| format!("passed: {khz} kHz, {db:.0} dB over the noise"))
        }
    }
}

impl Tally {
    fn of(study: &Study) -> Self {
        let (mut by_class, mut by_person) = (HashMap::<Id, usize>::new(), HashMap::<Id, [usize; 2]>::new());
        for clip in study.clips() {
            let Some(class) = prompted(clip) else { continue };
            by_person.entry(clip.author).or_default()[usize::from(clip.spoilt.is_some())] += 1;
            *by_class.entry(class).or_default() += usize::from(clip.spoilt.is_none());
        }
        let mut by_device = BTreeMap::<&str, Vec<&Participant>>::new();
        study.participants.values().for_each(|it| by_device.entry(&it.device).or_default().push(it));
        let device = |(device, people): (&str, Vec<&Participant>)| {
            let checked = people.iter().filter(|it| it.check.is_some()).count();
            let mut faults: Vec<&str> = people.iter().filter_map(|it| fault(it)).collect();
            let passed = format!("{} of {checked}", checked - faults.len());
            faults.sort();
            faults.dedup();
            [device.into(), people.len().to_string(), passed, faults.join("; ")]
        };
        let person = |(id, it): (&Id, &Participant)| {
            let [good, spoilt] = by_person.get(id).copied().unwrap_or_default();
            let code = match (it.finished, fault(it)) {
                (true, _) => completion_code(&id.to_string()),
                (_, Some(_)) => screened_out_code(&id.to_string()),
                _ => "under way".into(),
            };
            [format!("{id:.6}"), good.to_string(), spoilt.to_string(), it.device.clone(), check_of(it), code]
        };
        let people = || study.participants.values();
        Self {
            figures: vec![
                (people().len(), "joined"),
                (people().filter(|it| it.finished).count(), "finished"),
                (people().filter(|it| !it.finished && fault(it).is_some()).count(), "screened out"),
                (by_class.values().sum(), "good takes"),
                (study.clips().count(), "clips in all"),
            ],
            labels: study
                .plan
                .iter()
                .flat_map(|plan| &plan.tasks)
                .map(|task| (task.title.clone(), by_class.get(&task.class).copied().unwrap_or(0)))
                .collect(),
            devices: by_device.into_iter().take(MOST_LISTED).map(device).collect(),
            people: study.participants.iter().rev().take(MOST_LISTED).map(person).collect(),
        }
    }
}

fn table<const COLUMNS: usize>(
    title: &'static str,
    header: [&'static str; COLUMNS],
    rows: impl Fn() -> Vec<[String; COLUMNS]> + Send + 'static,
) -> impl IntoView {
    let row = |cells: [String; COLUMNS]| view! { <tr>{cells.map(|cell| view! { <td>{cell}</td> })}</tr> };
    view! {
        <section class="card scrolls" aria-label=title tabindex="0">
            <h2>{title}</h2>
            <table class="list"><thead><tr>{header.map(|name| view! { <th>{name}</th> })}</tr></thead><tbody>{move || rows().into_iter().map(row).collect_view()}</tbody></table>
        </section>
    }
}

#[component]
pub fn Progress() -> impl IntoView {
    let desk: Desk = expect_context();
    let tally = Memo::new(move |_| desk.survey(|lens| Tally::of(lens.study)));
    let figure = |(count, name): (usize, &'static str)| view! { <p class="card"><b>{count}</b>" "<span class="quiet">{name}</span></p> };
    let labels = move || {
        let labels = tally.get().labels;
        let most = labels.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
        let label = move |(title, count): (String, usize)| view! { <tr><th scope="row">{title}</th><td style=format!("--share:{}%", 100 * count / most)>{count}</td></tr> };
        labels.into_iter().map(label).collect_view()
    };
    view! {
        <div class="stack">
            <div class="tally" data-testid="tally">{move || tally.get().figures.into_iter().map(figure).collect_view()}</div>
            <div class="columns">
                <section class="card" aria-label="By label"><h2>"By label"</h2><table class="probabilities"><tbody>{labels}</tbody></table></section>
                {table("By device", ["Device", "People", "Sound check passed", "Failures"], move || tally.get().devices)}
            </div>
            {table("By participant, newest first", ["Id", "Good takes", "Practice or spoilt", "Device", "Sound check", "Code"], move || tally.get().people)}
        </div>
    }
}
