//! Small controls.

use gloo::timers::callback::Timeout;
use handwave_plots::axes::Tick;
use leptos::{html, prelude::*};
use web_sys::{File, HtmlInputElement};

use crate::browser::{files, unfit_for_phones};

/// The outline of a hand, as an SVG path 24 units wide.
pub const HAND: &str = "M7 13V5.5a1.4 1.4 0 0 1 2.8 0V11V3.6a1.4 1.4 0 0 1 2.8 0V11V4.6a1.4 1.4 0 0 1 2.8 0V11.5V7.4a1.4 1.4 0 0 1 2.8 0V15c0 4-2.4 7-6.2 7-3 0-4.4-1.5-5.8-3.8L3.4 13.6c-.9-1.6 1.1-2.8 2.2-1.4L7 14z";

/// Looks like a button, and opens the browser's file picker.
#[component]
pub fn FileButton(
    on_files: impl Fn(Vec<File>) + 'static,
    #[prop(optional)] multiple: bool,
    #[prop(optional)] folder: bool,
    #[prop(optional)] accept: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    let chosen = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let files = files(input.files());
        // So that the same file can be chosen again.
        input.set_value("");
        if !files.is_empty() {
            on_files(files);
        }
    };
    view! { <label class="button">{children()}<input type="file" multiple=multiple accept=accept prop:webkitdirectory=folder on:change=chosen /></label> }
}

/// The second click of a double click comes sooner than this, and a considered one later.
const THINKING_MS: u32 = 700;

/// Asks in a dialog before it does what cannot be undone. No double click, double tap or held key can answer that.
#[component]
pub fn DangerButton(
    text: &'static str,
    /// What will happen.
    #[prop(into)]
    warning: Signal<String>,
    sure: &'static str,
    on_sure: impl Fn() + 'static,
) -> impl IntoView {
    confirming(text, warning, sure, Box::new(on_sure))
}

fn confirming(text: &'static str, warning: Signal<String>, sure: &'static str, on_sure: Box<dyn Fn()>) -> AnyView {
    let (dialog, is_ready, timer) =
        (NodeRef::<html::Dialog>::new(), RwSignal::new(false), StoredValue::new_local(None));
    let ask = move |_| {
        is_ready.set(false);
        timer.set_value(Some(Timeout::new(THINKING_MS, move || _ = is_ready.try_set(true))));
        drop(dialog.get_untracked().map(|dialog| dialog.show_modal()));
    };
    let close = move || dialog.get_untracked().iter().for_each(|dialog| dialog.close());
    let confirm = move |_| {
        is_ready.set(false);
        close();
        on_sure();
    };
    view! {
        <button type="button" on:click=ask>{text}</button>
        <dialog node_ref=dialog class="confirm" role="alertdialog" aria-label=text>
            <p>{warning}</p>
            <div class="row fill">
                <button type="button" on:click=move |_| close()>"Cancel"</button>
                <button type="button" class="danger" disabled=move || !is_ready.get() on:click=confirm>{sure}</button>
            </div>
        </dialog>
    }
    .into_any()
}

#[component]
pub fn Switch(#[prop(into)] on: Signal<bool>, set: impl Fn(bool) + 'static, children: Children) -> impl IntoView {
    view! {
        <label class="switch">
            <input type="checkbox" role="switch" prop:checked=on on:change=move |event| set(event_target_checked(&event)) />
            {children()}
        </label>
    }
}

/// A drop-down list of values of any type, each with its title.
pub fn choice<T: Clone + PartialEq + Send + Sync + 'static>(
    name: &'static str,
    options: impl Fn() -> Vec<(T, String)> + Send + Sync + 'static,
    value: impl Fn() -> T + Send + Sync + 'static,
    set: impl Fn(T) + 'static,
) -> AnyView {
    let options = Memo::new(move |_| options());
    let titles = Memo::new(move |_| options.read().iter().map(|(_, title)| title.clone()).collect());
    let chosen = Memo::new(move |_| options.read().iter().position(|(option, _)| *option == value()));
    let pick = move |place: usize| {
        options.with_untracked(|options| options.get(place).cloned()).into_iter().for_each(|it| set(it.0))
    };
    list(name, titles, chosen, Box::new(pick))
}

fn list(
    name: &'static str,
    titles: Memo<Vec<String>>,
    chosen: Memo<Option<usize>>,
    pick: Box<dyn Fn(usize)>,
) -> AnyView {
    let option = move |(place, title): (usize, String)| view! { <option value=place prop:selected=move || chosen.get() == Some(place)>{title}</option> };
    view! {
        <select aria-label=name on:change=move |event| pick(event_target_value(&event).parse().unwrap_or_default())>
            {move || titles.get().into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// Covers the page while `open` is true. Esc closes it.
#[component]
pub fn Dialog(title: &'static str, open: RwSignal<bool>, children: ChildrenFn) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || match (dialog.get(), open.get()) {
        (Some(dialog), true) => drop(dialog.show_modal()),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    view! {
        <dialog node_ref=dialog aria-label=title on:close=move |_| _ = open.try_set(false)>
            <div class="row spread"><h2>{title}</h2><button on:click=move |_| open.set(false)>"Close"</button></div>
            {move || open.get().then(|| children())}
        </dialog>
    }
}

pub fn axis(side: &'static str, ticks: Vec<Tick>) -> impl IntoView {
    let tick =
        |tick: Tick| view! { <span style=format!("--at:{}%", (10_000.0 * tick.at).round() / 100.0)>{tick.text}</span> };
    view! { <div class=format!("axis {side}") aria-hidden="true">{ticks.into_iter().map(tick).collect_view()}</div> }
}

/// An address as a QR code and as text, with a warning if phones could not use it.
pub fn for_phones(name: &'static str, address: String) -> impl IntoView {
    let picture = qrcode::QrCode::new(&address).ok().map(|code| {
        let svg = js_sys::encode_uri_component(&code.render::<qrcode::render::svg::Color<'_>>().build());
        view! { <img class="qr" alt="The link as a QR code" src=format!("data:image/svg+xml,{svg}") /> }
    });
    let warning = unfit_for_phones(&address).map(|warning| view! { <p class="warning">{warning}</p> });
    view! { {picture} <CopyField name text=address /> {warning} }
}

/// A text to take away.
#[component]
pub fn CopyField(name: &'static str, text: String) -> impl IntoView {
    let (field, is_copied) = (NodeRef::<html::Input>::new(), RwSignal::new(false));
    let copy = move |_| {
        let Some(field) = field.get_untracked() else { return };
        field.select();
        // Only a secure address has a clipboard. Elsewhere the text is at least selected.
        if let Some(clipboard) = Some(window().navigator().clipboard()).filter(|clipboard| clipboard.is_object()) {
            let copying = wasm_bindgen_futures::JsFuture::from(clipboard.write_text(&field.value()));
            leptos::task::spawn_local(async move { _ = is_copied.try_set(copying.await.is_ok()) });
        }
    };
    view! {
        <div class="copy">
            <input node_ref=field aria-label=name readonly value=text />
            <button type="button" on:click=copy>{move || if is_copied.get() { "Copied" } else { "Copy" }}</button>
        </div>
    }
}
