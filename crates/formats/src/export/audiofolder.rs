//! The data set: a folder for each label, and a `metadata.csv`.

use super::{Export, tables};
use crate::{
    Cause, Depth,
    entry::{Entry, Mark},
    metadata,
    table::{CsvWriter, is_formula},
};

fn shown(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// In the order of [`tables::CLIPS`].
fn row(path: String, entry: &Entry, mark: &Mark) -> [String; 20] {
    let (recording, status, suggestion) = (entry.recording.as_ref(), mark.status.as_ref(), mark.suggestion());
    let secs = mark.secs.clone().or(entry.secs().map(|secs| 0.0..secs));
    [
        path,
        mark.label.clone(),
        entry.participant.clone(),
        entry.sitting.clone(),
        shown(entry.carrier_hz.map(|hz| format!("{hz:.0}"))),
        shown(recording.map(|it| it.sample_rate_hz)),
        shown(recording.map(|it| it.clipped)),
        entry.simulated.to_string(),
        entry.renamed_from.clone(),
        shown(secs.as_ref().map(|secs| format!("{:.6}", secs.start))),
        shown(secs.as_ref().map(|secs| format!("{:.6}", secs.end))),
        shown(status.map(|it| it.clip)),
        shown(recording.map(|it| it.hash)),
        shown(status.map(|it| it.source)),
        shown(status.map(|it| it.state.name())),
        shown(status.and_then(|it| Some(it.spoilt?.name()))),
        shown(suggestion.map(|it| it.label)),
        shown(suggestion.map(|it| it.model)),
        shown(suggestion.map(|it| format!("{:.3}", it.confidence))),
        mark.note.clone(),
    ]
}

impl Export<'_> {
    pub(super) fn audiofolder(&mut self, entries: &mut dyn Iterator<Item = Entry>) -> Result<(), Cause> {
        let mut entries = entries.peekable();
        if entries.peek().is_some_and(|entry| entry.recording.is_none()) {
            return self.sink.put(metadata::NAME, &without_audio(entries));
        }
        let mut table = tables::CLIPS.writer();
        for entry in entries {
            let recording = entry.recording.as_ref().expect("entries are all of a study, or none is");
            if entry.marks.is_empty() {
                self.tolerate::<()>(
                    recording.name(),
                    Err(Cause::Other("no clip has been cut from this recording".into())),
                );
            }
            for (mark, path) in entry.marks.iter().zip(self.clips(&entry, recording, true, |_| true, Depth::Float32)?) {
                path.into_iter().for_each(|path| table.row(row(path, &entry, mark)));
            }
        }
        self.sink.put(metadata::NAME, &table.finish())
    }
}

/// Nothing can be cut, so the table says where each clip lies.
fn without_audio(entries: impl Iterator<Item = Entry>) -> Vec<u8> {
    let header = [
        "file_name",
        "label",
        "participant",
        "sitting",
        "carrier_hz",
        "start",
        "end",
        "suggestion",
        "suggested_by",
        "confidence",
        "note",
    ];
    let mut table = CsvWriter::new(&header);
    for entry in entries {
        let path = if is_formula(&entry.file) { format!("./{}", entry.file) } else { entry.file.clone() };
        for mark in &entry.marks {
            let [file, label, participant, sitting, carrier, .., suggestion, by, confidence, note] =
                row(path.clone(), &entry, mark);
            let [start, end] = [mark.secs.as_ref().map(|it| it.start), mark.secs.as_ref().map(|it| it.end)].map(shown);
            table.row([file, label, participant, sitting, carrier, start, end, suggestion, by, confidence, note]);
        }
    }
    table.finish()
}
