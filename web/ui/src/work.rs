//! Training while it runs, and the report that comes of it.

use gloo::file::ObjectUrl;
use handwave_plots::traces;
use leptos::{html, prelude::*};

use crate::{
    browser::{clock, download},
    canvas::plot_area,
    trainer::Trainer,
    widgets::Switch,
};

#[component]
pub fn WorkProgress() -> impl IntoView {
    let trainer: Trainer = expect_context();
    let canvas = NodeRef::<html::Canvas>::new();
    Effect::new(move |_: Option<Option<()>>| {
        let ((area, stroke), work) = (plot_area(&canvas.get()?)?, trainer.work.read());
        traces::losses(&area, &work.as_ref()?.history, stroke).ok()
    });
    let latest = Memo::new(move |_| {
        trainer.work.read().as_ref().and_then(|work| work.history.last().cloned()).unwrap_or_default()
    });
    let title = move || trainer.work.read().as_ref().map(|work| work.title.clone());
    let left = move || {
        trainer.work.read().as_ref().and_then(|work| work.secs_left).map(|secs| format!("{} left", clock(secs.ceil())))
    };
    let losses = move || {
        let loss = |(loss, class): (f32, &'static str)| view! { <span class=class>{format!("Loss {loss:.2}")}</span> };
        latest.get().1.into_iter().zip(["speed", "distance"]).map(loss).collect_view()
    };
    view! {
        <Show when=move || trainer.work.read().is_some()>
            <section class="card work" aria-label="Progress">
                <div class="row">
                    <b>{title}</b>
                    <span class="quiet">{left}</span>
                    <button on:click=move |_| trainer.cancel()>"Cancel"</button>
                </div>
                <progress aria-label="Done" value=move || latest.get().0 />
                <figure class="picture">
                    <canvas node_ref=canvas role="img" aria-label="Loss curves" />
                    <figcaption>{losses}</figcaption>
                </figure>
            </section>
        </Show>
    }
}

/// The very file that `handwave evaluate --report` writes.
#[component]
pub fn ReportView() -> impl IntoView {
    let trainer: Trainer = expect_context();
    let address = StoredValue::new_local(None::<ObjectUrl>);
    let with_sounds = RwSignal::new(false);
    let save = move |_| {
        if let Some(report) = trainer.report.get_untracked() {
            download(
                "handwave-report.html",
                if with_sounds.get_untracked() { report.html.0 } else { report.silent_html.0 },
            );
        }
    };
    move || {
        let url = ObjectUrl::from(trainer.report.get()?.html.0);
        let source = url.to_string();
        address.set_value(Some(url));
        Some(view! {
            <section class="card report">
                <div class="row">
                    <h2>"Report"</h2>
                    <Switch on=with_sounds set=move |on| with_sounds.set(on)>"Save the clips' sounds too"</Switch>
                    <button on:click=save>"Save as HTML"</button>
                </div>
                <iframe title="Report" sandbox="allow-downloads allow-same-origin" src=source />
            </section>
        })
    }
}
