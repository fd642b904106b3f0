//! The Train page.

use std::collections::{BTreeMap, BTreeSet};

use handwave_formats::facts::kind_of;
use handwave_recipe::{BACKGROUND, CATALOGUE, Recipe};
use handwave_signal::Kind;
use handwave_study::{Basis, Id};
use handwave_ui::{
    Kept, Library, ReportView, Shelf, Snippet, Trainer, WorkProgress,
    browser::{count, download},
    memory::Span,
    widgets::{DangerButton, FileButton, choice},
};
use handwave_wire::{
    Js,
    jobs::{Done, Request},
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use web_sys::File;

use crate::studio::{
    label::{Desk, short},
    study::ShareButton,
    training::TrainingJob,
    transfer::{SampleButton, bases},
};
use crate::{live::Live, webgpu::WebGpuWorker};

/// A labelled clip, as far as picking goes.
#[derive(Clone, PartialEq)]
struct Row {
    id: Id,
    /// Its signal, its label and its participant.
    keys: [String; 3],
}

/// What the user has chosen. It lists what is unticked, so that new clips and models are in by default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Picks {
    basis: Basis,
    kind: Option<Kind>,
    /// Labels, people and models.
    unticked: [Vec<String>; 3],
    /// `None` until the user ticks something.
    recipes: Option<(Kind, Vec<String>)>,
}

const MODELS: usize = 2;

impl Picks {
    fn is_ticked(&self, list: usize, name: &String) -> bool {
        !self.unticked[list].contains(name)
    }

    fn toggle(&mut self, list: usize, name: &String) {
        if self.unticked[list].extract_if(.., |other| other == name).count() == 0 {
            self.unticked[list].push(name.clone());
        }
    }
}

fn tally<'a>(names: impl Iterator<Item = &'a String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name.clone()).or_insert(0) += 1);
    counts
}

#[component]
pub fn TrainPage() -> impl IntoView {
    let (library, trainer, shelf): (Library, Trainer, Shelf) = (expect_context(), expect_context(), expect_context());
    let webgpu: WebGpuWorker = expect_context();
    let (desk, ledger) = (expect_context::<Desk>(), library.ledger);
    let picks = Span::Browser.signal::<Picks>(ledger.key("picks"));
    let basis = Memo::new(move |_| picks.read().basis);
    let rows = Memo::new(move |_| {
        let basis = basis.get();
        desk.survey(|lens| {
            let row = |clip: &handwave_study::Clip| {
                let label = Some(lens.study.label_by(basis, clip)).filter(|label| !label.is_empty())?;
                let kind = kind_of(lens.study.recording_of(clip)).to_string();
                Some(Row { id: clip.id, keys: [kind, label.into(), lens.study.participant_of(clip).into()] })
            };
            lens.clips().filter_map(row).collect::<Vec<_>>()
        })
    });
    let whose = move || format!("The labels are {}.", ledger.study.read().describe(basis.get()));
    let kinds = Memo::new(move |_| tally(rows.read().iter().map(|row| &row.keys[0])));
    let kind = Memo::new(move |_| {
        [picks.read().kind.unwrap_or(Kind::Sonar), Kind::Sonar, Kind::Scratch, Kind::Handwriting]
            .into_iter()
            .find(|kind| kinds.read().contains_key(&kind.to_string()))
            .unwrap_or(Kind::Sonar)
    });
    let of_kind = Memo::new(move |_| {
        rows.get().into_iter().filter(|row| row.keys[0] == kind.get().to_string()).collect::<Vec<_>>()
    });
    let picked = Memo::new(move |_| {
        let picks = picks.read();
        of_kind
            .get()
            .into_iter()
            .filter(|row| (0..2).all(|key| picks.is_ticked(key, &row.keys[key + 1])))
            .collect::<Vec<_>>()
    });
    let ids = Memo::new(move |_| picked.read().iter().map(|row| row.id).collect::<Vec<Id>>());

    let chips = move |key: usize, title: &'static str| {
        let chip = move |(name, clips): (String, usize)| {
            let (ticked, shown) =
                (picks.read_untracked().is_ticked(key, &name), if key == 0 { name.clone() } else { short(&name) });
            view! { <label class="chip"><input type="checkbox" checked=ticked on:change=move |_| picks.write().toggle(key, &name) />{shown}" "<small>{clips}</small></label> }
        };
        let all =
            move || tally(of_kind.read().iter().map(|row| &row.keys[key + 1])).into_iter().map(chip).collect_view();
        view! { <fieldset><legend>{title}</legend><div class="row">{all}</div></fieldset> }
    };
    let signal = move |it: Kind, title: &'static str| view! { <button disabled=move || !kinds.read().contains_key(&it.to_string()) aria-pressed=move || (kind.get() == it).to_string() on:click=move |_| picks.write().kind = Some(it)>{title}</button> };

    let recipes = Memo::new(move |_| {
        let labels = tally(picked.read().iter().map(|row| &row.keys[1]).filter(|label| *label != BACKGROUND));
        let default = Recipe::default_for(kind.get(), labels.values().sum::<usize>().div_ceil(labels.len().max(1)));
        picks.get().recipes.filter(|(of, _)| *of == kind.get()).map_or(vec![default.to_owned()], |(_, names)| names)
    });
    let recipe = move |entry: handwave_recipe::Entry| {
        let is_on = move || recipes.read().iter().any(|name| name == entry.name);
        let flip = move |_| {
            let on = |other: &&handwave_recipe::Entry| {
                recipes.read().iter().any(|name| name == other.name) != (other.name == entry.name)
            };
            let ticked = (kind.get(), CATALOGUE.iter().filter(on).map(|entry| entry.name.into()).collect());
            picks.write().recipes = Some(ticked);
        };
        view! { <label class="recipe"><input type="checkbox" prop:checked=is_on on:change=flip /><b>{entry.name}</b>" "<span class="quiet">{entry.about}</span></label> }
    };

    let start = move |evaluates: bool| {
        TrainingJob { evaluates, recipes: recipes.get(), clips: ids.get(), basis: basis.get() }
            .start(library, trainer, shelf)
    };
    let unready =
        Memo::new(move |_| trainer.work.read().is_some() || ids.read().is_empty() || recipes.read().is_empty());
    view! {
        <div class="heading"><div><h1>"Train"</h1><p class="quiet">"Make a model from your clips, and find out how good it is. Training runs in this browser."</p></div></div>
        <div class="columns">
            <section class="card" aria-label="Clips to use">
                <h2>"Clips"</h2>
                {choice("Whose labels", move || desk.survey(|lens| bases(lens.study)), move || basis.get(), move |chosen| picks.write().basis = chosen)}
                <p class="quiet">{whose}</p>
                <Show when=move || { kinds.read().len() > 1 }><div class="segments">{signal(Kind::Sonar, "Sonar")}{signal(Kind::Scratch, "Taps")}{signal(Kind::Handwriting, "Handwriting")}</div></Show>
                <Show when=move || !rows.read().is_empty() fallback=|| view! {
                    <p class="quiet">"There are no labelled clips yet. "<a href="#teach">"Teach"</a>" some gestures, or import and label "<a href="#label">"clips"</a>"."</p>
                    <SampleButton />
                }>
                    {chips(0, "Labels")}
                    {chips(1, "People")}
                    <p role="status">{move || format!("{} picked.", count(ids.read().len(), "clip"))}</p>
                </Show>
            </section>
            <section class="card" aria-label="Recipes">
                <h2>"Recipes"</h2>
                <div>{move || CATALOGUE.into_iter().filter(|entry| entry.kinds.contains(&kind.get())).map(recipe).collect_view()}</div>
                <div class="row">
                    <button class="primary" disabled=unready on:click=move |_| start(false)>"Train"</button>
                    <button disabled=unready on:click=move |_| start(true) title="Train and test on different people, and report">"Evaluate"</button>
                    <label class="switch">
                        <input type="checkbox" role="switch" disabled=webgpu.is_building prop:checked=trainer.on_gpu on:change=move |event| trainer.on_gpu.set(event_target_checked(&event)) />
                        "On WebGPU"
                    </label>
                </div>
                {webgpu.note()}
            </section>
            <div class="stack"><WorkProgress /><Models ids kind picks /></div>
        </div>
        <ReportView />
    }
}

#[component]
fn Models(ids: Memo<Vec<Id>>, kind: Memo<Kind>, picks: RwSignal<Picks>) -> impl IntoView {
    let (library, trainer, shelf): (Library, Trainer, Shelf) = (expect_context(), expect_context(), expect_context());
    let live: Live = expect_context();
    let chosen = move || {
        shelf
            .models
            .get()
            .into_iter()
            .filter(|kept| kept.model.summary.kind == kind.get() && picks.read().is_ticked(MODELS, &kept.name))
            .collect::<Vec<_>>()
    };
    let compare = move |_| {
        let (chosen, ids, basis) = (chosen(), ids.get(), picks.read().basis);
        trainer.start("Nothing was compared", async move {
            let picked: BTreeSet<&Id> = ids.iter().collect();
            let seen = |kept: &Kept| {
                let seen = kept.clips.iter().filter(|clip| picked.contains(clip)).count();
                (seen > 0).then(|| {
                    format!(
                        "A recording is on both sides: {} learnt from {seen} of these clips. That flatters its figure.",
                        kept.name
                    )
                })
            };
            let (warnings, models) = (
                chosen.iter().filter_map(seen).collect(),
                chosen.into_iter().map(|kept| (kept.name, kept.model.file)).collect(),
            );
            let request = Request::Compare { models, clips: library.labelled(&ids, basis).await?, warnings };
            let Done::Report(report) = trainer.call("Testing".into(), request).await? else { unreachable!() };
            trainer.report.set(Some(report));
            Ok(())
        });
    };
    let item = move |Kept { name, model, tainted, .. }: Kept| {
        let facts = format!(
            "{} · {} · {}",
            model.summary.recipe,
            count(model.summary.card.clips, "clip"),
            model.summary.labels.join(", ")
        );
        let name = StoredValue::new(name);
        let delete = move || {
            let name = name.get_value();
            library.attempt("The model was not deleted", async move { shelf.remove(&name).await });
        };
        let export = move |_| {
            shelf
                .find(&name.get_value())
                .into_iter()
                .for_each(|kept| download(&format!("{}.safetensors", kept.name), kept.model.file.0))
        };
        view! {
            <li>
                <label class="recipe">
                    <input type="checkbox" checked=picks.read_untracked().is_ticked(MODELS, &name.get_value()) on:change=move |_| picks.write().toggle(MODELS, &name.get_value()) />
                    <b>{name.get_value()}</b>
                </label>
                <p class="quiet">{facts}</p>
                {tainted.then(|| view! { <p class="warning">"Someone that it learnt from has withdrawn. Train it again before you use or share it."</p> })}
                <div class="row acts">
                    {match model.summary.kind {
                        Kind::Handwriting => view! { <a class="button primary" href="#write/words">"Use on Write"</a> }.into_any(),
                        _ => view! { <a class="button primary" href="#live" on:click=move |_| live.load_kept(shelf, &name.get_value())>"Use on Live"</a> }.into_any(),
                    }}
                    <button on:click=export>"Export"</button>
                    <ShareButton name=name.get_value() />
                    <DangerButton text="Delete" warning=format!("The model “{}” will be deleted. Its clips stay.", name.get_value()) sure="Delete for good" on_sure=delete />
                </div>
            </li>
        }
    };
    view! {
        <section class="card" aria-label="Your models">
            <h2>"Your models"</h2>
            <Show when=move || shelf.models.read().is_empty()><p class="quiet">"Those that you train, teach or import are kept here."</p></Show>
            <ul class="models">{move || shelf.models.get().into_iter().map(item).collect_view()}</ul>
            <div class="row">
                <button disabled=move || chosen().is_empty() || ids.read().is_empty() || trainer.work.read().is_some() on:click=compare>"Compare on the picked clips"</button>
                <FileButton multiple=true on_files=move |files| import_models(library, shelf, files)>"Import"</FileButton>
            </div>
        </section>
        <Snippet model=Signal::derive_local(move || chosen().pop().filter(|_| kind.get() != Kind::Handwriting).map(|kept| kept.model.file.0)) />
    }
}

pub fn import_models(library: Library, shelf: Shelf, files: Vec<File>) {
    for file in files {
        library.attempt("The model was not imported", async move {
            let (name, request) = (file.name(), Request::Inspect(Js(file.into())));
            let Done::Model(model) = library.job(request).await.map_err(|cause| format!("{name}: {cause}"))? else {
                unreachable!()
            };
            shelf.add(name.trim_end_matches(".safetensors"), model, Vec::new(), None).await.map(drop)
        });
    }
}
