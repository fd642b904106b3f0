//! A study in this browser: its state, and the one way in which it changes.

use std::{error::Error, rc::Rc};

use futures::{
    FutureExt,
    channel::oneshot,
    future::{LocalBoxFuture, Shared},
};
use gloo::{
    events::EventListener,
    storage::{LocalStorage as Saved, Storage},
};
use handwave_store::{Cursor, Remote, Store, StoreError, Writing, new_id};
use handwave_study::{Draft, Event, Hash, History, Id, Study, access::Role, log};
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

use crate::{Contact, Notices};

pub type Failure = Box<dyn Error>;
type Make<'a> = Box<dyn FnOnce(&Study) -> Result<Writing, Failure> + 'a>;
type Opening = Shared<LocalBoxFuture<'static, Result<Rc<Store>, String>>>;

const ANNOTATOR: &str = "handwave-annotator-1";

/// Who labels in the study of this browser.
pub fn local_annotator() -> Id {
    Saved::get(ANNOTATOR).unwrap_or_else(|_| set_local_annotator(new_id()))
}

/// It counts from the next load of the page.
pub fn set_local_annotator(person: Id) -> Id {
    drop(Saved::set(ANNOTATOR, person));
    person
}

#[derive(Clone, Copy)]
pub struct Ledger {
    /// Only ever what is on disk, so that whatever the page shows is saved.
    pub study: RwSignal<Study>,
    /// It changes with `study`.
    pub history: StoredValue<History>,
    pub loaded: RwSignal<bool>,
    /// How many actions are on their way to this browser's disk, and how many from there to the server.
    pub saving: RwSignal<usize>,
    pub unsent: RwSignal<usize>,
    /// Why the last action was not stored, until one is.
    pub unsaved: RwSignal<Option<String>>,
    pub contact: RwSignal<Contact>,
    /// While this is set, takes are not sent.
    pub holds_takes: RwSignal<bool>,
    /// Changes when events have been taken away, and with them anything that was worked out from them.
    pub generation: RwSignal<u32>,
    pub author: Id,
    /// In the study of this browser, everyone is the owner.
    pub role: Role,
    /// `None` for that study.
    pub remote: StoredValue<Option<Remote>>,
    pub notices: Notices,
    cursor: StoredValue<Cursor>,
    /// Is ready once everything that was asked for so far is done.
    queue: StoredValue<Option<oneshot::Receiver<()>>>,
    store: StoredValue<Opening, LocalStorage>,
}

impl Ledger {
    /// A shared study also needs [`Self::keep_in_sync`].
    pub fn open(remote: Option<Remote>, notices: Notices) -> Self {
        let seat = remote.as_ref().map(|remote| (remote.seat.person, remote.seat.role));
        let opening =
            Store::open(seat.map(|seat| seat.0)).map(|store| store.map(Rc::new).map_err(|error| error.to_string()));
        let (author, role) = seat.unwrap_or_else(|| (local_annotator(), Role::Owner));
        let ledger = Self {
            study: RwSignal::default(),
            history: StoredValue::new(History::new(author)),
            loaded: RwSignal::new(false),
            saving: RwSignal::new(0),
            unsent: RwSignal::new(0),
            unsaved: RwSignal::default(),
            contact: RwSignal::default(),
            holds_takes: RwSignal::new(false),
            generation: RwSignal::new(0),
            author,
            role,
            remote: StoredValue::new(remote),
            notices,
            cursor: StoredValue::new(Cursor::default()),
            queue: StoredValue::new(None),
            store: StoredValue::new_local(opening.boxed_local().shared()),
        };
        notices.attempt("Your clips could not be opened", async move {
            let follow = move |_: &_| notices.attempt("Changes from another tab could not be read", ledger.refresh());
            EventListener::new(ledger.store().await?.other_tabs(), "message", follow).forget();
            ledger.refresh().await?;
            // A shared study that has never been pulled is not empty, only on its way.
            ledger.loaded.set(seat.is_none() || ledger.cursor.get_value() != Cursor::default());
            Ok(())
        });
        ledger
    }

    pub async fn store(self) -> Result<Rc<Store>, String> {
        self.store.get_value().await
    }

    pub fn is_shared(self) -> bool {
        self.remote.read_value().is_some()
    }

    /// Waits for whoever came before. The next goes when the result is dropped.
    async fn turn(self) -> oneshot::Sender<()> {
        let (turn, next) = oneshot::channel();
        let before = self.queue.write_value().replace(next);
        if let Some(before) = before {
            _ = before.await;
        }
        turn
    }

    /// Folds in whatever has been stored since, after everything that is on its way there.
    pub async fn refresh(self) -> Result<(), Failure> {
        let _turn = self.turn().await;
        self.catch_up().await
    }

    async fn catch_up(self) -> Result<(), Failure> {
        let before = self.cursor.get_value();
        let news = self.store().await?.news(before).await?;
        let is_anew = news.cursor.generation != before.generation;
        self.cursor.set_value(news.cursor);
        if is_anew || !news.pages.is_empty() {
            let (mut study, mut history) = (self.study.write(), self.history.write_value());
            if is_anew {
                (*study, *history) = (Study::default(), History::new(self.author));
                self.generation.set(news.cursor.generation);
            }
            for page in news.pages {
                for event in log::decode(&page.to_vec()) {
                    history.apply(&mut study, event.map_err(StoreError::from)?);
                }
            }
        }
        self.unsent.maybe_update(|unsent| std::mem::replace(unsent, news.unsent) != news.unsent);
        Ok(())
    }

    /// Stores one action, after all that were asked for before it. `make` sees the study as those left it.
    pub async fn write(self, make: Make<'_>) -> Result<(), Failure> {
        self.saving.update(|saving| *saving += 1);
        let _turn = self.turn().await;
        let writing = async {
            self.catch_up().await?;
            let write = make(&self.study.read_untracked())?;
            write.events.iter().try_for_each(|event| event.change.check())?;
            if !(write.events.is_empty() && write.add.is_empty()) {
                let written = self.store().await?.write(write).await;
                self.unsaved.set(written.as_ref().err().map(ToString::to_string));
                written?;
            }
            self.catch_up().await
        };
        let written = writing.await;
        self.saving.update(|saving| *saving -= 1);
        written
    }

    /// Stores a draft, with the audio that it brings.
    pub async fn draft<T>(self, add: Vec<(Hash, Blob)>, edit: impl FnOnce(&mut Draft<'_>) -> T) -> Result<T, Failure> {
        let mut result = None;
        let make = |study: &Study| {
            let mut draft = Draft::new(study, self.author, new_id);
            result = Some(edit(&mut draft));
            Ok(Writing { events: draft.finish(), add, erase: Vec::new() })
        };
        self.write(Box::new(make)).await?;
        Ok(result.expect("it was made"))
    }

    /// The same in the background, for an action that brings no audio.
    pub fn edit(self, edit: impl FnOnce(&mut Draft<'_>) + 'static) {
        self.edit_boxed(Box::new(edit));
    }

    fn edit_boxed(self, edit: Box<dyn FnOnce(&mut Draft<'_>)>) {
        if self.role == Role::Viewer {
            return self.notices.news("This link can only look.".into());
        }
        spawn_local(async move {
            if let Err(cause) = self.draft(Vec::new(), edit).await {
                self.notices.problem(format!("That was not saved: {cause}."));
            }
        });
    }

    /// Every event, in order.
    pub async fn events(self) -> Result<Vec<Event>, Failure> {
        let pages = self.store().await?.news(Cursor::default()).await?.pages;
        Ok(log::decode(&pages.iter().flat_map(|page| page.to_vec()).collect::<Vec<u8>>()).collect::<Result<_, _>>()?)
    }
}
