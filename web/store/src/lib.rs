//! A study's recordings and event log in IndexedDB, and their sync with a server.
//!
//! A study that lives in this browser writes straight to its log. A shared one writes to an outbox, and its log holds
//! only what the server has numbered.

mod database;
mod erasing;
mod remote;
mod shelves;
mod sync;

pub use database::{Cursor, News, Store, StoreError, Writing};
pub use erasing::stored_seats;
use handwave_study::Id;
pub use remote::{Remote, Request};
pub use sync::Outcome;

pub fn new_id() -> Id {
    let mut id = Id::default();
    let crypto = gloo::utils::window().crypto().expect("every browser has crypto");
    crypto.get_random_values_with_u8_array(&mut id.0).expect("twelve bytes are not too many");
    id
}

/// Asks the browser not to evict what is stored. It may refuse.
pub fn ask_to_persist() {
    let storage = Some(gloo::utils::window().navigator().storage()).filter(|storage| storage.is_object());
    drop(storage.map(|storage| storage.persist()));
}
