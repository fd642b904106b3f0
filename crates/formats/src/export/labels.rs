//! For other tools: Audacity, Label Studio and Edge Impulse.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Export, name_of};
use crate::{
    Cause, Depth,
    audacity::{self, Region},
    edge_impulse,
    entry::Entry,
    label_studio,
};

/// Every so many participants, one is for testing.
const TEST_EVERY: usize = 5;

fn pretty(value: &Value) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("it is plain data")
}

impl Export<'_> {
    /// Writes an entry's whole recording into a folder, and returns its path.
    fn whole(&mut self, entry: &Entry, folder: &str) -> Result<String, Cause> {
        let (stem, ending) = name_of(entry);
        let path = self.paths.claim(folder, &stem, &ending);
        entry.recording.as_ref().map(|recording| self.copy(recording, &path)).transpose()?;
        Ok(path)
    }

    pub(super) fn audacity(&mut self, entries: &mut dyn Iterator<Item = Entry>) -> Result<(), Cause> {
        for entry in entries {
            let (path, mut regions) = (self.whole(&entry, "")?, Vec::new());
            for mark in &entry.marks {
                let whole =
                    || entry.secs().map(|secs| 0.0..secs).or((entry.marks.len() == 1).then_some(audacity::WHOLE));
                let problem = || {
                    Cause::Other(format!(
                        "{:?} labels the whole recording, whose length is not known without it",
                        mark.label
                    ))
                };
                let secs = self.tolerate(entry.original_name(), mark.secs.clone().or_else(whole).ok_or_else(problem));
                regions.extend(secs.map(|secs| Region { secs, text: mark.label.clone() }));
            }
            self.sink
                .put(&format!("{}.txt", crate::names::without_ending(&path)), audacity::write(&regions).as_bytes())?;
        }
        Ok(())
    }

    pub(super) fn label_studio(&mut self, entries: &mut dyn Iterator<Item = Entry>) -> Result<(), Cause> {
        let (mut tasks, mut labels) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            let path = self.whole(&entry, "audio/")?;
            tasks.extend(if tasks.is_empty() { b"[\n" } else { b",\n" });
            tasks.extend(label_studio::task(&entry, &path).to_string().bytes());
            let used = entry
                .marks
                .iter()
                .flat_map(|mark| mark.suggestion().map(|it| it.label).into_iter().chain([&*mark.label]));
            labels.extend(used.filter(|label| !label.is_empty()).map(String::from));
        }
        tasks.extend(if tasks.is_empty() { b"[]\n" } else { b"\n]\n" });
        self.sink.put("tasks.json", &tasks)?;
        self.sink.put("config.xml", label_studio::config(&labels).as_bytes())
    }

    pub(super) fn edge_impulse(&mut self, entries: &mut dyn Iterator<Item = Entry>) -> Result<(), Cause> {
        let (mut files, mut people) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            let paths = match &entry.recording {
                Some(recording) => {
                    self.clips(&entry, recording, false, |ending| ending.eq_ignore_ascii_case("wav"), Depth::Int16)?
                }
                None if entry.marks.iter().all(|mark| mark.secs.is_none()) => {
                    vec![Some(entry.file.clone()); entry.marks.len()]
                }
                None => return Err(Cause::Other(
                    "Edge Impulse counts regions in samples, so it needs the audio; convert the folder that holds it"
                        .into(),
                )),
            };
            for (mark, path) in entry.marks.iter().zip(paths).filter(|(_, path)| path.is_some()) {
                let label = if mark.label.is_empty() {
                    json!({ "type": "unlabeled" })
                } else {
                    json!({ "type": "label", "label": mark.label })
                };
                let mut metadata = json!({ "participant": entry.participant, "original_name": entry.original_name() });
                if let Some(suggestion) = mark.suggestion() {
                    metadata["suggestion"] = suggestion.label.into();
                    metadata["suggested_by"] = suggestion.model.into();
                }
                if let Some(recording) = &entry.recording {
                    let span = mark.span(recording);
                    metadata["recording"] = recording.hash.to_string().into();
                    metadata["recording_start"] = format!("{:.6}", recording.secs(span.start)).into();
                    metadata["recording_end"] = format!("{:.6}", recording.secs(span.end)).into();
                }
                files.push((entry.participant.clone(), json!({ "path": path, "label": label, "metadata": metadata })));
                people.insert(entry.participant.clone());
            }
        }
        // Whole people are held out, as Handwave's own figures do.
        let tested: BTreeSet<&String> = people.iter().rev().step_by(TEST_EVERY).collect();
        let file = |(person, mut file): (String, Value)| {
            let held_out = if tested.contains(&person) { "testing" } else { "training" };
            file["category"] = if people.len() > 1 { held_out } else { "split" }.into();
            file
        };
        self.sink.put(
            edge_impulse::NAME,
            &pretty(&json!({ "version": 1, "files": files.into_iter().map(file).collect::<Vec<_>>() })),
        )
    }
}
