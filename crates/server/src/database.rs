//! SQLite or PostgreSQL, behind one set of statements.

use std::time::Duration;

use sqlx::{
    AnyPool, AssertSqlSafe, Executor, SqlSafeStr,
    any::AnyPoolOptions,
    migrate::{Migration, MigrationType, Migrator},
};

use crate::Failure;

/// For both kinds, and then for PostgreSQL alone. A released one never changes.
const MIGRATIONS: [(&str, &str); 2] = [
    (include_str!("../migrations/1.sql"), ""),
    (include_str!("../migrations/2.sql"), include_str!("../migrations/2-postgres.sql")),
];
/// How often, and how far apart, PostgreSQL is asked whether the transactions that still see deleted rows have ended.
const SNAPSHOT_TRIES: usize = 100;
const SNAPSHOT_PAUSE: Duration = Duration::from_millis(50);
/// Acknowledged means on disk, and deleted means overwritten.
const SQLITE_SETTINGS: &str =
    "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;";

pub struct Database {
    pub reading: AnyPool,
    /// SQLite has one writer at a time, and it is quicker to queue for that here.
    pub writing: AnyPool,
    is_sqlite: bool,
}

impl Database {
    pub async fn open(url: &str) -> Result<Self, Failure> {
        sqlx::any::install_default_drivers();
        let is_sqlite = url.starts_with("sqlite:");
        let pool = |connections| {
            let options = AnyPoolOptions::new()
                .max_connections(connections)
                .test_before_acquire(!is_sqlite)
                .acquire_timeout(Duration::from_secs(60));
            let settings = if is_sqlite { SQLITE_SETTINGS } else { "SET client_min_messages = warning" };
            options
                .after_connect(move |connection, _| {
                    Box::pin(async move { connection.execute(settings).await.map(drop) })
                })
                .connect(url)
        };
        // A pool would keep trying a wrong address for a minute.
        sqlx::Connection::close(<sqlx::AnyConnection as sqlx::Connection>::connect(url).await?).await?;
        let writing = pool(if is_sqlite { 1 } else { 8 }).await?;
        let migration = |(version, (common, postgres)): (i64, (&str, &str))| {
            let sql = AssertSqlSafe([common, if is_sqlite { "" } else { postgres }].concat());
            Migration::new(version, "".into(), MigrationType::Simple, sql.into_sql_str(), false)
        };
        Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect()).run(&writing).await?;
        Ok(Self { reading: pool(4).await?, writing, is_sqlite })
    }

    /// A transaction that no other of this kind runs beside, on any replica. It is for what belongs to no one study.
    pub async fn begin_alone(&self) -> Result<sqlx::Transaction<'static, sqlx::Any>, Failure> {
        let mut transaction = self.writing.begin().await?;
        if !self.is_sqlite {
            transaction.execute("SELECT 1 FROM pg_advisory_xact_lock(1)").await?;
        }
        Ok(transaction)
    }

    /// Leaves nothing of deleted rows in the tables' files or SQLite's log. Returns false if a reader was in the way.
    pub async fn scrub(&self) -> Result<bool, Failure> {
        if !self.is_sqlite {
            let is_clear = self.outlast_snapshots().await?;
            // A plain VACUUM only marks their room as free.
            self.writing.execute("VACUUM FULL pages, links, files, models, studies, places, doomed").await?;
            return Ok(is_clear);
        }
        self.writing.execute("VACUUM").await?;
        Ok(sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&self.writing).await? == 0)
    }

    /// PostgreSQL keeps a deleted row while any transaction from before may see it. Returns false if one is still open.
    async fn outlast_snapshots(&self) -> Result<bool, Failure> {
        let now: String =
            sqlx::query_scalar("SELECT (txid_current() % 4294967296)::text").fetch_one(&self.writing).await?;
        for _ in 0..SNAPSHOT_TRIES {
            let older = sqlx::query_scalar::<_, i64>(
                "SELECT COUNT(*) FROM pg_stat_activity WHERE (datname = current_database() OR backend_xid IS NOT NULL)
                 AND GREATEST(age(backend_xmin), age(backend_xid)) > age($1::text::xid)",
            );
            if older.bind(&now).fetch_one(&self.writing).await? == 0 {
                return Ok(true);
            }
            tokio::time::sleep(SNAPSHOT_PAUSE).await;
        }
        Ok(false)
    }

    pub async fn close(&self) {
        self.reading.close().await;
        self.writing.close().await;
    }
}
