//! The models that are kept in this browser.

use gloo::events::EventListener;
use handwave_study::Id;
use handwave_wire::{
    Js,
    jobs::{Done, ModelFile, Request},
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use web_sys::File;

use crate::{
    library::{Failure, Library},
    live::{Live, SHIPPED},
};

/// A model as it is stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    pub name: String,
    pub model: ModelFile,
    /// The clips that it learnt from, so that a comparison on the same ones can be flagged.
    pub clips: Vec<Id>,
}

#[derive(Clone, Copy)]
pub struct Shelf {
    pub models: RwSignal<Vec<Kept>, LocalStorage>,
    library: Library,
    live: Live,
}

impl Shelf {
    pub fn new(library: Library, live: Live) -> Self {
        let shelf = Self { models: RwSignal::new_local(Vec::new()), library, live };
        let failing = "Your models could not be opened";
        library.attempt(failing, async move {
            // The library has said so already if there is no store.
            let Ok(store) = library.store().await else { return Ok(()) };
            EventListener::new(store.other_tabs(), "message", move |_| library.attempt(failing, shelf.read())).forget();
            shelf.read().await
        });
        shelf
    }

    async fn read(self) -> Result<(), Failure> {
        let records = self.library.store().await?.models().await?;
        self.models.set(records.into_iter().map(serde_wasm_bindgen::from_value).collect::<Result<_, _>>()?);
        Ok(())
    }

    pub fn find(self, name: &str) -> Option<Kept> {
        self.models.read_untracked().iter().find(|kept| kept.name == name).cloned()
    }

    /// Keeps a model under this name, or if that is taken under a numbered one, which it returns.
    pub async fn add(self, name: &str, model: ModelFile, clips: Vec<Id>) -> Result<String, Failure> {
        let mut names = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name} {number}") });
        let name = names
            .find(|name| self.find(name).is_none() && SHIPPED.iter().all(|(shipped, _)| shipped != name))
            .expect("numbers do not end");
        self.replace(Kept { name: name.clone(), model, clips }).await?;
        Ok(name)
    }

    pub async fn replace(self, kept: Kept) -> Result<(), Failure> {
        self.library.store().await?.set_model(&kept.name, Some(serde_wasm_bindgen::to_value(&kept)?)).await?;
        self.read().await
    }

    pub fn delete(self, name: String) {
        self.library.attempt("The model was not deleted", async move {
            self.library.store().await?.set_model(&name, None).await?;
            self.read().await
        });
    }

    pub fn import(self, files: Vec<File>) {
        for file in files {
            self.library.attempt("The model was not imported", async move {
                let (name, request) = (file.name(), Request::Inspect(Js(file.into())));
                let Done::Model(model) = self.library.job(request).await.map_err(|cause| format!("{name}: {cause}"))?
                else {
                    unreachable!()
                };
                self.add(name.trim_end_matches(".safetensors"), model, Vec::new()).await.map(drop)
            });
        }
    }

    /// Makes this the model that listens.
    pub fn listen_with(self, name: &str) {
        if let Some(kept) = self.find(name) {
            self.live.load_model(kept.name, kept.model.file.0);
        }
    }
}
