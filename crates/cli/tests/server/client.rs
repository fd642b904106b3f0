//! Someone with a link.

use std::{
    collections::BTreeMap,
    io::{Read, Write},
    net::TcpStream,
    sync::LazyLock,
};

use serde_json::{Value, json};
use ureq::{
    Agent,
    http::{HeaderMap, Request},
};

use crate::{PATIENCE, new_id, random_hex};

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let config = Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(PATIENCE));
    // A port that one test's server has left may be another's next.
    config.max_idle_connections(0).build().into()
});

/// A failure's code, and its message.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub code: String,
    pub message: String,
}

impl Refusal {
    fn of(body: &Value) -> Self {
        let text = |name: &str| body[name].as_str().unwrap_or_default().into();
        Self { code: text("code"), message: text("message") }
    }
}

pub type Outcome<T = ()> = Result<T, Refusal>;

/// The code that something was refused with, or else "allowed".
pub fn code_of<T>(outcome: Outcome<T>) -> String {
    outcome.map_or_else(|refusal| refusal.code, |_| "allowed".into())
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Answer {
    /// Null for a body that is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_default()
    }
}

/// A server that cannot be reached refuses with the code "unreachable".
pub fn call(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> Outcome<Answer> {
    let exchange = || -> Result<Answer, ureq::Error> {
        let request = Request::builder().method(method).uri(url);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = match method {
            "POST" | "PUT" => AGENT.run(request.body(body)?)?,
            _ => AGENT.run(request.body(())?)?,
        };
        let ((parts, body), mut bytes) = (response.into_parts(), Vec::new());
        body.into_reader().read_to_end(&mut bytes)?;
        Ok(Answer { status: parts.status.as_u16(), headers: parts.headers, bytes })
    };
    exchange().map_err(|cause| Refusal { code: "unreachable".into(), message: cause.to_string() })
}

/// Sends a method and a path just as they are, which a library would tidy. Each header ends its line.
pub fn send_head(url: &str, call: &str, headers: &str) -> TcpStream {
    let mut socket = TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
        .write_all(format!("{call} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n{headers}\r\n").as_bytes())
        .unwrap();
    socket
}

/// What has been pulled of a study.
#[derive(Default)]
pub struct Reader {
    epoch: String,
    next: u64,
    pub events: Vec<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Client {
    pub url: String,
    pub key: String,
    pub study: String,
    pub person: String,
    /// The link's own.
    pub id: String,
}

impl Client {
    pub fn stranger(url: &str, key: &str) -> Self {
        Self { url: url.into(), key: key.into(), ..Self::default() }
    }

    pub fn of_link(url: &str, link: &Value) -> Self {
        let text = |name: &str| link[name].as_str().unwrap_or_default().into();
        Self { url: url.into(), key: text("key"), study: text("study"), person: text("person"), id: text("id") }
    }

    /// The same person at another server.
    pub fn at(&self, url: &str) -> Self {
        Self { url: url.into(), ..self.clone() }
    }

    /// Calls any route under `/api/`.
    pub fn call(&self, method: &str, route: &str, body: &[u8]) -> Outcome<Answer> {
        let bearer = format!("Bearer {}", self.key);
        let headers = [("authorization", &*bearer)];
        let answer =
            call(method, &format!("{}api/{route}", self.url), &headers[..usize::from(!self.key.is_empty())], body)?;
        if answer.status < 300 { Ok(answer) } else { Err(Refusal::of(&answer.json())) }
    }

    /// Calls a route of this link's study.
    pub fn ask(&self, method: &str, route: &str, body: &[u8]) -> Outcome<Answer> {
        self.call(method, format!("studies/{}/{route}", self.study).trim_end_matches('/'), body)
    }

    pub fn get(&self, route: &str) -> Outcome<Answer> {
        self.ask("GET", route, &[])
    }

    pub fn post(&self, route: &str, body: &Value) -> Outcome<Answer> {
        self.ask("POST", route, body.to_string().as_bytes())
    }

    pub fn delete(&self, route: &str) -> Outcome {
        self.ask("DELETE", route, &[]).map(drop)
    }

    /// Sends only the head of a request, which announces a body of so many bytes.
    pub fn begin(&self, method: &str, route: &str, len: usize) -> TcpStream {
        let headers = format!("authorization: Bearer {}\r\ncontent-length: {len}\r\n", self.key);
        send_head(&self.url, &format!("{method} /api/studies/{}/{route}", self.study), &headers)
    }

    pub fn event(&self, change: Value) -> Value {
        json!({ "id": new_id(), "author": self.person, "change": change })
    }

    /// The events that a route refuses.
    pub fn refusals(&self, route: &str, events: &[Value]) -> Outcome<Vec<Refusal>> {
        Ok(self.post(route, &json!(events))?.json()["refused"].as_array().unwrap().iter().map(Refusal::of).collect())
    }

    pub fn send(&self, events: &[Value]) -> Outcome {
        self.refusals("events", events)?.into_iter().next().map_or(Ok(()), Err)
    }

    pub fn push(&self, change: Value) -> Outcome {
        self.send(&[self.event(change)])
    }

    /// Adds whatever is new to what the reader has.
    pub fn pull_into(&self, reader: &mut Reader) -> Outcome {
        loop {
            let page = self.get(&format!("events?epoch={}&after={}", reader.epoch, reader.next))?.json();
            if page["epoch"] != reader.epoch {
                reader.events.clear();
            }
            reader.events.extend_from_slice(page["events"].as_array().unwrap());
            (reader.epoch, reader.next) = (page["epoch"].as_str().unwrap().into(), page["next"].as_u64().unwrap());
            if page["next"] == page["last"] {
                return Ok(());
            }
        }
    }

    pub fn pull(&self) -> Outcome<Vec<Value>> {
        let mut reader = Reader::default();
        self.pull_into(&mut reader).map(|()| reader.events)
    }

    /// The changes of one kind in the whole log.
    pub fn changes(&self, kind: &str) -> Vec<Value> {
        changes_of(&self.pull().unwrap(), kind)
    }

    pub fn invite(&self, role: &str) -> Self {
        Self::of_link(&self.url, &self.post("links", &json!({ "role": role, "name": role })).unwrap().json())
    }

    /// With an invitation: becomes a participant who has consented.
    pub fn join_as(&self, recruit: Option<&str>, device: &str, is_public: bool) -> Outcome<Self> {
        let key = random_hex(16);
        let seat = self.post("participants", &json!({ "key": key, "recruit": recruit }))?.json();
        let joined = Self { key, ..Self::of_link(&self.url, &seat) };
        let consent =
            json!({ "version": "1", "date": "2030-01-01", "of_age": true, "takes_part": true, "public": is_public });
        joined.push(json!({ "joined": { "consent": consent, "device": device } }))?;
        Ok(joined)
    }

    pub fn join(&self) -> Outcome<Self> {
        self.join_as(None, "a test", false)
    }

    /// The change by which this person labels a clip.
    pub fn label(&self, clip: &str, class: &str) -> Value {
        let layer = json!({ "annotator": self.person });
        json!({ "label-set": { "clip": clip, "layer": layer, "verdict": { "class": class }, "how": "unaided" } })
    }

    /// The files of an export, by name.
    pub fn export(&self, wanted: &Value) -> BTreeMap<String, Vec<u8>> {
        let mut zip = zip::ZipArchive::new(std::io::Cursor::new(self.post("export", wanted).unwrap().bytes)).unwrap();
        let count = zip.len();
        let read = |index| {
            let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            (file.name().unwrap().to_string(), bytes)
        };
        (0..count).map(read).collect()
    }
}

pub fn changes_of(events: &[Value], kind: &str) -> Vec<Value> {
    events.iter().filter_map(|event| event["change"].get(kind)).cloned().collect()
}
