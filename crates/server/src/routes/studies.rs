//! Listing, creating and deleting studies.

use axum::{Extension, Json, extract::State, http::StatusCode};
use handwave_study::{
    Change, Event,
    access::Role,
    api::{Link, Listed, NewStudy, Seat},
    plan::Plan,
};

use super::{
    Shared,
    request::{Caller, Sent},
};
use crate::{Failure, links::Row, new_id};

pub async fn list(State(hub): Shared) -> Result<Json<Vec<Listed>>, Failure> {
    let rows: Vec<(String, String, i64)> =
        sqlx::query_as("SELECT id, name, last FROM studies ORDER BY name").fetch_all(&hub.database.reading).await?;
    let listed = |(id, name, last): (String, String, i64)| Ok(Listed { id: id.parse()?, name, events: last as u64 });
    rows.into_iter().map(listed).collect::<Result<_, Failure>>().map(Json)
}

/// Answers with the owner's link.
pub async fn create(State(hub): Shared, Sent(NewStudy { name, owner }): Sent<NewStudy>) -> Result<Json<Link>, Failure> {
    let (plan, person) = (Plan { name, ..Plan::default() }, owner.unwrap_or_else(new_id));
    plan.check().map_err(Failure::malformed)?;
    let mut locked = hub.found(new_id(), new_id().to_string()).await?;
    let (link, key) = Row::new(Seat { person, role: Role::Owner, study: locked.id, name: "owner".into() }, None);
    link.insert(&mut locked.transaction).await?;
    locked.append(Event::new(new_id(), person, Change::PlanSet(Box::new(plan))));
    locked.append(Event::new(new_id(), person, Change::PersonNamed { person, name: link.seat.name.clone() }));
    locked.commit().await?;
    Ok(Json(link.shown(Some(key))))
}

pub async fn delete(State(hub): Shared, Extension(link): Caller) -> Result<StatusCode, Failure> {
    tokio::spawn(async move { hub.delete(link.seat.study).await }).await?.map(|()| StatusCode::NO_CONTENT)
}
