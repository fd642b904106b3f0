//! The turns of phones that share a room.

use axum::{Extension, Json, extract::State};
use handwave_study::turns::{Grant, MAX_CARRIERS, Room, Turn, Wish};

use super::{
    Shared,
    request::{Caller, Sent},
};
use crate::Failure;

pub async fn state(State(hub): Shared, Extension(link): Caller) -> Result<Json<Room>, Failure> {
    let silenced =
        hub.read(link.seat.study).await?.study.plan.as_ref().is_some_and(|plan| plan.silenced || plan.closed);
    let model = sqlx::query("SELECT version FROM models WHERE study = $1").bind(link.seat.study.to_string());
    Ok(Json(Room { silenced, has_model: model.fetch_optional(&hub.database.reading).await?.is_some() }))
}

pub async fn reserve(
    State(hub): Shared,
    Extension(link): Caller,
    Sent(wish): Sent<Wish>,
) -> Result<Json<Grant>, Failure> {
    if wish.carriers_hz.len() > MAX_CARRIERS {
        return Err(Failure::malformed(format!("a phone may offer {MAX_CARRIERS} carriers")));
    }
    let mut locked = hub.lock(link.seat.study).await?;
    let take_secs = locked.journal().study.plan.as_ref().map_or(0.0, |plan| plan.take_secs);
    let (study, link, now_ms) = (locked.id.to_string(), link.id.to_string(), jiff::Timestamp::now().as_millisecond());
    let over = sqlx::query("DELETE FROM turns WHERE study = $1 AND (link = $2 OR ends < $3)");
    over.bind(&study).bind(&link).bind(now_ms).execute(&mut *locked.transaction).await?;

    let taken =
        sqlx::query_as::<_, (i64, i64, i64)>("SELECT carrier, starts, ends FROM turns WHERE study = $1").bind(&study);
    let taken = taken.fetch_all(&mut *locked.transaction).await?.into_iter();
    let taken: Vec<Turn> = taken.map(|(hz, start, end)| Turn { carrier_hz: hz as u32, ms: start..end }).collect();
    let Turn { carrier_hz, ms } = Turn::next(&taken, &wish, now_ms, take_secs);
    let insert = sqlx::query("INSERT INTO turns VALUES ($1, $2, $3, $4, $5)").bind(link).bind(study);
    insert.bind(i64::from(carrier_hz)).bind(ms.start).bind(ms.end).execute(&mut *locked.transaction).await?;
    locked.commit().await?;
    Ok(Json(Grant { carrier_hz, wait_ms: (ms.start - jiff::Timestamp::now().as_millisecond()).max(0) as u32 }))
}
