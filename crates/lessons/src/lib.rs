//! The lessons, the readings that pupils take, and the game, with no browser in them.

mod catalogue;
pub mod game;
pub mod readings;

pub use catalogue::{LESSONS, Lesson, Topic};
use handwave_plots::scroll::Image;
use serde::{Deserialize, Serialize};

/// One picture that a lesson makes of a pupil's gesture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub title: String,
    pub caption: String,
    pub image: Image,
    /// A line to draw over it; both coordinates run from 0 to 1, from the bottom left.
    pub line: Vec<[f32; 2]>,
}
