//! Calls to the server.

use gloo::{
    net::http::{Method, RequestBuilder, Response},
    storage::{LocalStorage, Storage},
};
use handwave_study::{
    Id, Study,
    api::{EPOCH_HEADER, LAST_HEADER, LOG_TYPE, NEXT_HEADER, Problem, Seat},
    log,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Blob};

const KEYRING: &str = "handwave-links-1";
/// A connection that has gone dead is given up after this long, and a second more for every so many bytes sent.
const PATIENCE_MS: f64 = 60_000.0;
const SLOWEST_BYTES_PER_SEC: f64 = 10_000.0;

/// A link, and what it stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub key: String,
    pub seat: Seat,
}

/// Some of a server's log.
pub(crate) struct Page {
    pub epoch: String,
    /// The number to pull after next time.
    pub next: String,
    pub is_last: bool,
    pub bytes: Vec<u8>,
}

pub struct Request {
    builder: RequestBuilder,
    body: Option<JsValue>,
    patience_ms: Option<f64>,
}

pub(crate) fn problem(code: &str, message: impl ToString) -> Problem {
    Problem { code: code.into(), message: message.to_string() }
}

fn away<Cause>(_: Cause) -> Problem {
    problem("away", "the server cannot be reached")
}

impl Request {
    /// The path is under `api/`, beside the page.
    pub fn new(key: &str, method: &str, path: &str) -> Self {
        let builder = RequestBuilder::new(&format!("api/{path}"))
            .method(Method::from_bytes(method.as_bytes()).expect("it is a method"));
        Self {
            builder: builder.header("authorization", &format!("Bearer {key}")),
            body: None,
            patience_ms: Some(PATIENCE_MS),
        }
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        let body = serde_json::to_string(body).expect("messages are plain data");
        Self { builder: self.builder.header("content-type", "application/json"), body: Some(body.into()), ..self }
    }

    pub fn blob(self, body: &Blob) -> Self {
        Self {
            body: Some(body.into()),
            patience_ms: Some(PATIENCE_MS + 1000.0 * body.size() / SLOWEST_BYTES_PER_SEC),
            ..self
        }
    }

    /// Sends events in their stored form, or with `None` asks for them so.
    pub(crate) fn log(self, body: Option<&[u8]>) -> Self {
        let builder = self.builder.header(if body.is_some() { "content-type" } else { "accept" }, LOG_TYPE);
        Self {
            builder,
            body: body.map(|body| js_sys::Uint8Array::from(body).into()),
            patience_ms: Some(5.0 * PATIENCE_MS),
        }
    }

    pub async fn send(self) -> Result<Response, Problem> {
        let builder = self.builder.abort_signal(self.patience_ms.map(AbortSignal::timeout_with_f64).as_ref());
        let request = match self.body {
            Some(body) => builder.body(body),
            None => builder.build(),
        };
        let response =
            request.map_err(|_| problem("unauthorized", "this link is not whole"))?.send().await.map_err(away)?;
        match response.ok() {
            true => Ok(response),
            false => Err(response
                .json()
                .await
                .unwrap_or_else(|_| problem("away", format!("the server answered {}", response.status())))),
        }
    }

    pub async fn read<T: DeserializeOwned>(self) -> Result<T, Problem> {
        self.send().await?.json().await.map_err(away)
    }

    /// An answer of any size, which the browser may put on disk.
    pub async fn download(self) -> Result<Blob, Problem> {
        let response = web_sys::Response::from(Self { patience_ms: None, ..self }.send().await?);
        Ok(JsFuture::from(response.blob().map_err(away)?).await.map_err(away)?.unchecked_into())
    }
}

impl Remote {
    pub async fn of_key(key: &str) -> Result<Self, Problem> {
        Ok(Self { key: key.into(), seat: Request::new(key, "GET", "seat").read().await? })
    }

    /// The path follows that of this link's study.
    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(&self.key, method, format!("studies/{}/{path}", self.seat.study).trim_end_matches('/'))
    }

    pub(crate) async fn page(&self, epoch: &str, after: &str) -> Result<Page, Problem> {
        let response = self.request("GET", &format!("events?epoch={epoch}&after={after}")).log(None).send().await?;
        let [epoch, next, last] = [EPOCH_HEADER, NEXT_HEADER, LAST_HEADER].map(|name| response.headers().get(name));
        let (epoch, next) = epoch.zip(next).ok_or(problem("away", "something other than the server answered"))?;
        let bytes = response.binary().await.map_err(|_| problem("away", "the connection was cut"))?;
        Ok(Page { epoch, is_last: last.as_ref() == Some(&next), next, bytes })
    }

    /// The study as the server has it now, without storing any of it.
    pub async fn study(&self) -> Result<Study, Problem> {
        let (mut study, mut epoch, mut after) = (Study::default(), String::new(), "0".to_owned());
        loop {
            let page = self.page(&epoch, &after).await?;
            if page.epoch != epoch {
                study = Study::default();
            }
            for event in log::decode(&page.bytes) {
                study.apply(event.map_err(away)?);
            }
            if page.is_last {
                return Ok(study);
            }
            (epoch, after) = (page.epoch, page.next);
        }
    }

    /// The links that have been opened in this browser.
    pub fn remembered() -> Vec<Self> {
        LocalStorage::get(KEYRING).unwrap_or_default()
    }

    pub fn remember(&self) -> Result<(), Problem> {
        Self::forget(self.seat.person);
        LocalStorage::set(KEYRING, [Self::remembered(), vec![self.clone()]].concat())
            .map_err(|error| problem("storage", error))
    }

    pub fn forget(person: Id) {
        drop(LocalStorage::set(
            KEYRING,
            Self::remembered().into_iter().filter(|it| it.seat.person != person).collect::<Vec<_>>(),
        ));
    }
}
