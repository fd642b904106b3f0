//! A whole study as files: its log, and its recordings if they were wanted.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, BufWriter, Write},
};

use handwave_study::{Event, Hash, Recording, log::FORMAT};
use serde::{Deserialize, Serialize};

use crate::{
    Cause,
    audio::ending,
    export::Sink,
    folder::Folder,
    names::{split, without_ending},
    text::{TextError, read_text},
};

pub const MANIFEST: &str = "handwave-study.json";
const EVENTS: &str = "events.jsonl";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// So that a log that was cut short is noticed.
    events: usize,
}

/// Writes all of an archive but its recordings.
pub fn write_log(events: &mut dyn Iterator<Item = Event>, sink: &mut dyn Sink) -> Result<(), Cause> {
    let (mut log, mut count) = (BufWriter::new(sink.begin(EVENTS, false)?), 0);
    for event in events {
        serde_json::to_writer(&mut log, &event).map_err(io::Error::from)?;
        log.write_all(b"\n")?;
        count += 1;
    }
    log.into_inner().map_err(io::Error::from)?;
    sink.put(MANIFEST, &serde_json::to_vec(&Manifest { format: FORMAT, events: count }).map_err(io::Error::from)?)
}

/// Where an archive keeps a recording.
pub fn path_of(recording: &Recording) -> String {
    format!("recordings/{}.{}", recording.hash, ending(recording.name()))
}

pub struct Archive<'a> {
    folder: &'a dyn Folder,
    manifest: &'a str,
    audio: HashMap<Hash, &'a String>,
}

/// The archive that this folder is or holds.
pub fn find(folder: &dyn Folder) -> Option<Archive<'_>> {
    let manifest = folder.names().iter().find(|name| split(name).1 == MANIFEST)?;
    let audio =
        folder.names().iter().filter_map(|name| Some((without_ending(split(name).1).parse().ok()?, name))).collect();
    Some(Archive { folder, manifest, audio })
}

impl<'a> Archive<'a> {
    pub fn manifest(&self) -> &'a str {
        self.manifest
    }

    /// Whether a file of its folder is one of its own.
    pub fn has(&self, name: &str) -> bool {
        name.strip_prefix(split(self.manifest).0).is_some_and(|name| [MANIFEST, EVENTS].contains(&name))
            || without_ending(split(name).1).parse::<Hash>().is_ok()
    }

    pub fn events(&self) -> Result<Vec<Event>, Cause> {
        let manifest: Manifest = serde_json::from_str(&read_text(self.folder.open(self.manifest)?)?)
            .map_err(|it| Cause::Other(it.to_string()))?;
        if manifest.format > FORMAT {
            return Err(Cause::Other(format!("this study has format {}; it needs a later Handwave", manifest.format)));
        }
        let mut events = Vec::new();
        for (line, text) in
            (1..).zip(BufReader::new(self.folder.open(&format!("{}{EVENTS}", split(self.manifest).0))?).lines())
        {
            let (text, fail) =
                (text?, |problem: String| TextError::Line { line, problem: format!("of {EVENTS}: {problem}") });
            if !text.trim().is_empty() {
                let event: Event = serde_json::from_str(&text).map_err(|error| fail(error.to_string()))?;
                event.change.check().map_err(|refusal| fail(refusal.to_string()))?;
                events.push(event);
            }
        }
        match events.len() == manifest.events {
            true => Ok(events),
            false => Err(Cause::Other(format!("{EVENTS} has {} of its {} events", events.len(), manifest.events))),
        }
    }

    /// The name of a recording's file, if the archive has it.
    pub fn audio_of(&self, hash: Hash) -> Option<&'a String> {
        self.audio.get(&hash).copied()
    }

    /// Every file that is named by a hash, each checked against it.
    pub fn audio(&self) -> impl Iterator<Item = (&'a String, Result<Hash, Cause>)> {
        self.audio.iter().map(|(&hash, &name)| {
            let check = || match Hash::of(self.folder.open(name)?)? == hash {
                true => Ok(hash),
                false => Err(Cause::Other("its bytes are not those that the study recorded".into())),
            };
            (name, check())
        })
    }
}
