//! The editor's pictures, drawn from tiles, and the overview strip.

use std::{collections::HashMap, rc::Rc};

use handwave_plots::{
    axes::{Tick, mel_ticks, shift_ticks},
    tiles::{Place, Tile, View},
};
use handwave_ui::{
    canvas::{every_frame, show},
    widgets::axis,
};
use leptos::{ev::PointerEvent, html, prelude::*};

use super::{
    Editing,
    regions::{Regions, share_across},
};
use crate::studio::label::keys::release;

const WIDEST_PX: i32 = 1600;
const WAVE_PX: usize = 65;
/// So few coarse tiles are asked for at a time, that a fine one never waits long behind them.
const COARSE_AT_ONCE: usize = 2;

/// What is kept from frame to frame.
struct Painter {
    editing: Editing,
    /// Those of the whole recording, as they come.
    coarse: HashMap<Place, Rc<Tile>>,
    overview: Option<(usize, View)>,
    failure: RwSignal<Option<String>>,
}

impl Painter {
    /// Asks for what is missing, and returns the view of what is there, and whether the overview has changed.
    fn paint(&mut self, width: usize) -> (View, bool) {
        let (pictures, source, viewport) =
            (self.editing.desk.pictures, self.editing.source.get_value(), self.editing.viewport.get_untracked());
        let (hash, carrier_hz, mut missing) = (source.recording.hash, source.recording.carrier_hz, Vec::new());
        let mut get = |place: Place| match pictures.get(hash, place) {
            Some(tile) => tile.map_err(|cause| self.failure.set(Some(cause))).ok(),
            None => {
                missing.push((source.clone(), place));
                None
            }
        };
        let mut view = View::new(viewport.secs.clone(), width);
        viewport.fine_tiles(carrier_hz, width).into_iter().filter_map(&mut get).for_each(|tile| view.draw(&tile));

        let next: Vec<Place> = viewport
            .coarse_tiles(carrier_hz)
            .filter(|place| !self.coarse.contains_key(place))
            .take(COARSE_AT_ONCE)
            .collect();
        let mut new: Vec<Rc<Tile>> = next.into_iter().filter_map(&mut get).collect();
        self.coarse.extend(new.iter().map(|tile| (tile.place, tile.clone())));
        self.coarse.values().for_each(|tile| view.draw(tile));
        if !new.is_empty() {
            // So that the next ones are asked for.
            pictures.arrived.update(|arrived| *arrived += 1);
        }
        pictures.look_ahead(missing);
        if self.overview.as_ref().is_none_or(|(old, _)| *old != width) {
            (self.overview, new) =
                (Some((width, View::new(0.0..viewport.total_secs, width))), self.coarse.values().cloned().collect());
        }
        new.iter().for_each(|tile| self.overview.iter_mut().for_each(|(_, overview)| overview.draw(tile)));
        (view, !new.is_empty())
    }
}

#[component]
pub fn Lanes(editing: Editing) -> impl IntoView {
    let ([magnitude, phase, wave, strip], failure) =
        ([(); 4].map(|()| NodeRef::<html::Canvas>::new()), RwSignal::new(None));
    let (is_sonar, pictures, width) =
        (editing.recording().carrier_hz.is_some(), editing.desk.pictures, RwSignal::new(0));
    let (mut painter, mut painted) = (Painter { editing, coarse: HashMap::new(), overview: None, failure }, None);
    every_frame(move || {
        let Some(canvas) = magnitude.get_untracked() else { return };
        let (pixels, contrast) =
            (canvas.client_width().clamp(1, WIDEST_PX) as usize, editing.contrast.get_untracked() as f32);
        let now = Some((
            editing.viewport.get_untracked(),
            pixels,
            contrast,
            pictures.arrived.get_untracked(),
            pictures.dropped.get_untracked(),
        ));
        if painted == now {
            return;
        }
        painted = now;
        width.maybe_update(|width| std::mem::replace(width, pixels) != pixels);
        let (view, has_grown) = painter.paint(pixels);
        show(&canvas, &view.magnitude(contrast));
        phase.get_untracked().and_then(|canvas| show(&canvas, &view.phase(contrast)));
        wave.get_untracked().and_then(|canvas| show(&canvas, &view.waveform(WAVE_PX, contrast)));
        if let (true, Some(canvas), Some((_, overview))) = (has_grown, strip.get_untracked(), &painter.overview) {
            show(&canvas, &overview.magnitude(1.0));
        }
    });
    on_cleanup(move || pictures.look_ahead(Vec::new()));
    Effect::new(release);

    // The top of the band that is shown, as a share of the picture, and how many times it is magnified.
    let band = Memo::new(move |_| {
        ((1.0 - editing.raised.get()) / 2.0 * (1.0 - 1.0 / editing.magnified.get()), editing.magnified.get())
    });
    let ticks = move || {
        let (top, zoom) = band.get();
        let ticks = (if is_sonar { shift_ticks(zoom as i32) } else { mel_ticks() }).into_iter();
        let ticks = ticks.map(|tick| Tick { at: (tick.at - top as f32) * zoom as f32, ..tick });
        axis("left", ticks.filter(|tick| (0.03..0.97).contains(&tick.at)).collect())
    };
    let lane = move |class: &'static str, title: &'static str, canvas: NodeRef<html::Canvas>| {
        let style = move || format!("height:{}%;top:{}%", 100.0 * band.get().1, -100.0 * band.get().0 * band.get().1);
        view! {
            <figure class=class>
                {ticks}
                <div class="picture"><canvas node_ref=canvas style=style role="img" aria-label=format!("{title} spectrogram") /><figcaption>{title}</figcaption></div>
            </figure>
        }
    };
    let go = move |event: PointerEvent| {
        if event.buttons() == 1 {
            drop(event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id()));
            let share = strip.get_untracked().map_or(0.0, |strip| share_across(&strip, &event));
            editing.viewport.update(|view| view.pan(share * view.total_secs - view.secs_at(0.5)));
        }
    };
    let window = move || {
        editing.viewport.with(|it| {
            format!("left:{}%;width:{}%", 100.0 * it.secs.start / it.total_secs, 100.0 * it.length() / it.total_secs)
        })
    };
    view! {
        <div class="stage lanes">
            <div class="lanes-over">
                <figure class="wave">
                    <div class="picture"><canvas node_ref=wave role="img" aria-label="Waveform" /><figcaption>{if is_sonar { "Echo" } else { "Waveform" }}</figcaption></div>
                </figure>
                {lane("main", if is_sonar { "Magnitude" } else { "Mel" }, magnitude)}
                {is_sonar.then(|| lane("phase", "Phase", phase))}
                <Regions editing />
                {move || failure.get().map(|cause: String| view! { <p class="missing" role="alert">{format!("Some of the picture is missing: {cause}.")}</p> })}
            </div>
            {move || axis("time", editing.viewport.read().ticks(width.get() / 90))}
            <figure class="overview">
                <div class="picture" on:pointerdown=go on:pointermove=go>
                    <canvas node_ref=strip role="img" aria-label="The whole recording" />
                    <div class="window" style=window />
                </div>
            </figure>
        </div>
    }
}
