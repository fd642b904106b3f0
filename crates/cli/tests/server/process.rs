//! The binary, as a server and as the commands that look after one.

use std::{
    ffi::OsStr,
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::Arc,
};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use crate::{client::Client, services::setting};

pub const BINARY: &str = env!("CARGO_BIN_EXE_handwave");

/// A process that ends with its test, however that goes.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&mut self, name: &str) -> ExitStatus {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.0.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

/// Runs a command that must succeed, with `--json`, and returns its first line.
pub fn succeed(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(output.stdout.split(|&byte| byte == b'\n').next().unwrap()).unwrap()
}

/// Runs a command that must fail, and returns what it says.
pub fn refusal(command: &mut Command) -> String {
    let errors = NamedTempFile::new().unwrap();
    let mut process = Process(command.stdout(Stdio::piped()).stderr(errors.reopen().unwrap()).spawn().unwrap());
    // A server that starts after all would never end.
    for line in BufReader::new(process.0.stdout.as_mut().unwrap()).lines() {
        assert!(!line.unwrap().contains("http://"), "{command:?} serves");
    }
    assert_eq!(process.0.wait().unwrap().code(), Some(1), "{command:?}");
    fs::read_to_string(&errors).unwrap()
}

/// The binary, on a clock that starts at another time, or goes ahead of this one as in `+1h`.
pub fn with_clock(time: &str) -> Option<Command> {
    let mut command = Command::new(BINARY);
    command
        .env("LD_PRELOAD", setting("FAKETIME_LIBRARY")?)
        .env("FAKETIME", time)
        .env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    Some(command)
}

pub fn handwave<const N: usize>(arguments: [&dyn AsRef<OsStr>; N]) -> Value {
    succeed(Command::new(BINARY).args(arguments))
}

pub struct Server {
    pub process: Process,
    pub url: String,
    /// Only the first server on some data is given one.
    pub admin_key: Option<String>,
    pub data: Arc<TempDir>,
    log: NamedTempFile,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(options: &[&str]) -> Self {
        Self::launch(Command::new(BINARY), TempDir::new().unwrap().into(), options)
    }

    pub fn on(data: &Arc<TempDir>) -> Self {
        Self::launch(Command::new(BINARY), data.clone(), &[])
    }

    /// `command` runs the binary, with whatever arguments are added to it.
    pub fn launch(mut command: Command, data: Arc<TempDir>, options: &[&str]) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.args(["serve", "--json", "--listen", "127.0.0.1:0", "--data"]).arg(data.path()).args(options);
        let mut process = Process(command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap());
        let Some(line) = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next() else {
            panic!("the server stopped: {}", fs::read_to_string(&log).unwrap())
        };
        let announced: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let admin_key = announced["admin_link"].as_str().map(key_of);
        Self { process, url: announced["local_url"].as_str().unwrap().into(), admin_key, data, log }
    }

    pub fn admin(&self) -> Client {
        Client::stranger(&self.url, self.admin_key.as_deref().unwrap())
    }

    pub fn folder(&self) -> &Path {
        self.data.path()
    }

    pub fn recordings(&self) -> PathBuf {
        self.folder().join("recordings")
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}

pub fn key_of(link: &str) -> String {
    link.split_once("#key=").unwrap().1.into()
}
