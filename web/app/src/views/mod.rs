//! The parts that pages are made of.

mod canvas;
mod clip;
mod controls;
mod notices;
mod results;
mod settings;
mod stage;
mod work;

pub use clip::{ClipCard, LabelList};
pub use controls::{Controls, FileButton};
pub use notices::{NoticeBoard, Notices};
pub use results::{Log, Probabilities};
pub use settings::Settings;
pub use stage::Stage;
pub use work::{ReportView, WorkProgress};
