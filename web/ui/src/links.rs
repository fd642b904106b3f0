//! The one way in which a browser erases and falls silent.
//!
//! Every page asks the server about every link that the browser holds, whichever study it shows. What has been withdrawn,
//! revoked or deleted is then erased here from every store, and whatever can sound follows [`LinkWatch::is_silenced`].

use std::{collections::HashMap, pin::pin};

use futures::{FutureExt, future::select};
use gloo::timers::future::TimeoutFuture;
use handwave_store::{Remote, Store, stored_seats};
use handwave_study::{
    access::Role,
    api::{Ending, Problem, Status},
};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    Failure, Kept, Notices, Shelf,
    memory::{self, Span},
};

/// The pause between two questions: for a class's phone that may sound, for one that does not, and for any other link.
const WHILE_SOUNDING_MS: u32 = 400;
const IN_CLASS_MS: u32 = 1500;
const OTHERWISE_MS: u32 = 4000;
/// A hidden tab sounds nothing, and asks only after so many pauses.
const PAUSES_WHILE_HIDDEN: usize = 15;
/// A phone that has had no answer for this long might have been silenced.
const PATIENCE_MS: u32 = 2500;

/// What is known of a link.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkState {
    /// The server's latest.
    pub status: Option<Status>,
    /// Whether the last question went unanswered.
    pub is_unreachable: bool,
    pub ended: Option<Problem>,
}

impl LinkState {
    /// Whether this link's class forbids sound, or might by now.
    pub fn must_be_silent(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.classroom && (status.silenced || self.is_unreachable))
    }
}

#[derive(Clone, Copy)]
pub struct LinkWatch {
    /// By key.
    states: RwSignal<HashMap<String, LinkState>>,
    /// Set while the page may sound, so that it hears of silence sooner.
    pub may_sound: StoredValue<bool>,
    shelf: Shelf,
    notices: Notices,
}

impl LinkWatch {
    pub fn start(shelf: Shelf, notices: Notices) -> Self {
        let watch = Self { states: RwSignal::default(), may_sound: StoredValue::new(false), shelf, notices };
        spawn_local(async move {
            loop {
                Remote::remembered().into_iter().for_each(|remote| watch.follow(remote));
                TimeoutFuture::new(OTHERWISE_MS).await;
            }
        });
        spawn_local(erase_copies_without_links().map(drop));
        watch
    }

    pub fn state(self, remote: &Remote) -> LinkState {
        self.states.read().get(&remote.key).cloned().unwrap_or_default()
    }

    /// Whether a teacher has silenced a class that this browser is in.
    pub fn is_silenced(self) -> bool {
        let is_so = |state: &LinkState| state.status.as_ref().is_some_and(|it| it.classroom && it.silenced);
        self.states.read().values().any(|state| is_so(state) && state.ended.is_none() && !state.is_unreachable)
    }

    fn update(self, remote: &Remote, change: impl FnOnce(&mut LinkState)) {
        self.states.maybe_update(|states| {
            let state = states.entry(remote.key.clone()).or_default();
            let before = state.clone();
            change(state);
            *state != before
        });
    }

    /// Keeps asking about a link until it has ended, unless that is done already.
    pub fn follow(self, remote: Remote) {
        if remote.seat.role == Role::Admin || self.states.read_untracked().contains_key(&remote.key) {
            return;
        }
        self.update(&remote, |_| {});
        spawn_local(async move {
            let mut obeyed_epoch = String::new();
            loop {
                // Whatever fails here is tried again in the next round.
                let is_class = match self.ask(&remote).await {
                    Ok(Status { epoch, classroom, .. }) => {
                        if epoch != obeyed_epoch && self.erase_withdrawn(&remote, &epoch).await.is_ok() {
                            obeyed_epoch = epoch;
                        }
                        classroom
                    }
                    Err(problem) if problem.ending().is_some() && self.end(&remote, problem.clone()).await.is_ok() => {
                        return;
                    }
                    Err(_) => untrack(|| self.state(&remote)).must_be_silent(),
                };
                self.pause(is_class).await;
            }
        });
    }

    async fn ask(self, remote: &Remote) -> Result<Status, Problem> {
        let mut asking = pin!(remote.request("GET", "status").read::<Status>());
        let answer = match select(&mut asking, TimeoutFuture::new(PATIENCE_MS)).await {
            futures::future::Either::Left((answer, _)) => answer,
            futures::future::Either::Right(_) => {
                self.update(remote, |state| state.is_unreachable = true);
                asking.await
            }
        };
        self.update(remote, |state| {
            state.is_unreachable = answer.is_err();
            state.status = answer.as_ref().ok().cloned().or(state.status.take());
        });
        answer
    }

    async fn pause(self, is_class: bool) {
        let pause_ms = if is_class { IN_CLASS_MS } else { OTHERWISE_MS };
        // In short steps, so that it ends as soon as the page may sound, or is seen again.
        for step in 1..=(pause_ms / WHILE_SOUNDING_MS) as usize * PAUSES_WHILE_HIDDEN {
            TimeoutFuture::new(WHILE_SOUNDING_MS).await;
            let is_due = step as u32 * WHILE_SOUNDING_MS >= pause_ms && !document().hidden();
            if is_due || (is_class && self.may_sound.get_value()) {
                return;
            }
        }
    }

    /// Erases what the server has erased from a study that goes on. A participant holds nothing of anyone else's.
    async fn erase_withdrawn(self, remote: &Remote, epoch: &str) -> Result<(), Failure> {
        let (person, key) = (remote.seat.person, format!("handwave-checked-1-{}", remote.seat.person));
        if remote.seat.role == Role::Participant {
            return Ok(());
        }
        Store::open(Some(person)).await?.follow_epoch(remote, epoch).await?;
        let checked_epoch = Span::Browser.get::<String>(&key);
        if checked_epoch.as_deref() != Some(epoch) {
            // The cursor, the filters and the picks may name who has left.
            if checked_epoch.is_some() {
                memory::erase_of(person, &["plan", "note", "enrolments"]);
            }
            let mut models = self.shelf.of_seat(person).await?;
            if !models.is_empty() {
                let study = remote.study().await?;
                models.retain(|kept| kept.clips.iter().any(|&clip| study.clip(clip).is_none()));
                self.erase_models(models, true).await?;
            }
            Span::Browser.set(&key, &epoch);
        }
        Ok(())
    }

    /// Erases all that this browser has of a link that has ended. Only a revoked one's unsent work stays, to be saved.
    pub async fn end(self, remote: &Remote, problem: Problem) -> Result<(), Failure> {
        let is_gone = problem.ending() != Some(Ending::Revoked);
        self.update(remote, |state| state.ended = Some(problem));
        self.erase_copy(remote, is_gone).await?;
        self.erase_models(self.shelf.of_seat(remote.seat.person).await?, is_gone).await?;
        if is_gone && remote.seat.role == Role::Participant {
            Remote::forget(remote.seat.person);
        }
        Ok(())
    }

    /// Lets go of a link that still works, with this browser's copy of its study and anything unsent.
    pub async fn forget(self, remote: &Remote) -> Result<(), Failure> {
        self.erase_copy(remote, true).await?;
        self.erase_models(self.shelf.of_seat(remote.seat.person).await?, false).await?;
        Remote::forget(remote.seat.person);
        Ok(())
    }

    async fn erase_copy(self, remote: &Remote, unsent_too: bool) -> Result<(), Failure> {
        memory::erase_of(remote.seat.person, &[]);
        Ok(Store::open(Some(remote.seat.person)).await?.wipe(unsent_too).await?)
    }

    /// Deletes those that hold takes. The others only learnt from takes, and are marked if those `are_withdrawn`.
    async fn erase_models(self, models: Vec<Kept>, are_withdrawn: bool) -> Result<(), Failure> {
        for kept in models {
            if kept.model.summary.holds_examples {
                self.shelf.remove(&kept.name).await?;
                self.notices.problem(format!(
                    "The model “{}” was deleted, since it held takes that this browser may no longer keep.",
                    kept.name
                ));
            } else if are_withdrawn && !kept.tainted {
                self.shelf.replace(Kept { tainted: true, ..kept }).await?;
            }
        }
        Ok(())
    }
}

/// Nobody could ever tell such a copy to erase anything. What it has not sent yet stays, in case its link comes back.
async fn erase_copies_without_links() -> Result<(), Failure> {
    for person in stored_seats().await.unwrap_or_default() {
        let store = Store::open(Some(person)).await?;
        if store.has_pulled().await? && Remote::remembered().iter().all(|remote| remote.seat.person != person) {
            store.wipe(false).await?;
        }
    }
    Ok(())
}
