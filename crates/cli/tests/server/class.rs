//! What the server keeps to for a class.

use serde_json::json;

use crate::{client::Client, process::Server, study::Study};

#[test]
fn a_class_takes_no_sound_but_sonar_and_asks_no_questions() {
    let server = Server::start();
    let study = Study::new(&server);
    let refusal = |plan| study.set_plan(plan).unwrap_err().message;
    assert!(refusal(json!({ "classroom": true, "signal": "scratch" })).contains("sonar only"));
    assert!(
        refusal(json!({ "classroom": true, "questions": [{ "text": "Your name?" }] })).contains("asks no questions")
    );
}

#[test]
fn phones_get_a_carrier_each_until_none_is_free_and_are_silenced_together() {
    let server = Server::start();
    let study = Study::new(&server);
    // Turns so long that none is over before the last is given.
    study.set_plan(json!({ "classroom": true, "take_secs": 15 })).unwrap();
    let phones = [(); 4].map(|()| study.invitation.join().unwrap());
    let turn = |phone: &Client| phone.post("turns", &json!({ "carriers_hz": [20_000, 19_000] })).unwrap().json();
    let turns = phones.each_ref().map(turn);
    assert!(turns.iter().map(|turn| &turn["carrier_hz"]).eq([20_000, 19_000, 20_000, 19_000].iter()), "{turns:?}");
    // 1.5 s is the notice that every turn is given.
    assert_eq!(turns.map(|turn| turn["wait_ms"].as_u64() > Some(1500)), [false, false, true, true]);

    let silenced = || phones.each_ref().map(|phone| phone.get("turns").unwrap().json()["silenced"] == true);
    assert_eq!(silenced(), [false; 4]);
    study.set_plan(json!({ "classroom": true, "silenced": true })).unwrap();
    assert_eq!(silenced(), [true; 4]);
}
