//! Withdrawn means gone: from the server's files, its exports and its restores.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    client::{Client, code_of},
    eventually, files_in,
    process::{Server, handwave, with_clock},
    study::{Study, Take},
    traces_among, traces_in,
};

/// A participant with a take, an upload that no event names, an answer and an annotator's note.
pub struct Person {
    pub client: Client,
    pub take: Take,
    traces: Vec<Vec<u8>>,
}

impl Person {
    pub fn new(study: &Study, annotator: &Client, name: &str, is_public: bool) -> Self {
        let [device, answer, note] = ["phone", "age", "clip"].map(|what| format!("{name}'s {what}"));
        let client = study.invitation.join_as(None, &device, is_public).unwrap();
        let (take, orphan) = (study.sent_take(&client), study.take(&client));
        orphan.upload(&client).unwrap();
        client.push(json!({ "answered": { "question": "Age?", "answer": answer } })).unwrap();
        client.push(json!("finished")).unwrap();
        annotator.push(annotator.label(&take.clip, &study.classes[1])).unwrap();
        annotator.push(json!({ "remark-set": { "clip": take.clip, "note": note, "doubt": false } })).unwrap();
        let texts = [&client.person, &take.hash, &take.clip, &orphan.hash, &device, &answer, &note];
        let traces =
            texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([take.wav[44..160].to_vec()]).collect();
        Self { client, take, traces }
    }

    pub fn traces(&self) -> Vec<&[u8]> {
        self.traces.iter().map(Vec::as_slice).collect()
    }
}

/// An annotator, someone who will leave, and someone who stays and has agreed to publication.
pub fn people(study: &Study) -> (Client, Person, Person) {
    let annotator = study.owner.invite("annotator");
    let (leaver, stayer) =
        (Person::new(study, &annotator, "leaver", false), Person::new(study, &annotator, "stayer", true));
    (annotator, leaver, stayer)
}

pub fn clips(owner: &Client) -> Vec<Value> {
    owner.changes("clip-added").iter().map(|added| added["clip"].clone()).collect()
}

/// Shares a safetensors file that has a tensor of this name.
fn share_model(owner: &Client, name: &str, tensor: &str) {
    let header = json!({ tensor: {} }).to_string();
    let file = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
    owner.ask("PUT", &format!("model?name={name}"), &file).unwrap();
}

#[test]
fn a_withdrawal_leaves_no_trace_and_no_client_import_or_restore_brings_one_back() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    let study = Study::new(&server);
    let ((annotator, leaver, stayer), owner) = (people(&study), &study.owner);
    let (backup, before) = (folder.path().join("backup.zip"), owner.pull().unwrap());
    share_model(owner, "taught", "template.0");
    handwave([&"backup", &backup, &"--data", &server.folder()]);
    assert_eq!(traces_in(server.folder(), &leaver.traces()), leaver.traces());
    let table = String::from_utf8(owner.export(&json!({})).remove("participants.csv").unwrap()).unwrap();
    let row = table.lines().find(|row| row.contains(&leaver.client.person)).unwrap();
    let code = row.split(',').find(|cell| cell.starts_with("C-")).unwrap();

    owner.delete(&format!("participants/{}", code.to_lowercase())).unwrap();
    let assert_gone = || {
        assert_eq!(traces_in(server.folder(), &[leaver.traces(), stayer.traces()].concat()), stayer.traces());
        assert_eq!(clips(owner), [json!(stayer.take.clip)]);
        assert!(owner.get("notice").unwrap().json()["model"].is_null());
    };
    assert_gone();
    assert_eq!(code_of(leaver.client.send(&leaver.take.events)), "withdrawn");
    assert_eq!(code_of(annotator.push(annotator.label(&leaver.take.clip, &study.classes[0]))), "unknown");
    assert_eq!(code_of(leaver.take.send(owner)), "erased");
    assert_eq!(owner.refusals("import", &before).unwrap().len(), 8);
    assert_gone();
    handwave([&"restore", &backup, &"--data", &server.folder()]);
    assert_gone();
}

#[test]
fn a_network_that_learnt_from_someone_who_withdraws_is_marked() {
    let server = Server::start();
    let study = Study::new(&server);
    let (_, leaver, _) = people(&study);
    share_model(&study.owner, "trained", "0.0.weight");
    let model = || study.owner.get("notice").unwrap().json()["model"].take();
    assert_eq!(model()["tainted"], false);
    leaver.client.delete(&format!("participants/{}", leaver.client.person)).unwrap();
    assert_eq!([&model()["name"], &model()["tainted"]], [&json!("trained"), &json!(true)]);
}

#[test]
fn a_public_export_has_only_those_who_agreed_under_new_ids() {
    let server = Server::start();
    let study = Study::new(&server);
    let (annotator, private, public) = people(&study);
    let ids = [&public.client.person, &public.take.clip, &annotator.person, "stayer"].map(str::as_bytes);
    for format in ["audiofolder", "study", "label-studio"] {
        let files = study.owner.export(&json!({ "format": format, "public": true }));
        assert!(files.iter().filter(|(name, _)| name.ends_with(".wav")).map(|(_, wav)| wav).eq([&public.take.wav]));
        let all = files.into_values().collect::<Vec<_>>().concat();
        assert!(traces_among(&all, &[&private.traces()[..], &ids].concat()).is_empty(), "{format}");
    }
}

#[test]
fn a_deleted_study_leaves_nothing() {
    let server = Server::start();
    let study = Study::new(&server);
    let (_, _, person) = people(&study);
    study.owner.delete("").unwrap();
    assert!(files_in(&server.recordings()).is_empty() && traces_in(server.folder(), &person.traces()).is_empty());
    assert_eq!(code_of(person.client.pull()), "deleted");
}

#[test]
fn a_study_is_deleted_after_its_date_which_cannot_be_set_in_the_past() {
    let Some(command) = with_clock("@2200-01-01 00:00:00") else { return };
    let server = Server::start();
    let [due, kept] = [(); 2].map(|()| Study::new(&server));
    due.set_plan(json!({ "delete_after": "2199-01-01" })).unwrap();
    kept.set_plan(json!({ "delete_after": "2201-01-01" })).unwrap();
    assert!(kept.set_plan(json!({ "delete_after": "2020-01-01" })).unwrap_err().message.contains("has passed"));
    let data = server.data.clone();
    drop(server);

    let later = Server::launch(command, data, &[]);
    let code = |study: &Study| code_of(study.owner.at(&later.url).get("notice"));
    eventually("the study to be deleted", || (code(&due) == "deleted").then_some(()));
    assert_eq!(code(&kept), "allowed");
}
