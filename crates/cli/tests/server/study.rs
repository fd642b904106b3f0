//! A study to test with, its takes, and the audit of what became of them.

use std::{collections::HashSet, f32::consts::TAU};

use handwave_formats::{Depth, write_wav};
use handwave_study::Hash;
use serde_json::{Value, json};

use crate::{
    client::{Client, Outcome, changes_of},
    new_id,
    process::Server,
};

const LABELS: [&str; 3] = ["push", "pull", "wave"];
const RATE_HZ: u32 = 48_000;

/// With three prompts.
pub struct Study {
    pub owner: Client,
    pub invitation: Client,
    pub classes: [String; 3],
}

impl Study {
    pub fn new(server: &Server) -> Self {
        let link = server.admin().call("POST", "studies", br#"{"name":"A test"}"#).unwrap().json();
        let (owner, classes) = (Client::of_link(&server.url, &link), LABELS.map(|_| new_id()));
        for (number, (id, name)) in (1..).zip(classes.iter().zip(LABELS)) {
            let class = json!({ "name": name, "key": format!("{number}") });
            owner.push(json!({ "class-set": { "id": id, "class": class } })).unwrap();
        }
        let study = Self { invitation: owner.invite("invitation"), owner, classes };
        study.set_plan(json!({})).unwrap();
        study
    }

    /// The first plan, with these fields changed.
    pub fn set_plan(&self, changed: Value) -> Outcome {
        let task = |(class, title)| json!({ "class": class, "title": title });
        let tasks: Vec<Value> = self.classes.iter().zip(LABELS).map(task).collect();
        let mut plan = json!({ "name": "A test", "tasks": tasks, "takes": 1, "take_secs": 2 });
        plan.as_object_mut().unwrap().extend(changed.as_object().unwrap().clone());
        self.owner.push(json!({ "plan-set": plan }))
    }

    /// A take of the first prompt that has not been sent.
    pub fn take(&self, by: &Client) -> Take {
        Take::new(by, &self.classes[0], 0.25)
    }

    pub fn sent_take(&self, by: &Client) -> Take {
        let take = self.take(by);
        take.send(by).unwrap();
        take
    }
}

pub struct Take {
    pub wav: Vec<u8>,
    pub hash: String,
    pub clip: String,
    pub events: [Value; 3],
}

impl Take {
    /// A tone, whose first samples are unlike those of any other take.
    pub fn new(by: &Client, class: &str, secs: f32) -> Self {
        let (clip, frames) = (new_id(), (secs * RATE_HZ as f32) as usize);
        let mut samples: Vec<f32> = (0..frames).map(|n| 0.1 * (TAU * 19.0 / 48.0 * (n % 48) as f32).sin()).collect();
        samples.iter_mut().zip(clip.bytes()).for_each(|(sample, digit)| *sample += 1e-6 * f32::from(digit));
        let wav = write_wav(&samples, RATE_HZ, Depth::Float32);
        let hash = Hash::of_bytes(&wav).to_string();
        let recording = json!({
            "hash": hash, "origin": "microphone", "sample_rate_hz": RATE_HZ, "frames": frames,
            "channel": 0, "carrier_hz": 19_000.0, "clipped": false,
        });
        let changes = [
            json!({ "recording-added": { "recording": recording, "participant": by.person } }),
            json!({ "clip-added": { "clip": clip, "recording": hash, "span": { "start": 0, "end": frames } } }),
            json!({ "label-set": { "clip": clip, "layer": "prompt", "verdict": { "class": class }, "how": "given" } }),
        ];
        Self { wav, hash, clip, events: changes.map(|change| by.event(change)) }
    }

    pub fn route(&self) -> String {
        format!("recordings/{}", self.hash)
    }

    pub fn upload(&self, by: &Client) -> Outcome {
        by.ask("PUT", &self.route(), &self.wav).map(drop)
    }

    pub fn send(&self, by: &Client) -> Outcome {
        self.upload(by)?;
        by.send(&self.events)
    }
}

/// Asserts that the log has every acknowledged event, none twice, and only whole takes.
#[track_caller]
pub fn assert_whole(owner: &Client, acknowledged: &[Value]) {
    let events = owner.pull().unwrap();
    let ids: HashSet<&Value> = events.iter().map(|event| &event["id"]).collect();
    let recordings = changes_of(&events, "recording-added");
    let with_clip: HashSet<Value> =
        changes_of(&events, "clip-added").iter().map(|it| it["recording"].clone()).collect();
    let is_stored = |added: &&Value| {
        let hash = added["recording"]["hash"].as_str().unwrap();
        owner.get(&format!("recordings/{hash}")).is_ok_and(|file| Hash::of_bytes(&file.bytes).to_string() == hash)
    };
    assert_eq!(acknowledged.iter().filter(|event| !ids.contains(&event["id"])).count(), 0, "events were lost");
    assert_eq!(events.len(), ids.len(), "events were doubled");
    assert!(recordings.iter().all(|added| with_clip.contains(&added["recording"]["hash"])), "a take was half stored");
    assert_eq!(recordings.iter().filter(is_stored).count(), recordings.len(), "a take's audio is not whole");
}
