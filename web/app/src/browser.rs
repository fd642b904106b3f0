//! Small things that the browser does for every page.

use gloo::{file::ObjectUrl, timers::callback::Timeout};
use handwave_wire::describe;
use js_sys::Uint8Array;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, HtmlAnchorElement, Response, UrlSearchParams};

pub async fn bytes_of(blob: &Blob) -> Result<Vec<u8>, String> {
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.map_err(describe)?).to_vec())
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
