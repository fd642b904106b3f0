//! Where an export's files go.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use zip::{
    CompressionMethod, ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use crate::Cause;

pub trait Sink {
    /// Ends the file before, and begins one at this relative path. `is_large` if it may pass 4 GB.
    fn begin(&mut self, path: &str, is_large: bool) -> Result<&mut dyn Write, Cause>;

    fn put(&mut self, path: &str, bytes: &[u8]) -> Result<(), Cause> {
        Ok(self.begin(path, false)?.write_all(bytes)?)
    }
}

/// A ZIP that is written from its start to its end, so that it can be sent while it is made.
pub struct ZipSink<W: Write>(ZipWriter<StreamWriter<W>>);

impl<W: Write> ZipSink<W> {
    pub fn new(out: W) -> Self {
        Self(ZipWriter::new_stream(out))
    }

    pub fn finish(self) -> Result<W, Cause> {
        Ok(self.0.finish()?.into_inner())
    }
}

impl<W: Write> Sink for ZipSink<W> {
    fn begin(&mut self, path: &str, is_large: bool) -> Result<&mut dyn Write, Cause> {
        // Audio hardly compresses.
        self.0.start_file(
            path,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(is_large),
        )?;
        Ok(&mut self.0)
    }
}

pub struct DiskSink {
    root: PathBuf,
    file: Option<File>,
}

impl DiskSink {
    pub fn new(root: PathBuf) -> Self {
        Self { root, file: None }
    }
}

impl Sink for DiskSink {
    fn begin(&mut self, path: &str, _: bool) -> Result<&mut dyn Write, Cause> {
        let path = self.root.join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(self.file.insert(File::create_new(path)?))
    }
}

/// Files in memory, by path.
impl Sink for Vec<(String, Vec<u8>)> {
    fn begin(&mut self, path: &str, _: bool) -> Result<&mut dyn Write, Cause> {
        self.push((path.into(), Vec::new()));
        Ok(&mut self.last_mut().expect("it was just added").1)
    }
}
