//! Which model listens.

use std::sync::Arc;

use handwave_recipe::Summary;
use handwave_store::Remote;
use handwave_study::api::Problem;
use handwave_wire::live::Request;
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

use handwave_ui::{
    SHIPPED, Shelf,
    browser::{bytes_of, fetch, parameter},
    trouble::Trouble,
};

use super::{Input, Live, Status};

pub(super) const SHARED_NAME: &str = "The study's model";
/// Far more than any model needs.
const MAX_BYTES: f64 = 256e6;

impl Live {
    pub(super) fn load_first_model(self) {
        // A participant's way to the model that their study shares.
        if let Some((_, key)) =
            location().hash().unwrap_or_default().strip_prefix("#model=").and_then(|it| it.split_once('.'))
        {
            return spawn_local(self.load_shared(key.into()));
        }
        let asked = parameter("model").unwrap_or_else(|| SHIPPED[0].0.into());
        let known = SHIPPED.iter().find(|(name, _)| *name == asked).unwrap_or_else(|| {
            self.notices.problem(format!("There is no model named “{asked}”, so this is the one for hand gestures."));
            &SHIPPED[0]
        });
        self.load_shipped(known.0);
    }

    pub(super) async fn load_shared(self, key: String) {
        let loading = async {
            let remote = Remote::of_key(&key).await?;
            let file = remote.request("GET", "model").download().await?;
            self.study_link.set(Some(remote));
            Ok::<_, Problem>(file)
        };
        match loading.await {
            Ok(file) => self.load_model(SHARED_NAME.into(), file),
            Err(cause) if cause.ending().is_some() || cause.code == "not-found" => self.drop_shared_model(),
            Err(cause) => self.fail(Trouble::Engine(format!("the study's model could not be downloaded: {cause}"))),
        }
    }

    /// Until it has arrived there is no model, so that Start waits for it.
    pub fn load_shipped(self, name: &'static str) {
        let was_running = untrack(|| self.is_running()) || self.status.get_untracked() == Status::Ended;
        let before = self.model.get_untracked().map(|header| header.kind);
        let carries_on = before.is_some_and(|kind| (kind == handwave_signal::Kind::Scratch) == (name == "taps"));
        if !carries_on {
            self.stop(None);
            self.model.set(None);
            self.stream.set(None);
            if was_running {
                self.status.set(Status::Loading);
            }
        }
        self.model_name.set(name.into());
        spawn_local(async move {
            match fetch(&format!("models/{name}.safetensors")).await {
                Ok(file) if self.model_name.get_untracked() == name => self.load_model(name.into(), file),
                Ok(_) => {}
                Err(cause) => self.fail(Trouble::Engine(format!("the model could not be downloaded: {cause}"))),
            }
        });
    }

    /// Loads a shipped model, unless it is loaded or the one that is will do.
    pub fn want_model(self, name: &'static str, will_do: impl Fn(&Summary) -> bool) {
        if self.model_name.get_untracked() != name && !self.model.read_untracked().as_deref().is_some_and(will_do) {
            self.load_shipped(name);
        }
    }

    /// Listens with a model that is kept in this browser.
    pub fn load_kept(self, shelf: Shelf, name: &str) {
        if let Some(kept) = shelf.find(name) {
            self.inner.write_value().kept_model = Some((kept.name.clone(), kept.model.summary.card.clips));
            self.load_model(kept.name, kept.model.file.0);
        }
    }

    /// The present model stays if this one turns out to be damaged.
    pub fn load_model(self, name: String, file: Blob) {
        if file.size() > MAX_BYTES {
            return self.notices.problem(format!("{name}: this is too large to be a Handwave model."));
        }
        spawn_local(async move {
            match bytes_of(&file).await {
                Ok(bytes) => {
                    self.inner.write_value().loading.push_back((name, file));
                    self.send(&Request::Model(bytes));
                }
                Err(cause) => self.notices.problem(format!("{name}: {cause}.")),
            }
        });
    }

    /// Tries again after a download failed or the worker crashed.
    pub(super) fn reload_model(self) {
        if !matches!(*self.status.read_untracked(), Status::Trouble(Trouble::Engine(_))) {
            return;
        }
        let (name, file) = (self.model_name.get_untracked(), self.inner.read_value().model_file.clone());
        match (SHIPPED.iter().find(|(shipped, _)| *shipped == name), file) {
            (Some((name, _)), _) => self.load_shipped(name),
            (None, Some(file)) => self.load_model(name, file),
            (None, None) => self.load_first_model(),
        }
    }

    pub(super) fn on_model(self, loaded: Result<Summary, String>) {
        let Some((name, file)) = self.inner.write_value().loading.pop_front() else { return };
        let header = match loaded {
            Ok(header) => Arc::new(header),
            Err(cause) if self.model.read_untracked().is_none() => {
                return self.fail(Trouble::Engine(format!("{name}: {cause}")));
            }
            Err(cause) => return self.notices.problem(format!("{name}: {cause}.")),
        };
        let same_kind = self.model.get_untracked().is_some_and(|before| before.kind == header.kind);
        self.inner.write_value().model_file = Some(file);
        self.model_name.set(name);
        self.answer.set(None);
        self.model.set(Some(header));
        // A live source carries on with another model of the same kind, and needs no new sound check.
        let carries_on = same_kind
            && !matches!(*self.input.read_untracked(), Input::File(_))
            && self.status.get_untracked() != Status::Loading;
        if !carries_on && (untrack(|| self.is_running()) || self.status.get_untracked() == Status::Ended) {
            self.start();
        } else if !same_kind {
            self.stream.set(None);
        }
    }
}
