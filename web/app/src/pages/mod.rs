//! One module for each page.

mod clips;
mod live;

pub use clips::ClipsPage;
pub use live::LivePage;
