//! What a link may know of its study without reading the log.

use axum::{Extension, Json, extract::State};
use handwave_study::{
    access::Role,
    api::{Notice, SharedModel, Status},
};

use super::{Shared, request::Caller};
use crate::{Failure, journal::public_epoch, places::is_full};

pub async fn notice(State(hub): Shared, Extension(link): Caller) -> Result<Json<Notice>, Failure> {
    let (id, journal) = (link.seat.study, hub.read(link.seat.study).await?);
    let mut connection = hub.database.reading.acquire().await?;
    let full = link.seat.role == Role::Invitation && is_full(&mut connection, id, &journal.study).await?;
    let model =
        sqlx::query_as::<_, (String, String, i64)>("SELECT version, name, tainted FROM models WHERE study = $1")
            .bind(id.to_string());
    let model = model.fetch_optional(&mut *connection).await?.filter(|_| link.seat.role != Role::Invitation);
    let model = model.map(|(version, name, tainted)| SharedModel { version, name, tainted: tainted != 0 });
    Ok(Json(Notice { study: id, plan: journal.study.plan.as_deref().cloned().unwrap_or_default(), full, model }))
}

pub async fn status(State(hub): Shared, Extension(link): Caller) -> Result<Json<Status>, Failure> {
    let study = link.seat.study;
    let row = sqlx::query_as::<_, (String, Option<String>)>(
        "SELECT s.epoch, m.version FROM studies s LEFT JOIN models m ON m.study = s.id WHERE s.id = $1",
    );
    let (epoch, model) =
        row.bind(study.to_string()).fetch_optional(&hub.database.reading).await?.ok_or(Failure::Deleted)?;
    let model = model.filter(|_| link.seat.role != Role::Invitation);
    let mut status = Status { epoch: public_epoch(&epoch), model, ..Status::default() };
    // The team's browsers ask about all their studies, whose logs need not be in memory for that.
    if link.seat.role == Role::Participant {
        status.full = !hub.keep_place(study, link.seat.person).await?;
        if let Some(plan) = &hub.read(study).await?.study.plan {
            (status.closed, status.classroom, status.silenced) = (plan.closed, plan.classroom, plan.silenced);
        }
    }
    Ok(Json(status))
}
