//! Finds the clips in files that were chosen or dropped.

use std::{collections::BTreeMap, io::Read};

use handwave_formats::{
    Cause, FileError, InFile,
    audio::{Source, is_audio},
    dataset::{self, Entry},
    facts::Facts,
    folder::{Folder, Zip},
};
use handwave_signal::clip::{ClipError, LONGEST_SECS};
use handwave_study::Origin;
use handwave_wire::{
    Js,
    jobs::{Done, Excerpt, Labelled},
};
use send_wrapper::SendWrapper;
use web_sys::{Blob, File};

use handwave_engine::blob;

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
        Ok(Box::new(blob::reader(&self.files[name])))
    }
}

#[derive(Default)]
struct Found {
    clips: Vec<Labelled>,
    problems: Vec<String>,
}

pub fn import(files: Vec<Js<File>>) -> Done {
    let (mut found, mut loose) = (Found::default(), BTreeMap::new());
    for Js(file) in files {
        let path = js_sys::Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
        let (in_folder, name) =
            path.filter(|path| !path.is_empty()).map_or_else(|| (false, file.name()), |path| (true, path));
        let lower = name.to_lowercase();
        if lower.ends_with(".zip") {
            match Zip::new(Box::new(blob::reader(&file))).in_file(&name) {
                Ok(zip) => found.add(&zip, |name| unpack(&zip, name)),
                Err(error) => found.problems.push(error.to_string()),
            }
        } else if is_audio(&name) || lower.ends_with(".txt") || lower.ends_with(".csv") {
            if !name.split('/').any(|part| part.starts_with('.')) && loose.insert(name.clone(), file).is_some() {
                found.problems.push(format!("{name}: two files have this name, and only one was imported"));
            }
        } else if !in_folder {
            found.problems.push(format!("{name}: this is not audio, a label file or a ZIP"));
        }
    }
    let chosen = Chosen { names: loose.keys().cloned().collect(), files: SendWrapper::new(loose) };
    found.add(&chosen, |name| Ok(chosen.files[name].clone().into()));
    Done::Imported { clips: found.clips, problems: found.problems }
}

fn unpack(zip: &Zip, name: &str) -> Result<Blob, Cause> {
    let mut bytes = Vec::new();
    zip.open(name)?.read_to_end(&mut bytes)?;
    Ok(blob::from_bytes(&bytes))
}

impl Found {
    fn add(&mut self, folder: &dyn Folder, audio: impl Fn(&str) -> Result<Blob, Cause>) {
        let entries = dataset::list(folder).unwrap_or_else(|error: FileError| {
            self.problems.push(error.to_string());
            Vec::new()
        });
        for entry in entries {
            match audio(&entry.file).and_then(|audio| clips(&entry, audio)).in_file(&entry.file) {
                Ok(clips) => self.clips.extend(clips),
                Err(error) => self.problems.push(error.to_string()),
            }
        }
    }
}

fn clips(entry: &Entry, audio: Blob) -> Result<Vec<Labelled>, Cause> {
    let facts = Facts::of(blob::decoder(&audio)?)?.with_stated_carrier(entry.carrier_hz);
    facts.check(facts.kind())?;
    let mut recording = blob::imported(&audio, entry.original_name().into(), &facts)?;
    if entry.simulated {
        recording.origin = Origin::Simulated;
    }
    let clip = |mark: &dataset::Mark| {
        let span = mark.span(&facts);
        if span.is_empty() {
            return Err(Cause::Other("a label lies past the end of the audio".into()));
        } else if (span.end - span.start) as f32 > LONGEST_SECS * facts.sample_rate_hz as f32 {
            return Err(ClipError::TooLong.into());
        }
        let excerpt = Excerpt { audio: Js(audio.clone()), recording: recording.clone(), span };
        Ok(Labelled { excerpt, label: mark.label.clone(), participant: entry.participant.clone() })
    };
    entry.marks.iter().map(clip).collect()
}
