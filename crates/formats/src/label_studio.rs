//! Label Studio's JSON, full or minimal: a list of tasks, each with its annotations and predictions.

use std::{collections::BTreeSet, ops::Range};

use handwave_study::{How, Layer};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{
    Cause,
    audio::is_audio,
    entry::{Entry, Mark, Provenance, Vote},
    names::split,
    text::number,
};

/// What a minimal export says of an annotation, beside its labels.
const BOOKKEEPING: [&str; 10] = [
    "id",
    "annotator",
    "annotation_id",
    "created_at",
    "updated_at",
    "lead_time",
    "participant",
    "sitting",
    "original_name",
    "recording",
];

/// One value, or each of a list.
fn each(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().into(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

/// The path in one of Label Studio's addresses.
fn path(address: &str) -> String {
    let path = address.split_once("?d=").map_or(address, |(_, path)| path);
    match address.starts_with("/data/") || address.contains("://") {
        true => {
            percent_decode_str(path.split(['?', '#']).next().unwrap_or_default()).decode_utf8_lossy().replace('\\', "/")
        }
        false => path.replace('\\', "/"),
    }
}

impl Entry {
    /// The path that a task names, and then the same without the prefix that an upload gets.
    pub(crate) fn spellings(&self) -> Vec<String> {
        let is_prefix = |prefix: &str| prefix.len() == 8 && prefix.bytes().all(|it| it.is_ascii_hexdigit());
        let bare = split(&self.file)
            .1
            .split_once('-')
            .filter(|(prefix, _)| is_prefix(prefix))
            .map(|(_, name)| name.to_owned());
        [self.file.clone()].into_iter().chain(bare).collect()
    }
}

/// Each task as an entry, whose `file` is the path in its address.
pub(crate) fn parse(json: &str) -> Result<Vec<Entry>, Cause> {
    let tasks: Value =
        serde_json::from_str(json).map_err(|error| Cause::Other(format!("this is not JSON: {error}")))?;
    let (mut entries, mut places) = (Vec::<Entry>::new(), std::collections::HashMap::new());
    for (number_of_task, task) in (1..).zip(each(&tasks)) {
        let fail = |problem: &str| Cause::Other(format!("task {number_of_task}: {problem}"));
        let data = task.get("data").unwrap_or(task);
        let texts = data.as_object().into_iter().flatten().filter(|(key, _)| *key != "original_name");
        let any = texts.filter_map(|(_, value)| value.as_str()).find(|address| is_audio(&path(address)));
        let address =
            data["audio"].as_str().or(data["url"].as_str()).or(any).ok_or_else(|| fail("it names no audio file"))?;
        // A minimal export has the task again for each annotation.
        let place = *places.entry(address).or_insert(entries.len());
        if place == entries.len() {
            let [participant, sitting, renamed_from] =
                ["participant", "sitting", "original_name"].map(|key| text(&data[key]));
            let (carrier_hz, simulated) = (number(&text(&data["carrier_hz"])), data["simulated"] == true);
            entries.push(Entry {
                file: path(address),
                participant,
                sitting,
                renamed_from,
                carrier_hz,
                simulated,
                provenance: Provenance::parse([&text(&data["recording"]), "", ""]),
                ..Entry::default()
            });
        }
        let entry = &mut entries[place];
        let read = if task.get("data").is_some() { read_task(entry, task) } else { read_minimal(entry, task, address) };
        read.map_err(fail)?;
    }
    entries.iter_mut().for_each(settle);
    if entries.is_empty() { Err(Cause::Other("it holds no Label Studio task".into())) } else { Ok(entries) }
}

fn annotator(who: &Value) -> (Layer, How) {
    match text(if who.is_object() { who.get("email").unwrap_or(&who["id"]) } else { who }) {
        name if name.is_empty() => (Layer::Imported(name), How::Given),
        name => (Layer::Imported(format!("Label Studio {name}")), How::Unaided),
    }
}

fn read_task(entry: &mut Entry, task: &Value) -> Result<(), &'static str> {
    for annotation in
        each(task.get("annotations").unwrap_or(&task["completions"])).iter().filter(|it| it["was_cancelled"] != true)
    {
        let (layer, how) = annotator(&annotation["completed_by"]);
        let how = if annotation["parent_prediction"].is_null() { how } else { How::Accepted };
        each(&annotation["result"])
            .iter()
            .try_for_each(|result| read_result(entry, result, &result["value"], &layer, how.clone()))?;
    }
    for prediction in each(&task["predictions"]) {
        let name = Some(text(&prediction["model_version"]))
            .filter(|name| !name.is_empty())
            .unwrap_or("Label Studio's model".into());
        for result in each(&prediction["result"]) {
            let score = result["score"].as_f64().or(prediction["score"].as_f64()).unwrap_or(0.0).clamp(0.0, 1.0);
            read_result(entry, result, &result["value"], &Layer::Model(name.clone()), How::Suggested(score as f32))?;
        }
    }
    Ok(())
}

/// Here a choice is a bare text among the task's own data, so it is only taken if nothing else could be it.
fn read_minimal(entry: &mut Entry, task: &Value, address: &str) -> Result<(), &'static str> {
    let (layer, how) = annotator(&task["annotator"]);
    let fields = || {
        task.as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| !BOOKKEEPING.contains(&key.as_str()) && *value != address)
    };
    let results: Vec<&Value> = fields().flat_map(|(_, value)| each(value)).filter(|value| value.is_object()).collect();
    results.iter().try_for_each(|value| read_result(entry, value, value, &layer, how.clone()))?;
    let texts: Vec<_> = fields().filter(|(_, value)| value.is_string()).collect();
    let named = texts.iter().find(|(key, _)| ["label", "choice", "class", "gesture", "topic"].contains(&key.as_str()));
    match (named, &texts[..]) {
        _ if text(&task["annotation_id"]).is_empty() => Ok(()),
        (Some((_, choice)), _) | (None, [(_, choice)]) => {
            read_result(entry, &Value::Null, &json!({ "choices": [choice] }), &layer, how)
        }
        (None, [_, ..]) if results.is_empty() => {
            Err("several of its fields could be the label; export as JSON, and not as JSON-MIN")
        }
        _ => Ok(()),
    }
}

fn read_result(entry: &mut Entry, result: &Value, value: &Value, layer: &Layer, how: How) -> Result<(), &'static str> {
    entry.length_secs = result["original_length"].as_f64().or(entry.length_secs);
    let secs = match ["start", "end"].map(|key| value.get(key).map(|secs| number(&text(secs)))) {
        [None, None] => None,
        [Some(Some(start)), Some(Some(end))] if start <= end && end >= 0.0 => Some(start.max(0.0)..end),
        _ => return Err("a region's start and end are not seconds, in that order"),
    };
    let labels: Vec<String> = each(value.get("labels").unwrap_or(&value["choices"])).iter().map(text).collect();
    let notes: Vec<String> = each(&value["text"]).iter().map(text).collect();
    if secs.is_none() && labels.is_empty() && notes.is_empty() {
        return Ok(());
    }
    let place = entry.marks.iter().rposition(|mark| mark.secs == secs).unwrap_or_else(|| {
        entry.marks.push(Mark::new(secs, String::new()));
        entry.marks.len() - 1
    });
    let mark = &mut entry.marks[place];
    let mut add_note = |note: &str| mark.note = format!("{}\n{note}", mark.note).trim().into();
    notes.iter().for_each(|note| add_note(note));
    // A clip has one label in each layer. Any more are kept in its note.
    let has_one = mark.votes.iter().any(|vote| vote.layer == *layer);
    labels.iter().skip(usize::from(!has_one)).for_each(|label| add_note(&format!("Also labelled {label}")));
    if let (Some(label), false, Layer::Imported(name) | Layer::Model(name)) = (labels.first(), has_one, layer) {
        mark.votes.push(Vote { layer: layer.clone(), name: name.clone(), label: label.clone(), how, relayed: false });
    }
    Ok(())
}

/// Gives each mark the label of most annotators. A choice for the whole task that only repeats its regions' is no clip.
fn settle(entry: &mut Entry) {
    for mark in &mut entry.marks {
        let labels =
            || mark.votes.iter().filter(|vote| matches!(vote.layer, Layer::Imported(_))).map(|vote| &vote.label);
        mark.label = labels()
            .find(|label| 2 * labels().filter(|other| other == label).count() > labels().count())
            .cloned()
            .unwrap_or_default();
    }
    let in_regions: BTreeSet<String> =
        entry.marks.iter().filter(|it| it.secs.is_some()).map(|it| it.label.clone()).collect();
    entry.marks.retain(|it| {
        it.secs.is_some() || !it.note.is_empty() || it.label.is_empty() || !in_regions.contains(&it.label)
    });
    entry.marks.sort_by(|a, b| {
        a.secs.as_ref().map(|it| it.start).partial_cmp(&b.secs.as_ref().map(|it| it.start)).expect("times are numbers")
    });
    if entry.marks.is_empty() {
        entry.marks.push(Mark::default());
    }
}

/// The task of an entry, whose audio is at `path` under Label Studio's local files.
pub(crate) fn task(entry: &Entry, path: &str) -> Value {
    let result = |number: usize, secs: &Option<Range<f64>>, label: &str| {
        let labels: Vec<&str> = [label].into_iter().filter(|label| !label.is_empty()).collect();
        let (from, kind, value) = match secs {
            Some(secs) => ("label", "labels", json!({ "start": secs.start, "end": secs.end, "labels": labels })),
            None if labels.is_empty() => return None,
            None => ("gesture", "choices", json!({ "choices": labels })),
        };
        let mut result = json!({ "id": format!("clip{number}"), "from_name": from, "to_name": "audio", "type": kind, "value": value });
        entry.secs().inspect(|&secs| result["original_length"] = secs.into());
        Some(result)
    };
    let marks = || entry.marks.iter().enumerate();
    let results: Vec<Value> = marks().filter_map(|(number, mark)| result(number, &mark.secs, &mark.label)).collect();
    let suggested = || marks().filter_map(|(number, mark)| Some((number, mark, mark.suggestion()?)));
    let models: BTreeSet<&str> = suggested().map(|(.., suggestion)| suggestion.model).collect();
    let prediction = |model: &str| {
        let own = suggested().filter(|(.., it)| it.model == model).filter_map(|(number, mark, suggestion)| {
            let mut result = result(number, &mark.secs, suggestion.label)?;
            result["score"] = suggestion.confidence.into();
            Some(result)
        });
        json!({ "model_version": model, "result": own.collect::<Vec<_>>() })
    };
    let plain = &const { NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_') };
    json!({
        "data": {
            "audio": format!("/data/local-files/?d={}", utf8_percent_encode(path, plain)),
            "original_name": entry.original_name(),
            "participant": entry.participant,
            "sitting": entry.sitting,
            "carrier_hz": entry.carrier_hz,
            "simulated": entry.simulated,
            "recording": entry.recording.as_ref().map(|recording| recording.hash),
        },
        "annotations": if results.is_empty() { json!([]) } else { json!([{ "result": results }]) },
        "predictions": models.into_iter().map(prediction).collect::<Vec<_>>(),
    })
}

/// The labeling config that the tasks refer to.
pub(crate) fn config(labels: &BTreeSet<String>) -> String {
    let escaped =
        |label: &String| label.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let tags = |tag: &str| {
        labels.iter().map(|label| format!("    <{tag} value=\"{}\"/>\n", escaped(label))).collect::<String>()
    };
    format!(
        "<View>\n  <Labels name=\"label\" toName=\"audio\" allowEmpty=\"true\">\n{}  </Labels>\n  \
         <Audio name=\"audio\" value=\"$audio\" spectrogram=\"true\"/>\n  \
         <Choices name=\"gesture\" toName=\"audio\">\n{}  </Choices>\n</View>\n",
        tags("Label"),
        tags("Choice"),
    )
}
