//! Files into the study, and the study out as files.

use handwave_store::{Writing, ask_to_persist, new_id};
use handwave_study::{
    Basis, Draft, Hash, Id, ImportCounts, Known, Merge, Recording, Study,
    access::Role,
    api::{ExportRequest, Format, Wanted},
    log,
};
use handwave_ui::{
    Failure, Library,
    browser::{count, download, percent},
    memory::Span,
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

const NO_ROOM: &str = "The erasing is not finished; close this site's other tabs, or erase more";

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
    /// The annotators that archives have brought, until the user has said whether they are one of them.
    pub newcomers: RwSignal<Vec<Id>>,
    library: Library,
    desk: Desk,
}

impl Transfer {
    pub fn new(library: Library, desk: Desk) -> Self {
        library.attempt(NO_ROOM, library.ledger.finish_erasing());
        Self {
            busy: RwSignal::default(),
            newcomers: Span::Browser.signal(library.ledger.key("newcomers")),
            library,
            desk,
        }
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
            ledger.refresh().await?;
            let known = Packed::new(&Known::of(&ledger.study.read_untracked()));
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
        let Imported { events: incoming, found, files, files_read, problems, remarks } = imported.unpack();
        let (first, is_archive) = (found.first().map(|found| found.recording.clone()), !incoming.is_empty());
        let own = if is_archive { ledger.events().await? } else { Vec::new() };
        let (mut merge, mut merged, mut counts) = (Merge::default(), 0, ImportCounts::default());
        let make = |study: &Study| {
            let mut hashes: Vec<Hash> = audio.iter().map(|(hash, _)| *hash).collect();
            hashes.sort();
            merge = study.merge(&own, incoming, |hash| hashes.binary_search(&hash).is_ok(), ledger.author, new_id);
            let mut events = std::mem::take(&mut merge.events);
            merged = events.len();
            let mut draft = Draft::new(study, ledger.author, new_id);
            counts = draft.import(found);
            events.extend(draft.finish());
            let wanted = audio.into_iter().filter(|(hash, _)| !merge.left_out.contains(hash));
            Ok(Writing { events, add: wanted.map(|(hash, Js(audio))| (hash, audio)).collect() })
        };
        ledger.write(Box::new(make)).await?;
        ask_to_persist();
        self.desk.pictures.retry();
        if !ledger.is_shared() {
            self.newcomers.write().extend(&merge.newcomers);
        }

        let mut said = if is_archive { account_of_merge(&merge, merged) } else { Vec::new() };
        said.extend(account_of_import(counts));
        said.extend((files > 0).then(|| format!("Read {files_read} of {}.", count(files, "file"))));
        ledger.notices.news(said.join(" "));
        remarks.into_iter().for_each(|remark| ledger.notices.problem(format!("{remark}.")));
        self.left_out(problems);
        Ok(first)
    }

    pub fn export(self, wanted: Wanted) {
        let (ledger, name) = (self.library.ledger, format!("handwave-{}.zip", wanted.format.name()));
        self.while_busy("Exporting", "Nothing was exported", async move {
            ledger.refresh().await?;
            let is_archive = wanted.format == Format::Study;
            let suggestions =
                if is_archive { Vec::new() } else { untrack(|| self.desk.lens(|lens| lens.live_suggestions())) };
            if let Some(remote) = ledger.remote.get_value() {
                if ledger.unsent.get_untracked() > 0 {
                    return Err("some changes have not reached the server yet; try again when they have".into());
                }
                download(
                    &name,
                    remote.request("POST", "export").json(&ExportRequest { wanted, suggestions }).download().await?,
                );
                return Ok(());
            }
            let events = ledger.events().await?;
            let hashes: Vec<Hash> = ledger.study.read_untracked().all_tapes().map(|tape| tape.recording.hash).collect();
            let audio = ledger.store().await?.audio(&hashes).await?;
            let audio = hashes.into_iter().zip(audio).filter_map(|(hash, audio)| Some((hash, Js(audio?)))).collect();
            let log = vec![Js(Uint8Array::from(&log::encode(&events)[..]))];
            let Done::Exported(zip, problems) = self
                .library
                .job(Request::Export {
                    log,
                    audio,
                    wanted: Packed::new(&wanted),
                    suggestions: Packed::new(&suggestions),
                })
                .await?
            else {
                unreachable!()
            };
            download(&name, zip.0);
            self.left_out(problems);
            Ok(())
        });
    }

    /// Erases recordings for good: those in the bin, and these.
    pub fn erase(self, mut recordings: Vec<Hash>) {
        let ledger = self.library.ledger;
        self.while_busy("Erasing", NO_ROOM, async move {
            ledger.refresh().await?;
            recordings.extend(ledger.study.read_untracked().bin().map(|tape| tape.recording.hash));
            ledger.erase(recordings).await
        });
    }
}

/// Each sentence whose number is not 0.
fn sentences<const LEN: usize>(parts: [(usize, &str, &str, &str); LEN]) -> impl Iterator<Item = String> {
    let told = parts.into_iter().filter(|(number, ..)| *number > 0);
    told.map(|(number, before, noun, after)| format!("{before}{}{after}.", count(number, noun)))
}

fn account_of_merge(merge: &Merge, changes: usize) -> Vec<String> {
    let more = [
        (merge.recovered, "Brought back ", "erased recording", ""),
        (merge.spared, "Kept ", "clip", " that it deletes, for the work done on them here"),
    ];
    [format!("Merged {} from the archive.", count(changes, "new change"))].into_iter().chain(sentences(more)).collect()
}

fn account_of_import(counts: ImportCounts) -> Vec<String> {
    let ImportCounts { added, unchanged, moved, relabelled, overruled, deleted, uncut } = counts;
    let more = [
        (uncut, "Imported ", "recording", " to cut into clips"),
        (moved, "Moved ", "region", ""),
        (relabelled, "Changed the imported label of ", "clip", ""),
        (overruled, "A label given here still counts for ", "clip", ""),
        (unchanged, "", "clip", " here already"),
        (deleted, "Left ", "deleted clip", " deleted"),
    ];
    let has_clips = added + unchanged + moved + relabelled + deleted > 0;
    has_clips.then(|| format!("Imported {}.", count(added, "clip"))).into_iter().chain(sentences(more)).collect()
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
        <Show when=move || !ledger.is_shared() && ledger.loaded.get() && ledger.study.read().tapes().next().is_none() && transfer.busy.read().is_none()>
            <p><a class="button" href="#label" on:click=open>"Open a sample study (simulated)"</a></p>
        </Show>
    }
}
