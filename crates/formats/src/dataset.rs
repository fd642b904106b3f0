//! Finds the labelled clips in a folder, whichever way it is laid out.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use handwave_signal::{
    Kind,
    clip::{self, Clip, ClipError},
};

use crate::{
    Cause, FileError, InFile, audacity,
    audio::{Decoder, is_audio},
    facts::{Facts, excerpts, read_clip},
    folder::Folder,
    table::Table,
    text::{TextError, folded, read_text},
};

pub const METADATA: &str = "metadata.csv";
/// A marked region is cut with this much around it, as a live gesture is.
const CONTEXT_SECS: f64 = 0.1;

/// One recording of a data set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub file: String,
    /// Empty where the data set does not say.
    pub participant: String,
    pub sitting: String,
    pub carrier_hz: Option<f64>,
    pub simulated: bool,
    renamed_from: String,
    pub marks: Vec<Mark>,
}

/// One clip of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// `None` for the whole recording.
    pub secs: Option<Range<f64>>,
    /// Empty if it has none.
    pub label: String,
}

/// Lists a data set. A `metadata.csv` decides if there is one; otherwise a label track beside a
/// recording does, and failing that the name of the folder that holds it.
pub fn list(folder: &dyn Folder) -> Result<Vec<Entry>, FileError> {
    let mut entries = as_written(folder)?;
    // A single letter's case is what it says, as when both `n` and `N` are drawn.
    respell(
        entries
            .iter_mut()
            .flat_map(|entry| &mut entry.marks)
            .map(|mark| &mut mark.label)
            .filter(|label| label.chars().count() > 1)
            .collect(),
    );
    respell(entries.iter_mut().map(|entry| &mut entry.participant).collect());
    Ok(entries)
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

fn as_written(folder: &dyn Folder) -> Result<Vec<Entry>, FileError> {
    let names = Names::new(folder.names());
    let tables: Vec<&String> =
        folder.names().iter().filter(|name| split(name).1.eq_ignore_ascii_case(METADATA)).collect();
    if !tables.is_empty() {
        let listed = tables.into_iter().map(|name| from_table(folder, &names, name).in_file(name));
        return Ok(listed.collect::<Result<Vec<_>, _>>()?.concat());
    }
    let entry = |file: &String| {
        let marks = match names.find(&format!("{}.txt", without_ending(file))) {
            Some(track) => from_track(folder, track, file).in_file(track)?,
            None => vec![Mark { secs: None, label: folder_label(file) }],
        };
        Ok(Entry { file: file.clone(), marks, ..Entry::default() })
    };
    folder.names().iter().filter(|name| is_audio(name)).map(entry).collect()
}

/// The folder, with its slash, and the file's own name.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('/').map_or(0, |slash| slash + 1))
}

fn without_ending(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn folder_label(file: &str) -> String {
    split(split(file).0.trim_end_matches('/')).1.trim().to_owned()
}

/// Finds names as Windows and macOS do: exactly, or else in another letter case.
struct Names<'a> {
    sorted: &'a [String],
    by_folded: HashMap<String, &'a String>,
}

impl<'a> Names<'a> {
    fn new(sorted: &'a [String]) -> Self {
        Self { sorted, by_folded: sorted.iter().map(|name| (folded(name), name)).collect() }
    }

    fn find(&self, name: &str) -> Option<&'a String> {
        let exact =
            self.sorted.binary_search_by(|known| known.as_str().cmp(name)).ok().map(|index| &self.sorted[index]);
        exact.or_else(|| self.by_folded.get(&folded(name)).copied())
    }
}

fn from_table(folder: &dyn Folder, names: &Names<'_>, table_name: &str) -> Result<Vec<Entry>, Cause> {
    let table = Table::parse(&read_text(folder.open(table_name)?)?, "file_name")?;
    let (file, label) = (table.column(&["file_name"]), table.column(&["label", "class"]));
    let (participant, sitting) = (table.column(&["participant", "person"]), table.column(&["sitting"]));
    let (carrier, start, end) = (table.column(&["carrier_hz"]), table.column(&["start"]), table.column(&["end"]));

    let (simulated, original_name) = (table.column(&["simulated"]), table.column(&["original_name"]));

    let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
    for row in table.rows() {
        let name = row.text(file).replace('\\', "/");
        let name = format!("{}{}", split(table_name).0, name.trim_start_matches("./"));
        let file = names
            .find(&name)
            .ok_or_else(|| row.error(format!("there is no file {:?} in the data set", row.text(file))))?;
        let carrier_hz = row.number(carrier)?;
        if carrier_hz.is_some_and(|hz| !(5000.0..96_000.0).contains(&hz)) {
            return Err(row
                .error(format!("{:?} is no carrier; write it in hertz, as 19000", row.text(carrier)))
                .into());
        }
        let secs = match (row.number(start)?, row.number(end)?) {
            (None, None) => None,
            (Some(start), Some(end)) if 0.0 <= start && start <= end => Some(start..end),
            _ => return Err(row.error("start and end must both be seconds, in that order".into()).into()),
        };
        let (participant, sitting) = (row.text(participant).to_owned(), row.text(sitting).to_owned());
        let place = *places.entry((file, participant.clone(), sitting.clone())).or_insert(entries.len());
        if place == entries.len() {
            let (simulated, renamed_from) =
                (row.text(simulated).eq_ignore_ascii_case("true"), row.text(original_name).into());
            entries.push(Entry {
                file: file.clone(),
                participant,
                sitting,
                carrier_hz,
                simulated,
                renamed_from,
                marks: Vec::new(),
            });
        }
        entries[place]
            .marks
            .push(Mark { secs, label: if label.is_some() { row.text(label).into() } else { folder_label(file) } });
    }
    if entries.is_empty() {
        return Err(TextError::Line { line: 1, problem: "the table has a header and no rows".into() }.into());
    }
    Ok(entries)
}

/// A track whose texts are missing or only count its regions marks where, and the file's name says what.
fn from_track(folder: &dyn Folder, track: &str, file: &str) -> Result<Vec<Mark>, Cause> {
    let regions = audacity::parse(&read_text(folder.open(track)?)?)?;
    let counts = regions.len() > 10 && (1..).zip(&regions).all(|(number, region)| region.text.parse() == Ok(number));
    let by_name = counts || regions.iter().all(|region| region.text.is_empty());
    let mark = |region: audacity::Region| Mark {
        secs: Some(region.secs),
        label: if by_name { without_ending(split(file).1).into() } else { region.text },
    };
    Ok(regions.into_iter().map(mark).collect())
}

impl Mark {
    /// Its samples in a recording with these facts.
    pub fn span(&self, facts: &Facts) -> Range<u64> {
        let sample = |secs: f64| ((secs * f64::from(facts.sample_rate_hz)) as u64).min(facts.frames);
        self.secs
            .as_ref()
            .map_or(0..facts.frames, |secs| sample(secs.start - CONTEXT_SECS)..sample(secs.end + CONTEXT_SECS))
    }
}

impl Entry {
    /// The name that the recording had before any export renamed it.
    pub fn original_name(&self) -> &str {
        if self.renamed_from.is_empty() { split(&self.file).1 } else { &self.renamed_from }
    }

    /// The clip of each mark, of the `wanted` kind or else of whichever the recording is.
    pub fn read(&self, folder: &dyn Folder, wanted: Option<Kind>) -> Result<Vec<Result<Clip, ClipError>>, Cause> {
        let open = || Ok::<_, Cause>(Decoder::open(folder.open(&self.file)?)?);
        if self.marks.iter().all(|mark| mark.secs.is_none()) {
            return Ok(vec![Ok(read_clip(open()?, wanted, self.carrier_hz)?); self.marks.len()]);
        }
        let facts = Facts::of(open()?)?.with_stated_carrier(self.carrier_hz);
        facts.check(wanted.unwrap_or(facts.kind()))?;
        // One second more than a clip may last is enough to have it refused.
        let most = (clip::LONGEST_SECS as u64 + 1) * u64::from(facts.sample_rate_hz);
        let spans =
            self.marks.iter().map(|mark| mark.span(&facts)).map(|span| span.start..span.end.min(span.start + most));
        let excerpts = excerpts(open()?, facts.channel, &spans.collect::<Vec<_>>())?;
        Ok(excerpts.iter().map(|samples| Clip::from_audio(samples, facts.sample_rate_hz, facts.carrier_hz)).collect())
    }
}
