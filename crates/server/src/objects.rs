//! Recordings and prompts' pictures, in a folder or an S3 bucket.

use std::{
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::{StreamExt, TryStreamExt, stream};
use handwave_study::{Hash, Id};
use object_store::{
    GetResult, GetResultPayload, ObjectStore, ObjectStoreExt, aws::AmazonS3Builder, buffered::BufWriter,
    local::LocalFileSystem, path::Path as Key, prefix::PrefixStore,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    sync::Semaphore,
};

use crate::Failure;

/// Only so many files pass through memory at once.
const PUTS_AT_ONCE: usize = 16;
/// A larger one goes in parts.
const WHOLE_BYTES: u64 = 8 << 20;
/// Uploads stop when this much of the disk is left, or a twentieth of it, so that the database can still erase.
const RESERVE_BYTES: u64 = 1 << 30;

pub struct Objects {
    store: Arc<dyn ObjectStore>,
    /// `None` for a bucket.
    folder: Option<PathBuf>,
    /// Where files are while they arrive.
    spool: PathBuf,
    puts: Semaphore,
}

pub fn key(study: Id, hash: Hash) -> String {
    format!("{study}/{hash}")
}

impl Objects {
    /// `address` is `s3://BUCKET/PREFIX`, or a folder. The bucket's settings come from the usual `AWS_` variables.
    pub fn open(address: &str, spool: &Path) -> Result<Self, Failure> {
        let (store, folder): (Arc<dyn ObjectStore>, _) = match address.split_once("://") {
            Some(("s3", path)) => {
                let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
                (
                    Arc::new(PrefixStore::new(AmazonS3Builder::from_env().with_bucket_name(bucket).build()?, prefix)),
                    None,
                )
            }
            Some(("file", _)) | None => {
                let folder = PathBuf::from(address.trim_start_matches("file://"));
                fs::create_dir_all(&folder)?;
                (Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true)), Some(folder))
            }
            Some((scheme, _)) => {
                return Err(Failure::malformed(format!("storage is s3://BUCKET or a folder, and not {scheme}://")));
            }
        };
        Ok(Self { store, folder, spool: spool.into(), puts: Semaphore::new(PUTS_AT_ONCE) })
    }

    /// Fails unless the store answers.
    pub async fn check(&self) -> Result<(), Failure> {
        self.store.list_with_delimiter(Some(&Key::from("health"))).await.map(drop).map_err(Failure::from)
    }

    /// A file that has no name, and so leaves nothing behind. It fails if `bytes` more would eat into the reserve.
    pub fn spool(&self, bytes: u64) -> Result<File, Failure> {
        for folder in [&self.spool].into_iter().chain(&self.folder) {
            let disk = fs4::statvfs(folder)?;
            if disk.available_space() < bytes + RESERVE_BYTES.min(disk.total_space() / 20) {
                return Err(Failure::StorageFull);
            }
        }
        Ok(tempfile::tempfile_in(&self.spool)?)
    }

    /// Returns once the object is durable. It appears whole or not at all.
    pub async fn put(&self, key: &str, mut file: File) -> Result<(), Failure> {
        let (_turn, len) = (self.puts.acquire().await, file.metadata()?.len());
        file.rewind()?;
        let mut file = tokio::fs::File::from_std(file);
        if len <= WHOLE_BYTES {
            let mut bytes = vec![0; len as usize];
            file.read_exact(&mut bytes).await?;
            return Ok(self.store.put(&Key::from(key), bytes.into()).await.map(drop)?);
        }
        let mut writer = BufWriter::new(self.store.clone(), Key::from(key)).with_max_concurrency(2);
        if let Err(error) =
            tokio::io::copy_buf(&mut tokio::io::BufReader::with_capacity(1 << 20, file), &mut writer).await
        {
            drop(writer.abort().await);
            return Err(error.into());
        }
        Ok(writer.shutdown().await?)
    }

    pub async fn has(&self, key: &str) -> Result<bool, Failure> {
        Ok(found(self.store.head(&Key::from(key)).await)?.is_some())
    }

    /// A bucket has none.
    pub fn has_folder(&self, name: &str) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.join(name).is_dir())
    }

    pub async fn get(&self, key: &str) -> Result<GetResult, Failure> {
        found(self.store.get(&Key::from(key)).await)?.ok_or(Failure::NotFound("recording"))
    }

    /// As a file, for readers that seek.
    pub async fn file(&self, key: &str) -> Result<File, Failure> {
        match self.get(key).await?.payload {
            GetResultPayload::File(file, _) => Ok(file),
            GetResultPayload::Stream(pieces) => {
                let mut file = tokio::fs::File::from_std(self.spool(0)?);
                tokio::io::copy_buf(
                    &mut tokio_util::io::StreamReader::new(pieces.map_err(io::Error::other)),
                    &mut file,
                )
                .await?;
                let mut file = file.into_std().await;
                file.rewind()?;
                Ok(file)
            }
        }
    }

    pub async fn delete(&self, keys: Vec<String>) -> Result<(), Failure> {
        let delete = |key: String| async move {
            found(self.store.delete(&Key::from(&*key)).await)?;
            // A server that was killed while it wrote leaves `NAME#1`, the next one `NAME#2`, and so on.
            for number in 1..=8 {
                drop(self.folder.as_ref().map(|folder| fs::remove_file(folder.join(format!("{key}#{number}")))));
            }
            Ok(())
        };
        stream::iter(keys).map(delete).buffer_unordered(16).try_collect().await
    }
}

fn found<T>(result: object_store::Result<T>) -> Result<Option<T>, Failure> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        result => Ok(Some(result?)),
    }
}
