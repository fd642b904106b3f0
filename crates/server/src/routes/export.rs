//! A study as a ZIP, sent while it is made.

use std::{
    io::{self, BufWriter, Write},
    sync::Arc,
};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use handwave_formats::{
    Cause,
    audio::Source,
    export::{Export, Sink, ZipSink},
};
use handwave_study::{
    Change, Event, Study,
    api::{ExportRequest, Format},
    log,
    plan::Plan,
};
use tokio::runtime::Handle;
use tokio_util::io::{ReaderStream, SyncIoBridge};

use super::{
    Shared,
    request::{Bounded, Caller},
};
use crate::{Failure, new_id, objects::key};

const PIECE_BYTES: usize = 1 << 18;
/// Room for a suggestion for every clip that a page can compare.
const MAX_REQUEST_BYTES: u64 = 4 << 20;

pub async fn export(State(hub): Shared, Extension(link): Caller, body: Body) -> Result<Response, Failure> {
    let request = Bounded::new(body, MAX_REQUEST_BYTES)?.all().await?;
    let ExportRequest { wanted, suggestions } = serde_json::from_slice(&request).map_err(Failure::malformed)?;
    if wanted.public && matches!(wanted.labels, handwave_study::Basis::Annotator(_)) {
        return Err(Failure::malformed("a public export names no annotator; choose other labels"));
    }
    let turn = hub.exports.clone().try_acquire_owned().map_err(|_| Failure::TooFrequent)?;
    let (mut study, mut events) = {
        let journal = hub.read(link.seat.study).await?;
        (
            journal.study.clone(),
            if wanted.format == Format::Study && !wanted.public { journal.bytes().to_vec() } else { Vec::new() },
        )
    };
    let ((writer, reader), runtime) = (tokio::io::duplex(2 * PIECE_BYTES), Handle::current());
    let writing = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        if wanted.format != Format::Study && !suggestions.is_empty() {
            Arc::make_mut(&mut study).add_live_suggestions(&suggestions);
        }
        if wanted.public {
            let plan = study.plan.as_ref().map(|plan| Plan {
                name: plan.name.clone(),
                licence: plan.licence.clone(),
                ..Plan::default()
            });
            let mut public = study.public(new_id);
            public.extend(plan.map(|plan| Event::new(new_id(), new_id(), Change::PlanSet(Box::new(plan)))));
            (events, study) = (log::encode(&public), Arc::new(public.into_iter().collect::<Study>()));
        }
        let audio = |hash| match runtime.block_on(hub.objects.file(&key(link.seat.study, hash))) {
            Ok(file) => Ok(Box::new(file) as Box<dyn Source>),
            Err(failure) => Err(Cause::Other(failure.problem().message)),
        };
        let mut zip = ZipSink::new(BufWriter::with_capacity(PIECE_BYTES, SyncIoBridge::new(writer)));
        let problems = Export::new(wanted, &audio, &mut zip).study(&study, &mut log::decode(&events).flatten())?;
        if !problems.is_empty() {
            zip.put(
                "LEFT-OUT.md",
                problems.iter().map(|problem| format!("- {problem}\n")).collect::<String>().as_bytes(),
            )?;
        }
        Ok::<_, Cause>(zip.finish()?.flush()?)
    });
    // A failure cuts the connection, so that half an export cannot pass for a whole one.
    let ending = stream::once(async { writing.await?.map(|()| bytes::Bytes::new()).map_err(io::Error::other) });
    let headers = [
        (header::CONTENT_TYPE, "application/zip"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"handwave.zip\""),
    ];
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(reader, PIECE_BYTES).chain(ending))).into_response())
}
