//! One module for each page.

mod lessons;
mod live;
mod page;
mod play;
mod teach;

pub use lessons::LessonsPage;
pub use live::LivePage;
pub use page::Page;
pub use play::PlayPage;
pub use teach::TeachPage;
