//! What is kept beside a study: models, slides, and what was worked out from its recordings.

use indexed_db_futures::{prelude::*, transaction::TransactionMode};
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};

use crate::{
    Store, StoreError,
    database::{CACHE, MODELS, RECORDINGS, SETTINGS, generation},
};

const SLIDES: &str = "slides";

impl Store {
    /// Every kept model's record, in the order of their names.
    pub async fn models(&self) -> Result<Vec<JsValue>, StoreError> {
        let transaction = self.database.transaction(MODELS).build()?;
        Ok(transaction.object_store(MODELS)?.get_all::<JsValue>().await?.collect::<Result<_, _>>()?)
    }

    /// Keeps a model's record under a name, or with `None` deletes it.
    pub async fn set_model(&self, name: &str, record: Option<JsValue>) -> Result<(), StoreError> {
        let transaction = self.writing(&[MODELS])?;
        let models = transaction.object_store(MODELS)?;
        match record {
            Some(record) => drop(models.put(record).with_key(name).build()?),
            None => drop(models.delete(name).build()?),
        }
        self.commit(transaction).await?;
        drop(self.other_tabs().post_message(&MODELS.into()));
        Ok(())
    }

    /// The pictures that a teacher chose for their slides.
    pub async fn slides(&self) -> Result<Vec<web_sys::File>, StoreError> {
        let stored = self.get_each::<js_sys::Array>(SETTINGS, vec![SLIDES.into()]).await?.pop().flatten();
        Ok(stored.iter().flat_map(js_sys::Array::iter).map(JsCast::unchecked_into).collect())
    }

    pub async fn set_slides(&self, pictures: &[web_sys::File]) -> Result<(), StoreError> {
        let transaction = self.writing(&[SETTINGS])?;
        let pictures = JsValue::from(pictures.iter().collect::<js_sys::Array>());
        transaction.object_store(SETTINGS)?.put(pictures).with_key(SLIDES).build()?;
        self.commit(transaction).await
    }

    /// Whether a message from another tab says that the models have changed.
    pub fn is_about_models(message: &web_sys::Event) -> bool {
        message.unchecked_ref::<web_sys::MessageEvent>().data() == MODELS
    }

    /// Keys start with the hash of a recording, and go when that does.
    pub async fn cached(&self, keys: Vec<String>) -> Result<Vec<Option<Uint8Array>>, StoreError> {
        self.get_each(CACHE, keys).await
    }

    pub async fn cache(&self, values: Vec<(String, JsValue)>, in_generation: u32) {
        self.keep(CACHE, values, in_generation).await;
    }

    /// Keeps a copy of audio that the server has.
    pub async fn cache_audio(&self, hash: handwave_study::Hash, audio: &web_sys::Blob, in_generation: u32) {
        self.keep(RECORDINGS, vec![(hash.to_string(), audio.into())], in_generation).await;
    }

    /// It can all be had again, so it is simply not kept if there is no room, or if someone has withdrawn meanwhile.
    async fn keep(&self, store: &str, values: Vec<(String, JsValue)>, in_generation: u32) {
        let keeping = async {
            let transaction =
                self.database.transaction([store, SETTINGS]).with_mode(TransactionMode::Readwrite).build()?;
            if generation(&transaction).await? == in_generation {
                let store = transaction.object_store(store)?;
                values.into_iter().try_for_each(|(key, value)| store.put(value).with_key(key).build().map(drop))?;
            }
            Ok::<_, StoreError>(transaction.commit().await?)
        };
        drop(keeping.await);
    }
}
