//! From files to what a study takes in.

use std::collections::{HashMap, HashSet};

use handwave_signal::clip::{ClipError, LONGEST_SECS};
use handwave_study::{
    Event, Found, FoundClip, FoundLabel, Hash, How, Known, Label, Layer, Origin, Recording,
    access::{MAX_NAME_BYTES, MAX_NOTE_BYTES},
};
use rayon::prelude::*;

use crate::{
    Cause, FileError, InFile,
    archive::{self, Archive},
    audio::Decoder,
    dataset,
    entry::{Entry, Mark, Provenance},
    export::stem_of,
    facts::Facts,
    folder::Folder,
    handwriting::{self, is_handwriting},
    names::{gist, safe_name, without_ending},
};

const LOSSY_WITHOUT_TONE: &str = "this lossy file has no tone and is taken as taps or scratches, since such files \
    cannot hold sonar; keep sonar in WAV or FLAC";
const LOSSY_WITH_TONE: &str = "this lossy file has a tone, but cannot hold sonar faithfully: its codec drops faint \
    echoes and invents others; keep sonar in WAV or FLAC";

#[derive(Debug, Default)]
pub struct Import {
    /// From an archive.
    pub events: Vec<Event>,
    pub found: Vec<Found>,
    /// The file in the folder that holds each recording.
    pub audio: Vec<(Hash, String)>,
    /// What was left out because something is wrong with it.
    pub problems: Vec<FileError>,
    /// Every other file that was left out.
    pub skipped: Vec<FileError>,
    /// What the user should know of files that did go in.
    pub remarks: Vec<FileError>,
    /// How many of the folder's files were read, in whole or in part.
    pub files_read: usize,
}

/// A study's recordings, as a label file that comes without its audio may name them.
struct Recordings<'a> {
    by_hash: HashMap<Hash, &'a Recording>,
    /// `None` for a name that several have.
    by_stem: HashMap<String, Option<&'a Recording>>,
}

impl<'a> Recordings<'a> {
    fn new(recordings: &'a [Recording]) -> Self {
        let mut by_stem = HashMap::new();
        for recording in recordings {
            let stem = gist(&safe_name(&stem_of(recording)));
            by_stem.entry(stem).and_modify(|only| *only = None).or_insert(Some(recording));
        }
        Self { by_hash: recordings.iter().map(|recording| (recording.hash, recording)).collect(), by_stem }
    }

    fn with_hash(&self, hash: Option<Hash>) -> Option<&'a Recording> {
        self.by_hash.get(&hash?).copied()
    }

    fn named(&self, name: &str) -> Option<&'a Recording> {
        self.by_stem.get(&gist(without_ending(name))).copied().flatten()
    }
}

/// What an entry's file turned out to be.
struct Read {
    recording: Recording,
    /// Whether the file holds that very recording.
    has_audio: bool,
    /// For a file that was cut out of the recording: the clip that it stands for.
    secs: Option<std::ops::Range<f64>>,
    remark: Option<String>,
}

impl Import {
    /// Reads a folder for a study. A label file without its audio goes with the recording that has its name there.
    pub fn read(folder: &dyn Folder, known: &Known, mut on_progress: impl FnMut(f32)) -> Self {
        if let Some(archive) = archive::find(folder) {
            return Self::of_archive(&archive, folder);
        }
        let recordings = Recordings::new(&known.recordings);
        let elsewhere = |name: &str, hash| recordings.with_hash(hash).or(recordings.named(name)).map(|_| name.into());
        let listing = dataset::list_with(folder, &elsewhere, known);
        let mut import = Self { problems: listing.problems, skipped: listing.skipped, ..Self::default() };
        let (mut first_copies, mut unread) = (HashMap::<Hash, &Entry>::new(), HashSet::new());
        // Enough to keep other cores busy. On one core, each file reports its progress.
        let at_once = 1 + 32 * (rayon::current_num_threads() - 1);
        for (batch, entries) in listing.entries.chunks(at_once).enumerate() {
            on_progress((batch * at_once) as f32 / listing.entries.len() as f32);
            let results: Vec<_> = entries.par_iter().map(|entry| read_entry(folder, entry, &recordings)).collect();
            for (entry, result) in entries.iter().zip(results) {
                match result.in_file(&entry.file) {
                    Ok(mut read) => {
                        if recordings.with_hash(Some(read.recording.hash)).is_none() {
                            let first = *first_copies.entry(read.recording.hash).or_insert(entry);
                            read.remark = remark_on_copy(entry, first).or(read.remark);
                        }
                        import.add(entry, read);
                    }
                    Err(problem) => {
                        unread.extend(folder.names().binary_search(&entry.file).ok());
                        import.problems.push(problem);
                    }
                }
            }
        }
        Self { files_read: folder.names().len() - import.skipped.len() - unread.len(), ..import }
    }

    fn of_archive(archive: &Archive<'_>, folder: &dyn Folder) -> Self {
        let mut import = Self::default();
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
        import.skipped = dataset::beside(archive, folder);
        Self { files_read: folder.names().len() - import.skipped.len() - import.problems.len(), ..import }
    }

    fn add(&mut self, entry: &Entry, Read { recording, has_audio, secs: cut_secs, remark }: Read) {
        self.audio.extend(has_audio.then(|| (recording.hash, entry.file.clone())));
        self.remarks.extend(remark.map(|remark| FileError { file: entry.file.clone(), cause: Cause::Other(remark) }));
        let (mut clips, secs) = (Vec::new(), recording.secs(recording.frames));
        for mark in &entry.marks {
            let mark = Mark { secs: mark.secs.clone().or(cut_secs.clone()), ..mark.clone() };
            let clip = match &mark.secs {
                // A long recording without labels is there to be cut.
                None if mark == Mark::default() && secs > LONGEST_SECS.into() => continue,
                Some(marked) if marked.start >= secs => {
                    Err(format!("the label at {} s lies past the end of the audio, at {secs:.3} s", marked.start))
                }
                _ => labels(&mark).map(|labels| FoundClip { span: mark.span(&recording), labels, note: mark.note }),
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
}

fn remark_on_copy(entry: &Entry, first: &Entry) -> Option<String> {
    let differs = |mark: &Mark| {
        let others = first.marks.iter().filter(|other| other.secs == mark.secs);
        !mark.label.is_empty() && others.into_iter().any(|other| !other.label.is_empty() && other.label != mark.label)
    };
    let outcome = if entry.marks.iter().any(differs) {
        " under another label, so that clip needs a review"
    } else {
        ", so they are one recording"
    };
    (entry.file != first.file).then(|| format!("it has the same audio as {}{outcome}", first.file))
}

fn read_entry(folder: &dyn Folder, entry: &Entry, recordings: &Recordings<'_>) -> Result<Read, Cause> {
    check_texts(entry)?;
    let is_here = folder.names().binary_search(&entry.file).is_ok();
    let known =
        |recording: &Recording| Read { recording: recording.clone(), has_audio: false, secs: None, remark: None };
    // Regions that were marked within an excerpt since do not count from the start of its recording.
    let fits = |it: &&Provenance| it.secs.is_none() || entry.marks.iter().all(|mark| mark.secs.is_none());
    if let Some((recording, provenance)) =
        recordings.with_hash(entry.source()).zip(entry.provenance.as_ref().filter(fits))
    {
        let has_audio = is_here && Hash::of(folder.open(&entry.file)?)? == recording.hash;
        return Ok(Read { has_audio, secs: provenance.secs.clone(), ..known(recording) });
    }
    match recordings.named(&entry.file).filter(|_| !is_here) {
        Some(recording) => Ok(known(recording)),
        None => read_recording(folder, entry),
    }
}

fn read_recording(folder: &dyn Folder, entry: &Entry) -> Result<Read, Cause> {
    let named = Origin::File(entry.original_name().into());
    let read = |recording, remark| Ok(Read { recording, has_audio: true, secs: None, remark });
    if is_handwriting(&entry.file) {
        let bytes = handwriting::bytes_of(folder.open(&entry.file)?)?;
        return read(handwriting::recording(&handwriting::read(&bytes[..])?, &bytes, named)?, None);
    }
    let decoder = Decoder::open(folder.open(&entry.file)?)?;
    handwave_signal::check_rate(decoder.sample_rate_hz()).map_err(ClipError::from)?;
    let (is_lossy, facts) = (decoder.is_lossy(), Facts::of(decoder)?.with_stated_carrier(entry.carrier_hz));
    if let Some(carrier_hz) = facts.carrier_hz {
        handwave_signal::baseband::check_carrier(facts.sample_rate_hz, carrier_hz).map_err(ClipError::from)?;
    }
    let remark = match facts.carrier_hz {
        _ if !is_lossy => facts.cut_short().map(|cut_short| cut_short.to_string()),
        Some(_) => Some(LOSSY_WITH_TONE.into()),
        None => Some(LOSSY_WITHOUT_TONE.into()),
    };
    let hash = Hash::of(folder.open(&entry.file)?)?;
    read(facts.recording(hash, if entry.simulated { Origin::Simulated } else { named }), remark)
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
    let mut labels: Vec<_> =
        mark.votes.iter().map(|vote| (vote.layer.clone(), &vote.label, vote.how.clone())).collect();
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
