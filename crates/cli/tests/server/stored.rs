//! What each released server stored still opens whole. The folders of tests/stored are never changed.

use std::{fs, sync::Arc};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    client::Client,
    files_in,
    process::{Server, handwave},
    study::assert_whole,
};

/// Whether all that was there is there still. A later format may add fields.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, field)| holds(&found[name], field)),
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len() && found.iter().zip(items).all(|(found, item)| holds(found, item))
        }
        (Value::Number(found), Value::Number(expected)) => found.as_f64() == expected.as_f64(),
        _ => found == expected,
    }
}

#[test]
fn a_server_s_folder_and_its_backup_keep_their_links_events_audio_and_model() {
    let stored = std::path::absolute("../../tests/stored").unwrap();
    let formats: Vec<_> =
        (1..).map(|format: u32| stored.join(format.to_string())).take_while(|it| it.is_dir()).collect();
    assert!(!formats.is_empty());
    for format in formats {
        let expected: Value = serde_json::from_slice(&fs::read(format.join("expected.json")).unwrap()).unwrap();
        let [copied, restored] = [(); 2].map(|()| Arc::new(TempDir::new().unwrap()));
        for file in files_in(&format.join("server")) {
            let copy = copied.path().join(file.strip_prefix(format.join("server")).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(file, copy).unwrap();
        }
        handwave([&"restore", &format.join("backup.zip"), &"--data", &restored.path()]);
        for data in [copied, restored] {
            let server = Server::on(&data);
            let owner = Client::of_link(&server.url, &expected["owner"]);
            let events = Value::from(owner.pull().unwrap());
            assert!(holds(&events, &expected["events"]), "{events}");
            assert_whole(&owner, expected["events"].as_array().unwrap());
            assert!(owner.get("model").unwrap().bytes == fs::read(format.join("examples.safetensors")).unwrap());
        }
    }
}
