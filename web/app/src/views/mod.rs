//! The parts that pages are made of.

mod clip;
mod controls;
mod results;
mod settings;
mod stage;

pub use clip::{ClipCard, LabelList};
pub use controls::Controls;
pub use results::{Log, Probabilities};
pub use settings::Settings;
pub use stage::Stage;
