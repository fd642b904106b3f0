//! Writes data sets: a folder for each label, and a `metadata.csv`.

use std::io::Write;

use zip::{
    CompressionMethod, ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use crate::{Cause, dataset::METADATA, table::write_csv, text::safe_name};

/// What the table says of one clip.
#[derive(Clone, Debug, Default)]
pub struct Described {
    /// The name that its recording came with, if any.
    pub original_name: String,
    /// Empty if it has none.
    pub label: String,
    pub participant: String,
    pub sitting: String,
    pub carrier_hz: Option<f64>,
    pub clipped: bool,
    pub simulated: bool,
}

/// Names the files of a data set, and then gives its table.
#[derive(Default)]
pub struct Index {
    rows: Vec<[String; 8]>,
}

impl Index {
    /// Lists a clip, and returns the relative path for its audio. The table, not the path, holds the exact label.
    pub fn add(&mut self, clip: Described, extension: &str) -> String {
        let folder = if clip.label.is_empty() { "unlabelled".into() } else { safe_name(&clip.label) };
        let path = format!("{folder}/{:05}.{}", self.rows.len() + 1, safe_name(extension));
        let carrier = clip.carrier_hz.map(|hz| format!("{hz:.0}")).unwrap_or_default();
        let [clipped, simulated] = [clip.clipped, clip.simulated].map(|flag| flag.to_string());
        self.rows.push([
            path.clone(),
            clip.label,
            clip.participant,
            clip.sitting,
            carrier,
            clipped,
            simulated,
            clip.original_name,
        ]);
        path
    }

    /// The contents of [`METADATA`].
    pub fn table(&self) -> Vec<u8> {
        write_csv(
            &["file_name", "label", "participant", "sitting", "carrier_hz", "clipped", "simulated", "original_name"],
            &self.rows,
        )
    }
}

/// A data set as a ZIP, written one clip at a time.
pub struct ZipExport<W: Write> {
    zip: ZipWriter<StreamWriter<W>>,
    index: Index,
}

impl<W: Write> ZipExport<W> {
    pub fn new(out: W) -> Self {
        Self { zip: ZipWriter::new_stream(out), index: Index::default() }
    }

    pub fn add(&mut self, clip: Described, extension: &str, audio: &[u8]) -> Result<(), Cause> {
        let path = self.index.add(clip, extension);
        self.write(&path, audio)
    }

    pub fn finish(mut self) -> Result<W, Cause> {
        self.write(METADATA, &self.index.table())?;
        Ok(self.zip.finish()?.into_inner())
    }

    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<(), Cause> {
        // Audio hardly compresses.
        self.zip.start_file(path, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
        Ok(self.zip.write_all(bytes)?)
    }
}
