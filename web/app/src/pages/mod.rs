//! One module for each page.

mod clips;
mod live;
mod teach;
mod train;

pub use clips::ClipsPage;
pub use live::LivePage;
pub use teach::TeachPage;
pub use train::TrainPage;
