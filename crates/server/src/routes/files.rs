//! Recordings and prompts' pictures, by the hash of their bytes.

use std::{
    fs::File,
    io::{Seek, Write},
};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use handwave_formats::{audio::Decoder, handwriting};
use handwave_study::{Hash, Hasher, Origin, access::Role};

use super::{
    Shared,
    request::{Bounded, Caller, Last},
};
use crate::{
    Failure,
    intake::{Intake, facts},
    objects::key,
};

/// The longest take at the highest rate, in 32 bits.
const MAX_TAKE_BYTES: u64 = 16 << 20;
const MAX_BYTES: u64 = 4 << 30;

pub async fn get(State(hub): Shared, Extension(link): Caller, Last(hash): Last<Hash>) -> Result<Response, Failure> {
    let may = {
        let study = &hub.read(link.seat.study).await?.study;
        let is_prompt = study
            .plan
            .iter()
            .flat_map(|plan| &plan.tasks)
            .any(|task| task.media.is_some_and(|media| media.hash == hash));
        is_prompt
            || study.tape(hash).is_some_and(|tape| match link.seat.role {
                Role::Owner | Role::Annotator | Role::Viewer => true,
                _ => tape.author == link.seat.person && tape.link == study.later_link(link.id),
            })
    };
    if !may {
        return Err(Failure::NotFound("recording"));
    }
    let object = hub.objects.get(&key(link.seat.study, hash)).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".into()),
        (header::CONTENT_LENGTH, object.meta.size.to_string()),
    ];
    // A folder's stream comes in small pieces, each from another thread.
    let body = if object.meta.size <= 1 << 20 {
        Body::from(object.bytes().await?)
    } else {
        Body::from_stream(object.into_stream())
    };
    Ok((headers, body).into_response())
}

fn facts_of_take(mut file: File, is_handwriting: bool) -> Result<String, Failure> {
    if is_handwriting {
        file.rewind()?;
        let recording = handwriting::bytes_of(file)
            .and_then(|bytes| Ok(handwriting::recording(&handwriting::read(&bytes[..])?, &bytes, Origin::Written)?));
        return recording.map(|it| facts(it.sample_rate_hz, it.frames, 1)).map_err(Failure::malformed);
    }
    let decoder = Decoder::open(Box::new(file)).map_err(Failure::malformed)?;
    let frames = decoder
        .stated_frames()
        .filter(|_| !decoder.is_lossy())
        .ok_or(Failure::malformed("a take is a WAV or FLAC file"))?;
    Ok(facts(decoder.sample_rate_hz(), frames, decoder.channels()))
}

pub async fn put(
    State(hub): Shared,
    Extension(link): Caller,
    Last(hash): Last<Hash>,
    body: Body,
) -> Result<StatusCode, Failure> {
    let is_take = link.seat.role == Role::Participant;
    let mut body = Bounded::new(body, if is_take { MAX_TAKE_BYTES } else { MAX_BYTES })?;
    // To a file first, so that neither a slow phone nor a great many of them hold memory.
    let (mut file, mut hasher) = (hub.objects.spool(body.stated)?, Hasher::default());
    let mut is_text = None;
    while let Some(piece) = body.next().await? {
        // WAV and FLAC start with other letters than a row of numbers or its header does.
        is_text = is_text.or(piece.first().map(|first| *first == b't' || first.is_ascii_digit()));
        hasher.update(&piece);
        file.write_all(&piece)?;
    }
    if hasher.finish() != hash {
        return Err(Failure::malformed("these bytes do not have that hash"));
    }
    let facts = if is_take { facts_of_take(file.try_clone()?, is_text == Some(true))? } else { String::new() };
    hub.take_in(&link, Intake::File { hash, bytes: body.received, facts }).await?;
    tokio::spawn(async move { hub.store_file(link.seat.study, hash, file).await })
        .await?
        .map(|()| StatusCode::NO_CONTENT)
}
