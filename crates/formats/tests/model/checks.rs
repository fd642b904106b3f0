//! What must hold after every step.

use std::collections::BTreeMap;

use handwave_formats::{folder::Folder, import::Import, table::Table};
use handwave_study::{
    api::{Format, Wanted},
    queue::{Caption, Filter, Look, Sort},
    *,
};

use crate::{
    browser::{Browser, Person},
    files::Files,
};

/// All that the Label page shows a viewer, line by line.
pub fn screen(browser: &Browser, viewer: Viewer) -> Vec<String> {
    let (lens, study) = (browser.lens(viewer), &browser.study);
    let clips = [false, true].map(|deleted| Filter { deleted, ..Filter::default() }.list(lens, Sort::Oldest));
    let clip = |id: Id| {
        let clip = study.clip(id).unwrap();
        let labels = study.opinions(viewer, clip).map(|(it, verdict)| (&it.layer, study.words_for(verdict), &it.how));
        let about = (&clip.span, study.participant_of(clip), lens.caption(clip), &clip.remarks, clip.spoilt);
        format!("{id} of {:.6}: {about:?} {:?}", clip.recording, labels.collect::<Vec<_>>())
    };
    let recordings = study.tapes().map(|tape| format!("{:.6} has {} clips", tape.recording.hash, tape.clips));
    let classes = study.classes.offered().into_iter().map(|(_, class)| format!("{class:?}"));
    clips
        .concat()
        .into_iter()
        .map(clip)
        .chain(recordings)
        .chain(classes)
        .chain([format!("{:?}", study.rules)])
        .collect()
}

#[track_caller]
pub fn assert_same(what: &str, found: &[String], expected: &[String]) {
    let only = |lines: &[String], others: &[String]| -> Vec<String> {
        lines.iter().filter(|line| !others.contains(line)).cloned().collect()
    };
    assert!(found == expected, "{what}\nextra: {:#?}\nmissing: {:#?}", only(found, expected), only(expected, found));
}

/// Undoing the last action gives back what was shown before it, and redoing it what is shown now.
pub fn undo_is_exact(before: &Browser, after: &Browser, person: Person) {
    let mut trial = after.clone();
    for (is_redo, expected) in [(false, before), (true, after)] {
        assert!(trial.revert(person, is_redo));
        for viewer in [person.viewer(), Viewer::ALL] {
            assert_same(if is_redo { "redo" } else { "undo" }, &screen(&trial, viewer), &screen(expected, viewer));
        }
    }
}

pub fn importing_changes_nothing(browser: &Browser, owner: Person, files: &Files, what: &str) {
    let mut trial = browser.clone();
    trial.import(owner, files);
    let added = &trial.log[browser.log.len()..];
    assert!(
        added.is_empty(),
        "importing {what} {:?} adds {added:?} to {:?}",
        files.names(),
        added[0].change.clip().and_then(|id| browser.study.clip(id))
    );
}

/// The label and the suggestion that a data set must have for a clip with this caption; `None` where it cannot tell.
fn expected_of(Caption { text, look }: &Caption, is_disputed: bool) -> Option<(&str, Option<&str>)> {
    fn label(text: &str) -> &str {
        match text {
            "nothing here" => BACKGROUND,
            "unusable" => "",
            text => text,
        }
    }
    Some(match look {
        Look::Open => ("", Some("")),
        Look::Hinted => match text.rsplit_once("? ").unwrap() {
            (prompt, "prompt") => (label(prompt), None),
            (suggestion, _) => ("", Some(label(suggestion))),
        },
        Look::Aside if text.starts_with(Spoilt::NoMotion.name()) => ("", None),
        Look::Doubted if is_disputed => return None,
        _ => (label(text), None),
    })
}

/// Returns each clip's label, by its id.
fn data_set_says_what_the_screen_says(browser: &Browser, files: &Files, has_audio: bool) -> BTreeMap<Id, String> {
    let (table, lens) = (Table::parse(files.text("metadata.csv"), "file_name").unwrap(), browser.lens(Viewer::ALL));
    let mut labels = BTreeMap::new();
    for row in table.rows() {
        let cell = |name: &str| row.text(table.column(&[name]));
        let clip = browser.study.clip(cell("clip").parse().unwrap()).unwrap();
        let (caption, standing) = (lens.caption(clip), browser.study.standing(Viewer::ALL, clip));
        let is_disputed = standing.disagreement || standing.verdict.is_none() || clip.spoilt.is_some();
        if let Some((label, suggestion)) = expected_of(&caption, is_disputed) {
            assert_eq!(cell("label"), label, "{caption:?} {clip:?}");
            assert!(suggestion.is_none_or(|it| it == cell("suggestion")), "{caption:?}: {}", cell("suggestion"));
        }
        assert!(clip.remarks.iter().all(|remark| cell("note").contains(&remark.note)));
        assert_eq!(cell("participant"), browser.study.participant_of(clip));
        assert_eq!(files.open(cell("file_name")).is_ok(), has_audio);
        assert!(
            files.text("metadata.csv").lines().any(|line| line.trim_start_matches('"').starts_with(cell("file_name")))
        );
        labels.insert(clip.id, cell("label").to_owned());
    }
    let has_its_audio = |clip: &&Clip| !has_audio || browser.audio.contains_key(&clip.recording);
    let mut shown: Vec<Id> = browser.study.clips().filter(has_its_audio).map(|clip| clip.id).collect();
    shown.sort();
    assert_eq!(labels.keys().copied().collect::<Vec<_>>(), shown);
    labels
}

/// Every format holds the labels of the screen, and importing any of them changes nothing.
pub fn exports_hold(browser: &Browser, owner: Person, audio: bool) {
    let mut labels = BTreeMap::new();
    let is_complete = browser.study.tapes().all(|tape| browser.audio.contains_key(&tape.recording.hash));
    for format in Format::ALL {
        let files = browser.export(Wanted { format, audio, ..Wanted::default() });
        importing_changes_nothing(browser, owner, &files, format.name());
        match format {
            Format::Audiofolder => labels = data_set_says_what_the_screen_says(browser, &files, audio),
            Format::Study => archive_restores_the_screen(browser, owner, &files),
            _ if audio && is_complete => {
                let Import { found, .. } = Import::read(&files, &Known::of(&browser.study), drop);
                let given = found.iter().flat_map(|found| &found.clips).flat_map(|clip| &clip.labels);
                let given = given.filter(|it| !matches!(it.layer, Layer::Model(_))).map(|it| it.label.as_str());
                let [mut read, mut expected]: [Vec<&str>; 2] =
                    [given.collect(), labels.values().map(String::as_str).filter(|it| !it.is_empty()).collect()];
                // Label Studio's reader makes one of regions that coincide, and drops a task's label that they repeat.
                for labels in [&mut read, &mut expected] {
                    labels.sort();
                    if format == Format::LabelStudio {
                        labels.dedup();
                    }
                }
                let notes = found.iter().flat_map(|found| &found.clips).map(|clip| &*clip.note).collect::<String>();
                expected.retain(|label| read.contains(label) || !notes.contains(&format!("Also labelled {label}")));
                assert_eq!(read, expected, "{}", format.name());
            }
            _ => {}
        }
    }
}

fn archive_restores_the_screen(browser: &Browser, owner: Person, files: &Files) {
    let mut restored = Browser::default();
    restored.insights = browser.insights.clone();
    restored.import(owner, files);
    assert!(browser.study.bin().all(|tape| !restored.audio.contains_key(&tape.recording.hash)), "deleted audio left");
    let mut emptied = browser.clone();
    emptied.empty_bin(owner);
    assert_same("restoring", &screen(&restored, Viewer::ALL), &screen(&emptied, Viewer::ALL));
}
