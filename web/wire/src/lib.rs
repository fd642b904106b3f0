//! The messages between the page and its workers, and the typed channel that carries them.

mod channel;
pub mod gpu;
pub mod jobs;
pub mod live;

pub use channel::{Worker, now_ms, own_name, reply, serve};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::JsCast;

/// A browser object that travels inside a message as itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Js<T: JsCast>(#[serde(with = "serde_wasm_bindgen::preserve")] pub T);

/// Bulky data that travels as bytes, which is many times quicker than as objects.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Packed<T>(#[serde(with = "serde_bytes")] Vec<u8>, std::marker::PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn new(value: &T) -> Self {
        Self(postcard::to_stdvec(value).expect("messages are plain data"), std::marker::PhantomData)
    }

    pub fn unpack(&self) -> T {
        postcard::from_bytes(&self.0).expect("both ends are built together")
    }
}

/// The text of an exception.
pub fn describe(error: impl Into<wasm_bindgen::JsValue>) -> String {
    let error = error.into();
    let message = js_sys::Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
    message.or_else(|| error.as_string()).unwrap_or_else(|| "the browser gave no reason".into())
}
