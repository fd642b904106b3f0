//! Two servers on one PostgreSQL and one bucket.

use std::{process::Command, thread};

use serde_json::json;
use tempfile::TempDir;

use crate::{
    client::{Reader, call},
    erasure::{clips, people},
    eventually,
    faults::Traffic,
    process::{BINARY, Server, handwave, refusal, succeed},
    services::{Bucket, Postgres},
    study::{Study, assert_whole},
    traces_in,
};

struct Stores {
    database: Postgres,
    bucket: Bucket,
}

impl Stores {
    fn start() -> Option<Self> {
        Some(Self { database: Postgres::start()?, bucket: Bucket::start()? })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        command.envs(self.bucket.environment());
        command
    }

    fn options(&self) -> [&str; 4] {
        ["--database", &self.database.url, "--storage", Bucket::URL]
    }

    /// Started at once. The first is the one that got the administrator's link.
    fn replicas(&self) -> [Server; 2] {
        let launch = || Server::launch(self.command(), TempDir::new().unwrap().into(), &self.options());
        let mut servers = thread::scope(|scope| [(); 2].map(|()| scope.spawn(launch)).map(|it| it.join().unwrap()));
        servers.sort_by_key(|server| server.admin_key.is_none());
        assert_eq!(servers[1].admin_key, None);
        servers
    }
}

/// Writes at least so many events through each, while a reader goes back and forth. Returns how many there were.
fn write_through_both(servers: &[Server; 2], least: usize) -> usize {
    let (study, traffic, mut reader) =
        (Study::new(&servers[0]), servers.each_ref().map(Traffic::to), Reader::default());
    let owners = servers.each_ref().map(|server| study.owner.at(&server.url));
    let mut read = || owners.iter().for_each(|owner| owner.pull_into(&mut reader).unwrap());
    traffic[0].during(&study, 6, || {
        traffic[1].during(&study, 6, || {
            eventually("enough events", || {
                read();
                traffic.iter().all(|traffic| traffic.count() >= least).then_some(())
            });
        });
    });
    read();
    let acknowledged = traffic.map(|traffic| traffic.acknowledged.into_inner().unwrap()).concat();
    assert_whole(&study.owner, &acknowledged);
    for owner in owners {
        assert!(reader.events == owner.pull().unwrap(), "the reader missed events, or has them in another order");
    }
    acknowledged.len()
}

#[test]
fn replicas_give_a_reader_every_event_take_a_backup_from_sqlite_and_erase_together() {
    let Some(stores) = Stores::start() else { return };
    let servers = stores.replicas();
    write_through_both(&servers, 100);

    let (own, folder) = (Server::start(), TempDir::new().unwrap());
    let (study, backup) = (Study::new(&own), folder.path().join("backup.zip"));
    let (_, leaver, stayer) = people(&study);
    handwave([&"backup", &backup, &"--data", &own.folder()]);
    succeed(stores.command().arg("restore").arg(&backup).arg("--data").arg(folder.path()).args(stores.options()));
    let [here, there] = servers.each_ref().map(|server| study.owner.at(&server.url));
    assert_eq!(there.export(&json!({})).keys().filter(|name| name.ends_with(".wav")).count(), 2);
    here.delete(&format!("participants/{}", leaver.client.person)).unwrap();
    assert_eq!(clips(&there), [json!(stayer.take.clip)]);
    assert_eq!(
        [leaver, stayer].map(|it| stores.bucket.has(&format!("{}/{}", here.study, it.take.hash))),
        [false, true]
    );
}

/// A server that keeps its recordings in a folder.
fn on_postgresql(database: &Postgres, storage: &TempDir) -> Server {
    Server::with(&["--database", &database.url, "--storage", storage.path().to_str().unwrap()])
}

#[test]
fn postgresql_keeps_nothing_of_a_withdrawal() {
    let (Some(mut database), storage) = (Postgres::start(), TempDir::new().unwrap()) else { return };
    let server = on_postgresql(&database, &storage);
    let (_, leaver, stayer) = people(&Study::new(&server));
    leaver.client.delete(&format!("participants/{}", leaver.client.person)).unwrap();
    let found = traces_in(&database.stop(), &[leaver.traces(), stayer.traces()].concat());
    assert!(found.contains(&&b"stayer's age"[..]) && leaver.traces().iter().all(|trace| !found.contains(trace)));
}

#[test]
fn a_replica_knows_when_it_cannot_work() {
    let (Some(mut database), storage) = (Postgres::start(), TempDir::new().unwrap()) else { return };
    let server = on_postgresql(&database, &storage);
    let mut without_storage = Command::new(BINARY);
    without_storage.args(["serve", "--listen", "127.0.0.1:0", "--database", &database.url, "--data"]);
    assert!(refusal(without_storage.arg(server.folder())).contains("name that place with --storage"));

    database.stop();
    assert_eq!(call("GET", &format!("{}healthz", server.url), &[], &[]).unwrap().status, 500);
    // The pool's own limit is the one that takes a minute.
    assert!(server.log().contains("does not answer") || !server.log().contains("timed out"), "{}", server.log());
}

#[test]
#[ignore = "a benchmark"]
fn at_length() {
    let stores = Stores::start().unwrap();
    println!("{}", json!({ "acknowledged": write_through_both(&stores.replicas(), 5000) }));
}
