//! Audacity label tracks: `start<TAB>end<TAB>text`, in seconds.

use std::{fmt::Write, ops::Range};

use crate::text::{TextError, number};

/// A track with nothing but a point here labels the whole recording, whatever its length.
pub const WHOLE: Range<f64> = 0.0..0.0;

const SEPARATORS: [char; 5] = ['\t', ';', '|', ' ', ','];

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub secs: Range<f64>,
    pub text: String,
}

/// Reads a track, also as a spreadsheet or an editor leaves it: under a title or a header, with
/// decimal commas, quotes or another separator.
pub fn parse(text: &str) -> Result<Vec<Region>, TextError> {
    let mut regions = Vec::new();
    let mut heading = None;
    for (line, text) in (1..).zip(text.lines()) {
        // A line that starts with a backslash holds the frequencies of the region before it.
        // One that starts with `#` is a comment, unless it is a spreadsheet's error in place of a region's start.
        let (start, has_end) =
            (text.trim_start_matches([' ', '"']), text.split(['\t', ';']).nth(1).and_then(number).is_some());
        let is_aside = start.starts_with('\\') || (start.starts_with('#') && !has_end);
        if !text.contains(char::is_alphanumeric) || is_aside {
            continue;
        }
        let error = |problem: &str| TextError::Line { line, problem: format!("{text:?} {problem}") };
        match SEPARATORS.into_iter().find_map(|separator| region(text, separator)) {
            Some(region) if region.secs.start < 0.0 || region.secs.end < region.secs.start => {
                return Err(error("ends before it starts, or starts before 0"));
            }
            Some(region) => regions.push(region),
            None if regions.is_empty() && text.split(['\t', ';']).all(|cell| number(cell).is_none()) => {
                heading.get_or_insert(error("is not a start, an end and a label"));
            }
            None => return Err(error("is not a start, an end and a label")),
        }
    }
    match heading {
        Some(error) if regions.is_empty() => Err(error),
        _ => Ok(regions),
    }
}

/// Whether any line of a text is a region. One that has none is about something else.
pub(crate) fn has_regions(text: &str) -> bool {
    text.lines().any(|line| SEPARATORS.into_iter().any(|separator| region(line, separator).is_some()))
}

fn region(line: &str, separator: char) -> Option<Region> {
    let unquoted = |cell: &str| {
        let cell = cell.trim_matches(|letter: char| letter.is_whitespace() || letter == separator);
        cell.strip_prefix('"')
            .and_then(|cell| cell.strip_suffix('"'))
            .map_or(cell.to_owned(), |cell| cell.replace("\"\"", "\""))
    };
    let (start, rest) = line.trim_start_matches([' ', separator]).split_once(separator)?;
    let rest = rest.trim_start_matches([' ', separator]);
    let (end, text) = rest.split_once(separator).unwrap_or((rest, ""));
    // Audacity itself never quotes, so there quotes belong to the label.
    let text = if separator == '\t' && !start.starts_with('"') { text.trim().to_owned() } else { unquoted(text) };
    Some(Region { secs: number(&unquoted(start))?..number(&unquoted(end))?, text })
}

pub fn write(regions: &[Region]) -> String {
    regions.iter().fold(String::new(), |mut track, Region { secs, text }| {
        writeln!(track, "{:.6}\t{:.6}\t{}", secs.start, secs.end, text.replace(['\t', '\n', '\r'], " "))
            .expect("it is in memory");
        track
    })
}
