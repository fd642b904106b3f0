//! Acknowledged means on disk, through kills, cut connections and a full disk.
//!
//! The ignored tests do the same at length, for `./dev bench server`.

use std::{
    fs,
    io::{Read, Write},
    net::Shutdown,
    sync::{
        Mutex, RwLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use handwave_signal::Random;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::{
    client::{Client, Outcome},
    eventually, files_in,
    process::Server,
    study::{Study, Take, assert_whole},
};

/// People who send takes and labels, each again and again until it is acknowledged.
#[derive(Default)]
pub struct Traffic {
    pub url: RwLock<String>,
    pub acknowledged: Mutex<Vec<Value>>,
    is_over: AtomicBool,
}

impl Traffic {
    pub fn to(server: &Server) -> Self {
        Self { url: server.url.clone().into(), ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.acknowledged.lock().unwrap().len()
    }

    fn persist(&self, by: &Client, events: &[Value], send: impl Fn(&Client) -> Outcome) {
        eventually("an acknowledgement", || {
            let client = by.at(&self.url.read().unwrap());
            let is_expected = |code: &str| ["unreachable", "too-frequent"].contains(&code);
            send(&client).inspect_err(|it| _ = (!is_expected(&it.code)).then(|| eprintln!("{it:?}"))).ok()
        });
        self.acknowledged.lock().unwrap().extend_from_slice(events);
    }

    /// So many people keep sending for as long as `meanwhile` takes.
    pub fn during(&self, study: &Study, people: usize, meanwhile: impl FnOnce()) {
        /// Ends the traffic after a panic too.
        struct End<'a>(&'a AtomicBool);
        impl Drop for End<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let annotator = &study.owner.invite("annotator");
        let participants: Vec<Client> = (0..people).map(|_| study.invitation.join().unwrap()).collect();
        thread::scope(|scope| {
            let _end = End(&self.is_over);
            for participant in &participants {
                scope.spawn(move || {
                    while !self.is_over.load(Ordering::Relaxed) {
                        let take = study.take(participant);
                        // Each request apart: at the rate limit, a repeated upload would use up the events' turn.
                        self.persist(participant, &[], |by| take.upload(by));
                        self.persist(participant, &take.events, |by| by.send(&take.events));
                        let label = [annotator.event(annotator.label(&take.clip, &study.classes[1]))];
                        self.persist(annotator, &label, |by| by.send(&label));
                    }
                });
            }
            meanwhile();
        });
    }
}

/// Returns how many events were acknowledged.
fn kill_while_people_send(kills: usize) -> usize {
    let (mut server, mut random) = (Server::start(), Random::seed_from_u64(1));
    let (study, traffic) = (Study::new(&server), Traffic::to(&server));
    traffic.during(&study, 8, || {
        for _ in 0..kills {
            let due = traffic.count() + random.random_range(1..60);
            eventually("more events", || (traffic.count() >= due).then_some(()));
            server.process.signal("KILL");
            server = Server::on(&server.data);
            traffic.url.write().unwrap().clone_from(&server.url);
        }
    });
    assert_whole(&study.owner.at(&server.url), &traffic.acknowledged.lock().unwrap());
    traffic.count()
}

/// Cuts uploads and pushes partway, and then sends every take again, twice at once.
fn cut_connections(cuts: usize) {
    let (server, mut random) = (Server::start(), Random::seed_from_u64(2));
    let study = Study::new(&server);
    let people: Vec<Client> = (0..cuts).map(|_| study.invitation.join().unwrap()).collect();
    let takes: Vec<Take> = people.iter().map(|person| study.take(person)).collect();
    for (number, (person, take)) in people.iter().zip(&takes).enumerate() {
        let (method, route, body) = match number % 2 {
            0 => ("POST", "events".into(), json!(take.events).to_string().into_bytes()),
            _ => ("PUT", take.route(), take.wav.clone()),
        };
        let mut socket = person.begin(method, &route, body.len());
        socket.write_all(&body[..random.random_range(0..body.len())]).unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        // The server is done with it once it has closed its end, in either way.
        drop(socket.read_to_end(&mut Vec::new()));
    }
    assert!(files_in(&server.recordings()).is_empty() && study.owner.changes("clip-added").is_empty());
    for (person, take) in people.iter().zip(&takes) {
        thread::scope(|scope| (0..2).for_each(|_| drop(scope.spawn(|| take.send(person).unwrap()))));
    }
    assert_whole(&study.owner, &takes.iter().flat_map(|take| take.events.clone()).collect::<Vec<_>>());
}

#[test]
fn kills_lose_nothing_and_double_nothing() {
    kill_while_people_send(6);
}

#[test]
fn cut_connections_leave_nothing_half_stored() {
    cut_connections(10);
}

#[test]
#[ignore = "a benchmark"]
fn at_length() {
    println!("{}", json!({ "acknowledged": kill_while_people_send(100) }));
    cut_connections(200);
}

/// The server gets a small disk of its own, which is filled to the last byte and then freed again.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_refuses_by_code_and_loses_nothing() {
    let (data, mut command) = (tempfile::TempDir::new().unwrap(), std::process::Command::new("unshare"));
    command.args(["--user", "--map-root-user", "--mount", "sh", "-c"]);
    command.arg(r#"mount -t tmpfs -o size=24m small "$0" && exec "$@""#).arg(data.path()).arg(crate::process::BINARY);
    let server = Server::launch(command, data.into(), &[]);
    let ballast = format!("/proc/{}/root{}/ballast", server.process.0.id(), server.folder().display());
    let study = Study::new(&server);
    let (participant, annotator) = (study.invitation.join().unwrap(), study.owner.invite("annotator"));
    let first = study.sent_take(&participant);

    let (mut acknowledged, mut takes, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..40 {
        if round >= 10 {
            let written =
                fs::File::options().create(true).append(true).open(&ballast).unwrap().write_all(&vec![0; 4 << 20]);
            assert!(written.is_ok() || written.unwrap_err().kind() == std::io::ErrorKind::StorageFull);
        }
        let mut is_refused = |events: &[Value], outcome: Outcome| {
            acknowledged.extend(events.iter().filter(|_| outcome.is_ok()).cloned());
            outcome.inspect_err(|refusal| assert_eq!(refusal.code, "storage-full", "{refusal:?}")).is_err()
        };
        let take = study.take(&participant);
        takes.extend(is_refused(&take.events, take.send(&participant)).then_some(take));
        let label = [annotator.event(annotator.label(&first.clip, &study.classes[round % 3]))];
        labels.extend(is_refused(&label, annotator.send(&label)).then_some(label));
    }
    assert!(takes.len() > 20 && acknowledged.len() >= 40, "{} takes were refused", takes.len());
    assert_whole(&study.owner, &acknowledged);

    fs::remove_file(ballast).unwrap();
    takes.iter().for_each(|take| take.send(&participant).unwrap());
    labels.iter().for_each(|label| annotator.send(label).unwrap());
    acknowledged.extend(takes.into_iter().flat_map(|take| take.events).chain(labels.into_iter().flatten()));
    assert_whole(&study.owner, &acknowledged);
}
