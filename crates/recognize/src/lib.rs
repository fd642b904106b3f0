//! From a clip to a label: features, networks in Burn, model files and training.

#[cfg(feature = "train")]
pub mod evaluate;
mod features;
mod file;
#[cfg(feature = "train")]
pub mod identity;
pub mod insight;
mod model;
mod network;
mod templates;
#[cfg(test)]
mod test_signals;
#[cfg(feature = "train")]
pub mod train;

pub use burn::tensor::Device;
pub use file::ModelFileError;
pub use model::{Model, PredictError, Runner};
pub use templates::Likeness;
