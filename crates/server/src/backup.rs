//! Backup and restore, which work beside a running server and between any two kinds of database and storage.

use std::io::{self, Read};

use futures::{StreamExt, TryStreamExt, stream};
use handwave_formats::{export::Sink, folder::Folder};
use handwave_study::{Hash, Id, log};
use serde::{Deserialize, Serialize};

use crate::{Failure, Hub, journal::digest, links::Row, objects::key};

const MANIFEST: &str = "handwave-backup.json";
/// Most of a file's time goes to waiting for the disk or for S3.
const FILES_AT_ONCE: usize = 16;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    studies: Vec<Id>,
}

/// A study's rows.
#[derive(Serialize, Deserialize)]
struct Saved {
    secret: String,
    links: Vec<Row>,
    /// Each one's hash, who sent it, and its facts.
    files: Vec<(String, String, String)>,
    tombstones: Vec<Id>,
    /// Its version, its name, its participants, and whether it is tainted.
    model: Option<(String, String, String, i64)>,
}

fn read(backup: &dyn Folder, name: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    backup.open(name)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Hub {
    /// Writes every study as it is at one moment. Returns how many there are.
    pub async fn back_up(&self, sink: &mut dyn Sink) -> Result<usize, Failure> {
        let mut studies = Vec::new();
        for study in sqlx::query_scalar::<_, String>("SELECT id FROM studies").fetch_all(&self.database.reading).await?
        {
            match self.back_up_study(study.parse()?, sink).await {
                Err(Failure::Deleted) => {}
                done => studies.push(done?),
            }
        }
        let count = studies.len();
        sink.put(MANIFEST, &serde_json::to_vec(&Manifest { format: log::FORMAT, studies })?)?;
        Ok(count)
    }

    async fn back_up_study(&self, study: Id, sink: &mut dyn Sink) -> Result<Id, Failure> {
        // Most of the log is read before the lock is taken.
        drop(self.read(study).await?);
        let mut locked = self.lock(study).await?;
        let secret = sqlx::query_scalar("SELECT secret FROM studies WHERE id = $1")
            .bind(study.to_string())
            .fetch_one(&mut *locked.transaction)
            .await?;
        let model = sqlx::query_as::<_, (_, _, _, _, Vec<u8>)>(
            "SELECT version, name, participants, tainted, file FROM models WHERE study = $1",
        );
        let model = model.bind(study.to_string()).fetch_optional(&mut *locked.transaction).await?;
        let (model, model_file) =
            model.map(|(version, name, people, tainted, file)| ((version, name, people, tainted), file)).unzip();
        let (links, files) = (Row::of_study(&mut locked.transaction, study).await?, locked.files().await?);
        let (events, tombstones) =
            (locked.journal().bytes().to_vec(), locked.journal().tombstones.iter().copied().collect());
        locked.commit().await?;
        self.evict(Some(study));

        let mut saved = Saved { secret, links, files: Vec::new(), tombstones, model };
        for row in files {
            // One that is still on its way, or was erased just now.
            let mut file = match self.objects.file(&key(study, row.0.parse()?)).await {
                Err(Failure::NotFound(_)) => continue,
                file => file?,
            };
            let is_large = file.metadata()?.len() >= u32::MAX.into();
            io::copy(&mut file, sink.begin(&format!("{study}/files/{}", row.0), is_large)?)?;
            saved.files.push(row);
        }
        sink.put(&format!("{study}/events"), &events)?;
        sink.put(&format!("{study}/model"), &model_file.unwrap_or_default())?;
        sink.put(&format!("{study}/study.json"), &serde_json::to_vec(&saved)?)?;
        Ok(study)
    }

    /// Adds whatever the backup has and the server lacks, except what was withdrawn. Returns how many studies it has.
    pub async fn restore(&self, backup: &dyn Folder) -> Result<usize, Failure> {
        let manifest =
            read(backup, MANIFEST).map_err(|_| Failure::malformed("this is not a backup of a Handwave server"))?;
        let Manifest { format, studies } = serde_json::from_slice(&manifest)?;
        if format != log::FORMAT {
            return Err(Failure::malformed(format!("this backup has format {format}; it needs a later Handwave")));
        }
        self.scrub().await?;
        for &study in &studies {
            self.restore_study(study, backup).await?;
        }
        self.scrub().await.map(|()| studies.len())
    }

    async fn restore_study(&self, study: Id, backup: &dyn Folder) -> Result<(), Failure> {
        let mut saved: Saved = serde_json::from_slice(&read(backup, &format!("{study}/study.json"))?)?;
        let (events, model_file) =
            (read(backup, &format!("{study}/events"))?, read(backup, &format!("{study}/model"))?);

        // The rows of the files first, then the files, and only then the events that need them.
        let mut locked = self.found(study, saved.secret).await?;
        locked.purge(saved.tombstones).await?;
        let tombstones = locked.journal().tombstones.clone();
        saved
            .files
            .retain(|(hash, person, _)| !tombstones.contains(&digest(hash)) && !tombstones.contains(&digest(person)));
        for (hash, person, facts) in saved.files.iter().cloned() {
            let insert = sqlx::query("INSERT INTO files VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
            insert
                .bind(study.to_string())
                .bind(hash)
                .bind(person)
                .bind(facts)
                .execute(&mut *locked.transaction)
                .await?;
        }
        locked.commit().await?;
        let files = stream::iter(&saved.files).map(Ok);
        files.try_for_each_concurrent(FILES_AT_ONCE, |(hash, ..)| self.restore_file(study, hash, backup)).await?;

        let mut locked = self.lock(study).await?;
        log::decode(&events).try_for_each(|event| event.map(|event| locked.salvage(event)))?;
        for link in &saved.links {
            link.insert(&mut locked.transaction).await?;
        }
        if let Some((version, name, people, tainted)) = saved.model {
            let insert = sqlx::query("INSERT INTO models VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING")
                .bind(study.to_string());
            insert
                .bind(version)
                .bind(name)
                .bind(people)
                .bind(tainted)
                .bind(model_file)
                .execute(&mut *locked.transaction)
                .await?;
        }
        locked.purge(Vec::new()).await?;
        locked.commit().await?;
        self.evict(Some(study));
        Ok(())
    }

    async fn restore_file(&self, study: Id, hash: &str, backup: &dyn Folder) -> Result<(), Failure> {
        let (name, hash) = (format!("{study}/files/{hash}"), hash.parse()?);
        if self.objects.has(&key(study, hash)).await? {
            return Ok(());
        } else if Hash::of(backup.open(&name)?)? != hash {
            return Err(Failure::malformed(format!("{name} is damaged")));
        }
        let mut file = self.objects.spool(0)?;
        io::copy(&mut backup.open(&name)?, &mut file)?;
        self.store_file(study, hash, file)
            .await
            .or_else(|failure| if failure == Failure::Erased { Ok(()) } else { Err(failure) })
    }

    /// Puts a file whose row has been written, and takes it away again if that row has been erased meanwhile.
    pub(crate) async fn store_file(&self, study: Id, hash: Hash, file: std::fs::File) -> Result<(), Failure> {
        self.objects.put(&key(study, hash), file).await?;
        let row = sqlx::query("SELECT hash FROM files WHERE study = $1 AND hash = $2")
            .bind(study.to_string())
            .bind(hash.to_string());
        if row.fetch_optional(&self.database.reading).await?.is_none() {
            self.objects.delete(vec![key(study, hash)]).await?;
            return Err(Failure::Erased);
        }
        Ok(())
    }
}
