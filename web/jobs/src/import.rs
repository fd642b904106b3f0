//! Reads the files that were chosen or dropped.

use std::{collections::BTreeMap, io::Read};

use handwave_engine::blob;
use handwave_formats::{
    Cause, InFile,
    audio::Source,
    facts::Facts,
    folder::{Folder, Zip, is_hidden},
    import::Import,
    names::has_ending,
    summarise,
};
use handwave_study::{Hash, Known, Origin, queue::natural};
use handwave_wire::{
    Js, Packed, describe,
    jobs::{Done, Imported},
};
use send_wrapper::SendWrapper;
use web_sys::{Blob, File};

use crate::{Failure, tell_share};

/// Files by their path within a chosen folder, or else by their name.
struct Chosen {
    names: Vec<String>,
    files: SendWrapper<BTreeMap<String, File>>,
}

impl Folder for Chosen {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn open(&self, name: &str) -> Result<Box<dyn Source>, Cause> {
        Ok(Box::new(blob::reader(self.files.get(name).ok_or(Cause::Other(format!("{name} is missing")))?)))
    }
}

#[derive(Default)]
struct Gathered {
    imported: Imported,
    audio: Vec<(Hash, Js<Blob>)>,
}

pub fn import(files: Vec<(String, Js<File>)>, known: &Known) -> Done {
    let (mut gathered, mut loose) = (Gathered::default(), BTreeMap::new());
    // The name of the one folder that was chosen is no label, as on the command line.
    let root = files.first().and_then(|(path, _)| Some(format!("{}/", path.split_once('/')?.0)));
    let root = root.filter(|root| files.iter().all(|(path, _)| path.starts_with(root))).unwrap_or_default();
    for (path, Js(file)) in files.into_iter().filter(|(path, _)| !is_hidden(&path[root.len()..])) {
        let name = &path[root.len()..];
        if has_ending(name, "zip") {
            match Zip::new(Box::new(blob::reader(&file))).in_file(name) {
                Ok(zip) => gathered.add(&zip, name, known, |name| unpack(&zip, &file, name)),
                Err(error) => gathered.leave_out(error.to_string()),
            }
        } else if loose.insert(name.to_owned(), file).is_some() {
            gathered.leave_out(format!("{name}: two files have this name, and only one was imported"));
        }
    }
    // Tables mostly list their files as people count them.
    let mut in_order: Vec<(&String, &File)> = loose.iter().collect();
    in_order.sort_by_cached_key(|(name, _)| natural(name));
    blob::expect(in_order.into_iter().map(|(_, file)| file.as_ref()));
    let chosen = Chosen { names: loose.keys().cloned().collect(), files: SendWrapper::new(loose) };
    if !chosen.names.is_empty() {
        gathered.add(&chosen, &chosen.names[0], known, |name| Ok(chosen.files[name].clone().into()));
    }
    Done::Imported(Packed::new(&gathered.imported), gathered.audio)
}

fn unpack(zip: &Zip, file: &File, name: &str) -> Result<Blob, Cause> {
    if let Some(bytes) = zip.large_and_plain(name)? {
        return file
            .slice_with_f64_and_f64(bytes.start as f64, bytes.end as f64)
            .map_err(|error| Cause::Other(describe(error)));
    }
    let mut bytes = Vec::new();
    zip.open(name)?.read_to_end(&mut bytes)?;
    Ok(blob::from_bytes(&bytes))
}

impl Gathered {
    fn leave_out(&mut self, problem: String) {
        self.imported.files += 1;
        self.imported.problems.push(problem);
    }

    fn add(&mut self, folder: &dyn Folder, name: &str, known: &Known, audio: impl Fn(&str) -> Result<Blob, Cause>) {
        let mut told = 0.0;
        let import = Import::read(folder, known, |done| {
            if done > told + 0.01 {
                tell_share(std::mem::replace(&mut told, done));
            }
        });
        let imported = &mut self.imported;
        if folder.names().is_empty() {
            imported.problems.push(format!("{name}: there are no recordings or labels here"));
        }
        imported.files += folder.names().len();
        imported.files_read += import.files_read;
        imported.remarks.extend(summarise(&import.remarks));
        imported.events.extend(import.events);
        imported.found.extend(import.found);
        imported.problems.extend(import.problems.iter().map(ToString::to_string));
        imported.problems.extend(import.skipped.iter().map(ToString::to_string));
        for (hash, name) in import.audio {
            match audio(&name).in_file(&name) {
                Ok(audio) => self.audio.push((hash, Js(audio))),
                Err(problem) => imported.problems.push(problem.to_string()),
            }
        }
    }
}

/// The hash stands in for the true one, which takes a reading of the whole file.
pub fn glance(file: &File) -> Result<Done, Failure> {
    let hash = Hash::of_bytes(format!("{} {} {}", file.name(), file.size(), file.last_modified()).as_bytes());
    Ok(Done::Glanced(
        Facts::glance(blob::decoder(file)?)?.map(|facts| facts.recording(hash, Origin::File(file.name()))),
    ))
}
