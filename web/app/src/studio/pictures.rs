//! Tiles and sounds of recordings, from a worker that does nothing else, so that they never wait for an import.

use std::{
    collections::{HashMap, VecDeque},
    rc::{Rc, Weak},
};

use gloo::timers::callback::Timeout;
use handwave_plots::tiles::{Place, Tile};
use handwave_study::{Clip, Hash, Id, Recording, Study};
use handwave_ui::{
    Failure, Jobs, Ledger,
    canvas::{show, view_of},
};
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Request},
};
use leptos::{html, prelude::*, task::spawn_local};
use web_sys::Blob;

/// This many tiles are kept, which is some 20 MB.
const KEPT: usize = 400;
/// As many as a browser fetches from one server at once.
const AT_ONCE: usize = 6;
const CLIP_COLUMNS: usize = 256;
const RETRY_MS: u32 = 5000;

/// A recording, and its bytes if they are not in the study yet.
#[derive(Clone)]
pub struct Source {
    pub recording: Recording,
    pub file: Option<Blob>,
}

pub type Want = (Source, Place);
type Key = (Hash, Place);

fn key((source, place): &Want) -> Key {
    (source.recording.hash, *place)
}

/// The tile that shows a clip.
pub fn want_of(study: &Study, clip: &Clip) -> Want {
    let recording = study.recording_of(clip).clone();
    let span = recording.around(&clip.span);
    let place =
        Place::over(&(recording.secs(span.start)..recording.secs(span.end)), recording.carrier_hz, CLIP_COLUMNS);
    (Source { recording, file: None }, place)
}

#[derive(Default)]
struct Inner {
    /// Each with when it was last used.
    tiles: HashMap<Key, (Result<Rc<Tile>, String>, u64)>,
    clock: u64,
    /// Those that are on screen, for as long as they are.
    shown: VecDeque<(Want, Weak<()>)>,
    /// Those that will be.
    ahead: VecDeque<Want>,
    fetching: Vec<Key>,
}

#[derive(Clone, Copy)]
pub struct Pictures {
    /// Counts the tiles that have arrived.
    pub arrived: RwSignal<u32>,
    /// Counts the times that tiles were dropped, which must then be asked for again.
    pub dropped: RwSignal<u32>,
    pub jobs: StoredValue<Rc<Jobs>, LocalStorage>,
    inner: StoredValue<Inner, LocalStorage>,
    ledger: Ledger,
}

impl Pictures {
    pub fn new(ledger: Ledger) -> Self {
        let (jobs, inner) = (StoredValue::new_local(Rc::<Jobs>::default()), StoredValue::new_local(Inner::default()));
        let worker = jobs.get_value();
        spawn_local(async move { drop(worker.call(Request::Rehearse, drop).await) });
        let pictures = Self { arrived: RwSignal::new(0), dropped: RwSignal::new(0), jobs, inner, ledger };
        Effect::new(move || {
            ledger.generation.track();
            inner.write_value().tiles.clear();
            pictures.dropped.update(|dropped| *dropped += 1);
        });
        pictures
    }

    /// Tries again for those that failed.
    pub fn retry(self) {
        self.inner.write_value().tiles.retain(|_, (tile, _)| tile.is_ok());
        self.dropped.update(|dropped| *dropped += 1);
    }

    /// `None` until it has been made.
    pub fn get(self, hash: Hash, place: Place) -> Option<Result<Rc<Tile>, String>> {
        let inner = &mut *self.inner.write_value();
        inner.clock += 1;
        let (tile, used) = inner.tiles.get_mut(&(hash, place))?;
        *used = inner.clock;
        Some(tile.clone())
    }

    /// Replaces what is made when nothing on screen is missing.
    pub fn look_ahead(self, wants: Vec<Want>) {
        self.inner.write_value().ahead = wants.into();
        self.pump();
    }

    fn pump(self) {
        let inner = &mut *self.inner.write_value();
        while inner.fetching.len() < AT_ONCE {
            inner.shown.retain(|(_, alive)| alive.strong_count() > 0);
            let Some(want) = inner.shown.pop_front().map(|(want, _)| want).or_else(|| inner.ahead.pop_front()) else {
                return;
            };
            if !inner.tiles.contains_key(&key(&want)) && !inner.fetching.contains(&key(&want)) {
                inner.fetching.push(key(&want));
                spawn_local(self.fetch(want));
            }
        }
    }

    /// Makes this tile before all others.
    pub async fn at_once(self, want: Want) {
        self.inner.write_value().fetching.push(key(&want));
        self.fetch(want).await;
    }

    async fn audio(self, source: &Source) -> Result<Js<Blob>, Failure> {
        match &source.file {
            Some(file) => Ok(Js(file.clone())),
            None => self.ledger.audio(source.recording.hash).await.map(Js),
        }
    }

    async fn fetch(self, want: Want) {
        let making = async {
            let request =
                Request::Tile { audio: self.audio(&want.0).await?, recording: want.0.recording.clone(), place: want.1 };
            let Done::Tile(tile) = self.jobs.get_value().call(request, drop).await? else { unreachable!() };
            Ok::<_, Failure>(Rc::new(tile))
        };
        let tile = making.await.map_err(|cause| cause.to_string());
        self.inner.update_value(|inner| {
            if tile.is_err() && self.ledger.is_shared() && inner.tiles.values().all(|(tile, _)| tile.is_ok()) {
                Timeout::new(RETRY_MS, move || self.retry()).forget();
            }
            inner.fetching.retain(|other| *other != key(&want));
            inner.tiles.insert(key(&want), (tile, inner.clock));
            if inner.tiles.len() > KEPT {
                let oldest = inner.tiles.iter().min_by_key(|(_, (_, used))| *used).map(|(key, _)| *key);
                oldest.and_then(|oldest| inner.tiles.remove(&oldest));
            }
        });
        self.arrived.update(|arrived| *arrived += 1);
        self.pump();
    }

    pub async fn sound(self, source: Source, span: std::ops::Range<u64>) -> Result<Blob, Failure> {
        let excerpt = Excerpt { audio: self.audio(&source).await?, recording: source.recording, span };
        let Done::File(wav) = self.jobs.get_value().call(Request::Sound(excerpt), drop).await? else { unreachable!() };
        Ok(wav.0)
    }
}

/// A clip's magnitude, or its phase.
#[component]
pub fn Thumbnail(#[prop(into)] clip: Signal<Option<Id>>, #[prop(optional)] phase: bool) -> impl IntoView {
    let pictures: Pictures = expect_context();
    let (canvas, drawn) = (NodeRef::<html::Canvas>::new(), RwSignal::new(None::<Result<(), String>>));
    let want = move || pictures.ledger.study.with(|study| Some(want_of(study, study.clip(clip.get()?)?)));
    let wanted = Memo::new(move |_| want().as_ref().map(key));
    // The effect's value keeps its request alive.
    Effect::new(move |_: Option<Option<Rc<()>>>| {
        let (canvas, (hash, place)) = (canvas.get()?, wanted.get()?);
        let tile = pictures.get(hash, place);
        drawn.set(tile.as_ref().map(|tile| tile.as_ref().map(drop).map_err(String::clone)));
        if let Some(Ok(tile)) = tile {
            show(&canvas, &if phase { view_of(&tile).phase(1.0) } else { view_of(&tile).magnitude(1.0) });
            return None;
        }
        pictures.arrived.track();
        pictures.dropped.track();
        let alive = Rc::new(());
        pictures.inner.write_value().shown.push_back((untrack(want)?, Rc::downgrade(&alive)));
        pictures.pump();
        Some(alive)
    });
    let is_drawn = move || drawn.get() == Some(Ok(()));
    view! {
        <canvas node_ref=canvas aria-hidden="true" data-drawn=move || clip.get().filter(|_| is_drawn()).map(|id| id.to_string()) />
        {move || drawn.get().and_then(Result::err).map(|cause| view! { <span class="missing" title=cause>"No picture"</span> })}
    }
}
