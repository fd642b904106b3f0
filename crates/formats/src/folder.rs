//! A set of files by relative name: a folder on disk, or a ZIP.

use std::{
    fs::File,
    io::{self, Cursor, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use zip::{CompressionMethod, ZipArchive};

use crate::{Cause, audio::Source, names::has_ending};

/// One compressed file of a ZIP may unpack to this many bytes.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// All of them together may unpack to as many, or to this many times the ZIP's own size.
const MAX_RATIO: u64 = 100;
/// A file that is not compressed is read where it lies, from this size on.
const LARGE_BYTES: u64 = 16 << 20;

pub trait Folder: Sync {
    /// Sorted, with `/` between the parts, and without hidden files.
    fn names(&self) -> &[String];

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause>;
}

/// The leftovers of file managers, such as `.DS_Store` and `__MACOSX`.
pub fn is_hidden(name: &str) -> bool {
    name.split('/').any(|part| part.starts_with('.') || part == "__MACOSX")
}

/// The folder or ZIP at this path.
pub fn open(path: &Path) -> Result<Box<dyn Folder>, Cause> {
    match path.metadata()?.is_dir() {
        true => Ok(Box::new(Disk::new(path)?)),
        false if has_ending(&path.to_string_lossy(), "zip") => Ok(Box::new(Zip::new(Box::new(File::open(path)?))?)),
        false => Err(Cause::Other("a data set is a folder or a ZIP, and this is neither".into())),
    }
}

pub struct Disk {
    root: PathBuf,
    names: Vec<String>,
}

impl Disk {
    /// Just these files of a folder.
    pub fn only(root: &Path, mut names: Vec<String>) -> Self {
        names.sort();
        Self { root: root.into(), names }
    }

    pub fn new(root: &Path) -> Result<Self, Cause> {
        let mut names = Vec::new();
        let walk = walkdir::WalkDir::new(root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())) {
            // A broken link is listed, so that it is named when it is opened and the rest are still read.
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => match error.path().filter(|path| !path.is_dir()) {
                    Some(path) => path.to_owned(),
                    None => return Err(Cause::Other(error.to_string())),
                },
            };
            let parts = path.strip_prefix(root).unwrap_or(&path).iter().map(|part| part.to_string_lossy());
            names.push(parts.collect::<Vec<_>>().join("/"));
        }
        Ok(Self::only(root, names))
    }
}

impl Folder for Disk {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause> {
        Ok(Box::new(File::open(self.root.join(name))?))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file, and where it stands if that is known.
type Shared = (Box<dyn Source>, Option<u64>);

/// A part of a file that others read too.
#[derive(Clone)]
struct Window {
    source: Arc<Mutex<Shared>>,
    bytes: Range<u64>,
    position: u64,
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ((source, stands_at), at) = (&mut *lock(&self.source), self.bytes.start + self.position);
        // A seek empties the source's buffer.
        if stands_at.take() != Some(at) {
            source.seek(SeekFrom::Start(at))?;
        }
        let count = source.take(self.bytes.end.saturating_sub(at)).read(buffer)?;
        (*stands_at, self.position) = (Some(at + count as u64), self.position + count as u64);
        Ok(count)
    }
}

impl Seek for Window {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = seek(self.position, self.bytes.end - self.bytes.start, to)?;
        Ok(self.position)
    }
}

/// Where a seek leads, in a file of this length.
pub fn seek(position: u64, len: u64, to: SeekFrom) -> io::Result<u64> {
    let position = match to {
        SeekFrom::Start(position) => Some(position),
        SeekFrom::Current(offset) => position.checked_add_signed(offset),
        SeekFrom::End(offset) => len.checked_add_signed(offset),
    };
    position.filter(|&position| position < 1 << 62).ok_or(io::ErrorKind::InvalidInput.into())
}

/// Its files are unpacked into memory one at a time, and never onto a disk.
pub struct Zip {
    whole: Window,
    archive: Mutex<ZipArchive<Window>>,
    names: Vec<String>,
    /// The place in the archive of each name.
    places: Vec<usize>,
}

impl Zip {
    pub fn new(mut source: Box<dyn Source>) -> Result<Self, Cause> {
        let len = source.seek(SeekFrom::End(0))?;
        let whole = Window { source: Arc::new(Mutex::new((source, None))), bytes: 0..len, position: 0 };
        let mut archive = ZipArchive::new(whole.clone())?;
        // A ZIP that was written as a stream does not give the sum at once.
        let unpacked = archive.decompressed_size().unwrap_or_else(|| {
            (0..archive.len())
                .filter_map(|place| archive.by_index_raw(place).ok().map(|file| u128::from(file.size())))
                .sum()
        });
        if unpacked > MAX_UNPACKED_BYTES.max(MAX_RATIO * len).into() {
            let problem = format!(
                "the ZIP unpacks to {} MB, which is past the limit; unpack it yourself if you trust it",
                unpacked >> 20
            );
            return Err(Cause::Other(problem));
        }
        let mut files = Vec::new();
        for (place, name) in archive.file_names().enumerate() {
            let name = name?.replace('\\', "/");
            if name.starts_with('/') || name.split('/').any(|part| part == "..") {
                return Err(Cause::Other(format!("the ZIP holds {name:?}, which lies outside its own folder")));
            }
            let name = name.trim_start_matches("./");
            if !name.ends_with('/') && !is_hidden(name) {
                files.push((name.to_owned(), place));
            }
        }
        files.sort();
        let (names, places) = files.into_iter().unzip();
        Ok(Self { whole, archive: Mutex::new(archive), names, places })
    }

    fn place(&self, name: &str) -> Result<usize, Cause> {
        let found = self.names.binary_search_by(|known| known.as_str().cmp(name));
        Ok(self.places[found.map_err(|_| zip::result::ZipError::FileNotFound)?])
    }

    /// Where in the ZIP a large file lies, if it is not compressed.
    pub fn large_and_plain(&self, name: &str) -> Result<Option<Range<u64>>, Cause> {
        let mut archive = lock(&self.archive);
        let file = archive.by_index(self.place(name)?)?;
        let is_so = file.compression() == CompressionMethod::Stored && file.size() >= LARGE_BYTES;
        Ok(file.data_start().filter(|_| is_so).map(|start| start..start.saturating_add(file.size())))
    }
}

impl Folder for Zip {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause> {
        if let Some(bytes) = self.large_and_plain(name)? {
            return Ok(Box::new(Window { bytes, position: 0, ..self.whole.clone() }));
        }
        let mut archive = lock(&self.archive);
        let file = archive.by_index(self.place(name)?)?;
        let (size, mut bytes) = (file.size(), Vec::new());
        bytes.try_reserve_exact(size.min(MAX_UNPACKED_BYTES) as usize + 1).map_err(io::Error::from)?;
        // The stated size may be a lie, so the reading is bounded too.
        if size > MAX_UNPACKED_BYTES || file.take(size + 1).read_to_end(&mut bytes)? as u64 > size {
            return Err(Cause::Other(format!(
                "it unpacks to more than it says or than {} MB",
                MAX_UNPACKED_BYTES >> 20
            )));
        }
        Ok(Box::new(Cursor::new(bytes)))
    }
}
