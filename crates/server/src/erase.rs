//! Withdrawal and deletion.
//!
//! One transaction takes the rows away and lists what is still to be scrubbed, so a server that dies halfway finishes
//! the job when it is back.

use handwave_study::{Change, Event, Id, access::Role, erasing::digest};
use sqlx::AssertSqlSafe;

use crate::{Failure, Hub, intake::today, journal::Locked, links::Row, new_id};

/// How the rows of `doomed` start that stand for the database's own files.
const MARK: &str = "database ";

/// The tombstone of someone who has withdrawn what came through one of several links. It only concerns models.
fn partly(person: &str) -> String {
    format!("part of {person}")
}

/// Whether a model file holds the clips that it learnt from.
fn holds_examples(file: &[u8]) -> bool {
    let header_len = file.first_chunk().map_or(0, |len| u64::from_le_bytes(*len) as usize);
    let header = file
        .get(8..header_len.saturating_add(8))
        .and_then(|json| serde_json::from_slice::<serde_json::Value>(json).ok());
    header.is_none_or(|header| header.get("template.0").is_some())
}

impl Locked {
    async fn doom(&mut self, path: String) -> Result<(), Failure> {
        sqlx::query("INSERT INTO doomed VALUES ($1) ON CONFLICT DO NOTHING")
            .bind(path)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// Each file's hash, who sent it, and its facts.
    pub async fn files(&mut self) -> Result<Vec<(String, String, String)>, Failure> {
        let query = sqlx::query_as("SELECT hash, person, facts FROM files WHERE study = $1").bind(self.id.to_string());
        Ok(query.fetch_all(&mut *self.transaction).await?)
    }

    /// Adds tombstones, and takes away everything that any tombstone stands for.
    pub async fn purge(&mut self, digests: Vec<Id>) -> Result<(), Failure> {
        self.bury(digests).await?;
        let (study, tombstones) = (self.id.to_string(), self.journal().tombstones.clone());
        let is_gone = |name: &str| tombstones.has(name);
        for (hash, ..) in self.files().await?.into_iter().filter(|(hash, person, _)| is_gone(hash) || is_gone(person)) {
            self.doom(format!("{study}/{hash}")).await?;
            sqlx::query("DELETE FROM files WHERE study = $1 AND hash = $2")
                .bind(study.clone())
                .bind(hash)
                .execute(&mut *self.transaction)
                .await?;
        }
        for link in Row::of_study(&mut self.transaction, self.id)
            .await?
            .iter()
            .filter(|link| is_gone(&link.seat.person.to_string()) || is_gone(&link.id.to_string()))
        {
            let end = sqlx::query("UPDATE links SET ended = 'withdrawn', person = '', name = '' WHERE id = $1")
                .bind(link.id.to_string());
            end.execute(&mut *self.transaction).await?;
            let free = sqlx::query("DELETE FROM places WHERE study = $1 AND person = $2").bind(study.clone());
            free.bind(link.seat.person.to_string()).execute(&mut *self.transaction).await?;
        }
        let is_gone = |person: &str| is_gone(person) || is_gone(&partly(person));
        let model = sqlx::query_as::<_, (String, Vec<u8>)>("SELECT participants, file FROM models WHERE study = $1")
            .bind(study.clone());
        if let Some((people, file)) =
            model.fetch_optional(&mut *self.transaction).await?.filter(|(people, _)| people.split(' ').any(is_gone))
        {
            let change = match holds_examples(&file) {
                true => sqlx::query("DELETE FROM models WHERE study = $1").bind(study),
                false => {
                    let left = people.split(' ').filter(|person| !is_gone(person)).collect::<Vec<_>>().join(" ");
                    sqlx::query("UPDATE models SET tainted = 1, participants = $2 WHERE study = $1")
                        .bind(study)
                        .bind(left)
                }
            };
            change.execute(&mut *self.transaction).await?;
        }
        self.doom(format!("{MARK}{}", new_id())).await
    }
}

impl Locked {
    /// The tombstones for all that a participant gave.
    async fn tombstones_of_person(&mut self, person: &str) -> Result<Vec<Id>, Failure> {
        let sent =
            self.files().await?.into_iter().filter(|(_, sender, _)| sender == person).map(|(hash, ..)| digest(hash));
        Ok(sent.chain(self.journal().study.tombstones_of(person)).collect())
    }

    /// The same for what came through one link. The others for its recruiter id may be in other people's hands.
    async fn tombstones_of_link(&mut self, link: &Row) -> Result<Vec<Id>, Failure> {
        let (study, person) = (self.journal().study.clone(), link.seat.person.to_string());
        let mut events = self.journal().events_of(link.seat.person, 0)?;
        events.retain(|event| !matches!(event.change, Change::Continued { .. }));
        let own_link = study.later_link(link.id);
        let (own, others): (Vec<Event>, _) = events.into_iter().partition(|event| study.link_of(event) == own_link);
        if others.is_empty() {
            return self.tombstones_of_person(&person).await;
        }
        let is_own =
            |hash: &str| hash.parse().ok().and_then(|hash| study.tape(hash)).is_none_or(|it| it.link == own_link);
        let files = self.files().await?.into_iter().filter(|(hash, sender, _)| *sender == person && is_own(hash));
        let mut tombstones: Vec<Id> = files.map(|(hash, ..)| digest(hash)).collect();
        tombstones.extend((!tombstones.is_empty()).then(|| digest(partly(&person))));
        tombstones.extend(own.iter().filter(|event| event.change.is_personal()).map(|event| digest(event.id)));
        tombstones.push(digest(link.id));
        Ok(tombstones)
    }
}

impl Hub {
    /// Erases what came through a participant's link, and returns once the server's files hold nothing of it.
    pub(crate) async fn withdraw_link(&self, link: &Row) -> Result<(), Failure> {
        let mut locked = self.lock(link.seat.study).await?;
        let tombstones = locked.tombstones_of_link(link).await?;
        self.erase(locked, tombstones).await
    }

    /// The same for all that the participant for whom `is_meant` gave.
    pub(crate) async fn withdraw(&self, study: Id, is_meant: impl Fn(&str) -> bool) -> Result<(), Failure> {
        let mut locked = self.lock(study).await?;
        let links = Row::of_study(&mut locked.transaction, study).await?;
        let linked = links
            .iter()
            .filter(|link| link.seat.role == Role::Participant && link.ended != "withdrawn")
            .map(|link| link.seat.person);
        let mut people =
            linked.chain(locked.journal().study.participants.keys().copied()).map(|person| person.to_string());
        let person = people.find(|person| is_meant(person)).ok_or(Failure::NotFound("participant"))?;
        let tombstones = locked.tombstones_of_person(&person).await?;
        self.erase(locked, tombstones).await
    }

    async fn erase(&self, mut locked: Locked, tombstones: Vec<Id>) -> Result<(), Failure> {
        locked.purge(tombstones).await?;
        locked.commit().await?;
        self.scrub().await
    }

    pub(crate) async fn delete(&self, study: Id) -> Result<(), Failure> {
        let mut locked = self.lock(study).await?;
        locked.doom(format!("{MARK}{}", new_id())).await?;
        let tables = ["files", "pages", "models", "turns", "places", "restored"]
            .map(|table| format!("DELETE FROM {table} WHERE study = $1"));
        let others = [
            "INSERT INTO doomed SELECT study || '/' || hash FROM files WHERE study = $1 ON CONFLICT DO NOTHING",
            "UPDATE links SET ended = CASE WHEN ended = '' THEN 'deleted' ELSE ended END, person = '', name = '' WHERE study = $1",
            "INSERT INTO tombstones SELECT id, id FROM studies WHERE id = $1 ON CONFLICT DO NOTHING",
            "DELETE FROM studies WHERE id = $1",
        ];
        for statement in others.map(String::from).into_iter().chain(tables) {
            sqlx::query(AssertSqlSafe(statement)).bind(study.to_string()).execute(&mut *locked.transaction).await?;
        }
        locked.commit().await?;
        self.evict(Some(study));
        self.scrub().await
    }

    /// Their links and tombstones outlive them.
    pub(crate) async fn deleted_studies(&self) -> Result<Vec<Id>, Failure> {
        let studies = sqlx::query_scalar::<_, String>(
            "SELECT study FROM links WHERE role <> 'admin' UNION SELECT study FROM tombstones EXCEPT SELECT id FROM studies",
        );
        Ok(studies.fetch_all(&self.database.reading).await?.iter().map(|id| id.parse()).collect::<Result<_, _>>()?)
    }

    /// Deletes the objects that are doomed, and has the database overwrite what it has deleted.
    pub(crate) async fn scrub(&self) -> Result<(), Failure> {
        let _turn = self.scrubbing.lock().await;
        let doomed: Vec<String> =
            sqlx::query_scalar("SELECT path FROM doomed").fetch_all(&self.database.reading).await?;
        if doomed.is_empty() {
            return Ok(());
        }
        let (marks, paths): (Vec<String>, Vec<String>) = doomed.into_iter().partition(|path| path.starts_with(MARK));
        self.objects.delete(paths.clone()).await?;
        self.strike(paths).await?;
        if self.database.scrub().await? {
            self.strike(marks).await?;
        }
        Ok(())
    }

    async fn strike(&self, paths: Vec<String>) -> Result<(), Failure> {
        let mut transaction = self.database.writing.begin().await?;
        for path in paths {
            sqlx::query("DELETE FROM doomed WHERE path = $1").bind(path).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// What a server does by itself now and then.
    pub(crate) async fn tidy(&self) -> Result<(), Failure> {
        self.evict(None);
        self.rates.forget_idle();
        self.forget_lapsed_places().await?;
        let due =
            sqlx::query_scalar::<_, String>("SELECT id FROM studies WHERE delete_after <> '' AND delete_after < $1")
                .bind(today());
        for study in due.fetch_all(&self.database.reading).await? {
            tracing::info!(study, "its deletion date has passed");
            self.delete(study.parse()?).await?;
        }
        self.scrub().await
    }
}
