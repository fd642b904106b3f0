//! Output that is not whole yet. It lies hidden beside its place, and goes if the command fails or is interrupted.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, Once, PoisonError},
};

use handwave_formats::{
    Cause,
    export::{DiskSink, Sink},
};
use tempfile::TempDir;

use crate::stopping::stop_signal;

/// As a shell reports an interrupted command.
const INTERRUPTED: i32 = 130;

/// The folders of the drafts that exist. No file is made in one without this lock, so none appears during the clean-up.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clean_up_when_stopped() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let stopped = runtime.block_on(async { stop_signal() })?;
    std::thread::spawn(move || {
        runtime.block_on(stopped);
        let drafts = drafts();
        drafts.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
        std::process::exit(INTERRUPTED)
    });
    Ok(())
}

pub struct Draft(TempDir);

impl Drop for Draft {
    fn drop(&mut self) {
        let mut drafts = drafts();
        drop(fs::remove_dir_all(self.0.path()));
        drafts.retain(|folder| folder != self.0.path());
    }
}

impl Draft {
    /// The folder that holds `place` is made if it is missing.
    pub fn beside(place: &Path) -> io::Result<Self> {
        static WATCH: Once = Once::new();
        let mut watching = Ok(());
        WATCH.call_once(|| watching = clean_up_when_stopped());
        watching?;
        let parent = place.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(parent)?;
        let mut drafts = drafts();
        let folder = tempfile::tempdir_in(parent)?;
        drafts.push(folder.path().into());
        Ok(Self(folder))
    }

    fn content(&self) -> PathBuf {
        self.0.path().join("draft")
    }

    /// Makes it a file, which only its owner can read if it `is_private`.
    pub fn file(&self, is_private: bool) -> io::Result<fs::File> {
        let mut options = fs::File::options();
        if is_private {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let _turn = drafts();
        options.write(true).create_new(true).open(self.content())
    }

    /// Makes it a folder.
    pub fn folder(&self) -> impl Sink + use<> {
        DraftFolder(DiskSink::new(self.content()))
    }

    pub fn publish(self, place: &Path) -> io::Result<()> {
        let turn = drafts();
        let renamed = fs::rename(self.content(), place);
        drop(turn);
        renamed
    }
}

struct DraftFolder(DiskSink);

impl Sink for DraftFolder {
    fn begin(&mut self, path: &str, is_large: bool) -> Result<&mut dyn Write, Cause> {
        let _turn = drafts();
        self.0.begin(path, is_large)
    }
}
