//! Pushes the outbox to the server, and pulls its log.

use futures::{StreamExt, TryStreamExt, stream};
use handwave_study::{
    Change, Event, Hash,
    access::Role,
    api::{Problem, Pushed, Refused},
    log,
};
use indexed_db_futures::{KeyRange, prelude::*, transaction::Transaction};
use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::{
    Remote, Store, StoreError,
    database::{LOG, OUTBOX, SETTINGS},
    erasing::{ALL, begin_generation, forget},
    remote::{Page, problem},
};

/// The setting that holds the server's epoch and the number to pull after.
pub(crate) const PULLED: &str = "pulled";
const UPLOADS_AT_ONCE: usize = 4;
const EVENTS_AT_ONCE: usize = 300;

#[derive(Debug, Default)]
pub struct Outcome {
    /// Whether the store has changed.
    pub changed: bool,
    /// Whether there is more to push or to pull.
    pub more: bool,
    /// Changes that the server will never take, and that are gone from the outbox.
    pub refused: Vec<Refused>,
    /// Why the outbox is still waiting, although the server answers.
    pub held: Option<Problem>,
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        problem("storage", error)
    }
}

/// The stored files that these events bring.
pub(crate) fn files(events: &[Event]) -> Vec<Hash> {
    let of = |event: &Event| match &event.change {
        Change::RecordingAdded { recording, .. } => vec![recording.hash],
        Change::PlanSet(plan) => plan.tasks.iter().filter_map(|task| Some(task.media?.hash)).collect(),
        _ => Vec::new(),
    };
    events.iter().flat_map(of).collect()
}

impl Store {
    /// One round. A page leaves the outbox only in the transaction that has its events in the log.
    ///
    /// With `holds_takes`, nothing is sent from the first recording on.
    pub async fn sync(&self, remote: &Remote, holds_takes: bool) -> Result<Outcome, Problem> {
        let (mut outcome, mut events, mut sent) = (Outcome::default(), Vec::new(), 0);
        for (number, page) in
            self.unsent().await?.into_iter().take_while(|(_, page)| !holds_takes || files(page).is_empty())
        {
            // Takes go one by one, so that each counts as sent as soon as it is.
            if !events.is_empty() && (events.len() + page.len() > EVENTS_AT_ONCE || !files(&events).is_empty()) {
                outcome.more = true;
                break;
            }
            events.extend(page);
            sent = number;
        }
        if !events.is_empty() {
            match self.push(remote, &events).await {
                Ok(pushed) => outcome.refused = pushed.refused,
                Err(problem) => (outcome.held, outcome.more, sent) = (Some(problem), false, 0),
            }
        }
        self.pull(remote, sent, &mut outcome).await?;
        // A participant's device has no more use for a take that has arrived.
        if remote.seat.role == Role::Participant && sent > 0 && !files(&events).is_empty() {
            self.drop_copies().await?;
        }
        Ok(outcome)
    }

    /// Begins this copy anew if the server has erased something since it was pulled. `epoch` is its status's.
    pub async fn follow_epoch(&self, remote: &Remote, epoch: &str) -> Result<(), Problem> {
        let pulled = pulled(&self.database.transaction(SETTINGS).build().map_err(StoreError::from)?).await?;
        if !pulled.is_empty() && !pulled.starts_with(epoch) {
            self.pull(remote, 0, &mut Outcome::default()).await?;
        }
        Ok(())
    }

    async fn push(&self, remote: &Remote, events: &[Event]) -> Result<Pushed, Problem> {
        let hashes = files(events);
        let audio = self.audio(&hashes).await?;
        let lacks = |event: &Event| matches!(&event.change, Change::RecordingAdded { recording, .. } if hashes.iter().zip(&audio).any(|(hash, it)| *hash == recording.hash && it.is_none()));
        // Only the owner's outbox can hold these: they come from an archive.
        let is_relayed = events.iter().any(|it| {
            it.author != remote.seat.person || lacks(it) || matches!(it.change, Change::RecordingErased { .. })
        });
        let upload = |(hash, audio)| async move {
            match remote.request("PUT", &format!("recordings/{hash}")).blob(audio).send().await {
                // The events are then refused with the reason.
                Err(problem) if ["erased", "too-large", "malformed"].contains(&&*problem.code) => Ok(()),
                sent => sent.map(drop),
            }
        };
        let uploads = hashes.iter().zip(&audio).filter_map(|(hash, audio)| Some((hash, audio.as_ref()?))).map(upload);
        stream::iter(uploads).buffer_unordered(UPLOADS_AT_ONCE).try_collect::<()>().await?;
        remote
            .request("POST", if is_relayed { "import" } else { "events" })
            .log(Some(&log::encode(events)))
            .read()
            .await
    }

    async fn pull(&self, remote: &Remote, sent: u32, outcome: &mut Outcome) -> Result<(), Problem> {
        let before = pulled(&self.database.transaction(SETTINGS).build().map_err(StoreError::from)?).await?;
        let (epoch, after) = before.split_once(' ').unwrap_or(("", "0"));
        let Page { epoch: new_epoch, next, is_last, bytes: page } = remote.page(epoch, after).await?;
        let now = format!("{new_epoch} {next}");
        outcome.more |= !is_last;
        let (is_new_epoch, sent) = (!epoch.is_empty() && new_epoch != epoch, if is_last { sent } else { 0 });
        if now == before && sent == 0 {
            return Ok(());
        }
        outcome.changed = true;
        let storing = async {
            let transaction = self.writing(&ALL)?;
            // Another tab has pulled meanwhile.
            if pulled(&transaction).await? != before {
                outcome.more = true;
                return Ok(());
            }
            transaction.object_store(OUTBOX)?.delete::<u32, _>(KeyRange::UpperBound(sent, false)).build()?;
            if is_new_epoch {
                forget(&transaction).await?;
            } else if sent > 0 && !outcome.refused.is_empty() {
                begin_generation(&transaction).await?;
            }
            if !page.is_empty() {
                transaction.object_store(LOG)?.add(JsValue::from(Uint8Array::from(&page[..]))).build()?;
            }
            transaction.object_store(SETTINGS)?.put(now).with_key(PULLED).build()?;
            self.commit(transaction).await
        };
        Ok(storing.await?)
    }

    /// Takes a page out of the outbox, with its audio, so that it is never sent.
    pub async fn discard(&self, page: u32) -> Result<(), StoreError> {
        let transaction = self.writing(&ALL)?;
        transaction.object_store(OUTBOX)?.delete(page).build()?;
        begin_generation(&transaction).await?;
        self.commit(transaction).await
    }
}

async fn pulled(transaction: &Transaction<'_>) -> Result<String, StoreError> {
    Ok(transaction.object_store(SETTINGS)?.get::<String, _, _>(PULLED).await?.unwrap_or_default())
}
