//! A study's recordings and event log in IndexedDB.

use handwave_study::{Change, Event, Hash, Id};
use indexed_db_futures::{
    KeyRange,
    database::Database,
    error::{Error, OpenDbError},
    prelude::*,
    transaction::{Transaction, TransactionDurability, TransactionMode, TransactionOptions},
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BroadcastChannel};

const DATABASE: &str = "handwave-study-local";
/// The version of everything that is stored, events included.
const FORMAT: u8 = 1;
/// Events as JSON, numbered in the transaction that stores them.
const EVENTS: &str = "events";
/// Blobs by hash.
const RECORDINGS: &str = "recordings";
const SETTINGS: &str = "settings";
/// Each model file, with what the pages show of it, by name.
const MODELS: &str = "models";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("this browser's storage is full; export your clips, and then delete some")]
    Full,
    #[error("this browser's storage cannot be used: {0}")]
    Browser(String),
    #[error("a stored event cannot be read: {0}")]
    Event(#[from] serde_json::Error),
    #[error("the audio of this clip is missing from the browser's storage")]
    Missing,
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

pub fn new_id() -> Id {
    let mut bytes = [0; 12];
    let crypto = web_sys::window().and_then(|window| window.crypto().ok()).expect("every browser has crypto");
    crypto.get_random_values_with_u8_array(&mut bytes).expect("twelve bytes are not too many");
    Id::from_random(bytes)
}

/// What one transaction stores: all of it, or none.
#[derive(Default)]
pub struct Write {
    pub changes: Vec<Change>,
    pub add: Vec<(Hash, Blob)>,
    pub erase: Vec<Hash>,
}

pub struct Store {
    database: Database,
    author: Id,
    tabs: BroadcastChannel,
}

impl Store {
    pub async fn open() -> Result<Self, StoreError> {
        let opening = Database::open(DATABASE).with_version(FORMAT).with_on_upgrade_needed(|_, database| {
            database.create_object_store(EVENTS).with_auto_increment(true).build()?;
            database.create_object_store(RECORDINGS).build()?;
            database.create_object_store(MODELS).build()?;
            database.create_object_store(SETTINGS).build().map(drop)
        });
        let database = opening.await?;

        let transaction = writing(&database, &[SETTINGS])?;
        let settings = transaction.object_store(SETTINGS)?;
        let stored: Option<String> = settings.get("author").await?;
        let author = stored.map_or_else(|| Ok(new_id()), |author| serde_json::from_str(&author))?;
        settings.put(serde_json::to_string(&author)?).with_key("author").build()?;
        transaction.commit().await?;
        let tabs = BroadcastChannel::new(DATABASE).map_err(Error::from)?;
        Ok(Self { database, author, tabs })
    }

    /// Who writes from this browser: a random id, made once.
    pub fn author(&self) -> &Id {
        &self.author
    }

    /// Fires `message` when another tab has stored something.
    pub fn other_tabs(&self) -> &BroadcastChannel {
        &self.tabs
    }

    /// Returns once all of it is on disk.
    pub async fn write(&self, write: Write) -> Result<(), StoreError> {
        let transaction = writing(&self.database, &[EVENTS, RECORDINGS])?;
        let (events, recordings) = (transaction.object_store(EVENTS)?, transaction.object_store(RECORDINGS)?);
        for (hash, audio) in &write.add {
            recordings.put(JsValue::from(audio)).with_key(hash.as_str()).build()?;
        }
        for hash in &write.erase {
            recordings.delete(hash.as_str()).build()?;
        }
        for change in write.changes {
            events.add(serde_json::to_string(&Event { id: new_id(), author: self.author.clone(), change })?).build()?;
        }
        transaction.commit().await?;
        drop(self.tabs.post_message(&JsValue::NULL));
        Ok(())
    }

    /// The events after this number, in order, and the number of the last.
    pub async fn events_after(&self, number: u32) -> Result<(Vec<Event>, u32), StoreError> {
        let transaction = self.database.transaction(EVENTS).build()?;
        let (events, later) = (transaction.object_store(EVENTS)?, || KeyRange::LowerBound(number, true));
        let texts = events.get_all::<String>().with_query::<u32, _>(later()).primitive()?;
        let numbers = events.get_all_keys::<u32>().with_query::<u32, _>(later()).primitive()?;
        let (texts, last) = (texts.await?, numbers.await?.last().transpose()?);
        let events = texts.map(|text| Ok(serde_json::from_str(&text?)?)).collect::<Result<_, StoreError>>()?;
        Ok((events, last.unwrap_or(number)))
    }

    /// Every kept model's record, in the order of their names.
    pub async fn models(&self) -> Result<Vec<JsValue>, StoreError> {
        let transaction = self.database.transaction(MODELS).build()?;
        Ok(transaction.object_store(MODELS)?.get_all::<JsValue>().await?.collect::<Result<_, _>>()?)
    }

    /// Keeps a model's record under a name, or with `None` deletes it.
    pub async fn set_model(&self, name: &str, record: Option<JsValue>) -> Result<(), StoreError> {
        let transaction = writing(&self.database, &[MODELS])?;
        let models = transaction.object_store(MODELS)?;
        match record {
            Some(record) => drop(models.put(record).with_key(name).build()?),
            None => drop(models.delete(name).build()?),
        }
        transaction.commit().await?;
        drop(self.tabs.post_message(&JsValue::NULL));
        Ok(())
    }

    pub async fn audio(&self, hash: &Hash) -> Result<Blob, StoreError> {
        let transaction = self.database.transaction(RECORDINGS).build()?;
        let stored: Option<JsValue> = transaction.object_store(RECORDINGS)?.get(hash.as_str()).await?;
        stored.map(JsCast::unchecked_into).ok_or(StoreError::Missing)
    }
}

fn writing<'a>(database: &'a Database, stores: &[&str]) -> Result<Transaction<'a>, Error> {
    let mut options = TransactionOptions::new();
    options.set_durability(TransactionDurability::Strict);
    database.transaction(stores).with_mode(TransactionMode::Readwrite).with_options(options).build()
}

/// Asks the browser not to evict what is stored. It may refuse.
pub fn ask_to_persist() {
    let storage = web_sys::window().map(|window| window.navigator().storage()).filter(|storage| storage.is_object());
    drop(storage.map(|storage| storage.persist()));
}
