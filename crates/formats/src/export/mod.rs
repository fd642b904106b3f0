//! Writes a study, or the entries of a label file, in each format. Audio passes through one file at a time.

mod audiofolder;
mod features;
mod labels;
mod sink;
mod tables;

use std::io::{self, Seek};

use handwave_study::{
    Basis, Event, Hash, Origin, Recording, Study,
    api::{Format, Wanted},
};
pub use sink::{DiskSink, Sink, ZipSink};

use crate::{
    Cause, Depth, FileError, InFile, archive,
    audio::{Decoder, Source, ending},
    entry::{self, Entry, Mark},
    excerpts::Excerpts,
    folder::Folder,
    names::{Paths, safe_name, without_ending},
    table::is_formula,
    text::read_text,
    write_wav,
};

/// How the README of every export starts.
const TITLE: &str = "# Clips from Handwave";
/// The files of an export that hold neither a recording nor its labels.
pub(crate) const DESCRIPTIONS: [&str; 9] = [
    "README.md",
    "LEFT-OUT.md",
    "analysis.py",
    "answers.csv",
    "config.xml",
    "dictionary.csv",
    "features.npz",
    "labels.csv",
    "participants.csv",
];

pub type Audio<'a> = &'a dyn Fn(Hash) -> Result<Box<dyn Source>, Cause>;

pub struct Export<'a> {
    wanted: Wanted,
    audio: Audio<'a>,
    sink: &'a mut dyn Sink,
    paths: Paths,
    problems: Vec<FileError>,
}

impl<'a> Export<'a> {
    pub fn new(wanted: Wanted, audio: Audio<'a>, sink: &'a mut dyn Sink) -> Self {
        Self { wanted, audio, sink, paths: Paths::default(), problems: Vec::new() }
    }

    /// Writes a study, whose log is `events`. Returns what had to be left out.
    pub fn study(mut self, study: &Study, events: &mut dyn Iterator<Item = Event>) -> Result<Vec<FileError>, Cause> {
        if self.wanted.format == Format::Study {
            self.archive(study, events)?;
            return Ok(self.problems);
        }
        let basis = self.wanted.labels;
        if self.wanted.format != Format::Audiofolder && study.tapes().any(|tape| tape.recording.is_handwriting()) {
            return Err(Cause::Other(
                "this format is for audio, and the study has handwriting; export a data set or the study".into(),
            ));
        }
        self.write(&mut entry::of_study(study, basis))?;
        if self.wanted.format == Format::Audiofolder {
            self.tables_of(study)?;
            if self.wanted.features {
                self.features(entry::of_study(study, basis))?;
            }
        }
        self.sink.put("README.md", readme(self.wanted.format, study, basis).as_bytes())?;
        Ok(self.problems)
    }

    /// Writes the entries of a label file that came without its audio.
    pub fn entries(mut self, entries: Vec<Entry>) -> Result<Vec<FileError>, Cause> {
        self.write(&mut entries.into_iter())?;
        Ok(self.problems)
    }

    fn write(&mut self, entries: &mut dyn Iterator<Item = Entry>) -> Result<(), Cause> {
        match self.wanted.format {
            Format::Audiofolder => self.audiofolder(entries),
            Format::Audacity => self.audacity(entries),
            Format::LabelStudio => self.label_studio(entries),
            Format::EdgeImpulse => self.edge_impulse(entries),
            Format::Study => {
                Err(Cause::Other("a study needs the audio; convert the folder that holds it with this file".into()))
            }
        }
    }

    fn archive(&mut self, study: &Study, events: &mut dyn Iterator<Item = Event>) -> Result<(), Cause> {
        let (wants_bin, audio) = (self.wanted.deleted, self.audio);
        archive::write_log(events, self.sink)?;
        for recording in study.tapes().map(|tape| &tape.recording) {
            self.copy(recording, &archive::path_of(recording))?;
        }
        // An archive that this study came from may have left these out.
        for recording in study.bin().map(|tape| &tape.recording).filter(|it| wants_bin && audio(it.hash).is_ok()) {
            self.copy(recording, &archive::path_of(recording))?;
        }
        for media in study
            .plan
            .iter()
            .flat_map(|plan| &plan.tasks)
            .filter_map(|task| task.media)
            .map(|it| it.hash)
            .collect::<std::collections::BTreeSet<_>>()
        {
            self.copy_stored(media, "a prompt's picture", &format!("media/{media}.bin"))?;
        }
        Ok(())
    }

    /// Keeps a failure that spoils one recording, and not the export.
    fn tolerate<T>(&mut self, name: &str, result: Result<T, Cause>) -> Option<T> {
        result.in_file(name).map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Writes a recording as it came in, if audio is wanted. Returns false if it is wanted and cannot be had.
    fn copy(&mut self, recording: &Recording, path: &str) -> Result<bool, Cause> {
        self.copy_stored(recording.hash, recording.name(), path)
    }

    fn copy_stored(&mut self, hash: Hash, name: &str, path: &str) -> Result<bool, Cause> {
        if !self.wanted.audio {
            return Ok(true);
        }
        let Some(mut source) = self.tolerate(name, (self.audio)(hash)) else { return Ok(false) };
        let len = source.seek(io::SeekFrom::End(0))?;
        source.rewind()?;
        io::copy(&mut source, self.sink.begin(path, len >= u32::MAX.into())?)?;
        Ok(true)
    }

    fn excerpts(&mut self, recording: &Recording) -> Option<Excerpts<'static>> {
        let open = || Ok(Excerpts::new(Decoder::open((self.audio)(recording.hash)?)?, recording.channel)?);
        self.tolerate(recording.name(), open())
    }

    /// Gives each mark a file of its own, and returns their paths; `None` where the audio cannot be had.
    ///
    /// A whole recording is copied if `keeps` its ending. Anything else is cut out as a WAV of this depth.
    fn clips(
        &mut self,
        entry: &Entry,
        recording: &Recording,
        by_label: bool,
        keeps: fn(&str) -> bool,
        depth: Depth,
    ) -> Result<Vec<Option<String>>, Cause> {
        let (stem, own_ending) = name_of(entry);
        let mut excerpts = None;
        let write = |mark: &Mark| {
            let folder = if by_label { label_folder(&mark.label) } else { String::new() };
            if recording.is_handwriting() || (mark.secs.is_none() && keeps(&own_ending)) {
                let path = self.paths.claim(&folder, &stem, &own_ending);
                return Ok(self.copy(recording, &path)?.then_some(path));
            }
            let stem = mark.secs.as_ref().map_or(stem.clone(), |secs| format!("{stem} at {:.3}", secs.start));
            let path = self.paths.claim(&folder, &stem, "wav");
            if self.wanted.audio {
                let Some(excerpts) = excerpts.get_or_insert_with(|| self.excerpts(recording)) else { return Ok(None) };
                let samples = excerpts.read(recording.around(&mark.span(recording))).map_err(Cause::from);
                let Some(samples) = self.tolerate(recording.name(), samples) else { return Ok(None) };
                self.sink.put(&path, &write_wav(&samples, recording.sample_rate_hz, depth))?;
            }
            Ok(Some(path))
        };
        entry.marks.iter().map(write).collect()
    }
}

/// With its slash. The table, not the path, holds the exact label.
pub fn label_folder(label: &str) -> String {
    let folder = format!("{}/", if label.is_empty() { "unlabelled".into() } else { safe_name(label) });
    // Or the table would have to write its paths with an apostrophe.
    if is_formula(&folder) { format!("_{folder}") } else { folder }
}

/// What an export calls a recording, without the ending.
pub(crate) fn stem_of(recording: &Recording) -> String {
    match &recording.origin {
        Origin::File(name) => without_ending(name).into(),
        _ => format!("{}-{:.10}", recording.name(), recording.hash),
    }
}

/// What to call an entry's audio, and its ending.
fn name_of(entry: &Entry) -> (String, String) {
    match &entry.recording {
        Some(recording) => (stem_of(recording), ending(recording.name())),
        None => (without_ending(entry.original_name()).into(), ending(entry.original_name())),
    }
}

/// The format that an export was written in; `None` for a folder that is none.
pub fn format_of(folder: &dyn Folder) -> Option<Format> {
    if archive::find(folder).is_some() {
        return Some(Format::Study);
    }
    let readme = read_text(folder.open("README.md").ok()?).ok()?;
    Format::ALL.into_iter().find(|&format| readme.starts_with(&format!("{TITLE}\n\n{}", layout(format))))
}

fn layout(format: Format) -> &'static str {
    match format {
        Format::Audiofolder => {
            "`metadata.csv` lists the clips, `dictionary.csv` explains every table, and `analysis.py` is a start with pandas."
        }
        Format::Audacity => {
            "Open a recording in Audacity, and the text file of the same name with File > Import > Labels."
        }
        Format::LabelStudio => {
            "Make a project with `config.xml` as its labeling config, and import `tasks.json`. For the audio, let \
             Label Studio serve local files, with this folder as their root."
        }
        Format::EdgeImpulse | Format::Study => "Upload this folder to Edge Impulse, which reads `info.labels`.",
    }
}

fn readme(format: Format, study: &Study, basis: Basis) -> String {
    let layout = layout(format);
    let licence = study
        .plan
        .as_ref()
        .filter(|plan| !plan.licence.is_empty())
        .map(|plan| format!("\nLicence: {}\n", plan.licence));
    format!(
        "{TITLE}\n\n{layout}\n\nThe labels are {}. A model's suggestion is never among them until a person has \
         accepted it, and neither is the label of a practice take or a spoilt one. `_background` marks a clip with nothing in it.\n{}",
        study.describe(basis),
        licence.unwrap_or_default(),
    )
}
