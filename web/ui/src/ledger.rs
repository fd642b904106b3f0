//! A study in this browser: its state, and the one way in which it changes.

use std::{error::Error, rc::Rc};

use futures::{
    FutureExt,
    channel::oneshot,
    future::{LocalBoxFuture, Shared},
};
use gloo::timers::future::TimeoutFuture;
use gloo::{
    events::EventListener,
    storage::{LocalStorage as Saved, Storage},
};
use handwave_store::{Cursor, Remote, Store, StoreError, Writing, new_id};
use handwave_study::{Draft, Event, Hash, History, Id, Obstacle, Study, access::Role, log};
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

use crate::{Contact, Notices, browser::invite_garbage_collection, memory::Span};

/// One a second, while the browser frees the files of the page before.
const ERASING_TRIES: usize = 30;

pub type Failure = Box<dyn Error>;
type Make<'a> = Box<dyn FnOnce(&Study) -> Result<Writing, Failure> + 'a>;
pub type Action = Box<dyn FnOnce(&mut Draft<'_>) -> Result<(), Obstacle>>;
pub(crate) type Opening = Shared<LocalBoxFuture<'static, Result<Rc<Store>, String>>>;

const ANNOTATOR: &str = "handwave-annotator-1";

pub(crate) fn open_store(seat: Option<Id>) -> Opening {
    Store::open(seat).map(|store| store.map(Rc::new).map_err(|error| error.to_string())).boxed_local().shared()
}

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
    /// Fires when a recording has been taken away with them. Nothing of it may stay on screen.
    pub erased: RwSignal<()>,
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
            erased: RwSignal::new(()),
            author,
            role,
            remote: StoredValue::new(remote),
            notices,
            cursor: StoredValue::new(Cursor::default()),
            queue: StoredValue::new(None),
            store: StoredValue::new_local(open_store(seat.map(|seat| seat.0))),
        };
        notices.attempt("Your clips could not be opened", async move {
            let follow = move |_: &_| notices.attempt("Changes from another tab could not be read", ledger.refresh());
            EventListener::new(ledger.store().await?.other_tabs(), "message", follow).forget();
            ledger.refresh().await?;
            if seat.is_none() && ledger.study.read_untracked().has_erased_events {
                // Without room for this, the study still opens.
                drop(ledger.erase(Vec::new()).await);
            }
            // A shared study that has never been pulled is not empty, only on its way.
            ledger.loaded.set(seat.is_none() || !ledger.cursor.get_value().is_at_start());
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
            let old = is_anew.then(|| std::mem::take(&mut *study));
            if is_anew {
                *history = History::new(self.author);
                self.generation.set(news.cursor.generation);
            }
            for page in news.pages {
                for event in log::decode(&page.to_vec()) {
                    history.apply(&mut study, event.map_err(StoreError::from)?);
                }
            }
            if old.is_some_and(|old| old.all_tapes().any(|tape| study.tape(tape.recording.hash).is_none())) {
                self.erased.notify();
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
                let written = self.store().await?.write(&write).await;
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
            let mut draft = Draft::new(study, self.author, new_id).with_role(self.role);
            result = Some(edit(&mut draft));
            Ok(Writing { events: draft.finish(), add })
        };
        self.write(Box::new(make)).await?;
        Ok(result.expect("it was made"))
    }

    /// The same in the background, for an action that brings no audio.
    pub fn edit(self, edit: impl FnOnce(&mut Draft<'_>) + 'static) {
        let action = |draft: &mut Draft<'_>| {
            edit(draft);
            Ok(())
        };
        self.act(Box::new(action), Box::new(drop));
    }

    /// The same for one that may meet an obstacle, which is then shown. `then` is told whether it was stored.
    pub fn act(self, action: Action, then: Box<dyn FnOnce(bool)>) {
        spawn_local(async move {
            let outcome = match self.role {
                Role::Viewer => Ok(Err(Obstacle::ViewOnly)),
                _ => self.draft(Vec::new(), action).await,
            };
            match &outcome {
                Ok(Ok(())) => {}
                Ok(Err(obstacle)) => self.notices.news(obstacle.to_string()),
                Err(cause) => self.notices.problem(format!("That was not saved: {cause}.")),
            }
            then(matches!(outcome, Ok(Ok(()))));
        });
    }

    /// Erases recordings from the browser's own study for good. It needs no room beyond what that frees.
    ///
    /// A full browser may only give that room back once the page has let go of the files. The page then reloads, and
    /// [`Self::finish_erasing`] does the rest.
    pub async fn erase(self, recordings: Vec<Hash>) -> Result<(), Failure> {
        Span::Browser.set(&self.key("erasing"), &[self.being_erased(), recordings].concat());
        match self.try_erasing().await? {
            Err(StoreError::Full) => Ok(location().reload().map_err(handwave_wire::describe)?),
            erased => Ok(erased?),
        }
    }

    /// Goes on with an erasure that a reload has interrupted, if there is one.
    pub async fn finish_erasing(self) -> Result<(), Failure> {
        for tries_left in (0..ERASING_TRIES).rev().take_while(|_| !self.being_erased().is_empty()) {
            match self.try_erasing().await? {
                Err(StoreError::Full) if tries_left > 0 => {
                    invite_garbage_collection();
                    TimeoutFuture::new(1000).await;
                }
                erased => erased?,
            }
        }
        Ok(())
    }

    fn being_erased(self) -> Vec<Hash> {
        Span::Browser.get(&self.key("erasing")).unwrap_or_default()
    }

    /// The inner result is the store's.
    async fn try_erasing(self) -> Result<Result<(), StoreError>, Failure> {
        let _turn = self.turn().await;
        let erased = self.store().await?.erase_recordings(&self.being_erased(), self.author).await;
        self.unsaved.set(erased.as_ref().err().map(ToString::to_string));
        if erased.is_ok() {
            Span::Browser.remove(&self.key("erasing"));
            self.catch_up().await?;
        }
        Ok(erased)
    }

    /// Under which the browser remembers something about this study.
    pub fn key(self, what: &str) -> String {
        format!("handwave-{what}-1-{}{}", if self.is_shared() { "" } else { "local-" }, self.author)
    }

    /// Every event, in order.
    pub async fn events(self) -> Result<Vec<Event>, Failure> {
        let pages = self.store().await?.news(Cursor::default()).await?.pages;
        Ok(log::decode(&pages.iter().flat_map(|page| page.to_vec()).collect::<Vec<u8>>()).collect::<Result<_, _>>()?)
    }
}
