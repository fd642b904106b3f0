//! The models that are kept in this browser, whichever study they came from.

use gloo::events::EventListener;
use handwave_store::Store;
use handwave_study::Id;
use handwave_wire::jobs::ModelFile;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Failure, Notices,
    ledger::{Opening, open_store},
};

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
    store: StoredValue<Opening, LocalStorage>,
}

impl Shelf {
    pub fn new(notices: Notices) -> Self {
        let shelf = Self { models: RwSignal::new_local(Vec::new()), store: StoredValue::new_local(open_store(None)) };
        let failing = "Your models could not be opened";
        notices.attempt(failing, async move {
            // The ledger has said so already if there is no store.
            let Ok(store) = shelf.store.get_value().await else { return Ok(()) };
            let follow = move |event: &web_sys::Event| {
                if Store::is_about_models(event) {
                    notices.attempt(failing, shelf.read());
                }
            };
            EventListener::new(store.other_tabs(), "message", follow).forget();
            shelf.read().await
        });
        shelf
    }

    /// Looks at what is stored now.
    pub async fn read(self) -> Result<(), Failure> {
        let records = self.store.get_value().await?.models().await?;
        self.models.set(records.into_iter().map(serde_wasm_bindgen::from_value).collect::<Result<_, _>>()?);
        Ok(())
    }

    /// Those that learnt from the shared study in which this person has a seat.
    pub async fn of_seat(self, person: Id) -> Result<Vec<Kept>, Failure> {
        self.read().await?;
        Ok(self.models.get_untracked().into_iter().filter(|kept| kept.seat == Some(person)).collect())
    }

    pub fn find(self, name: &str) -> Option<Kept> {
        self.models.read_untracked().iter().find(|kept| kept.name == name).cloned()
    }

    /// Keeps a model under this name, or if that is taken under a numbered one, which it returns.
    pub async fn add(self, name: &str, model: ModelFile, clips: Vec<Id>, seat: Option<Id>) -> Result<String, Failure> {
        self.read().await?;
        let mut names = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name} {number}") });
        let name = names
            .find(|name| self.find(name).is_none() && SHIPPED.iter().all(|(shipped, _)| shipped != name))
            .expect("numbers do not end");
        self.replace(Kept { name: name.clone(), model, clips, seat, tainted: false }).await?;
        Ok(name)
    }

    pub async fn replace(self, kept: Kept) -> Result<(), Failure> {
        self.store.get_value().await?.set_model(&kept.name, Some(serde_wasm_bindgen::to_value(&kept)?)).await?;
        self.read().await
    }

    pub async fn remove(self, name: &str) -> Result<(), Failure> {
        self.store.get_value().await?.set_model(name, None).await?;
        self.read().await
    }
}
