//! One module for each page.

mod live;
mod teach;

pub use live::LivePage;
pub use teach::TeachPage;
