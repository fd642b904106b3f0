//! File names: finding the one that a label file means, and making ones that are safe to write.

use std::collections::{HashMap, HashSet};

use crate::text::folded;

/// File systems take 255 bytes, and a name may yet get a number and an ending.
const MAX_BYTES: usize = 200;

/// The folder, with its slash, and the file's own name.
pub fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('/').map_or(0, |slash| slash + 1))
}

pub fn without_ending(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(name, |(stem, _)| stem)
}

pub fn has_ending(name: &str, ending: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
}

/// Finds names as Windows and macOS do: exactly, or else in another letter case.
pub(crate) struct Names<'a> {
    sorted: &'a [String],
    by_folded: HashMap<String, &'a String>,
    by_gist: HashMap<String, Vec<&'a String>>,
}

/// What is left of a file's own name after Label Studio has stored it.
pub(crate) fn gist(name: &str) -> String {
    let name = folded(split(name).1.trim()).replace(' ', "_");
    name.chars().filter(|&letter| letter.is_alphanumeric() || "-_.".contains(letter)).collect()
}

impl<'a> Names<'a> {
    pub fn new(sorted: &'a [String]) -> Self {
        let mut by_gist = HashMap::<_, Vec<_>>::new();
        sorted.iter().for_each(|name| by_gist.entry(gist(name)).or_default().push(name));
        Self { sorted, by_folded: sorted.iter().map(|name| (folded(name), name)).collect(), by_gist }
    }

    pub fn find(&self, name: &str) -> Option<&'a String> {
        let exact =
            self.sorted.binary_search_by(|known| known.as_str().cmp(name)).ok().map(|index| &self.sorted[index]);
        exact.or_else(|| self.by_folded.get(&folded(name)).copied())
    }

    /// Those that fit a path from another computer best: by their own name, and then by their folders.
    pub fn resembling(&self, path: &str) -> Vec<&'a String> {
        let shared =
            |name: &str| name.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| folded(a) == folded(b)).count();
        let mut found = self.by_gist.get(&gist(path)).cloned().unwrap_or_default();
        let most = found.iter().map(|name| shared(name)).max();
        found.retain(|name| Some(shared(name)) == most);
        found
    }
}

/// A name that is safe as one part of a path on every system. It may not be unique.
pub fn safe_name(text: &str) -> String {
    let safe = |letter: char| if letter.is_control() || r#"/\:*?"<>|"#.contains(letter) { '_' } else { letter };
    let name: String = text[..text.floor_char_boundary(MAX_BYTES)].chars().map(safe).collect();
    let name = name.trim_matches([' ', '.']);
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let device = ["", "CON", "PRN", "AUX", "NUL", "COM", "LPT"]
        .contains(&stem.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    if (device && stem.parse::<u64>().is_err()) || name == "__MACOSX" { format!("_{name}") } else { name.into() }
}

/// Hands out paths that differ on every system, and in more than their endings.
#[derive(Default)]
pub struct Paths {
    taken: HashSet<String>,
    /// The last number that each name was given.
    numbers: HashMap<String, usize>,
}

impl Paths {
    /// `folder` is empty or ends with a slash.
    pub fn claim(&mut self, folder: &str, stem: &str, ending: &str) -> String {
        let wanted = format!("{folder}{}", safe_name(stem));
        let mut path = wanted.clone();
        while !self.taken.insert(folded(&path)) {
            let number = self.numbers.entry(folded(&wanted)).or_insert(1);
            *number += 1;
            path = format!("{wanted} ({number})");
        }
        format!("{path}.{ending}")
    }
}
