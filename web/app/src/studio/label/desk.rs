//! The state of the Label page. It outlives the page, so that a visit to another one loses nothing.

use std::collections::HashMap;

use gloo::{
    storage::{LocalStorage as Saved, Storage},
    timers::callback::Timeout,
};
use handwave_study::{
    Hash, Id, Presence, Sight, State, Viewer,
    access::Role,
    queue::{Filter, Insights, Lens, Queue, Sort},
};
use handwave_ui::{Ledger, Library, Player};
use leptos::{prelude::*, task::spawn_local};
use serde::{Deserialize, Serialize};

use super::{assistant::Assistant, editor::Editing};
use crate::pages::Page;
use crate::studio::pictures::Pictures;

/// Whatever has to look at every clip waits this long after a change, so that keys stay quick.
const SETTLE_MS: u32 = 250;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Queue,
    Map,
    Recordings,
    Classes,
    Review,
}

impl Tab {
    pub const ALL: [(Self, &'static str); 5] = [
        (Self::Queue, "Queue"),
        (Self::Map, "Map"),
        (Self::Recordings, "Recordings"),
        (Self::Classes, "Labels"),
        (Self::Review, "Review"),
    ];
}

/// What is remembered of the page.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub filter: Filter,
    pub sort: Sort,
    pub no_hints: bool,
    pub autoplay: bool,
    pub shows_others: bool,
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub tab: RwSignal<Tab>,
    pub settings: RwSignal<Settings>,
    pub queue: RwSignal<Queue>,
    pub current: Memo<Option<Id>>,
    pub insights: RwSignal<Insights>,
    /// Fires a moment after the study has changed.
    pub settled: RwSignal<()>,
    pub editing: RwSignal<Option<Editing>, LocalStorage>,
    /// The handwriting that is being looked at.
    pub viewing: RwSignal<Option<Hash>>,
    /// How many clips are in a row of the grid.
    pub columns: RwSignal<usize>,
    pub viewer: Memo<Viewer>,
    pub hints: Memo<bool>,
    pub ledger: Ledger,
    pub library: Library,
    pub pictures: Pictures,
    pub player: Player,
    pub assistant: Assistant,
    /// The number of the latest listing that has been asked for, and of the latest that was made.
    pub listings: RwSignal<[u32; 2]>,
    /// The clips that are examples of each class.
    pub examples: RwSignal<HashMap<Id, Vec<Id>>>,
    /// Whether a long recording is being imported, which the editor may show already.
    pub is_previewing: StoredValue<bool>,
    /// The recordings of a deletion that has not been stored. If there is no room for that, they can be erased outright.
    pub to_erase: RwSignal<Vec<Hash>>,
    pub owner: StoredValue<Owner>,
}

impl Desk {
    pub fn new(library: Library, pictures: Pictures, page: Memo<Page>) -> Self {
        let (ledger, tab, queue) = (library.ledger, RwSignal::new(Tab::Queue), RwSignal::new(Queue::default()));
        let settings = RwSignal::new(Saved::get::<Settings>(ledger.key("queue")).unwrap_or_default());
        let sight = move || match ledger.role {
            Role::Annotator => Sight::Own,
            role if role == Role::Viewer || tab.get() == Tab::Review || settings.read().shows_others => Sight::All,
            _ if ledger.is_shared() => Sight::Progress,
            _ => Sight::Reviews,
        };
        let desk = Self {
            tab,
            settings,
            queue,
            current: Memo::new(move |_| queue.read().current()),
            insights: RwSignal::default(),
            settled: RwSignal::new(()),
            editing: RwSignal::new_local(None),
            viewing: RwSignal::new(None),
            columns: RwSignal::new(1),
            viewer: Memo::new(move |_| Viewer { person: ledger.author, sight: sight() }),
            hints: Memo::new(move |_| !settings.read().no_hints),
            ledger,
            library,
            pictures,
            player: Player::default(),
            assistant: Assistant::new(ledger.is_shared()),
            listings: RwSignal::default(),
            examples: RwSignal::default(),
            is_previewing: StoredValue::new(false),
            to_erase: RwSignal::default(),
            owner: StoredValue::new(Owner::current().expect("the shell makes it")),
        };
        desk.follow_the_study();
        desk.remember();
        desk.assist(page);
        desk
    }

    fn follow_the_study(self) {
        let is_waiting = StoredValue::new(false);
        Effect::new(move || {
            self.ledger.study.track();
            if !std::mem::replace(&mut *is_waiting.write_value(), true) {
                let settle = move || {
                    is_waiting.set_value(false);
                    self.settled.notify();
                };
                Timeout::new(SETTLE_MS, settle).forget();
            }
        });
        let resumed = move || Saved::get(self.ledger.key("cursor")).ok();
        Effect::new(move || {
            self.ledger.generation.track();
            if self.ledger.loaded.get() {
                untrack(|| self.list(resumed()));
                self.store_note();
            }
        });
        Effect::new(move || {
            let mut examples = HashMap::<Id, Vec<Id>>::new();
            self.survey(|lens| {
                for (class, clip) in lens.clips().filter_map(|clip| Some((clip.example_of?, clip.id))) {
                    examples.entry(lens.study.classes.canonical(class)).or_default().push(clip);
                }
            });
            self.examples.set(examples);
        });
        Effect::new(move || {
            self.settled.track();
            if self.ledger.loaded.get_untracked() {
                untrack(|| self.update_queue());
            }
        });
        Effect::new(move |before: Option<()>| {
            self.ledger.erased.track();
            if before.is_some() {
                self.player.stop();
            }
        });
        // A deletion that has been stored may be undone, and its recordings are then wanted again.
        Effect::new(move || {
            if self.ledger.unsaved.read().is_none() {
                self.to_erase.write().clear();
            }
        });
        // An editor never shows a recording that has been erased, or whose import has been undone.
        Effect::new(move || {
            let is_gone =
                |hash| self.ledger.study.read().tape(hash).is_none_or(|tape| tape.presence == Presence::Undone);
            if self.editing.get().and_then(|editing| editing.stored.get()).is_some_and(is_gone) {
                self.player.stop();
                self.close_editor();
            }
        });
    }

    /// Clips that arrive, or come to pass the filter, go to the end. Deleted ones stay, so that they can be restored.
    fn update_queue(self) {
        let study = self.ledger.study.read();
        let mut is_changed = false;
        self.settings.maybe_update(|settings| {
            is_changed = settings.filter.follow(&study);
            is_changed
        });
        if is_changed {
            return self.list(self.current.get());
        }
        let Settings { filter, sort, .. } = self.settings.get();
        let clips =
            self.lens(|lens| filter.list(lens, if self.queue.read().order().is_empty() { sort } else { Sort::Oldest }));
        let exists = |id| study.clip(id).is_some_and(|clip| clip.is_present() || clip.is_deleted());
        self.queue.maybe_update(|queue| queue.retain(exists) | queue.extend(clips));
    }

    fn remember(self) {
        let is_remembered = move || self.tab.get_untracked() != Tab::Review;
        Effect::new(move || {
            _ = self
                .settings
                .with(|settings| is_remembered().then(|| drop(Saved::set(self.ledger.key("queue"), settings))))
        });
        Effect::new(move || {
            _ = self
                .current
                .get()
                .filter(|_| is_remembered())
                .map(|clip| drop(Saved::set(self.ledger.key("cursor"), clip)))
        });
    }

    /// Follows all that a clip's appearance depends on.
    pub fn lens<T>(self, look: impl FnOnce(Lens<'_>) -> T) -> T {
        let (viewer, hints) = (self.viewer.get(), self.hints.get());
        look(Lens { study: &self.ledger.study.read(), viewer, insights: &self.insights.read(), hints })
    }

    /// The same for what looks at every clip: it follows the study with a delay.
    pub fn survey<T>(self, look: impl FnOnce(Lens<'_>) -> T) -> T {
        self.settled.track();
        self.ledger.loaded.track();
        self.viewer.track();
        untrack(|| self.lens(look))
    }

    /// Sets the order anew, with the cursor on this clip or else at the start.
    pub fn list(self, current: Option<Id>) {
        let Settings { filter, sort, .. } = self.settings.get_untracked();
        self.queue.set(Queue::new(untrack(|| self.lens(|lens| filter.list(lens, sort))), current));
    }

    /// Lists the clips anew, once the machine has caught up if the order depends on it.
    pub fn sort_again(self) {
        let Settings { filter, sort, .. } = self.settings.get_untracked();
        self.listings.update(|[asked, _]| *asked += 1);
        let number = self.listings.get_untracked()[0];
        spawn_local(async move {
            drop(self.ledger.refresh().await);
            if matches!(sort, Sort::LeastSure | Sort::ProbablyWrong | Sort::Cluster) || filter.flag.is_some() {
                self.catch_up().await;
            }
            // Unless the annotator has gone on meanwhile.
            if matches!(self.listings.get_untracked(), [asked, made] if asked == number && made < number) {
                self.list(None);
                self.keep_order();
            }
        });
    }

    /// Calls off any listing that is still to come.
    pub fn keep_order(self) {
        self.listings.maybe_update(|[asked, made]| std::mem::replace(made, *asked) != *asked);
    }

    pub fn set(self, change: impl FnOnce(&mut Settings)) {
        self.settings.update(change);
        self.sort_again();
    }

    /// Shows just these clips in the queue, under a name. If they are `selected`, those labelled by hand are not.
    pub fn show_only(self, name: String, clips: Vec<Id>, selected: bool) {
        self.open(if self.tab.get_untracked() == Tab::Review { Tab::Review } else { Tab::Queue });
        self.settings.update(|it| {
            (it.filter, it.sort) = (Filter { only: Some((name, clips)), ..Filter::default() }, Sort::Oldest)
        });
        self.keep_order();
        self.list(None);
        let layer = self.layer();
        untrack(|| {
            self.lens(|lens| {
                let is_open = |id| lens.study.clip(id).is_some_and(|clip| lens.is_open_to_bulk(clip, &layer));
                self.queue.update(|queue| queue.select(|id| selected && is_open(id)));
            })
        });
    }

    pub fn open(self, tab: Tab) {
        let was_reviewing = self.tab.get_untracked() == Tab::Review;
        self.player.stop();
        self.close_editor();
        self.tab.set(tab);
        if tab == Tab::Review && !was_reviewing {
            self.settings.update(|it| {
                (it.filter, it.sort) = (Filter { state: Some(State::NeedsReview), ..Filter::default() }, Sort::Oldest)
            });
            self.list(None);
        } else if was_reviewing && tab != Tab::Review {
            self.settings.set(Saved::get(self.ledger.key("queue")).unwrap_or_default());
            self.list(Saved::get(self.ledger.key("cursor")).ok());
        }
    }
}
