//! The server as it is run: the binary on a port of its own, spoken to as docs/api.md describes.
#![cfg(unix)]

mod access;
mod backup;
mod class;
mod client;
mod erasure;
mod faults;
mod participants;
mod process;
mod replicas;
mod services;
mod site;
mod stored;
mod study;

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

/// Only so that a hang ends. No test passes or fails by being quick.
const PATIENCE: Duration = Duration::from_secs(180);

/// Waits until there is something.
#[track_caller]
fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).unwrap();
    hex::encode(random)
}

fn new_id() -> String {
    random_hex(12)
}

fn files_in(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// The traces, of those given, that these bytes hold. Ids count as text and as bytes.
fn traces_among<'a>(bytes: &[u8], traces: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let holds = |trace: &[u8]| memchr::memmem::find(bytes, trace).is_some();
    let is_found = |trace: &&[u8]| holds(trace) || hex::decode(trace).is_ok_and(|id| id.len() >= 12 && holds(&id));
    traces.iter().copied().filter(is_found).collect()
}

/// The same for the names and the bytes of all files in a folder.
fn traces_in<'a>(folder: &Path, traces: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let whole = |file: std::path::PathBuf| [file.as_os_str().as_encoded_bytes(), &fs::read(&file).unwrap()].concat();
    traces_among(&files_in(folder).into_iter().map(whole).collect::<Vec<_>>().concat(), traces)
}
