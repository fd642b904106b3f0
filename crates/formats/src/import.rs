//! From files to what a study takes in.

use handwave_signal::clip::{ClipError, LONGEST_SECS};
use handwave_study::{
    Event, Found, FoundClip, FoundLabel, Hash, How, Label, Layer, Origin, Recording,
    access::{MAX_NAME_BYTES, MAX_NOTE_BYTES},
};
use rayon::prelude::*;

use crate::{
    Cause, FileError, InFile, archive,
    audio::Decoder,
    dataset,
    entry::{Entry, Mark},
    facts::Facts,
    folder::Folder,
    handwriting::{self, is_handwriting},
    names::{gist, without_ending},
};

#[derive(Debug, Default)]
pub struct Import {
    /// From an archive.
    pub events: Vec<Event>,
    pub found: Vec<Found>,
    /// The file in the folder that holds each recording.
    pub audio: Vec<(Hash, String)>,
    /// What was left out.
    pub problems: Vec<FileError>,
    /// Lossy files, each with whether a tone is left in it.
    lossy: Vec<(String, bool)>,
}

impl Import {
    /// Reads a folder. A label file without its audio goes with the one of the `known` recordings that has its name.
    pub fn read(folder: &dyn Folder, known: &[Recording], mut on_progress: impl FnMut(f32)) -> Self {
        let mut import = Self::default();
        if let Some(archive) = archive::find(folder) {
            match archive.events().in_file(archive.manifest()) {
                Ok(events) => import.events = events,
                Err(problem) => return Self { problems: vec![problem], ..import },
            }
            for (name, hash) in archive.audio() {
                match hash.in_file(name) {
                    Ok(hash) => import.audio.push((hash, name.clone())),
                    Err(problem) => import.problems.push(problem),
                }
            }
            return import;
        }
        let stem = |name: &str| gist(without_ending(name));
        let mut by_stem = std::collections::HashMap::new();
        for recording in known {
            by_stem.entry(stem(recording.name())).and_modify(|only| *only = None).or_insert(Some(recording));
        }
        let find = |name: &str| by_stem.get(&stem(name)).copied().flatten();
        let listing = dataset::list_with(folder, &|name| find(name).map(|recording| recording.name().into()));
        import.problems = listing.problems;
        let read =
            |entry: &Entry| match find(&entry.file).filter(|_| folder.names().binary_search(&entry.file).is_err()) {
                Some(known) => Ok((known.clone(), None)),
                None => read_recording(folder, entry).map(|(recording, is_lossy)| (recording, Some(is_lossy))),
            };
        // Enough to keep other cores busy. On one core, each file reports its progress.
        let at_once = 1 + 32 * (rayon::current_num_threads() - 1);
        for (batch, entries) in listing.entries.chunks(at_once).enumerate() {
            on_progress((batch * at_once) as f32 / listing.entries.len() as f32);
            for (entry, result) in entries.iter().zip(entries.par_iter().map(read).collect::<Vec<_>>()) {
                match result.and_then(|read| check_texts(entry).map(|()| read)).in_file(&entry.file) {
                    Ok((recording, is_lossy)) => {
                        import.audio.extend(is_lossy.map(|_| (recording.hash, entry.file.clone())));
                        import.lossy.extend(
                            (is_lossy == Some(true)).then(|| (entry.file.clone(), recording.carrier_hz.is_some())),
                        );
                        import.add(entry, recording);
                    }
                    Err(problem) => import.problems.push(problem),
                }
            }
        }
        import
    }

    fn add(&mut self, entry: &Entry, recording: Recording) {
        let (mut clips, secs) = (Vec::new(), recording.secs(recording.frames));
        // A long recording without labels is there to be cut.
        let is_clip = |mark: &&Mark| **mark != Mark::default() || secs <= LONGEST_SECS.into();
        for mark in entry.marks.iter().filter(is_clip) {
            let clip = match &mark.secs {
                Some(marked) if marked.start >= secs => {
                    Err(format!("the label at {} s lies past the end of the audio, at {secs:.3} s", marked.start))
                }
                _ => labels(mark).map(|labels| FoundClip {
                    span: mark.span(&recording),
                    labels,
                    note: mark.note.clone(),
                }),
            };
            match clip.map_err(Cause::Other).in_file(&entry.file) {
                Ok(clip) => clips.push(clip),
                Err(problem) => self.problems.push(problem),
            }
        }
        self.found.push(Found {
            recording,
            participant: entry.participant.clone(),
            sitting: entry.sitting.clone(),
            clips,
        });
    }

    /// What the user should know of files that did go in.
    pub fn notes(&self) -> Vec<String> {
        let note = |has_tone: bool, advice: &str| {
            let mut files = self.lossy.iter().filter(|(_, tone)| *tone == has_tone).map(|(file, _)| file);
            let (first, more) = (files.next()?, files.count());
            let more = if more > 0 { format!(" (and {more} more)") } else { String::new() };
            Some(format!("{first}{more}: {advice}; keep sonar in WAV or FLAC"))
        };
        let without =
            "this lossy file has no tone and is taken as taps or scratches, since such files cannot hold sonar";
        let with = "this lossy file has a tone, but cannot hold sonar faithfully: its codec drops faint echoes and invents others";
        [note(false, without), note(true, with)].into_iter().flatten().collect()
    }
}

/// An entry's recording, and whether its file is lossy.
fn read_recording(folder: &dyn Folder, entry: &Entry) -> Result<(Recording, bool), Cause> {
    let named = Origin::File(entry.original_name().into());
    if is_handwriting(&entry.file) {
        let bytes = handwriting::bytes_of(folder.open(&entry.file)?)?;
        return Ok((handwriting::recording(&handwriting::read(&bytes[..])?, &bytes, named)?, false));
    }
    let decoder = Decoder::open(folder.open(&entry.file)?)?;
    handwave_signal::check_rate(decoder.sample_rate_hz()).map_err(ClipError::from)?;
    let (is_lossy, facts) = (decoder.is_lossy(), Facts::of(decoder)?.with_stated_carrier(entry.carrier_hz));
    if let Some(carrier_hz) = facts.carrier_hz {
        handwave_signal::baseband::check_carrier(facts.sample_rate_hz, carrier_hz).map_err(ClipError::from)?;
    }
    let hash = Hash::of(folder.open(&entry.file)?)?;
    Ok((facts.recording(hash, if entry.simulated { Origin::Simulated } else { named }), is_lossy))
}

/// A server, and the study's own archive, would refuse longer ones later.
fn check_texts(entry: &Entry) -> Result<(), Cause> {
    let voters = entry.marks.iter().flat_map(|mark| &mark.votes).map(|vote| match &vote.layer {
        Layer::Imported(name) | Layer::Model(name) => name,
        _ => "",
    });
    let mut names = [entry.original_name(), &entry.participant, &entry.sitting].into_iter().chain(voters);
    if names.any(|name| name.len() > MAX_NAME_BYTES) {
        Err(Cause::Other(format!("a name is longer than {MAX_NAME_BYTES} bytes")))
    } else if entry.marks.iter().any(|mark| mark.note.len() > MAX_NOTE_BYTES) {
        Err(Cause::Other(format!("its note is longer than {MAX_NOTE_BYTES} bytes")))
    } else {
        Ok(())
    }
}

fn labels(mark: &Mark) -> Result<Vec<FoundLabel>, String> {
    let mut labels: Vec<_> = mark.votes.iter().map(|vote| (vote.layer.clone(), &vote.label, vote.how)).collect();
    if labels.iter().all(|(layer, ..)| matches!(layer, Layer::Model(_))) {
        labels.push((Layer::Imported(String::new()), &mark.label, How::Given));
    }
    let found = |(layer, text, how): (Layer, &String, How)| {
        Ok(FoundLabel {
            layer,
            label: Label::try_from(text.clone()).map_err(|error| format!("{text:?}: {error}"))?,
            how,
        })
    };
    labels.into_iter().filter(|(_, text, _)| !text.is_empty()).map(found).collect()
}
