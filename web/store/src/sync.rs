//! Pushes the outbox to the server, and pulls its log.

use futures::{StreamExt, TryStreamExt, stream};
use handwave_study::{
    Change, Event, Hash,
    api::{EPOCH_HEADER, LAST_HEADER, NEXT_HEADER, Problem, Pushed, Refused},
    log,
};
use indexed_db_futures::{KeyRange, prelude::*, transaction::Transaction};
use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::{
    Remote, Store, StoreError,
    database::{CACHE, GENERATION, LOG, OUTBOX, RECORDINGS, SETTINGS, generation, pages_after},
    remote::problem,
};

/// The setting that holds the server's epoch and the number to pull after.
const PULLED: &str = "pulled";
const UPLOADS_AT_ONCE: usize = 4;
const EVENTS_AT_ONCE: usize = 300;
const ALL: [&str; 5] = [LOG, OUTBOX, RECORDINGS, CACHE, SETTINGS];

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
fn files(events: &[Event]) -> Vec<Hash> {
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
        match self.pull(remote, sent, &mut outcome).await {
            Err(problem) if ["revoked", "deleted"].contains(&&*problem.code) => {
                self.wipe(false).await.map_err(Problem::from).and(Err(problem))
            }
            Err(problem) if problem.code == "withdrawn" => {
                self.wipe(true).await.map_err(Problem::from).and(Err(problem))
            }
            pulled => pulled.map(|()| outcome),
        }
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
        let response = remote.request("GET", &format!("events?epoch={epoch}&after={after}")).log(None).send().await?;
        let [new_epoch, next, last] = [EPOCH_HEADER, NEXT_HEADER, LAST_HEADER].map(|name| response.headers().get(name));
        let (Some(new_epoch), Some(next)) = (new_epoch, next) else {
            return Err(problem("away", "something other than the server answered"));
        };
        let page = response.binary().await.map_err(|_| problem("away", "the connection was cut"))?;
        let (now, is_last) = (format!("{new_epoch} {next}"), last == Some(next));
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

    /// Erases everything that came from the server, and with `unsent_too` all the rest.
    pub async fn wipe(&self, unsent_too: bool) -> Result<(), StoreError> {
        let transaction = self.writing(&ALL)?;
        if unsent_too {
            transaction.object_store(OUTBOX)?.clear()?;
        }
        forget(&transaction).await?;
        self.commit(transaction).await
    }
}

async fn pulled(transaction: &Transaction<'_>) -> Result<String, StoreError> {
    Ok(transaction.object_store(SETTINGS)?.get::<String, _, _>(PULLED).await?.unwrap_or_default())
}

/// Has every tab fold anew, and drops all stored files but those that wait to be sent.
async fn begin_generation(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    transaction.object_store(SETTINGS)?.put(generation(transaction).await? + 1).with_key(GENERATION).build()?;
    transaction.object_store(CACHE)?.clear()?;
    let mut waiting = std::collections::HashSet::new();
    for (_, page) in pages_after(transaction, OUTBOX, 0).await? {
        waiting.extend(files(&log::decode(&page.to_vec()).collect::<Result<Vec<_>, _>>()?).iter().map(Hash::to_string));
    }
    let recordings = transaction.object_store(RECORDINGS)?;
    for key in recordings.get_all_keys::<String>().await? {
        let key = key?;
        if !waiting.contains(&key) {
            recordings.delete(key).build()?;
        }
    }
    Ok(())
}

async fn forget(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    transaction.object_store(LOG)?.clear()?;
    transaction.object_store(SETTINGS)?.delete(PULLED).build()?;
    begin_generation(transaction).await
}
