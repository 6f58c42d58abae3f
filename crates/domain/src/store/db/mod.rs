//! Connections to SQLite or PostgreSQL.

pub(crate) mod counter;
pub mod transfer;

use std::{path::Path, time::Duration};

use futures::{TryFutureExt, future::BoxFuture};
use migrations::{Migrator, MigratorTrait};
use sea_orm::{
    AccessMode, ConnectOptions, ConnectionTrait, Database, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr,
    IsolationLevel, SqliteTransactionMode, TransactionOptions, TransactionTrait,
    sqlx::{
        Executor,
        sqlite::{SqliteJournalMode, SqliteSynchronous},
    },
};

use super::rows::audit;

/// How long a caller waits for a database that is away before it is told so.
const PATIENCE: Duration = Duration::from_secs(5);
const MIGRATION_LOCK: i64 = 0x646f_6f72_706c_6174;
/// A replica that vanishes in mid-transaction would otherwise hold its locks, and so the others, for hours.
const SESSION_TIMEOUTS: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '15s'";
const WRITER_PRAGMAS: &[(&str, &str)] = &[
    // Erased conversations must not stay in free pages.
    ("secure_delete", "on"),
    // A many-row insert keeps an undo log of its own, which would otherwise be a temporary file per commit.
    ("temp_store", "memory"),
    // In pages. A page that several commits touch is then copied into the database only once.
    ("wal_autocheckpoint", "16000"),
    ("journal_size_limit", "134217728"),
];
/// In KiB: room for the inner pages above a few million tasks.
const DOOR_PRAGMAS: &[(&str, &str)] = &[("cache_size", "-8192")];

/// Runs inside each change just before it commits, with the change's audit entries.
pub(crate) type ChangeHook =
    for<'a> fn(&'a DatabaseTransaction, &'a [audit::Model]) -> BoxFuture<'a, crate::Result<()>>;

/// An open database. Outside this crate it can only be passed back in, or closed.
#[derive(Clone)]
pub struct Db {
    pub(crate) change_hook: ChangeHook,
    pub(crate) read: DatabaseConnection,
    /// A single connection on SQLite: using it while holding a transaction of [`Db::begin_write`] times out.
    pub(crate) write: DatabaseConnection,
    /// Apart from `read`, so that a slow report never holds up the door.
    pub(crate) door: DatabaseConnection,
}

impl Db {
    /// Opens the SQLite database in `file`, creating and migrating it as needed.
    pub(crate) async fn sqlite(file: &Path, change_hook: ChangeHook) -> Result<Self, DbErr> {
        let pool = |size: u32, pragmas: &'static [(&str, &str)]| {
            let file = file.to_owned();
            let mut options = pool_options("sqlite:doorplate", size);
            options.map_sqlx_sqlite_opts(move |sqlite| {
                let sqlite = sqlite
                    .filename(&file)
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .busy_timeout(PATIENCE);
                pragmas.iter().fold(sqlite, |sqlite, &(name, value)| sqlite.pragma(name, value))
            });
            Database::connect(options)
        };
        let write = pool(1, WRITER_PRAGMAS).await?;
        Self { change_hook, write, read: pool(4, &[]).await?, door: pool(2, DOOR_PRAGMAS).await? }.migrated().await
    }

    /// Connects to PostgreSQL and migrates it as needed.
    pub(crate) async fn postgres(url: &str, change_hook: ChangeHook) -> Result<Self, DbErr> {
        let pool = |size: u32| {
            let mut options = pool_options(url, size);
            options.test_before_acquire_if_idle_for(Duration::from_secs(1));
            options.map_sqlx_postgres_pool_opts(|pool| {
                pool.after_connect(|session, _| Box::pin(session.execute(SESSION_TIMEOUTS).map_ok(drop)))
            });
            Database::connect(options)
        };
        Self { change_hook, write: pool(4).await?, read: pool(6).await?, door: pool(2).await? }.migrated().await
    }

    async fn migrated(self) -> Result<Self, DbErr> {
        let transaction = self.begin_write().await?;
        if self.is_shared() {
            // Replicas that start together take turns, and the later ones find nothing to do.
            let wait = format!("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})");
            transaction.execute_unprepared(&wait).await?;
        }
        Migrator::up(&transaction, None).await?;
        transaction.commit().await?;
        Ok(self)
    }

    /// Whether other replicas may be serving from this database.
    pub(crate) fn is_shared(&self) -> bool {
        self.write.get_database_backend() == DbBackend::Postgres
    }

    pub(crate) async fn begin_write(&self) -> Result<DatabaseTransaction, DbErr> {
        let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
        self.write.begin_with_options(TransactionOptions { sqlite_transaction_mode, ..Default::default() }).await
    }

    /// A transaction in which every query sees the same moment.
    pub(crate) async fn begin_read(&self) -> Result<DatabaseTransaction, DbErr> {
        if self.is_shared() {
            self.read.begin_with_config(Some(IsolationLevel::RepeatableRead), Some(AccessMode::ReadOnly)).await
        } else {
            self.read.begin().await
        }
    }

    /// Has SQLite overwrite deleted rows in its files now, and not at some later checkpoint.
    pub(crate) async fn scrub(&self) -> Result<(), DbErr> {
        if !self.is_shared() {
            self.write.execute_unprepared("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }

    pub async fn close(&self) -> Result<(), DbErr> {
        self.door.close_by_ref().await?;
        self.read.close_by_ref().await?;
        self.write.close_by_ref().await
    }
}

fn pool_options(url: &str, size: u32) -> ConnectOptions {
    let mut options = ConnectOptions::new(url);
    options.max_connections(size).acquire_timeout(PATIENCE).sqlx_logging(false).test_before_acquire(false);
    options
}
