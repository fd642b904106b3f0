//! The log, the outbox and the recordings.

use handwave_study::{Event, Hash, Id, log};
use indexed_db_futures::{
    KeyRange,
    database::Database,
    error::{Error, OpenDbError},
    internals::SystemRepr,
    prelude::*,
    transaction::{Transaction, TransactionDurability, TransactionMode, TransactionOptions},
};
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BroadcastChannel};

/// Of the stores below. The events in them have a format of their own.
const VERSION: u32 = 1;
/// How the name of each database starts.
pub(crate) const PREFIX: &str = "handwave-";
/// Pages of encoded events, numbered in the transaction that stores them.
pub(crate) const LOG: &str = "log";
/// The same, for those that the server has yet to get.
pub(crate) const OUTBOX: &str = "outbox";
/// Blobs by hash.
pub(crate) const RECORDINGS: &str = "recordings";
/// What can be worked out again from a recording, by a key that starts with its hash.
pub(crate) const CACHE: &str = "cache";
/// Each model file, with what the pages show of it, by name.
pub(crate) const MODELS: &str = "models";
pub(crate) const SETTINGS: &str = "settings";
/// The setting that counts how often events were taken away, after which every tab folds anew.
pub(crate) const GENERATION: &str = "generation";
/// An outbox page has no more events than this, so that a long upload is never begun again from its start.
const OUTBOX_PAGE: usize = 300;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("this browser's storage is full")]
    Full,
    #[error("this browser's storage cannot be used: {0}")]
    Browser(String),
    #[error("a stored event cannot be read: {0}")]
    Event(#[from] log::LogError),
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        match format!("{error:?}").to_lowercase().contains("quota") {
            true => Self::Full,
            false => Self::Browser(error.to_string()),
        }
    }
}

impl From<OpenDbError> for StoreError {
    fn from(error: OpenDbError) -> Self {
        Self::Browser(error.to_string())
    }
}

/// What one transaction stores: all of it, or none.
#[derive(Default)]
pub struct Writing {
    pub events: Vec<Event>,
    pub add: Vec<(Hash, Blob)>,
}

/// How far a tab has read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cursor {
    pub generation: u32,
    log: u32,
    outbox: u32,
}

impl Cursor {
    /// Whether there was nothing to read.
    pub fn is_at_start(self) -> bool {
        self.log == 0 && self.outbox == 0
    }
}

pub struct News {
    /// To apply in this order. If the generation has changed, they are the whole study.
    pub pages: Vec<Uint8Array>,
    pub cursor: Cursor,
    /// How many pages the outbox has.
    pub unsent: usize,
}

pub struct Store {
    pub(crate) database: Database,
    pub(crate) is_shared: bool,
    tabs: BroadcastChannel,
}

impl Store {
    /// The study of this browser, or the shared one in which this person has a seat.
    pub async fn open(seat: Option<Id>) -> Result<Self, StoreError> {
        let name = format!("{PREFIX}{}", seat.map_or("local".into(), |person| person.to_string()));
        let opening = Database::open(&name).with_version(VERSION).with_on_upgrade_needed(|_, database| {
            [LOG, OUTBOX]
                .iter()
                .try_for_each(|name| database.create_object_store(name).with_auto_increment(true).build().map(drop))?;
            [RECORDINGS, CACHE, MODELS, SETTINGS]
                .iter()
                .try_for_each(|name| database.create_object_store(name).build().map(drop))
        });
        Ok(Self {
            database: opening.await?,
            is_shared: seat.is_some(),
            tabs: BroadcastChannel::new(&name).map_err(Error::from)?,
        })
    }

    /// Fires `message` when another tab has stored something.
    pub fn other_tabs(&self) -> &BroadcastChannel {
        &self.tabs
    }

    /// One that is on disk when it has been committed.
    pub(crate) fn writing(&self, stores: &[&str]) -> Result<Transaction<'_>, Error> {
        let mut options = TransactionOptions::new();
        options.set_durability(TransactionDurability::Strict);
        self.database.transaction(stores).with_mode(TransactionMode::Readwrite).with_options(options).build()
    }

    pub(crate) async fn commit(&self, transaction: Transaction<'_>) -> Result<(), StoreError> {
        // Only the transaction itself knows why it was aborted, as it is when the disk is full.
        let own = transaction.as_sys().clone();
        transaction.commit().await.map_err(|error| own.error().map_or(error, Error::from))?;
        drop(self.tabs.post_message(&JsValue::NULL));
        Ok(())
    }

    /// Returns once all of it is on disk. If there is no room, what can be had again makes way.
    pub async fn write(&self, write: &Writing) -> Result<(), StoreError> {
        match self.write_once(write).await {
            Err(StoreError::Full) => {
                self.drop_copies().await?;
                self.write_once(write).await
            }
            written => written,
        }
    }

    async fn write_once(&self, write: &Writing) -> Result<(), StoreError> {
        let (name, page_len) = if self.is_shared { (OUTBOX, OUTBOX_PAGE) } else { (LOG, 10_000) };
        let transaction = self.writing(&[name, RECORDINGS])?;
        let (pages, recordings) = (transaction.object_store(name)?, transaction.object_store(RECORDINGS)?);
        for (hash, audio) in &write.add {
            recordings.put(JsValue::from(audio)).with_key(hash.to_string()).build()?;
        }
        for page in write.events.chunks(page_len) {
            pages.add(JsValue::from(Uint8Array::from(&log::encode(page)[..]))).build()?;
        }
        self.commit(transaction).await
    }

    /// What has been stored since. Unsent events fold last, so they come again after anything new from the server.
    pub async fn news(&self, since: Cursor) -> Result<News, StoreError> {
        let transaction = self.database.transaction([LOG, OUTBOX, SETTINGS]).build()?;
        let generation = generation(&transaction).await?;
        let since = if generation == since.generation { since } else { Cursor::default() };
        let log = pages_after(&transaction, LOG, since.log).await?;
        let outbox = pages_after(&transaction, OUTBOX, if log.is_empty() { since.outbox } else { 0 }).await?;
        let last = |pages: &[(u32, Uint8Array)], before| pages.last().map_or(before, |(number, _)| *number);
        Ok(News {
            cursor: Cursor { generation, log: last(&log, since.log), outbox: last(&outbox, since.outbox) },
            unsent: transaction.object_store(OUTBOX)?.count().await? as usize,
            pages: log.into_iter().chain(outbox).map(|(_, page)| page).collect(),
        })
    }

    /// The outbox's pages with their numbers.
    pub async fn unsent(&self) -> Result<Vec<(u32, Vec<Event>)>, StoreError> {
        let pages = pages_after(&self.database.transaction(OUTBOX).build()?, OUTBOX, 0).await?;
        pages
            .into_iter()
            .map(|(number, page)| Ok((number, log::decode(&page.to_vec()).collect::<Result<_, _>>()?)))
            .collect()
    }

    /// Each one's audio, where it is here.
    pub async fn audio(&self, hashes: &[Hash]) -> Result<Vec<Option<Blob>>, StoreError> {
        self.get_each(RECORDINGS, hashes.iter().map(Hash::to_string).collect()).await
    }

    pub(crate) async fn get_each<T: JsCast>(
        &self,
        store: &str,
        keys: Vec<String>,
    ) -> Result<Vec<Option<T>>, StoreError> {
        let transaction = self.database.transaction(store).build()?;
        let store = transaction.object_store(store)?;
        let asked: Vec<_> =
            keys.into_iter().map(|key| store.get::<JsValue, String, _>(key).primitive()).collect::<Result<_, _>>()?;
        let mut found = Vec::new();
        for request in asked {
            found.push(request.await?.map(JsCast::unchecked_into));
        }
        Ok(found)
    }
}

pub(crate) async fn generation(transaction: &Transaction<'_>) -> Result<u32, StoreError> {
    Ok(transaction.object_store(SETTINGS)?.get::<u32, _, _>(GENERATION).await?.unwrap_or(0))
}

pub(crate) async fn pages_after(
    transaction: &Transaction<'_>,
    store: &str,
    number: u32,
) -> Result<Vec<(u32, Uint8Array)>, StoreError> {
    let (store, later) = (transaction.object_store(store)?, || KeyRange::LowerBound(number, true));
    let pages = store.get_all::<JsValue>().with_query::<u32, _>(later()).primitive()?;
    let numbers = store.get_all_keys::<u32>().with_query::<u32, _>(later()).primitive()?;
    let (pages, numbers) = (pages.await?, numbers.await?);
    numbers.zip(pages).map(|(number, page)| Ok((number?, page?.unchecked_into()))).collect()
}
