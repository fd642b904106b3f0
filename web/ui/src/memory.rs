//! Small things that a page should not forget when it is left or reloaded.
//!
//! The key of anything that belongs to a shared study holds its seat's person. By that it is erased with the study.

use gloo::storage::{LocalStorage, SessionStorage, Storage};
use handwave_study::Id;
use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

/// How long it is kept.
#[derive(Clone, Copy)]
pub enum Span {
    Browser,
    Tab,
}

impl Span {
    fn storage(self) -> web_sys::Storage {
        match self {
            Self::Browser => LocalStorage::raw(),
            Self::Tab => SessionStorage::raw(),
        }
    }

    pub fn get<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        serde_json::from_str(&self.storage().get_item(key).ok()??).ok()
    }

    /// A browser that has no room just does not remember.
    pub fn set(self, key: &str, value: &impl Serialize) {
        drop(self.storage().set_item(key, &serde_json::to_string(value).expect("it is plain data")));
    }

    pub fn remove(self, key: &str) {
        drop(self.storage().remove_item(key));
    }

    /// A signal that starts as it last was. Nothing is stored while it has its default value.
    pub fn signal<T>(self, key: String) -> RwSignal<T>
    where
        T: Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let signal = RwSignal::new(self.get(&key).unwrap_or_default());
        Effect::new(move |before: Option<()>| {
            signal.with(|value: &T| match before {
                None => {}
                Some(()) if *value == T::default() => self.remove(&key),
                Some(()) => self.set(&key, value),
            })
        });
        signal
    }
}

/// Erases what is remembered for a seat, but for the keys that hold one of the words `except`.
pub(crate) fn erase_of(person: Id, except: &[&str]) {
    for storage in [Span::Browser, Span::Tab].map(Span::storage) {
        let keys: Vec<String> = (0..storage.length().unwrap_or(0)).filter_map(|at| storage.key(at).ok()?).collect();
        let is_theirs = |key: &&String| key.ends_with(&person.to_string()) && !key.contains("-local-");
        let erased = keys.iter().filter(is_theirs).filter(|key| !except.iter().any(|word| key.contains(word)));
        erased.for_each(|key| drop(storage.remove_item(key)));
    }
}
