//! Backup, which works beside a running server and on any kind of database and storage.

use std::io::{self, Seek};

use handwave_formats::export::Sink;
use handwave_study::{Hash, Id, log};
use serde::{Deserialize, Serialize};

use crate::{Failure, Hub, links::Row, objects::key};

pub const MANIFEST: &str = "handwave-backup.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u32,
    pub studies: Vec<Id>,
    /// So that an older backup does not bring them back on another server.
    #[serde(default)]
    pub deleted: Vec<Id>,
}

/// A study's rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    pub secret: String,
    pub links: Vec<Row>,
    /// Each one's hash, who sent it, and its facts.
    pub files: Vec<(String, String, String)>,
    pub tombstones: Vec<Id>,
    /// Its version, its name, its participants, and whether it is tainted.
    pub model: Option<(String, String, String, i64)>,
}

/// How a backup or a restore went.
#[derive(Debug, Default)]
pub struct Transferred {
    pub studies: usize,
    /// Each recording that was left out, with the cause.
    pub damaged: Vec<String>,
    /// What else the user should know.
    pub notes: Vec<String>,
}

impl Hub {
    /// Writes every study as it is at one moment.
    pub async fn back_up(&self, sink: &mut dyn Sink) -> Result<Transferred, Failure> {
        let (mut studies, mut damaged) = (Vec::new(), Vec::new());
        for study in sqlx::query_scalar::<_, String>("SELECT id FROM studies").fetch_all(&self.database.reading).await?
        {
            match self.back_up_study(study.parse()?, sink, &mut damaged).await {
                Err(Failure::Deleted) => {}
                done => studies.push(done?),
            }
        }
        let mut deleted = self.deleted_studies().await?;
        studies.retain(|study| !deleted.contains(study));
        deleted.sort();
        let manifest = Manifest { format: log::FORMAT, studies, deleted };
        sink.put(MANIFEST, &serde_json::to_vec(&manifest)?)?;
        Ok(Transferred { studies: manifest.studies.len(), damaged, notes: Vec::new() })
    }

    async fn back_up_study(&self, study: Id, sink: &mut dyn Sink, damaged: &mut Vec<String>) -> Result<Id, Failure> {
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
            (locked.journal().bytes().to_vec(), locked.journal().tombstones.0.iter().copied().collect());
        let state = locked.journal().study.clone();
        locked.commit().await?;
        self.evict(Some(study));

        let mut saved = Saved { secret, links, files: Vec::new(), tombstones, model };
        for row in files {
            let hash: Hash = row.0.parse()?;
            let mut file = match self.objects.file(&key(study, hash)).await {
                // Unless it is still on its way, or was erased just now.
                Err(Failure::NotFound(_)) => {
                    if state.tape(hash).is_some() && self.has_file_row(study, hash).await? {
                        damaged.push(format!("{} is missing from the storage", key(study, hash)));
                    }
                    continue;
                }
                file => file?,
            };
            if Hash::of(&mut file)? != hash {
                damaged.push(format!("{} is damaged in the storage", key(study, hash)));
                continue;
            }
            file.rewind()?;
            let is_large = file.metadata()?.len() >= u32::MAX.into();
            io::copy(&mut file, sink.begin(&format!("{study}/files/{hash}"), is_large)?)?;
            saved.files.push(row);
        }
        sink.put(&format!("{study}/events"), &events)?;
        sink.put(&format!("{study}/model"), &model_file.unwrap_or_default())?;
        sink.put(&format!("{study}/study.json"), &serde_json::to_vec(&saved)?)?;
        Ok(study)
    }
}
