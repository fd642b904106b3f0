//! The clips in this browser: the study's state, and everything that changes it.

use std::{collections::HashSet, error::Error, rc::Rc};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use gloo::events::EventListener;
use handwave_store::{Store, Write, ask_to_persist, new_id};
use handwave_study::{Change, Id, Label, Origin, Study};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Labelled, Request},
};
use leptos::{prelude::*, task::spawn_local};
use web_sys::File;

use crate::{
    browser::{count, download},
    jobs::Jobs,
    views::Notices,
};

pub type Failure = Box<dyn Error>;
type Opening = Shared<LocalBoxFuture<'static, Result<Rc<Store>, String>>>;

#[derive(Clone, Copy)]
pub struct Library {
    /// Only ever what is on disk, so that whatever the page shows is saved.
    pub study: RwSignal<Study>,
    pub loaded: RwSignal<bool>,
    /// How many imports and exports are under way.
    pub busy: RwSignal<usize>,
    /// The number of the last event in `study`.
    folded: StoredValue<u32>,
    store: StoredValue<Opening, LocalStorage>,
    jobs: StoredValue<Rc<Jobs>, LocalStorage>,
    notices: Notices,
}

impl Library {
    pub fn new(notices: Notices) -> Self {
        let opening =
            Store::open().map(|store| store.map(Rc::new).map_err(|error| error.to_string())).boxed_local().shared();
        let library = Self {
            study: RwSignal::default(),
            loaded: RwSignal::new(false),
            busy: RwSignal::new(0),
            folded: StoredValue::new(0),
            store: StoredValue::new_local(opening),
            jobs: StoredValue::new_local(Rc::default()),
            notices,
        };
        library.attempt("Your clips could not be opened", async move {
            let follow = move |_: &_| library.attempt("Changes from another tab could not be read", library.catch_up());
            EventListener::new(library.store().await?.other_tabs(), "message", follow).forget();
            library.catch_up().await?;
            library.loaded.set(true);
            Ok(())
        });
        library
    }

    /// Runs some work in the background, and says so if it fails.
    pub fn attempt(self, failing: &'static str, work: impl Future<Output = Result<(), Failure>> + 'static) {
        spawn_local(async move {
            if let Err(error) = work.await {
                self.notices.problem(format!("{failing}: {error}."));
            }
        });
    }

    pub async fn store(self) -> Result<Rc<Store>, String> {
        self.store.get_value().await
    }

    pub async fn job(self, request: Request) -> Result<Done, String> {
        self.jobs.get_value().call(request, drop).await
    }

    async fn catch_up(self) -> Result<(), Failure> {
        let (events, last) = self.store().await?.events_after(self.folded.get_value()).await?;
        self.folded.update_value(|folded| *folded = last.max(*folded));
        self.study.update(|study| events.into_iter().for_each(|event| study.apply(event)));
        Ok(())
    }

    async fn write(self, write: Write) -> Result<(), Failure> {
        self.store().await?.write(write).await?;
        self.catch_up().await
    }

    /// Stores clips, and returns their ids. A span that is here already is not added again.
    pub async fn add(self, clips: Vec<Labelled>) -> Result<Vec<Id>, Failure> {
        let me = format!("browser-{:.6}", self.store().await?.author().to_string());
        let (mut write, mut labels, mut ids, mut stored) = (Write::default(), Vec::new(), Vec::new(), HashSet::new());
        let mut known: HashSet<_> =
            self.study.read_untracked().clips().map(|clip| (clip.recording.clone(), clip.span.clone())).collect();
        for Labelled { excerpt: Excerpt { audio, recording, span }, label, participant } in clips {
            let (clip, hash) = (new_id(), recording.hash.clone());
            if span.is_empty() || !known.insert((hash.clone(), span.clone())) {
                continue;
            }
            let participant = if recording.origin == Origin::Microphone { me.clone() } else { participant };
            if stored.insert(hash.clone()) {
                write.add.push((hash.clone(), audio.0));
                write.changes.push(Change::RecordingAdded { recording });
            }
            write.changes.push(Change::ClipAdded { clip: clip.clone(), recording: hash, span, participant });
            if !label.is_empty() {
                labels.push((clip.clone(), Some(Label::try_from(label)?)));
            }
            ids.push(clip);
        }
        write.changes.extend(self.study.read_untracked().labelling(labels, new_id));
        self.write(write).await?;
        ask_to_persist();
        Ok(ids)
    }

    /// An empty text takes the label off.
    pub fn label(self, clip: Id, text: String) {
        self.attempt("The label was not saved", async move {
            let label = (!text.trim().is_empty()).then(|| Label::try_from(text)).transpose()?;
            let changes = self.study.read_untracked().labelling([(clip, label)], new_id);
            self.write(Write { changes, ..Write::default() }).await
        });
    }

    /// Erases the clip's audio too, unless another clip is cut from it.
    pub fn delete(self, clip: Id) {
        self.attempt("The clip was not deleted", async move {
            self.catch_up().await?;
            let erase = self.study.with_untracked(|study| {
                let hash = &study.clip(&clip)?.recording;
                study.clips().all(|other| other.id == clip || other.recording != *hash).then(|| hash.clone())
            });
            self.write(Write {
                changes: vec![Change::ClipRemoved { clip }],
                add: Vec::new(),
                erase: erase.into_iter().collect(),
            })
            .await
        });
    }

    /// A clip with its audio and its label.
    pub async fn labelled(self, clip: &Id) -> Result<Labelled, Failure> {
        let found = self.study.with_untracked(|study| {
            let clip = study.clip(clip)?;
            let label = study.label_of(clip).map_or(String::new(), |label| label.as_str().into());
            Some((clip.clone(), study.recording_of(clip).clone(), label))
        });
        let (clip, recording, label) = found.ok_or("the clip was deleted")?;
        let audio = Js(self.store().await?.audio(&clip.recording).await?);
        Ok(Labelled { excerpt: Excerpt { audio, recording, span: clip.span }, label, participant: clip.participant })
    }

    pub async fn all_labelled(self, clips: Vec<Id>) -> Result<Vec<Labelled>, Failure> {
        futures::future::try_join_all(clips.iter().map(|clip| self.labelled(clip))).await
    }

    fn while_busy(self, failing: &'static str, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.busy.update(|busy| *busy += 1);
        self.attempt(failing, work.inspect(move |_| self.busy.update(|busy| *busy -= 1)));
    }

    pub fn import(self, files: Vec<File>) {
        self.while_busy("Nothing was imported", async move {
            let request = Request::Import(files.into_iter().map(Js).collect());
            let Done::Imported { clips, problems } = self.job(request).await? else { unreachable!() };
            let (found, added) = (clips.len(), self.add(clips).await?.len());
            let repeats = if found > added { format!(" {} here already.", found - added) } else { String::new() };
            self.notices.news(format!("Imported {}.{repeats}", count(added, "clip")));
            if !problems.is_empty() {
                self.notices.problem(format!("Left out:\n{}", problems.join("\n")));
            }
            Ok(())
        });
    }

    pub fn export(self) {
        self.while_busy("Nothing was exported", async move {
            let clips = self.study.read_untracked().clips().map(|clip| clip.id.clone()).collect();
            let Done::File(zip) = self.job(Request::Export(self.all_labelled(clips).await?)).await? else {
                unreachable!()
            };
            download("handwave-clips.zip", zip.0);
            Ok(())
        });
    }
}
