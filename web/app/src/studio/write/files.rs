//! Looking at handwriting that is in files, or in the study.

use handwave_motion::{Signal, Template};
use handwave_study::Hash;
use handwave_ui::{
    Library, Notices,
    widgets::{Dialog, FileButton},
};
use leptos::prelude::*;
use web_sys::File;

use super::{
    charts::{Comparison, spread},
    read,
};

/// Each is aligned on the page's own thread.
const MOST_FILES: usize = 50;

#[component]
pub fn Files() -> impl IntoView {
    let (notices, opened): (Notices, _) = (expect_context(), RwSignal::new((Vec::<Signal>::new(), None::<Template>)));
    let library: Library = expect_context();
    let open = move |files: Vec<File>| {
        notices.attempt("The files were not opened", async move {
            if files.len() > MOST_FILES {
                return Err(format!("choose at most {MOST_FILES}; to keep more, drop them on this page").into());
            }
            let (mut signals, mut template) = (Vec::new(), None);
            for file in files {
                let named = |cause: &dyn ToString| format!("{}: {}", file.name(), cause.to_string());
                let raw = read(library, &file).await.map_err(|cause| named(&cause))?;
                match raw.template() {
                    Some(read) => template = Some(read.map_err(|cause| named(&cause))?),
                    None => signals.push(raw.signal(true).map_err(|cause| named(&cause))?),
                }
            }
            opened.try_set((signals, template));
            Ok(())
        });
    };
    let shown = move || {
        let (mut own, template) = opened.get();
        let other = (own.len() == 2).then(|| own.remove(1));
        view! { <Comparison own other />{template.as_ref().map(spread)} }
    };
    view! {
        <div class="card row spread">
            <p>"Open one signal to see it, two to see them aligned, or more to see their template. It reads FMKit's files, and "<code>"t_ms,x,y[,z]"</code>"."</p>
            <FileButton multiple=true accept=".csv,.npy" on_files=open>"Open files"</FileButton>
        </div>
        {shown}
    }
}

/// A recording of the study, while one is named.
#[component]
pub fn StoredDialog(shown: RwSignal<Option<Hash>>, library: Library) -> impl IntoView {
    let (open, signal) = (RwSignal::new(false), RwSignal::new(Vec::new()));
    Effect::new(move || {
        let Some(hash) = shown.get() else { return };
        shown.set(None);
        library.attempt("The handwriting could not be shown", async move {
            signal.try_set(vec![read(library, &library.ledger.audio(hash).await?).await?.signal(true)?]);
            open.try_set(true);
            Ok(())
        });
    });
    Effect::new(move || {
        library.ledger.erased.track();
        open.set(false);
        signal.set(Vec::new());
    });
    view! { <Dialog title="Handwriting" open><Comparison own=signal.get() other=None /></Dialog> }
}
