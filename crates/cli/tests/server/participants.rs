//! Recruiters' ids, the cap, closing, and the right to withdraw.

use std::thread;

use serde_json::{Value, json};

use crate::{
    client::{Client, changes_of, code_of},
    erasure::clips,
    process::{Server, with_clock},
    study::Study,
    traces_in,
};

fn answer(text: &str) -> Value {
    json!({ "answered": { "question": "Age?", "answer": text } })
}

#[test]
fn a_recruiter_s_id_carries_a_run_on_but_reads_and_changes_nothing_of_it() {
    let server = Server::start();
    let study = Study::new(&server);
    let first = study.invitation.join_as(Some("DE01"), "the first's phone", false).unwrap();
    let take = study.sent_take(&first);
    first.push(answer("the first's age")).unwrap();
    let second = study.invitation.join_as(Some("DE01"), "the second's phone", true).unwrap();
    let later = study.sent_take(&second);
    assert_eq!(second.person, first.person);

    for (reader, own, other, secret) in
        [(&second, &later, &take, "the first's"), (&first, &take, &later, "the second's")]
    {
        let events = reader.pull().unwrap();
        assert!(changes_of(&events, "clip-added").len() == 2 && !json!(events).to_string().contains(secret));
        assert_eq!([own, other].map(|take| code_of(reader.get(&take.route()))), ["allowed", "not-found"]);
        let spoil = json!({ "clip-spoilt": { "clip": other.clip, "reason": "redone" } });
        assert_eq!(code_of(reader.push(spoil)), "forbidden");
    }
    assert_eq!(code_of(second.push(answer("another"))), "forbidden");
    assert!(study.owner.export(&json!({ "public": true })).keys().all(|name| !name.ends_with(".wav")));
}

#[test]
fn each_link_of_a_recruiter_s_id_withdraws_only_what_came_through_it() {
    for leaver in [0, 1] {
        let server = Server::start();
        let study = Study::new(&server);
        let devices = ["the first's phone", "the second's phone"];
        let links = devices.map(|device| study.invitation.join_as(Some("DE01"), device, false).unwrap());
        let takes = links.each_ref().map(|link| study.sent_take(link));
        let traces = [0, 1].map(|at| [devices[at].as_bytes(), takes[at].hash.as_bytes()]);
        let stayer = 1 - leaver;

        links[leaver].delete(&format!("participants/{}", links[leaver].person)).unwrap();
        assert_eq!(clips(&study.owner), [json!(takes[stayer].clip)]);
        assert_eq!(traces_in(server.folder(), traces.as_flattened()), traces[stayer]);
        assert_eq!([leaver, stayer].map(|at| code_of(links[at].pull())), ["withdrawn", "allowed"]);
        links[stayer].call("DELETE", "seat", &[]).unwrap();
        assert!(
            traces_in(server.folder(), &[traces.as_flattened(), &[links[0].person.as_bytes()]].concat()).is_empty()
        );
        assert_eq!(code_of(study.invitation.join_as(Some("DE01"), "a test", false)), "withdrawn");
    }
}

#[test]
fn a_revoked_personal_link_still_withdraws() {
    let server = Server::start();
    let study = Study::new(&server);
    let participant = study.owner.invite("participant");
    let consent = json!({ "version": "1", "date": "2030-01-01", "of_age": true, "takes_part": true, "public": false });
    participant.push(json!({ "joined": { "consent": consent, "device": "a test" } })).unwrap();
    let take = study.sent_take(&participant);
    study.owner.delete(&format!("links/{}", participant.id)).unwrap();
    assert_eq!(code_of(participant.get(&take.route())), "revoked");
    participant.delete(&format!("participants/{}", participant.person)).unwrap();
    assert!(traces_in(server.folder(), &[take.hash.as_bytes()]).is_empty());
    assert_eq!(code_of(participant.pull()), "withdrawn");
}

#[test]
fn a_cap_admits_no_more_than_it_says_and_someone_who_is_screened_out_leaves_their_place() {
    let server = Server::start();
    let study = Study::new(&server);
    study.set_plan(json!({ "cap": 2 })).unwrap();
    let first = study.invitation.join().unwrap();
    study.sent_take(&first);
    let mut racing = thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| code_of(study.invitation.join()))).map(|racer| racer.join().unwrap())
    });
    racing.sort();
    assert_eq!(racing, ["allowed", "full", "full"]);
    let check = json!({ "fault": "muted", "sample_rate_hz": 0, "carrier_hz": null, "margins_db": [null, null, null] });
    first.push(json!({ "checked": check })).unwrap();
    study.invitation.join().unwrap();
}

#[test]
fn someone_who_consents_and_leaves_gives_up_their_place() {
    let Some(ten_minutes_on) = with_clock("+10m") else { return };
    let server = Server::start();
    let study = Study::new(&server);
    study.set_plan(json!({ "cap": 3 })).unwrap();
    let [finished, paused, left] = [(); 3].map(|()| study.invitation.join().unwrap());
    finished.push(json!("finished")).unwrap();
    study.sent_take(&paused);
    let data = server.data.clone();
    drop(server);

    let later = Server::launch(ten_minutes_on, data, &[]);
    let invitation = study.invitation.at(&later.url);
    assert_eq!([(); 2].map(|()| code_of(invitation.join())), ["allowed", "full"]);
    let is_full_for = |participant: &Client| participant.at(&later.url).get("status").unwrap().json()["full"] == true;
    assert_eq!([&finished, &paused, &left].map(is_full_for), [false, false, true]);
}

#[test]
fn a_closed_study_takes_no_participant_or_take_and_lets_those_who_are_done_finish() {
    let server = Server::start();
    let study = Study::new(&server);
    let participant = study.invitation.join().unwrap();
    study.set_plan(json!({ "closed": true })).unwrap();
    assert_eq!([code_of(study.invitation.join()), code_of(study.take(&participant).send(&participant))], ["closed"; 2]);
    assert_eq!(participant.get("status").unwrap().json()["closed"], true);
    participant.push(answer("30")).unwrap();
    participant.push(json!("finished")).unwrap();
}
