//! A study's log in memory, and the lock under which it grows.

use std::sync::Arc;

use futures::TryStreamExt;
use handwave_study::{Event, Id, Study, access::Role, erasing::Tombstones, log};
use sqlx::{Any, AnyConnection, Transaction};
use tokio::sync::OwnedMutexGuard;

use crate::{Failure, links::Row, new_id};

/// A page that is written or sent has about this many bytes at most.
const PAGE_BYTES: usize = 4 << 20;

/// How every reader's epoch starts, for a log with this one.
pub fn public_epoch(epoch: &str) -> String {
    Id::derived(&format!("{epoch} None")).to_string()
}

#[derive(Default)]
pub struct Journal {
    /// An export keeps its own copy if this changes meanwhile.
    pub study: Arc<Study>,
    pub tombstones: Tombstones,
    epoch: String,
    bytes: Vec<u8>,
    /// Where each event ends in `bytes`, and its author.
    index: Vec<(u32, Id)>,
    seen: foldhash::HashSet<Id>,
}

/// Some of a log, as one reader may see it.
pub struct Page {
    pub epoch: String,
    pub bytes: Vec<u8>,
    pub next: usize,
    pub last: usize,
}

impl Journal {
    /// Reads what other servers have added, or everything if the log has been written anew.
    pub async fn catch_up(&mut self, connection: &mut AnyConnection, study: Id) -> Result<(), Failure> {
        // If this is cut short, nothing is left rather than half.
        let mut journal = std::mem::take(self);
        // One statement, so that the epoch and the pages belong together.
        let query = sqlx::query_as::<_, (String, Option<Vec<u8>>)>(
            "SELECT s.epoch, p.events FROM studies s
             LEFT JOIN pages p ON p.study = s.id AND p.last > CASE WHEN s.epoch = $2 THEN $3 ELSE 0 END
             WHERE s.id = $1 ORDER BY p.last",
        );
        let (before, mut exists) = (journal.epoch.clone(), false);
        let mut rows =
            query.bind(study.to_string()).bind(before.clone()).bind(journal.len() as i64).fetch(&mut *connection);
        while let Some((epoch, page)) = rows.try_next().await? {
            if epoch != journal.epoch {
                journal = Self { epoch, ..Self::default() };
            }
            let mut rest = page.as_deref().unwrap_or_default();
            while !rest.is_empty() {
                let whole = rest;
                let event = log::take(&mut rest)?;
                journal.add(event, &whole[..whole.len() - rest.len()]);
            }
            exists = true;
        }
        drop(rows);
        if !exists {
            return Err(Failure::Deleted);
        } else if journal.epoch != before {
            let digests = sqlx::query_scalar::<_, String>("SELECT digest FROM tombstones WHERE study = $1")
                .bind(study.to_string());
            journal.tombstones.0 =
                digests.fetch_all(connection).await?.iter().map(|it| it.parse()).collect::<Result<_, _>>()?;
        }
        *self = journal;
        Ok(())
    }

    fn add(&mut self, event: Event, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.index.push((self.bytes.len() as u32, event.author));
        self.seen.insert(event.id);
        Arc::make_mut(&mut self.study).apply(event);
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn has(&self, event: Id) -> bool {
        self.seen.contains(&event)
    }

    fn start(&self, event: usize) -> usize {
        event.checked_sub(1).map_or(0, |before| self.index[before].0 as usize)
    }

    /// The number after the last event of a page that starts with this one.
    fn page_end(&self, first: usize) -> usize {
        let limit = self.start(first) + PAGE_BYTES;
        (self.index.partition_point(|(end, _)| *end as usize <= limit)).max(first + 1).min(self.len())
    }

    fn event(&self, number: usize) -> Result<Event, Failure> {
        Ok(log::take(&mut &self.bytes[self.start(number)..])?)
    }

    /// One person's, from this number on.
    pub fn events_of(&self, person: Id, first: usize) -> Result<Vec<Event>, Failure> {
        (first..self.len()).filter(|&number| self.index[number].1 == person).map(|number| self.event(number)).collect()
    }

    /// What follows number `after`, or everything anew if the reader's `epoch` is over.
    pub fn page(&self, Row { id: link, seat, .. }: &Row, epoch: &str, after: usize) -> Result<Page, Failure> {
        let mut own_epoch = public_epoch(&self.epoch);
        // What an annotator may see depends on the rules.
        if seat.role == Role::Annotator {
            own_epoch += &format!("-{}-{}", u8::from(self.study.rules.blind), self.study.rules.overlap_percent);
        }
        // A reader who is further on than the log has seen events that the server has lost.
        let is_ahead = after > self.len();
        let own_epoch = if is_ahead { format!("{own_epoch}-lost") } else { own_epoch };
        let first = if epoch == own_epoch && !is_ahead { after } else { 0 };
        let next = if seat.role == Role::Participant { self.len() } else { self.page_end(first) };
        let bytes = match seat.role {
            Role::Owner | Role::Viewer => self.bytes[self.start(first)..self.start(next)].to_vec(),
            Role::Participant => {
                let own = self.events_of(seat.person, first)?.into_iter();
                log::encode(&own.filter_map(|event| self.study.redact_for_link(*link, event)).collect::<Vec<_>>())
            }
            Role::Annotator => {
                let visible =
                    |number| self.event(number).map(|event| self.study.redact(seat.person, event)).transpose();
                log::encode(&(first..next).filter_map(visible).collect::<Result<Vec<_>, _>>()?)
            }
            Role::Admin | Role::Invitation => return Err(Failure::Forbidden),
        };
        Ok(Page { epoch: own_epoch, bytes, next, last: self.len() })
    }
}

/// Drops the copy in memory if it has changes that never reached the database.
struct Tentative {
    journal: OwnedMutexGuard<Journal>,
    is_ahead: bool,
}

impl Drop for Tentative {
    fn drop(&mut self) {
        if self.is_ahead {
            *self.journal = Journal::default();
        }
    }
}

/// A transaction that holds a study's lock, on every server.
pub struct Locked {
    pub id: Id,
    pub transaction: Transaction<'static, Any>,
    tentative: Tentative,
    /// How many of the events are in the database.
    stored: usize,
}

impl Locked {
    pub async fn new(
        id: Id,
        mut journal: OwnedMutexGuard<Journal>,
        mut transaction: Transaction<'static, Any>,
    ) -> Result<Self, Failure> {
        sqlx::query("UPDATE studies SET last = last WHERE id = $1")
            .bind(id.to_string())
            .execute(&mut *transaction)
            .await?;
        journal.catch_up(&mut transaction, id).await?;
        Ok(Self { id, transaction, stored: journal.len(), tentative: Tentative { journal, is_ahead: false } })
    }

    pub fn journal(&self) -> &Journal {
        &self.tentative.journal
    }

    fn change(&mut self) -> &mut Journal {
        self.tentative.is_ahead = true;
        &mut self.tentative.journal
    }

    pub fn append(&mut self, event: Event) {
        let bytes = log::encode(std::slice::from_ref(&event));
        self.change().add(event, &bytes);
    }

    /// Appends an event unless the log has it, it was erased, or it is about a clip or a recording that is not here.
    pub fn salvage(&mut self, event: Event) {
        let journal = self.journal();
        if !journal.has(event.id) && journal.study.keeps(&event, &journal.tombstones) {
            self.append(event);
        }
    }

    /// Adds tombstones, and writes the log anew without what any tombstone stands for. Every reader then starts over.
    pub async fn bury(&mut self, digests: Vec<Id>) -> Result<(), Failure> {
        for digest in &digests {
            let insert = sqlx::query("INSERT INTO tombstones (study, digest) VALUES ($1, $2) ON CONFLICT DO NOTHING");
            insert.bind(self.id.to_string()).bind(digest.to_string()).execute(&mut *self.transaction).await?;
        }
        sqlx::query("DELETE FROM pages WHERE study = $1")
            .bind(self.id.to_string())
            .execute(&mut *self.transaction)
            .await?;
        let old = std::mem::take(self.change());
        *self.change() = Journal {
            epoch: new_id().to_string(),
            tombstones: Tombstones(old.tombstones.0.into_iter().chain(digests).collect()),
            ..Journal::default()
        };
        self.stored = 0;
        log::decode(&old.bytes).try_for_each(|event| event.map(|event| self.salvage(event)))?;
        Ok(())
    }

    /// Returns once everything is on disk.
    pub async fn commit(mut self) -> Result<(), Failure> {
        let journal = &*self.tentative.journal;
        while self.stored < journal.len() {
            let next = journal.page_end(self.stored);
            let insert = sqlx::query("INSERT INTO pages (study, last, events) VALUES ($1, $2, $3)")
                .bind(self.id.to_string())
                .bind(next as i64);
            insert
                .bind(journal.bytes[journal.start(self.stored)..journal.start(next)].to_vec())
                .execute(&mut *self.transaction)
                .await?;
            self.stored = next;
        }
        if self.tentative.is_ahead {
            let (name, day) = journal
                .study
                .plan
                .as_ref()
                .map(|plan| (plan.name.clone(), plan.delete_after.clone()))
                .unwrap_or_default();
            let update =
                sqlx::query("UPDATE studies SET epoch = $2, last = $3, name = $4, delete_after = $5 WHERE id = $1");
            let update = update.bind(self.id.to_string()).bind(journal.epoch.clone()).bind(journal.len() as i64);
            update.bind(name.replace('\0', "")).bind(day).execute(&mut *self.transaction).await?;
        }
        self.transaction.commit().await?;
        self.tentative.is_ahead = false;
        Ok(())
    }
}
