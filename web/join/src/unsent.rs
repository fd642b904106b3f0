//! Takes that have not left the device: they can be heard, and discarded.

use handwave_study::{Change, Hash, Id};
use handwave_ui::{Failure, Ledger, Player};
use leptos::prelude::*;

#[derive(Clone, PartialEq)]
struct Take {
    /// In the outbox.
    page: u32,
    clip: Id,
    recording: Hash,
}

#[derive(Clone, Copy)]
pub struct Unsent {
    /// `None` until they have been listed.
    takes: RwSignal<Option<Vec<Take>>>,
    ledger: Ledger,
}

impl Unsent {
    pub fn new(ledger: Ledger) -> Self {
        let unsent = Self { takes: RwSignal::default(), ledger };
        Effect::new(move || {
            ledger.unsent.track();
            ledger.notices.attempt("Your takes could not be listed", async move {
                unsent.takes.set(Some(unsent.list().await?));
                Ok(())
            });
        });
        unsent
    }

    async fn list(self) -> Result<Vec<Take>, Failure> {
        let pages = self.ledger.store().await?.unsent().await?;
        let take = |page: u32, change: Change| {
            if let Change::ClipAdded { clip, recording, .. } = change {
                Some(Take { page, clip, recording })
            } else {
                None
            }
        };
        Ok(pages
            .into_iter()
            .flat_map(|(page, events)| events.into_iter().filter_map(move |event| take(page, event.change)))
            .collect())
    }

    pub fn has_takes(self) -> bool {
        self.takes.read().as_ref().is_none_or(|takes| !takes.is_empty())
    }

    /// Returns false if the take has been sent.
    pub async fn discard(self, clip: Id) -> Result<bool, Failure> {
        let Some(take) = self.list().await?.into_iter().find(|take| take.clip == clip) else { return Ok(false) };
        self.ledger.store().await?.discard(take.page).await?;
        self.ledger.refresh().await.map(|()| true)
    }

    /// `is_next` if sending them is the next step.
    pub fn view(self, is_next: bool) -> impl IntoView {
        let (ledger, player) = (self.ledger, Player::default());
        let take = move |(number, Take { clip, recording, .. }): (usize, Take)| {
            let play =
                move |_| ledger.notices.attempt("The take could not be played", player.play(ledger.audio(recording)));
            let discard = move |_| {
                ledger.notices.attempt("The take was not discarded", async move { self.discard(clip).await.map(drop) })
            };
            view! { <li class="row"><span>{format!("Take {number}")}</span><button on:click=play>"Play"</button><button on:click=discard>"Discard"</button></li> }
        };
        view! {
            <p>"These takes are still only on this device. Discard any that caught something private; you will be asked for it again."</p>
            <ul class="unsent">{move || (1..).zip(self.takes.get().unwrap_or_default()).map(take).collect_view()}</ul>
            {player.view()}
            <button class:primary=is_next on:click=move |_| ledger.holds_takes.set(false)>"Send them"</button>
        }
    }
}
