//! Connections to SQLite or PostgreSQL.

mod batches;
pub(crate) mod counter;
mod direct;
mod own_thread;
mod pool;
mod postgres;
mod scrub;
mod session;
mod sql;
pub mod transfer;
mod watchdog;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use futures::{TryFutureExt, future::BoxFuture};
use migrations::{Migrator, MigratorTrait};
pub(crate) use pool::{Pool, Transaction};
pub use scrub::Scrub;
use sea_orm::{
    ConnectOptions, ConnectionTrait, Database, DbBackend, DbErr, RuntimeErr,
    sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous},
};
pub(crate) use session::{Row, Session};
pub(crate) use sql::Sql;
use tokio_util::task::AbortOnDropHandle;

use self::{
    batches::DirectConnections,
    pool::Breaker,
    postgres::{Route, Server},
    scrub::Scrubs,
    watchdog::Watchdog,
};
use super::rows::audit;

/// How long a caller waits for a database that is away before it is told so.
const PATIENCE: Duration = Duration::from_secs(5);
const MIGRATION_LOCK: i64 = 0x646f_6f72_706c_6174;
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
pub(crate) type ChangeHook = for<'a> fn(&'a Transaction, &'a [audit::Model]) -> BoxFuture<'a, crate::Result<()>>;

/// An open database. Outside this crate it can only be passed back in, or closed.
#[derive(Clone)]
pub struct Db {
    pub(crate) change_hook: ChangeHook,
    pub(crate) read: Pool,
    /// A single connection on SQLite: using it while holding a transaction of [`Db::begin_write`] times out.
    pub(crate) write: Pool,
    /// Apart from `read`, so that a slow report never holds up the door.
    pub(crate) door: Pool,
    /// On SQLite.
    direct: Option<Arc<DirectConnections>>,
    scrubs: Arc<Scrubs>,
    watchdog: Option<Arc<AbortOnDropHandle<()>>>,
}

impl Db {
    /// Opens the SQLite database in `file`, creating and migrating it as needed.
    pub(crate) async fn sqlite(file: &Path, change_hook: ChangeHook) -> Result<Self, DbErr> {
        let pool = |size: u32, pragmas: &'static [(&str, &str)]| {
            let file = file.to_owned();
            let mut options = ConnectOptions::new("sqlite:doorplate");
            options.max_connections(size).acquire_timeout(PATIENCE).sqlx_logging(false).test_before_acquire(false);
            options.map_sqlx_sqlite_opts(move |sqlite| {
                let sqlite = sqlite
                    .filename(&file)
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .busy_timeout(PATIENCE);
                pragmas.iter().fold(sqlite, |sqlite, &(name, value)| sqlite.pragma(name, value))
            });
            Database::connect(options).map_ok(|connections| Pool::new(connections, Breaker::default(), Route::Direct))
        };
        let (write, read, door) = (pool(1, WRITER_PRAGMAS).await?, pool(4, &[]).await?, pool(2, &[]).await?);
        let db = Self::migrated(change_hook, write, read, door).await?;
        Ok(Self { direct: Some(Arc::new(DirectConnections::open(file)?)), ..db })
    }

    /// Connects to PostgreSQL and migrates it as needed.
    pub(crate) async fn postgres(url: &str, change_hook: ChangeHook) -> Result<Self, DbErr> {
        let mut watchdog = Watchdog::new(Server::reach(url).await?);
        let (write, read, door) = (watchdog.pool(4), watchdog.pool(6), watchdog.pool(2));
        let db = Self::migrated(change_hook, write, read, door).await?;
        Ok(Self { watchdog: Some(Arc::new(AbortOnDropHandle::new(tokio::spawn(watchdog.run())))), ..db })
    }

    async fn migrated(change_hook: ChangeHook, write: Pool, read: Pool, door: Pool) -> Result<Self, DbErr> {
        let db = Self { change_hook, write, read, door, direct: None, scrubs: Arc::default(), watchdog: None };
        let transaction = db.begin_write().await?;
        if db.is_shared() {
            // Replicas that start together take turns, and the later ones find nothing to do.
            let wait = format!("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})");
            transaction.execute_unprepared(&wait).await?;
        }
        Migrator::up(&transaction.inner, None).await?;
        transaction.commit().await?;
        Ok(db)
    }

    /// Whether other replicas may be serving from this database.
    pub(crate) fn is_shared(&self) -> bool {
        self.write.get_database_backend() == DbBackend::Postgres
    }

    /// For after a large write. SQLite would otherwise let its journal grow, and then copy all of it while it holds the writer.
    pub(crate) async fn checkpoint(&self) {
        if !self.is_shared()
            && let Err(cause) = self.read.execute_unprepared("PRAGMA wal_checkpoint(PASSIVE)").await
        {
            tracing::warn!(%cause, "the journal was not copied into the database");
        }
    }

    pub(super) fn sqlite_file(&self) -> Option<PathBuf> {
        let (connections, _) = self.write.current();
        (!self.is_shared()).then(|| connections.get_sqlite_connection_pool().connect_options().get_filename().into())
    }

    pub(crate) async fn begin_write(&self) -> Result<Transaction, DbErr> {
        self.write.begin_write().await
    }

    /// A transaction in which every query sees the same moment.
    pub(crate) async fn begin_read(&self) -> Result<Transaction, DbErr> {
        self.read.begin_read().await
    }

    pub async fn close(&self) -> Result<(), DbErr> {
        self.door.close().await?;
        self.read.close().await?;
        // It waits for a batch that is being committed.
        self.write.close().await?;
        self.direct.iter().for_each(|direct| direct.close());
        self.watchdog.iter().for_each(|watchdog| watchdog.abort());
        Ok(())
    }
}

fn failed(cause: sqlx::Error) -> DbErr {
    DbErr::Query(RuntimeErr::SqlxError(cause.into()))
}
