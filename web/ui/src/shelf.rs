//! The models that are kept in this browser, whichever study they came from.

use std::rc::Rc;

use gloo::events::EventListener;
use handwave_store::Store;
use handwave_study::Id;
use handwave_wire::jobs::ModelFile;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Failure, Notices};

/// The name and the title of each shipped model.
pub const SHIPPED: [(&str, &str); 3] =
    [("gestures", "Hand gestures"), ("digits", "Digits in the air"), ("taps", "Taps on the table")];

/// A model as it is stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    pub name: String,
    pub model: ModelFile,
    /// The clips that it learnt from, so that a comparison on the same ones can be flagged.
    pub clips: Vec<Id>,
    /// Whose seat in a shared study those came through.
    pub seat: Option<Id>,
    /// Whether someone that it learnt from has withdrawn since.
    pub tainted: bool,
}

#[derive(Clone, Copy)]
pub struct Shelf {
    pub models: RwSignal<Vec<Kept>, LocalStorage>,
    store: StoredValue<Option<Rc<Store>>, LocalStorage>,
    notices: Notices,
}

impl Shelf {
    pub fn new(notices: Notices) -> Self {
        let shelf = Self { models: RwSignal::new_local(Vec::new()), store: StoredValue::new_local(None), notices };
        let failing = "Your models could not be opened";
        notices.attempt(failing, async move {
            // The ledger has said so already if there is no store.
            let Ok(store) = Store::open(None).await else { return Ok(()) };
            let follow = move |event: &web_sys::Event| {
                if Store::is_about_models(event) {
                    notices.attempt(failing, shelf.read());
                }
            };
            EventListener::new(store.other_tabs(), "message", follow).forget();
            shelf.store.set_value(Some(Rc::new(store)));
            shelf.read().await
        });
        shelf
    }

    fn store(self) -> Result<Rc<Store>, &'static str> {
        self.store.get_value().ok_or("this browser's storage cannot be used")
    }

    async fn read(self) -> Result<(), Failure> {
        let records = self.store()?.models().await?;
        self.models.set(records.into_iter().map(serde_wasm_bindgen::from_value).collect::<Result<_, _>>()?);
        Ok(())
    }

    pub fn find(self, name: &str) -> Option<Kept> {
        self.models.read_untracked().iter().find(|kept| kept.name == name).cloned()
    }

    /// Keeps a model under this name, or if that is taken under a numbered one, which it returns.
    pub async fn add(self, name: &str, model: ModelFile, clips: Vec<Id>, seat: Option<Id>) -> Result<String, Failure> {
        let mut names = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name} {number}") });
        let name = names
            .find(|name| self.find(name).is_none() && SHIPPED.iter().all(|(shipped, _)| shipped != name))
            .expect("numbers do not end");
        self.replace(Kept { name: name.clone(), model, clips, seat, tainted: false }).await?;
        Ok(name)
    }

    pub async fn replace(self, kept: Kept) -> Result<(), Failure> {
        self.store()?.set_model(&kept.name, Some(serde_wasm_bindgen::to_value(&kept)?)).await?;
        self.read().await
    }

    pub fn delete(self, name: String) {
        self.notices.attempt("The model was not deleted", async move {
            self.store()?.set_model(&name, None).await?;
            self.read().await
        });
    }
}
