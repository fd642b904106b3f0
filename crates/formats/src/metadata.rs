//! Reads `metadata.csv`, as Hugging Face's audiofolder has it.

use std::collections::HashMap;

use handwave_study::{How, Layer};

use crate::{
    dataset::folder_label,
    entry::{Entry, Mark, Provenance, Vote},
    table::Table,
    text::TextError,
};

pub const NAME: &str = "metadata.csv";

/// Each recording with the first line that names it. Its `file` is as the table has it.
pub(crate) fn parse(text: &str) -> Result<Vec<(u64, Entry)>, TextError> {
    let table = Table::parse(text, "file_name")?;
    let (label, participant) = (table.column(&["label", "class"]), table.column(&["participant", "person"]));
    let [file, sitting, carrier, start, end, simulated, original_name, note, suggestion, suggested_by, confidence] = [
        "file_name",
        "sitting",
        "carrier_hz",
        "start",
        "end",
        "simulated",
        "original_name",
        "note",
        "suggestion",
        "suggested_by",
        "confidence",
    ]
    .map(|name| table.column(&[name]));

    let [recording, recording_start, recording_end] =
        ["recording", "recording_start", "recording_end"].map(|name| table.column(&[name]));

    let (mut entries, mut places) = (Vec::<(u64, Entry)>::new(), HashMap::new());
    for row in table.rows() {
        let file = row.text(file).replace('\\', "/").trim_start_matches("./").to_owned();
        let carrier_hz = row.number(carrier)?;
        if file.is_empty() {
            return Err(row.error("it names no file".into()));
        } else if carrier_hz.is_some_and(|hz| !(5000.0..96_000.0).contains(&hz)) {
            return Err(row.error(format!("{:?} is no carrier; write it in hertz, as 19000", row.text(carrier))));
        }
        let secs = match (row.number(start)?, row.number(end)?) {
            (None, None) => None,
            (Some(start), Some(end)) if 0.0 <= start && start <= end => Some(start..end),
            _ => return Err(row.error("start and end must both be seconds, in that order".into())),
        };
        let label = if label.is_some() { row.text(label).into() } else { folder_label(&file) };
        let mut mark = Mark { note: row.text(note).into(), ..Mark::new(secs, label) };
        if let ([label, name], true) =
            ([suggestion, suggested_by].map(|it| row.text(it).to_owned()), !row.text(suggested_by).is_empty())
        {
            let how = How::Suggested(row.number(confidence)?.unwrap_or(0.0).clamp(0.0, 1.0) as f32);
            mark.votes.push(Vote { layer: Layer::Model(name.clone()), name, label, how, relayed: false });
        }

        let (participant, sitting) = (row.text(participant).to_owned(), row.text(sitting).to_owned());
        let place = *places.entry((file.clone(), participant.clone(), sitting.clone())).or_insert(entries.len());
        if place == entries.len() {
            let (simulated, renamed_from) =
                (row.text(simulated).eq_ignore_ascii_case("true"), row.text(original_name).into());
            let provenance = Provenance::parse([recording, recording_start, recording_end].map(|it| row.text(it)));
            entries.push((
                row.line,
                Entry {
                    file,
                    participant,
                    sitting,
                    carrier_hz,
                    simulated,
                    renamed_from,
                    provenance,
                    ..Entry::default()
                },
            ));
        }
        entries[place].1.marks.push(mark);
    }
    match entries.is_empty() {
        true => Err(TextError::Line { line: 1, problem: "the table has a header and no rows".into() }),
        false => Ok(entries),
    }
}
