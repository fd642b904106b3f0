//! Verifying and identifying the writers of the study.

use handwave_motion::Raw;
use handwave_study::Basis;
use handwave_ui::{Library, ReportView, Trainer, WorkProgress, browser::count, memory::Span, widgets::Switch};
use handwave_wire::jobs::{Done, Request};
use leptos::prelude::*;

use super::{Input, excerpt_of, labelled, words::ranking};

#[component]
pub fn Writers() -> impl IntoView {
    let (library, trainer): (Library, Trainer) = (expect_context(), expect_context());
    let (clips, accounts, ranked, compares) =
        (labelled(library.ledger), RwSignal::new(None), RwSignal::new(Vec::new()), RwSignal::new(false));
    // Once asked for, the accounts are made again on each visit, and without anyone who has withdrawn.
    let enrolments = Span::Tab.signal::<usize>(library.ledger.key("enrolments"));
    let has_clips = Memo::new(move |_| !clips.read().is_empty());
    Effect::new(move || {
        library.ledger.erased.track();
        accounts.set(None);
        ranked.set(Vec::new());
        if enrolments.get() > 0 && has_clips.get() {
            let ids = clips.get_untracked();
            library.attempt("Nobody was enrolled", async move {
                let request = Request::Enrol(library.labelled(&ids, Basis::Settled).await?);
                let Done::Enrolled(count) = library.job(request).await? else { unreachable!() };
                accounts.try_set(Some(count));
                Ok(())
            });
        }
    });
    let take = move |raw: Raw| {
        let is_enrolled = accounts.get_untracked().is_some();
        library.attempt("Nobody was identified", async move {
            let clip = Some(excerpt_of(&raw)?).filter(|_| is_enrolled).ok_or("enrol the study's writers first")?;
            let Done::Ranked(best) = library.job(Request::Identify { model: None, clip }).await? else {
                unreachable!()
            };
            ranked.try_set(best);
            Ok(())
        });
    };
    let evaluate = move |identifies: bool| {
        let (ids, recipes) =
            (clips.get(), &["handwriting", "handwriting-paper", "dtw"][..if compares.get() { 3 } else { 1 }]);
        trainer.start("Nothing was evaluated", async move {
            let (recipes, clips) =
                (recipes.iter().map(|&name| name.into()).collect(), library.labelled(&ids, Basis::Settled).await?);
            let Done::Report(report) =
                trainer.call("Testing".into(), Request::Authenticate { identifies, recipes, clips }).await?
            else {
                unreachable!()
            };
            trainer.report.set(Some(report));
            Ok(())
        });
    };
    let unready = move || clips.read().is_empty() || trainer.work.read().is_some();
    view! {
        <div class="columns wide">
            <Input on_take=take />
            <div class="stack">
                <section class="card" aria-label="Identification">
                    <h2>"Who wrote it?"</h2>
                    <p role="status">{move || match (accounts.get(), clips.read().len()) {
                        (Some(accounts), _) => format!("{} enrolled. Write one of their words.", count(accounts, "account")),
                        (_, 1..) if enrolments.get() > 0 => "Enrolling…".into(),
                        (_, 0) => "This study has no handwriting yet. Drop user_content_seq files here, or collect some in a shared study.".into(),
                        (_, clips) => format!("This study has {} of handwriting.", count(clips, "clip")),
                    }}</p>
                    <button disabled=unready on:click=move |_| *enrolments.write() += 1>"Enrol its writers"</button>
                    {ranking(ranked, |score| format!("{score:+.1}, {}", if score >= 0.0 { "accepted" } else { "refused" }))}
                </section>
                <section class="card" aria-label="Evaluation">
                    <h2>"How well it works"</h2>
                    <p class="quiet">"Each writer's first five takes of a text enrol them, and the rest are tested."</p>
                    <Switch on=compares set=move |on| compares.set(on)>"Beside FMKit's method and plain DTW"</Switch>
                    <div class="row fill">
                        <button disabled=unready on:click=move |_| evaluate(false)>"Test verifying"</button>
                        <button disabled=unready on:click=move |_| evaluate(true)>"Test identifying"</button>
                    </div>
                </section>
                <WorkProgress />
            </div>
        </div>
        <ReportView />
    }
}
