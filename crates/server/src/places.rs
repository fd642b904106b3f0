//! A study's cap. A place is taken by someone who has finished, and held for someone who is under way.

use std::collections::HashSet;

use handwave_study::{Id, Study};
use sqlx::AnyConnection;

use crate::{Failure, Hub, journal::Locked};

/// For a study that has no cap of its own.
const MAX_PARTICIPANTS: usize = 100_000;
/// How long after their page was last heard from a place is held, before someone's first take and after it.
const HELD_SECS: [i64; 2] = [120, 3600];
/// A place is held anew no more often than this.
const RENEWAL_SECS: i64 = 30;

fn now_secs() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn cap_of(study: &Study) -> Option<usize> {
    study.plan.as_ref().map(|plan| plan.cap as usize).filter(|&cap| cap > 0)
}

/// Those whose device failed the sound check hold no place.
pub async fn is_full(connection: &mut AnyConnection, id: Id, study: &Study) -> Result<bool, Failure> {
    let Some(cap) = cap_of(study) else { return Ok(study.participants.len() >= MAX_PARTICIPANTS) };
    let held = sqlx::query_scalar::<_, String>("SELECT person FROM places WHERE study = $1 AND expires > $2");
    let held = held.bind(id.to_string()).bind(now_secs()).fetch_all(connection).await?;
    let mut people: HashSet<Id> = held.iter().map(|person| person.parse()).collect::<Result<_, _>>()?;
    people.retain(|person| study.participants.get(person).is_none_or(|it| it.fault().is_none()));
    people.extend(study.participants.iter().filter(|(_, it)| it.finished).map(|(person, _)| *person));
    Ok(people.len() >= cap)
}

impl Locked {
    /// Holds a place for someone who has just been heard from.
    pub async fn hold_place(&mut self, person: Id, has_takes: bool) -> Result<(), Failure> {
        if cap_of(&self.journal().study).is_some() {
            let hold = sqlx::query(
                "INSERT INTO places VALUES ($1, $2, $3) ON CONFLICT (study, person)
                 DO UPDATE SET expires = excluded.expires WHERE places.expires < excluded.expires",
            );
            let expires = now_secs() + HELD_SECS[usize::from(has_takes)];
            hold.bind(self.id.to_string())
                .bind(person.to_string())
                .bind(expires)
                .execute(&mut *self.transaction)
                .await?;
        }
        Ok(())
    }
}

impl Hub {
    /// Goes on holding the place of a participant whose page is open. Returns false if they gave no take before
    /// they left, and others have filled the study since.
    pub(crate) async fn keep_place(&self, id: Id, person: Id) -> Result<bool, Failure> {
        let has_takes = {
            let study = &self.read(id).await?.study;
            if cap_of(study).is_none() || study.participants.get(&person).is_some_and(|it| it.finished) {
                return Ok(true);
            }
            study.all_tapes().any(|tape| tape.author == person)
        };
        let held = sqlx::query_scalar::<_, i64>("SELECT expires FROM places WHERE study = $1 AND person = $2");
        let expires = held.bind(id.to_string()).bind(person.to_string()).fetch_optional(&self.database.reading).await?;
        let left_secs = expires.unwrap_or(0) - now_secs();
        if left_secs < HELD_SECS[usize::from(has_takes)] - RENEWAL_SECS {
            let mut locked = self.lock(id).await?;
            let study = locked.journal().study.clone();
            if left_secs <= 0 && !has_takes && is_full(&mut locked.transaction, id, &study).await? {
                return Ok(false);
            }
            locked.hold_place(person, has_takes).await?;
            locked.commit().await?;
        }
        Ok(true)
    }

    /// So that no time of day stays on record.
    pub(crate) async fn forget_lapsed_places(&self) -> Result<(), Failure> {
        sqlx::query("DELETE FROM places WHERE expires <= $1").bind(now_secs()).execute(&self.database.writing).await?;
        Ok(())
    }
}
