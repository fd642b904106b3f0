//! The regions over the editor's pictures, and what mouse and fingers do there.

use std::ops::Range;

use handwave_study::Id;
use handwave_ui::canvas::every_frame;
use leptos::{
    ev::{MouseEvent, PointerEvent, WheelEvent},
    html,
    prelude::*,
};
use web_sys::Element;

use super::Editing;
use crate::studio::label::grid::Face;

/// More than this are too narrow to tell apart, and are drawn once they have been zoomed in on.
const MOST_DRAWN: usize = 400;
/// A press that moves less than this is a click.
const CLICK_PX: f64 = 4.0;

/// Where across an element the pointer is, from 0 to 1.
pub fn share_across(element: &Element, event: &MouseEvent) -> f64 {
    let area = element.get_bounding_client_rect();
    (f64::from(event.client_x()) - area.x()) / area.width()
}

#[derive(Clone, Debug, PartialEq)]
struct Drag {
    /// `None` while a new one is being drawn.
    region: Option<Id>,
    /// As it was when the drag began, and which of its ends follow the pointer.
    secs: Range<f64>,
    follows: [bool; 2],
    from_secs: f64,
    /// `None` until the pointer has moved.
    by_secs: Option<f64>,
}

impl Drag {
    fn secs(&self, total_secs: f64) -> Range<f64> {
        let by = self.by_secs.unwrap_or(0.0);
        let by = if self.follows == [true; 2] { by.max(-self.secs.start).min(total_secs - self.secs.end) } else { by };
        let [a, b] = [(self.secs.start, self.follows[0]), (self.secs.end, self.follows[1])]
            .map(|(secs, follows)| if follows { secs + by } else { secs });
        a.min(b).max(0.0)..a.max(b).min(total_secs)
    }
}

#[component]
pub fn Regions(editing: Editing) -> impl IntoView {
    let (desk, viewport, surface) = (editing.desk, editing.viewport, NodeRef::<html::Div>::new());
    let rate_hz = f64::from(editing.recording().sample_rate_hz);
    let secs_of = move |span: &Range<u64>| span.start as f64 / rate_hz..span.end as f64 / rate_hz;
    let (drag, pointers) = (RwSignal::new(None::<Drag>), StoredValue::new(Vec::<(i32, f64)>::new()));
    let share = move |event: &MouseEvent| surface.get_untracked().map_or(0.0, |surface| share_across(&surface, event));

    let press = move |event: PointerEvent| {
        if event.button() != 0 {
            return;
        }
        let target = event_target::<Element>(&event);
        drop(surface.get_untracked().map(|surface| surface.set_pointer_capture(event.pointer_id())));
        pointers.write_value().push((event.pointer_id(), share(&event)));
        let at = viewport.read_untracked().secs_at(share(&event));
        let pressed =
            target.closest("[data-clip]").ok().flatten().and_then(|it| it.get_attribute("data-clip")?.parse().ok());
        let region = editing
            .regions
            .read_untracked()
            .iter()
            .find(|(id, _)| Some(*id) == pressed)
            .map(|(id, span)| (*id, secs_of(span)));
        let follows = match &*target.class_name() {
            _ if region.is_none() => [false, true],
            "start" => [true, false],
            "end" => [false, true],
            _ => [true; 2],
        };
        // A region over the whole recording cannot move, so a drag on it draws.
        let is_stuck = follows == [true; 2]
            && region.as_ref().is_some_and(|(_, secs)| *secs == (0.0..viewport.read_untracked().total_secs));
        editing.region.set(region.as_ref().map(|(id, _)| *id));
        let (region, secs, follows) =
            region.filter(|_| !is_stuck).map_or((None, at..at, [false, true]), |(id, secs)| (Some(id), secs, follows));
        drag.set((pointers.read_value().len() == 1).then_some(Drag {
            region,
            secs,
            follows,
            from_secs: at,
            by_secs: None,
        }));
    };
    let slide = move |event: PointerEvent| {
        let (before, now) = (pointers.get_value(), share(&event));
        let Some(place) = before.iter().position(|(id, _)| *id == event.pointer_id()) else { return };
        pointers.write_value()[place].1 = now;
        if let [_, _] = before[..] {
            // Two fingers: the one that stood still holds its time, and the other takes its own along.
            let still = before[1 - place].1;
            return viewport
                .update(|view| view.zoom(((before[place].1 - still) / (now - still)).abs().clamp(0.5, 2.0), still));
        }
        let (view, width) = (viewport.get_untracked(), surface.get_untracked().map_or(1, |it| it.client_width()));
        drag.write().iter_mut().for_each(|drag| {
            let by = view.secs_at(now) - drag.from_secs;
            drag.by_secs =
                (drag.by_secs.is_some() || by.abs() / view.length() * f64::from(width) > CLICK_PX).then_some(by);
        });
    };
    let lift = move |event: PointerEvent, counts: bool| {
        let was_down = pointers.write_value().extract_if(.., |(id, _)| *id == event.pointer_id()).count() > 0;
        let Some(done) = drag.get_untracked().filter(|_| was_down) else { return };
        let secs = done.secs(viewport.read_untracked().total_secs);
        match (done.by_secs, done.region) {
            _ if !counts => {}
            (None, _) => editing.cursor_secs.set(done.from_secs),
            (Some(_), None) => editing.add(secs),
            (Some(_), Some(_)) => editing.reshape(move |_, _| secs),
        }
        // It stays where it was dropped until the study has it there.
        leptos::task::spawn_local(async move {
            drop(desk.ledger.refresh().await);
            drag.try_update(|drag| drag.take_if(|drag| *drag == done));
        });
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        let [across, down] =
            [event.delta_x(), event.delta_y()].map(|delta| if event.delta_mode() == 0 { delta } else { 30.0 * delta });
        viewport.update(|view| match event.ctrl_key() || event.meta_key() {
            true => view.zoom((down.clamp(-50.0, 50.0) / 150.0).exp(), share(&event)),
            false => view.pan((across + down) / 1000.0 * view.length()),
        });
    };

    let placed = move |secs: Range<f64>| {
        let [left, right] =
            viewport.with(|view| [secs.start, secs.end].map(|secs| 100.0 * view.share_of(secs).clamp(-0.02, 1.02)));
        format!("left:{left}%;width:{}%", right - left)
    };
    let dragged = move |region: Option<Id>| {
        drag.get()
            .filter(|it| it.region == region && it.by_secs.is_some())
            .map(|it| it.secs(viewport.read().total_secs))
    };
    let in_view = Memo::new(move |_| {
        let view = viewport.get();
        let mut shown = editing.regions.get();
        shown.retain(|(_, span)| secs_of(span).end >= view.secs.start && secs_of(span).start <= view.secs.end);
        shown
    });
    let region = move |(id, span): (Id, Range<u64>)| {
        let face = Memo::new(move |_| desk.lens(|lens| Face::of(lens, id)));
        view! {
            <div class="region" class:chosen=move || editing.region.get() == Some(id) data-clip=id.to_string() style=move || placed(dragged(Some(id)).unwrap_or(secs_of(&span)))>
                <span class=move || format!("tag {}", face.read().look)>{move || face.read().text.clone()}</span>
                <div class="start" /><div class="end" />
            </div>
        }
    };
    let heard = RwSignal::new(None);
    every_frame(move || {
        let now =
            desk.player.is_playing.get_untracked().then(|| editing.played_secs.get_untracked() + desk.player.secs());
        heard.maybe_update(|heard| std::mem::replace(heard, now) != now);
    });
    view! {
        <div class="surface" id="clips" node_ref=surface tabindex="0" role="application" aria-label="Regions; press ? for the keys"
            on:pointerdown=press on:pointermove=slide on:pointerup=move |event| lift(event, true) on:pointercancel=move |event| lift(event, false) on:wheel=wheel>
            <For each=move || in_view.with(|all| if all.len() > MOST_DRAWN { Vec::new() } else { all.clone() }) key=Clone::clone children=region />
            {move || in_view.with(|all| (all.len() > MOST_DRAWN).then(|| view! { <span class="missing">{format!("Zoom in to see these {} regions", all.len())}</span> }))}
            {move || dragged(None).map(|secs| view! { <div class="region chosen" style=placed(secs) /> })}
            <div class="cursor" style=move || placed(editing.cursor_secs.get()..editing.cursor_secs.get()) />
            <div class="cursor heard" style=move || heard.get().map_or("display:none".into(), |secs| placed(secs..secs)) />
        </div>
    }
}
