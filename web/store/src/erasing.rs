//! Taking things out of the store for good.

use std::collections::HashSet;

use handwave_study::{Event, Hash, Id, erasing::Erasure, log};
use indexed_db_futures::{prelude::*, transaction::Transaction};
use js_sys::{Array, Function, Promise, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::{
    Store, StoreError,
    database::{CACHE, GENERATION, LOG, OUTBOX, PREFIX, RECORDINGS, SETTINGS, generation, pages_after},
    new_id,
    sync::{PULLED, files},
};

pub(crate) const ALL: [&str; 5] = [LOG, OUTBOX, RECORDINGS, CACHE, SETTINGS];

fn decode(page: &Uint8Array) -> Result<Vec<Event>, StoreError> {
    Ok(log::decode(&page.to_vec()).collect::<Result<_, _>>()?)
}

/// The people for whose seats in shared studies this browser has a database, if it can list those.
pub async fn stored_seats() -> Option<Vec<Id>> {
    let get = |object: &JsValue, name: &str| Reflect::get(object, &name.into()).ok();
    let factory = get(&gloo::utils::window(), "indexedDB")?;
    let listing = get(&factory, "databases")?.dyn_into::<Function>().ok()?.call0(&factory).ok()?;
    let databases = Array::from(&JsFuture::from(Promise::from(listing)).await.ok()?);
    let person = |database: JsValue| get(&database, "name")?.as_string()?.strip_prefix(PREFIX)?.parse().ok();
    Some(databases.iter().filter_map(person).collect())
}

impl Store {
    /// Erases recordings from the browser's own study, with every event about them.
    ///
    /// The audio goes first and by itself, since a browser that is full refuses any transaction that also writes.
    pub async fn erase_recordings(&self, recordings: &[Hash], author: Id) -> Result<(), StoreError> {
        let transaction = self.writing(&[RECORDINGS, CACHE])?;
        for hash in recordings {
            transaction.object_store(RECORDINGS)?.delete(hash.to_string()).build()?;
            transaction.object_store(CACHE)?.delete::<String, _>(hash.to_string()..format!("{hash}~")).build()?;
        }
        self.commit(transaction).await?;

        let transaction = self.writing(&[LOG, SETTINGS])?;
        let (mut events, mut pages) = (Vec::new(), Vec::new());
        for (number, page) in pages_after(&transaction, LOG, 0).await? {
            let start = events.len();
            events.extend(decode(&page)?);
            pages.push((number, start..events.len()));
        }
        let Erasure { dropped, added } = Erasure::of(&events, recordings, author, new_id);
        let encode = |events: &[Event]| JsValue::from(Uint8Array::from(&log::encode(events)[..]));
        let log = transaction.object_store(LOG)?;
        for (number, range) in pages {
            let kept: Vec<Event> =
                events[range.clone()].iter().filter(|it| !dropped.contains(&it.id)).cloned().collect();
            if kept.is_empty() {
                log.delete(number).build()?;
            } else if kept.len() < range.len() {
                log.put(encode(&kept)).with_key(number).build()?;
            }
        }
        log.add(encode(&added)).build()?;
        count_generation(&transaction).await?;
        self.commit(transaction).await
    }

    /// Erases everything that came from the server, and with `unsent_too` all the rest.
    pub async fn wipe(&self, unsent_too: bool) -> Result<(), StoreError> {
        // Browsers refuse a transaction that writes when they are full, so the erasing does not wait for one.
        let transaction = self.writing(&ALL)?;
        if unsent_too {
            transaction.object_store(OUTBOX)?.clear()?;
        }
        transaction.object_store(LOG)?.clear()?;
        transaction.object_store(SETTINGS)?.delete(PULLED).build()?;
        drop_copies(&transaction).await?;
        transaction.commit().await?;
        let transaction = self.writing(&ALL)?;
        forget(&transaction).await?;
        self.commit(transaction).await
    }

    /// Whether it holds anything that came from a server.
    pub async fn has_pulled(&self) -> Result<bool, StoreError> {
        Ok(self.database.transaction(LOG).build()?.object_store(LOG)?.count().await? > 0)
    }

    /// Drops what can be worked out or fetched again.
    pub(crate) async fn drop_copies(&self) -> Result<(), StoreError> {
        let transaction = self.writing(&[OUTBOX, RECORDINGS, CACHE])?;
        match self.is_shared {
            true => drop_copies(&transaction).await?,
            false => drop(transaction.object_store(CACHE)?.clear()?),
        }
        Ok(transaction.commit().await?)
    }
}

/// Of a shared study: all stored files but those that wait to be sent.
async fn drop_copies(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    transaction.object_store(CACHE)?.clear()?;
    let mut waiting = HashSet::new();
    for (_, page) in pages_after(transaction, OUTBOX, 0).await? {
        waiting.extend(files(&decode(&page)?).iter().map(Hash::to_string));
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

/// Has every tab fold anew.
async fn count_generation(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    transaction.object_store(SETTINGS)?.put(generation(transaction).await? + 1).with_key(GENERATION).build()?;
    Ok(())
}

/// The same for a shared study, whose copies of files go too.
pub(crate) async fn begin_generation(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    count_generation(transaction).await?;
    drop_copies(transaction).await
}

/// The same with all that has been pulled.
pub(crate) async fn forget(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    transaction.object_store(LOG)?.clear()?;
    transaction.object_store(SETTINGS)?.delete(PULLED).build()?;
    begin_generation(transaction).await
}
