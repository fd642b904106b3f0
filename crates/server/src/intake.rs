//! Takes in events and files. Requests that arrive together share one transaction, and so one wait for the disk.

use std::sync::Arc;

use handwave_study::{
    Change, Event, Hash, Id, Recording,
    access::Role,
    api::{Problem, Pushed, Refused},
    log,
};
use tokio::sync::oneshot;

use crate::{
    Failure, Hub,
    hub::lock,
    journal::Locked,
    links::{Row, check_ended},
    objects::key,
};

/// The log is held in memory, so a byte of it counts this many times against a quota.
const EVENT_WEIGHT: u64 = 50;
const PARTICIPANT_QUOTA: u64 = 2 << 30;
const ANNOTATOR_QUOTA: u64 = 10 << 30;
/// Some four million clips with their labels.
const MAX_LOG_BYTES: usize = 1 << 30;

pub enum Intake {
    /// `stored` are the files that these bring and that the object store has. An import may hold others' events.
    Events { events: Vec<Event>, stored: Vec<Hash>, is_import: bool },
    /// Makes room for a file, with its [`facts`] if a participant sent it.
    File { hash: Hash, bytes: u64, facts: String },
}

pub struct Waiting {
    link: Row,
    intake: Intake,
    result: oneshot::Sender<Result<Pushed, Failure>>,
}

/// What a participant's file and their event about it must agree on.
pub fn facts(sample_rate_hz: u32, frames: u64, channels: usize) -> String {
    format!("{sample_rate_hz} {frames} {channels}")
}

pub fn today() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%d").to_string()
}

impl Hub {
    /// Returns once it is on disk.
    pub(crate) async fn take_in(self: &Arc<Self>, link: &Row, intake: Intake) -> Result<Pushed, Failure> {
        let (hub, study, (result, answer)) = (self.clone(), link.seat.study, oneshot::channel());
        let open = self.study(study);
        let is_first = {
            let mut waiting = lock(&open.waiting);
            waiting.push(Waiting { link: link.clone(), intake, result });
            waiting.len() == 1
        };
        // In a task of its own, since a client that hangs up must not fail the others.
        if is_first {
            tokio::spawn(async move {
                let locked = hub.lock(study).await;
                let waiting = std::mem::take(&mut *lock(&open.waiting));
                let (results, intakes): (Vec<_>, Vec<_>) =
                    waiting.into_iter().map(|it| (it.result, (it.link, it.intake))).unzip();
                match hub.take_all(locked, intakes).await {
                    Ok(outcomes) => {
                        results.into_iter().zip(outcomes).for_each(|(result, outcome)| drop(result.send(outcome)))
                    }
                    Err(failure) => results.into_iter().for_each(|result| drop(result.send(Err(failure.clone())))),
                }
            });
        }
        answer.await.map_err(|_| Failure::Internal("the intake has stopped".into()))?
    }

    /// Puts a file whose row has been written, and takes it away again if that row has been erased meanwhile.
    pub(crate) async fn store_file(&self, study: Id, hash: Hash, file: std::fs::File) -> Result<(), Failure> {
        self.objects.put(&key(study, hash), file).await?;
        if !self.has_file_row(study, hash).await? {
            self.objects.delete(vec![key(study, hash)]).await?;
            return Err(Failure::Erased);
        }
        Ok(())
    }

    pub(crate) async fn has_file_row(&self, study: Id, hash: Hash) -> Result<bool, Failure> {
        let row = sqlx::query("SELECT hash FROM files WHERE study = $1 AND hash = $2");
        Ok(row.bind(study.to_string()).bind(hash.to_string()).fetch_optional(&self.database.reading).await?.is_some())
    }

    async fn take_all(
        &self,
        locked: Result<Locked, Failure>,
        intakes: Vec<(Row, Intake)>,
    ) -> Result<Vec<Result<Pushed, Failure>>, Failure> {
        let (mut locked, mut outcomes) = (locked?, Vec::new());
        for (link, intake) in intakes {
            match self.take_one(&mut locked, &link, intake).await {
                Err(failure @ (Failure::Internal(_) | Failure::StorageFull)) => return Err(failure),
                outcome => outcomes.push(outcome),
            }
        }
        locked.commit().await.map(|()| outcomes)
    }

    async fn take_one(&self, locked: &mut Locked, link: &Row, intake: Intake) -> Result<Pushed, Failure> {
        let mut pushed = Pushed::default();
        match intake {
            Intake::File { hash, bytes, facts } => {
                if locked.journal().tombstones.has(hash) {
                    return Err(Failure::Erased);
                }
                check_open(locked, link)?;
                self.spend(locked, link, bytes).await?;
                if link.seat.role == Role::Participant {
                    locked.hold_place(link.seat.person, true).await?;
                }
                let insert = sqlx::query("INSERT INTO files VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
                let insert = insert
                    .bind(locked.id.to_string())
                    .bind(hash.to_string())
                    .bind(link.seat.person.to_string())
                    .bind(facts);
                insert.execute(&mut *locked.transaction).await?;
            }
            Intake::Events { mut events, stored, is_import } => {
                events.retain(|event| !locked.journal().has(event.id));
                if locked.journal().bytes().len() > MAX_LOG_BYTES {
                    return Err(Failure::Quota);
                } else if !events.is_empty() {
                    // Someone whose takes are all in may still answer the last questions, and finish.
                    if events
                        .iter()
                        .any(|it| matches!(it.change, Change::RecordingAdded { .. } | Change::Joined { .. }))
                    {
                        check_open(locked, link)?;
                    }
                    self.spend(locked, link, EVENT_WEIGHT * log::encode(&events).len() as u64).await?;
                }
                for event in events {
                    let id = event.id;
                    if let Err(problem) = take_event(locked, link, event, &stored, is_import).await? {
                        pushed.refused.push(Refused { id, problem });
                    }
                }
            }
        }
        Ok(pushed)
    }

    /// Counts bytes against a link and its invitation. This is also where a link that has just ended is stopped.
    async fn spend(&self, locked: &mut Locked, link: &Row, bytes: u64) -> Result<(), Failure> {
        let quota = match link.seat.role {
            Role::Participant => PARTICIPANT_QUOTA.min(self.link_quota),
            Role::Annotator => ANNOTATOR_QUOTA,
            _ => i64::MAX as u64,
        };
        for (id, quota) in [(link.id, quota)].into_iter().chain(link.parent.map(|parent: Id| (parent, self.link_quota)))
        {
            let update = sqlx::query_scalar::<_, String>(
                "UPDATE links SET spent = spent + $2 WHERE id = $1 AND spent + $2 <= $3 RETURNING ended",
            );
            let update = update.bind(id.to_string()).bind(bytes as i64).bind(quota as i64);
            let ended = update.fetch_all(&mut *locked.transaction).await?.pop().ok_or(Failure::Quota)?;
            if id == link.id {
                check_ended(&ended)?;
            }
        }
        Ok(())
    }
}

fn check_open(locked: &Locked, link: &Row) -> Result<(), Failure> {
    let is_closed = locked.journal().study.plan.as_ref().is_some_and(|plan| plan.closed);
    if is_closed && link.seat.role == Role::Participant { Err(Failure::Closed) } else { Ok(()) }
}

async fn take_event(
    locked: &mut Locked,
    link: &Row,
    mut event: Event,
    stored: &[Hash],
    is_import: bool,
) -> Result<Result<(), Problem>, Failure> {
    let journal = locked.journal();
    if journal.has(event.id) {
        return Ok(Ok(()));
    } else if journal.tombstones.forbid(&event) {
        return Ok(Err(Failure::Erased.problem()));
    }
    if link.seat.role == Role::Participant {
        event.group =
            journal.study.later_link(link.id).or(event.group.filter(|_| journal.study.link_of(&event).is_none()));
    }
    let mut verdict = journal.study.permit(link.seat.role, link.seat.person, &event);
    if verdict.is_err() && is_import {
        (event.relayed, verdict) = (true, journal.study.admit(&event));
    }
    let problem = match (verdict, &event.change) {
        (Err(refusal), _) => Some(Problem { code: refusal.code().into(), message: refusal.to_string() }),
        (_, Change::PlanSet(plan)) if !plan.delete_after.is_empty() && plan.delete_after < today() => {
            Some(Failure::malformed("the deletion date has passed").problem())
        }
        (_, Change::RecordingAdded { recording, .. }) if !is_import && !stored.contains(&recording.hash) => {
            Some(Problem { code: "no-audio".into(), message: "the server does not have this recording's audio".into() })
        }
        (_, Change::RecordingAdded { recording, .. })
            if link.seat.role == Role::Participant && !is_as_sent(locked, link, recording).await? =>
        {
            Some(Failure::malformed("this is not the rate and length of a file that you sent").problem())
        }
        _ => None,
    };
    if problem.is_none() {
        locked.append(event);
    }
    Ok(problem.map_or(Ok(()), Err))
}

async fn is_as_sent(locked: &mut Locked, link: &Row, recording: &Recording) -> Result<bool, Failure> {
    let query =
        sqlx::query_scalar::<_, String>("SELECT facts FROM files WHERE study = $1 AND hash = $2 AND person = $3");
    let query = query.bind(locked.id.to_string()).bind(recording.hash.to_string()).bind(link.seat.person.to_string());
    Ok(query.fetch_optional(&mut *locked.transaction).await?
        == Some(facts(recording.sample_rate_hz, recording.frames, recording.channel + 1)))
}
