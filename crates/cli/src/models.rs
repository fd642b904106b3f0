//! Finds a model by its path or its name.

use std::{fs::File, io::Read, path::Path};

use anyhow::Context;
use handwave_recognize::Model;
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "../../public/models"]
struct Shipped;

/// The help for every MODEL argument.
pub const HELP: &str = "A model file, or a shipped model: gestures, digits or taps";

/// A file wins over a shipped model of the same name; a folder, such as a data set called `digits`, does not.
pub fn load(model: &Path) -> anyhow::Result<Model> {
    let name = || model.display().to_string();
    if let Some(shipped) = Shipped::get(&format!("{}.safetensors", name())).filter(|_| !model.is_file()) {
        return Model::from_bytes(&shipped.data).with_context(name);
    }
    anyhow::ensure!(
        model.is_file(),
        "{}: there is no such model file; the shipped models are gestures, digits and taps",
        name()
    );
    let mut bytes = Vec::new();
    File::open(model)
        .and_then(|file| file.take(Model::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(name)?;
    Model::from_bytes(&bytes).with_context(name)
}
