//! The queue as a grid of thumbnails. Only the rows in view exist.

use handwave_study::{
    Id,
    queue::{Caption, Lens, Look},
};
use handwave_ui::canvas::every_frame;
use leptos::{ev::MouseEvent, html, prelude::*};

use super::{desk::Desk, keys::release};
use crate::studio::pictures::{Thumbnail, want_of};

const ROW_PX: i32 = 122;
const NARROWEST_PX: i32 = 160;
/// So many clips past the cursor are fetched and drawn before they are needed.
const AHEAD: usize = 72;

#[component]
pub fn Grid() -> impl IntoView {
    let desk: Desk = expect_context();
    let (window, rows) = (NodeRef::<html::Div>::new(), RwSignal::new(0..0));
    every_frame(move || {
        let Some(window) = window.get_untracked() else { return };
        let (columns, top) = ((window.client_width() / NARROWEST_PX).max(2) as usize, window.scroll_top());
        let seen = (top / ROW_PX - 1).max(0) as usize..((top + window.client_height()) / ROW_PX + 2) as usize;
        desk.columns.maybe_update(|old| std::mem::replace(old, columns) != columns);
        rows.maybe_update(|old| std::mem::replace(old, seen.clone()) != seen);
    });
    let (cursor, length) =
        (Memo::new(move |_| desk.queue.read().cursor()), Memo::new(move |_| desk.queue.read().order().len()));
    // Scrolls no further than it must. It waits for the frame, by when the grid has its height.
    Effect::new(move || {
        let top = (cursor.get() / desk.columns.get()) as i32 * ROW_PX;
        desk.current.track();
        request_animation_frame(move || {
            if let Some(window) = window.try_get_untracked().flatten() {
                window.set_scroll_top(window.scroll_top().max(top + ROW_PX - window.client_height()).min(top));
            }
        });
    });
    Effect::new(move || {
        let (queue, study) = (desk.queue.read(), desk.ledger.study.read_untracked());
        let ahead = queue.order().iter().skip(queue.cursor()).take(AHEAD).filter_map(|&clip| study.clip(clip));
        desk.pictures.look_ahead(ahead.map(|clip| want_of(&study, clip)).collect());
    });
    Effect::new(release);
    let shown = Memo::new(move |_| {
        let (rows, columns) = (rows.get(), desk.columns.get());
        desk.queue
            .read()
            .order()
            .iter()
            .copied()
            .enumerate()
            .skip(rows.start * columns)
            .take(rows.len() * columns)
            .collect::<Vec<_>>()
    });
    let active = move || {
        desk.current.get().filter(|&clip| shown.read().iter().any(|it| it.1 == clip)).map(|clip| format!("clip-{clip}"))
    };
    view! {
        <div class="grid" id="clips" node_ref=window tabindex="0" role="listbox" aria-label="Clips" aria-multiselectable="true" aria-activedescendant=active>
            <div role="presentation" style=move || format!("--columns:{};height:{}px", desk.columns.get(), length.get().div_ceil(desk.columns.get()) * ROW_PX as usize)>
                <For each=move || shown.get() key=|it| *it children=move |(place, clip)| view! { <Cell place clip length /> } />
            </div>
        </div>
        <Show when=move || length.get() == 0><p class="nothing quiet">"No clip passes these filters. Recordings without clips are under Recordings."</p></Show>
    }
}

/// What a cell says of its clip.
#[derive(Clone, Default, PartialEq)]
pub struct Face {
    pub text: String,
    /// A class of the style sheet.
    pub look: &'static str,
    flags: String,
}

impl Face {
    pub fn of(lens: Lens<'_>, clip: Id) -> Self {
        let Some(clip) = lens.study.clip(clip).filter(|clip| clip.is_present()) else {
            return Self { text: "deleted".into(), look: "deleted", ..Self::default() };
        };
        let Caption { text, look } = lens.caption(clip);
        let look = match look {
            Look::Open => "open",
            Look::Hinted => "hinted",
            Look::Labelled => "labelled",
            Look::Aside => "aside",
            Look::Doubted => "doubted",
            Look::Accepted => "accepted",
            Look::Deleted => "deleted",
        };
        let has_note = clip
            .remarks
            .iter()
            .any(|it| !it.note.is_empty() && lens.study.shows_remarks_of(lens.viewer, clip.id, it.author));
        let flags: Vec<&str> =
            lens.flags(clip).into_iter().map(|flag| flag.name()).chain(has_note.then_some("note")).collect();
        Self { text, look, flags: flags.join(" · ") }
    }
}

#[component]
fn Cell(place: usize, clip: Id, length: Memo<usize>) -> impl IntoView {
    let desk: Desk = expect_context();
    let face = Memo::new(move |_| desk.lens(|lens| Face::of(lens, clip)));
    let is_selected = Memo::new(move |_| desk.queue.read().is_selected(clip));
    let click = move |event: MouseEvent| {
        let on_box = event_target::<web_sys::Element>(&event).class_list().contains("box");
        desk.steer(|queue| match () {
            () if event.shift_key() => queue.select_to(place),
            () if event.ctrl_key() || event.meta_key() || on_box => queue.toggle(place),
            () => {
                queue.select(|_| false);
                queue.go_to(place);
            }
        });
    };
    let position = move || {
        format!("--column:{};top:{}px", place % desk.columns.get(), place / desk.columns.get() * ROW_PX as usize)
    };
    view! {
        <div class="cell" class:current=move || desk.current.get() == Some(clip) id=format!("clip-{clip}") style=position
            role="option" aria-selected=move || is_selected.get().to_string() aria-posinset=place + 1 aria-setsize=length
            on:click=click on:dblclick=move |_| desk.edit_current()>
            <div class="picture">
                <Thumbnail clip=Some(clip) />
                <span class="box" />
                {move || Some(face.read().flags.clone()).filter(|flags| !flags.is_empty()).map(|flags| view! { <span class="flags">{flags}</span> })}
            </div>
            <span class=move || format!("tag {}", face.read().look)>{move || face.read().text.clone()}</span>
        </div>
    }
}
