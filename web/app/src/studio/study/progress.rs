//! How a study is coming along: by label, by participant and by device.

use std::collections::{BTreeMap, HashMap};

use handwave_study::{
    Id, Participant, Study,
    access::Role,
    plan::{completion_code, screened_out_code},
    run::prompted,
};
use handwave_ui::widgets::DangerButton;
use leptos::prelude::*;

use crate::studio::label::Desk;

const AT_A_TIME: usize = 200;

#[derive(Clone, Default, PartialEq)]
struct Tally {
    figures: Vec<(usize, &'static str)>,
    /// Each prompt's good takes.
    labels: Vec<(String, usize)>,
    devices: Vec<[String; 4]>,
    people: Vec<(Id, [String; 7])>,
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
            by_person.entry(study.tape_of(clip).author).or_default()[usize::from(clip.spoilt.is_some())] += 1;
            *by_class.entry(class).or_default() += usize::from(clip.spoilt.is_none());
        }
        let mut by_device = BTreeMap::<&str, Vec<&Participant>>::new();
        study.participants.values().for_each(|it| by_device.entry(&it.device).or_default().push(it));
        let device = |(device, people): (&str, Vec<&Participant>)| {
            let checked = people.iter().filter(|it| it.check.is_some()).count();
            let mut faults: Vec<&str> = people.iter().filter_map(|it| it.fault()).collect();
            let passed = format!("{} of {checked}", checked - faults.len());
            faults.sort();
            faults.dedup();
            [device.into(), people.len().to_string(), passed, faults.join("; ")]
        };
        let person = |(id, it): (&Id, &Participant)| {
            let [good, spoilt] = by_person.get(id).copied().unwrap_or_default();
            let (state, code) = match (it.finished, it.fault()) {
                (true, _) => ("finished", completion_code(&id.to_string())),
                (_, Some(_)) => ("screened out", screened_out_code(&id.to_string())),
                _ => ("not finished", completion_code(&id.to_string())),
            };
            let [good, spoilt] = [good, spoilt].map(|takes| takes.to_string());
            (*id, [format!("{id:.6}"), state.into(), good, spoilt, it.device.clone(), check_of(it), code])
        };
        let people = || study.participants.values();
        Self {
            figures: vec![
                (people().len(), "joined"),
                (people().filter(|it| it.finished).count(), "finished"),
                (people().filter(|it| !it.finished && it.fault().is_some()).count(), "screened out"),
                (by_class.values().sum(), "good takes"),
                (study.clips().count(), "clips in all"),
            ],
            labels: study
                .plan
                .iter()
                .flat_map(|plan| &plan.tasks)
                .map(|task| (task.title.clone(), by_class.get(&task.class).copied().unwrap_or(0)))
                .collect(),
            devices: by_device.into_iter().map(device).collect(),
            people: study.participants.iter().rev().map(person).collect(),
        }
    }
}

fn header(names: &'static [&'static str]) -> impl IntoView {
    names.iter().map(|name| view! { <th>{*name}</th> }).collect_view()
}

fn cells(texts: &[String]) -> impl IntoView + use<> {
    texts.iter().map(|text| view! { <td>{text.clone()}</td> }).collect_view()
}

#[component]
fn People(tally: Memo<Tally>) -> impl IntoView {
    let ledger = expect_context::<Desk>().ledger;
    let (search, most) = (RwSignal::new(String::new()), RwSignal::new(AT_A_TIME));
    let found = Memo::new(move |_| {
        let search = search.read().trim().to_lowercase();
        let is_found = |(id, texts): &&(Id, [String; 7])| {
            id.to_string().starts_with(&search) || texts.iter().any(|text| text.to_lowercase().contains(&search))
        };
        tally.read().people.iter().filter(is_found).cloned().collect::<Vec<_>>()
    });
    let erase = move |person: Id| {
        let request = ledger
            .remote
            .get_value()
            .expect("the study is shared")
            .request("DELETE", &format!("participants/{person}"));
        ledger.notices.attempt("Nobody was erased", async move {
            request.send().await?;
            ledger.notices.news("That participant has been erased.".into());
            Ok(())
        });
    };
    let row = move |person: Id| {
        let texts = move || found.read().iter().find(|(id, _)| *id == person).map(|(_, texts)| cells(texts));
        let warning = format!("All that participant {person:.6} gave will be erased. That cannot be undone.");
        let button = view! { <td class="acts"><DangerButton text="Erase" warning sure="Erase for good" on_sure=move || erase(person) /></td> };
        view! { <tr>{texts}{(ledger.role == Role::Owner).then_some(button)}</tr> }
    };
    let listed = move || found.read().iter().take(most.get()).map(|(id, _)| *id).collect::<Vec<_>>();
    view! {
        <section class="card scrolls" aria-label="By participant, newest first" tabindex="0">
            <div class="row spread">
                <h2>"By participant, newest first"</h2>
                <input type="search" aria-label="Find a participant" placeholder="Code, id or device" on:input=move |event| search.set(event_target_value(&event)) />
            </div>
            <table class="list">
                <thead><tr>
                    {header(&["Id", "State", "Good takes", "Practice or spoilt", "Device", "Sound check", "Code"])}
                    {(ledger.role == Role::Owner).then(|| view! { <td /> })}
                </tr></thead>
                <tbody><For each=listed key=|id| *id children=row /></tbody>
            </table>
            <Show when=move || { found.read().len() > most.get() }>
                <button class="more" on:click=move |_| *most.write() += AT_A_TIME>{move || format!("Showing {} of {}. Show more", most.get(), found.read().len())}</button>
            </Show>
        </section>
    }
}

#[component]
pub fn Progress() -> impl IntoView {
    let desk: Desk = expect_context();
    let tally = Memo::new(move |_| desk.survey(|lens| Tally::of(lens.study)));
    let figure = |(count, name): (usize, &'static str)| view! { <p class="card"><b>{count}</b>" "<span class="quiet">{name}</span></p> };
    let labels = move || {
        let labels = tally.read().labels.clone();
        let most = labels.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
        let label = move |(title, count): (String, usize)| view! { <tr><th scope="row">{title}</th><td style=format!("--share:{}%", 100 * count / most)>{count}</td></tr> };
        labels.into_iter().map(label).collect_view()
    };
    view! {
        <div class="stack">
            <div class="tally" data-testid="tally">{move || tally.read().figures.iter().copied().map(figure).collect_view()}</div>
            <div class="columns">
                <section class="card" aria-label="By label"><h2>"By label"</h2><table class="probabilities"><tbody>{labels}</tbody></table></section>
                <section class="card scrolls" aria-label="By device" tabindex="0">
                    <h2>"By device"</h2>
                    <table class="list">
                        <thead><tr>{header(&["Device", "People", "Sound check passed", "Failures"])}</tr></thead>
                        <tbody>{move || tally.read().devices.iter().map(|texts| view! { <tr>{cells(texts)}</tr> }).collect_view()}</tbody>
                    </table>
                </section>
            </div>
            <People tally />
        </div>
    }
}
