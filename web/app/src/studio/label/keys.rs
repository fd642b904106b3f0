//! The keyboard. Digits and small letters belong to the labels, so commands use other keys.

use handwave_study::{Verdict, queue::Queue};
use handwave_ui::widgets::Dialog;
use leptos::{ev, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement, KeyboardEvent};

use super::{
    desk::{Desk, Tab},
    editor,
};

/// A key as the list shows it, what it does in words, and what it does.
pub type Binding<State> = (&'static str, &'static str, fn(State));

const ANYWHERE: [Binding<Desk>; 2] =
    [("Ctrl+Z", "Undo", |desk| desk.revert(false)), ("Ctrl+Shift+Z", "Redo", |desk| desk.revert(true))];

const LABELLING: [Binding<Desk>; 9] = [
    ("Enter", "Accept the suggestion", Desk::accept),
    ("/", "Find or add a label", |_| focus("find-label")),
    ("Shift+N", "Nothing here", |desk| desk.give(Verdict::Nothing)),
    ("Shift+U", "Unusable", |desk| desk.give(Verdict::Unusable)),
    ("Shift+R", "Needs review", Desk::doubt),
    ("Backspace", "Take your label off", Desk::clear),
    ("Delete", "Delete the clip", Desk::delete),
    ("Shift+B", "Bring a deleted clip back", Desk::restore),
    ("Space", "Play or stop", Desk::play_or_stop),
];

const QUEUE: [Binding<Desk>; 7] = [
    ("Shift+C", "Write a note", |_| focus("note")),
    ("Shift+E", "Open the editor", Desk::edit_current),
    ("Shift+L", "Show similar clips", Desk::similar),
    ("Shift+S", "Sort and filter again", Desk::sort_again),
    ("Shift+X", "Select this clip too", |desk| desk.steer(|queue| queue.toggle(queue.cursor()))),
    ("Ctrl+A", "Select all", |desk| desk.steer(|queue| queue.select(|_| true))),
    ("Escape", "Select none", |desk| desk.steer(|queue| queue.select(|_| false))),
];

/// The keys that belong to a list or a slider while it has the focus.
const STEERING: [&str; 10] = ["Arrow", "Page", "Home", "End", "Enter", "Space", "Tab", "Alt", "F4", "Shift+Shift"];

pub fn focus(id: &str) {
    drop(document().get_element_by_id(id).map(|element| element.unchecked_into::<HtmlElement>().focus()));
}

/// Gives the keys back to the grid or the editor, without scrolling there.
pub fn release() {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    drop(
        document()
            .get_element_by_id("clips")
            .map(|clips| clips.unchecked_into::<HtmlElement>().focus_with_options(&options)),
    );
}

/// As the bindings spell it. Shift is only named with letters and named keys, since a sign may need it.
fn name(event: &KeyboardEvent) -> String {
    let key = if event.key() == " " { "Space".into() } else { event.key() };
    let is_letter = key.len() == 1 && key.starts_with(|letter: char| letter.is_ascii_alphabetic());
    let (control, shift) = (event.ctrl_key() || event.meta_key(), event.shift_key() && (is_letter || key.len() > 1));
    let key = if !is_letter {
        key
    } else if control || shift {
        key.to_uppercase()
    } else {
        key.to_lowercase()
    };
    // AltGr, which some layouts need for brackets, shows as Ctrl and Alt together.
    let modifiers = [
        (control && !event.alt_key(), "Ctrl+"),
        (event.alt_key() && (is_letter || key.len() > 1), "Alt+"),
        (shift, "Shift+"),
    ];
    modifiers
        .iter()
        .filter(|(is_down, _)| *is_down)
        .map(|(_, name)| *name)
        .chain([&*key])
        .collect::<String>()
        .replace("Ctrl+Y", "Ctrl+Shift+Z")
}

pub fn run<State>(bindings: &[Binding<State>], key: &str, state: State) -> bool {
    bindings.iter().find(|(own, ..)| *own == key).map(|(.., act)| act(state)).is_some()
}

fn steer(desk: Desk, key: &str) -> bool {
    let (row, plain) = (desk.columns.get_untracked() as isize, key.trim_start_matches("Shift+"));
    let by = match plain {
        "ArrowRight" => 1,
        "ArrowLeft" => -1,
        "ArrowDown" => row,
        "ArrowUp" => -row,
        "PageDown" => 4 * row,
        "PageUp" => -4 * row,
        "End" => isize::MAX,
        "Home" => isize::MIN,
        _ => return false,
    };
    let go = if plain == key { Queue::go_to } else { Queue::select_to };
    desk.steer(|queue| go(queue, queue.cursor().saturating_add_signed(by)));
    true
}

fn label(desk: Desk, key: &str) -> bool {
    let class = desk
        .ledger
        .study
        .read_untracked()
        .classes
        .offered()
        .into_iter()
        .find(|(_, class)| class.key.is_some() && class.key == key.parse().ok());
    class.map(|(id, _)| desk.give(Verdict::Class(id))).is_some() || run(&LABELLING, key, desk)
}

/// For as long as the calling component is shown.
pub fn listen(desk: Desk, helping: RwSignal<bool>) {
    // Whether a list or a slider is being worked by keyboard.
    let is_steering = StoredValue::new(false);
    let listener = window_event_listener(ev::keydown, move |event| {
        let (key, target) = (name(&event), event.target().and_then(|target| target.dyn_into::<Element>().ok()));
        let within = |selector: &str| {
            target.as_ref().is_some_and(|target| target.closest(selector).is_ok_and(|found| found.is_some()))
        };
        if within("dialog") {
            return;
        } else if within("select, input[type=range]") {
            is_steering.set_value(STEERING.iter().any(|steering| key.contains(steering)));
            if is_steering.get_value() {
                return;
            }
            // Any other key is meant for the clips, and would otherwise pick an option by its first letter.
            if event.key().chars().count() == 1 && !event.ctrl_key() && !event.meta_key() {
                event.prevent_default();
            }
            release();
        } else if within("textarea, input:not([type=checkbox], [type=file])") {
            return if key == "Escape" {
                release()
            };
        } else if within("button, a, summary, input") && ["Enter", "Space"].contains(&&*key) {
            return;
        }
        let is_handled = match desk.editing.get_untracked() {
            _ if key == "?" => helping.try_set(true).is_none(),
            _ if run(&ANYWHERE, &key, desk) => true,
            Some(editing) => run(&editor::KEYS, &key, editing) || label(desk, &key),
            None => {
                matches!(desk.tab.get_untracked(), Tab::Queue | Tab::Review)
                    && (label(desk, &key) || steer(desk, &key) || run(&QUEUE, &key, desk))
            }
        };
        if is_handled {
            event.prevent_default();
        }
    });
    // After a click the keys label again, and Enter does not press that button once more.
    let clicks = window_event_listener(ev::click, |event| {
        let button = event.target().and_then(|target| {
            target.dyn_into::<Element>().ok()?.closest("button:not(dialog *, .danger, form *)").ok()?
        });
        if event.detail() > 0 && button.is_some() {
            release();
        }
    });
    let presses = window_event_listener(ev::pointerdown, move |_| is_steering.set_value(false));
    let choices = window_event_listener(ev::change, move |event| {
        if !is_steering.get_value() && event_target::<Element>(&event).matches("select:not(dialog *)") == Ok(true) {
            release();
        }
    });
    on_cleanup(move || [listener, clicks, presses, choices].into_iter().for_each(WindowListenerHandle::remove));
}

fn words<State>(bindings: &[Binding<State>]) -> Vec<(&'static str, &'static str)> {
    bindings.iter().map(|(key, what, _)| (*key, *what)).collect()
}

#[component]
pub fn Help(open: RwSignal<bool>) -> impl IntoView {
    let list = |title: &'static str, keys: Vec<(&'static str, &'static str)>| {
        let row = |(key, what): (&'static str, &'static str)| view! { <dt><kbd>{key.replace("Arrow", "")}</kbd></dt><dd>{what}</dd> };
        view! { <section><h3>{title}</h3><dl class="keys">{keys.into_iter().map(row).collect_view()}</dl></section> }
    };
    view! {
        <Dialog title="Keys" open>
            <div class="columns">
                <div class="stack">
                    {list("Labelling", [vec![("0–9, a–z", "Give that label, and go on")], words(&LABELLING), words(&ANYWHERE)].concat())}
                    {list("In the queue", [vec![("← → ↑ ↓", "Move; with Shift, select")], words(&QUEUE)].concat())}
                </div>
                {list("In the editor", words(&editor::KEYS))}
            </div>
        </Dialog>
    }
}
