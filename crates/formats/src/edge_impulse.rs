//! Reads Edge Impulse's `info.labels`.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::{
    Cause,
    entry::{Entry, Mark, Provenance},
};

pub const NAME: &str = "info.labels";

#[derive(Deserialize)]
struct Info {
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    path: String,
    #[serde(default)]
    label: Value,
    #[serde(default)]
    metadata: Option<HashMap<String, Value>>,
}

/// Each entry's `file` is as the list has it.
pub fn parse(text: &str) -> Result<Vec<Entry>, Cause> {
    let Info { files } = serde_json::from_str(text).map_err(|error| Cause::Other(error.to_string()))?;
    let entry = |File { path, label, metadata }: File| {
        let metadata = metadata.unwrap_or_default();
        let text = |key: &str| metadata.get(key).and_then(Value::as_str).unwrap_or_default();
        Entry {
            file: path,
            participant: text("participant").into(),
            renamed_from: text("original_name").into(),
            provenance: Provenance::parse(["recording", "recording_start", "recording_end"].map(text)),
            marks: vec![Mark::new(None, label["label"].as_str().unwrap_or_default().into())],
            ..Entry::default()
        }
    };
    Ok(files.into_iter().map(entry).collect())
}
