//! Keeping a shared study in step with its server, and saying how that goes.

use std::collections::HashMap;

use futures::{FutureExt, StreamExt, channel::mpsc, select};
use gloo::{events::EventListener, timers::future::TimeoutFuture};
use handwave_formats::{
    archive,
    export::{Sink, ZipSink},
};
use handwave_study::{Change, Hash, api::Problem};
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

use crate::{
    Failure, Ledger, LinkWatch,
    browser::{blob_of, bytes_of, count, download},
};

const POLL_MS: u32 = 1500;
const LONGEST_WAIT_MS: u32 = 15_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Contact {
    /// There is no server, or it has more to give or take.
    #[default]
    Pending,
    InStep,
    /// It will be tried again.
    Failed(Problem),
    /// The link was revoked, its study deleted, or its participant has withdrawn.
    Ended(Problem),
}

impl Ledger {
    /// Sends what is stored and fetches what is new, until the page closes or the link ends.
    ///
    /// Unless it `follows` the others, it only asks the server when there is something to send.
    pub fn keep_in_sync(self, follows: bool, watch: LinkWatch) {
        let Some(remote) = self.remote.get_value() else { return };
        let (waker, mut woken) = mpsc::channel(0);
        let wake = move || _ = waker.clone().try_send(());
        let (on_write, on_return) = (wake.clone(), wake.clone());
        Effect::new(move || {
            self.holds_takes.track();
            self.generation.track();
            if self.saving.get() == 0 {
                on_write()
            }
        });
        EventListener::new(&window(), "online", move |_| wake()).forget();
        EventListener::new(&document(), "visibilitychange", move |_| on_return()).forget();
        spawn_local(async move {
            let Ok(store) = self.store().await else { return };
            let mut wait_ms = POLL_MS;
            loop {
                while woken.next().now_or_never().is_some() {}
                let outcome = store.sync(&remote, self.holds_takes.get_untracked()).await;
                if let Some(problem) = outcome.as_ref().err().filter(|problem| problem.ending().is_some()) {
                    self.notices
                        .attempt_now("This browser's copy was not erased", watch.end(&remote, problem.clone()))
                        .await;
                }
                if outcome.as_ref().map_or(true, |outcome| outcome.changed) {
                    self.notices.attempt_now("Changes from the server could not be read", self.refresh()).await;
                }
                let more = outcome.as_ref().is_ok_and(|outcome| outcome.more);
                if let Some(first) = outcome.as_ref().ok().and_then(|outcome| outcome.refused.first()) {
                    self.notices.problem(format!(
                        "The server did not take a change, which is now undone here: {}.",
                        first.problem
                    ));
                }
                let contact = match outcome.map(|outcome| outcome.held) {
                    Err(problem) if problem.ending().is_some() => Contact::Ended(problem),
                    Err(problem) | Ok(Some(problem)) => Contact::Failed(problem),
                    Ok(None) if more => Contact::Pending,
                    Ok(None) => Contact::InStep,
                };
                if !more && !self.loaded.get_untracked() {
                    self.loaded.set(true);
                }
                self.contact.maybe_update(|old| std::mem::replace(old, contact.clone()) != contact);
                wait_ms = match contact {
                    Contact::Ended(_) => return,
                    Contact::Pending => continue,
                    Contact::Failed(_) => (wait_ms * 3 / 2).min(LONGEST_WAIT_MS),
                    Contact::InStep => POLL_MS,
                };
                let is_idle =
                    contact == Contact::InStep && self.unsent.get_untracked() == 0 && (!follows || document().hidden());
                // At random, so that a class does not come back all at once.
                let pause_ms =
                    if is_idle { 60_000.0 } else { f64::from(wait_ms) } * (0.75 + js_sys::Math::random() / 2.0);
                select! { _ = woken.next() => {}, () = TimeoutFuture::new(pause_ms as u32).fuse() => {} }
            }
        });
    }

    /// A recording's bytes, from this browser or else from the server.
    pub async fn audio(self, hash: Hash) -> Result<Blob, Failure> {
        let (store, generation) = (self.store().await?, self.generation.get_untracked());
        if let Some(audio) = store.audio(&[hash]).await?.pop().flatten() {
            return Ok(audio);
        }
        let remote =
            self.remote.get_value().ok_or("its audio is not in this browser; import the file to bring it back")?;
        let audio = remote.request("GET", &format!("recordings/{hash}")).download().await?;
        let copy = audio.clone();
        spawn_local(async move { store.cache_audio(hash, &copy, generation).await });
        Ok(audio)
    }

    /// Saves what the server has yet to get, as an archive that the study's owner imports.
    async fn save_unsent(self) -> Result<(), Failure> {
        let store = self.store().await?;
        let events: Vec<_> = store.unsent().await?.into_iter().flat_map(|(_, page)| page).collect();
        let added = events.iter().filter_map(|it| {
            if let Change::RecordingAdded { recording, .. } = &it.change { Some(recording) } else { None }
        });
        let (paths, mut zip): (HashMap<_, _>, _) =
            (added.map(|it| (it.hash, archive::path_of(it))).collect(), ZipSink::new(Vec::new()));
        for (hash, path) in paths {
            if let Some(audio) = store.audio(&[hash]).await?.pop().flatten() {
                zip.put(&path, &bytes_of(&audio).await?)?;
            }
        }
        archive::write_log(&mut events.into_iter(), &mut zip)?;
        download("handwave-unsent.zip", blob_of(&zip.finish()?));
        Ok(())
    }
}

/// Whether everything is saved, and sent.
#[component]
pub fn SaveState(ledger: Ledger) -> impl IntoView {
    let stuck = Memo::new(move |_| match ledger.contact.get() {
        Contact::Failed(problem) | Contact::Ended(problem) => Some(problem.message),
        _ => None,
    });
    let text = move || match (ledger.saving.get(), ledger.unsent.get(), stuck.get()) {
        (1.., ..) => "Saving…".into(),
        _ if ledger.unsaved.read().is_some() => "Not saved".into(),
        _ if !ledger.is_shared() => "Saved in this browser".into(),
        (_, 0, None) => "Saved on the server".into(),
        (_, 0, Some(cause)) => format!("Nothing is waiting, but {cause}"),
        (_, unsent, None) => format!("Saved here; {} waiting to be sent", count(unsent, "change")),
        (_, unsent, Some(cause)) => format!("Saved here; {} waiting, as {cause}", count(unsent, "change")),
    };
    let save = move |_| ledger.notices.attempt("The file was not made", ledger.save_unsent());
    view! {
        <div class="saved" class:stuck=move || stuck.read().is_some() || ledger.unsaved.read().is_some()>
            <span data-testid="saved">{text}</span>
            <Show when=move || { stuck.read().is_some() && ledger.unsent.get() > 0 }>
                <button class="link" title="Send the file to the study's owner, who imports it" on:click=save>"Save them as a file"</button>
            </Show>
        </div>
    }
}
