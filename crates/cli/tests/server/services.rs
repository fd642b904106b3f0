//! PostgreSQL and an S3 server, each started on loopback for one test.

use std::{
    env, fs,
    net::TcpListener,
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::PathBuf,
    process::{Command, Stdio},
    sync::atomic::{AtomicU16, Ordering},
};

use serde_json::json;
use tempfile::TempDir;

use crate::{client::call, eventually, process::Process};

/// Where `./dev test` has put a program; `None`, with a note, where it is absent outside CI.
pub fn setting(name: &str) -> Option<PathBuf> {
    let path = env::var_os(name).map(PathBuf::from);
    if path.is_none() {
        assert!(env::var_os("CI").is_none(), "CI may not skip this test");
        eprintln!("skipped: {name} is not set; `./dev test server` installs what it names");
    }
    path
}

/// From under the range that the system hands out, so that no other test's connection can take it meanwhile.
fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 15_000 + (std::process::id() % 100) as u16 * 50;
    let mut ports = std::iter::repeat_with(|| first + NEXT.fetch_add(1, Ordering::Relaxed));
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

pub struct Postgres {
    pub url: String,
    process: Process,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Option<Self> {
        const NOBODY: u32 = 65_534;
        let (programs, folder, port) = (setting("POSTGRES")?, TempDir::new().unwrap(), free_port().to_string());
        // It refuses to run as root.
        let is_root = fs::metadata(&folder).unwrap().uid() == 0;
        if is_root {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let program = |name: &str| {
            let mut command = Command::new(programs.join(name));
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null());
            command
        };
        let options = ["-D", ".", "-U", "handwave", "--auth=trust", "--no-sync", "-E", "UTF8"];
        assert!(program("initdb").args(options).status().unwrap().success());
        let process =
            Process(program("postgres").args(["-D", ".", "-p", &port, "-h", "127.0.0.1", "-k", ""]).spawn().unwrap());
        let is_ready = || {
            program("pg_isready").args(["-h", "127.0.0.1", "-p", &port, "-U", "handwave"]).status().unwrap().success()
        };
        eventually("PostgreSQL", || is_ready().then_some(()));
        Some(Self { url: format!("postgres://handwave@127.0.0.1:{port}/postgres"), process, folder })
    }

    /// The folder of its tables' files, once it has written them all and stopped.
    pub fn stop(&mut self) -> PathBuf {
        self.process.signal("INT");
        self.folder.path().join("base")
    }
}

impl Drop for Postgres {
    /// A kill would leave its own processes behind.
    fn drop(&mut self) {
        if self.process.0.try_wait().unwrap().is_none() {
            self.process.signal("QUIT");
        }
    }
}

/// A bucket in SeaweedFS.
pub struct Bucket {
    filer: String,
    endpoint: String,
    _process: Process,
    _folder: TempDir,
}

impl Bucket {
    pub const URL: &str = "s3://takes/handwave";

    pub fn start() -> Option<Self> {
        let (mut command, folder) = (Command::new(setting("WEED")?), TempDir::new().unwrap());
        let credentials = json!([{ "accessKey": "test", "secretKey": "test" }]);
        let identity =
            json!({ "name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"] });
        fs::write(folder.path().join("s3.json"), json!({ "identities": [identity] }).to_string()).unwrap();
        command.args(["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=s3.json"]);
        command.args(["-s3.port.iceberg=0", "-master.telemetry=false", "-master.raftHashicorp"]);
        command.args(["-master.volumeSizeLimitMB=256", "-volume.max=40"]);
        let [_, _, filer, endpoint] = ["master", "volume", "filer", "s3"].map(|part| {
            let port = free_port();
            command.args([format!("-{part}.port={port}"), format!("-{part}.port.grpc={}", free_port())]);
            format!("http://127.0.0.1:{port}")
        });
        let process =
            Process(command.current_dir(&folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let status = |method, url: &str, body: &[u8]| call(method, url, &[], body).ok().map(|answer| answer.status);
        // A folder of the filer's is a bucket.
        let made = || status("PUT", &format!("{filer}/buckets/takes/ready"), &[b'x'; 2000]) == Some(201);
        eventually("SeaweedFS", || (made() && status("GET", &endpoint, &[]) == Some(403)).then_some(()));
        Some(Self { filer, endpoint, _process: process, _folder: folder })
    }

    pub fn environment(&self) -> [(&str, &str); 5] {
        [
            ("AWS_ENDPOINT", &self.endpoint),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_REGION", "us-east-1"),
        ]
    }

    pub fn has(&self, key: &str) -> bool {
        call("HEAD", &format!("{}/buckets/takes/handwave/{key}", self.filer), &[], &[]).unwrap().status == 200
    }
}
