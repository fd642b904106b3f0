//! The labels to choose from, with their keys, and a box that finds one among many.

use handwave_study::{Choice, Class, Id, Label, Verdict};
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{classes::Examples, desk::Desk, keys::release};

const MOST_SHOWN: usize = 36;

#[component]
pub fn Palette() -> impl IntoView {
    let desk: Desk = expect_context();
    let (typed, chosen) = (RwSignal::new(String::new()), RwSignal::new(0usize));
    let found = Memo::new(move |_| {
        desk.ledger.study.read().classes.search(&typed.read()).into_iter().take(MOST_SHOWN).collect::<Vec<_>>()
    });
    let new = Memo::new(move |_| {
        Label::try_from(typed.get()).ok().filter(|name| found.read().iter().all(|(_, class)| class.name != *name))
    });
    let pick = move |place: usize| {
        match (found.get_untracked().get(place), new.get_untracked()) {
            (Some((id, _)), _) => desk.give(Verdict::Class(*id)),
            (None, Some(name)) => desk.choose(Choice::Named(name)),
            (None, None) => {}
        }
        typed.set(String::new());
        chosen.set(0);
        release();
    };
    let key = move |event: KeyboardEvent| {
        let last = (found.read_untracked().len() + usize::from(new.read_untracked().is_some())).saturating_sub(1);
        match &*event.key() {
            "Enter" if !event.is_composing() && !typed.read_untracked().trim().is_empty() => {
                pick(chosen.get_untracked())
            }
            "ArrowDown" => chosen.update(|chosen| *chosen = last.min(*chosen + 1)),
            "ArrowUp" => chosen.update(|chosen| *chosen = chosen.saturating_sub(1)),
            "Escape" => return typed.set(String::new()),
            _ => return,
        }
        event.prevent_default();
    };
    let is_chosen = move |place: usize| !typed.read().is_empty() && chosen.get() == place;
    let offered = Memo::new(move |_| desk.lens(|lens| lens.offered(lens.study.clip(desk.focus()?)?)));
    let is_deleted =
        move || desk.focus().is_some_and(|id| desk.ledger.study.read().clip(id).is_some_and(|it| it.is_deleted()));
    // The class that the pointer is on, or else the one that Enter would give.
    let pointed = RwSignal::new(None::<Id>);
    let explained = Memo::new(move |_| {
        let typed_for = found.read().get(chosen.get()).filter(|_| !typed.read().is_empty()).map(|(id, _)| *id);
        let id = pointed.get().or(typed_for).or(if let Some(Verdict::Class(id)) = offered.get() {
            Some(id)
        } else {
            None
        })?;
        Some((id, desk.ledger.study.read().classes.get(id)?.definition.clone()))
    });
    let class = move |(place, (id, class)): (usize, (Id, Class))| {
        view! {
            <button class:chosen=move || is_chosen(place) class:offered=move || offered.get() == Some(Verdict::Class(id)) on:click=move |_| pick(place)
                on:mouseenter=move |_| pointed.set(Some(id)) on:mouseleave=move |_| _ = pointed.try_set(None)>
                {class.key.map(|key| view! { <kbd aria-hidden="true">{key}</kbd> })}<span>{class.name.as_str().to_owned()}</span>
            </button>
        }
    };
    let add = move || {
        let (name, place) = (new.get()?, found.read().len());
        Some(
            view! { <button class:chosen=move || is_chosen(place) on:click=move |_| pick(place)><span>{format!("Add “{}”", name.as_str())}</span></button> },
        )
    };
    view! {
        <section class="card palette" aria-label="Labels">
            <div class="row finder">
                <input id="find-label" aria-label="Find or add a label" placeholder="Find or add a label  ( / )" maxlength="100" autocapitalize="off" autocomplete="off"
                    prop:value=typed on:keydown=key on:input=move |event| { typed.set(event_target_value(&event)); chosen.set(0); } />
                <button class="primary" title="Enter" disabled=move || offered.get().is_none() && desk.queue.read().selected_count() == 0 on:click=move |_| desk.accept()>"Accept"</button>
            </div>
            <div class="classes">{move || found.get().into_iter().enumerate().map(class).collect_view()}{add}</div>
            <div class="row acts">
                <button title="Shift+N" on:click=move |_| desk.give(Verdict::Nothing)>"Nothing here"</button>
                <button title="Shift+U" on:click=move |_| desk.give(Verdict::Unusable)>"Unusable"</button>
                <button title="Shift+R" on:click=move |_| desk.doubt()>"Needs review"</button>
                <button title="Backspace" on:click=move |_| desk.clear()>"Clear"</button>
                <Show when=is_deleted fallback=move || view! { <button title="Delete" on:click=move |_| desk.delete()>"Delete"</button> }>
                    <button title="Shift+B" on:click=move |_| desk.restore()>"Restore"</button>
                </Show>
            </div>
            {move || explained.get().map(|(class, definition)| view! { <div class="explained"><p class="quiet">{definition}</p><Examples class /></div> })}
        </section>
    }
}
