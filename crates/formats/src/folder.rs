//! A set of files by relative name: a folder on disk, or a ZIP.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::{Path, PathBuf},
    sync::Mutex,
};

use zip::ZipArchive;

use crate::{Cause, audio::Source};

/// One file of a ZIP may unpack to this many bytes.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

pub trait Folder: Sync {
    /// Sorted, with `/` between the parts, and without hidden files.
    fn names(&self) -> &[String];

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause>;
}

/// The leftovers of file managers, such as `.DS_Store` and `__MACOSX`.
fn is_hidden(name: &str) -> bool {
    name.split('/').any(|part| part.starts_with('.') || part == "__MACOSX")
}

/// The folder or ZIP at this path.
pub fn open(path: &Path) -> Result<Box<dyn Folder>, Cause> {
    match path.metadata()?.is_dir() {
        true => Ok(Box::new(Disk::new(path)?)),
        false if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) => {
            Ok(Box::new(Zip::new(Box::new(File::open(path)?))?))
        }
        false => Err(Cause::Other("a data set is a folder or a ZIP, and this is neither".into())),
    }
}

pub struct Disk {
    root: PathBuf,
    names: Vec<String>,
}

impl Disk {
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
        names.sort();
        Ok(Self { root: root.into(), names })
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

/// Its files are unpacked into memory one at a time, and never onto a disk.
pub struct Zip {
    archive: Mutex<ZipArchive<Box<dyn Source>>>,
    names: Vec<String>,
    /// The place in the archive of each name.
    places: Vec<usize>,
}

impl Zip {
    pub fn new(source: Box<dyn Source>) -> Result<Self, Cause> {
        let archive = ZipArchive::new(source)?;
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
        Ok(Self { archive: Mutex::new(archive), names, places })
    }
}

impl Folder for Zip {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause> {
        let found = self.names.binary_search_by(|known| known.as_str().cmp(name));
        let place = self.places[found.map_err(|_| zip::result::ZipError::FileNotFound)?];
        let mut archive = self.archive.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let file = archive.by_index(place)?;
        let (size, mut bytes) = (file.size(), Vec::new());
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
