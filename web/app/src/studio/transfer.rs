//! Files into the study, and the study out as files.

use std::collections::HashSet;

use handwave_store::{Writing, ask_to_persist, new_id};
use handwave_study::{
    Basis, Change, Draft, Event, Hash, Id, Recording, Study,
    access::Role,
    api::{Format, Wanted},
    log,
};
use handwave_ui::{
    Failure, Library,
    browser::{count, download, percent},
};
use handwave_wire::{
    Js, Packed, describe,
    jobs::{Done, Imported, Request},
};
use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File};

use crate::studio::label::Desk;

/// A file this large is shown while it is still being imported.
const LONG_BYTES: f64 = 4e6;
const MOST_NAMED: usize = 200;

#[wasm_bindgen(module = "/src/studio/dropped.js")]
extern "C" {
    #[wasm_bindgen(js_name = droppedFiles)]
    fn walk(transfer: &DataTransfer) -> Promise;
}

pub fn dropped_files(transfer: &DataTransfer) -> impl Future<Output = Result<Vec<(String, File)>, String>> + use<> {
    let walking = JsFuture::from(walk(transfer));
    let file = |pair: JsValue| {
        (Array::from(&pair).get(0).as_string().unwrap_or_default(), Array::from(&pair).get(1).unchecked_into())
    };
    async move { Ok(Array::from(&walking.await.map_err(describe)?).iter().map(file).collect()) }
}

/// Files from a picker, each with its path within the folder that was chosen.
pub fn with_paths(files: Vec<File>) -> Vec<(String, File)> {
    let path = |file: &File| {
        js_sys::Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string().filter(|path| !path.is_empty())
    };
    files.into_iter().map(|file| (path(&file).unwrap_or_else(|| file.name()), file)).collect()
}

#[derive(Clone, Copy)]
pub struct Transfer {
    /// What is under way.
    pub busy: RwSignal<Option<String>>,
    library: Library,
    desk: Desk,
}

impl Transfer {
    pub fn new(library: Library, desk: Desk) -> Self {
        Self { busy: RwSignal::default(), library, desk }
    }

    fn while_busy(self, doing: &str, failing: &'static str, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.busy.set(Some(format!("{doing}…")));
        self.library.attempt(failing, async move {
            let result = work.await;
            self.busy.set(None);
            result
        });
    }

    fn left_out(self, mut problems: Vec<String>) {
        let more = problems.len().saturating_sub(MOST_NAMED);
        problems.truncate(MOST_NAMED);
        problems.extend((more > 0).then(|| format!("and {more} more")));
        if !problems.is_empty() {
            self.library.ledger.notices.problem(format!("Left out:\n{}", problems.join("\n")));
        }
    }

    pub fn import(self, files: Vec<(String, File)>) {
        let ledger = self.library.ledger;
        if files.is_empty() {
            return;
        } else if ledger.role != Role::Owner {
            return ledger.notices.problem("Only the study's owner can import files into it.".into());
        }
        let long = Some(files[0].1.clone()).filter(|file| files.len() == 1 && file.size() > LONG_BYTES);
        self.while_busy("Importing", "Nothing was imported", async move {
            // First, since starting the import's worker would take the cores that the picture needs.
            if let Some(file) = long {
                self.desk.preview(file).await;
            }
            let known =
                Packed::new(&ledger.study.read_untracked().tapes().map(|tape| tape.recording.clone()).collect());
            let imported = self
                .take_in(Request::Import {
                    files: files.into_iter().map(|(path, file)| (path, Js(file))).collect(),
                    known,
                })
                .await;
            self.desk.end_preview(imported.as_ref().ok().and_then(Option::as_ref));
            imported.map(drop)
        });
    }

    /// Returns the first recording.
    async fn take_in(self, request: Request) -> Result<Option<Recording>, Failure> {
        let ledger = self.library.ledger;
        let tell = move |progress: handwave_recipe::Progress| {
            self.busy.set(Some(format!("Importing… {}", percent(progress.done))))
        };
        let Done::Imported(imported, audio) = self.library.jobs.get_value().call(request, tell).await? else {
            unreachable!()
        };
        let Imported { mut events, found, problems, notes } = imported.unpack();
        let (first, is_archive) = (found.first().map(|found| found.recording.clone()), !events.is_empty());
        if is_archive {
            let mut seen: HashSet<Id> = ledger.events().await?.iter().map(|event| event.id).collect();
            events.retain(|event| seen.insert(event.id));
        }

        let (merged, uncut, mut clips) =
            (events.len(), found.iter().filter(|it| it.clips.is_empty()).count(), Vec::new());
        let make = |study: &Study| {
            let mut draft = Draft::new(study, ledger.author, new_id);
            clips = found.into_iter().flat_map(|found| draft.adopt(found)).collect();
            events.extend(draft.finish());
            Ok(Writing {
                events,
                add: audio.into_iter().map(|(hash, Js(audio))| (hash, audio)).collect(),
                erase: Vec::new(),
            })
        };
        ledger.write(Box::new(make)).await?;
        ask_to_persist();
        self.desk.pictures.retry();

        let added = clips.iter().filter(|(_, is_new)| *is_new).count();
        let said = [
            is_archive.then(|| format!("Merged {} from the archive.", count(merged, "new change"))),
            (!clips.is_empty()).then(|| format!("Imported {}.", count(added, "clip"))),
            (clips.len() > added).then(|| format!("{} here already.", clips.len() - added)),
            (uncut > 0).then(|| format!("Imported {} to cut into clips.", count(uncut, "recording"))),
        ];
        if said.iter().any(Option::is_some) {
            ledger.notices.news(said.into_iter().flatten().collect::<Vec<_>>().join(" "));
        }
        notes.into_iter().for_each(|note| ledger.notices.problem(format!("{note}.")));
        self.left_out(problems);
        Ok(first)
    }

    pub fn export(self, wanted: Wanted) {
        let (ledger, name) = (self.library.ledger, format!("handwave-{}.zip", wanted.format.name()));
        self.while_busy("Exporting", "Nothing was exported", async move {
            ledger.refresh().await?;
            if let Some(remote) = ledger.remote.get_value() {
                if ledger.unsent.get_untracked() > 0 {
                    return Err("some changes have not reached the server yet; try again when they have".into());
                }
                download(&name, remote.request("POST", "export").json(&wanted).download().await?);
                return Ok(());
            }
            let mut events = ledger.events().await?;
            if wanted.format != Format::Study && self.desk.hints.get_untracked() {
                events.extend(
                    self.desk.suggestions().into_iter().map(|change| Event::new(new_id(), ledger.author, change)),
                );
            }
            let hashes: Vec<Hash> = ledger.study.read_untracked().tapes().map(|tape| tape.recording.hash).collect();
            let audio = ledger.store().await?.audio(&hashes).await?;
            let audio = hashes.into_iter().zip(audio).filter_map(|(hash, audio)| Some((hash, Js(audio?)))).collect();
            let log = vec![Js(Uint8Array::from(&log::encode(&events)[..]))];
            let Done::Exported(zip, problems) =
                self.library.job(Request::Export { log, audio, wanted: Packed::new(&wanted) }).await?
            else {
                unreachable!()
            };
            download(&name, zip.0);
            self.left_out(problems);
            Ok(())
        });
    }

    /// Erases, for good, the audio that only deleted clips were cut from.
    pub fn empty_bin(self) {
        let ledger = self.library.ledger;
        let make = move |study: &Study| {
            let erase = study.discarded();
            let events = erase
                .iter()
                .map(|&recording| Event::new(new_id(), ledger.author, Change::RecordingErased { recording }));
            Ok(Writing { events: events.collect(), add: Vec::new(), erase })
        };
        self.while_busy("Erasing", "Nothing was erased", ledger.write(Box::new(make)));
    }
}

/// The choices of whose labels count.
pub fn bases(study: &Study) -> Vec<(Basis, String)> {
    let usual = [
        (Basis::Settled, "Settled labels"),
        (Basis::Reviewed, "Reviewed labels only"),
        (Basis::Prompts, "The prompts"),
    ];
    let own = |person| {
        (Basis::Annotator(person), format!("Labels by {}", study.name_of(&handwave_study::Layer::Annotator(person))))
    };
    usual
        .into_iter()
        .map(|(basis, title)| (basis, title.into()))
        .chain(study.annotators().into_iter().map(own))
        .collect()
}

/// Fills this browser's own study while it is empty.
#[component]
pub fn SampleButton() -> impl IntoView {
    let transfer: Transfer = expect_context();
    let open = move |_| {
        transfer.while_busy("Simulating", "The sample was not made", async move {
            transfer.take_in(Request::Sample).await.map(drop)
        })
    };
    let ledger = transfer.library.ledger;
    view! {
        <Show when=move || !ledger.is_shared() && ledger.loaded.get() && ledger.study.read().tapes().len() == 0 && transfer.busy.read().is_none()>
            <p><a class="button" href="#label" on:click=open>"Open a sample study (simulated)"</a></p>
        </Show>
    }
}
