//! The one model that a study's owner shares.

use axum::{
    Extension,
    body::Body,
    extract::{Query, State, rejection::QueryRejection},
    http::StatusCode,
};
use serde::Deserialize;

use super::{
    Shared,
    request::{Bounded, Caller},
};
use crate::{Failure, new_id};

const MAX_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

pub async fn get(State(hub): Shared, Extension(link): Caller) -> Result<Vec<u8>, Failure> {
    let query = sqlx::query_scalar("SELECT file FROM models WHERE study = $1").bind(link.seat.study.to_string());
    query.fetch_optional(&hub.database.reading).await?.ok_or(Failure::NotFound("model"))
}

pub async fn put(
    State(hub): Shared,
    Extension(link): Caller,
    named: Result<Query<Named>, QueryRejection>,
    body: Body,
) -> Result<StatusCode, Failure> {
    let name: String =
        named.map_err(Failure::malformed)?.name.chars().filter(|letter| !letter.is_control()).take(200).collect();
    let file = Bounded::new(body, MAX_BYTES)?.all().await?;
    let mut locked = hub.lock(link.seat.study).await?;
    // The server cannot know whose takes it learnt from, so it counts everyone who has sent any.
    let study = &locked.journal().study;
    let people: std::collections::BTreeSet<_> =
        study.all_tapes().map(|tape| tape.author).filter(|it| study.participants.contains_key(it)).collect();
    let people = people.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    sqlx::query("DELETE FROM models WHERE study = $1")
        .bind(locked.id.to_string())
        .execute(&mut *locked.transaction)
        .await?;
    let insert = sqlx::query("INSERT INTO models VALUES ($1, $2, $3, $4, 0, $5)")
        .bind(locked.id.to_string())
        .bind(new_id().to_string());
    insert.bind(name).bind(people).bind(file).execute(&mut *locked.transaction).await?;
    locked.commit().await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn delete(State(hub): Shared, Extension(link): Caller) -> Result<StatusCode, Failure> {
    sqlx::query("DELETE FROM models WHERE study = $1")
        .bind(link.seat.study.to_string())
        .execute(&hub.database.writing)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
