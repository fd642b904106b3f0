//! What the projector shows of a class.

use handwave_study::{Basis, Id, plan::Plan, run::prompted};
use handwave_ui::{
    Library, ReportView, Shelf, Trainer, WorkProgress,
    browser::{count, percent},
    widgets::DangerButton,
};
use handwave_wire::jobs::{Done, Request};
use leptos::prelude::*;

use super::{
    data::{amend, share},
    invite::Links,
};
use crate::studio::pictures::Thumbnail;

/// The wall shows this many of the latest takes.
const WALL: usize = 60;
/// It is ready in seconds, and does well with few examples.
const RECIPE: &str = "teach";

#[component]
pub fn Class(plan: Memo<Plan>) -> impl IntoView {
    let (library, trainer, shelf): (Library, Trainer, Shelf) = (expect_context(), expect_context(), expect_context());
    let (ledger, links, score) = (library.ledger, Links::new(library.ledger), RwSignal::new(None::<(f32, usize)>));
    // Each good take, with its pupil and its prompt.
    let takes = Memo::new(move |_| {
        let study = ledger.study.read();
        let good = study.clips().filter(|clip| clip.spoilt.is_none() && prompted(clip).is_some());
        good.map(|clip| (clip.id, clip.author, study.label_by(Basis::Settled, clip).to_owned())).collect::<Vec<_>>()
    });
    let givers =
        Memo::new(move |_| takes.read().iter().map(|take| take.1).collect::<std::collections::HashSet<_>>().len());
    // The server stops sharing a model that holds takes which have been erased.
    Effect::new(move || {
        ledger.erased.track();
        score.set(None);
    });
    let train = move |_| {
        let (ids, pupils): (Vec<Id>, _) =
            (takes.get().into_iter().filter(|take| !take.2.is_empty()).map(|take| take.0).collect(), givers.get());
        let (name, labels) =
            (plan.get().name, format!("The labels are {}.", ledger.study.read().describe(Basis::Settled)));
        trainer.start("No model was made", async move {
            let clips = library.labelled(&ids, Basis::Settled).await?;
            let request =
                Request::Evaluate { recipes: vec![RECIPE.into()], clips: clips.clone(), labels: labels.clone() };
            let Done::Report(report) = trainer.call("Testing on pupils that it has not seen".into(), request).await?
            else {
                unreachable!()
            };
            let request = Request::Train { recipe: RECIPE.into(), clips, labels };
            let Done::Model(model) = trainer.call("Training on everyone".into(), request).await? else {
                unreachable!()
            };
            share(ledger, shelf, &shelf.add(&name, model, ids, Some(ledger.author)).await?).await?;
            score.try_set(report.accuracies.first().map(|(_, accuracy)| (*accuracy, pupils)));
            trainer.report.set(Some(report));
            Ok(())
        });
    };
    let erase = move || {
        trainer.cancel();
        trainer.report.set(None);
        ledger.notices.attempt("The class was not erased", async move {
            ledger.remote.get_value().expect("a class is shared").request("DELETE", "").send().await?;
            ledger.notices.news("Everything that the class gave has been erased.".into());
            Ok(())
        });
    };
    let silence = move |_| amend(ledger, |plan| Plan { silenced: !plan.silenced, ..plan });
    let latest = move || takes.read().iter().rev().take(WALL).cloned().collect::<Vec<_>>();
    let tile =
        |(clip, _, label): (Id, Id, String)| view! { <li><Thumbnail clip=Some(clip) /><span>{label}</span></li> };
    let wanted =
        move || ledger.study.read().participants.len() * plan.with(|plan| plan.tasks.len() * plan.takes as usize);
    let outcome = move || {
        let (accuracy, pupils) = score.get()?;
        let words = format!(
            "right on pupils that it had not seen, of {}. A phone that has given all its takes can try the model now.",
            count(pupils, "pupil")
        );
        Some(view! { <p class="tally" data-testid="accuracy"><b>{percent(accuracy)}</b>" "{words}</p> })
    };
    view! {
        <div class="classroom">
            <div class="stack">
                <section class="card invitation" aria-label="Joining"><h2>"Scan to join"</h2>{move || links.invitation()}</section>
                <section class="card" aria-label="The class">
                    <p role="status"><b>{move || format!("{} · {}", count(ledger.study.read().participants.len(), "phone"), count(takes.read().len(), "take"))}</b></p>
                    <progress aria-label="Takes given" value=move || takes.read().len() max=move || wanted().max(1) />
                    <div class="row fill">
                        <button class:danger=move || !plan.read().silenced on:click=silence>{move || if plan.read().silenced { "Let the phones sound" } else { "Silence all phones" }}</button>
                        <button class="primary" disabled=move || { givers.get() < 2 || trainer.work.read().is_some() } title="It needs takes from two pupils" on:click=train>"Train on the class"</button>
                    </div>
                    {outcome}
                    <DangerButton text="Erase everything" warning="All takes and the class's model will be erased, here and on every phone. That cannot be undone." sure="Erase it all for good" on_sure=erase />
                </section>
                <WorkProgress />
            </div>
            <Show when=move || !takes.read().is_empty() fallback=|| view! { <div class="empty"><h2>"No takes yet"</h2><p>"Each one appears here as it arrives, with no name."</p></div> }>
                <ul class="wall" aria-label="Latest takes"><For each=latest key=|take| take.0 children=tile /></ul>
            </Show>
        </div>
        <ReportView />
    }
}
