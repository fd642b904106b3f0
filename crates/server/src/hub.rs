//! The server's hold on its database, its objects and the studies that are in use.

use std::{
    collections::HashMap,
    fs::DirBuilder,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use handwave_study::Id;
use tokio::sync::{OwnedMutexGuard, Semaphore};

use crate::{
    Failure,
    database::Database,
    intake::Waiting,
    journal::{Journal, Locked},
    links::Rates,
    new_id,
    objects::Objects,
};

/// A study that nobody has asked for in this long leaves memory.
const IDLE: Duration = Duration::from_secs(600);
const EXPORTS_AT_ONCE: usize = 4;

/// Where a server's data is.
#[derive(Clone, Debug)]
pub struct Place {
    /// For whatever the other two do not name, and for files on their way.
    pub folder: PathBuf,
    pub database: Option<String>,
    pub storage: Option<String>,
}

#[derive(Default)]
pub(crate) struct Open {
    pub journal: Arc<tokio::sync::Mutex<Journal>>,
    pub waiting: Mutex<Vec<Waiting>>,
}

pub struct Hub {
    /// The bytes that everyone who comes through one invitation may send together.
    pub link_quota: u64,
    pub(crate) place: Place,
    pub(crate) database: Database,
    pub(crate) objects: Objects,
    pub(crate) rates: Rates,
    pub(crate) exports: Arc<Semaphore>,
    pub(crate) scrubbing: tokio::sync::Mutex<()>,
    studies: Mutex<HashMap<Id, (Arc<Open>, Instant)>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Place {
    const SQLITE: &'static str = "handwave.sqlite";

    pub(crate) fn storage_address(&self) -> String {
        self.storage.clone().unwrap_or_else(|| self.folder.join("recordings").to_string_lossy().into())
    }

    /// Whether a server has been here, as far as that can be told without connecting.
    pub fn is_used(&self) -> bool {
        self.database.is_some() || self.folder.join(Self::SQLITE).exists()
    }
}

impl Hub {
    pub const USUAL_LINK_QUOTA_MB: u64 = 20_000;

    /// Makes whatever is missing, and brings the database up to date.
    pub async fn open(place: &Place) -> Result<Self, Failure> {
        #[expect(deprecated, reason = "the other provider takes minutes more to build")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let within = |what: String| move |cause: Failure| Failure::Internal(format!("{what}: {cause}"));
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder
            .recursive(true)
            .create(&place.folder)
            .map_err(Failure::from)
            .map_err(within(place.folder.display().to_string()))?;

        let file: String =
            url::form_urlencoded::byte_serialize(place.folder.join(Place::SQLITE).as_os_str().as_encoded_bytes())
                .collect();
        let url = place.database.clone().unwrap_or_else(|| format!("sqlite:{}?mode=rwc", file.replace('+', "%20")));
        let database = Database::open(&url).await.map_err(within("the database".into()))?;
        let objects = Objects::open(&place.storage_address(), &place.folder).map_err(within("the storage".into()))?;
        objects.check().await.map_err(within("the storage".into()))?;
        let (rates, scrubbing, studies) = Default::default();
        let (link_quota, exports) = (Self::USUAL_LINK_QUOTA_MB << 20, Arc::new(Semaphore::new(EXPORTS_AT_ONCE)));
        Ok(Self { link_quota, place: place.clone(), database, objects, rates, exports, scrubbing, studies })
    }

    pub async fn close(&self) {
        self.database.close().await;
    }

    pub(crate) fn study(&self, id: Id) -> Arc<Open> {
        let mut studies = lock(&self.studies);
        let (open, used) = studies.entry(id).or_insert_with(|| (Arc::default(), Instant::now()));
        *used = Instant::now();
        open.clone()
    }

    pub(crate) fn evict(&self, id: Option<Id>) {
        lock(&self.studies).retain(|study, (_, used)| used.elapsed() < IDLE && Some(*study) != id);
    }

    /// A study as the database has it now. Nothing can be added to it on this server until the result is dropped.
    pub(crate) async fn read(&self, id: Id) -> Result<OwnedMutexGuard<Journal>, Failure> {
        let mut journal = self.study(id).journal.clone().lock_owned().await;
        journal.catch_up(&mut *self.database.reading.acquire().await?, id).await?;
        Ok(journal)
    }

    pub(crate) async fn lock(&self, id: Id) -> Result<Locked, Failure> {
        let journal = self.study(id).journal.clone().lock_owned().await;
        Locked::new(id, journal, self.database.writing.begin().await?).await
    }

    /// The lock of a study that is made unless it exists.
    pub(crate) async fn found(&self, id: Id, secret: String) -> Result<Locked, Failure> {
        let (journal, mut transaction) =
            (self.study(id).journal.clone().lock_owned().await, self.database.writing.begin().await?);
        let insert = sqlx::query("INSERT INTO studies VALUES ($1, $2, $3, 0, '', '') ON CONFLICT DO NOTHING");
        insert.bind(id.to_string()).bind(new_id().to_string()).bind(secret).execute(&mut *transaction).await?;
        Locked::new(id, journal, transaction).await
    }
}
