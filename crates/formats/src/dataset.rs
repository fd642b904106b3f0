//! Finds the labelled clips in a folder, whichever way it is laid out.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::Read,
};

use handwave_study::{Basis, Hash, Known, Study, access::MAX_NOTE_BYTES};
use unicode_normalization::UnicodeNormalization;

use crate::{
    Cause, FileError, InFile,
    archive::{self, Archive},
    audacity,
    audio::is_audio,
    edge_impulse,
    entry::{self, Entry, Mark},
    export::DESCRIPTIONS,
    folder::Folder,
    handwriting::Named,
    label_studio, metadata,
    names::{Names, has_ending, split, without_ending},
    text::{folded, read_text},
};

#[derive(Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// What was left out because something is wrong with it.
    pub problems: Vec<FileError>,
    /// Every other file that was left out.
    pub skipped: Vec<FileError>,
}

/// Gives the name by which to list a recording that a label file names, and that the folder lacks. An export also says
/// which hash that had.
pub type Elsewhere<'a> = &'a dyn Fn(&str, Option<Hash>) -> Option<String>;

/// Lists a data set. A study's archive or a `metadata.csv` decides if there is one. Otherwise a Label Studio file, an
/// `info.labels` or a label track does, and failing those the name of the folder that holds a recording.
pub fn list(folder: &dyn Folder) -> Listing {
    list_with(folder, &|_, _| None, &Known::default())
}

/// The same for a study, whose spellings of labels and participants are kept to.
pub fn list_with(folder: &dyn Folder, elsewhere: Elsewhere<'_>, known: &Known) -> Listing {
    let names = Names::new(folder.names());
    let mut lister = Lister { folder, names, elsewhere, known, listing: Listing::default(), read: HashSet::new() };
    if let Some(archive) = archive::find(folder) {
        lister.attempt(archive.manifest(), |lister| lister.archive(&archive));
        return Listing { skipped: beside(&archive, folder), ..lister.listing };
    }
    let tables: Vec<&String> =
        folder.names().iter().filter(|name| split(name).1.eq_ignore_ascii_case(metadata::NAME)).collect();
    let has_audio = folder.names().iter().any(|name| is_audio(name));
    let writings = if has_audio || !tables.is_empty() { Vec::new() } else { writings(folder) };
    let has_audio = has_audio || !writings.is_empty();
    lister.listing.entries.extend(writings);
    // Without recordings, a table is the point whatever it is called.
    let tables = if has_audio || !tables.is_empty() {
        tables
    } else {
        folder.names().iter().filter(|it| has_ending(it, "csv")).collect()
    };
    tables.iter().for_each(|name| lister.attempt(name, |lister| lister.table(name)));
    if tables.is_empty() {
        lister.the_rest(has_audio);
    }
    lister.skip_what_is_left();

    let mut listing = lister.listing;
    let marks = listing.entries.iter_mut().flat_map(|entry| &mut entry.marks);
    let labels = marks.flat_map(|mark| mark.votes.iter_mut().map(|vote| &mut vote.label).chain([&mut mark.label]));
    // A single letter's case is what it says, as when both `n` and `N` are drawn.
    respell(labels.filter(|label| label.nfc().count() > 1).collect(), &known.labels);
    respell(listing.entries.iter_mut().map(|entry| &mut entry.participant).collect(), &known.participants);
    listing
}

/// The files that are no part of the archive in their folder.
pub(crate) fn beside(archive: &Archive<'_>, folder: &dyn Folder) -> Vec<FileError> {
    let others = folder.names().iter().filter(|name| !archive.has(name));
    others.map(|name| left_out(name, "it lies beside a study's archive; import it by itself")).collect()
}

fn left_out(file: &str, reason: impl Into<String>) -> FileError {
    FileError { file: file.into(), cause: Cause::Other(reason.into()) }
}

/// The handwriting files, in the order of their numbers. Of one that is there in both forms, the array is taken.
pub fn writings(folder: &dyn Folder) -> Vec<Entry> {
    // A table of labels starts with neither a number nor a column of times.
    let looks_so = |name: &String| {
        let mut start = Vec::new();
        drop(folder.open(name).map(|file| file.take(1000).read_to_end(&mut start)));
        let start =
            String::from_utf8_lossy(&start).to_lowercase().replace(['\0', '_', ' ', '\u{feff}', '\u{fffd}'], "");
        !start.contains("filename")
            && (start.starts_with(|letter: char| letter.is_ascii_digit()) || start.contains("tms"))
    };
    let is_wanted = |name: &&String| {
        let has_array = || folder.names().binary_search(&format!("{}.npy", without_ending(name))).is_ok();
        has_ending(name, "npy")
            || (has_ending(name, "csv") && !has_array() && (Named::of(name).is_some() || looks_so(name)))
    };
    let mut files: Vec<_> =
        folder.names().iter().filter(is_wanted).map(|file| (Named::of(file), file.clone())).collect();
    files.sort();
    let entry = |(named, file): (Option<Named>, String)| Entry {
        participant: named.as_ref().map(Named::participant).unwrap_or_default(),
        sitting: named.as_ref().map(Named::sitting).unwrap_or_default(),
        marks: vec![Mark::new(None, named.map_or_else(|| folder_label(&file), |named| named.content))],
        file,
        ..Entry::default()
    };
    files.into_iter().map(entry).collect()
}

/// Gives names that differ only in how they were typed a `known` spelling, or else their commonest.
fn respell(mut names: Vec<&mut String>, known: &[String]) {
    let exact: HashSet<&String> = known.iter().collect();
    names.retain(|name| !exact.contains(&**name));
    let mut spellings = HashMap::<String, BTreeMap<String, usize>>::new();
    let counted = names.iter().map(|name| (name.to_string(), 1));
    for (name, weight) in counted.chain(known.iter().map(|name| (name.clone(), names.len() + 1))) {
        *spellings.entry(folded(&name)).or_default().entry(name).or_default() += weight;
    }
    for name in names {
        *name = spellings[&folded(name)]
            .iter()
            .max_by_key(|(_, count)| **count)
            .map_or(String::new(), |(spelling, _)| spelling.clone());
    }
}

pub(crate) fn folder_label(file: &str) -> String {
    split(split(file).0.trim_end_matches('/')).1.trim().to_owned()
}

struct Lister<'a> {
    folder: &'a dyn Folder,
    names: Names<'a>,
    elsewhere: Elsewhere<'a>,
    known: &'a Known,
    listing: Listing,
    /// The label files that have been read, or tried.
    read: HashSet<String>,
}

impl Lister<'_> {
    fn attempt(&mut self, file: &str, work: impl FnOnce(&mut Self) -> Result<(), Cause>) {
        self.read.insert(file.into());
        if let Err(problem) = work(self).in_file(file) {
            self.listing.problems.push(problem);
        }
    }

    fn complain(&mut self, file: &str, problem: String) {
        self.listing.problems.push(left_out(file, problem));
    }

    fn text(&self, name: &str) -> Result<String, Cause> {
        Ok(read_text(self.folder.open(name)?)?)
    }

    fn archive(&mut self, archive: &Archive<'_>) -> Result<(), Cause> {
        let study: Study = archive.events()?.into_iter().collect();
        let stored = |entry: Entry| {
            let hash = entry.recording.as_ref().expect("it is from a study").hash;
            Entry { file: archive.audio_of(hash).map_or_else(|| format!("recordings/{hash}"), String::clone), ..entry }
        };
        self.listing.entries.extend(entry::of_study(&study, Basis::Settled).map(stored));
        Ok(())
    }

    /// Lists an entry whose file is named from the folder of a `list`, or says at which `place` in that it is missing.
    fn add_listed(&mut self, list: &str, place: &str, entry: Entry) {
        let found = self.names.find(&format!("{}{}", split(list).0, entry.file)).cloned();
        match found.or_else(|| (self.elsewhere)(&entry.file, entry.source())) {
            Some(file) => self.listing.entries.push(Entry { file, ..entry }),
            None => self.complain(list, format!("{place}there is no file {:?} in the data set", entry.file)),
        }
    }

    fn table(&mut self, table: &str) -> Result<(), Cause> {
        for (line, entry) in metadata::parse(&self.text(table)?)? {
            self.add_listed(table, &format!("line {line}: "), entry);
        }
        Ok(())
    }

    fn edge_impulse(&mut self, list: &str) -> Result<(), Cause> {
        edge_impulse::parse(&self.text(list)?)?.into_iter().for_each(|entry| self.add_listed(list, "", entry));
        Ok(())
    }

    fn tasks(&mut self, tasks: &str) -> Result<(), Cause> {
        for entry in label_studio::parse(&self.text(tasks)?)? {
            let mut found: Vec<String> = entry
                .spellings()
                .iter()
                .map(|it| self.names.resembling(it))
                .find(|it| !it.is_empty())
                .into_iter()
                .flatten()
                .cloned()
                .collect();
            if found.is_empty() {
                found.extend(entry.spellings().iter().rev().find_map(|name| (self.elsewhere)(name, entry.source())));
            }
            match &found[..] {
                [file] => self.listing.entries.push(Entry { file: file.clone(), ..entry }),
                [] => self.complain(tasks, format!("there is no file {:?} in the data set", split(&entry.file).1)),
                several => self.complain(tasks, format!("{:?} could be any of {several:?}", split(&entry.file).1)),
            }
        }
        Ok(())
    }

    fn the_rest(&mut self, has_audio: bool) {
        let names = self.folder.names();
        for name in names.iter().filter(|name| split(name).1 == edge_impulse::NAME) {
            self.attempt(name, |lister| lister.edge_impulse(name));
        }
        for name in names.iter().filter(|name| has_ending(name, "json")) {
            // Other programs leave JSON of their own beside the audio.
            let is_tasks = |text: String| {
                ["\"annotations\"", "\"annotation_id\"", "\"predictions\""].iter().any(|key| text.contains(key))
            };
            if !has_audio || self.text(name).is_ok_and(is_tasks) {
                self.attempt(name, |lister| lister.tasks(name));
            }
        }
        let listed: HashSet<String> = self.listing.entries.iter().map(|entry| entry.file.clone()).collect();
        names.iter().filter(|name| is_audio(name) && !listed.contains(*name)).for_each(|file| self.recording(file));
        for track in names.iter().filter(|name| has_ending(name, "txt")) {
            match (self.elsewhere)(&format!("{}.wav", without_ending(track)), None) {
                _ if self.read.contains(track) => {}
                Some(file) => self.attempt(track, |lister| lister.track(&lister.text(track)?, file)),
                None if has_audio => {}
                None => self.attempt(track, |_| {
                    Err(Cause::Other("no recording has this name; bring the track together with its audio".into()))
                }),
            }
        }
    }

    /// A text file of the same name is its label track, or else a note on it.
    fn recording(&mut self, file: &str) {
        let mut mark = Mark::new(None, folder_label(file));
        let listed = self.listing.entries.len();
        if let Some(beside) = self.names.find(&format!("{}.txt", without_ending(file))) {
            self.attempt(beside, |lister| {
                let text = lister.text(beside)?;
                if audacity::has_regions(&text) || audacity::parse(&text).is_ok() {
                    // If the track is faulty, the folder's name is still no label for all that it marks.
                    mark = Mark::default();
                    return lister.track(&text, file.into());
                }
                let too_long = || Cause::Other(format!("this note is longer than {MAX_NOTE_BYTES} bytes"));
                mark.note = Some(text.trim()).filter(|note| note.len() <= MAX_NOTE_BYTES).ok_or_else(too_long)?.into();
                Ok(())
            });
        }
        if self.listing.entries.len() == listed {
            self.listing.entries.push(Entry { file: file.into(), marks: vec![mark], ..Entry::default() });
        }
    }

    /// A track whose texts only count its regions marks where, and the file's name says what.
    fn track(&mut self, text: &str, file: String) -> Result<(), Cause> {
        let regions = audacity::parse(text)?;
        let counts =
            regions.len() > 10 && (1..).zip(&regions).all(|(number, region)| region.text.parse() == Ok(number));
        // A track that is only converted stays as it is.
        let by_name = counts && (self.names.find(&file).is_some() || !self.known.recordings.is_empty());
        let is_whole = matches!(&regions[..], [only] if only.secs == audacity::WHOLE);
        let mark = |region: audacity::Region| {
            Mark::new(
                (!is_whole).then_some(region.secs),
                if by_name { without_ending(split(&file).1).into() } else { region.text },
            )
        };
        let marks = regions.into_iter().map(mark).collect();
        self.listing.entries.push(Entry { file, marks, ..Entry::default() });
        Ok(())
    }

    fn skip_what_is_left(&mut self) {
        let Self { folder, listing, read, .. } = self;
        let listed: HashSet<&str> = listing.entries.iter().map(|entry| &*entry.file).collect();
        let is_export = !read.is_empty();
        for name in folder.names().iter().filter(|name| !listed.contains(name.as_str()) && !read.contains(*name)) {
            let reason = match name {
                _ if is_export && DESCRIPTIONS.contains(&split(name).1) => continue,
                _ if is_audio(name) => "metadata.csv does not list it",
                _ if listed.contains(&*format!("{}.npy", without_ending(name))) => {
                    "the .npy of its name was read instead"
                }
                _ => "it is not a recording, or a label file that goes with one",
            };
            listing.skipped.push(left_out(name, reason));
        }
    }
}
