//! Who may do what, whatever a client sends.

use std::io::Read;

use handwave_study::Hash;
use serde_json::{Value, json};

use crate::{
    client::{Client, Reader, call, changes_of, code_of},
    new_id,
    process::{Server, handwave, key_of},
    random_hex,
    study::{Study, Take},
    traces_among, traces_in,
};

const ROLES: [&str; 6] = ["admin", "owner", "annotator", "viewer", "invitation", "participant"];

/// A study with someone in each role, a take and a model.
struct Cast {
    study: Study,
    admin: Client,
    annotator: Client,
    viewer: Client,
    participant: Client,
    take: Take,
}

impl Cast {
    fn new(server: &Server) -> Self {
        let study = Study::new(server);
        let [annotator, viewer] = ["annotator", "viewer"].map(|role| study.owner.invite(role));
        let participant = study.invitation.join().unwrap();
        study.owner.ask("PUT", "model?name=m", b"a model").unwrap();
        Self { take: study.sent_take(&participant), study, admin: server.admin(), annotator, viewer, participant }
    }

    /// In the order of [`ROLES`].
    fn links(&self) -> [&Client; 6] {
        [&self.admin, &self.study.owner, &self.annotator, &self.viewer, &self.study.invitation, &self.participant]
    }

    /// Has someone send a sound request for this study.
    fn request(&self, by: &Client, method: &str, route: &str) -> String {
        let body = match route.rsplit('/').next().unwrap() {
            "studies" => json!({ "name": "x" }),
            "export" => json!({ "audio": false }),
            "links" => json!({ "role": "owner" }),
            "participants" => json!({ "key": random_hex(16) }),
            "turns" => json!({ "carriers_hz": [] }),
            _ => json!([]),
        };
        let body = if route.ends_with("{hash}") { self.take.wav.clone() } else { body.to_string().into() };
        let names = [
            ("{study}", &self.study.owner.study),
            ("{hash}", &self.take.hash),
            ("{link}", &self.viewer.id),
            ("{who}", &self.participant.person),
        ];
        let address = names.into_iter().fold(route.to_owned(), |address, (name, value)| address.replace(name, value));
        code_of(by.call(method, &format!("{address}?name=m"), &body))
    }
}

/// The table in the manual: each method and route, with the roles that it names.
fn documented_routes() -> Vec<(&'static str, &'static str, Vec<&'static str>)> {
    let row = |line: &'static str| {
        let (call, rest) = line.strip_prefix("| `")?.split_once("` | ")?;
        let (method, route) = call.split_once(" /api/")?;
        Some((method, route, rest.split_once(" |")?.0.split(", ").collect()))
    };
    include_str!("../../../../docs/api.md").lines().filter_map(row).collect()
}

#[test]
fn the_manual_lists_every_route() {
    let row = |line: &'static str| {
        let (method, rest) = line.trim().strip_prefix(".add(M::")?.split_once(',')?;
        Some((method, rest.split('"').nth(1)?))
    };
    let in_source: Vec<_> = include_str!("../../../server/src/routes/mod.rs").lines().filter_map(row).collect();
    assert!(in_source.len() > 20);
    assert_eq!(documented_routes().iter().map(|(method, route, _)| (*method, *route)).collect::<Vec<_>>(), in_source);
}

#[test]
fn every_route_answers_exactly_the_roles_that_the_manual_names() {
    let server = Server::start();
    for (method, route, roles) in documented_routes() {
        let mut cast = Cast::new(&server);
        for (index, role) in ROLES.into_iter().enumerate() {
            let expected = match roles.contains(&role) {
                // An invitation fetches prompts' pictures there, and never a take.
                true if role == "invitation" && route.ends_with("{hash}") => "not-found",
                true => "allowed",
                false => "forbidden",
            };
            assert_eq!(cast.request(cast.links()[index], method, route), expected, "{role}: {method} {route}");
            if expected == "allowed" && method == "DELETE" {
                cast = Cast::new(&server);
            }
        }
    }
}

#[test]
fn no_route_answers_a_stranger_a_revoked_link_or_one_of_another_study() {
    let server = Server::start();
    let (cast, others, mut revoked) = (Cast::new(&server), Cast::new(&server), Cast::new(&server));
    let keeper = revoked.study.owner.invite("owner");
    revoked.participant = keeper.invite("participant");
    revoked.links()[1..].iter().for_each(|link| keeper.delete(&format!("links/{}", link.id)).unwrap());
    for (method, route, roles) in documented_routes() {
        for key in [String::new(), new_id()] {
            assert_eq!(cast.request(&Client::stranger(&server.url, &key), method, route), "unauthorized", "{route}");
        }
        for (index, role) in ROLES.into_iter().enumerate().skip(1) {
            // A participant can always withdraw, which the tests of participants show.
            if (role, method) == ("participant", "DELETE") && roles.contains(&role) {
                assert!(route == "seat" || cast.request(&others.participant, method, route) == "forbidden");
                continue;
            }
            assert_eq!(revoked.request(revoked.links()[index], method, route), "revoked", "{role}: {method} {route}");
            let expected = if (method, route) == ("GET", "seat") { "allowed" } else { "forbidden" };
            assert_eq!(cast.request(others.links()[index], method, route), expected, "{role}: {method} {route}");
        }
    }
}

#[test]
fn a_participant_reads_changes_and_withdraws_only_what_is_their_own() {
    let server = Server::start();
    let Cast { study, annotator, participant, take, .. } = Cast::new(&server);
    annotator.push(annotator.label(&take.clip, &study.classes[1])).unwrap();
    assert!(participant.pull().unwrap().iter().map(|event| &event["author"]).eq([&*participant.person; 4]));
    let other = study.invitation.join().unwrap();
    assert_eq!(code_of(other.get(&take.route())), "not-found");
    assert_eq!(code_of(other.delete(&format!("participants/{}", participant.person))), "forbidden");

    let own = study.take(&other);
    own.upload(&other).unwrap();
    let added_with = |field: &str, value: Value| {
        let mut change = own.events[0]["change"].clone();
        *change["recording-added"].pointer_mut(field).unwrap() = value;
        change
    };
    for (change, code) in [
        (json!({ "clip-spoilt": { "clip": take.clip, "reason": "redone" } }), "forbidden"),
        (json!({ "clip-removed": { "clip": take.clip, "removed": true } }), "forbidden"),
        (json!({ "rules-set": { "blind": false, "overlap_percent": 0 } }), "forbidden"),
        (other.label(&take.clip, &study.classes[0]), "forbidden"),
        (added_with("/participant", json!(participant.person)), "forbidden"),
        (added_with("/recording/origin", json!("simulated")), "forbidden"),
        (added_with("/recording/frames", json!(1_000_000_000)), "malformed"),
        (study.take(&other).events[0]["change"].clone(), "no-audio"),
    ] {
        assert_eq!(code_of(other.push(change.clone())), code, "{change}");
    }
    assert_eq!(study.owner.changes("recording-added").len(), 1);
}

#[test]
fn an_annotator_deletes_their_own_regions_and_nobody_s_take() {
    let server = Server::start();
    let Cast { annotator, take, .. } = Cast::new(&server);
    let region = new_id();
    let span = json!({ "start": 0, "end": 100 });
    annotator
        .push(json!({ "clip-added": { "clip": region, "recording": take.hash, "span": span, "cut": "drawn" } }))
        .unwrap();
    for (clip, code) in [(&take.clip, "forbidden"), (&region, "allowed")] {
        assert_eq!(code_of(annotator.push(json!({ "clip-removed": { "clip": clip, "removed": true } }))), code);
        assert_eq!(
            code_of(annotator.push(json!({ "clip-presence-set": { "clip": clip, "presence": "replaced" } }))),
            code
        );
    }
}

#[test]
fn annotators_are_blind_until_the_rules_say_otherwise() {
    let server = Server::start();
    let Cast { study: Study { owner, classes, .. }, annotator, take, .. } = Cast::new(&server);
    let other = owner.invite("annotator");
    other.push(other.label(&take.clip, &classes[2])).unwrap();
    other.push(json!({ "remark-set": { "clip": take.clip, "note": "a wave", "doubt": false } })).unwrap();
    let pulled = json!(annotator.pull().unwrap()).to_string();
    assert!(!pulled.contains("a wave") && !pulled.contains("\"joined\""), "{pulled}");

    let mut reader = Reader::default();
    let mut seen = || {
        annotator.pull_into(&mut reader).unwrap();
        changes_of(&reader.events, "label-set").iter().map(|set| set["verdict"].clone()).collect::<Value>()
    };
    assert_eq!(seen(), json!([{ "class": classes[0] }, "hidden"]));
    owner.push(json!({ "rules-set": { "blind": true, "overlap_percent": 100 } })).unwrap();
    assert_eq!(seen(), json!([]));
    owner.push(json!({ "rules-set": { "blind": false, "overlap_percent": 0 } })).unwrap();
    assert_eq!(seen(), json!([{ "class": classes[0] }, { "class": classes[2] }]));
}

#[test]
fn nobody_writes_as_another_but_by_an_owner_s_import_which_is_marked() {
    let server = Server::start();
    let Cast { study: Study { owner, classes, .. }, annotator, take, .. } = Cast::new(&server);
    let other = owner.invite("annotator");
    let forged = [other.event(other.label(&take.clip, &classes[1]))];
    for forger in [&annotator, &owner] {
        assert_eq!(code_of(forger.send(&forged)), "forbidden");
        assert_eq!(code_of(forger.push(forged[0]["change"].clone())), "forbidden");
    }
    assert_eq!(owner.refusals("import", &forged), Ok(Vec::new()));
    let last = owner.pull().unwrap().pop().unwrap();
    assert_eq!(
        [&last["id"], &last["author"], &last["relayed"]],
        [&forged[0]["id"], &json!(other.person), &json!(true)]
    );
}

#[test]
fn bad_and_large_uploads_are_refused_by_code() {
    let server = Server::start();
    let study = Study::new(&server);
    let participant = study.invitation.join().unwrap();
    let hash_of = |bytes: &[u8]| Hash::of_bytes(bytes).to_string();
    let wav = study.take(&participant).wav;
    for (hash, bytes) in [(hash_of(b"RIFF"), &b"RIFF"[..]), ("0".repeat(64), &wav), ("x".into(), b"x")] {
        assert_eq!(code_of(participant.ask("PUT", &format!("recordings/{hash}"), bytes)), "malformed");
    }
    assert_eq!(code_of(participant.ask("POST", "events", b"[{")), "malformed");

    // It says how much is to come, and is refused before it sends any.
    let (mut socket, mut answer) =
        (participant.begin("PUT", &format!("recordings/{}", hash_of(b"x")), 17 << 20), String::new());
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("too-large"), "{answer}");
}

#[test]
fn a_participant_who_asks_without_pause_is_refused_after_a_burst() {
    let server = Server::start();
    let study = Study::new(&server);
    let [hasty, other] = [(); 2].map(|()| study.invitation.join().unwrap());
    let refused = (0..20_000).find_map(|count| Some((count, hasty.get("notice").err()?.code)));
    // Joining took one of the 200.
    assert!(refused.as_ref().is_some_and(|(count, code)| *count >= 199 && code == "too-frequent"), "{refused:?}");
    other.get("notice").unwrap();
}

#[test]
fn all_who_come_through_one_invitation_share_its_quota() {
    let server = Server::with(&["--link-quota", "4"]);
    let study = Study::new(&server);
    let give = |invitation: &Client| {
        let participant = invitation.join()?;
        Take::new(&participant, &study.classes[0], 3.0).send(&participant)
    };
    let refused = (0..20).find_map(|count| Some((count, give(&study.invitation).err()?.code)));
    assert!(refused.as_ref().is_some_and(|(count, code)| (5..=7).contains(count) && code == "quota"), "{refused:?}");
    give(&study.owner.invite("invitation")).unwrap();
}

#[test]
fn keys_are_in_neither_the_data_nor_the_log() {
    let mut server = Server::with(&["--log", "debug"]);
    let cast = Cast::new(&server);
    cast.study.invitation.join_as(Some("a-recruiters-id"), "a test", false).unwrap();
    let health = call("GET", &format!("{}healthz", server.url), &[], &[]).unwrap();
    assert!(health.status == 200 && health.headers["referrer-policy"] == "no-referrer");

    let mut secrets = cast.links().map(|link| link.key.as_bytes()).to_vec();
    secrets.extend([&b"a-recruiters-id"[..], b"127.0.0.1"]);
    let hash = [cast.take.hash.as_bytes()];
    assert_eq!(traces_in(server.folder(), &[&secrets[..], &hash].concat()), hash);
    assert!(server.process.signal("TERM").success());
    let log = server.log();
    let lines = || log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    assert!(lines().any(|line| line["route"] == "/api/studies/{study}/events" && line["status"] == 200), "{log}");
    secrets.push(cast.participant.person.as_bytes());
    assert!(traces_among(log.as_bytes(), &secrets).is_empty(), "{log}");
}

#[test]
fn the_administrator_s_link_is_shown_once_and_a_new_one_ends_it() {
    let server = Server::start();
    assert_eq!(Server::on(&server.data).admin_key, None);
    let link = handwave([&"admin-link", &"--data", &server.folder()]);
    let new = Client::stranger(&server.url, &key_of(link["admin_link"].as_str().unwrap()));
    assert_eq!([server.admin(), new].map(|admin| code_of(admin.call("GET", "studies", &[]))), ["revoked", "allowed"]);
}
