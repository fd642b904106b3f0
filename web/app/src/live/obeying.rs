//! What listening does when a class is silenced, or when its model is erased or changed elsewhere.

use handwave_signal::Kind;
use handwave_ui::{LinkWatch, SHIPPED, Shelf};
use leptos::{prelude::*, task::spawn_local};

use super::{Input, Live, models::SHARED_NAME};

impl Live {
    pub fn obey(self, watch: LinkWatch, shelf: Shelf) {
        let link =
            Memo::new(move |_| self.study_link.read().as_ref().map(|remote| watch.state(remote)).unwrap_or_default());
        Effect::new(move || {
            let may_sound = self.is_running() && self.input.get() == Input::Microphone && self.kind() == Kind::Sonar;
            watch.may_sound.set_value(may_sound);
            if may_sound && watch.is_silenced() {
                untrack(|| self.stop(Some("Your teacher has silenced this phone.")));
            } else if may_sound && link.read().must_be_silent() {
                untrack(|| self.stop(Some("Stopped, because your teacher's computer cannot be reached.")));
            }
        });

        Effect::new(move || self.study_link.get().into_iter().for_each(|remote| watch.follow(remote)));
        // The version that the server has: unknown at first, and `None` once there is none.
        let version = Memo::new(move |_| {
            link.with(|link| if link.ended.is_some() { Some(None) } else { Some(link.status.as_ref()?.model.clone()) })
        });
        Effect::new(move |before: Option<Option<Option<String>>>| {
            let (now, key) = (version.get(), self.study_link.get_untracked().map(|remote| remote.key));
            match (&now, key) {
                (Some(None), _) => untrack(|| self.drop_shared_model()),
                (Some(_), Some(key))
                    if before.flatten().is_some() && self.model_name.get_untracked() == SHARED_NAME =>
                {
                    spawn_local(self.load_shared(key))
                }
                _ => {}
            }
            now
        });

        Effect::new(move || {
            shelf.models.track();
            let loaded = self.inner.read_value().kept_model.clone();
            let Some((name, clips)) = loaded.filter(|(name, _)| *name == self.model_name.get_untracked()) else {
                return;
            };
            match shelf.find(&name) {
                None => untrack(|| self.drop_model()),
                Some(kept) if kept.model.summary.card.clips != clips => self.load_kept(shelf, &name),
                Some(_) => {}
            }
        });
    }

    /// Stops listening, and lets go of the model in the page and in its worker.
    fn drop_model(self) {
        self.stop(None);
        self.model.set(None);
        self.inner.update_value(|inner| {
            (inner.model_file, inner.kept_model, inner.worker) = (None, None, None);
            inner.loading.clear();
            inner.keeping.clear();
        });
        self.load_shipped(SHIPPED[0].0);
    }

    pub(super) fn drop_shared_model(self) {
        if location().hash().is_ok_and(|hash| hash.starts_with("#model=")) {
            drop(location().replace("#live"));
        }
        self.study_link.set(None);
        if [SHARED_NAME, ""].contains(&&*self.model_name.get_untracked()) {
            self.drop_model();
            self.notices.problem("The study's model is no longer shared, so this is the one for hand gestures.".into());
        }
    }
}
