//! Small things that the browser does for every page.

use gloo::{file::ObjectUrl, timers::callback::Timeout};
use handwave_wire::describe;
use js_sys::Uint8Array;
use leptos::{ev, prelude::*};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DataTransfer, File, FileList, HtmlAnchorElement, Response, UrlSearchParams};

pub async fn bytes_of(blob: &Blob) -> Result<Vec<u8>, String> {
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.map_err(describe)?).to_vec())
}

pub fn blob_of(bytes: &[u8]) -> Blob {
    Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&Uint8Array::from(bytes))).expect("bytes make a blob")
}

/// One of the site's own files.
pub async fn fetch(path: &str) -> Result<Blob, String> {
    let response: Response = JsFuture::from(window().fetch_with_str(path)).await.map_err(describe)?.unchecked_into();
    if !response.ok() {
        return Err(format!("the server answered {}", response.status()));
    }
    Ok(JsFuture::from(response.blob().map_err(describe)?).await.map_err(describe)?.unchecked_into())
}

pub fn download(name: &str, blob: Blob) {
    let link: HtmlAnchorElement = document().create_element("a").expect("it is a valid name").unchecked_into();
    let url = ObjectUrl::from(blob);
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Timeout::new(60_000, move || drop(url)).forget();
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.map_or(Vec::new(), |list| (0..list.length()).filter_map(|index| list.get(index)).collect())
}

/// A parameter of the page's address.
pub fn parameter(name: &str) -> Option<String> {
    UrlSearchParams::new_with_str(&location().search().ok()?).ok()?.get(name)
}

/// As in 1:07.
pub fn clock(secs: f64) -> String {
    format!("{}:{:02}", secs as u64 / 60, secs as u64 % 60)
}

/// As in "1 clip" and "3 clips".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn percent(share: f32) -> String {
    format!("{}%", (100.0 * share).round() as i32)
}

/// Hands on what is dropped on the window while `is_wanted`. The result says whether something is being dragged over it.
pub fn on_drop(is_wanted: impl Fn() -> bool + Copy + 'static, take: impl Fn(DataTransfer) + 'static) -> RwSignal<bool> {
    let dragging = RwSignal::new(false);
    let accept = move |event: ev::DragEvent| {
        event.prevent_default();
        dragging.set(is_wanted());
    };
    // Both, or a file that is let go just as it comes over another element is refused.
    window_event_listener(ev::dragenter, accept);
    window_event_listener(ev::dragover, accept);
    window_event_listener(ev::dragleave, move |_| dragging.set(false));
    window_event_listener(ev::drop, move |event| {
        event.prevent_default();
        dragging.set(false);
        event.data_transfer().filter(|_| is_wanted()).into_iter().for_each(&take);
    });
    dragging
}

/// By this device's clock, as 2030-12-31.
pub fn today() -> String {
    let now = js_sys::Date::new_0();
    format!("{}-{:02}-{:02}", now.get_full_year(), now.get_month() + 1, now.get_date())
}

/// The address of one of the site's pages.
pub fn address_of(page: &str) -> String {
    web_sys::Url::new_with_base(page, &location().href().unwrap_or_default()).map_or(page.into(), |url| url.href())
}

/// Listens to the window for as long as the calling component is shown.
pub fn on_window<E: ev::EventDescriptor + 'static>(event: E, listen: impl Fn(E::EventType) + 'static)
where
    E::EventType: JsCast,
{
    let listener = window_event_listener(event, listen);
    on_cleanup(move || listener.remove());
}

/// Whether a key belongs to the field or the dialog that has the focus.
pub fn is_for_field(key: &ev::KeyboardEvent) -> bool {
    let target = key.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
    target.and_then(|target| target.closest("input:not([type=file]), select, textarea, dialog").ok()?).is_some()
}

/// Why phones could not use this address, if they could not.
pub fn unfit_for_phones(address: &str) -> Option<&'static str> {
    match () {
        () if ["//localhost", "//127.", "//[::1]"].iter().any(|host| address.contains(host)) => {
            Some("Only this computer can open this address. For phones, start the server with --lan or --public-url.")
        }
        () if address.starts_with("http:") => Some(
            "Browsers give no microphone to an address without HTTPS. Start the server with --lan or a certificate.",
        ),
        () => None,
    }
}

/// Chromium only frees a stored file once every handle to it has been collected, even those of a page that has been
/// reloaded. Asking for much memory, which is never touched, is the one way for a page to bring that about.
pub(crate) fn invite_garbage_collection() {
    (0..4).for_each(|_| drop(js_sys::ArrayBuffer::new(64 << 20)));
}
