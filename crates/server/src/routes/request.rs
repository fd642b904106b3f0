//! Who is asking, and what they send.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension,
    body::{Body, BodyDataStream, HttpBody},
    extract::{FromRequest, FromRequestParts, RawPathParams, Request, State},
    http::{Method, header, request::Parts},
    middleware::Next,
    response::Response,
};
use bytes::Bytes;
use futures::StreamExt;
use handwave_study::{Id, access::Role};
use serde::de::DeserializeOwned;

use crate::{Failure, Hub, links::Row};

/// A client that sends nothing for this long has gone.
const PATIENCE: Duration = Duration::from_secs(60);
const LINGER: Duration = Duration::from_secs(10);
const MAX_JSON_BYTES: u64 = 1 << 20;

/// The link that the request came with. For the administrator, its study is the one that the path names.
pub type Caller = Extension<Row>;

/// Lets a request through if its link has one of these roles, in the study that the path names.
pub async fn admit(
    State((hub, roles)): State<(Arc<Hub>, &'static [Role])>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let (mut parts, body) = request.into_parts();
    match caller(&hub, roles, &mut parts).await {
        Ok(link) => {
            parts.extensions.insert(link);
            Ok(next.run(Request::from_parts(parts, body)).await)
        }
        Err(failure) => {
            discard(body.into_data_stream());
            Err(failure)
        }
    }
}

/// Reads on for a moment after a refusal, since a client that is cut off while it sends never sees the reason.
fn discard(mut pieces: BodyDataStream) {
    if !pieces.is_end_stream() {
        tokio::spawn(tokio::time::timeout(LINGER, async move { while let Some(Ok(_)) = pieces.next().await {} }));
    }
}

async fn caller(hub: &Hub, roles: &[Role], parts: &mut Parts) -> Result<Row, Failure> {
    let path = RawPathParams::from_request_parts(parts, &()).await;
    let key = parts
        .headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "))
        .ok_or(Failure::Unauthorized)?
        .to_owned();
    let link = Row::of_key(&mut *hub.database.reading.acquire().await?, &key).await?;
    let mut link = link.ok_or(Failure::Unauthorized)?;
    // All that a participant can delete is what they gave, and that right outlasts their link.
    let withdraws =
        parts.method == Method::DELETE && link.seat.role == Role::Participant && roles.contains(&Role::Participant);
    match link.check() {
        Err(Failure::Revoked) if withdraws && link.seat.person != Id::default() => {}
        checked => checked?,
    }
    hub.rates.check(&link)?;
    let study =
        path.map_err(Failure::malformed)?.iter().find(|(name, _)| *name == "study").map(|(_, study)| study.parse());
    match study {
        _ if !roles.contains(&link.seat.role) => return Err(Failure::Forbidden),
        Some(study) if link.seat.role == Role::Admin => {
            link.seat.study = study.map_err(|_| Failure::NotFound("study"))?
        }
        Some(study) if study != Ok(link.seat.study) => return Err(Failure::Forbidden),
        _ => {}
    }
    Ok(link)
}

/// The last part of the path.
pub struct Last<T>(pub T);

impl<T: std::str::FromStr, S: Sync + Send> FromRequestParts<S> for Last<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = RawPathParams::from_request_parts(parts, state).await.map_err(Failure::malformed)?;
        path.iter()
            .last()
            .and_then(|(_, text)| text.parse().ok())
            .map(Self)
            .ok_or(Failure::malformed("the path does not end in a proper name"))
    }
}

/// A body that is refused as soon as it says or shows that it is too large.
pub struct Bounded {
    pieces: BodyDataStream,
    limit: u64,
    pub stated: u64,
    pub received: u64,
}

impl Bounded {
    pub fn new(body: Body, limit: u64) -> Result<Self, Failure> {
        let bounded = Self { stated: body.size_hint().lower(), pieces: body.into_data_stream(), limit, received: 0 };
        if bounded.stated > limit { Err(Failure::TooLarge(limit)) } else { Ok(bounded) }
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>, Failure> {
        let piece =
            tokio::time::timeout(PATIENCE, self.pieces.next()).await.ok().and_then(|piece| piece.transpose().ok());
        let piece = piece.ok_or(Failure::malformed("the upload was cut short"))?;
        self.received += piece.as_ref().map_or(0, |piece| piece.len() as u64);
        if self.received > self.limit { Err(Failure::TooLarge(self.limit)) } else { Ok(piece) }
    }

    pub async fn all(mut self) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        while let Some(piece) = self.next().await? {
            bytes.extend(piece);
        }
        Ok(bytes)
    }
}

impl Drop for Bounded {
    fn drop(&mut self) {
        discard(std::mem::replace(&mut self.pieces, Body::empty().into_data_stream()));
    }
}

/// A JSON body, whose failures have the same form as all others.
pub struct Sent<T>(pub T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for Sent<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        serde_json::from_slice(&Bounded::new(request.into_body(), MAX_JSON_BYTES)?.all().await?)
            .map(Self)
            .map_err(Failure::malformed)
    }
}
