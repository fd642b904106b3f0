//! No command destroys a file that it reads, or one of another kind, and none leaves a part of its output behind.

use std::{fs, path::Path};

use tempfile::{TempDir, tempdir};

use crate::{refuse, succeed};

fn folder() -> TempDir {
    let folder = tempdir().unwrap();
    for command in
        ["simulate k --people 2 --takes 1", "convert k c.zip", "convert k study.zip --to study", "train k --out model"]
    {
        succeed(folder.path(), command);
    }
    fs::copy(folder.path().join("k/push/00001.wav"), folder.path().join("0.wav")).unwrap();
    for (name, text) in [("a.txt", "0\t1\ta\n"), ("b.txt", "0\t1\tb\n"), ("0.txt", "0\t1\tc\n"), ("notes.json", "{}")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn contents(folder: &Path) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.map(|entry| (entry.path().into(), fs::read(entry.path()).ok())).collect()
}

#[test]
fn an_input_or_a_file_of_another_kind_is_never_written_over() {
    let folder = folder();
    let before = contents(folder.path());
    for (command, cause) in [
        ("train c.zip --out c.zip", "an input too"),
        ("train k --out c.zip", "it is not a Handwave model"),
        ("evaluate c.zip --report ./c.zip", "an input too"),
        ("evaluate k --report model", "it is not a Handwave report"),
        ("calibrate model k --out model", "an input too"),
        ("convert a.txt b.txt", "a second input"),
        ("convert k k/metadata.csv", "an input too"),
        ("convert 0.wav 0.txt", "an input too"),
        ("convert 0.wav study.zip", "it is not an export as audiofolder"),
        ("convert 0.wav study.zip --to study", "a study's only copy"),
        ("convert a.txt notes.json", "it is not a label file"),
        ("backup c.zip", "it is not a backup"),
    ] {
        refuse(folder.path(), command, cause);
    }
    assert!(contents(folder.path()) == before);
}

#[test]
fn a_command_that_is_run_again_replaces_its_own_output() {
    let folder = folder();
    for command in [
        "train k --out model",
        "evaluate k --report r.html --save saved",
        "convert k c.zip",
        "convert k t.csv",
        "convert a.txt t.json",
    ] {
        assert_eq!([(); 2].map(|()| succeed(folder.path(), command).len()), [1, 1]);
    }
}

#[test]
fn a_report_has_sounds_and_an_archive_has_deleted_audio_only_when_asked() {
    let folder = folder();
    let here = folder.path();
    let has_sounds = |options: &str| {
        succeed(here, &format!("evaluate k --report r.html{options}"));
        fs::read_to_string(here.join("r.html")).unwrap().contains("data:audio")
    };
    assert!(!has_sounds("") && has_sounds(" --sounds"));

    succeed(here, "convert k whole --to study");
    let log = fs::read_to_string(here.join("whole/events.jsonl")).unwrap();
    let mut events: Vec<serde_json::Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let clip = events.iter().find_map(|event| event["change"]["clip-added"].get("clip")).unwrap().clone();
    events.last_mut().unwrap()["change"] = serde_json::json!({ "clip-removed": { "clip": clip, "removed": true } });
    fs::write(here.join("whole/events.jsonl"), events.iter().map(|event| format!("{event}\n")).collect::<String>())
        .unwrap();
    let recordings = |options: &str| {
        let name = options.split(' ').next().unwrap();
        succeed(here, &format!("convert whole {options} --to study"));
        fs::read_dir(here.join(name).join("recordings")).unwrap().count()
    };
    assert_eq!(["usual", "all --deleted"].map(recordings), [7, 8]);
}

/// The output stalls on a recording that is a pipe: it is filled for the reading of the data set, and then no more.
#[test]
#[cfg(unix)]
fn an_interrupted_command_leaves_nothing_behind() {
    use std::process::Command;

    let folder = tempdir().unwrap();
    let here = folder.path();
    succeed(here, "simulate k --people 1 --takes 1");
    succeed(here, "convert k archive --to study");
    let recording = fs::read_dir(here.join("archive/recordings")).unwrap().next().unwrap().unwrap().path();
    let bytes = fs::read(&recording).unwrap();
    fs::remove_file(&recording).unwrap();
    assert!(Command::new("mkfifo").arg(&recording).status().unwrap().success());
    for output in ["out/folder", "out/file.zip"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_handwave"));
        let mut child =
            command.current_dir(here).args(["convert", "archive", output, "--to", "study"]).spawn().unwrap();
        fs::write(&recording, &bytes).unwrap();
        while !contents(&here.join("out")).iter().any(|(path, _)| path.is_file()) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        assert!(Command::new("sh").args(["-c", &format!("kill -s INT {}", child.id())]).status().unwrap().success());
        let status = child.wait().unwrap().code();
        assert_eq!((fs::read_dir(here.join("out")).unwrap().count(), status), (0, Some(130)));
    }
}
