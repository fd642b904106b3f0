//! Finds the labelled clips in a folder, whichever way it is laid out.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::Read,
};

use handwave_study::{Basis, Study};

use crate::{
    Cause, FileError, InFile, archive, audacity,
    audio::is_audio,
    entry::{self, Entry, Mark},
    folder::Folder,
    handwriting::Named,
    label_studio, metadata,
    names::{Names, has_ending, split, without_ending},
    text::{folded, read_text},
};

#[derive(Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// What was left out.
    pub problems: Vec<FileError>,
}

/// Lists a data set. A study's archive or a `metadata.csv` decides if there is one. Otherwise a Label Studio file or a
/// label track does, and failing those the name of the folder that holds a recording.
pub fn list(folder: &dyn Folder) -> Listing {
    list_with(folder, &|_| None)
}

/// `elsewhere` may give the name by which to list a recording that a label file names, and that the folder lacks.
pub fn list_with(folder: &dyn Folder, elsewhere: &dyn Fn(&str) -> Option<String>) -> Listing {
    let mut lister = Lister { folder, names: Names::new(folder.names()), elsewhere, listing: Listing::default() };
    if let Some(archive) = archive::find(folder) {
        lister.attempt(archive.manifest(), |lister| {
            let study: Study = archive.events()?.into_iter().collect();
            let stored = |entry: Entry| {
                let hash = entry.recording.as_ref().expect("it is from a study").hash;
                Entry {
                    file: archive.audio_of(hash).map_or_else(|| format!("recordings/{hash}"), String::clone),
                    ..entry
                }
            };
            lister.listing.entries.extend(entry::of_study(&study, Basis::Settled).map(stored));
            Ok(())
        });
        return lister.listing;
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

    let mut listing = lister.listing;
    let marks = listing.entries.iter_mut().flat_map(|entry| &mut entry.marks);
    let labels = marks.flat_map(|mark| mark.votes.iter_mut().map(|vote| &mut vote.label).chain([&mut mark.label]));
    // A single letter's case is what it says, as when both `n` and `N` are drawn.
    respell(labels.filter(|label| label.chars().count() > 1).collect());
    respell(listing.entries.iter_mut().map(|entry| &mut entry.participant).collect());
    listing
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

/// Gives names that differ only in how they were typed their commonest spelling.
fn respell(names: Vec<&mut String>) {
    let mut spellings = HashMap::<String, BTreeMap<String, usize>>::new();
    names.iter().for_each(|name| *spellings.entry(folded(name)).or_default().entry(name.to_string()).or_default() += 1);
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
    elsewhere: &'a dyn Fn(&str) -> Option<String>,
    listing: Listing,
}

impl Lister<'_> {
    fn attempt(&mut self, file: &str, work: impl FnOnce(&mut Self) -> Result<(), Cause>) {
        if let Err(problem) = work(self).in_file(file) {
            self.listing.problems.push(problem);
        }
    }

    fn complain(&mut self, file: &str, problem: String) {
        self.listing.problems.push(FileError { file: file.into(), cause: Cause::Other(problem) });
    }

    fn text(&self, name: &str) -> Result<String, Cause> {
        Ok(read_text(self.folder.open(name)?)?)
    }

    fn table(&mut self, table: &str) -> Result<(), Cause> {
        for (line, entry) in metadata::parse(&self.text(table)?)? {
            let found = self.names.find(&format!("{}{}", split(table).0, entry.file)).cloned();
            match found.or_else(|| (self.elsewhere)(&entry.file)) {
                Some(file) => self.listing.entries.push(Entry { file, ..entry }),
                None => self.complain(table, format!("line {line}: there is no file {:?} in the data set", entry.file)),
            }
        }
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
                found.extend(entry.spellings().iter().rev().find_map(|name| (self.elsewhere)(name)));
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
        for file in names.iter().filter(|name| is_audio(name) && !listed.contains(*name)) {
            match self.names.find(&format!("{}.txt", without_ending(file))) {
                Some(track) => self.attempt(track, |lister| lister.track(track, file.clone())),
                None => self.listing.entries.push(Entry {
                    file: file.clone(),
                    marks: vec![Mark::new(None, folder_label(file))],
                    ..Entry::default()
                }),
            }
        }
        for track in names.iter().filter(|name| !has_audio && has_ending(name, "txt")) {
            match (self.elsewhere)(&format!("{}.wav", without_ending(track))) {
                Some(file) => self.attempt(track, |lister| lister.track(track, file)),
                None => {
                    self.complain(track, "no recording has this name; bring the track together with its audio".into())
                }
            }
        }
    }

    /// A track whose texts only count its regions marks where, and the file's name says what.
    fn track(&mut self, track: &str, file: String) -> Result<(), Cause> {
        let regions = audacity::parse(&self.text(track)?)?;
        let counts =
            regions.len() > 10 && (1..).zip(&regions).all(|(number, region)| region.text.parse() == Ok(number));
        let by_name = counts && self.names.find(&file).is_some();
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
}
