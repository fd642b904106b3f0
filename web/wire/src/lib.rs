//! The messages between the page and its workers, and the typed channel that carries them.

mod channel;
pub mod gpu;
pub mod jobs;
pub mod live;

pub use channel::{Worker, now_ms, reply, serve};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;

/// A browser object that travels inside a message as itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Js<T: JsCast>(#[serde(with = "serde_wasm_bindgen::preserve")] pub T);

/// The text of an exception.
pub fn describe(error: impl Into<wasm_bindgen::JsValue>) -> String {
    let error = error.into();
    let message = js_sys::Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
    message.or_else(|| error.as_string()).unwrap_or_else(|| "the browser gave no reason".into())
}
