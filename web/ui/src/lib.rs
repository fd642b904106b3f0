//! What the pages share. Each of their binaries keeps only the parts that it uses.

pub mod browser;
pub mod canvas;
mod jobs;
mod ledger;
mod library;
mod notices;
mod pad;
mod page;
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
pub use notices::{NoticeBoard, Notices};
pub use pad::WritingPad;
pub use page::Page;
pub use player::Player;
pub use prompt::{Prompt, replay};
pub use shelf::{Kept, SHIPPED, Shelf};
pub use snippet::Snippet;
pub use syncing::{Contact, SaveState};
pub use trainer::Trainer;
pub use work::{ReportView, WorkProgress};

/// Shows a page in the body, or in the element with this id.
pub fn mount<View: leptos::IntoView + 'static>(within: Option<&str>, page: fn() -> View) {
    use wasm_bindgen::JsCast;
    console_error_panic_hook::set_once();
    let parent = within.and_then(|id| gloo::utils::document().get_element_by_id(id));
    leptos::mount::mount_to(parent.map_or_else(gloo::utils::body, JsCast::unchecked_into), page).forget();
}
