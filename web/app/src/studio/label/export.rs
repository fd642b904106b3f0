//! The choices of an export.

use handwave_study::{
    Basis,
    api::{Format, Wanted},
};
use handwave_ui::widgets::{Dialog, Switch, choice};
use leptos::prelude::*;

use super::desk::Desk;
use crate::studio::transfer::{Transfer, bases};

/// Everything, so that nothing is lost.
pub const ARCHIVE: Wanted = Wanted {
    format: Format::Study,
    labels: Basis::Settled,
    audio: true,
    features: false,
    public: false,
    deleted: false,
};

const FORMATS: [(Format, &str, &str); 5] = [
    (
        Format::Audiofolder,
        "Data set",
        "A folder for each label, and tables for pandas. Hugging Face and handwave train read it.",
    ),
    (
        Format::Study,
        "Whole study",
        "Every layer and every change. Import it to restore the study, or to merge it with a copy.",
    ),
    (Format::Audacity, "Audacity", "Each recording with a label track."),
    (Format::LabelStudio, "Label Studio", "Tasks, with the labeling config."),
    (Format::EdgeImpulse, "Edge Impulse", "A WAV for each clip, with info.labels."),
];

#[component]
pub fn ExportDialog(open: RwSignal<bool>) -> impl IntoView {
    let (ledger, transfer) = (expect_context::<Desk>().ledger, expect_context::<Transfer>());
    let wanted = RwSignal::new(Wanted::default());
    let format = move |(format, title, about): (Format, &'static str, &'static str)| {
        view! {
            <label class="recipe">
                <input type="radio" name="format" prop:checked=move || wanted.get().format == format on:change=move |_| wanted.write().format = format />
                <b>{title}</b>" "<span class="quiet">{about}</span>
            </label>
        }
    };
    let export = move |_| {
        open.set(false);
        transfer.export(wanted.get_untracked());
    };
    view! {
        <Dialog title="Export" open>
            <fieldset><legend class="unseen">"Format"</legend>{FORMATS.map(format)}</fieldset>
            <Show when=move || wanted.get().format != Format::Study>
                {choice("Labels", move || bases(&ledger.study.read()), move || wanted.get().labels, move |labels| wanted.write().labels = labels)}
                <p class="quiet">{move || format!("The labels are {}. Suggestions stay marked as the model's.", ledger.study.read().describe(wanted.get().labels))}</p>
            </Show>
            <Switch on=Signal::derive(move || wanted.get().audio) set=move |on| wanted.write().audio = on>"With the audio"</Switch>
            <Show when=move || wanted.get().format == Format::Audiofolder>
                <Switch on=Signal::derive(move || wanted.get().features) set=move |on| wanted.write().features = on>"With spectrograms as NumPy arrays"</Switch>
            </Show>
            <Show when=move || wanted.with(|it| it.format == Format::Study && it.audio) && ledger.study.read().bin().next().is_some()>
                <Switch on=Signal::derive(move || wanted.get().deleted) set=move |on| wanted.write().deleted = on>"With the audio of deleted recordings"</Switch>
            </Show>
            <Show when=move || ledger.is_shared()>
                <Switch on=Signal::derive(move || wanted.get().public) set=move |on| wanted.write().public = on>"For public release: only those who agreed, under new ids"</Switch>
            </Show>
            <button class="primary" on:click=export>"Export ZIP"</button>
        </Dialog>
    }
}
