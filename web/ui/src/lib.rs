//! What the application, the participant's page and `handwave.js` share.

pub mod browser;
pub mod canvas;
mod jobs;
mod ledger;
mod library;
mod links;
pub mod memory;
mod notices;
mod pad;
mod player;
mod prompt;
mod shelf;
mod snippet;
mod syncing;
mod trainer;
pub mod trouble;
pub mod widgets;
mod work;

pub use jobs::Jobs;
pub use ledger::{Failure, Ledger, local_annotator, set_local_annotator};
pub use library::Library;
pub use links::{LinkState, LinkWatch};
pub use notices::{NoticeBoard, Notices};
pub use pad::WritingPad;
pub use player::Player;
pub use prompt::{Prompt, replay};
pub use shelf::{Kept, SHIPPED, Shelf};
pub use snippet::Snippet;
pub use syncing::{Contact, SaveState};
pub use trainer::Trainer;
pub use work::{ReportView, WorkProgress};

/// Shows a page in the body.
pub fn mount<View: leptos::IntoView + 'static>(page: fn() -> View) {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(page);
}
