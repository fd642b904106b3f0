//! Reads a folder, and replaces one while a server may be reading it.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

/// By their paths within a folder.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The folder of a site's compressed copies.
pub const BROTLI: &str = ".brotli";
/// Every built site has these files, and little else does.
const LANDMARKS: [&str; 2] = ["capture.js", "engine_bg.wasm"];

/// Other hidden files, such as a host's settings or `.git`, are not the site's.
fn paths_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_ours =
        |entry: &DirEntry| entry.file_name() == BROTLI || !entry.file_name().to_string_lossy().starts_with('.');
    let mut paths = Vec::new();
    if folder.exists() {
        for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_ours) {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                paths.push(entry.path().strip_prefix(folder)?.to_owned());
            }
        }
    }
    Ok(paths)
}

/// A folder that does not exist has no files.
pub fn read(folder: &Path) -> anyhow::Result<Files> {
    let read = |path: PathBuf| {
        let bytes = fs::read(folder.join(&path)).with_context(|| folder.join(&path).display().to_string())?;
        Ok((path, bytes))
    };
    paths_in(folder)?.into_iter().map(read).collect()
}

/// Refuses a folder that holds something other than a site, since [`replace`] would delete that.
pub fn check_is_replaceable(folder: &Path) -> anyhow::Result<()> {
    ensure!(
        LANDMARKS.iter().all(|name| folder.join(name).is_file()) || paths_in(folder)?.is_empty(),
        "{} holds files that are not a built site; name a new or an empty folder",
        folder.display()
    );
    Ok(())
}

/// Makes the folder hold just these files. Each appears whole, and one that is as it was keeps its date.
pub fn replace(folder: &Path, files: &Files) -> anyhow::Result<()> {
    // Binaries first, so that a script never names one that is missing.
    let (binaries, others): (Vec<_>, Vec<_>) =
        files.iter().partition(|(path, _)| path.extension().is_some_and(|ending| ending == "wasm"));
    for (path, bytes) in binaries.into_iter().chain(others) {
        let (file, partial) = (folder.join(path), folder.join(".partial"));
        if !fs::read(&file).is_ok_and(|present| present == *bytes) {
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(&partial, bytes)
                .and_then(|()| fs::rename(&partial, &file))
                .with_context(|| file.display().to_string())?;
        }
    }
    for stale in paths_in(folder)?.into_iter().filter(|path| !files.contains_key(path)) {
        fs::remove_file(folder.join(stale))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(names: &[&str]) -> Files {
        names.iter().map(|name| (name.into(), name.as_bytes().to_vec())).collect()
    }

    #[test]
    fn a_site_replaces_an_older_one_and_leaves_hidden_files() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".htaccess"), "mine").unwrap();
        for site in [
            files(&["capture.js", "engine_bg.wasm", "engine-gpu.js", ".brotli/1", "models/old"]),
            files(&["capture.js", "engine_bg.wasm", "models/new"]),
        ] {
            check_is_replaceable(folder.path()).unwrap();
            replace(folder.path(), &site).unwrap();
            assert_eq!(read(folder.path()).unwrap(), site);
        }
        assert_eq!(fs::read(folder.path().join(".htaccess")).unwrap(), b"mine");
    }

    #[test]
    fn a_folder_of_other_files_is_refused() {
        for names in [&["thesis.tex"][..], &["index.html", "capture.js"]] {
            let folder = tempfile::tempdir().unwrap();
            replace(folder.path(), &files(names)).unwrap();
            assert!(check_is_replaceable(folder.path()).unwrap_err().to_string().contains("not a built site"));
        }
    }
}
