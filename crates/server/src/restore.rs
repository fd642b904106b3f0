//! Restoring a backup. It adds what a server lacks, and never undoes a withdrawal, a revocation or a deletion.

use std::io::{self, Read, Seek};

use futures::{StreamExt, TryStreamExt, stream};
use handwave_formats::{Cause, folder::Folder};
use handwave_study::{Hash, Id, log};

use crate::{
    Failure, Hub, Transferred,
    backup::{MANIFEST, Manifest, Saved},
    objects::key,
};

/// Most of a file's time goes to waiting for the disk or for S3.
const FILES_AT_ONCE: usize = 16;

fn read(backup: &dyn Folder, name: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    backup.open(name)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Hub {
    pub async fn restore(&self, backup: &dyn Folder) -> Result<Transferred, Failure> {
        let manifest =
            read(backup, MANIFEST).map_err(|_| Failure::malformed("this is not a backup of a Handwave server"))?;
        let Manifest { format, studies, deleted } = serde_json::from_slice(&manifest)?;
        if format > log::FORMAT {
            return Err(Failure::malformed(format!("this backup has format {format}; it needs a later Handwave")));
        }
        self.scrub().await?;
        let (mut done, deleted_here) = (Transferred::default(), self.deleted_studies().await?);
        for study in deleted.into_iter().filter(|study| !deleted_here.contains(study)) {
            if self.is_only_a_copy(study).await? {
                self.found(study, String::new()).await?.commit().await?;
                self.delete(study).await?;
            } else {
                done.notes.push(format!(
                    "study {study} was deleted where this backup was made, but stays: it has changed here"
                ));
            }
        }
        for study in studies {
            if deleted_here.contains(&study) {
                done.notes.push(format!("study {study} has been deleted since this backup, and stays so"));
            } else {
                done.damaged.extend(self.restore_study(study, backup).await?);
                done.studies += 1;
            }
        }
        self.scrub().await.map(|()| done)
    }

    /// Whether all that this server has of a study, if anything, came from backups.
    async fn is_only_a_copy(&self, study: Id) -> Result<bool, Failure> {
        let changed = sqlx::query(
            "SELECT s.id FROM studies s LEFT JOIN restored r ON r.study = s.id
             WHERE s.id = $1 AND s.last <> COALESCE(r.last, 0)",
        );
        Ok(changed.bind(study.to_string()).fetch_optional(&self.database.reading).await?.is_none())
    }

    /// Returns the recordings that are damaged in the backup.
    async fn restore_study(&self, study: Id, backup: &dyn Folder) -> Result<Vec<String>, Failure> {
        let is_copy = self.is_only_a_copy(study).await?;
        let mut saved: Saved = serde_json::from_slice(&read(backup, &format!("{study}/study.json"))?)?;
        let (events, model_file) =
            (read(backup, &format!("{study}/events"))?, read(backup, &format!("{study}/model"))?);

        // The rows of the files first, then the files, and only then the events that need them.
        let mut locked = self.found(study, saved.secret).await?;
        locked.purge(saved.tombstones).await?;
        let tombstones = locked.journal().tombstones.clone();
        saved.files.retain(|(hash, person, _)| !tombstones.has(hash) && !tombstones.has(person));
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
        let files = stream::iter(&saved.files).map(|(hash, ..)| self.restore_file(study, hash, backup));
        let damaged: Vec<Option<String>> = files.buffer_unordered(FILES_AT_ONCE).try_collect().await?;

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
        if is_copy {
            let note = sqlx::query(
                "INSERT INTO restored VALUES ($1, $2) ON CONFLICT (study) DO UPDATE SET last = excluded.last",
            );
            let last = locked.journal().len() as i64;
            note.bind(study.to_string()).bind(last).execute(&mut *locked.transaction).await?;
        }
        locked.commit().await?;
        self.evict(Some(study));
        Ok(damaged.into_iter().flatten().collect())
    }

    /// Puts a recording that the storage lacks, or has damaged. Says so if the backup's copy is no use.
    async fn restore_file(&self, study: Id, hash: &str, backup: &dyn Folder) -> Result<Option<String>, Failure> {
        let (name, hash) = (format!("{study}/files/{hash}"), hash.parse()?);
        match self.objects.file(&key(study, hash)).await {
            Ok(stored) if Hash::of(&stored)? == hash => return Ok(None),
            Ok(_) | Err(Failure::NotFound(_)) => {}
            Err(failure) => return Err(failure),
        }
        let open = || {
            let mut source = backup.open(&name)?;
            if Hash::of(&mut source)? != hash {
                return Err(Cause::Other("its bytes are not those that were recorded".into()));
            }
            source.rewind()?;
            Ok(source)
        };
        let mut source = match open() {
            Ok(source) => source,
            Err(cause) => return Ok(Some(format!("{name} is damaged in the backup: {cause}"))),
        };
        let mut file = self.objects.spool(0)?;
        io::copy(&mut source, &mut file)?;
        match self.store_file(study, hash, file).await {
            Ok(()) | Err(Failure::Erased) => Ok(None),
            Err(failure) => Err(failure),
        }
    }
}
