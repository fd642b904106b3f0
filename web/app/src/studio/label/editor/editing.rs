//! The editor's state, and what its keys and buttons do.

use std::ops::Range;

use gloo::timers::future::TimeoutFuture;
use handwave_plots::viewport::{FIRST_TILE, Viewport};
use handwave_signal::clip::LONGEST_SECS;
use handwave_study::{Draft, Hash, Id, Obstacle, Recording};
use handwave_ui::browser::count;
use handwave_wire::{
    Js,
    jobs::{Done, Request},
};
use leptos::prelude::*;
use web_sys::File;

use crate::studio::{
    label::{Desk, desk::Tab, keys::Binding},
    pictures::Source,
};

const FIRST_VIEW_SECS: f64 = 20.0;
/// Time for the page to show a tile that has arrived.
const PAINTING_MS: u32 = 100;
const NUDGE_SECS: f64 = 0.01;

pub const KEYS: [Binding<Editing>; 23] = [
    ("ArrowLeft", "Move the cursor back", |it| it.move_cursor(-0.01)),
    ("ArrowRight", "Move the cursor on", |it| it.move_cursor(0.01)),
    ("Shift+ArrowLeft", "Ten times as far back", |it| it.move_cursor(-0.1)),
    ("Shift+ArrowRight", "Ten times as far on", |it| it.move_cursor(0.1)),
    ("PageUp", "A screen back", |it| it.viewport.update(|view| view.pan(-0.9 * view.length()))),
    ("PageDown", "A screen on", |it| it.viewport.update(|view| view.pan(0.9 * view.length()))),
    ("ArrowUp", "The region before", |it| _ = it.step(-1)),
    ("ArrowDown", "The next region", |it| _ = it.step(1)),
    ("+", "Zoom in", |it| it.zoom(0.5)),
    ("-", "Zoom out", |it| it.zoom(2.0)),
    ("Shift+F", "Show the whole recording", |it| it.zoom(1e9)),
    ("Shift+A", "Add a region at the cursor", Editing::add_at_cursor),
    ("[", "Start the region at the cursor", |it| it.reshape(|secs, cursor| cursor.min(secs.end)..secs.end)),
    ("]", "End the region at the cursor", |it| it.reshape(|secs, cursor| secs.start..cursor.max(secs.start))),
    (",", "Nudge the region earlier", |it| it.reshape(|secs, _| secs.start - NUDGE_SECS..secs.end - NUDGE_SECS)),
    (".", "Nudge the region later", |it| it.reshape(|secs, _| secs.start + NUDGE_SECS..secs.end + NUDGE_SECS)),
    ("{", "Nudge its start earlier", |it| it.reshape(|secs, _| secs.start - NUDGE_SECS..secs.end)),
    ("}", "Nudge its start later", |it| it.reshape(|secs, _| secs.start + NUDGE_SECS..secs.end)),
    ("<", "Nudge its end earlier", |it| it.reshape(|secs, _| secs.start..secs.end - NUDGE_SECS)),
    (">", "Nudge its end later", |it| it.reshape(|secs, _| secs.start..secs.end + NUDGE_SECS)),
    ("Shift+S", "Split the region at the cursor", Editing::split),
    ("Shift+M", "Merge the region with the next", Editing::merge),
    ("Escape", "Leave the editor", |it| it.desk.open(it.desk.tab.get_untracked())),
];

#[derive(Clone, Copy)]
pub struct Editing {
    pub desk: Desk,
    pub source: StoredValue<Source, LocalStorage>,
    /// The recording in the study; `None` while it is still being imported.
    pub stored: RwSignal<Option<Hash>>,
    pub viewport: RwSignal<Viewport>,
    /// In the order of their starts.
    pub regions: Memo<Vec<(Id, Range<u64>)>>,
    pub region: RwSignal<Option<Id>>,
    pub cursor_secs: RwSignal<f64>,
    /// Where the sound that is playing began.
    pub played_secs: RwSignal<f64>,
    pub contrast: RwSignal<f64>,
    /// The zoom in frequency, and how far up it looks, from -1 to 1.
    pub magnified: RwSignal<f64>,
    pub raised: RwSignal<f64>,
    owner: StoredValue<Owner>,
}

impl Desk {
    fn open_editor(self, source: Source, stored: Option<Hash>, region: Option<Id>) {
        // The state belongs to no view, since the button that opened the editor goes away.
        let owner = self.owner.with_value(Owner::child);
        let recording = source.recording.clone();
        let editing = owner.with(|| {
            let stored = RwSignal::new(stored);
            let regions = Memo::new(move |_| {
                let (hash, viewer, study) = (stored.get(), self.viewer.get(), self.ledger.study.read());
                let own = study.clips().filter(|clip| Some(clip.recording) == hash && study.shows(viewer, clip));
                let mut regions: Vec<_> = own.map(|clip| (clip.id, clip.span.clone())).collect();
                regions.sort_by_key(|(_, span)| (span.start, span.end));
                regions
            });
            let span = regions
                .read_untracked()
                .iter()
                .find(|(id, _)| Some(*id) == region)
                .map_or(0..0, |(_, span)| span.clone());
            let secs = recording.secs(span.start)..recording.secs(span.end);
            let margin = if region.is_some() { (secs.end - secs.start).max(2.0) } else { FIRST_VIEW_SECS / 2.0 };
            Editing {
                desk: self,
                source: StoredValue::new_local(source),
                stored,
                viewport: RwSignal::new(Viewport::new(
                    secs.start - margin..secs.end + margin,
                    recording.secs(recording.frames),
                )),
                regions,
                region: RwSignal::new(region),
                cursor_secs: RwSignal::new(secs.start),
                played_secs: RwSignal::new(0.0),
                contrast: RwSignal::new(1.0),
                magnified: RwSignal::new(1.0),
                raised: RwSignal::new(0.0),
                owner: StoredValue::new(owner.clone()),
            }
        });
        self.player.stop();
        self.close_editor();
        self.editing.set(Some(editing));
    }

    pub fn close_editor(self) {
        if let Some(editing) = self.editing.try_maybe_update(|editing| (editing.is_some(), editing.take())).flatten() {
            // Later, when its view is gone and its last change is stored.
            let owner = editing.owner.get_value();
            gloo::timers::callback::Timeout::new(60_000, move || owner.cleanup()).forget();
        }
    }

    pub fn edit(self, recording: Recording, region: Option<Id>) {
        let hash = recording.hash;
        if recording.is_handwriting() {
            return self.viewing.set(Some(hash));
        }
        self.open_editor(Source { recording, file: None }, Some(hash), region);
    }

    pub fn edit_current(self) {
        let clip = self.current.get_untracked();
        let recording = self.ledger.study.with_untracked(|study| Some(study.recording_of(study.clip(clip?)?).clone()));
        recording.into_iter().for_each(|recording| self.edit(recording, clip));
    }

    /// Shows a long recording straight from its file.
    pub async fn preview(self, file: File) {
        self.is_previewing.set_value(true);
        // Or the keys would settle its regions as a review.
        if self.tab.get_untracked() == Tab::Review {
            self.open(Tab::Queue);
        }
        // If it cannot be read, the import will say why.
        if let Ok(Done::Glanced(Some(recording))) =
            self.pictures.jobs.get_value().call(Request::Glance(Js(file.clone())), drop).await
            && recording.secs(recording.frames) > LONGEST_SECS.into()
        {
            let source = Source { recording, file: Some(file.into()) };
            // The worker draws while the page builds the editor.
            let opening = async { self.open_editor(source.clone(), None, None) };
            futures::join!(self.pictures.at_once((source.clone(), FIRST_TILE)), opening);
            TimeoutFuture::new(PAINTING_MS).await;
        }
    }

    /// Lets the preview be edited, now that its recording is stored, or closes it if none was.
    pub fn end_preview(self, stored: Option<&Recording>) {
        let was_previewing = std::mem::take(&mut *self.is_previewing.write_value());
        let preview = self.editing.get_untracked().filter(|editing| editing.stored.get_untracked().is_none());
        let facts = |it: &Recording| (it.frames, it.channel, it.carrier_hz.map(|hz| (hz / 10.0).round() as i64));
        match (preview, stored) {
            (Some(editing), Some(stored)) if facts(&editing.recording()) == facts(stored) => {
                editing.stored.set(Some(stored.hash))
            }
            (_, Some(stored)) if was_previewing && stored.secs(stored.frames) > LONGEST_SECS.into() => {
                self.edit(stored.clone(), None)
            }
            (Some(_), _) => self.close_editor(),
            (None, _) => {}
        }
    }
}

impl Editing {
    pub fn recording(self) -> Recording {
        self.source.read_value().recording.clone()
    }

    /// The chosen region's.
    pub fn span(self) -> Option<Range<u64>> {
        let region = self.region.get()?;
        self.regions.read().iter().find(|(id, _)| *id == region).map(|(_, span)| span.clone())
    }

    fn move_cursor(self, by_views: f64) {
        let view = self.viewport.get_untracked();
        let secs = (self.cursor_secs.get_untracked() + by_views * view.length()).clamp(0.0, view.total_secs);
        self.cursor_secs.set(secs);
        self.viewport.update(|view| view.reveal(secs..secs));
    }

    fn zoom(self, factor: f64) {
        let cursor = self.cursor_secs.get_untracked();
        self.viewport.update(|view| {
            view.zoom(factor, Some(view.share_of(cursor)).filter(|it| (0.0..=1.0).contains(it)).unwrap_or(0.5))
        });
    }

    /// Chooses the next region or the one before, and returns whether there is one.
    fn step(self, by: isize) -> bool {
        let (regions, recording) = (self.regions.get_untracked(), self.recording());
        let place = match regions.iter().position(|(id, _)| Some(*id) == self.region.get_untracked()) {
            Some(place) => place.checked_add_signed(by),
            None => regions
                .partition_point(|(_, span)| recording.secs(span.start) < self.cursor_secs.get_untracked())
                .checked_add_signed(by.min(0)),
        };
        place.and_then(|place| regions.get(place)).inspect(|(id, _)| self.go_to(*id)).is_some()
    }

    fn go_to(self, region: Id) {
        self.region.set(Some(region));
        if let Some(span) = untrack(|| self.span()) {
            let recording = self.recording();
            self.cursor_secs.set(recording.secs(span.start));
            self.viewport.update(|view| view.reveal(recording.secs(span.start)..recording.secs(span.end)));
        }
    }

    /// Moves on after a key. After the last region none is chosen, so that the next key changes nothing.
    pub fn advance(self) {
        if let Some(span) = untrack(|| self.span()).filter(|_| !self.step(1)) {
            self.region.set(None);
            self.cursor_secs.set(self.recording().secs(span.end));
        }
    }

    /// Goes back to a region that it has moved on from.
    pub fn return_to(self, region: Id) {
        let place = |id: Option<Id>| self.regions.read_untracked().iter().position(|(other, _)| Some(*other) == id);
        if place(Some(region)).is_some_and(|earlier| place(self.region.get_untracked()).is_none_or(|now| earlier < now))
        {
            self.go_to(region);
        }
    }

    /// Plays the chosen region, or else from the cursor on.
    pub fn play(self) {
        let recording = self.recording();
        let span = untrack(|| self.span())
            .map_or(recording.sample(self.cursor_secs.get_untracked())..recording.frames, |it| recording.around(&it));
        self.played_secs.set(recording.secs(span.start));
        self.desk.play_span(self.source.get_value(), span);
    }

    fn add_at_cursor(self) {
        let secs = self.cursor_secs.get_untracked();
        self.add(secs..secs + (self.viewport.read_untracked().length() / 5.0).min(1.0));
    }

    pub fn add(self, secs: Range<f64>) {
        let (Some(hash), recording) = (self.stored.get_untracked(), self.recording()) else { return };
        let span = recording.sample(secs.start)..recording.sample(secs.end);
        self.desk.ledger.edit(move |draft| _ = draft.draw(hash, span).map(|region| self.region.try_set(Some(region))));
    }

    /// Gives the chosen region new times, from those that it has when its turn comes and from the cursor.
    pub fn reshape(self, change: impl FnOnce(Range<f64>, f64) -> Range<f64> + 'static) {
        let (Some(clip), recording, cursor) =
            (self.region.get_untracked(), self.recording(), self.cursor_secs.get_untracked())
        else {
            return;
        };
        self.desk.ledger.edit(move |draft| {
            let Some(clip) = draft.study.clip(clip) else { return };
            let secs = change(recording.secs(clip.span.start)..recording.secs(clip.span.end), cursor);
            draft.move_clip(clip, recording.sample(secs.start)..recording.sample(secs.end));
        });
    }

    fn split(self) {
        let (region, at) = (self.region.get_untracked(), self.recording().sample(self.cursor_secs.get_untracked()));
        let split = move |draft: &mut Draft<'_>| {
            let clip = region.and_then(|region| draft.study.clip(region)).ok_or(Obstacle::NoClip)?;
            draft.split(clip, at).map(drop)
        };
        self.desk.ledger.act(Box::new(split), Box::new(drop));
    }

    fn merge(self) {
        let (regions, region) = (self.regions.get_untracked(), self.region.get_untracked());
        let pair =
            regions.array_windows().find(|[(id, _), _]| Some(*id) == region).map(|[kept, other]| [kept.0, other.0]);
        let merge = move |draft: &mut Draft<'_>| {
            let [kept, other] =
                pair.ok_or(Obstacle::NoLaterRegion)?.map(|id| draft.study.clip(id).filter(|it| it.is_present()));
            let (kept, other) = kept.zip(other).ok_or(Obstacle::Deleted)?;
            draft.merge(kept, other)
        };
        self.desk.ledger.act(Box::new(merge), Box::new(drop));
    }

    /// Adds a region for each gesture that has none yet.
    pub fn propose(self, pause_secs: f32) {
        let desk = self.desk;
        let Some(recording) = self
            .stored
            .get_untracked()
            .and_then(|hash| Some(desk.ledger.study.read_untracked().tape(hash)?.recording.clone()))
        else {
            return;
        };
        desk.assistant.busy.set(Some("Looking for gestures…".into()));
        desk.library.attempt("Nothing was cut", async move {
            let hash = recording.hash;
            let found = async {
                let request = Request::Propose { audio: Js(desk.ledger.audio(hash).await?), recording, pause_secs };
                Ok::<_, handwave_ui::Failure>(desk.assistant.call("Looking for gestures", request).await?)
            };
            let found = found.await;
            desk.assistant.busy.set(None);
            let Done::Proposed(spans) = found? else { unreachable!() };
            let found = spans.len();
            let regions = desk.ledger.draft(Vec::new(), |draft| draft.propose(hash, spans)).await?;
            regions.first().filter(|_| !self.region.is_disposed()).inspect(|&&first| self.go_to(first));
            let passed = match found - regions.len() {
                0 => String::new(),
                passed => format!(" Left out {passed} where a region is, or was deleted."),
            };
            desk.ledger.notices.news(format!("Proposed {}.{passed}", count(regions.len(), "region")));
            Ok(())
        });
    }
}
