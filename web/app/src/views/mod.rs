//! The parts that pages are made of.

mod clip;
mod controls;
mod curtain;
mod device;
mod freeze;
mod hand;
mod presenter;
mod results;
mod settings;
mod stage;

pub use clip::{ClipCard, LabelList};
pub use controls::Controls;
pub use curtain::Curtain;
pub use freeze::{Readings, Tools};
pub use hand::Hand;
pub use presenter::{PresentButton, Presenter};
pub use results::{Log, Probabilities};
pub use settings::Settings;
pub use stage::Stage;
