//! Makes sure that a database is used with the storage that holds its recordings, and with no other.
//!
//! The database draws a name, and the storage holds an empty object of that name. A data folder that holds both needs none.

use sqlx::AnyConnection;

use crate::{Failure, Hub, new_id};

/// So many of the database's recordings are looked for in a storage that has no marker.
const SAMPLE: i64 = 20;

/// What the storage is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Using,
    /// It may be a new one, or have lost everything.
    Restoring,
}

async fn setting(connection: &mut AnyConnection, name: &str) -> Result<Option<String>, Failure> {
    Ok(sqlx::query_scalar("SELECT value FROM settings WHERE name = $1").bind(name).fetch_optional(connection).await?)
}

async fn set_once(connection: &mut AnyConnection, name: &str, value: &str) -> Result<(), Failure> {
    let insert = sqlx::query("INSERT INTO settings VALUES ($1, $2) ON CONFLICT DO NOTHING");
    Ok(insert.bind(name).bind(value).execute(connection).await.map(drop)?)
}

impl Hub {
    /// Fails if the recordings are somewhere else, as when `--storage` was forgotten.
    pub async fn check_storage(&self, purpose: Purpose) -> Result<(), Failure> {
        // By itself, so that the name in the message below stays the same.
        set_once(&mut *self.database.writing.acquire().await?, "storage", &format!("storage-{}", new_id())).await?;
        let mut transaction = self.database.begin_alone().await?;
        let marker = setting(&mut transaction, "storage").await?.expect("it was just set");
        let was_marked = setting(&mut transaction, "storage marked").await?.is_some();
        if !self.objects.has(&marker).await? {
            let is_right = match purpose {
                Purpose::Restoring => !was_marked || self.place.storage.is_some(),
                Purpose::Using => !was_marked && self.has_some_recordings(&mut transaction).await?,
            };
            if !is_right {
                let storage = self.place.storage_address();
                return Err(Failure::Internal(format!(
                    "{storage} is not where this server keeps its recordings; name that place with --storage. \
                     If they are lost, restore a backup, or go on without them by making an empty file {marker} there"
                )));
            } else if self.place.database.is_none() && self.place.storage.is_none() {
                return Ok(());
            }
            self.objects.put(&marker, self.objects.spool(0)?).await?;
        }
        set_once(&mut transaction, "storage marked", "").await?;
        Ok(transaction.commit().await?)
    }

    /// It is true too if the database has none. A row is written before its object, so those alone do not count.
    async fn has_some_recordings(&self, connection: &mut AnyConnection) -> Result<bool, Failure> {
        let files = sqlx::query_as::<_, (String, String)>("SELECT study, hash FROM files LIMIT $1").bind(SAMPLE);
        let mut is_any_missing = false;
        for (study, hash) in files.fetch_all(connection).await? {
            if self.objects.has_folder(&study) || self.objects.has(&format!("{study}/{hash}")).await? {
                return Ok(true);
            }
            is_any_missing |= self.read(study.parse()?).await?.study.tape(hash.parse()?).is_some();
        }
        Ok(!is_any_missing)
    }
}
