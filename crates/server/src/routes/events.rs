//! Pulling and pushing events, as JSON or in their stored form.

use axum::{
    Extension, Json,
    body::Body,
    extract::{Query, State, rejection::QueryRejection},
    http::{HeaderMap, HeaderName, header},
    response::{IntoResponse, Response},
};
use handwave_study::{
    Change, Event,
    access::Role,
    api::{EPOCH_HEADER, LAST_HEADER, LOG_TYPE, NEXT_HEADER, Pushed},
    log,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Shared,
    request::{Bounded, Caller},
};
use crate::{Failure, intake::Intake, journal::Page, objects::key};

const MAX_BYTES: u64 = 16 << 20;
const MAX_PARTICIPANT_BYTES: u64 = 1 << 20;
const MAX_EVENTS: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Since {
    epoch: String,
    after: usize,
}

fn is_log(headers: &HeaderMap, name: HeaderName) -> bool {
    headers.get(name).is_some_and(|value| value == LOG_TYPE)
}

pub async fn pull(
    State(hub): Shared,
    Extension(link): Caller,
    since: Result<Query<Since>, QueryRejection>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let since = since.map_err(Failure::malformed)?;
    let Page { epoch, bytes, next, last } = hub.read(link.seat.study).await?.page(&link, &since.epoch, since.after)?;
    if !is_log(&headers, header::ACCEPT) {
        let events = log::decode(&bytes).collect::<Result<Vec<_>, _>>()?;
        return Ok(Json(json!({ "epoch": epoch, "next": next, "last": last, "events": events })).into_response());
    }
    let place = [(EPOCH_HEADER, epoch), (NEXT_HEADER, next.to_string()), (LAST_HEADER, last.to_string())];
    Ok((place, [(header::CONTENT_TYPE, LOG_TYPE)], bytes).into_response())
}

pub async fn push(hub: Shared, link: Caller, headers: HeaderMap, body: Body) -> Result<Json<Pushed>, Failure> {
    take(hub, link, &headers, body, false).await
}

pub async fn import(hub: Shared, link: Caller, headers: HeaderMap, body: Body) -> Result<Json<Pushed>, Failure> {
    take(hub, link, &headers, body, true).await
}

async fn take(
    State(hub): Shared,
    Extension(link): Caller,
    headers: &HeaderMap,
    body: Body,
    is_import: bool,
) -> Result<Json<Pushed>, Failure> {
    let bytes =
        Bounded::new(body, if link.seat.role == Role::Participant { MAX_PARTICIPANT_BYTES } else { MAX_BYTES })?
            .all()
            .await?;
    let events: Vec<Event> = match is_log(headers, header::CONTENT_TYPE) {
        true => log::decode(&bytes).take(MAX_EVENTS + 1).collect::<Result<_, _>>().map_err(Failure::malformed)?,
        false => serde_json::from_slice(&bytes).map_err(Failure::malformed)?,
    };
    if events.len() > MAX_EVENTS {
        return Err(Failure::malformed(format!("send at most {MAX_EVENTS} events at once")));
    }
    let mut stored = Vec::new();
    for event in events.iter().filter(|_| !is_import) {
        if let Change::RecordingAdded { recording, .. } = &event.change
            && hub.objects.has(&key(link.seat.study, recording.hash)).await?
        {
            stored.push(recording.hash);
        }
    }
    hub.take_in(&link, Intake::Events { events, stored, is_import }).await.map(Json)
}
