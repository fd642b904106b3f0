//! Links, joining and withdrawing.

use axum::{Extension, Json, extract::State, http::StatusCode};
use handwave_study::{
    Change, Event, Id,
    access::Role,
    api::{Joining, Link, NewLink, Seat},
    plan::{completion_code, screened_out_code},
};

use super::{
    Shared,
    request::{Caller, Last, Sent},
};
use crate::{
    Failure,
    links::{KEY_BYTES, Row},
    new_id,
    places::is_full,
};

const MAX_NAME_LETTERS: usize = 200;
/// What a new link counts against its invitation's quota.
const LINK_WEIGHT: i64 = 100_000;

pub async fn seat(Extension(link): Caller) -> Json<Seat> {
    Json(link.seat)
}

/// Those that were handed out, without the ones that participants got for an invitation.
pub async fn links(State(hub): Shared, Extension(link): Caller) -> Result<Json<Vec<Link>>, Failure> {
    let links = Row::of_study(&mut *hub.database.reading.acquire().await?, link.seat.study).await?;
    Ok(Json(
        links
            .into_iter()
            .filter(|it| it.parent.is_none() && it.ended != "withdrawn")
            .map(|it| it.shown(None))
            .collect(),
    ))
}

pub async fn invite(
    State(hub): Shared,
    Extension(caller): Caller,
    Sent(NewLink { role, name, person }): Sent<NewLink>,
) -> Result<Json<Link>, Failure> {
    if role == Role::Admin
        || (caller.seat.role == Role::Admin && role != Role::Owner)
        || (person.is_some() && role != Role::Annotator)
    {
        return Err(Failure::Forbidden);
    } else if name.chars().count() > MAX_NAME_LETTERS {
        return Err(Failure::malformed("the name is too long"));
    }
    let mut locked = hub.lock(caller.seat.study).await?;
    let links = Row::of_study(&mut locked.transaction, locked.id).await?;
    if links.iter().any(|it| Some(it.seat.person) == person && it.seat.role != role) {
        return Err(Failure::Forbidden);
    }
    // The administrator gives back the first owner's seat, with its labels.
    let first_owner =
        links.iter().find(|it| it.seat.role == Role::Owner && caller.seat.role == Role::Admin).map(|it| it.seat.person);
    let (link, key) =
        Row::new(Seat { person: person.or(first_owner).unwrap_or_else(new_id), role, study: locked.id, name }, None);
    link.insert(&mut locked.transaction).await?;
    let is_named = locked.journal().study.names.get(&link.seat.person) == Some(&link.seat.name);
    if matches!(role, Role::Owner | Role::Annotator) && first_owner.is_none() && !link.seat.name.is_empty() && !is_named
    {
        locked.append(Event::new(
            new_id(),
            caller.seat.person,
            Change::PersonNamed { person: link.seat.person, name: link.seat.name.clone() },
        ));
    }
    locked.commit().await?;
    Ok(Json(link.shown(Some(key))))
}

pub async fn revoke(
    State(hub): Shared,
    Extension(caller): Caller,
    Last(link): Last<Id>,
) -> Result<StatusCode, Failure> {
    if link == caller.id {
        return Err(Failure::malformed("a link cannot revoke itself; make another owner's link, and use that"));
    }
    let revoke =
        sqlx::query("UPDATE links SET ended = 'revoked' WHERE id = $1 AND study = $2 AND ended IN ('', 'revoked')");
    match revoke
        .bind(link.to_string())
        .bind(caller.seat.study.to_string())
        .execute(&hub.database.writing)
        .await?
        .rows_affected()
    {
        0 => Err(Failure::NotFound("link")),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

pub async fn join(
    State(hub): Shared,
    Extension(invitation): Caller,
    Sent(joining): Sent<Joining>,
) -> Result<Json<Seat>, Failure> {
    if hex::decode(&joining.key).map_or(true, |key| key.len() < KEY_BYTES || key.len() > 64) {
        return Err(Failure::malformed(format!("a key is at least {KEY_BYTES} random bytes in hexadecimal")));
    }
    let mut locked = hub.lock(invitation.seat.study).await?;
    if let Some(link) = Row::of_key(&mut locked.transaction, &joining.key).await? {
        link.check()?;
        return if link.parent == Some(invitation.id) { Ok(Json(link.seat)) } else { Err(Failure::Forbidden) };
    }
    let secret =
        sqlx::query_scalar::<_, String>("SELECT secret FROM studies WHERE id = $1").bind(locked.id.to_string());
    let secret = secret.fetch_one(&mut *locked.transaction).await?;
    let recruit = joining.recruit.as_deref().map(str::trim).filter(|recruit| !recruit.is_empty());
    let person = recruit.map_or_else(new_id, |recruit| Id::derived(&format!("{secret} {recruit}")));
    let known = sqlx::query("SELECT id FROM links WHERE study = $1 AND person = $2 LIMIT 1")
        .bind(locked.id.to_string())
        .bind(person.to_string());
    let study = locked.journal().study.clone();
    let known =
        known.fetch_optional(&mut *locked.transaction).await?.map(drop).or(study.participants.get(&person).map(drop));
    match known {
        _ if locked.journal().tombstones.has(person) => return Err(Failure::Withdrawn),
        Some(()) => {}
        None if joining.resume => return Err(Failure::NotFound("participant")),
        None if study.plan.as_ref().is_some_and(|plan| plan.closed) => return Err(Failure::Closed),
        None if is_full(&mut locked.transaction, locked.id, &study).await? => return Err(Failure::Full),
        None => {}
    }
    let spend = sqlx::query("UPDATE links SET spent = spent + $2 WHERE id = $1 AND spent + $2 <= $3")
        .bind(invitation.id.to_string());
    if spend.bind(LINK_WEIGHT).bind(hub.link_quota as i64).execute(&mut *locked.transaction).await?.rows_affected() == 0
    {
        return Err(Failure::Quota);
    }
    let (link, _) =
        Row::new(Seat { person, role: Role::Participant, study: locked.id, name: String::new() }, Some(joining.key));
    let link = Row { parent: Some(invitation.id), ..link };
    link.insert(&mut locked.transaction).await?;
    drop(study);
    match known {
        Some(()) => locked.append(Event::new(new_id(), person, Change::Continued { link: link.id })),
        None => locked.hold_place(person, false).await?,
    }
    locked.commit().await.map(|()| Json(link.seat))
}

/// Withdraws what came through the caller's own link.
pub async fn leave(State(hub): Shared, Extension(link): Caller) -> Result<StatusCode, Failure> {
    tokio::spawn(async move { hub.withdraw_link(&link).await }).await?.map(|()| StatusCode::NO_CONTENT)
}

/// The owner names a participant by their id or their code; a participant can only name themself.
pub async fn withdraw(
    State(hub): Shared,
    Extension(link): Caller,
    Last(who): Last<String>,
) -> Result<StatusCode, Failure> {
    if link.seat.role == Role::Participant {
        let is_self = who == link.seat.person.to_string();
        return if is_self { leave(State(hub), Extension(link)).await } else { Err(Failure::Forbidden) };
    }
    let code = who.trim().to_uppercase();
    let is_meant =
        move |person: &str| person == who || completion_code(person) == code || screened_out_code(person) == code;
    tokio::spawn(async move { hub.withdraw(link.seat.study, is_meant).await }).await?.map(|()| StatusCode::NO_CONTENT)
}
