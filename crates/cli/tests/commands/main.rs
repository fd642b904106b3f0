//! The binary, as its users call it.

mod bad_input;
mod convert;
mod evaluation;
mod handwriting;
mod outputs;
mod real;
mod simulated;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use handwave_formats::audacity::{self, Region};
use serde_json::Value;

struct Run {
    ok: bool,
    lines: Vec<Value>,
    errors: Vec<String>,
}

/// Runs `handwave --json` in a folder. Arguments are split at spaces, so paths are relative to it.
fn run(folder: &Path, arguments: &str) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_handwave"))
        .current_dir(folder)
        .arg("--json")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    let lines = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap().lines().map(String::from).collect::<Vec<_>>();
    let json = lines(output.stdout).iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    Run { ok: output.status.success(), lines: json, errors: lines(output.stderr) }
}

fn succeed(folder: &Path, arguments: &str) -> Vec<Value> {
    let run = run(folder, arguments);
    assert!(run.ok, "{arguments}: {:?}", run.errors);
    run.lines
}

/// Expects no result and one line of error that holds `cause`.
fn refuse(folder: &Path, arguments: &str, cause: &str) {
    let Run { ok, lines, errors } = run(folder, arguments);
    assert!(
        !ok && lines.is_empty() && errors.len() == 1 && errors[0].contains(cause),
        "{arguments}: {lines:?} {errors:?}"
    );
}

/// The folder that holds a predicted clip, which is its true label.
fn truth(prediction: &Value) -> &str {
    prediction["file"].as_str().unwrap().rsplit('/').nth(1).unwrap()
}

fn accuracy(predictions: &[Value]) -> f64 {
    predictions.iter().filter(|prediction| prediction["label"] == truth(prediction)).count() as f64
        / predictions.len() as f64
}

/// How many of a track's regions have exactly one event, with this label or else their own.
fn named(regions: &[Region], events: &[Value], label: Option<&str>) -> usize {
    let is_named = |region: &&Region| {
        let overlaps = |event: &&Value| {
            event["start"].as_f64() < Some(region.secs.end) && event["end"].as_f64() > Some(region.secs.start)
        };
        events.iter().filter(overlaps).map(|event| &event["label"]).eq([label.unwrap_or(&region.text)])
    };
    regions.iter().filter(is_named).count()
}

fn track_of(recording: &Path) -> Vec<Region> {
    audacity::parse(&fs::read_to_string(recording.with_extension("txt")).unwrap()).unwrap()
}

/// The unpacked real recordings; `None`, with a note, where they are absent outside CI.
fn recordings() -> Option<PathBuf> {
    let folder = std::env::var_os("HANDWAVE_RECORDINGS").map(PathBuf::from);
    if folder.is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI may not skip this test");
        eprintln!("skipped: the real recordings are absent; `./dev test` unpacks them from ../shared");
    }
    folder
}
